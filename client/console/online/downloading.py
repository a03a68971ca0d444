"""Fetches a JSON document from the broker, over HTTP."""

import asyncio
import re
from http.client import HTTPException
from typing import TypeVar
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

import msgspec

from client.connection.address import is_loopback
from client.console.settings import ConsoleSettings

T = TypeVar("T")

TIMEOUT_SECONDS = 5
LARGEST_BYTES = 8_000_000


async def download(settings: ConsoleSettings, name: str, kind: type[T], **query: str) -> T | None:
    """From beside the WebSocket's path, so that a proxy's prefix is kept. None if it cannot be had."""
    parts = urlsplit(settings.broker_url)
    folder = re.sub(r"/(ws(/websocket)?/?)?$", "", parts.path)
    scheme = parts.scheme.replace("ws", "http")
    url = f"{scheme}://{parts.netloc}{folder}/{name}?{urlencode(query | {'path': folder})}"
    proxies = ProxyHandler({} if is_loopback(url) else None)
    opener = build_opener(proxies, HTTPSHandler(context=settings.tls()))

    def read() -> T:
        with opener.open(url, timeout=TIMEOUT_SECONDS) as answer:
            return msgspec.json.decode(answer.read(LARGEST_BYTES), type=kind)

    try:
        return await asyncio.to_thread(read)
    except (OSError, HTTPException, ValueError, RecursionError):
        return None
