"""Lee Soon Sin, the coin game: its words, its commands and its view."""

from collections.abc import Iterator
from typing import Any

from rich.cells import set_cell_size
from rich.text import Text

from client.console.games.view import GameView
from client.console.messages import Phrase, UserCommand, UserError, clock, common
from client.console.messages.commands import END
from client.console.ui.layout import lines
from client.console.ui.typed import look_up
from game import GameStateDto, Phase, Result
from game.wire.dto import CoinState

SIDES = {"head": Phrase("head", "앞면"), "tail": Phrase("tail", "뒷면")}
PLACES = {"first": Phrase("first", "첫째"), "second": Phrase("second", "둘째")}
FORCE = Phrase("force", "강제")

ORDERING = Phrase("Choosing the order", "순서 등록")
ORDER = Phrase("Order", "순서")
NOT_REGISTERED = Phrase("Not registered yet: {names}", "아직 등록하지 않음: {names}")
ALL_REGISTERED = Phrase("Everyone has a place.", "모두 순서를 등록했습니다.")
CLOCKWISE = Phrase("clockwise", "시계 방향")
ANTICLOCKWISE = Phrase("counter-clockwise", "반시계 방향")
COINS = Phrase("Coins", "동전")
AWAY = Phrase("Away: {names}", "자리 비움: {names}")
NOBODYS_TURN = Phrase("Nobody is at the table.", "자리에 아무도 없습니다.")
TOSSED = Phrase("{name} tossed {first} and {second}.", "{name} 님의 동전: {first}, {second}")
REVERSED = Phrase("Two tails: the direction turns {direction}.", "뒷면 두 개! 이제 {direction}으로 돕니다.")

BANNER = Phrase("LEE SOON SIN!", "이순신!")
TWO_HEADS = Phrase("Two heads.", "앞면이 두 개 나왔습니다.")
OUT_OF_TIME = Phrase("The time ran out.", "시간이 다 되었습니다.")
PAYS = Phrase("{name} pays the forfeit.", "{name} 님이 벌칙을 받습니다.")
FORFEIT = Phrase("Forfeit: {forfeit}", "벌칙: {forfeit}")
TALLY = Phrase("Forfeits", "벌칙 횟수")

COIN_USAGE = Phrase("Name a coin and its side: coin first head", "동전과 면을 입력하세요: 동전 첫째 앞면")
PLAY_USAGE = Phrase("Type 'play' or 'play force'.", "'진행' 또는 '진행 강제'를 입력하세요.")

REGISTER = UserCommand(
    Phrase("register", "등록"), Phrase("take the next place in the order", "다음 순서에 등록합니다")
)
PLAY = UserCommand(
    Phrase("play", "진행"),
    Phrase(
        "begin play; 'play force' waits for nobody (president)",
        "첫 차례를 시작합니다. '진행 강제'는 기다리지 않습니다 (방장)",
    ),
    "",
    ("플레이",),
)
TOSS = UserCommand(Phrase("toss", "던지기"), Phrase("toss both coins", "동전 두 개를 던집니다"))
COIN = UserCommand(
    Phrase("coin", "동전"),
    Phrase(
        "report a real coin, or both: coin head tail",
        "진짜 동전의 결과를 입력합니다. 둘 다 입력하려면: 동전 앞 뒤",
    ),
    Phrase("first head", "첫째 앞면"),
)
NEXT = UserCommand(
    Phrase("next", "다음"),
    Phrase("pass the coins on; two tails reverse", "차례를 넘깁니다. 뒷면 두 개면 방향이 바뀝니다"),
)
SKIP = UserCommand(
    Phrase("skip", "건너뛰기"),
    Phrase("pass without tossing", "던지지 않고 차례를 넘깁니다"),
    aliases=("패스",),
)
CONTINUE = UserCommand(
    Phrase("continue", "계속"),
    Phrase("play on after a forfeit (loser or president)", "벌칙 뒤에 계속합니다 (당첨자, 방장)"),
)

