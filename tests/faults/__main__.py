"""`python -m tests.faults`: the long runs. The first breach of a check ends one, with exit code 1."""

import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import uvloop

from tests.faults.audit import CHECKS
from tests.faults.run import Run
from tests.faults.traffic.queue_traffic import Ledger

SAMPLES = 15


@click.command(context_settings={"show_default": True})
@click.option(
    "--store", type=click.Choice(["sqlite", "redis"]), default="sqlite", help="redis has 3 brokers."
)
@click.option("--kills", type=click.IntRange(1), default=100, help="How often a broker gets SIGKILL.")
@click.option(
    "--soak",
    type=click.FloatRange(0, min_open=True),
    metavar="MINUTES",
    help="Kill nothing. Report memory and the store's size over this time.",
)
@click.option("--tables", type=click.IntRange(5), default=15, help="Games in play at once.")
@click.option("--fsync/--no-fsync", default=True, help="Without it, a power cut must be caught losing steps.")
@click.option("--seed", default=1, help="Chooses the faults.")
def main(store, kills, soak, **plan):
    """Play games while brokers are killed, paused and cut off, and check what the clients saw."""
    began = time.monotonic()
    with TemporaryDirectory() as folder:
        run = Run(Path(folder), store, **plan)
        if soak:
            click.echo(f"{'minutes':>9}{'commands':>11}{'store KiB':>11}  KiB of memory of each broker")
        uvloop.run(run.soak(soak * 60, SAMPLES, print_sample) if soak else run.kill(kills))
    for check, finding in run.findings:
        click.echo(f"{check}: {finding}", err=True)
    broken = Counter({check.__name__: 0 for check in CHECKS + Ledger.CHECKS})
    broken.update(check for check, _ in run.findings)
    for name, figure in [*sorted(run.figures.items()), ("seconds", round(time.monotonic() - began))]:
        click.echo(f"{figure:>9,}  {name}")
    for check, times in broken.items():
        click.echo(f"{times:>9,}  breaches of: {check.replace('_', ' ')}")
    sys.exit(bool(run.findings))


def print_sample(seconds, figures, memory, store):
    brokers = "".join(f"{each:>10,}" for each in memory)
    click.echo(f"{seconds / 60:>9.1f}{figures['commands accepted']:>11,}{store:>11,}{brokers}")


if __name__ == "__main__":
    main()
