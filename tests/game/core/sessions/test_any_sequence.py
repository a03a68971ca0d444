"""Under any sequence of commands, drops, resumes and deadlines, the broker agrees with a plain model."""

from collections import Counter
from dataclasses import dataclass, field

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.game.core.sessions.scenes import coins, current, gist, ids
from tests.support.players import Player, TcpWire

PRESIDENT, *GUESTS = NAMES = ("ann", "bob", "cho", "dee")

GAME, GRACE, TURN = 600, 1003, 251
NO_COINS, TWO_HEADS = (None, None), ("head", "head")


@dataclass
class Model:
    """The coin game from its first turn, as the documentation tells it. Times are seconds."""

    turn_limit: int
    order: list = field(default_factory=lambda: list(NAMES))
    dropped_at: dict = field(default_factory=dict)
    turn: str | None = PRESIDENT
    direction: int = 1
    coins: tuple = NO_COINS
    losses: Counter = field(default_factory=Counter)
    now: int = 0
    time_left: int = GAME
    turn_left: int = TURN
    ending: str | None = None
    heard: list = field(default_factory=list)

    @property
    def present(self):
        return [name for name in self.order if name not in self.dropped_at]

    @property
    def phase(self):
        if self.ending:
            return "GAME_FINISHED"
        return "LEE_SOON_SIN" if self.coins == TWO_HEADS else "GAME_PLAYING"

    def step(self, *events):
        self.heard += [*events, self.phase]

    def pass_turn(self):
        if self.coins == TWO_HEADS and self.time_left <= 0:
            self.time_left = GAME
        place, seats = self.order.index(self.turn), len(self.order)
        onward = (self.order[(place + self.direction * hops) % seats] for hops in range(1, seats + 1))
        self.turn = next((name for name in onward if name in self.present), None)
        self.coins, self.turn_left = NO_COINS, self.turn_limit

    def apply_tails(self):
        if self.coins == ("tail", "tail"):
            self.direction *= -1

    def objection(self, name, verb, coin):
        if verb == "continue-lee-soon-sin":
            if self.coins != TWO_HEADS:
                return "NOT_LEE_SOON_SIN_STATE"
            return None if name in (PRESIDENT, self.turn) else "NOT_PRESIDENT"
        if self.coins == TWO_HEADS:
            return "WRONG_GAME_STATE"
        if name != self.turn:
            return "NOT_CURRENT_TURN"
        if verb == "coin" and self.coins[coin]:
            return "WRONG_GAME_STATE"
        return "COIN_NOT_SET" if verb == "next-turn" and None in self.coins else None

    def move(self, name, verb, coin, side):
        if code := self.objection(name, verb, coin):
            self.heard.append((code, name))
            return
        if verb == "coin":
            self.coins = (self.coins[0], side) if coin else (side, self.coins[1])
            self.losses[name] += self.coins == TWO_HEADS
        else:
            if verb == "next-turn":
                self.apply_tails()
            self.pass_turn()
        self.step()

    def go(self, name):
        self.dropped_at[name] = self.now
        if name != self.turn:
            return [("PLAYER_DISCONNECTED", name)]
        self.apply_tails()
        self.pass_turn()
        return [("TURN_SKIPPED", name), ("PLAYER_DISCONNECTED", name)]

    def resume(self, name):
        self.dropped_at.pop(name, None)
        self.turn = self.turn or name
        self.step()

    def give_up(self, name, events=()):
        self.order.remove(name)
        del self.dropped_at[name]
        if name == PRESIDENT:
            self.ending, events = "president-left", [("PRESIDENT_LEFT", name)]
        elif len(self.order) < 2:
            self.ending, events = "insufficient-players", [("INSUFFICIENT_PLAYERS", name)]
        self.step(*events)

    def tick(self):
        self.now += 1
        if self.turn:
            self.time_left -= 1
            self.turn_left -= 1
        if self.turn and self.phase == "GAME_PLAYING":
            if self.time_left == 0:
                self.apply_tails()
                self.coins = TWO_HEADS
                self.losses[self.turn] += 1
                self.step(("GAME_TIME_EXPIRED", self.turn))
            elif self.turn_limit and self.turn_left == 0:
                events = ("TURN_SKIPPED", self.turn), ("PLAYER_TIMEOUT", self.turn)
                self.apply_tails()
                self.pass_turn()
                self.step(*events)
        for name in NAMES:
            if not self.ending and self.dropped_at.get(name) == self.now - GRACE:
                self.give_up(name)


