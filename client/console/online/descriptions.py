"""Fetches the broker's descriptions of its games, and finds the one that was named."""

import msgspec

from client.console.games.catalog import with_own_words
from client.console.games.description import Description
from client.console.messages import common
from client.console.online.downloading import download
from client.console.settings import ConsoleSettings
from client.console.ui.commands import not_one_of
from client.console.ui.keyboard import look_up
from game.plugins.catalog import installed_games
from game.plugins.description import describe_games

Games = dict[str, Description]


class GamesDocument(msgspec.Struct):
    """The content of /games.json."""

    games: list[Description]


async def fetch_games(settings: ConsoleSettings) -> Games:
    """With no broker, or behind a proxy that passes only its WebSocket: the games installed here."""
    document = await download(settings, "games.json", GamesDocument)
    return _by_name(document) if document else local_games()


def local_games() -> Games:
    return _by_name(msgspec.convert(describe_games(installed_games(lambda *_: None)), GamesDocument))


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


def _by_name(document: GamesDocument) -> Games:
    return {game.name: with_own_words(game) for game in document.games}
