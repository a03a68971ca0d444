"""One room through a whole evening, on two brokers, with a kill in the middle."""

from contextlib import ExitStack

from broker import Settings
from broker.embedding.threaded import ThreadedBroker
from tests.game.core.sessions.scenes import chat_of, go_on, ids, listening, send, why
from tests.support.players import Player
from tests.support.processes import BrokerProcess, EngineProcess

ROOM = {"keepSeconds": 86_400, "handover": True, "lateJoin": True, "listed": True}


def back_on(broker, player):
    returned = Player(broker.url, player.user_id)
    assert "version" in returned.resume(player.token)
    return returned


def last_replayed(player):
    """The final state of a finished session, as its history shows it to a seat."""
    player.wire.subscribe("/user/queue/history")
    return player.command("get-history", resumeToken=player.token, limit=1_000)[-1]["steps"][-1]["state"]


def test_an_evening(tmp_path, log):
    with ExitStack() as stack:
        engine = stack.enter_context(EngineProcess(tmp_path))

        def broker_with_a_movable_clock():
            return stack.enter_context(ThreadedBroker(Settings(port=0, store=engine.url), on_log=log.extend))

        east, west = stack.enter_context(BrokerProcess("--store", engine.url)), broker_with_a_movable_clock()
        # Coins, with a latecomer who is thrown out.
        ann, bob, cho = Player(east.url, "ann"), Player(west.url, "bob"), Player(west.url, "cho")
        code = ann.create(options={"forfeit": "Sing"}, roomOptions=ROOM)["entryCode"]
        for player in (bob, cho):
            player.join(code)
        ann.do("start-game")
        ann.do("start-playing", force=True)
        pest = Player(west.url, "pest")
        pest.wire.subscribe("/user/queue/sessions")
        [listed] = send(pest.wire, "list-sessions")[-1].json["sessions"]
        assert ids(pest.join(listed["entryCode"])["players"]) == ["ann", "bob", "cho", "pest"]
        listening(pest)
        ann.command("say", text="Welcome")
        assert pest.wire.frame().json["data"] == {"text": "Welcome"}
        ann.do("kick", targetId="pest")
        assert why(Player(east.url, "pest").join(code)) == ("PLAYER_NOT_FOUND", "kicked")

        # A bot plays for Cho until she is back.
        cho.wire.cut()
        ann.until(lambda state: ids(state["players"]) == ["ann", "bob"])
        ann.do("add-bot", targetId="cho")
        ann.do("skip-turn")
        bob.do("skip-turn")
        bob.until(lambda state: state["firstCoinState"])
        cho = back_on(west, cho)
        assert [each["bot"] for each in cho.state()["members"]] == [False] * 3

        # The pause outlasts a kill and an hour's break.
        left = ann.do("pause")["remainingMs"]
        east.kill()
        ann = back_on(west, ann)
        bob.wire.cut()
        ann.until(lambda state: ids(state["players"]) == ["ann", "cho"])
        west.advance(3_600)
        east = broker_with_a_movable_clock()
        east.advance(3_600)
        bob = back_on(east, bob)
        assert why(bob.command("skip-turn")[-1]) == ("WRONG_GAME_STATE", "paused")
        assert ann.do("unpause")["remainingMs"] == left
        assert ann.do("delete") == last_replayed(ann)

        # Bob taps first, and the host turns it into a race.
        assert go_on(bob)["presidentId"] == "ann"
        go_on(ann, game="2048")
        assert cho.join(code)["game"] == "2048"
        ann.do("start-game")
        for player in (cho, bob, ann):
            player.do("leave")

        # Only their names are left, and the code still opens a duel.
        assert ann.join(code)["isPresident"]
        assert why(Player(east.url, "pest").join(code)) == ("PLAYER_NOT_FOUND", "kicked")
        bob.join(code)
        assert chat_of(*listening(bob)) == ["Welcome"]
        ann.do("set-options", game="minesweeper")
        standings = bob.do("leave")["standings"]
        assert {each["userId"]: each["games"] for each in standings} == {"ann": 3, "bob": 3, "cho": 2}
        assert (standings[0]["userId"], bob.code) == ("ann", code)
        assert last_replayed(back_on(east, ann))["standings"] == standings
    assert not [line for line in log if line["level"] == "error"]
