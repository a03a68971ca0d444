"""Who may CONNECT, who a connection then is, and which grants it gets."""

import asyncio
import hashlib
import hmac
import math
import re
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from time import monotonic
from typing import NamedTuple, NoReturn

from broker.access.grants import EVERYTHING, Grants, check_pattern
from broker.runtime.logs import Log
from broker.settings import Settings, StartupError
from broker.stomp.frames import Fault
from broker.transport.addresses import Address
from game.rate_limit import RateLimit

MOST_ADDRESSES = 100_000  # whose wrong logins are remembered
SLOW_ANSWER_SECONDS = 1.0

_JWT_SHAPE = re.compile(r"e[\w-]+\.[\w-]+\.[\w-]*", re.ASCII)
_BEARER = re.compile(r"\Abearer +", re.IGNORECASE)


class Identity(NamedTuple):
    """What some credentials have proved."""

    grants: Grants
    user: str | None = None
    verified_user: str | None = None  # a JWT's subject: the only userId that it may use in a game
    is_admin: bool = False
    expires_at: float = math.inf  # in Unix time


class GuessLimit:
    """Lets an address, perhaps a room full of people, make a minute's wrong guesses at once, then that rate.

    After the first third, each wrong guess waits for its answer. One client that keeps guessing is then
    too slow to use up the rest, and those who are right notice nothing.
    """

    def __init__(self, per_minute: int) -> None:
        self._per_second = per_minute / 60
        self._quick = math.ceil(per_minute / 3)
        self._slow = per_minute - self._quick  # these are spent as a debt
        self._limits: OrderedDict[str, RateLimit] = OrderedDict()  # by address, least recently wrong first

    def check(self, address: str) -> None:
        """Call this before comparing: if a right guess still got in, guessing would be no slower."""
        limit = self._limits.get(address)
        if limit and (wait := limit.wait(monotonic()) - self._slow / self._per_second) > 0:
            detail = f"Too many wrong logins came from this address. Try again in {math.ceil(wait)} s"
            raise Fault("too-many-logins", detail, limit="max-wrong-logins")

    def add(self, address: str) -> float:
        """Count a wrong guess. Returns how many seconds its answer must wait."""
        if not self._per_second:
            return 0
        limits = self._limits
        limit = limits.setdefault(address, RateLimit(self._per_second, self._quick))
        limits.move_to_end(address)
        is_slow = limit.wait(now := monotonic())
        limit.spend()
        while next(iter(limits.values())).is_unused(now) or len(limits) > MOST_ADDRESSES:
            limits.popitem(last=False)
        return SLOW_ANSWER_SECONDS if is_slow else 0


