"""A token's end, its renewal, and keys that a provider rotates."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from broker.access import jwts
from broker.connection import client_connection
from tests.broker.access.test_access import SECRET, refusal, signed
from tests.support.players import Player
from tests.support.waiting import until

REFRESH = {"destination": "/app/refresh-token"}


def renew(wire, **claims):
    assert wire.ask("SEND", REFRESH, json.dumps({"token": signed(**claims)})) == []


@pytest.mark.turtleship(jwt_secret=SECRET)
class TestRenewal:
    def test_a_connection_ends_with_its_token_unless_renewed_and_its_seat_waits(self, dial, monkeypatch):
        ends_at = int(time.time()) + 600
        ann, bo = (
            Player(dial(), name, {"passcode": signed(sub=name, exp=ends_at)}) for name in ("ann", "bo")
        )
        bo.join(ann.create()["entryCode"])
        ann.news(), bo.news()
        # Only the connections' clock runs ahead, so that a slow machine cannot be late with a renewal.
        ahead = ends_at - time.time() - 0.2
        monkeypatch.setattr(client_connection, "time", lambda: time.time() + ahead)
        renew(bo.wire, sub="bo", exp=ends_at + 600)
        ann.wire.send("SEND", REFRESH, json.dumps({"token": signed(exp=ends_at)}))
        assert ann.wire.fault().headers["message"] == "token-expired"
        assert bo.next_step()[0] == ["PLAYER_DISCONNECTED"]
        assert bo.state()
        assert Player(dial(), "ann", {"passcode": signed()}).resume(ann.token)["entryCode"] == ann.code

    def test_the_new_token_decides_which_subscriptions_go_on(self, turtleship_broker, dial):
        wire = dial().connect({"passcode": signed(stomp={"subscribe": ["/topic/*", "/queue/a"]})})
        names = ["/topic/kept", "/topic/lost", "/queue/a"]
        for name in (*names, "/user/inbox"):
            wire.subscribe(name)
        renew(wire, stomp={"subscribe": ["/topic/kept", "/topic/new"]})
        wire.subscribe("/topic/new")
        for name in (*names, "/topic/new", "/user/ann/inbox"):
            turtleship_broker.publish(name, "")
        assert [each.headers["destination"] for each in wire.drain()] == [
            names[0],
            "/topic/new",
            "/user/inbox",
        ]

    def test_a_durable_subscription_cannot_be_read_once_its_grant_is_withdrawn(self, turtleship_broker, dial):
        durable, name = {"durable": "true", "x-queue-name": "n"}, "/subscription/ann//n/topic/a"
        granted, withdrawn = (signed(stomp={"subscribe": [each, "/queue/**"]}) for each in ("/topic/a", "/b"))
        wire = dial().connect({"passcode": granted})
        wire.subscribe("/topic/a", ack="client", **durable)
        turtleship_broker.publish("/topic/a", "unacknowledged")
        assert wire.frame().body == b"unacknowledged"
        assert wire.ask("SEND", REFRESH, json.dumps({"token": withdrawn})) == []
        turtleship_broker.publish("/topic/a", "later")
        assert wire.drain() == []
        for destination, headers, code in [
            ("/topic/a", durable, "not-allowed"),
            ("/topic/*", durable, "not-allowed"),
            (name, {"browser": "true"}, "admin-only"),
            (f"/queue/{name}", {}, "bad-destination"),
            ("/queue/DLQ", {}, "not-allowed"),
        ]:
            wire = dial().connect({"passcode": withdrawn})
            wire.send("SUBSCRIBE", {"id": "s", "destination": destination} | headers)
            assert wire.frame().headers["message"] == code
        wire = dial().connect({"passcode": granted})
        wire.send("SUBSCRIBE", {"id": "s", "destination": "/topic/a"} | durable)
        assert [wire.frame().body for _ in range(2)] == [b"unacknowledged", b"later"]

    def test_an_open_transaction_does_not_keep_a_grant(self, dial):
        wire = dial().connect({"passcode": signed(stomp={"send": ["/queue/a"]})})
        wire.send("BEGIN", {"transaction": "t"})
        wire.send("SEND", {"destination": "/queue/a", "transaction": "t"})
        renew(wire)
        wire.send("COMMIT", {"transaction": "t"})
        assert wire.fault().headers["message"] == "not-allowed"

    def test_a_bad_renewal_is_refused_with_its_cause(self, dial):
        causes = {signed(sub="bo"): "another `sub`", signed(exp=1): "expired", "x": "segments", 7: "`str`"}
        bodies = {json.dumps({"token": token}): cause for token, cause in causes.items()}
        for body, cause in (bodies | {signed(): "body", b"\xff": "body", "[" * 9_000: "body"}).items():
            wire = dial().connect({"passcode": signed()})
            wire.send("SEND", REFRESH, body)
            error = wire.fault()
            assert (error.headers["message"], cause in error.body.decode()) == ("token-refused", True)


def test_a_connection_with_no_token_has_none_to_renew(dial):
    wire = dial().connect({"login": "ann"})
    wire.send("SEND", REFRESH, json.dumps({"token": signed()}))
    assert b"no JWT" in wire.fault().body


class Provider(HTTPServer):
    """A key server. `published` names the keys in its set; None is an outage."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), KeySetPage)
        self.keys = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("old", "new")}
        self.published, self.fetches = ["old"], 0
        self.may_answer = threading.Event()
        self.may_answer.set()

    def login(self, name, key_id=None):
        return {"passcode": jwt.encode({"sub": "ann"}, self.keys[name], "ES256", {"kid": key_id or name})}


