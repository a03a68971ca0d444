"""`add-bot` in all three games."""

from operator import ge

import pytest

from tests.game.rules.served.tables import outcome, user_ids
from tests.support.players import Player, seat_table
from tests.support.processes import BrokerProcess
from tests.support.waiting import until

GAMES = ["lee-soon-sin", "minesweeper", "2048"]


def against_a_bot(url, game):
    """A person in a game where the next move is the bot's."""
    ann = Player(url)
    ann.create(game=game)
    ann.do("add-bot")
    if game != "minesweeper":
        ann.do("start-game")
    if game == "lee-soon-sin":
        ann.do("register-order")
        if ann.do("start-playing", force=True)["isMyTurn"]:
            ann.do("skip-turn")
    return ann


def steps_in(player, advance, seconds):
    advance(seconds)
    return [body for body in player.news() if "version" in body]


def test_the_president_adds_numbered_bots_in_the_waiting_room_while_there_are_seats(url):
    ann, bob = seat_table(url, "ann", "bob", game="2048")
    assert bob.refused("add-bot") == "NOT_PRESIDENT"
    for _ in range(6):
        state = ann.do("add-bot")
    assert user_ids(state["players"]) == ["ann", "bob", *(f"bot-{number}" for number in range(1, 7))]
    assert [(each["bot"], each["connected"]) for each in state["members"]] == [(False, True)] * 2 + [
        (True, True)
    ] * 6
    assert ann.refused("add-bot") == "SESSION_FULL"


@pytest.mark.parametrize("game", GAMES)
def test_no_bot_is_added_once_the_game_has_started(url, game):
    assert against_a_bot(url, game).refused("add-bot") == "GAME_IN_PROGRESS"


def test_nobody_can_be_a_bot_or_move_for_one(url):
    assert Player(url, "bot-1").create()["errorType"] == "INVALID_REQUEST"
    assert against_a_bot(url, "2048").refused("move", userId="bot-1", direction="up") == "PLAYER_NOT_FOUND"


def test_a_bot_does_nothing_in_the_waiting_room(url, advance):
    [ann] = seat_table(url, "ann")
    ann.do("add-bot")
    assert steps_in(ann, advance, 60) == []


def test_coin_bots_register_toss_pay_their_forfeits_and_wait_for_the_persons_turn(url, advance):
    [ann] = seat_table(url, "ann", options={"serverCoins": True})
    for verb in ("add-bot", "add-bot", "start-game"):
        ann.do(verb)
    advance(5)
    ann.do("register-order")
    assert user_ids(ann.do("start-playing")["players"]) == ["bot-1", "bot-2", "ann"]
    seen = steps_in(ann, advance, 30)
    for _ in range(8):
        assert steps_in(ann, advance, 10) == []
        ann.do("skip-turn")
        seen += steps_in(ann, advance, 30)
        assert seen[-1]["isMyTurn"]
    assert {state["secondCoinState"] for state in seen} == {None, "head", "tail"}
    assert set() < seen[-1]["board"]["losses"].keys() <= {"bot-1", "bot-2"}


def test_a_coin_bots_turn_is_slow_enough_to_follow(url, advance):
    steps = steps_in(against_a_bot(url, "lee-soon-sin"), advance, 10)
    first_toss, second_toss, end_of_turn = (600_000 - state["remainingMs"] for state in steps)
    assert (first_toss, second_toss) == (1_000, 2_000)
    assert end_of_turn == (6_000 if steps[1]["gameState"] == "LEE_SOON_SIN" else 3_000)


def test_the_minesweeper_bot_plays_a_duel_out_at_a_move_every_two_seconds(url, advance):
    steps = steps_in(against_a_bot(url, "minesweeper"), advance, 200)
    assert {state["board"]["lastMove"]["userId"] for state in steps} == {"bot-1"}
    assert [state["board"]["elapsedMs"] for state in steps] == [2_000 * (n + 1) for n in range(len(steps))]
    assert outcome(steps[-1]) == ("cleared", ["bot-1"], ["ann"])


def test_a_busy_person_does_not_hold_the_bot_up(url, advance):
    ann = against_a_bot(url, "minesweeper")
    movers = set()
    for _ in range(3):
        ann.command("flag", x=0, y=0)
        movers |= {state["board"]["lastMove"]["userId"] for state in steps_in(ann, advance, 1)}
    assert "bot-1" in movers


def test_the_2048_bot_makes_two_moves_a_second_on_its_own_board(url, advance):
    steps = steps_in(against_a_bot(url, "2048"), advance, 30)
    boards = steps[-1]["board"]["players"]
    assert len(steps) == 60
    assert (boards["ann"]["score"], boards["bot-1"]["score"] > 0) == (0, True)


@pytest.mark.parametrize("game", GAMES)
def test_a_bot_pauses_while_no_person_is_present(url, advance, game):
    ann = against_a_bot(url, game)
    watcher = Player(url).watch(ann.session_id)
    ann.wire.cut()
    watcher.until(lambda state: not state["members"][0]["connected"])
    assert steps_in(watcher, advance, 4) == []
    back = Player(url)
    resumed = back.resume(ann.token)
    advance(2)
    assert back.state()["version"] > resumed["version"]


@pytest.mark.parametrize(
    ("game", "ending"),
    [
        ("lee-soon-sin", ("president-left", [], [])),
        ("minesweeper", ("left", ["bot-1"], ["ann"])),
        ("2048", ("idle", [], [])),
    ],
)
def test_the_session_ends_when_only_bots_are_left(url, game, ending):
    assert outcome(against_a_bot(url, game).do("leave")) == ending


def test_bots_carry_on_after_a_crash(tmp_path):
    with BrokerProcess("--store", f"sqlite:{tmp_path / 'games.sqlite'}") as broker:
        before = [against_a_bot(broker.url, game) for game in reversed(GAMES)]
        versions = [player.state()["version"] for player in before]
        broker.kill()
        broker.start()
        after = [Player(broker.url) for _ in before]
        for player, old in zip(after, before, strict=True):
            player.resume(old.token)

        def bot_moves():
            return [player.state()["version"] - old - 1 for player, old in zip(after, versions, strict=True)]

        until(lambda: all(map(ge, bot_moves(), [3, 1, 2])))  # about two seconds' worth of each
