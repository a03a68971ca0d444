"""The screen on a real terminal: news scrolls up, while the panel and the typed line stay put."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples, to_formatted_text
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.layout.processors import AfterInput
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.widgets import TextArea
from rich.text import Text

from client.console.messages import common, printable
from client.console.ui.layout import lines
from client.console.ui.screen import Panel, Screen, Shortcuts
from client.console.ui.typed import is_syllable, keys_pressed, normalize

PROMPT = "> "
ARROWS = ("up", "down", "left", "right")
REDRAW_SECONDS = 0.25  # for the countdown, and the hint at the prompt


class TerminalScreen(Screen):
    """A screen with a panel that is redrawn in place, above an editable line."""

    live = True

    def __init__(self, interrupt: Callable[[object], object]) -> None:
        super().__init__()
        self._interrupt = interrupt
        self._panel: Panel | None = None
        self._shortcuts: Callable[[], Shortcuts] = Shortcuts
        self._question: Text | str | None = None  # one that is shown under the panel
        self._default: str | None = None  # None unless an answer is awaited
        self._field = TextArea(
            prompt=PROMPT,
            multiline=False,
            accept_handler=self._accept,
            input_processors=[AfterInput(self._line_hint, "dim")],
        )
        panel = Window(FormattedTextControl(self._draw_panel), wrap_lines=True, dont_extend_height=True)
        parts = [ConditionalContainer(panel, Condition(lambda: self._panel is not None)), self._field]
        output = create_output()
        if isinstance(output, Vt100_Output):
            output.enable_cpr = False  # we never need the cursor's row, and late answers reach the shell
        self._app: Application[None] = Application(
            Layout(HSplit(parts), focused_element=self._field),  # type: ignore[arg-type]
            key_bindings=self._key_bindings(),
            erase_when_done=True,
            refresh_interval=REDRAW_SECONDS,
            output=output,
        )
        self._app.key_processor.before_key_press += self._note_first_key

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        started = asyncio.Event()
        running = asyncio.create_task(
            self._app.run_async(pre_run=started.set, handle_sigint=False, set_exception_handler=False)
        )
        running.add_done_callback(lambda _: started.set())
        running.add_done_callback(self._interrupt)
        await started.wait()
        try:
            yield
        finally:
            running.remove_done_callback(self._interrupt)
            if not running.done():
                self._app.exit()
            with suppress(EOFError, OSError):
                await running

    def show(self, panel: Panel | None, shortcuts: Callable[[], Shortcuts] = Shortcuts) -> None:
        self._panel, self._shortcuts = panel, shortcuts
        self._app.invalidate()

    async def ask(self, question: Text | str, default: str | None = None) -> str:
        """Under a panel the question stays next to the prompt, however the game moves on."""
        self._default = default or ""
        try:
            if self._panel is None or not self._lines.empty():
                return await super().ask(question) or self._default
            self._question = question
            self._app.invalidate()
            return await self.read() or self._default
        finally:
            self._default = self._question = None

    def _write(self, rendered: str) -> None:
        self._app.renderer.erase()
        self._app.output.write_raw(rendered)
        self._app.output.flush()
        self._app.invalidate()

    def _note_first_key(self, _: object) -> None:
        if not self._field.text:
            self.line_stage = self._shortcuts().stage

    def _draw_panel(self) -> StyleAndTextTuples:
        """A window keeps its cursor in view, so a panel that is too tall loses its top, not its commands."""
        panel = self._panel() if self._panel else Text()
        if self._question:
            panel = lines(panel, Text.assemble(self._question, style="bold yellow"))
        return [*to_formatted_text(ANSI(self._render(panel))), ("[SetCursorPosition]", "")]

    def _shortcuts_now(self) -> Shortcuts:
        return self._shortcuts() if self._default is None else Shortcuts(enter=self._default)

    def _on_enter(self) -> str | None:
        """Nothing while a line is waiting, so that a double tap does not run a command twice."""
        return self._shortcuts_now().enter if self._lines.empty() else None

    def _line_hint(self) -> str:
        if self._field.text:
            return f"   {common.TYPING_A_COMMAND()}" if self._shortcuts_now().keys else ""
        line = self._on_enter()
        return common.ON_ENTER(line=line) if line else ""

    def _accept(self, buffer: Buffer) -> bool:
        typed = buffer.text.strip(" ") or self._on_enter() or ""
        if self._question:
            self.say(self._question, "bold")
            self._question = None
        for line in typed.splitlines() or [""]:  # a paste may hold several
            if line or not self._panel:
                self.say(PROMPT + printable(line), "dim")
            self._lines.put_nowait(line)
        return False

    def _key_bindings(self) -> KeyBindings:
        keys = KeyBindings()
        line_is_empty = Condition(lambda: not self._field.text)
        keys.add("c-d", filter=line_is_empty)(lambda _: self._lines.put_nowait(None))
        keys.add("c-c")(self._interrupt)
        keys.add("c-z")(lambda _: self._app.suspend_to_background())
        has_game_keys = Condition(lambda: bool(self._shortcuts_now().keys))
        keys.add("escape", filter=has_game_keys, eager=True)(lambda _: self._field.buffer.reset())
        keys.add(Keys.Any, filter=has_game_keys)(self._on_character)
        for arrow in ARROWS:
            keys.add(arrow, filter=has_game_keys)(self._on_arrow)
        return keys

    def _on_arrow(self, event: KeyPressEvent) -> None:
        if not self._spells_a_command(self._field.text):
            self._field.buffer.reset()
        self._lines.put_nowait(self._shortcuts_now().keys[Keys(event.key_sequence[0].key).value])

    def _on_character(self, event: KeyPressEvent) -> None:
        """A game key is a move unless it continues a command, so a stray key never blocks the game."""
        line, char, lines_by_key = self._field.text, event.data, self._shortcuts_now().keys
        pressed = keys_pressed(char)
        spelling = (line.strip() or is_syllable(char)) and self._spells_a_command(line + char)
        if not spelling and all(key in lines_by_key for key in pressed):
            self._field.buffer.reset()
            for key in pressed:
                self._lines.put_nowait(lines_by_key[key])
        elif char.isprintable():
            self._field.buffer.insert_text(char)

    def _spells_a_command(self, line: str) -> bool:
        start = line.lstrip().removeprefix("/")
        return any(
            word.startswith(typed) or typed.startswith(f"{word} ")
            for typed in (normalize(start), keys_pressed(start))
            for word in self._shortcuts_now().words
        )
