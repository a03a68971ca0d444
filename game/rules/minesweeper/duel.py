"""The duel: two players on one easy board, with no turns. A mine loses, the last safe cell wins."""

from random import Random

from msgspec import Struct
from msgspec.structs import replace

from game.rules.contract import NoFields, Room, View
from game.rules.minesweeper.field import EASY, FLAG, Minefield
from game.rules.minesweeper.match import Flag, Match, MineBoard, Minesweeper, Target, board_of, opponents
from game.rules.minesweeper.solver import best_guesses, safe_cells
from game.wire.dto import GameStateDto, Phase, Result

BOT_PAUSE_SECONDS = 2.0
BOT_EFFORT = 1_500  # keeps the bot's search to a millisecond or two


class DuelBoard(MineBoard, frozen=True):
    """The board that both players share."""


class Duel(Minesweeper):
    """The game `minesweeper`."""

    title = {"en": "Minesweeper duel", "ko": "지뢰 찾기 대결"}
    summary = {
        "en": "One board, no turns. Open the last safe cell to win.",
        "ko": "판은 하나, 차례는 없습니다. 마지막 안전한 칸을 열면 승리!",
    }
    board_type = DuelBoard
    grace_seconds = 5
    closes_connections = True

    def setup(self, options: NoFields) -> Match:
        return Match(Minefield.closed(EASY))

    def view(self, state: Match, room: Room) -> View:
        return View(board=board_of(state, room, DuelBoard), movers=state.players)

    def start(self, state: Match, room: Room) -> Match:
        return replace(super().start(state, room), started_at=room.now)

    def is_contest(self, state: Match) -> bool:
        return True

    def leave(self, state: Match, room: Room, user_id: str) -> Match:
        walkover = Result("left", opponents(state, user_id), (user_id,))
        return replace(self.abandon(state, room), result=walkover)

    def bot_pause(self, view: GameStateDto, user_id: str) -> float | None:
        return BOT_PAUSE_SECONDS if view.game_state is Phase.GAME_PLAYING else None

    def bot_move(self, view: GameStateDto, user_id: str, random: Random) -> tuple[str, Struct]:
        board: DuelBoard = view.board
        cells = safe_cells(board.rows, board.mines, BOT_EFFORT) or best_guesses(board.rows, board.mines)
        if unflagged := [(x, y) for x, y in cells if board.rows[y][x] != FLAG]:
            return "open", Target(*random.choice(unflagged))
        return "flag", Flag(*random.choice(cells), on=False)  # to open the cell next time
