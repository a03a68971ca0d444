"""docs/protocol.md stays true."""

import json
import re
from pathlib import Path

import broker
from game import ErrorType
from game.core.verbs import verbs_of
from game.plugins.catalog import installed_games
from game.service.room.entrance_bodies import ENTRANCES
from tests.support.manual import page, snippets
from tests.support.players import Wire, coin_table

PAGE = page("protocol.md")


def examples(wanted):
    return [code for language, code in snippets(PAGE) if language == wanted]


def test_the_first_session_gets_the_state_that_is_shown(url):
    create, follow = (frames.replace("^@", "\0") for frames in examples("stomp"))
    wire = Wire(url)
    wire.write(create)
    assert wire.frame().command == "CONNECTED"
    state = wire.frame().json
    random_fields = {name: state[name] for name in ("sessionId", "entryCode", "resumeToken")}
    assert state == json.loads(examples("json")[0]) | random_fields
    wire.write(follow.replace("{sessionId}", state["sessionId"]))
    del state["resumeToken"]
    assert wire.frame().json == state


def test_the_refusal_that_is_shown_is_a_real_one(url):
    _, joon = coin_table(url, "mina", "joon")
    assert joon.command("skip-turn") == [json.loads(examples("json")[1]) | {"sessionId": joon.session_id}]


def test_every_error_code_and_verb_has_its_row():
    game = installed_games(on_broken=print)["lee-soon-sin"]
    verbs = verbs_of(game).keys() - game.moves.keys()
    first_cells = " ".join(re.findall(r"^\| (`.+?`) \|", PAGE, re.MULTILINE))
    rows = set(re.findall(r"`([\w-]+)`", first_cells))
    assert rows >= {*ErrorType, *ENTRANCES, *verbs}


def test_every_stomp_error_is_listed():
    source = "".join(file.read_text(encoding="utf-8") for file in Path(broker.__file__).parent.rglob("*.py"))
    messages = set(re.findall(r'Fault\(\s*"([a-z-]+)"', source))
    unlisted = {message for message in messages if f"`{message}`" not in PAGE}
    assert unlisted == {"origin-refused", "bad-request", "broker-stopping"}  # only HTTP gives these
