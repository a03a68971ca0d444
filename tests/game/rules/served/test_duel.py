"""The Minesweeper duel, over the wire."""

import json
import re

import pytest

from game.rules.minesweeper.solver import safe_cells
from tests.game.rules.minefields import cells_marked, open_cells, touching
from tests.game.rules.served.tables import duel, is_closed_normally, outcome, reason_refused, user_ids
from tests.support.players import Player, caught_up
from tests.support.processes import BrokerProcess
from tests.support.waiting import until

CLOSED_ROWS = ["#" * 9] * 9


def rows_of(state):
    return state["board"]["rows"]


def at(cell):
    return {"x": cell[0], "y": cell[1]}


def first_closed(rows):
    return min(cells_marked(rows, "#"))


def play_out(player, choose):
    """Open the chosen cells until the end. Returns the last state in play, and the final one."""
    state = player.state()
    while not (following := player.do("open", **at(choose(rows_of(state)))))["result"]:
        state = following
    return state, following


def by_logic(rows):
    return next(iter(safe_cells(rows, 10)), None) or first_closed(rows)


def test_it_waits_for_a_second_player_and_then_starts_by_itself_with_no_turns(url):
    ann, bob = Player(url, "ann"), Player(url, "bob")
    assert ann.create(game="minesweeper")["gameState"] == "WAITING_ROOM"
    assert ann.refused("open", x=0, y=0) == "GAME_NOT_STARTED"
    assert ann.refused("start-game") == "INSUFFICIENT_PLAYERS"
    for state in (bob.join(ann.code), ann.next_step()[1]):
        assert (state["game"], state["gameState"], state["status"]) == (
            "minesweeper",
            "GAME_PLAYING",
            "onGoing",
        )
        assert (state["isMyTurn"], state["currentPlayer"], state["currentPlayerIndex"]) == (True, None, 0)
        assert user_ids(state["players"]) == ["ann", "bob"]
        assert state["board"] == {
            "width": 9, "height": 9, "mines": 10, "flagsLeft": 10,
            "elapsedMs": 0, "lastMove": None, "rows": CLOSED_ROWS,
        }  # fmt: skip
    assert Player(url, "cy").join(ann.code)["errorType"] == "GAME_IN_PROGRESS"


def test_it_does_not_start_until_both_are_connected_and_the_waiting_room_has_the_long_grace(url, advance):
    ann, bob = Player(url, "ann"), Player(url, "bob")
    ann.create(game="minesweeper")
    bob.watch(ann.session_id)
    ann.wire.cut()
    bob.next_step()
    advance(60)
    assert bob.join(ann.code)["gameState"] == "WAITING_ROOM"
    assert Player(url, "cy").join(ann.code)["errorType"] == "SESSION_FULL"
    assert Player(url).resume(ann.token)["gameState"] == "GAME_PLAYING"


def test_either_player_moves_at_any_time_and_everyone_sees_who_did_what(url):
    ann, bob = duel(url)
    watcher = Player(url).watch(ann.session_id)
    for mover, other, verb, x, y in [
        (bob, ann, "flag", 7, 2),
        (bob, ann, "flag", 7, 2),
        (ann, bob, "open", 1, 8),
    ]:
        board = mover.do(verb, x=x, y=y)["board"]
        assert board["lastMove"] == {"userId": mover.user_id, "move": verb, "x": x, "y": y}
        others, watchers = other.next_step()[1], watcher.next_step()[1]
        assert others["board"] == watchers["board"] == board
        assert (others["isMyTurn"], watchers["isMyTurn"]) == (True, False)
    assert board["rows"][8][1] == "0"
    assert watcher.refused("open", x=0, y=0) == "PLAYER_NOT_FOUND"


def test_flags_are_shared_and_there_are_ten(url):
    ann, bob = duel(url)
    board = ann.do("flag", x=7, y=2)["board"]
    assert (board["rows"][2], board["flagsLeft"]) == ("#######F#", 9)
    assert reason_refused(bob, "open", x=7, y=2) == "flagged"
    for x in range(9):
        bob.do("flag", x=x, y=0)
    assert reason_refused(ann, "flag", x=4, y=4) == "no-flags-left"
    board = bob.do("flag", x=7, y=2)["board"]
    assert (board["rows"][2], board["flagsLeft"]) == ("#########", 1)


def test_two_who_flag_or_unflag_one_cell_at_once_do_not_cancel_each_other(url):
    ann, bob = duel(url)
    for x in range(9):
        ann.do("flag", x=x, y=8, on=True)  # so that the next flag is the last
    for on, row in [(True, "F########"), (False, "#########")]:
        first, second = (player.do("flag", x=0, y=0, on=on)["board"] for player in (ann, bob))
        assert first == second
        assert (second["rows"][0], second["lastMove"]["userId"]) == (row, "ann")
    assert ann.refused("flag", x=0, y=0, on="yes") == "INVALID_REQUEST"


