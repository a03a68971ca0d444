"""What the console fetches from a broker over HTTP: its games' descriptions, and its public address."""

import asyncio
import re
from http.client import HTTPException
from typing import TypeVar
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

import msgspec

from client.connection.address import is_loopback
from client.console.app import App
from client.console.games.description import Description, Games
from game.plugins.catalog import installed_games
from game.plugins.description import describe_games

T = TypeVar("T")

TIMEOUT_SECONDS = 5
LARGEST_BYTES = 8_000_000


async def download(app: App, name: str, kind: type[T], **query: str) -> T | None:
    """From beside the WebSocket's path, so that a proxy's prefix is kept. None if it cannot be had."""
    parts = urlsplit(app.broker_url)
    folder = re.sub(r"/(ws(/websocket)?/?)?$", "", parts.path)
    scheme = parts.scheme.replace("ws", "http")
    url = f"{scheme}://{parts.netloc}{folder}/{name}?{urlencode(query | {'path': folder})}"
    proxies = ProxyHandler({} if is_loopback(url) else None)
    opener = build_opener(proxies, HTTPSHandler(context=app.tls()))

    def read() -> T:
        with opener.open(url, timeout=TIMEOUT_SECONDS) as answer:
            return msgspec.json.decode(answer.read(LARGEST_BYTES), type=kind)

    try:
        return await asyncio.to_thread(read)
    except (OSError, HTTPException, ValueError, RecursionError):
        return None


async def fetch_games(app: App) -> Games:
    """With no broker, or behind a proxy that passes only its WebSocket: the games installed here."""
    document = await download(app, "games.json", dict[str, list[Description]]) or {}
    games = document.get("games")
    if games is None:
        games = msgspec.convert(describe_games(installed_games(lambda *_: None))["games"], list[Description])
    return {game.name: game for game in games}
