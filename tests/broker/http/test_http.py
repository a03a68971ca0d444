import http.client
import io
import json
import os
import re
import socket
import time
from contextlib import ExitStack
from email.utils import parsedate_to_datetime
from urllib.parse import quote, unquote

import pytest
import segno

from broker import Settings
from broker.embedding.threaded import ThreadedBroker
from broker.transport.addresses import Proxies, address_of
from tests.support.nginx import behind_nginx
from tests.support.pages import fetch, metrics
from tests.support.players import Player, SockJsWire, Wire, coin_table
from tests.support.processes import EngineProcess
from tests.support.released_game.higher_lower import HigherLower
from tests.support.waiting import until

UPGRADE = (
    b"GET /ws HTTP/1.1\r\nHost: a\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
)


def raw(broker, request):
    with socket.create_connection(("127.0.0.1", broker.port), 15) as connection:
        connection.sendall(request)
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile("rb").read()


def get(path, *headers):
    return "\r\n".join([f"GET {path} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode("latin-1")


def test_health_is_up(turtleship_broker):
    page = fetch(turtleship_broker, "/health")
    assert (page.status, page.headers["Content-Type"], page.body) == (
        200,
        "application/json",
        b'{"status":"UP"}',
    )


def test_head_gets_the_length_and_no_body(turtleship_broker):
    answer = raw(turtleship_broker, b"HEAD /health HTTP/1.0\r\n\r\n")
    assert b"Content-Length: 15\r\n" in answer
    assert answer.endswith(b"\r\n\r\n")


def test_any_request_gets_a_status(turtleship_broker, event_loop_runner):
    statuses = {
        b"GET /health HTTP/1.0\r\n\r\n": 200,
        b"GET /health HTTP/1.1\nHost: a\n\n": 200,
        get("/asyncapi.json"): 200,
        get("http://[/health"): 400,
        get("/health?" + "a=b&" * 200): 400,
        UPGRADE + b"\r\n": 101,
        UPGRADE + b"Origin: https://a.example\r\n\r\n": 403,
        get("http://localhost/health"): 200,
        get("/", "Cookie: a=" + "x" * 30_000): 200,
        get("/health", "Origin: http://localhost/\x7f\xff"): 200,
        get("/health", "Connection: Upgrade", "Upgrade: h2c"): 200,
        b"OPTIONS /ws/info HTTP/1.0\r\n\r\n": 204,
        get("/nothing"): 404,
        get("/static/../settings.py"): 404,
        get("/static/%2e%2e/py.typed"): 404,
        get("/nothing", "Upgrade: websocket"): 404,
        get("/ws", "Upgrade: websocket", "Connection: Upgrade"): 400,
        get("/ws", "Upgrade: websocket", "Connection: \x01"): 400,
        b"POST /health HTTP/1.1\r\nHost: a\r\n\r\n": 405,
        b"CONNECT a:1 HTTP/1.1\r\nHost: a\r\n\r\n": 405,
        b"POST /health HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n\r\n{}": 405,
        b"HEAD /health HTTP/1.1\r\nHost: a\r\nContent-Length: x\r\n\r\n": 400,
        b"HEAD /health HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: gzip\r\n\r\n": 400,
        b"GET /health HTTP/1.1\r\n\r\n": 400,
        get("/qr.svg?code=%3Csvg%3E"): 400,
        get("/", "A:" + " " * 60_000 + "\0"): 400,
        b"CONNECT\naccept-version:1.2\n\n\0": 400,
        b"\x16\x03\x01": 400,
        get("/", *["A: b"] * 1000): 431,
        b"GET /" + b"x" * 70_000: 431,
    }
    for request, status in statuses.items():
        assert raw(turtleship_broker, request).startswith(b"HTTP/1.1 %d " % status), request[:80]


def test_one_connection_serves_many_requests_and_then_a_websocket(turtleship_broker, event_loop_runner):
    connection = http.client.HTTPConnection("127.0.0.1", turtleship_broker.port, timeout=15)
    connection.connect()
    first_socket = connection.sock
    for method, path in [("GET", "/"), ("HEAD", "/"), ("GET", "/metrics"), ("OPTIONS", "/"), ("GET", "/no")]:
        connection.request(method, path)
        response = connection.getresponse()
        response.read()
        assert abs(parsedate_to_datetime(response.headers["Date"]).timestamp() - time.time()) < 60
    assert connection.sock is first_socket
    first_socket.settimeout(None)
    cookie = {"Cookie": "a=" + "x" * 30_000}
    with Wire(turtleship_broker.url, sock=first_socket, additional_headers=cookie) as wire:
        assert wire.connect()


def test_pipelined_requests_are_answered_in_order(turtleship_broker, event_loop_runner):
    requests = (get("/metrics") + get("/no") + get("/static/main.js", "A: " + "b" * 9_000)) * 10
    assert re.findall(rb"HTTP/1.1 (\d+)", raw(turtleship_broker, requests)) == [b"200", b"404", b"200"] * 10


@pytest.mark.turtleship(connect_seconds=0.3)
def test_an_idle_connection_is_closed_without_a_second_response(turtleship_broker):
    with socket.create_connection(("127.0.0.1", turtleship_broker.port), 15) as connection:
        connection.sendall(get("/health"))
        assert connection.makefile("rb").read().count(b"HTTP/1.1") == 1


def test_a_move_and_a_health_check_do_not_wait_for_a_crowd_of_requests(turtleship_broker):
    ann, _ = coin_table(turtleship_broker.url, "ann", "bo")
    with ExitStack() as stack:
        address = "127.0.0.1", turtleship_broker.port
        crowd = [stack.enter_context(socket.create_connection(address)) for _ in range(300)]
        for number, each in enumerate(crowd):
            each.sendall(get(f"/qr.svg?code={number:06}"))
        assert crowd[0].recv(12) == b"HTTP/1.1 200"
        assert ann.do("skip-turn")["currentPlayerIndex"] == 1
        assert fetch(turtleship_broker, "/health").status == 200
        with pytest.raises(BlockingIOError):
            crowd[-1].recv(1, socket.MSG_DONTWAIT)


@pytest.mark.turtleship(endpoint=["/chat/stomp/", "/"])
def test_another_endpoint_serves_websocket_and_sockjs_as_ws_does(turtleship_broker):
    for path in ("/chat/stomp", "", "/ws"):
        url = turtleship_broker.url.removesuffix("/ws") + path
        for kind, suffix in ((Wire, ""), (Wire, "/websocket"), (SockJsWire, "")):
            with kind(url + suffix) as wire:
                assert wire.connect()
        assert json.loads(fetch(turtleship_broker, f"{path}/info").body)["websocket"]
    assert b"<title>" in fetch(turtleship_broker, "/").body
    assert fetch(turtleship_broker, "/chat/info").status == 404


@pytest.mark.parametrize("header", ["203.0.113.6,", "10.0.0.1,, 203.0.113.6 , ,127.0.0.1", "203.0.113.6:99"])
def test_empty_items_of_x_forwarded_for_are_skipped(header):
    assert address_of(Proxies(["127.0.0.1"]).client_of("127.0.0.1", header)).name == "203.0.113.6"


def test_every_method_of_asking_for_health_shows_an_outage(tmp_path):
    with EngineProcess(tmp_path) as engine, ThreadedBroker(Settings(port=0, store=engine.url)) as broker:
        assert fetch(broker, "/health", "OPTIONS").status == 204
        engine.kill()
        until(lambda: fetch(broker, "/health").status == 503)
        assert [fetch(broker, "/health", method).status for method in ("HEAD", "OPTIONS")] == [503, 503]


@pytest.mark.turtleship(trusted_proxy=["127.0.0.1"])
def test_everything_works_under_a_path_prefix_behind_nginx(turtleship_broker, tmp_path):
    with behind_nginx(turtleship_broker.port, tmp_path) as proxy:
        script = re.search(r'src="/?(\S+main.js)"', fetch(proxy, "/games/").body.decode())[1]
        assert "immutable" in fetch(proxy, f"/games/{script}").headers["Cache-Control"]
        link = json.loads(fetch(proxy, "/games/invite.json?code=012345").body)["url"]
        assert link == f"{proxy.url}?code=012345"
        image = io.BytesIO()
        segno.make_qr(link).save(image, kind="svg", light="#fff", omitsize=True)
        assert fetch(proxy, "/games/qr.svg?code=012345").body == image.getvalue()
        server = json.loads(fetch(proxy, "/games/asyncapi.json").body)["servers"]["broker"]
        with Wire(f"ws://{server['host']}{server['pathname']}", origin=f"http://{server['host']}") as wire:
            assert Player(wire).create()["gameState"] == "WAITING_ROOM"
        assert fetch(proxy, "/games/metrics").status == 403


def test_the_page_may_name_its_own_path_for_an_invitation(turtleship_broker):
    page = fetch(turtleship_broker, "/invite.json?code=012345&path=%2Fa%2Fb%2F")
    assert json.loads(page.body)["url"] == f"{turtleship_broker.http_url}/a/b/?code=012345"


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
        ({"Host": "a.example", "X-Forwarded-Prefix": "/games/"}, "http://a.example/games"),
        ({"Host": "a.example", "X-Forwarded-Prefix": "/<b>"}, "http://a.example"),
        ({"Host": "a; script-src *"}, "http://localhost"),
    ],
)
def test_an_invitation_names_the_host_that_the_page_came_from(turtleship_broker, headers, start):
    page = fetch(turtleship_broker, "/invite.json?code=012345", headers=headers)
    assert json.loads(page.body) == {"url": f"{start}/?code=012345"}
    assert b"<svg" in fetch(turtleship_broker, "/qr.svg?code=012345", headers=headers).body


