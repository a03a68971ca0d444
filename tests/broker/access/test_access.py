import http.client
import ssl
import time

import jwt
import pytest
import trustme
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from broker import Settings, StartupError
from broker.embedding.threaded import ThreadedBroker
from tests.support.players import Player, Wire, pack

SECRET = "a secret that is long enough for every one of the HMAC algorithms"


def signed(key=SECRET, algorithm="HS256", **claims):
    return jwt.encode({"sub": "ann"} | claims, key, algorithm)


def refusal(wire, headers):
    wire.write(pack("CONNECT", headers) + pack("SUBSCRIBE", {"destination": "/topic/a", "receipt": "r"}))
    return wire.fault()


@pytest.mark.turtleship(login=r"host:a:b\c")
def test_a_login_is_required_and_its_passcode_is_taken_literally(dial, transport):
    assert dial(transport).connect({"login": "host", "passcode": r"a:b\c"})
    for wrong in ({}, {"login": "host", "passcode": "a:b:"}, {"login": "host:a", "passcode": r"b\c"}):
        assert refusal(dial(transport), wrong).headers["message"] == "login-refused"


def test_with_no_login_set_any_is_let_in(dial):
    assert dial().connect({"login": "guest", "passcode": "guest"})


@pytest.mark.turtleship(login="host:hunter2", jwt_secret=SECRET, admin_token="sesame")
def test_the_admin_token_needs_no_other_login_and_a_wrong_one_is_refused(dial):
    assert dial().connect({"admin-token": "sesame"})
    login = {"login": "host", "passcode": "hunter2", "Authorization": f"Bearer {signed()}"}
    assert refusal(dial(), login | {"admin-token": ""}).body == b"The admin token is wrong."


@pytest.mark.turtleship(login="host:hunter2")
def test_without_the_flag_an_admin_token_is_ignored(dial):
    assert refusal(dial(), {"admin-token": ""}).headers["message"] == "login-refused"
    assert dial().connect({"login": "host", "passcode": "hunter2", "admin-token": "any"})


def public_pem(key):
    return key.public_key().public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )


def test_a_key_given_as_the_secret_is_refused_at_the_start():
    pem = public_pem(ed25519.Ed25519PrivateKey.generate()).decode()
    with (
        pytest.raises(StartupError, match="--jwt-public-key"),
        ThreadedBroker(Settings(port=0, jwt_secret=pem)),
    ):
        pass


@pytest.mark.turtleship(jwt_secret=SECRET)
class TestWithASecret:
    @pytest.mark.parametrize("header", ["passcode:{}", "Authorization:Bearer {}", "authorization:bearer {}"])
    def test_a_tokens_subject_is_the_only_user_id_of_its_connection(self, dial, header):
        player = Player(dial(), "ann", dict([header.format(signed()).split(":")]))
        assert player.create(userId="bo")["errorType"] == "PLAYER_NOT_FOUND"
        assert player.create()["presidentId"] == "ann"
        assert player.join(player.code, userId="bo")["errorType"] == "PLAYER_NOT_FOUND"

    def test_a_token_may_come_in_the_handshake_and_connects_own_comes_first(self, turtleship_broker):
        url, in_header = turtleship_broker.url, {"Authorization": f"Bearer {signed()}"}
        for wire, passcode, user in (
            (Wire(url, additional_headers=in_header), "", "ann"),
            (Wire(f"{url}?a=b&access_token={signed()}"), "guest", "ann"),
            (Wire(url, additional_headers=in_header), f"Bearer  {signed(sub='bo')} ", "bo"),
        ):
            with wire:
                assert Player(wire, user, {"passcode": passcode}).create()["presidentId"] == user
        with Wire(f"{url}?access_token={signed(SECRET[::-1])}") as wire:
            assert b"Signature" in refusal(wire, {}).body

    def test_the_issuers_clock_may_be_ahead_but_an_expired_token_stays_expired(self, dial):
        now = int(time.time())
        assert dial().connect({"passcode": signed(iat=now + 20, nbf=now + 20)})
        assert b"iat" in refusal(dial(), {"passcode": signed(iat=now + 600)}).body
        assert b"expired" in refusal(dial(), {"passcode": signed(exp=now - 1)}).body

    def test_somebody_elses_resume_token_is_of_no_use(self, dial):
        ann, bo = (Player(dial(), name, {"passcode": signed(sub=name)}) for name in ("ann", "bo"))
        ann.create()
        assert bo.resume(ann.token)["errorType"] == "PLAYER_NOT_FOUND"

    @pytest.mark.parametrize(
        ("token", "cause"),
        [
            ("", "needs a JWT"),
            ("₩.₩.₩", "refused"),
            (signed(SECRET[::-1]), "Signature"),
            (signed(None, "none"), "alg"),
            (signed(exp=1), "expired"),
            (signed(aud="another service"), "audience"),
            (signed(sub=7), "Subject"),
            (jwt.encode({}, SECRET), "sub"),
            (signed(sub=" "), "sub"),
            (signed(stomp={"publish": ["/**"]}), "publish"),
            (signed(stomp={"send": "/**"}), "stomp.send"),
            (signed(stomp={"send": ["topic/a"]}), "start with /"),
        ],
        ids=lambda value: value[-12:],
    )
    def test_a_bad_token_is_refused_with_its_cause(self, dial, token, cause):
        error = refusal(dial(), {"passcode": token})
        assert error.headers["message"] == "token-refused"
        assert cause in error.body.decode()

    @pytest.mark.turtleship(jwt_issuer="https://id.test")
    def test_an_issuer_can_be_required(self, dial):
        assert dial().connect({"passcode": signed(iss="https://id.test")})
        for claims in ({}, {"iss": "https://id"}):
            assert b"iss" in refusal(dial(), {"passcode": signed(**claims)}).body

    @pytest.mark.turtleship(jwt_audience="games")
    def test_an_audience_can_be_required(self, dial):
        assert dial().connect({"passcode": signed(aud="games", exp=time.time() + 600)})
        assert b"aud" in refusal(dial(), {"passcode": signed()}).body


