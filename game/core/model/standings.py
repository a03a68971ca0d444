"""A kept room's count of each player's games, wins and losses."""

from collections.abc import Iterable

from game.wire.dto import PlayerDto, Result, StandingDto

MOST_STANDINGS = 100


def after_game(
    standings: tuple[StandingDto, ...], players: Iterable[PlayerDto], result: Result
) -> tuple[StandingDto, ...]:
    """Best first. Past the limit, the lowest of those who did not play this game are forgotten."""
    others, played = {each.user_id: each for each in standings}, []
    for user_id, name in {player.user_id: player.name for player in players}.items():
        old = others.pop(user_id, StandingDto(user_id, name, 0, 0, 0))
        wins, losses = old.wins + (user_id in result.winner_ids), old.losses + (user_id in result.loser_ids)
        played.append(StandingDto(user_id, name, old.games + 1, wins, losses))
    remembered = [*played, *others.values()][:MOST_STANDINGS]
    return tuple(sorted(remembered, key=lambda each: (-each.wins, each.losses, -each.games)))
