"""What docs/game-api.md promises beyond the examples."""

import os
from pathlib import Path

import pytest

from tests.support.players import Player, seat_table
from tests.support.plugins import install_games
from tests.support.processes import BrokerProcess

ROOT = Path(__file__).parents[4]
CARDS = {"cards": "tests.game.rules.served.cards:Cards"}


@pytest.fixture
def turtleship_settings(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(install_games(tmp_path, CARDS))
    return {}


def dealt(url):
    return seat_table(url, "ann", "bob", game="cards", options={"cards": ["ace", "two"]})


def test_a_private_board_reaches_only_its_seat(url):
    ann, bob = dealt(url)
    watcher = Player(url).watch(ann.session_id)
    published = [ann.do("start-game"), bob.next_step()[1], watcher.next_step()[1]]
    for states in (published, [player.state() for player in (ann, bob, watcher)]):
        assert [state["board"] for state in states] == ["ace", "two", "face down"]


def test_options_must_fit_and_a_game_with_no_bot_has_no_add_bot(url):
    assert "cards" in Player(url).create(game="cards", options={"cards": 2})["message"]
    assert dealt(url)[0].refused("add-bot") == "INVALID_MESSAGE_TYPE"


@pytest.mark.filterwarnings("ignore:.*game-error")
def test_a_rule_that_crashes_changes_nothing(url):
    ann, bob = dealt(url)
    assert (bob.refused("jam"), ann.refused("jam")) == ("NOT_PRESIDENT", "GAME_NOT_STARTED")
    before = ann.do("start-game")
    assert ann.refused("jam") == "INTERNAL_SERVER_ERROR"
    assert ann.state() == before


def test_a_new_release_upgrades_stored_states_and_a_broken_game_is_left_out(tmp_path):
    install_games(tmp_path, CARDS)
    env = {"PYTHONPATH": os.pathsep.join(map(str, [tmp_path, ROOT]))}
    with BrokerProcess("--store", f"sqlite:{tmp_path / 'games.sqlite'}", env=env) as broker:
        ann, _ = dealt(broker.url)
        broker.stop()
        install_games(
            tmp_path, {"cards": "tests.game.rules.served.cards:Hands", "broken": "no_such_module:Game"}
        )
        broker.start()
        assert Player(broker.url).resume(ann.token)["board"] == ["ace"]
        assert Player(broker.url).create(game="broken")["errorType"] == "INVALID_REQUEST"
        broker.stop()
    [line] = broker.logged("game-not-loaded")
    assert line["game"] == "broken"
    assert line["exception"].startswith("Traceback") and "no_such_module" in line["exception"]
