"""Nobody who is stuck waits long for the end of a race."""

from contextlib import suppress
from itertools import cycle

from game import Refusal
from game.testing import Table


def race(*people, bots=0):
    table = Table("2048", *people)
    for verb in ["add-bot"] * bots + ["start-game"]:
        table.send(people[0], verb)
    return table


def slide(table, player, times):
    """Make that many moves, or fewer if the board gets stuck."""
    last = table.view().version + times
    for direction in cycle(["left", "down", "right", "up"]):
        if table.view().version == last or not table.view(player).is_my_turn:
            return
        with suppress(Refusal):
            table.send(player, "move", direction=direction)


def get_stuck(table, player):
    slide(table, player, 10_000)


def test_a_bot_gets_only_the_countdown_once_the_people_are_stuck():
    table = race("ann", bots=1)
    get_stuck(table, "ann")
    table.advance(14)
    view = table.view()
    assert (view.remaining_ms, view.board["players"]["bot-1"]["score"] > 0) == (1_000, True)
    table.advance(1)
    assert (table.view().result.reason, table.view().result.winner_ids) == ("time-up", ("ann",))


def test_a_racer_who_comes_back_stops_the_countdown_and_a_stuck_one_who_goes_does_not():
    table = race("ann", "bob", "cho")
    table.drop("cho")
    get_stuck(table, "ann")
    assert table.view().remaining_ms is None
    get_stuck(table, "bob")
    table.advance(10)
    table.drop("bob")
    assert table.view().remaining_ms == 5_000
    table.resume("cho")
    table.advance(59)
    assert (table.view().remaining_ms, table.view().result) == (None, None)


def test_a_racer_who_is_connected_but_does_not_move_is_warned_after_a_minute():
    table = race("ann", "bob")
    get_stuck(table, "ann")
    table.advance(60 + 14)
    assert table.view("bob").remaining_ms == 1_000
    slide(table, "bob", 1)
    assert table.view("bob").remaining_ms is None
    table.advance(60 + 15)
    assert table.view().result.reason == "time-up"


def test_there_is_no_hurry_while_nobody_who_is_here_is_waiting():
    table = race("ann", "bob")
    table.advance(3_600)
    get_stuck(table, "ann")
    table.drop("bob")
    table.drop("ann")
    table.advance(500)
    assert (table.view().remaining_ms, table.view().result) == (None, None)


def test_a_stuck_player_who_has_left_wins_and_is_still_named():
    table = race("ann", "bob", "cho")
    get_stuck(table, "ann")
    score = table.send("ann", "leave").board["players"]["ann"]["score"]
    slide(table, "bob", 20)
    table.send("bob", "leave")
    final = table.send("cho", "leave")
    assert (final.result.winner_ids, final.board["players"]["ann"]["score"]) == (("ann",), score)
    assert {member.user_id for member in final.members} == {"ann", "bob", "cho"}
