"""Fetches the broker's descriptions of its games, and finds the one that was named."""

import asyncio
import re
from http.client import HTTPException
from urllib.parse import urlsplit
from urllib.request import HTTPSHandler, ProxyHandler, build_opener

import msgspec

from client.connection.address import is_loopback
from client.console.games.catalog import with_own_words
from client.console.games.description import Description
from client.console.messages import common
from client.console.settings import ConsoleSettings
from client.console.ui.commands import not_one_of
from client.console.ui.keyboard import look_up
from game.plugins.catalog import installed_games
from game.plugins.description import describe_games

TIMEOUT_SECONDS = 5
LARGEST_BYTES = 8_000_000

Games = dict[str, Description]


class GamesDocument(msgspec.Struct):
    """The content of /games.json."""

    games: list[Description]


async def fetch_games(settings: ConsoleSettings) -> Games:
    """With no broker, or behind a proxy that passes only its WebSocket: the games installed here."""
    try:
        return _by_name(msgspec.json.decode(await asyncio.to_thread(_download, settings)))
    except (OSError, HTTPException, ValueError, RecursionError):
        return local_games()


def local_games() -> Games:
    return _by_name(describe_games(installed_games(lambda *_: None)))


def game_named(typed: str, games: Games) -> str | None:
    """A game goes by its name, or by its title in any language."""
    titles = {title.replace(" ", ""): name for name, game in games.items() for title in game.title.values()}
    return look_up(typed.replace("_", "-"), {name: name for name in games}) or look_up(
        typed.replace(" ", ""), titles
    )


def find_game(typed: str, games: Games) -> Description:
    if (name := game_named(typed, games)) is None:
        names = [*games, *(game.shown_title() for game in games.values())]
        raise not_one_of(common.NO_SUCH_GAME(game=typed, games=", ".join(games)), typed, names)
    return games[name]


def _by_name(document: object) -> Games:
    return {game.name: with_own_words(game) for game in msgspec.convert(document, GamesDocument).games}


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
