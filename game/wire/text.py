"""The rule for text that people type and others then see."""

import re
import unicodedata

from game.wire.errors import invalid_request

# Controls, line separators, and the marks that reverse the text around them.
_CONTROL = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"
# Letters and symbols that draw nothing, and the code points reserved for more of them.
_BLANK = "[\u115f\u1160\u2065\u2800\u3164\uffa0\ufff0-\ufffc\U0001d159\U000e0000-\U000e0fff]"
_INVISIBLE_CATEGORIES = {"Zs", "Zl", "Zp", "Cc", "Cf", "Mn", "Me"}  # a mark alone has nothing to mark


def clean_text(text: str, field: str, longest: int) -> str:
    """Trim a required text, or refuse it, naming the field."""
    text = text.strip()
    if not 1 <= len(text) <= longest:
        raise invalid_request(f"`{field}` must have 1 to {longest} characters, not {len(text)}.")
    if control := re.search(_CONTROL, text):
        raise invalid_request(f"`{field}` must not hold the control character U+{ord(control[0]):04X}.")
    return text


def visible_text(text: str, field: str, longest: int) -> str:
    """As `clean_text`, for a text that must show as something."""
    text = clean_text(text, field, longest)
    if not _is_visible(text):
        raise invalid_request(f"`{field}` must have a visible character.")
    return text


def clean_optional_text(text: str | None, field: str, longest: int) -> str | None:
    """As `clean_text`, but a blank stands for no value, as an empty form field does."""
    return clean_text(text, field, longest) if text and _is_visible(text) else None


def _is_visible(text: str) -> bool:
    return any(unicodedata.category(each) not in _INVISIBLE_CATEGORIES for each in re.sub(_BLANK, "", text))
