"""Every setting, with its default and its help. The flags and variables are made from these."""

import ipaddress
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

KIB = 1024
MIB = 1024 * KIB
LONGEST_SECONDS = 10**9
STRONG_SECRET_BYTES = 32  # RFC 7518's least for HS256
LONGEST_QUEUE_NAME = 255
URL_HOST = r"(?a:([\w.-]{1,253}|\[[0-9a-fA-F:.]{2,45}\])(:[0-9]{1,5})?)"
URL_PATH = r"(?a:[\w.~%@+=,:/-]{0,127})"

Value = TypeVar("Value")


def _setting(default: Value, text: str, *, secret: bool = False, **bounds: Any) -> Value:
    return field(default=default, repr=not secret, metadata={"help": text, **bounds})


@dataclass(frozen=True, kw_only=True, slots=True)
class Settings:
    """Each setting is also a flag (`--game-seconds`) and a variable (`TURTLESHIP_GAME_SECONDS`)."""

    host: str = _setting("127.0.0.1", "Address to listen on; 0.0.0.0 accepts other machines.")
    port: int = _setting(8080, "Port for WebSocket, SockJS and HTTP; 0 picks a free one.", most=65_535)
    tcp_port: int | None = _setting(
        None, "Also serve STOMP over plain TCP here; 0 picks a free one.", most=65_535
    )
    endpoint: Sequence[str] = _setting(
        (), "Serve WebSocket and SockJS at this path too, as at /ws. Repeatable."
    )
    store: str | None = _setting(
        None,
        "sqlite:PATH, memory, redis://… or valkey://…. The default is a file in the state directory, "
        "named after the port, or memory with port 0.",
        secret=True,
    )
    fsync: bool = _setting(
        True, "Confirm a step or a message only once it is on the disk, to survive a power cut."
    )

    game: Sequence[str] = _setting((), "Also serve this module:Class from the current folder. Repeatable.")
    reload: bool = _setting(False, "Restart when a game's files change. For writing games.")
    game_seconds: float = _setting(600.0, "Length of a coin game's clock.", least=0.001)
    grace_seconds: float = _setting(600.0, "How long a disconnected player keeps a seat.")
    history_days: float = _setting(
        7.0, "How long a game's history outlives its session; 0 keeps none.", most=36_500
    )
    error_prefix: bool = _setting(False, "Send error codes as ERROR_NOT_PRESIDENT, not NOT_PRESIDENT.")
    no_relay: bool = _setting(False, "Turn topics, queues and user messages off, leaving only the games.")
    results: str | None = _setting(None, "Put each finished game's result on this queue, for the admin only.")
    test_controls: bool = _setting(
        False, "Let any client move the games' clock, drop players and erase everything. For tests only."
    )
    seed: int | None = _setting(None, "Make entry codes, tosses and boards repeat. Needs --test-controls.")

    login: str | None = _setting(None, "Require this NAME:PASSCODE in CONNECT.", secret=True)
    jwt_secret: str | None = _setting(None, "Require a JWT signed with this secret.", secret=True)
    jwt_public_key: str | None = _setting(None, "Require a JWT that a key in this PEM file verifies.")
    jwks_url: str | None = _setting(None, "Require a JWT that a key in the key set at this URL verifies.")
    jwt_issuer: str | None = _setting(None, "The iss that a JWT must have.")
    jwt_audience: str | None = _setting(
        None, "The aud that a JWT must have. Without this, it must have none."
    )
    admin_token: str | None = _setting(
        None, "Enable the admin commands, for clients with this token.", secret=True
    )
    tls_cert: str | None = _setting(None, "Serve TLS, on both ports, with this PEM certificate chain.")
    tls_key: str | None = _setting(None, "The certificate's PEM key, if it is in a separate file.")
    allow_send: Sequence[str] = _setting(
        (), "Let everyone send to destinations that match this pattern, such as /topic/chat.*. Repeatable."
    )
    allow_subscribe: Sequence[str] = _setting(
        (), "Let everyone subscribe to this pattern, in which {user} is a JWT's sub. Repeatable."
    )
    public_url: str | None = _setting(None, "The page's address as players see it, for invitations.")
    allow_origin: Sequence[str] = _setting(
        (), "Let pages from this origin connect, or * for all. Repeatable."
    )
    trusted_proxy: Sequence[str] = _setting(
        (), "Trust X-Forwarded-For from this address or network. Repeatable."
    )

    max_frame_bytes: int = _setting(MIB, "Largest frame.", least=1)
    max_connect_bytes: int = _setting(16 * KIB, "Largest frame before CONNECT is accepted.", least=1)
    max_headers: int = _setting(100, "Maximum headers in a frame.", least=1)
    max_header_bytes: int = _setting(8 * KIB, "Longest header line.", least=1)
    max_command_bytes: int = _setting(16 * KIB, "Largest body of a command; 0 is off.")
    max_command_depth: int = _setting(16, "Deepest nesting in a command's body; 0 is off.")
    connect_seconds: float = _setting(10.0, "Longest wait for CONNECT, or for an HTTP request.", least=0.001)
    idle_seconds: float = _setting(
        45.0, "Close a WebSocket with no heart-beat or pong for this long; 0 is off."
    )
    consumer_seconds: float = _setting(
        1_800.0, "The same limit, for a consumer that holds a queue's message; 0 is off."
    )
    rate_limit: int = _setting(1_000, "Frames per second from one connection; 0 is off.")
    rate_burst: int | None = _setting(
        None, "Frames in one burst. The default is five seconds' worth.", least=1
    )
    max_wrong_codes: int = _setting(200, "Wrong entry codes per minute from one address; 0 is off.")
    max_wrong_logins: int = _setting(200, "Wrong passcodes and tokens per minute from one address; 0 is off.")
    max_unsent_bytes: int = _setting(
        4 * MIB, "Maximum data waiting for one connection to read it.", least=1, most=2**31 - 1
    )
    max_transaction_bytes: int = _setting(
        4 * MIB, "Maximum data held in one connection's transactions; 0 is off."
    )
    max_buffer_bytes: int = _setting(
        256 * MIB,
        "Limit on all connections' buffers; above it, the largest holder is closed; 0 is off.",
    )
    max_subscriptions: int = _setting(1_000, "Maximum subscriptions of one connection; 0 is off.")
    max_seats: int = _setting(100, "Maximum seats of one connection in unfinished sessions; 0 is off.")
    max_connections: int = _setting(50_000, "Maximum connections; 0 is off.")
    max_sessions: int = _setting(
        100_000, "Maximum sessions. At the limit, the oldest finished one makes room; 0 is off."
    )
    max_address_connections: int = _setting(
        500, "Maximum connections from one address, except loopback; 0 is off."
    )
    max_kept_sessions: int = _setting(
        1_000,
        "Sessions of kept rooms from one address, except loopback; 0 is off.",
    )
    max_new_sessions: int = _setting(
        200, "New sessions per minute from one address, except loopback; 0 is off."
    )
    max_history_bytes: int = _setting(
        256 * MIB, "Maximum data in all histories. The oldest finished games go first; 0 is off."
    )
    max_queues: int = _setting(10_000, "Maximum queues in use, and durable subscriptions; 0 is off.")
    max_queue_messages: int = _setting(2_000_000, "Maximum messages in one queue; 0 is off.")
    max_queue_bytes: int = _setting(1024 * MIB, "Maximum data in one queue; 0 is off.")
    max_queued_messages: int = _setting(10_000_000, "Maximum messages in all queues; 0 is off.")
    max_queued_bytes: int = _setting(2048 * MIB, "Maximum data in all queues; 0 is off.")
    max_deliveries: int = _setting(20, "Failed deliveries that move a message to /queue/DLQ; 0 is off.")

    log_level: str = _setting(
        "info", "Lowest level to log.", choices=("debug", "info", "warning", "error", "critical")
    )
    log_format: str | None = _setting(
        None, "The default is console on a terminal, and json elsewhere.", choices=("console", "json")
    )

    def __post_init__(self) -> None:
        for each in fields(self):
            _check(each.name.replace("_", "-"), getattr(self, each.name), each.default, each.metadata)
        if self.login is not None and ":" not in self.login:
            raise ValueError("--login must be NAME:PASSCODE")
        _check_access(self)
        if self.test_controls and self.store not in (None, "memory"):
            raise ValueError("--test-controls works only with --store memory")
        if self.seed is not None and not self.test_controls:
            raise ValueError("--seed needs --test-controls")
        if self.tls_key and not self.tls_cert:
            raise ValueError("--tls-key needs --tls-cert")
        _check_lists(self)
        if self.results is not None:
            object.__setattr__(self, "results", _results_queue(self.results))

    @property
    def needs_jwt(self) -> bool:
        return bool(self.jwt_secret or self.jwt_public_key or self.jwks_url)

    @property
    def has_weak_secret(self) -> bool:
        return self.jwt_secret is not None and len(self.jwt_secret.encode()) < STRONG_SECRET_BYTES


