"""What the console asks for when it opens a room."""

from collections.abc import Mapping

from client import Client, Seat
from client.console.games.description import Description

ROOM_OPTIONS = {"handover": True, "lateJoin": True}
DEFAULT_OPTIONS: dict[str, dict[str, object]] = {"lee-soon-sin": {"serverCoins": True}}
BOTS = {"lee-soon-sin": 2, "minesweeper": 1, "2048": 1}  # in the order of the menu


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
