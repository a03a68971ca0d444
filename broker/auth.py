"""Who may CONNECT: anyone, a login, the bearer of a JWT, or both."""

import hashlib
import hmac
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from broker.settings import Settings, StartupError
from broker.stomp.frames import Fault

_ALGORITHMS_BY_KEY = {
    "RSA": ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"],
    "EC": ["ES256", "ES384", "ES512"],
    "Ed": ["EdDSA"],
}


class Authenticator:
    """Checks the credentials in CONNECT."""

    def __init__(self, settings: Settings) -> None:
        self._login = _digest(*settings.login.split(":", 1)) if settings.login else None
        self._tokens = TokenCheck(settings) if settings.jwt_secret or settings.jwt_public_key else None

    def identify(self, headers: Mapping[str, str]) -> str | None:
        """Check CONNECT's headers. Gives the only userId that the connection may use, if there is one."""
        passcode = headers.get("passcode", "")
        if self._login and not hmac.compare_digest(self._login, _digest(headers.get("login", ""), passcode)):
            raise Fault(
                "login-refused", "This broker needs a login and its passcode, and these are not they."
            )
        if self._tokens is None:
            return None
        authorization = next(
            (value for name, value in headers.items() if name.lower() == "authorization"), ""
        )
        scheme, _, bearer = authorization.strip().partition(" ")
        return self._tokens.subject(bearer.strip() if scheme.lower() == "bearer" else passcode)


class TokenCheck:
    """Verifies JWTs."""

    def __init__(self, settings: Settings) -> None:
        try:
            import jwt
        except ModuleNotFoundError as error:
            raise StartupError("checking JWTs needs Turtleship's `jwt` extra installed") from error
        self._jwt = jwt
        self._audience = settings.jwt_audience
        self._key: Any = settings.jwt_secret
        self._algorithms = ["HS256", "HS384", "HS512"]
        if settings.jwt_public_key:
            self._key, self._algorithms = _read_public_key(settings.jwt_public_key)

    def subject(self, token: str) -> str:
        if not token:
            raise Fault(
                "token-refused", "This broker needs a JWT, as the passcode or as `Authorization:Bearer …`."
            )
        try:
            claims = self._jwt.decode(
                token, self._key, self._algorithms, audience=self._audience, options={"require": ["sub"]}
            )
        except (self._jwt.PyJWTError, ValueError, TypeError, RecursionError) as error:
            raise Fault("token-refused", f"The JWT was refused: {str(error)!a}.") from None
        return str(claims["sub"])


def _digest(login: str, passcode: str) -> bytes:
    """Of one length whatever was sent, so that comparing takes one time."""
    return hashlib.sha256(f"{login}\n{passcode}".encode()).digest()


def _read_public_key(path_or_pem: str) -> tuple[Any, list[str]]:
    try:
        from cryptography.hazmat.primitives.serialization import load_pem_public_key

        is_pem = path_or_pem.startswith("-----BEGIN")
        key = load_pem_public_key(path_or_pem.encode() if is_pem else Path(path_or_pem).read_bytes())
    except (ImportError, OSError, ValueError) as error:
        raise StartupError(f"cannot read --jwt-public-key: {error}") from error
    for family, algorithms in _ALGORITHMS_BY_KEY.items():
        if type(key).__name__.startswith(family):
            return key, algorithms
    raise StartupError("--jwt-public-key must be an RSA, EC or EdDSA key")