def test_a_mistake_is_refused_with_its_reason_and_changes_nothing(url):
    ann, bob = duel(url)
    before = ann.do("open", x=0, y=0)
    for verb in ("open", "flag", "chord"):
        for cell in [(-1, 0), (9, 0), (0, -1), (0, 9)]:
            assert reason_refused(bob, verb, **at(cell)) == "out-of-range"
        for body in [{}, {"x": 1}, {"x": "one", "y": 1}, {"x": 1.5, "y": 1}, {"x": True, "y": 1}]:
            assert bob.refused(verb, **body) == "INVALID_REQUEST"
    assert reason_refused(bob, "open", x=0, y=0) == "already-open"
    assert reason_refused(bob, "flag", x=0, y=0) == "already-open"
    assert reason_refused(bob, "chord", x=0, y=0) == "cannot-chord"
    assert bob.refused("coin", coinType="first") == "INVALID_MESSAGE_TYPE"
    assert ann.refused("delete") == "GAME_IN_PROGRESS"
    assert ann.state() == before


def test_a_chord_opens_the_cells_around_a_number_with_its_flags(url):
    ann, bob = duel(url)
    rows = rows_of(ann.do("open", x=4, y=4))
    closed = cells_marked(rows, "#")
    around = {one: {cell for cell in closed if touching(cell, one)} for one in cells_marked(rows, "1")}
    mines = set().union(*(cells for cells in around.values() if len(cells) == 1))
    number = min(one for one, cells in around.items() if cells & mines and cells - mines)
    ann.do("flag", **at(*around[number] & mines))
    board = bob.do("chord", **at(number))["board"]
    assert around[number] - mines <= open_cells(board["rows"])
    assert board["lastMove"] == {"userId": "bob", "move": "chord"} | at(number)


def test_the_elapsed_time_runs_until_the_end(url, advance):
    ann, bob = duel(url)
    advance(90)
    final = bob.do("leave")
    assert final["board"]["elapsedMs"] == 90_000
    advance(90)
    assert Player(url).resume(ann.token)["board"] == final["board"]


def test_who_opens_a_mine_loses_and_both_see_every_mine(url):
    ann, bob = duel(url)
    before, final = play_out(bob, first_closed)
    assert (outcome(final), final["gameState"]) == (("mine", ["ann"], ["bob"]), "GAME_FINISHED")
    mines, last_move = cells_marked(rows_of(final), "*"), final["board"]["lastMove"]
    assert len(mines) == 10
    assert (last_move["x"], last_move["y"]) in mines
    assert [row.replace("*", "#") for row in rows_of(final)] == rows_of(before)
    seen = ann.until(lambda state: state["result"])
    assert (seen["board"], seen["result"], seen["isMyTurn"]) == (final["board"], final["result"], False)


def test_who_opens_the_last_safe_cell_wins(url):
    finals = (play_out(duel(url)[1], by_logic)[1] for _ in range(10))  # logic alone clears most boards
    final = next(state for state in finals if outcome(state)[0] != "mine")
    assert outcome(final) == ("cleared", ["bob"], ["ann"])
    assert (len(cells_marked(rows_of(final), "*")), len(open_cells(rows_of(final)))) == (10, 71)


def test_after_a_duel_that_was_played_out_the_players_stay_connected_for_another(url):
    ann, bob = duel(url)
    _, final = play_out(bob, first_closed)
    assert ann.state()["result"] == final["result"]
    assert bob.refused("open", x=8, y=8) == "WRONG_GAME_STATE"
    assert bob.join(ann.create(game="minesweeper")["entryCode"])["gameState"] == "GAME_PLAYING"


@pytest.mark.parametrize("quitter_is_president", [True, False])
def test_a_quit_ends_it_the_other_wins_and_the_broker_closes_both_connections(url, quitter_is_president):
    quitter, other = duel(url)[:: 1 if quitter_is_president else -1]
    watcher = Player(url).watch(other.session_id)
    event, final = quitter.command("leave")
    assert (event["errorType"], event["kind"], event["userId"]) == (
        "PLAYER_DISCONNECTED",
        "event",
        quitter.user_id,
    )
    assert outcome(final) == ("left", [other.user_id], [quitter.user_id])
    assert (user_ids(final["members"]), final["players"]) == (["ann", "bob"], [])
    assert len(cells_marked(rows_of(final), "*")) == 10
    codes, seen = other.next_step()
    assert (codes, seen["result"]) == (["PLAYER_DISCONNECTED"], final["result"])
    assert is_closed_normally(quitter)
    assert is_closed_normally(other)
    assert watcher.state()["result"] == final["result"]


def test_a_connection_with_a_seat_elsewhere_stays_open(url):
    ann, bob = duel(url)
    ann.create(game="2048")
    bob.do("leave")
    assert is_closed_normally(bob)
    assert ann.do("start-game")["game"] == "2048"


