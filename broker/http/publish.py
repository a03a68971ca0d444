"""POST /publish/…: a SEND for programs that have no STOMP client."""

from urllib.parse import unquote

from broker.access.names import escape_name
from broker.connection.connections import Connections
from broker.destinations.publishing import Publisher, ReadBody, make_send
from broker.destinations.queues.headers import HEADER_RULES
from broker.http.exchange import HttpRequest, HttpResponse, no_content
from broker.stomp.actions import Send
from broker.stomp.frames import Fault
from broker.transport.addresses import Address

# Ignoring one of these would change a delivery in silence. But HTTP has its own `priority` and `expires`.
_RULED = {name for rule in HEADER_RULES["SEND"] for name in rule.names} - {"priority", "expires"}
_FROM_HTTP = ["content-type", "user-id", *sorted(_RULED)]


async def publish(
    connections: Connections, request: HttpRequest, address: Address, read_body: ReadBody
) -> HttpResponse:
    identity = await connections.authenticator.identify_request(request.headers, address)
    send = _send_in(request, connections.settings.max_header_bytes)
    await Publisher(identity, address.name).send(connections.table, send, read_body)
    return no_content()


def _send_in(request: HttpRequest, longest_line: int) -> Send:
    """The path is the destination, and the query holds the STOMP headers."""
    headers = {name: value for name in _FROM_HTTP if (value := request.header(name.lower()))} | request.query
    headers.pop("access_token", None)
    try:
        send = make_send(_destination(request.path), headers, b"")
    except ValueError as error:
        raise Fault("bad-header", f"Cannot publish this: {error}.") from None
    lines = [send.destination, *(f"{name}:{value}" for name, value in headers.items())]
    if max(len(line.encode()) for line in lines) > longest_line:
        detail = f"A destination or a header may have {longest_line} bytes at most"
        raise Fault("header-too-large", detail, limit="max-header-bytes")
    return send


def _destination(path: str) -> str:
    segments = [unquote(each, errors="strict") for each in path.split("/")[2:]]
    if segments[0] == "user" and segments[1:]:  # a slash in the name must not end it
        segments[1] = escape_name(segments[1])
    return "/" + "/".join(segments)
