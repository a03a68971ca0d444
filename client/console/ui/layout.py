"""Small pieces of styled text: headings, lists and the help table."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from client.console.messages import common
from client.console.messages.phrase import UserCommand


def lines(*parts: Text | str) -> Text:
    return Text("\n").join(Text(part) if isinstance(part, str) else part for part in parts)


def heading(title: str, *details: str) -> Text:
    return Text.assemble((title, "bold cyan"), *(f" · {detail}" for detail in details))


def command_list(commands: Iterable[UserCommand | str]) -> Text:
    """The line that says what can be typed now."""
    usages = (each.usage if isinstance(each, UserCommand) else each for each in commands)
    listed = Text(" · ", "dim").join(Text(usage, "not dim green") for usage in usages)
    return Text.assemble((f"{common.YOU_CAN_TYPE()} ", "dim"), listed)


def help_table(commands: Sequence[UserCommand]) -> Text:
    width = max(cell_len(each.usage) for each in commands) + 2
    return lines(
        *(Text.assemble("  ", (set_cell_size(each.usage, width), "green"), each.help()) for each in commands)
    )


def numbered(number: int, label: Text | str) -> Text:
    return Text.assemble((f"{number:3}  ", "green"), label)
