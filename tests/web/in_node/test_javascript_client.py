"""/turtleship.js in Node, fetched from the broker as docs/javascript-client.md says."""

import re
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import jwt
import pytest

from tests.interop import node
from tests.support.manual import page, snippets

CHECKS = Path(__file__).with_name("client_checks.mjs").read_text(encoding="utf-8")
SECRET = "a secret that is long enough for HS256"


@pytest.fixture
def run(broker, tmp_path):
    with build_opener(ProxyHandler({})).open(f"{broker.http_url}/turtleship.js") as response:
        (tmp_path / "turtleship.mjs").write_bytes(response.read())
    (tmp_path / "node_modules").symlink_to(node.HERE / "node_modules")

    def run(script, *arguments):
        (tmp_path / "script.mjs").write_text(script, encoding="utf-8")
        return node.output_of(node.node_command(tmp_path / "script.mjs", *arguments))

    return run


def test_the_manuals_example_prints_what_its_comments_say(run, broker):
    (example,) = (code for language, code in snippets(page("javascript-client.md")) if language == "js")
    printed = run(example.replace("http://127.0.0.1:8080", broker.http_url))
    assert printed.splitlines() == re.findall(r"; // (.*)", example)


@pytest.mark.turtleship(error_prefix=True)
@pytest.mark.parametrize(
    "check",
    ["retries", "lateResume", "order", "ahead", "rooms", "displaced", "movedWhileOffline", "mistakes"],
)
def test_the_client_passes(run, broker, check):
    run(CHECKS, check, broker.http_url)


@pytest.mark.turtleship(jwt_secret=SECRET)
def test_a_token_names_the_player_and_moves_their_seat(run, broker):
    run(CHECKS, "token", broker.url, jwt.encode({"sub": "미나"}, SECRET))


@pytest.mark.turtleship(jwt_secret=SECRET)
def test_a_token_function_keeps_a_connection_signed_in(run, broker):
    run(CHECKS, "renewal", broker.url, SECRET)
