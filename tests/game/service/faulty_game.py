"""A game in which a test can make any method go wrong, in any of the ways that an author might."""

import asyncio
import sys

from msgspec import Struct
from msgspec.structs import replace

from game import ErrorType, Event, Game, Move, Outcome, Refusal, Result, View

TURN_MS = 30_000


class Count(Struct):
    count: int = 0
    due: int | None = None
    seen: list[str] = []


class Nothing(Struct):
    pass


class Fussy(Struct):
    def __post_init__(self):
        raise Refusal("a plain code", "No.")


def raises(error):
    def fault(_):
        raise error

    return fault


def spoils_its_argument(state):
    if isinstance(state, Count):
        state.count = object()
    raise KeyError


RAISED = {
    "exception": raises(ZeroDivisionError()),
    "exit": lambda _: sys.exit(),
    "interrupt": raises(KeyboardInterrupt()),
    "cancelled": raises(asyncio.CancelledError()),
    "surrogate in the error": raises(ValueError("\ud800")),
    "refusal with a plain code": raises(Refusal("INVALID_MOVE", "No.")),
    "refusal with no text": raises(Refusal(ErrorType.INVALID_MOVE, object())),
    "refusal with a surrogate": raises(Refusal(ErrorType.INVALID_MOVE, "No.", "\ud800")),
    "changed in place": spoils_its_argument,
}
BAD_STATES = {
    "fraction": lambda state: replace(state, count=0.5),
    "none": lambda _: None,
    "surrogate in the state": lambda state: replace(state, seen=["\ud800"]),
    "event with an object": lambda state: Outcome(state, (Event(ErrorType.TURN_SKIPPED, object()),)),
    "event with a surrogate": lambda state: Outcome(state, (Event(ErrorType.TURN_SKIPPED, "\ud800"),)),
    "event that is none": lambda state: Outcome(state, ("news",)),
}
BAD_ANSWERS = {
    "view": {
        "no view": lambda _: {},
        "object on the board": lambda _: View(board=object()),
        "object on a private board": lambda _: View(board=1, private_boards={"ann": object()}),
    },
    "result": {"no result": lambda _: "won", "number for a winner": lambda _: Result("won", (1,))},
    "deadline": {"word": lambda _: "soon", "infinity": lambda _: float("inf")},
    "bot_pause": {"not a number": lambda _: float("nan")},
    "bot_move": {"no such move": lambda _: ("fly", Nothing()), "refused": lambda _: ("refuse", Nothing())},
    "is_contest": {},
}
STATE_METHODS = ["add", "start", "drop", "resume", "leave", "abandon", "expire"]
FAULTS = (
    dict.fromkeys(STATE_METHODS, RAISED | BAD_STATES)
    | {method: RAISED | answers for method, answers in BAD_ANSWERS.items()}
    | {"setup": RAISED | {"none": BAD_STATES["none"]}}
)


class FaultyGame(Game[Count]):
    state_type = Count
    max_players = 4

    def __init__(self):
        self.fault_in = lambda method: None  # gives what to do in place of that method
        self.calls = []
        self.moves = {
            "add": Move(lambda state, *_: self._answer("add", state, replace(state, count=state.count + 1))),
            "fussy": Move(lambda state, *_: state, Fussy),
            "refuse": Move(lambda state, *_: raises(Refusal(ErrorType.INVALID_MOVE, "No."))(state)),
        }

    def fail(self, method, fault):
        self.fault_in = {method: FAULTS[method][fault]}.get

    def _answer(self, method, state, answer):
        self.calls.append(method)
        fault = self.fault_in(method)
        return fault(state) if fault else answer

    def setup(self, options):
        return self._answer("setup", None, Count())

    def start(self, state, room):
        return self._answer("start", state, replace(state, due=room.now + TURN_MS))

    def view(self, state, room):
        return self._answer("view", None, View(board=state.count))

    def result(self, state, room):
        return self._answer("result", None, None)

    def is_contest(self, state):
        return self._answer("is_contest", None, False)

    def drop(self, state, room, user_id):
        return self._answer("drop", state, state)

    def resume(self, state, room, user_id):
        return self._answer("resume", state, state)

    def leave(self, state, room, user_id):
        return self._answer("leave", state, state)

    def abandon(self, state, room):
        return self._answer("abandon", state, state)

    def deadline(self, state, room):
        return self._answer("deadline", None, state.due)

    def expire(self, state, room):
        return self._answer("expire", state, replace(state, count=state.count + 100, due=room.now + TURN_MS))

    def bot_pause(self, view, user_id):
        return self._answer("bot_pause", None, 7.0)

    def bot_move(self, view, user_id, random):
        return self._answer("bot_move", None, ("add", Nothing()))
