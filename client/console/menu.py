"""The console with no command."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from client.console.dialogue import choose, heading, lines
from client.console.offline.minesweeper import SoloMinesweeper
from client.console.offline.twenty48 import Solo2048
from client.console.online.entrance import Entrance
from client.console.online.failures import GaveUp
from client.console.screen import Screen
from client.console.settings import Settings
from client.console.words import common
from client.console.words.phrase import Mistake, Phrase

ALONE = (common.MENU_SINGLE, common.MENU_2048)


async def menu(screen: Screen, settings: Settings) -> None:
    entrance = Entrance(screen, settings)
    entries: dict[Phrase, Callable[[], Awaitable[None]]] = {
        common.MENU_CREATE: lambda: entrance.create("lee-soon-sin"),
        common.MENU_JOIN: entrance.join,
        common.MENU_SINGLE: lambda: SoloMinesweeper(screen, settings.ascii_only).run(),
        common.MENU_MULTI: entrance.duel,
        common.MENU_2048: lambda: Solo2048(screen).run(),
        common.MENU_RACE: lambda: entrance.create("2048"),
        common.MENU_BOTS: entrance.against_bots,
        common.MENU_WATCH: entrance.watch,
        common.MENU_RESUME: entrance.resume,
    }
    while True:
        screen.say(lines("", heading(common.TITLE())))
        if (index := await choose(screen, [label() for label in entries], common.MENU_QUIT)) is None:
            return
        chosen = list(entries)[index]
        try:
            with suppress(GaveUp):
                await entries[chosen]()
                if screen.live and chosen not in ALONE:  # or the menu would push the ending off the screen
                    await screen.ask(common.BACK_TO_MENU())
        except Mistake as mistake:
            screen.warn(str(mistake))
