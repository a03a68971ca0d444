"""The console with no command."""

from contextlib import suppress

from client.console.app import Activity, App
from client.console.games.minesweeper.solo import play_minesweeper
from client.console.games.twenty48 import play_2048
from client.console.messages import Abandoned, Phrase, UserError, commands, common
from client.console.online import launcher
from client.console.online.replay import replay
from client.console.saved import save_name, saved_name
from client.console.ui.layout import heading, lines
from client.console.ui.typed import is_command
from game import Refusal
from game.wire.text import visible_text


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


# Scripts rely on the numbers, so a new entry goes last.
MENU: dict[Phrase, Activity] = {
    Phrase("Lee Soon Sin: host a game", "이순신 게임: 방 만들기"): host_coin_game,
    Phrase("Join a game by its entry code", "입장 코드로 참여하기"): launcher.join,
    Phrase("Minesweeper: single play", "지뢰 찾기: 싱글플레이"): play_minesweeper,
    Phrase("Minesweeper: multi play", "지뢰 찾기: 멀티플레이"): launcher.duel,
    Phrase("2048: single play", "2048: 싱글플레이"): play_2048,
    Phrase("2048: host a race", "2048: 경주 방 만들기"): lambda app: launcher.create(app, "2048"),
    Phrase("Play against bots", "봇과 플레이하기"): launcher.against_bots,
    Phrase("Watch a game", "관전하기"): launcher.watch,
    Phrase("Resume a game", "하던 게임으로 돌아가기"): launcher.resume,
    Phrase("Find an open room", "열린 방 찾기"): launcher.rooms,
    Phrase("Host any game, with options", "게임과 옵션을 골라 방 만들기"): launcher.create_any,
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
