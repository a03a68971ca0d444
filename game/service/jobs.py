"""The inputs that wait for the pipeline, in a queue for each session."""

import asyncio
from collections.abc import Callable

from msgspec import Struct

from game.core.model.inputs import Input
from game.core.model.step import Step
from game.service.requests import Request

Outcome = Step | Exception  # the step that was stored and published, or why there was none

MOVE, ENTRANCE, BACKGROUND = range(3)  # priorities; the background is timers, bots and drops


class Job(Struct, gc=False):
    """An input, and who receives its outcome."""

    session_id: str
    input: Input
    done: "Callable[[Job, Outcome], None]"
    request: Request | None = None
    priority: int = MOVE
    yielded: tuple[int, int] | None = None  # when it first let a timer go first, and at which revision last


class JobQueue:
    """A line of sessions for each priority. A session waits in the line of its most urgent job.

    One session's jobs run in the order that they came. Its queue is short, since a connection waits for its
    command.
    """

    def __init__(self) -> None:
        self.by_session: dict[str, list[Job]] = {}
        self.lines: tuple[dict[str, list[Job]], ...] = {}, {}, {}
        self.has_work = asyncio.Event()
        self.is_empty = asyncio.Event()

    def submit(self, job: Job) -> None:
        session_id = job.session_id
        if (queue := self.by_session.get(session_id)) is None:
            self.by_session[session_id] = self.lines[job.priority][session_id] = [job]
        else:
            if job.priority < (priority := _priority_of(queue)):
                self.lines[job.priority][session_id] = self.lines[priority].pop(session_id)
            queue.append(job)
        self.has_work.set()

    def pop(self, session_id: str) -> Job:
        """Take a session's first job. The session goes to the back, so that every one gets its turn."""
        queue = self.by_session[session_id]
        if len(queue) == 1:
            del self.by_session[session_id], self.lines[queue[0].priority][session_id]
            return queue[0]
        del self.lines[_priority_of(queue)][session_id]
        job = queue.pop(0)
        self.lines[_priority_of(queue)][session_id] = queue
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

        self.submit(Job(session_id, event, done, request, ENTRANCE))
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


def _priority_of(queue: list[Job]) -> int:
    return min(job.priority for job in queue)
