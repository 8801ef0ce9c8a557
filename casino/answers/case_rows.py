"""Rows that the cases of a sweep may share: each is shown once, with the cases that have it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import groupby
from typing import TypeVar

from casino.scenario.model import Case, Scenario
from casino.wording.text_table import TextTable

Row = TypeVar("Row", bound=Hashable)


def rows_of(scenario: Scenario, of_case: Callable[[Case], Iterable[Row]]) -> dict[Row, list[int]]:
    rows: dict[Row, list[int]] = {}
    for case in scenario.cases:
        for row in dict.fromkeys(of_case(case)):
            rows.setdefault(row, []).append(case.number)
    return rows


def table_of(
    scenario: Scenario,
    rows: Mapping[Row, list[int]],
    headers: Sequence[str],
    cells: Callable[[Row], Sequence[str]],
    labels: int,
) -> TextTable | str:
    """It has a column of cases only if they differ."""
    if not rows:
        return ""
    if all(len(cases) == len(scenario.cases) for cases in rows.values()):
        return TextTable(headers, [cells(row) for row in rows], labels)
    lines = [
        ["all" if len(cases) == len(scenario.cases) else _listed(cases), *cells(row)]
        for row, cases in rows.items()
    ]
    return TextTable(["Cases", *headers], lines, labels + 1)


def _listed(numbers: list[int]) -> str:
    """Such as `0-3, 8`. A long list goes on in `--json`."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(texts if len(texts) <= 8 else [*texts[:6], "...", texts[-1]])
