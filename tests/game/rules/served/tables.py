"""Duels and races that have started, and short ways to read their states."""

from tests.support.players import caught_up, seat_table


def duel(url):
    return seat_table(url, "ann", "bob", game="minesweeper")


def race(url, *user_ids):
    players = seat_table(url, *user_ids, game="2048")
    players[0].do("start-game")
    return caught_up(players)


def outcome(state):
    result = state["result"]
    return result["reason"], result["winnerIds"], result["loserIds"]


def user_ids(people):
    return [person["userId"] for person in people]


def reason_refused(player, verb, **body):
    refusal = player.command(verb, **body)[-1]
    assert (refusal["errorType"], refusal["kind"]) == ("INVALID_MOVE", "refusal")
    return refusal["reason"]


def is_closed_normally(player):
    return (player.wire.frame(), player.wire.close_code) == (None, 1000)
