"""2048 for one."""

from random import Random

from rich.text import Text

from client.console.games.twenty48 import messages
from client.console.games.twenty48.board import DIRECTIONS, KEYS, board_lines, with_key_hint
from client.console.messages import common
from client.console.messages.errors import explain
from client.console.saved.boards import BoardSlot
from client.console.saved.scores import BestScore
from client.console.ui.layout import command_list, heading, help_table, lines
from client.console.ui.prompts import HELP_WORDS, QUIT_WORDS, normalize, retry_or_exit
from client.console.ui.screen import Screen
from game.errors import Refusal
from game.rules.twenty48.board import Board, Direction, Status

COMMANDS = messages.HELP | {"new": messages.HELP_NEW, "exit": messages.HELP_EXIT}


class Solo2048:
    """Offline 2048, saved after every move."""

    def __init__(self, screen: Screen, seed: int | None = None) -> None:
        self._screen = screen
        self._random = Random(seed)
        self._best = BestScore(screen.warn)
        self._slot = BoardSlot(screen.warn)
        saved = self._slot.take_over() if seed is None else None
        if saved:
            screen.say(messages.CONTINUING())
        self._board = saved or Board.start(self._random)

    async def run(self) -> None:
        while await self._play():
            await retry_or_exit(self._screen)
            self._board = Board.start(self._random)

    async def _play(self) -> bool:
        """One game. False if the player left it unfinished."""
        try:
            self._record()
            while self._board.status is Status.RUNNING:
                self._screen.show(self._panel, KEYS)
                if (typed := normalize(await self._screen.read())) in QUIT_WORDS:
                    return False
                self._run_commands(typed)
        finally:
            self._screen.show(None)
            self._slot.keep(self._board, playing=False)
        self._screen.say(self._picture())
        won = self._board.status is Status.WIN
        self._screen.say(*((messages.WIN(), "bold green") if won else (messages.GAME_OVER(), "bold red")))
        return True

    def _run_commands(self, typed: str) -> None:
        if typed in DIRECTIONS:
            self._slide(DIRECTIONS[typed])
        elif typed == "new":
            self._board = Board.start(self._random)
            self._record()
        elif typed in HELP_WORDS:
            self._screen.say(help_table(COMMANDS))
        elif typed:
            self._screen.warn(common.UNKNOWN_COMMAND(word=typed))
            self._screen.say_if_piped(self._command_hint())

    def _slide(self, direction: Direction) -> None:
        try:
            self._board = self._board.move(direction, self._random)
        except Refusal as refusal:
            self._screen.say_if_piped(Text(explain(refusal.error_type, refusal.message, refusal.reason)))
        else:
            self._record()

    def _record(self) -> None:
        """After every move, so that even a killed console loses nothing."""
        self._slot.keep(self._board)
        self._best.record(self._board.score)

    def _panel(self) -> Text:
        return lines(self._picture(), self._command_hint())

    def _picture(self) -> Text:
        scores = messages.SCORE(score=self._board.score), messages.BEST(score=self._best.score)
        return lines("", heading("2048", *scores), *board_lines(self._board.tiles, large=self._screen.live))

    def _command_hint(self) -> Text:
        return (
            with_key_hint(command_list(["new", "exit", "?"])) if self._screen.live else command_list(COMMANDS)
        )
