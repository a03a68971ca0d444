"""The commands that every online game has."""

from contextlib import suppress
from typing import Any

from msgspec.structs import fields
from rich.text import Text

from client import Refused
from client.console.games.description import DEFAULT_OPTIONS, Description, Games, find_game
from client.console.games.form import NAMED, Form
from client.console.games.roster import is_here
from client.console.games.view import GameView
from client.console.messages import PHRASES, SHARED, TITLES, Phrase, UserCommand, UserError, common
from client.console.messages.errors import explain
from client.console.ui.layout import help_table, lines
from client.console.ui.typed import is_command, parse
from client.session.seat import ROOM_VERBS
from game import ErrorType, RoomOptions

VERBS: dict[UserCommand, tuple[str, dict[str, Any]]] = {
    SHARED.START: ("start-game", {}),
    SHARED.BOT: ("add-bot", {}),
    SHARED.END: ("delete", {}),
    SHARED.KICK: ("kick", {}),
    SHARED.REMOVE: ("kick", {"ban": False}),
    SHARED.PRESIDENT: ("make-president", {}),
    SHARED.GAME: ("set-options", {}),
    SHARED.SET: ("set-options", {}),
    SHARED.LOCK: ("set-options", {"roomOptions": {"locked": True}}),
    SHARED.UNLOCK: ("set-options", {"roomOptions": {"locked": False}}),
    SHARED.PAUSE: ("pause", {}),
    SHARED.UNPAUSE: ("unpause", {}),
}
FIRST = [SHARED.QUIT, SHARED.HELP, SHARED.START, SHARED.BOT, SHARED.END]
# A game's own move wins over these, as it does on the broker.
LAST = [SHARED.SAY, SHARED.WHO, *(each for each in VERBS if each not in FIRST), SHARED.REMATCH]
BETWEEN_GAMES = [command for command, (verb, _) in VERBS.items() if verb in ROOM_VERBS]
REFUSALS: dict[tuple[str, str], Phrase] = {  # by verb, where the code's own sentence would mislead
    ("add-bot", ErrorType.INVALID_REQUEST): common.NOT_AWAY,
    ("delete", ErrorType.GAME_IN_PROGRESS): common.NOT_IN_CONTEST,
    ("kick", ErrorType.GAME_IN_PROGRESS): common.NOT_IN_CONTEST,
    ("kick", ErrorType.INVALID_REQUEST): common.KICK_YOURSELF,
    ("kick", ErrorType.PLAYER_NOT_FOUND): common.NO_SUCH_PLAYER,
    ("make-president", ErrorType.INVALID_REQUEST): common.CANNOT_PRESIDE,
    ("make-president", ErrorType.PLAYER_NOT_FOUND): common.NO_SUCH_PLAYER,
    ("pause", ErrorType.GAME_IN_PROGRESS): common.NOT_IN_CONTEST,
    ("set-options", ErrorType.GAME_IN_PROGRESS): common.ONLY_WHILE_WAITING,
}
SWITCHES = PHRASES["room-options"]
ROOM_FIELDS = {each.encode_name: {"type": "boolean"} for each in fields(RoomOptions) if each.name in SWITCHES}


def all_commands(view: GameView) -> list[UserCommand]:
    return [*FIRST, *view.commands, *LAST]


def help_text(view: GameView) -> Text:
    anyones = help_table([*view.commands, SHARED.SAY, SHARED.WHO, SHARED.REMATCH, SHARED.QUIT])
    others = [each for each in VERBS if each not in (SHARED.START, SHARED.BOT)]
    presidents = [*view.waiting_room_commands(), *others]
    return lines(view.game.shown_summary(), anyones, common.PRESIDENTS_HELP(), help_table(presidents))


def warning(typed: str, view: GameView) -> str | None:
    """The question to ask first, if this line would end the game for other people."""
    state = view.state
    if view.user_id is None or not view.other_people or state.result:
        return None
    can_end = state.is_president and not state.is_contest
    has_successor = state.room_options.handover and any(map(is_here, view.other_people))
    is_plugin = state.game not in TITLES  # only it knows whether it can spare a seat
    too_few = not view.is_waiting and (is_plugin or len(state.members) <= view.game.min_players)
    if is_command(typed, SHARED.QUIT) and (too_few or (can_end and not has_successor)):
        return common.CONFIRM_QUIT()
    with suppress(UserError):  # the command itself reports that
        command, name = parse(typed, all_commands(view), view.implied)
        is_removal = command in (SHARED.KICK, SHARED.REMOVE)
        if is_removal and can_end and too_few and (target := view.roster.find(name)) != view.user_id:
            return common.CONFIRM_KICK(name=view.roster.name(target))
    return common.CONFIRM_END() if is_command(typed, SHARED.END) and can_end else None


async def send_verb(command: UserCommand, arguments: str, view: GameView, games: Games) -> None:
    """One of `VERBS`. Raises UserError."""
    verb, body = VERBS[command]
    if command is SHARED.SET:
        body = read_settings(arguments, view.game)
    elif command is SHARED.GAME:
        body = read_next_game(arguments, view.game, games)
    elif command.arguments or arguments:
        body = body | {"targetId": view.roster.find(arguments)}
    try:
        await view.send(verb, **body)
    except Refused as refusal:
        if sentence := REFUSALS.get((verb, refusal.code)):
            raise UserError(sentence(name=view.roster.name(body.get("targetId")))) from None
        raise UserError(explain(refusal.code, refusal.message, refusal.reason)) from None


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
