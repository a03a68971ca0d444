"""2048 for one, with no broker."""

from collections.abc import Iterator
from random import Random

from rich.text import Text

from client.console.games.description import Description
from client.console.games.offline import OfflineSeat, play_offline, saved_game
from client.console.games.twenty48 import messages
from client.console.games.twenty48.view import RaceView, board_lines
from client.console.messages.commands import EXIT, NEW
from client.console.saved.games import GamesFile, SavedGame, SaveSlot
from client.console.ui.layout import command_list, heading, lines
from client.console.ui.screen import Screen
from game import Move, Result, Room
from game.rules.twenty48.board import Board, Status
from game.rules.twenty48.race import Lane, Race, Slide, Track


class SavedBoard(SavedGame):
    """An entry of `2048.json`."""

    tiles: list[list[int]]
    score: int

    def is_playable(self) -> bool:
        try:
            return Board.load(self.tiles, self.score).status is Status.RUNNING
        except ValueError:
            return False


class OfflineRaceRules(Race):
    """Begins with a given board, and adds its tiles as `--seed` says."""

    max_players = 1
    starts_by_itself = True

    def __init__(self, board: Board, random: Random) -> None:
        def slide(track: Track, room: Room, player: str, body: Slide) -> Track:
            return Track(lanes={player: Lane(track.lanes[player].board.move(body.direction, random))})

        self.moves = {"move": Move(slide, Slide)}
        self._board = board

    def start(self, state: Track, room: Room) -> Track:
        return Track(lanes={room.president: Lane(self._board)})


class OfflineRaceView(RaceView):
    """One board, under its score and the best one."""

    def snapshot(self) -> SavedBoard:
        board = self._boards[OfflineSeat.user_id]
        return SavedBoard(list(map(list, board.tiles)), board.score)

    def draw(self) -> Text:
        board = self._boards[OfflineSeat.user_id]
        scores = messages.SCORE(score=board.score), messages.BEST(score=self._scores.best.best_2048)
        return lines(heading("2048", *scores), *board_lines(board.tiles, large=self.screen.live))

    def command_line(self) -> Text:
        return command_list([*self.moves_now(), NEW, EXIT, *["?"] * self.screen.live])

    def ending(self, result: Result) -> Iterator[Text]:
        yield lines("", self.draw())
        yield (
            Text(messages.WIN(), "bold green")
            if result.winner_ids
            else Text(messages.GAME_OVER(), "bold red")
        )


async def play_2048(screen: Screen, seed: int | None = None) -> None:
    random, slot = Random(seed), SaveSlot("2048.json", GamesFile[SavedBoard], screen.warn)
    saved = saved_game(screen, slot) if seed is None else None
    board = Board.load(saved.tiles, saved.score) if saved else Board.start(random)
    while True:
        view = OfflineRaceView(screen, OfflineSeat(OfflineRaceRules(board, random)), Description("2048"))
        view.update(view.state)  # a saved score may be the best
        if not await play_offline(view, slot, view.snapshot):
            return
        board = Board.start(random)
