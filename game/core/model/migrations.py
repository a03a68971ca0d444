"""Brings a session that an earlier release stored up to today's format. Its next step stores it so."""

import msgspec
from msgspec.structs import replace

from game.core.model.session import Session, keys_of, queue_index


def from_format_1(session: Session) -> Session:
    # It did not keep the options that a rematch needs, but a game may have kept them in its state.
    state = msgspec.json.decode(session.state)
    options = state.get("options") if isinstance(state, dict) else None
    keys = keys_of(session)
    if not all(member.connected for member in session.members):  # a drop took a quick match off the queue
        keys = {key for key in keys if key[0] != queue_index(session.game, {})}
    return replace(session, options=options if isinstance(options, dict) else {}, stored_keys=keys)
