"""Lines of chat, and who may read each. Chat is no step, and is stored beside the room's sessions."""

from functools import partial

from msgspec import Raw

from game.core.draft import Draft, encode, require
from game.core.model.inputs import Command
from game.core.model.session import Session, hash_token
from game.core.model.step import ChatLine, SessionMessage, Step
from game.plugins.catalog import has_hook
from game.rules.contract import Announcement
from game.wire.dto import ChatLineDto, GameEventDto
from game.wire.errors import ErrorType, OverLimit, Refusal
from game.wire.text import visible_text

LONGEST_LINE = 500
LINES_SHOWN = 100
PRIVATE_LINES_KEPT = 300  # they have several audiences

moved_on = partial(
    Refusal, ErrorType.WRONG_GAME_STATE, "The game has moved on, so the line was not sent.", "stage-changed"
)


def say(draft: Draft, command: Command, user_id: str, text: str, stage: str | None) -> Step:
    session, draft.actor = draft.session, user_id
    text = visible_text(text, "text", LONGEST_LINE)
    if command.over_chat_rate:
        raise OverLimit(ErrorType.RATE_LIMIT_EXCEEDED, "chat-rate", "Too many lines of chat")
    if stage is not None and stage != draft.view().stage:
        raise moved_on()
    said = Announcement("chat", {"text": text})
    if session.started and not session.result and has_hook(draft.game, "say"):
        draft.method = "say"
        said = draft.game.say(draft.state, draft.room, user_id, text)
    request_id = command.request_id or str(draft.context.random.getrandbits(128))
    line = _line_of(draft, user_id, said, line_id(session, user_id, request_id))
    messages = [message_for(session, line)]
    return Step(session, messages=messages, user_id=user_id, is_secret=draft.is_secret, line=line)


def ask_for_history(draft: Draft, user_id: str | None) -> Step:
    if user_id is None and not draft.session.room_options.public_chat:
        raise Refusal(ErrorType.PLAYER_NOT_FOUND, "Only those who have a seat can read this room's chat.")
    return Step(draft.session, user_id=user_id, asks_for_chat=True)


def line_id(session: Session, user_id: str, request_id: str) -> str:
    """The same for a retry. Nobody else can work it out, so it does not give an anonymous sender away."""
    return hash_token(f"{session.claims[user_id].person} {session.id} {request_id}")[:16]


def message_for(session: Session, line: ChatLine, banned: tuple[str, ...] = ()) -> SessionMessage:
    if line.is_public and session.room_options.public_chat:
        return SessionMessage("events", bytes(line.body))
    welcome = (claim for user_id, claim in session.claims.items() if user_id not in banned)
    holders = {holder for claim in welcome if line.is_for(claim.person) for holder in claim.holders}
    return SessionMessage("events", bytes(line.body), tuple(sorted(holders)))


def history_for(session: Session, user_id: str | None, lines: list[ChatLine]) -> bytes:
    person = user_id and session.claims[user_id].person
    shown = [line.body for line in lines if (line.is_for(person) if person else line.is_public)]
    return encode(GameEventDto("chat-history", None, {"lines": shown[-LINES_SHOWN:]}))


def trimmed(lines: list[ChatLine]) -> list[ChatLine]:
    """Private lines push out no others, which would show that they were sent."""
    open_ids = [line.id for line in lines if line.readers is None]
    private_ids = [line.id for line in lines if line.readers is not None]
    kept = {*open_ids[-LINES_SHOWN:], *private_ids[-PRIVATE_LINES_KEPT:]}
    return [line for line in lines if line.id in kept]


def _line_of(draft: Draft, user_id: str, said: Announcement, new_id: str) -> ChatLine:
    name, to = require(tuple[str, list[str] | None], (said.name, said.to))
    sender, claims = None if said.anonymous else user_id, draft.session.claims
    user_name = sender and draft.room.name_of(sender)
    body = ChatLineDto(
        name, sender, said.data, to is not None, id=new_id, at_ms=draft.context.now, user_name=user_name
    )
    if to is None:
        return ChatLine(new_id, Raw(encode(body)), is_public=bool(draft.session.room_options.public_chat))
    readers = tuple(claim.person for seat, claim in claims.items() if seat in to or seat == user_id)
    return ChatLine(new_id, Raw(encode(body)), readers)
