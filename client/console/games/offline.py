"""A game for one with no broker. It runs on the broker's own core, and the online game's view shows it."""

import time
from abc import abstractmethod
from typing import Any

from rich.text import Text

from client.console.games.description import Description
from client.console.games.view import GameView
from client.console.messages import SHARED, common
from client.console.saved import SavedGame, SaveSlot
from client.console.ui.layout import command_list, help_table, lines
from client.console.ui.screen import Screen, Shortcuts
from client.console.ui.typed import is_command, not_one_of, parse, words_of
from client.errors import refused
from game import Game, GameStateDto, Refusal
from game.testing import Table

YOU = "you"
LONGEST_BREAK = 3_600  # seconds that the game's clock counts; the core ends a session that is idle for a day


class OfflineView(GameView):
    """Mixed into a game's view, to play it alone at a table whose clock follows the real one."""

    def __init__(self, screen: Screen, name: str, rules: Game[Any], state: object) -> None:
        self.table = Table(rules, YOU, state=state)
        self._seen_at = time.monotonic()
        super().__init__(screen, Description(name), YOU, self.table.view(YOU), self._send)

    async def _send(self, verb: str, /, **body: object) -> GameStateDto:
        self.catch_up()
        try:
            self.update(self.table.send(YOU, verb, **body))
        except Refusal as refusal:
            raise refused(refusal.error_type, refusal.message, refusal.reason) from None
        return self.state

    def catch_up(self) -> None:
        before, self._seen_at = self._seen_at, time.monotonic()
        self.table.advance(min(self._seen_at - before, LONGEST_BREAK))
        self.update(self.table.view(YOU))

    @abstractmethod
    def snapshot(self) -> SavedGame:
        """The game as it is saved."""

    def command_hint(self) -> Text:
        return command_list([*self.moves_now(), SHARED.NEW, SHARED.EXIT, *["?"] * self.screen.live])

    async def play(self, slot: SaveSlot[Any]) -> bool:
        """One game, saved after every move. True if the player wants another."""
        screen, commands = self.screen, [*self.commands, SHARED.NEW, SHARED.EXIT, SHARED.HELP]
        command = None
        self.catch_up()  # a saved score may be the best
        try:
            while command not in (SHARED.NEW, SHARED.EXIT) and not self.state.result:
                slot.save(self.snapshot())
                screen.show(self.panel, lambda: Shortcuts(keys=self.keys(), words=words_of(commands)))
                if not (typed := await screen.read()):
                    continue
                with self.showing_errors():
                    command, arguments = parse(typed, commands, self.implied)
                    if command is SHARED.HELP:
                        screen.say(help_table(commands))
                    elif command in self.commands:
                        await self.move(command, arguments)
        finally:
            screen.show(None)
            slot.save(None if command is SHARED.NEW or self.state.result else self.snapshot(), playing=False)
        if result := self.state.result:
            screen.say(lines(*self.ending(result)))
            await screen.ask_until_valid(common.ASK_RETRY(), retry_or_exit, SHARED.RETRY.name())
        return command is not SHARED.EXIT


def retry_or_exit(answer: str) -> None:
    if is_command(answer, SHARED.EXIT):
        raise EOFError  # which ends the program, even if the game came from the menu
    if not is_command(answer, SHARED.RETRY):
        raise not_one_of(common.WRONG_RETRY(), answer, words_of([SHARED.RETRY, SHARED.EXIT]))
