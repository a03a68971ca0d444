"""How a user, or a connection that has none, is named in a destination."""

import re
import secrets

TO_USER = re.compile(r"/user/([^/]+)(/.+)", re.DOTALL)  # the name, and the rest

_SPECIAL = re.compile(r"[%./*#>,]")
_CODE = re.compile(r"%(25|2E|2F|2A|23|3E|2C)", re.IGNORECASE)
_SESSION = re.compile(r".+\.[0-9]+~[0-9a-f]{24}")


def escape_name(name: str) -> str:
    """As one segment, which is no wildcard and no other user's."""
    return _SPECIAL.sub(lambda found: f"%{ord(found[0]):02X}", name)


def unescape_name(segment: str) -> str:
    """Any other percent sign stands for itself, as in Spring."""
    return _CODE.sub(lambda found: chr(int(found[1], 16)), segment)


def recipient_of(destination: str) -> str | None:
    return unescape_name(named[1]) if (named := TO_USER.fullmatch(destination)) else None


def new_session(connection_id: str) -> str:
    """CONNECTED's `session`. The part before the tilde is what the log shows."""
    return f"{connection_id}~{secrets.token_hex(12)}"


def is_session(name: str) -> bool:
    return _SESSION.fullmatch(name) is not None
