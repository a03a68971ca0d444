"""The console with no command."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from client.console.games.minesweeper.solo import SoloMinesweeper
from client.console.games.twenty48.solo import Solo2048
from client.console.messages import common
from client.console.messages.phrase import Phrase, UserError
from client.console.online.failures import Abandoned
from client.console.online.launcher import Launcher
from client.console.settings import Settings
from client.console.ui.layout import heading, lines
from client.console.ui.prompts import choose
from client.console.ui.screen import Screen

ALONE = (common.MENU_SINGLE, common.MENU_2048)


async def menu(screen: Screen, settings: Settings) -> None:
    launcher = Launcher(screen, settings)
    entries: dict[Phrase, Callable[[], Awaitable[None]]] = {
        common.MENU_CREATE: lambda: launcher.create("lee-soon-sin"),
        common.MENU_JOIN: launcher.join,
        common.MENU_SINGLE: lambda: SoloMinesweeper(screen, settings.ascii_only).run(),
        common.MENU_MULTI: launcher.duel,
        common.MENU_2048: lambda: Solo2048(screen).run(),
        common.MENU_RACE: lambda: launcher.create("2048"),
        common.MENU_BOTS: launcher.against_bots,
        common.MENU_WATCH: launcher.watch,
        common.MENU_RESUME: launcher.resume,
    }
    while True:
        screen.say(lines("", heading(common.TITLE())))
        if (index := await choose(screen, [label() for label in entries], common.MENU_QUIT)) is None:
            return
        chosen = list(entries)[index]
        try:
            with suppress(Abandoned):
                await entries[chosen]()
                if screen.live and chosen not in ALONE:  # or the menu would push the ending off the screen
                    await screen.ask(common.BACK_TO_MENU())
        except UserError as error:
            screen.warn(str(error))
