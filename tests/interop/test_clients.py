import json
from contextlib import ExitStack, closing

import pytest

from tests.broker.destinations.queues.clients import QueueClient
from tests.interop.clients import CLIENTS

pytestmark = pytest.mark.turtleship(tcp_port=0)


@pytest.fixture
def connect(turtleship_broker):
    with ExitStack() as clients:
        yield lambda name: clients.enter_context(closing(CLIENTS[name](turtleship_broker)))


def next_on(client, destination):
    arrived_on, body = client.receive()
    assert arrived_on == destination, body
    return json.loads(body)


def take_seat(client, verb, answer_topic, **body):
    client.subscribe(answer_topic)
    client.send(f"/app/{verb}", json.dumps(body, ensure_ascii=False))
    state = next_on(client, answer_topic)
    topic = f"/topic/session/{state['sessionId']}"
    client.subscribe(topic)
    client.subscribe(f"{topic}/errors")
    client.send(f"/app/session/{state['sessionId']}/get-state", "")
    return next_on(client, topic)


def play_the_coin_game(host, guest):
    created = take_seat(host, "create-session", "/topic/session-created", userId="sun", name="이순신")
    topic, app = f"/topic/session/{created['sessionId']}", f"/app/session/{created['sessionId']}"
    take_seat(
        guest,
        "join-session",
        "/topic/session-joined",
        userId="mina",
        name="민아 🐢",
        entryCode=created["entryCode"],
    )
    assert [player["name"] for player in next_on(host, topic)["players"]] == ["이순신", "민아 🐢"]

    def step(player, verb, **body):
        player.send(f"{app}/{verb}", json.dumps(body))
        hosts, guests = next_on(host, topic), next_on(guest, topic)
        assert (hosts["version"], hosts["isPresident"]) == (guests["version"], not guests["isPresident"])
        return guests

    assert step(host, "start-game")["gameState"] == "ORDER_REGISTER"
    step(host, "register-order")
    step(guest, "register-order")
    assert not step(host, "start-playing")["isMyTurn"]

    guest.send(f"{app}/next-turn", "{}")
    for player in (host, guest):
        assert next_on(player, f"{topic}/errors")["errorType"] == "NOT_CURRENT_TURN"

    step(host, "coin", coinType="first", state="tail")
    step(host, "coin", coinType="second", state="tail")
    turned = step(host, "next-turn")
    assert (turned["isMyTurn"], turned["isClockWise"]) == (True, False)
    step(guest, "coin", coinType="first", state="head")
    assert step(guest, "coin", coinType="second", state="head")["gameState"] == "LEE_SOON_SIN"
    assert step(host, "continue-lee-soon-sin")["board"]["losses"] == {"mina": 1}
    assert step(host, "delete")["gameState"] == "GAME_FINISHED"


def relay(sender, listener):
    long_enough_to_be_split = "₩500 거북선 🐢 " * 3_000 + "end"
    listener.subscribe("/topic/chat")
    listener.send("/topic/chat", "listening")
    assert listener.receive() == ("/topic/chat", "listening")
    for body in ("₩500: a colon, and a \\ backslash", long_enough_to_be_split):
        sender.send("/topic/chat", body)
        assert listener.receive() == ("/topic/chat", body)


def work_a_queue(producer, consumer):
    def next_job():
        return consumer.receive()[1], consumer.last.get("redelivered")

    producer.send("/queue/jobs", "첫째")
    consumer.consume("/queue/jobs")
    assert next_job() == ("첫째", None)
    consumer.answer("nack")
    assert next_job() == ("첫째", "true")
    consumer.answer("ack")
    consumer.send("/queue/jobs", "left")
    assert next_job() == ("left", None)


@pytest.mark.parametrize("name", CLIENTS)
def test_two_of_a_client_play_a_whole_game_and_use_a_topic_and_a_queue(connect, turtleship_broker, name):
    host, guest = connect(name), CLIENTS[name](turtleship_broker)
    with closing(guest):
        play_the_coin_game(host, guest)
        relay(host, guest)
        work_a_queue(host, guest)
    with (successor := QueueClient(turtleship_broker, "/queue/jobs").subscribe()).wire:
        assert (successor.bodies(1), successor.rest()) == (["left!"], [])


@pytest.mark.parametrize(
    "pair", [("stomp.py-tcp", "stomper"), ("sockjs-client", "stomp.py-tcp")], ids="+".join
)
def test_clients_on_different_transports_share_a_game_and_a_topic(connect, pair):
    host, guest = map(connect, pair)
    play_the_coin_game(host, guest)
    relay(host, guest)
