"""What only a terminal gets: Enter for the next step, the menu's questions, and confirmations."""

import json

import pytest

from tests.client.console.reading import assert_in_order
from tests.support.players import Player


@pytest.mark.turtleship(seed=1)
def test_a_korean_host_plays_from_the_menu_with_enter_and_is_asked_before_ending_it(
    start, transcript, saved, turtleship_broker
):
    host = start("--lang", "ko", terminal=True)
    host.type("1", "가" * 65, "\u3164", "지수", "노래 한 곡")
    jun = Player(turtleship_broker.url, "jun")
    jun.join(host.entry_code())

    def enter(command):
        host.see(f"> [Enter 키: {command}]")
        host.type("")

    enter("시작")
    enter("등록")
    jun.until(lambda state: len(state["players"]) == 1)
    jun.do("register-order")
    enter("진행")
    host.see("입력: 던지기 · 건너뛰기 · 끝내기")
    host.see("> [Enter 키: 던지기]")
    host.type("", "")  # a double tap tosses once
    tossed = jun.until(lambda state: state["secondCoinState"])
    enter("계속" if tossed["gameState"] == "LEE_SOON_SIN" else "다음")
    assert jun.until(lambda state: state["isMyTurn"])["board"]["forfeit"] == "노래 한 곡"

    host.type("ㅂ")
    host.see("나갈까요? (예/아니요)\n> [Enter 키: 아니요]")
    host.type("", "kick jun")
    host.see("게임이 끝날 수 있습니다. 내보낼까요?")
    host.type("", "끝내기", "글쎄", "ㅜ", "도움말")
    host.see("동전 두 개를 던집니다")
    assert jun.state()["result"] is None
    host.type("end", "예")
    assert jun.until(lambda state: state["result"])["result"]["reason"] == "deleted"
    assert_in_order(host.output, "1~64자", "모두의 게임을 끝낼까요?", "예 또는 아니요로 답하세요.")
    assert "지금은 할 수 없습니다" not in host.output
    assert json.loads((saved / "profile.json").read_text()) == {"format": 1, "name": "지수"}


def test_bots_goes_straight_to_the_first_toss_under_the_remembered_name(
    start, transcript, saved, turtleship_broker
):
    (saved / "profile.json").write_text('{"format": 1, "name": "지수"}')
    console = start(terminal=True)
    console.type("7", "1")
    console.see("지수 (you)")
    console.see("Coins")
    console.kill()
    output = transcript("--name", "Jun", "resume", exit_code=1)
    assert output == "Jun has no game to resume. There is one for: 지수\n"
    back = start("--name", "지수", "resume", terminal=True)
    back.see("Coins")
    back.press("\x04")  # only bots are left behind, so nothing is asked
    assert back.wait() == 0


def test_a_duellist_is_asked_before_ctrl_d_ends_the_duel(start, turtleship_broker):
    mina = Player(turtleship_broker.url, "mina")
    jun = start("join", mina.create(game="minesweeper")["entryCode"], terminal=True)
    jun.see("Flags left")
    jun.press("\x04")
    jun.see("If you leave, the game may end for everyone. Leave?")
    assert mina.state()["result"] is None
    jun.type("y")
    assert jun.wait() == 0
    assert mina.until(lambda state: state["result"])["result"]["winnerIds"] == ["mina"]
