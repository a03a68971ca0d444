"""Real `python -m client` processes, through pipes or on a pseudo-terminal."""

import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pexpect
import pyte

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

    def __init__(self, *arguments, home, env=None):
        self.output = ""
        self._expected_up_to = 0
        self._start([sys.executable, "-m", "client", *map(str, arguments)], environment(home, env))
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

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
        code = self._reap()
        assert "Traceback" not in self.output, self.output
        return code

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

    def type(self, *lines):
        self.process.stdin.write("".join(f"{line}\n" for line in lines))
        self.process.stdin.flush()

    def finish(self):
        """End the input, and return the exit code."""
        self.process.stdin.close()
        return self.wait()

    def _start(self, command, env):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.process = subprocess.Popen(command, env=env, encoding="utf-8", errors="surrogateescape", **pipes)

    def _read(self):
        for line in self.process.stdout:
            self.output += line

    def _reap(self):
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.stdout.close()
        return self.process.wait(PATIENCE)


class TerminalConsole(Console):
    """`output` has the escape codes too. `screen` is what a person would see."""

    def __init__(self, *arguments, rows=40, columns=100, **options):
        self.screen = pyte.Screen(columns, rows)
        self._drawing = threading.Lock()
        super().__init__(*arguments, **options)

    def press(self, keys):
        self.process.send(keys)

    def type(self, *lines):
        self.press("".join(f"{line}\r" for line in lines))

    def see(self, text):
        """Wait until this text or compiled pattern is on the screen. Returns the match."""
        pattern = re.compile(re.escape(text)) if isinstance(text, str) else text
        return self._wait_for(text, lambda: pattern.search(str(self)))

    def _start(self, command, env):
        size = self.screen.lines, self.screen.columns
        self.process = pexpect.spawn(command[0], command[1:], env=env, encoding="utf-8", dimensions=size)
        self.process.delaybeforesend = None

    def _read(self):
        terminal = pyte.Stream(self.screen)
        with suppress(pexpect.EOF):
            while True:
                text = self.process.read_nonblocking(65536, timeout=None)
                with self._drawing:
                    terminal.feed(text)
                    self.output += text

    def _reap(self):
        if not self.process.closed:
            self.process.wait()
            self.process.close()
        return -self.process.signalstatus if self.process.signalstatus else self.process.exitstatus

    def __str__(self):
        with self._drawing:
            return "\n".join(line.rstrip() for line in self.screen.display).rstrip()
