"""Short ways to come back to a broker, and to look at it, its engine and what a player was told."""

import asyncio

from redis import Redis

from game.store import store_at
from game.store.backup.copying import back_up, restore
from tests.broker.destinations.queues.clients import QueueClient
from tests.support.pages import fetch
from tests.support.players import Player


def resumed(broker, *players):
    """The same people, on new connections."""
    back = [Player(broker.url, player.user_id) for player in players]
    for new, old in zip(back, players, strict=True):
        assert "version" in new.resume(old.token)
    return back


def health(broker):
    return fetch(broker, "/health").status


def ask(engine, *command):
    with Redis.from_url(engine.url, protocol=2, decode_responses=True) as connection:
        return connection.execute_command(*command)


def save(address, file):
    return asyncio.run(back_up(store_at(address), file))


def load(address, file, replace=False):
    return asyncio.run(restore(store_at(address), file, replace=replace))


def durable_subscriber(broker):
    client = QueueClient(broker, "/topic/news", connect_headers={"client-id": "reader"})
    return client.subscribe(**{"activemq.subscriptionName": "news"})


def events(bodies):
    return [body["errorType"] for body in bodies if body.get("kind") == "event"]


def versions(bodies):
    return [body["version"] for body in bodies if "version" in body]


def turn_of(state):
    return state["currentPlayer"]["userId"]
