"""2048 for one, with no broker."""

from random import Random

from rich.text import Text

from client.console.games.twenty48 import messages
from client.console.games.twenty48.board import KEYS, SLIDES, board_lines, slide_hint, with_key_hint
from client.console.messages import common
from client.console.messages.commands import EXIT, HELP, NEW
from client.console.messages.errors import explain
from client.console.messages.phrase import UserError
from client.console.saved.games import GamesFile, SavedGame, SaveSlot
from client.console.saved.scores import BestScore
from client.console.ui.commands import is_command, parse, words_of
from client.console.ui.layout import command_list, heading, help_table, lines
from client.console.ui.prompts import retry_or_exit
from client.console.ui.screen import Screen, Shortcuts
from game.rules.twenty48.board import Board, Direction, Status
from game.wire.errors import Refusal

COMMANDS = (*SLIDES, NEW, EXIT, HELP)
SHORTCUTS = Shortcuts(keys=KEYS, words=words_of(COMMANDS))


class SavedBoard(SavedGame):
    """An entry of `2048.json`."""

    tiles: list[list[int]]
    score: int


class Solo2048:
    """Offline 2048, saved after every move."""

    def __init__(self, screen: Screen, seed: int | None = None) -> None:
        self._screen = screen
        self._random = Random(seed)
        self._best = BestScore(screen.warn)
        self._slot = SaveSlot("2048.json", GamesFile[SavedBoard], screen.warn)
        saved = self._slot.take_over(lambda it: Board.load(it.tiles, it.score)) if seed is None else None
        if saved:
            screen.say(common.CONTINUING())
        self._board = saved or Board.start(self._random)

    async def run(self) -> None:
        while await self._play():
            await retry_or_exit(self._screen)
            self._board = Board.start(self._random)

    async def _play(self) -> bool:
        """One game. False if the player left it unfinished."""
        try:
            self._save()
            while self._board.status is Status.RUNNING:
                self._screen.show(self._panel, lambda: SHORTCUTS)
                if is_command(typed := await self._screen.read(), EXIT):
                    return False
                if typed:
                    self._run_command(typed)
        finally:
            self._screen.show(None)
            self._save(playing=False)
        self._screen.say(self._picture())
        won = self._board.status is Status.WIN
        self._screen.say(*((messages.WIN(), "bold green") if won else (messages.GAME_OVER(), "bold red")))
        return True

    def _run_command(self, typed: str) -> None:
        try:
            command, _ = parse(typed, COMMANDS)
        except UserError as error:
            self._screen.warn(str(error))
            self._screen.say_if_piped(self._command_hint())
            return
        if command is HELP:
            self._screen.say(help_table(COMMANDS))
        elif command is NEW:
            self._board = Board.start(self._random)
            self._save()
        else:
            self._slide(SLIDES[command])

    def _slide(self, direction: Direction) -> None:
        try:
            self._board = self._board.move(direction, self._random)
        except Refusal as refusal:
            self._screen.say_if_piped(Text(explain(refusal.error_type, refusal.message, refusal.reason)))
        else:
            self._save()

    def _save(self, *, playing: bool = True) -> None:
        """After every move, so that even a killed console loses nothing."""
        board = self._board
        unfinished = SavedBoard(board.snapshot(), board.score) if board.status is Status.RUNNING else None
        self._slot.save(unfinished, playing=playing)
        self._best.record(board.score)

    def _panel(self) -> Text:
        return lines(self._picture(), self._command_hint())

    def _picture(self) -> Text:
        scores = messages.SCORE(score=self._board.score), messages.BEST(score=self._best.score)
        return lines("", heading("2048", *scores), *board_lines(self._board.tiles, large=self._screen.live))

    def _command_hint(self) -> Text:
        if self._screen.live:
            return with_key_hint(command_list([NEW, EXIT, "?"]))
        return command_list([slide_hint(), NEW, EXIT])
