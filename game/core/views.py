"""Builds each recipient's GameStateDto from what the game lets it see.

The fields that follow from the seats are encoded once, in a Template. A step encodes only the others.
"""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

from msgspec import UNSET, to_builtins
from msgspec.structs import fields, replace

from game.core.draft import Draft, encode
from game.core.model.seating import Template, viewers_of
from game.core.model.step import States
from game.rules.contract import View
from game.wire.dto import GameStateDto, Phase, PlayerDto, Status

_STATUS: dict[Phase, Status] = {
    Phase.WAITING_ROOM: "pending",
    Phase.ORDER_REGISTER: "ordering",
    Phase.GAME_PLAYING: "onGoing",
    Phase.LEE_SOON_SIN: "onGoing",
    Phase.GAME_FINISHED: "finished",
}
_COINS = set(product([None, "head", "tail"], repeat=2))

_UNSET_FIELDS: dict[str, Any] = {field.name: UNSET for field in fields(GameStateDto) if field.required}
_BLANK = GameStateDto(**_UNSET_FIELDS)  # it encodes as {}

# A state ends with its two flags. With no secrets, a seat's copy differs only there.
_FLAGS = {
    (turn, president): b"," + encode({"isMyTurn": turn, "isPresident": president})[1:]
    for turn, president in product([False, True], repeat=2)
}


def state_for(draft: Draft, view: View, user_id: str | None, token: str | None = None) -> GameStateDto:
    """The state as one seat sees it, or as a watcher does."""
    template = _template(draft, view)
    state = _watchers_state(draft, view, template, template.state)
    return state if user_id is None else _as_seen_by(draft, user_id, state, view, token)


def encode_state(draft: Draft, user_id: str | None, token: str | None = None) -> bytes:
    return encode(state_for(draft, draft.view(), user_id, token))


def encode_states(draft: Draft, view: View) -> States:
    template = _template(draft, view)
    state = _watchers_state(draft, view, template, _BLANK)
    shown = encode(state)[1:-1]
    claims, viewers = draft.session.claims, draft.seating.viewers
    if draft.actor not in viewers and draft.actor in claims:  # it may be a connection's second seat
        viewers = viewers_of(claims, draft.actor)
    if view.private_boards or view.moves is not None or _secret_options(draft):
        # Even a dropped seat's state is encoded, to check it.
        own = {viewers.get(each): encode(_as_seen_by(draft, each, state, view))[1:] for each in claims}
        return States(template.start, shown + _FLAGS[False, False], own)
    president = draft.session.president
    ends = {viewers.get(president): _FLAGS[False, True]}
    for mover in view.current, *view.movers:
        ends[viewers.get(mover)] = _FLAGS[True, mover == president]
    return States(template.start + shown, _FLAGS[False, False], ends)


def _as_seen_by(
    draft: Draft, user_id: str, state: GameStateDto, view: View, token: str | None = None
) -> GameStateDto:
    boards, is_president = view.private_boards or {}, user_id == draft.session.president
    return replace(
        state,
        is_my_turn=user_id == view.current or user_id in view.movers,
        is_president=is_president,
        board=boards.get(user_id, view.board),
        private_fields=_private_fields(boards[user_id], view.board) if user_id in boards else None,
        available_moves=None if view.moves is None else _listed(view.moves.get(user_id, {})),
        options=state.options or (_secret_options(draft) if is_president else {}),
        resume_token=token,
    )


def _secret_options(draft: Draft) -> dict[str, Any]:
    """In a game with secrets, an option may be one. Only the president sees them, and not during play."""
    session = draft.session
    is_playing = session.started and not session.result
    return {} if is_playing or draft.game.public_refusals else session.options


def _private_fields(own_board: object, public_board: object) -> list[str]:
    own, public = to_builtins(own_board, str_keys=True), to_builtins(public_board, str_keys=True)
    if not isinstance(own, dict):
        return []
    return [name for name in own if not isinstance(public, dict) or own[name] != public.get(name, UNSET)]


def _listed(moves: Mapping[str, Mapping[str, Iterable[Any]]]) -> dict[str, dict[str, list[Any]]]:
    return {verb: {name: list(choices) for name, choices in fields.items()} for verb, fields in moves.items()}


def _watchers_state(draft: Draft, view: View, template: Template, base: GameStateDto) -> GameStateDto:
    """The base, with the fields that a template leaves out."""
    first_coin, second_coin = view.coins
    if (first_coin, second_coin) not in _COINS:
        raise ValueError("a View's coins are two of None, 'head' and 'tail'")
    place, context = template.places.get(view.current), draft.context
    left_ms = None if view.ends_at is None else int(view.ends_at) - draft.room.now
    return replace(
        base,
        status=_STATUS[view.phase],
        game_state=view.phase,
        current_player_index=place or 0,
        current_player=None if place is None else template.state.players[place],
        is_clockwise=bool(view.clockwise),
        first_coin_state=first_coin,
        second_coin_state=second_coin,
        game_end_time=None if left_ms is None else context.local_time((context.now + left_ms) // 1000),
        version=draft.session.version,
        remaining_ms=left_ms and max(0, left_ms),
        board=view.board,
        grace_remaining_ms=_grace_remaining_ms(draft) if draft.seating.away else None,
        stage=view.stage,
    )


def _template(draft: Draft, view: View) -> Template:
    draft.method = "view"
    seating, order = draft.seating, None if view.order is None else tuple(view.order)
    if seating.template is None or seating.template.order != order:
        seating.template = _new_template(draft, order)
    return seating.template


def _new_template(draft: Draft, order: tuple[str, ...] | None) -> Template:
    session = draft.session
    seated = {member.user_id: member for member in session.members}
    ordered = [seated[each] for each in (seated if order is None else order) if each in seated]
    players = tuple(
        PlayerDto(each.user_id, each.name, each.profile_image_url) for each in ordered if each.connected
    )
    state = replace(
        _BLANK,
        session_id=session.id,
        entry_code=session.code,
        president_id=session.president,
        created_at=draft.context.local_time(session.created_at // 1000),
        players=players,
        game=session.game,
        members=session.members,
        result=session.result,
        room_options=session.room_options,
        is_contest=session.is_contest,
        former_members=session.former_members,
        awaited_players=() if session.result else session.awaited,
        standings=session.standings,
        options=session.options if draft.game.public_refusals else {},
        rematch=session.rematch,
        paused=session.paused,
        turn_order=tuple(each.user_id for each in ordered) if len(ordered) > len(players) else (),
    )
    places: dict[str | None, int] = {each.user_id: place for place, each in enumerate(players)}
    return Template(
        order, places, replace(state, is_my_turn=False, is_president=False), encode(state)[:-1] + b","
    )


def _grace_remaining_ms(draft: Draft) -> dict[str, int] | None:
    if draft.session.result or draft.own_grace_seconds() is None:
        return None
    ends = {user_id: draft.grace_ends(user_id) for user_id in draft.seating.away}
    return {user_id: max(0, at - draft.context.now) for user_id, at in ends.items() if at} or None
