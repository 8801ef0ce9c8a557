"""The columns that pandas users get beside the stored ones."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from casino.core.names import fold
from casino.reading import values
from casino.reading.values import HOUR_MS, MINUTE_MS, WEEK_MS
from casino.scenario.case_labels import flow
from casino.scenario.model import Case, Scenario
from casino.scenario.paths import stated_value
from casino.store.tables import SCHEMAS, Block, Labels
from casino.wording.amounts import WEEKDAYS, clock, exact_clock, weekday


class DerivedColumn(NamedTuple):
    type: pa.DataType
    sources: tuple[str, ...]  # the stored columns that `make` reads
    make: Callable[[Case, Block], Any]  # returns an array, or Labels
    known: Sequence[object] = ()  # if there are any, a filter must be among them
    is_usual: bool = True  # or else it is given only when it is named


def derived_columns(scenario: Scenario, table: str) -> dict[str, DerivedColumn]:
    """Return the table's own derived columns, and then those that tell its cases apart."""
    columns = {}
    if table == "players":
        columns["net_cents"] = DerivedColumn(
            pa.int64(),
            ("start_cents", "end_cents"),
            lambda _, block: block["end_cents"] - block["start_cents"],
        )
        columns["pit"] = _pit_column(scenario)._replace(is_usual=False)
        columns["weekday"] = _arrival_column(weekday, WEEKDAYS)
        columns["clock"] = _arrival_column(clock)
    if table == "hours":
        columns["pit"] = _pit_column(scenario)
        columns["weekday"] = _time_column(scenario, weekday)
        columns["clock"] = _time_column(scenario, exact_clock)
    for path, by_case in swept_values(scenario).items():
        if path not in SCHEMAS[table].names:  # `records` has a `name` of its own
            columns[path] = _swept_column(by_case)
    return columns


def _pit_column(scenario: Scenario) -> DerivedColumn:
    def make(case: Case, block: Block) -> Labels:
        codes, tables = block["table"]
        return Labels(codes, [case.tables[name].name if name else "" for name in tables])

    pits = [pit.name for case in scenario.cases for pit in case.pits]
    return DerivedColumn(pa.string(), ("table",), make, pits)


def _arrival_column(show: Callable[[int], str], known: Sequence[str] = ()) -> DerivedColumn:
    """Return a column that shows the minute in which each visit began."""

    def make(case: Case, block: Block) -> Labels:
        in_week = (case.opening.week_ms + block["arrived_ms"]) % WEEK_MS
        minutes, codes = np.unique(in_week // MINUTE_MS, return_inverse=True)
        return Labels(codes, [show(n * MINUTE_MS) for n in minutes.tolist()])

    return DerivedColumn(pa.string(), ("arrived_ms",), make, known, is_usual=False)


def _time_column(scenario: Scenario, show: Callable[[int], str]) -> DerivedColumn:
    """Return a column that shows when each hour begins, given its time in the week."""

    def make(case: Case, block: Block) -> Labels:
        hours, codes = np.unique(block["hour"], return_inverse=True)
        return Labels(codes, [show(case.opening.week_ms + n * HOUR_MS) for n in hours.tolist()])

    periods = {(case.opening.week_ms, min(case.duration_ms, WEEK_MS)) for case in scenario.cases}
    known = [show(start + ms) for start, length in periods for ms in range(0, length, HOUR_MS)]
    return DerivedColumn(pa.string(), ("hour",), make, known)


def _swept_column(by_case: list[Any]) -> DerivedColumn:
    def make(case: Case, block: Block) -> Any:
        rows, value = len(block["case"]), by_case[case.number]
        return Labels(np.zeros(rows, int), [value]) if is_text else np.full(rows, value)

    is_text = isinstance(by_case[0], str)
    return DerivedColumn(pa.scalar(by_case[0]).type, (), make, by_case)


def swept_values(scenario: Scenario) -> dict[str, list[Any]]:
    """Return each case's `name`, if they are named, and its value of each path that any varies.

    A path's values are all whole numbers, all floats or all text. A named case that leaves a path
    alone has the scenario's own value, or else NaN or "null".
    """
    cases, columns = scenario.cases, dict[str, list[Any]]()
    if cases[0].name is not None:
        columns["name"] = [case.name for case in cases]
    paths = (*(p for case in cases for p in case.settings), *dict(cases[0].assumed))
    for path in {fold(path): path for path in paths}.values():
        columns[path] = _as_numbers([_text_at(path, case) for case in cases])
    return columns


def _text_at(path: str, case: Case) -> str | None:
    value = case.varied.get(path) or stated_value(path, case.definition)
    return None if value is None else flow(value)


def _as_numbers(by_case: list[str | None]) -> list[Any]:
    texts = [text for text in by_case if text is not None]
    with suppress(ValueError):
        numbers = {text: swept_number(text) for text in texts}
        amounts = [numbers[text] for text in texts if not text.endswith("%")]
        # In `stop_loss: [50%, 100]`, a share and an amount have no unit in common.
        if len(amounts) == len(texts) or all(amount <= 1 for amount in amounts):
            is_whole = all(n.denominator == 1 and abs(n) < 2**63 for n in numbers.values())
            kind = int if is_whole and None not in by_case else float
            return [nan if text is None else kind(numbers[text]) for text in by_case]
    return ["null" if text is None else text for text in by_case]


def swept_number(text: str) -> Fraction:
    """Return money in dollars, or a percentage as a share. Raise ValueError if it is no number."""
    return values.signed(values.ratio)(text.replace("$", ""))
