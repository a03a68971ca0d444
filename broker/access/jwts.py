"""Verifying JWTs. Imported only when a broker requires them."""

import math
import re
from contextlib import suppress
from time import time

import jwt
import msgspec
from msgspec import Struct

from broker.access.grants import check_pattern
from broker.access.keys import JwtKey, KeySet, read_public_keys, secret_key
from broker.settings import LONGEST_SECONDS, Settings
from broker.stomp.frames import Fault
from game.logger import Logger

LEEWAY_SECONDS = 30  # the issuer's clock may be ahead of ours

# A consumer that trims `user-id` would take " ann" for "ann", and no header can hold the others.
_BAD_SUBJECT = re.compile(r"\A\Z|\A\s|\s\Z|[\0-\x1f\ud800-\udfff]")


class StompClaim(Struct, frozen=True, forbid_unknown_fields=True):
    """The patterns that a token grants."""

    send: tuple[str, ...] = ()
    subscribe: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for pattern in (*self.send, *self.subscribe):
            check_pattern(pattern)


class Claims(Struct):
    """What the broker reads in a token."""

    sub: str
    exp: float = math.inf
    stomp: StompClaim = StompClaim()

    def __post_init__(self) -> None:
        if _BAD_SUBJECT.search(self.sub):
            raise ValueError("`sub` must name a user, with no control character and no space at either end")
        if not self.exp > time():  # the leeway must not extend its life
            raise ValueError("Signature has expired")
        if self.exp > time() + LONGEST_SECONDS:
            self.exp = math.inf


class JwtVerifier:
    """Checks a token against the secret, the public keys or the key set."""

    def __init__(self, settings: Settings, log: Logger) -> None:
        self._settings = settings
        self._key_set = KeySet(settings.jwks_url, log) if settings.jwks_url else None
        self._keys = [secret_key(settings.jwt_secret)] if settings.jwt_secret else []
        # Any other key is beyond guessing, so a token that it did not sign is only a stale one.
        self.can_be_guessed = settings.has_weak_secret
        self.load_keys()

    def load_keys(self) -> None:
        if self._settings.jwt_public_key:
            self._keys = read_public_keys(self._settings.jwt_public_key)

    async def verify(self, token: str) -> Claims | None:
        """None if no key signed it. Any other fault is raised."""
        try:
            key_id = jwt.get_unverified_header(token).get("kid")
            for key in await self._key_set.keys_with(key_id) if self._key_set else self._keys:
                if key.id is None or key_id in (None, key.id):
                    with suppress(jwt.InvalidSignatureError, jwt.InvalidAlgorithmError, jwt.InvalidKeyError):
                        return self._decode(token, key)
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError) as error:
            raise Fault("token-refused", f"The JWT was refused: {str(error)[:300]!a}.") from None
        return None

    def _decode(self, token: str, key: JwtKey) -> Claims:
        audience, issuer = self._settings.jwt_audience, self._settings.jwt_issuer
        claims = jwt.decode(
            token, key.value, key.algorithms, audience=audience, issuer=issuer, leeway=LEEWAY_SECONDS
        )
        return msgspec.convert(claims, Claims, strict=False)
