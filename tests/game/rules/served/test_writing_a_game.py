"""The authors' manual is true: the guide's game works at each step, and the reference is whole."""

import re
import subprocess
import sys
import tomllib
from inspect import signature

import pytest

import game
from game.testing import Table
from tests.support.manual import DOCS, page, snippets
from tests.support.plugins import install_games

GUIDE, REFERENCE = snippets(page("writing-a-game.md")), page("game-api.md")
*STEPS, TESTS = (code for language, code in GUIDE if language == "python")


@pytest.mark.parametrize("steps", range(1, len(STEPS) + 1))
def test_the_guides_game_can_be_played_after_each_step(steps, tmp_path, monkeypatch):
    [project] = (tomllib.loads(code)["project"] for language, code in GUIDE if language == "toml")
    (tmp_path / "lowest.py").write_text("\n".join(STEPS[:steps]), encoding="utf-8")
    monkeypatch.syspath_prepend(install_games(tmp_path, project["entry-points"]["turtleship.games"]))
    sys.modules.pop("lowest", None)
    table = Table("lowest-unique", "ann", "bo", "cy")
    table.send("ann", "start-game")
    for player, number in [("ann", 1), ("bo", 5), ("cy", 1)]:
        final = table.send(player, "pick", number=number)
    assert final.result == game.Result("lowest", ("bo",), ("ann", "cy"))


def test_the_guides_tests_pass(tmp_path):
    (tmp_path / "lowest.py").write_text("\n".join(STEPS), encoding="utf-8")
    (tmp_path / "test_lowest.py").write_text(TESTS, encoding="utf-8")
    ended = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert "21 passed" in ended.stdout, ended.stdout


@pytest.mark.parametrize("kind", [game.Game, game.Room, game.View, Table])
def test_a_class_has_exactly_the_members_that_the_reference_lists(kind):
    section = REFERENCE.partition(f"## `{kind.__name__}`")[2].partition("\n#")[0]
    first_cells = " ".join(re.findall(r"^\| (`.+?) \|", section, re.MULTILINE))
    listed = dict(re.findall(r"`(\w+)(?:\((.*?)\))?`", first_cells.replace("**", "")))
    assert listed.keys() == {name for name in vars(kind) | kind.__annotations__ if not name.startswith("_")}
    for name, parameters in listed.items():
        if parameters:
            assert list(signature(getattr(kind, name)).parameters) == ["self", *parameters.split(", ")]


def test_the_example_packages_own_tests_pass():
    ended = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=DOCS / "werewolf", capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stdout
