"""Runs the lines that a player types in an online game."""

from typing import Any

from msgspec.structs import fields

from client import Refused, Seat
from client.console.games.catalog import DEFAULT_OPTIONS, Games, find_game
from client.console.games.description import Description
from client.console.games.plugin.form import NAMED, Form
from client.console.games.roster import is_here
from client.console.games.view import GameView
from client.console.messages import Phrase, UserCommand, UserError, commands, common
from client.console.messages.commands import BOT, END, GAME, HELP, KICK, QUIT, REMOVE, SET, WHO
from client.console.ui.layout import help_table, lines
from client.console.ui.typed import parse
from client.session.seat import ROOM_VERBS
from game import ErrorType, RoomOptions

VERBS: dict[UserCommand, tuple[str, dict[str, Any]]] = {
    commands.START: ("start-game", {}),
    BOT: ("add-bot", {}),
    END: ("delete", {}),
    KICK: ("kick", {}),
    REMOVE: ("kick", {"ban": False}),
    commands.PRESIDENT: ("make-president", {}),
    GAME: ("set-options", {}),
    SET: ("set-options", {}),
    commands.LOCK: ("set-options", {"roomOptions": {"locked": True}}),
    commands.UNLOCK: ("set-options", {"roomOptions": {"locked": False}}),
    commands.PAUSE: ("pause", {}),
    commands.UNPAUSE: ("unpause", {}),
}
FIRST = [QUIT, HELP, commands.START, BOT, END]
# A game's own move wins over these, as it does on the broker.
LAST = [commands.SAY, WHO, *(each for each in VERBS if each not in FIRST), commands.REMATCH]
BETWEEN_GAMES = [command for command, (verb, _) in VERBS.items() if verb in ROOM_VERBS]
REFUSALS: dict[tuple[str, str], Phrase] = {  # by verb, where the code's own sentence would mislead
    ("add-bot", ErrorType.INVALID_REQUEST): common.NOT_AWAY,
    ("delete", ErrorType.GAME_IN_PROGRESS): common.NO_END_IN_CONTEST,
    ("kick", ErrorType.GAME_IN_PROGRESS): common.NO_KICK_IN_CONTEST,
    ("kick", ErrorType.INVALID_REQUEST): common.KICK_YOURSELF,
    ("kick", ErrorType.PLAYER_NOT_FOUND): common.NO_SUCH_PLAYER,
    ("make-president", ErrorType.INVALID_REQUEST): common.CANNOT_PRESIDE,
    ("make-president", ErrorType.PLAYER_NOT_FOUND): common.NO_SUCH_PLAYER,
    ("pause", ErrorType.GAME_IN_PROGRESS): common.NOT_IN_CONTEST,
    ("set-options", ErrorType.GAME_IN_PROGRESS): common.ONLY_WHILE_WAITING,
}
ROOM_FIELDS = {
    each.encode_name: {"type": "boolean"} for each in fields(RoomOptions) if each.name in common.ROOM_OPTIONS
}


class RoomCommands:
    """The commands that every online game has. It passes the game's own to the view."""

    def __init__(self, seat: Seat, view: GameView, games: Games) -> None:
        self._view = view
        self._seat = seat
        self._games = games
        self.all = [*FIRST, *view.commands, *LAST]

    def parse(self, typed: str) -> tuple[UserCommand, str]:
        return parse(typed, self.all, self._view.implied_command(typed))

    async def run(self, command: UserCommand, arguments: str) -> None:
        """Any command that is not chat, and does not end the view. Raises UserError or Refused."""
        view = self._view
        if command is HELP:
            self._show_help()
        elif command is WHO:
            people = *view.roster.listing(view.state), *view.roster.standings(view.state)
            view.screen.say(lines(view.title(*view.entry_code()), *people))
        elif self._seat.user_id is None:
            raise UserError(common.ONLY_WATCHING())
        elif view.state.result and command not in BETWEEN_GAMES:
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
        has_successor = state.room_options.handover and any(map(is_here, view.other_people))
        too_few = started and view.needs_every_seat()
        try:
            command, arguments = self.parse(typed)
            if command in (KICK, REMOVE) and can_end and too_few:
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
        view.screen.say(help_table([*view.waiting_room_commands(), *view.commands, *LAST, END, QUIT]))

    async def _send(self, command: UserCommand, arguments: str) -> None:
        view, (verb, body) = self._view, VERBS[command]
        if command is SET:
            body = read_settings(arguments, view.game)
        elif command is GAME:
            body = read_next_game(arguments, view.game, self._games)
        elif command.arguments or arguments:
            body = body | {"targetId": view.roster.find(arguments)}
        try:
            await self._seat.send(verb, **body)
        except Refused as refusal:
            if sentence := REFUSALS.get((verb, refusal.code)):
                raise UserError(sentence(name=view.roster.name(body.get("targetId")))) from None
            raise


def read_next_game(typed: str, current: Description, games: Games) -> dict[str, Any]:
    """`2048`, `difficulty=hard`, or a game and then its options."""
    first_option = NAMED.search(typed)
    name = typed[: first_option.start()] if first_option else typed
    game = find_game(name.strip(), games) if name else current
    options = Form({"properties": game.options.get("properties", {})}, game).read(typed[len(name) :])
    if game.name == current.name:
        return {"options": options or None}
    return {"game": game.name, "options": DEFAULT_OPTIONS.get(game.name, {}) | options}


def read_settings(typed: str, game: Description) -> dict[str, Any]:
    """The body of `set-options`. A game's own option hides a room's of the same name."""
    own = game.options.get("properties", {})
    form = Form({"properties": ROOM_FIELDS | own}, game)
    if not NAMED.match(typed):
        usage = ", ".join(f"{name}={form.placeholder(name)}" for name in form.fields)
        raise UserError(common.WHAT_TO_SET(options=usage))
    body: dict[str, Any] = {}
    for name, value in form.read(typed).items():
        body.setdefault("options" if name in own else "roomOptions", {})[name] = value
    return body
