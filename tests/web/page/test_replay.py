"""Replays, from a result and from the home screen."""

from playwright.sync_api import expect

from tests.support.players import seat_table
from tests.web.tabs import PHONE


def test_a_replay_is_played_stepped_and_dragged_and_changes_nothing(open_tab, broker):
    (host,) = seat_table(broker.url, "sora", options={"forfeit": "Sing a song"})
    mina = open_tab(PHONE)
    mina.join("Mina", host.code)
    expect(mina.roster).to_have_count(2)
    host.do("start-game")
    host.do("register-order")
    mina.press("Take the next place")
    host.until(lambda state: len(state["players"]) == 2)
    host.do("start-playing")
    host.do("skip-turn")
    mina.call_coins("Heads", "Heads")
    host.until(lambda state: state["gameState"] == "LEE_SOON_SIN")
    host.do("delete")

    mina.press("Replay")
    position = mina.field("Position in the game")
    expect(position).not_to_have_value("0")  # it plays by itself
    position.fill("3")
    expect(mina.headline).to_have_text("Sora's turn")
    mina.sent.clear()
    mina.press("Step forward")
    expect(mina.headline).to_have_text("Your turn")
    expect(mina.button("Skip")).to_have_count(0)
    mina.press("Step forward", "Step forward")
    mina.sees("Sing a song")
    mina.press("Step back")
    expect(position).to_have_value("5")
    mina.press("Play")
    expect(mina.result).to_be_visible()
    assert [frame for frame in mina.sent if frame.startswith("SEND")] == []
    mina.page.go_back()
    mina.press("All games")

    broker.advance(3600)  # the session is gone, and its history is not
    recent = mina.go().page.get_by_role("region", name="Recent games").get_by_role("button")
    expect(recent).to_contain_text(["Sora"])
    mina.touch(recent)
    position.fill("4")
    expect(mina.headline).to_have_text("Your turn")
    mina.press("Close the replay")
    expect(recent).to_have_count(1)
