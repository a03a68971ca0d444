"""What stops a game from loading."""

import re

import pytest
from msgspec import ValidationError

from game.plugins.catalog import checked, has_hook
from tests.support.released_game.higher_lower import HigherLower


def game_with(**attributes):
    return type("Changed", (HigherLower,), attributes)()


@pytest.mark.parametrize(
    ("hook", "method", "right"),
    [
        ("say", lambda self, state, room, text: None, "def say(self, state, room, user_id, text)"),
        ("join", lambda self, state, room, user_id, body: None, "def join(self, state, room, user_id)"),
        ("setup", lambda self: None, "def setup(self, options)"),
        ("deadline", 30_000, "def deadline(self, state, room)"),
    ],
)
def test_a_hook_with_a_wrong_signature_is_refused_with_the_right_one(hook, method, right):
    with pytest.raises(TypeError, match=re.escape(right)):
        checked("changed", game_with(**{hook: method}))


def test_so_is_one_that_is_set_on_the_instance():
    game = HigherLower()
    game.abandon = lambda state: state
    with pytest.raises(TypeError, match=re.escape("def abandon(self, state, room)")):
        checked("changed", game)


@pytest.mark.parametrize(
    "say", [lambda self, *arguments: None, staticmethod(lambda state, room, who, words, loud=False: None)]
)
def test_any_method_that_takes_the_arguments_is_the_hook(say):
    assert has_hook(checked("changed", game_with(say=say)), "say")
    assert not has_hook(HigherLower(), "say")


@pytest.mark.parametrize(
    ("name", "value"),
    [("words", ["apple"]), ("title", 7), ("screen", "screen/"), ("grace_seconds", -1), ("max_players", "4")],
)
def test_an_attribute_of_the_wrong_type_is_refused_by_name(name, value):
    with pytest.raises(ValidationError, match=name):
        checked("changed", game_with(**{name: value}))
