import json
from copy import deepcopy

import jwt
import pytest
from msgspec import Struct

from broker import Settings
from broker.embedding.threaded import ThreadedBroker
from broker.http.asyncapi import describe, with_server
from broker.http.public_address import PublicAddress
from game import ErrorType, Game, Move, View
from game.plugins.catalog import installed_games
from tests.interop.asyncapi import channel_of, faults, fetch_document, official_verdicts
from tests.support.players import Player, Wire

SESSION = "/topic/session/any"


class TappedWire(Wire):
    """Notes each SEND and each MESSAGE as (destination, body)."""

    def __init__(self, url, notes):
        super().__init__(url)
        self.notes = notes

    def send(self, command, headers=None, body=b""):
        if command == "SEND":
            self.notes.append((headers["destination"], json.loads(body)))
        super().send(command, headers, body)

    def frame(self):
        frame = super().frame()
        if frame and frame.command == "MESSAGE":
            self.notes.append((frame.headers["destination"], frame.json))
        return frame


def play_coins(broker, ann, bob):
    bob.join(ann.create(options={"forfeit": "sing"}, profileImageUrl="ann.png")["entryCode"])
    ann.do("start-game")
    ann.do("register-order")
    ann.do("start-playing", force=True)
    ann.do("coin", coinType="first", state="tail")
    ann.refused("next-turn")
    ann.do("skip-turn")
    ann.do("pause")
    ann.do("unpause")
    broker.advance(600)
    ann.do("continue-lee-soon-sin")
    ann.do("delete")


def play_minesweeper(ann, bob):
    for player in (ann, bob):
        player.enter("quick-match", game="minesweeper")
    ann.do("flag", x=8, y=8)
    ann.refused("chord", x=4, y=4)
    bob.do("open", x=0, y=0)
    bob.do("leave")
    ann.until(lambda state: state["result"])


def play_2048(broker, ann):
    ann.join("123456")
    ann.create(game="2048")
    ann.resume(ann.token)
    ann.do("add-bot")
    ann.do("start-game")
    ann.command("move", direction="left")
    broker.advance(1)
    ann.state()
    ann.do("leave")


class Staged(Game[int]):
    """Names its stage and lists its moves."""

    state_type = int
    max_players = 3

    def setup(self, options):
        return 0

    def view(self, state, room):
        return View(board=state, private_boards={"ann": 1}, stage="night", moves={"ann": {}})


def use_a_room(ann, bob, cy):
    code = ann.create(game="staged", roomOptions={"listed": True, "graceSeconds": 30})["entryCode"]
    cy.wire.subscribe("/user/queue/sessions")
    for verb, body in ("list-sessions", {}), ("watch-session", {"entryCode": code}):
        cy.wire.ask("SEND", {"destination": f"/app/{verb}"}, json.dumps(body))
    for guest in bob, cy:
        guest.join(code)
    ann.wire.subscribe(f"/topic/session/{ann.session_id}/events")
    ann.command("say", text="hello")
    ann.command("get-chat")
    ann.do("set-options", roomOptions={"keepSeconds": 60})
    cy.wire.cut()
    ann.until(lambda state: state.get("graceRemainingMs"))
    ann.do("kick", targetId="cy")
    ann.do("make-president", targetId="bob")
    bob.do("start-game")
    bob.do("delete")
    ann.wire.subscribe("/user/queue/history")
    ann.command("get-history")
    ann.do("rematch")


def renew_a_token(notes):
    secret = "s" * 32
    token = jwt.encode({"sub": "ann"}, secret)
    with ThreadedBroker(Settings(port=0, jwt_secret=secret, log_level="warning")) as broker:
        ann = Player(TappedWire(broker.url, notes), "ann", {"passcode": token})
        ann.wire.ask("SEND", {"destination": "/app/refresh-token"}, json.dumps({"token": token}))


def games_with(**more):
    return installed_games(lambda _, error: pytest.fail(repr(error))) | more


@pytest.fixture(scope="module")
def broker():
    with ThreadedBroker(
        Settings(port=0, log_level="warning"), seed=1, games=games_with(staged=Staged())
    ) as broker:
        yield broker


@pytest.fixture(scope="module")
def document(broker):
    return fetch_document(broker)


@pytest.fixture(scope="module")
def traffic(broker):
    notes = []

    def players(*user_ids):
        return [Player(TappedWire(broker.url, notes), user_id) for user_id in user_ids]

    play_coins(broker, *players("ann", "bob"))
    play_minesweeper(*players("ann", "bob"))
    play_2048(broker, *players("ann"))
    use_a_room(*players("ann", "bob", "cy"))
    renew_a_token(notes)
    return notes


class Opaque:
    """msgspec has no schema for this."""


class Target(Struct):
    """Named as one of Minesweeper's is."""

    square: tuple[str, int]


