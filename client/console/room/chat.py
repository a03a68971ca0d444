"""A room's chat and announcements: each line once, through reconnects and from game to game."""

import time
from contextlib import suppress

from rich.text import Text

from client import ChatLineDto, ConnectionFailed, GameEventDto, Refused, Seat
from client.console.games.view import GameView
from client.console.messages import UserError, common

LONGEST_LINE = 500


class RoomChat:
    """Shows the lines that are new, and sends the player's."""

    def __init__(self) -> None:
        self._shown: set[str] = set()
        self._stages: list[tuple[float, str | None]] = []  # each with the time at which it ended

    def show(self, event: GameEventDto, view: GameView) -> None:
        if isinstance(event, ChatLineDto):
            if event.id in self._shown:
                return
            self._shown.add(event.id)
        if told := view.describe_announcement(event):
            view.screen.say(Text.assemble((f"{common.PRIVATE()} " * event.private, "bold red"), told))

    async def catch_up(self, seat: Seat, view: GameView) -> None:
        if seat.user_id or seat.state.room_options.public_chat:
            with suppress(ConnectionFailed, Refused):  # the seat's updates report what matters of these
                for line in await seat.chat():
                    self.show(line, view)

    def end_stage(self, stage: str | None) -> None:
        self._stages.append((time.monotonic(), stage))

    async def say(self, text: str, began_at: float, seat: Seat, view: GameView) -> None:
        """A line is for those who could hear it when its first key was pressed, as a wolf's at night."""
        if not 1 <= len(text) <= LONGEST_LINE:
            raise UserError(common.CHAT_LENGTH(longest=LONGEST_LINE))
        stage = next((stage for ended_at, stage in self._stages if ended_at > began_at), view.state.stage)
        try:
            await seat.say(text, stage=stage)
        except Refused as refusal:
            raise UserError(view.explain_games_refusal(refusal)) from None
