"""The coin game on a broker."""

import math
import time
from collections.abc import Iterator
from typing import Any

from rich.cells import set_cell_size
from rich.text import Text

from client import Seat
from client.console.games.lee_soon_sin import messages
from client.console.games.view import GameView
from client.console.messages import common
from client.console.messages.phrase import UserError, clock
from client.console.ui.layout import lines
from client.console.ui.prompts import normalize
from client.console.ui.screen import Screen
from game.dto import CoinState, GameStateDto, Phase, Result

VERBS = {
    "register": "register-order",
    "play": "start-playing",
    "next": "next-turn",
    "skip": "skip-turn",
    "continue": "continue-lee-soon-sin",
}
SYNONYMS = {"1": "first", "2": "second", "heads": "head", "tails": "tail", "앞면": "head", "뒷면": "tail"}
COIN_STYLES = {"head": "bold black on yellow", "tail": "bold black on white"}
LAST_MINUTE = 60

TURTLE_SHIP = (
    r"         |>    |>        ",
    r"  __    _|_____|__       ",
    r" <_ \  /^^^^^^^^^^\      ",
    r"   \ \/_o__o__o__o_\_/|  ",
    r"    \________________/   ",
    r"  ~~~~~/~~/~~/~~/~~~~~~  ",
)


class CoinView(GameView):
    """Shows a coin game, and turns typed commands into its moves."""

    commands = messages.HELP

    def __init__(self, screen: Screen, seat: Seat, ascii_only: bool) -> None:
        super().__init__(screen, seat, ascii_only)
        self._state_came_at = time.monotonic()

    @property
    def _board(self) -> dict[str, Any]:
        return self.state.board or {}

    async def move(self, typed: str) -> None:
        match [SYNONYMS.get(word, word) for word in normalize(typed).split()]:
            case [word] if word in VERBS:
                await self.seat.send(VERBS[word])
            case ["play", "force"]:
                await self.seat.send("start-playing", force=True)
            case ["toss"]:
                await self._toss()
            case ["coin", coin, side]:
                await self.seat.send("coin", coinType=coin, state=side)
            case ["coin", *_]:
                raise UserError(messages.COIN_USAGE())
            case _:
                raise UserError(common.UNKNOWN_COMMAND(word=typed))

    async def _toss(self) -> None:
        """Whichever coins are not down. The broker is always asked, since our state may be behind."""
        state = self.seat.state
        while True:
            only_first_is_down = state.first_coin_state and not state.second_coin_state
            state = await self.seat.send("coin", coinType="second" if only_first_is_down else "first")
            if all(coins_of(state)) or not state.is_my_turn:
                return

    def moves_now(self) -> list[str]:
        state = self.state
        if state.game_state is Phase.ORDER_REGISTER:
            moves = ["register"] * (self.seat.user_id in self._unregistered()) + ["play"] * state.is_president
        elif state.game_state is Phase.LEE_SOON_SIN:
            moves = ["continue"] * (state.is_my_turn or state.is_president)
        else:
            moves = self._turn_moves() if state.is_my_turn else []
        return moves + ["end"] * state.is_president

    def _turn_moves(self) -> list[str]:
        first, second = coins_of(self.state)
        if first and second:
            return ["next"]
        if self._board.get("serverCoins"):
            return ["toss"] if first or second else ["toss", "skip"]
        return [f"coin {'second' if first else 'first'} head|tail", "toss", "skip"]

    def update(self, state: GameStateDto) -> list[Text]:
        self._state_came_at = time.monotonic()
        return super().update(state)

    def describe_step(self, before: GameStateDto) -> Iterator[Text]:
        state = self.state
        if state.result:
            return
        if before.game_state is Phase.ORDER_REGISTER and state.game_state is Phase.GAME_PLAYING:
            yield Text(common.STARTED(), "bold")
        first, second = coins_of(state)
        if first and second and not all(coins_of(before)) and not self._board.get("timeExpired"):
            sides = {"first": messages.SIDES[first](), "second": messages.SIDES[second]()}
            yield Text(messages.TOSSED(name=self._current_name(), **sides))
        if state.is_clockwise != before.is_clockwise:
            yield Text(messages.REVERSED(direction=self._direction()), "yellow")

    def draw(self) -> Text:
        if self.state.game_state is Phase.ORDER_REGISTER:
            return self._draw_ordering()
        if self.state.game_state is Phase.LEE_SOON_SIN:
            return self._draw_forfeit()
        away = [member.user_id for member in self.state.members if not member.connected]
        return lines(
            Text.assemble(self.title(), " · ", self._countdown()),
            Text.assemble(caption(messages.ORDER()), self._turn_order(), (f"  ({self._direction()})", "dim")),
            *([Text(f"  {messages.AWAY(names=self.names(away))}", "dim")] if away else []),
            Text.assemble(caption(messages.COINS()), Text(" ").join(map(draw_coin, coins_of(self.state)))),
            Text.assemble(self._whose_turn(), (self._turn_countdown(), "dim")),
        )

    def ending(self, result: Result) -> Iterator[Text]:
        losses = dict.fromkeys((member.user_id for member in self.state.members), 0)
        losses |= self._board.get("losses", {})
        yield Text(messages.TALLY(), "bold cyan")
        for user_id in sorted(losses, key=lambda user_id: -losses[user_id]):
            yield Text.assemble((f"{losses[user_id]:3}  ", "bold"), self.label(user_id))

    def _draw_ordering(self) -> Text:
        places = (f"  {n}. {self.label(player.user_id)}" for n, player in enumerate(self.state.players, 1))
        late = self._unregistered()
        status = messages.NOT_REGISTERED(names=self.names(late)) if late else messages.ALL_REGISTERED()
        return lines(self.title(messages.ORDERING()), *places, status)

    def _draw_forfeit(self) -> Text:
        cause = messages.OUT_OF_TIME if self._board.get("timeExpired") else messages.TWO_HEADS
        forfeit = self._board.get("forfeit")
        beside = (
            Text(),
            Text(f" {messages.BANNER()} ", "bold white on red"),
            Text(cause()),
            Text(messages.PAYS(name=self._current_name()), "bold"),
            Text(messages.FORFEIT(forfeit=forfeit) if forfeit else "", "bold yellow"),
            Text(),
        )
        rows = zip(TURTLE_SHIP, beside, strict=True)
        return lines(*(Text.assemble((ship, "yellow"), text) for ship, text in rows))

    def _countdown(self) -> Text:
        seconds = (self.state.remaining_ms or 0) / 1000
        if self.state.current_player:  # the clock waits while nobody is at the table
            seconds -= time.monotonic() - self._state_came_at
        return Text(messages.TIME_LEFT(time=clock(math.ceil(seconds))), "red" * (seconds < LAST_MINUTE))

    def _turn_countdown(self) -> str:
        if (remaining_ms := self._board.get("turnRemainingMs")) is None:
            return ""
        seconds = remaining_ms / 1000 - (time.monotonic() - self._state_came_at)
        return f" ({messages.TIME_LEFT(time=clock(math.ceil(seconds)))})"

    def _turn_order(self) -> Text:
        return Text(" → " if self.state.is_clockwise else " ← ").join(
            Text(f"[{self.label(player.user_id)}]", "bold yellow")
            if player == self.state.current_player
            else Text(self.label(player.user_id))
            for player in self.state.players
        )

    def _whose_turn(self) -> Text:
        if self.state.is_my_turn:
            return Text(messages.YOUR_TURN(), "bold yellow")
        if self.state.current_player:
            return Text(common.THEIR_TURN(name=self._current_name()))
        return Text(messages.NOBODYS_TURN())

    def _current_name(self) -> str:
        return self.name(self.state.current_player.user_id if self.state.current_player else None)

    def _direction(self) -> str:
        return messages.CLOCKWISE() if self.state.is_clockwise else messages.ANTICLOCKWISE()

    def _unregistered(self) -> list[str]:
        placed = {player.user_id for player in self.state.players}
        return [each.user_id for each in self.state.members if each.connected and each.user_id not in placed]


def coins_of(state: GameStateDto) -> tuple[CoinState | None, CoinState | None]:
    return state.first_coin_state, state.second_coin_state


def draw_coin(side: CoinState | None) -> Text:
    return Text(f"( {messages.SIDES[side]()} )", COIN_STYLES[side]) if side else Text("(  --  )", "dim")


def caption(word: str) -> Text:
    return Text(f"  {set_cell_size(word, 7)}", "dim")
