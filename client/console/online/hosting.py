"""Opens a room: finds the game that was named, reads its options, and seats its bots."""

from collections.abc import Mapping, Sequence

from client import Client, Seat
from client.console.games.catalog import VIEWS, undescribed
from client.console.games.plugin.description import Description
from client.console.games.plugin.form import Form, json_or_text
from client.console.messages import common
from client.console.ui.commands import not_one_of
from client.console.ui.keyboard import look_up

ROOM_OPTIONS = {"handover": True, "lateJoin": True}
DEFAULT_OPTIONS: dict[str, dict[str, object]] = {"lee-soon-sin": {"serverCoins": True}}
BOTS = {"lee-soon-sin": 2, "minesweeper": 1, "2048": 1}

TypedOptions = Sequence[tuple[str, str]]


def find_game(typed: str, games: Mapping[str, Description]) -> Description:
    """By its name, or its title in any language. With no descriptions, the broker judges an unknown name."""
    known = games or {name: undescribed(name) for name in VIEWS}
    names = {name: name for name in known}
    for game in known.values():
        for title in game.title.values():
            names = {title: game.name, title.replace(" ", ""): game.name} | names
    found = look_up(typed.replace("_", "-"), {name: name for name in known}) or look_up(typed, names)
    if not games:
        return undescribed(found or typed)
    if found is None:
        raise not_one_of(common.NO_SUCH_GAME(game=typed, games=", ".join(games)), typed, names)
    return games[found]


def read_options(game: Description, typed: TypedOptions) -> dict[str, object]:
    if not game.options:
        return {name: json_or_text(text) for name, text in typed}
    return Form(game.options, game).read_named(typed)


async def open_room(
    client: Client, name: str, game: Description, options: Mapping[str, object], listed: bool = False
) -> Seat:
    options = {**DEFAULT_OPTIONS.get(game.name, {}), **options}
    return await client.create(
        name, game=game.name, options=options, room_options=ROOM_OPTIONS | {"listed": listed}
    )


async def add_bots(seat: Seat, game: Description) -> None:
    """As many as it takes to start."""
    needed = game.max_players - 1 if game.starts_by_itself else max(1, game.min_players - 1)
    for _ in range(BOTS.get(game.name, needed)):
        await seat.send("add-bot")