class TestWithAPublicKey:
    KEYS = {
        "RS256": lambda: rsa.generate_private_key(65_537, 2048),
        "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
        "EdDSA": ed25519.Ed25519PrivateKey.generate,
    }

    @pytest.fixture(params=KEYS)
    def turtleship_settings(self, request, tmp_path):
        self.algorithm, self.key = request.param, self.KEYS[request.param]()
        (tmp_path / "key.pem").write_bytes(public_pem(self.key))
        return {"jwt_public_key": str(tmp_path / "key.pem")}

    def test_only_its_private_keys_tokens_are_let_in(self, dial):
        assert dial().connect({"passcode": signed(self.key, self.algorithm)})
        for forged in (signed(), signed(self.KEYS[self.algorithm](), self.algorithm)):
            assert refusal(dial(), {"passcode": forged}).headers["message"] == "token-refused"


class TestWithSeveralKeys:
    @pytest.fixture
    def turtleship_settings(self, tmp_path):
        certificate, self.key = trustme.CA().issue_cert("id.test"), ec.generate_private_key(ec.SECP384R1())
        self.certified_key = certificate.private_key_pem.bytes()
        pem = b"# old\n" + public_pem(self.key) + b"# new\n" + certificate.cert_chain_pems[0].bytes()
        (tmp_path / "keys.pem").write_bytes(pem.replace(b"\n", b"\r\n"))
        return {"jwt_public_key": str(tmp_path / "keys.pem")}

    def test_each_key_or_certificate_in_the_file_counts(self, dial):
        assert dial().connect({"passcode": signed(self.key, "ES384")})
        assert dial().connect({"passcode": signed(self.certified_key, "ES256")})


class TestWithTls:
    @pytest.fixture
    def turtleship_settings(self, tmp_path):
        authority, self.trust = trustme.CA(), ssl.create_default_context()
        authority.configure_trust(self.trust)
        certificate = authority.issue_cert("127.0.0.1")
        certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
        certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
        return {"tls_cert": str(tmp_path / "cert.pem"), "tls_key": str(tmp_path / "key.pem"), "tcp_port": 0}

    def test_a_game_is_served_over_wss_and_an_error_still_precedes_the_close(self, turtleship_broker):
        assert turtleship_broker.url.startswith("wss://")
        with Wire(turtleship_broker.url, ssl=self.trust) as wire:
            assert Player(wire).create()["gameState"] == "WAITING_ROOM"
            wire.send("NONSENSE")
            assert wire.fault().headers["message"] == "unexpected-command"

    def test_https_keeps_its_connection(self, event_loop_runner, turtleship_broker):
        connection = http.client.HTTPSConnection("127.0.0.1", turtleship_broker.port, context=self.trust)
        for path in ("/", "/metrics", "/invite.json?code=012345"):
            connection.request("GET", path, headers={"Cookie": "a=" + "x" * 40_000})
            response = connection.getresponse()
            assert (response.status, response.will_close) == (200, False)
            body = response.read()
        assert b"https://" in body
        connection.close()

    def test_the_tcp_port_has_tls_too(self, dial):
        plain, secured = dial("tcp"), dial("tcp")
        plain.write(pack("CONNECT"))
        assert b"CONNECTED" not in plain.socket.recv(1000)
        with self.trust.wrap_socket(secured.socket.dup(), server_hostname="127.0.0.1") as stream:
            stream.sendall(pack("CONNECT"))
            assert stream.recv(1000).startswith(b"CONNECTED")
