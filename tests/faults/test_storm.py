"""Short rounds of the fault run."""

import pytest

from tests.faults.scripts import SCRIPTS
from tests.faults.storm import Storm


@pytest.mark.parametrize("store", ["sqlite", "redis"])
async def test_no_game_is_lost(tmp_path, store):
    storm = await Storm(tmp_path, store, kills=4, tables=9).run()
    assert storm.findings == []
    happened = ["connections cut", "seats resumed", "deadlines fired"]
    happened += [f"games of {script.game}" for script in SCRIPTS]
    assert [figure for figure in happened if not storm.figures[figure]] == []
    assert (storm.figures["broker kills"], storm.figures["engine kills"]) == (4, 2 if store == "redis" else 0)


async def test_a_broker_that_publishes_before_it_stores_is_caught(tmp_path):
    storm = await Storm(tmp_path, "sqlite", kills=10, tables=9, module="tests.faults.hasty_broker").run()
    assert {check for check, _ in storm.findings} & {"states_kept", "versions_rise", "players_agree"}
