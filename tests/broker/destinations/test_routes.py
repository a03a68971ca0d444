"""Routes and `publish`, in the fixture and in an embedded broker."""

import asyncio
import re
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from broker import Broker, Settings
from tests.support.manual import page, snippets
from tests.support.players import Player, Wire
from tests.support.processes import free_port
from tests.support.waiting import until


def listener(wire, *destinations, **headers):
    wire.connect(headers)
    for destination in destinations:
        wire.subscribe(destination)
    return wire


def as_async(function):
    async def call(message):
        return function(message)

    return call


@pytest.mark.parametrize("style", [lambda function: function, as_async], ids=["sync", "async"])
def test_a_route_gets_the_message_and_its_answer_goes_to_the_topic_of_that_name(
    turtleship_broker, dial, style
):
    turtleship_broker.route("/app/chat.addUser")(
        style(lambda message: [message.command, message.json(), message.headers["mood"], message.user])
    )
    wire = listener(dial(), "/topic/chat.addUser", login="ann")
    (answer,) = wire.ask("SEND", {"destination": "/app/chat.addUser", "mood": "fine"}, '{"a":"순신"}')
    assert answer.json == ["SEND", {"a": "순신"}, "fine", "ann"]
    assert answer.headers["content-type"] == "application/json"


def test_an_answer_to_a_user_queue_or_to_a_subscribe_is_for_that_connection_alone(turtleship_broker, dial):
    turtleship_broker.route("/app/time", to="/user/queue/time")(lambda message: message.command)
    wire, other = (listener(dial(), "/user/queue/time") for _ in range(2))
    assert [each.body for each in other.subscribe("/app/time")] == [b"SUBSCRIBE"]
    assert [each.body for each in wire.ask("SEND", {"destination": "/app/time"})] == [b"SEND"]
    assert other.drain() == []


def test_variables_stand_for_segments(turtleship_broker, dial):
    turtleship_broker.route("/app/chat/{room}/say", to="/topic/chat/{room}")(
        lambda message: message.variables
    )
    turtleship_broker.route("/app/chat/all/say")(lambda message: None)
    wire = listener(dial(), "/topic/chat/*")
    assert wire.ask("SEND", {"destination": "/app/chat/all/say"}) == []
    (answer,) = wire.ask("SEND", {"destination": "/app/chat/7/say"})
    assert (answer.headers["destination"], answer.json) == ("/topic/chat/7", {"room": "7"})
    wire.send("SEND", {"destination": "/app/chat/7/shout"})
    assert wire.fault().headers["message"] == "bad-destination"


def test_a_route_leaves_the_games_and_longer_names_alone(turtleship_broker, dial):
    turtleship_broker.route("/app/create")(lambda message: 1 / 0)
    assert Player(dial()).create()["version"] == 1


@pytest.mark.parametrize(
    "name",
    [
        "/topic/a",
        "hello",
        "/app/",
        "/app/create-session",
        "/app/session/x",
        "/app/{all}",
        "/app/a{b}",
        "/app/a/{b}/{b}",
    ],
)
def test_a_name_that_cannot_be_served_is_refused_at_once(name):
    with pytest.raises(ValueError, match=r"route|variable"):
        Broker().route(name)(print)


async def ignore_cancelling(_):
    try:
        await asyncio.Event().wait()
    except asyncio.CancelledError:
        await asyncio.sleep(3600)


@pytest.mark.parametrize(
    ("function", "logged"),
    [
        (lambda message: message.json(), "JSONDecodeError"),
        (lambda _: object(), "TypeError"),
        (lambda _: next(iter([])), "route-failed"),
        (as_async(sys.exit), "SystemExit"),
        (sys.exit, "SystemExit"),
        (lambda _: threading.Event().wait(5), "route-timeout"),
        (ignore_cancelling, "route-timeout"),
    ],
)
def test_a_route_that_fails_or_hangs_costs_that_message(
    turtleship_broker, dial, log_records, function, logged
):
    turtleship_broker.route("/app/bad", timeout=0.05 if logged == "route-timeout" else 10)(function)
    turtleship_broker.route("/app/good")(lambda _: "fine")
    wire = listener(dial(), "/topic/*")
    assert wire.ask("SEND", {"destination": "/app/bad"}) == []
    assert [each.body for each in wire.ask("SEND", {"destination": "/app/good"})] == [b"fine"]
    until(lambda: logged in str(log_records))


def test_publish_takes_bytes_text_or_json_from_a_test_or_from_a_route(turtleship_broker, dial):
    wire = listener(dial(), "/topic/a", "/user/queue/a", login="ann")
    turtleship_broker.route("/app/go")(lambda _: turtleship_broker.publish("/topic/a", b"\xff"))
    turtleship_broker.publish("/topic/a", "₩", {"count": 1})
    turtleship_broker.publish("/user/ann/queue/a", {"a": None})
    messages = wire.ask("SEND", {"destination": "/app/go"})
    assert [
        (each.body, each.headers.get("content-type"), each.headers.get("count")) for each in messages
    ] == [
        ("₩".encode(), "text/plain;charset=utf-8", "1"),
        (b'{"a":null}', "application/json", None),
        (b"\xff", None, None),
    ]


@pytest.mark.parametrize(
    ("destination", "headers"),
    [
        ("/app/leave", {}),
        ("/topic/session/1", {}),
        ("a", {}),
        ("/topic/a", {"a": "\0"}),
        ("/topic/a", {"a": "\ud800"}),
    ],
)
def test_publish_refuses_what_cannot_be_sent(turtleship_broker, destination, headers):
    with pytest.raises(ValueError):
        turtleship_broker.publish(destination, "", headers)


async def test_an_embedded_broker_takes_routes_before_it_starts_and_publishes_in_order():
    broker = Broker(Settings(port=0, log_level="warning"))

    @broker.route("/app/count")
    async def count(message):
        for number in range(9):
            broker.publish("/topic/a", number)
        await broker.publish("/topic/a", 9)

    def ask():
        with listener(Wire(broker.url), "/topic/a") as wire:
            return [each.json for each in wire.ask("SEND", {"destination": "/app/count"})]

    async with broker:
        assert await asyncio.to_thread(ask) == list(range(10))
    with pytest.raises(RuntimeError, match="not running"):
        broker.publish("/topic/a", "")


def test_the_manuals_greeting_server_is_ten_lines_and_greets():
    (code,) = [code for language, code in snippets(page("messaging.md")) if language == "python"]
    assert len(re.findall(r"^.+", code, re.MULTILINE)) == 10
    port = free_port()

    def connect():
        with suppress(OSError):
            return Wire(f"ws://127.0.0.1:{port}/gs-guide-websocket")

    with subprocess.Popen([sys.executable, "-c", code.replace("8080", str(port))]) as server:
        try:
            with listener(until(connect), "/topic/greetings") as wire:
                (greeting,) = wire.ask("SEND", {"destination": "/app/hello"}, '{"name": "Fred"}')
        finally:
            server.terminate()
    assert greeting.json == {"content": "Hello, Fred!"}


@pytest.mark.turtleship(max_queue_messages=2)
def test_publish_stores_a_queues_messages_and_raises_when_it_is_full(turtleship_broker, dial):
    for number in range(2):
        turtleship_broker.publish("/queue/a", number)
    with pytest.raises(RuntimeError, match="max-queue-messages"):
        turtleship_broker.publish("/queue/a", 2)
    wire = dial().connect()
    wire.send("SUBSCRIBE", {"id": 1, "destination": "/queue/a"})
    assert [wire.frame().json for _ in range(2)] == [0, 1]
