"""One stay at a table: updates come from the broker while commands come from the player."""

import asyncio

from rich.text import Text

from client.console.dialogue import HELP_WORDS, QUIT_WORDS, fold, lines, manual
from client.console.online.coins import CoinTable
from client.console.online.duel import DuelTable
from client.console.online.plugin import PluginTable
from client.console.online.race import RaceTable
from client.console.online.table import Table
from client.console.screen import Screen
from client.console.words import common
from client.console.words.errors import explain
from client.console.words.phrase import Mistake
from client.errors import ConnectionFailed, Refused
from client.line import Notice
from client.seat import Seat
from game.dto import GameErrorDto, GameStateDto, Result
from game.errors import ErrorType

TABLES: dict[str, type[Table]] = {"lee-soon-sin": CoinTable, "minesweeper": DuelTable, "2048": RaceTable}
VERBS = {"start": "start-game", "bot": "add-bot", "end": "delete"}
NOTICES = {
    Notice.RECONNECTING: common.RECONNECTING,
    Notice.RECONNECTED: common.RECONNECTED,
    Notice.STALE_STATE: common.STALE_STATE,
}


class Sitting:
    def __init__(self, screen: Screen, seat: Seat, ascii_only: bool) -> None:
        self._screen = screen
        self._seat = seat
        self._table = TABLES.get(seat.state.game, PluginTable)(screen, seat, ascii_only)
        self._typed: asyncio.Queue[str] = asyncio.Queue()
        self._offline = asyncio.Event()
        self._began = not self._table.is_waiting
        self._quit_at: int | None = None  # the version of the last state before the player quit

    @property
    def _has_left(self) -> bool:
        """Whether the table has caught up with the player's leaving."""
        return self._quit_at is not None and self._table.state.version > self._quit_at

    async def run(self) -> None:
        """Until the game ends or the player leaves. Raises if the seat is lost or out of reach."""
        tasks = [asyncio.create_task(work) for work in (self._follow(), self._listen(), self._obey())]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            self._screen.show(None)
        await asyncio.gather(*done)

    async def _follow(self) -> None:
        self._show()
        async for update in self._seat:
            if isinstance(update, GameStateDto):
                self._on_state(update)
            elif isinstance(update, GameErrorDto):
                self._on_event(update)
                if update.error_type == ErrorType.CONNECTION_LOST:
                    return
            else:
                self._on_notice(update)
        if result := self._table.state.result:
            self._conclude(result)
        else:
            self._screen.say(common.YOU_LEFT())

    async def _listen(self) -> None:
        """Apart from `_obey`, so that `quit` is heard even while a command waits for the network."""
        try:
            while fold(typed := await self._screen.read()) not in QUIT_WORDS:
                self._typed.put_nowait(typed)
        except EOFError:
            if self._seat.user_id is None and not self._screen.live:
                await asyncio.Future()  # a watcher needs no input
        self._typed.put_nowait("quit")
        await self._offline.wait()
        raise ConnectionFailed(common.QUIT_OFFLINE())

    async def _obey(self) -> None:
        while True:
            typed = await self._typed.get()
            try:
                await self._carry_out(typed)
            except Refused as refusal:
                self._correct(explain(refusal.code, refusal.message, refusal.reason))
            except Mistake as mistake:
                self._correct(str(mistake))
            except ConnectionFailed:
                continue  # `_follow` learns of it too, and has the last word

    async def _carry_out(self, typed: str) -> None:
        word = fold(typed)
        if word == "quit":
            self._quit_at = self._seat.state.version
            await self._seat.leave()
        elif word in HELP_WORDS:
            self._screen.say(self._help())
        elif word and self._seat.user_id is None:
            raise Mistake(common.ONLY_WATCHING())
        elif word in VERBS:
            await self._seat.send(VERBS[word])
        elif word:
            await self._table.move(typed)

    def _correct(self, sentence: str) -> None:
        self._screen.warn(sentence)
        self._screen.remind(self._table.offers())

    def _help(self) -> Text:
        start = {} if self._table.starts_by_itself else {"start": common.HELP_START}
        ends = {"end": common.HELP_END, "quit": common.HELP_QUIT}
        return manual({**start, "bot": common.HELP_BOT, **self._table.commands, **ends})

    def _on_state(self, state: GameStateDto) -> None:
        if state.version <= self._table.state.version:
            return  # from before the table was first drawn
        for news in self._table.advance(state):
            self._screen.say(news)
        self._began |= not self._table.is_waiting and state.result is None
        self._show()

    def _on_event(self, event: GameErrorDto) -> None:
        if self._quit_at is None or event.user_id != self._seat.user_id:
            name = self._table.name(event.user_id)
            self._screen.say(explain(event.error_type, event.message, name=name), "yellow")

    def _on_notice(self, notice: Notice) -> None:
        self._screen.say(NOTICES[notice](), "yellow")
        if notice is Notice.RECONNECTING:
            self._offline.set()
        elif notice is Notice.RECONNECTED:
            self._offline.clear()

    def _show(self) -> None:
        if self._has_left or self._table.state.result:
            self._screen.show(None)
        else:
            self._screen.show(self._table.panel, self._table.keys())

    def _conclude(self, result: Result) -> None:
        ending = self._table.ending(result) if self._began else ()
        last_word = common.ENDED_BY_PRESIDENT if result.reason == "deleted" else common.GAME_OVER
        if self._has_left:
            last_word = common.YOU_LEFT
        self._screen.say(lines("", *ending, last_word()))
