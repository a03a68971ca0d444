"""A coin game of four on our broker, which knows what each player must see after every command."""

import json
from functools import cache, partial

import msgspec

from tests.bench.load.ledger import Ledger, RunFailed
from tests.bench.load.wire import frame

SEATS = range(4)
PRESIDENT = 0
TURN = (  # a command, and the coins after it
    ("coin", b'{"coinType":"first","state":"head"}', ("head", None)),
    ("coin", b'{"coinType":"second","state":"tail"}', ("head", "tail")),
    ("next-turn", b"{}", (None, None)),
)


class Seen(msgspec.Struct, rename="camel", gc=False, repr_omit_defaults=True):
    """The fields of a state or an error that the check compares."""

    session_id: str | None
    version: int | None = None
    game_state: str | None = None
    current_player_index: int | None = None
    first_coin_state: str | None = None
    second_coin_state: str | None = None
    is_my_turn: bool | None = None
    is_president: bool | None = None
    error_type: str | None = None


read_seen = msgspec.json.Decoder(Seen).decode


class Table:
    def __init__(self, session_id, wires, version, on_delivered):
        self.session_id, self.wires, self.version = session_id, wires, version
        self.ledger = Ledger(len(SEATS), on_delivered)
        self.current = 0
        self.moves_this_turn = 0
        self.leaving = False
        self._command = cache(self._command)
        for seat, wire in enumerate(wires):
            wire.on_message = partial(self._receive, seat)

    def start_playing(self, note=None):
        self._expect_state("GAME_PLAYING", (None, None), note)
        self.wires[PRESIDENT].write(self._command("start-playing"))

    def play(self, note=None):
        """Make the next move of a turn that nobody loses."""
        mover = self.wires[self.current]
        verb, body, coins = TURN[self.moves_this_turn]
        self.moves_this_turn += 1
        if self.moves_this_turn == len(TURN):
            self._pass_turn()
        self._expect_state("GAME_PLAYING", coins, note)
        mover.write(self._command(verb, body))

    def expect_time_up(self, note):
        self.ledger.expect([Seen(self.session_id, error_type="GAME_TIME_EXPIRED")] * len(SEATS))
        self._expect_state("LEE_SOON_SIN", ("head", "head"), note)

    def carry_on(self, note):
        self._pass_turn()
        self._expect_state("GAME_PLAYING", (None, None), note)
        self.wires[PRESIDENT].write(self._command("continue-lee-soon-sin"))

    async def end(self):
        self.leaving, president = True, self.wires[PRESIDENT]
        president.on_message = None
        president.write(self._command("delete"))
        self.version = (await read_state(president))["version"]

    def _pass_turn(self):
        self.current = (self.current + 1) % len(SEATS)
        self.moves_this_turn = 0

    def _expect_state(self, phase, coins, note):
        self.version += 1
        common = (self.session_id, self.version, phase, self.current, *coins)
        self.ledger.expect([Seen(*common, seat == self.current, seat == PRESIDENT) for seat in SEATS], note)

    def _command(self, verb, body=b"{}"):
        return frame("SEND", {"destination": f"/app/session/{self.session_id}/{verb}"}, body)

    def _receive(self, seat, body):
        if not self.leaving or self.ledger.owed[seat]:
            self.ledger.receive(seat, read_seen(body))


def seat_request(seat, entry_code=None):
    """The frame that creates a session, or joins the one with this code."""
    who = {"userId": f"user-{seat}", "name": f"Player {seat}"}
    verb, body = ("join", who | {"entryCode": entry_code}) if entry_code else ("create", who)
    return frame("SEND", {"destination": f"/app/{verb}-session"}, json.dumps(body).encode())


async def read_state(wire):
    _, body = await wire.read(b"MESSAGE")
    state = json.loads(body)
    if "errorType" in state:
        raise RunFailed(f"refused: {state}")
    return state


async def seat_four(crowd, on_delivered):
    """A table whose order is registered. With several brokers, neighbours sit on different ones."""
    wires, state = [], {}
    for seat in SEATS:
        wire = await crowd.connect(broker=seat)
        await wire.subscribe("/topic/session-joined" if state else "/topic/session-created")
        wire.write(seat_request(seat, state.get("entryCode")))
        state = await read_state(wire)
        wires.append(wire)

    session = f"session/{state['sessionId']}"
    steps = [(wires[PRESIDENT], "start-game"), *((wire, "register-order") for wire in wires)]
    for wire, verb in steps:
        await wire.confirm("SEND", {"destination": f"/app/{session}/{verb}"})
    for wire in wires:
        # This makes its broker catch up with the others, so that no earlier state is still on its way.
        await wire.confirm("SEND", {"destination": f"/app/{session}/get-state"})
        await wire.subscribe(f"/topic/{session}", f"/topic/{session}/errors")
    return Table(state["sessionId"], wires, state["version"] + len(steps), on_delivered)
