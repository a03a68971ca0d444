"""Many people behind one address, and one among them who keeps guessing."""

import json

import pytest

from broker import Settings
from broker.access import authentication
from broker.stomp.frames import Fault
from game.service.room import limits
from tests.broker.access.test_access import SECRET, refusal, signed
from tests.support.pages import metrics
from tests.support.players import Player, Wire

DEFAULTS = {name: getattr(Settings(), name) for name in ("max_wrong_codes", "max_wrong_logins")}
pytestmark = pytest.mark.turtleship(trusted_proxy=["127.0.0.1"], **DEFAULTS)
LOGIN = {"login": "a", "passcode": "b"}


@pytest.fixture
def _no_waiting(monkeypatch):
    for module in (authentication, limits):
        monkeypatch.setattr(module, "SLOW_ANSWER_SECONDS", 0)


@pytest.mark.turtleship(login="a:b")
def test_three_hundred_phones_open_and_join_their_rooms_though_a_fifth_mistype(dial):
    def enter(wire, verb, **body):
        wire.send("SEND", {"destination": f"/app/{verb}-session"}, json.dumps({"name": "A"} | body))
        return wire.frame().json

    code = None
    for number in range(300):
        if mistypes := number % 5 == 1:
            assert refusal(dial("remote"), LOGIN | {"passcode": "x"}).headers["message"] == "login-refused"
        phone = dial("remote").connect(LOGIN)
        for topic in ("created", "joined"):
            phone.send("SUBSCRIBE", {"id": topic, "destination": f"/topic/session-{topic}"})
        if mistypes:
            assert enter(phone, "join", userId=number, entryCode="12345")["errorType"] == "INVALID_ENTRY_CODE"
        verb, body = ("join", {"entryCode": code}) if number % 4 else ("create", {})
        code = enter(phone, verb, userId=number, **body)["entryCode"]


def test_a_connection_that_keeps_guessing_codes_is_stopped_and_its_neighbour_is_not(turtleship_broker, dial):
    code = Player(dial()).create()["entryCode"]
    guesser = Player(dial("remote"), "eve")
    answers = [guesser.join("12345")["errorType"] for _ in range(220)]
    assert answers[:10] == ["INVALID_ENTRY_CODE"] * 10
    assert answers.count("INVALID_ENTRY_CODE") < 20  # one more is earned every six seconds
    assert "version" in Player(dial("remote"), "bo").join(code)
    turtleship_broker.advance(6)
    assert "version" in guesser.join(code)


@pytest.mark.usefixtures("_no_waiting")
@pytest.mark.turtleship(login="a:b", jwt_secret=SECRET[:31], admin_token="c", max_wrong_logins=3)
@pytest.mark.filterwarnings("ignore:The HMAC key")
def test_wrong_guesses_of_every_kind_count_against_their_address(turtleship_broker, dial):
    def login(key=SECRET[:31], **claims):
        return LOGIN | {"Authorization": f"Bearer {signed(key, **claims)}"}

    for no_guess in ({}, login(exp=1)) * 2:
        assert refusal(dial(), no_guess).headers["message"].endswith("-refused")
    for guess in (LOGIN | {"passcode": "x"}, {"admin-token": "x"}, login(SECRET)):
        assert refusal(dial(), guess).headers["message"].endswith("-refused")
    for right in (login(), {"admin-token": "c"}):
        assert refusal(dial(), right).headers["message"] == "too-many-logins"
    with Wire(turtleship_broker.url, additional_headers={"X-Forwarded-For": "203.0.113.6"}) as elsewhere:
        assert elsewhere.connect(login())
    counts = metrics(turtleship_broker)
    assert {counts["turtleship_wrong_logins_total", kind] for kind in ("passcode", "admin-token", "jwt")} == {
        1
    }


@pytest.mark.turtleship(jwt_secret=SECRET, max_wrong_logins=1)
def test_stale_tokens_lock_nobody_out_where_the_key_cannot_be_guessed(dial):
    for name in "abc":
        stale = {"passcode": signed(SECRET[::-1], sub=name)}
        assert refusal(dial("remote"), stale).headers["message"] == "token-refused"
    assert dial("remote").connect({"passcode": signed()})


def test_one_client_that_waits_for_its_answers_never_locks_its_address(monkeypatch):
    limit, now = authentication.GuessLimit(DEFAULTS["max_wrong_logins"]), 1.0
    monkeypatch.setattr(authentication, "monotonic", lambda: now)
    for _ in range(5_000):
        limit.check("here")
        now += limit.add("here")
    for _ in range(60):  # and the room may still mistype
        limit.check("here")
        limit.add("here")
    assert now > 5_000 / 200 * 60 - 60


def test_guesses_in_parallel_are_bounded(monkeypatch):
    limit = authentication.GuessLimit(per_minute=20)
    for now, tries in ((0, 20), (3.001, 1), (1000, 20)):
        monkeypatch.setattr(authentication, "monotonic", lambda now=now: now)
        for _ in range(tries):
            limit.check("here")
            limit.add("here")
        with pytest.raises(Fault, match="in 3 s"):
            limit.check("here")
