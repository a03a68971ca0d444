"""Dropping, resuming and leaving."""

import json

import pytest

from tests.game.core.sessions.scenes import coins, come_back, current, drop, gist, ids, toss, watcher
from tests.support.players import Player, coin_table

ENDINGS = {
    "close": lambda player: player.wire.close(),
    "cut": lambda player: player.wire.cut(),
    "disconnect": lambda player: player.wire.send("DISCONNECT"),
    "fault": lambda player: player.wire.send("NONSENSE"),
}


def presence(state):
    return {member["userId"]: member["connected"] for member in state["members"]}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_drop_on_ones_turn_is_a_skip_then_a_disconnection_then_one_state(playing, ending):
    ann, bob, _ = playing
    version = ann.do("coin", coinType="first", state="head")["version"]
    bob.news()
    ENDINGS[ending](ann)
    frames = [bob.wire.frame() for _ in range(3)]
    topic = f"/topic/session/{bob.session_id}"
    assert [frame.headers["destination"] for frame in frames] == [f"{topic}/errors", f"{topic}/errors", topic]
    skipped, gone, state = (frame.json for frame in frames)
    assert gist([skipped, gone]) == [("TURN_SKIPPED", "ann"), ("PLAYER_DISCONNECTED", "ann")]
    assert {(event["kind"], event["sessionId"]) for event in (skipped, gone)} == {("event", bob.session_id)}
    assert (current(state), coins(state), state["version"]) == ("bob", (None, None), version + 1)
    assert ids(state["players"]) == ["bob", "cho"]
    assert presence(state) == {"ann": False, "bob": True, "cho": True}
    assert bob.news() == []


def test_a_drop_out_of_turn_leaves_the_turn_and_the_coins(playing):
    ann, bob, _ = playing
    ann.do("coin", coinType="first", state="head")
    events, state = drop(bob, ann)
    assert (events, current(state), coins(state)) == (["PLAYER_DISCONNECTED"], "ann", ("head", None))
    assert current(ann.do("skip-turn")) == "cho"


def test_two_tails_reverse_the_order_even_if_the_thrower_drops(url):
    ann, _, cho, dee = coin_table(url, "ann", "bob", "cho", "dee")
    toss(ann, "tail", "tail")
    ann.do("next-turn")
    toss(dee, "tail", "tail")
    _, state = drop(dee, cho)
    assert (current(state), state["isClockWise"]) == ("ann", True)


def test_the_loser_going_continues_the_game(playing):
    ann, bob, _ = playing
    toss(ann, "head", "head")
    events, state = drop(ann, bob)
    assert events == ["TURN_SKIPPED", "PLAYER_DISCONNECTED"]
    assert (state["gameState"], current(state), coins(state)) == ("GAME_PLAYING", "bob", (None, None))


def test_a_connections_seats_all_drop_in_one_step(url, playing):
    ann, bob, cho = playing
    ann.resume(bob.token)
    cho.news()
    ann.wire.close()
    messages = [cho.wire.frame().json for _ in range(4)]
    assert gist(messages[:3]) == [
        ("TURN_SKIPPED", "ann"),
        ("PLAYER_DISCONNECTED", "ann"),
        ("PLAYER_DISCONNECTED", "bob"),
    ]
    assert current(messages[3]) == "cho"


def test_a_drop_reaches_each_session_of_the_connection(url, ann):
    hosts = [Player(url, "bob"), Player(url, "cho")]
    for host in hosts:
        ann.join(host.create()["entryCode"])
        host.news()
    ann.wire.close()
    assert [host.next_step()[0] for host in hosts] == [["PLAYER_DISCONNECTED"]] * 2


def test_resuming_restores_the_place_but_not_the_skipped_turn(url, playing):
    ann, bob, _ = playing
    drop(ann, bob)
    ann = come_back(url, ann)
    [state] = bob.news()
    assert (ids(state["players"]), current(state)) == (["ann", "bob", "cho"], "bob")
    assert ann.state()["isPresident"]


def test_with_nobody_present_the_first_to_resume_takes_the_turn(url, playing):
    screen = watcher(url, playing[0])
    for player in playing:
        _, state = drop(player, screen)
    assert (state["currentPlayer"], state["currentPlayerIndex"], state["players"]) == (None, 0, [])
    come_back(url, playing[1])
    assert current(come_back(url, playing[0]).state()) == "bob"


def test_a_lone_player_keeps_the_turn(playing):
    ann, bob, cho = playing
    drop(bob, ann)
    drop(cho, ann)
    assert current(ann.do("skip-turn")) == "ann"


def test_resuming_moves_the_seat_and_leaves_the_old_connection_a_watcher(url, playing):
    old, bob, _ = playing
    new = come_back(url, old)
    lost, state = old.news()
    assert (*gist([lost]), lost["kind"]) == (("CONNECTION_LOST", "ann"), "event")
    assert (state["isMyTurn"], state["isPresident"]) == (False, False)
    assert gist(bob.news()) == ["GAME_PLAYING"]
    assert old.refused("skip-turn") == "PLAYER_NOT_FOUND"
    old.wire.ask("DISCONNECT")
    assert old.wire.frame() is None
    assert gist(new.command("skip-turn")) == gist(bob.news()) == ["GAME_PLAYING"]


def test_resuming_a_seat_that_one_holds_is_not_a_step(playing):
    ann, bob, _ = playing
    assert ann.resume(ann.token) == ann.state() | {"resumeToken": ann.token}
    assert bob.news() == []


def test_a_seat_taken_back_while_it_is_being_moved_still_drops_with_its_connection(url, playing, store):
    ann, bob, _ = playing
    store.may_commit.clear()
    for player in (Player(url), bob):
        player.wire.send(
            "SEND", {"destination": "/app/resume-session"}, json.dumps({"resumeToken": bob.token})
        )
        Player(url)  # by the time that it has subscribed, the broker has read the command
    store.may_commit.set()
    bob.until(lambda state: "resumeToken" in state)
    assert drop(bob, ann)[0] == ["PLAYER_DISCONNECTED"]


def test_leaving_sounds_like_a_drop_but_gives_the_seat_up(url, playing):
    ann, bob, _ = playing
    ann.do("skip-turn")
    bob.news()
    *events, state = bob.command("leave")
    assert gist(events) == [("TURN_SKIPPED", "bob"), ("PLAYER_DISCONNECTED", "bob")]
    assert (current(state), presence(state)) == ("cho", {"ann": True, "cho": True})
    assert gist(ann.news()) == [*gist(events), "GAME_PLAYING"]
    assert bob.refused("leave") == bob.resume(bob.token)["errorType"] == "PLAYER_NOT_FOUND"


def test_who_left_the_waiting_room_may_join_again(waiting):
    ann, bob, _ = waiting
    bob.do("leave")
    assert ids(bob.join(ann.code)["players"]) == ["ann", "cho", "bob"]


def test_an_unknown_token_holds_no_seat(ann):
    assert ann.resume("no such token")["errorType"] == "PLAYER_NOT_FOUND"
