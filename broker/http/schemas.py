"""JSON Schemas for the messages' types. Each has a name, which a code generator gives to its own type."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec

Json = dict[str, Any]

_REFERENCE = "#/components/schemas/"


class Schemas:
    """The schemas of some types, of the types within them, and of variants of them."""

    def __init__(self, kinds: Iterable[Any]) -> None:
        kinds = list(kinds)
        references, by_name = msgspec.json.schema_components(kinds, ref_template=_REFERENCE + "{name}")
        self.by_name: Json = _as_draft_7(by_name)
        self._references = dict(zip(kinds, _as_draft_7(list(references)), strict=True))
        for name, schema in list(self.by_name.items()):
            schema["title"] = name  # two games' types may share a class name, but not this one
            for field, inner in schema.get("properties", {}).items():
                self._name_choices(inner, type_name(name.removesuffix("Dto"), field))

    def reference(self, kind: Any) -> Json:
        """A type that is not among them can be anything."""
        return dict(self._references.get(kind, {}))

    def definition(self, kind: Any) -> Json:
        name = self.reference(kind).get("$ref", "").removeprefix(_REFERENCE)
        definition: Json = self.by_name.get(name, {"type": "object"})
        return definition

    def add(self, name: str, schema: Json) -> Json:
        """Gives a reference to it."""
        while name in self.by_name:
            name += "_"
        self.by_name[name] = schema | {"title": name}
        return {"$ref": _REFERENCE + name}

    def variant(self, name: str, kind: Any, fields: Json, required: Iterable[str] = ()) -> Json:
        """A copy with some fields added or replaced. Generators blur `allOf` and `if` into one type."""
        base = self.definition(kind)
        properties = base.get("properties", {}) | fields
        required = dict.fromkeys([*base.get("required", ()), *required])
        return self.add(name, base | {"properties": properties, "required": list(required)})

    def _name_choices(self, schema: Any, name: str) -> None:
        if isinstance(schema, dict) and "enum" in schema:
            schema.update(self.add(name, {"enum": schema.pop("enum")}))
        elif isinstance(schema, dict):
            for keyword in ("anyOf", "items", "additionalProperties"):
                self._name_choices(schema.get(keyword), name)
        elif isinstance(schema, list):
            for each in schema:
                self._name_choices(each, name)


def type_name(*words: str) -> str:
    """`lee-soon-sin` and `state` give `LeeSoonSinState`."""
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", " ".join(words)))
    return f"Game{name}" if name[0].isdigit() else name


def _as_draft_7(schema: Any) -> Any:
    """AsyncAPI's schemas are JSON Schema draft 7, which spells a tuple's items differently."""
    if isinstance(schema, list):
        return [_as_draft_7(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {key: _as_draft_7(value) for key, value in schema.items()}
    if "prefixItems" in schema:
        schema["items"] = schema.pop("prefixItems")
    return schema
