"""`set-options`, and the options that a rematch or a quick match goes by."""

from typing import Literal

import pytest
from msgspec import Struct

from broker import Settings
from broker.embedding.threaded import ThreadedBroker
from game import ErrorType, Game, Refusal, View
from game.testing import Table
from tests.game.core.sessions.scenes import come_back, go_on, rematch
from tests.support.players import Player, seat_table


class Options(Struct):
    speed: Literal["slow", "fast"] = "slow"
    word: str = ""


class Renamed(Struct):
    speed: Literal["slow", "quick"] = "slow"
    word: str = ""


class Hangman(Game[str]):
    state_type, options_type, starts_by_itself = str, Options, True

    def setup(self, options):
        return options.word

    def view(self, state, room):
        return View(board=len(state))


class WithRenamedChoice(Hangman):
    options_type = Renamed


class WithFussySetup(Hangman):
    def setup(self, options):
        if options.word:
            raise Refusal(ErrorType.INVALID_REQUEST, "No words any more.")
        return ""


def test_keys_that_are_left_out_stay_and_null_resets_one():
    table = Table("lee-soon-sin", "ann", "bob", options={"forfeit": "Sing", "serverCoins": True})
    table.send("ann", "set-options", roomOptions={"handover": True})
    table.send(
        "ann", "set-options", options={"turnSeconds": 9, "serverCoins": None}, roomOptions={"locked": True}
    )
    seen = table.view("bob")
    assert (seen.options, seen.board["serverCoins"]) == ({"forfeit": "Sing", "turnSeconds": 9}, False)
    assert (seen.room_options.handover, seen.room_options.locked) == (True, True)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"roomOptions": {"lock": True}}, "locked"),
        ({"roomOptions": {"keepSeconds": 30 * 86_400 + 1}}, "roomOptions.keepSeconds"),
        ({"roomOptions": {"locked": True}, "options": {"forfeit": 7}}, "options.forfeit"),
    ],
)
def test_a_wrong_value_is_named_and_changes_nothing(body, cause):
    table = Table("lee-soon-sin", "ann")
    before = table.view()
    with pytest.raises(Refusal, match=cause):
        table.send("ann", "set-options", **body)
    assert table.view() == before


def test_after_the_start_only_the_rooms_options_change():
    table = Table("lee-soon-sin", "ann", "bob")
    for verb, refusal in (("start-game", "once it starts"), ("delete", "rematch")):
        table.send("ann", verb)
        with pytest.raises(Refusal, match=refusal):
            table.send("ann", "set-options", options={"forfeit": "Dance"})
        locked = verb == "delete"
        assert table.send("ann", "set-options", roomOptions={"locked": locked}).room_options.locked is locked


@pytest.mark.parametrize("option", ["graceSeconds", "dropDelaySeconds", "keepSeconds"])
def test_the_president_cannot_decide_a_contest_with_the_rooms_times(option):
    table = Table("minesweeper", "ann", "bob")
    table.send("ann", "set-options", roomOptions={"locked": True, "keepSeconds": 86_400})
    with pytest.raises(Refusal, match="contest"):
        table.send("ann", "set-options", roomOptions={option: 1})


def test_in_a_game_with_secrets_only_the_president_sees_them_and_not_during_play():
    table = Table(Hangman, "ann", options={"word": "turtle"})
    assert (table.view("ann").options, table.view().options) == ({"word": "turtle"}, {})
    table.join("bob")
    assert (table.view("ann").options, table.view("bob").options) == ({}, {})


def test_a_guest_who_asked_first_does_not_see_the_hosts_new_secret():
    game = Hangman()
    game.max_players = 3
    with ThreadedBroker(Settings(port=0, store="memory"), games={"hangman": game}) as broker:
        ann, bob = seat_table(broker.url, "ann", "bob", game="hangman")
        ann.do("delete")
        go_on(bob)
        assert go_on(ann, options={"word": "ship"})["options"] == {"word": "ship"}
        assert "ship" not in str([*bob.news(), bob.state()])


def test_a_waiting_room_changes_its_game_in_place(turtleship_broker):
    ann, bob = (Player(turtleship_broker.url, name) for name in ("ann", "bob"))
    bob.join(ann.create(options={"forfeit": "Sing"})["entryCode"])
    ann.do("add-bot")
    assert ann.refused("set-options", game="minesweeper-solo") == "SESSION_FULL"
    duel = ann.do("set-options", game="minesweeper")
    assert (duel["gameState"], len(duel["members"])) == ("GAME_PLAYING", 2)
    assert bob.do("flag", x=0, y=0)["board"]["flagsLeft"] == 9


def test_a_quick_match_pairs_only_the_same_options():
    with ThreadedBroker(Settings(port=0, store="memory"), games={"hangman": Hangman()}) as broker:
        asked = {}, {"speed": "fast"}, {"speed": "slow", "word": None}, {"word": "", "speed": "FAST"}
        plain, fast, *later = (
            Player(broker.url, f"p{number}").enter("quick-match", game="hangman", options=options)[
                "sessionId"
            ]
            for number, options in enumerate(asked)
        )
    assert plain != fast
    assert later == [plain, fast]


@pytest.mark.parametrize(
    ("release", "kept"), [(WithRenamedChoice, {"word": "turtle"}), (WithFussySetup, None)]
)
def test_a_rematch_leaves_out_options_that_a_new_release_refuses(tmp_path, release, kept):
    settings = Settings(port=0, store=f"sqlite:{tmp_path / 'store'}")
    with ThreadedBroker(settings, games={"hangman": Hangman()}) as broker:
        ann = Player(broker.url)
        ann.create(game="hangman", options={"speed": "fast", "word": "turtle"})
        ann.do("delete")
    with ThreadedBroker(settings, games={"hangman": release()}) as broker:
        assert rematch(come_back(broker.url, ann)).get("options") == kept
