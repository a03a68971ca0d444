"""A state that storage changes, and a state whose type has changed."""

from typing import Any

import pytest
from msgspec import Struct

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from game import Game, Move, View
from tests.support.players import Player, seat_table


class Tally(Game[Any]):
    state_type = dict[Any, int]
    min_players = 1
    moves = {"add": Move(lambda state, *_: state | {len(state): 1})}

    def setup(self, options):
        return {}

    def view(self, state, room):
        return View(board=[type(key).__name__ for key in state])


class Hand(Struct):
    points: int = 0


class RenamedHand(Struct):
    score: int = 0


class Cards(Tally):
    state_type = list[Hand]
    moves = {"add": Move(lambda state, *_: [*state, Hand(5)])}

    def setup(self, options):
        return []

    def view(self, state, room):
        return View(board=state)


class Renamed(Cards):
    state_type = list[RenamedHand]


class Upgraded(Renamed):
    state_format = 2

    def upgrade(self, stored, state_format):
        return [hand | {"score": hand["points"]} for hand in stored]


@pytest.fixture
def serving(tmp_path, log):
    settings = Settings(port=0, store=f"sqlite:{tmp_path / 'store'}", log_level="error")
    return lambda kind: ThreadedBroker(settings, games={"some": kind()}, on_log=log.extend)


def after_one_move(broker):
    [ann] = seat_table(broker.url, "ann", game="some")
    ann.do("start-game")
    return ann, ann.do("add")["board"]


def test_a_state_that_json_changes_plays_the_same_with_or_without_a_restart(serving):
    with serving(Tally) as broker:
        ann, board = after_one_move(broker)
    with serving(Tally) as broker:
        assert Player(broker.url).resume(ann.token)["board"] == board == ["str"]


def test_a_renamed_field_is_never_dropped_and_plays_on_once_upgraded(serving, log):
    with serving(Cards) as broker:
        ann, _ = after_one_move(broker)
    with serving(Renamed) as broker:
        assert Player(broker.url).resume(ann.token)["reason"] == "unreadable"
    assert "'points': raise the `state_format` of some, and write its `upgrade`" in log[0]["cause"]
    with serving(Upgraded) as broker:
        (back := Player(broker.url)).resume(ann.token)
        back.do("pause")
    with serving(Upgraded) as broker:
        assert Player(broker.url).resume(ann.token)["board"] == [{"score": 5}]
