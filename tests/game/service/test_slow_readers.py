"""A player who floods a session cannot get a slower one cut off."""

import socket

import pytest

from tests.support.players import Player, TcpWire, pack

MOVES = 600


@pytest.mark.turtleship(tcp_port=0, max_unsent_bytes=100_000)
@pytest.mark.parametrize("x", [0, 99], ids=["flags", "refusals"])
def test_a_duellist_who_is_behind_skips_to_the_newest_state(broker, x):
    fast, slow = Player(TcpWire(broker.tcp_port), "fast"), Player(TcpWire(broker.tcp_port), "slow")
    slow.wire.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_096)
    slow.join(fast.create(game="minesweeper")["entryCode"])
    for topic in (f"/topic/session/{fast.session_id}", f"/topic/session/{fast.session_id}/errors"):
        fast.wire.ask("UNSUBSCRIBE", {"id": topic})
        for copy in range(15):
            slow.wire.subscribe(topic, id=f"{topic}{copy}")
    fast.wire.ask("UNSUBSCRIBE", {"id": "/user/queue/errors"})
    flag = pack("SEND", {"destination": f"/app/session/{fast.session_id}/flag"}, f'{{"x":{x},"y":0}}')
    fast.wire.write(flag * MOVES)
    fast.wire.drain()
    heard = slow.news()
    assert 0 < len(heard) < 16 * MOVES
    assert slow.state()["version"] == (2 + MOVES if x == 0 else 2) == heard[-1].get("version", 2)


def test_one_connection_cannot_multiply_a_sessions_deliveries(url):
    wire = Player(url).wire
    for copy in range(16):
        wire.subscribe("/topic/session/any", id=copy)
    wire.send("SUBSCRIBE", {"id": "more", "destination": "/topic/session/any"})
    assert wire.fault().headers["message"] == "too-many-subscriptions"
