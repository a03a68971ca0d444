"""Runs the lines that a player types in an online game."""

from client.console.games.view import GameView
from client.console.messages import common
from client.console.messages.commands import BOT, END, HELP, QUIT, START
from client.console.messages.phrase import Command, UserError
from client.console.ui.commands import parse
from client.console.ui.layout import help_table

VERBS = {START: "start-game", BOT: "add-bot", END: "delete"}


class RoomCommands:
    """The commands that every online game has. It passes the game's own to the view."""

    def __init__(self, view: GameView) -> None:
        self._view = view
        self._seat = view.seat

    @property
    def all(self) -> list[Command]:
        return [QUIT, HELP, START, BOT, END, *self._view.commands]

    async def run(self, typed: str) -> None:
        """Raises UserError or Refused."""
        command, arguments = self._parse(typed)
        if command is HELP:
            start = [] if self._view.starts_by_itself else [START]
            self._view.screen.say(help_table([*start, BOT, *self._view.commands, END, QUIT]))
        elif self._seat.user_id is None:
            raise UserError(common.ONLY_WATCHING())
        elif command in VERBS:
            await self._seat.send(VERBS[command])
        else:
            await self._view.move(command, arguments)

    def warning(self, typed: str) -> str | None:
        """The question to ask first, if this line would end the game for other people."""
        view = self._view
        if self._seat.user_id is None or not view.other_people:
            return None
        try:
            command, _ = self._parse(typed)
        except UserError:
            return None
        started = not view.is_waiting
        can_end = view.state.is_president and not (started and view.is_contest())
        if command is END and can_end:
            return common.CONFIRM_END()
        if command is QUIT and (can_end or (started and view.needs_every_seat())):
            return common.CONFIRM_QUIT()
        return None

    def _parse(self, typed: str) -> tuple[Command, str]:
        return parse(self._view.complete(typed), self.all)