class Authenticator:
    """Checks the credentials in CONNECT, in a renewal, or in an HTTP request."""

    def __init__(self, settings: Settings, log: Log) -> None:
        self._login = _digest(*settings.login.split(":", 1)) if settings.login else b""
        self._admin_token = _digest(settings.admin_token.strip()) if settings.admin_token else b""
        self._for_everyone = EVERYTHING if settings.test_controls else _grants_in(settings)
        self._guesses = GuessLimit(settings.max_wrong_logins)
        self._metrics = log.metrics
        self._jwts = None
        if settings.needs_jwt:
            try:
                from broker.access.jwts import JwtVerifier
            except ModuleNotFoundError as error:
                raise StartupError("checking JWTs needs Turtleship's `jwt` extra installed") from error
            self._jwts = JwtVerifier(settings, log)

    def reload(self) -> None:
        if self._jwts:
            self._jwts.load_keys()

    async def identify(
        self, headers: Mapping[str, str], address: Address, handshake_tokens: Sequence[str]
    ) -> Identity:
        """Check CONNECT's headers."""
        login = headers.get("login") or None
        if self._admin_token and "admin-token" in headers:
            return await self._identify_admin(headers["admin-token"], login, address)
        if self._login:
            await self._check_login(headers, address)
        if self._jwts:
            return await self.identify_jwt(_choose_jwt(headers, handshake_tokens), address)
        if self._login or self._for_everyone.everything or (address.is_local and not address.is_forwarded):
            return Identity(EVERYTHING, login)
        return Identity(self._for_everyone)

    async def identify_request(self, headers: Mapping[str, str], address: Address) -> Identity:
        """Check an HTTP request's headers: the admin's token, or a JWT and all else that CONNECT needs."""
        if not _BEARER.match(authorization := headers.get("authorization", "")):
            raise Fault("token-refused", "Send a JWT or the admin token, as `Authorization: Bearer …`.")
        token = _BEARER.sub("", authorization)
        if self._admin_token and not (self._jwts and _JWT_SHAPE.fullmatch(token)):
            return await self._identify_admin(token, None, address)
        if self._login and self._jwts:
            await self._check_login(headers, address)
        return await self.identify_jwt(token, address)

    async def identify_jwt(self, token: str, address: Address) -> Identity:
        if not self._jwts:
            raise Fault("token-refused", "This broker has no key for tokens, such as --jwt-secret.")
        if self._jwts.can_be_guessed:
            self._guesses.check(address.name)
        if not (claims := await self._jwts.verify(token)):
            fault = Fault("token-refused", "Signature verification failed: no key fits this JWT and its alg.")
            await self._refuse(fault, "jwt", address, is_guess=self._jwts.can_be_guessed)
        common = self._for_everyone
        send, subscribe = (*common.send, *claims.stomp.send), (*common.subscribe, *claims.stomp.subscribe)
        grants = Grants(send, subscribe, claims.sub, common.everything)
        return Identity(grants, claims.sub, claims.sub, expires_at=claims.exp)

    async def _identify_admin(self, token: str, login: str | None, address: Address) -> Identity:
        self._guesses.check(address.name)
        if not hmac.compare_digest(self._admin_token, _digest(token.strip())):
            await self._refuse(Fault("login-refused", "The admin token is wrong."), "admin-token", address)
        return Identity(EVERYTHING, login, is_admin=True)

    async def _check_login(self, headers: Mapping[str, str], address: Address) -> None:
        """Missing credentials are refused, but do not count as a guess."""
        login, passcode = headers.get("login", ""), headers.get("passcode", "")
        if not (login or passcode):
            raise Fault("login-refused", "This broker needs a login and its passcode.")
        self._guesses.check(address.name)
        if not hmac.compare_digest(self._login, _digest(login, passcode)):
            fault = Fault("login-refused", "The login or its passcode is wrong.")
            await self._refuse(fault, "passcode", address)

    async def _refuse(self, fault: Fault, kind: str, address: Address, *, is_guess: bool = True) -> NoReturn:
        self._metrics.wrong_logins[kind] += 1
        if is_guess:
            await asyncio.sleep(self._guesses.add(address.name))
        raise fault


def _grants_in(settings: Settings) -> Grants:
    for flag, patterns in (("send", settings.allow_send), ("subscribe", settings.allow_subscribe)):
        try:
            for pattern in patterns:
                check_pattern(pattern)
        except ValueError as error:
            raise StartupError(f"--allow-{flag}: {error}") from None
    return Grants(settings.allow_send, settings.allow_subscribe)


def _choose_jwt(headers: Mapping[str, str], handshake_tokens: Sequence[str]) -> str:
    """The first value that looks like a JWT, since many clients also send a default passcode."""
    authorization = next((value for name, value in headers.items() if name.lower() == "authorization"), "")
    offered = (authorization, headers.get("passcode", ""), *handshake_tokens)
    tokens = [_BEARER.sub("", each.strip()) for each in offered if each.strip()]
    if not tokens:
        raise Fault("token-refused", "This broker needs a JWT, as `passcode` or `Authorization:Bearer …`.")
    return next(filter(_JWT_SHAPE.fullmatch, tokens), tokens[0])


def _digest(*secrets: str) -> bytes:
    """Has one length whatever was sent, so that comparing takes constant time."""
    return hashlib.sha256("\n".join(secrets).encode(errors="surrogateescape")).digest()
