"""Plays a floor in memory, for the tests of `fit` and `backtest`."""

from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.fitting.generating import record_files, write_records
from casino.fitting.measures import measure_model
from casino.scenario.loading import load_scenario


def make_records(scenario, replications, folder, **options):
    """Write the floor's exports into the folder, and return their records file."""
    (case,) = load_scenario(scenario).cases
    files = record_files(case, folder)
    with Trials("the test", Watcher(), **{"workers": 1, **options}) as trials:
        write_records(case, range(replications), trials, files)
    return files["records"]


def measured(scenario, replications=range(2), **options):
    (case,) = load_scenario(scenario, default_seed=7).cases
    with Trials("the test", Watcher(), **{"workers": 1, **options}) as trials:
        return measure_model(case, replications, trials)
