"""Three ways in, one state machine."""

import json
import socket

import pytest

from broker.server import run_loop
from broker.stomp.frames import Fault
from broker.transport.sockjs import SockJsReader
from tests.broker.stomp.samples import bytewise
from tests.support.players import Player, Wire, pack, start_coin_game

pytestmark = pytest.mark.usefixtures("event_loop_runner")

TOPIC = {"destination": "/topic/a"}
SOCKJS_MESSAGES = {
    b"": b"",
    b"[]": b"",
    b'"a\\u0000"': b"a\0",
    b'["a", "\\u20a9"]': "a₩".encode(),
    b'["\\ud83d", "\\ude00"]': "😀".encode(),
}
BAD_SOCKJS_MESSAGES = [b"SEND", b"{}", b"[1]", b"null", b'["\xff"]', b'["\\ude00"]', b"[" * 100_000]


@pytest.mark.parametrize("path", ["/", "/ws", "/ws/", "/ws/websocket", "/ws?room=1"])
def test_the_websocket_is_where_clients_look_for_it(turtleship_broker, path):
    with Wire(turtleship_broker.url.removesuffix("/ws") + path) as wire:
        assert wire.connect().connected.headers["version"] == "1.2"


@pytest.mark.parametrize(
    ("offered", "chosen"),
    [
        (None, None),
        (["v10.stomp", "v12.stomp", "v11.stomp"], "v12.stomp"),
        (["mqtt", "v10.stomp"], "v10.stomp"),
    ],
)
def test_the_highest_subprotocol_is_chosen_and_compression_is_off(turtleship_broker, offered, chosen):
    with Wire(turtleship_broker.url, subprotocols=offered) as wire:
        assert wire.connect().socket.subprotocol == chosen
        assert wire.socket.protocol.extensions == []


@pytest.mark.parametrize("message", ["CONNECT\n\n\0", b"CONNECT\n\n\0", ["CONN", "ECT\n", "\n\0"]])
def test_connect_may_come_as_text_as_binary_or_in_fragments(dial, message):
    wire = dial()
    wire.write(message)
    assert wire.frame().command == "CONNECTED"


def test_a_frame_may_be_cut_inside_a_character_of_a_text_message(dial):
    wire = dial().connect()
    wire.subscribe("/topic/a")
    for byte in bytewise(pack("SEND", TOPIC, "₩")):
        wire.socket.send(byte, text=True)
    assert wire.frame().body.decode() == "₩"


@pytest.mark.parametrize("ending", ["close", "cut"])
def test_frames_that_came_before_a_close_take_effect(dial, transport, ending):
    sender, recipient = dial(transport).connect(), dial().connect()
    recipient.subscribe("/topic/a")
    sender.write(b"".join(pack("SEND", TOPIC, str(number) * 100) for number in range(200)))
    getattr(sender, "close" if transport == "tcp" else ending)()
    assert [recipient.frame().body.decode() for _ in range(200)] == [
        str(number) * 100 for number in range(200)
    ]


def test_a_tcp_client_that_has_stopped_writing_still_gets_its_answers(dial):
    wire = dial("tcp").connect()
    wire.subscribe("/topic/session-created")
    wire.send("SEND", {"destination": "/app/create-session"}, '{"userId":"a","name":"A"}')
    wire.socket.shutdown(socket.SHUT_WR)
    assert wire.frame().json["presidentId"] == "a"
    assert wire.frame() is None


@pytest.mark.parametrize(("last", "code"), [(b"DISCONNECT\n\0\n", 1000), (b"NONSENSE\n\n\0", 1002)])
def test_sockjs_says_why_it_closes(dial, last, code):
    wire = dial("sockjs").connect()
    wire.write(last)
    while wire.frame():
        pass
    assert wire.farewell[0] == wire.close_code == code


@pytest.mark.parametrize("message", SOCKJS_MESSAGES)
def test_a_sockjs_message_is_a_string_or_an_array_of_them(message):
    assert SockJsReader().read(message) == SOCKJS_MESSAGES[message]


def test_a_character_may_be_cut_between_two_sockjs_messages():
    reader = SockJsReader()
    assert reader.read(b'["a\\ud83d"]') + reader.read(b'["\\ude00"]') == "a😀".encode()


