"""POST /publish/…: a SEND for programs that have no STOMP client."""

from collections.abc import Awaitable, Callable
from urllib.parse import unquote

from broker.access.authentication import Authenticator
from broker.access.names import escape_name
from broker.destinations.publishing import Sender, make_send
from broker.destinations.queues.headers import HEADER_RULES
from broker.destinations.table import DestinationTable
from broker.http.exchange import check_body_size
from broker.http.messages import HttpRequest, HttpResponse, no_content, plain
from broker.runtime.metrics import Metrics
from broker.settings import Settings
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.transport.addresses import Address

PUBLISH = "/publish/"

ReadBody = Callable[[], Awaitable[bytes]]

# Ignoring one of these would change a delivery in silence. But HTTP has its own `priority` and `expires`.
_RULED = {name for rule in HEADER_RULES["SEND"] for name in rule.names} - {"priority", "expires"}
_FROM_HTTP = ["content-type", "user-id", *sorted(_RULED)]

# Any other fault is the request's own mistake or, if it names a limit, a full broker.
_STATUSES = {
    "token-refused": 401,
    "login-refused": 401,
    "not-allowed": 403,
    "admin-only": 403,
    "bad-destination": 404,
    "header-too-large": 431,
    "too-many-logins": 429,
    "keys-unavailable": 503,
    "store-unavailable": 503,
}


class HttpPublisher:
    """The path is the destination, and the query holds the STOMP headers."""

    def __init__(
        self, settings: Settings, authenticator: Authenticator, table: DestinationTable, metrics: Metrics
    ) -> None:
        self._settings = settings
        self._authenticator = authenticator
        self._table = table
        self._metrics = metrics

    async def respond(self, request: HttpRequest, address: Address, read_body: ReadBody) -> HttpResponse:
        try:
            authorization = request.header("authorization")
            sender = Sender(await self._authenticator.identify_bearer(authorization, address))
            send = self._send_in(request)
            handler = sender.handler_for(self._table, send)
            check_body_size(int(request.header("content-length") or 0), self._settings.max_frame_bytes)
            send.body = await read_body()  # only now, so that a stranger cannot fill the memory
            await sender.send(handler, send)
        except Fault as fault:
            return self._refusal(fault)
        return no_content()

    def _send_in(self, request: HttpRequest) -> Send:
        headers = {name: value for name, value in request.query.items() if name != "access_token"}
        for name in _FROM_HTTP:
            if value := request.header(name.lower()):
                headers.setdefault(name, value)
        try:
            send = make_send(_destination(request.path), headers, b"")
        except ValueError as error:
            raise Fault("bad-header", f"Cannot publish this: {error}.") from None
        lines = [send.destination, *(f"{name}:{value}" for name, value in headers.items())]
        if max(len(line.encode()) for line in lines) > (most := self._settings.max_header_bytes):
            detail = f"A destination or a header may have {most} bytes at most"
            raise Fault("header-too-large", detail, limit="max-header-bytes")
        return send

    def _refusal(self, fault: Fault) -> HttpResponse:
        if fault.limit:
            self._metrics.limits[fault.limit] += 1
        response = plain(_STATUSES.get(fault.code, 503 if fault.limit else 400), f"{fault.code}: {fault}")
        if response.status == 401:
            response.headers["WWW-Authenticate"] = "Bearer"
        return response


def _destination(path: str) -> str:
    segments = [unquote(each, errors="strict") for each in path.removeprefix(PUBLISH).split("/")]
    if segments[0] == "user" and segments[1:]:  # a slash in the name must not end it
        segments[1] = escape_name(segments[1])
    return "/" + "/".join(segments)
