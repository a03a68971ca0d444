"""`pause`: the game's time stands still, in any game."""

import pytest

from game import Refusal, RoomOptions
from game.testing import Table


def coin_table(**settings):
    table = Table("lee-soon-sin", "ann", "bob", "cho", **settings)
    table.send("ann", "start-game")
    table.send("ann", "start-playing", force=True)
    return table


def refusal_of(table, user_id, verb, **body):
    with pytest.raises(Refusal) as raised:
        table.send(user_id, verb, **body)
    return raised.value.error_type, raised.value.reason


def current(table):
    return table.view().current_player.user_id


def test_every_deadline_waits_and_goes_on_from_where_it_was():
    table = coin_table(options={"turnSeconds": 30})
    for left in (20_000, 10_000):
        table.advance(10)
        before = table.send("ann", "pause")
        table.advance(3_600)
        assert refusal_of(table, "ann", "skip-turn") == ("WRONG_GAME_STATE", "paused")
        assert table.send("ann", "pause").paused
        after = table.send("ann", "unpause")
        assert (after.paused, after.board["turnRemainingMs"]) == (False, left)
        assert after.remaining_ms == before.remaining_ms
        assert after.game_end_time > before.game_end_time
    table.advance(9.999)
    assert current(table) == "ann"
    table.advance(0.001)
    assert current(table) == "bob"


def test_a_bot_waits():
    table = Table("lee-soon-sin", "ann")
    table.send("ann", "add-bot")
    table.send("ann", "start-game")
    table.send("ann", "pause")
    table.advance(60)
    assert table.send("ann", "unpause").players == ()
    table.advance(0.6)
    assert [player.user_id for player in table.view().players] == ["bot-1"]


def test_a_phone_that_sleeps_through_it_loses_neither_its_turn_nor_its_seat():
    table = coin_table()
    table.send("ann", "skip-turn")
    table.send("ann", "pause")
    table.drop("bob")
    table.advance(3_600)
    table.resume("bob")
    table.send("ann", "unpause")
    assert current(table) == "bob"


def test_someone_still_away_afterwards_is_skipped_and_has_a_whole_grace_period():
    table = coin_table(room_options=RoomOptions(grace_seconds=60))
    table.send("ann", "skip-turn")
    table.send("ann", "pause")
    table.drop("bob")
    table.advance(3_600)
    assert table.send("ann", "unpause").grace_remaining_ms == {"bob": 60_000}
    assert (current(table), table.view().turn_order) == ("cho", ("ann", "bob", "cho"))
    table.advance(60)
    assert [member.user_id for member in table.view().members] == ["ann", "cho"]


def test_leaving_during_it_passes_the_turn():
    table = coin_table()
    table.send("ann", "skip-turn")
    table.send("ann", "pause")
    table.send("bob", "leave")
    assert current(table) == "cho"


@pytest.mark.parametrize(("handover", "seconds"), [(True, 15), (False, 600)])
def test_a_guest_can_end_it_for_an_absent_president_who_presides_again_on_return(handover, seconds):
    table = coin_table(room_options=RoomOptions(handover=handover))
    table.send("ann", "pause")
    table.drop("ann")
    table.advance(seconds - 0.001)
    assert refusal_of(table, "bob", "unpause")[0] == "NOT_PRESIDENT"
    table.advance(0.001)
    assert not table.send("bob", "unpause").paused
    table.resume("ann")
    assert table.view().president_id == "ann"


def test_someone_who_takes_a_removed_presidents_id_does_not_preside():
    table = coin_table(room_options=RoomOptions(handover=True, late_join=True))
    table.send("ann", "pause")
    table.drop("ann")
    table.advance(15)
    table.send("bob", "unpause")
    table.advance(600)
    for act in table.join, table.drop, table.resume:
        act("ann")
    assert table.view().president_id == "bob"


def test_only_the_president_pauses_and_only_a_started_game_that_is_no_contest():
    assert refusal_of(coin_table(), "bob", "pause")[0] == "NOT_PRESIDENT"
    assert refusal_of(Table("2048", "ann"), "ann", "pause")[0] == "GAME_NOT_STARTED"
    assert refusal_of(Table("minesweeper", "ann", "bob"), "ann", "pause")[0] == "GAME_IN_PROGRESS"


def test_a_bot_plays_an_absent_persons_seat_until_they_resume():
    table = coin_table(seed=2)
    assert refusal_of(table, "ann", "add-bot", targetId="bob")[0] == "INVALID_REQUEST"
    table.drop("bob")
    bob = table.send("ann", "add-bot", targetId="bob").members[1]
    assert (bob.name, bob.connected, bob.bot, bob.stand_in) == ("bob", True, True, True)
    assert refusal_of(table, "ann", "add-bot")[0] == "GAME_IN_PROGRESS"
    table.send("ann", "skip-turn")
    assert current(table) == "bob"
    table.advance(10)
    assert current(table) != "bob"
    table.advance(3_600)
    table.resume("bob")
    bob = table.view().members[1]
    assert (bob.user_id, bob.connected, bob.bot, bob.stand_in) == ("bob", True, False, False)


def test_after_the_end_a_stood_in_seat_is_an_absent_persons():
    table = coin_table()
    table.drop("bob")
    table.send("ann", "add-bot", targetId="bob")
    bob = table.send("ann", "delete").members[1]
    assert (bob.connected, bob.bot, bob.stand_in) == (False, False, False)


def test_no_bot_stands_in_during_a_contest():
    table = Table("minesweeper", "ann", "bob")
    table.drop("bob")
    assert refusal_of(table, "ann", "add-bot", targetId="bob")[0] == "GAME_IN_PROGRESS"


@pytest.mark.parametrize("ending", ["continue-lee-soon-sin", "kick"])
def test_in_a_kept_room_a_forfeit_outlasts_its_losers_drop(ending):
    table = coin_table(room_options=RoomOptions(keep_seconds=3_600))
    table.send("ann", "skip-turn")
    for coin in ("first", "second"):
        table.send("bob", "coin", coinType=coin, state="head")
    table.drop("bob")
    table.advance(10)
    assert (table.view().game_state, table.view().board["loserId"]) == ("LEE_SOON_SIN", "bob")
    table.send("ann", ending, targetId="bob")
    assert current(table) == "cho"


def test_the_solo_minesweeper_clock_runs_from_the_first_tap_and_only_during_play():
    table = Table("minesweeper-solo", "ann")

    def clock_after(seconds):
        table.advance(seconds)
        return table.view().board["elapsedMs"], table.view().board["clockRunning"]

    assert clock_after(30) == (0, False)
    table.send("ann", "flag", x=0, y=0)
    assert clock_after(5) == (5_000, True)
    table.drop("ann")
    assert clock_after(60) == (5_000, False)
    table.resume("ann")
    assert clock_after(1) == (6_000, True)
    table.send("ann", "pause")
    table.drop("ann")
    table.advance(7_200)
    table.resume("ann")
    table.send("ann", "unpause")
    assert clock_after(1) == (7_000, True)
