"""A game that the console has never heard of: its board as JSON, its moves as `verb field=value`."""

import json
from collections.abc import Iterator

import msgspec
from rich.text import Text

from client import Refused
from client.console.games.view import GameView
from client.console.messages import common
from client.console.messages.commands import BOT, END, HELP, QUIT, START
from client.console.messages.phrase import Command, Phrase, UserError, printable
from client.console.ui.commands import is_command
from client.console.ui.layout import lines
from game.dto import Result
from game.errors import ErrorType

ANY_MOVE = Command(
    Phrase("VERB", "동사"),
    Phrase("send one of this game's own moves", "이 게임의 수를 보냅니다"),
    "field=value",
)


class PluginView(GameView):
    """Shows a game that is not built in."""

    commands = (ANY_MOVE,)

    def complete(self, typed: str) -> str:
        is_common = any(is_command(typed, command) for command in (START, BOT, END, QUIT, HELP))
        return typed if is_common else f"VERB {typed}"

    async def move(self, command: Command, arguments: str) -> None:
        verb, *fields = arguments.split()
        pairs = (field.partition("=") for field in fields)
        try:
            await self.seat.send(verb, **{name: json_or_text(value) for name, _, value in pairs})
        except Refused as refusal:
            if refusal.code != ErrorType.INVALID_MOVE:
                raise
            # Our sentences for the reasons are about our own games.
            raise UserError(printable(refusal.message)) from None

    def moves_now(self) -> list[Command | str]:
        return list(self.commands)

    def draw(self) -> Text:
        drawn = [self.title(), Text(printable(json.dumps(self.state.board, ensure_ascii=False)))]
        if self.state.current_player:
            drawn.append(Text(common.THEIR_TURN(name=self.roster.name(self.state.current_player.user_id))))
        return lines(*drawn)

    def ending(self, result: Result) -> Iterator[Text]:
        yield self.draw()
        yield from self.win_or_loss(result)


def json_or_text(value: str) -> object:
    try:
        return msgspec.json.decode(value)
    except (ValueError, RecursionError):
        return value
