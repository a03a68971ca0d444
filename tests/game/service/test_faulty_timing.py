"""A game that is slow, or never returns, costs the others almost nothing."""

import re
import threading
import time

import pytest

from game import ErrorType, Move, Refusal
from game.plugins import budget
from game.plugins.budget import Overrun, Watchdog, budgeted
from tests.game.service.faulty_game import Nothing, raises
from tests.support.players import coin_table, seat_table
from tests.support.waiting import until


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(budget, "RULE_SECONDS", 0.3)
    monkeypatch.setattr(budget, "LOOK_SECONDS", 0.05)
    monkeypatch.setattr("game.service.pipeline.RULE_SECONDS", 0)
    monkeypatch.setattr("game.service.bots.BOT_SECONDS", 0.3)


def loop_for_ever(_=None):
    while True:
        try:
            sum(range(1_000))
        except Exception:
            continue


def against_a_bot(url):
    [ann] = seat_table(url, "ann", game="faulty")
    ann.do("add-bot")
    ann.do("start-game")
    return ann


@pytest.mark.parametrize("method", ["add", "expire", "bot_move"])
def test_a_call_that_never_returns_fails_with_its_traceback(hasty, broker, url, faulty, log, method):
    ann = against_a_bot(url)
    faulty.fault_in = {method: loop_for_ever}.get
    if method == "add":
        assert ann.command("add")[-1]["reason"] == "game-failed"
    else:
        broker.advance(30 if method == "expire" else 7)
    faulty.fault_in = {}.get
    until(lambda: log)
    assert (log[0]["method"], log[0]["history"]) == (
        method,
        f"python -m client admin history {ann.session_id}",
    )
    assert "in loop_for_ever" in log[0]["exception"] and "took too long" in log[0]["exception"]
    assert ann.do("add")["result"] is None


def test_a_game_that_keeps_overrunning_gets_less_time_and_no_other_does(hasty):
    with Watchdog().watching():
        for _ in range(budget.STRIKES):
            with pytest.raises(Overrun):
                budgeted("buggy", time.sleep, 600)
        with pytest.raises(Overrun):
            budgeted("buggy", spin_for_looks, 0.25)
        budgeted("sound", time.sleep, 0.03)


def test_a_regular_expression_that_backtracks_for_ever_is_interrupted_too(hasty):
    with Watchdog().watching(), pytest.raises(Overrun):
        budgeted("buggy", re.match, r"(a+)+$", "a" * 80 + "b")


def test_a_bare_except_does_not_keep_a_call_alive(hasty):
    def try_for_ever():
        while True:
            try:  # noqa: SIM105
                time.sleep(600)
            except:  # noqa: E722
                pass

    with Watchdog().watching(), pytest.raises(Overrun):
        budgeted("buggy", try_for_ever)


def spin_for_looks(seconds):
    """Less than the whole budget, in CPU time."""
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        time.sleep(0)


def test_play_goes_on_while_a_bot_thinks_and_its_choice_meets_the_new_state(clock, url, faulty, log):
    thinking, may_choose = threading.Event(), threading.Event()

    def bot_move(view, user_id, random):
        thinking.set()
        may_choose.wait(30)
        return "first" if view.board == 0 else "add", Nothing()

    def first(state, *_):
        return raises(Refusal(ErrorType.INVALID_MOVE, "Too late."))(state) if state.count else state

    faulty.bot_move, faulty.moves["first"] = bot_move, Move(first)
    ann, (cho, _) = against_a_bot(url), coin_table(url, "cho", "dan")
    clock.ahead += 7_000
    ann.state()
    assert thinking.wait(30)
    assert (ann.do("add")["board"], cho.do("skip-turn")["currentPlayerIndex"]) == (1, 1)
    may_choose.set()
    assert ann.next_step()[1]["board"] == 2
    assert log == []
