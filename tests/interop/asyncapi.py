"""A broker's /asyncapi.json, as the official parser and a JSON Schema validator read it."""

import json
import re

from jsonschema import Draft7Validator

from tests.interop.node import HERE, node_command, output_of
from tests.support.pages import fetch


def fetch_document(broker):
    return json.loads(fetch(broker, "/asyncapi.json").body)


def official_verdicts(*documents):
    """Node's optimizing compiler costs more than it saves in so short a run."""
    return json.loads(
        output_of(node_command("--no-opt", HERE / "validate_asyncapi.mjs"), json.dumps(documents))
    )


def channel_of(document, destination):
    address = re.sub(r"(?<=/session/)[^/]+", "{sessionId}", destination)
    [name] = [name for name, channel in document["channels"].items() if channel["address"] == address]
    return name


def faults(document, destination, body):
    """The JSON paths at which a body fails the best-fitting message of its channel."""
    messages = document["channels"][channel_of(document, destination)]["messages"].values()
    schemas = ({"allOf": [each["payload"]], "components": document["components"]} for each in messages)
    found = ({error.json_path for error in Draft7Validator(schema).iter_errors(body)} for schema in schemas)
    return min(found, key=lambda paths: ("$.game" in paths, "$" in paths, len(paths)))
