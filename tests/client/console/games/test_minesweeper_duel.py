import re
from asyncio import to_thread

import pytest

from game.rules.minesweeper.solver import safe_cell
from tests.client.cable import Cable
from tests.client.console.reading import MINEFIELD, assert_in_order, cells, minefield, minefields
from tests.support.players import Player

pytestmark = pytest.mark.turtleship(seed=3)


@pytest.fixture
def duellists(start, turtleship_broker):
    """Mina in Korean, by the menu, and then Jun in English."""
    mina = start("--name", "Mina", "--lang", "ko")
    mina.type("4")
    mina.expect("\n다른 플레이어를 기다리는 중...\n")
    jun = start("--name", "Jun", "duel")
    mina.expect("게임 시작")
    assert minefield(mina.expect(MINEFIELD)) == minefield(jun.expect(MINEFIELD)) == ["□" * 9] * 9
    return mina, jun


def test_both_see_each_move_and_who_made_it_until_one_opens_a_mine(duellists):
    mina, jun = duellists
    mina.type("flag 1 2", "flag 1 2", "open 5 5", "open 5 5", "open 10 1", "dig")
    mina.expect("존재하지 않는 명령어입니다")
    jun.expect("Mina opened 5 5.")
    rows = minefield(jun.expect(MINEFIELD))
    while not cells(rows, "☼"):
        x, y = cells(rows, "□")[0]
        jun.type(f"open {x} {y}")
        rows = minefield(jun.expect(MINEFIELD))
    assert jun.wait() == 0
    mina.expect("게임이 끝났습니다.")
    assert len(cells(rows, "☼")) == 10
    assert minefields(mina.output) == minefields(jun.output)
    assert_in_order(jun.output, "Mina flagged 1 2.", "Flags left: 9", "Mina took the flag off 1 2.")
    assert_in_order(jun.output, "Jun stepped on a mine!", "You lose.", "Total time:")
    assert_in_order(
        mina.output, "이미 열린 칸입니다", "좌표가 범위를 벗어났습니다", f"Jun 님이 {x} {y} 칸을 열었습니다."
    )
    assert_in_order(mina.output, "Jun 님이 지뢰를 밟았습니다!", "승리했습니다!")
    assert "already open" not in jun.output


def test_whoever_opens_the_last_safe_cell_wins(duellists):
    mina, jun = duellists
    x, y = 4, 4
    while True:
        jun.type(f"open {x + 1} {y + 1}")
        rows = minefield(jun.expect(MINEFIELD))
        if cells(rows, "☼"):
            break
        x, y = safe_cell([row.replace("□", "#").replace("■", "0") for row in rows], 10)
    jun.expect(re.compile("Jun cleared the board! 🎉\nYou win!"))
    mina.expect(re.compile("(?s)Jun 님이 마지막 칸을 열었습니다!.*패배했습니다."))


def test_quit_ends_the_duel_and_the_other_player_is_told(duellists):
    mina, jun = duellists
    jun.type("quit")
    assert jun.wait() == 0
    assert_in_order(jun.output, "You lose.", "You left the game.")
    assert len(cells(minefield(mina.expect(MINEFIELD)), "☼")) == 10
    mina.expect("상대가 게임을 종료했습니다.\n승리했습니다!")
    mina.expect("번호를 선택하세요")
    assert "다시 접속" not in mina.output


def test_a_killed_console_loses_once_its_grace_is_over(duellists, turtleship_broker):
    mina, jun = duellists
    mina.kill()
    jun.expect("Mina has disconnected.")
    turtleship_broker.advance(5)
    assert jun.wait() == 0
    assert_in_order(jun.output, "☼", "Your opponent has quit the game.", "You win!")


async def test_a_broken_network_ends_the_duel_and_both_players_are_told(start, turtleship_broker):
    async with Cable(turtleship_broker.port) as cable:
        mina = start("--name", "Mina", "duel")
        jun = start("--name", "Jun", "--url", cable.url, "duel")
        for console in (mina, jun):
            await to_thread(console.expect, MINEFIELD)
        cable.cut()
        cable.dead = True
        await to_thread(mina.expect, "Jun has disconnected.")
        await to_thread(jun.expect, "reconnecting")
        turtleship_broker.advance(5)
        assert await to_thread(mina.wait) == 0
        cable.cut()
        assert await to_thread(jun.wait) == 1
    assert_in_order(mina.output, "☼", "Your opponent has quit the game.", "You win!")
    assert "That game is over, or your seat has expired." in jun.output


async def test_two_flags_on_one_cell_at_once_do_not_cancel_out(start, turtleship_broker):
    mina = Player(turtleship_broker.url, "mina")
    async with Cable(turtleship_broker.port) as cable:
        jun = start("--url", cable.url, "duel", mina.create(game="minesweeper")["entryCode"])
        await to_thread(jun.expect, MINEFIELD)
        cable.deaf = True
        mina.do("flag", x=0, y=0)
        jun.type("flag 1 1")
        await cable.loses("request-id")
        assert mina.state()["board"]["rows"][0][0] == "F"


def test_friends_meet_by_code_while_a_stranger_waits(start, turtleship_broker):
    stranger = Player(turtleship_broker.url, "sora")
    stranger.enter("quick-match", game="minesweeper")
    mina = start("--name", "Mina", "create", "--game", "minesweeper")
    jun = start("--name", "Jun", "duel", mina.entry_code())
    mina.expect("Waiting for another player...")
    jun.expect("Mina vs Jun (you)")
    assert stranger.state()["gameState"] == "WAITING_ROOM"
