"""What the menu asks on a terminal before a game. A script is asked nothing, and uses flags."""

from client.console.messages import commands, common
from client.console.messages.phrase import UserError
from client.console.online.failures import Abandoned
from client.console.saved.profile import save_name, saved_name
from client.console.settings import Settings
from client.console.ui.commands import is_command
from client.console.ui.prompts import ask_until_valid
from client.console.ui.screen import Screen
from game.errors import Refusal
from game.text import clean_text


async def ask_name_once(screen: Screen, settings: Settings) -> None:
    if screen.live and not (settings.name or saved_name()):
        await ask_name(screen, settings)


async def ask_name(screen: Screen, settings: Settings) -> None:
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
        return clean_text(answer, "name", longest)
    except Refusal:
        raise UserError(common.BAD_TEXT(longest=longest)) from None
