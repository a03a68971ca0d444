"""`python -m tests.faults`: the long run. The first game that breaks a promise ends it, with exit code 1."""

import asyncio
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from tests.faults.audit import CHECKS
from tests.faults.storm import Storm


@click.command(context_settings={"show_default": True})
@click.option(
    "--store", type=click.Choice(["sqlite", "redis"]), default="sqlite", help="redis has 3 brokers."
)
@click.option("--kills", type=click.IntRange(1), default=100, help="How often a broker gets SIGKILL.")
@click.option("--tables", type=click.IntRange(3), default=24, help="Games in play at once.")
@click.option("--seed", default=1, help="Chooses the faults.")
def main(store, **plan):
    """Play all three games while brokers are killed, and check what the clients saw."""
    with TemporaryDirectory() as folder:
        storm = asyncio.run(Storm(Path(folder), store, **plan).run())
    for check, finding in storm.findings:
        click.echo(f"{check}: {finding}", err=True)
    broken = Counter({check.__name__: 0 for check in CHECKS})
    broken.update(check for check, _ in storm.findings)
    for name, figure in sorted(storm.figures.items()):
        click.echo(f"{figure:>9,}  {name}")
    for check, times in broken.items():
        click.echo(f"{times:>9,}  breaches of: {check.replace('_', ' ')}")
    sys.exit(bool(storm.findings))


if __name__ == "__main__":
    main()
