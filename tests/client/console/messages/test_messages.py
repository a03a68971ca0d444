"""Both languages, and other people's text staying text."""

import ast
import importlib
import inspect
import pkgutil
import re
from string import Formatter

import pytest
from msgspec.structs import astuple

import client.console
from client.console.messages import COMMANDS, PHRASES, Phrase, Section, clock, locale_language
from client.console.messages.errors import SENTENCES, explain
from game.wire.errors import ErrorType
from tests.support.players import Player

HANGUL = re.compile("[가-힣]")


def every_phrase():
    for section in PHRASES.values():
        yield from section.values()
    for section in COMMANDS.values():
        for command in section.values():
            yield from (each for each in astuple(command) if isinstance(each, Phrase))


def named_entries():
    """Each section that the console's code reads by attribute, with each name that it reads."""
    for found in pkgutil.walk_packages(client.console.__path__, "client.console."):
        module = importlib.import_module(found.name)
        for node in ast.walk(ast.parse(inspect.getsource(module))):
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                section = vars(module).get(node.value.id)
                if isinstance(section, Section) and not hasattr(dict, node.attr):
                    yield section, node.attr


def blanks(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_every_error_code_has_a_sentence_of_its_own_in_each_language():
    assert set(SENTENCES) == set(ErrorType)
    for sentences in zip(*SENTENCES.values(), strict=True):
        assert len(set(sentences)) == len(ErrorType)


def test_every_phrase_is_translated_and_has_the_same_blanks():
    phrases = set(every_phrase()) - {Phrase("2048", "2048")}
    assert phrases > set(SENTENCES.values())
    for phrase in phrases:
        assert HANGUL.search(phrase.ko) and not HANGUL.search(phrase.en), phrase
        assert blanks(phrase.en) == blanks(phrase.ko), phrase


def test_every_entry_that_the_code_names_exists_and_no_other_is_kept():
    named = {(id(section), name) for section, name in named_entries()}
    sections = {id(section): section for section, _ in named_entries()}
    assert named == {(key, name) for key, section in sections.items() for name in section}


def test_every_notice_has_a_phrase():
    assert set(PHRASES["notices"]) == {notice.value for notice in client.Notice}


@pytest.mark.parametrize("reason", ["game-failed", "unreadable"])
def test_a_fault_that_will_not_pass_is_not_answered_with_try_again(reason):
    assert "Try again" in explain("INTERNAL_SERVER_ERROR", "")
    assert "Tell" in explain("INTERNAL_SERVER_ERROR", "", reason)


def test_a_time_is_minutes_and_seconds_and_never_negative():
    assert list(map(clock, [-3, 59.9, 61, 600, 6000])) == ["00:00", "00:59", "01:01", "10:00", "100:00"]


def test_a_code_or_reason_from_a_later_release_falls_back_on_the_brokers_words_made_harmless():
    assert explain("TABLE_ON_FIRE", "Run\x1b[2J {now}") == "Run\ufffd[2J {now} (TABLE_ON_FIRE)"
    assert explain("INVALID_MOVE", "Bishops go diagonally.", "not-diagonal").startswith("Bishops go")


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "ko_KR.UTF-8"}, "ko"),
        ({"LANG": "kok_IN.UTF-8"}, "en"),
        ({"LANG": "en_US.UTF-8", "LC_MESSAGES": "ko"}, "ko"),
        ({"LANG": "ko_KR.UTF-8", "LC_ALL": "C"}, "en"),
    ],
)
def test_the_locale_picks_the_language(monkeypatch, variables, language):
    for name in "LC_ALL", "LC_MESSAGES", "LANG":
        monkeypatch.setenv(name, variables.get(name, ""))
    assert locale_language() == language


@pytest.mark.parametrize("terminal", [False, True])
def test_a_name_or_forfeit_that_looks_like_markup_is_shown_as_typed(start, turtleship_broker, terminal):
    name, forfeit = r"[red]x[/] <b>{name}</b> :smile: %s \033[2J [/nope]", "[link=x]{0}[/link]"
    host = Player(turtleship_broker.url, "host")
    code = host.create(name=name, options={"forfeit": forfeit})["entryCode"]
    console = start("join", code, terminal=terminal)
    sees = console.see if terminal else console.expect
    sees(f"Waiting for {name} to start.")
    host.do("start-game")
    host.do("start-playing", force=True)
    turtleship_broker.advance(600)
    sees(f"{name} pays the forfeit.")
    sees(f"Forfeit: {forfeit}")


def test_a_forfeit_that_is_another_games_word_is_not_translated(transcript, turtleship_broker):
    assert "벌칙: easy" in transcript("--lang", "ko", "create", "--forfeit", "easy")


def test_an_escape_from_a_broker_that_checks_nothing_reaches_no_terminal(
    start, turtleship_broker, monkeypatch
):
    monkeypatch.setattr("game.wire.text._CONTROL", re.compile("(?!)"))
    host = Player(turtleship_broker.url, "host")
    console = start("join", host.create(name="a\x1b]0;owned\x07\x9b2J\u202eb\nYou win!")["entryCode"])
    console.expect("a\ufffd]0;owned\ufffd\ufffd2J\ufffdb\ufffdYou win! (president)")
    host.do("start-game")
    host.do("leave")
    assert console.wait() == 0
    assert not re.search("[\x1b\x07\x9b\u202e]|^You win", console.output, re.MULTILINE)


def test_bytes_that_are_no_text_are_just_a_mistake(start, turtleship_broker):
    console = start("--name", "Mina", "create", terminal=True)
    console.see("Waiting room")
    console.type("coin first \udcff")
    console.see("The game has not started yet.")
