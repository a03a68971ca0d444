import json
import re
import socket

import pytest

from tests.support.pages import fetch, metrics
from tests.support.players import Player, coin_table


def raw(broker, request):
    with socket.create_connection(("127.0.0.1", broker.port), 15) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


def test_health_is_up(turtleship_broker):
    page = fetch(turtleship_broker, "/health")
    assert (page.status, page.headers["Content-Type"], page.body) == (
        200,
        "application/json",
        b'{"status":"UP"}',
    )


def test_head_gets_the_length_and_no_body(turtleship_broker):
    answer = raw(turtleship_broker, b"HEAD /health HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert b"Content-Length: 15\r\n" in answer
    assert answer.endswith(b"\r\n\r\n")


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        (b"GET /health HTTP/1.0\r\n\r\n", 200),
        (b"OPTIONS /ws/info HTTP/1.1\r\n\r\n", 204),
        (b"GET /nothing HTTP/1.1\r\n\r\n", 404),
        (b"GET /static/../settings.py HTTP/1.1\r\n\r\n", 404),
        (b"GET /static/%2e%2e/py.typed HTTP/1.1\r\n\r\n", 404),
        (b"GET /nothing HTTP/1.1\r\nUpgrade: websocket\r\n\r\n", 404),
        (b"GET /ws HTTP/1.1\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n", 400),
        (b"POST /health HTTP/1.1\r\n\r\n", 405),
        (b"POST /health HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}", 400),
        (b"GET /qr.svg?code=%3Csvg%3E HTTP/1.1\r\n\r\n", 400),
        (b"CONNECT\naccept-version:1.2\n\n\0", 400),
        (b"\x16\x03\x01", 400),
        (b"GET /" + b"x" * 70_000, 431),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_any_request_gets_a_status(turtleship_broker, request_, status):
    assert raw(turtleship_broker, request_).startswith(b"HTTP/1.1 %d " % status)


@pytest.mark.parametrize(
    ("origin", "allowed"), [("http://localhost:3000", True), ("https://a.example", False)]
)
def test_sockjs_info_has_cors_headers_for_an_allowed_origin(turtleship_broker, origin, allowed):
    page = fetch(turtleship_broker, "/ws/info?t=1", headers={"Origin": origin})
    info = json.loads(page.body)
    assert info == {"websocket": True, "origins": ["*:*"], "cookie_needed": False, "entropy": info["entropy"]}
    assert page.headers["Access-Control-Allow-Origin"] == (origin if allowed else None)


@pytest.mark.turtleship(trusted_proxy=["127.0.0.1"])
@pytest.mark.parametrize(
    ("headers", "start"),
    [
        ({"Host": "192.0.2.7:8080"}, "http://192.0.2.7:8080"),
        ({"Host": "games.example", "X-Forwarded-Proto": "https"}, "https://games.example"),
        ({"Host": "a; script-src *"}, "http://localhost"),
    ],
)
def test_an_invitation_names_the_host_that_the_page_came_from(turtleship_broker, headers, start):
    page = fetch(turtleship_broker, "/invite.json?code=012345", headers=headers)
    assert json.loads(page.body) == {"url": f"{start}/?code=012345"}
    assert b"<svg" in fetch(turtleship_broker, "/qr.svg?code=012345", headers=headers).body


def test_a_browser_may_keep_the_files_of_this_release_and_not_the_page(turtleship_broker):
    page = fetch(turtleship_broker, "/?code=012345")
    script = re.search(r'src="(\S+main.js)"', page.body.decode())[1]
    ours, anothers = (fetch(turtleship_broker, path) for path in (script, "/static/@0/main.js"))
    assert ours.body == anothers.body
    assert "immutable" in ours.headers["Cache-Control"]
    assert page.headers["Cache-Control"] == anothers.headers["Cache-Control"] == "no-store"


def test_metrics_count_connections_sessions_commands_and_latency(turtleship_broker, dial):
    ann, bo = coin_table(turtleship_broker.url, "ann", "bo")
    Player(dial("tcp")).create(game="2048")
    bo.refused("skip-turn")
    expected = {
        ("turtleship_connections", "websocket"): 2,
        ("turtleship_connections", "tcp"): 1,
        ("turtleship_sessions", "lee-soon-sin", "GAME_PLAYING"): 1,
        ("turtleship_sessions", "lee-soon-sin", "WAITING_ROOM"): 0,
        ("turtleship_sessions", "2048", "WAITING_ROOM"): 1,
        ("turtleship_commands_total", "ok"): 7,
        ("turtleship_commands_total", "NOT_CURRENT_TURN"): 1,
        ("turtleship_step_seconds_count",): 7,
        ("turtleship_step_seconds_bucket", "+Inf"): 7,
        ("turtleship_store_up",): 1,
    }
    assert metrics(turtleship_broker).items() >= expected.items()
    ann.do("delete")
    assert metrics(turtleship_broker)["turtleship_sessions", "lee-soon-sin", "GAME_FINISHED"] == 1


def test_no_label_comes_from_a_client(turtleship_broker, dial):
    player = Player(dial(), "marker")
    player.create(game="marker")
    player.create()
    player.refused("marker")
    player.wire.send("MARKER", {"marker": "marker"})
    player.wire.fault()
    assert b"marker" not in fetch(turtleship_broker, "/metrics").body.lower()