@pytest.mark.parametrize(
    "go", [lambda wire: wire.cut(), lambda wire: wire.close(), lambda wire: wire.send("DISCONNECT")],
    ids=["cut", "close", "disconnect"],
)  # fmt: skip
def test_a_drop_ends_it_after_five_seconds(url, advance, go):
    ann, bob = duel(url)
    go(ann.wire)
    codes, dropped = bob.next_step()
    assert (codes, user_ids(dropped["players"]), dropped["result"]) == (
        ["PLAYER_DISCONNECTED"],
        ["bob"],
        None,
    )
    advance(4.999)
    assert bob.news() == []
    advance(0.001)
    codes, final = bob.next_step()
    assert (codes, outcome(final)) == ([], ("left", ["bob"], ["ann"]))
    assert is_closed_normally(bob)


def test_a_page_reload_within_the_grace_loses_nothing(url, advance):
    ann, bob = duel(url)
    ann.wire.cut()
    bob.next_step()
    rows = rows_of(bob.do("flag", x=3, y=3))
    advance(4.999)
    reloaded = Player(url)
    assert rows_of(reloaded.resume(ann.token)) == rows
    advance(60)
    assert reloaded.do("flag", x=3, y=3)["result"] is None


def test_when_both_drop_the_first_to_go_loses(url, advance):
    ann, bob = duel(url)
    watcher = Player(url).watch(ann.session_id)
    for player in (bob, ann):
        player.wire.cut()
        watcher.next_step()
        advance(1)
    advance(5)
    assert outcome(watcher.state()) == ("left", ["ann"], ["bob"])


def test_many_duels_run_side_by_side(url):
    duels = {(x, y): duel(url) for x in range(5) for y in range(5)}
    for cell, (ann, _) in duels.items():
        ann.wire.send("SEND", {"destination": f"/app/session/{ann.session_id}/flag"}, json.dumps(at(cell)))
    for cell, (ann, bob) in duels.items():
        state = bob.next_step()[1]
        assert (state["sessionId"], cells_marked(rows_of(state), "F")) == (ann.session_id, {cell})
        assert bob.news() == []
        bob.do("leave")


def two_duels_that_look_the_same(url):
    """Open a corner of one duel after another, until two show the same."""
    seen = {}
    while True:
        players = duel(url)
        rows = tuple(rows_of(players[0].do("open", x=0, y=0)))
        if rows in seen:
            return caught_up(seen[rows]), caught_up(players)
        seen[rows] = players


def every_frame_from_probing(url, ann, bob):
    """All that can be heard by trying each cell in every way but opening it, less the ids."""
    watcher = Player(url).watch(ann.session_id)
    frames = []
    for cell in sorted(cells_marked(CLOSED_ROWS, "#")):
        for verb in ("flag", "open", "chord", "flag"):
            frames += bob.wire.ask(
                "SEND", {"destination": f"/app/session/{bob.session_id}/{verb}"}, json.dumps(at(cell))
            )
    resume = json.dumps({"resumeToken": ann.token})
    frames += watcher.wire.ask("SEND", {"destination": f"/app/session/{ann.session_id}/get-state"})
    frames += watcher.wire.ask("SEND", {"destination": "/app/resume-session"}, resume)
    frames += ann.wire.drain()
    varying = r'"entryCode":"\d+"|message-id:\S+'
    incidental = f"{ann.session_id}|{ann.token}|{varying}"
    texts = ("\n".join([*map(":".join, frame.headers.items()), frame.body.decode()]) for frame in frames)
    return [re.sub(incidental, "", text) for text in texts]


def test_no_frame_before_the_end_differs_between_two_boards_that_look_the_same(url):
    one, other = two_duels_that_look_the_same(url)
    heard = every_frame_from_probing(url, *one)
    assert len(heard) > 3 * 4 * 81
    assert heard == every_frame_from_probing(url, *other)
    assert rows_of(one[1].do("leave")) != rows_of(other[1].do("leave"))


def test_the_log_has_each_move_and_why_the_duel_ended():
    with BrokerProcess() as broker:
        ann, bob = duel(broker.url)
        ann.do("flag", x=1, y=1)
        ann.refused("open", x=1, y=1)
        bob.do("leave")
        until(lambda: len(broker.logged("disconnect")) == 2)
    assert len(broker.logged("connect")) == 2
    commands = [(line["user_id"], line["verb"], line["outcome"]) for line in broker.logged("command")]
    assert commands[2:] == [("ann", "flag", "ok"), ("ann", "open", "INVALID_MOVE"), ("bob", "leave", "ok")]
    [ended] = broker.logged("game-ended")
    assert (ended["session_id"], ended["reason"], ended["winner_ids"]) == (ann.session_id, "left", ["ann"])
