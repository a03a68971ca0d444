"""Lee Soon Sin: toss two coins in turn. Two heads, and the thrower pays the forfeit."""

from random import Random
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from game.rules.contract import Event, Game, Move, NoFields, Outcome, Room, View
from game.wire.dto import Coins, CoinState, GameStateDto, Phase
from game.wire.errors import ErrorType, Refusal
from game.wire.text import clean_optional_text

SIDES: tuple[CoinState, CoinState] = ("head", "tail")
COINS = ("first", "second")
UNTOSSED = (None, None)
TWO_HEADS: tuple[CoinState, CoinState] = ("head", "head")
TWO_TAILS = ("tail", "tail")
SHORTEST_TURN_MS = 100


class Options(Struct, frozen=True, rename="camel"):
    """The options of `lee-soon-sin`."""

    forfeit: str | None = None
    server_coins: bool = False
    turn_seconds: Annotated[float, Meta(ge=0, le=86_400)] = 0


class StartPlaying(Struct, frozen=True):
    """The body of `start-playing`."""

    force: bool = False


class Toss(Struct, frozen=True, rename="camel"):
    """The body of `coin`."""

    # Plain strings, since a wrong word has its own error code, checked after the turn.
    coin_type: Annotated[str, Meta(description="`first` or `second`")]
    state: Annotated[str, Meta(description="`head` or `tail`; without it the broker tosses")] | None = None


class CoinBoard(Struct, frozen=True, rename="camel", omit_defaults=True):
    """What everyone sees, besides the coins and the order."""

    forfeit: str | None
    time_expired: bool
    losses: dict[str, int]
    server_coins: bool
    turn_remaining_ms: int | None
    loser_id: str | None = None  # in a forfeit, while its loser is not connected


class CoinTable(Struct, frozen=True):
    """The stored state."""

    options: Options
    phase: Phase = Phase.ORDER_REGISTER
    order: tuple[str, ...] = ()
    current: str | None = None
    clockwise: bool = True
    coins: Coins = UNTOSSED
    ends_at: int | None = None
    turn_began_at: int = 0  # while it is nobody's turn: when the last player went
    time_expired: bool = False
    losses: dict[str, int] = {}
    latecomers: tuple[str, ...] = ()  # joined during registration: they follow `order` once play begins


def register_order(table: CoinTable, room: Room, player: str, _: NoFields) -> CoinTable:
    if table.phase is not Phase.ORDER_REGISTER:
        raise Refusal(ErrorType.WRONG_GAME_STATE, "The order is already fixed.")
    if player in table.order + table.latecomers:
        raise Refusal(ErrorType.ALREADY_ORDERED, f"{room.name_of(player)} is already registered.")
    return replace(table, order=(*table.order, player))


def start_playing(table: CoinTable, room: Room, player: str, start: StartPlaying) -> CoinTable:
    if table.phase is not Phase.ORDER_REGISTER:
        raise Refusal(ErrorType.GAME_IN_PROGRESS, "Play has already started.")
    unplaced = [member for member in room.members if member.user_id not in table.order + table.latecomers]
    if not start.force and (awaited := [member.name for member in unplaced if member.connected]):
        raise Refusal(ErrorType.ORDER_NOT_REGISTERED, f"Not registered yet: {', '.join(awaited)}.")
    if len(room.present) < LeeSoonSin.min_players:
        raise Refusal(ErrorType.INSUFFICIENT_PLAYERS, "At least two connected players are needed.")
    order = (*table.order, *(member.user_id for member in unplaced), *table.latecomers)
    first = next(seat for seat in order if seat in room.present)
    return begin_turn(
        replace(table, order=order, latecomers=(), ends_at=room.now + room.game_ms), room, first
    )


def set_coin(table: CoinTable, room: Room, player: str, toss: Toss) -> CoinTable:
    require_turn(table, room, player)
    coin = toss.coin_type.strip().lower()
    if coin not in COINS:
        raise Refusal(ErrorType.INVALID_COIN_TYPE, "`coinType` is `first` or `second`.")
    side = called_side(table, toss.state)
    first, second = table.coins
    if first if coin == "first" else second:
        raise Refusal(ErrorType.WRONG_GAME_STATE, f"The {coin} coin has already been tossed.")
    side = side or room.random.choice(SIDES)
    coins = (side, second) if coin == "first" else (first, side)
    return pay_forfeit(table, player) if coins == TWO_HEADS else replace(table, coins=coins)


def next_turn(table: CoinTable, room: Room, player: str, _: NoFields) -> CoinTable:
    require_turn(table, room, player)
    if not all(table.coins):
        raise Refusal(ErrorType.COIN_NOT_SET, "Toss both coins before passing the turn.")
    return pass_turn(apply_tails(table), room, player)


