"""Subscriptions with wildcards, and the topic names that are the games'."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from broker.stomp.wildcards import Patterns, contains, split
from tests.support.players import Player

NAMES = ["a", "a.b", "a/b", "a.b.c", "a.x.y.c", "b.b", "ab", "a.*b"]


@pytest.mark.parametrize(
    ("pattern", "heard"),
    [
        ("*", ["a", "ab"]),
        ("a.*", ["a.b", "a/b", "a.*b"]),
        ("*/b", ["a.b", "a/b", "b.b"]),
        ("a/**", ["a", "a.b", "a/b", "a.b.c", "a.x.y.c", "a.*b"]),
        ("a.**.c", ["a.b.c", "a.x.y.c"]),
        ("a.*.#", ["a.b", "a/b", "a.b.c", "a.x.y.c", "a.*b"]),
        (">", NAMES),
    ],
)
def test_a_pattern_hears_the_names_that_it_matches_under_those_names(dial, pattern, heard):
    wire = dial("tcp").connect()
    wire.subscribe(f"/topic/{pattern}", id="s")
    messages = [each for name in NAMES for each in wire.ask("SEND", {"destination": f"/topic/{name}"}, name)]
    assert [
        (each.headers["destination"], each.body.decode(), each.headers["subscription"]) for each in messages
    ] == [(f"/topic/{name}", name, "s") for name in heard]


@settings(derandomize=True, database=None, max_examples=300)
@given(st.lists(st.sampled_from(["a", "b", "*", "**"]), max_size=6), st.text("ab", max_size=7))
def test_matching_agrees_with_a_regular_expression(pattern, name):
    expression = "".join({"*": ".", "**": ".*"}.get(each, each) for each in pattern)
    assert contains(tuple(pattern), tuple(name)) == bool(re.fullmatch(expression, name))


@settings(derandomize=True, database=None, max_examples=100)
@given(
    st.lists(st.lists(st.sampled_from(["a", "b", "", "*", "**"]), min_size=1, max_size=4)),
    st.text("ab.", max_size=6),
)
def test_the_index_offers_each_pattern_that_matches_once(patterns, name):
    index, segments = Patterns(), split(f"/topic/{name}")
    names = {"/topic/" + ".".join(each) for each in patterns}
    for each in names:
        index.add(each)
    found = [each for each, pattern in index.candidates(segments) if contains(pattern, segments)]
    assert sorted(found) == sorted(each for each in names if contains(split(each), segments))


@pytest.mark.parametrize("form", ["*.{}", "**.{}.price", "*.price.{}", "{}.*"])
def test_few_of_many_patterns_are_tried(form):
    index = Patterns()
    for number in range(10_000):
        index.add(f"/topic/{form.format(number)}")
    assert len(list(index.candidates(split("/topic/krw.price.7")))) <= 3


@pytest.mark.parametrize("name", ["room*", "*.json*", "room?", "room/{id}", "a/***"])
def test_springs_other_wildcards_are_refused(dial, name):
    wire = dial().connect()
    wire.send("SUBSCRIBE", {"id": 1, "destination": f"/topic/{name}"})
    assert b"whole segment" in wire.fault().body


def test_each_subscription_that_matches_gets_one_copy_until_it_ends(dial):
    wire, other = dial().connect(), dial().connect()
    for name in ("/topic/a.b", "/topic/a.*", "/topic/**"):
        wire.subscribe(name), other.subscribe(name)
    assert len(wire.ask("SEND", {"destination": "/topic/a.b"})) == 3
    for name in ("/topic/a.b", "/topic/**"):
        wire.ask("UNSUBSCRIBE", {"id": name})
    assert [each.headers["subscription"] for each in wire.ask("SEND", {"destination": "/topic/a.b"})] == [
        "/topic/a.*"
    ]
    assert len(other.drain()) == 6


def test_a_pattern_never_hears_a_game(dial):
    spy = dial().connect()
    for name in ("/topic/**", "/topic/*", "/topic/session/*", "/topic/session/**"):
        spy.subscribe(name)
    player = Player(dial())
    player.create()
    player.do("add-bot")
    assert spy.drain() == []


def test_a_pattern_has_at_most_32_segments(dial):
    wire = dial().connect()
    wire.subscribe("/topic/" + "a." * 31 + "*")
    assert wire.ask("SEND", {"destination": "/topic/" + "a." * 31 + "b"})
    wire.send("SUBSCRIBE", {"id": 2, "destination": "/topic/" + "a." * 32 + "*"})
    assert b"32 segments" in wire.fault().body


@pytest.mark.parametrize(
    "name", ["/topic/sessions", "/topic/session", "/topic/session-created.2", "/topic/session.1"]
)
def test_names_that_only_look_like_the_games_are_plain_topics(dial, name):
    wire = dial().connect()
    wire.subscribe(name)
    assert [each.body for each in wire.ask("SEND", {"destination": name}, "hi")] == [b"hi"]
