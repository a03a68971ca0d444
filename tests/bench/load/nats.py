"""NATS's own text protocol over WebSocket, so that the topic workloads can load it too."""

from tests.bench.load.ledger import RunFailed
from tests.bench.load.wire import BINARY, Wire, packet


def subject(topic):
    return topic.strip("/").replace("/", ".")


class NatsWire(Wire):
    def __init__(self, on_failure):
        super().__init__(on_failure)
        self.text = b""  # NATS is a byte stream, which a WebSocket message may cut anywhere

    async def greet(self, port, _heart_beat_ms):
        await self.upgrade(port, "")
        await self.read(b"INFO")
        await self._ask('CONNECT {"verbose":false}\r\n')

    async def subscribe(self, *topics, receipts=True):
        await self._ask("".join(f"SUB {subject(each)} {next(self.subscription_ids)}\r\n" for each in topics))

    def publish(self, topic, body):
        self.write(packet(b"PUB %b %d\r\n%b\r\n" % (subject(topic).encode(), len(body), body), BINARY))

    async def _ask(self, commands):
        self.write(packet(f"{commands}PING\r\n".encode(), BINARY))
        await self.read(b"PONG")

    def _take_frames(self, payload):
        text, taken = self.text + payload, 0
        while (line_end := text.find(b"\r\n", taken)) >= 0:
            line, after = text[taken:line_end], line_end + 2
            if line.startswith(b"MSG "):
                body_end = after + int(line.rpartition(b" ")[2])
                if body_end + 2 > len(text):
                    break
                self.on_message(text[after:body_end])
                after = body_end + 2
            elif line == b"PING":
                self.write(packet(b"PONG\r\n", BINARY))
            elif line.startswith(b"-ERR"):
                raise RunFailed(line.decode())
            else:
                self._hold(line, b"")
            taken = after
        self.text = text[taken:]
