"""Reaching a broker: addresses that fail, logins and TLS."""

import ssl

import jwt
import pytest

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from client import ConnectionFailed, LoginRefused, connect

SECRET = "a secret that is long enough for HS256"


async def host_as(url, **credentials):
    async with connect(url, **credentials) as client:
        return (await client.create("Mina")).state.president_id


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_a_broker_that_is_not_there_fails_at_once(dead_address, host):
    with pytest.raises(ConnectionFailed, match="nothing is listening"):
        await host_as(dead_address.replace("127.0.0.1", host))


async def test_a_wrong_path_or_scheme_fails_with_its_cause(turtleship_broker):
    with pytest.raises(ConnectionFailed, match="404"):
        await host_as(f"{turtleship_broker.http_url}/elsewhere")
    with pytest.raises(ConnectionFailed, match=r"SSL|Reset"):
        await host_as(turtleship_broker.url.replace("ws:", "wss:"))


@pytest.mark.turtleship(login="crew:거북 a:b\\c")
async def test_a_login_goes_through_as_typed(turtleship_broker):
    assert await host_as(turtleship_broker.url, login="crew", passcode="거북 a:b\\c")
    for credentials in {}, {"login": "crew", "passcode": "wrong"}:
        with pytest.raises(LoginRefused):
            await host_as(turtleship_broker.url, **credentials)


async def test_a_passcode_cannot_add_a_header(turtleship_broker):
    with pytest.raises(ValueError, match="passcode must be one line"):
        await host_as(turtleship_broker.url, login="crew", passcode="a\nlogin:admin")


@pytest.mark.turtleship(jwt_secret=SECRET)
@pytest.mark.parametrize("carrier", ["token", "passcode"])
async def test_a_tokens_subject_becomes_the_user_id(turtleship_broker, carrier):
    assert await host_as(turtleship_broker.url, **{carrier: jwt.encode({"sub": "mina"}, SECRET)}) == "mina"
    with pytest.raises(LoginRefused):
        await host_as(turtleship_broker.url, **{carrier: jwt.encode({"sub": "mina"}, SECRET[::-1])})


async def test_wss_needs_a_certificate_that_is_trusted(tls_files):
    certificate, authority = tls_files
    with ThreadedBroker(Settings(port=0, store="memory", tls_cert=certificate)) as broker:
        assert await host_as(broker.url, ssl=ssl.create_default_context(cafile=authority))
        with pytest.raises(ConnectionFailed, match="CERTIFICATE_VERIFY_FAILED"):
            await host_as(broker.url)


async def test_tls_settings_never_fall_back_to_plain_text(turtleship_broker):
    with pytest.raises(ValueError, match="need a wss://"):
        await host_as(turtleship_broker.url, ssl=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
