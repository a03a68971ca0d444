"""The console with no command."""

from contextlib import suppress

from client.console.app import Activity, App
from client.console.games.minesweeper.solo import play_minesweeper
from client.console.games.twenty48 import play_2048
from client.console.messages import PHRASES, SHARED, Abandoned, Phrase, UserError, common
from client.console.online import launcher
from client.console.online.replay import replay
from client.console.saved import save_name, saved_name
from client.console.ui.layout import heading, lines
from client.console.ui.typed import is_command
from game import Refusal
from game.wire.text import visible_text

TEXT = PHRASES["menu"]


async def host_coin_game(app: App) -> None:
    forfeit = None
    if app.screen.live:
        forfeit = await app.screen.ask_until_valid(common.ASK_FORFEIT(), lambda it: it and read_text(it, 200))
    await launcher.create(app, "lee-soon-sin", forfeit=forfeit or None)


async def ask_name(app: App) -> None:
    app.chosen_name = await app.screen.ask_until_valid(common.ASK_NAME(), read_text, app.player_name)
    save_name(app.chosen_name, app.screen.warn)


def read_text(answer: str, longest: int = 64) -> str:
    if len(answer) > 1 and is_command(answer, SHARED.QUIT):  # Q is a fine name
        raise Abandoned
    try:
        return visible_text(answer, "name", longest)
    except Refusal:
        raise UserError(common.BAD_TEXT(longest=longest)) from None


# Scripts rely on the numbers, so a new entry goes last.
MENU: dict[Phrase, Activity] = {
    TEXT.HOST_COIN_GAME: host_coin_game,
    TEXT.JOIN: launcher.join,
    TEXT.MINESWEEPER: play_minesweeper,
    TEXT.DUEL: launcher.duel,
    TEXT.SOLO_2048: play_2048,
    TEXT.HOST_RACE: lambda app: launcher.create(app, "2048"),
    TEXT.BOTS: launcher.against_bots,
    TEXT.WATCH: launcher.watch,
    TEXT.RESUME: launcher.resume,
    TEXT.ROOMS: launcher.rooms,
    TEXT.HOST_ANY: launcher.create_any,
}
NEED_NO_NAME = {play_minesweeper, play_2048, launcher.watch, launcher.resume, replay, ask_name}


async def run_menu(app: App) -> None:
    screen = app.screen
    while True:
        entries = {phrase(): activity for phrase, activity in MENU.items()}
        if screen.live:
            entries |= {common.MENU_NAME(name=app.player_name): ask_name, common.MENU_REPLAY(): replay}
        screen.say(lines("", heading(common.TITLE())))
        if not (label := await screen.choose(list(entries), way_out=common.MENU_QUIT)):
            return
        try:
            with suppress(Abandoned):
                has_name = app.chosen_name or app.name or saved_name(screen.warn)
                if screen.live and not has_name and entries[label] not in NEED_NO_NAME:
                    await ask_name(app)  # never in a pipe, whose next line is meant for the game
                await entries[label](app)
                if screen.live and screen.has_unread_output:  # the menu would push it off the screen
                    await screen.ask(common.BACK_TO_MENU())
        except UserError as error:
            screen.warn(str(error))