@pytest.mark.parametrize("message", BAD_SOCKJS_MESSAGES, ids=lambda message: repr(message[:12]))
def test_anything_else_is_a_sockjs_fault(message):
    with pytest.raises(Fault, match="JSON string"):
        SockJsReader().read(message)


def test_raw_stomp_on_the_sockjs_socket_is_told_what_is_wrong(dial):
    wire = dial("sockjs")
    wire.socket.send("CONNECT\n\n\0")
    assert wire.fault().headers["message"] == "malformed-sockjs"


@pytest.mark.parametrize("event_loop_runner", [run_loop], ids=["uvloop"])  # it takes four seconds
def test_the_broker_beats_and_gives_up_on_a_client_that_neither_beats_nor_answers_pings(dial):
    wires = [dial(each).connect({"heart-beat": "1000,1000"}) for each in ("websocket", "sockjs", "tcp")]
    for wire in wires[:2]:
        wire.socket.protocol.send_frame = lambda pong: None
    hidden_tab, beating = (dial(each).connect({"heart-beat": "1000,1000"}) for each in ("websocket", "tcp"))
    for _ in range(7):  # more than three intervals
        assert beating.read() == b"\n"
        beating.write(b"\r\n")
    assert beating.drain() == hidden_tab.drain() == []
    for wire in wires:
        assert wire.read() == b"\n"
        assert wire.fault().headers["message"] == "heart-beat-timeout"


@pytest.fixture
def mixed_table(dial):
    """A player on each transport, at the first turn."""
    players = [Player(dial(each), each) for each in ("websocket", "sockjs", "tcp")]
    code = players[0].create()["entryCode"]
    for player in players[1:]:
        player.join(code)
    return start_coin_game(players)


def turn_frames(player, **headers):
    moves = [
        ("coin", {"coinType": "first", "state": "head"}),
        ("coin", {"coinType": "second", "state": "tail"}),
    ]
    return b"".join(
        pack("SEND", {"destination": f"/app/session/{player.session_id}/{verb}"} | headers, json.dumps(body))
        for verb, body in [*moves, ("next-turn", {})]
    )


def assert_all_see_a_turn(players, thrower):
    for player in players:
        states = [player.wire.frame().json for _ in range(3)]
        assert [(state["firstCoinState"], state["secondCoinState"]) for state in states] == [
            ("head", None),
            ("head", "tail"),
            (None, None),
        ]
        assert states[-1]["currentPlayerIndex"] == (thrower + 1) % len(players)


def test_commands_sent_back_to_back_give_their_states_in_order_on_every_transport(mixed_table):
    for index, player in enumerate(mixed_table):
        player.wire.write(turn_frames(player))
        assert_all_see_a_turn(mixed_table, index)


def test_commands_in_a_transaction_take_effect_in_order_at_commit(mixed_table):
    first = mixed_table[0]
    first.wire.write(pack("BEGIN", {"transaction": "t"}) + turn_frames(first, transaction="t"))
    assert first.state()["firstCoinState"] is None
    first.wire.send("COMMIT", {"transaction": "t", "receipt": "r"})
    assert_all_see_a_turn(mixed_table, 0)
    assert first.wire.frame().command == "RECEIPT"


def test_a_seat_moves_while_a_dead_socket_still_holds_it(mixed_table, dial):
    returned = Player(dial("tcp"))
    assert returned.resume(mixed_table[0].token)["isMyTurn"]
    assert returned.do("skip-turn")["currentPlayerIndex"] == 1
    assert mixed_table[0].refused("leave") == "PLAYER_NOT_FOUND"


def test_recipients_of_one_state_get_the_same_text_with_their_own_flags(dial, transport):
    name = '이순신 "\\ 🐢'
    ann, bob, cho = players = [Player(dial(transport), user_id) for user_id in ("ann", "bob", "cho")]
    ann.create(name=name)
    bob.join(ann.code)
    cho.join(ann.code)
    start_coin_game(players)
    watcher = Player(dial(transport), "watcher").watch(ann.session_id)

    states = [ann.do("skip-turn", request_id="r"), *(each.next_step()[1] for each in (bob, cho, watcher))]
    flags = [(state.pop("isPresident"), state.pop("isMyTurn")) for state in states]
    assert flags == [(True, False), (False, True), (False, False), (False, False)]
    assert states == [states[0]] * 4
    assert states[0]["players"][0]["name"] == name
