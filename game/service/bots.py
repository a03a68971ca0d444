"""Lets bots think on threads, so that a slow one holds up no room."""

import asyncio
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from game.core.bots import think
from game.core.model.inputs import BotMove
from game.core.model.step import Thought
from game.plugins.budget import BOT_SECONDS, Watchdog
from game.plugins.catalog import Catalog

THREADS_PER_GAME = 4
# After each system call the loop waits this long for a thinking bot to yield. Python's default is 5 ms.
SWITCH_SECONDS = 0.0002


class Thinkers:
    """One thought at a time for each bot."""

    def __init__(self, games: Catalog, watchdog: Watchdog, submit: Callable[[str, BotMove], None]) -> None:
        self._games = games
        self._watchdog = watchdog
        self._submit = submit
        self.tasks: set[asyncio.Task[None]] = set()
        self._latest: dict[tuple[str, str], Thought] = {}  # by session and bot
        self._threads = defaultdict[str, asyncio.Semaphore](lambda: asyncio.Semaphore(THREADS_PER_GAME))
        self._usual_switch = sys.getswitchinterval()

    def start(self, session_id: str, thought: Thought) -> None:
        if (session_id, thought.bot) not in self._latest:
            task = asyncio.create_task(self._think(session_id, thought.bot, thought.view.game))
            self.tasks.add(task)
            task.add_done_callback(self.tasks.discard)
        self._latest[session_id, thought.bot] = thought

    async def _think(self, session_id: str, bot: str, game: str) -> None:
        chosen: asyncio.Future[BotMove] = asyncio.get_running_loop().create_future()
        try:
            async with self._threads[game]:
                sys.setswitchinterval(SWITCH_SECONDS)
                arguments = self._latest[session_id, bot], chosen
                # A daemon, unlike an executor's thread, cannot keep a stopped broker alive.
                threading.Thread(target=self._run, args=arguments, name="turtleship-bot", daemon=True).start()
                move = await asyncio.shield(chosen)
        finally:
            latest = self._latest.pop((session_id, bot))
            if not self._latest:
                sys.setswitchinterval(self._usual_switch)
        self._submit(session_id, replace(move, due=latest.due))

    def _run(self, thought: Thought, chosen: "asyncio.Future[BotMove]") -> None:
        self._watchdog.budgets[threading.get_ident()] = BOT_SECONDS
        move = think(thought, self._games)
        del self._watchdog.budgets[threading.get_ident()]
        with suppress(RuntimeError):  # the broker has stopped
            chosen.get_loop().call_soon_threadsafe(chosen.set_result, move)
