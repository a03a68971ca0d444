"""Routes: functions of the embedding program that serve destinations under /app."""

import asyncio
import inspect
import json
import re
import threading
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeVar

from broker.destinations.handler import Connection, Handler
from broker.destinations.publishing import encode_body
from broker.destinations.users import is_own
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.stomp.messages import OutgoingMessage, StompSubscription
from game.logger import Logger

APP = "/app/"

_VARIABLE = re.compile(r"(?<=[./])\{([A-Za-z_]\w*)\}(?![^./])", re.ASCII)
_RESERVED = re.compile(
    r"/app/((session|admin|test)/|((create|join|resume|watch)-session|quick-match|list-sessions|refresh-token)$|\{|$)"
)


@dataclass(frozen=True, kw_only=True)
class Message:
    """What a route's function is given: a SEND, or a SUBSCRIBE with an empty body."""

    command: str
    destination: str
    headers: Mapping[str, str]
    body: bytes
    user: str | None
    variables: Mapping[str, str]

    @property
    def text(self) -> str:
        return self.body.decode()

    def json(self) -> Any:
        return json.loads(self.body)


Answerer = Callable[[Message], object]
Function = TypeVar("Function", bound=Answerer)


class Route:
    """A function, the destinations that it serves, and where its answer to a SEND goes."""

    def __init__(self, name: str, function: Answerer, to: str | None, timeout: float) -> None:
        literals, variables = (parts := _VARIABLE.split(name))[::2], parts[1::2]
        if not name.startswith(APP) or _RESERVED.match(name):
            raise ValueError(f"a route needs a name under {APP} that the games do not use, not {name!r}")
        if "{" in "".join(literals) or len(set(variables)) < len(variables):
            raise ValueError(f"a variable in {name!r} must be a whole segment, with a name of its own")
        if not timeout > 0:
            raise ValueError("a route's timeout must be more than 0")
        pattern = re.escape(literals[0])
        for variable, after in zip(variables, literals[1:], strict=True):
            pattern += f"(?P<{variable}>[^/{after[:1]}]+){re.escape(after)}"
        self.pattern = re.compile(pattern)
        self.row = literals[0]  # in the destination table
        self.function = function
        self.to = to or f"/topic/{name.removeprefix(APP)}"
        self.timeout = timeout


@dataclass(eq=False)
class RouteHandler(Handler):
    """Calls the routes. One that fails or takes too long costs only that message."""

    routes: Mapping[str, Route]
    publish: Callable[[str, object], Awaitable[None]]
    log: Logger

    def accepts_send(self, destination: str) -> bool:
        return self._find(destination) is not None

    accepts_subscription = accepts_send

    def send(self, connection: Connection, send: Send) -> None:
        connection.wait_for(self._serve(connection, send))

    def subscribe(
        self, connection: Connection, subscription: StompSubscription, headers: dict[str, str]
    ) -> None:
        send = Send(subscription.destination, headers, b"")
        connection.wait_for(self._serve(connection, send, subscription))

    def _find(self, destination: str) -> tuple[Route, dict[str, str]] | None:
        """A route with this very name comes before those with variables."""
        for route in filter(None, [self.routes.get(destination), *self.routes.values()]):
            if found := route.pattern.fullmatch(destination):
                return route, found.groupdict()
        return None

    async def _serve(
        self, connection: Connection, send: Send, subscription: StompSubscription | None = None
    ) -> None:
        found = self._find(send.destination)
        assert found, "it was accepted"
        route, variables = found
        message = Message(
            command="SUBSCRIBE" if subscription else "SEND",
            destination=send.destination,
            headers=send.headers,
            body=send.body,
            user=connection.user,
            variables=variables,
        )
        # A task of its own, so that even a function that ignores being cancelled is not waited for.
        call = asyncio.create_task(self._answer(route, message, connection, subscription))
        try:
            await asyncio.wait([call], timeout=route.timeout)
        finally:
            if call.cancel():
                self.log.error("route-timeout", destination=send.destination[:200], seconds=route.timeout)

    async def _answer(
        self, route: Route, message: Message, connection: Connection, subscription: StompSubscription | None
    ) -> None:
        try:
            answer = await _call(route.function, message)
            to = _VARIABLE.sub(lambda name: message.variables.get(name[1], name[0]), route.to)
            if answer is None:
                return
            if subscription or is_own(to):
                reply = OutgoingMessage(*encode_body(answer))
                own = [each for each in connection.subscriptions if each.destination == to]
                for each in [subscription] if subscription else own:
                    connection.transport.deliver(each, reply)
                return
            # The answer is the program's own, but a client that picks its place must have a grant there.
            if to != route.to and not connection.grants.allow("SUBSCRIBE", to):
                connection.grants.require("SEND", to)
            await self.publish(to, answer)
        except Fault as fault:
            connection.fail(fault)
        except (Exception, SystemExit) as error:  # the guard around a handler
            self.log.error("route-failed", destination=message.destination[:200], exc_info=error)


async def _call(function: Answerer, message: Message) -> object:
    """A plain function gets a daemon thread: if it hangs, it holds up neither the loop nor the exit."""
    if inspect.iscoroutinefunction(function):
        return await function(message)
    outcome: Future[object] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(function(message))
        except BaseException as error:  # raised again on the loop, inside the guard
            outcome.set_exception(RuntimeError(error) if isinstance(error, StopIteration) else error)

    threading.Thread(target=run, name="turtleship-route", daemon=True).start()
    answer = await asyncio.wrap_future(outcome)
    return await answer if inspect.isawaitable(answer) else answer
