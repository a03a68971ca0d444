"""Each board is built up from what its viewer may know. Nothing is ever subtracted from the state."""

from msgspec.structs import replace

from werewolf.rules import targets, winning_team
from werewolf.state import Board, Village


def public_board(village: Village) -> Board:
    is_over = village.abandoned or winning_team(village)
    return Board(
        round=village.round,
        alive=village.alive,
        revealed={each: role for each, role in village.roles.items() if is_over or each not in village.alive},
        votes=village.choices if village.stage == "day" else {},
    )


def own_board(village: Village, public: Board, player: str) -> Board:
    role = village.roles[player]
    pack = [each for each in village.roles if each != player and village.roles[each] == role == "wolf"]
    known = village.inspected if role == "seer" else pack
    tonight = village.choices if village.stage == "night" and player in village.alive else {}
    return replace(
        public,
        role=role,
        known={each: village.roles[each] for each in known},
        choices={each: tonight[each] for each in (player, *pack) if each in tonight},
    )


def moves_of(village: Village, player: str) -> dict[str, dict[str, list[str]]]:
    fields = {"target": targets(village, player)}
    return {"choose": fields} if village.stage == "night" else {"vote": fields, "abstain": {}}
