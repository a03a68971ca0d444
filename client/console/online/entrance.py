"""From a wish to play to a seat at a table, asking again wherever something was mistyped."""

from asyncio import CancelledError
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress

from client.address import is_loopback, websocket_url
from client.console.dialogue import QUIT_WORDS, choose, fold
from client.console.online.invitation import broker_command, console_command, invite, suggest
from client.console.online.own_broker import own_broker
from client.console.online.sitting import Sitting
from client.console.online.table import game_title
from client.console.saved.seats import SavedSeat, Seats
from client.console.screen import Screen
from client.console.settings import Settings
from client.console.words import common
from client.console.words.errors import explain
from client.console.words.phrase import Mistake, Phrase, harmless
from client.errors import ConnectionFailed, LoginRefused, Refused
from client.lobby import Client
from client.seat import Seat
from client.wire import NobodyListening
from game.dto import Phase
from game.errors import ErrorType

BOTS = {"lee-soon-sin": 2, "minesweeper": 1, "2048": 1}
WORTH_ANOTHER_TRY = {
    ErrorType.INVALID_ENTRY_CODE,
    ErrorType.SESSION_NOT_FOUND,
    ErrorType.GAME_IN_PROGRESS,
    ErrorType.SESSION_FULL,
    ErrorType.RATE_LIMIT_EXCEEDED,
}


class GaveUp(Exception):
    """The player has been told why there is no game, and does not want another try."""


