"""What /games.json says of a game."""

import json
from enum import Enum
from types import MappingProxyType
from typing import Annotated, Literal
from unittest.mock import ANY

import jsonschema
import pytest
from msgspec import Meta, Struct

from game import Game, Move, UserId
from game.plugins.catalog import installed_games
from game.plugins.description import describe_games
from tests.support.released_game.higher_lower import HigherLower

NO_FIELDS = {"type": "object", "properties": {}, "required": []}


class Suit(Enum):
    """A note for programmers."""

    SPADES, HEARTS = "spades", "hearts"


class Card(Struct):
    suit: Suit
    rank: Annotated[int, Meta(ge=1, le=13, description="an ace is 1")]


class Give(Struct, rename="camel"):
    to_player: UserId
    cards: Annotated[list[Card], Meta(max_length=3)]
    speed: Literal["slow", "fast"] | None = None


class Tree(Struct):
    branches: list["Tree"]


class Opaque:
    """msgspec has no schema for this."""


class Smuggle(Struct):
    thing: Opaque


def described(**attributes):
    kind = type("Some", (Game,), {"state_type": int, "setup": print, "view": print} | attributes)
    [description] = json.loads(json.dumps(describe_games({"some-game": kind()})))["games"]
    return description


def test_a_game_with_only_rules_is_described_with_no_work_from_its_author():
    assert describe_games({"higher-lower": HigherLower()})["games"] == [
        {
            "name": "higher-lower",
            "title": {"en": "Higher lower"},
            "summary": {},
            "minPlayers": 2,
            "maxPlayers": 2,
            "bots": True,
            "startsByItself": True,
            "lateJoin": False,
            "options": NO_FIELDS,
            "moves": {
                "guess": NO_FIELDS | {"properties": {"number": {"type": "integer"}}, "required": ["number"]}
            },
            "presidentOnly": [],
            "words": {},
            "screen": None,
        }
    ]


def test_the_built_in_games_have_both_languages_and_valid_schemas():
    games = {each["name"]: each for each in describe_games(installed_games(pytest.fail))["games"]}
    for name in ("lee-soon-sin", "minesweeper", "minesweeper-solo", "2048"):
        assert games[name]["title"].keys() == games[name]["summary"].keys() == {"en", "ko"}
        for schema in (games[name]["options"], *games[name]["moves"].values()):
            jsonschema.Draft202012Validator.check_schema(schema)
    assert (games["lee-soon-sin"]["lateJoin"], games["lee-soon-sin"]["presidentOnly"]) == (
        True,
        ["start-playing"],
    )
    levels = games["minesweeper-solo"]["options"]["properties"]["difficulty"]
    assert levels == {"enum": ["easy", "normal", "hard"], "default": "easy"}


def test_a_schema_is_whole_in_itself_with_choices_in_the_authors_order():
    fields = described(moves={"give": Move(print, Give)})["moves"]["give"]["properties"]
    assert fields["toPlayer"] == {"type": "string", "format": "user-id"}
    assert fields["speed"] == {"anyOf": [{"enum": ["slow", "fast"]}, {"type": "null"}], "default": None}
    assert fields["cards"]["maxItems"] == 3
    assert fields["cards"]["items"]["properties"] == {
        "suit": {"enum": ["spades", "hearts"]},
        "rank": {"type": "integer", "minimum": 1, "maximum": 13, "description": "an ace is 1"},
    }


def test_a_type_that_has_no_schema_or_holds_itself_costs_only_itself():
    moves = {"smuggle": Move(print, Smuggle), "grow": Move(print, Tree), "play": Move(print, Card)}
    schemas = described(moves=moves)["moves"]
    assert schemas["smuggle"] == NO_FIELDS
    assert schemas["grow"]["properties"] == {"branches": {"type": "array", "items": {}}}
    assert schemas["play"]["required"] == ["suit", "rank"]


def test_texts_words_and_a_screen_are_passed_on(tmp_path):
    words = MappingProxyType({"ko": MappingProxyType({"move.give": "주기"})})
    found = described(title={"ko": "카드"}, summary="Give it away.", words=words, screen=tmp_path)
    assert (found["title"], found["summary"]) == ({"ko": "카드"}, {"en": "Give it away."})
    assert found["words"] == {"ko": {"move.give": "주기"}}
    assert found["screen"] == {"module": "games/some-game/screen.js", "style": None, "checksum": ANY}
    (tmp_path / "screen.css").touch()
    assert described(screen=tmp_path)["screen"]["style"] == "games/some-game/screen.css"
