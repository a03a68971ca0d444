"""Which destinations a client may send to, and which it may subscribe to."""

from broker.stomp.frames import Fault

APP = "/app/"
TOPIC = "/topic/"
BROKERS_TOPICS = "/topic/session"
USER_ERRORS = "/user/queue/errors"


def is_plain_topic(destination: str) -> bool:
    return (
        destination.startswith(TOPIC) and destination != TOPIC and not destination.startswith(BROKERS_TOPICS)
    )


def check_send(destination: str, *, relay: bool) -> None:
    if not (destination.startswith(APP) or (relay and is_plain_topic(destination))):
        topics = (
            f", and messages to any {TOPIC}… but {BROKERS_TOPICS}…" if relay else "; plain topics are off"
        )
        raise Fault(
            "bad-destination", f"Cannot SEND to {destination[:80]!r}. Send commands to {APP}…{topics}."
        )


def check_subscribe(destination: str, *, relay: bool) -> None:
    from_broker = destination == USER_ERRORS or destination.startswith(BROKERS_TOPICS)
    if not (from_broker or (relay and is_plain_topic(destination))):
        allowed = (
            f"{TOPIC}… or {USER_ERRORS}"
            if relay
            else f"{BROKERS_TOPICS}… or {USER_ERRORS}; plain topics are off"
        )
        raise Fault("bad-destination", f"Cannot SUBSCRIBE to {destination[:80]!r}. Use {allowed}.")
