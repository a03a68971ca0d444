"""Saves a store into a folder, and opens a copy of it at the time when it was written."""

import json
import shutil
from contextlib import contextmanager
from itertools import chain

from redis import Redis

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from tests.game.store.probes import load, save
from tests.support.clocks import StillClock
from tests.support.players import Player
from tests.support.processes import EngineProcess


class KeptFile:
    name, since = "sqlite", "v1"

    @contextmanager
    def opened(self, folder, scratch):
        if folder:
            shutil.copyfile(folder / "store.sqlite", scratch / "store.sqlite")
        yield f"sqlite:{scratch / 'store.sqlite'}"

    def save(self, address, folder):
        shutil.copyfile(address.removeprefix("sqlite:"), folder / "store.sqlite")


class KeptKeys:
    """As commands, since an engine's own files do not load on every other engine."""

    name, since = "redis", "v1"

    @contextmanager
    def opened(self, folder, scratch):
        lines = (folder / "keys.jsonl").read_text(encoding="utf-8").splitlines() if folder else []
        with EngineProcess(scratch) as engine:
            with Redis.from_url(engine.url, protocol=2) as connection:
                for line in lines:
                    connection.execute_command(
                        *json.loads(line, object_hook=lambda word: bytes.fromhex(word["hex"]))
                    )
            yield engine.url

    def save(self, address, folder):
        with Redis.from_url(address, protocol=2) as connection:
            commands = [
                each for key in sorted(connection.keys()) for each in self._commands_for(connection, key)
            ]
        (folder / "keys.jsonl").write_text(
            "".join(f"{json.dumps(each, default=_word)}\n" for each in commands)
        )

    def _commands_for(self, connection, key):
        match connection.type(key):
            case b"hash":
                yield ["HSET", key, *chain(*connection.hgetall(key).items())]
            case b"zset":
                scored = connection.zrange(key, 0, -1, withscores=True)
                yield ["ZADD", key, *(word for member, score in scored for word in (int(score), member))]
            case b"set":
                yield ["SADD", key, *sorted(connection.smembers(key))]
            case b"list":
                yield ["RPUSH", key, *connection.lrange(key, 0, -1)]
            case b"stream":
                for entry_id, fields in connection.xrange(key):
                    yield ["XADD", key, entry_id, *chain(*fields.items())]
                for group in connection.xinfo_groups(key):
                    yield ["XGROUP", "CREATE", key, group["name"], group["last-delivered-id"]]
                    for held in connection.xpending_range(key, group["name"], "-", "+", 1_000):
                        claim = held["consumer"], 0, held["message_id"], "RETRYCOUNT", held["times_delivered"]
                        yield ["XCLAIM", key, group["name"], *claim, "FORCE"]
            case _:
                yield ["SET", key, connection.get(key)]


class KeptBackup:
    name, since = "backup", "v3"

    @contextmanager
    def opened(self, folder, scratch):
        address = f"sqlite:{scratch / 'restored.sqlite'}"
        if folder:
            load(address, folder / "store.backup")
        yield address

    def save(self, address, folder):
        save(address, folder / "store.backup")


def _word(data):
    try:
        return data.decode()
    except UnicodeError:
        return {"hex": data.hex()}


STORES = KeptFile(), KeptKeys(), KeptBackup()


@contextmanager
def broker_at(address, now, **settings):
    """A broker whose clock stands at `now` until it is advanced."""
    settings = Settings(port=0, store=address, log_level="error", **settings)
    with ThreadedBroker(settings, 1, clock=StillClock(now)) as broker:
        yield broker


def play_on(broker, session):
    """Everyone resumes, and the first makes the next move. Returns the state after it."""
    players = [Player(broker.url, user_id) for user_id in session["tokens"]]
    for player, token in zip(players, session["tokens"].values(), strict=True):
        assert player.resume(token)["sessionId"] == session["state"]["sessionId"]
    verb, body = session["move"]
    return players[0].do(verb, **body)
