"""One room through a whole evening, on two brokers, with a kill in the middle."""

from tests.game.core.sessions.scenes import ids, send, toss
from tests.support.players import Player
from tests.support.processes import BrokerProcess, EngineProcess

ROOM = {"handover": True, "lateJoin": True, "listed": True}


def back_on(broker, player):
    returned = Player(broker.url, player.user_id)
    assert "version" in returned.resume(player.token)
    return returned


def rematch(player):
    return send(player.wire, f"session/{player.session_id}/rematch")[-1].json


def test_an_evening(tmp_path):
    with (
        EngineProcess(tmp_path) as engine,
        BrokerProcess("--store", engine.url) as east,
        BrokerProcess("--store", engine.url) as west,
    ):
        ann, bob, cho = Player(east.url, "ann"), Player(west.url, "bob"), Player(east.url, "cho")
        ann.create(options={"forfeit": "Sing"}, roomOptions=ROOM)
        for player in (bob, cho):
            player.join(ann.code)
        ann.do("start-game")
        ann.do("start-playing", force=True)
        toss(ann, "head", "head")

        dan = Player(west.url, "dan")
        dan.wire.subscribe("/user/queue/sessions")
        [listed] = send(dan.wire, "list-sessions")[-1].json["sessions"]
        assert ids(dan.join(listed["entryCode"])["players"]) == ["ann", "bob", "cho", "dan"]
        dan.wire.subscribe(f"/topic/session/{dan.session_id}/events")
        ann.command("say", text="Welcome")
        assert dan.wire.frame().json["data"] == {"text": "Welcome"}

        east.kill()
        ann = back_on(west, ann)
        assert ids(ann.do("kick", targetId="cho")["members"]) == ["ann", "bob", "dan"]
        east.start()
        assert Player(east.url).resume(cho.token)["reason"] == "kicked"
        state = ann.do("leave")
        assert (state["presidentId"], state["board"]["losses"]) == ("bob", {"ann": 1})
        assert [each["name"] for each in state["formerMembers"]] == ["Cho", "Ann"]

        dan.wire.cut()
        bob.until(lambda state: ids(state["players"]) == ["bob"])
        bob.do("delete")
        again = rematch(bob)
        assert (again["board"]["forfeit"], ids(again["awaitedPlayers"])) == ("Sing", ["dan"])
        dan = back_on(east, dan)
        assert dan.state()["rematch"]["entryCode"] == again["entryCode"]
        assert ids(rematch(dan)["players"]) == ["bob", "dan"]
        assert bob.watch(again["sessionId"]).do("start-game")["gameState"] == "ORDER_REGISTER"
    assert not [line for broker in (east, west) for line in broker.logs if '"level":"error"' in line]
