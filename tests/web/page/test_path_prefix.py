"""The page behind a real nginx at /games/, set up as docs/deployment.md says."""

import io

import segno
from playwright.sync_api import expect

from broker.embedding.threaded import ThreadedBroker
from broker.settings import Settings
from tests.support.nginx import behind_nginx
from tests.web.tabs import PHONE


def test_everything_works_under_a_path_prefix(open_tab, broker, tmp_path):
    with behind_nginx(broker.port, tmp_path) as proxy:
        mina, answers = open_tab(PHONE, path=None, through=proxy), []
        mina.page.on("response", lambda response: answers.append(response))
        mina.go("/games/").create("Mina", "With a friend")
        link = f"{mina.origin}/games/?code={mina.entry_code()}"
        expect(mina.field("Link to join")).to_have_value(link)
        expect(mina.page.get_by_role("img", name="QR code")).not_to_have_js_property("naturalWidth", 0)
        drawn = io.BytesIO()
        segno.make_qr(link).save(drawn, kind="svg", light="#fff", omitsize=True)
        assert [answer.body() for answer in answers if "qr.svg" in answer.url] == [drawn.getvalue()]

        joon = open_tab(PHONE, mina.watch_path(), through=proxy)
        joon.press("Join this game")
        joon.join("Joon")
        expect(mina.page.get_by_role("grid")).to_be_visible()
        mina.page.reload()
        expect(mina.page.get_by_role("grid")).to_be_visible()
        expect(joon.page).to_have_url(f"{joon.origin}/games/")
        assert [answer.url for answer in answers if "/games/" not in answer.url or answer.status >= 400] == []


def test_two_brokers_under_one_host_leave_each_others_seats_alone(open_tab, broker, tmp_path):
    second = ThreadedBroker(Settings(port=0, store="memory"))
    with behind_nginx(broker.port, tmp_path) as proxy, second as other:
        mina = open_tab(PHONE, path=None, through=proxy)

        def visit(path, port):
            mina.page.goto("about:blank")
            mina.network.break_connections()
            mina.network.lead_to(port)
            mina.go(path)

        sites = {"Play alone": ("/games/", proxy.port), "Easy": ("/", other.port)}
        for start, site in sites.items():
            visit(*site)
            mina.create("Mina", start)
            mina.press("Leave", "Keep for later")
        for title, site in zip(("2048", "Minesweeper"), sites.values(), strict=True):
            visit(*site)
            expect(mina.page.get_by_role("button", name="Return as")).to_have_text([f"Return as Mina{title}"])
        mina.page.goto("about:blank")