class KeySetPage(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, to_jwk = self.server, jwt.algorithms.ECAlgorithm.to_jwk
        provider.fetches += 1
        provider.may_answer.wait()
        if provider.published is None:
            return self.send_error(503)
        found = [
            to_jwk(provider.keys[each].public_key(), True) | {"kid": each} for each in provider.published
        ]
        self.send_response(200)
        self.end_headers()
        return self.wfile.write(json.dumps({"keys": found}).encode())

    def log_message(self, *_):
        pass


class TestWithAKeySet:
    @pytest.fixture
    def provider(self):
        with Provider() as server:
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            yield server
            server.may_answer.set()
            server.shutdown()

    @pytest.fixture
    def turtleship_settings(self, provider):
        return {"jwks_url": f"http://127.0.0.1:{provider.server_port}/keys", "admin_token": "t"}

    def test_a_new_key_is_fetched_and_a_withdrawn_one_stops_working(self, dial, provider):
        assert dial().connect(provider.login("old")) and dial().connect(provider.login("old"))
        provider.published = ["new"]
        assert dial().connect(provider.login("new"))
        assert provider.fetches == 2
        for forged in (provider.login("old"), provider.login("old", "new"), {"passcode": signed()}):
            assert refusal(dial(), forged).headers["message"] == "token-refused"

    def test_unknown_keys_cause_few_fetches(self, dial, provider, monkeypatch):
        monkeypatch.setattr(jwts, "monotonic", lambda: 1.0)
        for number in range(10):
            assert refusal(dial(), provider.login("new", str(number))).headers["message"] == "token-refused"
        assert provider.fetches == jwts.FETCH_BURST

    def test_a_slow_provider_holds_up_only_those_who_need_it_and_they_share_a_fetch(self, dial, provider):
        provider.may_answer.clear()
        waiting = [dial() for _ in range(3)]
        for wire in waiting:
            wire.send("CONNECT", provider.login("old"))
        until(lambda: provider.fetches)
        assert dial().connect({"admin-token": "t"}).drain() == []
        provider.may_answer.set()
        assert [wire.frame().command for wire in waiting] == ["CONNECTED"] * 3
        assert provider.fetches == 1

    def test_in_an_outage_known_keys_work_and_others_are_told_to_wait(self, dial, provider, monkeypatch):
        monkeypatch.setattr(jwts, "FRESH_SECONDS", 0)
        assert dial().connect(provider.login("old"))
        provider.published = None
        assert dial().connect(provider.login("old"))
        assert provider.fetches == 2
        provider.shutdown()
        provider.server_close()
        assert refusal(dial(), provider.login("new")).headers["message"] == "keys-unavailable"
