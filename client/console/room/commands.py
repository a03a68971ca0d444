"""Runs the lines that a player types in an online game."""

from client import ConnectionFailed, Refused, Seat
from client.console.games.view import GameView
from client.console.messages import common
from client.console.messages.commands import BOT, END, HELP, KICK, PRESIDENT, QUIT, REMATCH, SAY, START, WHO
from client.console.messages.phrase import Phrase, UserCommand, UserError
from client.console.ui.commands import parse
from client.console.ui.layout import help_table, lines
from game import ErrorType

VERBS = {START: "start-game", BOT: "add-bot", END: "delete", KICK: "kick", PRESIDENT: "make-president"}
REFUSALS: dict[tuple[UserCommand, str], Phrase] = {  # where the code's own sentence would mislead
    (END, ErrorType.GAME_IN_PROGRESS): common.NO_END_IN_CONTEST,
    (KICK, ErrorType.GAME_IN_PROGRESS): common.NO_KICK_IN_CONTEST,
    (KICK, ErrorType.INVALID_REQUEST): common.KICK_YOURSELF,
    (KICK, ErrorType.PLAYER_NOT_FOUND): common.NO_SUCH_PLAYER,
    (PRESIDENT, ErrorType.INVALID_REQUEST): common.CANNOT_PRESIDE,
    (PRESIDENT, ErrorType.PLAYER_NOT_FOUND): common.NO_SUCH_PLAYER,
}
LONGEST_CHAT = 500


class RoomCommands:
    """The commands that every online game has. It passes the game's own to the view."""

    def __init__(self, seat: Seat, view: GameView) -> None:
        self._view = view
        self._seat = seat
        # A game's own move wins over the commands after it, as it does on the broker.
        self.all = [QUIT, HELP, START, BOT, END, *view.commands, SAY, WHO, KICK, PRESIDENT, REMATCH]

    def parse(self, typed: str) -> tuple[UserCommand, str]:
        return parse(typed, self.all, self._view.implied_command(typed))

    async def run(self, command: UserCommand, arguments: str) -> None:
        """Any command but QUIT and REMATCH, which end the view. Raises UserError or Refused."""
        view = self._view
        if command is HELP:
            self._show_help()
        elif command is WHO:
            view.screen.say(lines(view.title(*view.entry_code()), *view.roster.listing(view.state)))
        elif self._seat.user_id is None:
            raise UserError(common.ONLY_WATCHING())
        elif command is SAY:
            await self._say(arguments)
        elif view.state.result:
            raise UserError(common.GAME_OVER())
        elif command in VERBS:
            await self._send(command, arguments)
        else:
            await view.move(command, arguments)

    def warning(self, typed: str) -> str | None:
        """The question to ask first, if this line would end the game for other people."""
        view, state = self._view, self._view.state
        if self._seat.user_id is None or not view.other_people or state.result:
            return None
        started = not view.is_waiting
        can_end = state.is_president and not state.is_contest
        has_successor = state.room_options.handover and any(each.connected for each in view.other_people)
        too_few = started and view.needs_every_seat()
        try:
            command, arguments = self.parse(typed)
            if command is KICK and can_end and too_few:
                target = view.roster.find(arguments)
                is_other = target != self._seat.user_id
                return common.CONFIRM_KICK(name=view.roster.name(target)) if is_other else None
        except UserError:
            return None
        if command is QUIT and (too_few or (can_end and not has_successor)):
            return view.quit_question()
        return common.CONFIRM_END() if command is END and can_end else None

    def _show_help(self) -> None:
        view = self._view
        if summary := view.game.shown_summary():
            view.screen.say(summary)
        room = [SAY, WHO, KICK, PRESIDENT, END, REMATCH, QUIT]
        view.screen.say(help_table([*view.waiting_room_commands(), *view.commands, *room]))

    async def _say(self, text: str) -> None:
        if not 1 <= len(text) <= LONGEST_CHAT:
            raise UserError(common.CHAT_LENGTH(longest=LONGEST_CHAT))
        try:
            await self._seat.say(text)
        except Refused as refusal:
            raise UserError(self._view.explain_games_refusal(refusal)) from None
        except ConnectionFailed:
            raise UserError(common.CHAT_IN_DOUBT()) from None

    async def _send(self, command: UserCommand, name: str) -> None:
        roster = self._view.roster
        body = {"targetId": roster.find(name)} if command.arguments else {}
        try:
            await self._seat.send(VERBS[command], **body)
        except Refused as refusal:
            if sentence := REFUSALS.get((command, refusal.code)):
                raise UserError(sentence(name=roster.name(body.get("targetId")))) from None
            raise
