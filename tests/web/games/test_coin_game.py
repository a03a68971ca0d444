import re

import pytest
from playwright.sync_api import expect

from tests.support.consoles import PipedConsole
from tests.support.players import Player, seat_table
from tests.web.games.any_screen import SMALL_SCREENS, is_above_the_fold
from tests.web.games.coins import TWELVE, seats, throw, verdict, whose_turn
from tests.web.network import let_the_seat_drop
from tests.web.tabs import LAPTOP, PHONE


def begin(host, *guests):
    """From the waiting room to the first turn, in the order given. A guest is a tab or a raw player."""
    host.press("Start game", "Take the next place")
    for place, guest in enumerate(guests, 1):
        expect(seats(host)).to_have_count(place)
        guest.do("register-order") if isinstance(guest, Player) else guest.press("Take the next place")
    host.press("Start playing")
    expect(host.headline).to_have_text("Your turn")


def join_last(tab, name, host):
    """Take the last seat of a raw player's table, and see its first turn."""
    tab.join(name, host.code)
    expect(tab.roster.last).to_contain_text(name)
    host.do("start-game")
    host.do("start-playing", force=True)
    expect(tab.page.get_by_role("timer", name="Time left")).to_be_visible()


def side(tab, coin, name):
    return tab.page.get_by_role("group", name=coin).get_by_role("button", name=name)


def tally(tab):
    return tab.page.get_by_role("region", name="Forfeits paid").get_by_role("listitem")


def test_a_laptop_and_a_phone_play_to_a_forfeit_while_a_screen_watches(open_tab, broker):
    mina = open_tab(LAPTOP)
    mina.create_coin_table("Mina", "Sing a song")
    joon = open_tab(PHONE, f"/?code={mina.entry_code()}")
    joon.join("Joon")
    expect(joon.headline).to_have_text("Waiting for Mina to start.")
    sora = Player(broker.url, "sora")
    sora.join(mina.entry_code())
    screen = open_tab(PHONE, mina.watch_path())
    screen.sees("Watching")
    begin(mina, joon, sora)
    expect(joon.page.get_by_role("timer", name="Time left")).to_contain_text(re.compile(r"9:\d\d"))

    mina.call_coins("Heads", "Tails")
    expect(joon.page.get_by_role("img", name="Second coin: Tails")).to_be_visible()
    mina.press("Pass the turn")
    expect(joon.page).to_have_title("Your turn · Turtleship")
    expect(whose_turn(screen)).to_have_text("Joon")
    assert joon.fits_its_screen()

    joon.call_coins("Tails", "Tails")
    expect(screen.headline).to_have_text("Two tails: the direction reverses!")
    screen.sees("Anticlockwise")
    joon.press("Pass the turn")
    expect(whose_turn(screen)).to_have_text("Mina")
    screen.sees("Anticlockwise")

    mina.call_coins("Heads", "Heads")
    for tab, who in ((mina, "You pay"), (joon, "Mina pays"), (screen, "Mina pays")):
        expect(verdict(tab)).to_contain_text(f"{who} the forfeit.Sing a song")
        expect(verdict(tab).get_by_role("button")).to_have_count(int(tab is mina))
    mina.press("Continue")
    expect(joon.headline).to_have_text("Sora's turn")

    mina.press("End game", "End game")
    expect(joon.result).to_contain_text("The host ended the game.")
    expect(tally(joon)).to_contain_text(["Mina1 forfeit", "Joon0 forfeits", "Sora0 forfeits"])


def test_a_phone_plays_with_a_console(open_tab, broker, tmp_path):
    flags = "--url", broker.url, "--name", "Mina", "--real-coins", "--forfeit", "Buy lunch"
    with PipedConsole("create", *flags, home=tmp_path) as console:
        joon = open_tab(PHONE)
        joon.join("Joon", console.entry_code())
        console.expect("Joon")
        console.type("start", "register")
        expect(seats(joon)).to_contain_text(["Mina"])
        joon.press("Take the next place")
        console.expect("2. Joon")
        console.type("play", "coin first head", "coin second tail", "next")
        joon.call_coins("Heads", "Heads")
        joon.sees("Buy lunch")
        console.expect("Joon pays")
        console.type("continue")
        expect(joon.headline).to_have_text("Mina's turn")


