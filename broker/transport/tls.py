"""The TLS certificate, which can be replaced while the broker runs."""

import ssl
from contextlib import suppress
from functools import lru_cache
from typing import cast

from broker.settings import Settings, StartupError


def tls_context(settings: Settings, context: ssl.SSLContext | None = None) -> ssl.SSLContext | None:
    """Load the certificate and its key into a context, by default a new one."""
    if settings.tls_cert is None:
        return None
    context = context or ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except OSError as error:
        raise StartupError(f"cannot load --tls-cert {settings.tls_cert} and its key: {error}") from error
    return context


def reload_certificate(settings: Settings, context: ssl.SSLContext | None) -> None:
    tls_context(settings)  # a trial: a load that fails halfway leaves its context unusable
    tls_context(settings, context)
    _certified_names.cache_clear()


def is_certified(cert: str, key: str | None, name: str) -> bool:
    return not _certified_names(cert, key).isdisjoint([name, f"*.{name.partition('.')[2]}"])


@lru_cache(maxsize=1)
def _certified_names(cert: str, key: str | None) -> frozenset[str]:
    """The standard library reads a certificate only in a handshake, so this holds one in memory."""
    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    client.check_hostname, client.verify_flags = False, ssl.VERIFY_X509_PARTIAL_CHAIN
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    try:
        server.load_cert_chain(cert, key, password="")
        client.load_verify_locations(cert)
        ours, theirs = client.wrap_bio(down, up), server.wrap_bio(up, down, server_side=True)
        for side in (ours, theirs, ours):
            with suppress(ssl.SSLWantReadError):
                side.do_handshake()
    except OSError:  # it has expired, or its files have gone
        return frozenset()
    names = cast(list[tuple[str, str]], (ours.getpeercert() or {}).get("subjectAltName", []))
    return frozenset(name.lower() for kind, name in names if kind == "DNS")
