"""Commands in either language, on either keyboard, and with typos."""

import json
import re
import unicodedata

import pytest

from client.console.games.lee_soon_sin import CoinView
from client.console.games.minesweeper.solo import OfflineFieldView
from client.console.games.minesweeper.view import FieldView
from client.console.games.twenty48 import RaceView
from client.console.messages import SHARED, UserError
from client.console.ui.typed import keys_pressed, parse
from tests.client.console.reading import assert_in_order, tile_boards
from tests.support.waiting import until

OFFLINE = (SHARED.EXIT, SHARED.NEW, SHARED.RETRY)
ROOM = [each for each in SHARED.values() if each not in OFFLINE]
ALONE = [SHARED.NEW, SHARED.EXIT, SHARED.HELP]
COINS = [*ROOM, *CoinView.commands]


@pytest.mark.parametrize(
    "known",
    [
        COINS,
        [*ROOM, *FieldView.commands],
        [*ROOM, *RaceView.commands],
        [*ALONE, *OfflineFieldView.commands],
        [*ALONE, *RaceView.commands],
    ],
)
def test_every_word_reaches_its_own_command_however_it_is_encoded_or_keyed(known):
    for command in known:
        for word in command.words:
            for typed in (
                word,
                word.upper(),
                unicodedata.normalize("NFD", word),
                keys_pressed(word),
                f"/{word}",
            ):
                assert parse(typed, known) == (command, "")


def test_every_letter_and_syllable_is_read_as_its_keys():
    assert (
        keys_pressed("ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ") == "qwertyuiopasdfghjklzxcvbnm"
    )
    assert keys_pressed("ㄳㄵㄶㄺㄻㄼㄽㄾㄿㅀㅄ ㅘㅙㅚㅝㅞㅟㅢ") == "rtswsgfrfafqftfxfvfgqt hkhohlnjnpnlml"
    assert keys_pressed("샌ㄴ ㄴㅅㅁㄳ 벼ㅑㅅ 초ㅐㄱㅇ 닭값") == "toss start quit chord ekfrrkqt"
    assert keys_pressed("".join(map(chr, range(ord("가"), ord("힣") + 1)))).isascii()


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("tos", "Did you mean 'toss'?"),
        ("strat", "Did you mean 'start'?"),
        ("던지가", "Did you mean '던지기'?"),
        ("샌", "Did you mean 'toss'?"),
        ("dance", "'?' lists them."),
        ("ㅋㅋ", "'?' lists them."),
        ("/", "'?' lists them."),
        ("(,", "'?' lists them."),
    ],
)
def test_an_unknown_command_is_echoed_as_typed_with_the_closest_one(typed, advice):
    with pytest.raises(UserError) as error:
        parse(typed, COINS)
    assert str(error.value) == f"There is no command '{typed}'. {advice}"


def test_a_command_with_words_to_spare_is_not_run():
    with pytest.raises(UserError, match="Type 'end' with nothing after it"):
        parse("end turn", COINS)


def test_minesweeper_in_korean_on_either_keyboard_comes_back_after_ctrl_c(start, transcript, saved):
    first = start("--lang", "ko", "minesweeper", "--seed", 7, terminal=True)
    first.type("쉬윰", "쉬움", "ㅐ 5 5", "깃발6 7", "ㄹ 1 1", "ㅋㅋ", "ㅐ ㅁ 1", "힌트", "도움말")
    first.see(re.compile("(?s)명령어를 보여 줍니다.*남은 깃발: 8\n입력: 열기 x y"))
    first.press("\x03")
    assert first.wait() == 130
    assert_in_order(first.output, "혹시 '쉬움'인가요?", "'ㅋㅋ'", "'ㅁ'", "안전한 칸")

    stored = json.loads((saved / "minesweeper.json").read_text())
    (game,) = stored["games"].values()
    damaged = game | {"rows": game["rows"][1:]}, game | {"mines": []}, game | {"level": "absurd"}
    stored["games"] = dict(enumerate([game | {"elapsedMs": 600_000}, *damaged]))
    (saved / "minesweeper.json").write_text(json.dumps(stored))
    assert_in_order(transcript("minesweeper", typing=["hard"]), "'continue' brings back", "Flags left: 80")

    second = start("minesweeper", terminal=True)
    second.see(re.compile(r"(?s)Here is the game that you left.*⚑.*⚑.*Flags left: 8"))
    second.type("열기 1 2")
    second.see(re.compile(r"(?s)Total time: 10:\d\d.*> \[Enter: retry\]"))
    second.type("", "종료")
    assert second.wait() == 0
    assert "0" not in json.loads((saved / "minesweeper.json").read_text())["games"]
    assert "'continue'" not in transcript("minesweeper")  # only the damaged ones are left


def test_2048_takes_korean_keys_and_no_stray_key_blocks_it(start, transcript):
    moves = ["up", "left", "down", "right"] * 3 + ["up", "left"]
    expected = tile_boards(transcript("2048", "--seed", "5", typing=moves))[-1]
    console = start("2048", "--seed", "5", terminal=True)
    console.see("arrow keys")
    console.press("ㅈㅁㄴㅇ" + "x")
    console.see("> x   [Enter runs this, Esc clears it]")
    console.press("\x1b[A" + "za" + "es" + " d" + "ㅋㅏㅗㅓㅣ" + "조")
    until(lambda: tile_boards(re.sub(r"\n+", "\n", str(console))) == [expected])
    console.press("x\x1b")
    console.type("종료")  # 종 is also the keys w, h and d
    assert console.wait() == 0
    assert tile_boards(transcript("2048")) == [expected]