def skip_turn(table: CoinTable, room: Room, player: str, _: NoFields) -> CoinTable:
    require_turn(table, room, player)
    if table.options.server_coins and table.coins != UNTOSSED:
        raise Refusal(ErrorType.WRONG_GAME_STATE, "One coin has been tossed: toss the other.")
    return pass_turn(table, room, player)


def continue_game(table: CoinTable, room: Room, player: str, _: NoFields) -> CoinTable:
    if table.phase is not Phase.LEE_SOON_SIN or table.current is None:
        raise Refusal(ErrorType.NOT_LEE_SOON_SIN_STATE, "Nobody is paying a forfeit.")
    if player not in (room.president, table.current):
        raise Refusal(ErrorType.NOT_PRESIDENT, "Only the president or the loser can continue.")
    return pass_turn(table, room, table.current)


def require_turn(table: CoinTable, room: Room, player: str) -> None:
    if table.phase is not Phase.GAME_PLAYING:
        if table.phase is Phase.LEE_SOON_SIN:
            raise Refusal(ErrorType.WRONG_GAME_STATE, "Continue from the forfeit first.")
        raise Refusal(ErrorType.GAME_NOT_STARTED, "Play has not started.")
    if player != table.current:
        raise Refusal(ErrorType.NOT_CURRENT_TURN, f"It is {room.name_of(table.current or 'nobody')}'s turn.")


def called_side(table: CoinTable, word: str | None) -> CoinState | None:
    if word is None:
        return None
    if table.options.server_coins:
        raise Refusal(ErrorType.INVALID_COIN_STATE, "The broker tosses in this game: leave `state` out.")
    word = word.strip().lower()
    for side in SIDES:
        if word == side:
            return side
    raise Refusal(ErrorType.INVALID_COIN_STATE, "`state` is `head` or `tail`.")


def apply_tails(table: CoinTable) -> CoinTable:
    """Two tails reverse the order when their turn ends, even if the thrower is gone or out of time."""
    return replace(table, clockwise=not table.clockwise) if table.coins == TWO_TAILS else table


def pay_forfeit(table: CoinTable, loser: str) -> CoinTable:
    losses = table.losses | {loser: table.losses.get(loser, 0) + 1}
    return replace(table, phase=Phase.LEE_SOON_SIN, coins=TWO_HEADS, losses=losses)


def pass_turn(table: CoinTable, room: Room, player: str) -> CoinTable:
    """Give the turn to the next player present after this one, or to nobody."""
    if table.phase is Phase.LEE_SOON_SIN and room.now >= (table.ends_at or 0):
        table = replace(table, ends_at=room.now + room.game_ms)
    circle = table.order if table.clockwise else table.order[::-1]
    after = circle.index(player) + 1
    present = room.present
    for seat in circle[after:] + circle[:after]:
        if seat in present:
            return begin_turn(table, room, seat)
    return begin_turn(table, room, None)


def begin_turn(table: CoinTable, room: Room, player: str | None) -> CoinTable:
    return replace(
        table,
        phase=Phase.GAME_PLAYING,
        current=player,
        coins=UNTOSSED,
        turn_began_at=room.now,
        time_expired=False,
    )


def game_end(table: CoinTable, room: Room) -> int | None:
    """When the time is up. The clock stands still while nobody is at the table."""
    if table.ends_at is None or table.current is not None:
        return table.ends_at
    return table.ends_at + room.now - table.turn_began_at


def turn_end(table: CoinTable, room: Room) -> int | None:
    """When the current turn becomes too slow, at a table that times turns."""
    if not table.options.turn_seconds or table.phase is not Phase.GAME_PLAYING or table.current is None:
        return None
    turn_ms = max(SHORTEST_TURN_MS, round(table.options.turn_seconds * 1000))
    return max(table.turn_began_at, room.recovered_at) + turn_ms


def without(seats: tuple[str, ...], player: str) -> tuple[str, ...]:
    return tuple(seat for seat in seats if seat != player)


def turn_skipped(room: Room, player: str) -> Event:
    return Event(ErrorType.TURN_SKIPPED, f"{room.name_of(player)}'s turn was skipped.", player)


