"""What a pattern grants, with no broker."""

import re
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from broker.access.grants import Grants, check_pattern
from broker.access.names import escape_name, unescape_name

NAMES = ["/".join(["/topic", *each]) for size in range(6) for each in product("abc", repeat=size)]
patterns = st.lists(st.sampled_from(["a", "b", "*", "**", "#"]), min_size=1, max_size=4).map(
    lambda segments: "/topic/" + ".".join(segments)
)


def matched_by(pattern):
    """Plain matching, which shares no code with the broker's."""
    meanings = {"*": "/[^/]*", "**": "(/[^/]*)*", "#": "(/[^/]*)*"}
    expression = "".join(meanings.get(each, f"/{each}") for each in re.split("[./]", pattern)[1:])
    return set(filter(re.compile(expression).fullmatch, NAMES))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(patterns, patterns)
def test_a_grant_allows_what_it_matches_and_no_pattern_that_matches_more(granted, asked):
    grants = Grants(subscribe=[granted])
    assert {name for name in NAMES if grants.allow("SUBSCRIBE", name)} == matched_by(granted)
    assert grants.allow("SUBSCRIBE", granted)
    assert not grants.allow("SEND", granted)
    if grants.allow("SUBSCRIBE", asked):
        assert matched_by(asked) <= matched_by(granted)


@settings(derandomize=True, deadline=None)
@given(st.text("a%2F5E./*#>"))
def test_a_name_is_one_segment_and_comes_back_whole(name):
    assert not set(escape_name(name)) & set("./*#>")
    assert unescape_name(escape_name(name)) == name


@pytest.mark.parametrize(
    ("pattern", "user", "destination", "is_allowed"),
    [
        ("/topic/a.**", None, "/topic/a.*.b", True),
        ("/topic/a.*", None, "/topic/a.>", False),
        ("/topic/inbox.{user}", "ann", "/topic/inbox.ann", True),
        ("/topic/inbox.{user}", None, "/topic/inbox.", False),
        ("/topic/inbox.{user}", None, "/topic/inbox.{user}", False),
        ("/topic/inbox.{user}", "*", "/topic/inbox.ann", False),
        ("/topic/inbox.{user}", "#", "/topic/inbox.#", False),
        ("/topic/inbox.{user}", "a.b", "/topic/inbox.a.b", False),
        ("/topic/inbox.{user}", "a.b", "/topic/inbox.a%2Eb", True),
        ("/topic/inbox.{user}", "a%2Eb", "/topic/inbox.a%2Eb", False),
        ("/user/ann/**", None, "/user/ann.lee/queue/x", False),
        ("/user/*/queue/x", None, "/user/ann@example.com/queue/x", True),
        ("/user/a.b/**", None, "/user/a/b/x", False),
        ("/user/{user}/**", "a.b", "/user/a.b/queue/x", True),
        ("/queue/**", None, "/queue/DLQ", False),
        ("/queue/{user}", "DLQ", "/queue/DLQ", False),
        ("/queue/DLQ", None, "/queue/DLQ", True),
        ("/**", None, "/queue/DLQ", True),
    ],
)
def test_no_name_or_wildcard_widens_a_grant(pattern, user, destination, is_allowed):
    assert Grants(send=[pattern], user=user).allow("SEND", destination) == is_allowed


@pytest.mark.parametrize("pattern", ["topic/a", "/topic/a ", "/topic/room*", "/topic/{name}"])
def test_a_pattern_with_a_slip_is_refused(pattern):
    with pytest.raises(ValueError, match=re.escape(pattern)):
        check_pattern(pattern)
