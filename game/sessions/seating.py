"""What follows from who sits where. Most steps change none of it, so they share one of these."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct

from game.dto import MemberDto, PlayerDto


class Claim(Struct, frozen=True, omit_defaults=True, gc=False):
    """A person's hold on a seat."""

    token_hash: str
    holder: str | None = None  # a connection, as "<broker id>.<number>"
    dropped_at: int | None = None


class LineUp(Struct, gc=False):
    """Those present, in a game's order."""

    order: tuple[str, ...] | None
    players: tuple[PlayerDto, ...]
    players_json: Any
    places: dict[str | None, int]


class Seating:
    __slots__ = (
        "_line_up",
        "_members",
        "anyone_dropped",
        "claims_json",
        "first_seats",
        "held",
        "members_json",
    )

    def __init__(self, members: tuple[MemberDto, ...], claims: Mapping[str, Claim]) -> None:
        self.members_json, self.claims_json = _encoded(members), _encoded(claims)
        self.held: dict[str, tuple[str, ...]] = {}  # each connection's seats
        for user_id, claim in claims.items():
            if claim.holder:
                self.held[claim.holder] = (*self.held.get(claim.holder, ()), user_id)
        self.first_seats = {seats[0]: holder for holder, seats in self.held.items()}
        self.anyone_dropped = any(claim.dropped_at is not None for claim in claims.values())
        self._members = members
        self._line_up: LineUp | None = None

    def line_up(self, order: tuple[str, ...] | None) -> LineUp:
        if self._line_up is None or self._line_up.order != order:
            present = {member.user_id: member for member in self._members if member.connected}
            members = present.values() if order is None else filter(None, map(present.get, order))
            players = tuple(PlayerDto(each.user_id, each.name, each.profile_image_url) for each in members)
            places: dict[str | None, int] = {each.user_id: place for place, each in enumerate(players)}
            self._line_up = LineUp(order, players, _encoded(players), places)
        return self._line_up


def _encoded(value: object) -> Any:
    """A stand-in for a value, which the encoder only has to copy."""
    return msgspec.Raw(msgspec.json.encode(value))
