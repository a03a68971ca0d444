"""What the console asks before an online game."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from client.console.games.description import Description
from client.console.games.plugin.form import Form
from client.console.messages import Phrase, UserError, commands, common
from client.console.saved.profile import save_name
from client.console.saved.seats import SavedSeat
from client.console.settings import ConsoleSettings
from client.console.ui.prompts import Abandoned, ask_until_valid, choose
from client.console.ui.screen import Screen
from client.console.ui.typed import is_command, normalize
from game import Refusal
from game.wire.text import visible_text


async def ask_or_abandon(screen: Screen, question: Phrase) -> str:
    with suppress(EOFError):
        if not is_command(answer := await screen.ask(question()), commands.QUIT):
            return answer
    raise Abandoned


async def ask_game(screen: Screen, games: Sequence[Description]) -> Description:
    if (index := await choose(screen, [game.shown_title() for game in games])) is None:
        raise Abandoned
    return games[index]


async def ask_options(screen: Screen, game: Description, defaults: Mapping[str, object]) -> dict[str, object]:
    """Enter leaves an option as it is."""
    form = Form(game.options, game)
    options: dict[str, object] = {}
    for name, schema in form.fields.items():
        label, choices = game.label("field", name), form.placeholder(name)
        question = f"{label} ({choices}):" if "|" in choices else f"{label}:"
        value = defaults.get(name, schema.get("default"))
        default = None if value is None else form.shown(value)

        def read(answer: str, name: str = name, default: str | None = default) -> dict[str, object]:
            if is_command(answer, commands.QUIT):
                raise Abandoned
            is_optional = name not in game.options.get("required", ())
            return {} if is_optional and answer == (default or "") else {name: form.read_field(name, answer)}

        options |= await ask_until_valid(screen, question, read, default)
    return options


async def ask_name(screen: Screen, settings: ConsoleSettings) -> None:
    name = await ask_until_valid(screen, common.ASK_NAME(), lambda it: _text(it, 64), settings.player_name)
    settings.chosen_name = name
    save_name(name, screen.warn)


async def ask_forfeit(screen: Screen) -> str | None:
    if not screen.live:
        return None
    return await ask_until_valid(screen, common.ASK_FORFEIT(), lambda it: it and _text(it, 200)) or None


def _text(answer: str, longest: int) -> str:
    if len(answer) > 1 and is_command(answer, commands.QUIT):  # Q is a fine name
        raise Abandoned
    try:
        return visible_text(answer, "name", longest)
    except Refusal:
        raise UserError(common.BAD_TEXT(longest=longest)) from None


async def ask_seat(screen: Screen, settings: ConsoleSettings, seats: list[SavedSeat]) -> SavedSeat:
    """Which seat to resume, unless --name, --url and the running consoles leave only one."""
    if not seats:
        raise UserError(common.NOTHING_TO_RESUME())
    if name := settings.name:
        others = ", ".join(dict.fromkeys(seat.name for seat in seats))
        if not (seats := [seat for seat in seats if normalize(seat.name) == normalize(name)]):
            raise UserError(common.NO_SEAT_FOR_NAME(name=name, others=others))
    seats = [seat for seat in seats if seat.url == settings.url] or seats
    if len(abandoned := [seat for seat in seats if not seat.in_use]) == 1:
        return abandoned[0]
    with suppress(EOFError):
        if (index := await choose(screen, [seat.label() for seat in seats])) is not None:
            return seats[index]
    raise Abandoned
