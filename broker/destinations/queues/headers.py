"""The headers and names that change who gets a message, or when, on Spring, RabbitMQ, ActiveMQ or Artemis.

Each is honoured, or refused by name. All other headers pass through. docs/messaging.md has the same table.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from broker.access.grants import FrameCommand
from broker.settings import LONGEST_QUEUE_NAME
from broker.stomp.frames import Fault
from game.store.queues import FOREVER, REPLY_QUEUE, SUBSCRIPTION, Declaration

QUEUE, TOPIC, USER, TEMP_QUEUE = "/queue/", "/topic/", "/user/", "/temp-queue/"
ANYWHERE = QUEUE, TOPIC, USER, TEMP_QUEUE, REPLY_QUEUE, SUBSCRIPTION

DELAYS = "AMQ_SCHEDULED_DELAY", "x-delay"
DELIVERY_TIMES = "AMQ_SCHEDULED_TIME", "_AMQ_SCHED_DELIVERY"
EXPIRIES = "expiration", "expires"
LIFETIMES = "auto-delete", "x-expires"
DURABLE_FLAGS = "durable", "persistent"
DURABLE_NAMES = "durable-subscription-name", "durable-subscriber-name", "activemq.subscriptionName"
QUEUE_ARGUMENTS = (
    "x-message-ttl", "x-max-length", "x-max-length-bytes", "x-max-age", "x-overflow", "x-max-priority",
    "x-dead-letter-exchange", "x-dead-letter-routing-key",
)  # fmt: skip

DEFAULT_PREFETCH = 1_000
MOST_PREFETCH = 10_000


class HeaderRule(NamedTuple):
    """Headers that are refused, except on these destinations or with these values."""

    names: tuple[str, ...]
    advice: str = ""
    allowed_on: tuple[str, ...] = ()
    harmless: tuple[str, ...] = ("false",)


_BY_PREFIX = "The destination's prefix decides: /queue/ is ANYCAST, and /topic/ is MULTICAST."
_SETTINGS = "Queues take the broker's limits, and dead letters go to /queue/DLQ. Messages take `expiration`."
_ONE_QUEUE_EACH = "Use a queue for each, with one consumer."
_NO_STREAMS = "There are no streams. A durable subscription keeps what a subscriber misses."

HEADER_RULES: dict[FrameCommand, list[HeaderRule]] = {
    "SEND": [
        HeaderRule((*EXPIRIES, *LIFETIMES, "reply-to"), allowed_on=ANYWHERE),
        HeaderRule(
            DELAYS + DELIVERY_TIMES, "Only a queue holds a message back.", (QUEUE, REPLY_QUEUE), ("0",)
        ),
        HeaderRule(
            ("AMQ_SCHEDULED_REPEAT", "AMQ_SCHEDULED_PERIOD", "AMQ_SCHEDULED_CRON"),
            "Nothing repeats. Have the consumer send the next message, with a delay.",
            harmless=("0",),
        ),
        HeaderRule(("JMSXGroupID", "_AMQ_GROUP_ID"), f"There are no groups. {_ONE_QUEUE_EACH}", harmless=()),
        HeaderRule(("_AMQ_LVQ_NAME", "_AMQ_DUPL_ID"), "No message replaces another.", harmless=()),
        HeaderRule(("priority",), "Use a queue for each priority.", (TOPIC, USER, REPLY_QUEUE), ("0", "4")),
        HeaderRule(("exclusive",), _ONE_QUEUE_EACH, (TOPIC, USER)),
        HeaderRule(QUEUE_ARGUMENTS, _SETTINGS, (TOPIC, USER)),
        HeaderRule(("x-queue-type", "x-stream-filter-value"), _NO_STREAMS, harmless=("classic", "quorum")),
        HeaderRule(("destination-type",), _BY_PREFIX, (QUEUE, REPLY_QUEUE), ("multicast",)),
        HeaderRule(("destination-type",), _BY_PREFIX, (TOPIC, USER), ("anycast",)),
    ],
    "SUBSCRIBE": [
        HeaderRule((*LIFETIMES, "prefetch-count", "activemq.prefetchSize"), allowed_on=ANYWHERE),
        HeaderRule(("browser",), "Only a queue can be browsed.", (QUEUE, SUBSCRIPTION)),
        HeaderRule(DURABLE_FLAGS, "Only a plain topic or a queue keeps messages.", (TOPIC, QUEUE)),
        HeaderRule((*DURABLE_NAMES, "x-queue-name"), "Only a plain topic can be durable.", (TOPIC,), ()),
        HeaderRule(("selector",), "Use a destination for each kind of message.", harmless=()),
        HeaderRule(("activemq.selector", "activemq.browser"), "Of these, only a plain `browser` works."),
        HeaderRule(("no-local", "activemq.noLocal"), "Mark your own messages with a header, and skip them."),
        HeaderRule(("exclusive",), _ONE_QUEUE_EACH, (TOPIC, USER, TEMP_QUEUE)),
        HeaderRule(("activemq.exclusive", "x-single-active-consumer"), _ONE_QUEUE_EACH),
        HeaderRule(("activemq.priority", "x-priority"), "Consumers take equal turns.", harmless=("0",)),
        HeaderRule(
            ("consumer-window-size", "activemq.maximumPendingMessageLimit"),
            "Use `prefetch-count` on a queue or a durable subscription.",
            harmless=("-1",),
        ),
        HeaderRule(QUEUE_ARGUMENTS, _SETTINGS),
        HeaderRule(
            ("activemq.retroactive", "x-queue-type", "x-stream-offset", "x-stream-filter"),
            _NO_STREAMS,
            harmless=("false", "classic", "quorum"),
        ),
        HeaderRule(("subscription-type",), _BY_PREFIX, (QUEUE, TEMP_QUEUE), ("multicast",)),
        HeaderRule(("subscription-type",), _BY_PREFIX, (TOPIC, USER), ("anycast",)),
    ],
}
NAME_RULES = {
    rf"(?s)^/queue/.{{{LONGEST_QUEUE_NAME + 1}}}": f"has a name of over {LONGEST_QUEUE_NAME} characters",
    rf"^/queue/({SUBSCRIPTION}|{REPLY_QUEUE})": "has a name that starts as only a private queue's may",
    r"^/queue/.*,|,\s*(/[\w-]+/|\w+://)": "is a list of destinations. Send a frame for each",
    r"^/queue/(.*[./])?(\*\*?|[#>])([./]|$)": "has a wildcard, and only topics take those",
    r"^/queue/.*::": "names an Artemis address. Use the queue's name alone",
    r"\?(consumer|producer)\.": "has ActiveMQ's destination options",
    r"^/queue/Consumer\.[^.]+\.VirtualTopic\.": "is a virtual topic's queue. Use a durable subscription",
    r"^/queue/ActiveMQ\.DLQ": "is ActiveMQ's own. Dead letters go to /queue/DLQ",
    r"^/\w+/ActiveMQ\.(Advisory|Scheduler|Statistics)\.": "is ActiveMQ's own. Use the admin's commands",
}
RULED = {command: {name for rule in rules for name in rule.names} for command, rules in HEADER_RULES.items()}


def check_headers(command: FrameCommand, row: str, destination: str, headers: dict[str, str]) -> None:
    """Refuse what is not honoured in this row of the destination table."""
    kind = row if row in ANYWHERE else USER  # games and routes keep nothing either
    for rule in HEADER_RULES[command]:
        for name in () if kind in rule.allowed_on else rule.names:
            if (value := headers.get(name, "").strip()) and value.lower() not in rule.harmless:
                detail = f"`{name}` is not supported in a {command} to {destination[:80]!r}. {rule.advice}"
                raise Fault("unsupported-header", detail)


@lru_cache(maxsize=2048)  # every SEND is checked
def check_name(destination: str) -> None:
    for pattern, reason in NAME_RULES.items():
        if re.search(pattern, destination):
            raise Fault("bad-destination", f"{destination[:80]!r} {reason}.")


def declaration_in(headers: dict[str, str], queue: str, now: int) -> Declaration | None:
    """The lifetime that the headers give a queue, if any."""
    idle_ms, is_auto_deleted = number_in(headers, "x-expires"), flag_in(headers, "auto-delete")
    if idle_ms == 0:
        raise Fault("bad-header", "`x-expires` must be 1 or more. Leave it out to keep the queue.")
    if not (idle_ms or is_auto_deleted):
        return None
    return Declaration(queue, idle_ms if idle_ms and not is_auto_deleted else 0, now + (idle_ms or FOREVER))


def prefetch_in(headers: dict[str, str]) -> int:
    if (asked := number_in(headers, "prefetch-count")) is not None:
        return min(asked or MOST_PREFETCH, MOST_PREFETCH)  # to RabbitMQ, 0 is no limit
    if (asked := number_in(headers, "activemq.prefetchSize")) is not None:
        return min(asked or 1, MOST_PREFETCH)  # to ActiveMQ, 0 is no prefetching
    return DEFAULT_PREFETCH


def number_in(headers: dict[str, str], name: str) -> int | None:
    if not (text := headers.get(name, "").strip()):
        return None
    if not (text.isascii() and text.isdigit()):
        raise Fault("bad-header", f"`{name}` must be a whole number, 0 or more, not {text[:40]!r}.")
    return min(int(text.lstrip("0")[:16] or 0), FOREVER)


def flag_in(headers: dict[str, str], name: str) -> bool:
    if (text := headers.get(name, "").strip().lower()) not in ("", "true", "false"):
        raise Fault("bad-header", f"`{name}` must be true or false, not {text[:40]!r}.")
    return text == "true"
