"""The parts that one broker's connections share, wired together."""

import asyncio
from collections.abc import Coroutine
from itertools import count
from typing import Any

from structlog.typing import FilteringBoundLogger

from broker.access import Access
from broker.audience import StompAudience
from broker.metrics import Metrics
from broker.peer import Peer
from broker.settings import Settings
from broker.ticker import Ticker
from broker.topics import Topics
from broker.transport.addresses import Address
from broker.transport.gate import Gate
from broker.transport.link import Link
from broker.transport.outbox import Outbox
from broker.transport.sockets import Socket
from game.sessions.draft import World
from game.sessions.service import SessionService


class Hub:
    def __init__(self, settings: Settings, access: Access, world: World, log: FilteringBoundLogger) -> None:
        self.settings = settings
        self.access = access
        self.log = log
        self.loop = asyncio.get_running_loop()
        self.bus = world.store.bus
        self.metrics = Metrics()
        self.gate = Gate(settings)
        self.ticker = Ticker()
        self.outbox = Outbox(self.loop)
        self.topics = Topics(self.bus)
        audience = StompAudience(self.topics, self.outbox, self.metrics, error_prefix=settings.error_prefix)
        self.service = self.topics.service = SessionService(world, audience, log)
        self.sockets: set[Socket] = set()
        self.errands: set[asyncio.Task[None]] = set()
        self.stopping = False
        self._broker_id = world.store.broker_id
        self._numbers = count(1)

    def new_connection_id(self) -> str:
        return f"{self._broker_id}.{next(self._numbers)}"

    def meet(self, link: Link, address: Address, accepted_at: float) -> Peer:
        self.gate.enter(address.name)
        self.metrics.connections[link.name] += 1
        return Peer(self, link, address, accepted_at)

    def part(self, peer: Peer, why: str | None) -> None:
        self.gate.leave(peer.address)
        self.metrics.connections[peer.link.name] -= 1
        self.log.info(
            "disconnect", connection=peer.id, address=peer.address, reason=why, seats=dict(peer.seats)
        )
        if not self.stopping:  # a restart costs nobody a seat or a turn
            self.service.disconnect(peer)

    def run(self, errand: Coroutine[Any, Any, None]) -> None:
        task = self.loop.create_task(errand)
        self.errands.add(task)
        task.add_done_callback(self.errands.discard)
