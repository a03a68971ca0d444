"""The moves, and how a night and a day end."""

from collections import Counter

from msgspec.structs import replace

from game import Announcement, ErrorType, Outcome, Refusal, Room
from werewolf.state import Role, Target, Village


def deal(village: Village, room: Room) -> Village:
    players = tuple(member.user_id for member in room.members)
    roles: list[Role] = ["wolf"] * ((len(players) - 1) // 3)
    roles += ["seer"]
    roles += ["villager"] * (len(players) - len(roles))
    room.random.shuffle(roles)
    return replace(village, roles=dict(zip(players, roles, strict=True)), alive=players, began_at=room.now)


def targets(village: Village, player: str) -> list[str]:
    """Whom a living player may name now."""
    hunting = village.stage == "night" and village.roles[player] == "wolf"
    spared = village.living("wolf") if hunting else (player,)
    return [other for other in village.alive if other not in spared]


def choose(village: Village, room: Room, player: str, body: Target) -> Outcome[Village]:
    """Every role has this same night move, so neither its verb nor its timing tells who is what."""
    return record(village, room, player, "night", body.target)


def vote(village: Village, room: Room, player: str, body: Target) -> Outcome[Village]:
    return record(village, room, player, "day", body.target)


def abstain(village: Village, room: Room, player: str, body: object) -> Outcome[Village]:
    return record(village, room, player, "day", None)


def record(village: Village, room: Room, player: str, stage: str, target: str | None) -> Outcome[Village]:
    """A player may change their mind until the stage ends."""
    require_alive(village, player)
    if village.stage != stage:
        raise Refusal(ErrorType.INVALID_MOVE, f"It is not {stage}.", f"not-{stage}")
    if target is not None and target not in targets(village, player):
        raise Refusal(ErrorType.INVALID_MOVE, "You cannot name that player.", "bad-target")
    return end_stage_if_ready(replace(village, choices=village.choices | {player: target}), room)


def require_alive(village: Village, player: str) -> None:
    if player not in village.alive:
        raise Refusal(ErrorType.INVALID_MOVE, "The dead cannot act or speak.", "dead")


def end_stage_if_ready(village: Village, room: Room) -> Outcome[Village]:
    if winning_team(village) or len(village.choices) < len(village.alive):
        return Outcome(village)
    return end_stage(village, room)


def end_stage(village: Village, room: Room) -> Outcome[Village]:
    ended = end_night(village, room) if village.stage == "night" else end_day(village)
    return Outcome(replace(ended.state, choices={}, began_at=room.now), ended.events)


def end_night(village: Village, room: Room) -> Outcome[Village]:
    # A missing choice is made at random. With no victim, all would know that the absent player is the wolf.
    def choice_of(player: str) -> str:
        return village.choices.get(player) or room.random.choice(targets(village, player))

    whispers = []
    for seer in village.living("seer"):
        seen = choice_of(seer)
        village = replace(village, inspected=(*village.inspected, seen))
        finding = {"target": seen, "role": village.roles[seen]}
        whispers.append(Announcement("seen", finding, to=(seer,), anonymous=True))
    victim = room.random.choice([choice_of(wolf) for wolf in village.living("wolf")])
    village, death = kill(village, victim, "killed")
    return Outcome(replace(village, stage="day"), (*whispers, death))


def end_day(village: Village) -> Outcome[Village]:
    """Whoever has more votes than anyone else, and than there are abstentions, is voted out."""
    (leader, most), *rest = Counter(village.choices.values()).most_common() or [(None, 0)]
    if leader is None or any(count == most for _, count in rest):
        news = Announcement("undecided", anonymous=True)
    else:
        village, news = kill(village, leader, "voted-out")
    next_round = village.round if winning_team(village) else village.round + 1
    return Outcome(replace(village, stage="night", round=next_round), (news,))


def kill(village: Village, player: str, cause: str) -> tuple[Village, Announcement]:
    """Choices by or of this player are dropped too, so that those who named them can choose again."""
    alive = tuple(other for other in village.alive if other != player)
    choices = {by: target for by, target in village.choices.items() if player not in (by, target)}
    # Anonymous, or it would carry the id of whoever happened to choose last.
    news = Announcement(cause, {"target": player, "role": village.roles[player]}, anonymous=True)
    return replace(village, alive=alive, choices=choices), news


def winning_team(village: Village) -> str | None:
    wolves = len(village.living("wolf"))
    if not wolves:
        return "village"
    return "wolves" if 2 * wolves >= len(village.alive) else None
