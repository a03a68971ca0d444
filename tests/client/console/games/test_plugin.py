"""A game that the console has never heard of: the example of docs/writing-a-game.md."""

import re

import pytest

from tests.client.console.reading import assert_in_order
from tests.support.manual import page, snippets
from tests.support.players import Player


@pytest.fixture
def turtleship_settings(tmp_path, monkeypatch):
    (tmp_path / "guessing.py").write_text(snippets(page("writing-a-game.md"))[0][1], encoding="utf-8")
    info = tmp_path / "guessing-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: guessing\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[turtleship.games]\nguessing = guessing:HigherLower")
    monkeypatch.syspath_prepend(tmp_path)
    return {"seed": 1}


def test_its_board_is_json_and_its_moves_are_verbs_with_fields(start, turtleship_broker):
    mina = start("--name", "Mina", "create", "--game", "guessing")
    jun = Player(turtleship_broker.url, "jun")
    jun.join(mina.entry_code())
    mina.type("dance", r'guess number="\ud800"', "guess number=101")
    while (state := jun.state())["result"] is None:
        middle = sum(state["board"].values()) // 2
        if state["isMyTurn"]:
            jun.do("guess", number=middle)
        else:
            mina.type(f"guess number={middle}")
            jun.until(lambda state: state["isMyTurn"] or state["result"])
    assert mina.wait() == 0
    assert_in_order(mina.output, '{"low": 1, "high": 100}', "It is Mina's turn.")
    assert_in_order(mina.output, "cannot accept that", "It is from 1 to 100.")
    assert re.search("You win!|You lose", mina.output)
