"""The pages about the console show what it really does."""

import re

import pytest

from client.__main__ import main
from client.console.flags import FLAGS
from tests.support.manual import page, snippets
from tests.support.players import Player


def pictured(name):
    (picture,) = (code for language, code in snippets(page(name)) if language == "text")
    return picture


def test_the_consoles_page_lists_every_command_and_flag():
    manual = page("console.md")
    common = {flag for flag, _ in FLAGS}
    assert set(re.findall(r"^\| `(--[\w-]+)", manual, re.MULTILINE)) == common
    commands = manual.partition("## Commands")[2].partition("##")[0]
    assert set(re.findall(r"^\| `(\w+)", commands, re.MULTILINE)) == set(main.commands)
    flags = {(name, each.opts[0]) for name, command in main.commands.items() for each in command.params}
    own = {(name, flag) for name, flag in flags if flag.startswith("--") and flag not in common}
    own = {(name, flag) for name, flag in own if name != "admin"}  # it has a page of its own
    assert set(re.findall(r"^\| `(\w+)` \| `(--[\w-]+)", manual, re.MULTILINE)) == own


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