class Entrance:
    """Each way in plays one game to its end. Failures are GaveUp, or a Mistake that is yet to be told."""

    def __init__(self, screen: Screen, settings: Settings) -> None:
        self._screen = screen
        self._settings = settings
        self._seats = Seats(screen.warn)

    async def create(self, game: str, options: Mapping[str, object]) -> None:
        async with self._connected() as client:
            await self._sit(await client.create(self._settings.player_name, game=game, options=options))

    async def duel(self) -> None:
        async with self._connected() as client:
            await self._sit(await client.quick_match(self._settings.player_name, game="minesweeper"))

    async def join(self, code: str | None = None) -> None:
        name = self._settings.player_name
        await self._insist(common.ASK_CODE, code, lambda client, code: client.join(code, name))

    async def watch(self, session_id: str | None = None) -> None:
        await self._insist(common.ASK_SESSION, session_id, Client.watch)

    async def resume(self) -> None:
        saved = await self._choose_saved_seat()
        self._settings.url = self._settings.url or saved.url
        async with self._connected() as client:
            try:
                seat = await client.resume(saved.resume_token, user_id=saved.user_id)
            except Refused as refusal:
                if refusal.code not in (ErrorType.PLAYER_NOT_FOUND, ErrorType.SESSION_NOT_FOUND):
                    raise
                if self._settings.url == saved.url:
                    self._seats.forget(saved)
                raise Mistake(common.SEAT_GONE()) from None
            await self._sit(seat)

    async def against_bots(self, game: str | None = None) -> None:
        if game is None:
            if (index := await choose(self._screen, [game_title(game) for game in BOTS])) is None:
                raise GaveUp
            game = list(BOTS)[index]
        async with explaining_failures(self._settings), AsyncExitStack() as stack:
            try:
                client, shared = await stack.enter_async_context(self._settings.connect()), True
            except ConnectionFailed:
                self._screen.say(common.OWN_BROKER(url=self._settings.broker_url), "dim")
                private = Settings(url=await stack.enter_async_context(own_broker()))
                client, shared = await stack.enter_async_context(private.connect(retry_seconds=5)), False
            seat = await client.create(self._settings.player_name, game=game, options=options_for(game))
            for _ in range(BOTS[game]):
                await seat.send("add-bot")
            await (
                self._sit(seat) if shared else Sitting(self._screen, seat, self._settings.ascii_only).run()
            )

    async def _sit(self, seat: Seat) -> None:
        is_guest = seat.user_id and not seat.state.is_president
        if seat.state.game_state is Phase.WAITING_ROOM and not is_guest:
            invite(self._screen, self._settings, seat.state)
        with self._remembering(seat):
            await Sitting(self._screen, seat, self._settings.ascii_only).run()

    @contextmanager
    def _remembering(self, seat: Seat) -> Iterator[None]:
        """Keep the seat's token on disk until the seat is of no more use."""
        if not (seat.resume_token and seat.user_id):
            yield
            return
        state = seat.state
        name = next((member.name for member in state.members if member.user_id == seat.user_id), "")
        url = self._settings.broker_url
        saved = SavedSeat(url, seat.resume_token, seat.user_id, name, state.game, state.entry_code)
        self._seats.remember(saved)
        try:
            yield
        except (ConnectionFailed, CancelledError):
            suggest(self._screen, common.SEAT_KEPT, console_command(self._settings, "resume"))
            raise
        except Refused:
            self._seats.forget(saved)
            raise Mistake(common.SEAT_GONE()) from None
        if seat.resume_token:  # otherwise whoever resumed the seat has a use for it
            self._seats.forget(saved)

    async def _choose_saved_seat(self) -> SavedSeat:
        seats = self._seats.newest_first()
        seats = [seat for seat in seats if seat.url == self._settings.url] or seats
        seats = [seat for seat in seats if seat.name == self._settings.name] or seats
        if not seats:
            raise Mistake(common.NOTHING_TO_RESUME())
        if len(abandoned := [seat for seat in seats if not seat.in_use]) == 1:
            return abandoned[0]
        with suppress(EOFError):
            if (index := await choose(self._screen, [describe(seat) for seat in seats])) is not None:
                return seats[index]
        raise GaveUp

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[Client]:
        async with explaining_failures(self._settings), AsyncExitStack() as stack:
            while True:
                try:
                    client = await stack.enter_async_context(self._settings.connect())
                    break
                except LoginRefused:
                    raise
                except (ConnectionFailed, ValueError) as failure:
                    await self._ask_for_an_address(failure)
            yield client

    async def _ask_for_an_address(self, failure: Exception) -> None:
        self._screen.warn(unreachable(self._settings, failure))
        if isinstance(failure, NobodyListening) and is_loopback(self._settings.broker_url):
            suggest(self._screen, common.START_A_BROKER, broker_command())
        while typed := await self._ask(common.ASK_ADDRESS):
            try:
                self._settings.url = websocket_url(typed)
                return
            except ValueError as error:
                self._screen.warn(common.BAD_ADDRESS(cause=error))

    async def _insist(
        self, question: Phrase, answer: str | None, enter: Callable[[Client, str], Awaitable[Seat]]
    ) -> None:
        """Connects after each answer, since the broker may go while the player thinks."""
        while True:
            while not answer:
                answer = await self._ask(question)
            async with self._connected() as client:
                try:
                    seat = await enter(client, harmless(answer))
                except Refused as refusal:
                    if refusal.code not in WORTH_ANOTHER_TRY and "entryCode" not in refusal.message:
                        raise
                    self._screen.warn(explain(refusal.code, refusal.message))
                    answer = None
                else:
                    return await self._sit(seat)

    async def _ask(self, question: Phrase) -> str:
        with suppress(EOFError):
            if fold(answer := await self._screen.ask(question())) not in QUIT_WORDS:
                return answer
        raise GaveUp


@asynccontextmanager
async def explaining_failures(settings: Settings) -> AsyncIterator[None]:
    try:
        yield
    except LoginRefused as failure:
        raise Mistake(common.LOGIN_REFUSED(cause=failure)) from None
    except ConnectionFailed as failure:
        raise Mistake(unreachable(settings, failure)) from None
    except Refused as refusal:
        raise Mistake(explain(refusal.code, refusal.message, refusal.reason)) from None


def unreachable(settings: Settings, failure: Exception) -> str:
    cause = common.NOBODY_LISTENING() if isinstance(failure, NobodyListening) else failure
    return common.UNREACHABLE(url=settings.broker_url, cause=cause)


def options_for(game: str) -> dict[str, object]:
    """What a game gets when nobody has said otherwise."""
    return {"serverCoins": True} if game == "lee-soon-sin" else {}


def describe(seat: SavedSeat) -> str:
    details = [game_title(seat.game), seat.entry_code, seat.name, seat.url]
    return harmless(" · ".join(details + [common.SEAT_IN_USE()] * seat.in_use))
