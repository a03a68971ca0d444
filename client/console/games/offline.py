"""A game for one with no broker. It runs on the broker's own core, and the online game's view shows it."""

import time
from collections.abc import Callable
from typing import Any

from client.console.games.view import GameView
from client.console.messages import UserError, common
from client.console.messages.commands import EXIT, HELP, NEW
from client.console.saved.games import Saved, SaveSlot
from client.console.ui.layout import help_table, lines
from client.console.ui.prompts import retry_or_exit
from client.console.ui.screen import Screen, Shortcuts
from client.console.ui.typed import parse, words_of
from client.errors import refused
from game import Game, GameStateDto, Refusal
from game.testing import Table

LONGEST_BREAK = 3_600  # seconds that the game's clock counts; the core ends a session that is idle for a day


class OfflineSeat:
    """The only seat at a table whose clock follows the real one."""

    user_id = "you"

    def __init__(self, rules: Game[Any]) -> None:
        self.table = Table(rules, self.user_id)
        self._seen_at = time.monotonic()

    @property
    def state(self) -> GameStateDto:
        self._catch_up()
        return self.table.view(self.user_id)

    async def send(self, verb: str, /, **body: object) -> GameStateDto:
        self._catch_up()
        try:
            return self.table.send(self.user_id, verb, **body)
        except Refusal as refusal:
            raise refused(refusal.error_type, refusal.message, refusal.reason) from None

    def _catch_up(self) -> None:
        before, self._seen_at = self._seen_at, time.monotonic()
        self.table.advance(min(self._seen_at - before, LONGEST_BREAK))


def saved_game(screen: Screen, slot: SaveSlot[Saved]) -> Saved | None:
    if game := slot.take_over():
        screen.say(common.CONTINUING())
    return game


async def play_offline(view: GameView, slot: SaveSlot[Saved], snapshot: Callable[[], Saved]) -> bool:
    """One game, saved after every move. True if the player wants another."""
    screen, commands = view.screen, [*view.commands, NEW, EXIT, HELP]
    command = None
    try:
        while command not in (NEW, EXIT) and not view.state.result:
            slot.save(snapshot())
            screen.show(view.panel, lambda: Shortcuts(keys=view.keys(), words=words_of(commands)))
            if not (typed := await screen.read()):
                continue
            try:
                command, arguments = parse(typed, commands, view.implied_command(typed))
                if command is HELP:
                    screen.say(help_table(commands))
                elif command in view.commands:
                    await view.move(command, arguments)
                    view.update(view.seat.state)
            except UserError as error:
                view.show_error(str(error))
    finally:
        screen.show(None)
        slot.save(None if command is NEW or view.state.result else snapshot(), playing=False)
    if result := view.state.result:
        screen.say(lines(*view.ending(result)))
        await retry_or_exit(screen)
    return command is not EXIT
