"""Lists of sessions, read straight from the store's indexes: no game is called, and nothing is cached."""

from contextlib import suppress
from itertools import product

from game.core.draft import decoder_of, encode
from game.core.model.session import EVERY_SESSION, Session, census_index, listed_index
from game.plugins.catalog import Catalog
from game.store.contract import Store
from game.wire.dto import ListedSessionDto, Phase, SessionListDto
from game.wire.times import local_time

MOST_LISTED = 50


async def list_sessions(store: Store, games: Catalog, game: str | None) -> bytes:
    """The answer to `list-sessions`."""
    rooms = [
        ListedSessionDto(
            entry_code=session.code,
            game=session.game,
            host=next((each.name for each in session.members if each.user_id == session.president), ""),
            seats=len(session.members),
            max_seats=games[session.game].max_players,
            game_state=session.phase,
        )
        for session in await read_sessions(store, await store.sessions_in(listed_index(game), MOST_LISTED))
        if session.is_listed
        and session.game in games
        and any(claim.dropped_at is None for claim in session.claims.values())
    ]
    return encode(SessionListDto(rooms))


async def summaries(store: Store, games: Catalog, only: str | None, most: int) -> list[dict[str, object]]:
    """For an operator. Unfinished sessions come first, and those of uninstalled games last."""
    session_ids: list[str] = []
    indexes = [census_index(game, phase) for phase, game in product(Phase, [only] if only else games)]
    for index in indexes if only else [*indexes, EVERY_SESSION]:
        if len(session_ids) < most:
            session_ids = list(dict.fromkeys(session_ids + await store.sessions_in(index, most)))[:most]
    return [
        {
            "sessionId": session.id,
            "entryCode": session.code,
            "game": session.game,
            "gameState": session.phase,
            "presidentId": session.president,
            "seats": len(session.members),
            "connected": sum(member.connected for member in session.members),
            "createdAt": local_time(session.created_at // 1000),
        }
        for session in await read_sessions(store, session_ids)
    ]


async def read_sessions(store: Store, session_ids: list[str]) -> list[Session]:
    sessions = []
    for document in filter(None, await store.load(session_ids) if session_ids else ()):
        with suppress(ValueError):  # it is logged as unreadable when it is next used
            sessions.append(decoder_of(Session)(document))
    return sessions
