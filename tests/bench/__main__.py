"""`python -m tests.bench`: our broker beside its peers. Linux only, since it reads /proc."""

import resource
import signal
import sys

import click
import msgspec

from tests.bench.chart import chart
from tests.bench.installation import HOME, ROOT, prefer_local_programs
from tests.bench.load.ledger import RunFailed
from tests.bench.plan import TRIALS, with_baseline
from tests.bench.report import report, with_summary
from tests.bench.results import Results
from tests.bench.rounds import run_rounds

LAST_RUN = HOME / "last-run.json"
PAGE = ROOT / "docs" / "performance.md"
CHART = ROOT / "docs" / "images" / "performance.svg"
WORKLOADS = click.Choice(list(dict.fromkeys(trial.workload for trial in TRIALS)))


def family(trial):
    return trial.server.replace(",", " ").split()[0].lower()


SERVERS = click.Choice(list(dict.fromkeys(map(family, TRIALS))))


@click.command(context_settings={"show_default": True})
@click.option("-w", "--workload", "workloads", type=WORKLOADS, multiple=True, help="Only this; repeatable.")
@click.option("-s", "--server", "servers", type=SERVERS, multiple=True, help="Only this; repeatable.")
@click.option("--rounds", type=click.IntRange(1), default=3, help="How often each trial runs.")
@click.option("--seconds", type=click.FloatRange(1), default=3, help="Measured time; party takes thrice it.")
@click.option("--against", metavar="COMMIT", help="Also measure this earlier commit. It is not published.")
@click.option("--resume", is_flag=True, help="Finish the last run, with its own options, and report on it.")
@click.option("--write-docs", is_flag=True, help="Put the tables and the chart into docs/.")
def main(resume, write_docs, **options):
    """Measure our broker and each installed peer. Exits with 1 if a message was lost or wrong."""
    results = None
    if resume and not LAST_RUN.exists():
        raise click.UsageError("There has been no run yet.")
    if resume:
        options, results = msgspec.json.decode(LAST_RUN.read_bytes(), type=tuple[dict, Results])
    prepare_process()
    try:
        for so_far in run_rounds(chosen_trials(options), options["rounds"], options["seconds"], results):
            results = so_far
            (unfinished := LAST_RUN.with_suffix(".new")).write_bytes(msgspec.json.encode((options, results)))
            unfinished.replace(LAST_RUN)
    except RunFailed as error:
        raise click.ClickException(str(error)) from None
    if results is None:
        raise click.UsageError("None of those servers is installed and runs any of those workloads.")
    print(report(results))
    if results.failures:
        sys.exit(1)
    if write_docs:
        publish(results)


def chosen_trials(options):
    workloads, servers = options["workloads"] or WORKLOADS.choices, options["servers"] or SERVERS.choices
    trials = [trial for trial in TRIALS if trial.workload in workloads and family(trial) in servers]
    return list(with_baseline(trials, options["against"])) if options["against"] else trials


def prepare_process():
    prefer_local_programs()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped too


def publish(results):
    try:
        PAGE.write_text(with_summary(PAGE.read_text("utf-8"), results), "utf-8")
    except (OSError, ValueError) as error:
        raise click.ClickException(f"{PAGE}: {error}. Mend it, then use --resume --write-docs.") from None
    CHART.parent.mkdir(exist_ok=True)
    CHART.write_text(chart(results), "utf-8")


if __name__ == "__main__":
    main()
