"""The coin game's moves, over the wire. Its timers and drops are with the session tests."""

import pytest

from tests.game.core.sessions.scenes import coins, current, drop, gist, ids, toss
from tests.support.players import coin_table, seat_table

PHASES = ("WAITING_ROOM", "ORDER_REGISTER", "GAME_PLAYING", "LEE_SOON_SIN")
EARLY, LATE, WRONG = "GAME_NOT_STARTED", "GAME_IN_PROGRESS", "WRONG_GAME_STATE"
NO_FORFEIT = "NOT_LEE_SOON_SIN_STATE"

# What each move gets in each phase. None is its own phase.
OUT_OF_PHASE = {
    "start-game": (None, LATE, LATE, LATE),
    "register-order": (EARLY, None, WRONG, WRONG),
    "start-playing": (EARLY, None, LATE, LATE),
    "coin": (EARLY, EARLY, None, WRONG),
    "next-turn": (EARLY, EARLY, None, WRONG),
    "skip-turn": (EARLY, EARLY, None, WRONG),
    "continue-lee-soon-sin": (NO_FORFEIT, NO_FORFEIT, NO_FORFEIT, None),
}


@pytest.fixture
def trio(turtleship_broker):
    return seat_table(turtleship_broker.url, "ann", "bob", "cho")


@pytest.fixture
def table(turtleship_broker):
    return coin_table(turtleship_broker.url, "ann", "bob", "cho")


@pytest.mark.parametrize("phase", PHASES)
def test_a_move_out_of_its_phase_is_refused(trio, phase):
    ann, bob, _ = trio
    stage = PHASES.index(phase)
    onward = (
        lambda: ann.do("start-game"),
        lambda: ann.do("start-playing", force=True),
        lambda: toss(ann, "head", "head"),
    )
    for step in onward[:stage]:
        step()
    assert ann.state()["gameState"] == phase
    for verb, codes in OUT_OF_PHASE.items():
        if code := codes[stage]:
            assert ann.refused(verb, coinType="first") == code, verb
            assert bob.refused(verb, coinType="first") == ("NOT_PRESIDENT" if "start" in verb else code), verb


def test_starting_takes_two_who_are_present(trio):
    ann, bob, cho = trio
    drop(bob, ann)
    drop(cho, ann)
    assert ann.refused("start-game") == "INSUFFICIENT_PLAYERS"
    ann.resume(bob.token)
    assert ann.do("start-game", userId="ann")["gameState"] == "ORDER_REGISTER"


def test_play_begins_clockwise_from_the_first_to_register(trio):
    ann, bob, cho = trio
    ann.do("start-game")
    for player in (cho, ann, bob):
        assert player.do("register-order")["currentPlayer"] is None
        assert player.refused("register-order") == "ALREADY_ORDERED"
    state = ann.do("start-playing")
    assert (ids(state["players"]), current(state)) == (["cho", "ann", "bob"], "cho")
    assert (state["currentPlayerIndex"], state["isClockWise"], state["remainingMs"]) == (0, True, 600_000)


def test_play_waits_for_those_present_by_name_unless_forced(trio):
    ann, bob, _ = trio
    ann.do("start-game")
    bob.do("register-order")
    refusal = ann.command("start-playing", force=False)[-1]
    assert (refusal["errorType"], refusal["message"]) == (
        "ORDER_NOT_REGISTERED",
        "Not registered yet: Ann, Cho.",
    )
    assert ids(ann.do("start-playing", force=True)["players"]) == ["bob", "ann", "cho"]


def test_the_absent_hold_nobody_up_and_keep_a_place(turtleship_broker):
    ann, bob, cho, dee = seat_table(turtleship_broker.url, "ann", "bob", "cho", "dee")
    ann.do("start-game")
    for player in (dee, cho, ann):
        player.do("register-order")
    drop(bob, ann)
    drop(dee, ann)
    assert current(ann.do("start-playing")) == "cho"
    ann.resume(bob.token)
    assert ids(ann.resume(dee.token)["players"]) == ["dee", "cho", "ann", "bob"]


