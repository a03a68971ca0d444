"""A plain STOMP client for tests, which shares no code with the broker, and a player on top of it."""

import json
import socket
import ssl
from itertools import count
from typing import NamedTuple

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

PATIENCE = 15
_numbers = count(1)


class Frame(NamedTuple):
    command: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def pack(command, headers=None, body=b""):
    head = "".join(f"{name}:{value}\n" for name, value in (headers or {}).items())
    return f"{command}\n{head}\n".encode() + (body.encode() if isinstance(body, str) else body) + b"\0"


def unpack(raw):
    """The one frame in a message, with its headers still escaped."""
    head, _, rest = raw.partition(b"\n\n")
    command, *lines = head.decode().split("\n")
    headers = dict(line.split(":", 1) for line in reversed(lines))
    assert rest[int(headers["content-length"]) :] == b"\0", raw
    return Frame(command, headers, rest[:-1])


class Wire:
    """A WebSocket. `close_code` is set once the broker has closed it."""

    def __init__(self, url, **options):
        if "ssl" in options:
            # This client reads on a thread. A TLS 1.3 ticket that arrives during its first write can lose it.
            options["ssl"].maximum_version = ssl.TLSVersion.TLSv1_2
        self.socket = connect(
            url, max_size=None, max_queue=None, ping_interval=None, proxy=None, legacy=True, **options
        )
        self.close_code = None

    def write(self, data):
        self.socket.send(data)

    def read(self):
        """One message, or None at the close."""
        try:
            return self.socket.recv(PATIENCE, decode=False)
        except ConnectionClosed as closed:
            self.close_code = closed.rcvd.code if closed.rcvd else 1006
            return None

    def close(self):
        self.socket.close()

    def cut(self):
        """End the connection with no goodbye."""
        self.socket.socket.shutdown(socket.SHUT_RDWR)

    def send(self, command, headers=None, body=b""):
        self.write(pack(command, headers, body))

    def frame(self):
        """The next frame, or None at the close."""
        while (raw := self.read()) == b"\n":
            pass
        return raw and unpack(raw)

    def connect(self, headers=None):
        self.send("CONNECT", {"accept-version": "1.2"} | (headers or {}))
        self.connected = self.frame()
        assert self.connected.command == "CONNECTED", self.connected
        return self

    def ask(self, command, headers=None, body=b""):
        """Send a frame, and return all the frames that come before its receipt."""
        receipt = f"r{next(_numbers)}"
        self.send(command, (headers or {}) | {"receipt": receipt}, body)
        frames = []
        while (frame := self.frame()) and frame[:2] != (
            "RECEIPT",
            {"receipt-id": receipt, "content-length": "0"},
        ):
            frames.append(frame)
        assert frame, f"closed before the receipt, after {frames}"
        return frames

    def subscribe(self, destination, **headers):
        return self.ask("SUBSCRIBE", {"id": destination, "destination": destination} | headers)

    def drain(self):
        """Every frame that the broker has sent so far."""
        return self.ask("UNSUBSCRIBE", {"id": "nothing"})

    def fault(self):
        """The ERROR that must come next, and be the last frame."""
        error = self.frame()
        assert error and error.command == "ERROR", error
        assert self.frame() is None
        return error

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class TcpWire(Wire):
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self._stream = self.socket.makefile("rb")

    def write(self, data):
        self.socket.sendall(data)

    def read(self):
        head = self._stream.readline()
        if head in (b"", b"\n"):
            return head or None
        while not head.endswith(b"\n\n"):
            head += self._stream.readline()
        return head + self._stream.read(int(head.rpartition(b"content-length:")[2]) + 1)

    def close(self):
        self._stream.close()
        self.socket.close()


class SockJsWire(Wire):
    def __init__(self, url):
        super().__init__(f"{url}/000/session/websocket")
        assert super().read() == b"o"

    def write(self, data):
        self.socket.send(json.dumps([data.decode()]))

    def read(self):
        raw = super().read()
        if raw and raw.startswith(b"c"):
            self.farewell = json.loads(raw[1:])
            return super().read()
        return raw and json.loads(raw.removeprefix(b"a"))[0].encode()


class Player:
    """One connection, subscribed as a well-behaved client is. Methods return JSON bodies."""

    def __init__(self, url_or_wire, user_id="ann", connect_headers=None):
        self.wire = Wire(url_or_wire) if isinstance(url_or_wire, str) else url_or_wire
        self.user_id = user_id
        self.session_id = None
        self.wire.connect(connect_headers)
        for destination in ("/topic/session-created", "/topic/session-joined", "/user/queue/errors"):
            self.wire.subscribe(destination)

    def enter(self, verb, **body):
        """Send an entrance, and follow the session if it is accepted. Returns the state or the refusal."""
        identity = {"userId": self.user_id, "name": str(self.user_id).title()}
        answer = self.wire.ask("SEND", {"destination": f"/app/{verb}"}, json.dumps(identity | body))[-1].json
        if "resumeToken" in answer:
            self.token, self.code = answer["resumeToken"], answer["entryCode"]
            if self.session_id != answer["sessionId"]:
                self.watch(answer["sessionId"])
        return answer

    def create(self, **body):
        return self.enter("create-session", **body)

    def join(self, code, **body):
        return self.enter("join-session", entryCode=code, **body)

    def resume(self, token):
        return self.enter("resume-session", resumeToken=token)

    def watch(self, session_id):
        self.session_id = session_id
        self.wire.subscribe(f"/topic/session/{session_id}/errors")
        self.wire.subscribe(f"/topic/session/{session_id}")
        return self

    def command(self, verb, request_id=None, **body):
        """Send a command, and return all that arrives up to its receipt, earlier news included."""
        headers = {"destination": f"/app/session/{self.session_id}/{verb}"}
        headers |= {"request-id": request_id} if request_id else {}
        return [frame.json for frame in self.wire.ask("SEND", headers, json.dumps(body))]

    def do(self, verb, **body):
        """The state after a command that must be accepted."""
        answer = self.command(verb, **body)[-1]
        assert "version" in answer, answer
        return answer

    def refused(self, verb, **body):
        """The code of the refusal that a command must get."""
        answer = self.command(verb, **body)[-1]
        assert answer.get("kind") == "refusal", answer
        return answer["errorType"]

    def state(self):
        return self.do("get-state")

    def news(self):
        """All that has arrived and not been read."""
        return [frame.json for frame in self.wire.drain()]

    def next_step(self):
        """Wait for the next state. Returns the codes of the errors before it, and the state."""
        codes = []
        while "errorType" in (body := self.wire.frame().json):
            codes.append(body["errorType"])
        return codes, body

    def until(self, condition):
        """Read on to the first state that meets a condition."""
        while not condition(state := self.next_step()[1]):
            pass
        return state


def seat_table(url, *user_ids, **create_body):
    """Players in one waiting room, with nothing left to read. The first is president."""
    players = [Player(url, user_id) for user_id in user_ids]
    code = players[0].create(**create_body)["entryCode"]
    for player in players[1:]:
        player.join(code)
    return caught_up(players)


def coin_table(url, *user_ids, **options):
    """Players in a coin game at its first turn, in the order given."""
    return start_coin_game(seat_table(url, *user_ids, options=options))


def start_coin_game(players):
    """Take seated players to the first turn, with nothing left to read. The first is president."""
    players[0].do("start-game")
    for player in players:
        player.do("register-order")
    players[0].do("start-playing")
    return caught_up(players)


def caught_up(players):
    for player in players:
        player.news()
    return players
