"""When to beat, when to ping, and when to give a silent peer up. Times are in seconds."""

import math
import re

from broker.settings import Settings
from broker.stomp.frames import Fault

SHORTEST_INTERVAL_MS = 1_000
SILENT_INTERVALS = 3
PING_SECONDS = 15.0

_OFFER = re.compile(r"\s*([0-9]{1,15})\s*,\s*([0-9]{1,15})\s*")


def negotiate(offer: str) -> tuple[int, int]:
    """The broker's `heart-beat` pair, in milliseconds: how often it sends, and how often it expects."""
    if not (found := _OFFER.fullmatch(offer)):
        raise Fault("bad-heart-beat", "heart-beat must be two numbers of milliseconds, such as 10000,10000.")
    can_send, wants = (
        interval and max(interval, SHORTEST_INTERVAL_MS) for interval in map(int, found.groups())
    )
    return wants, can_send


class Liveness:
    """One connection's heart-beats. Any data shows life, so beats and pings go only where there is none."""

    __slots__ = ("_beat_every", "_idle_limits", "_patience", "_ping_every", "_pinged_at", "_probe_after")

    def __init__(self, heart_beat: tuple[int, int], limits: Settings, *, can_ping: bool) -> None:
        sends_ms, expects_ms = heart_beat
        self._idle_limits: Settings | None = None  # where only pongs can show life
        self._beat_every = sends_ms / 2000 if sends_ms else math.inf
        self._ping_every = PING_SECONDS if can_ping else math.inf
        self._patience = SILENT_INTERVALS * expects_ms / 1000 if expects_ms else math.inf
        if can_ping and limits.idle_seconds and not expects_ms:
            self._idle_limits, self._patience = limits, limits.idle_seconds
            self._ping_every = min(PING_SECONDS, limits.idle_seconds / SILENT_INTERVALS)
        # A hidden browser tab stops beating but still answers pings, so ask before giving up.
        self._probe_after = self._patience / 2 if can_ping and expects_ms else math.inf
        self._pinged_at = -math.inf

    def next_check(self, heard_at: float, spoke_at: float) -> float:
        return min(spoke_at + self._beat_every, self._ping_at(heard_at, spoke_at), heard_at + self._patience)

    def check(self, now: float, heard_at: float, spoke_at: float, at_work: bool = False) -> tuple[bool, bool]:
        """Whether to beat now, and whether to ping. A consumer at work may be too busy to answer a ping."""
        if limits := self._idle_limits:
            self._patience = max(limits.idle_seconds, (limits.consumer_seconds or math.inf) if at_work else 0)
        if now >= heard_at + self._patience:
            silence = f"Nothing came for {self._patience:g} seconds"
            if not limits:
                raise Fault("heart-beat-timeout", f"{silence}, though CONNECT promised heart-beats.")
            limit = "consumer-seconds" if at_work else "idle-seconds"
            raise Fault("idle-timeout", f"{silence}, not even a pong", limit=limit)
        if ping := now >= self._ping_at(heard_at, spoke_at):
            self._pinged_at = now
        return now >= spoke_at + self._beat_every, ping

    def _ping_at(self, heard_at: float, spoke_at: float) -> float:
        """A proxy may close a connection that is quiet in either direction."""
        quiet_at = max(min(heard_at, spoke_at), self._pinged_at) + self._ping_every
        return min(quiet_at, max(heard_at, self._pinged_at) + self._probe_after)
