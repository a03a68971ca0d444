"""Installed games, on the generic screen and on their own: docs/game-screens.md."""

import re

import pytest
from playwright.sync_api import expect

from game import Announcement, Move, Outcome, View
from tests.support.manual import page, snippets
from tests.support.players import Player
from tests.support.plugins import HIGHER_LOWER, install_games
from tests.support.released_game.higher_lower import HigherLower
from tests.web.games.market import Market
from tests.web.tabs import PHONE

BROKEN_SCREENS = [
    "this is not JavaScript",
    "export default () => { throw new Error('on start'); };",
    "export default () => ({});",
    "export default () => ({ draw() { throw new Error('on drawing'); } });",
    "export default (root) => ({ async draw() { root.innerHTML = '<b>markup</b>'; } });",
    "export default () => ({ draw() { setTimeout(() => null.later); } });",
    "export default () => ({ draw() { Promise.resolve().then(() => null.later); } });",
]


class Drawn(HigherLower):
    """Given the manual's screen by the fixture."""


class DrawnMarket(Market):
    """Given a screen too."""


class BlackMarket(Market):
    """Each trader has a secret hoard, and is told in private when someone haggles."""

    moves = {"haggle": Move(lambda state, room, user_id, body: Outcome(state, tip_offs(state, user_id)))}
    words = {"en": {"event.tip-off": "{who} is desperate."}}

    def view(self, state, room):
        public = {"hoard": None, "motto": "Trust us"}
        own = {each: public | {"hoard": f"Gold of {each}"} for each in state.traders}
        return View(board=public, private_boards=own, moves={each: {"haggle": {}} for each in own})


class DrawnBlackMarket(BlackMarket):
    """Given a screen too."""


class BuggyMarket(Market):
    moves = {"haggle": Move(lambda state, room, user_id, body: state.orders[0])}

    def view(self, state, room):
        return View(board={})


def tip_offs(state, haggler):
    others = tuple(each for each in state.traders if each != haggler)
    return (Announcement("tip-off", {"who": haggler}, to=others),)


@pytest.fixture
def script(tmp_path):
    """The screen.js of the games that have one. The broker reads it anew for each request."""
    (tmp_path / "screen").mkdir()
    return tmp_path / "screen/screen.js"


@pytest.fixture
def turtleship_settings(tmp_path, monkeypatch, script):
    for language, code in snippets(page("game-screens.md")):
        script.with_suffix(f".{language}").write_text(code, encoding="utf-8")
    for game in (Drawn, DrawnMarket, DrawnBlackMarket):
        monkeypatch.setattr(game, "screen", script.parent)
    games = {
        "market": "Market",
        "drawn": "Drawn",
        "drawn-market": "DrawnMarket",
        "black": "BlackMarket",
        "buggy": "BuggyMarket",
        "drawn-black": "DrawnBlackMarket",
    }
    entry_points = {name: f"{__name__}:{kind}" for name, kind in games.items()}
    monkeypatch.syspath_prepend(install_games(tmp_path, HIGHER_LOWER | entry_points))
    return {"seed": 1}


def start(tab, title, way):
    tab.field("Your name").fill("Mina")
    tab.touch(tab.page.get_by_role("region", name=title, exact=True).get_by_role("button", name=way))


def board(tab):
    return tab.page.get_by_role("region", name="Board")


def announcements(tab):
    return tab.page.locator(".announcements > li")


def next_announcement(player, name):
    while (body := player.wire.frame().json).get("name") != name:
        pass
    return body["data"]


def test_the_first_releases_example_is_started_and_played_with_no_json_in_sight(open_tab, broker):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    start(mina, "Higher lower", "Open a room")
    sora.join(mina.entry_code())
    expect(mina.headline).to_have_text("Your turn")
    expect(board(mina)).to_have_text("Low1High100")
    expect(mina.page.locator(".players > [aria-current=true] bdi")).to_have_text("Mina")
    mina.field("Number").fill("500")
    mina.press("Guess")
    expect(mina.toasts).to_have_text("It is from 1 to 100.")
    broker.advance(30)
    expect(mina.toasts).to_contain_text("Too slow.")
    expect(mina.field("Number")).to_have_value("500")

    while not (state := sora.state())["result"]:
        middle = sum(state["board"].values()) // 2
        if state["isMyTurn"]:
            sora.do("guess", number=middle)
        else:
            mina.field("Number").fill(str(middle))
            mina.press("Guess")
            sora.next_step()
            assert not re.search(r'[{}"\[\]]|sora', mina.page.get_by_role("main").inner_text())
    expect(mina.result).to_contain_text("Guessed")
    expect(announcements(mina).last).to_have_text(re.compile("^Sora's turn(Low → 5[01]|High → 49)"))
    expect(mina.button("Guess")).to_have_count(0)