def test_a_reload_keeps_the_seat_and_its_place_in_the_order(open_tab, broker):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    mina.create_coin_table("Mina")
    sora.join(mina.entry_code())
    begin(mina, sora)
    mina.press("Skip")
    expect(mina.headline).to_have_text("Sora's turn")

    mina.page.reload()
    expect(seats(mina)).to_contain_text(["Mina", "Sora"])
    sora.do("skip-turn")
    mina.call_coins("Heads", "Tails")
    state = sora.until(lambda state: state["secondCoinState"] == "tail")
    assert (state["currentPlayer"]["name"], len(state["members"])) == ("Mina", 2)


def test_the_broker_tosses_coins_that_flip_unless_motion_is_reduced(open_tab, broker):
    mina, sora = open_tab(), Player(broker.url, "sora")
    mina.create_coin_table("Mina", real_coins=False)
    sora.join(mina.entry_code())
    begin(mina, sora)
    expect(mina.button("Heads")).to_have_count(0)
    mina.press("Toss the coins")
    state = sora.until(lambda state: state["secondCoinState"])
    for coin, side in enumerate((state["firstCoinState"], state["secondCoinState"])):
        expect(mina.page.locator(".coin").nth(coin)).to_have_attribute("data-side", side)
    for motion, animation in (("reduce", "none"), ("no-preference", "flip")):
        mina.page.emulate_media(reduced_motion=motion)
        expect(mina.page.locator(".coin").first).to_have_css("animation-name", animation)


def test_the_clocks_of_a_full_table_run_out_on_a_phone(open_tab, broker):
    host, *others = seat_table(broker.url, *(f"guest{n}" for n in range(31)), options={"turnSeconds": 200})
    joon = open_tab(PHONE)
    joon.join("Joon", host.code)
    expect(joon.roster).to_have_count(32)
    host.do("start-game")
    host.do("start-playing", force=True)
    expect(joon.page.get_by_role("timer", name="This turn")).to_contain_text(re.compile(r"3:[01]\d"))
    expect(seats(joon)).to_have_count(len(others) + 2)
    assert joon.fits_its_screen()

    broker.advance(200)
    expect(joon.toasts).to_contain_text("Guest0 took too long.")
    broker.advance(400)
    expect(verdict(joon)).to_contain_text("Time is up")
    expect(joon.page.locator(".coin[data-side], .portraits > i")).to_have_count(0)  # nobody threw heads


def test_real_coins_are_changed_and_confirmed_and_a_double_tap_does_no_more(open_tab, broker):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    mina.create_coin_table("Mina")
    sora.join(mina.entry_code())
    begin(mina, sora)
    expect(mina.button("Toss the coins")).to_have_count(0)
    mina.double_tap(side(mina, "First coin", "Heads"))
    expect(mina.page.get_by_role("img", name="First coin: Heads")).to_be_visible()
    expect(mina.button("Confirm")).to_be_disabled()
    mina.touch(side(mina, "Second coin", "Heads"))
    mina.touch(side(mina, "First coin", "Tails"))
    assert sora.state()["firstCoinState"] is None

    mina.double_tap(mina.button("Confirm"), lambda: expect(mina.button("Pass the turn")).to_be_enabled())
    expect(mina.button("Pass the turn")).to_be_enabled()
    state = sora.state()
    assert (state["firstCoinState"], state["secondCoinState"], state["isMyTurn"]) == ("tail", "head", False)


