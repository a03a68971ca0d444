"""Verifying JWTs. Imported only when a broker requires them."""

from collections.abc import Callable
from pathlib import Path
from time import time
from typing import Any

import jwt
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from broker.settings import Settings, StartupError
from broker.stomp.frames import Fault

LEEWAY_SECONDS = 30  # the issuer's clock may be ahead of ours


class JwtVerifier:
    """Checks a token against the secret or the public key."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.load_key()

    def load_key(self) -> None:
        if self._settings.jwt_public_key:
            self._key, self._algorithms = _read_public_key(self._settings.jwt_public_key)
            return
        self._key, self._algorithms = self._settings.jwt_secret, ["HS256", "HS384", "HS512"]
        try:
            jwt.get_algorithm_by_name("HS256").prepare_key(self._key)
        except (jwt.InvalidKeyError, ValueError):
            advice = "--jwt-secret takes a shared secret, not a key. Give a public key with --jwt-public-key"
            raise StartupError(advice) from None

    def subject(self, token: str, on_forged: Callable[[], None]) -> str:
        try:
            claims = jwt.decode(
                token,
                self._key,
                self._algorithms,
                audience=self._settings.jwt_audience,
                leeway=LEEWAY_SECONDS,
                options={"require": ["sub"]},
            )
            if "exp" in claims and int(claims["exp"]) <= time():  # the leeway must not extend its life
                raise jwt.ExpiredSignatureError("Signature has expired")
        except (jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError) as error:
            if isinstance(error, jwt.DecodeError | jwt.InvalidAlgorithmError):
                on_forged()  # an expired token is no guess, and must not lock out others at its address
            raise Fault("token-refused", f"The JWT was refused: {str(error)!a}.") from None
        return str(claims["sub"])


def _read_public_key(path: str) -> tuple[Any, list[str]]:
    try:
        key = load_pem_public_key(Path(path).read_bytes())
    except (OSError, ValueError, UnsupportedAlgorithm) as error:
        raise StartupError(f"cannot read --jwt-public-key: {error}") from error
    match key:
        case rsa.RSAPublicKey():
            return key, ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"]
        case ec.EllipticCurvePublicKey():
            return key, ["ES256", "ES384", "ES512"]
        case ed25519.Ed25519PublicKey() | ed448.Ed448PublicKey():
            return key, ["EdDSA"]
    raise StartupError("--jwt-public-key must be an RSA, EC or EdDSA key")
