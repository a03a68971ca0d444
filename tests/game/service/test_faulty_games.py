"""A bug in a game costs one step, or at worst its own session."""

from random import Random

import pytest

from game import ErrorType, Phase, Refusal, Result, View
from tests.game.service.faulty_game import FAULTS, raises
from tests.support.players import Player, caught_up, coin_table, seat_table
from tests.support.waiting import until

FAILED = "INTERNAL_SERVER_ERROR"


def started(url, *, bot=False):
    players = seat_table(url, "ann", "bob", "cho", game="faulty")
    if bot:
        players[0].do("add-bot")
    players[0].do("start-game")
    return caught_up(players)


def connected(state):
    return [member["userId"] for member in state["members"] if member["connected"]]


@pytest.mark.parametrize("method", ["add", "view", "result", "is_contest", "deadline", "bot_pause"])
def test_a_move_that_fails_changes_nothing_and_is_logged(url, faulty, method, log):
    ann, bob, _ = started(url, bot=True)
    before = ann.state()
    for fault in FAULTS[method]:
        faulty.fail(method, fault)
        [refusal] = ann.command("add")
        faulty.fault_in = {}.get
        assert (refusal["errorType"], refusal["reason"]) == (FAILED, "game-failed"), fault
        assert (ann.state(), bob.news()) == (before, []), fault
    assert ann.do("add")["board"] == 1
    until(lambda: len(log) == len(FAULTS[method]))
    assert [(line["event"], line["game"], line["method"]) for line in log] == [
        ("game-error", "faulty", method)
    ] * len(FAULTS[method])
    assert all("Traceback" in line["exception"] for line in log)


def test_a_bad_refusal_from_a_bodys_own_check_is_caught_too(url):
    ann, *_ = started(url)
    assert (ann.refused("fussy"), ann.do("add")["board"]) == (FAILED, 1)


@pytest.mark.parametrize("method", ["drop", "view"])
def test_a_game_cannot_refuse_a_drop(url, faulty, method):
    ann, bob, _ = started(url)
    faulty.fault_in = {method: raises(Refusal(ErrorType.INVALID_MOVE, "Stay."))}.get
    bob.wire.cut()
    assert connected(ann.next_step()[1]) == ["ann", "cho"]


def test_a_failed_setup_or_start_is_refused(url, faulty):
    ann, _ = seat_table(url, "ann", "bob", game="faulty")
    for method, attempt in {
        "setup": lambda: ann.create(game="faulty")["errorType"],
        "start": lambda: ann.refused("start-game"),
    }.items():
        for fault in FAULTS[method]:
            faulty.fail(method, fault)
            assert attempt() == FAILED, fault
    assert ann.state()["gameState"] == "WAITING_ROOM"


@pytest.mark.parametrize("method", ["drop", "resume", "leave", "abandon"])
def test_a_change_of_seats_takes_effect_when_its_hook_fails(url, faulty, method):
    for fault in FAULTS[method]:
        ann, bob, cho = started(url)
        faulty.fail(method, fault)
        bob.wire.cut()
        events, state = ann.next_step()
        assert (events, connected(state)) == (["PLAYER_DISCONNECTED"], ["ann", "cho"]), fault
        assert connected(Player(url).resume(bob.token)) == ["ann", "bob", "cho"]
        assert connected(cho.do("leave")) == ["ann", "bob"]
        final = ann.do("delete")
        assert (final["result"]["reason"], final["board"]) == ("deleted", 0)


@pytest.mark.parametrize("method", ["view", "result", "deadline"])
def test_a_drop_that_cannot_be_shown_ends_the_session(url, faulty, method):
    ann, bob, _ = started(url)
    faulty.fail(method, "exception")
    bob.wire.cut()
    state = ann.next_step()[1]
    assert (state["result"]["reason"], connected(state)) == ("game-error", ["ann", "cho"])
    assert ann.state() == state
    assert Player(url, "dan").join(ann.code)["errorType"] == "INVALID_ENTRY_CODE"


