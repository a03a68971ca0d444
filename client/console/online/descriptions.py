"""Fetches the broker's descriptions of its games."""

import asyncio
import re
from http.client import HTTPException
from urllib.parse import urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

import msgspec

from client.connection.address import is_loopback
from client.console.games.catalog import with_own_words
from client.console.games.plugin.description import Description
from client.console.settings import ConsoleSettings

TIMEOUT_SECONDS = 5
LARGEST_BYTES = 8_000_000


class GamesDocument(msgspec.Struct):
    """The content of /games.json."""

    games: list[Description]


async def fetch_games(settings: ConsoleSettings) -> dict[str, Description]:
    """By name. Empty if the broker is out of reach, or too old to describe its games."""
    try:
        document = msgspec.json.decode(await asyncio.to_thread(_download, settings), type=GamesDocument)
    except (OSError, HTTPException, ValueError, RecursionError):
        return {}
    return {game.name: with_own_words(game) for game in document.games}


def _download(settings: ConsoleSettings) -> bytes:
    """From beside the WebSocket's path, so that a proxy's prefix is kept."""
    parts = urlsplit(settings.broker_url)
    folder = re.sub(r"/(ws(/websocket)?/?)?$", "", parts.path)
    url = parts._replace(scheme=parts.scheme.replace("ws", "http"), path=f"{folder}/games.json").geturl()
    proxies = ProxyHandler({} if is_loopback(settings.broker_url) else None)
    with build_opener(proxies, HTTPSHandler(context=settings.tls())).open(
        url, timeout=TIMEOUT_SECONDS
    ) as answer:
        body: bytes = answer.read(LARGEST_BYTES)
        return body
