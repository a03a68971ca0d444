"""A game written before a hook existed may have a method of that name for its own use."""

import pytest

from game import Game, Move, View
from game.plugins.catalog import has_hook


class Teams(Game[int]):
    state_type = int

    def setup(self, options):
        return 0

    def view(self, state, room):
        return View(board=state)

    def join(self, state, room, user_id, body):
        return state + 1

    def say(self, state, room, user_id, body):
        return state

    def __init__(self):
        self.moves = {"shout": Move(self.say)}


class Hooked(Teams):
    moves = {}

    def __init__(self):
        pass

    def join(self, state, room, user_id):
        return state


@pytest.mark.parametrize("name", ["join", "say"])
def test_a_method_is_a_hook_only_if_it_fits_and_is_not_a_move(name):
    assert (has_hook(Teams(), name), has_hook(Hooked(), name)) == (False, True)
