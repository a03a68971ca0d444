from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from broker.stomp.frames import Frame, encode
from tests.broker.stomp.samples import ACCEPTED, REFUSED, bytewise, decode

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
each_cutting = pytest.mark.parametrize("cut", [lambda data: [data], bytewise], ids=["whole", "bytewise"])
cut_points = st.lists(st.floats(0, 1), max_size=8)
words = st.text(st.sampled_from("a:\\\n\rcn ₩😀"), max_size=6)
frames = st.builds(Frame, st.just("SEND"), st.dictionaries(words.filter(bool), words), st.binary(max_size=40))
scraps = st.sampled_from([b"SEND", b"\n", b"\r", b"\0", b"a:b", b"\\", b"content-length:", b"2", b"\xe2"])


def cut_at(data, points):
    offsets = [0, *sorted(int(point * len(data)) for point in points), len(data)]
    return [data[start:end] for start, end in pairwise(offsets)]


@each_cutting
@pytest.mark.parametrize("name", ACCEPTED)
def test_what_clients_write_is_read(name, cut):
    stream, frame = ACCEPTED[name]
    assert decode(cut(stream * 2)) == [frame, frame]


@each_cutting
@pytest.mark.parametrize("name", REFUSED)
def test_a_broken_frame_is_a_fault_after_the_frames_before_it(name, cut):
    stream, code = REFUSED[name]
    assert decode(cut(b"BEGIN\n\n\0" + stream)) == [Frame("BEGIN", {}), code]


@pytest.mark.parametrize(
    ("version", "sent", "meant"),
    [(None, r"\c\t", r"\c\t"), ("1.0", r"\c\t", r"\c\t"), ("1.1", r"\c\n\\", ":\n\\"), ("1.2", r"\r", "\r")],
)
def test_each_version_has_its_own_escapes(version, sent, meant):
    assert decode([f"SEND\na:{sent}\n\n\0".encode()], version) == [Frame("SEND", {"a": meant})]


def test_version_1_1_has_no_escape_for_a_carriage_return():
    assert decode([b"SEND\na:\\r\n\n\0"], "1.1") == ["bad-escape"]


@seeded
@given(st.lists(frames, max_size=4), st.sampled_from([b"", b"\n", b"\r\n\n"]), cut_points)
def test_encoded_frames_come_back_however_the_bytes_are_cut(sent, padding, points):
    stream = padding.join(encode(frame, "1.2") for frame in sent)
    counted = [
        Frame(frame.command, frame.headers | {"content-length": str(len(frame.body))}, frame.body)
        for frame in sent
    ]
    assert decode(cut_at(stream, points)) == counted


@seeded
@given(st.lists(scraps, max_size=30).map(b"".join), cut_points)
def test_any_bytes_give_the_same_frames_and_fault_however_they_are_cut(stream, points):
    assert decode(cut_at(stream, points)) == decode(bytewise(stream)) == decode([stream])


@each_cutting
@pytest.mark.parametrize(
    ("limit", "make", "code"),
    [
        ("max_frame_bytes", lambda size: b"SEND\n\n".ljust(size - 1, b"x") + b"\0", "frame-too-large"),
        ("max_frame_bytes", lambda size: b"SEND\na:".ljust(size - 3, b"x") + b"\n\n\0", "frame-too-large"),
        ("max_headers", lambda count: b"SEND\n" + b"a:b\n" * count + b"\n\0", "too-many-headers"),
        ("max_headers", lambda count: b"SEND\r\n" + b"a:b\r\n" * count + b"\r\n\0", "too-many-headers"),
        ("max_header_bytes", lambda size: b"SEND\n%b\n\n\0" % b"a:".ljust(size, b"x"), "header-too-large"),
        ("max_header_bytes", lambda size: b"SEND\n%b\r\n\n\0" % b"a:".ljust(size, b"x"), "header-too-large"),
    ],
)
def test_a_limit_takes_its_own_size_and_not_one_more(limit, make, code, cut):
    at_limit, fault = decode(cut(make(40) + make(41)), **{limit: 40})
    assert (at_limit.command, fault) == ("SEND", code)


@pytest.mark.parametrize(
    ("start", "code"),
    [
        (b"SEND\ncontent-length:2000000\n\n", "frame-too-large"),
        (b"SEND\n" + b"a:b\n" * 101, "too-many-headers"),
        (b"SEND\na:" + b"x" * 8_200, "header-too-large"),
        (b"SEND\n\n" + b"x" * 2**20, "frame-too-large"),
    ],
    ids=["declared length", "headers", "header", "body"],
)
def test_a_frame_that_cannot_fit_is_refused_before_it_ends(start, code):
    assert decode([start]) == [code]


@each_cutting
def test_a_long_line_in_the_middle_of_a_head_is_refused_by_the_time_the_head_ends(cut):
    assert decode([*cut(b"x" * 41 + b"\na:b"), b"\0"], max_header_bytes=40) == ["header-too-large"]
