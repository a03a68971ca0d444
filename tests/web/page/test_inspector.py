import pytest
from playwright.sync_api import expect

from tests.support.players import Wire
from tests.web.tabs import PHONE


def send(tab, frame):
    tab.page.get_by_label("Frame to send").fill(frame)
    tab.press("Send")


def frames(tab):
    return tab.page.get_by_role("complementary", name="Frame inspector").get_by_role("listitem")


def test_frames_can_be_typed_and_their_answers_read(open_tab, broker):
    tab = open_tab(PHONE)
    tab.press("Frame inspector")
    expect(frames(tab).locator("b")).to_contain_text(["CONNECT", "CONNECTED", "MESSAGE"])
    tab.press("Clear")
    with Wire(broker.url).connect() as listener:
        listener.subscribe("/topic/chat")
        send(tab, "SUBSCRIBE\nid:chat\ndestination:/topic/chat")
        send(tab, "SEND\ndestination:/topic/chat\n\n안녕, table!")
        assert listener.frame().body.decode() == "안녕, table!"
    expect(frames(tab).locator("b")).to_have_text(["SUBSCRIBE", "SEND", "MESSAGE"])
    frames(tab).last.locator("summary").tap()
    expect(frames(tab).last.get_by_text("안녕, table!^@")).to_be_visible()

    tab.press("Clear")
    expect(frames(tab)).to_have_count(0)
    tab.keys("Escape")
    expect(tab.button("Frame inspector")).to_be_focused()


@pytest.mark.turtleship(no_relay=True)
def test_a_typed_frame_acts_for_the_seat_and_a_bad_one_does_not_lose_it(open_tab):
    tab = open_tab()
    tab.press("Frame inspector")
    expect(frames(tab).locator("b")).to_contain_text(["CONNECTED"])
    tab.press("Send")
    expect(frames(tab).locator("b")).to_contain_text(["RECEIPT"])
    tab.press("Close")
    tab.create("Mina", "Race friends")
    tab.entry_code()
    tab.press("Frame inspector")
    add_bot = tab.page.get_by_label("Frame to send").input_value().replace("get-state", "add-bot")
    send(tab, add_bot)
    expect(tab.roster).to_have_count(2)

    tab.press("Clear")
    send(tab, "HELLO")
    expect(tab.toasts).to_contain_text("The server closed the connection.")
    expect(frames(tab).locator("b")).to_contain_text(["HELLO", "ERROR", "CONNECTED", "MESSAGE"])
    tab.press("Add a bot")
    expect(tab.roster).to_have_count(3)
