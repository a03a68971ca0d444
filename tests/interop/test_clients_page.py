"""docs/clients.md, run as it is written but for the ports."""

import json
import re
import shlex
import sys

import pytest

from tests.broker.destinations.queues.clients import QueueClient
from tests.interop.node import HERE, node_command, output_of
from tests.support.manual import page, snippets
from tests.support.players import Player
from tests.support.processes import BrokerProcess, free_port

PAGE = page("clients.md")
(_, START_THE_BROKER), *_SNIPPETS = snippets(PAGE)
PROGRAMS = dict(zip(re.findall(r"^## (.+)", PAGE, re.MULTILINE), _SNIPPETS, strict=True))


@pytest.fixture(scope="module")
def broker():
    tcp_port = str(free_port())
    python, dash_m, module, *flags = shlex.split(START_THE_BROKER.replace("61613", tcp_port))
    assert (python, dash_m) == ("python", "-m")
    with BrokerProcess(*flags, module=module) as process:
        process.ports = {"8080": str(process.port), "61613": tcp_port}
        yield process


def members_after(broker, language, code):
    """Run a snippet, and join by the code that it prints."""
    command = node_command("--input-type=module") if language == "js" else [sys.executable, "-"]
    printed = output_of(command, re.sub("8080|61613", lambda port: broker.ports[port[0]], code))
    return [member["name"] for member in Player(broker.url, "jun").join(printed.strip())["members"]]


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_snippet_prints_a_code_that_lets_a_friend_in(broker, name):
    assert members_after(broker, *PROGRAMS[name]) == ["Mina", "Jun"]


@pytest.mark.parametrize(
    ("name", "for_tcp", "for_websocket"),
    [
        ("stomp.py", "stomp.Connection(", "stomp.WSConnection("),
        ("stompman", '"")])', '"")], connection_class=WebSocketConnection)'),
    ],
)
def test_a_tcp_snippet_moves_to_websocket_as_the_page_says(broker, name, for_tcp, for_websocket):
    code = PROGRAMS[name][1].replace(for_tcp, for_websocket).replace("61613", "8080")
    code = f"from stompman.connection_ws import WebSocketConnection\n{code}"
    assert members_after(broker, "python", code) == ["Mina", "Jun"]


def test_the_table_names_every_client_and_the_pinned_versions_of_those_for_node():
    listed = dict(re.findall(r"^\| \[(.+?)\].*?\| ([\d.]+) \|", PAGE, re.MULTILINE))
    assert list(listed) == list(PROGRAMS)
    pinned = json.loads((HERE / "package.json").read_text())["devDependencies"]
    for name in listed.keys() & pinned.keys():
        assert pinned[name].startswith(listed[name]), name


def test_the_queue_pages_example_consumes_its_job_for_good(broker):
    ((_, code),) = snippets(page("queues.md"))
    assert (
        output_of([sys.executable, "-"], code.replace("61613", broker.ports["61613"])) == "resize cat.png\n"
    )
    assert QueueClient(broker, "/queue/jobs").subscribe().rest() == []