class LeeSoonSin(Game[CoinTable]):
    """The game `lee-soon-sin`."""

    title = {"en": "Lee Soon Sin", "ko": "이순신 게임"}
    summary = {
        "en": "Toss two coins in turn. Two heads, and you pay the forfeit.",
        "ko": "돌아가며 동전 두 개를 던집니다. 둘 다 앞면이면 벌칙!",
    }
    state_type = CoinTable
    board_type = CoinBoard
    options_type = Options
    max_players = 32
    public_refusals = True
    moves = {
        "register-order": Move(register_order),
        "start-playing": Move(start_playing, StartPlaying, president_only=True),
        "coin": Move(set_coin, Toss),
        "next-turn": Move(next_turn),
        "skip-turn": Move(skip_turn),
        "continue-lee-soon-sin": Move(continue_game, too_early=ErrorType.NOT_LEE_SOON_SIN_STATE),
    }

    def setup(self, options: Options) -> CoinTable:
        return CoinTable(replace(options, forfeit=clean_optional_text(options.forfeit, "forfeit", 200)))

    def view(self, state: CoinTable, room: Room) -> View:
        options, too_slow_at = state.options, turn_end(state, room)
        turn_left = None if too_slow_at is None else max(0, too_slow_at - room.now)
        loser = (
            state.current if state.phase is Phase.LEE_SOON_SIN and state.current not in room.present else None
        )
        return View(
            board=CoinBoard(
                options.forfeit, state.time_expired, state.losses, options.server_coins, turn_left, loser
            ),
            phase=state.phase,
            order=state.order + state.latecomers,
            current=state.current,
            clockwise=state.clockwise,
            coins=state.coins,
            ends_at=game_end(state, room),
        )

    def join(self, state: CoinTable, room: Room, user_id: str) -> CoinTable:
        if state.phase is Phase.ORDER_REGISTER:
            return replace(state, latecomers=(*state.latecomers, user_id))
        return self.resume(replace(state, order=(*state.order, user_id)), room, user_id)

    def drop(self, state: CoinTable, room: Room, user_id: str) -> CoinTable | Outcome[CoinTable]:
        if user_id != state.current or (state.phase is Phase.LEE_SOON_SIN and room.options.keep_seconds):
            return state
        return Outcome(pass_turn(apply_tails(state), room, user_id), (turn_skipped(room, user_id),))

    def resume(self, state: CoinTable, room: Room, user_id: str) -> CoinTable:
        if state.phase is not Phase.GAME_PLAYING or state.current is not None:
            return state
        return begin_turn(replace(state, ends_at=game_end(state, room)), room, user_id)

    def leave(self, state: CoinTable, room: Room, user_id: str) -> Outcome[CoinTable]:
        events: tuple[Event, ...] = ()
        if user_id == state.current:  # their forfeit outlasted the drop
            state, events = pass_turn(state, room, user_id), (turn_skipped(room, user_id),)
        order, latecomers = without(state.order, user_id), without(state.latecomers, user_id)
        return Outcome(replace(state, order=order, latecomers=latecomers), events)

    def abandon(self, state: CoinTable, room: Room) -> CoinTable:
        return replace(state, current=None)

    def deadline(self, state: CoinTable, room: Room) -> int | None:
        if state.phase is not Phase.GAME_PLAYING or state.current is None or state.ends_at is None:
            return None
        return min(state.ends_at, turn_end(state, room) or state.ends_at)

    def expire(self, state: CoinTable, room: Room) -> Outcome[CoinTable]:
        player, state = state.current, apply_tails(state)
        assert player is not None and state.ends_at is not None, "no deadline was armed"
        name = room.name_of(player)
        if room.now >= state.ends_at:
            expired = Event(ErrorType.GAME_TIME_EXPIRED, f"Time is up on {name}'s turn.", player)
            return Outcome(replace(pay_forfeit(state, player), time_expired=True), (expired,))
        too_slow = Event(ErrorType.PLAYER_TIMEOUT, f"{name} took too long.", player)
        return Outcome(pass_turn(state, room, player), (turn_skipped(room, player), too_slow))

    def bot_pause(self, view: GameStateDto, user_id: str) -> float | None:
        if view.game_state is Phase.ORDER_REGISTER:
            return None if any(player.user_id == user_id for player in view.players) else 0.6
        if not view.is_my_turn:
            return None
        return 4.0 if view.game_state is Phase.LEE_SOON_SIN else 1.0  # time to enjoy a bot's loss

    def bot_move(self, view: GameStateDto, user_id: str, random: Random) -> tuple[str, Struct]:
        if view.game_state is Phase.ORDER_REGISTER:
            return "register-order", NoFields()
        if view.game_state is Phase.LEE_SOON_SIN:
            return "continue-lee-soon-sin", NoFields()
        if view.second_coin_state is None:
            return "coin", Toss("second" if view.first_coin_state else "first")
        return "next-turn", NoFields()
