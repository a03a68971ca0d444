"""One HTTP/1.1 request and its response, with no I/O: h11, behind limits that bound its work."""

import re
from email.utils import formatdate
from http import HTTPStatus
from urllib.parse import parse_qsl, urlsplit

import h11

from broker.http.messages import HttpRequest, HttpResponse

MOST_HEAD_BYTES = 65_536
MOST_HEAD_LINES = 200
MOST_QUERY_FIELDS = 100
MOST_TRAILER_BYTES = 1_024  # or of a chunk's first line. A head is not held to this, since it arrives whole

_HEAD_END = re.compile(rb"\n\r?\n")
# h11 refuses these too, but after a long run of spaces it takes seconds to do so.
_FORBIDDEN = re.compile(rb"[\0\v\f]|\r[^\n]")


class BadRequest(Exception):
    """A request that cannot be served. Its connection is closed after the response."""

    def __init__(self, status: int, advice: str) -> None:
        super().__init__(advice)
        self.status = status


def head_size(data: bytearray, searched: int = 0) -> int:
    """The size of the head that starts the data, or 0 if more must come. `searched` bytes hold no end."""
    if data and not data[:1].isalpha():
        raise BadRequest(400, "This port speaks plain HTTP and WebSocket.")
    if end := _HEAD_END.search(data, max(0, searched - 2), MOST_HEAD_BYTES):
        return end.end()
    if len(data) >= MOST_HEAD_BYTES:
        raise BadRequest(431, f"A request may have at most {MOST_HEAD_BYTES} bytes of headers.")
    return 0


def check_body_size(size: int, most: int) -> None:
    if size > most:
        raise BadRequest(413, f"A body may have {most} bytes at most (limit: max-frame-bytes).")


class HttpExchange:
    """Reads one request, and writes its response."""

    def __init__(self) -> None:
        self._http = h11.Connection(h11.SERVER, MOST_TRAILER_BYTES)
        self._method = ""
        self.body = bytearray()
        self.is_read = False  # to the end of its body

    @property
    def keeps_alive(self) -> bool:
        """After the response: whether another request may follow."""
        return self._http.our_state is h11.DONE

    def read(self, head: bytes, *, from_proxy: bool) -> HttpRequest:
        if head.count(b"\n") > MOST_HEAD_LINES:
            raise BadRequest(431, f"A request may have at most {MOST_HEAD_LINES} lines of headers.")
        if _FORBIDDEN.search(head):
            raise BadRequest(400, "The request contains a control character.")
        try:
            self._http.receive_data(head)
            event = self._http.next_event()
            self.is_read = isinstance(self._http.next_event(), h11.EndOfMessage)
            assert isinstance(event, h11.Request)
            target = urlsplit(event.target.decode())
            query = dict(parse_qsl(target.query, max_num_fields=MOST_QUERY_FIELDS))
        except (h11.RemoteProtocolError, ValueError) as error:
            advice = f"This is not valid HTTP: {str(error)[:100]}. STOMP over TCP uses a separate port."
            raise BadRequest(400, advice) from None
        self._method = event.method.decode()
        headers: dict[str, str] = {}
        for raw_name, raw_value in event.headers:
            name, value = raw_name.decode(), raw_value.decode("latin-1")
            headers[name] = f"{headers[name]}, {value}" if name in headers else value
        return HttpRequest(self._method, target.path or "/", query, headers, from_proxy)

    def ask_for_body(self) -> bytes:
        """What to write before the body is read: some clients wait for a go-ahead."""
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
            raise BadRequest(400, f"Cannot read the body: {str(error)[:100]}.") from None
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
        if response.body and self._method != "HEAD":
            events.append(h11.Data(response.body))
        events.append(h11.EndOfMessage())
        return [part for event in events for part in self._http.send_with_data_passthrough(event) or ()]
