"""The inputs that wait for the pipeline, in a queue for each session."""

import asyncio
from collections.abc import Callable

from msgspec import Struct

from game.core.inputs import Input
from game.core.step import Step
from game.service.requests import Request

Outcome = Step | Exception  # the step that was stored and published, or why there was none


class Job(Struct):
    """An input, and who receives its outcome."""

    session_id: str
    input: Input
    done: "Callable[[Job, Outcome], None]"
    request: Request | None = None
    in_background: bool = False
    yielded: tuple[int, int] | None = None  # when it first let a timer go first, and at which revision last


class JobQueue:
    """Sessions take turns, and those with a job that a person waits for go first.

    One session's jobs run in the order that they came. Its queue is short, since a connection waits for its
    command.
    """

    def __init__(self) -> None:
        self.foreground: dict[str, list[Job]] = {}
        self.background: dict[str, list[Job]] = {}  # timers, bots and drops
        self.has_work = asyncio.Event()
        self.is_empty = asyncio.Event()

    def submit(self, job: Job) -> None:
        session_id = job.session_id
        if queue := self.foreground.get(session_id):
            queue.append(job)
        elif job.in_background:
            self.background.setdefault(session_id, []).append(job)
        elif session_id in self.background:
            self.foreground[session_id] = [*self.background.pop(session_id), job]
        else:
            self.foreground[session_id] = [job]
        self.has_work.set()

    def pop(self, session_id: str) -> Job:
        """Take a session's first job. The session goes to the back, so that every one gets its turn."""
        queue = self.foreground.pop(session_id, None) or self.background.pop(session_id)
        job = queue.pop(0)
        if queue:
            line = self.background if all(each.in_background for each in queue) else self.foreground
            line[session_id] = queue
        return job

    async def run(
        self,
        session_id: str,
        event: Input,
        request: Request | None = None,
        then: Callable[[Step], None] | None = None,
    ) -> Step:
        """Wait for an input's step, or raise what refused it. `then` runs before any later step."""
        future: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()

        def done(_: Job, outcome: Outcome) -> None:
            if then and isinstance(outcome, Step) and not outcome.refusal:
                then(outcome)
            if not future.done():
                future.set_result(outcome)

        self.submit(Job(session_id, event, done, request))
        outcome = await future
        if isinstance(outcome, Exception):
            raise outcome
        if outcome.refusal:
            raise outcome.refusal
        return outcome

    async def drain(self) -> None:
        while self.foreground or self.background:
            self.is_empty.clear()
            await self.is_empty.wait()
