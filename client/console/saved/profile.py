"""The name that the player gave at the menu."""

from collections.abc import Callable

from client.console.saved.json_file import JsonFile, Versioned
from game import Refusal
from game.wire.text import visible_text

FILE = "profile.json"


class ProfileFile(Versioned):
    """The content of `profile.json`."""

    name: str = ""


def saved_name() -> str | None:
    try:
        return visible_text(JsonFile(FILE, ProfileFile, lambda _: None).peek().name, "name", 64)
    except Refusal:
        return None


def save_name(name: str, warn: Callable[[str], None]) -> None:
    with JsonFile(FILE, ProfileFile, warn).editing() as profile:
        profile.name = name
