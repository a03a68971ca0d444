"""Each limit that the session service holds, just under and just over."""

import json

import pytest

from tests.game.core.sessions.scenes import TOKEN, answer
from tests.support.players import Player, Wire

BEHIND_PROXY = {"trusted_proxy": ["127.0.0.1"]}


def from_address(url, address):
    """A player whom the broker, trusting loopback as its proxy, counts under this address."""
    return Player(Wire(url, additional_headers={"X-Forwarded-For": address}))


def assert_over(refusal, code, limit):
    assert refusal["errorType"] == code
    assert f"(limit: {limit})" in refusal["message"]


@pytest.mark.turtleship(max_sessions=3)
def test_at_the_most_sessions_the_oldest_finished_one_makes_room(broker, url, ann):
    hosts = [Player(url) for _ in range(3)]
    for host in hosts:
        host.create()
    assert_over(ann.create(), "SESSION_CREATION_FAILED", "max-sessions")
    hosts[1].do("delete")
    broker.advance(1)
    hosts[0].do("delete")
    assert ann.create()["version"] == 1
    assert hosts[1].refused("get-state") == "SESSION_NOT_FOUND"
    assert [hosts[0].state()["status"], hosts[2].state()["status"]] == ["finished", "pending"]


def test_a_connection_holds_a_hundred_seats_in_unfinished_sessions(url, ann):
    host = Player(url, "bob")
    host.create()
    for _ in range(99):
        assert "version" in answer(ann, "create-session", {"userId": "ann", "name": "Ann"})
    ann.create()
    assert_over(ann.create(), "SESSION_CREATION_FAILED", "max-seats")
    assert_over(ann.join(host.code), "RATE_LIMIT_EXCEEDED", "max-seats")
    assert_over(ann.resume(host.token), "RATE_LIMIT_EXCEEDED", "max-seats")
    assert (host.news(), ann.resume(ann.token)["version"]) == ([], 1)
    ann.do("delete")
    assert ann.join(host.code)["version"] == 2


@pytest.mark.turtleship(max_seats=2)
def test_seats_in_one_session_each_count_until_left(ann):
    ann.join(ann.create()["entryCode"], userId="bob")
    assert_over(ann.join(ann.code, userId="cho"), "RATE_LIMIT_EXCEEDED", "max-seats")
    ann.do("leave", userId="bob")
    assert "version" in ann.join(ann.code, userId="cho")


@pytest.mark.turtleship(max_wrong_codes=2, **BEHIND_PROXY)
def test_too_many_wrong_codes_stop_an_addresss_joins_for_the_rest_of_the_minute(broker, url, ann):
    code = ann.create()["entryCode"]
    guesser, twin = (from_address(url, "203.0.113.1") for _ in range(2))
    assert guesser.join("123456")["errorType"] == "INVALID_ENTRY_CODE"
    assert "version" in twin.join(code, userId="bob")
    assert guesser.join("123456")["errorType"] == "INVALID_ENTRY_CODE"
    broker.advance(59.999)
    for guess in ("123456", code):
        assert_over(twin.join(guess, userId="cho"), "RATE_LIMIT_EXCEEDED", "max-wrong-codes")
    assert "version" in from_address(url, "203.0.113.2").join(code, userId="dee")
    assert "version" in guesser.resume(twin.token)
    broker.advance(0.001)
    assert "version" in twin.join(code, userId="cho")


@pytest.mark.turtleship(max_new_sessions=6, **BEHIND_PROXY)
def test_an_address_but_loopback_opens_only_so_many_sessions_a_minute(broker, url, ann):
    far = from_address(url, "203.0.113.1")
    for player, count in [(far, 6), (ann, 7)]:
        for _ in range(count):
            assert "version" in answer(player, "create-session", {"userId": "ann", "name": "Ann"})
    broker.advance(59.999)
    assert_over(far.create(), "RATE_LIMIT_EXCEEDED", "max-new-sessions")
    assert "version" in from_address(url, "203.0.113.2").create()
    broker.advance(0.001)
    assert "version" in far.create()


@pytest.mark.turtleship(max_sessions=1, max_new_sessions=3, **BEHIND_PROXY)
def test_a_new_session_counts_once_though_it_had_to_evict_another(url):
    far = from_address(url, "203.0.113.1")
    for _ in range(3):
        assert "version" in far.create()
        far.do("delete")
    assert_over(far.create(), "RATE_LIMIT_EXCEEDED", "max-new-sessions")


@pytest.mark.parametrize(
    ("field", "longest"),
    [("name", 64), ("userId", 128), ("profileImageUrl", 1024), ("forfeit", 200), ("resumeToken", 512)],
)
def test_text_is_measured_in_characters(ann, field, longest):
    def create(text):
        return ann.create(options={field: text}) if field == "forfeit" else ann.create(**{field: text})

    assert "🐢" * longest in json.dumps(create("🐢" * longest), ensure_ascii=False)
    refusal = create("a" * (longest + 1))
    assert refusal["errorType"] == "INVALID_REQUEST"
    assert field in refusal["message"] and str(longest) in refusal["message"]


def test_a_token_of_ones_own_has_at_least_22_characters(ann):
    assert ann.create(resumeToken=TOKEN[:21])["errorType"] == "INVALID_REQUEST"
    assert ann.create(resumeToken=TOKEN[:22])["version"] == 1


@pytest.mark.parametrize("path", ["create-session", "get-state", "session/{}/get-state"])
def test_a_body_has_16_kib_and_16_levels_at_most(ann, path):
    session_id = ann.create()["sessionId"]

    def ask(size=0, depth=2):
        extra = "[" * (depth - 1) + '"[{[{"' + "]" * (depth - 1)
        body = f'{{"userId":"ann","name":"Ann","sessionId":"{session_id}","extra":{extra}}}'
        return answer(ann, path.format(session_id), body.ljust(size).encode())

    assert "version" in ask(size=16_384, depth=16)
    assert_over(ask(size=16_385), "INVALID_REQUEST", "max-command-bytes")
    assert_over(ask(depth=17), "INVALID_REQUEST", "max-command-depth")


@pytest.mark.turtleship(max_command_bytes=0, max_command_depth=0)
def test_with_those_limits_off_endless_nesting_is_still_only_refused(ann):
    refusal = answer(ann, "create-session", b'{"a":' + b"[" * 500_000)
    assert (refusal["errorType"], "depth" in refusal["message"]) == ("INVALID_REQUEST", True)
