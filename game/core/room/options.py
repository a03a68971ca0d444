"""Choosing a session's game, that game's options, and the room's."""

from contextlib import suppress
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import fields

from game.core import seats
from game.core.bodies import convert_field
from game.core.draft import Draft, require
from game.core.model.session import IDLE_SECONDS, Session
from game.plugins.catalog import Catalog, has_hook
from game.rules.contract import Game
from game.wire.dto import RoomOptions
from game.wire.errors import ErrorType, Refusal, invalid_request

Options = dict[str, Any]


class AskedRoomOptions(RoomOptions, frozen=True, forbid_unknown_fields=True):
    """How the room is to treat its seats."""


def game_named(games: Catalog, word: str | int) -> str:
    name = str(word).strip().lower().replace("_", "-")
    if name not in games:
        raise invalid_request(f"`game` must be one of: {', '.join(games)}.")
    return name


def chosen(options: Struct) -> Options:
    """Those that differ from their defaults, in one spelling however they were asked for."""
    values = ((field, getattr(options, field.name)) for field in fields(options))
    changed: Options = require(
        Any, {field.encode_name: value for field, value in values if value != field.default}
    )
    return changed


def set_up(draft: Draft, asked: Options) -> None:
    """Give the game a new state. The other options stay, unless the game no longer takes them."""
    game, draft.method = draft.game, "setup"
    kept = _still_offered(draft.session.options, game)
    try:
        _set_up_with(draft, kept | asked)
    except Refusal:
        if asked or not kept:
            raise
        _set_up_with(draft, {})  # a new release of the game refuses what the last one accepted


def change_game(draft: Draft, user_id: str, name: str | None, asked: Options) -> None:
    if draft.session.result:
        raise Refusal(ErrorType.WRONG_GAME_STATE, "The game is over. Choose the next one with `rematch`.")
    if draft.session.started:
        raise Refusal(ErrorType.GAME_IN_PROGRESS, "The game and its options are fixed once it starts.")
    if name and name != draft.session.game:
        game = draft.game = draft.context.games[name]
        require_fit(draft.session, user_id, game)
        draft.change(game=name, state_format=game.state_format, options={})
        bots = [member.user_id for member in draft.session.members if member.bot]
        for bot in bots[seats_for_bots(draft.session, user_id, game) :]:
            seats.vacate(draft, bot, "left")
    set_up(draft, asked)


def require_fit(session: Session, user_id: str, game: Game[Any]) -> None:
    """Too few people are no obstacle, since more can come to the waiting room."""
    if (people := len(session.people | {user_id})) > game.max_players:
        message = f"The room has {people} people, and that game is for at most {game.max_players}."
        raise Refusal(ErrorType.SESSION_FULL, message, "too-many-players")


def seats_for_bots(session: Session, user_id: str, game: Game[Any]) -> int:
    return max(0, game.max_players - len(session.people | {user_id})) if has_hook(game, "bot_move") else 0


def change_room(draft: Draft, asked: Options) -> None:
    merged = to_builtins(draft.session.room_options) | asked
    old, new = draft.session.room_options, convert_field("roomOptions", merged, AskedRoomOptions)
    if draft.session.is_contest and not draft.session.result and _could_decide_a_contest(old, new):
        raise Refusal(
            ErrorType.GAME_IN_PROGRESS, "How long seats and the room last is fixed during a contest."
        )
    draft.change(room_options=new)


def charge(draft: Draft, quota: str) -> None:
    """A kept session counts against the address that asked for it to be kept."""
    if not draft.session.keep_ms:
        draft.change(quota="")
    elif quota and not draft.session.quota:
        draft.change(quota=quota)
        if most := draft.context.policy.max_kept_sessions:
            draft.caps += ((quota, most),)


def _could_decide_a_contest(old: RoomOptions, new: RoomOptions) -> bool:
    """A short grace would remove an opponent, and a short keep would end the game."""
    is_cut_short = (new.keep_seconds or IDLE_SECONDS) < min(old.keep_seconds or IDLE_SECONDS, IDLE_SECONDS)
    return is_cut_short or (new.grace_seconds, new.drop_delay_seconds) != (
        old.grace_seconds,
        old.drop_delay_seconds,
    )


def _set_up_with(draft: Draft, values: Options) -> None:
    options = convert_field("options", values, draft.game.options_type)
    draft.accept(draft.game.setup(options))
    draft.change(options=chosen(options))


def _still_offered(options: Options, game: Game[Any]) -> Options:
    kept = {}
    for field in fields(game.options_type) if options else ():
        with suppress(KeyError, Refusal):
            convert_field("option", options[field.encode_name], field.type)
            kept[field.encode_name] = options[field.encode_name]
    return kept
