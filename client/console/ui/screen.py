"""Where the console talks: a transcript, one changing panel under it, and typed lines."""

import asyncio
import sys
import threading
import unicodedata
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import NamedTuple, TypeVar

from rich.console import Console
from rich.text import Text

from client.console.messages import SHARED, Abandoned, Phrase, UserError, common, printable
from client.console.ui.layout import lines, numbered
from client.console.ui.typed import is_command, normalize, yes_or_no

Answer = TypeVar("Answer")
Panel = Callable[[], Text]


class Shortcuts(NamedTuple):
    """What single keys do on a terminal."""

    enter: str | None = None  # the line that Enter alone stands for
    keys: Mapping[str, str] = {}  # the line that each key stands for
    words: Sequence[str] = ()  # commands that can still be typed with those keys
    stage: str | None = None  # the game's, which a line that is begun now belongs to


class Screen:
    """For pipes and dumb terminals: whole lines, flushed, and a panel again whenever it changes.

    All output is `Text`, which has styles but no markup, so a name can only ever be a name.
    """

    live = False  # whether the panel is redrawn in place
    ascii_only = False

    def __init__(self) -> None:
        self.console = Console(soft_wrap=True, highlight=False)
        self._lines: asyncio.Queue[str | None] = asyncio.Queue()
        self._last_panel: Text | None = None
        self.line_stage: str | None = None  # when the latest line got its first key, if someone types them
        self.has_unread_output = False  # whether anything was said after the last line was read

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Take input for as long as this lasts."""
        threading.Thread(target=self._read_lines, args=[asyncio.get_running_loop()], daemon=True).start()
        yield

    def show(self, panel: Panel | None, shortcuts: Callable[[], Shortcuts] = Shortcuts) -> None:
        """Put a panel up, or take it down."""
        drawn = panel() if panel else None
        if drawn and drawn != self._last_panel:
            self.say(drawn)
        self._last_panel = drawn

    def say(self, text: Text | str = "", style: str = "") -> None:
        """On a terminal a string wraps between words. A Text, such as a command to copy, stays whole."""
        if isinstance(text, str):
            text = Text(text, style)
            if self.live:
                text = Text("\n").join(text.wrap(self.console, self.console.width))
        self._write(self._render(text) + "\n")
        self.has_unread_output = True

    def warn(self, sentence: str) -> None:
        self.say(sentence, "red")

    async def read(self) -> str:
        """The next line, tidied and fit to send or show. Raises EOFError at the end of the input."""
        line = await self._lines.get()
        self.has_unread_output = False
        if line is None:
            if not self.live:
                self._lines.put_nowait(None)  # a pipe stays ended; Ctrl-D is one answer
            raise EOFError
        return printable(unicodedata.normalize("NFC", " ".join(line.split())))

    async def ask(self, question: Text | str, default: str | None = None) -> str:
        """Only a terminal has a default. In a script, a blank line stays blank."""
        self.say(question, "bold")
        return await self.read()

    async def ask_or_abandon(self, question: str) -> str:
        with suppress(EOFError):
            if not is_command(answer := await self.ask(question), SHARED.QUIT):
                return answer
        raise Abandoned

    async def ask_until_valid(
        self, question: str, read: Callable[[str], Answer], default: str | None = None
    ) -> Answer:
        """`read` gives the meaning of an answer, or raises UserError."""
        while True:
            try:
                return read(await self.ask(question, default))
            except UserError as error:
                self.warn(str(error))

    async def confirm(self, question: str, *, default: bool = False) -> bool:
        on_enter = common.YES() if default else common.NO()
        return await self.ask_until_valid(f"{question} {common.Y_N()}", yes_or_no, on_enter)

    async def choose(
        self,
        items: Sequence[Answer],
        label: Callable[[Answer], str] = str,
        way_out: Phrase = common.MENU_BACK,
    ) -> Answer | None:
        """The item whose number is typed, or None for the way out."""
        by_number = {str(number): item for number, item in enumerate(items, 1)}

        def read(answer: str) -> Answer | None:
            number = normalize(answer).removesuffix(".")
            if number in (*by_number, "0", *map(normalize, way_out)) or is_command(answer, SHARED.QUIT):
                return by_number.get(number)
            raise UserError(common.WRONG_NUMBER(last=len(items)))

        listed = (numbered(number, printable(label(item))) for number, item in enumerate(items, 1))
        self.say(lines(*listed, numbered(0, way_out())))
        return await self.ask_until_valid(common.CHOOSE(), read)

    def _render(self, text: Text) -> str:
        with self.console.capture() as capture:
            self.console.print(text, end="")
        return capture.get()

    def _write(self, rendered: str) -> None:
        print(rendered, end="", flush=True)

    def _read_lines(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the loop has closed
            # Unbuffered, since a thread that is blocked in sys.stdin holds a lock that exiting needs.
            with suppress(OSError), open(0, "rb", buffering=0, closefd=False) as stdin:
                for line in stdin:
                    text = line.decode(sys.stdin.encoding, "replace").removeprefix("\ufeff")
                    loop.call_soon_threadsafe(self._lines.put_nowait, text)
            loop.call_soon_threadsafe(self._lines.put_nowait, None)
