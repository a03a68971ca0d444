"""Odd JSON means what clean JSON does. Broken JSON is told what is wrong with it."""

import codecs
import json
from random import Random

import pytest

from tests.game.core.sessions.scenes import answer, coins, ids
from tests.support.players import Player

CREATE = {"userId": "7", "name": "민아 🐢", "options": {"forfeit": "노래", "turnSeconds": 30}}
CLEAN = json.dumps(CREATE, ensure_ascii=False)


def created(player, body):
    state = answer(player, "create-session", body)
    return {key: state[key] for key in state.keys() - {"sessionId", "entryCode", "resumeToken", "options"}}


@pytest.mark.filterwarnings("ignore:turtleship. unknown-option")
def test_odd_but_ordinary_json_is_clean_json(ann):
    pretty = json.dumps(CREATE, indent="\t", ensure_ascii=False)
    expected = created(ann, CLEAN.encode())
    assert (expected["players"][0]["name"], expected["board"]["forfeit"]) == ("민아 🐢", "노래")
    for body in (
        codecs.BOM_UTF8 + CLEAN.encode(),
        pretty.encode(),
        f"\r\n{pretty}\n\n".replace("\n", "\r\n").encode(),
        json.dumps(CREATE, sort_keys=True).encode(),
        CREATE | {"userId": 7},
        CREATE | {"userId": 7.0},
        CREATE | {"userId": " 7\n", "name": "\u3000민아 🐢\u00a0"},
        CREATE | {"game": " Lee-Soon-Sin"},
        CREATE | {"game": "LEE_SOON_SIN"},
        CREATE | {"game": None, "profileImageUrl": None, "resumeToken": None},
        CREATE | {"profileImageUrl": ""},
        CREATE | {"options": {"forfeit": " 노래 ", "turnSeconds": 30.0, "serverCoins": None, "new": 1}},
    ):
        assert created(ann, body) == expected, body


def test_a_body_of_blanks_is_an_empty_one(waiting):
    ann = waiting[0]
    for body in (b" \r\n", codecs.BOM_UTF8):
        assert answer(ann, f"session/{ann.session_id}/get-state", body) == ann.state()


@pytest.mark.turtleship(seed=1)
def test_an_entry_code_is_read_as_people_type_it(url, ann, monkeypatch):
    monkeypatch.setattr(Random, "randrange", lambda *_: 4207)
    ann.create()
    guest = Player(url)
    meant = ["004207", 4207, 4207.0, " 004 207\n", "004-207", "004–207", "００４２０７", "００４－２０７"]
    for number, code in enumerate(meant):
        assert guest.join(code, userId=number).get("entryCode") == "004207", code
    for code in ["", "4207", "0042070", "OO4207", -4207, 4207.5, 1_004_207, 10**30]:
        assert guest.join(code, userId="zed")["errorType"] == "INVALID_ENTRY_CODE", code


def test_a_user_id_names_one_seat_however_it_is_written(ann):
    ann.join(ann.create(userId=7)["entryCode"], userId=2**64)
    for user_id in (7, 7.0, "7", " 7 "):
        state = ann.do("add-bot", userId=user_id)
    assert (state["presidentId"], ids(state["players"])[:2]) == ("7", ["7", "18446744073709551616"])


def test_choices_match_in_any_letter_case(playing, ann):
    playing[0].do("coin", coinType="FIRST", state="Head")
    assert coins(playing[0].do("coin", coinType=" Second", state="TAIL ")) == ("head", "tail")
    ann.create(game=2048)
    assert ann.refused("move", direction="Left") == "GAME_NOT_STARTED"


def test_a_wrong_choice_is_told_the_right_ones(ann):
    ann.create(game=2048)
    [refusal] = ann.command("move", direction="west")
    assert refusal["errorType"] == "INVALID_REQUEST"
    assert refusal["message"] == "Expected one of up, down, left, right - at `$.direction`."


def test_text_in_any_script_comes_back_as_it_was_sent(ann):
    for name in ["李舜臣", "مینا\u200cجان", "👩\u200d👩\u200d👧", "e\u0301", "<b>[red]%s{0}", 'a"\\b']:
        assert ann.create(name=name)["players"][0]["name"] == name


BROKEN = [
    (b'{"userId":"ann"', "truncated"),
    (b'{"userId":"ann",}', "trailing comma"),
    (b"{'userId':'ann'}", "keys must be strings"),
    (b"{}{}", "trailing characters"),
    (b'{"userId":NaN}', "invalid character"),
    (b'{"userId":1e999}', "out of range"),
    (b'{"userId":' + b"9" * 5000 + b"}", "out of range"),
    ('{"name":"민아"}'.encode("cp949"), "can't decode byte 0xb9"),
    (CLEAN.encode("utf-16"), "can't decode byte 0xff"),
    (rb'{"name":"\ud83d"}', "lone surrogate"),
    (rb'{"name":"\ud83d\udc22\\ud800 \uDC22"}', "invalid utf-16 surrogate"),
    (b"[" * 5000, "nested"),
    *((body, "JSON object") for body in (b"[]", b"null", b"7", b'"{}"')),
    ({"name": "Ann"}, "userId"),
    ({"userId": "ann"}, "name"),
    *((CREATE | {"userId": value}, "userId") for value in (None, True, 1.5, [], "", " ", "bot-1", "a\0b")),
    *((CREATE | {"name": value}, "name") for value in (None, 7, {}, "", "\t")),
    (CREATE | {"name": "a\x1b[2J"}, "U+001B"),
    (CREATE | {"name": "a\nb"}, "U+000A"),
    (CREATE | {"name": "a\x9b"}, "U+009B"),
    (CREATE | {"name": "a\u202eb"}, "U+202E"),
    (CREATE | {"profileImageUrl": 7}, "profileImageUrl"),
    (CREATE | {"game": "chess"}, "lee-soon-sin"),
    (CREATE | {"options": []}, "options"),
    (CREATE | {"options": {"forfeit": "a\rb"}}, "forfeit"),
    (CREATE | {"options": {"serverCoins": "yes"}}, "options.serverCoins"),
    *((CREATE | {"options": {"turnSeconds": value}}, "options.turnSeconds") for value in ("30", -1, 86_401)),
]


def test_a_broken_body_is_told_its_cause(ann):
    for body, cause in BROKEN:
        refusal = answer(ann, "create-session", body)
        assert refusal.get("errorType") == "INVALID_REQUEST", body
        assert cause in refusal["message"], body


def test_a_wrong_type_in_any_command_names_its_field(playing):
    ann = playing[0]
    before = ann.state()
    for path, body, field in [
        ("join-session", CREATE, "entryCode"),
        ("join-session", CREATE | {"entryCode": True}, "entryCode"),
        ("resume-session", {"resumeToken": 7}, "resumeToken"),
        ("quick-match", CREATE, "game"),
        ("coin", {}, "coinType"),
        ("coin", {"coinType": 1}, "coinType"),
        ("coin", {"coinType": "first", "state": True}, "state"),
        ("start-playing", {"force": "true"}, "force"),
        *(("skip-turn", {"userId": value}, "userId") for value in (True, 1.5, ["ann"])),
    ]:
        refusal = answer(ann, path, body | {"sessionId": ann.session_id})
        assert (refusal["errorType"], field in refusal["message"]) == ("INVALID_REQUEST", True), body
    assert ann.state() == before
