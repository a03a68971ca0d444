"""What a game with secrets can keep from the table, on one broker and across two."""

from contextlib import ExitStack
from unittest.mock import ANY

import pytest
from msgspec import Struct

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from game import Announcement, ErrorType, Game, Move, Outcome, Refusal, Result, View
from tests.game.core.sessions.scenes import chat_of, why
from tests.support.players import Player, caught_up
from tests.support.processes import EngineProcess
from tests.support.waiting import until


class Whisper(Struct):
    to: list[str] | None = None
    anonymous: bool = False


def whisper(state, room, user_id, body):
    to = None if body.to is None else tuple(body.to)
    return Outcome(state, (Announcement("howl", {"at": "moon"}, to, body.anonymous),))


def bite(state, room, user_id, body):
    raise Refusal(ErrorType.INVALID_MOVE, "A wolf bites only once.", "bitten")


class Night(Game[bool]):
    """Ann and Bob are the wolves. The state says whether they have won."""

    state_type = bool
    min_players, min_players_to_continue, max_players = 4, 2, 4
    moves = {"whisper": Move(whisper, Whisper), "bite": Move(bite), "kick": Move(lambda *_: True)}

    def setup(self, options):
        return False

    def view(self, state, room):
        return View(board=None, stage="night", moves={"ann": {"bite": {"seat": range(2)}}})

    def say(self, state, room, user_id, text):
        if user_id not in ("ann", "bob"):
            raise Refusal(ErrorType.INVALID_MOVE, "You are asleep.", "asleep")
        return Announcement("chat", {"text": text}, to=("ann", "bob"))

    def result(self, state, room):
        return Result("wolves", ("ann", "bob")) if state else None


@pytest.fixture(params=["one broker", "two brokers"])
def table(request, tmp_path, log):
    """Ann, then the others and a watcher, who are on the second broker if there is one."""
    with ExitStack() as stack:
        shared = request.param == "two brokers"
        store = stack.enter_context(EngineProcess(tmp_path)).url if shared else "memory"
        settings = Settings(port=0, store=store)
        brokers = [
            stack.enter_context(ThreadedBroker(settings, games={"night": Night()}, on_log=log.extend))
            for _ in range(1 + shared)
        ]
        players = [Player(brokers[0].url), *(Player(brokers[-1].url, name) for name in ("bob", "cho", "dan"))]
        code = players[0].create(game="night")["entryCode"]
        for player in players[1:]:
            player.join(code)
        players.append(Player(brokers[-1].url).watch(players[0].session_id))
        players[0].do("start-game")
        for player in players:
            player.state()
            player.wire.subscribe(f"/topic/session/{player.session_id}/events")
        yield caught_up(players)


def heard(players):
    """What each gets, but for states, up to a whisper to everyone."""
    players[0].wire.send(
        "SEND", {"destination": f"/app/session/{players[0].session_id}/whisper"}, '{"anonymous":true}'
    )
    end = {"name": "howl", "userId": None, "data": {"at": "moon"}}
    return [
        [body for body in iter(lambda each=each: each.wire.frame().json, end) if "version" not in body]
        for each in players
    ]


def test_announcements_chat_and_refusals_reach_only_their_seats(table, log):
    ann, _, cho, *_ = table
    howl = {"name": "howl", "userId": "ann", "data": {"at": "moon"}}
    whisper = howl | {"private": True}
    chat = {
        "name": "chat",
        "userId": "ann",
        "data": {"text": "Cho?"},
        "private": True,
        "userName": "Ann",
        "id": ANY,
        "atMs": ANY,
    }
    assert [each.get("name") for each in ann.command("whisper")] == ["howl", None]
    for to in (["dan", "nobody"], []):
        ann.do("whisper", to=to)
    assert ann.command("say", text="Cho?") == [chat]
    assert (ann.refused("bite"), cho.refused("say", text="Zzz")) == ("INVALID_MOVE",) * 2
    assert heard(table) == [[], [howl, chat], [], [howl, whisper], [howl]]
    until(lambda: {"whisper", "bite", "say"} <= {line.get("verb") for line in log})
    secret = [line for line in log if line.get("verb") in ("whisper", "bite", "say")]
    assert {(line["user_id"], line["connection"]) for line in secret} == {(None, None)}


def test_a_private_line_stays_with_its_seats_and_its_stage(table):
    ann, bob, cho, *_ = table
    [sent] = ann.command("say", "at-night", text="Cho?", stage="night")
    assert why(ann.command("say", text="Late", stage="dusk")[-1]) == ("WRONG_GAME_STATE", "stage-changed")
    ann.do("kick")  # the game's own move, which ends it
    assert why(ann.command("say", text="Later", stage="night")[-1]) == ("WRONG_GAME_STATE", "stage-changed")
    assert ann.command("say", "at-night", text="Cho?", stage="night") == [sent]
    assert (chat_of(bob), chat_of(cho)) == (["Cho?"], [])


def test_the_stage_is_public_and_each_seats_moves_are_its_own(table):
    table[0].do("whisper", to=[])
    for states in (
        [each.state() for each in table[:1]] + [each.next_step()[1] for each in table[1:]],
        [each.state() for each in table],
    ):
        assert {(state["stage"], state["gameState"]) for state in states} == {("night", "GAME_PLAYING")}
        assert [state.get("availableMoves") for state in states] == [
            {"bite": {"seat": [0, 1]}},
            {},
            {},
            {},
            None,
        ]


def test_it_goes_on_with_fewer_and_its_result_can_name_someone_who_left(table):
    ann, bob, cho, *_ = table
    for player in (bob, cho):
        assert player.do("leave")["result"] is None
    state = ann.do("kick")  # the game's move of that name
    assert state["result"]["winnerIds"] == ["ann", "bob"]
    assert [(each["name"], each["connected"]) for each in state["members"]] == [
        ("Ann", True),
        ("Dan", True),
        ("Bob", False),
    ]
