"""The JavaScript client's types come from the broker's schemas, and hold a TypeScript program to them."""

import subprocess

import pytest

from tests.support.needs import missing
from tests.support.pages import fetch
from tests.web import declarations

PROGRAM = """
import { connect, type ErrorType } from "./turtleship.js";

const seat = await (await connect("http://127.0.0.1:8080")).create("Mina", { roomOptions: { locked: true } });
const winners: string[] | undefined = seat.state.result?.winnerIds;
const known: ErrorType = "NOT_CURRENT_TURN";
seat.on("notice", ({ errorType }) => errorType === "FROM_A_LATER_RELEASE");
"""


@pytest.fixture(autouse=True)
def tsc():
    if not declarations.TSC.exists():
        missing("run `npm install --prefix tests/web`")


def test_the_types_are_up_to_date():
    assert declarations.SCRIPT.read_text("utf-8") == declarations.script_with_types(), declarations.__doc__
    assert declarations.DECLARATIONS.read_text("utf-8") == declarations.declarations(), declarations.__doc__


def test_the_served_declarations_accept_a_program_and_find_its_mistake(turtleship_broker, tmp_path):
    (tmp_path / "turtleship.d.ts").write_bytes(fetch(turtleship_broker, "/turtleship.d.ts").body)

    def complaints(program):
        (tmp_path / "program.ts").write_text(program)
        flags = ["--noEmit", "--strict", "--target", "es2023", "--module", "es2022"]
        command = [declarations.TSC, "program.ts", *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    assert complaints(PROGRAM) == ""
    assert "'FINISHED'" in complaints(PROGRAM + 'seat.state.gameState === "FINISHED";').replace('"', "")
