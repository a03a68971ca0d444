"""2048 on the broker, alone and as a race."""

from itertools import cycle

import pytest

from game.rules.twenty48.board import Board
from tests.game.rules.served.tables import outcome, race, reason_refused
from tests.support.players import Player, seat_table

EMPTY = [0, 0, 0, 0]
CIRCLING = ("left", "down", "right", "up")


@pytest.fixture
def start_from(monkeypatch):
    """Deal a chosen top row, since a real game takes a thousand moves to get near 2048."""
    return lambda row: monkeypatch.setattr(Board, "start", lambda _: Board.load([row, EMPTY, EMPTY, EMPTY]))


def boards(state):
    return state["board"]["players"]


def play_until_stuck(player, directions=CIRCLING):
    turning = cycle(directions)
    while True:
        answer = player.command("move", direction=next(turning))[-1]
        if answer.get("reason") != "no-change" and not answer["isMyTurn"]:
            return answer


def test_the_president_starts_it_and_everyone_gets_the_same_board_with_no_turns(url):
    ann, bob = seat_table(url, "ann", "bob", game=2048)
    assert ann.state()["board"] == {"players": {}}
    assert ann.refused("move", direction="up") == "GAME_NOT_STARTED"
    assert bob.refused("start-game") == "NOT_PRESIDENT"
    for state in (ann.do("start-game"), bob.state()):
        assert (state["game"], state["gameState"]) == ("2048", "GAME_PLAYING")
        assert (state["isMyTurn"], state["currentPlayer"]) == (True, None)
        tiles = boards(state)["bob"]["tiles"]
        fresh = {"tiles": tiles, "score": 0, "status": "RUNNING"}
        assert boards(state) == {"ann": fresh, "bob": fresh}
        assert [len(row) for row in tiles] == [4] * 4
        assert [tile in (2, 4) for row in tiles for tile in row if tile] == [True, True]
    assert Player(url, "cy").join(ann.code)["errorType"] == "GAME_IN_PROGRESS"


def test_it_seats_eight(url):
    players = seat_table(url, *"abcdefgh", game="2048")
    assert Player(url, "i").join(players[0].code)["errorType"] == "SESSION_FULL"
    assert list(boards(players[0].do("start-game"))) == list("abcdefgh")


def test_each_race_has_its_own_luck(url):
    assert len({str(boards(race(url, "ann")[0].state())) for _ in range(4)}) > 1


@pytest.mark.parametrize(
    ("direction", "row", "column", "tile", "score"),
    [("left", 0, 0, 16, 16), ("RIGHT", 0, 3, 16, 16), ("Down", 3, 1, 8, 0)],
)
def test_a_move_changes_only_the_movers_board_and_everyone_sees_it(
    url, start_from, direction, row, column, tile, score
):
    start_from([0, 8, 8, 0])
    ann, bob = race(url, "ann", "bob")
    moved = boards(bob.do("move", direction=direction))
    assert (moved["bob"]["tiles"][row][column], moved["bob"]["score"]) == (tile, score)
    assert sum(map(sum, moved["bob"]["tiles"])) - 16 in (2, 4)
    assert moved["ann"]["tiles"] == [[0, 8, 8, 0], EMPTY, EMPTY, EMPTY]
    assert boards(ann.next_step()[1]) == moved


def test_a_move_that_changes_nothing_or_has_no_direction_is_refused(url, start_from):
    start_from([2, 4, 0, 0])
    [ann] = race(url, "ann")
    before = ann.state()
    assert reason_refused(ann, "move", direction="left") == "no-change"
    assert reason_refused(ann, "move", direction="up") == "no-change"
    assert ann.refused("move", direction="sideways") == "INVALID_REQUEST"
    assert ann.refused("move") == "INVALID_REQUEST"
    assert ann.state() == before


def test_the_first_2048_tile_wins(url, start_from):
    start_from([1024, 1024, 0, 0])
    ann, bob, cy = race(url, "ann", "bob", "cy")
    final = bob.do("move", direction="left")
    assert outcome(final) == ("reached-2048", ["bob"], ["ann", "cy"])
    assert [board["status"] for board in boards(final).values()] == ["RUNNING", "WIN", "RUNNING"]
    assert ann.refused("move", direction="left") == "WRONG_GAME_STATE"
    assert cy.state()["result"] == final["result"]


def test_a_lone_player_wins_at_2048(url, start_from):
    start_from([1024, 1024, 0, 0])
    assert outcome(race(url, "ann")[0].do("move", direction="right")) == ("reached-2048", ["ann"], [])


def test_a_lone_player_who_is_stuck_has_lost(url):
    final = play_until_stuck(*race(url, "ann"))
    assert (outcome(final), boards(final)["ann"]["status"]) == (("no-moves", [], ["ann"]), "GAME_OVER")


def test_the_same_moves_meet_the_same_luck_whenever_they_are_made_and_tie(url):
    ann, bob = race(url, "ann", "bob")
    waiting = play_until_stuck(ann)
    assert (waiting["result"], boards(waiting)["ann"]["status"]) == (None, "GAME_OVER")
    assert reason_refused(ann, "move", direction="left") == "no-change"
    final = play_until_stuck(bob)
    assert boards(final)["bob"] == boards(final)["ann"]
    assert outcome(final) == ("no-moves", ["ann", "bob"], [])


def test_when_every_board_is_stuck_the_highest_score_wins(url):
    ann, bob = race(url, "ann", "bob")
    play_until_stuck(ann)
    final = play_until_stuck(bob, CIRCLING[::-1])
    worse, better = sorted(boards(final), key=lambda player: boards(final)[player]["score"])
    assert outcome(final) == ("no-moves", [better], [worse])


def test_a_race_cannot_be_deleted_and_goes_on_without_its_president(url):
    ann, bob, _ = race(url, "ann", "bob", "cy")
    assert ann.refused("delete") == "GAME_IN_PROGRESS"
    bob.news()
    ann.do("leave")
    codes, state = bob.next_step()
    assert (codes, state["result"]) == (["PLAYER_DISCONNECTED"], None)
    assert [board.get("left") for board in boards(state).values()] == [True, None, None]


def test_a_countdown_ends_the_race_once_all_who_are_present_are_stuck(url, advance):
    ann, bob = race(url, "ann", "bob")
    assert play_until_stuck(ann)["remainingMs"] is None
    bob.wire.cut()
    assert ann.next_step()[1]["remainingMs"] == 15_000
    advance(14)
    assert ann.state()["remainingMs"] == 1_000
    advance(1)
    assert outcome(ann.state()) == ("time-up", ["ann"], ["bob"])


@pytest.mark.parametrize(("verb", "reason"), [("delete", "deleted"), ("leave", "president-left")])
def test_a_lone_player_may_end_the_game(url, verb, reason):
    assert outcome(race(url, "ann")[0].do(verb)) == (reason, [], [])


def test_a_racer_who_drops_comes_back_to_the_same_board(url, advance):
    ann, bob = race(url, "ann", "bob")
    before = boards(ann.state())
    bob.wire.cut()
    ann.next_step()
    advance(300)
    state = Player(url).resume(bob.token)
    assert (boards(state), state["isMyTurn"]) == (before, True)