class Awkward(Game[int]):
    state_type = int
    board_type = Opaque
    moves = {"move": Move(print, Target)}
    setup = view = print


@pytest.fixture(scope="module")
def with_an_awkward_game():
    games = {name: games_with()[name] for name in ("minesweeper", "2048")} | {"awkward": Awkward()}
    return json.loads(json.dumps(with_server(describe(games), PublicAddress(True, "127.0.0.1", ":8080", ""))))


def test_the_official_parser_accepts_the_document_and_not_a_broken_one(document, with_an_awkward_game):
    broken = deepcopy(with_an_awkward_game)
    del broken["components"]["schemas"]["PlayerDto"]
    *valid, invalid = official_verdicts(document, with_an_awkward_game, broken)
    assert valid == [{"version": "3.0.0", "errors": []}] * 2
    assert "PlayerDto" in invalid["errors"][0]


def within(schema):
    """Each dict in a piece of JSON."""
    if isinstance(schema, dict):
        yield schema
    for each in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from within(each)


def test_every_object_and_choice_has_a_name_of_its_own(document):
    types = [each for each in within(document) if "enum" in each or "properties" in each]
    assert [each for each in types if "title" not in each] == []
    schemas = document["components"]["schemas"]
    assert [each["title"] for each in schemas.values()] == list(schemas)


def test_the_error_codes_are_listed_and_a_new_one_still_fits(document, traffic):
    assert set(document["components"]["schemas"]["ErrorType"]["enum"]) == set(ErrorType)
    error = next(body for _, body in traffic if "errorType" in body)
    assert not faults(document, f"{SESSION}/errors", error | {"errorType": "FROM_A_LATER_RELEASE"})


def test_the_server_is_where_the_document_came_from(broker, document):
    server = document["servers"]["broker"]
    assert f"ws://{server['host']}{server['pathname']}" == broker.url


def test_real_frames_on_every_channel_fit_their_schemas(document, traffic):
    assert [(to, body) for to, body in traffic if faults(document, to, body)] == []
    assert {channel_of(document, to) for to, _ in traffic} == set(document["channels"])
    bodies = [body for _, body in traffic]
    assert {body["game"] for body in bodies if body.get("result")} >= {"lee-soon-sin", "minesweeper", "2048"}
    assert {body["kind"] for body in bodies if "errorType" in body} == {"refusal", "event"}


def test_the_schemas_name_every_field_of_a_real_frame(document, traffic):
    schemas = document["components"]["schemas"]
    for dto, telltale in (("GameStateDto", "version"), ("GameErrorDto", "errorType")):
        seen = {field for _, body in traffic if telltale in body for field in body}
        assert seen == set(schemas[dto]["properties"])


@pytest.mark.parametrize(
    ("game", "change", "fault"),
    [
        ("lee-soon-sin", {"firstCoinState": "edge"}, "$.firstCoinState"),
        ("lee-soon-sin", {"entryCode": 42}, "$.entryCode"),
        ("lee-soon-sin", {"players": [{"userId": "ann"}]}, "$.players[0]"),
        ("lee-soon-sin", {"game": "minesweeper"}, "$.board"),
        ("minesweeper", {"game": "2048"}, "$.board"),
        ("2048", {"game": "lee-soon-sin"}, "$.board"),
    ],
)
def test_a_spoilt_state_fails(document, traffic, game, change, fault):
    state = next(body for _, body in traffic if "version" in body and body["game"] == game)
    assert faults(document, SESSION, state | change) == {fault}


def test_a_spoilt_error_fails(document, traffic):
    error = next(body for _, body in traffic if "errorType" in body)
    assert faults(document, f"{SESSION}/errors", error | {"kind": "rumour"}) == {"$.kind"}


@pytest.mark.parametrize(
    ("path", "body", "fault"),
    [
        ("session/any/open", {"x": 1, "y": "one"}, "$.y"),
        ("session/any/move", {"direction": "sideways"}, "$.direction"),
        ("session/any/leave", {"userId": []}, "$.userId"),
        ("join-session", {"userId": "ann", "name": "Ann"}, "$"),
        ("create-session", {"userId": "ann", "name": "Ann", "options": {"forfeit": 1}}, "$.options.forfeit"),
    ],
)
def test_a_wrong_command_fails(document, path, body, fault):
    assert faults(document, f"/app/{path}", body) == {fault}


def test_two_games_can_share_a_verb_or_the_name_of_a_type(with_an_awkward_game):
    def faults_of(verb, **body):
        return faults(with_an_awkward_game, f"/app/session/any/{verb}", body)

    assert not faults_of("move", square=["e", 4])
    assert not faults_of("move", direction="up")
    assert faults_of("move", square=[4, "e"])
    assert not faults_of("open", x=1, y=1)