def test_a_game_gets_forms_a_board_a_clock_and_its_own_words(open_tab, broker):
    mina, sora, ben = open_tab(PHONE), Player(broker.url, "sora"), Player(broker.url, "ben")
    start(mina, "Market", "Open a room")
    coins = mina.field("Starting coins")
    expect(coins).to_have_value("3")
    mina.sees("From 1 to 9")
    mina.sees("For each trader")
    coins.fill("10")
    mina.keys("Enter")
    expect(coins).to_be_visible()
    coins.fill("7")
    mina.field("Motto").fill("<b>fresh</b>")
    mina.keys("Enter")
    for player in (sora, ben):
        player.join(mina.entry_code())
    sora.wire.subscribe(f"/topic/session/{sora.session_id}/events")
    expect(mina.roster).to_have_count(3)
    mina.press("Start game")

    expect(mina.headline).to_have_text("Open for trade")
    expect(mina.page.get_by_role("timer", name="Time left")).to_contain_text(re.compile(r"9:\d\d"))
    expect(board(mina)).to_contain_text("Motto<b>fresh</b>First traderMina")
    expect(board(mina).get_by_role("row")).to_contain_text(["CoinsBroke", "Mina7No", "Sora7No", "Ben7No"])
    expect(mina.page.get_by_role("group", name="Accuse")).to_have_count(0)
    mina.press("Haggle")
    expect(mina.toasts).to_contain_text("Prices are fixed today.")

    def choose(label, choice):
        mina.page.get_by_role("combobox", name=label, exact=True).select_option(label=choice)

    choose("Fruit", "Pear")
    choose("Seller", "Sora")
    choose("Payment", "Credit")
    mina.press("Add: Notes", "Add: Notes", "Add: Tips")
    choose("Name", "Ben")
    for label, text in {
        "Kilos": "1.5",
        "Street": "Jongno",
        "Notes 1": "a",
        "Notes 2": "b",
        "Value": "2",
    }.items():
        mina.field(label).fill(text)
    mina.press("Remove Notes 1")
    mina.field("Gift wrap").check()
    mina.page.get_by_role("checkbox", name="Ben").check()
    expect(mina.page.get_by_role("checkbox", name="Sora")).to_be_disabled()
    mina.press("Order")
    expect(mina.toasts).to_contain_text("That is sold out.")
    choose("Fruit", "Blood oranges")
    mina.press("Order")
    assert next_announcement(sora, "receipt") == {
        "fruit": "blood-orange",
        "kilos": 1.5,
        "seller": "sora",
        "address": {"street": "Jongno", "floor": None},
        "payment": {"type": "credit", "days": 30},
        "giftWrap": True,
        "witnesses": ["ben"],
        "notes": ["b"],
        "tips": {"ben": 2},
        "returnAddress": None,
    }
    expect(announcements(mina)).to_contain_text(["ReceiptFruitBlood oranges", "Mina ordered Blood oranges."])
    expect(mina.toasts).to_contain_text("Mina ordered Blood oranges.")
    assert mina.fits_its_screen()

    suspects = mina.page.get_by_role("group", name="Accuse").get_by_role("button")
    expect(suspects.locator("bdi")).to_have_text(["Sora", "Ben"])
    ben.command("leave")
    expect(suspects.locator("bdi")).to_have_text(["Sora"])
    expect(board(mina)).to_contain_text("Ben7No")
    mina.press("한국어")
    expect(mina.headline).to_have_text("영업 중")
    expect(announcements(mina).last).to_have_text("Mina 님이 주문했습니다.")
    mina.touch(suspects)
    expect(mina.result).to_contain_text("The thief was caught.")


@pytest.mark.filterwarnings("ignore:(?s).*IndexError")
def test_a_bug_in_a_game_is_called_one_since_trying_again_will_not_help(open_tab, broker):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    mina.join("Mina", sora.create(game="buggy")["entryCode"])
    expect(mina.roster).to_have_count(2)
    sora.do("start-game")
    mina.press("Haggle")
    expect(mina.toasts).to_have_text("This game has a bug, so nothing changed. Tell its author.")


