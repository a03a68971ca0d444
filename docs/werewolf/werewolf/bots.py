"""A bot knows only what a person in its seat would."""

from random import Random

from werewolf.state import Board


def pick_target(board: Board, choices: list[str], random: Random) -> str:
    """The seer's wolf, or else someone whom others have named, or else anyone who is not known."""
    wolves = [each for each in choices if board.role == "seer" and board.known.get(each) == "wolf"]
    unknown = [each for each in choices if each not in board.known]
    named = [each for each in (board.votes | board.choices).values() if each and each in unknown]
    return random.choice(wolves or named or unknown or choices)
