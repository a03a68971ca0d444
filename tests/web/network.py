"""One device's network: a proxy on loopback that can be cut, slowed down, or made to lose the answers."""

import socket
import threading
import time
from contextlib import suppress

from tests.support.waiting import until


def let_the_seat_drop(broker, other):
    """Move the broker's clock past the drop delay, once it has seen the connection end."""

    def has_dropped():
        broker.advance(4)
        return not all(member["connected"] for member in other.state()["members"])

    until(has_dropped)


class Network:
    """`delay` is the seconds that data takes in each direction."""

    def __init__(self, broker_port=None):
        self._requests_pass = threading.Event()
        self._answers_pass = threading.Event()
        self._sockets = set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.lead_to(broker_port)
        threading.Thread(target=self._accept, daemon=True).start()

    def lead_to(self, broker_port):
        """Start as a sound network to this broker."""
        self._broker_port = broker_port
        self.delay = 0
        self.has_failed = False
        self.restore()

    def stall(self):
        """Hold all data back, as in a tunnel. Neither end is told."""
        self._requests_pass.clear()
        self.hold_answers()

    def hold_answers(self):
        self.has_failed = True
        self._answers_pass.clear()

    def break_connections(self):
        """End the present connections, and lose what was held back."""
        self.has_failed = True
        for end in list(self._sockets):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def cut(self):
        """Both ends see the connection go, and new ones get nowhere."""
        self.stall()
        self.break_connections()

    def restore(self):
        self._requests_pass.set()
        self._answers_pass.set()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self.break_connections()
        self.restore()
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                device, _ = self._listener.accept()
                self._sockets.add(device)
                threading.Thread(target=self._connect, args=[device], daemon=True).start()

    def _connect(self, device):
        with device, socket.socket() as broker:
            self._sockets.add(broker)
            if broker.connect_ex(("127.0.0.1", self._broker_port)) == 0:
                answers = threading.Thread(
                    target=self._carry, args=(broker, device, self._answers_pass), daemon=True
                )
                answers.start()
                self._carry(device, broker, self._requests_pass)
                answers.join()
            self._sockets -= {device, broker}

    def _carry(self, source, target, passes):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := source.recv(65_536)) and passes.wait():
                time.sleep(self.delay)
                target.sendall(data)
        passes.wait()
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
