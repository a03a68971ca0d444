"""What must hold for any input to the three parsers, and the inputs that fuzzing starts from."""

import json
from contextlib import suppress

from broker.settings import Settings
from broker.stomp.frames import Fault
from broker.stomp.protocol import StompProtocol
from broker.transport.sockjs import SockJsReader
from game.core.bodies import convert, read_fields
from game.plugins.catalog import installed_games
from game.service.room.entrance_bodies import ENTRANCES, Entrant, JoinSession, entry_code_of
from game.wire.errors import ErrorType, Refusal
from tests.broker.stomp.samples import ACCEPTED, REFUSED, bytewise, decode
from tests.broker.transport.test_transports import BAD_SOCKJS_MESSAGES, SOCKJS_MESSAGES
from tests.support.players import pack, unpack

SMALL = {"max_frame_bytes": 300, "max_connect_bytes": 100, "max_headers": 6, "max_header_bytes": 60}
SETTINGS = Settings(**SMALL, max_subscriptions=3, max_transaction_bytes=600, rate_limit=4)
GAMES = installed_games(lambda name, error: None).values()
BODY_TYPES = [
    *ENTRANCES.values(),
    *(game.options_type for game in GAMES),
    *{move.body: None for game in GAMES for move in game.moves.values()},
]


def codec(data):
    """Cutting changes no frame, and whatever ends a connection can be said in an ERROR frame."""
    ended = data + b"\0"  # or a fault could still be pending in one of the two
    whole, cut = decode([ended], **SMALL), decode(bytewise(ended), **SMALL)
    # A frame that breaks two rules may be refused for either.
    assert [isinstance(each, str) or each for each in whole] == [
        isinstance(each, str) or each for each in cut
    ]
    connection = StompProtocol(SETTINGS)
    connection.decoder.buffer += data
    try:
        while connection.next_action(1.0):
            pass
    except Fault as fault:
        assert unpack(connection.error_frame(fault)).headers["message"] == fault.code


def sockjs(data):
    """Each line is a message. What comes out is UTF-8, and no longer than what went in."""
    reader = SockJsReader()
    with suppress(Fault):
        stomp = b"".join(map(reader.read, data.split(b"\n")))
        assert len(stomp.decode()) <= len(data)


def commands(data):
    """A body is accepted or gets INVALID_REQUEST, and what is kept of it can be sent again."""
    for body_type in BODY_TYPES:
        try:
            body = convert(read_fields(data, SETTINGS), body_type)
            if isinstance(body, Entrant):
                member = body.member()
                assert member.name.encode() and member.user_id.encode()
            if isinstance(body, JoinSession):
                assert len(entry_code_of(body.entry_code) or "000000") == 6
        except Refusal as refusal:
            assert refusal.error_type is ErrorType.INVALID_REQUEST
            assert refusal.message.encode()


def _conversation(version):
    topic = {"destination": "/topic/a", "id": "1", "transaction": "t", "receipt": r"a\c"}
    verbs = ["SUBSCRIBE", "BEGIN", "SEND", "ACK", "COMMIT", "UNSUBSCRIBE", "BEGIN", "ABORT", "DISCONNECT"]
    greeting = pack("CONNECT", {"accept-version": version, "heart-beat": "1000,1000"})
    return greeting + b"".join(pack(verb, topic) for verb in verbs)


_BODIES = [
    {"userId": 7, "name": "순신 😀", "profileImageUrl": None, "game": 2048, "resumeToken": "t" * 22},
    {"userId": "a", "name": "A", "entryCode": "０１２-345", "options": {"serverCoins": True}},
    {"coinType": "FIRST", "state": "Head", "force": True, "x": 3.0, "y": 4, "direction": "Up"},
    {"forfeit": "sing", "serverCoins": False, "turnSeconds": 1.5},
]

TARGETS = {
    codec: [
        *(stream for stream, _ in [*ACCEPTED.values(), *REFUSED.values()]),
        *map(_conversation, ["1.0", "1.1", "1.2"]),
    ],
    sockjs: [*SOCKJS_MESSAGES, *BAD_SOCKJS_MESSAGES, b'"\\ud83d"\n"\\ude00"'],
    commands: [
        *(json.dumps(body).encode() for body in _BODIES),
        *(b"\xef\xbb\xbf" + json.dumps(body, indent=1, ensure_ascii=False).encode() for body in _BODIES),
        b'{"name":"\\ud800"}',
        b'{"a":' * 20,
    ],
}
