"""The page's seat machine in Node. For a longer run, set SEAT_SEEDS to a range such as 1-100."""

import os
import shutil
from pathlib import Path

from broker.http.static import WEB
from tests.interop import node


def test_a_person_has_one_seat_however_taps_delays_and_cuts_cross(broker, tmp_path):
    shutil.copytree(WEB, tmp_path / "web")
    script = shutil.copy(Path(__file__).with_name("seat_machine.mjs"), tmp_path)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "node_modules").symlink_to(node.HERE / "node_modules")
    seeds = os.environ.get("SEAT_SEEDS", "1-8").split("-")
    node.output_of(node.node_command(script, broker.http_url, *seeds))
