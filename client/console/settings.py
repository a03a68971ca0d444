"""The flags that every command takes."""

import getpass
import os
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from ssl import SSLContext, create_default_context

from client import Client, connect
from client.connection.address import RETRY_SECONDS
from client.console.saved.profile import saved_name

DEFAULT_URL = "ws://127.0.0.1:8080/ws"


@dataclass
class ConsoleSettings:
    """The values of the common flags."""

    url: str | None = None
    name: str | None = None
    chosen_name: str | None = None  # given at the menu; unlike `name`, it does not narrow `resume`
    lang: str | None = None
    login: str | None = None
    passcode: str | None = field(default=None, repr=False)
    token: str | None = field(default=None, repr=False)
    admin_token: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    ascii_only: bool = False
    stay: bool = False
    as_json: bool = False

    @property
    def broker_url(self) -> str:
        return self.url or DEFAULT_URL

    @property
    def player_name(self) -> str:
        try:
            return self.chosen_name or self.name or saved_name() or getpass.getuser()
        except (KeyError, OSError):  # a user id with no name, as in many containers
            return f"player-{os.getpid()}"

    def tls(self) -> SSLContext | None:
        secure = self.broker_url.startswith("wss:")
        return create_default_context(cafile=self.ca_file) if secure and self.ca_file else None

    def connect(self, retry_seconds: float = RETRY_SECONDS) -> AbstractAsyncContextManager[Client]:
        return connect(
            self.broker_url,
            login=self.login,
            passcode=self.passcode,
            token=self.token,
            ssl=self.tls(),
            retry_seconds=retry_seconds,
            admin_token=self.admin_token,
        )
