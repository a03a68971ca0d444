"""Minesweeper for one, at any of the three levels."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from game.rules.contract import Room, View
from game.rules.minesweeper.field import DIFFICULTIES, Minefield
from game.rules.minesweeper.match import Match, MineBoard, Minesweeper, board_of

Level = Literal["easy", "normal", "hard"]

LEVEL_OF = {difficulty: level for level, difficulty in DIFFICULTIES.items()}


class SoloOptions(Struct, frozen=True):
    """The options of `minesweeper-solo`."""

    difficulty: Level = "easy"


class SoloBoard(MineBoard, frozen=True, kw_only=True):
    """A board that names its level."""

    difficulty: Level
    clock_running: bool


class Solo(Minesweeper):
    """The game `minesweeper-solo`."""

    title = {"en": "Minesweeper", "ko": "지뢰 찾기"}
    summary = {
        "en": "Open every cell that has no mine, at one of three levels.",
        "ko": "지뢰가 없는 칸을 모두 여세요. 난이도는 세 가지입니다.",
    }
    board_type = SoloBoard
    options_type = SoloOptions
    min_players = max_players = 1

    def setup(self, options: SoloOptions) -> Match:
        return Match(Minefield.closed(DIFFICULTIES[options.difficulty]))

    def view(self, state: Match, room: Room) -> View:
        running = bool(state.started_at) and not (state.stopped_at or state.ended_at)
        level = LEVEL_OF[state.field.difficulty]
        board = board_of(state, room, SoloBoard, difficulty=level, clock_running=running)
        return View(board=board, movers=state.players)

    def drop(self, state: Match, room: Room, user_id: str) -> Match:
        return replace(state, stopped_at=room.now)

    def resume(self, state: Match, room: Room, user_id: str) -> Match:
        away_ms = room.now - (state.stopped_at or room.now)
        return replace(state, started_at=state.started_at and state.started_at + away_ms, stopped_at=None)
