"""`say`: a line for the session's events topic, which is not a step."""

import pytest

from tests.game.core.sessions.scenes import come_back, send, watcher


def listening(*players):
    for player in players:
        player.wire.subscribe(f"/topic/session/{player.session_id}/events")
    return players


def line(user_id, text):
    return {"name": "chat", "userId": user_id, "data": {"text": text}}


def test_everyone_hears_it_once_and_nothing_is_stored(url, store, playing):
    ann, bob, screen = listening(*playing[:2], watcher(url, playing[0]))
    commits = len(store.commits)
    [own] = send(ann.wire, f"session/{ann.session_id}/say", {"text": " <b>안녕</b> "}, request_id="hi")
    assert (own.json, own.headers["request-id"]) == (line("ann", "<b>안녕</b>"), "hi")
    assert bob.news() == screen.news() == [own.json]
    assert (playing[2].news(), len(store.commits)) == ([], commits)


def test_only_a_seat_can_speak_and_only_as_itself(url, playing):
    ann, bob, _ = listening(*playing)
    assert watcher(url, ann).refused("say", text="Boo") == "PLAYER_NOT_FOUND"
    assert ann.refused("say", text="I am Bob", userId="bob") == "PLAYER_NOT_FOUND"
    assert bob.news() == []


def test_it_goes_on_after_the_end_also_from_a_new_connection(url, playing):
    ann, bob, _ = playing
    version = ann.do("delete")["version"]
    [back] = listening(come_back(url, bob))
    assert back.command("say", text="Again?") == [line("bob", "Again?")]
    assert back.state()["version"] == version


@pytest.mark.parametrize("text", ["", " ", "\u200b", "a" * 501, "\x1b[2J", 7, None])
def test_a_line_that_cannot_be_shown_is_refused_in_private(waiting, text):
    ann, bob, _ = listening(*waiting)
    assert ann.refused("say", text=text) == "INVALID_REQUEST"
    assert bob.news() == []


def test_after_a_burst_of_ten_it_is_one_line_a_second(broker, waiting):
    ann, bob, _ = listening(*waiting)
    for _ in range(10):
        assert ann.command("say", text="가" * 500) == [line("ann", "가" * 500)]
    assert ann.refused("say", text="More") == "RATE_LIMIT_EXCEEDED"
    broker.advance(1)
    ann.command("say", text="More")
    assert ann.refused("say", text="More") == "RATE_LIMIT_EXCEEDED"
    assert len(bob.news()) == 11
