"""A room that lasts: latecomers, chat, kicks, handover, rematches, and finding a room."""

import json
import re

import jwt
import pytest

from tests.client.console.reading import assert_in_order
from tests.support.players import Player


def test_an_evening_with_a_latecomer_chat_a_kick_a_handover_and_a_rematch(start, saved, turtleship_broker):
    mina = start("--name", "Mina", "create", "--listed", terminal=True)
    code = mina.entry_code()
    jun = start("--name", "Jun Ho", "--stay", "rooms")
    jun.expect(f"1  Lee Soon Sin · Mina · 1/32 · {code}")
    jun.type("1")
    dead = Player(turtleship_broker.url, "dead")
    dead.join(code)
    mina.see("Jun Ho joined.")
    mina.type("start", "register", "play force")
    mina.see("Your turn!")
    dead.wire.cut()
    sora = start("--name", "소라", "--lang", "ko", "--stay", "join", code)
    sora.expect("소라 (나)")
    sora.type("채팅 늦어서 [b]미안[/b], Hi", "채팅", "강퇴 Mina", "재대결")
    mina.see("<소라> 늦어서 [b]미안[/b], Hi")
    sora.expect("재대결은 게임이 끝난 뒤에")

    mina.type("kick nobody", "kick mina", "kick", "kick DE", "president junho")
    jun.expect("You are now the president.")
    jun.type("president Mina", "who")
    mina.see("You are now the president.")
    mina.type("quit")
    assert mina.wait() == 0
    assert_in_order(
        mina.output,
        "Nobody here is called 'nobody'.",
        "To leave the game yourself",
        "Name one of: Mina, ",
        "The president removed Dead.",
        "Jun Ho is now the president.",
    )
    jun.expect("Mina left the game.\nYou are now the president.")
    assert "Dead has disconnected." in jun.output and "Mina has disconnected." not in jun.output

    sora.kill()
    jun.type("end", "say gg", "toss", "rematch")
    jun.expect(re.compile(r"(?s)<Jun Ho> gg\nThe game is over.*Waiting room.*소라 \(not here yet\)"))
    sora = start("--name", "소라", "--lang", "ko", "resume", terminal=True)
    sora.see(re.compile(r"(?s)벌칙 횟수.*재대결 방이 열렸습니다.*> \[Enter 키: 재대결\]"))
    sora.type("")
    jun.expect("소라 joined.")
    seats = json.loads((saved / "seats.json").read_text())["seats"]
    assert [seat["entryCode"] for seat in seats if seat["name"] == "Jun Ho"] == [code]
    sora.see("대기실")
    jun.type("kick 소라")
    assert sora.wait() == 1
    assert "방장이 나를 게임에서 내보냈습니다." in sora.output
    assert jun.finish() == 0
    assert json.loads((saved / "seats.json").read_text())["seats"] == []


def test_joining_again_gets_the_same_seat_and_an_expired_one_can_follow_the_rematch(start, turtleship_broker):
    mina = Player(turtleship_broker.url, "mina")
    code = mina.create(game="minesweeper")["entryCode"]
    jun = start("--name", "Jun", "join", code)
    jun.expect("Flags left")
    jun.kill()
    jun = start("--name", "Jun", "join", code[:3], code[3:])
    jun.expect("Mina vs Jun (you)")
    jun.kill()
    mina.news()
    if mina.state()["members"][1]["connected"]:
        mina.until(lambda state: len(state["players"]) == 1)
    turtleship_broker.advance(5)

    jun = start("--stay", "resume")
    jun.type("rematch")
    jun.expect(re.compile(r"(?s)your seat has expired.*Winner: Mina.*No player has opened a rematch yet"))
    back = Player(turtleship_broker.url, "mina")
    back.resume(mina.token)
    back.command("rematch")
    jun.expect("A rematch is open.")
    jun.type("rematch")
    jun.expect("Mina vs Jun (you)")


