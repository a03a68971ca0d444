import subprocess
import sys

PROGRAM = """
import asyncio, sys, weakref
from broker import gc_tuning

class Knot:
    def __init__(self):
        self.itself = self

async def doses(count):
    for _ in range(count):
        await asyncio.sleep(0)

async def main():
    gc_tuning.DOSE_SECONDS = 0
    task = asyncio.create_task(gc_tuning.collect_garbage())
    await doses(1)
    young, old = weakref.ref(Knot()), weakref.ref(kept := Knot())
    await doses(30)
    del kept
    await doses(30)
    print(young() is None, old() is None)
    ballast = [object() for _ in range(2 * sys.getallocatedblocks())]
    await doses(30)
    print(old() is None)

asyncio.run(main())
"""


def test_young_garbage_goes_soon_and_old_garbage_once_the_heap_has_doubled():
    printed = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert printed.stdout.split() == ["True", "False", "True"], printed.stderr
