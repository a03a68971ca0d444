"""Every game, played at random across two brokers, replays as it was delivered."""

import json
from collections import defaultdict
from random import Random

import msgspec
import pytest

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from game import Game, GameStateDto
from game.plugins.catalog import installed_games
from game.testing import Table
from game.testing.random_moves import random_move
from tests.game.history.asking import ADMIN_TOKEN, ask_admin, export, steps_of
from tests.support.clocks import StillClock
from tests.support.manual import DOCS, page, snippets
from tests.support.players import Player, coin_table
from tests.support.processes import BrokerProcess, EngineProcess
from tests.support.released_game.higher_lower import HigherLower

NAMES = "lee-soon-sin", "minesweeper", "minesweeper-solo", "2048", "higher-lower", "lowest-unique", "werewolf"
ROOM = {"handover": True, "lateJoin": True, "graceSeconds": 120}
ACTIONS = {
    "move": 28,
    "wait": 9,
    "drop": 2,
    "resume": 5,
    "pause": 1,
    "preside": 2,
    "stand_in": 1,
    "restart": 1,
    "leave": 0.3,
}


@pytest.fixture(scope="module")
def games():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(DOCS / "werewolf")
        from werewolf import Werewolf
    guide = {}
    *steps, _ = (code for language, code in snippets(page("writing-a-game.md")) if language == "python")
    exec("\n".join(steps), guide)
    examples = {"higher-lower": HigherLower, "lowest-unique": guide["LowestUnique"], "werewolf": Werewolf}
    games = installed_games(print) | {name: kind() for name, kind in examples.items()}
    games["minesweeper"].closes_connections = False
    return games


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with EngineProcess(tmp_path_factory.mktemp("engine"), "--appendfsync", "no") as engine:
        yield engine


