from msgspec import Struct
from msgspec.structs import replace

from game import ErrorType, Event, Game, Move, Outcome, Refusal, Result, View

TURN_MS = 30_000


class Guess(Struct, frozen=True):
    number: int


class Bounds(Struct, frozen=True):
    low: int
    high: int


class Round(Struct, frozen=True):
    bounds: Bounds = Bounds(1, 100)
    secret: int = 0
    turns: tuple[str, ...] = ()  # the first is the current player
    turn_began_at: int = 0
    solved: bool = False


def guess(state, room, user_id, body):
    low, high = state.bounds.low, state.bounds.high
    if user_id != state.turns[0]:
        raise Refusal(ErrorType.NOT_CURRENT_TURN, f"It is {room.name_of(state.turns[0])}'s turn.")
    if not low <= body.number <= high:
        raise Refusal(ErrorType.INVALID_MOVE, f"It is from {low} to {high}.", "out-of-range")
    if body.number == state.secret:
        return replace(state, bounds=Bounds(state.secret, state.secret), solved=True)
    bounds = Bounds(body.number + 1, high) if body.number < state.secret else Bounds(low, body.number - 1)
    return pass_turn(replace(state, bounds=bounds), room)


def pass_turn(state, room):
    return replace(state, turns=state.turns[::-1], turn_began_at=room.now)


class HigherLower(Game[Round]):
    state_type = Round
    board_type = Bounds
    starts_by_itself = True
    moves = {"guess": Move(guess, Guess)}

    def setup(self, options):
        return Round()

    def start(self, state, room):
        secret = room.random.randint(1, 100)
        return replace(state, secret=secret, turns=tuple(room.present), turn_began_at=room.now)

    def view(self, state, room):
        return View(board=state.bounds, current=state.turns[0] if state.turns else None)

    def result(self, state, room):
        return Result("guessed", state.turns[:1], state.turns[1:]) if state.solved else None

    def deadline(self, state, room):
        return max(state.turn_began_at, room.recovered_at) + TURN_MS if room.present else None

    def expire(self, state, room):
        too_slow = Event(ErrorType.PLAYER_TIMEOUT, "Too slow.", state.turns[0])
        return Outcome(pass_turn(state, room), (too_slow,))

    def bot_pause(self, view, user_id):
        return 1.0 if view.is_my_turn else None

    def bot_move(self, view, user_id, random):
        return "guess", Guess((view.board.low + view.board.high) // 2)
