"""Questions that are asked until the answer is valid."""

import unicodedata
from collections.abc import Sequence

from client.console.messages import common
from client.console.messages.phrase import Phrase
from client.console.ui.layout import lines, numbered
from client.console.ui.screen import Screen

QUIT_WORDS = ("quit", "exit", "q")
HELP_WORDS = ("help", "?")


class Exit(Exception):
    """The player wants the program to end, even if the game came from the menu."""


def normalize(typed: str) -> str:
    """Letter case and full-width forms make no difference to a command."""
    return unicodedata.normalize("NFKC", typed).lower()


async def choose(screen: Screen, labels: Sequence[str], way_out: Phrase = common.MENU_BACK) -> int | None:
    """The index of the label chosen, or None for the way out. Asks until the answer is one of them."""
    indexes = {str(index + 1): index for index in range(len(labels))}
    screen.say(lines(*(numbered(n, label) for n, label in enumerate(labels, 1)), numbered(0, way_out())))
    while True:
        answer = normalize(await screen.ask(common.CHOOSE())).removesuffix(".")
        if answer in ("0", *QUIT_WORDS):
            return None
        if answer in indexes:
            return indexes[answer]
        screen.warn(common.WRONG_NUMBER(last=len(labels)))


async def retry_or_exit(screen: Screen) -> None:
    """After a game: returns for another, or raises Exit."""
    while (answer := normalize(await screen.ask(common.ASK_RETRY()))) not in ("retry", *QUIT_WORDS):
        screen.warn(common.WRONG_RETRY())
    if answer != "retry":
        raise Exit
