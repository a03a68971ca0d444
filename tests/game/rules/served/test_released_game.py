"""A plug-in written for the first release still works, unchanged."""

import pytest

from tests.game.rules.served.tables import outcome, reason_refused
from tests.interop.asyncapi import faults, fetch_document
from tests.support.players import Player, caught_up
from tests.support.plugins import HIGHER_LOWER, install_games


@pytest.fixture
def turtleship_settings(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(install_games(tmp_path, HIGHER_LOWER))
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


def test_its_bot_plays_and_its_messages_fit_the_asyncapi_document(turtleship_broker, advance):
    mina = Player(turtleship_broker.url, "mina")
    mina.enter("quick-match", game="higher-lower")
    mina.do("add-bot")
    state = mina.do("guess", number=1)
    assert state["currentPlayer"]["userId"] == "bot-1"
    advance(1)
    assert mina.state()["board"] != state["board"]
    document = fetch_document(turtleship_broker)
    assert not faults(document, "/topic/session/any", state)
    assert faults(document, "/topic/session/any", state | {"board": {}}) == {"$.board"}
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
