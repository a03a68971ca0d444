"""Games that are not built in: the first release's example, and the hidden-role one of the manual."""

import json
import os
import re

import pytest

from tests.client.console.reading import assert_in_order
from tests.support.manual import DOCS
from tests.support.players import Player
from tests.support.plugins import HIGHER_LOWER, install_games

JSON = re.compile(r'[{}"]|bot-\d|[0-9a-f]{16}')


@pytest.fixture
def turtleship_settings(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(DOCS / "werewolf")
    monkeypatch.syspath_prepend(install_games(tmp_path, HIGHER_LOWER | {"werewolf": "werewolf:Werewolf"}))
    return {"seed": 6}


def test_a_game_with_no_words_of_its_own_is_played_with_no_json_in_sight(start, turtleship_broker):
    mina = start("--name", "Mina", "create", "--game", "Higher lower", terminal=True, rows=60)
    jun = Player(turtleship_broker.url, "jun")
    jun.join(mina.entry_code())
    mina.see("Higher lower\n  Low: 1\n  High: 100\nYour turn!\nType: guess NUMBER · ")
    mina.type("gues 5", "guess", "guess five", "guess 500", "help")
    mina.see("guess NUMBER  ")
    turtleship_broker.advance(30)
    forms = ["guess number={}", "guess {}", "{}"] * 3
    while (state := jun.state())["result"] is None:
        middle = sum(state["board"].values()) // 2
        if state["isMyTurn"]:
            jun.do("guess", number=middle)
        else:
            mina.type(forms.pop().format(middle))
            jun.until(lambda state: state["isMyTurn"] or state["result"])
    mina.see("Type: rematch")
    assert len(forms) <= 6
    assert_in_order(
        str(mina),
        "There is no command 'gues'. Did you mean 'guess'?",
        "Number is missing. Type it as: guess NUMBER",
        "'five' is not a number.",
        "It is from 1 to 100.",
        "Mina: Too slow.",
        "Guessed",
    )
    assert not JSON.search(str(mina))


def test_a_script_gets_the_board_as_json_as_in_the_first_release(transcript, turtleship_broker):
    output = transcript(
        "--name", "Mina", "create", "--game", "higher_lower", typing=["bot", "guess number=1"]
    )
    assert_in_order(output, '\n{"low": 1, "high": 100}\nIt is Mina\'s turn.\n', '\n{"low": 2, "high": 100}\n')


def test_bots_plays_an_installed_game_with_no_broker_running(transcript, tmp_path):
    env = {"PYTHONPATH": os.pathsep.join(map(str, [install_games(tmp_path, HIGHER_LOWER), DOCS.parent]))}
    assert_in_order(transcript("bots", "higher-lower", env=env), "starts its own", "Type: guess NUMBER")


def test_a_hidden_role_game_is_played_against_bots_in_its_own_korean(start, transcript, turtleship_broker):
    misspelt = transcript("create", "--game", "werewolf", "-o", "nightSecs=20", exit_code=1)
    assert "Did you mean 'nightSeconds'?" in misspelt
    mina = start(
        "--name", "미나", "--lang", "ko", "bots", "늑대인간", "-o", "night-seconds=20", terminal=True
    )
    mina.see(re.compile(r"늑대인간 · 밤 · 남은 시간 00:[12]\d"))
    mina.see("내 역할: ")
    mina.type("투표 bot 2", "지목 Bot 9", "지목 bot 2")
    mina.see("투표는 낮에 합니다.")
    mina.see("'Bot 9' 님은 이 방에 없습니다.")
    mina.see("오늘 밤의 지목: 미나: Bot 2")
    turtleship_broker.advance(20)
    mina.see(re.compile(r"(?s)밤사이 (Bot \d|미나) 님\((주민|예언자)\)이 죽었습니다.*늑대인간 · 낮"))
    assert not JSON.search(str(mina))


def test_a_wolfs_line_is_marked_private_and_is_not_sent_if_dawn_comes_while_it_is_typed(
    start, saved, turtleship_broker
):
    people = [Player(turtleship_broker.url, name) for name in "abcde"]
    code = people[0].create(game="werewolf")["entryCode"]
    for each in people[1:]:
        each.join(code)
    people[0].do("start-game")
    (own,) = (each for each in people if each.state()["board"]["role"] == "wolf")
    seat = {"url": turtleship_broker.url, "resumeToken": own.token, "userId": own.user_id, "name": "Mina"}
    (saved / "seats.json").write_text(
        json.dumps({"seats": [seat | {"game": "werewolf", "entryCode": code, "pid": 0}]})
    )
    name = f"<{own.user_id.title()}>"
    wolf = start("--lang", "ko", "resume", terminal=True)
    wolf.see("내 역할: 늑대")
    wolf.type("say Bot 2 first")
    wolf.see(f"(비공개) {name} Bot 2 first")
    wolf.press("say I am the wo")
    wolf.see("> say I am the wo")
    turtleship_broker.advance(60)
    wolf.see("늑대인간 · 낮")
    wolf.type("lf")
    wolf.see("메시지를 보내지 않았습니다")
    wolf.type("say good morning")
    wolf.see(f"\n{name} good morning")
    assert f"{name} I am" not in str(wolf)
