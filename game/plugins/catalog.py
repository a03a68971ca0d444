"""The installed games, found through the `turtleship.games` entry point."""

import re
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from inspect import isfunction, signature
from typing import Any

import msgspec

from game.rules.contract import Game

Catalog = dict[str, Game[Any]]

_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")


def installed_games(on_broken: Callable[[str, BaseException], None]) -> Catalog:
    """Load each game. One that is broken is reported, and costs the others nothing."""
    games: Catalog = {}
    for entry in sorted(entry_points(group="turtleship.games"), key=lambda entry: entry.name):
        try:
            games[entry.name] = checked(entry.name, entry.load()())
        except (Exception, SystemExit) as error:
            on_broken(entry.name, error)
    return games


def has_bots(game: Game[Any]) -> bool:
    return type(game).bot_move is not Game.bot_move


def allows_late_join(game: Game[Any]) -> bool:
    return has_hook(game, "join")


def has_hook(game: Game[Any], name: str) -> bool:
    """A game may be older than a hook, and have a method of that name for its own use."""
    method, hook = getattr(type(game), name), getattr(Game, name)
    if method is hook or not isfunction(method):
        return False
    is_a_move = any(getattr(move.rule, "__func__", move.rule) is method for move in game.moves.values())
    return not is_a_move and _takes(method, hook.__code__.co_argcount)


@cache
def _takes(function: Callable[..., object], arguments: int) -> bool:
    try:
        signature(function).bind(*range(arguments))
    except TypeError:
        return False
    return True


def checked(name: str, game: object) -> Game[Any]:
    if not isinstance(game, Game):
        raise TypeError("its entry point is not a subclass of game.Game")
    if not hasattr(game, "state_type"):
        raise TypeError("it has no state_type")
    msgspec.json.Decoder(game.state_type)  # raises for a type that cannot be stored
    msgspec.convert((game.min_players, game.max_players, game.state_format), tuple[int, int, int])
    if not 0 <= (game.grace_seconds or 0) < 10**9:
        raise ValueError("its grace_seconds is not a number of seconds")
    for word in (name, *game.moves):
        if not _NAME.fullmatch(word):
            raise ValueError(f"{word!r} is not lower-case words joined by hyphens")
    return game
