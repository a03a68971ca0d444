"""The console with no command."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from client.console.games.minesweeper.solo import play_minesweeper
from client.console.games.twenty48.solo import play_2048
from client.console.messages import common
from client.console.messages.phrase import UserError
from client.console.online.launcher import Launcher
from client.console.online.questions import ask_forfeit, ask_name, ask_name_once
from client.console.settings import ConsoleSettings
from client.console.ui.layout import heading, lines
from client.console.ui.prompts import Abandoned, choose
from client.console.ui.screen import Screen

Action = Callable[[], Awaitable[None]]


class Menu:
    """Lists the ways to play, and runs one. Scripts rely on the numbers, so a new entry goes last."""

    def __init__(self, screen: Screen, settings: ConsoleSettings) -> None:
        self._screen = screen
        self._settings = settings
        self._launcher = Launcher(screen, settings)

    async def run(self) -> None:
        screen = self._screen
        while True:
            entries = self._entries()
            screen.say(lines("", heading(common.TITLE())))
            if (index := await choose(screen, list(entries), common.MENU_QUIT)) is None:
                return
            try:
                with suppress(Abandoned):
                    await list(entries.values())[index]()
                    if screen.live and screen.has_unread_output:  # the menu would push it off the screen
                        await screen.ask(common.BACK_TO_MENU())
            except UserError as error:
                screen.warn(str(error))

    def _entries(self) -> dict[str, Action]:
        screen, settings, launcher = self._screen, self._settings, self._launcher
        entries: dict[str, Action] = {
            common.MENU_CREATE(): self._named(self._host_coin_game),
            common.MENU_JOIN(): self._named(launcher.join),
            common.MENU_SINGLE(): lambda: play_minesweeper(screen),
            common.MENU_MULTI(): self._named(launcher.duel),
            common.MENU_2048(): lambda: play_2048(screen),
            common.MENU_RACE(): self._named(lambda: launcher.create("2048")),
            common.MENU_BOTS(): self._named(launcher.against_bots),
            common.MENU_WATCH(): launcher.watch,
            common.MENU_RESUME(): launcher.resume,
            common.MENU_ROOMS(): self._named(launcher.rooms),
            common.MENU_CREATE_ANY(): self._named(launcher.create_any),
        }
        if screen.live:
            entries[common.MENU_NAME(name=settings.player_name)] = lambda: ask_name(screen, settings)
        return entries

    def _named(self, action: Action) -> Action:
        """For an entry that shows the player's name to others."""

        async def ask_first() -> None:
            await ask_name_once(self._screen, self._settings)
            await action()

        return ask_first

    async def _host_coin_game(self) -> None:
        await self._launcher.create("lee-soon-sin", {"forfeit": await ask_forfeit(self._screen)})