class Table(RuleBasedStateMachine):
    def __init__(self, broker, seen):
        super().__init__()
        self.broker, self.seen, self.connections, self.early = broker, seen, [], []

    def connect(self, name):
        self.connections.append(Player(TcpWire(self.broker.tcp_port), name))
        return self.connections[-1]

    def teardown(self):
        for player in self.connections:
            player.wire.close()

    @initialize(turn_limit=st.sampled_from([0, TURN]))
    def sit_down(self, turn_limit):
        self.model = Model(turn_limit)
        self.players = {name: self.connect(name) for name in NAMES}
        president = self.players[PRESIDENT]
        president.create(options={"turnSeconds": turn_limit})
        for name in GUESTS:
            self.players[name].join(president.code)
        president.do("start-game")
        self.version = president.do("start-playing", force=True)["version"]
        self.screen = self.connect("screen").watch(president.session_id)

    @precondition(lambda self: self.model.ending)
    @rule(turn_limit=st.sampled_from([0, TURN]))
    def play_again(self, turn_limit):
        self.sit_down(turn_limit)

    def someone_is_playing(self):
        return self.model.turn and not self.model.ending

    @precondition(someone_is_playing)
    @rule(
        data=st.data(),
        verb=st.sampled_from(["coin", "next-turn", "skip-turn", "continue-lee-soon-sin"]),
        coin=st.sampled_from([0, 1]),
        side=st.sampled_from(["head", "tail"]),
    )
    def any_move(self, data, verb, coin, side):
        self.move(data.draw(st.sampled_from([self.model.turn, *self.model.present])), verb, coin, side)

    @precondition(someone_is_playing)
    @rule(sides=st.tuples(*[st.sampled_from(["tail", "head"])] * 2))
    def whole_turn(self, sides):
        name = self.model.turn
        self.move(name, "coin", 0, sides[0])
        self.move(name, "coin", 1, sides[1])
        self.move(name, "next-turn", 0, None)

    def move(self, name, verb, coin, side):
        self.players[name].command(verb, coinType=("first", "second")[coin], state=side)
        self.model.move(name, verb, coin, side)

    @precondition(someone_is_playing)
    @rule(data=st.data(), for_good=st.sampled_from([False, False, False, True]))
    def go(self, data, for_good):
        name = data.draw(st.sampled_from([self.model.turn, *self.model.present]))
        events = self.model.go(name)
        if for_good:
            self.players[name].do("leave")
            self.model.give_up(name, events)
        else:
            self.players[name].wire.close()
            self.early.append(self.screen.wire.frame().json)  # a drop has no receipt to wait for
            self.model.step(*events)

    @precondition(lambda self: not self.model.ending)
    @rule(data=st.data())
    def resume(self, data):
        name = data.draw(st.sampled_from([*self.model.dropped_at, *self.model.order]))
        token, self.players[name] = self.players[name].token, self.connect(name)
        self.players[name].resume(token)
        self.model.resume(name)

    @precondition(lambda self: not self.model.ending)
    @rule(seconds=st.sampled_from([10, 130, 250, 590]))
    def wait(self, seconds):
        self.broker.advance(seconds)
        for _ in range(seconds):
            self.model.tick()

    @invariant()
    def the_screen_hears_and_sees_what_the_model_says(self):
        model = self.model
        *heard, state = *self.early, *self.screen.command("get-state")
        assert gist(heard) == model.heard
        self.seen.update(each[0] if isinstance(each, tuple) else each for each in model.heard)
        self.version += sum("version" in each for each in heard)
        self.early, model.heard = [], []
        assert (state["version"], state["gameState"]) == (self.version, model.phase)
        assert (ids(state["members"]), state["board"]["losses"]) == (model.order, +model.losses)
        if model.ending:
            assert state["result"]["reason"] == model.ending
            return
        assert (ids(state["players"]), current(state), coins(state)) == (
            model.present,
            model.turn,
            model.coins,
        )
        assert state["isClockWise"] == (model.direction == 1)
        assert state["remainingMs"] == max(0, model.time_left) * 1000
        if state["players"]:
            assert state["players"][state["currentPlayerIndex"]] == state["currentPlayer"]
        self.seen.update(["nobody"] * (not model.turn) + ["reversed"] * (model.direction < 0))


@pytest.mark.turtleship(tcp_port=0, grace_seconds=GRACE)
def test_turns_follow_the_rules_whatever_happens(broker):
    seen = Counter()
    run_state_machine_as_test(
        lambda: Table(broker, seen),
        settings=settings(
            max_examples=50,
            stateful_step_count=50,
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert seen.keys() >= {
        *("nobody", "reversed", "LEE_SOON_SIN", "NOT_CURRENT_TURN", "TURN_SKIPPED"),
        *("PLAYER_TIMEOUT", "GAME_TIME_EXPIRED", "PRESIDENT_LEFT"),
    }
