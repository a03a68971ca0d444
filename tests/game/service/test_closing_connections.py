"""A duel that ends by a player's leaving closes its connections, but never one that has a new seat."""

import json

from tests.support.players import Player


def test_a_player_who_finds_a_new_match_as_the_old_one_ends_stays_connected(url, store):
    ann, bo = Player(url, "ann"), Player(url, "bo")
    for player in (ann, bo):
        player.enter("quick-match", game="minesweeper")
    store.may_commit.clear()
    ann.wire.send("SEND", {"destination": f"/app/session/{ann.session_id}/leave"})
    Player(url)  # by the time that it has subscribed, the broker has read the command
    body = json.dumps({"game": "minesweeper", "userId": "bo", "name": "Bo"})
    bo.wire.send("SEND", {"destination": "/app/quick-match"}, body)
    Player(url)
    store.may_commit.set()
    assert bo.until(lambda state: state["result"])["result"]["winnerIds"] == ["bo"]
    bo.watch(bo.until(lambda state: "resumeToken" in state)["sessionId"])
    assert Player(url, "cy").enter("quick-match", game="minesweeper")["sessionId"] == bo.session_id
    assert bo.state()["gameState"] == "GAME_PLAYING"
    while ann.wire.frame():
        pass
    assert ann.wire.close_code == 1000
