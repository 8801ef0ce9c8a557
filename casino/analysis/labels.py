"""Columns that pandas users want beside the stored ones, and that the scenario gives."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import pandas as pd

from casino.reading import values
from casino.reading.values import HOUR_MS
from casino.scenario.case_labels import flow
from casino.scenario.model import Case, Scenario
from casino.wording.amounts import exact_clock, weekday

# Each is made from the case and the stored columns that are named.
LabelMakers = dict[str, tuple[list[str], Callable[..., object]]]


def hour_labels(scenario: Scenario) -> LabelMakers:
    def week_ms(case: Case, hour: int) -> int:
        return case.opening.week_ms + hour * HOUR_MS

    return {
        "pit": (["table"], lambda case, table: case.tables[table].name),
        "weekday": (["hour"], lambda case, hour: weekday(week_ms(case, hour))),
        "clock": (["hour"], lambda case, hour: exact_clock(week_ms(case, hour))),
    }


def sweep_labels(scenario: Scenario) -> LabelMakers:
    """One for each path. It holds numbers if all of the path's values are plain numbers."""

    def value_of(path: str) -> Callable[[Case], object]:
        texts = [flow(case.settings[path]) for case in scenario.cases]
        with suppress(ValueError):
            numbers = list(map(values.decimal, texts))
            kind = int if all(each.denominator == 1 for each in numbers) else float
            return lambda case: kind(numbers[case.number])
        return lambda case: texts[case.number]

    return {path: ([], value_of(path)) for path in scenario.cases[0].settings}


def with_labels(frame: pd.DataFrame, scenario: Scenario, labels: LabelMakers) -> pd.DataFrame:
    for name, (sources, label) in labels.items():
        rows = frame.groupby(["case", *sources], sort=False).ngroup()
        distinct = frame[["case", *sources]].drop_duplicates().itertuples(index=False)
        found = pd.Series([label(scenario.cases[case], *rest) for case, *rest in distinct])
        frame[name] = found.take(rows).set_axis(frame.index)
    return frame
