"""The rule for text that people type and others then see."""

import re

from game.errors import invalid_request

# Controls, line separators, and the marks that reverse the text around them.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def clean_text(text: str, field: str, longest: int) -> str:
    """Trim a required text, or refuse it, naming the field."""
    text = text.strip()
    if not 1 <= len(text) <= longest:
        raise invalid_request(f"`{field}` must have 1 to {longest} characters, not {len(text)}.")
    if control := _CONTROL.search(text):
        raise invalid_request(f"`{field}` must not hold the control character U+{ord(control[0]):04X}.")
    return text


def clean_optional_text(text: str | None, field: str, longest: int) -> str | None:
    """As `clean_text`, but a blank stands for no value, as an empty form field does."""
    return clean_text(text, field, longest) if text and text.strip() else None
