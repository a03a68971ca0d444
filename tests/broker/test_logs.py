import json

import pytest

from broker.logs import Log


@pytest.mark.parametrize("text", ["plain", "순신", "\ud800", "\x7f\x9b\u202e"], ids=ascii)
async def test_no_text_costs_a_turn_its_records(capsys, text):
    log = Log("info", "json")
    log.logger.debug("too low")
    log.logger.bind(user_id=text).info("first")
    log.logger.error("second", exc_info=ValueError(text))
    log.flush()
    written = capsys.readouterr().err
    first, second = map(json.loads, written.splitlines())
    assert written.isascii()
    assert (first["event"], first["level"], first["user_id"]) == ("first", "info", text)
    assert second["exception"] == f"ValueError: {text}"
