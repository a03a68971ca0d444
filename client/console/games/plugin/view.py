"""A game that the console has never heard of: its board as JSON, its moves as `verb field=value`."""

import json
from collections.abc import Iterator

import msgspec
from rich.text import Text

from client import Refused
from client.console.games.view import GameView
from client.console.messages import common
from client.console.messages.phrase import UserError, printable
from client.console.ui.layout import lines
from game.dto import Result
from game.errors import ErrorType


class PluginView(GameView):
    """Shows a game that is not built in."""

    commands = {"VERB field=value": common.HELP_ANY_MOVE}

    async def move(self, typed: str) -> None:
        verb, *fields = typed.split()
        pairs = (field.partition("=") for field in fields)
        try:
            await self.seat.send(verb, **{name: json_or_text(value) for name, _, value in pairs})
        except Refused as refusal:
            if refusal.code != ErrorType.INVALID_MOVE:
                raise
            # Our sentences for the reasons are about our own games.
            raise UserError(printable(refusal.message)) from None

    def moves_now(self) -> list[str]:
        return list(self.commands)

    def draw(self) -> Text:
        drawn = [self.title(), Text(printable(json.dumps(self.state.board, ensure_ascii=False)))]
        if self.state.current_player:
            drawn.append(Text(common.THEIR_TURN(name=self.name(self.state.current_player.user_id))))
        return lines(*drawn)

    def ending(self, result: Result) -> Iterator[Text]:
        yield self.draw()
        yield from self.win_or_loss(result)


def json_or_text(value: str) -> object:
    try:
        return msgspec.json.decode(value)
    except (ValueError, RecursionError):
        return value
