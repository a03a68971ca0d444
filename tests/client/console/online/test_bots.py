import re
import subprocess

import pytest

from tests.client.console.reading import assert_in_order
from tests.support.needs import program
from tests.support.waiting import until


def children_of(console):
    found = subprocess.run([program("ps"), "-A", "-o", "pid=,ppid="], capture_output=True, text=True)
    pairs = (map(int, line.split()) for line in found.stdout.splitlines())
    return [pid for pid, parent in pairs if parent == console.process.pid]


def has_ended(pid):
    state = subprocess.run([program("ps"), "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] in ("", "Z")


@pytest.mark.parametrize("killed", [False, True])
def test_with_no_broker_the_console_runs_one_for_as_long_as_it_lives(start, killed):
    console = start(env={"TURTLESHIP_JWT_SECRET": "meant for another broker"})
    console.type("7", "3", "start")
    console.expect("starts its own")
    console.expect("The game begins!")
    (broker,) = children_of(console)
    if killed:
        console.kill()
    else:
        console.expect(re.compile(r"Bot 1 [1-9]"))
        console.type("quit")
        assert console.finish() == 0
    until(lambda: has_ended(broker))


def test_a_running_broker_is_used_and_its_bots_take_their_turns(start, turtleship_broker):
    console = start("--name", "Mina", "bots", "lee-soon-sin")
    console.type("start", "register")
    console.expect("1. Mina")
    turtleship_broker.advance(2)
    console.type("play", "skip")
    console.expect(re.compile(r"It is Bot \d's turn"))
    turtleship_broker.advance(3)
    console.expect(re.compile(r"Bot \d tossed"))
    assert "starts its own" not in console.output


def test_bot_gives_a_waiting_duellist_an_opponent(start, turtleship_broker):
    console = start("duel")
    console.type("bot", "bot")
    console.expect("The game is already under way.")
    turtleship_broker.advance(3)
    console.expect("Bot 1 opened")
    assert_in_order(console.output, "Type: bot", "Bot 1 joined.", "The game begins!")
