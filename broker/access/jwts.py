"""Verifying JWTs with a secret, a PEM file or a provider's key set. Imported only when they are required."""

import asyncio
import math
import re
from contextlib import suppress
from pathlib import Path
from time import monotonic, time
from typing import Any

import jwt
import msgspec
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from cryptography.x509 import load_pem_x509_certificate
from msgspec import Struct

from broker.access.grants import check_pattern
from broker.settings import LONGEST_SECONDS, Settings, StartupError
from broker.stomp.frames import Fault
from game.logger import Logger
from game.rate_limit import RateLimit

LEEWAY_SECONDS = 30  # the issuer's clock may be ahead of ours
FETCH_SECONDS = 5
FRESH_SECONDS = 300  # a key that the provider has withdrawn works no longer than this
FETCHES_PER_SECOND, FETCH_BURST = 0.1, 3

# A token's own `alg` chooses only among those of the key's kind.
ALGORITHMS: dict[Any, list[str]] = {
    str: ["HS256", "HS384", "HS512"],
    rsa.RSAPublicKey: ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"],
    ec.EllipticCurvePublicKey: ["ES256", "ES384", "ES512"],
    (ed25519.Ed25519PublicKey, ed448.Ed448PublicKey): ["EdDSA"],
}

Keys = list[tuple[str | None, Any]]  # each with its id, if it has one

_PEM_BLOCK = re.compile(rb"-----BEGIN ([A-Z ]+)-----.*?-----END \1-----", re.DOTALL)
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
        self._keys: Keys = [(None, _checked(settings.jwt_secret))] if settings.jwt_secret else []
        # Any other key is beyond guessing, so a token that it did not sign is only a stale one.
        self.can_be_guessed = settings.has_weak_secret
        self.load_keys()

    def load_keys(self) -> None:
        if self._settings.jwt_public_key:
            self._keys = _read_public_keys(self._settings.jwt_public_key)

    async def verify(self, token: str) -> Claims | None:
        """None if no key signed it. Any other fault is raised."""
        try:
            key_id = jwt.get_unverified_header(token).get("kid")
            for known, key in await self._key_set.keys_with(key_id) if self._key_set else self._keys:
                if known is None or key_id in (None, known):
                    with suppress(jwt.InvalidSignatureError, jwt.InvalidAlgorithmError, jwt.InvalidKeyError):
                        return self._decode(token, key)
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError) as error:
            raise Fault("token-refused", f"The JWT was refused: {str(error)[:300]!a}.") from None
        return None

    def _decode(self, token: str, key: Any) -> Claims:
        audience, issuer = self._settings.jwt_audience, self._settings.jwt_issuer
        claims = jwt.decode(
            token, key, _algorithms_of(key), audience=audience, issuer=issuer, leeway=LEEWAY_SECONDS
        )
        return msgspec.convert(claims, Claims, strict=False)


class KeySet:
    """The keys at --jwks-url. While its server is down, those fetched last stay in use."""

    def __init__(self, url: str, log: Logger) -> None:
        self._keys: Keys = []
        self._client = jwt.PyJWKClient(url, cache_jwk_set=False, timeout=FETCH_SECONDS)
        self._log = log
        self._rate = RateLimit(FETCHES_PER_SECOND, FETCH_BURST)
        self._fetching: asyncio.Task[None] | None = None
        self._stale_at = 0.0
        self._is_down = False

    async def keys_with(self, key_id: str | None) -> Keys:
        """Fetch the set if it is old or lacks this key. Callers share a fetch, and its rate is bounded."""
        now = monotonic()
        if self._has(key_id) and now < self._stale_at:
            return self._keys
        if not self._fetching and not self._rate.wait(now):
            self._rate.spend()
            self._fetching = asyncio.create_task(self._fetch())
        if self._fetching and not (self._is_down and self._has(key_id)):
            await asyncio.shield(self._fetching)
        if self._is_down and not self._has(key_id):
            raise Fault("keys-unavailable", "The broker cannot fetch the JWT's key now. Try again later.")
        return self._keys

    def _has(self, key_id: str | None) -> bool:
        return any(key_id in (None, known) for known, _ in self._keys)

    async def _fetch(self) -> None:
        try:
            found = await asyncio.wait_for(asyncio.to_thread(self._client.get_jwk_set), FETCH_SECONDS)
        except Exception as error:  # the guard around another server's answer
            self._is_down = True
            self._log.error("jwks-unavailable", cause=repr(error))
        else:
            signing = (each for each in found.keys if each.public_key_use in (None, "sig"))
            self._keys = [(each.key_id, each.key) for each in signing]
            self._is_down, self._stale_at = False, monotonic() + FRESH_SECONDS
        finally:
            self._fetching = None


def _checked(secret: str) -> str:
    try:
        jwt.get_algorithm_by_name("HS256").prepare_key(secret)
    except (jwt.InvalidKeyError, ValueError):
        advice = "--jwt-secret takes a shared secret, not a key. Give a public key with --jwt-public-key"
        raise StartupError(advice) from None
    return secret


def _read_public_keys(path: str) -> Keys:
    try:
        keys = [_read_block(block) for block in _PEM_BLOCK.finditer(Path(path).read_bytes())]
    except (OSError, ValueError, UnsupportedAlgorithm) as error:
        raise StartupError(f"cannot read --jwt-public-key: {error}") from error
    if not keys or not all(map(_algorithms_of, keys)):
        raise StartupError("--jwt-public-key must hold RSA, EC or EdDSA public keys or certificates, as PEM")
    return [(None, key) for key in keys]


def _read_block(block: re.Match[bytes]) -> object:
    if block[1] == b"CERTIFICATE":
        return load_pem_x509_certificate(block[0]).public_key()
    return load_pem_public_key(block[0])


def _algorithms_of(key: object) -> list[str]:
    return next((names for kind, names in ALGORITHMS.items() if isinstance(key, kind)), [])
