"""`--game` and `--reload`, as a game's author uses them."""

import re
import socket
from pathlib import Path

import pytest

from broker import Settings
from game.plugins.catalog import game_entries
from tests.support.players import Player, seat_table
from tests.support.processes import BrokerProcess
from tests.support.released_game import higher_lower
from tests.support.waiting import until

SOURCE = Path(higher_lower.__file__).read_text()


@pytest.mark.parametrize(
    ("target", "name", "module"),
    [
        ("lowest:LowestUnique", "lowest-unique", "lowest"),
        ("./games/lowest.py:Connect4", "connect-4", "games.lowest"),
        ("games.rps:RPSDuel", "rps-duel", "games.rps"),
    ],
)
def test_a_local_game_is_named_after_its_class(target, name, module, monkeypatch):
    monkeypatch.setattr("sys.path", [])
    assert game_entries(Settings(game=[target]).game)[name].module == module


def test_a_game_with_no_class_is_refused():
    with pytest.raises(ValueError, match="must be module:Class"):
        Settings(game=["lowest.py"])


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_game_goes_on_through_a_syntax_error_and_its_repair(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = tmp_path / "mine.py"
    source.write_text(SOURCE)
    broker = BrokerProcess("--game", "mine:HigherLower", "--reload", "--store", "sqlite:store").start()
    try:
        ann, _ = seat_table(broker.url, "ann", "bob", game="higher-lower")
        before = ann.state()
        source.write_text(SOURCE + "def broken(:\n")
        until(lambda: any("Waiting for" in line for line in broker.logs))
        assert re.search(r"higher-lower did not load: .*mine\.py, line \d+", "".join(broker.logs))
        source.write_text(SOURCE.replace("board=state.bounds", "board=state.turns"))
        until(lambda: is_listening(broker.port))
        after = Player(broker.url, "ann").resume(ann.token)
        assert (after["sessionId"], after["board"]) == (before["sessionId"], ["ann", "bob"])
    finally:
        assert broker.stop() == 0
    assert not is_listening(broker.port)
