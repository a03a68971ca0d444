"""The online commands. Each takes a seat and plays it, or raises Abandoned or UserError."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from click import UsageError

from client import Refused, Seat
from client.console.app import App
from client.console.games.description import DEFAULT_OPTIONS, Description, find_game
from client.console.games.form import Form, TypedOptions
from client.console.messages import TITLES, Abandoned, UserError, common, printable
from client.console.messages.errors import explain
from client.console.online.connecting import connected
from client.console.online.player import Player
from client.console.saved import UNDER_WAY, SavedSeat, SeatStore
from client.console.ui.typed import look_up, normalize
from game import ListedSessionDto, Phase

COIN_GAME = dict.fromkeys(["lee-soon-sin", *TITLES["lee-soon-sin"]], True)  # its names
BOTS = {"lee-soon-sin": 2, "minesweeper": 1, "2048": 1}  # in the order of the menu


async def create(app: App, game: str, typed: TypedOptions = (), listed: bool = False, **coins: Any) -> None:
    """Host a game, and get its entry code."""
    options = {name: value for name, value in coins.items() if value is not None}  # the coin game's flags
    if options and not look_up(game.replace("_", "-"), COIN_GAME):
        raise UsageError("--real-coins, --forfeit and --turn-seconds are for lee-soon-sin only")
    async with connected(app) as player:
        chosen = find_game(game, player.games)
        options |= Form(chosen.options, chosen).read_named(typed)
        await player.play(await player.open_room(chosen, options, listed=listed))


async def create_any(app: App) -> None:
    """Asks which game, and on a terminal for its options."""
    async with connected(app) as player:
        if not (game := await app.screen.choose(list(player.games.values()), Description.shown_title)):
            raise Abandoned
        options, listed = {}, False
        if app.screen.live:
            options = await Form(game.options, game).ask(app.screen, DEFAULT_OPTIONS.get(game.name, {}))
            listed = game.max_players > 1 and await app.screen.confirm(common.ASK_LISTED())
        await player.play(await player.open_room(game, options, listed=listed))


async def against_bots(app: App, game: str | None = None, typed: TypedOptions = ()) -> None:
    """Play any GAME against bots. Starts a broker if none is running."""
    async with connected(app, or_private=True) as player:
        games = player.games
        offered = [games[name] for name in BOTS | games if name in games and games[name].bots]
        chosen = find_game(game, games) if game else await app.screen.choose(offered, Description.shown_title)
        if not chosen:
            raise Abandoned
        if not chosen.bots:
            raise UserError(common.NO_BOTS(game=chosen.shown_title()))
        seat = await player.open_room(chosen, Form(chosen.options, chosen).read_named(typed), alone=True)
        needed = chosen.max_players - 1 if chosen.starts_by_itself else max(1, chosen.min_players - 1)
        for _ in range(BOTS.get(chosen.name, needed)):
            await seat.send("add-bot")
        await player.play(seat, at_once=app.screen.live)


async def duel(app: App, code: str = "") -> None:
    """Minesweeper against the next player, or a friend's CODE."""
    if code:
        return await join(app, code)
    async with connected(app) as player:
        return await player.play(await player.client.quick_match(app.player_name))


async def join(app: App, code: str = "") -> None:
    """Join a game by its entry code."""
    await enter_by_code(app, code, Player.join)


async def watch(app: App, session_id: str = "") -> None:
    """Follow a game by its entry code or session id."""
    await enter_by_code(app, session_id, lambda player, code: player.client.watch(code))


async def rooms(app: App, game: str | None = None) -> None:
    """List the open rooms, and join one."""

    def describe(room: ListedSessionDto) -> str:
        title = (player.games.get(room.game) or Description(room.game)).shown_title()
        playing = [] if room.game_state == Phase.WAITING_ROOM else [common.IN_PLAY()]
        return " · ".join([title, room.host, f"{room.seats}/{room.max_seats}", room.entry_code, *playing])

    async with connected(app) as player:
        listed = await player.client.list_sessions(game and find_game(game, player.games).name)
    if not listed:
        app.screen.say(common.NO_ROOMS())
    elif room := await app.screen.choose(listed, describe):
        await join(app, room.entry_code)


async def resume(app: App, code: str = "") -> None:
    """Go back to a game. With --token, CODE works from any device."""
    if seats := SeatStore(UNDER_WAY, app.screen.warn).newest_first(code):
        saved = await ask_seat(app, seats)
        async with connected(replace(app, url=app.url or saved.url)) as player:
            await player.resume(saved)
    elif code and (app.token or app.passcode):
        await enter_by_code(app, code, lambda it, code: it.client.resume_by_code(code))
    else:
        raise UserError(common.RESUME_NEEDS_TOKEN() if code else common.NOTHING_TO_RESUME())


async def enter_by_code(app: App, code: str, enter: Callable[[Player, str], Awaitable[Seat]]) -> None:
    """Asks again after a refusal. It connects after each answer, since the broker may go meanwhile."""
    while True:
        while not code:
            code = await app.screen.ask_or_abandon(common.ASK_CODE())
        async with connected(app) as player:
            try:
                seat = await enter(player, printable(code))
            except Refused as refusal:
                app.screen.warn(explain(refusal.code, refusal.message, refusal.reason))
                code = ""
            else:
                return await player.play(seat)


async def ask_seat(app: App, seats: list[SavedSeat]) -> SavedSeat:
    """Which seat to resume, unless --name, --url and the running consoles leave only one."""
    if name := app.name:
        others = ", ".join(dict.fromkeys(seat.name for seat in seats))
        if not (seats := [seat for seat in seats if normalize(seat.name) == normalize(name)]):
            raise UserError(common.NO_SEAT_FOR_NAME(name=name, others=others))
    seats = [seat for seat in seats if seat.url == app.url] or seats
    if len(abandoned := [seat for seat in seats if not seat.in_use]) == 1:
        return abandoned[0]
    with suppress(EOFError):
        if chosen := await app.screen.choose(seats, SavedSeat.label):
            return chosen
    raise Abandoned
