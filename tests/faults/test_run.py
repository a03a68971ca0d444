"""Short rounds of the fault run."""

import pytest

from tests.faults.run import Run
from tests.faults.traffic.workload import TABLES


@pytest.mark.parametrize("store", ["sqlite", "redis"])
async def test_no_game_is_lost(tmp_path, store):
    run = await Run(tmp_path, store, tables=8).kill(4)
    assert run.findings == []
    happened = ["connections cut", "seats resumed", "deadlines fired", "brief pauses", "power cuts"]
    happened += [f"messages confirmed, {kind}" for kind in ("plain", "delayed", "durable")]
    happened += ["results read", *(f"games of {script.game}" for _, script in TABLES)]
    assert [figure for figure in happened if not run.figures[figure]] == []
    assert (run.figures["broker kills"], run.figures["engine kills"]) == (4, 2 if store == "redis" else 0)


async def test_a_broker_that_does_not_sync_is_caught_by_a_power_cut(tmp_path):
    run = await Run(tmp_path, "sqlite", tables=8, fsync=False).kill(10)
    assert run.figures["power cuts"] and run.findings
    assert "no_bugs_logged" not in dict(run.findings)
