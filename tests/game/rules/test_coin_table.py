"""The coin game when players come, go and run out of time."""

import pytest

from game import Refusal, RoomOptions
from game.testing import Table

OPEN_ROOM = RoomOptions(late_join=True, handover=True)


def registering(**options):
    table = Table("lee-soon-sin", "ann", "bob", "cho", "dee", options=options, room_options=OPEN_ROOM)
    table.send("ann", "start-game")
    return table


def playing(**options):
    table = registering(**options)
    table.send("ann", "start-playing", force=True)
    return table


def toss(table, player, side):
    for coin in ("first", "second"):
        table.send(player, "coin", coinType=coin, state=side)


def order(table):
    return [player.user_id for player in table.view().players]


def outlast_the_game_clock(table):
    table.advance(600)
    table.send("bob", "continue-lee-soon-sin")


@pytest.mark.parametrize(
    ("options", "end_turn"),
    [
        ({}, lambda table: table.drop("bob")),
        ({}, lambda table: table.send("bob", "leave")),
        ({}, lambda table: table.send("ann", "kick", targetId="bob")),
        ({"turnSeconds": 20}, lambda table: table.advance(20)),
        ({}, outlast_the_game_clock),
    ],
)
def test_two_tails_reverse_the_order_once_however_the_turn_ends(options, end_turn):
    table = playing(**options)
    table.send("ann", "skip-turn")
    toss(table, "bob", "tail")
    end_turn(table)
    assert (table.view().is_clockwise, table.view().current_player.user_id) == (False, "ann")


def test_one_tail_or_another_players_drop_reverses_nothing():
    table = playing()
    table.send("ann", "coin", coinType="first", state="tail")
    table.drop("ann")
    toss(table, "bob", "tail")
    table.drop("cho")
    assert table.view().is_clockwise


def test_a_latecomer_during_registration_goes_after_everyone_and_holds_nobody_up():
    table = registering()
    table.send("cho", "register-order")
    for latecomer in ("eve", "fay", "gus"):
        table.join(latecomer)
    table.send("fay", "leave")
    with pytest.raises(Refusal, match="is already registered"):
        table.send("eve", "register-order")
    table.send("ann", "register-order")
    assert order(table) == ["cho", "ann", "eve", "gus"]
    with pytest.raises(Refusal, match=r"yet: bob, dee\."):
        table.send("ann", "start-playing")
    table.send("ann", "start-playing", force=True)
    assert order(table) == ["cho", "ann", "bob", "dee", "eve", "gus"]


@pytest.mark.parametrize(("side", "phase"), [("tail", "GAME_PLAYING"), ("head", "LEE_SOON_SIN")])
def test_a_latecomer_goes_last_and_disturbs_no_turn_or_forfeit(side, phase):
    table = playing()
    toss(table, "ann", side)
    table.join("eve")
    view = table.view()
    assert order(table) == ["ann", "bob", "cho", "dee", "eve"]
    assert (view.game_state, view.current_player.user_id, view.second_coin_state) == (phase, "ann", side)


def test_a_latecomer_at_an_empty_table_gets_the_turn_and_the_clock_goes_on():
    table = playing()
    table.advance(100)
    for player in order(table):
        table.drop(player)
    table.advance(50)
    table.join("eve")
    assert (table.view("eve").is_my_turn, table.view().remaining_ms) == (True, 500_000)
