"""One HTTP/1.1 request and its response, with no I/O: h11, behind limits that bound its work."""

import re
from email.utils import formatdate
from http import HTTPStatus
from urllib.parse import parse_qsl, urlsplit

import h11
import msgspec
from msgspec import Struct

from broker.stomp.frames import Fault

MOST_HEAD_BYTES = 65_536
MOST_HEAD_LINES = 200
MOST_QUERY_FIELDS = 100
MOST_TRAILER_BYTES = 1_024  # or of a chunk's first line. A head is not held to this, since it arrives whole

# By a Fault's limit, or else its code. Any other is the request's mistake or, with a limit, a full broker.
_STATUSES = {
    401: ["token-refused", "login-refused"],
    403: ["not-allowed", "admin-only", "allow-origin"],
    404: ["bad-destination"],
    408: ["connect-seconds"],
    413: ["max-frame-bytes"],
    429: ["max-wrong-logins", "max-address-connections"],
    431: ["header-too-large", "max-header-bytes"],
    503: ["keys-unavailable", "store-unavailable", "broker-stopping"],
}

_HEAD_END = re.compile(rb"\n\r?\n")
# h11 refuses these too, but after a long run of spaces it takes seconds to do so.
_FORBIDDEN = re.compile(rb"[\0\v\f]|\r[^\n]")


class HttpRequest(Struct):
    """A request's head. Header names are in lower case, and a repeated header's values are joined."""

    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    from_proxy: bool  # whether a trusted proxy sent it

    def header(self, name: str) -> str:
        return self.headers.get(name, "")

    @property
    def is_forwarded(self) -> bool:
        """By any proxy, trusted or not."""
        return any(name.startswith(("forwarded", "x-forwarded-", "x-real-ip")) for name in self.headers)

    def proxy_header(self, name: str) -> str:
        """What a trusted proxy says that the client asked for."""
        return self.header(name).partition(",")[0].strip() if self.from_proxy else ""


class HttpResponse(Struct):
    """A response, without the headers that the connection adds."""

    status: int
    body: bytes
    headers: dict[str, str]


def reply(status: int, body: bytes, media_type: str, *, caching: str = "no-store") -> HttpResponse:
    headers = {"Content-Type": media_type, "Cache-Control": caching, "X-Content-Type-Options": "nosniff"}
    return HttpResponse(status, body, headers)


def no_content() -> HttpResponse:
    return HttpResponse(204, b"", {"Cache-Control": "no-store"})


def plain(status: int, text: str) -> HttpResponse:
    return reply(status, f"{text}\n".encode(), "text/plain; charset=utf-8")


def json(document: object, status: int = 200) -> HttpResponse:
    return reply(status, msgspec.json.encode(document), "application/json")


def refusal(fault: Fault) -> HttpResponse:
    listed = (status for status, names in _STATUSES.items() if (fault.limit or fault.code) in names)
    response = plain(next(listed, 503 if fault.limit else 400), str(fault))
    if response.status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


class HttpExchange:
    """Reads one request, and writes its response."""

    def __init__(self, most_body_bytes: int) -> None:
        self._most_body_bytes = most_body_bytes
        self._http = h11.Connection(h11.SERVER, MOST_TRAILER_BYTES)
        self.request = HttpRequest("", "", {}, {}, from_proxy=False)
        self._searched = 0  # how much of the input is known to hold no whole head
        self.body = bytearray()
        self.is_read = False  # to the end of its body

    @property
    def keeps_alive(self) -> bool:
        """After the response: whether another request may follow."""
        return self._http.our_state is h11.DONE

    def take_head(self, data: bytearray) -> bytes:
        """Cut the head from the start of the data. Returns nothing if more must come."""
        if data and not data[:1].isalpha():
            raise Fault("bad-request", "This port speaks plain HTTP and WebSocket.")
        end = _HEAD_END.search(data, max(0, self._searched - 2), MOST_HEAD_BYTES)
        if not end and len(data) >= MOST_HEAD_BYTES:
            raise Fault("header-too-large", f"A request may have at most {MOST_HEAD_BYTES} bytes of headers.")
        self._searched, head = len(data), bytes(data[: end.end() if end else 0])
        del data[: len(head)]
        return head

    def read(self, head: bytes, *, from_proxy: bool) -> HttpRequest:
        if head.count(b"\n") > MOST_HEAD_LINES:
            raise Fault("header-too-large", f"A request may have at most {MOST_HEAD_LINES} lines of headers.")
        if _FORBIDDEN.search(head):
            raise Fault("bad-request", "The request contains a control character.")
        try:
            self._http.receive_data(head)
            event = self._http.next_event()
            self.is_read = isinstance(self._http.next_event(), h11.EndOfMessage)
            assert isinstance(event, h11.Request)
            target = urlsplit(event.target.decode())
            query = dict(parse_qsl(target.query, max_num_fields=MOST_QUERY_FIELDS))
        except (h11.RemoteProtocolError, ValueError) as error:
            advice = f"This is not valid HTTP: {str(error)[:100]}. STOMP over TCP uses a separate port."
            raise Fault("bad-request", advice) from None
        headers: dict[str, str] = {}
        for raw_name, raw_value in event.headers:
            name, value = raw_name.decode(), raw_value.decode(errors="replace")
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
        self.request = HttpRequest(event.method.decode(), target.path or "/", query, headers, from_proxy)
        return self.request

    def ask_for_body(self) -> bytes:
        """What to write before the body is read: some clients wait for a go-ahead."""
        self._check_body_size(int(self.request.header("content-length") or 0))
        if not self._http.they_are_waiting_for_100_continue:
            return b""
        return self._http.send(h11.InformationalResponse(status_code=100, reason="Continue", headers=[]))

    def read_body(self, data: bytes) -> bytes:
        """Add to `body`. Returns what belongs to the next request. Empty data is the end of the input."""
        try:
            self._http.receive_data(data)
            while isinstance(event := self._http.next_event(), h11.Data):
                self.body += event.data
        except h11.RemoteProtocolError as error:
            raise Fault("bad-request", f"Cannot read the body: {str(error)[:100]}.") from None
        self._check_body_size(len(self.body))
        self.is_read = isinstance(event, h11.EndOfMessage)
        return self._http.trailing_data[0] if self.is_read else b""

    def write(self, response: HttpResponse, *, close: bool) -> list[bytes]:
        """The response's bytes. The body is not copied."""
        status, headers = response.status, response.headers | {"Date": formatdate(usegmt=True)}
        if status != HTTPStatus.NO_CONTENT:
            headers["Content-Length"] = str(len(response.body))
        if close or not self.is_read:
            headers["Connection"] = "close"
        events: list[h11.Event] = [
            h11.Response(status_code=status, reason=HTTPStatus(status).phrase, headers=[*headers.items()])
        ]
        if response.body and self.request.method != "HEAD":
            events.append(h11.Data(response.body))
        events.append(h11.EndOfMessage())
        return [part for event in events for part in self._http.send_with_data_passthrough(event) or ()]

    def _check_body_size(self, size: int) -> None:
        if size > (most := self._most_body_bytes):
            raise Fault("frame-too-large", f"A body may have {most} bytes at most", limit="max-frame-bytes")
