"""`python -m tests.web.declarations`: write the JavaScript client's types from the broker's schemas.

They go into turtleship.js as JSDoc, so that a copy of that one file has them. tsc makes the .d.ts from it.
"""

import json
import re
import subprocess
import tempfile
import textwrap
from pathlib import Path

from broker.http.asyncapi import describe

HERE = Path(__file__).parent
SCRIPT = HERE.parents[1] / "broker" / "web" / "turtleship.js"
DECLARATIONS = SCRIPT.parent / "types" / "turtleship.d.ts"  # beside the script, tsc would prefer it
TSC = HERE / "node_modules" / ".bin" / "tsc"
ROOTS = ("GameStateDto", "GameErrorDto", "GameEventDto", "ChatLineDto", "ListedSessionDto", "HistoryStepDto")
BLOCK = re.compile(r"(// The broker's messages\..*?\n).*?(// End of the broker's messages\.)", re.DOTALL)
PLAIN = {"integer": "number", "number": "number", "string": "string", "boolean": "boolean", "null": "null"}


def type_of(schema, names):
    """Its TypeScript. Each schema that it refers to is added to `names`."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        names += [] if name in names else [name]
        return name
    if "enum" in schema:
        return " | ".join(map(json.dumps, schema["enum"]))
    if "anyOf" in schema:
        choices = list(dict.fromkeys(type_of(each, names) for each in schema["anyOf"]))
        # A plain `string` would swallow the known codes, and an editor could not offer them.
        return "ErrorType | (string & {})" if "ErrorType" in choices else " | ".join(choices)
    if schema.get("type") == "array":
        return f"{type_of(schema.get('items', {}), names)}[]"
    if schema.get("type") == "object":
        return f"Record<string, {type_of(schema.get('additionalProperties', {}), names)}>"
    return PLAIN.get(schema.get("type"), "any")


def typedef(name, schema, names):
    if "properties" not in schema:
        lines = textwrap.wrap(f"@typedef {{{type_of(schema, names)}}} {name}", 104, subsequent_indent="  ")
    else:
        lines = [schema["description"], f"@typedef {{object}} {name}"]
        for field, inner in schema["properties"].items():
            label = field if field in schema["required"] else f"[{field}]"
            lines.append(f"@property {{{type_of(inner, names)}}} {label}")
    return f"/** {lines[0]} */" if len(lines) == 1 else "\n * ".join(["/**", *lines]) + "\n */"


def script_with_types():
    schemas, names = describe({})["components"]["schemas"], list(ROOTS)
    typedefs = [typedef(name, schemas[name], names) for name in names]  # `names` grows meanwhile
    block = "\n\n".join(["", *typedefs, ""])[1:]
    return BLOCK.sub(lambda found: found[1] + block + found[2], SCRIPT.read_text("utf-8"))


def declarations():
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--allowJs", "--declaration", "--emitDeclarationOnly", "--strict", "--target", "es2023"]
        subprocess.run([TSC, SCRIPT, *flags, "--outDir", folder], cwd=folder, check=True)
        return (Path(folder) / "turtleship.d.ts").read_text("utf-8")


if __name__ == "__main__":
    SCRIPT.write_text(script_with_types(), "utf-8")
    DECLARATIONS.write_text(declarations(), "utf-8")
