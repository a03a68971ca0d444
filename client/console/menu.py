"""The console with no command."""

from contextlib import suppress

from client.console.app import Activity, App
from client.console.games.minesweeper.solo import play_minesweeper
from client.console.games.twenty48.solo import play_2048
from client.console.messages import Abandoned, UserError, commands, common
from client.console.online import launcher
from client.console.online.replay import replay
from client.console.saved.profile import save_name, saved_name
from client.console.ui.layout import heading, lines
from client.console.ui.typed import is_command
from game import Refusal
from game.wire.text import visible_text


async def run_menu(app: App) -> None:
    screen = app.screen
    while True:
        entries = menu_entries(app)
        screen.say(lines("", heading(common.TITLE())))
        if not (label := await screen.choose(list(entries), way_out=common.MENU_QUIT)):
            return
        try:
            with suppress(Abandoned):
                await entries[label](app)
                if screen.live and screen.has_unread_output:  # the menu would push it off the screen
                    await screen.ask(common.BACK_TO_MENU())
        except UserError as error:
            screen.warn(str(error))


def menu_entries(app: App) -> dict[str, Activity]:
    """Scripts rely on the numbers, so a new entry goes last."""
    entries: dict[str, Activity] = {
        common.MENU_CREATE(): named(host_coin_game),
        common.MENU_JOIN(): named(launcher.join),
        common.MENU_SINGLE(): play_minesweeper,
        common.MENU_MULTI(): named(launcher.duel),
        common.MENU_2048(): play_2048,
        common.MENU_RACE(): named(lambda app: launcher.create(app, "2048")),
        common.MENU_BOTS(): named(launcher.against_bots),
        common.MENU_WATCH(): launcher.watch,
        common.MENU_RESUME(): launcher.resume,
        common.MENU_ROOMS(): named(launcher.rooms),
        common.MENU_CREATE_ANY(): named(launcher.create_any),
    }
    if app.screen.live:
        entries |= {common.MENU_NAME(name=app.player_name): ask_name, common.MENU_REPLAY(): replay}
    return entries


def named(activity: Activity) -> Activity:
    """For an entry that shows the player's name to others. A pipe's next line is meant for the game."""

    async def with_a_name(app: App) -> None:
        if app.screen.live and not (app.chosen_name or app.name or saved_name(app.screen.warn)):
            await ask_name(app)
        await activity(app)

    return with_a_name


async def host_coin_game(app: App) -> None:
    forfeit = None
    if app.screen.live:
        forfeit = await app.screen.ask_until_valid(common.ASK_FORFEIT(), lambda it: it and read_text(it, 200))
    await launcher.create(app, "lee-soon-sin", forfeit=forfeit or None)


async def ask_name(app: App) -> None:
    app.chosen_name = await app.screen.ask_until_valid(common.ASK_NAME(), read_text, app.player_name)
    save_name(app.chosen_name, app.screen.warn)


def read_text(answer: str, longest: int = 64) -> str:
    if len(answer) > 1 and is_command(answer, commands.QUIT):  # Q is a fine name
        raise Abandoned
    try:
        return visible_text(answer, "name", longest)
    except Refusal:
        raise UserError(common.BAD_TEXT(longest=longest)) from None
