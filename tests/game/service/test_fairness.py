"""Busy sessions take turns with the others. The order of commits shows it, so nothing here is timed."""

import time

import pytest

from game.service.pipeline import SHARES
from tests.support.players import Player, seat_table
from tests.support.waiting import until

(_, ROUND_SECONDS), _, (BACKGROUND_SESSIONS, _) = SHARES


@pytest.fixture(autouse=True)
def quick_disk(monkeypatch):
    """A commit that a test holds back would pass for a slow disk."""
    monkeypatch.setattr("game.service.pipeline.MOST_SHARES", 1)


def send(player, session_id, verb):
    player.wire.send("SEND", {"destination": f"/app/session/{session_id}/{verb}", "receipt": "done"})


def commits_of_a_burst(url, store, commands):
    """Let these commands queue up behind a commit that is held back, then return the commits that follow."""
    blocker = Player(url, "blocker")
    blocker.create()
    store.may_commit.clear()
    store.commits.clear()
    send(blocker, blocker.session_id, "delete")
    until(lambda: store.commits)
    for player, verb in commands:
        send(player, player.session_id, verb)
        Player(url).wire.close()  # by the time it has connected, the broker has read the command
    store.commits.clear()
    store.may_commit.set()
    for player, _ in commands:
        while player.wire.frame().command != "RECEIPT":
            pass
    return store.commits


def slow_tables(url, faulty, count):
    tables = [seat_table(url, "ann", "bob", "cho", game="faulty") for _ in range(count)]
    for players in tables:
        players[0].do("start-game")
    faulty.fault_in = {"add": lambda state: time.sleep(ROUND_SECONDS * 1.1) or state}.get
    return tables


def test_a_round_of_slow_moves_ends_early_so_that_the_sockets_get_their_turn(url, store, faulty):
    tables = slow_tables(url, faulty, 4)
    commits = commits_of_a_burst(url, store, [(players[0], "add") for players in tables])
    assert commits == [[players[0].session_id] for players in tables]


def test_after_a_slow_commit_the_next_takes_all_that_waited(url, store, faulty, monkeypatch):
    monkeypatch.setattr("game.service.pipeline.MOST_SHARES", 50)
    monkeypatch.setattr("game.service.pipeline.COMMIT_SECONDS_PER_SHARE", 1e-6)
    tables = slow_tables(url, faulty, 4)
    commits = commits_of_a_burst(url, store, [(players[0], "add") for players in tables])
    assert commits == [[players[0].session_id for players in tables]]


def test_a_session_with_many_commands_waiting_takes_turns_with_the_next(url, store, faulty):
    busy, quiet = slow_tables(url, faulty, 2)
    commits = commits_of_a_burst(url, store, [(player, "add") for player in (*busy, quiet[0])])
    busy_id, quiet_id = busy[0].session_id, quiet[0].session_id
    assert commits == [[busy_id], [quiet_id], [busy_id], [busy_id]]


def test_a_persons_move_goes_before_the_drops_that_were_waiting(url, store):
    crowd, ann = Player(url, "crowd"), Player(url)
    ann.create()
    for _ in range(100):
        crowd.wire.ask("SEND", {"destination": "/app/create-session"}, '{"userId": "a", "name": "A"}')
    store.commits.clear()
    store.may_commit.clear()
    crowd.wire.cut()
    until(lambda: store.commits)
    send(ann, ann.session_id, "add-bot")
    Player(url)  # by the time that it has subscribed, the broker has read the command
    store.may_commit.set()
    until(lambda: sum(map(len, store.commits)) == 101)
    assert store.commits[1][0] == ann.session_id
    assert max(map(len, store.commits)) <= 1 + BACKGROUND_SESSIONS


def test_a_move_goes_before_a_crowd_that_is_opening_rooms(url, store):
    ann, crowd = Player(url), [Player(url) for _ in range(4)]
    ann.create()
    store.commits.clear()
    store.may_commit.clear()
    for player in crowd:
        player.wire.send("SEND", {"destination": "/app/create-session"}, '{"userId": "a", "name": "A"}')
        until(lambda: store.commits)
    send(ann, ann.session_id, "add-bot")
    Player(url)
    store.may_commit.set()
    until(lambda: sum(map(len, store.commits)) == 5)
    assert store.commits[1][0] == ann.session_id


def test_steps_that_wait_together_share_commits_of_a_bounded_size(broker, url, store):
    hosts = [Player(url) for _ in range(4)]
    for host in hosts * 75:
        host.wire.ask("SEND", {"destination": "/app/create-session"}, '{"userId": "a", "name": "A"}')
    store.commits.clear()
    broker.advance(86_400)
    sizes = [len(commit) for commit in store.commits]
    assert sum(sizes) == 300
    assert 1 < max(sizes) <= BACKGROUND_SESSIONS
