"""Which pages may connect, and the address that invitations name."""

import json
import socket

import pytest
import trustme

from broker import Settings
from broker.http.exchange import HttpRequest
from broker.http.origins import allows_origin
from tests.support.pages import fetch


def allows(origin, host, headers=None, from_proxy=False, **settings):
    request = HttpRequest("GET", "/ws", {}, {"origin": origin, "host": host} | (headers or {}), from_proxy)
    return allows_origin(Settings(**settings), request)


def allows_own(host, **more):
    return allows(f"http://{host}", host, **more)


@pytest.mark.parametrize(
    ("allowed", "origin", "host", "is_allowed"),
    [
        ([], "https://games.test", "games.test:443", True),
        ([], "https://Games.test:443", "games.test", True),
        ([], "http://games.test", "GAMES.test:80", True),
        ([], "http://[2001:db8::1]", "[2001:db8::1]:80", True),
        ([], "http://games.test", "games.test:443", False),
        ([], "https://games.test", "games.test:8443", False),
        ([], "https://games.test:x", "games.test:x", False),
        ([], "file://", "", False),
        ([], "null", "games.test", False),
        (["null"], "null", "games.test", True),
        (["file://"], "file://", "games.test", True),
        (["file:///"], "file://", "games.test", True),
        (["file://"], "null", "games.test", False),
        (["app://."], "app://.", "games.test", True),
        (["https://A.test:443/"], "https://a.test", "games.test", True),
        (["https://a.test"], "http://a.test", "games.test", False),
    ],
)
def test_origins_are_compared_by_scheme_host_and_port(allowed, origin, host, is_allowed):
    assert allows(origin, host, allow_origin=allowed, login="a:b") == is_allowed


def test_with_no_login_a_name_that_anyone_could_point_here_is_not_our_own():
    machine = socket.gethostname()
    for host in ("192.168.0.7:8080", "[fe80::1]:8080", machine, f"{machine.partition('.')[0]}.local:8080"):
        assert allows_own(host), host
    for host in ("evil.test", "192.168.0.7.evil.test", f"{machine}.evil.test"):
        assert not allows_own(host), host
    assert allows_own("games.test", jwt_secret="s")
    assert allows_own("games.test:8080", public_url="https://Games.test/play")
    assert allows("https://games.test", "127.0.0.1:8080", public_url="https://games.test/play")


def test_only_a_trusted_proxy_that_forwards_vouches_for_a_name():
    forwarded = {"x-forwarded-for": "203.0.113.7", "x-forwarded-host": "games.test"}
    assert allows("https://games.test", "127.0.0.1:8080", forwarded, from_proxy=True)
    assert not allows("https://games.test", "127.0.0.1:8080", forwarded)
    assert not allows_own("games.test", headers=forwarded)
    assert not allows_own("evil.test", from_proxy=True)  # a browser on the proxy's own machine


def test_the_certificates_names_are_our_own(tmp_path):
    certificate = trustme.CA().issue_cert("games.test", "*.party.test")
    certificate.private_key_and_cert_chain_pem.write_to_path(path := str(tmp_path / "both.pem"))
    hosts = ["games.test", "a.party.test", "a.b.party.test", "evil.test"]
    assert [host for host in hosts if allows_own(host, tls_cert=path)] == hosts[:2]


def invitation(broker, **headers):
    return json.loads(fetch(broker, "/invite.json?code=012345&path=/x", headers=headers).body)["url"]


@pytest.mark.turtleship(public_url="https://games.test/play/")
def test_invitations_use_the_public_url_and_the_page_may_still_reach_its_own_host(turtleship_broker):
    assert invitation(turtleship_broker) == "https://games.test/play/?code=012345"
    assert "ws://127.0.0.1" in fetch(turtleship_broker, "/").headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("turtleship_settings", "host"), [({"trusted_proxy": ["127.0.0.1"]}, "games.test"), ({}, "inner")]
)
def test_only_a_trusted_proxy_names_the_host(turtleship_broker, host):
    headers = {"Host": "inner", "X-Forwarded-Host": "games.test, hop"}
    assert invitation(turtleship_broker, **headers) == f"http://{host}/x/?code=012345"
