"""An author who tests through the pytest fixture hears of what the broker only logs."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.plugins import install_games

AUTHORS_TEST = """
from tests.support.players import Player
from tests.support.released_game.higher_lower import HigherLower


class Crashing(HigherLower):
    def expire(self, state, room):
        return 1 / 0


def test_it(turtleship_broker):
    ann = Player(turtleship_broker.url)
    ann.create(game="crashing", options={"turnSecond": 5})
    ann.do("add-bot")
    turtleship_broker.advance(30)
"""


def test_the_fixture_warns_of_a_crash_a_misspelt_option_and_a_game_that_did_not_load(tmp_path):
    (tmp_path / "test_mine.py").write_text(AUTHORS_TEST)
    install_games(tmp_path, {"crashing": "test_mine:Crashing", "missing": "no_such_module:Game"})
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[4])}
    ended = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    warnings = ended.stdout.partition("warnings summary")[2]
    for expected in (
        "game-error",
        "return 1 / 0",
        "turnSecond",
        "No module named 'no_such_module'",
        "1 passed",
    ):
        assert expected in warnings, ended.stdout
