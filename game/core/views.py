"""Builds each recipient's GameStateDto from what the game lets it see."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from msgspec import UNSET, Raw, to_builtins
from msgspec.structs import replace

from game.core.draft import Draft, encode
from game.core.model.seating import Template, viewers_of
from game.core.model.step import States
from game.rules.contract import View
from game.wire.coins import coin_fields
from game.wire.dto import GameStateDto, Phase, PlayerDto, Status

_STATUS: dict[Phase, Status] = {
    Phase.WAITING_ROOM: "pending",
    Phase.ORDER_REGISTER: "ordering",
    Phase.GAME_PLAYING: "onGoing",
    Phase.LEE_SOON_SIN: "onGoing",
    Phase.GAME_FINISHED: "finished",
}

# A state ends with its two flags. With no secrets, a seat's copy differs only there.
_FLAGS = {
    (turn, president): encode({"isMyTurn": turn, "isPresident": president})[1:]
    for turn, president in product([False, True], repeat=2)
}
_BEFORE_FLAGS = -len(_FLAGS[False, False])


def state_for(draft: Draft, view: View, user_id: str | None, token: str | None = None) -> GameStateDto:
    """The state as one seat sees it, or as a watcher does."""
    state = _watchers_state(draft, view, to_encode=False)
    return state if user_id is None else _as_seen_by(draft, user_id, state, view, token)


def encode_state(draft: Draft, user_id: str | None, token: str | None = None) -> bytes:
    return encode(state_for(draft, draft.view(), user_id, token))


def encode_states(draft: Draft, view: View) -> States:
    state = _watchers_state(draft, view, to_encode=True)
    claims, viewers = draft.session.claims, draft.seating.viewers
    if draft.actor not in viewers and draft.actor in claims:  # it may be a connection's second seat
        viewers = viewers_of(claims, draft.actor)
    if (
        view.private_boards
        or view.moves is not None
        or (not draft.game.public_refusals and _secret_options(draft))
    ):
        # Even a dropped seat's state is encoded, to check it.
        own = {viewers.get(each): encode(_as_seen_by(draft, each, state, view)) for each in claims}
        return States(b"", encode(state), own)
    president = state.president_id
    ends = {viewers.get(president): _FLAGS[False, True]}
    for mover in view.current, *view.movers:
        ends[viewers.get(mover)] = _FLAGS[True, mover == president]
    return States(encode(state)[:_BEFORE_FLAGS], _FLAGS[False, False], ends)


def _as_seen_by(
    draft: Draft, user_id: str, state: GameStateDto, view: View, token: str | None = None
) -> GameStateDto:
    boards = view.private_boards or {}
    return replace(
        state,
        is_my_turn=user_id == view.current or user_id in view.movers,
        is_president=user_id == state.president_id,
        board=boards.get(user_id, view.board),
        private_fields=_private_fields(boards[user_id], view.board) if user_id in boards else None,
        available_moves=None if view.moves is None else _listed(view.moves.get(user_id, {})),
        options=state.options or (_secret_options(draft) if user_id == state.president_id else {}),
        resume_token=token,
    )


def _secret_options(draft: Draft) -> dict[str, Any]:
    """In a game with secrets, an option may be one. Only the president sees them, and not during play."""
    session = draft.session
    return session.options if session.result or not session.started else {}


def _private_fields(own_board: object, public_board: object) -> list[str]:
    own, public = to_builtins(own_board, str_keys=True), to_builtins(public_board, str_keys=True)
    if not isinstance(own, dict):
        return []
    return [name for name in own if not isinstance(public, dict) or own[name] != public.get(name, UNSET)]


def _listed(moves: Mapping[str, Mapping[str, Iterable[Any]]]) -> dict[str, dict[str, list[Any]]]:
    return {verb: {name: list(choices) for name, choices in fields.items()} for verb, fields in moves.items()}


def _watchers_state(draft: Draft, view: View, *, to_encode: bool) -> GameStateDto:
    draft.method = "view"
    seating, order, ends_at = draft.seating, view.order, view.ends_at
    template = seating.template
    if template is None or template.order != order:
        template = _template(draft, None if order is None else tuple(order))
        draft.seating = replace(seating, template=template)
    place = template.places.get(view.current)
    remaining_ms = None if ends_at is None else int(ends_at) - draft.room.now
    context = draft.context
    state = replace(
        template.to_encode if to_encode else template.state,
        status=_STATUS[view.phase],
        game_state=view.phase,
        current_player_index=place or 0,
        current_player=None if place is None else template.state.players[place],
        game_end_time=None
        if remaining_ms is None
        else context.local_time((context.now + remaining_ms) // 1000),
        version=draft.session.version,
        remaining_ms=remaining_ms and max(0, remaining_ms),
        board=view.board,
        **coin_fields(view.clockwise, view.coins),
    )
    if view.stage is None and not seating.away:
        return state
    return replace(state, stage=view.stage, grace_remaining_ms=_grace_remaining_ms(draft))


def _template(draft: Draft, order: tuple[str, ...] | None) -> Template:
    session = draft.session
    present = {member.user_id: member for member in session.members if member.connected}
    ordered = present.values() if order is None else filter(None, map(present.get, order))
    players = tuple(PlayerDto(each.user_id, each.name, each.profile_image_url) for each in ordered)
    seated = [member.user_id for member in session.members]
    seated_order = tuple(seated if order is None else (each for each in order if each in seated))
    state = GameStateDto(
        session_id=session.id,
        entry_code=session.code,
        president_id=session.president,
        created_at=draft.context.local_time(session.created_at // 1000),
        status="pending",
        game_state=Phase.WAITING_ROOM,
        players=players,
        current_player_index=0,
        current_player=None,
        game_end_time=None,
        game=session.game,
        version=0,
        members=session.members,
        remaining_ms=None,
        board=None,
        result=session.result,
        room_options=session.room_options,
        is_contest=session.is_contest,
        former_members=session.former_members,
        awaited_players=() if session.result else session.awaited,
        standings=session.standings,
        options=session.options if draft.game.public_refusals else {},
        rematch=session.rematch,
        paused=session.paused,
        turn_order=seated_order if len(seated_order) > len(players) else (),
        is_my_turn=False,
        is_president=False,
        **coin_fields(),
    )
    long_fields = ["players", "members", "room_options", *(["standings"] if session.standings else [])]
    encoded = {name: Raw(encode(getattr(state, name))) for name in long_fields}
    places: dict[str | None, int] = {each.user_id: place for place, each in enumerate(players)}
    return Template(order, places, state, replace(state, **encoded))


def _grace_remaining_ms(draft: Draft) -> dict[str, int] | None:
    if draft.session.result or draft.own_grace_seconds() is None:
        return None
    ends = {user_id: draft.grace_ends(user_id) for user_id in draft.seating.away}
    return {user_id: max(0, at - draft.context.now) for user_id, at in ends.items() if at} or None