class Evening:
    """One session, and every state that its connections were sent."""

    def __init__(self, address, games, name, seed):
        self.games, self.name, self.random, self.clock = games, name, Random(seed), StillClock()
        self.settings = Settings(
            store=address, port=0, rate_limit=0, log_level="critical", admin_token=ADMIN_TOKEN, fsync=False
        )
        self.brokers = [self.new_broker(), self.new_broker()]
        self.delivered = defaultdict(dict)  # by user id, then by version
        self.here, self.tokens = {}, {}

    def new_broker(self):
        seed = self.random.getrandbits(32)
        return ThreadedBroker(self.settings, seed, clock=self.clock, games=self.games).__enter__()

    def connect(self, user_id):
        broker = self.random.choice(self.brokers)
        self.here[user_id] = player = Player(broker.url, user_id)
        player.broker = broker
        return player

    def begin(self):
        game = self.games[self.name]
        people = ["ann", "bob", "cho"][: game.max_players - (self.name == "minesweeper")]
        room = ROOM | self.random.choice([{"dropDelaySeconds": 2}, {"keepSeconds": 3_600}])
        self.state = self.connect("ann").create(game=self.name, roomOptions=room)
        self.session_id = self.state["sessionId"]
        self.watchers = [Player(each.url, None).watch(self.session_id) for each in self.brokers]
        for user_id in people[1:]:
            self.connect(user_id).join(self.state["entryCode"])
        self.tokens = {user_id: player.token for user_id, player in self.here.items()}
        for _ in range(max(1, game.min_players - len(people))):
            self.send("ann", "add-bot")
        self.send("ann", "start-game")
        self.settle()

    def send(self, user_id, verb, **body):
        if player := self.here.get(user_id):
            self.ask(player, verb, body)

    def ask(self, player, verb, body, **headers):
        headers["destination"] = f"/app/session/{self.session_id}/{verb}"
        for frame in player.wire.ask("SEND", headers, json.dumps(body)):
            if frame.headers["destination"] == f"/topic/session/{self.session_id}":
                player.view = frame.body
                if "request-id" in frame.headers:
                    self.state = frame.json
                else:
                    self.delivered[player.user_id][frame.json["version"]] = frame.json

    def settle(self):
        """Run what is due, and have both brokers show it before the clock moves again."""
        for broker in self.brokers:
            broker.advance(0)
        for player in (*self.watchers, *self.here.values()):
            self.ask(player, "get-state", {}, **{"request-id": "latest"})

    def move(self, user_id):
        views = {
            each: msgspec.json.decode(player.view, type=GameStateDto) for each, player in self.here.items()
        }
        user_id = self.random.choice(
            [each for each, view in views.items() if view.is_my_turn] * 3 + [user_id]
        )
        botless = type("Botless", (type(self.games[self.name]),), {"bot_move": Game.bot_move})()
        if user_id in views:
            verb, body = random_move(botless, views[user_id], user_id, self.random)
            self.send(user_id, verb, **body)
        if self.state["gameState"] == "ORDER_REGISTER":
            self.send(user_id, "register-order")
            self.send(self.state["presidentId"], "start-playing", force=self.random.random() < 0.3)

    def wait(self, _):
        self.clock.ahead += self.random.choice([700, 3_000, 20_000])

    def drop(self, user_id):
        if len(self.here) > 1 and user_id in self.here:
            with self.here.pop(user_id).wire as wire:
                wire.ask("DISCONNECT")

    def resume(self, _):
        for user_id in sorted(self.tokens.keys() - self.here.keys())[:1]:
            if "errorType" in self.connect(user_id).resume(self.tokens[user_id]):
                self.here[user_id].watch(self.session_id)

    def pause(self, _):
        self.send(self.state["presidentId"], "pause")
        self.settle()
        self.wait(None)
        self.send(self.state["presidentId"], "unpause")

    def stand_in(self, user_id):
        self.drop(user_id)
        self.send(self.state["presidentId"], "add-bot", targetId=user_id)

    def preside(self, user_id):
        verb = self.random.choice(["set-options", "say", "make-president", "kick"])
        options = {"publicChat": True, "graceSeconds": 60}
        self.send(self.state["presidentId"], verb, targetId=user_id, text="Hi", roomOptions=options)

    def leave(self, user_id):
        self.send(user_id, "leave")

    def restart(self, _):
        """A broker that stops leaves its seats held, as one that is killed does."""
        gone = self.brokers[0]
        gone.__exit__(None, None, None)
        self.here = {user_id: each for user_id, each in self.here.items() if each.broker is not gone}
        self.brokers = [self.brokers[1], self.new_broker()]
        self.watchers = [self.watchers[1], Player(self.brokers[1].url, None).watch(self.session_id)]

    def play(self, actions):
        self.begin()
        for action in self.random.choices(list(ACTIONS), list(ACTIONS.values()), k=actions):
            if not self.state["result"]:
                getattr(self, action)(self.random.choice(list(self.tokens)))
                self.settle()
        if not self.state["result"]:
            ask_admin(self.brokers[0].url, "end", sessionId=self.session_id)
            self.settle()


@pytest.mark.parametrize(("seed", "name"), list(enumerate(NAMES)))
def test_each_replayed_state_is_the_one_that_was_delivered(engine, games, name, seed, tmp_path):
    evening = Evening(engine.url, games, name, seed)
    try:
        evening.play(40)
        url = evening.brokers[0].url
        assert evening.delivered.keys() >= {None, "ann"}
        for user_id, delivered in evening.delivered.items():
            steps = steps_of(url, evening.session_id, evening.tokens.get(user_id), limit=20)
            replayed = {step["version"]: step["state"] for step in steps}
            assert list(replayed) == list(range(1, evening.state["version"] + 1))
            assert {version: replayed[version] for version in delivered} == delivered
        table = Table.replay(export(url, evening.session_id, tmp_path / "game.jsonl"), game=games[name])
        assert table.view().board == evening.delivered[None][evening.state["version"]]["board"]
    finally:
        for broker in evening.brokers:
            broker.__exit__(None, None, None)


def test_a_game_replays_across_a_kill(tmp_path):
    with BrokerProcess("--store", f"sqlite:{tmp_path / 'store'}") as broker:
        ann, _ = coin_table(broker.url, "ann", "bob", serverCoins=True, turnSeconds=300)
        delivered = [ann.do("coin", coinType="first")]
        broker.kill()
        back = Player(broker.start().url, "ann")
        back.resume(ann.token)
        delivered += [back.do("coin", coinType="second"), back.do("delete")]
        replayed = {
            step["version"]: step["state"] for step in steps_of(broker.url, ann.session_id, ann.token)
        }
    assert [replayed[state["version"]] for state in delivered] == delivered
