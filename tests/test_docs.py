"""The manual stays true. Pages about one part of the project are tested beside that part."""

import dataclasses
import re
import shlex
import subprocess
import sys
from posixpath import normpath

import click
import pytest

import broker.__main__
import client.__main__
from broker import Settings
from tests.support.manual import DOCS, page, snippets
from tests.support.pages import fetch

PAGES = ["../README.md", "../CHANGELOG.md", *(file.name for file in sorted(DOCS.glob("*.md")))]
PROGRAMS = {"broker": broker.__main__.main, "client": client.__main__.main}


def python_in(name):
    return [code for language, code in snippets(page(name)) if language == "python"]


def run(*arguments, cwd=None):
    ended = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=cwd)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


def test_the_readmes_client_is_ten_lines_and_prints_a_board(turtleship_broker):
    (code,) = python_in("../README.md")
    assert len([line for line in code.splitlines() if line]) == 10
    printed = run("-c", code.replace("8080", str(turtleship_broker.port)))
    assert len(re.findall(r"\d+", printed)) == 16


def test_the_testing_pages_examples_run(tmp_path):
    tests = python_in("testing.md")
    for number, code in enumerate(tests):
        (tmp_path / f"test_{number}.py").write_text(code)
    assert f"{len(tests)} passed" in run("-m", "pytest", cwd=tmp_path)


def parse_only(monkeypatch, program, arguments):
    """Run a program as far as checking its flags and their values."""
    monkeypatch.setattr(sys, "argv", [program, *shlex.split(arguments, comments=True)])
    invoke = click.Context.invoke

    def check_settings(context, callback, *positional, **flags):
        if context.invoked_subcommand:
            invoke(context, callback, *positional, **flags)
        elif program == "broker" and not context.parent:
            Settings(**flags)

    with monkeypatch.context() as patch:
        patch.setattr(click.Context, "invoke", check_settings)
        try:
            PROGRAMS[program]()
        except SystemExit as ending:
            return not ending.code
    return True


def test_every_command_line_in_the_manual_has_real_commands_flags_and_values(monkeypatch, capsys):
    shell = "".join(code for name in PAGES for language, code in snippets(page(name)) if language == "sh")
    lines = re.findall(r"python -m (broker|client)\b([^|&>\n]*)", shell)
    assert len(lines) > 10
    for program, arguments in lines:
        assert parse_only(monkeypatch, program, arguments), (arguments, capsys.readouterr().err)
    assert not parse_only(monkeypatch, "broker", "--port banana")
    assert not parse_only(monkeypatch, "client", "load --games banana")


def test_every_setting_is_listed_with_its_default():
    def written(default):
        if default is True:
            return "on"
        return f"{default:g}" if isinstance(default, float) else str(default or "")

    listed = dict(re.findall(r"^\| `--([\w-]+)` \| (.*?) ?\|", page("settings.md"), re.MULTILINE))
    assert listed == {
        each.name.replace("_", "-"): written(each.default) for each in dataclasses.fields(Settings)
    }


def test_every_metric_is_listed(turtleship_broker):
    served = re.findall(r"# TYPE (turtleship_\w+)", fetch(turtleship_broker, "/metrics").body.decode())
    assert sorted(re.findall(r"`(turtleship_\w+)`", page("deployment.md"))) == sorted(served)


@pytest.mark.parametrize("name", PAGES)
def test_a_pages_links_lead_somewhere_and_the_readme_leads_to_it(name):
    assert name == PAGES[0] or f"({normpath(f'docs/{name}')})" in page(PAGES[0])
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page(name)):
        target = (DOCS / name).parent / path if path else DOCS / name
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
