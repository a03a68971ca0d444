"""Reads the president's choices: the next game, its options, and the room's."""

from typing import Any

from msgspec.structs import fields

from client.console.games.catalog import DEFAULT_OPTIONS, Games, find_game
from client.console.games.description import Description
from client.console.games.plugin.form import NAMED, Form
from client.console.messages import common
from client.console.messages.phrase import UserError
from game import RoomOptions

ROOM_FIELDS = {
    each.encode_name: {"type": "boolean"} for each in fields(RoomOptions) if each.name in common.ROOM_OPTIONS
}


def read_next_game(typed: str, current: Description, games: Games) -> dict[str, Any]:
    """`2048`, `difficulty=hard`, or a game and then its options."""
    first_option = NAMED.search(typed)
    name = typed[: first_option.start()] if first_option else typed
    game = find_game(name.strip(), games) if name else current
    options = Form({"properties": game.options.get("properties", {})}, game).read(typed[len(name) :])
    if game.name == current.name:
        return {"options": options or None}
    return {"game": game.name, "options": DEFAULT_OPTIONS.get(game.name, {}) | options}


def read_settings(typed: str, game: Description) -> dict[str, Any]:
    """The body of `set-options`. A game's own option hides a room's of the same name."""
    own = game.options.get("properties", {})
    form = Form({"properties": ROOM_FIELDS | own}, game)
    if not NAMED.match(typed):
        raise UserError(
            common.WHAT_TO_SET(options=", ".join(f"{name}={form.placeholder(name)}" for name in form.fields))
        )
    body: dict[str, Any] = {}
    for name, value in form.read(typed).items():
        body.setdefault("options" if name in own else "roomOptions", {})[name] = value
    return body
