"""One session's document is damaged, in a store that is otherwise whole."""

import json
import sqlite3
from contextlib import closing

import pytest
from redis import Redis

from tests.game.core.sessions.scenes import send
from tests.game.store.probes import events, resumed
from tests.support.players import Player, Wire, coin_table

ADMIN_TOKEN = "an-admin-token-that-is-long-enough"


def rewrite(address, session_id, change):
    """Pass a stored document through `change`, and return what is stored then."""
    if address.startswith("redis"):
        with Redis.from_url(address, protocol=2) as engine:
            key = f"turtleship:session:{session_id}"
            engine.hset(key, "document", document := change(engine.hget(key, "document")))
        return document
    with closing(sqlite3.connect(address.removeprefix("sqlite:"), isolation_level=None)) as database:
        (old,) = database.execute("SELECT document FROM sessions WHERE id = ?", [session_id]).fetchone()
        database.execute(
            "UPDATE sessions SET document = ? WHERE id = ?", [document := change(old), session_id]
        )
    return document


def with_fields(**fields):
    return lambda document: json.dumps(json.loads(document) | fields).encode()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda document: document[:-9] + b"\xff", "it does not decode"),
        (with_fields(format=99), "a newer release wrote it"),
        (with_fields(game="chess"), "chess, is not installed"),
        (with_fields(id="another"), "its id"),
        (with_fields(version=7), "its version"),
    ],
)
def test_it_is_kept_as_it_is_and_blocks_no_other(address, broker_on, damage, cause):
    with broker_on(address) as old:
        broken = Player(old.url, "cy")
        broken.enter("quick-match", game="minesweeper")
        players = coin_table(old.url, "ann", "bob")
    damaged = rewrite(address, broken.session_id, damage)
    with broker_on(address) as new:
        refusal = Player(new.url, "cy").resume(broken.token)
        assert refusal["errorType"] == "INTERNAL_SERVER_ERROR"
        assert cause in refusal["message"]
        assert Player(new.url, "di").enter("quick-match", game="minesweeper")["version"] == 1
        _, bob = resumed(new, *players)
        new.advance(600)
        assert events(bob.news()) == ["GAME_TIME_EXPIRED"]
        new.advance(48 * 3_600)
    assert rewrite(address, broken.session_id, lambda document: document) == damaged


@pytest.mark.parametrize("damage", [lambda document: document[:9], with_fields(game="chess")])
def test_the_admin_removes_it_with_its_code_and_tokens(address, broker_on, damage):
    with broker_on(address) as old:
        ann = Player(old.url)
        ann.create()
    rewrite(address, ann.session_id, damage)
    with broker_on(address, admin_token=ADMIN_TOKEN, max_sessions=1) as new:
        admin = Wire(new.url).connect({"admin-token": ADMIN_TOKEN})
        admin.subscribe("/app/admin/replies")
        assert send(admin, "admin/end", {"sessionId": ann.code})[-1].json == {"sessionId": ann.session_id}
        bob = Player(new.url, "bob")
        assert bob.resume(ann.token)["errorType"] == "PLAYER_NOT_FOUND"
        assert bob.join(ann.code)["errorType"] == "INVALID_ENTRY_CODE"
        assert bob.create()["version"] == 1


def test_a_full_store_makes_room_past_it(address, broker_on):
    with broker_on(address) as old:
        oldest, _ = players = [Player(old.url, name) for name in ("ann", "bob")]
        for player in players:
            player.create()
            player.do("delete")
            old.advance(1)
    rewrite(address, oldest.session_id, with_fields(format=99))
    with broker_on(address, max_sessions=2) as new:
        assert Player(new.url, "cy").create()["version"] == 1
        assert Player(new.url, "di").create()["errorType"] == "SESSION_CREATION_FAILED"


def test_a_chat_in_a_newer_format_is_refused_and_kept(address, broker_on):
    with broker_on(address) as old:
        ann = Player(old.url)
        ann.create()
        ann.command("say", text="hello")
    name = f"chat:{ann.session_id}"
    newer = rewrite(address, name, with_fields(format=99, lines={"in": "another shape"}))
    with broker_on(address) as new:
        (ann,) = resumed(new, ann)
        assert ann.refused("say", text="again") == "INTERNAL_SERVER_ERROR"
        new.advance(48 * 3_600)
    assert rewrite(address, name, lambda document: document) == newer
