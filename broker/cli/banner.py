"""What the broker says when it starts."""

import io
from collections.abc import Iterator

from broker.server import Server, store_address
from broker.settings import STRONG_SECRET_BYTES, Settings
from broker.transport.addresses import EVERY_INTERFACE, authority, is_loopback, lan_address


def banner(broker: Server, settings: Settings) -> str:
    """Its first line holds the address to connect to, for programs to read."""
    store = store_address(settings)
    if "://" in store and not store.startswith("sqlite:"):
        store = "Valkey or Redis"  # its address may hold a password
    lines = [
        f"Turtleship is serving STOMP at {broker.url}",
        f"  In a browser:  {broker.http_url}/",
        f"  In a terminal: python -m client --url {broker.url}",
        f"  Games are kept in {store.removeprefix('sqlite:')}",
    ]
    if broker.tcp_port is not None:
        lines.insert(1, f"  Over TCP:      {authority(settings.host, broker.tcp_port)}")
    lines += _warnings(broker, settings)
    if settings.public_url:
        lines += [f"Friends can open {settings.public_url}", _qr_code(settings.public_url)]
    elif is_loopback(settings.host):
        lines.append("Only this machine can connect. To let friends in, start it with --host 0.0.0.0")
    elif host := lan_address() if settings.host in EVERY_INTERFACE else settings.host:
        url = f"{broker.http_url.partition(':')[0]}://{authority(host, broker.port)}/"
        lines += [f"Friends on this network can open {url}", _qr_code(url)]
    else:
        lines.append(
            "This machine does not seem to be on a network, so there is no address to give to friends."
        )
    return "\n".join(lines)


def _warnings(broker: Server, settings: Settings) -> Iterator[str]:
    if settings.test_controls:
        yield "TEST CONTROLS ARE ON: any client can move the clock, drop players and erase everything."
    for name, error in broker.broken_games.items():
        yield f"The game {name} did not load: {error!r}. The log has the traceback."
    if settings.has_weak_secret:
        yield f"The JWT secret could be guessed: give it {STRONG_SECRET_BYTES} random bytes or more."


def _qr_code(url: str) -> str:
    import segno

    drawing = io.StringIO()
    segno.make_qr(url).terminal(drawing, compact=True, border=2)
    return drawing.getvalue()
