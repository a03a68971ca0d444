"""`--results`: one message for each finished game, stored with its last step."""

import pytest

from game.store.errors import StoreError
from tests.game.core.sessions.scenes import ids
from tests.support.players import Wire, seat_table

TOKEN = "an admin token that is long enough"


@pytest.mark.turtleship(results="scores", admin_token=TOKEN)
def test_a_result_is_queued_once_and_only_if_its_step_is_stored(broker, url, store):
    ann, bob = seat_table(url, "ann", "bob", game="minesweeper")
    store.fault = StoreError
    assert bob.refused("leave") == "INTERNAL_SERVER_ERROR"
    store.fault = None
    broker.advance(0)
    while not (state := ann.state())["result"]:
        cell = "".join(state["board"]["rows"]).index("#")
        ann.do("open", x=cell % 9, y=cell // 9)
    ann.command("rematch")
    [last] = seat_table(url, "cho")
    last.do("delete")
    admin = Wire(url).connect({"admin-token": TOKEN})
    admin.send("SUBSCRIBE", {"id": "0", "destination": "/queue/scores"})
    duel, coins = admin.frame().json, admin.frame().json
    assert (duel["sessionId"], duel["game"], duel["result"]) == (
        ann.session_id,
        "minesweeper",
        state["result"],
    )
    assert (ids(duel["members"]), coins["sessionId"]) == (["ann", "bob"], last.session_id)