def _results_queue(given: str) -> str:
    """The queue's bare name, which may be given with or without /queue/."""
    name = given.strip().removeprefix("/").removeprefix("queue/")
    if not 0 < len(name) <= LONGEST_QUEUE_NAME or name == "DLQ" or name.startswith("topic/"):
        raise ValueError("--results must name a queue of its own, as in /queue/results")
    return name


def _check_access(settings: Settings) -> None:
    if sum(map(bool, (settings.jwt_secret, settings.jwt_public_key, settings.jwks_url))) > 1:
        raise ValueError("give only one of --jwt-secret, --jwt-public-key and --jwks-url")
    if settings.jwt_issuer and not settings.needs_jwt:
        raise ValueError("--jwt-issuer needs --jwt-secret, --jwt-public-key or --jwks-url")
    if settings.jwks_url and not re.fullmatch(r"https?://\S+", settings.jwks_url):
        raise ValueError("--jwks-url must be a URL, as in https://example.com/.well-known/jwks.json")
    if settings.public_url and not re.fullmatch(f"https?://{URL_HOST}(/{URL_PATH})?", settings.public_url):
        raise ValueError("--public-url must be a URL in ASCII with no query, as in https://example.com/games")


def _check_lists(settings: Settings) -> None:
    for target in settings.game:
        if not re.fullmatch(r"(\.[/\\])?\w[\w./\\]*:\w+", target):
            raise ValueError(f"--game {target} must be module:Class, as in lowest:LowestUnique")
    for path in settings.endpoint:
        if not re.fullmatch(r"(/[\w.~-]+)*/?", path, re.ASCII) or not path:
            raise ValueError(
                f"--endpoint {path} must be a path that starts with /, as in /gs-guide-websocket"
            )
    for origin in settings.allow_origin:
        if origin not in ("*", "null") and "://" not in origin:
            raise ValueError(f"--allow-origin {origin} needs its scheme, as in https://example.com")
    for proxy in settings.trusted_proxy:
        try:
            ipaddress.ip_network(proxy, strict=False)
        except ValueError:
            raise ValueError(f"--trusted-proxy {proxy} is not an address or a network") from None


def _check(flag: str, value: object, default: object, rules: Any) -> None:
    if isinstance(default, tuple) and isinstance(value, str):
        raise ValueError(f"{flag} takes a list of strings")
    if isinstance(value, str) and not value.strip():
        raise ValueError(f"--{flag} must not be empty")
    if isinstance(value, int | float) and not isinstance(value, bool):
        least, most = (
            rules.get("least", 0),
            rules.get("most", LONGEST_SECONDS if "seconds" in flag else math.inf),
        )
        if not least <= value <= most:
            span = f"at least {least}" if most == math.inf else f"from {least} to {most}"
            raise ValueError(f"--{flag} must be {span}, not {value}")
    if value is not None and value not in rules.get("choices", [value]):
        raise ValueError(f"--{flag} must be one of {', '.join(rules['choices'])}, not {value}")


class StartupError(Exception):
    """The broker cannot start. The message is one line that says why."""
