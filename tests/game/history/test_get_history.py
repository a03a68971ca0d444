"""`get-history`, and how long a history is kept."""

import json

import pytest

from game import View
from game.core.model.session import hash_token
from game.history import recording
from game.store.errors import StoreFull
from game.store.sqlite import history as sqlite_history
from tests.game.history.asking import ADMIN_TOKEN, ask_admin, export, page, steps_of
from tests.support.players import Player, coin_table, seat_table
from tests.support.waiting import until

DAY = 86_400


@pytest.fixture
def turtleship_settings():
    return {"admin_token": ADMIN_TOKEN}


def counted(url, moves=3):
    """The players of a finished game of the faulty kind, whose board counts its moves."""
    ann, bob = seat_table(url, "ann", "bob", game="faulty")
    for verb in ("start-game", *["add"] * moves, "delete"):
        ann.do(verb)
    return ann, bob


def refusal(player, **body):
    answer = page(player, **body)
    return answer.get("errorType"), answer.get("reason")


def test_pages_lead_to_each_other_and_name_the_movers_of_an_open_game(url):
    ann, bob = coin_table(url, "ann", "bob")
    tossed = ann.do("coin", coinType="first")
    assert refusal(bob) == ("GAME_IN_PROGRESS", None)
    ann.do("delete")
    first = page(ann, limit=6)
    last = page(ann, **{"from": first["next"]})
    assert (first["sessionId"], first["next"], last["next"]) == (ann.session_id, 7, None)
    assert [step.get("verb") for step in first["steps"][:3]] == [None, None, "start-game"]
    toss = {"version": 7, "atMs": first["steps"][0]["atMs"], "state": tossed, "userId": "ann", "verb": "coin"}
    assert last["steps"][0] == toss
    assert page(ann, **{"from": 99}) == {"sessionId": ann.session_id, "steps": [], "next": None}
    assert refusal(ann, limit=0) == ("INVALID_REQUEST", None)


def test_a_seat_sees_only_its_own_secrets_even_when_its_id_is_used_again(url, faulty):
    faulty.view = lambda state, room: View(board=None, private_boards={"bob": len(room.members)})
    ann, first_bob = seat_table(url, "ann", "bob", game="faulty")
    first_bob.do("leave")
    Player(url, "cho").join(ann.code)
    (second_bob := Player(url, "bob")).join(ann.code)
    ann.do("delete")

    def boards(token):
        steps = steps_of(url, ann.session_id, token)
        assert not any("verb" in step or "userId" in step for step in steps)
        return [step["state"]["board"] for step in steps]

    assert boards(first_bob.token) == [None, 2, None, None, None, None]
    assert boards(second_bob.token) == [None, None, None, None, 3, 3]
    assert boards(ann.token) == boards(None) == [None] * 6
    assert refusal(ann, resumeToken="x" * 32) == ("PLAYER_NOT_FOUND", None)


@pytest.mark.parametrize("method", ["add", "view"])
def test_changed_rules_are_reported_and_never_shown(url, faulty, method):
    ann, _ = counted(url)
    changes = {"add": lambda state: state, "view": lambda _: View(board="all the cards")}
    faulty.fault_in = {method: changes[method]}.get
    assert refusal(ann) == ("INTERNAL_SERVER_ERROR", "rules-changed")


def test_steps_in_which_the_game_failed_replay_as_they_were_played(broker, url, faulty):
    ann, _ = seat_table(url, "ann", "bob", game="faulty")
    ann.do("start-game")
    for method, act in {"add": lambda: ann.refused("add"), "expire": lambda: broker.advance(30)}.items():
        faulty.fail(method, "exception")
        act()
    faulty.fault_in = {}.get
    broker.advance(1)
    ann.do("delete")
    assert [step["state"]["board"] for step in steps_of(url, ann.session_id)] == [0, 0, 0, 100, 100]


def test_an_export_holds_no_token_and_no_field_that_the_move_does_not_take(url, tmp_path):
    ann, bob = coin_table(url, "ann", "bob")
    Player(url, "bob").resume(bob.token)
    ann.do("coin", coinType="second", state="tail", resumeToken=ann.token)
    ann.do("coin", coinType="first", padding="x" * 100)
    text = export(url, ann.session_id, tmp_path / "game").read_text()
    header, *_, last = map(json.loads, text.splitlines())
    assert header == {"format": 1, "sessionId": ann.session_id, "game": "lee-soon-sin"}
    assert (last["userId"], last["kind"], last["input"]) == ("ann", "coin", {"coinType": "first"})
    assert ann.token not in text and bob.token not in text and hash_token(bob.token) in text


