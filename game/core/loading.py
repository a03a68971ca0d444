"""Steps that another broker took, or an earlier run of this one: reading them, and showing them."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import asdict, replace

from game.core import seats
from game.core.apply import guarded
from game.core.draft import decoder_of, draft_of, encode
from game.core.model.inputs import Context
from game.core.model.migrations import from_format_1
from game.core.model.seating import document_start, seating_of
from game.core.model.session import FORMAT, Progress, Session
from game.core.model.step import Close, Step
from game.core.views import encode_states
from game.plugins.budget import budgeted
from game.plugins.catalog import Catalog
from game.rules.contract import Game
from game.wire.errors import ErrorType, Refusal


class Unreadable(Refusal):
    """A stored document that this broker cannot use, and leaves as it is."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            ErrorType.INTERNAL_SERVER_ERROR, f"This session cannot be read: {cause}.", "unreadable"
        )
        self.cause = cause


class _Format(Struct):
    """The one field that every format of a document has."""

    format: int


def require_format(document: bytes, newest: int) -> None:
    if decoder_of(_Format)(document).format > newest:
        raise Unreadable("a newer release wrote it")


def load(document: bytes, games: Catalog, earlier: Session | None = None) -> Session:
    """If only its Progress differs from an `earlier` version's, the two share the rest."""
    try:
        if earlier and (rest := document.removeprefix(document_start(earlier))).startswith(b'"state":'):
            session = replace(earlier, **asdict(decoder_of(Progress)(b"{" + rest)))
        else:
            require_format(document, FORMAT)
            session = decoder_of(Session)(document)
            session = from_format_1(session) if session.format == 1 else session
            session = replace(session, format=FORMAT, seating=seating_of(session))
        if (game := games.get(session.game)) is None:
            raise Unreadable(f"its game, {session.game}, is not installed")
        if session.state_format > game.state_format:
            raise Unreadable("a newer release wrote it")
        return budgeted(session.game, _with_state, session, game)
    except Unreadable:
        raise
    except BaseException as error:  # the guard around the game's `upgrade` and its state's type
        raise Unreadable(f"it does not decode: {error!a}") from error


def _with_state(session: Session, game: Game[Any]) -> Session:
    decode = decoder_of(game.state_type)
    if session.state_format < game.state_format:
        state = decode(encode(game.upgrade(msgspec.json.decode(session.state), session.state_format)))
        return replace(session, state=Raw(encode(state)), state_format=game.state_format, live_state=state)
    advice = f"raise the `state_format` of {session.game}, and write its `upgrade`"
    try:
        state = decode(session.state)
    except msgspec.ValidationError as error:
        raise Unreadable(f"its state does not fit the game ({error!a}): {advice}") from error
    if (kept := encode(state)) != bytes(session.state):
        stored, read = (set(_fields_in(msgspec.json.decode(each))) for each in (session.state, kept))
        if lost := stored - read:
            raise Unreadable(f"the game would lose its state's field {min(lost)[-1]!a}: {advice}")
    return replace(session, live_state=state)


def _fields_in(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield (*path, name)
            yield from _fields_in(inner, (*path, name))
    elif isinstance(value, list):
        for inner in value:
            yield from _fields_in(inner, path)


def render(session: Session, context: Context, actor: str | None, since: Session | None = None) -> Step:
    """The states of a stored version. If steps were missed `since` one, also who has lost a seat."""
    draft = draft_of(session, context)
    draft.actor, draft.must_take_effect = actor, True
    for user_id, old in since.claims.items() if since and not session.result else ():
        claim = session.claims.get(user_id)
        if claim and old.holder and claim.holder not in (old.holder, None):
            seats.tell_displaced(draft, user_id, old.holder)
        elif old.holder and not (claim and claim.holder):
            draft.closes += (Close(old.holder, come_back=True),)
    step = guarded(draft, lambda *_: Step(session, states=encode_states(draft, draft.view())), None)
    step.messages, step.closes = draft.messages, draft.closes
    return step