def test_play_takes_two_who_are_present_even_by_force(trio):
    ann, bob, cho = trio
    ann.do("start-game")
    drop(bob, ann)
    drop(cho, ann)
    assert ann.refused("start-playing", force=True) == "INSUFFICIENT_PLAYERS"


@pytest.mark.parametrize("verb", ["coin", "next-turn", "skip-turn"])
def test_a_turns_moves_are_the_current_players(table, verb):
    assert table[1].refused(verb, coinType="first") == "NOT_CURRENT_TURN"


def test_each_coin_is_set_once_in_either_order(table):
    ann, bob, _ = table
    assert ann.refused("coin", coinType="third", state="edge") == "INVALID_COIN_TYPE"
    assert ann.refused("coin", coinType="first", state="edge") == "INVALID_COIN_STATE"
    assert ann.refused("next-turn") == "COIN_NOT_SET"
    bob.news()
    assert coins(ann.do("coin", coinType="second", state="tail")) == (None, "tail")
    assert gist(bob.news()) == ["GAME_PLAYING"]
    assert ann.refused("coin", coinType="second", state="head") == WRONG
    assert ann.refused("next-turn") == "COIN_NOT_SET"
    assert coins(ann.do("coin", coinType="first", state=None)) in [("head", "tail"), ("tail", "tail")]
    assert ann.refused("coin", coinType="first") == WRONG


def test_two_tails_reverse_the_direction_as_the_turn_ends(table):
    ann, bob, cho = table
    for player, first, second, next_player, clockwise in [
        (ann, "head", "tail", "bob", True),
        (bob, "tail", "tail", "ann", False),
        (ann, "tail", "head", "cho", False),
        (cho, "tail", "tail", "ann", True),
    ]:
        assert toss(player, first, second)["isClockWise"] == (clockwise != (first == second))
        state = player.do("next-turn")
        assert (current(state), state["isClockWise"], coins(state)) == (next_player, clockwise, (None, None))


def test_a_manual_skip_has_no_event_and_ignores_the_coins(table):
    ann, bob, _ = table
    toss(ann, "tail", "tail")
    bob.news()
    ann.do("skip-turn")
    [state] = bob.news()
    assert (current(state), state["isClockWise"], coins(state)) == ("bob", True, (None, None))


def test_two_heads_lose_at_once_and_the_president_or_the_loser_continues(table):
    ann, bob, cho = table
    ann.do("skip-turn")
    for loser, continuer, next_player in [
        (bob, ann, "cho"),
        (cho, cho, "ann"),
        (ann, ann, "bob"),
        (bob, bob, "cho"),
    ]:
        state = toss(loser, "head", "head")
        assert (state["gameState"], state["isMyTurn"], coins(state)) == (
            "LEE_SOON_SIN",
            True,
            ("head", "head"),
        )
        assert (bob if loser is cho else cho).refused("continue-lee-soon-sin") == "NOT_PRESIDENT"
        state = continuer.do("continue-lee-soon-sin")
        assert (state["gameState"], current(state), coins(state)) == (
            "GAME_PLAYING",
            next_player,
            (None, None),
        )
    assert ann.do("delete")["board"]["losses"] == {"ann": 1, "bob": 2, "cho": 1}


def test_server_coins_cannot_be_called_or_run_from(turtleship_broker):
    ann, bob = coin_table(turtleship_broker.url, "ann", "bob", serverCoins=True, forfeit="Sing")
    board = ann.do("skip-turn")["board"]
    assert (board["forfeit"], board["serverCoins"]) == ("Sing", True)
    assert bob.refused("coin", coinType="first", state="tail") == "INVALID_COIN_STATE"
    assert bob.do("coin", coinType="first")["firstCoinState"] in ("head", "tail")
    assert bob.refused("skip-turn") == WRONG
