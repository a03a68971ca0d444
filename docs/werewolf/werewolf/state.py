"""What the broker stores, and the parts of it that players may see."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from game import UserId

Role = Literal["wolf", "seer", "villager"]


class Options(Struct, frozen=True, rename="camel"):
    """The longest that a day and a night may take."""

    day_seconds: Annotated[int, Meta(ge=10, le=900)] = 180
    night_seconds: Annotated[int, Meta(ge=10, le=300)] = 45


class Target(Struct, frozen=True):
    """The body of `choose` and `vote`."""

    target: UserId


class Village(Struct, frozen=True):
    """The whole state. It never leaves the broker."""

    options: Options
    roles: dict[str, Role] = {}
    alive: tuple[str, ...] = ()
    stage: Literal["night", "day"] = "night"
    round: int = 1
    began_at: int = 0  # when this stage began
    choices: dict[str, str | None] = {}  # of this stage, by player; None is an abstention
    inspected: tuple[str, ...] = ()  # by the seer
    abandoned: bool = False

    def living(self, role: Role) -> tuple[str, ...]:
        return tuple(player for player in self.alive if self.roles[player] == role)


class Board(Struct, frozen=True, omit_defaults=True):
    """What one viewer sees."""

    round: int
    alive: tuple[str, ...]
    revealed: dict[str, Role] = {}  # the dead, and at the end everyone
    votes: dict[str, str | None] = {}  # by day only
    # The rest is only in a player's own board.
    role: Role | None = None
    known: dict[str, Role] = {}  # a wolf's pack, or the seer's findings
    choices: dict[str, str | None] = {}  # tonight: your own, and your pack's
