"""Builds each recipient's GameStateDto from what the game lets it see."""

import time
from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from game.dto import GameStateDto, Phase, Status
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
_WATCHERS_ENDING = _ENDINGS[False, False]
_encode = msgspec.json.Encoder().encode


class States(Struct, gc=False):
    """One version of a session, encoded once: a start that all share, and how it ends for each."""

    stem: bytes
    for_watchers: bytes
    by_connection: dict[str, bytes]  # for those who see it otherwise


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
    state = _watchers_state(draft, view)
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
    for_watchers = _encode(_watchers_state(draft, view, only_to_encode=True))
    viewers = session.seating.first_seats
    if draft.actor not in viewers:
        viewers = _with_actor(viewers, session, draft.actor)
    if view.private_boards:
        states = {holder: _encode(state_for(draft, view, user_id)) for user_id, holder in viewers.items()}
        return States(b"", for_watchers, states)
    endings = {}
    if holder := viewers.get(session.president):
        endings[holder] = _ENDINGS[False, True]
    for user_id in (view.current, *view.movers):
        if user_id in viewers:
            endings[viewers[user_id]] = _ENDINGS[True, user_id == session.president]
    return States(for_watchers.removesuffix(_WATCHERS_ENDING), _WATCHERS_ENDING, endings)


def _with_actor(viewers: dict[str, str], session: AnySession, actor: str | None) -> dict[str, str]:
    """A connection with several seats sees as the one that acted, not as its first."""
    if actor not in session.claims or not (holder := session.claims[actor].holder):
        return viewers
    return {user_id: other for user_id, other in viewers.items() if other != holder} | {actor: holder}


def _watchers_state(draft: Draft, view: View, *, only_to_encode: bool = False) -> GameStateDto:
    session, ends_at = draft.session, view.ends_at
    line_up = session.seating.line_up(view.order)
    place = line_up.places.get(view.current)
    return GameStateDto(
        session_id=session.id,
        entry_code=session.code,
        president_id=session.president,
        created_at=_local_time(session.created_at // 1000),
        status=STATUS[view.phase],
        game_state=view.phase,
        players=line_up.players_json if only_to_encode else line_up.players,
        current_player_index=place or 0,
        current_player=None if place is None else line_up.players[place],
        is_clockwise=view.clockwise,
        first_coin_state=view.coins[0],
        second_coin_state=view.coins[1],
        game_end_time=None if ends_at is None else _local_time(ends_at // 1000),
        game=session.game,
        version=session.version,
        members=session.seating.members_json if only_to_encode else session.members,
        remaining_ms=None if ends_at is None else max(0, ends_at - draft.now),
        board=view.board,
        result=session.result,
        is_my_turn=False,
        is_president=False,
    )


@lru_cache(maxsize=4096)
def _local_time(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(seconds))
