import re

import pytest

from tests.client.console.reading import assert_in_order
from tests.support.players import Player
from tests.support.processes import BrokerProcess


def test_three_consoles_play_a_whole_game_on_a_real_broker(start):
    with BrokerProcess() as broker:
        mina = start("--url", broker.url, "--name", "Mina", "create", "--forfeit", "Sing", terminal=True)
        invitation = mina.expect(re.compile(r"-m client (--url \S+ join \d{6})"))[1].split()
        jun = start(*invitation, "--name", "Jun")
        sora = start(*invitation, "--name", "소라", "--lang", "ko")
        mina.see("Jun joined.")
        mina.see("소라 joined.")
        mina.type("start", "register")
        jun.expect("1. Mina")
        jun.type("register")
        sora.expect("2. Jun")
        sora.type("register")
        mina.see("Everyone has a place.")
        mina.type("play")
        mina.see(re.compile(r"\[Mina \(you\)\] → Jun → 소라 +\(clockwise\)"))

        names, consoles, place, step = ["Mina", "Jun", "소라"], [mina, jun, sora], 0, 1
        while True:
            consoles[place].type("toss")
            tossed = jun.expect(re.compile(rf"{names[place]} tossed (\w+) and (\w+)")).groups()
            if tossed == ("head", "head"):
                break
            consoles[place].type("next")
            step *= -1 if tossed == ("tail", "tail") else 1
            place = (place + step) % 3
            jun.expect("Your turn!" if place == 1 else f"It is {names[place]}'s turn.")
        loser = names[place]
        mina.see("LEE SOON SIN!")
        mina.see(f"{loser} pays the forfeit.")
        jun.expect("Forfeit: Sing")
        sora.expect(f"{loser} 님이 벌칙을 받습니다.")
        mina.type("continue", "end", "y")
        mina.see("Type: rematch")
        mina.type("quit")
        assert [console.wait() for console in consoles] == [0, 0, 0]
    assert_in_order(jun.output, "LEE SOON SIN!", "(  --  ) (  --  )", "Forfeits", f"  1  {loser}", "  0  ")
    assert_in_order(sora.output, "벌칙 횟수", f"  1  {loser}", "방장이 게임을 끝냈습니다.")
    mina.see(f"  1  {loser}")
    assert "\x1b" not in jun.output + sora.output


@pytest.fixture
def host(start, turtleship_broker):
    """Mina's console at the first turn of a game against Jun, who has a client that is not ours."""

    def host(*flags, **options):
        mina = start("--name", "Mina", "create", *flags, **options)
        jun = Player(turtleship_broker.url, "jun")
        jun.join(mina.entry_code())
        mina.type("start", "register")
        jun.until(lambda state: len(state["players"]) == 1)
        jun.do("register-order")
        mina.type("play")
        mina.expect("Your turn!")
        return mina, jun

    return host


def test_real_coins_are_typed_in_and_two_tails_turn_the_direction(host):
    mina, jun = host("--real-coins")
    mina.type(
        "next", "coin", "coin third head", "coin first edge", "COIN 1 Tails", "coin second tail", "next"
    )
    assert not jun.until(lambda state: state["isMyTurn"])["isClockWise"]
    jun.do("skip-turn")
    mina.type("skip", "toss", "dance", "help")
    mina.finish()
    assert_in_order(
        mina.output,
        "Type: coin first head|tail · toss · skip · end",
        "Toss both coins first.",
        "Name a coin and its side",
        "A coin is 'first' or 'second'.",
        "A side is 'head' or 'tail'",
        "It is not your turn.",
        "There is no command 'dance'",
    )
    assert_in_order(mina.output, "( tail ) ( tail )", "Type: next", "Mina (you) ← [Jun]  (counter-clockwise)")
    for command in "start", "bot", "register", "play", "toss", "next", "skip", "continue", "end", "quit":
        assert f"\n  {command}  " in mina.output


def test_toss_throws_only_the_coin_that_is_not_down(host):
    mina, jun = host("--real-coins")
    mina.type("coin second tail", "toss", "toss")
    mina.expect(re.compile(r"(?s)Mina tossed \w+ and tail.*You cannot do that right now"))
    assert jun.state()["firstCoinState"]


