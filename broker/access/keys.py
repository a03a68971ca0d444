"""The keys that verify JWTs: a secret, a PEM file, or a provider's key set."""

import asyncio
import re
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from cryptography.x509 import load_pem_x509_certificate

from broker.settings import StartupError
from broker.stomp.frames import Fault
from game.logger import Logger
from game.rate_limit import RateLimit

FETCH_SECONDS = 5
FRESH_SECONDS = 300  # a key that the provider has withdrawn works no longer than this
FETCHES_PER_SECOND, FETCH_BURST = 0.1, 3

_PEM_BLOCK = re.compile(rb"-----BEGIN ([A-Z ]+)-----.*?-----END \1-----", re.DOTALL)


class JwtKey(NamedTuple):
    """A key, and the algorithms of its kind. A token's own `alg` chooses only among those."""

    value: Any
    algorithms: list[str]
    id: str | None = None


def secret_key(secret: str) -> JwtKey:
    try:
        jwt.get_algorithm_by_name("HS256").prepare_key(secret)
    except (jwt.InvalidKeyError, ValueError):
        advice = "--jwt-secret takes a shared secret, not a key. Give a public key with --jwt-public-key"
        raise StartupError(advice) from None
    return JwtKey(secret, ["HS256", "HS384", "HS512"])


def read_public_keys(path: str) -> list[JwtKey]:
    try:
        keys = [_read_block(block) for block in _PEM_BLOCK.finditer(Path(path).read_bytes())]
    except (OSError, ValueError, UnsupportedAlgorithm) as error:
        raise StartupError(f"cannot read --jwt-public-key: {error}") from error
    if not keys or not all(map(_algorithms_of, keys)):
        raise StartupError("--jwt-public-key must hold RSA, EC or EdDSA public keys or certificates, as PEM")
    return [JwtKey(key, _algorithms_of(key)) for key in keys]


class KeySet:
    """The keys at --jwks-url. While its server is down, those fetched last stay in use."""

    def __init__(self, url: str, log: Logger) -> None:
        self._keys: list[JwtKey] = []
        self._client = jwt.PyJWKClient(url, cache_jwk_set=False, timeout=FETCH_SECONDS)
        self._log = log
        self._rate = RateLimit(FETCHES_PER_SECOND, FETCH_BURST)
        self._fetching: asyncio.Task[None] | None = None
        self._stale_at = 0.0
        self._is_down = False

    async def keys_with(self, key_id: str | None) -> list[JwtKey]:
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
        return any(key_id in (None, key.id) for key in self._keys)

    async def _fetch(self) -> None:
        try:
            found = await asyncio.wait_for(asyncio.to_thread(self._client.get_jwk_set), FETCH_SECONDS)
        except Exception as error:  # the guard around another server's answer
            self._is_down = True
            self._log.error("jwks-unavailable", cause=repr(error))
        else:
            signing = (each for each in found.keys if each.public_key_use in (None, "sig"))
            self._keys = [JwtKey(each.key, _algorithms_of(each.key), each.key_id) for each in signing]
            self._is_down, self._stale_at = False, monotonic() + FRESH_SECONDS
        finally:
            self._fetching = None


def _read_block(block: re.Match[bytes]) -> object:
    if block[1] == b"CERTIFICATE":
        return load_pem_x509_certificate(block[0]).public_key()
    return load_pem_public_key(block[0])


def _algorithms_of(key: object) -> list[str]:
    match key:
        case rsa.RSAPublicKey():
            return ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"]
        case ec.EllipticCurvePublicKey():
            return ["ES256", "ES384", "ES512"]
        case ed25519.Ed25519PublicKey() | ed448.Ed448PublicKey():
            return ["EdDSA"]
    return []
