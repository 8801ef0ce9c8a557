"""Fits a scenario to records: simulate, compare and adjust, and then check on fresh draws."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.fitting.agreement import Agreement, agreements
from casino.fitting.heads import head_count_parts
from casino.fitting.machines import machine_parts
from casino.fitting.measures import ModelMeasures, measure_model
from casino.fitting.parts import Entries, FitPart
from casino.fitting.ratings import rating_parts
from casino.fitting.scenario_files import ScenarioFiles
from casino.records.model import Records
from casino.scenario.loading import load_scenario
from casino.scenario.model import Case, Scenario

MOST_TRIALS = 10  # of each part
LEAST_WEEKS_CHECKED = 4


class Fit(NamedTuple):
    parts: list[Entries]
    agreements: list[Agreement]
    warnings: tuple[str, ...]  # that loading the scenario gives


def first_guesses(records: Records) -> list[FitPart]:
    return [*rating_parts(records), *machine_parts(records), *head_count_parts(records)]


@dataclass
class Fitting:
    """One fit. Every scenario that it plays is read from files, spelt as those at `out` will be."""

    records: Records
    out: Path
    seed: int
    allow_python: bool
    workers: int | None
    watcher: Watcher

    def fit(self, parts: Sequence[FitPart]) -> Fit:
        progress = _TrialProgress(self.watcher)
        planned = MOST_TRIALS * sum(part.weeks_a_trial for part in parts)
        self.watcher.begin(0, (MOST_TRIALS + 1) * len(parts), "trials")
        with Trials("the fit", progress, planned, self.workers) as trials:

            def play(case: Case, weeks: range) -> ModelMeasures:
                progress.weeks = len(weeks)
                return measure_model(case, weeks, trials)

            settled, weeks_used = [], 0
            for part in parts:
                trials_left = MOST_TRIALS
                while trials_left and not part.is_final:
                    (case,) = self._load([part.entries()]).cases
                    weeks_used, trials_left = max(weeks_used, part.weeks_a_trial), trials_left - 1
                    # Every trial plays the same weeks, so that luck is not taken for a change.
                    closer = part.adjusted(play(case, range(part.weeks_a_trial)))
                    if closer is None:
                        break
                    part = closer
                self.watcher.tick(trials_left)
                settled.append(part)

            entries = [part.entries() for part in settled]
            scenario, found = self._load(entries), list[Agreement]()
            for part, own in zip(settled, entries, strict=True):
                case = _only(scenario.cases[0], own)
                weeks = max(2 * part.weeks_a_trial, LEAST_WEEKS_CHECKED)
                fresh = range(weeks_used, weeks_used + weeks)
                found += agreements(self.records, play(case, fresh).hours, own)
        order = list(self.records.pits)
        found.sort(key=lambda each: order.index(each.pit))
        return Fit(entries, found, scenario.warnings)

    def _load(self, parts: Sequence[Entries]) -> Scenario:
        with TemporaryDirectory() as folder:
            path = Path(folder, self.out.name)
            for name, text in ScenarioFiles(self.records, parts, path).texts().items():
                path.with_name(name).write_text(text, "utf-8")
            return load_scenario(path, allow_python=self.allow_python, default_seed=self.seed)


def _only(case: Case, part: Entries) -> Case:
    """Return the case with one part's pits and guests, since each part needs its own weeks."""
    return replace(
        case,
        pits=tuple(pit for pit in case.pits if pit.name in part.tables),
        groups=tuple(group for group in case.groups if group.name in part.players),
    )


@dataclass
class _TrialProgress(Watcher):
    """Counts each week that is played as a share of its trial."""

    watcher: Watcher
    weeks: int = 1

    def note(self, text: str) -> None:
        self.watcher.note(text)

    def tick(self, done: float) -> None:
        self.watcher.tick(done / self.weeks)
