"""docs/client-library.md: its programs print what their comments say, and it lists the whole API."""

import re
import subprocess
import sys
from inspect import signature

import pytest

import client
from tests.support.manual import page, snippets

PAGE = page("client-library.md")


@pytest.mark.parametrize("code", [code for _, code in snippets(PAGE)], ids=["a bot", "messages"])
def test_a_program_prints_what_its_comments_say(code, turtleship_broker):
    program = code.replace("8080", str(turtleship_broker.port))
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)


def test_every_public_name_is_listed():
    kinds = client.Seat, client.Message, client.Notice, client.Phase
    members = [name for kind in kinds for name in vars(kind)]
    for name in *client.__all__, *members, *signature(client.connect).parameters:
        if not (name.startswith("_") or hasattr(str, name)):
            assert re.search(rf"`(await )?{name}[`(]", PAGE), name


def test_every_way_in_is_listed_with_its_signature():
    for name, method in vars(client.Client).items():
        if not name.startswith("_"):
            whole = signature(method)
            bare = [each.replace(annotation=each.empty) for each in whole.parameters.values()][1:]
            written = str(whole.replace(parameters=bare, return_annotation=whole.empty)).replace("'", '"')
            assert f"`{name}{written}`" in PAGE