def test_a_browser_may_keep_the_files_of_this_release_and_not_the_page(turtleship_broker):
    page = fetch(turtleship_broker, "/?code=012345")
    script = re.search(r'src="/?(\S+main.js)"', page.body.decode())[1]
    ours, anothers = (fetch(turtleship_broker, path) for path in (f"/{script}", "/static/@0/main.js"))
    assert ours.body == anothers.body
    assert "immutable" in ours.headers["Cache-Control"]
    assert page.headers["Cache-Control"] == anothers.headers["Cache-Control"] == "no-store"


class TestWithAGameThatHasAScreen:
    @pytest.fixture
    def _turtleship_parts(self, tmp_path):
        self.folder = tmp_path / "screen"
        for name in ("screen.js", "screen.css", "art/늑대 1.png", "rules.py", ".hidden.js", "../outside.js"):
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_text(name, encoding="utf-8")
        games = {name: HigherLower() for name in ("own", "plain")}
        games["own"].screen = self.folder
        return {"games": games}

    def test_its_description_leads_to_its_files_under_the_pages_policy(self, turtleship_broker):
        own, plain = json.loads(fetch(turtleship_broker, "/games.json").body)["games"]
        assert (own["name"], plain["screen"]) == ("own", None)
        policy = fetch(turtleship_broker, "/").headers["Content-Security-Policy"]
        for url, media_type in (
            (own["screen"]["module"], "text/javascript"),
            (own["screen"]["style"], "text/css"),
            (quote("games/own/art/늑대 1.png"), "image/png"),
        ):
            file = fetch(turtleship_broker, f"/{url}")
            assert file.body.decode() == unquote(url).removeprefix("games/own/")
            assert file.headers.get_content_type() == media_type
            assert file.headers["Content-Security-Policy"] == policy

    def test_an_edit_shows_at_the_next_request(self, turtleship_broker):
        fetch(turtleship_broker, "/games/own/screen.js")
        (self.folder / "screen.js").write_text("edited")
        os.utime(self.folder / "screen.js", (1, 1))
        assert fetch(turtleship_broker, "/games/own/screen.js").body == b"edited"

    def test_nothing_else_is_served(self, turtleship_broker):
        names = ["rules.py", ".hidden.js", "../outside.js", "%2e%2e%2foutside.js", "art", "%00.js", "no.js"]
        names.append(str(self.folder.parent / "outside.js"))
        for path in ("plain/screen.js", "none/screen.js", *(f"own/{name}" for name in names)):
            assert fetch(turtleship_broker, f"/games/{path}").status == 404, path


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


def test_a_page_from_any_origin_may_import_the_javascript_client(turtleship_broker):
    module = fetch(turtleship_broker, "/turtleship.js", headers={"Origin": "https://elsewhere.example"})
    assert module.headers["Access-Control-Allow-Origin"] == "*"
    assert module.headers.get_content_type() == "text/javascript"
    assert b"export class Client" in module.body
