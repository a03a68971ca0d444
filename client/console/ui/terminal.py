"""The screen on a real terminal: news scrolls up, while the panel and the typed line stay put."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress

from prompt_toolkit import ANSI, Application
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples, to_formatted_text
from prompt_toolkit.key_binding import DynamicKeyBindings, KeyBindings, KeyPressEvent, merge_key_bindings
from prompt_toolkit.layout import ConditionalContainer, FormattedTextControl, HSplit, Layout, Window
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.widgets import TextArea

from client.console.messages.phrase import printable
from client.console.ui.screen import Panel, Screen

PROMPT = "> "
REDRAW_SECONDS = 0.25  # for the countdown


class TerminalScreen(Screen):
    """A screen with a panel that is redrawn in place, above an editable line."""

    live = True

    def __init__(self, interrupt: Callable[[], object]) -> None:
        super().__init__()
        self._interrupt = interrupt
        self._panel: Panel | None = None
        self._game_keys = KeyBindings()
        self._field = TextArea(prompt=PROMPT, multiline=False, accept_handler=self._accept)
        self._line_is_empty = Condition(lambda: not self._field.text)
        panel = Window(FormattedTextControl(self._draw_panel), wrap_lines=True, dont_extend_height=True)
        parts = [ConditionalContainer(panel, Condition(lambda: self._panel is not None)), self._field]
        output = create_output()
        if isinstance(output, Vt100_Output):
            output.enable_cpr = False  # we never need the cursor's row, and late answers reach the shell
        self._app: Application[None] = Application(
            Layout(HSplit(parts), focused_element=self._field),  # type: ignore[arg-type]
            key_bindings=merge_key_bindings(
                [self._control_keys(), DynamicKeyBindings(lambda: self._game_keys)]
            ),
            erase_when_done=True,
            refresh_interval=REDRAW_SECONDS,
            output=output,
        )

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        started = asyncio.Event()
        running = asyncio.create_task(
            self._app.run_async(pre_run=started.set, handle_sigint=False, set_exception_handler=False)
        )
        running.add_done_callback(lambda _: started.set())
        running.add_done_callback(self._on_hang_up)
        await started.wait()
        try:
            yield
        finally:
            running.remove_done_callback(self._on_hang_up)
            if not running.done():
                self._app.exit()
            with suppress(EOFError, OSError):
                await running

    def show(self, panel: Panel | None, keys: Mapping[str, str] | None = None) -> None:
        self._panel = panel
        self._game_keys = KeyBindings()
        for key, line in (keys or {}).items():
            self._game_keys.add(key, filter=self._line_is_empty)(self._submits(line))
        self._app.invalidate()

    def _write(self, rendered: str) -> None:
        self._app.renderer.erase()
        self._app.output.write_raw(rendered)
        self._app.output.flush()
        self._app.invalidate()

    def _draw_panel(self) -> StyleAndTextTuples:
        """A window keeps its cursor in view, so a panel that is too tall loses its top, not its commands."""
        drawn = ANSI(self._render(self._panel()) if self._panel else "")
        return [*to_formatted_text(drawn), ("[SetCursorPosition]", "")]

    def _accept(self, buffer: Buffer) -> bool:
        for line in buffer.text.splitlines() or [""]:  # a paste may hold several
            self.say(PROMPT + printable(line), "dim")
            self._lines.put_nowait(line)
        return False

    def _submits(self, line: str | None) -> Callable[[KeyPressEvent], None]:
        return lambda _: self._lines.put_nowait(line)

    def _control_keys(self) -> KeyBindings:
        keys = KeyBindings()
        keys.add("c-d", filter=self._line_is_empty)(self._submits(None))
        keys.add("c-c")(lambda _: self._stop())
        keys.add("c-z")(lambda _: self._app.suspend_to_background())
        return keys

    def _on_hang_up(self, _: asyncio.Task[None]) -> None:
        self._stop()

    def _stop(self) -> None:
        self._interrupt()
