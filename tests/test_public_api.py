"""What has been offered stays offered. A line of public_api.txt is never changed or removed."""

import dataclasses
import enum
import inspect
import re
from collections import Counter
from pathlib import Path
from types import FunctionType

import pytest

import broker
import client
import game
import game.testing
from broker.server import Server
from client.__main__ import main as console
from tests.support.manual import page, snippets

PROMISED = Path(__file__).with_name("public_api.txt")
PAGE_OF = {
    broker: "testing.md",
    client: "client-library.md",
    game: "game-api.md",
    game.testing: "game-api.md",
}
MADE_BY_THE_LIBRARY = (client.Client, client.Message, client.Seat, client.Subscription)


def parameters_of(name, function):
    """A line for each parameter, so that a new optional one changes no old line."""
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name != "self":
            by_place = f" at {place}" if parameter.kind <= parameter.VAR_POSITIONAL else ""
            yield f"{name}({parameter.name}{'' if parameter.default is parameter.empty else '='}){by_place}"


def members_of(name, cls):
    if issubclass(cls, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value}" for member in cls)
        return
    if dataclasses.is_dataclass(cls):
        yield from (f"{name}({field.name}=)" for field in dataclasses.fields(cls))
        return
    if cls is broker.Broker:  # its base class has more, which the manual does not show
        yield from (f"{name}.{each}" for each in [*inspect.get_annotations(Server), "serve_forever"])
        yield from (each for each in parameters_of(name, cls) if re.search("settings|seed", each))
    elif hasattr(cls, "__struct_fields__") or ("__init__" in vars(cls) and cls not in MADE_BY_THE_LIBRARY):
        yield from parameters_of(name, cls)
    for attribute, member in vars(cls).items():
        if not attribute.startswith("_"):
            yield f"{name}.{attribute}"
            if inspect.isfunction(member):
                yield from parameters_of(f"{name}.{attribute}", member)


def offered():
    for package in PAGE_OF:
        for each in package.__all__:
            name, thing = f"{package.__name__}.{each}", getattr(package, each)
            yield name
            if thing is not game.UserId and (package is game or each not in game.__all__):
                yield from (members_of if inspect.isclass(thing) else parameters_of)(name, thing)
    common = {flag for parameter in console.params for flag in parameter.opts}
    yield from (f"turtleship {flag}" for flag in common)
    for name, command in console.commands.items():
        yield f"turtleship {name}"
        flags = {flag for parameter in command.params for flag in parameter.opts}
        yield from (f"turtleship {name} {flag}" for flag in flags - common)


def test_all_that_was_offered_still_is():
    assert set(PROMISED.read_text().splitlines()) - set(offered()) == set()


def test_nothing_is_offered_by_accident():
    assert set(offered()) - set(PROMISED.read_text().splitlines()) == set()


def words_in_code(text):
    """The whole words that a page sets as code."""
    blocks = [code for _, code in snippets(text)]
    spans = re.findall(r"`([^`]+)`", re.sub(r"```.*?```", "", text, flags=re.DOTALL))
    return set(re.findall(r"\w+", " ".join([*blocks, *spans])))


def names_to_show(package):
    """Its exports, and their methods and properties. Other pages have the DTOs' fields and the settings."""
    for name in package.__all__:
        yield name
        thing = getattr(package, name)
        if (
            inspect.isclass(thing)
            and (package is game or name not in game.__all__)
            and thing is not broker.Settings
        ):
            for attribute, member in vars(thing).items():
                if not attribute.startswith("_") and isinstance(member, FunctionType | property):
                    yield attribute


@pytest.mark.parametrize("package", PAGE_OF, ids=lambda package: package.__name__)
def test_every_public_name_is_in_the_manual(package):
    assert set(names_to_show(package)) - words_in_code(page(PAGE_OF[package])) == set()


def test_a_name_in_prose_or_inside_another_name_does_not_count():
    assert words_in_code("A Game has a `GameStateDto`.\n```python\nseat.send()\n```\n") == {
        "GameStateDto",
        "seat",
        "send",
    }


def test_a_search_for_a_class_has_one_answer():
    sources = (file for each in (broker, client, game) for file in Path(each.__path__[0]).rglob("*.py"))
    names = Counter(
        name for file in sources for name in re.findall(r"^class (\w+)", file.read_text("utf-8"), re.M)
    )
    # The manual shows both broker.Message and client.Message.
    assert {name: count for name, count in names.items() if count > 1} == {"Message": 2}
