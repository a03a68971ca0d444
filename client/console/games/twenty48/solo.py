"""2048 for one, with no broker."""

from collections.abc import Iterator
from random import Random

from rich.text import Text

from client.console.app import App
from client.console.games.offline import YOU, OfflineView
from client.console.games.twenty48.view import VERDICTS, RaceView, board_lines
from client.console.messages import Phrase
from client.console.saved import GamesFile, SavedGame, SaveSlot
from client.console.ui.layout import heading, lines
from game import Move, Result, Room
from game.rules.twenty48.board import Board, Status, Tiles
from game.rules.twenty48.race import Lane, Race, Slide, Track

SCORE = Phrase("Score {score}", "점수 {score}")
BEST = Phrase("Best {score}", "최고 점수 {score}")
WIN = Phrase("WIN! You made 2048.", "WIN! 2048을 만들었습니다.")


class SavedBoard(SavedGame):
    """An entry of `2048.json`."""

    tiles: Tiles
    score: int

    def is_playable(self) -> bool:
        try:
            return Board.load(self.tiles, self.score).status is Status.RUNNING
        except ValueError:
            return False


class OfflineRaceView(RaceView, OfflineView):
    """One board, under its score and the best one."""

    def snapshot(self) -> SavedBoard:
        board = self._boards[YOU]
        return SavedBoard(board.tiles, board.score)

    def draw(self) -> Text:
        board = self._boards[YOU]
        scores = SCORE(score=board.score), BEST(score=self._scores.best.best_2048)
        return lines(heading("2048", *scores), *board_lines(board.tiles, large=self.screen.live))

    def ending(self, result: Result) -> Iterator[Text]:
        yield lines("", self.draw())
        yield (Text(WIN(), "bold green") if result.winner_ids else Text(VERDICTS["no-moves"](), "bold red"))


async def play_2048(app: App, seed: int | None = None) -> None:
    """2048 alone. Needs no broker."""

    def slide(track: Track, room: Room, player: str, body: Slide) -> Track:
        """Adds its tile as `--seed` says."""
        return Track(lanes={player: Lane(track.lanes[player].board.move(body.direction, random))})

    rules, random = Race(), Random(seed)
    rules.moves = {"move": Move(slide, Slide)}
    slot = SaveSlot("2048.json", GamesFile[SavedBoard], app.screen)
    saved = slot.take_over() if seed is None else None
    board = Board.load(saved.tiles, saved.score) if saved else Board.start(random)
    while True:
        view = OfflineRaceView(app.screen, "2048", rules, Track(lanes={YOU: Lane(board)}))
        view.catch_up()  # a saved score may be the best
        if not await view.play(slot):
            return
        board = Board.start(random)