def test_a_history_outlives_its_session_by_its_days(broker, url):
    ann, _ = counted(url)
    broker.advance(600 + 7 * DAY - 1)
    assert ann.refused("get-state") == "SESSION_NOT_FOUND"
    assert page(ann, resumeToken=ann.token)["steps"][-1]["state"]["isPresident"]
    broker.advance(2)
    until(lambda: refusal(ann) == ("SESSION_NOT_FOUND", "no-history"))


@pytest.mark.turtleship(history_days=0)
def test_no_days_records_nothing(url, store):
    ann, _ = counted(url)
    assert refusal(ann) == ("SESSION_NOT_FOUND", "no-history")
    assert ask_admin(url, "history", sessionId=ann.session_id)["reason"] == "no-history"
    assert not store.database.rows("SELECT * FROM history_chunks")


@pytest.mark.turtleship(max_history_bytes=3_000)
def test_the_oldest_finished_games_make_room_before_a_running_one(broker, url):
    running, _ = coin_table(url, "ann", "bob")
    games = []
    for _ in range(8):
        games.append(counted(url)[0])
        broker.advance(1)
    until(lambda: refusal(games[0]) == ("SESSION_NOT_FOUND", "no-history"))
    assert (
        page(games[-1])["steps"]
        and ask_admin(url, "history", sessionId=running.code)["lines"][1]["version"] == 1
    )


def test_a_full_store_gives_up_finished_games_but_no_running_one(url, store):
    async def pulse(now):
        raise StoreFull

    (running, _), (finished, _) = coin_table(url, "ann", "bob"), counted(url)
    store.pulse = pulse
    until(lambda: refusal(finished) == ("SESSION_NOT_FOUND", "no-history"))
    assert ask_admin(url, "history", sessionId=running.code)["lines"][1]["version"] == 1


@pytest.mark.parametrize("key", ["text", 7])
def test_the_order_of_a_set_is_no_change_of_rules(url, faulty, key):
    faulty.view = lambda state, room: View(board={key: set([0, 8])})  # noqa: C405
    ann, _ = counted(url)
    faulty.view = lambda state, room: View(board={key: set([8, 0])})  # noqa: C405
    assert page(ann)["steps"][-1]["state"]["board"] == {str(key): [8, 0]}


@pytest.mark.parametrize(
    "change",
    [
        {"order": ("bob", "ann")},
        {"clockwise": False},
        {"ends_at": 5},
        {"moves": {"ann": {"add": {"n": range(3)}}}},
    ],
)
def test_a_change_in_any_part_of_the_view_is_a_change_of_rules(url, faulty, change):
    shown = {"board": None, "moves": {"ann": {"add": {"n": range(2)}}}}
    faulty.view = lambda state, room: View(**shown)
    ann, _ = counted(url)
    assert refusal(ann) == (None, None)
    shown |= change
    assert refusal(ann) == ("INTERNAL_SERVER_ERROR", "rules-changed")


def test_a_game_with_no_end_keeps_its_latest_steps(url, monkeypatch):
    monkeypatch.setattr(recording, "CHUNKS_PER_DOCUMENT", 3)
    monkeypatch.setattr(sqlite_history, "KEPT_CHUNKS", 5)
    ann, _ = counted(url, 200)
    boards = [step["state"]["board"] for step in steps_of(url, ann.session_id, limit=7)]
    assert 10 < len(boards) < 150 and boards == [*range(boards[0], 201), 200]


@pytest.mark.parametrize("declines", [False, True])
def test_a_kept_rooms_next_game_replays_through_a_change_of_game(url, declines):
    ann, bob, cho = seat_table(url, "ann", "bob", "cho", game="faulty", roomOptions={"keepSeconds": 600})
    ann.do("delete")
    first = ann.session_id
    for player, choice in (bob, {}), (ann, {"game": "2048"}):
        answer = [each for each in player.command("rematch", **choice) if "resumeToken" in each][-1]
        player.watch(answer["sessionId"]).token = answer["resumeToken"]
    if declines:
        cho.command("leave")
    delivered = [ann.do("start-game"), ask_admin(url, "end", sessionId=ann.session_id) and ann.state()]
    steps = steps_of(url, ann.session_id, ann.token)
    assert [step["state"] for step in steps[-2:]] == delivered
    assert (steps[0]["state"]["game"], delivered[0]["game"]) == ("faulty", "2048")
    assert steps_of(url, first)[-1]["state"]["rematch"]["sessionId"] == ann.session_id
