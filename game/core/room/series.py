"""A room is a series of sessions. The last one hands the room on to the next."""

from msgspec.structs import replace

from game.core.draft import Draft
from game.core.model.inputs import Create, Inheritance, Join
from game.core.model.session import Session
from game.core.room import options
from game.wire.dto import PlayerDto
from game.wire.errors import ErrorType, Refusal


class NextGame(Refusal):
    """The session has finished. The sender is to open this one instead."""

    def __init__(self, create: Create) -> None:
        super().__init__(ErrorType.WRONG_GAME_STATE, "The game is over.")
        self.create = create


def next_game(draft: Draft, join: Join) -> Create:
    session, user_id = draft.session, join.member.user_id
    name = join.game or session.game
    game = draft.context.games[name]
    if name != session.game:
        options.require_fit(session, user_id, game)
    seated = (each for each in session.members if each.user_id in session.claims)
    bots = tuple(each for each in session.members if each.bot and each.connected)
    inheritance = Inheritance(
        session_id=session.id,
        series=session.series or session.id,
        # A session that has a successor has given its code away, though the successor may be gone by now.
        code=session.code if session.is_kept and not session.rematch else "",
        chat_id=(session.chat_id or session.id) if session.is_kept else "",
        host=session.host if session.host in session.people else session.president,
        people=(
            *(PlayerDto(each.user_id, each.name, each.profile_image_url) for each in seated),
            *session.awaited,
        ),
        bots=bots[: options.seats_for_bots(session, user_id, game)],
        options=session.options if name == session.game else {},
        banned=session.banned,
        standings=session.standings,
    )
    return Create(
        join.connection,
        join.token,
        join.member,
        session_id="",
        game=name,
        options=join.options,
        room_options=session.room_options,
        inheritance=inheritance,
        origin=join.origin,
        verified=join.verified,
    )


def has_choice(session: Session, join: Join) -> bool:
    """Whether a rematch asks for another game or other options, which only the president may."""
    if not join.options and join.game in (None, session.game):
        return False
    if session.president in session.people and join.member.user_id not in (session.president, session.host):
        raise Refusal(ErrorType.NOT_PRESIDENT, "Only the president can choose the game and its options.")
    return True


def inheriting(session: Session, last: Inheritance) -> Session:
    """An empty session as the room's next. A kept room's host presides even before they come."""
    host_is_coming = session.is_kept and any(each.user_id == last.host for each in last.people)
    return replace(
        session,
        code=last.code or session.code,
        president=last.host if host_is_coming else session.president,
        host=last.host,
        series=last.series,
        chat_id=last.chat_id,
        awaited=last.people,
        options=last.options,
        banned=last.banned,
        standings=last.standings,
    )
