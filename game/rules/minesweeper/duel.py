"""The duel: two players on one easy board, with no turns. A mine loses, the last safe cell wins."""

from random import Random
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from game.dto import GameStateDto, Phase, Result
from game.rules.contract import Game, Move, NoFields, Room, View
from game.rules.minesweeper.field import EASY, FLAG, Minefield, deal
from game.rules.minesweeper.solver import best_guesses, safe_cells

BOT_PAUSE_SECONDS = 2.0
BOT_EFFORT = 1_500  # keeps the bot's search to a millisecond or two


class Target(Struct, frozen=True):
    x: Annotated[int, Meta(description="the column, from 0")]
    y: Annotated[int, Meta(description="the row, from 0")]


class LastMove(Struct, frozen=True, rename="camel"):
    user_id: str
    move: Literal["open", "flag", "chord"]
    x: int
    y: int


class DuelBoard(Struct, frozen=True, rename="camel"):
    width: int
    height: int
    mines: int
    flags_left: int
    elapsed_ms: int
    last_move: LastMove | None
    rows: Annotated[
        tuple[str, ...], Meta(description="`#` closed, `F` flag, `0` to `8` open, `*` a mine at the end")
    ]


class Match(Struct, frozen=True):
    field: Minefield
    players: tuple[str, ...] = ()
    last_move: LastMove | None = None
    started_at: int | None = None
    ended_at: int | None = None
    result: Result | None = None


def open_cell(match: Match, room: Room, player: str, at: Target) -> Match:
    field = match.field.open(at.x, at.y, room.random)
    return judge(match, room, field, LastMove(player, "open", at.x, at.y))


def flag_cell(match: Match, room: Room, player: str, at: Target) -> Match:
    return judge(match, room, match.field.flag(at.x, at.y), LastMove(player, "flag", at.x, at.y))


def chord_cell(match: Match, room: Room, player: str, at: Target) -> Match:
    return judge(match, room, match.field.chord(at.x, at.y), LastMove(player, "chord", at.x, at.y))


def judge(match: Match, room: Room, field: Minefield, move: LastMove) -> Match:
    match = replace(match, field=field, last_move=move)
    if field.is_lost:
        return finish(match, room, "mine", loser=move.user_id)
    if field.is_cleared:
        return finish(match, room, "cleared", loser=opponent(match, move.user_id))
    return match


def finish(match: Match, room: Room, reason: str, loser: str) -> Match:
    return replace(match, ended_at=room.now, result=Result(reason, (opponent(match, loser),), (loser,)))


def opponent(match: Match, player: str) -> str:
    return next(other for other in match.players if other != player)


def elapsed_ms(match: Match, room: Room) -> int:
    if match.started_at is None:
        return 0
    return max(0, (room.now if match.ended_at is None else match.ended_at) - match.started_at)


class Duel(Game[Match]):
    state_type = Match
    board_type = DuelBoard
    starts_by_itself = True
    grace_seconds = 5
    closes_connections = True
    moves = {
        "open": Move(open_cell, Target),
        "flag": Move(flag_cell, Target),
        "chord": Move(chord_cell, Target),
    }

    def setup(self, options: NoFields) -> Match:
        return Match(Minefield.closed(EASY))

    def start(self, state: Match, room: Room) -> Match:
        return replace(state, players=tuple(member.user_id for member in room.members), started_at=room.now)

    def view(self, state: Match, room: Room) -> View:
        field = state.field
        board = DuelBoard(
            width=field.difficulty.width,
            height=field.difficulty.height,
            mines=field.difficulty.mines,
            flags_left=field.flags_left,
            elapsed_ms=elapsed_ms(state, room),
            last_move=state.last_move,
            rows=field.rows if state.ended_at is None else field.revealed_rows(),
        )
        return View(board=board, movers=state.players)

    def result(self, state: Match, room: Room) -> Result | None:
        return state.result

    def is_contest(self, state: Match) -> bool:
        return True

    def leave(self, state: Match, room: Room, user_id: str) -> Match:
        return finish(self.abandon(state, room), room, "left", loser=user_id)

    def abandon(self, state: Match, room: Room) -> Match:
        # The last board shows every mine, even if no open has dealt them yet.
        mines = state.field.mines or deal(state.field.difficulty, (0, 0), room.random)
        return replace(state, field=replace(state.field, mines=mines), ended_at=room.now)

    def bot_pause(self, view: GameStateDto, user_id: str) -> float | None:
        return BOT_PAUSE_SECONDS if view.game_state is Phase.GAME_PLAYING else None

    def bot_move(self, view: GameStateDto, user_id: str, random: Random) -> tuple[str, Struct]:
        board: DuelBoard = view.board
        cells = safe_cells(board.rows, board.mines, BOT_EFFORT) or best_guesses(board.rows, board.mines)
        if unflagged := [(x, y) for x, y in cells if board.rows[y][x] != FLAG]:
            return "open", Target(*random.choice(unflagged))
        return "flag", Target(*random.choice(cells))  # off with it, to open the cell next time
