"""Chat: lines for the events topic, which are stored but are no steps."""

import asyncio
from unittest.mock import ANY

import pytest

from game.service.room.chat import CHATS_AT_ONCE
from game.store.errors import StoreSilent
from tests.game.core.sessions.scenes import chat_of, come_back, go_on, listening, send, watcher, why
from tests.support.clocks import NOON_MS
from tests.support.players import Player, seat_table
from tests.support.waiting import until


def line(user_id, text):
    sender = {"userId": user_id, "userName": user_id.title()}
    return {"name": "chat", "data": {"text": text}, "id": ANY, "atMs": NOON_MS} | sender


def test_each_seat_hears_it_once_and_the_session_is_not_written(url, store, playing):
    ann, bob, screen = listening(*playing[:2], watcher(url, playing[0]))
    store.commits.clear()
    [own] = send(ann.wire, f"session/{ann.session_id}/say", {"text": " <b>안녕</b> "}, request_id="hi")
    assert (own.json, own.headers["request-id"]) == (line("ann", "<b>안녕</b>"), "hi")
    assert (bob.news(), screen.news(), playing[2].news()) == ([own.json], [], [])
    assert store.commits == [[f"chat:{ann.session_id}"]]
    assert bob.command("get-chat") == [
        {"name": "chat-history", "userId": None, "data": {"lines": [own.json]}}
    ]
    assert screen.refused("get-chat") == "PLAYER_NOT_FOUND"


def test_watchers_read_only_what_was_said_while_the_chat_was_public(url, waiting):
    ann, screen = listening(waiting[0], watcher(url, waiting[0]))
    ann.command("say", text="Between us")
    ann.do("set-options", roomOptions={"publicChat": True})
    ann.command("say", text="For all")
    assert screen.news()[1:] == [line("ann", "For all")]
    assert (chat_of(screen), chat_of(ann)) == (["For all"], ["Between us", "For all"])


def test_a_latecomer_gets_the_last_hundred_lines(broker, url, ann):
    ann.create()
    for number in range(102):
        ann.command("say", text=str(number))
        if number % 10 == 9:
            broker.advance(10)
    bob = Player(url, "bob")
    bob.join(ann.code)
    assert chat_of(*listening(bob)) == [str(number) for number in range(2, 102)]


def test_a_retry_is_said_once_even_if_the_first_answer_was_lost(store, waiting):
    ann, bob, _ = listening(*waiting)
    [first] = ann.command("say", "one", text="One")
    assert ann.command("say", "one", text="One") == bob.news() == [first]
    store.fault, store.writes_before_fault = StoreSilent("no answer"), True
    assert ann.command("say", "two", text="Two")[-1]["errorType"] == "NETWORK_TIMEOUT"
    store.fault = None
    assert ann.command("say", "two", text="Two") == [line("ann", "Two")]
    bob.command("say", "one", text="Mine")
    assert chat_of(bob) == ["One", "Two", "Mine"]


def test_a_kept_rooms_chat_is_one_across_its_games(url):
    ann, bob, cho = listening(*seat_table(url, "ann", "bob", "cho", roomOptions={"keepSeconds": 3_600}))
    ann.command("say", text="First")
    ann.do("delete")
    ann.wire.ask("UNSUBSCRIBE", {"id": f"/topic/session/{ann.session_id}/events"})
    go_on(ann)
    listening(ann)
    ann.do("kick", targetId="cho")
    bob.command("say", text="Wait for me")
    assert ann.news() == [line("bob", "Wait for me")]
    assert chat_of(ann) == chat_of(bob) == ["First", "Wait for me"]
    assert (
        why(cho.command("get-chat")[-1])
        == why(cho.command("say", text="Boo")[-1])
        == ("PLAYER_NOT_FOUND", "kicked")
    )
    ann.do("add-bot")
    ann.do("start-game")
    assert why(bob.command("say", text="Psst")[-1]) == ("WRONG_GAME_STATE", "stage-changed")


def test_its_document_is_no_session(ann):
    ann.create()
    ann.command("say", text="Hello")
    assert ann.watch(f"chat:{ann.session_id}").refused("get-state") == "SESSION_NOT_FOUND"


def test_it_is_deleted_after_its_room(broker, store, ann):
    ann.create(roomOptions={"keepSeconds": 86_400})
    listening(ann)[0].command("say", text="Hello")
    broker.advance(86_000)
    assert chat_of(ann) == ["Hello"]
    broker.advance(7_200)
    assert asyncio.run(store.due(2**53)) == []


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


def test_many_rooms_that_talk_at_once_share_commits_of_a_bounded_size(url, store):
    talkers = [Player(url) for _ in range(3 * CHATS_AT_ONCE)]
    for talker in talkers:
        talker.create()
    store.commits.clear()
    store.may_commit.clear()
    for talker in listening(*talkers):
        talker.wire.send("SEND", {"destination": f"/app/session/{talker.session_id}/say"}, '{"text": "Hi"}')
    until(lambda: sum(map(len, store.commits)) >= CHATS_AT_ONCE)
    Player(url)  # by the time that it has subscribed, the broker has read every line
    assert sum(map(len, store.commits)) == CHATS_AT_ONCE
    store.may_commit.set()
    assert [chat_of(talker) for talker in talkers] == [["Hi"]] * len(talkers)
    assert len(store.commits) < len(talkers)
