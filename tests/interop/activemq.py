"""Debian's ActiveMQ on loopback, and a socket for its STOMP port."""

import re
import shutil
import socket
from contextlib import contextmanager
from pathlib import Path

from tests.bench import installation, servers
from tests.support.processes import free_port

HOME = Path("/usr/share/activemq")
CONFIGURATION = """<beans xmlns="http://www.springframework.org/schema/beans"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://www.springframework.org/schema/beans
    http://www.springframework.org/schema/beans/spring-beans-2.0.xsd
    http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <broker xmlns="http://activemq.apache.org/schema/core"
      useJmx="false" schedulerSupport="true" dataDirectory="{folder}">
    <transportConnectors><transportConnector uri="stomp://127.0.0.1:{port}"/></transportConnectors>
  </broker>
</beans>"""


def describe_activemq():
    if not (HOME.exists() and shutil.which("java")):
        raise installation.Missing("ActiveMQ", "apt-get install activemq")
    return f"ActiveMQ {installation.version_of('dpkg-query', '--show', 'activemq')}"


@contextmanager
def activemq(folder):
    port, file = free_port(), folder / "activemq.xml"
    file.write_text(CONFIGURATION.format(folder=folder / "activemq", port=port))
    places = f"-Dactivemq.home={HOME}", f"-Dactivemq.base={folder}"
    command = ["java", *places, "-jar", HOME / "bin" / "activemq.jar", "start", f"xbean:file:{file}"]
    with servers.serving(command, port, folder) as server:
        yield server


class FrameSocket:
    """A TCP socket that, like a WebSocket, gives one frame at a time."""

    def __init__(self, port):
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._buffer = b""
        self.send, self.close = self._socket.sendall, self._socket.close

    def recv(self, patience, decode):
        self._socket.settimeout(patience)
        while (end := self._end_of_frame()) < 0:
            if not (data := self._socket.recv(65_536)):
                raise ConnectionError("closed")
            self._buffer += data
        frame, self._buffer = self._buffer[: end + 1], self._buffer[end + 1 :]
        return frame

    def _end_of_frame(self):
        self._buffer = self._buffer.lstrip(b"\n")
        head = self._buffer.partition(b"\n\n")[0]
        length = re.search(rb"\ncontent-length:(\d+)", head)
        return self._buffer.find(b"\0", len(head) + 2 + (int(length[1]) if length else 0))
