"""The small questions and lists that every part of the console needs."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence

from rich.text import Text

from client.console.screen import Screen
from client.console.words import common
from client.console.words.phrase import Phrase

QUIT_WORDS = ("quit", "exit", "q")
HELP_WORDS = ("help", "?")


class Exit(Exception):
    """The player wants the program to end, even if the game came from the menu."""


def fold(typed: str) -> str:
    """Letter case and full-width forms make no difference to a command."""
    return unicodedata.normalize("NFKC", typed).lower()


def lines(*parts: Text | str) -> Text:
    return Text("\n").join(Text(part) if isinstance(part, str) else part for part in parts)


def heading(title: str, *details: str) -> Text:
    return Text.assemble((title, "bold cyan"), *(f" · {detail}" for detail in details))


def offer(commands: Iterable[str]) -> Text:
    """The line that says what can be typed now."""
    listed = Text(" · ", "dim").join(Text(command, "not dim green") for command in commands)
    return Text.assemble((f"{common.YOU_CAN_TYPE()} ", "dim"), listed)


def manual(commands: Mapping[str, Phrase]) -> Text:
    width = max(map(len, commands)) + 2
    return lines(
        *(Text.assemble("  ", (f"{name:{width}}", "green"), use()) for name, use in commands.items())
    )


def numbered(number: int, label: Text | str) -> Text:
    return Text.assemble((f"  {number}  ", "green"), label)


async def choose(screen: Screen, labels: Sequence[str], way_out: Phrase = common.MENU_BACK) -> int | None:
    """The index of the label chosen, or None for the way out. Asks until the answer is one of them."""
    indexes = {str(index + 1): index for index in range(len(labels))}
    screen.say(lines(*(numbered(n, label) for n, label in enumerate(labels, 1)), numbered(0, way_out())))
    while True:
        answer = fold(await screen.ask(common.CHOOSE())).removesuffix(".")
        if answer in ("0", *QUIT_WORDS):
            return None
        if answer in indexes:
            return indexes[answer]
        screen.warn(common.WRONG_NUMBER(last=len(labels)))


async def retry_or_exit(screen: Screen) -> None:
    """After a game: returns for another, or raises Exit."""
    while (answer := fold(await screen.ask(common.ASK_RETRY()))) not in ("retry", *QUIT_WORDS):
        screen.warn(common.WRONG_RETRY())
    if answer != "retry":
        raise Exit
