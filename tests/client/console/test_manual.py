"""The pages about the console show what it really does."""

import re

import pytest

from client.__main__ import main
from client.console.flags import COMMON
from tests.support.manual import page, snippets
from tests.support.players import Player


def pictured(name):
    (picture,) = (code for language, code in snippets(page(name)) if language == "text")
    return picture


def quoted(text):
    return re.findall(r"`(.+?)`", text)


def test_the_consoles_page_lists_every_command_and_flag():
    manual = page("console.md")
    common = {flag.opts[0] for flag in COMMON}
    assert set(quoted(re.search(r"The common flags are .*", manual)[0])) == common
    commands = manual.partition("## Commands")[2].partition("##")[0]
    rows = re.findall(r"^\| (`.+?) \| .+ \|(.*)\|$", commands, re.MULTILINE)
    listed = {name: set(quoted(flags)) for names, flags in rows for name in quoted(names)}
    own = {
        name: {flag for each in command.params for flag in each.opts if flag.startswith("--")} - common
        for name, command in main.commands.items()
    }
    assert listed == own | {"admin": set()}  # it has a page of its own


@pytest.mark.parametrize(
    ("game", "seed", "typing"),
    [("minesweeper", 7, ["easy", "open 5 5", "flag 6 7"]), ("2048", 1, ["left", "down"])],
)
def test_a_pictured_board_is_what_its_seed_gives(transcript, game, seed, typing):
    output = transcript(game, "--seed", seed, typing=typing)
    assert pictured(f"{game}.md") in re.sub(r" +\n", "\n", output)


def test_the_pictured_coin_table_is_the_real_one(start, turtleship_broker):
    mina = start("--name", "Mina", "create")
    Player(turtleship_broker.url, "jun").join(mina.entry_code())
    mina.type("start", "register", "play force")
    mina.expect(pictured("lee-soon-sin.md").partition("09:41")[2])
