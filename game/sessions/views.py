"""Builds each recipient's GameStateDto from what the game lets it see."""

import time
from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from game.dto import GameStateDto, Phase, PlayerDto, Status
from game.rules.contract import View
from game.sessions.document import AnySession
from game.sessions.draft import Draft

STATUS: dict[Phase, Status] = {
    Phase.WAITING_ROOM: "pending",
    Phase.ORDER_REGISTER: "ordering",
    Phase.GAME_PLAYING: "onGoing",
    Phase.LEE_SOON_SIN: "onGoing",
    Phase.GAME_FINISHED: "finished",
}

# How an encoded state ends, by (isMyTurn, isPresident).
_ENDINGS = {
    (turn, president): msgspec.json.encode({"isMyTurn": turn, "isPresident": president})[1:]
    for turn in (False, True)
    for president in (False, True)
}
_WATCHER_ENDING = _ENDINGS[False, False]
_encode = msgspec.json.Encoder().encode


class States(Struct, gc=False):
    """One version of a session, encoded once for each way of seeing it."""

    for_watchers: bytes
    by_connection: dict[str, bytes]


def view_of(draft: Draft) -> View:
    session = draft.session
    view = draft.game.view(session.state, draft.room)
    if session.result:
        return View(board=view.board, private_boards=view.private_boards, phase=Phase.GAME_FINISHED, order=())
    if not session.started:
        return View(board=view.board, private_boards=view.private_boards, phase=Phase.WAITING_ROOM)
    return view


def state_for(draft: Draft, view: View, user_id: str | None, token: str | None = None) -> GameStateDto:
    """The state as one seat sees it, or as a watcher does."""
    state = _watchers_state(draft.session, view, draft.now)
    if user_id is None:
        return state
    return replace(
        state,
        board=(view.private_boards or {}).get(user_id, view.board),
        is_my_turn=user_id == view.current or user_id in view.movers,
        is_president=user_id == draft.session.president,
        resume_token=token,
    )


def encode_state(draft: Draft, user_id: str | None, token: str | None = None) -> bytes:
    return _encode(state_for(draft, view_of(draft), user_id, token))


def encode_states(draft: Draft, view: View) -> States:
    session = draft.session
    for_watchers = _encode(_watchers_state(session, view, draft.now))
    by_connection: dict[str, bytes] = {}
    for user_id, claim in session.claims.items():
        # A connection with several seats sees as the one that acted, else as its first.
        if claim.holder is None or (claim.holder in by_connection and user_id != draft.actor):
            continue
        flags = user_id == view.current or user_id in view.movers, user_id == session.president
        if view.private_boards:
            by_connection[claim.holder] = _encode(state_for(draft, view, user_id))
        elif True in flags:
            by_connection[claim.holder] = for_watchers[: -len(_WATCHER_ENDING)] + _ENDINGS[flags]
        else:
            by_connection[claim.holder] = for_watchers
    return States(for_watchers, by_connection)


def _watchers_state(session: AnySession, view: View, now: int) -> GameStateDto:
    present = {
        member.user_id: PlayerDto(member.user_id, member.name, member.profile_image_url)
        for member in session.members
        if member.connected
    }
    order = present if view.order is None else view.order
    players = tuple([present[user_id] for user_id in order if user_id in present])
    current = present.get(view.current) if view.current else None
    return GameStateDto(
        session_id=session.id,
        entry_code=session.code,
        president_id=session.president,
        created_at=_local_time(session.created_at // 1000),
        status=STATUS[view.phase],
        game_state=view.phase,
        players=players,
        current_player_index=players.index(current) if current else 0,
        current_player=current,
        is_clockwise=view.clockwise,
        first_coin_state=view.coins[0],
        second_coin_state=view.coins[1],
        game_end_time=None if view.ends_at is None else _local_time(view.ends_at // 1000),
        game=session.game,
        version=session.version,
        members=session.members,
        remaining_ms=None if view.ends_at is None else max(0, view.ends_at - now),
        board=view.board,
        result=session.result,
        is_my_turn=False,
        is_president=False,
    )


@lru_cache(maxsize=4096)
def _local_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(seconds))
