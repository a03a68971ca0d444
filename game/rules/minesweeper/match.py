"""A minefield in a session: the state, moves and board that the duel and the solo game share."""

from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct
from msgspec.structs import replace

from game.rules.contract import Game, Move, Room
from game.rules.minesweeper.field import Minefield, deal
from game.wire.dto import Result


class Target(Struct, frozen=True):
    """A cell."""

    x: Annotated[int, Meta(description="the column, from 0")]
    y: Annotated[int, Meta(description="the row, from 0")]


class Flag(Target, frozen=True, omit_defaults=True):
    """A cell, and whether it should have a flag."""

    on: Annotated[bool, Meta(description="plant it or remove it; without this it toggles")] | None = None


class LastMove(Struct, frozen=True, rename="camel"):
    """Who did what, and where."""

    user_id: str
    move: Literal["open", "flag", "chord"]
    x: int
    y: int


class MineBoard(Struct, frozen=True, rename="camel", omit_defaults=True):
    """What everyone sees of a match."""

    width: int
    height: int
    mines: int
    flags_left: int
    elapsed_ms: int
    last_move: LastMove | None
    rows: Annotated[
        tuple[str, ...], Meta(description="`#` closed, `F` flag, `0` to `8` open, `*` a mine at the end")
    ]
    exploded: Target | None = None
    wrong_flags: tuple[Target, ...] = ()


class Match(Struct, frozen=True):
    """The stored state."""

    field: Minefield
    players: tuple[str, ...] = ()
    last_move: LastMove | None = None
    started_at: int | None = None  # later by the time that the clock stood still
    stopped_at: int | None = None  # while a solo game is put away
    ended_at: int | None = None
    result: Result | None = None


Board = TypeVar("Board", bound=MineBoard)


def open_cell(match: Match, room: Room, player: str, at: Target) -> Match:
    field = match.field.open(at.x, at.y, room.random)
    return judge(match, room, field, LastMove(player, "open", at.x, at.y))


def flag_cell(match: Match, room: Room, player: str, at: Flag) -> Match:
    field = match.field.flag(at.x, at.y, at.on)
    if field == match.field:  # the other player was first, and keeps the credit
        return match
    return judge(match, room, field, LastMove(player, "flag", at.x, at.y))


def chord_cell(match: Match, room: Room, player: str, at: Target) -> Match:
    return judge(match, room, match.field.chord(at.x, at.y), LastMove(player, "chord", at.x, at.y))


def judge(match: Match, room: Room, field: Minefield, move: LastMove) -> Match:
    match = replace(match, field=field, last_move=move, started_at=match.started_at or room.now)
    if not field.is_over:
        return match
    mover, others = (move.user_id,), opponents(match, move.user_id)
    result = Result("mine", others, mover) if field.is_lost else Result("cleared", mover, others)
    return replace(match, ended_at=room.now, result=result)


def opponents(match: Match, player: str) -> tuple[str, ...]:
    return tuple(other for other in match.players if other != player)


def elapsed_ms(match: Match, room: Room) -> int:
    if match.started_at is None:
        return 0
    return max(0, (match.stopped_at or match.ended_at or room.now) - match.started_at)


def board_of(match: Match, room: Room, kind: type[Board], **own_fields: Any) -> Board:
    field, is_over = match.field, match.ended_at is not None
    return kind(
        width=field.difficulty.width,
        height=field.difficulty.height,
        mines=field.difficulty.mines,
        flags_left=field.flags_left,
        elapsed_ms=elapsed_ms(match, room),
        last_move=match.last_move,
        rows=field.revealed_rows() if is_over else field.rows,
        exploded=Target(*field.exploded) if field.exploded else None,
        wrong_flags=tuple(Target(*cell) for cell in field.wrong_flags) if is_over else (),
        **own_fields,
    )


class Minesweeper(Game[Match]):
    """The hooks that are the same for one player and for two."""

    state_type = Match
    starts_by_itself = True
    public_refusals = True
    moves = {
        "open": Move(open_cell, Target),
        "flag": Move(flag_cell, Flag),
        "chord": Move(chord_cell, Target),
    }

    def start(self, state: Match, room: Room) -> Match:
        return replace(state, players=tuple(member.user_id for member in room.members))

    def result(self, state: Match, room: Room) -> Result | None:
        return state.result

    def abandon(self, state: Match, room: Room) -> Match:
        # The last board shows every mine, even if no open has dealt them yet.
        mines = state.field.mines or deal(state.field.difficulty, (0, 0), room.random)
        return replace(state, field=replace(state.field, mines=mines), ended_at=room.now)
