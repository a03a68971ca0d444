"""Connects and takes a seat for each online command, asking again after a wrong code."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from functools import partial

from client import Client, ConnectionFailed, Refused, Seat
from client.console.games.catalog import DEFAULT_OPTIONS, find_game
from client.console.games.description import Description
from client.console.games.plugin.form import Form, TypedOptions
from client.console.messages import Phrase, UserError, common, printable
from client.console.messages.errors import explain
from client.console.online.connecting import connected, explaining_failures
from client.console.online.downloads import fetch_games
from client.console.online.player import Player
from client.console.online.private_broker import private_broker
from client.console.online.questions import ask_game, ask_options, ask_or_abandon, ask_seat
from client.console.saved.seats import UNDER_WAY, SeatStore
from client.console.settings import ConsoleSettings
from client.console.ui.prompts import choose, confirm
from client.console.ui.screen import Screen
from game import ErrorType, ListedSessionDto, Phase

RETRYABLE = {
    ErrorType.INVALID_ENTRY_CODE,
    ErrorType.SESSION_NOT_FOUND,
    ErrorType.GAME_IN_PROGRESS,
    ErrorType.SESSION_FULL,
    ErrorType.RATE_LIMIT_EXCEEDED,
}
ROOM_OPTIONS = {"handover": True, "lateJoin": True}
ROOM_SECONDS, SOLO_SECONDS = 86_400, 30 * 86_400  # how long each is kept
BOTS = {"lee-soon-sin": 2, "minesweeper": 1, "2048": 1}  # in the order of the menu


class Launcher:
    """Each method plays one game. It raises Abandoned, or a UserError that is yet to be shown."""

    def __init__(self, screen: Screen, settings: ConsoleSettings) -> None:
        self._screen = screen
        self._settings = settings

    async def create(
        self, name: str, options: Mapping[str, object] = {}, typed: TypedOptions = (), listed: bool = False
    ) -> None:
        async with connected(self._screen, self._settings) as client:
            game = find_game(name, await fetch_games(self._settings))
            options = {**options, **Form(game.options, game).read_named(typed)}
            kept = SOLO_SECONDS if game.max_players == 1 else ROOM_SECONDS
            seat = await open_room(
                client, self._settings.player_name, game.name, options, listed=listed, keepSeconds=kept
            )
            await self._player(client).play(seat)

    async def create_any(self) -> None:
        """Asks which game, and on a terminal for its options."""
        async with connected(self._screen, self._settings):
            games = list((await fetch_games(self._settings)).values())
        game = await ask_game(self._screen, games)
        options, listed = {}, False
        if self._screen.live:
            options = await ask_options(self._screen, game, DEFAULT_OPTIONS.get(game.name, {}))
            listed = game.max_players > 1 and await confirm(self._screen, common.ASK_LISTED())
        await self.create(game.name, options, listed=listed)

    async def duel(self, code: str | None = None) -> None:
        if code:
            await self.join(code)
            return
        async with connected(self._screen, self._settings) as client:
            await self._player(client).play(await client.quick_match(self._settings.player_name))

    async def join(self, code: str | None = None) -> None:
        await self._enter_with_retries(
            common.ASK_CODE, code, lambda client, code: self._player(client).join(code)
        )

    async def watch(self, code_or_id: str | None = None) -> None:
        await self._enter_with_retries(common.ASK_SESSION, code_or_id, Client.watch)

    async def rooms(self, name: str | None = None) -> None:
        async with connected(self._screen, self._settings) as client:
            games = await fetch_games(self._settings)
            rooms = await client.list_sessions(find_game(name, games).name if name else None)
        if not rooms:
            self._screen.say(common.NO_ROOMS())
            return
        labels = [describe_room(room, games.get(room.game) or Description(room.game)) for room in rooms]
        with suppress(EOFError):  # a script may want only the list
            if (index := await choose(self._screen, labels)) is not None:
                await self.join(rooms[index].entry_code)

    async def resume(self, code: str | None = None) -> None:
        seats = SeatStore(UNDER_WAY, self._screen.warn).newest_first(code)
        if code and not seats:
            if not (self._settings.token or self._settings.passcode):
                raise UserError(common.RESUME_NEEDS_TOKEN())
            await self._enter_with_retries(common.ASK_CODE, code, Client.resume_by_code)
            return
        saved = await ask_seat(self._screen, self._settings, seats)
        self._settings.url = self._settings.url or saved.url
        async with connected(self._screen, self._settings) as client:
            await self._player(client).resume(saved)

    async def against_bots(self, name: str | None = None, typed: TypedOptions = ()) -> None:
        settings = self._settings
        if name is None:
            games = await fetch_games(settings)
            with_bots = [
                games[each] for each in dict.fromkeys([*BOTS, *games]) if each in games and games[each].bots
            ]
            name = (await ask_game(self._screen, with_bots)).name
        async with explaining_failures(settings), AsyncExitStack() as stack:
            try:
                client = await stack.enter_async_context(settings.connect())
            except ConnectionFailed:
                self._screen.say(common.PRIVATE_BROKER(url=settings.broker_url), "dim")
                url = await stack.enter_async_context(private_broker())
                settings = replace(settings, url=url, login=None, passcode=None, token=None)
                client = await stack.enter_async_context(settings.connect(retry_seconds=5))
            game = find_game(name, await fetch_games(settings))
            if not game.bots:
                raise UserError(common.NO_BOTS(game=game.shown_title()))
            options = Form(game.options, game).read_named(typed)
            seat = await open_room(client, settings.player_name, game.name, options, keepSeconds=SOLO_SECONDS)
            await add_bots(seat, game)
            player = Player(self._screen, settings, client, private=settings is not self._settings)
            await player.play(seat, at_once=self._screen.live)

    def _player(self, client: Client) -> Player:
        return Player(self._screen, self._settings, client)

    async def _enter_with_retries(
        self, question: Phrase, answer: str | None, enter: Callable[[Client, str], Awaitable[Seat]]
    ) -> None:
        """Connects after each answer, since the broker may go while the player thinks."""
        while True:
            while not answer:
                answer = await ask_or_abandon(self._screen, question)
            async with connected(self._screen, self._settings) as client:
                try:
                    seat = await enter(client, printable(answer))
                except Refused as refusal:
                    if refusal.code not in RETRYABLE:
                        raise
                    self._screen.warn(explain(refusal.code, refusal.message, refusal.reason))
                    answer = None
                else:
                    return await self._player(client).play(seat)


def describe_room(room: ListedSessionDto, game: Description) -> str:
    playing = [] if room.game_state == Phase.WAITING_ROOM else [common.IN_PLAY()]
    seats = f"{room.seats}/{room.max_seats}"
    return printable(" · ".join([game.shown_title(), room.host, seats, room.entry_code, *playing]))


async def open_room(
    client: Client, name: str, game: str, options: Mapping[str, object], **room: object
) -> Seat:
    """A room that cannot be kept, because this address has too many, is still worth playing in."""
    create = partial(client.create, name, game=game, options={**DEFAULT_OPTIONS.get(game, {}), **options})
    try:
        return await create(room_options=ROOM_OPTIONS | room)
    except Refused as refusal:
        if refusal.reason != "too-many-kept":
            raise
        return await create(room_options=ROOM_OPTIONS | room | {"keepSeconds": 0})


async def add_bots(seat: Seat, game: Description) -> None:
    """As many as it takes to start."""
    needed = game.max_players - 1 if game.starts_by_itself else max(1, game.min_players - 1)
    for _ in range(BOTS.get(game.name, needed)):
        await seat.send("add-bot")
