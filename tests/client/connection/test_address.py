import pytest

from client.connection.address import websocket_url


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("games.example", "ws://games.example:8080/ws"),
        (" games.example:9000 ", "ws://games.example:9000/ws"),
        ("games.example:", "ws://games.example:8080/ws"),
        ("games.example:9000/", "ws://games.example:9000/ws"),
        ("::1", "ws://[::1]:8080/ws"),
        ("[::1]:9000", "ws://[::1]:9000/ws"),
        ("http://games.example:8080/", "ws://games.example:8080/ws"),
        ("http://games.example:8080/#123456", "ws://games.example:8080/ws"),
        ("HTTPS://games.example", "wss://games.example/ws"),
        ("ws://games.example/ws", "ws://games.example/ws"),
        ("wss://games.example/turtleship/ws", "wss://games.example/turtleship/ws"),
    ],
)
def test_an_address_is_completed_as_people_mean_it(typed, url):
    assert websocket_url(typed) == url


@pytest.mark.parametrize(
    "typed", ["", ":80", "ftp://host", "host:port", "host:70000", "two words", "a..b", "[::1", "host\x1b[2J"]
)
def test_what_is_no_address_is_named(typed):
    with pytest.raises(ValueError, match="is not an address"):
        websocket_url(typed)


def test_a_passcode_in_an_address_is_refused_without_being_repeated():
    with pytest.raises(ValueError, match="cannot hold a login") as refusal:
        websocket_url("ws://mina:hunter2@games.example")
    assert "hunter2" not in str(refusal.value)
