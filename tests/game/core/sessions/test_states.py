"""The GameStateDto, field by field and recipient by recipient."""

from uuid import UUID

from tests.game.core.sessions.scenes import drop, ids, toss, watcher

ANN = {"userId": "ann", "name": "Ann", "profileImageUrl": None}


def test_a_new_session_has_every_field_with_real_nulls(ann):
    state = ann.create()
    assert UUID(state.pop("sessionId")).version == 4
    assert len(code := state.pop("entryCode")) == 6 and code.isdigit()
    assert len(state.pop("resumeToken")) >= 22
    assert state == {
        "presidentId": "ann",
        "createdAt": "2024-01-01T12:00:00",
        "status": "pending",
        "gameState": "WAITING_ROOM",
        "players": [ANN],
        "currentPlayerIndex": 0,
        "currentPlayer": None,
        "isClockWise": True,
        "roomOptions": {
            "handover": False,
            "lateJoin": False,
            "listed": False,
            "graceSeconds": None,
            "dropDelaySeconds": 0,
        },
        "firstCoinState": None,
        "secondCoinState": None,
        "isMyTurn": False,
        "isPresident": True,
        "gameEndTime": None,
        "game": "lee-soon-sin",
        "version": 1,
        "members": [ANN | {"connected": True, "bot": False}],
        "remainingMs": None,
        "board": {
            "forfeit": None,
            "timeExpired": False,
            "losses": {},
            "serverCoins": False,
            "turnRemainingMs": None,
        },
        "result": None,
    }


def test_each_phase_has_its_status_and_its_players(waiting):
    ann, _, cho = waiting
    states = [
        ann.state(),
        ann.do("start-game"),
        cho.do("register-order"),
        ann.do("start-playing", force=True),
    ]
    states += [toss(cho, "head", "head"), ann.do("delete")]
    assert [
        (each["gameState"], each["status"], ids(each["players"]), each["version"]) for each in states
    ] == [
        ("WAITING_ROOM", "pending", ["ann", "bob", "cho"], 3),
        ("ORDER_REGISTER", "ordering", [], 4),
        ("ORDER_REGISTER", "ordering", ["cho"], 5),
        ("GAME_PLAYING", "onGoing", ["cho", "ann", "bob"], 6),
        ("LEE_SOON_SIN", "onGoing", ["cho", "ann", "bob"], 8),
        ("GAME_FINISHED", "finished", [], 9),
    ]
    assert all(state.keys() == states[0].keys() for state in states)
    assert all(ids(state["members"]) == ["ann", "bob", "cho"] for state in states)


def test_only_is_my_turn_and_is_president_differ_by_recipient(url, playing):
    ann, bob, cho = playing
    screen = watcher(url, ann)
    for mover, flags in [
        (ann, [(False, True), (True, False), (False, False), (False, False)]),
        (bob, [(False, True), (False, False), (True, False), (False, False)]),
        (cho, [(True, True), (False, False), (False, False), (False, False)]),
    ]:
        mover.wire.send("SEND", {"destination": f"/app/session/{ann.session_id}/skip-turn"})
        published = [each.next_step()[1] for each in (*playing, screen)]
        assert published == [each.state() for each in (*playing, screen)]
        assert [(state.pop("isMyTurn"), state.pop("isPresident")) for state in published] == flags
        assert published == [published[0]] * 4


def test_the_current_index_counts_only_those_present(playing):
    ann, bob, cho = playing
    ann.do("skip-turn")
    assert bob.do("skip-turn")["currentPlayerIndex"] == 2
    _, state = drop(bob, cho)
    assert (state["currentPlayerIndex"], state["currentPlayer"]) == (1, state["players"][1])
    assert state["isMyTurn"]


def test_the_end_time_stays_put_while_the_remaining_time_falls(broker, playing):
    ann = playing[0]
    broker.advance(90.5)
    for state in (ann.state(), ann.do("skip-turn")):
        assert (state["gameEndTime"], state["remainingMs"]) == ("2024-01-01T12:10:00", 509_500)
        assert state["createdAt"] == "2024-01-01T12:00:00"


def test_a_name_that_looks_like_the_end_of_a_state_stays_a_name(ann):
    name = '","isMyTurn":false,"isPresident":false}'
    ann.create(name=name)
    state = ann.do("add-bot")
    assert (state["players"][0]["name"], state["isPresident"]) == (name, True)
