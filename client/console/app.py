"""One run of the console: its flags, its way to the broker, its screen and its exit code."""

import asyncio
import getpass
import io
import os
import re
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from ssl import SSLContext, create_default_context
from typing import TypeVar
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

import click
import msgspec

from client import Client, connect
from client.connection.address import RETRY_SECONDS, Endpoint, is_loopback
from client.console.messages import Abandoned, UserError, common, language, locale_language
from client.console.saved import saved_name
from client.console.ui.screen import Screen

DEFAULT_URL = "ws://127.0.0.1:8080/ws"
FAILED, INTERRUPTED = 1, 130
DOWNLOAD_SECONDS, DOWNLOAD_BYTES = 5, 8_000_000

T = TypeVar("T")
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

    def _tls(self) -> SSLContext | None:
        secure = self.broker_url.startswith("wss:")
        return create_default_context(cafile=self.ca_file) if secure and self.ca_file else None

    def connect(self, *, patient: bool = False) -> AbstractAsyncContextManager[Client]:
        """Only a `patient` client waits through an outage for as long as a seat is kept."""
        return connect(
            self.broker_url,
            login=self.login,
            passcode=self.passcode,
            token=self.token,
            ssl=self._tls(),
            retry_seconds=RETRY_SECONDS if patient else 5,
            admin_token=self.admin_token,
        )

    async def download(self, name: str, kind: type[T], **query: str) -> T | None:
        """From beside the WebSocket's path, so that a proxy's prefix is kept. None if it cannot be had."""
        parts = urlsplit(self.broker_url)
        folder = re.sub(r"/(ws(/websocket)?/?)?$", "", parts.path)
        scheme = parts.scheme.replace("ws", "http")
        url = f"{scheme}://{parts.netloc}{folder}/{name}?{urlencode(query | {'path': folder})}"
        proxies = ProxyHandler({} if is_loopback(url) else None)
        opener = build_opener(proxies, HTTPSHandler(context=self._tls()))

        def read() -> T:
            with opener.open(url, timeout=DOWNLOAD_SECONDS) as answer:
                return msgspec.json.decode(answer.read(DOWNLOAD_BYTES), type=kind)

        try:
            return await asyncio.to_thread(read)
        except (OSError, HTTPException, ValueError, RecursionError):
            return None

    def run(self, /, activity: Activity, **arguments: object) -> None:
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

            self.screen = TerminalScreen(interrupt=lambda _: task.cancel())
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
