"""The console with no command."""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from client.console.games.minesweeper.solo import play_minesweeper
from client.console.games.twenty48.solo import play_2048
from client.console.messages import UserError, common
from client.console.online.launcher import Launcher
from client.console.online.questions import ask_forfeit, ask_name
from client.console.online.replay import replay
from client.console.saved.profile import saved_name
from client.console.settings import ConsoleSettings
from client.console.ui.layout import heading, lines
from client.console.ui.prompts import Abandoned, choose
from client.console.ui.screen import Screen

Action = Callable[[], Awaitable[None]]


async def run_menu(screen: Screen, settings: ConsoleSettings) -> None:
    while True:
        entries = menu_entries(screen, settings)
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


def menu_entries(screen: Screen, settings: ConsoleSettings) -> dict[str, Action]:
    """Scripts rely on the numbers, so a new entry goes last."""
    launcher = Launcher(screen, settings)

    async def named(action: Action) -> None:
        """For an entry that shows the player's name to others. A pipe's next line is meant for the game."""
        if screen.live and not (settings.name or saved_name()):
            await ask_name(screen, settings)
        await action()

    async def host_coin_game() -> None:
        await launcher.create("lee-soon-sin", {"forfeit": await ask_forfeit(screen)})

    entries: dict[str, Action] = {
        common.MENU_CREATE(): lambda: named(host_coin_game),
        common.MENU_JOIN(): lambda: named(launcher.join),
        common.MENU_SINGLE(): lambda: play_minesweeper(screen),
        common.MENU_MULTI(): lambda: named(launcher.duel),
        common.MENU_2048(): lambda: play_2048(screen),
        common.MENU_RACE(): lambda: named(lambda: launcher.create("2048")),
        common.MENU_BOTS(): lambda: named(launcher.against_bots),
        common.MENU_WATCH(): launcher.watch,
        common.MENU_RESUME(): launcher.resume,
        common.MENU_ROOMS(): lambda: named(launcher.rooms),
        common.MENU_CREATE_ANY(): lambda: named(launcher.create_any),
    }
    if screen.live:
        entries[common.MENU_NAME(name=settings.player_name)] = lambda: ask_name(screen, settings)
        entries[common.MENU_REPLAY()] = lambda: replay(screen, settings)
    return entries
