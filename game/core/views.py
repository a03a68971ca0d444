"""Builds each recipient's GameStateDto from what the game lets it see."""

import time
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import product
from typing import Any

from msgspec.structs import replace

from game.core.draft import Draft, encode
from game.core.step import States
from game.dto import GameStateDto, MemberDto, Phase, PlayerDto, Status
from game.rules.contract import View

_STATUS: dict[Phase, Status] = {
    Phase.WAITING_ROOM: "pending",
    Phase.ORDER_REGISTER: "ordering",
    Phase.GAME_PLAYING: "onGoing",
    Phase.LEE_SOON_SIN: "onGoing",
    Phase.GAME_FINISHED: "finished",
}
_COINS = set(product([None, "head", "tail"], repeat=2))


def state_for(draft: Draft, view: View, user_id: str | None, token: str | None = None) -> GameStateDto:
    """The state as one seat sees it, or as a watcher does."""
    state = _watchers_state(draft, view)
    return state if user_id is None else _as_seen_by(user_id, state, view, token)


def encode_state(draft: Draft, user_id: str | None, token: str | None = None) -> bytes:
    return encode(state_for(draft, draft.view(), user_id, token))


def encode_states(draft: Draft, view: View) -> States:
    """A connection with several seats sees as the one that acted, or else as its first."""
    session, state = draft.session, _watchers_state(draft, view)
    states = States(encode(state), {})
    different = {session.president, view.current, *view.movers, *(view.private_boards or ())}
    if view.moves is not None:
        different.update(session.claims)
    for user_id, claim in session.claims.items():
        body = encode(_as_seen_by(user_id, state, view)) if user_id in different else states.for_watchers
        if claim.holder and (claim.holder not in states.by_connection or user_id == draft.actor):
            states.by_connection[claim.holder] = body
    return states


def _as_seen_by(user_id: str, state: GameStateDto, view: View, token: str | None = None) -> GameStateDto:
    return replace(
        state,
        board=view.private_boards.get(user_id, view.board) if view.private_boards else view.board,
        is_my_turn=user_id == view.current or user_id in view.movers,
        is_president=user_id == state.president_id,
        available_moves=None if view.moves is None else _listed(view.moves.get(user_id, {})),
        resume_token=token,
    )


def _listed(moves: Mapping[str, Mapping[str, Iterable[Any]]]) -> dict[str, dict[str, list[Any]]]:
    return {verb: {name: list(choices) for name, choices in fields.items()} for verb, fields in moves.items()}


def _watchers_state(draft: Draft, view: View) -> GameStateDto:
    draft.method = "view"
    session, ends_at = draft.session, view.ends_at
    players, places = _players(session.members, None if view.order is None else tuple(view.order))
    place = places.get(view.current)
    if tuple(view.coins) not in _COINS:
        raise ValueError("a View's coins are two of None, 'head' and 'tail'")
    return GameStateDto(
        session_id=session.id,
        entry_code=session.code,
        president_id=session.president,
        created_at=local_time(session.created_at // 1000),
        status=_STATUS[view.phase],
        game_state=view.phase,
        players=players,
        current_player_index=place or 0,
        current_player=None if place is None else players[place],
        is_clockwise=bool(view.clockwise),
        first_coin_state=view.coins[0],
        second_coin_state=view.coins[1],
        game_end_time=None if ends_at is None else local_time(ends_at // 1000),
        game=session.game,
        version=session.version,
        members=session.members,
        remaining_ms=None if ends_at is None else max(0, int(ends_at) - draft.room.now),
        board=view.board,
        result=session.result,
        room_options=session.room_options,
        grace_remaining_ms=_grace_remaining_ms(draft) if len(players) < len(session.members) else None,
        former_members=session.former_members,
        awaited_players=session.awaited,
        rematch=session.rematch,
        stage=view.stage,
        is_my_turn=False,
        is_president=False,
    )


def _grace_remaining_ms(draft: Draft) -> dict[str, int] | None:
    if draft.session.result or (seconds := draft.own_grace_seconds()) is None:
        return None
    return {
        user_id: max(0, draft.wait_ends(claim.dropped_at, seconds) - draft.room.now)
        for user_id, claim in draft.session.claims.items()
        if claim.dropped_at is not None
    } or None


@lru_cache(maxsize=4096)
def _players(
    members: tuple[MemberDto, ...], order: tuple[str, ...] | None
) -> tuple[tuple[PlayerDto, ...], dict[str | None, int]]:
    """Those who are connected, in a game's order, and the place of each."""
    present = {member.user_id: member for member in members if member.connected}
    ordered = present.values() if order is None else filter(None, map(present.get, order))
    players = tuple(PlayerDto(each.user_id, each.name, each.profile_image_url) for each in ordered)
    return players, {each.user_id: place for place, each in enumerate(players)}


@lru_cache(maxsize=4096)
def local_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(seconds))