@pytest.mark.parametrize("fault", ["exit", "fraction", "event with a surrogate"])
def test_a_deadline_that_keeps_failing_ends_the_session_after_a_few_tries(broker, url, faulty, fault):
    ann, *_ = started(url)
    faulty.fail("expire", fault)
    broker.advance(40)
    assert ann.do("add")["board"] == 1
    broker.advance(300)
    assert ann.state()["result"]["reason"] == "game-error"
    assert faulty.calls.count("expire") == 5


def test_a_deadline_that_fails_once_is_run_a_second_later(broker, url, faulty):
    ann, *_ = started(url)
    faulty.fail("expire", "exception")
    broker.advance(30)
    faulty.fault_in = {}.get
    assert ann.news() == []
    broker.advance(1)
    assert [state["board"] for state in ann.news()] == [100]


def test_a_deadline_that_stays_in_the_past_does_not_spin(broker, url, faulty):
    ann, *_ = started(url)
    faulty.fault_in = {"expire": lambda state: type(state)(due=state.due - 1)}.get
    broker.advance(300)
    assert (ann.state()["result"]["reason"], faulty.calls.count("expire")) == ("game-error", 5)


@pytest.mark.parametrize("fault", ["refused", "no such move", "exit"])
def test_a_failing_bot_does_not_postpone_the_games_deadline(broker, url, faulty, fault):
    ann, *_ = started(url, bot=True)
    faulty.fail("bot_move", fault)
    broker.advance(29.999)
    assert ann.news() == []
    broker.advance(0.001)
    assert [state["board"] for state in ann.news()] == [100]


def test_a_view_cannot_finish_a_game_before_its_result(url, faulty):
    ann, *_ = started(url)
    faults = {"view": lambda _: View(board=0, phase=Phase.GAME_FINISHED)}
    faulty.fault_in = faults.get
    assert ann.do("add")["gameState"] == "GAME_PLAYING"
    faults["result"] = lambda _: Result("won", ("ann",))
    assert ann.do("add")["gameState"] == "GAME_FINISHED"
    assert Player(url, "dan").join(ann.code)["errorType"] == "INVALID_ENTRY_CODE"


@pytest.mark.parametrize("seed", range(3))
def test_a_coin_game_finishes_beside_a_game_that_fails_at_random(broker, url, faulty, store, seed):
    random, luck, failed = Random(seed), Random(seed), set()

    def sometimes(method):
        if luck.random() < (
            0.03 if method in ("view", "result", "is_contest", "deadline", "bot_pause") else 0.3
        ):
            failed.add(method)
            return luck.choice(list(FAULTS[method].values()))
        return None

    coin_players = coin_table(url, "mina", "joon")
    version = coin_players[0].state()["version"]
    for turn in range(25):
        faulty.fault_in = {}.get
        ann, bob, cho = seat_table(url, "ann", "bob", "cho", game="faulty")
        faulty.fault_in = sometimes
        Player(url).create(game="faulty")
        for verb in ("add-bot", "start-game", "start-game"):
            ann.command(verb)
        cho.wire.cut()
        for _ in range(4):
            random.choice([ann, bob]).command(random.choice(["add", "refuse", "get-state"]))
            broker.advance(random.choice([0, 8, 31]) / (1 + turn // 6))
        Player(url).resume(cho.token)
        bob.command("leave")
        ann.command("delete")
        if (state := coin_players[0].state())["gameState"] == "LEE_SOON_SIN":
            state = coin_players[0].do("continue-lee-soon-sin")
        after = coin_players[state["currentPlayerIndex"]].do("skip-turn")["version"]
        assert after > version
        version = after
    assert coin_players[0].do("delete")["result"]["reason"] == "deleted"
    assert len(failed) >= len(FAULTS) - 2
    faulty.fault_in = {"expire": FAULTS["expire"]["exit"]}.get
    broker.advance(3 * 86_400)
    assert store.commits[-1] and ann.refused("get-state") == "SESSION_NOT_FOUND"
