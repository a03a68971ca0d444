"""docs/back-end.md, run as it is written but for the port."""

import os
import subprocess
import sys

import pytest

from tests.broker.access.test_access import SECRET, signed
from tests.support import needs
from tests.support.manual import page, snippets

pytestmark = pytest.mark.turtleship(jwt_secret=SECRET)

_, (_, PROGRAM), (_, CURL) = snippets(page("back-end.md"))


def output_of(broker, command, code, **variables):
    code = code.replace("8080", str(broker.port))
    return subprocess.check_output([*command, code], env=os.environ | variables, text=True)


def test_the_program_prints_what_its_comments_say(turtleship_broker):
    printed = output_of(turtleship_broker, [sys.executable, "-c"], PROGRAM, TURTLESHIP_JWT_SECRET=SECRET)
    chat, sender, refusal = printed.splitlines()
    assert (chat, sender) == ("Hello", "ann")
    assert '"stomp": {"subscribe": ["/topic/room.7"]}' in refusal


def test_curl_publishes_to_the_room(turtleship_broker, dial):
    needs.program("curl")
    token = signed(stomp={"send": ["/topic/room.7"], "subscribe": ["/topic/room.7"]})
    wire = dial().connect({"passcode": token})
    wire.subscribe("/topic/room.7")
    assert output_of(turtleship_broker, ["sh", "-c"], CURL, TOKEN=token, no_proxy="127.0.0.1") == ""
    (message,) = wire.drain()
    assert (message.body, message.headers["mood"]) == (b"Hello", "fine")
