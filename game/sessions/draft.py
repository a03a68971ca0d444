"""A step in the making. The session that it began from is never changed."""

import time
from random import Random
from typing import Any

from msgspec.structs import replace

from game.catalog import Catalog
from game.rules.contract import Event, Outcome, Room
from game.sessions.document import AnySession, broker_of
from game.sessions.policy import Policy
from game.store.contract import Store


class Clock:
    """Milliseconds since the epoch, which only an embedding program can move ahead."""

    def __init__(self) -> None:
        self.ahead = 0

    def now(self) -> int:
        return time.time_ns() // 1_000_000 + self.ahead


class World:
    """What every session lives in."""

    def __init__(self, games: Catalog, store: Store, policy: Policy, random: Random) -> None:
        self.games = games
        self.store = store
        self.policy = policy
        self.random = random
        self.clock = Clock()
        self.game_ms = round(policy.game_seconds * 1000)
        self.store_failed_at = 0  # when the store was last known not to work


class Draft:
    __slots__ = ("actor", "events", "game", "now", "room", "session", "world")

    def __init__(self, session: AnySession, world: World) -> None:
        self.session = session
        self.world = world
        self.game = world.games[session.game]
        self.now = world.clock.now()
        self.events: tuple[Event, ...] = ()
        self.actor: str | None = None
        recovered_at = session.recovered_at
        if world.store.outages or session.writer != world.store.broker_id:
            outages = [*self.orphans().values(), world.store.down_since(session.writer) or 0]
            recovered_at = max(recovered_at, *outages)
        self.room = Room(
            session.members, session.president, self.now, world.random, world.game_ms, recovered_at
        )

    def orphans(self) -> dict[str, int]:
        """The seats held through a broker that is gone, and since when."""
        down_since = self.world.store.down_since
        return {
            user_id: since
            for user_id, claim in self.session.claims.items()
            if claim.holder and (since := down_since(broker_of(claim.holder)))
        }

    def change(self, **fields: Any) -> None:
        self.session = replace(self.session, **fields)
        if "members" in fields:
            self.room = replace(self.room, members=self.session.members)

    def accept(self, outcome: Any) -> None:
        """Take what a rule returned."""
        if isinstance(outcome, Outcome):
            self.events += tuple(outcome.events)
            outcome = outcome.state
        self.session = replace(self.session, state=outcome)

    def announce(self, event: Event) -> None:
        self.events += (event,)
