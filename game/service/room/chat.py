"""Stores each room's chat in a document of its own, so that no move rewrites it."""

import asyncio
from contextlib import suppress
from weakref import WeakValueDictionary

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from game.core.loading import Unreadable, require_format
from game.core.model.inputs import Refresh
from game.core.model.session import BY_SERIES, CHAT_PREFIX, EVERY_SESSION, Session
from game.core.model.step import ChatLine, Step
from game.core.room import chat, door
from game.core.verbs import SAY
from game.service.clock import Clock
from game.service.jobs import JobQueue
from game.service.publisher import StepPublisher
from game.service.requests import Request
from game.store.contract import Store
from game.store.errors import StoreError
from game.store.sessions import Verdict, Write
from game.wire.errors import ErrorType, OverLimit, Refusal

FORMAT = 1
CHECK_MS = 3_600_000  # how often a chat is checked for having outlived its room
CHATS_AT_ONCE = 8  # so that a turn of the loop stays short, however many rooms are talking


class ChatDocument(Struct, frozen=True):
    """One room's lines, oldest first."""

    format: int
    series: str
    version: int = 0
    lines: list[ChatLine] = []


def is_chat(request: Request, step: Step) -> bool:
    """A refused `say` counts if it may be the retry of a line that was stored."""
    if step.refusal and request.verb == SAY and request.request_id and step.session:
        holds_seat = step.user_id in step.session.seats_of(request.caller.id)
        return holds_seat and not step.messages and not isinstance(step.refusal, OverLimit)
    return bool(step.line or step.asks_for_chat)


class Chats:
    """Carries out what the core has allowed of `say` and `get-chat`."""

    def __init__(self, jobs: JobQueue, store: Store, publisher: StepPublisher, clock: Clock) -> None:
        self._jobs = jobs
        self._store = store
        self._publisher = publisher
        self._clock = clock
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._turns = asyncio.Semaphore(CHATS_AT_ONCE)
        self._batch: list[Write] = []
        self._newer: set[str] = set()  # left for the release that wrote them

    async def answer(self, request: Request, step: Step, session: Session) -> Step:
        name = CHAT_PREFIX + (session.chat_id or session.id)
        # In turn, so that lines are sent in the order in which they are stored.
        async with self._locks.setdefault(name, asyncio.Lock()), self._turns:
            latest = await self._latest_in_room(session)
            if step.user_id in latest.banned:
                raise door.kicked()
            if step.asks_for_chat:
                lines = (await self._read(name)).lines
                return replace(step, reply=chat.history_for(session, step.user_id, lines))
            return await self._say(name, request, step, session, latest)

    async def _say(self, name: str, request: Request, step: Step, session: Session, latest: Session) -> Step:
        """A retry gets the line that was stored, even if the core would refuse it by now."""
        line_id = chat.line_id(session, step.user_id or "", request.request_id or "")
        while True:
            document = await self._read(name, session.series or session.id)
            if stored := next((line for line in document.lines if line.id == line_id), None):
                return replace(step, refusal=None, reply=bytes(stored.body))
            if step.line is None:
                return step
            if latest is not session and latest.started and not latest.result:
                raise chat.moved_on()  # an old seat must not get round the new game's rules
            write = self._write(name, replace(document, lines=chat.trimmed([*document.lines, step.line])))
            if await self._commit(write) is Verdict.STORED:
                break
        for each in {session.id: session, latest.id: latest}.values():
            message = chat.message_for(each, step.line, latest.banned)
            await self._publisher.send(each.id, [message], request.caller)
        return replace(step, reply=bytes(step.line.body))

    async def _commit(self, write: Write) -> Verdict:
        """The lines of one turn of the loop share a commit."""
        self._batch.append(write)
        if (count := len(self._batch)) == 1:
            self._committing = asyncio.create_task(self._commit_batch())
        return (await self._committing)[count - 1]

    async def _commit_batch(self) -> list[Verdict]:
        writes, self._batch = self._batch, []
        return await self._store.commit(writes)

    async def sweep(self, due: list[tuple[int, str]]) -> list[tuple[int, str]]:
        """See to the chats among these deadlines, and return the rest."""
        names = [name for at, name in due if name.startswith(CHAT_PREFIX) and at <= self._clock.now()]
        names = [name for name in names if name not in self._newer]
        with suppress(StoreError):  # they are still due next time, and the games' timers must go on
            if writes := [write for name in names[:CHATS_AT_ONCE] if (write := await self._check(name))]:
                await self._store.commit(writes)
        return [(at, name) for at, name in due if not name.startswith(CHAT_PREFIX)]

    async def _check(self, name: str) -> Write | None:
        try:
            document = await self._read(name)
        except Unreadable:
            self._newer.add(name)
            return None
        except msgspec.DecodeError:
            await self._store.discard(name)
            return None
        if not document.version:  # another broker has just removed it
            return None
        for index, key in (EVERY_SESSION, name.removeprefix(CHAT_PREFIX)), (BY_SERIES, document.series):
            if await self._store.find(index, key):
                return self._write(name, document)
        return Write(name, document.version, 0, None)

    async def _latest_in_room(self, session: Session) -> Session:
        """Only that one knows the room's bans, so without it nobody may read the chat."""
        if not (session.rematch and session.keep_ms):
            return session
        latest_id = await self._store.find(BY_SERIES, session.series or session.id)
        latest = (await self._jobs.run(latest_id, Refresh())).session if latest_id else None
        if latest is None or latest.chat_id != (session.chat_id or session.id):
            raise Refusal(ErrorType.SESSION_NOT_FOUND, "This room's chat has ended.")
        return latest

    async def _read(self, name: str, series: str = "") -> ChatDocument:
        [stored] = await self._store.load([name])
        if not stored:
            return ChatDocument(FORMAT, series)
        require_format(stored, FORMAT)
        return msgspec.json.decode(stored, type=ChatDocument)

    def _write(self, name: str, document: ChatDocument) -> Write:
        after = replace(document, version=document.version + 1)
        return Write(
            name, document.version, after.version, msgspec.json.encode(after), self._clock.now() + CHECK_MS
        )
