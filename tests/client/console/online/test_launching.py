"""The menu, flags, wrong addresses and codes, logins and TLS."""

import re
import subprocess
import sys
import time

import jwt
import pytest
from click.testing import CliRunner

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from client.__main__ import main
from tests.client.console.reading import assert_in_order
from tests.support.consoles import environment
from tests.support.players import Player


def test_the_menu_offers_single_and_multi_play_and_asks_again_after_a_wrong_number(transcript):
    output = transcript(
        "--lang", "ko", typing=["12", "x", "3", "쉬움", "exit", "5", "exit", "9", "7", "0", "0"]
    )
    assert_in_order(
        output,
        "3  지뢰 찾기: 싱글플레이",
        "4  지뢰 찾기: 멀티플레이",
        *["잘못된 번호입니다", "번호를 선택하세요"] * 2,
        "남은 깃발: 10",
        "2048 · 점수 0",
        "돌아갈 게임이 없습니다.",
        "뒤로",
        "거북선",
    )


def test_on_a_terminal_an_ending_stays_until_enter(start, turtleship_broker):
    console = start("--name", "Mina", terminal=True)
    console.type("1", "")
    console.see("Waiting room")
    console.type("end")
    console.expect("Press Enter for the menu.")
    console.type("")
    console.expect("Choose a number:")
    console.press("\x04")
    assert console.wait() == 0


def test_the_menu_hosts_any_game_and_asks_for_its_options(start, turtleship_broker):
    console = start("--name", "Mina", terminal=True)
    console.type("11")
    console.type(console.see(re.compile(r"(\d)  Minesweeper solo"))[1], "hard")
    console.see("Flags left: 80")


def test_a_flag_on_either_side_of_the_command_beats_its_variable(transcript, turtleship_broker):
    for arguments in ["--name", "Mina", "create"], ["create", "--name", "Mina"]:
        assert "Mina (you" in transcript(*arguments, env={"TURTLESHIP_NAME": "Jun"})
    assert "Jun (you" in transcript("create", env={"TURTLESHIP_NAME": "Jun"})


def test_sentences_wrap_between_words_and_a_command_stays_one_line(start, turtleship_broker):
    console = start("create", terminal=True, columns=40)
    console.see("That address works on this machine only.\nFor friends elsewhere, run the broker\nwith")
    assert re.search(rf"-m client --url {turtleship_broker.url} join \d{{6}}", console.output)


def test_a_broker_out_of_reach_gets_a_message_and_a_new_try(start, turtleship_broker, dead_address):
    console = start("--url", dead_address, "duel")
    console.type("", "ftp://x", f"127.0.0.1:{turtleship_broker.port}")
    console.expect("Waiting for another player...")
    failure = f"Cannot reach the broker at ws://{dead_address}/ws: nothing is listening there"
    assert_in_order(console.output, failure, "-m broker", failure, "Cannot use that address")


def test_giving_up_on_a_broker_is_a_failure(transcript):
    output = transcript("--lang", "ko", "create", typing=["quit"], exit_code=1)
    assert_in_order(output, "접속하지 못했습니다: 그 주소에서 실행 중인 서버가 없습니다", "다시 시도하려면")


def test_a_mistyped_code_gets_a_message_and_a_new_prompt(start, turtleship_broker):
    code = Player(turtleship_broker.url, "mina").create()["entryCode"]
    console = start("--url", turtleship_broker.http_url, "join", "123", "456")
    console.type("", "seven", f"{code[:3]}-{code[3:]}")
    console.expect("Waiting for Mina to start.")
    assert "No game has that entry code." in console.output
    assert console.output.count("Type the six-digit entry code") == 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--url", "ftp://x"], "is not an address"),
        (["--name", "\u3164"], "a visible character"),
        (["--name", "a\x1b[2J"], "control character U+001B"),
        (["--ca-file", "missing.pem"], "No such file"),
        (["--login", "crew", "create"], "--login takes NAME:PASSCODE"),
        (["create", "--turn-seconds", "nan"], "not a number"),
        (["create", "--game", "2048", "--real-coins"], "for lee-soon-sin only"),
    ],
)
def test_a_bad_flag_is_named_before_anything_starts(arguments, cause):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 2
    assert cause in result.output


def test_a_reader_that_goes_away_ends_the_console_quietly(tmp_path):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "client"], env=environment(tmp_path), **pipes) as console:
        console.stdout.close()
        assert console.stderr.read() == b""
    assert console.returncode == 1


@pytest.mark.parametrize("game", ["lee-soon-sin", "minesweeper", "2048"])
def test_a_game_that_ended_in_its_waiting_room_can_be_watched(transcript, turtleship_broker, game):
    mina = Player(turtleship_broker.url, "mina")
    mina.create(game=game)
    mina.do("delete")
    assert "The president ended the game." in transcript("watch", mina.session_id)


def test_an_unknown_game_is_answered_with_those_that_there_are(transcript, turtleship_broker):
    assert "lee-soon-sin" in transcript("create", "--game", "chess", exit_code=1)


def test_a_login_over_wss_is_asked_for_unseen_and_kept_out_of_the_invitation(start, transcript, tls_files):
    certificate, authority = tls_files
    settings = Settings(port=0, store="memory", tls_cert=certificate, login="crew:open:sesame")
    with ThreadedBroker(settings) as broker:
        secure = "--url", broker.url, "--ca-file", authority
        mina = start(*secure, "--login", "crew", "create", terminal=True)
        mina.see("Passcode for crew:")
        mina.type("open:sesame")
        mina.expect("--login crew --ca-file")
        code = mina.entry_code()
        assert "Waiting room" in transcript(
            *secure, "join", code, env={"TURTLESHIP_LOGIN": "crew:open:sesame"}
        )
        assert "did not let you in" in transcript(*secure, "--login", "crew:no", "join", code, exit_code=1)
        assert "CERTIFICATE_VERIFY_FAILED" in transcript("--url", broker.url, "join", code, exit_code=1)
        assert "sesame" not in mina.output


@pytest.mark.turtleship(jwt_secret="s" * 32)
def test_a_token_lets_a_console_in_and_is_never_shown(transcript, turtleship_broker):
    token = jwt.encode({"sub": "mina"}, "s" * 32)
    output = transcript("--token", token, "create")
    assert_in_order(output, "a --token of their own", "(you, president)")
    assert token not in output


@pytest.mark.turtleship(jwt_secret="s" * 32)
def test_an_expired_token_is_named_and_a_new_one_gets_the_seat_back(start, transcript, turtleship_broker):
    def token(seconds):
        return jwt.encode({"sub": "mina", "exp": time.time() + seconds}, "s" * 32)

    first = start("--token", token(600), "--name", "Mina", "create")
    first.expect("Waiting room")
    first.kill()
    expiring = start("--token", token(2), "resume")
    assert expiring.wait() == 1 and "Your token has expired" in expiring.output
    assert "Mina (you, president)" in transcript("--token", token(600), "resume")


@pytest.mark.turtleship(public_url="https://games.example/party")
def test_an_invitation_has_the_brokers_public_address(transcript, turtleship_broker):
    output = transcript("create")
    code = re.search(r"--url wss://games.example/party/ws join (\d{6})", output)[1]
    assert f"https://games.example/party/?code={code}" in output and "this machine only" not in output
