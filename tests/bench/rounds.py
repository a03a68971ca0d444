"""Runs trials in interleaved rounds, so that a slow minute of the machine falls on every server alike."""

import gc
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import uvloop

from tests.bench.installation import HOME, Missing, install_ours
from tests.bench.load.ledger import RunFailed
from tests.bench.plan import MEASURES
from tests.bench.results import Results, describe_hardware, figure


def progress(words, end="\n"):
    print(words, end=end, file=sys.stderr, flush=True)


def installed(trials):
    """The trials that can run, and the versions of what they run on. Says how to install the rest."""
    ready, versions = [], [install_ours()]
    for trial in trials:
        try:
            versions += [trial.describe()] if trial.describe else []
        except Missing as missing:
            progress(f"Skipping {trial.workload} on {trial.server}: {missing}")
        else:
            ready.append(trial)
    return ready, list(dict.fromkeys(versions))


def run_rounds(trials, rounds, seconds, results=None):
    """Gives the results after each trial. With those of a run that was cut short, it goes on from there."""
    HOME.mkdir(exist_ok=True)
    trials, versions = installed(trials)
    results = results or Results(rounds, seconds, describe_hardware(), versions)
    if results.versions != versions:
        raise RunFailed("the last run measured other versions, so it cannot be resumed")
    agenda = [each for each in trials if not each.once] * rounds + [each for each in trials if each.once]
    began = time.monotonic()
    with TemporaryDirectory(prefix="run-", dir=HOME) as scratch:  # /tmp may be in memory
        for trial in agenda[results.trials_done :]:
            results.trials_done += 1
            name = f"{trial.workload} on {trial.server}"
            progress(
                f"[{results.trials_done}/{len(agenda)}, {time.monotonic() - began:.0f} s] {name}: ", end=""
            )
            try:
                figures = run_trial(trial, scratch, seconds)
            except (RunFailed, OSError) as error:
                results.failures.append(f"{name}: {error!r}")
                progress(f"FAILED: {error!r}")
            else:
                results.add(trial.workload, trial.server, figures)
                progress(
                    ", ".join(f"{key} {figure(value, MEASURES[key][1])}" for key, value in figures.items())
                )
            yield results


def run_trial(trial, scratch, seconds):
    """One load on a fresh server. The collector is off, as its pauses would pass for the server's."""
    gc.collect()
    gc.disable()
    try:
        with TemporaryDirectory(dir=scratch) as folder, trial.launch(Path(folder)) as server:
            return uvloop.run(trial.load(server, seconds))
    finally:
        gc.enable()
