"""`Table.replay`, and a Table's own history."""

import json
import traceback

import pytest
from msgspec.structs import replace

from game import Move, RoomOptions
from game.testing import Table
from tests.game.history.asking import ADMIN_TOKEN, export
from tests.support.players import coin_table
from tests.support.released_game.higher_lower import HigherLower


def crash(*_):
    return 1 / 0


def changed(**attributes):
    return type("Changed", (HigherLower,), attributes)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "history.jsonl"


@pytest.mark.turtleship(admin_token=ADMIN_TOKEN, game_seconds=90)
def test_a_brokers_game_is_ready_to_inspect_and_play_on_at_any_version(turtleship_broker, path):
    ann, _ = coin_table(turtleship_broker.url, "ann", "bob")
    tossed = ann.do("coin", coinType="first")
    ann.do("skip-turn")
    export(turtleship_broker.url, ann.session_id, path)
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")  # as Notepad saves it
    assert Table.replay(path).view("bob").is_my_turn
    table = Table.replay(path, until=tossed["version"])
    assert table.view("ann").first_coin_state == tossed["firstCoinState"]
    table.drop("bob")
    table.resume("bob")
    table.advance(90)
    assert table.messages("bob")[-1].error_type == "GAME_TIME_EXPIRED"
    table.write_history(path)
    assert Table.replay(path).view("ann") == table.view("ann")
    with pytest.raises(ValueError, match=r"versions 1 to \d+"):
        Table.replay(path, until=99)


@pytest.mark.parametrize("hook", ["guess", "expire", "bot_move", "drop"])
def test_the_step_that_failed_fails_again_until_it_is_mended(hook, path):
    buggy = changed(moves={"guess": Move(crash)}) if hook == "guess" else changed(**{hook: crash})
    table = Table(buggy, "ann")
    table.send("ann", "add-bot")
    with pytest.raises(ZeroDivisionError):
        table.advance(31) if hook != "guess" else table.send("ann", "guess")
        table.drop("ann")
    table.write_history(path)
    version = table.view().version
    with pytest.raises(ZeroDivisionError) as raised:
        Table.replay(path, game=buggy)
    assert traceback.extract_tb(raised.tb)[-1].name == "crash"
    assert Table.replay(path, until=version, game=buggy).state == table.state
    if hook != "guess":
        assert Table.replay(path, game=HigherLower).view().version == version + 1


def test_rules_that_give_another_game_are_named_with_the_version(path):
    table = Table(HigherLower, "ann", "bob")
    table.send("ann", "guess", number=50)
    table.write_history(path)
    idle = Move(lambda state, *_: state, HigherLower.moves["guess"].body)
    with pytest.raises(ValueError, match=r"version 3 differs\. Pass until=2"):
        Table.replay(path, game=changed(moves={"guess": idle}))


def test_a_table_starts_from_a_given_state_which_its_history_keeps(path):
    state = replace(Table(HigherLower, "ann", "bob").state, secret=77)
    table = Table(HigherLower, "ann", "bob", state=state, seed=5)
    assert table.send("ann", "guess", number=77).result.winner_ids == ("ann",)
    table.write_history(path)
    assert Table.replay(path, game=HigherLower).view() == table.view()


def as_a_double(digits):
    return int(float(digits))


@pytest.mark.parametrize("rewriting", [{}, {"sort_keys": True}, {"indent": 2}])
@pytest.mark.parametrize("game", ["2048", "lee-soon-sin"])
def test_a_history_survives_tools_that_sort_keys_round_numbers_or_indent(game, rewriting, path):
    table = Table(game, "zoe", "bob", "ann")
    table.send("zoe", "start-game")
    table = Table(game, "zoe", "bob", "ann", state=table.state, room_options=RoomOptions(handover=True))
    table.send("zoe", "leave")  # bob, who came first, presides
    table.play_at_random(40)
    table.write_history(path)
    lines = (json.loads(line, parse_int=as_a_double) for line in path.read_text().splitlines())
    path.write_text("\n".join(json.dumps(line, **rewriting) for line in lines))
    assert Table.replay(path).view() == table.view()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "not a whole history"),
        (lambda text: text[:-20], "not a whole history"),
        (lambda text: text.partition("\n")[0], "lacks its first step"),
        (lambda text: text.replace('"format":1', '"format":2'), "upgrade Turtleship"),
    ],
)
def test_a_file_that_cannot_be_replayed_says_why(spoil, cause, path):
    Table("2048", "ann", "bob").write_history(path)
    path.write_text(spoil(path.read_text()))
    with pytest.raises(ValueError, match=cause):
        Table.replay(path)
