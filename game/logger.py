"""The log, as the code that writes to it sees it."""

from typing import Any, Protocol


class Logger(Protocol):
    """Takes an event's name and its fields. The field `exc_info` takes an exception, for its traceback."""

    def info(self, event: str, /, **fields: Any) -> object: ...

    def warning(self, event: str, /, **fields: Any) -> object: ...

    def error(self, event: str, /, **fields: Any) -> object: ...
