"""`kick` and `make-president`, and what is said of a seat that has gone."""

import pytest

from tests.game.core.sessions.scenes import current, drop, ids, toss
from tests.support.players import Player, seat_table


def reasons(messages):
    return [(each["errorType"], each["userId"], each.get("reason")) for each in messages if "kind" in each]


def test_a_kicked_player_is_told_why_and_the_token_stops_working(url, playing):
    ann, bob, cho = playing
    ann.do("skip-turn")
    state = ann.do("kick", targetId="bob")
    assert (ids(state["members"]), current(state)) == (["ann", "cho"], "cho")
    public = [("TURN_SKIPPED", "bob", None), ("PLAYER_DISCONNECTED", "bob", "kicked")]
    assert reasons(cho.news()) == public
    assert reasons(bob.news()) == [("CONNECTION_LOST", "bob", "kicked"), *public]
    assert bob.refused("skip-turn") == "PLAYER_NOT_FOUND"
    assert reasons([Player(url).resume(bob.token)]) == [("PLAYER_NOT_FOUND", None, "kicked")]


def test_a_dropped_seat_can_be_kicked(waiting):
    ann, bob, _ = waiting
    drop(bob, ann)
    *events, state = ann.command("kick", targetId=" bob ")
    assert (reasons(events), ids(state["members"])) == (
        [("PLAYER_DISCONNECTED", "bob", "kicked")],
        ["ann", "cho"],
    )


def test_a_bots_number_is_not_used_again(broker, waiting):
    ann = waiting[0]
    for verb, body in [("add-bot", {}), ("add-bot", {}), ("kick", {"targetId": "bot-1"}), ("add-bot", {})]:
        state = ann.do(verb, **body)
    assert ids(state["members"])[3:] == ["bot-2", "bot-3"]
    ann.do("start-game")
    ann.do("kick", targetId="bot-3")
    broker.advance(1)
    assert ids(ann.state()["players"]) == ["bot-2"]


@pytest.mark.parametrize(
    ("sender", "verb", "target", "code"),
    [
        (1, "kick", "cho", "NOT_PRESIDENT"),
        (1, "make-president", "bob", "NOT_PRESIDENT"),
        (0, "kick", "ann", "INVALID_REQUEST"),
        (0, "kick", None, "INVALID_REQUEST"),
        (0, "kick", "nobody", "PLAYER_NOT_FOUND"),
        (0, "make-president", "nobody", "PLAYER_NOT_FOUND"),
        (0, "make-president", "bot-1", "INVALID_REQUEST"),
        (0, "make-president", "cho", "INVALID_REQUEST"),
    ],
)
def test_a_wrong_sender_or_target_is_refused(waiting, sender, verb, target, code):
    waiting[0].do("add-bot")
    drop(waiting[2], waiting[0])
    assert waiting[sender].refused(verb, targetId=target) == code


def test_nobody_is_kicked_from_a_contest(url):
    ann, _ = seat_table(url, "ann", "bob", game="minesweeper")
    assert (ann.state()["isContest"], ann.refused("kick", targetId="bob")) == (True, "GAME_IN_PROGRESS")


def test_a_waiting_player_who_is_away_outlasts_the_one_who_gave_up_on_them(url, ann):
    ann.enter("quick-match", game="minesweeper")
    drop(ann, Player(url).watch(ann.session_id))
    bob = Player(url, "bob")
    bob.enter("quick-match", game="minesweeper")
    bob.do("leave")
    assert Player(url).resume(ann.token)["isPresident"]
    assert Player(url, "cho").enter("quick-match", game="minesweeper")["gameState"] == "GAME_PLAYING"


def test_the_president_hands_over_and_may_then_leave(playing):
    ann, bob, _ = playing
    assert not ann.do("make-president", targetId="bob")["isPresident"]
    assert ann.do("leave")["result"] is None
    assert bob.do("delete")["presidentId"] == "bob"


def test_a_drop_and_a_leave_say_which_they_are(playing):
    ann, bob, cho = playing
    cho.wire.cut()
    assert reasons([ann.wire.frame().json]) == [("PLAYER_DISCONNECTED", "cho", "dropped")]
    assert reasons(bob.command("leave"))[-1] == ("PLAYER_DISCONNECTED", "bob", "left")


def test_the_name_of_someone_who_has_left_is_kept_for_the_tally(playing):
    ann, bob, _ = playing
    ann.do("skip-turn")
    toss(bob, "head", "head")
    state = bob.do("leave")
    assert state["board"]["losses"] == {"bob": 1}
    assert state["formerMembers"] == [
        {"userId": "bob", "name": "Bob", "profileImageUrl": None, "bot": False, "reason": "left"}
    ]


@pytest.mark.parametrize(
    "name", ["\u200b", "\u3164", "\u2800 \ufe0f", "\u115f\u1160", "\u00ad\u2060", "\U000e0020"]
)
def test_a_name_with_nothing_visible_is_refused(ann, name):
    assert "`name` must have a visible character" in ann.create(name=name)["message"]
    assert ann.create(options={"forfeit": name})["board"]["forfeit"] is None


@pytest.mark.parametrize("name", ["👩‍👩‍👧", "❤️", "🇰🇷", "\U0001faea", "ㅋ", "می‌خواهم", "हिन्दी", "⠓⠊", "."])
def test_emoji_and_every_script_are_names(ann, name):
    assert ann.create(name=name)["members"][0]["name"] == name
