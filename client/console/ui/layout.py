"""Small pieces of styled text: headings, lists and the help table."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from client.console.messages import UserCommand, common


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
    return lines(*aligned([(Text(), Text(each.usage, "green"), Text(each.help())) for each in commands]))


def aligned(rows: Sequence[Sequence[Text]], gap: int = 2) -> list[Text]:
    """A line for each row, with its cells in columns."""
    widths = [max(cell.cell_len for cell in column) + gap for column in zip(*rows, strict=True)]
    widths[-1] = 0
    return [
        Text().join(cell + " " * (width - cell.cell_len) for cell, width in zip(row, widths, strict=True))
        for row in rows
    ]


def numbered(number: int, label: Text | str) -> Text:
    return Text.assemble((f"{number:3}  ", "green"), label)
