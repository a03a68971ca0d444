"""The installed games, found through the `turtleship.games` entry point."""

import re
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import EntryPoint, entry_points
from inspect import getmembers, isfunction, signature
from pathlib import Path
from typing import Annotated, Any

import msgspec

from game.rules.contract import Game

Catalog = dict[str, Game[Any]]

_GROUP = "turtleship.games"
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_HOOKS = {name: list(signature(hook).parameters) for name, hook in getmembers(Game, isfunction)}


class _Attributes(msgspec.Struct):
    min_players: int
    max_players: int
    state_format: int
    grace_seconds: Annotated[float, msgspec.Meta(ge=0, lt=10**9)] | None
    title: str | dict[str, str]
    summary: str | dict[str, str]
    words: dict[str, dict[str, str]]
    screen: Path | None


def installed_games(on_broken: Callable[[str, BaseException], None], local: Sequence[str] = ()) -> Catalog:
    """Load each game. One that is broken is reported, and costs the others nothing."""
    games: Catalog = {}
    for name, entry in sorted(game_entries(local).items()):
        try:
            games[name] = checked(name, entry.load()())
        except (Exception, SystemExit) as error:
            on_broken(name, error)
    return games


def game_entries(local: Sequence[str] = ()) -> dict[str, EntryPoint]:
    """By name. A local `module:LowestUnique`, from the current folder, is `lowest-unique`."""
    entries = {entry.name: entry for entry in entry_points(group=_GROUP)}
    for target in local:
        module, _, kind = target.rpartition(":")
        name = "-".join(_WORD.findall(kind)).lower()
        entries[name] = EntryPoint(name, f"{'.'.join(Path(module.removesuffix('.py')).parts)}:{kind}", _GROUP)
    if local and (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    return entries


def has_hook(game: Game[Any], name: str) -> bool:
    return getattr(type(game), name) is not getattr(Game, name)


def checked(name: str, game: object) -> Game[Any]:
    if not isinstance(game, Game):
        raise TypeError("it is not a subclass of game.Game")
    if not hasattr(game, "state_type"):
        raise TypeError("it has no state_type")
    msgspec.json.Decoder(game.state_type)  # raises for a type that cannot be stored
    msgspec.convert(game, _Attributes, from_attributes=True)
    for hook, parameters in _HOOKS.items():
        try:
            if has_hook(game, hook) or hook in vars(game):
                signature(getattr(game, hook)).bind(*parameters[1:])
        except TypeError:
            raise TypeError(f"its `{hook}` must be `def {hook}({', '.join(parameters)})`") from None
    for word in (name, *game.moves):
        if not _NAME.fullmatch(word):
            raise ValueError(f"{word!r} is not lower-case words joined by hyphens")
    return game
