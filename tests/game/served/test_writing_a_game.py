"""docs/writing-a-game.md: its example is installed by pip and played, and its reference is whole."""

import re
import subprocess
import sys
from inspect import signature

import pytest

import game
from tests.game.served.tables import outcome, reason_refused
from tests.interop.asyncapi import faults, fetch_document
from tests.support.manual import page, snippets
from tests.support.players import Player, caught_up

PAGE = page("writing-a-game.md")
COMMANDS = dict(re.findall(r"^\| `(/app/.+?)` \| `(.+?)` \|$", PAGE, re.MULTILINE))


@pytest.fixture(scope="module")
def site_packages(tmp_path_factory):
    project, target = tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("site")
    for name, (_, code) in zip(["higher_lower.py", "pyproject.toml"], snippets(PAGE), strict=True):
        (project / name).write_text(code, encoding="utf-8")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", target, project], check=True
    )
    return target


@pytest.fixture
def turtleship_settings(site_packages, monkeypatch):
    monkeypatch.syspath_prepend(site_packages)
    return {"seed": 1}


@pytest.fixture
def players(url):
    players = [Player(url, "ann"), Player(url, "bob")]
    for player in players:
        player.enter("quick-match", game="higher-lower")
    return caught_up(players)


def test_two_people_play_the_example_to_its_end(players):
    guesser, other = players
    assert other.refused("guess", number=50) == "NOT_CURRENT_TURN"
    assert reason_refused(guesser, "guess", number=101) == "out-of-range"
    assert guesser.refused("guess", number="fifty") == "INVALID_REQUEST"
    state = guesser.state()
    assert state["board"] == {"low": 1, "high": 100}
    while not (state := guesser.do("guess", number=sum(state["board"].values()) // 2))["result"]:
        assert (state["isMyTurn"], state["currentPlayer"]["userId"]) == (False, other.user_id)
        guesser, other = other, guesser
    assert outcome(state) == ("guessed", [guesser.user_id], [other.user_id])
    assert state["board"]["low"] == state["board"]["high"]


def test_the_pages_commands_start_a_game_against_the_bot(turtleship_broker, advance):
    mina = Player(turtleship_broker.url)
    document = fetch_document(turtleship_broker)
    for address, body in COMMANDS.items():
        [answer] = mina.wire.ask("SEND", {"destination": address.format(sessionId=mina.session_id)}, body)
        assert not faults(document, answer.headers["destination"], answer.json)
        if not mina.session_id:
            mina.watch(answer.json["sessionId"])
    assert answer.json["currentPlayer"]["userId"] == "bot-1"
    advance(1)
    assert mina.state()["board"] != answer.json["board"]
    assert faults(document, answer.headers["destination"], answer.json | {"board": {}}) == {"$.board"}
    assert faults(document, "/app/session/any/guess", {"number": "fifty"}) == {"$.number"}


def test_a_slow_turn_passes(players, advance):
    advance(30)
    codes, state = players[1].next_step()
    assert (codes, state["isMyTurn"]) == (["PLAYER_TIMEOUT"], True)


def test_the_example_ends_when_a_player_leaves(players):
    assert outcome(players[1].do("leave")) == ("insufficient-players", [], [])


def test_the_example_survives_the_drop_of_the_current_player(url, players):
    ann, bob = players
    ann.wire.cut()
    assert bob.next_step()[1]["currentPlayer"] is None
    assert Player(url).resume(ann.token)["isMyTurn"]


def test_the_page_names_all_that_game_exports():
    assert [name for name in game.__all__ if not re.search(rf"`{name}[`(]", PAGE)] == []


@pytest.mark.parametrize("kind", [game.Game, game.Room, game.View])
def test_a_class_has_exactly_the_members_that_the_page_lists(kind):
    section = PAGE.partition(f"## `{kind.__name__}`")[2].partition("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (`.+?) \|", section, re.MULTILINE))
    listed = dict(re.findall(r"`(\w+)(?:\((.*?)\))?`", first_cells))
    assert listed.keys() == {name for name in vars(kind) | kind.__annotations__ if not name.startswith("_")}
    for name, parameters in listed.items():
        if parameters:
            assert list(signature(getattr(kind, name)).parameters) == ["self", *parameters.split(", ")]