def test_private_values_and_news_stay_inside_the_closed_card(open_tab, broker):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    mina.join("Mina", sora.create(game="black")["entryCode"])
    expect(mina.roster).to_have_count(2)
    sora.do("start-game")
    expect(board(mina)).to_have_text("MottoTrust us")
    sora.do("haggle")
    card = mina.page.locator(".secrets")
    expect(card).to_contain_text(re.compile("HoardGold of .*Sora is desperate."))
    assert not re.search("Gold|desperate|Haggle", mina.page.locator("body").inner_text())

    mina.page.reload()
    mina.touch(card.get_by_text("For your eyes only"))
    mina.sees("Gold of")
    mina.sees("Sora is desperate.")
    sora.wire.subscribe(f"/topic/session/{sora.session_id}/events")
    mina.press("Haggle")
    assert next_announcement(sora, "tip-off")["who"] != "sora"

    sora.do("delete")
    mina.press("Replay")
    mina.page.get_by_role("slider").fill("0")
    expect(card).to_contain_text("Gold of")
    assert not re.search("Gold|Haggle", mina.page.locator("body").inner_text())


def test_the_closed_card_has_the_private_news_of_a_game_with_its_own_screen(open_tab, broker, script):
    script.write_text("export default () => ({ draw() {} });")
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    mina.join("Mina", sora.create(game="drawn-black")["entryCode"])
    expect(mina.roster).to_have_count(2)
    sora.do("start-game")
    sora.do("haggle")
    expect(mina.page.locator(".secrets")).to_contain_text("Sora is desperate.")
    assert "desperate" not in mina.page.locator("body").inner_text()


def test_the_manuals_screen_plays_and_a_broken_one_gives_way_to_the_generic_screen(open_tab, broker, script):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    start(mina, "Drawn", "Open a room")
    sora.join(mina.entry_code())
    expect(mina.button("100")).to_have_css("aspect-ratio", "1 / 1")
    expect(mina.button("Leave")).not_to_have_css("aspect-ratio", "1 / 1")
    mina.press("100")
    expect(mina.page.get_by_role("heading", name="Sora")).to_be_visible()
    expect(mina.button("99")).to_be_disabled()
    expect(board(mina)).to_have_count(0)

    for code in BROKEN_SCREENS:
        script.write_text(code)
        mina.page.reload()
        expect(board(mina)).to_have_text("Low1High99")
        assert mina.forgive(""), code


@pytest.mark.parametrize("game", ["higher-lower", "drawn"])
def test_an_installed_game_is_replayed_on_its_screen_and_takes_no_move(open_tab, broker, game):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    mina.join("Mina", sora.create(game=game)["entryCode"])
    expect(mina.headline).to_have_text("Sora's turn")
    sora.do("guess", number=3)
    sora.do("delete")
    mina.press("Replay")
    position = mina.page.get_by_role("slider")
    position.fill("1")
    shown = mina.page.locator(".stage")
    expect(shown).to_contain_text("Guess456" if game == "drawn" else "Low4")
    if game == "drawn":
        mina.press("50")
    else:
        expect(mina.button("Guess")).to_have_count(0)
    mina.press("Step back")
    expect(shown).to_contain_text("Sora123" if game == "drawn" else "Low1")
    assert not any("/guess" in frame for frame in mina.sent)


def test_a_games_own_screen_hears_its_announcements(open_tab, broker, script):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    script.write_text(
        """export default (root, { word }) => ({
            draw(state) { root.title = word(`stage.${state.stage}`); },
            event({ name, data }) { root.append(`${name} of ${data.fruit};`); },
        });""",
    )
    mina.join("Mina", sora.create(game="drawn-market")["entryCode"])
    expect(mina.roster).to_have_count(2)
    sora.do("start-game")
    sora.do("order", fruit="apple", kilos=1, seller="sora", address={"street": "x"}, payment={"type": "cash"})
    expect(mina.page.get_by_title("Open for trade")).to_have_text("ordered of apple;receipt of apple;")
    expect(announcements(mina)).to_have_text(["Sora ordered apple."])
    mina.press("한국어")
    expect(mina.page.get_by_title("영업 중")).to_be_visible()
