import os
import signal
import ssl

import jwt
import pexpect
import pytest
import trustme
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.broker.access.test_access import public_pem, refusal
from tests.support.pages import fetch
from tests.support.players import Player, Wire
from tests.support.processes import BrokerProcess
from tests.support.waiting import until


def new_credentials(folder):
    """Writes a certificate and a JWT key. Gives a context that trusts the one, and a login for the other."""
    authority, trust, key = (
        trustme.CA(),
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
        Ed25519PrivateKey.generate(),
    )
    authority.configure_trust(trust)
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "cert")
    certificate.private_key_pem.write_to_path(folder / "key")
    (folder / "jwt").write_bytes(public_pem(key))
    return trust, {"passcode": jwt.encode({"sub": "ann"}, key, "EdDSA")}


def test_it_reloads_the_certificate_and_keys_and_keeps_the_old_ones_if_the_new_are_bad(tmp_path):
    old_trust, old_login = new_credentials(tmp_path)
    old_key = (tmp_path / "key").read_bytes()
    flags = (
        "--tls-cert",
        tmp_path / "cert",
        "--tls-key",
        tmp_path / "key",
        "--jwt-public-key",
        tmp_path / "jwt",
    )
    with BrokerProcess(*flags) as broker:
        ann = Player(Wire(broker.url, ssl=old_trust), "ann", old_login)
        trust, login = new_credentials(tmp_path)
        broker.process.send_signal(signal.SIGHUP)
        until(lambda: broker.logged("reloaded"))
        assert refusal(Wire(broker.url, ssl=trust), old_login).headers["message"] == "token-refused"

        new_credentials(tmp_path)
        (tmp_path / "key").write_bytes(old_key)  # a renewal that is half done
        (tmp_path / "jwt").unlink()
        broker.process.send_signal(signal.SIGHUP)
        until(lambda: len(broker.logged("reload-failed")) == 2)
        assert Wire(broker.url, ssl=trust).connect(login)
        assert ann.create()["presidentId"] == "ann"
    assert len(broker.logged("reloaded")) == 1


@pytest.mark.parametrize("under_nohup", [False, True])
def test_when_its_terminal_goes_it_stops_cleanly_unless_it_runs_under_nohup(under_nohup):
    broker = BrokerProcess()
    program, *arguments = broker.command
    terminal = pexpect.spawn(program, arguments, ignore_sighup=under_nohup, encoding="utf-8", timeout=60)
    try:
        terminal.expect(r"(ws://\S+)\s")
        player = Player(terminal.match[1])
        terminal.kill(signal.SIGHUP)
        terminal.expect("reloaded")
        with open(os.devnull) as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), terminal.child_fd)  # closes the terminal, as closing its window does
        if under_nohup:
            terminal.kill(signal.SIGHUP)
            assert player.create()["gameState"] == "WAITING_ROOM"
            assert fetch(broker, "/health").status == 200
        else:
            assert (player.wire.frame(), player.wire.close_code) == (None, 1012)
            assert terminal.wait() == 0
    finally:
        terminal.close(force=True)
