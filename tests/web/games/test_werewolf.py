"""docs/werewolf, installed with pip and played to its end on five phones."""

import json
import os
import re
import sys
from itertools import chain

import pytest
from playwright.sync_api import expect

from tests.support.manual import DOCS
from tests.support.players import Player
from tests.support.processes import BrokerProcess
from tests.support.wheel import output
from tests.web.tabs import PHONE

NAMES = ("Ann", "Bo", "Cy", "Di", "Ed")
LONG_STAGES = {"Seconds in a day": "900", "Seconds in a night": "300"}
HOWL = "A line that only wolves may hear"


@pytest.fixture
def broker(tmp_path, monkeypatch):
    packages, pip = tmp_path / "packages", [sys.executable, "-m", "pip", "--disable-pip-version-check"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile"]
    output(*pip, "install", *offline, "--target", packages, DOCS / "werewolf")
    monkeypatch.setenv("PYTHONPATH", str(packages), prepend=os.pathsep)
    with BrokerProcess() as broker:
        yield broker


class Phone:
    """A player's page."""

    def __init__(self, name, tab):
        self.name, self.tab = name, tab

    def turn_card(self):
        self.tab.touch(self.tab.page.get_by_text("Show or hide your role"))

    def look_at_card(self):
        self.turn_card()
        return self.tab.page.locator(".card .role").inner_text().split()[-1]

    def button_of(self, other):
        return self.tab.page.locator("button.player", has=self.tab.page.get_by_text(other.name, exact=True))

    def name_player(self, other):
        self.tab.touch(self.button_of(other))

    def say(self, text):
        self.tab.field("Message").fill(text)
        self.tab.press("Say")


def all_see(phones, text):
    for phone in phones:
        phone.tab.sees(text)


def choose(*pairs):
    for chooser, target in pairs:
        chooser.name_player(target)


def boards(frames):
    bodies = (json.loads(body[0]) for frame in frames if (body := re.search(r"\{.*\}", frame)))
    return [body["board"] for body in bodies if "board" in body]


def start_with_a_watcher(broker, host, *guests):
    host.tab.field("Your name").fill(host.name)
    host.tab.touch(
        host.tab.page.get_by_role("region", name="Werewolf").get_by_role("button", name="Open a room")
    )
    for label, seconds in LONG_STAGES.items():
        host.tab.field(label).fill(seconds)
    host.tab.keys("Enter")
    code = host.tab.entry_code()
    watcher = Player(broker.url, "watcher")
    watcher.watch(watcher.enter("watch-session", entryCode=code)["sessionId"])
    watcher.wire.subscribe(f"/topic/session/{watcher.session_id}/events")
    for guest in guests:
        guest.tab.join(guest.name, code)
    expect(host.tab.roster).to_have_count(5)
    host.tab.press("Start game")
    return watcher


def test_five_phones_play_it_to_the_end_and_nobody_receives_anothers_secret(open_tab, broker):
    phones = [Phone(name, open_tab(PHONE)) for name in NAMES]
    watcher = start_with_a_watcher(broker, *phones)
    seer, first, second, survivor, wolf = sorted(phones, key=Phone.look_at_card)
    host = phones[0].tab
    host.press("Options for Bo")
    expect(host.page.get_by_role("dialog").locator(".actions")).to_have_text("Make host")  # in a contest
    host.press("Close")
    expect(host.button("End game")).to_have_count(0)

    wolf.say(HOWL)
    wolf.tab.sees(HOWL)
    survivor.say("Anyone awake?")
    survivor.tab.sees("Only wolves talk at night.")
    choose((seer, wolf), (first, second), (second, seer), (survivor, seer), (wolf, first))
    all_see(phones, f"{first.name} (Villager) was killed in the night.")
    seer.tab.sees(f"{wolf.name}: 🐺 Wolf")
    expect(seer.tab.page.locator(".stage details")).to_have_count(1)
    seer.turn_card()
    expect(seer.tab.page.get_by_text(re.compile(r"Wolf|Seer")).filter(visible=True)).to_have_count(0)
    first.say("It was the wolf")
    first.tab.sees("The dead cannot act or speak.")

    for phone in (seer, second, survivor, wolf):
        phone.tab.press("Abstain")
    all_see(phones, "Nobody was voted out.")
    choose((wolf, second), (second, seer), (survivor, seer), (seer, survivor))
    all_see(phones, f"{second.name} (Villager) was killed in the night.")
    seer.tab.page.reload()
    assert seer.look_at_card() == "Seer"
    seer.tab.sees(f"{wolf.name}: 🐺 Wolf")
    seer.tab.sees(f"{first.name} (Villager) was killed in the night.")
    seer.say("Trust me")
    all_see(phones, "Trust me")
    seer.name_player(wolf)
    wolf.name_player(seer)
    for phone in phones:
        expect(phone.button_of(seer)).to_contain_text(f"✋ {wolf.name}")
        assert phone.tab.fits_its_screen()

    received = {phone: list(phone.tab.received) for phone in phones}
    received[watcher] = [json.dumps(body, separators=(",", ":")) for body in watcher.news()]
    survivor.name_player(wolf)
    for phone in phones:
        expect(phone.tab.result).to_contain_text("You lose" if phone is wolf else "You win!")
        expect(phone.button_of(seer)).to_contain_text("Seer")
    expect(wolf.tab.result).to_contain_text(re.compile(f"Won by .*{seer.name}"))

    seer.tab.press("Replay")
    seer.tab.page.get_by_role("slider").fill("0")
    expect(seer.button_of(first)).to_have_text(first.name)  # alive again, and with no role on show
    assert seer.look_at_card() == "Seer"

    def who_received(text):
        return {viewer for viewer, frames in received.items() if any(text in frame for frame in frames)}

    def user_id(phone):
        return next(each["userId"] for each in final["members"] if each["name"] == phone.name)

    final = watcher.state()
    assert who_received('"wolf"') == {wolf, seer}
    assert who_received('"seer"') == who_received('"seen"') == who_received('"known"') == {seer}
    assert who_received(HOWL) == {wolf}
    assert who_received('"asleep"') == {survivor}
    assert who_received('"dead"') == {first}
    assert who_received("Anyone awake") == who_received("It was the wolf") == set()
    assert who_received("Trust me") == set(phones)
    assert who_received('"name":"killed","userId":null') == {*phones, watcher}
    assert who_received('"name":"killed","userId":"') == set()
    assert who_received("availableMoves") == who_received("resumeToken") == set(phones)
    for phone in phones:
        assert set(chain(*(board.get("choices", ()) for board in boards(received[phone])))) <= {
            user_id(phone)
        }
    assert set(chain(*boards(received[watcher]))) == {"round", "alive", "revealed", "votes"}
    for phone in phones:
        phone.tab.network.cut()
    broker.stop()  # so that its log is whole
    assert {line.get("user_id") for line in broker.logged("command") if line["verb"] == "choose"} == {None}
