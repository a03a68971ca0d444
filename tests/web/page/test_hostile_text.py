from playwright.sync_api import expect

from broker.http.static import WEB
from tests.support.players import Player
from tests.web.tabs import PHONE

MARKUP = "<img src=x onerror=alert(1)>"


def test_markup_in_a_name_or_a_forfeit_stays_text_on_every_screen(open_tab, broker):
    host, tab = Player(broker.url, "__proto__"), open_tab(PHONE)
    code = host.create(name="W" * 64, options={"forfeit": MARKUP + "W" * 170})["entryCode"]

    def is_harmless_in(selector):
        expect(tab.page.locator(selector)).to_contain_text(MARKUP)
        expect(tab.page.locator("img[src=x]")).to_have_count(0)
        assert tab.fits_its_screen()

    tab.join(MARKUP, code)
    is_harmless_in(".roster")
    host.do("start-game")
    is_harmless_in(".headline")
    tab.press("Take the next place")
    is_harmless_in(".seats")
    host.do("start-playing", force=True)
    tab.call_coins("Heads", "Heads")
    is_harmless_in(".verdict")
    tab.press("Frame inspector")
    is_harmless_in(".inspector")
    host.do("delete")
    is_harmless_in(".ranking")


def test_only_an_https_profile_image_is_shown(open_tab, broker):
    tab, host = open_tab(path=None), Player(broker.url)
    portrait = "https://party.test/portrait.svg"
    tab.page.route(portrait, lambda route: route.fulfill(path=WEB / "art/head.svg"))
    code = host.create(profileImageUrl=portrait)["entryCode"]
    others = [f"{tab.origin}/static/art/tail.svg", "/static/art/tail.svg", "javascript:alert(1)", "data:,x"]
    guests = [Player(broker.url, f"guest{number}") for number in range(len(others))]
    for guest, url in zip(guests, others, strict=True):
        guest.join(code, profileImageUrl=url)
    tab.go().join("Mina", code)
    expect(tab.roster).to_have_count(6)
    expect(tab.roster.locator("img")).to_have_attribute("src", portrait)
    expect(tab.roster.locator("img")).not_to_have_js_property("naturalWidth", 0)


def test_the_policy_refuses_markup_and_the_tests_hear_of_it(open_tab):
    tab = open_tab()
    tab.page.evaluate("markup => { try { document.body.innerHTML = markup } catch {} }", MARKUP)
    expect(tab.field("Your name")).to_be_visible()
    assert tab.forgive("TrustedHTML")