VERBS = {REGISTER: "register-order", NEXT: "next-turn", SKIP: "skip-turn", CONTINUE: "continue-lee-soon-sin"}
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

    commands = (REGISTER, PLAY, TOSS, COIN, NEXT, SKIP, CONTINUE)

    @property
    def _board(self) -> dict[str, Any]:
        return self.state.board or {}

    async def move(self, command: UserCommand, arguments: str) -> None:
        if command is TOSS:
            await self._toss()
        elif command is COIN:
            await self._report_coins([look_up(word, COIN_WORDS) or word for word in arguments.split()])
        elif command is PLAY:
            if arguments and not look_up(arguments, dict.fromkeys(FORCE, True)):
                raise UserError(PLAY_USAGE())
            await self.send("start-playing", force=bool(arguments))
        else:
            await self.send(VERBS[command])

    async def start_at_once(self) -> None:
        await super().start_at_once()
        await self.send("register-order")
        await self.send("start-playing", force=True)

    async def _report_coins(self, words: list[str]) -> None:
        if len(words) != 2:
            raise UserError(COIN_USAGE())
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
            moves += [REGISTER] * (self.user_id in self._unregistered()) + [PLAY] * state.is_president
        elif state.game_state is Phase.LEE_SOON_SIN:
            moves += [CONTINUE] * (state.is_my_turn or state.is_president)
        elif state.is_my_turn:
            moves += self._turn_moves()
        return [*moves, END] if state.is_president else moves

    def _turn_moves(self) -> list[UserCommand | str]:
        first, second = coins_of(self.state)
        if first and second:
            return [NEXT]
        if self._board.get("serverCoins"):
            return [TOSS] if first or second else [TOSS, SKIP]
        coin = PLACES["second" if first else "first"]()
        return [f"{COIN.name()} {coin} {'|'.join(side() for side in SIDES.values())}", TOSS, SKIP]

    def default_move(self) -> UserCommand | None:
        """Never one that cuts another person short, or tosses in place of a real coin."""
        first = next(iter(self.moves_now()), None)
        if (first is PLAY and self._unregistered()) or (first is CONTINUE and not self.state.is_my_turn):
            return None
        return first if isinstance(first, UserCommand) and first is not END else None

    def describe_step(self, before: GameStateDto) -> Iterator[Text]:
        state = self.state
        if state.result:
            return
        if before.game_state is Phase.ORDER_REGISTER and state.game_state is Phase.GAME_PLAYING:
            yield Text(common.STARTED(), "bold")
        first, second = coins_of(state)
        if first and second and not all(coins_of(before)) and not self._board.get("timeExpired"):
            sides = {"first": SIDES[first](), "second": SIDES[second]()}
            yield Text(TOSSED(name=self._current_name(), **sides))
        if self.screen.live and Phase.LEE_SOON_SIN is state.game_state is not before.game_state:
            yield Text(PAYS(name=self._current_name()), "bold")  # the panel will not keep it
        if state.is_clockwise != before.is_clockwise:
            yield Text(REVERSED(direction=self._direction()), "yellow")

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
            Text.assemble(caption(ORDER()), self._turn_order(), (f"  ({self._direction()})", "dim")),
            *([Text(f"  {AWAY(names=self.roster.names(away))}", "dim")] if away else []),
            Text.assemble(caption(COINS()), Text(" ").join(map(draw_coin, coins_of(self.state)))),
            Text.assemble(self._whose_turn(), (turn_left, "dim")),
        )

    def ending(self, result: Result) -> Iterator[Text]:
        """Someone who has gone is listed only if they paid a forfeit, since they may never have played."""
        losses = {member.user_id: 0 for member in self.state.members} | self._board.get("losses", {})
        yield Text(TALLY(), "bold cyan")
        for user_id in sorted(losses, key=lambda user_id: -losses[user_id]):
            yield Text.assemble((f"{losses[user_id]:3}  ", "bold"), self.roster.label(user_id))

    def _draw_ordering(self) -> Text:
        names = [self.roster.label(player.user_id) for player in self.state.players]
        places = [f"  {number}. {name}" for number, name in enumerate(names, 1)]
        late = self._unregistered()
        status = NOT_REGISTERED(names=self.roster.names(late)) if late else ALL_REGISTERED()
        return lines(self.title(ORDERING()), *places, status)

    def _draw_forfeit(self) -> Text:
        cause = OUT_OF_TIME if self._board.get("timeExpired") else TWO_HEADS
        forfeit = self._board.get("forfeit")
        beside = (
            Text(),
            Text(f" {BANNER()} ", "bold white on red"),
            Text(cause()),
            Text(PAYS(name=self._current_name()), "bold"),
            Text(FORFEIT(forfeit=forfeit) if forfeit else "", "bold yellow"),
            Text("" if self.state.current_player else AWAY(names=self._current_name()), "dim"),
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
        return Text("" if self.state.paused else NOBODYS_TURN())

    def _current_name(self) -> str:
        current = self.state.current_player
        return self.roster.name(current.user_id if current else self._board.get("loserId"))

    def _direction(self) -> str:
        return CLOCKWISE() if self.state.is_clockwise else ANTICLOCKWISE()

    def _unregistered(self) -> list[str]:
        placed = {player.user_id for player in self.state.players}
        return [each.user_id for each in self.state.members if each.connected and each.user_id not in placed]


def coins_of(state: GameStateDto) -> tuple[CoinState | None, CoinState | None]:
    return state.first_coin_state, state.second_coin_state


def draw_coin(side: CoinState | None) -> Text:
    return Text(f"( {SIDES[side]()} )", COIN_STYLES[side]) if side else Text("(  --  )", "dim")


def caption(word: str) -> Text:
    return Text(f"  {set_cell_size(word, 7)}", "dim")
