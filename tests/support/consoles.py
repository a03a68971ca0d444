"""Real `python -m client` processes, through pipes or on a pseudo-terminal."""

import codecs
import os
import re
import signal
import termios
import threading
from contextlib import suppress

import pyte

from tests.support.forking import start_client
from tests.support.waiting import until

PATIENCE = 30
AMBIENT = ("TURTLESHIP_", "LC_", "LANG", "NO_COLOR", "FORCE_COLOR", "COLORTERM", "COLUMNS", "LINES", "TTY_")


def environment(home, extra=None):
    """English, UTF-8, and saved files under `home`, whatever the machine's own settings are."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(AMBIENT)}
    ours = {"HOME": str(home), "XDG_STATE_HOME": str(home), "LANG": "C.UTF-8", "TERM": "xterm-256color"}
    return kept | ours | (extra or {})


class Console:
    """`PipedConsole(FLAGS…, home=tmp_path)`, or the same on a terminal. A `with` block kills it."""

    def __init__(self, *arguments, home, env=None, fresh=False):
        self.output = ""
        self._expected_up_to = 0
        our_input, our_output, *its_ends = self._connect()
        self._input = os.fdopen(our_input, "wb")
        self.process = start_client([*map(str, arguments)], environment(home, env), *its_ends, fresh=fresh)
        self._reader = threading.Thread(target=self._read, args=[our_output], daemon=True)
        self._reader.start()

    def press(self, keys):
        self._input.write(keys.encode(errors="surrogateescape"))
        self._input.flush()

    def expect(self, text):
        """Wait for this text or compiled pattern, after whatever was last expected. Returns the match."""
        pattern = re.compile(re.escape(text)) if isinstance(text, str) else text
        found = self._wait_for(text, lambda: pattern.search(self.output, self._expected_up_to))
        self._expected_up_to = found.end()
        return found

    def entry_code(self):
        return self.expect(re.compile(r"join (\d{6})"))[1]

    def kill(self, signal_number=signal.SIGKILL):
        if self._reader.is_alive():
            with suppress(ProcessLookupError):
                os.kill(self.process.pid, signal_number)
        return self.wait()

    def wait(self):
        """The exit code, once all the output is in."""
        self._reader.join(PATIENCE)
        assert not self._reader.is_alive(), f"the console is still running:\n{self}"
        self.process.join(PATIENCE)
        with suppress(OSError):
            self._input.close()
        assert "Traceback" not in self.output, self.output
        return self.process.exitcode

    def _read(self, descriptor):
        decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
        with os.fdopen(descriptor, "rb", buffering=0) as output, suppress(OSError):  # a terminal ends so
            while data := output.read(65536):
                self._receive(decode(data))

    def _wait_for(self, what, condition):
        with suppress(AssertionError):
            until(lambda: not self._reader.is_alive() or condition(), PATIENCE)
        found = condition()
        assert found, f"{what!r} did not appear in:\n{self}"
        return found

    def __str__(self):
        return self.output

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class PipedConsole(Console):
    """Its standard output and error are both in `output`."""

    _unfinished = ""

    def type(self, *lines):
        self.press("".join(f"{line}\n" for line in lines))

    def end_input(self):
        self._input.close()

    def finish(self):
        """End the input, and return the exit code."""
        self.end_input()
        return self.wait()

    def _connect(self):
        (its_input, our_input), (our_output, its_output) = os.pipe(), os.pipe()
        return our_input, our_output, its_input, its_output

    def _receive(self, text):
        """Whole lines only, so that no test matches half of a number."""
        lines, newline, self._unfinished = (self._unfinished + text).rpartition("\n")
        self.output += lines + newline


class TerminalConsole(Console):
    """`output` has the escape codes too. `screen` is what a person would see."""

    def __init__(self, *arguments, rows=40, columns=100, **options):
        self.screen = pyte.Screen(columns, rows)
        self._terminal = pyte.Stream(self.screen)
        self._drawing = threading.Lock()
        super().__init__(*arguments, **options)

    def type(self, *lines):
        self.press("".join(f"{line}\r" for line in lines))

    def see(self, text):
        """Wait until this text or compiled pattern is on the screen. Returns the match."""
        pattern = re.compile(re.escape(text)) if isinstance(text, str) else text
        return self._wait_for(text, lambda: pattern.search(str(self)))

    def _connect(self):
        ours, its = os.openpty()
        termios.tcsetwinsize(its, (self.screen.lines, self.screen.columns))
        return ours, os.dup(ours), its, os.dup(its)

    def _receive(self, text):
        with self._drawing:
            self._terminal.feed(text)
            self.output += text

    def __str__(self):
        with self._drawing:
            return "\n".join(line.rstrip() for line in self.screen.display).rstrip()
