"""Reads a move's body or a game's options from typed words, as their JSON Schema describes them."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import msgspec

from client.console.games.data_writer import DataWriter
from client.console.games.description import Description, Schema, readable
from client.console.games.roster import Roster
from client.console.messages import PHRASES, SHARED, Abandoned, UserError, common
from client.console.ui.screen import Screen
from client.console.ui.typed import is_command, look_up, normalize, not_one_of, yes_or_no

TEXT = PHRASES["form"]

NAMED = re.compile(r"(?<!\S)([^\s=\"]+)=")
WORD = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s,]+')
LONGEST_CHOICE = 12  # in words
MOST_CHOICES_SHOWN = 12
# A game that does not mark its seat fields still needs an id there, and players only ever see names.
SEAT_FIELD = re.compile(r"(?i:target|player|user|seat)s?(_?[iI]ds?)?")

TypedOptions = Sequence[tuple[str, str]]


class Words:
    """The part of a typed line that is yet to be read."""

    def __init__(self, text: str) -> None:
        self.rest = text.strip(" ,")

    @contextmanager
    def trying(self) -> Iterator[None]:
        """A reading that fails takes nothing."""
        before = self.rest
        try:
            yield
        except UserError:
            self.rest = before

    def finish(self) -> None:
        if self.rest:
            raise UserError(TEXT.TOO_MUCH(rest=self.rest))

    def take(self) -> str:
        found = WORD.search(self.rest)
        return self.take_up_to(found.end() if found else len(self.rest))

    def take_up_to(self, end: int) -> str:
        taken, self.rest = self.rest[:end], self.rest[end:].lstrip(" ,")
        return unquoted(taken)

    def take_longest(self, read: Callable[[str], object], *, last: bool) -> object:
        """The meaning of as many words as `read` accepts, for a name or a choice that has spaces in it."""
        if last:
            return read(self.take_up_to(len(self.rest)))
        for word in reversed(list(WORD.finditer(self.rest))[1:LONGEST_CHOICE]):
            with self.trying():
                return read(self.take_up_to(word.end()))
        return read(self.take())


class Form:
    """One schema's fields. Values are typed in order, as `vote Mina`, or by name: `vote target=Mina`."""

    def __init__(
        self,
        schema: Schema,
        game: Description,
        roster: Roster | None = None,
        choices: Mapping[str, Sequence[Any]] | None = None,
    ) -> None:
        self._required = schema.get("required", [])
        properties: dict[str, Schema] = schema.get("properties", {})
        self.fields = dict(sorted(properties.items(), key=lambda field: field[0] not in self._required))
        self._game = game
        self._roster = roster
        self._choices = choices or {}
        self._shown = DataWriter(game, roster).value

    def read(self, text: str) -> dict[str, object]:
        """Raises UserError."""
        marks = [mark for mark in NAMED.finditer(text) if self._field_named(mark[1])]
        starts = [*(mark.start() for mark in marks), len(text)]
        pairs = [(mark[1], text[mark.end() : end]) for mark, end in zip(marks, starts[1:], strict=True)]
        body = self.read_named(pairs)
        words = Words(text[: starts[0]])
        body |= self._in_order([name for name in self.fields if name not in body], words, last=True)
        words.finish()
        return body

    def read_named(self, pairs: TypedOptions) -> dict[str, object]:
        body = {}
        for typed, text in pairs:
            if (name := self._field_named(typed)) is None:
                raise self._no_such_field(typed)
            body[name] = self.read_field(name, text)
        return body

    def read_field(self, name: str, text: str) -> object:
        words, schema = Words(text), self.fields[name]
        if words.rest == "null" and "anyOf" in schema:
            return None
        if not words.rest and schema.get("type") in ("string", "array") and "format" not in schema:
            return "" if schema["type"] == "string" else []
        value = self._value(name, schema, words, last=True)
        words.finish()
        return value

    async def ask(self, screen: Screen, defaults: Mapping[str, object]) -> dict[str, object]:
        """A question for each field. Enter leaves it as it is."""

        def read(name: str, default: str, answer: str) -> dict[str, object]:
            if is_command(answer, SHARED.QUIT):
                raise Abandoned
            is_left_out = answer == default and name not in self._required
            return {} if is_left_out else {name: self.read_field(name, answer)}

        body: dict[str, object] = {}
        for name, schema in self.fields.items():
            label, choices = self._game.label("field", name), self.placeholder(name)
            question = f"{label} ({choices}):" if "|" in choices else f"{label}:"
            value = defaults.get(name, schema.get("default"))
            default = "" if value is None else self._shown(value)
            body |= await screen.ask_until_valid(question, partial(read, name, default), default)
        return body

    def usage(self) -> str:
        """The fields in the order that they are typed, with the optional ones in brackets."""
        parts = {name: self.placeholder(name) for name in self.fields}
        return " ".join(part if name in self._required else f"[{part}]" for name, part in parts.items())

    def placeholder(self, name: str, schema: Schema | None = None) -> str:
        schema = next(iter(alternatives(self.fields[name] if schema is None else schema)), {})
        if schema.get("type") == "array" and isinstance(schema.get("items"), dict):
            return f"{self.placeholder(name, schema['items'])}…"
        if inner := schema.get("properties"):
            return " ".join(self.placeholder(*field) for field in inner.items())
        if 0 < len(choices := self._choices.get(name) or schema.get("enum", ())) <= MOST_CHOICES_SHOWN:
            return "|".join(map(self._shown, choices))
        if schema.get("type") == "boolean":
            return f"{common.YES()}|{common.NO()}"
        label = self._game.label("field", name)
        return TEXT.SEAT() if is_seat(schema) else label.upper().replace(" ", "-")

    def _field_named(self, typed: str) -> str | None:
        names = {name: name for name in self.fields}
        for name in self.fields:
            for spelling in (readable(name), *self._game.translations(f"field.{name}").values()):
                names = {spelling.replace(" ", joint): name for joint in ("-", "_", "")} | names
        return look_up(typed, names)

    def _no_such_field(self, typed: str) -> UserError:
        known = f" {common.WHAT_TO_SET(options=', '.join(self.fields))}." if self.fields else ""
        return not_one_of(TEXT.NO_SUCH_FIELD(name=typed) + known, typed, self.fields)

    def _in_order(self, names: list[str], words: Words, *, last: bool) -> dict[str, object]:
        body = {}
        for name in names:
            schema = self.fields[name]
            if (unknown := NAMED.match(words.rest)) and not is_text(schema):
                raise self._no_such_field(unknown[1])
            if name in self._required or (words.rest and last):
                body[name] = self._value(name, schema, words, last=last and name == names[-1])
        return body

    def _value(self, name: str, schema: Schema, words: Words, *, last: bool) -> object:
        """Tries each form that a value may take. The last value of a line may have spaces in it."""
        if not words.rest:
            raise UserError(TEXT.MISSING(field=self._game.label("field", name)))
        *earlier, final = alternatives(schema) or [{}]
        for each in earlier:
            with words.trying():
                return self._value_of_one_type(name, each, words, last)
        return self._value_of_one_type(name, final, words, last)

    def _value_of_one_type(self, name: str, schema: Schema, words: Words, last: bool) -> object:
        kind = schema.get("type")
        if kind in ("array", "object"):
            return self._compound(name, schema, words, last)
        if "enum" in schema:
            return words.take_longest(lambda typed: self._choice(typed, schema["enum"]), last=last)
        if kind in ("integer", "number"):
            return self._number(name, schema, words.take())
        if kind == "boolean":
            return yes_or_no(words.take())
        if (roster := self._roster) and is_seat(schema):
            return words.take_longest(roster.find, last=last)
        with words.trying():  # a choice of this moment, or a player's name, beats taking it as text
            return words.take_longest(lambda it: self._choice(it, self._choices.get(name, ())), last=last)
        if roster and SEAT_FIELD.fullmatch(name):
            with words.trying():
                return words.take_longest(partial(roster.find, whole_name=True), last=last)
        text = words.take_up_to(len(words.rest)) if last else words.take()
        return text if kind == "string" else json_or_text(text)

    def _compound(self, name: str, schema: Schema, words: Words, last: bool) -> object:
        if words.rest[0] in "[{":
            typed = words.take_up_to(len(words.rest))
            if (value := json_or_text(typed)) == typed:
                raise UserError(TEXT.NOT_JSON(word=typed))
            return value
        if schema["type"] == "object":
            inner = Form(schema, self._game, self._roster)
            return inner._in_order(list(inner.fields), words, last=last)
        if "prefixItems" in schema:
            return [self._value(name, item, words, last=False) for item in schema["prefixItems"]]
        items = []
        while unread := words.rest:
            items.append(self._value(name, schema.get("items") or {}, words, last=False))
            if words.rest == unread:  # an item with no required field
                words.finish()
        return items

    def _choice(self, typed: str, choices: Sequence[object]) -> object:
        spellings = {str(choice): index for index, choice in enumerate(choices)}
        for index, choice in enumerate(choices):
            for spelling in (self._shown(choice), *self._game.translations(f"value.{choice}").values()):
                spellings.setdefault(spelling, index)
        if (found := look_up(typed, spellings)) is None:
            listed = ", ".join(map(self._shown, choices))
            raise not_one_of(TEXT.NOT_A_CHOICE(word=typed, choices=listed), typed, spellings)
        return choices[found]

    def _number(self, name: str, schema: Schema, typed: str) -> float:
        try:
            number = int(text) if re.fullmatch(r"[+-]?\d+", text := normalize(typed)) else float(text)
            if not math.isfinite(number):
                raise ValueError(typed)
        except (ValueError, OverflowError):
            raise UserError(TEXT.NOT_A_NUMBER(word=typed)) from None
        field = self._game.label("field", name)
        if schema["type"] == "integer" and number != int(number):
            raise UserError(TEXT.NOT_WHOLE(word=typed))
        if number < schema.get("minimum", number):
            raise UserError(TEXT.TOO_SMALL(field=field, limit=schema["minimum"]))
        if number > schema.get("maximum", number):
            raise UserError(TEXT.TOO_LARGE(field=field, limit=schema["maximum"]))
        return int(number) if schema["type"] == "integer" else number


def alternatives(schema: Schema) -> list[Schema]:
    return [each for each in schema.get("anyOf", [schema]) if each.get("type") != "null"]


def is_seat(schema: Schema) -> bool:
    return schema.get("format") == "user-id"


def is_text(schema: Schema) -> bool:
    return any(each.get("type") == "string" and not is_seat(each) for each in alternatives(schema))


def unquoted(text: str) -> str:
    value = json_or_text(text) if text.startswith('"') else text
    return value if isinstance(value, str) else text


def json_or_text(text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return text
