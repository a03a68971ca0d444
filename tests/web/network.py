"""One device's network: a proxy on loopback that can be cut, slowed down, or made to lose the answers."""

import socket
import threading
import time
from contextlib import suppress


class Network:
    """`delay` is the seconds that data takes in each direction."""

    def __init__(self, broker_port):
        self.delay = 0
        self._broker_port = broker_port
        self._requests_pass = threading.Event()
        self._answers_pass = threading.Event()
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.restore()
        threading.Thread(target=self._accept, daemon=True).start()

    def stall(self):
        """Hold all data back, as in a tunnel. Neither end is told."""
        self._requests_pass.clear()
        self._answers_pass.clear()

    def hold_answers(self):
        self._answers_pass.clear()

    def break_connections(self):
        """End the present connections, and lose what was held back."""
        for end in self._sockets:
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
        for end in (self._listener, *self._sockets):
            end.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                device, _ = self._listener.accept()
                self._sockets.append(device)
                broker = socket.create_connection(("127.0.0.1", self._broker_port))
                self._sockets.append(broker)
                for way in ((device, broker, self._requests_pass), (broker, device, self._answers_pass)):
                    threading.Thread(target=self._carry, args=way, daemon=True).start()

    def _carry(self, source, target, passes):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (data := source.recv(65_536)) and passes.wait():
                time.sleep(self.delay)
                target.sendall(data)
        passes.wait()
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)
