"""Lee Soon Sin, the coin game: its words, its commands and its view."""

from collections.abc import Iterator
from typing import Any

from rich.cells import set_cell_size
from rich.text import Text

from client.console.games.view import GameView
from client.console.messages import COMMANDS, PHRASES, SHARED, UserCommand, UserError, clock, common
from client.console.ui.layout import lines
from client.console.ui.typed import look_up
from game import GameStateDto, Phase, Result
from game.wire.dto import CoinState

TEXT = PHRASES["coins"]
COMMAND = COMMANDS["coins"]
SIDES = PHRASES["coin-sides"]
PLACES = PHRASES["coin-places"]


VERBS = {
    COMMAND.REGISTER: "register-order",
    COMMAND.NEXT: "next-turn",
    COMMAND.SKIP: "skip-turn",
    COMMAND.CONTINUE: "continue-lee-soon-sin",
}
COIN_WORDS = {word: value for value, phrase in (PLACES | SIDES).items() for word in phrase}
COIN_WORDS |= {"1": "first", "2": "second", "heads": "head", "tails": "tail", "앞": "head", "뒤": "tail"}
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

    commands = tuple(COMMAND.values())

    @property
    def _board(self) -> dict[str, Any]:
        return self.state.board or {}

    async def move(self, command: UserCommand, arguments: str) -> None:
        if command is COMMAND.TOSS:
            await self._toss()
        elif command is COMMAND.COIN:
            await self._report_coins([look_up(word, COIN_WORDS) or word for word in arguments.split()])
        elif command is COMMAND.PLAY:
            if arguments and not look_up(arguments, dict.fromkeys(TEXT.FORCE, True)):
                raise UserError(TEXT.PLAY_USAGE())
            await self.send("start-playing", force=bool(arguments))
        else:
            await self.send(VERBS[command])

    async def start_at_once(self) -> None:
        await super().start_at_once()
        await self.send("register-order")
        await self.send("start-playing", force=True)

    async def _report_coins(self, words: list[str]) -> None:
        if len(words) != 2:
            raise UserError(TEXT.COIN_USAGE())
        both = all(word in SIDES for word in words)
        for coin, side in zip(PLACES, words, strict=True) if both else [words]:
            await self.send("coin", coinType=coin, state=side)

    async def _toss(self) -> None:
        """Whichever coins are not down. The broker is always asked, since our state may be behind."""
        state = self.state
        while True:
            only_first_is_down = state.first_coin_state and not state.second_coin_state
            state = await self.send("coin", coinType="second" if only_first_is_down else "first")
            if all(coins_of(state)) or not state.is_my_turn:
                return

    def moves_now(self) -> list[UserCommand | str]:
        state = self.state
        moves: list[UserCommand | str] = []
        if state.game_state is Phase.ORDER_REGISTER:
            moves += [COMMAND.REGISTER] * (self.user_id in self._unregistered())
            moves += [COMMAND.PLAY] * state.is_president
        elif state.game_state is Phase.LEE_SOON_SIN:
            moves += [COMMAND.CONTINUE] * (state.is_my_turn or state.is_president)
        elif state.is_my_turn:
            moves += self._turn_moves()
        return [*moves, SHARED.END] if state.is_president else moves

    def _turn_moves(self) -> list[UserCommand | str]:
        first, second = coins_of(self.state)
        if first and second:
            return [COMMAND.NEXT]
        if self._board.get("serverCoins"):
            return [COMMAND.TOSS] if first or second else [COMMAND.TOSS, COMMAND.SKIP]
        coin = PLACES["second" if first else "first"]()
        sides = "|".join(side() for side in SIDES.values())
        return [f"{COMMAND.COIN.name()} {coin} {sides}", COMMAND.TOSS, COMMAND.SKIP]

    def default_move(self) -> UserCommand | None:
        """Never one that cuts another person short, or tosses in place of a real coin."""
        first = next(iter(self.moves_now()), None)
        is_too_soon = first is COMMAND.PLAY and self._unregistered()
        if is_too_soon or (first is COMMAND.CONTINUE and not self.state.is_my_turn):
            return None
        return first if isinstance(first, UserCommand) and first is not SHARED.END else None

    def describe_step(self, before: GameStateDto) -> Iterator[Text]:
        state = self.state
        if state.result:
            return
        if before.game_state is Phase.ORDER_REGISTER and state.game_state is Phase.GAME_PLAYING:
            yield Text(common.STARTED(), "bold")
        first, second = coins_of(state)
        if first and second and not all(coins_of(before)) and not self._board.get("timeExpired"):
            sides = {"first": SIDES[first](), "second": SIDES[second]()}
            yield Text(TEXT.TOSSED(name=self._current_name(), **sides))
        if self.screen.live and Phase.LEE_SOON_SIN is state.game_state is not before.game_state:
            yield Text(TEXT.PAYS(name=self._current_name()), "bold")  # the panel will not keep it
        if state.is_clockwise != before.is_clockwise:
            yield Text(TEXT.REVERSED(direction=self._direction()), "yellow")

    def draw(self) -> Text:
        if self.state.game_state is Phase.ORDER_REGISTER:
            return self._draw_ordering()
        if self.state.game_state is Phase.LEE_SOON_SIN:
            return self._draw_forfeit()
        turn_ms = self._board.get("turnRemainingMs")
        turn_left = "" if turn_ms is None else f" ({self.time_left(turn_ms)})"
        away = [member.user_id for member in self.state.members if not member.connected]
        return lines(
            Text.assemble(self.title(), " · ", self._countdown()),
            Text.assemble(caption(TEXT.ORDER()), self._turn_order(), (f"  ({self._direction()})", "dim")),
            *([Text(f"  {TEXT.AWAY(names=self.roster.names(away))}", "dim")] if away else []),
            Text.assemble(caption(TEXT.COINS()), Text(" ").join(map(draw_coin, coins_of(self.state)))),
            Text.assemble(self._whose_turn(), (turn_left, "dim")),
        )

    def ending(self, result: Result) -> Iterator[Text]:
        """Someone who has gone is listed only if they paid a forfeit, since they may never have played."""
        losses = {member.user_id: 0 for member in self.state.members} | self._board.get("losses", {})
        yield Text(TEXT.TALLY(), "bold cyan")
        for user_id in sorted(losses, key=lambda user_id: -losses[user_id]):
            yield Text.assemble((f"{losses[user_id]:3}  ", "bold"), self.roster.label(user_id))

    def _draw_ordering(self) -> Text:
        names = [self.roster.label(player.user_id) for player in self.state.players]
        places = [f"  {number}. {name}" for number, name in enumerate(names, 1)]
        late = self._unregistered()
        status = TEXT.NOT_REGISTERED(names=self.roster.names(late)) if late else TEXT.ALL_REGISTERED()
        return lines(self.title(TEXT.ORDERING()), *places, status)

    def _draw_forfeit(self) -> Text:
        cause = TEXT.OUT_OF_TIME if self._board.get("timeExpired") else TEXT.TWO_HEADS
        forfeit = self._board.get("forfeit")
        beside = (
            Text(),
            Text(f" {TEXT.BANNER()} ", "bold white on red"),
            Text(cause()),
            Text(TEXT.PAYS(name=self._current_name()), "bold"),
            Text(TEXT.FORFEIT(forfeit=forfeit) if forfeit else "", "bold yellow"),
            Text("" if self.state.current_player else TEXT.AWAY(names=self._current_name()), "dim"),
        )
        rows = zip(TURTLE_SHIP, beside, strict=True)
        return lines(*(Text.assemble((ship, "yellow"), text) for ship, text in rows))

    def _countdown(self) -> Text:
        remaining_ms = self.state.remaining_ms or 0
        # The clock waits while nobody is connected.
        seconds = self.seconds_left(remaining_ms) if self.state.current_player else remaining_ms // 1000
        return Text(common.TIME_LEFT(time=clock(seconds)), "red" * (seconds < LAST_MINUTE))

    def _turn_order(self) -> Text:
        return Text(" → " if self.state.is_clockwise else " ← ").join(
            Text(f"[{self.roster.label(player.user_id)}]", "bold yellow")
            if player == self.state.current_player
            else Text(self.roster.label(player.user_id))
            for player in self.state.players
        )

    def _whose_turn(self) -> Text:
        if self.state.is_my_turn:
            return Text(common.YOUR_TURN(), "bold yellow")
        if self.state.current_player:
            return Text(common.THEIR_TURN(name=self._current_name()))
        return Text("" if self.state.paused else TEXT.NOBODYS_TURN())

    def _current_name(self) -> str:
        current = self.state.current_player
        return self.roster.name(current.user_id if current else self._board.get("loserId"))

    def _direction(self) -> str:
        return TEXT.CLOCKWISE() if self.state.is_clockwise else TEXT.ANTICLOCKWISE()

    def _unregistered(self) -> list[str]:
        placed = {player.user_id for player in self.state.players}
        return [each.user_id for each in self.state.members if each.connected and each.user_id not in placed]


def coins_of(state: GameStateDto) -> tuple[CoinState | None, CoinState | None]:
    return state.first_coin_state, state.second_coin_state


def draw_coin(side: CoinState | None) -> Text:
    return Text(f"( {SIDES[side]()} )", COIN_STYLES[side]) if side else Text("(  --  )", "dim")


def caption(word: str) -> Text:
    return Text(f"  {set_cell_size(word, 7)}", "dim")
