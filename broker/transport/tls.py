"""The TLS certificate, which can be replaced while the broker runs."""

import ssl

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
