"""Reading typed values by their schema, and writing any board as text."""

from types import SimpleNamespace
from typing import Annotated, Literal

import pytest
from msgspec import Meta, Struct

from client.console.games.data_writer import DataWriter
from client.console.games.description import Description
from client.console.games.form import Form
from client.console.games.roster import Roster
from client.console.messages import UserError
from game import PlayerDto, UserId
from game.plugins.description import form_schema

GAME = Description("cards", words={"ko": {"value.hearts": "하트", "field.amount": "판돈"}})
NAMES = {"u1": "Mina", "u2": "Mina", "u3": "Jun Ho", "u4": "소라"}
ROSTER = Roster("u1")
ROSTER.learn(
    SimpleNamespace(
        members=[PlayerDto(*each, None) for each in NAMES.items()], former_members=(), awaited_players=()
    )
)


class Point(Struct):
    x: int
    y: int


class Give(Struct, rename="camel"):
    to: UserId
    amount: Annotated[int, Meta(ge=1, le=9)]
    suit: Literal["hearts", "no trump"] = "hearts"
    face_up: bool = False
    note: str | None = None


class March(Struct):
    path: list[Point]


class Accuse(Struct):
    target: str
    word: str = ""


@pytest.mark.parametrize(
    ("kind", "typed", "body"),
    [
        (Give, "jun ho 3", {"to": "u3", "amount": 3}),
        (Give, "Mina #2, ３ 하트 yes", {"to": "u2", "amount": 3, "suit": "hearts", "faceUp": True}),
        (
            Give,
            "Mina 1 No Trump n a, b=c",
            {"to": "u1", "amount": 1, "suit": "no trump", "faceUp": False, "note": "a, b=c"},
        ),
        (Give, "판돈=2 to=Jun Ho face-up=true", {"to": "u3", "amount": 2, "faceUp": True}),
        (Give, 'to="u4" amount=2.0 note=null', {"to": "u4", "amount": 2, "note": None}),
        (Give, "thfk 2 note=12", {"to": "u4", "amount": 2, "note": "12"}),
        (March, "1 2, 3 4", {"path": [{"x": 1, "y": 2}, {"x": 3, "y": 4}]}),
        (March, 'path=[{"x":1,"y":2}]', {"path": [{"x": 1, "y": 2}]}),
        (Accuse, "Jun Ho Mina", {"target": "u3", "word": "Mina"}),
        (Accuse, '"the butler" did it', {"target": "the butler", "word": "did it"}),
    ],
)
def test_values_are_read_in_order_or_by_name(kind, typed, body):
    assert Form(form_schema(kind), GAME, ROSTER).read(typed) == body


@pytest.mark.parametrize(
    ("kind", "typed", "cause"),
    [
        (Give, "", "To is missing."),
        (Give, "Min 1", "Name one of: Mina, Mina #2."),
        (Give, "Mona 1", "Nobody here is called 'Mona'. Did you mean 'Mina'?"),
        (Give, "Mina 10", "must be at most 9."),
        (Give, "Mina 1.5", "'1.5' is not a whole number."),
        (Give, "Mina nan", "'nan' is not a number."),
        (Give, f"Mina {'9' * 5000}", "is not a number."),
        (Give, "Mina 1 heart", "Did you mean 'hearts'?"),
        (Give, "Mina amont=1", "Did you mean 'amount'?"),
        (March, "1 2 3", "Y is missing."),
        (March, "[" * 5000, "unfinished bracket"),
        (Point, "1 2 3", "'3' is more than was needed."),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_value_is_refused_with_its_cause(kind, typed, cause):
    with pytest.raises(UserError) as error:
        Form(form_schema(kind), GAME, ROSTER).read(typed)
    assert cause in str(error.value)


def test_any_board_is_lines_of_text_with_names_and_no_escapes():
    board = {
        "highScores": {"u1": 3, "u3": None},
        "grid": [[1, 20], [None, 4]],
        "rows": ["X.O", "..X"],
        "hand": ["hearts", "joker\x1b[2J"],
        "log": [{"by": "u4", "passed": True}],
    }
    assert [line.plain.rstrip() for line in DataWriter(GAME, ROSTER).board(board)] == [
        "  High scores: Mina: 3, Jun Ho: -",
        "  Grid:",
        "     1 20",
        "     -  4",
        "  Rows:",
        "    X.O",
        "    ..X",
        "  Hand: 하트, joker\ufffd[2J",
        "  Log:",
        "    By: 소라, Passed: yes",
    ]
    assert (
        DataWriter(GAME, ROSTER).announcement("card-drawn", "u3", {"left": 2})
        == "Card drawn (Jun Ho): Left: 2"
    )