@pytest.mark.turtleship(jwt_secret="s" * 32)
def test_a_code_is_enough_to_watch_and_with_a_token_to_change_devices(start, transcript, turtleship_broker):
    token = jwt.encode({"sub": "mina"}, "s" * 32)
    phone = Player(turtleship_broker.url, "mina", {"passcode": token})
    code = phone.create()["entryCode"]
    assert "needs --token" in transcript("resume", code, exit_code=1)
    watcher = start("--token", token, "watch", code[:3], code[3:])
    watcher.expect("watching")
    assert "Mina (you, president)" in transcript("--token", token, "resume", code, typing=["end"])
    assert watcher.wait() == 0


def test_one_code_lasts_through_games_a_pause_a_ban_and_a_stand_in(start, transcript, turtleship_broker):
    mina = start("--name", "Mina", "--stay", "create")
    code = mina.entry_code()
    mina.type("say welcome", "set", "set forfeit=Sing a song locked=no", "game", "game chess")
    mina.expect("Forfeit: Sing a song")
    jun, pest = (start("--name", name, "--stay", "join", code) for name in ("Jun", "Pest"))
    watcher = start("--stay", "watch", code)
    for console in jun, pest:
        console.expect("<Mina> welcome")
    watcher.expect("watching")
    mina.type("kick Pest")
    assert pest.wait() == 1
    assert "The president removed you" in transcript("--name", "Pest", "join", code, exit_code=1)
    mina.type("lock", "start", "register", "play force", "pause", "toss", "game 2048", "unpause")
    mina.expect("Room locked: yes")
    assert "That room is locked." in transcript("--name", "Late", "join", code, exit_code=1)
    jun.expect(re.compile(r"(?s)The game is paused.*The game goes on."))
    jun.kill()
    mina.expect("Jun has disconnected.")
    mina.type("bot Mina", "bot Jun", "say where are you?")
    mina.expect("A bot plays for Jun.")
    jun = start("--name", "Jun", "--stay", "join", code)
    jun.expect("<Mina> where are you?")
    mina.expect("Jun is back.")
    mina.type("end")
    jun.expect("The president ended the game.")
    jun.kill()

    turtleship_broker.advance(3600)
    jun = start("--name", "Jun", "--stay", "join", code)
    jun.expect("Mina (not here yet)")
    mina.type("game 2048")
    jun.expect("The next game is 2048.")
    watcher.expect(f"2048 · Waiting room · Entry code: {code} · watching")
    mina.type("start", "pause")
    mina.expect("A race or a duel does not allow that.")
    mina.type("who")
    mina.expect(re.compile(r"Standings +Games +Wins +Losses\n(.*\n)*Mina \(you\) +1 +0 +0"))
    assert_in_order(
        mina.output,
        "You can set: handover=yes|no",
        "This broker has no game 'chess'",
        "You cannot move while the game is paused.",
        "That can change only in the waiting room.",
        "A bot can play only for a person who is away.",
    )
    assert mina.output.count("<Mina> welcome") == 1 and "<Mina>" not in watcher.output


@pytest.mark.turtleship(max_kept_sessions=1)
def test_a_solo_game_is_kept_for_weeks_and_a_room_opens_when_no_more_are_kept(
    start, transcript, turtleship_broker, monkeypatch
):
    monkeypatch.setattr("game.service.requests.Caller.quota", "kept:one-address")  # loopback has none
    mina = start("create", "--game", "minesweeper-solo")
    mina.type("flag 1 1")
    mina.expect("Flags left: 9")
    mina.kill()
    watched = start("--name", "Jun", "create")
    assert Player(turtleship_broker.url, "sora").join(watched.entry_code())["roomOptions"]["keepSeconds"] == 0
    watched.finish()
    turtleship_broker.advance(29 * 24 * 3600)
    assert "Flags left: 9" in transcript("resume")
