"""Small pieces of styled text: headings, lists and the help table."""

from collections.abc import Iterable, Mapping

from rich.text import Text

from client.console.messages import common
from client.console.messages.phrase import Phrase


def lines(*parts: Text | str) -> Text:
    return Text("\n").join(Text(part) if isinstance(part, str) else part for part in parts)


def heading(title: str, *details: str) -> Text:
    return Text.assemble((title, "bold cyan"), *(f" · {detail}" for detail in details))


def command_list(commands: Iterable[str]) -> Text:
    """The line that says what can be typed now."""
    listed = Text(" · ", "dim").join(Text(command, "not dim green") for command in commands)
    return Text.assemble((f"{common.YOU_CAN_TYPE()} ", "dim"), listed)


def help_table(commands: Mapping[str, Phrase]) -> Text:
    width = max(map(len, commands)) + 2
    return lines(
        *(Text.assemble("  ", (f"{name:{width}}", "green"), use()) for name, use in commands.items())
    )


def numbered(number: int, label: Text | str) -> Text:
    return Text.assemble((f"  {number}  ", "green"), label)
