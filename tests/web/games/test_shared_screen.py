"""The room on a television."""

import re
from itertools import product

import pytest
from playwright.sync_api import expect

from tests.support.players import Player, seat_table, start_coin_game
from tests.support.plugins import HIGHER_LOWER, install_games
from tests.web.games.any_screen import is_above_the_fold, let_a_minute_pass, standings
from tests.web.games.coins import TWELVE, seats, throw, verdict, whose_turn

KEPT = {"keepSeconds": 3600, "graceSeconds": 600}
FULL_HD = {"width": 1920, "height": 1080}

OVERLAPS = """elements => {
    const boxes = elements.map((element) => element.getBoundingClientRect());
    const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const covered = elements.filter((_, a) => boxes.some((box, b) => a !== b && overlap(boxes[a], box)));
    return covered.map((element) => element.textContent);
}"""


@pytest.fixture
def turtleship_settings(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(install_games(tmp_path, HIGHER_LOWER))
    return {"seed": 1}


def switch_on(open_tab, host):
    screen = open_tab(path=f"/?watch={host.session_id}")
    screen.page.set_viewport_size(FULL_HD)
    return screen


def next_game(players, game):
    host, *guests = players
    host.watch(host.do("rematch", game=game)["sessionId"])
    for guest in guests:
        guest.watch(guest.do("rematch")["sessionId"])


def step_on_a_mine(player):
    for x, y in product(range(9), repeat=2):
        if player.command("open", x=x, y=y)[-1].get("result"):
            return


def under_the_toolbar(screen):
    return screen.page.locator("nav, .banner, .join-poster, .join-corner").evaluate_all(OVERLAPS)


def pixels_high(text):
    return text.evaluate("text => parseFloat(getComputedStyle(text).fontSize)")


def test_it_follows_an_evening_of_four_games_through_a_cut_with_nobody_touching_it(open_tab, broker):
    ann, bob = players = seat_table(broker.url, "ann", "bob", options={"forfeit": "Sing"}, roomOptions=KEPT)
    screen = switch_on(open_tab, ann)
    code, outcome = screen.page.get_by_label("Entry code"), screen.page.locator(".outcome")
    expect(screen.page.get_by_role("main")).to_contain_text(
        re.compile("toss two coins.*Forfeit: Sing.*Ann.*Bob")
    )
    assert not re.search(f"http|{ann.session_id}", screen.page.locator("body").inner_text())
    # There is no wake lock on plain http, where a playing video keeps the display on.
    expect(screen.page.locator("video")).to_have_js_property("paused", False)

    start_coin_game(players)
    throw(ann, "head", "tail")
    screen.sees("Safe!")
    ann.do("next-turn")
    expect(screen.headline).to_contain_text("Bob's turn")
    assert screen.page.locator(".felt").bounding_box()["width"] > 0.7 * FULL_HD["width"]
    throw(bob, "head", "head")
    assert pixels_high(verdict(screen).get_by_text("Bob pays the forfeit.")) >= 72
    assert verdict(screen).bounding_box() == {"x": 0, "y": 0} | FULL_HD
    ann.do("delete")
    expect(outcome).to_contain_text("Bob paid the most")

    screen.network.cut()
    next_game(players, "minesweeper")
    step_on_a_mine(bob)
    next_game(players, "minesweeper")
    screen.network.delay = 0.05
    screen.come_back()
    expect(screen.page.get_by_role("list", name="Games won")).to_contain_text(re.compile("Ann1.*Bob0"))
    screen.network.delay = 0
    step_on_a_mine(bob)
    expect(outcome).to_contain_text("Ann wins!Bob stepped on a mine!")

    next_game(players, "higher-lower")
    expect(screen.page.get_by_role("region", name="Board")).to_have_text("Low1High100")
    while not (state := ann.state())["result"]:
        (ann if state["isMyTurn"] else bob).do("guess", number=sum(state["board"].values()) // 2)
    expect(outcome).to_contain_text("Guessed")
    expect(standings(screen).first).to_contain_text(re.compile("Ann[23] wins"))

    next_game(players, "2048")
    ann.do("start-game")
    expect(screen.page.locator(".lanes bdi")).to_have_text(["Ann", "Bob"])
    assert is_above_the_fold(screen, ".tile-board, .join-corner")
    expect(code).to_contain_text(f"{ann.code[:3]} {ann.code[3:]}")
    expect(code.get_by_role("img")).not_to_have_js_property("naturalWidth", 0)


def test_twelve_fit_at_the_table_an_absentee_keeps_a_place_and_a_pause_stops_the_clocks(open_tab, broker):
    host, *guests = players = [Player(broker.url, f"guest{number}") for number in range(12)]
    host.create(name=TWELVE[0], roomOptions=KEPT, options={"forfeit": "Sing a very long song. " * 8})
    for guest, name in zip(guests, TWELVE[1:], strict=True):
        guest.join(host.code, name=name)
    screen = switch_on(open_tab, host)
    expect(screen.page.locator(".crowd > li")).to_have_count(12)
    assert is_above_the_fold(screen, ".crowd bdi, .billing li, .join-poster")
    assert screen.page.locator(".crowd > li, .billing li").evaluate_all(OVERLAPS) == []
    expect(screen.button("Join this game")).to_be_visible()
    assert under_the_toolbar(screen) == []

    start_coin_game(players)
    guests[2].wire.cut()
    expect(screen.page.locator(".seats > [data-away]")).to_contain_text("away")
    expect(seats(screen).nth(3)).to_have_attribute("data-away", "true")
    expect(whose_turn(screen)).to_have_text(TWELVE[0])
    assert is_above_the_fold(screen, ".seats > li")
    assert screen.page.locator(".seats bdi, .coin, .figure, .join-corner").evaluate_all(OVERLAPS) == []
    assert under_the_toolbar(screen) == []

    clock = screen.page.get_by_role("timer", name="Time left").locator("b")
    host.do("pause")
    screen.sees("Paused")
    stopped_at = clock.inner_text()
    let_a_minute_pass(screen)
    screen.press("한국어")
    screen.sees("일시 정지")
    assert under_the_toolbar(screen) == []
    assert screen.page.get_by_role("timer", name="남은 시간").locator("b").inner_text() == stopped_at

    host.do("unpause")
    throw(host, "head", "head")
    host.wire.cut()
    screen.sees(f"{TWELVE[0]} 님의 연결이 끊겼지만 벌칙은 그대로입니다.")
    assert is_above_the_fold(screen, ".verdict > *")
