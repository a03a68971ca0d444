"""The inputs that wait for the pipeline, in a queue for each session."""

import asyncio
from collections.abc import Callable

from msgspec import Struct

from game.core.inputs import Input
from game.core.step import Step
from game.service.requests import Request

Outcome = Step | Exception  # the step that was stored and published, or why there was none


class Job(Struct, gc=False):
    """An input, and who is to hear its outcome."""

    session_id: str
    input: Input
    done: "Callable[[Job, Outcome], None]"
    request: Request | None = None
    yielded: tuple[int, int] | None = None  # when it first let a timer go first, and at which revision last


class JobQueue:
    """Sessions take turns. One session's jobs run in the order that they came."""

    def __init__(self) -> None:
        self.by_session: dict[str, list[Job]] = {}  # short, since a connection waits for its command
        self.has_work = asyncio.Event()
        self.is_empty = asyncio.Event()

    def submit(self, job: Job) -> None:
        self.by_session.setdefault(job.session_id, []).append(job)
        self.has_work.set()

    async def run(self, session_id: str, event: Input, request: Request | None = None) -> Step:
        """Submit an input and wait for its step. Raises what refused it."""
        future: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self.submit(
            Job(session_id, event, lambda _, got: None if future.done() else future.set_result(got), request)
        )
        outcome = await future
        if isinstance(outcome, Exception):
            raise outcome
        if outcome.refusal:
            raise outcome.refusal
        return outcome

    async def drain(self) -> None:
        while self.by_session:
            self.is_empty.clear()
            await self.is_empty.wait()
