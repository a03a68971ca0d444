"""Who may CONNECT: anyone, a login, the bearer of a JWT, or both; and who is the admin."""

import hashlib
import hmac
import math
import re
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from time import monotonic
from typing import NamedTuple

from broker.runtime.metrics import Metrics
from broker.settings import Settings, StartupError
from broker.stomp.frames import Fault
from game.rate_limit import RateLimit

MOST_ADDRESSES = 100_000  # whose wrong logins are remembered

_JWT_SHAPE = re.compile(r"e[\w-]+\.[\w-]+\.[\w-]*", re.ASCII)
_BEARER = re.compile(r"\Abearer +", re.IGNORECASE)


class Identity(NamedTuple):
    """What a CONNECT has proved."""

    user: str | None = None  # the only userId that the connection may use, if there is one
    is_admin: bool = False


class Authenticator:
    """Checks the credentials in CONNECT."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        self._login = _digest(*settings.login.split(":", 1)) if settings.login else None
        self._admin_token = _digest(settings.admin_token.strip()) if settings.admin_token else None
        self._guesses = GuessLimit(settings.max_wrong_logins)
        self._metrics = metrics
        self._jwts = None
        if settings.jwt_secret or settings.jwt_public_key:
            try:
                from broker.access.jwts import JwtVerifier
            except ModuleNotFoundError as error:
                raise StartupError("checking JWTs needs Turtleship's `jwt` extra installed") from error
            self._jwts = JwtVerifier(settings)

    def reload(self) -> None:
        if self._jwts:
            self._jwts.load_key()

    def identify(self, headers: Mapping[str, str], address: str, handshake_tokens: Sequence[str]) -> Identity:
        """Check CONNECT's headers. Missing credentials are refused, but do not count as a guess."""
        if self._admin_token and (token := headers.get("admin-token")) is not None:
            self._guesses.check(address)
            if not hmac.compare_digest(self._admin_token, _digest(token.strip())):
                self._count_wrong(address, "admin-token")
                raise Fault("login-refused", "The admin token is wrong.")
            return Identity(is_admin=True)
        if self._login:
            self._check_login(self._login, headers.get("login", ""), headers.get("passcode", ""), address)
        if not self._jwts:
            return Identity()
        if not (token := _choose_jwt(headers, handshake_tokens)):
            advice = "This broker needs a JWT, as the passcode or as `Authorization:Bearer …`."
            raise Fault("token-refused", advice)
        self._guesses.check(address)
        return Identity(self._jwts.subject(token, lambda: self._count_wrong(address, "jwt")))

    def _check_login(self, expected: bytes, login: str, passcode: str, address: str) -> None:
        if not (login or passcode):
            raise Fault("login-refused", "This broker needs a login and its passcode.")
        self._guesses.check(address)
        if not hmac.compare_digest(expected, _digest(login, passcode)):
            self._count_wrong(address, "passcode")
            raise Fault("login-refused", "The login or its passcode is wrong.")

    def _count_wrong(self, address: str, kind: str) -> None:
        self._guesses.add(address)
        self._metrics.wrong_logins[kind] += 1


class GuessLimit:
    """Lets an address make a minute's wrong guesses at once, and then one at a time at that rate."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._limits: OrderedDict[str, RateLimit] = OrderedDict()  # by address, least recently wrong first

    def check(self, address: str) -> None:
        """Call this before comparing: if a right guess still got in, guessing would be no slower."""
        if (limit := self._limits.get(address)) and (wait := limit.wait(monotonic())):
            detail = f"Too many wrong logins came from this address. Try again in {math.ceil(wait)} s"
            raise Fault("too-many-logins", detail, limit="max-wrong-logins")

    def add(self, address: str) -> None:
        if not self._per_minute:
            return
        limits = self._limits
        limit = limits.setdefault(address, RateLimit(self._per_minute / 60, self._per_minute))
        limits.move_to_end(address)
        limit.wait(now := monotonic())
        limit.spend()
        while next(iter(limits.values())).is_unused(now) or len(limits) > MOST_ADDRESSES:
            limits.popitem(last=False)


def _choose_jwt(headers: Mapping[str, str], handshake_tokens: Sequence[str]) -> str:
    """The first value that looks like a JWT, since many clients also send a default passcode."""
    authorization = next((value for name, value in headers.items() if name.lower() == "authorization"), "")
    offered = (authorization, headers.get("passcode", ""), *handshake_tokens)
    tokens = [_BEARER.sub("", each.strip()) for each in offered if each.strip()]
    return next(filter(_JWT_SHAPE.fullmatch, tokens), tokens[0] if tokens else "")


def _digest(*secrets: str) -> bytes:
    """Has one length whatever was sent, so that comparing takes constant time."""
    return hashlib.sha256("\n".join(secrets).encode(errors="surrogateescape")).digest()
