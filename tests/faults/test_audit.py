"""Each check passes a game that was played in peace, and fails it once it has been tampered with."""

import asyncio
import copy
from random import Random

import pytest
from msgspec.structs import replace

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from client import GameErrorDto, Phase
from game.wire.dto import Result
from tests.faults.audit import audit
from tests.faults.traffic.queue_traffic import Ledger
from tests.faults.traffic.scripts import CLOCK_SECONDS, SCRIPTS
from tests.faults.traffic.table import READER, Table


@pytest.fixture(scope="module")
def peaceful():
    async def play(url, script):
        table = Table(url, script, Random(1), lambda: asyncio.sleep(0.003))
        await table.play()
        await table.read_back()
        return script.game, table.history

    async def play_all(url):
        return dict(await asyncio.gather(*(play(url, script) for script in SCRIPTS)))

    with ThreadedBroker(Settings(port=0, game_seconds=CLOCK_SECONDS, log_level="error")) as broker:
        return asyncio.run(play_all(broker.url))


def rewrite(history, change):
    for user_id in history.received:
        history.received[user_id] = list(map(change, history.states_of(user_id)))


def forfeit(history):
    rewrite(history, lambda state: replace(state, result=state.result and Result("left")))


def forget_the_ending(history):
    history.received[READER] = [history.states[0]]


def take_moves_back(history):
    start = next(state for state in history.states if state.game_state is Phase.GAME_PLAYING)
    history.received["p0"].append(replace(start, version=history.states[-1].version + 1, result=Result("x")))


def go_back_a_version(history):
    history.received["p0"].append(history.states[0])


def move_twice(history):
    first, second, *_ = (each for each in history.commands if each.user_id == "p1")
    first.after = first.before if first.verb == "flag" else second.after


def refuse_a_repeat(history):
    next(each for each in history.commands if each.verb == "register-order").refusal = "ALREADY_ORDERED"


def show_another_direction(history):
    history.received["p1"] = [replace(each, is_clockwise=None) for each in history.states_of("p1")]


def fire_one_deadline_twice(history):
    rewrite(history, lambda state: replace(state, game_end_time="2027-01-01T12:00:00"))


def fire_early(history):
    rewrite(history, lambda state: replace(state, remaining_ms=5))


def fire_too_often(history):
    history.seconds = CLOCK_SECONDS


def announce_twice(history):
    received = history.received["p0"]
    at = next(
        at for at, each in enumerate(received) if isinstance(each, GameErrorDto) and each.kind == "event"
    )
    received.insert(at, received[at])


def test_peaceful_games_pass(peaceful):
    assert [audit(history) for history in peaceful.values()] == [[], [], []]


@pytest.mark.parametrize(
    ("game", "tamper", "check"),
    [
        ("minesweeper", forfeit, "game_played_out"),
        ("2048", forget_the_ending, "states_kept"),
        *(
            (script.game, take_moves_back, "states_kept")
            for script in SCRIPTS
            if script.game != "minesweeper"
        ),
        ("2048", go_back_a_version, "versions_rise"),
        ("2048", move_twice, "commands_applied_once"),
        ("minesweeper", move_twice, "commands_applied_once"),
        ("lee-soon-sin", refuse_a_repeat, "commands_applied_once"),
        ("lee-soon-sin", show_another_direction, "players_agree"),
        ("lee-soon-sin", fire_one_deadline_twice, "deadlines_fired_once"),
        ("lee-soon-sin", fire_early, "deadlines_fired_once"),
        ("lee-soon-sin", fire_too_often, "deadlines_fired_once"),
        ("lee-soon-sin", announce_twice, "deadlines_fired_once"),
    ],
)
def test_tampering_is_caught(peaceful, game, tamper, check):
    history = copy.deepcopy(peaceful[game])
    tamper(history)
    assert check in dict(audit(history))


@pytest.mark.parametrize(
    ("tamper", "check"),
    [
        (lambda ledger: ledger.confirmed.add(2), "messages_kept"),
        (lambda ledger: ledger.early.add(1), "delays_kept"),
        (lambda ledger: ledger.results.clear(), "results_kept"),
        (lambda ledger: ledger.results["a"].update(winnerIds=["p1"]), "results_kept"),
        (lambda ledger: ledger.first_deliveries.update(["result-a"]), "repeats_marked"),
    ],
)
def test_a_lost_or_unmarked_message_is_caught(tamper, check):
    ledger = Ledger()
    ledger.confirmed, ledger.consumed = {1}, {1, 3}
    ledger.finished["a"], ledger.results["a"] = (
        Result("mine", ("p0",)),
        {"reason": "mine", "winnerIds": ["p0"]},
    )
    ledger.first_deliveries["result-a"] = 1
    assert ledger.audit() == []
    tamper(ledger)
    assert list(dict(ledger.audit())) == [check]
