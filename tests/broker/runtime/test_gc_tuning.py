import subprocess
import sys

import pytest

PROGRAM = """
import asyncio, sys, weakref
from broker.runtime import gc_tuning

class Knot:
    def __init__(self):
        self.itself = self

async def doses(count):
    for _ in range(count):
        await asyncio.sleep(0)

async def main():
    connections, gc_tuning.QUIET_CPU_SHARE, gc_tuning.LEAST_ALLOWANCE = 10_000, 0, 0
    gc_tuning.YOUNG_SECONDS, gc_tuning.YOUNG_PER_CHECK = 0, 5
    task = asyncio.create_task(gc_tuning.collect_garbage(lambda: connections))
    await doses(1)
    young, old = weakref.ref(Knot()), weakref.ref(kept := Knot())
    await doses(30)
    del kept
    await doses(30)
    print(young() is None, old() is None)
    ballast = [object() for _ in range(2 * sys.getallocatedblocks())]
    await doses(30)
    print(old() is None)
    if sys.argv[1] == "quiet":
        gc_tuning.QUIET_CPU_SHARE = 100
    else:
        connections = 0
    await doses(30)
    print(old() is None)

asyncio.run(main())
"""


@pytest.mark.parametrize("when", ["quiet", "unexplained"])
def test_young_garbage_goes_soon_and_old_garbage_waits_while_players_are_busy(when):
    printed = subprocess.run([sys.executable, "-c", PROGRAM, when], capture_output=True, text=True)
    assert printed.stdout.split() == ["True", "False", "False", "True"], printed.stderr
