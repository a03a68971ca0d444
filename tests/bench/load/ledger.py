"""The delivery check: each recipient gets exactly what it is owed, once and in order."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass


class RunFailed(Exception):
    """The server lost, changed or refused something, so its figures mean nothing."""


@dataclass(slots=True)
class Parcel:
    recipients_left: int
    note: object


class Ledger:
    """What is owed to one audience. `on_delivered(note)` is called when the last of them has a message."""

    def __init__(self, size, on_delivered=lambda note: None):
        self.owed = [deque() for _ in range(size)]
        self.on_delivered = on_delivered

    def expect(self, copies, note=None):
        """One message is on its way; `copies` holds what each recipient should make of it."""
        parcel = Parcel(len(copies), note)
        for queue, copy in zip(self.owed, copies, strict=True):
            queue.append((copy, parcel))

    def receive(self, recipient, message):
        queue = self.owed[recipient]
        if not queue:
            raise RunFailed(f"wrong message: nothing was due, got {message!r:.200}")
        copy, parcel = queue.popleft()
        if message != copy:
            raise RunFailed(f"wrong message: {copy!r:.200} was due, got {message!r:.200}")
        parcel.recipients_left -= 1
        if not parcel.recipients_left:
            self.on_delivered(parcel.note)


async def settle(ledgers, patience=15):
    """Wait for everything still owed. What has not come by then is lost."""
    give_up_at = time.monotonic() + patience
    while owed := sum(len(queue) for ledger in ledgers for queue in ledger.owed):
        if time.monotonic() > give_up_at:
            raise RunFailed(f"lost messages: {owed} never arrived")
        await asyncio.sleep(0.02)
