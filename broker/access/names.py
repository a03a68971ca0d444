"""How a user's name is written in a destination."""

import re

_SPECIAL = re.compile(r"[%./*#>,]")
_CODE = re.compile(r"%(25|2E|2F|2A|23|3E|2C)", re.IGNORECASE)


def escape_name(name: str) -> str:
    """As one segment, which is no wildcard and no other user's."""
    return _SPECIAL.sub(lambda found: f"%{ord(found[0]):02X}", name)


def unescape_name(segment: str) -> str:
    """Any other percent sign stands for itself, as in Spring."""
    return _CODE.sub(lambda found: chr(int(found[1], 16)), segment)