def test_the_forfeit_stays_on_show_when_its_loser_drops_and_the_tally_keeps_their_name(open_tab, broker):
    ann, bob, cy, di = seat_table(broker.url, "ann", "bob", "cy", "di", options={"forfeit": "Sing"})
    joon = open_tab(PHONE)
    join_last(joon, "Joon", ann)
    ann.do("skip-turn")
    throw(bob, "head", "head")
    expect(verdict(joon)).to_contain_text("Bob pays the forfeit.")
    bob.wire.cut()
    expect(verdict(joon)).to_contain_text("Bob went offline, and still pays the forfeit.Sing")
    assert "skipped" not in joon.toasts.inner_text()
    joon.page.reload()
    expect(verdict(joon)).to_contain_text("Bob went offline")
    joon.press("Continue")
    expect(verdict(joon)).to_have_count(0)

    expect(seats(joon).locator("bdi")).to_have_text(["Ann", "Bob", "Cy", "Di", "Joon"])
    expect(joon.page.locator(".seats > [data-away] bdi")).to_have_text(["Bob"])

    throw(cy, "head", "head")
    cy.command("leave")
    expect(verdict(joon)).to_contain_text("Cy left, and still pays")
    throw(di, "head", "head")
    ann.do("kick", targetId="di")
    expect(verdict(joon)).to_contain_text("Di was removed, and still pays")
    ann.do("delete")
    joon.page.reload()
    expect(joon.result).to_contain_text("Bob, Cy, Di paid the most")
    expect(tally(joon)).to_contain_text(["Bob1 forfeit", "Cy1 forfeit", "Di1 forfeit", "Ann0", "Joon0"])


def test_in_a_kept_room_the_host_ends_the_forfeit_of_an_absent_loser_with_one_tap(open_tab, broker):
    mina, sora, ben = open_tab(PHONE), Player(broker.url, "sora"), Player(broker.url, "ben")
    mina.create_coin_table("Mina")
    for player in (sora, ben):
        player.join(mina.entry_code())
    begin(mina, sora, ben)
    mina.press("Skip")
    sora.until(lambda state: state["isMyTurn"])
    throw(sora, "head", "head")
    sora.wire.cut()
    let_the_seat_drop(broker, ben)
    expect(verdict(mina)).to_contain_text("Sora went offline")
    mina.press("Continue")
    expect(whose_turn(mina)).to_have_text("Ben")
    expect(verdict(mina)).to_have_count(0)


@pytest.mark.parametrize("count", [8, 12])
def test_every_name_in_the_order_can_be_read_and_the_moves_fit_a_small_screen(open_tab, broker, count):
    host, *guests = (Player(broker.url, f"guest{number}") for number in range(count - 1))
    host.create(name=TWELVE[0])
    for guest, name in zip(guests, TWELVE[1:], strict=False):
        guest.join(host.code, name=name)
    tab = open_tab(PHONE)
    join_last(tab, TWELVE[count - 1], host)
    for player in (host, *guests):
        player.do("skip-turn")
    names = seats(tab).locator("bdi")
    expect(names).to_have_text([*TWELVE[:3], re.compile("^Ben"), re.compile("^Ben"), *TWELVE[5:count]])
    assert len(set(names.all_inner_texts())) == count
    initials = seats(tab).locator(".avatar").all_inner_texts()
    assert (len(set(initials)), initials[5], initials[7]) == (count, "민수", "민지")

    is_readable = """name => {
        const box = name.getBoundingClientRect();
        const corners = [[box.left + 4, box.top + 4], [box.right - 4, box.bottom - 4]];
        const isUncovered = corners.every(([x, y]) => document.elementFromPoint(x, y) === name);
        const isWhole = name.scrollHeight <= name.clientHeight + 2;
        return isUncovered && isWhole && name.checkVisibility({ opacityProperty: true });
    }"""
    tab.paint()
    for size in SMALL_SCREENS:
        tab.page.set_viewport_size(size)
        assert is_above_the_fold(tab, ".coin-table, .moves button")
        assert names.evaluate_all(f"names => names.every({is_readable})")
