"""What the console asks for when it opens a room."""

from collections.abc import Mapping
from functools import partial

from client import Client, Refused, Seat
from client.console.games.catalog import DEFAULT_OPTIONS
from client.console.games.description import Description

ROOM_OPTIONS = {"handover": True, "lateJoin": True}
DAY = 86_400
BOTS = {"lee-soon-sin": 2, "minesweeper": 1, "2048": 1}  # in the order of the menu


async def open_room(
    client: Client,
    name: str,
    game: Description,
    options: Mapping[str, object],
    *,
    listed: bool = False,
    alone: bool = False,
) -> Seat:
    create = partial(
        client.create, name, game=game.name, options={**DEFAULT_OPTIONS.get(game.name, {}), **options}
    )
    room = ROOM_OPTIONS | {"listed": listed}
    try:
        return await create(
            room_options=room | {"keepSeconds": 30 * DAY if alone or game.max_players == 1 else DAY}
        )
    except Refused as refusal:
        if refusal.reason != "too-many-kept":
            raise
        return await create(room_options=room)


async def add_bots(seat: Seat, game: Description) -> None:
    """As many as it takes to start."""
    needed = game.max_players - 1 if game.starts_by_itself else max(1, game.min_players - 1)
    for _ in range(BOTS.get(game.name, needed)):
        await seat.send("add-bot")
