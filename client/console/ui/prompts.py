"""Questions that are asked until the answer is valid."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from client.console.messages import Phrase, UserError, commands, common
from client.console.ui.layout import lines, numbered
from client.console.ui.screen import Screen
from client.console.ui.typed import is_command, look_up, normalize, not_one_of, words_of

Answer = TypeVar("Answer")

YES_OR_NO = dict.fromkeys((*common.YES, "y", "네", "응", "ㅇㅇ", "true", "on"), True)
YES_OR_NO |= dict.fromkeys((*common.NO, "n", "아니오", "아니", "ㄴㄴ", "false", "off"), False)


class Abandoned(Exception):
    """The player has been told why there is no game, and does not want another try."""


class Exit(Exception):
    """The player wants the program to end, even if the game came from the menu."""


async def ask_until_valid(
    screen: Screen, question: str, read: Callable[[str], Answer], default: str | None = None
) -> Answer:
    """`read` gives the meaning of an answer, or raises UserError."""
    while True:
        try:
            return read(await screen.ask(question, default))
        except UserError as error:
            screen.warn(str(error))


async def choose(screen: Screen, labels: Sequence[str], way_out: Phrase = common.MENU_BACK) -> int | None:
    """The index of the label chosen, or None for the way out."""
    indexes = {str(index + 1): index for index in range(len(labels))}

    def read(answer: str) -> int | None:
        number = normalize(answer).removesuffix(".")
        if number in ("0", *map(normalize, way_out)) or is_command(answer, commands.QUIT):
            return None
        if number not in indexes:
            raise UserError(common.WRONG_NUMBER(last=len(labels)))
        return indexes[number]

    screen.say(lines(*(numbered(n, label) for n, label in enumerate(labels, 1)), numbered(0, way_out())))
    return await ask_until_valid(screen, common.CHOOSE(), read)


def yes_or_no(answer: str) -> bool:
    if (meaning := look_up(answer, YES_OR_NO)) is None:
        raise UserError(common.YES_OR_NO())
    return meaning


async def confirm(screen: Screen, question: str, *, default: bool = False) -> bool:
    on_enter = common.YES() if default else common.NO()
    return await ask_until_valid(screen, f"{question} {common.Y_N()}", yes_or_no, on_enter)


async def retry_or_exit(screen: Screen) -> None:
    """After an offline game: returns for another, or raises Exit."""

    def read(answer: str) -> None:
        if is_command(answer, commands.EXIT):
            raise Exit
        if not is_command(answer, commands.RETRY):
            raise not_one_of(common.WRONG_RETRY(), answer, words_of([commands.RETRY, commands.EXIT]))

    await ask_until_valid(screen, common.ASK_RETRY(), read, commands.RETRY.name())
