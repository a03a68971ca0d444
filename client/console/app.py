"""One run of the console: its flags, its screen and its exit code."""

import asyncio
import getpass
import io
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, field
from ssl import SSLContext, create_default_context

import click

from client import Client, connect
from client.connection.address import RETRY_SECONDS, Endpoint
from client.console.messages import Abandoned, UserError, common, language, locale_language
from client.console.saved.profile import saved_name
from client.console.ui.screen import Screen

DEFAULT_URL = "ws://127.0.0.1:8080/ws"
FAILED, INTERRUPTED = 1, 130

Activity = Callable[..., Awaitable[None]]  # takes the App, and then its command's own arguments


@dataclass(repr=False)
class App:
    """The values of the common flags, and the screen that a command talks on."""

    screen: Screen = field(default_factory=Screen)
    url: str | None = None
    name: str | None = None
    chosen_name: str | None = None  # given at the menu; unlike `name`, it does not narrow `resume`
    lang: str | None = None
    login: str | None = None
    passcode: str | None = None
    token: str | None = None
    admin_token: str | None = None
    ca_file: str | None = None
    ascii_only: bool = False
    stay: bool = False
    as_json: bool = False
    is_private: bool = False  # the broker is this console's own, and ends with it

    @property
    def broker_url(self) -> str:
        return self.url or DEFAULT_URL

    @property
    def player_name(self) -> str:
        try:
            return self.chosen_name or self.name or saved_name(self.screen.warn) or getpass.getuser()
        except (KeyError, OSError):  # a user id with no name, as in many containers
            return f"player-{os.getpid()}"

    def tls(self) -> SSLContext | None:
        secure = self.broker_url.startswith("wss:")
        return create_default_context(cafile=self.ca_file) if secure and self.ca_file else None

    def connect(self, *, patient: bool = False) -> AbstractAsyncContextManager[Client]:
        """Only a `patient` client waits through an outage for as long as a seat is kept."""
        return connect(
            self.broker_url,
            login=self.login,
            passcode=self.passcode,
            token=self.token,
            ssl=self.tls(),
            retry_seconds=RETRY_SECONDS if patient else 5,
            admin_token=self.admin_token,
        )

    def run(self, activity: Activity, **arguments: object) -> None:
        """Run one command, and exit with its code."""
        language.set(self.lang or locale_language())
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace")  # not every locale can show every name
        self._complete_login()
        try:
            sys.exit(asyncio.run(self._run_on_screen(activity, arguments)))
        except (KeyboardInterrupt, asyncio.CancelledError):
            sys.exit(INTERRUPTED)

    def _complete_login(self) -> None:
        if self.login:
            self.login, colon, self.passcode = self.login.partition(":")
            if not colon:
                if not os.isatty(0):
                    raise click.UsageError("without a terminal to ask on, --login takes NAME:PASSCODE")
                self.passcode = click.prompt(common.PASSCODE(login=self.login), hide_input=True)
        try:
            Endpoint(self.broker_url, self.login, self.passcode, self.token)
        except ValueError as error:
            raise click.UsageError(str(error)) from None

    async def _run_on_screen(self, activity: Activity, arguments: dict[str, object]) -> int:
        task = asyncio.current_task()
        assert task
        with suppress(NotImplementedError):  # Windows
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        if os.isatty(0) and os.isatty(1) and os.environ.get("TERM") != "dumb":
            from client.console.ui.terminal import TerminalScreen  # slow to import, and of no use to a pipe

            self.screen = TerminalScreen(interrupt=task.cancel)
        self.screen.ascii_only = self.ascii_only
        async with self.screen.opened():
            try:
                with suppress(EOFError):
                    await activity(self, **arguments)
            except UserError as error:
                self.screen.warn(str(error))
                return FAILED
            except Abandoned:
                return FAILED
        return 0
