"""Fetches the broker's descriptions of its games."""

import msgspec

from client.console.games.catalog import Games, with_own_words
from client.console.games.description import Description
from client.console.online.downloading import download
from client.console.settings import ConsoleSettings
from game.plugins.catalog import installed_games
from game.plugins.description import describe_games


class GamesDocument(msgspec.Struct):
    """The content of /games.json."""

    games: list[Description]


async def fetch_games(settings: ConsoleSettings) -> Games:
    """With no broker, or behind a proxy that passes only its WebSocket: the games installed here."""
    document = await download(settings, "games.json", GamesDocument)
    return _by_name(document) if document else local_games()


def local_games() -> Games:
    return _by_name(msgspec.convert(describe_games(installed_games(lambda *_: None)), GamesDocument))


def _by_name(document: GamesDocument) -> Games:
    return {game.name: with_own_words(game) for game in document.games}
