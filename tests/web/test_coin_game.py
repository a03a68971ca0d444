import re

from playwright.sync_api import expect

from tests.support.consoles import PipedConsole
from tests.support.players import Player, seat_table
from tests.web.tabs import LAPTOP, PHONE


def begin(host, *guests):
    """From the waiting room to the first turn, in the order given. A guest is a tab or a raw player."""
    host.press("Start game", "Take the next place")
    for place, guest in enumerate(guests, 1):
        expect(seats(host)).to_have_count(place)
        guest.do("register-order") if isinstance(guest, Player) else guest.press("Take the next place")
    host.press("Start playing")
    expect(host.headline).to_have_text("Your turn")


def seats(tab):
    return tab.page.get_by_role("list", name="Players in turn order").get_by_role("listitem")


def whose_turn(tab):
    return tab.page.locator("[aria-current=true] bdi")


def test_a_laptop_and_a_phone_play_to_a_forfeit_while_a_screen_watches(open_tab, broker):
    mina = open_tab(LAPTOP)
    mina.create_coin_table("Mina", "Sing a song")
    joon = open_tab(PHONE, f"/?code={mina.entry_code()}")
    joon.join("Joon")
    expect(joon.headline).to_have_text("Waiting for Mina to start.")
    sora = Player(broker.url, "sora")
    sora.join(mina.entry_code())
    screen = open_tab(path=mina.field("Link to watch").input_value().removeprefix(mina.origin))
    screen.sees("Watching")
    begin(mina, joon, sora)
    expect(joon.page.get_by_role("timer", name="Time left")).to_contain_text(re.compile(r"9:\d\d"))

    mina.call_coins("Heads", "Tails")
    expect(joon.page.get_by_role("img", name="Second coin: Tails")).to_be_visible()
    mina.press("Pass the turn")
    expect(joon.page).to_have_title("Your turn · Turtleship")
    expect(whose_turn(screen)).to_have_text("Joon")
    assert joon.fits_its_screen()

    joon.call_coins("Tails", "Tails")
    joon.press("Pass the turn")
    screen.sees("Anticlockwise")
    expect(whose_turn(screen)).to_have_text("Mina")

    mina.call_coins("Heads", "Heads")
    for tab, who in ((mina, "You pay"), (joon, "Mina pays"), (screen, "Mina pays")):
        verdict = tab.page.get_by_role("region", name="Lee Soon Sin!")
        expect(verdict).to_contain_text(f"{who} the forfeit.Sing a song")
        expect(verdict.get_by_role("button")).to_have_count(int(tab is mina))
    mina.press("Continue")
    expect(joon.headline).to_have_text("Sora's turn")

    mina.press("End game", "End game")
    expect(joon.result).to_contain_text("The host ended the game.")
    tally = joon.page.get_by_role("region", name="Forfeits paid").get_by_role("listitem")
    expect(tally).to_contain_text(["Mina1 forfeit", "Joon0 forfeits", "Sora0 forfeits"])


def test_a_phone_plays_with_a_console(open_tab, broker, tmp_path):
    flags = "--url", broker.url, "--name", "Mina", "--real-coins", "--forfeit", "Buy lunch"
    with PipedConsole("create", *flags, home=tmp_path) as console:
        joon = open_tab(PHONE)
        joon.join("Joon", console.entry_code())
        console.expect("Joon")
        console.type("start", "register")
        expect(seats(joon)).to_contain_text(["Mina"])
        joon.press("Take the next place")
        console.expect("2. Joon")
        console.type("play", "coin first head", "coin second tail", "next")
        joon.call_coins("Heads", "Heads")
        joon.sees("Buy lunch")
        console.expect("Joon pays")
        console.type("continue")
        expect(joon.headline).to_have_text("Mina's turn")


def test_a_reload_keeps_the_seat_and_its_place_in_the_order(open_tab, broker):
    mina, sora = open_tab(PHONE), Player(broker.url, "sora")
    mina.create_coin_table("Mina")
    sora.join(mina.entry_code())
    begin(mina, sora)
    mina.press("Skip")
    expect(mina.headline).to_have_text("Sora's turn")

    mina.page.reload()
    expect(seats(mina)).to_contain_text(["Mina", "Sora"])
    sora.do("skip-turn")
    mina.call_coins("Heads", "Tails")
    state = sora.until(lambda state: state["secondCoinState"] == "tail")
    assert (state["currentPlayer"]["name"], len(state["members"])) == ("Mina", 2)


def test_the_broker_tosses_coins_that_flip_unless_motion_is_reduced(open_tab, broker):
    mina, sora = open_tab(), Player(broker.url, "sora")
    mina.create_coin_table("Mina", real_coins=False)
    sora.join(mina.entry_code())
    begin(mina, sora)
    expect(mina.button("Heads")).to_have_count(0)
    mina.press("Toss the coins")
    state = sora.until(lambda state: state["secondCoinState"])
    for coin, side in enumerate((state["firstCoinState"], state["secondCoinState"])):
        expect(mina.page.locator(".coin").nth(coin)).to_have_attribute("data-side", side)
    for motion, animation in (("reduce", "none"), ("no-preference", "flip")):
        mina.page.emulate_media(reduced_motion=motion)
        expect(mina.page.locator(".coin").first).to_have_css("animation-name", animation)


def test_the_clocks_of_a_full_table_run_out_on_a_phone(open_tab, broker):
    host, *others = seat_table(broker.url, *(f"guest{n}" for n in range(31)), options={"turnSeconds": 200})
    joon = open_tab(PHONE)
    joon.join("Joon", host.code)
    expect(joon.roster).to_have_count(32)
    host.do("start-game")
    host.do("start-playing", force=True)
    expect(joon.page.get_by_role("timer", name="This turn")).to_contain_text(re.compile(r"3:[01]\d"))
    expect(seats(joon)).to_have_count(len(others) + 2)
    assert joon.fits_its_screen()

    broker.advance(200)
    expect(joon.toasts).to_contain_text("Guest0 took too long.")
    broker.advance(400)
    expect(joon.page.get_by_role("region", name="Lee Soon Sin!")).to_contain_text("Time is up")