def test_the_broker_tosses_unless_told_otherwise(host):
    mina, jun = host()
    mina.type("coin first tail")
    mina.expect("only a game with real coins")
    assert jun.state()["firstCoinState"] is None


def test_events_are_shown_and_other_players_refusals_are_not(host, turtleship_broker):
    mina, jun = host("--turn-seconds", "400")
    assert jun.refused("skip-turn") == "NOT_CURRENT_TURN"
    turtleship_broker.advance(400)
    turtleship_broker.advance(200)
    jun.wire.cut()
    mina.expect("Away: Jun")
    turtleship_broker.advance(600)
    assert mina.wait() == 0
    assert_in_order(
        mina.output,
        "Your turn! (06:",
        "Mina's turn was skipped.",
        "Mina took too long.",
        "Time is up!",
        "Jun pays the forfeit.",
        "Jun has disconnected.",
        "There are not enough players.",
        "Forfeits",
        "1  Jun",
    )
    assert "not your turn" not in mina.output


def test_an_update_and_the_countdown_leave_a_half_typed_line_whole(host):
    mina, jun = host("--real-coins", terminal=True)
    mina.type("skip")
    mina.press("coin fir")
    mina.see("> coin fir")
    jun.until(lambda state: state["isMyTurn"])
    jun.do("coin", coinType="first", state="head")
    jun.do("coin", coinType="second", state="tail")
    jun.do("next-turn")
    mina.see("Jun tossed head and tail.")
    shown = mina.see(re.compile(r"\d\d:\d\d left"))[0]
    mina.see(re.compile(rf"(?s)· (?!{shown})\d\d:\d\d left.*Your turn!.*\n> coin fir$"))
    assert str(mina).count("Order") == 1
    mina.type("st tail")
    assert jun.until(lambda state: state["firstCoinState"] == "tail")["currentPlayer"]["name"] == "Mina"


def test_play_waits_for_everyone_unless_forced(start, turtleship_broker):
    mina = start("--name", "Mina", "create")
    mina.type("start")
    code = mina.entry_code()
    mina.expect("There are not enough players.")
    Player(turtleship_broker.url, "jun").join(code)
    mina.type("start", "register", "play", "play force")
    mina.expect("'play force' begins anyway")
    mina.expect("[Mina (you)] → Jun")


def test_the_tally_leaves_out_someone_who_was_kicked_in_the_waiting_room(start, turtleship_broker):
    mina = start("--name", "Mina", "create", "--real-coins")
    code = mina.entry_code()
    for name in "pest", "jun":
        Player(turtleship_broker.url, name).join(code)
    mina.expect("Jun joined.")
    mina.type("kick Pest", "start", "register", "play force", "coin head head", "end")
    assert mina.wait() == 0
    assert mina.output.endswith("Forfeits\n  1  Mina (you)\n  0  Jun\nThe president ended the game.\n")


def test_quit_gives_the_seat_up_and_namesakes_are_told_apart(start, saved, turtleship_broker):
    first = start("--name", "Kim", "create")
    second = start("--name", "Kim", "join", first.entry_code())
    second.type("start", "quit")
    assert second.wait() == 0
    assert_in_order(second.output, "Kim #2 (you)", "Only the president can do that.", "You left the game.")
    first.expect("Kim #2 left the game.")
    assert (saved / "seats.json").read_text().count("resumeToken") == 1


def test_a_watcher_follows_to_the_end_and_cannot_play(start, host):
    mina, jun = host()
    watcher = start("watch", "nonsense")
    watcher.type(jun.session_id, "toss")
    watcher.expect("You are only watching.")
    watcher.end_input()
    mina.type("skip", "quit")
    assert watcher.wait() == 0
    assert_in_order(
        watcher.output, "There is no such game.", "watching", "It is Jun's turn.", "Mina left the game."
    )


def test_a_room_taller_than_the_terminal_still_shows_what_to_type(start, turtleship_broker):
    mina = start("create", terminal=True, rows=24, columns=80)
    mina.see("Waiting room")
    mina.type(*["bot"] * 31)
    mina.see("Bot 31 (bot)\nStart when everyone is in.\nType: start · bot · quit · help\n>")


def test_a_script_sees_what_its_last_line_did(transcript, turtleship_broker):
    assert "Bot 1 (bot)" in transcript("create", typing=["bot"])
    assert transcript("create", typing=["end"]).endswith("The president ended the game.\n")
