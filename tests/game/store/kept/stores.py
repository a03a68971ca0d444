"""Saves a store into a folder, and opens a copy of it at the time when it was written."""

import json
import shutil
from contextlib import contextmanager

from redis import Redis

from broker.settings import Settings
from broker.threaded import ThreadedBroker
from tests.support.clocks import StillClock
from tests.support.players import Player
from tests.support.processes import EngineProcess


class KeptFile:
    name = "sqlite"

    @contextmanager
    def opened(self, folder, scratch):
        if folder:
            shutil.copyfile(folder / "store.sqlite", scratch / "store.sqlite")
        yield f"sqlite:{scratch / 'store.sqlite'}"

    def save(self, address, folder):
        shutil.copyfile(address.removeprefix("sqlite:"), folder / "store.sqlite")


class KeptKeys:
    """As commands, since an engine's own files do not load on every other engine."""

    name = "redis"

    @contextmanager
    def opened(self, folder, scratch):
        lines = (folder / "keys.jsonl").read_text(encoding="utf-8").splitlines() if folder else []
        with EngineProcess(scratch) as engine:
            with Redis.from_url(engine.url, protocol=2) as connection:
                for line in lines:
                    connection.execute_command(*json.loads(line))
            yield engine.url

    def save(self, address, folder):
        with Redis.from_url(address, protocol=2, decode_responses=True) as connection:
            commands = [self._command_for(connection, key) for key in sorted(connection.keys())]
        (folder / "keys.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in commands))

    def _command_for(self, connection, key):
        match connection.type(key):
            case "hash":
                return ["HSET", key, *(word for pair in connection.hgetall(key).items() for word in pair)]
            case "zset":
                scored = connection.zrange(key, 0, -1, withscores=True)
                return ["ZADD", key, *(word for member, score in scored for word in (int(score), member))]
        return ["SET", key, connection.get(key)]


STORES = KeptFile(), KeptKeys()


@contextmanager
def broker_at(address, now):
    """A broker whose clock stands at `now` until it is advanced."""
    settings = Settings(port=0, store=address, log_level="error")
    with ThreadedBroker(settings, 1, clock=StillClock(now)) as broker:
        yield broker


def play_on(broker, session):
    """Everyone resumes, and the first makes the next move. Returns the state after it."""
    players = [Player(broker.url, user_id) for user_id in session["tokens"]]
    for player, token in zip(players, session["tokens"].values(), strict=True):
        assert player.resume(token)["sessionId"] == session["state"]["sessionId"]
    verb, body = session["move"]
    return players[0].do(verb, **body)
