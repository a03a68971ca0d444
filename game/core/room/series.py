"""A room is a series of sessions. The last one hands the room on to the next."""

from msgspec import UNSET
from msgspec.structs import replace

from game.core.draft import Draft
from game.core.model.inputs import Create, Join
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
    host = session.host if session.host in session.people else session.president
    inherited: dict[str, object] = {
        "series": session.series or session.id,
        "host": host,
        "awaited": (
            *(PlayerDto(each.user_id, each.name, each.profile_image_url) for each in seated),
            *session.awaited,
        ),
        "options": session.options if name == session.game else {},
        "banned": session.banned,
        "standings": session.standings,
    }
    # With a rematch, it has given its code and chat away, though that session may be gone by now.
    is_latest_kept, room_options = session.keep_ms and not session.rematch, session.room_options
    if room_options.locked and not session.people:  # nobody is left to unlock it, so only its chat stays shut
        room_options = replace(room_options, locked=UNSET)
    elif is_latest_kept:
        inherited["chat_id"] = session.chat_id or session.id
    if is_latest_kept:
        inherited["code"] = session.code
    if session.keep_ms:
        inherited["president"] = host if host in session.people else user_id  # even before they come
    return Create(
        join.connection,
        join.token,
        join.member,
        session_id="",
        game=name,
        options=join.options,
        room_options=room_options,
        follows=session.id,
        inherited=inherited,
        bots=bots[: options.seats_for_bots(session, user_id, game)],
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
