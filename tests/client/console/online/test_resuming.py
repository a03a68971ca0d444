"""Killed brokers and killed consoles."""

import json
import os
import signal
import sqlite3
import stat
from contextlib import closing

from tests.client.console.reading import assert_in_order
from tests.support.players import Player
from tests.support.processes import BrokerProcess


def test_a_game_goes_on_through_a_killed_broker_and_a_killed_console(start, saved, tmp_path):
    with BrokerProcess("--store", f"sqlite:{tmp_path}/games.db") as broker:
        mina = start("--url", broker.url, "--name", "Mina", "create", "--real-coins")
        jun = start("--url", broker.url, "--name", "Jun", "join", mina.entry_code())
        mina.expect("Jun joined.")
        mina.type("start", "register", "play force", "coin first head")
        jun.expect("( head ) (  --  )")

        broker.kill()
        mina.expect("reconnecting")
        mina.type("coin second tail", "next")
        broker.start()
        mina.expect("Reconnected.")
        jun.expect("Your turn!")
        assert "skipped" not in jun.output

        jun.kill()
        mina.expect("Jun's turn was skipped.")
        jun = start("resume", env={"TURTLESHIP_URL": ""})
        mina.expect("Jun is back.")
        jun.expect("[Mina] → Jun (you)")
        mina.type("end")
        assert (mina.wait(), jun.wait()) == (0, 0)
    assert json.loads((saved / "seats.json").read_text()) == {"format": 1, "seats": []}


def test_ctrl_c_keeps_the_seat_in_a_file_for_its_owner_alone(start, transcript, saved, turtleship_broker):
    mina = start("create", terminal=True)
    mina.see("Waiting room")
    mina.press("\x03")
    assert mina.wait() == 130
    assert_in_order(mina.output, "Your seat is kept", "resume")
    seats = saved / "seats.json"
    assert stat.S_IMODE(seats.stat().st_mode) == 0o600
    assert json.loads(seats.read_text())["seats"][0]["resumeToken"] not in mina.output

    turtleship_broker.advance(23 * 3600)
    mina = start("resume")
    mina.expect("(you, president)")
    mina.kill()
    turtleship_broker.advance(2 * 24 * 3600)
    assert "your seat has expired" in transcript("resume", exit_code=1)
    assert json.loads(seats.read_text())["seats"] == []


def test_taking_a_seat_from_a_running_console_is_asked_first(start, turtleship_broker):
    first = start("--name", "Mina", "create")
    first.expect("Waiting room")
    second = start("resume")
    second.expect("open in another console")
    second.type("1", "bot")
    second.expect("Bot 1 joined.")
    assert first.wait() == 0
    assert "Your seat was resumed somewhere else." in first.output
    assert second.kill(signal.SIGTERM) == 130
    start("resume").expect("Bot 1 (bot)")


def test_a_format_1_seats_file_resumes(start, saved, turtleship_broker):
    mina = Player(turtleship_broker.url, "mina")
    mina.create()
    seat = {"url": turtleship_broker.url, "resumeToken": mina.token, "userId": "mina", "name": "Mina"}
    seat |= {"game": "lee-soon-sin", "entryCode": mina.code, "pid": 0, "savedAt": 1_700_000_000}
    (saved / "seats.json").write_text(json.dumps({"format": 1, "seats": [seat]}))
    start("resume").expect("Mina (you, president)")


def test_the_menu_resumes_each_seat_on_its_own_broker(start, turtleship_broker, broker_on_one_port):
    with broker_on_one_port() as other:
        for name, url in ("Mina", turtleship_broker.url), ("Jun", other.url):
            console = start("--name", name, "--url", url, "create")
            console.expect("Waiting room")
            console.kill()
        menu = start(env={"TURTLESHIP_URL": ""})
        menu.type("9", "1", "quit")
        menu.expect("Jun (you")
        menu.expect("Choose a number:")
        menu.type("9")
        menu.expect("Mina (you")


def test_quit_is_heard_while_the_broker_is_away(start, broker_on_one_port):
    with broker_on_one_port() as broker:
        mina = start("--url", broker.url, "create")
        mina.expect("Waiting room")
    mina.expect("reconnecting")
    mina.type("bot", "quit")
    assert mina.wait() == 1
    assert "Your seat is kept" in mina.output


def test_a_console_that_comes_back_after_the_end_still_shows_the_tally(start, broker_on_one_port, tmp_path):
    store = f"sqlite:{tmp_path}/games.db"
    with broker_on_one_port(store) as broker:
        mina = start("--url", broker.url, "--name", "Mina", "create", "--real-coins")
        jun = start("--url", broker.url, "--name", "Jun", "join", mina.entry_code())
        mina.expect("Jun joined.")
        mina.type("start", "register", "play force", "coin first head", "coin second head")
        jun.expect("Mina pays the forfeit.")
    jun.expect("reconnecting")
    os.kill(jun.process.pid, signal.SIGSTOP)
    with broker_on_one_port(store):
        mina.type("continue", "end")
        assert mina.wait() == 0
        os.kill(jun.process.pid, signal.SIGCONT)
        assert jun.wait() == 0
    assert jun.output.endswith("Forfeits\n  1  Mina\n  0  Jun (you)\nThe president ended the game.\n")


def back_up(folder):
    """Returns a store that stays as the running one is now."""
    with closing(sqlite3.connect(folder / "games.db")) as source:
        source.execute("VACUUM INTO ?", [str(folder / "backup.db")])
    return f"sqlite:{folder}/backup.db"


def test_a_console_plays_on_from_a_restored_store_even_after_the_end(start, broker_on_one_port, tmp_path):
    with broker_on_one_port(f"sqlite:{tmp_path}/games.db") as broker:
        mina = start("--url", broker.url, "--stay", "create")
        mina.expect("Waiting room")
        backup = back_up(tmp_path)
        mina.type("bot", "bot", "start", "end")
        mina.expect("The president ended the game.")
    with broker_on_one_port(backup):
        mina.expect("gone back to an earlier point")
        mina.expect("Waiting room")
        mina.type("bot", "end")
        mina.expect("Bot 1 joined.")
        mina.expect("The president ended the game.")


def test_a_console_goes_back_to_the_last_game_if_the_store_has_lost_its_rematch(
    start, broker_on_one_port, tmp_path
):
    with broker_on_one_port(f"sqlite:{tmp_path}/games.db") as broker:
        mina = start("--url", broker.url, "--stay", "create", "--game", "minesweeper-solo")
        mina.type("flag 1 1")
        mina.expect("Flags left: 9")
        backup = back_up(tmp_path)
        mina.type("end", "rematch difficulty=hard")
        mina.expect("Flags left: 80")
    with broker_on_one_port(backup):
        mina.expect("Flags left: 9")
        mina.type("flag 2 2")
        mina.expect("Flags left: 8")
