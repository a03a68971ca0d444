"""Our shortcut and the parser of websockets must read one stream between them."""

from itertools import pairwise
from types import SimpleNamespace
from unittest.mock import MagicMock, Mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.frames import Frame, Opcode

from broker import Settings
from broker.transport.websocket import WebSocketTransport

payloads = st.sampled_from([0, 1, 125, 126, 127, 300, 65_535, 65_536]).map(
    lambda size: (b"abc" * size)[:size]
)
controls = st.builds(Frame, st.sampled_from([Opcode.PING, Opcode.PONG]), st.sampled_from([b"", b"p"]))


@st.composite
def messages(draw):
    """A message in one or more fragments, with control frames among them."""
    parts, frames = draw(st.lists(payloads, min_size=1, max_size=3)), []
    for number, part in enumerate(parts):
        opcode = Opcode.CONT if number else draw(st.sampled_from([Opcode.TEXT, Opcode.BINARY]))
        frames += [Frame(opcode, part, number == len(parts) - 1), *draw(st.lists(controls, max_size=1))]
    return frames


def read(pieces):
    """The STOMP bytes that a transport finds, and the bytes that it writes."""
    received, socket = [], Mock(is_closing=lambda: False)
    pool, decoder = MagicMock(settings=Settings()), SimpleNamespace(version="1.2")
    transport = WebSocketTransport(socket, pool, decoder, Mock())
    for piece in pieces:
        transport._unread += piece
        while unread := transport._unread:
            transport._unread = b""
            received.append(transport.unwrap(unread))
    transport.flush(0.0)
    assert transport._protocol is None
    return b"".join(received), b"".join(call.args[0] for call in socket.write.call_args_list)


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(st.lists(messages(), max_size=4), st.data())
def test_every_payload_is_read_and_every_ping_answered_however_the_bytes_are_cut(sent, choices):
    frames = [frame for message in sent for frame in message]
    stream, cuts = b"", {0}
    for frame in frames:
        stream += frame.serialize(mask=True)
        cuts |= {max(0, len(stream) + near) for near in choices.draw(st.sets(st.integers(-3, 8), max_size=2))}
    found, written = read(stream[start:end] for start, end in pairwise(sorted(cuts | {len(stream)})))
    assert found == b"".join(each.data for each in frames if each.opcode < Opcode.CLOSE)
    pongs = [
        Frame(Opcode.PONG, each.data).serialize(mask=False) for each in frames if each.opcode is Opcode.PING
    ]
    assert written == b"".join(pongs)


@pytest.mark.parametrize(
    "frame",
    [b"\x81\x06unmask", b"\xc1\x80mask", b"\x83\x80mask", b"\x80\x80mask", b"\x01\x80mask\x81\x80mask"],
    ids=["unmasked", "reserved bit", "unknown opcode", "stray continuation", "message inside a message"],
)
def test_a_breach_of_the_websocket_protocol_closes_with_1002(dial, frame):
    wire = dial().connect()
    wire.socket.socket.sendall(frame)
    assert (wire.frame(), wire.close_code) == (None, 1002)
