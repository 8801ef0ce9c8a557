"""Estimates as columns: money is in dollars, and `_low` and `_high` end the 95% interval."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from casino.analysis.estimates import Estimate
from casino.scenario.model import Scenario
from casino.store.derived import swept_values

if TYPE_CHECKING:
    import pandas as pd


def as_columns(figures: Mapping[str, Any]) -> dict[str, Any]:
    """Return one row of plain values. Names that end in `_cents` lose that ending."""
    row: dict[str, Any] = {}
    for key, figure in figures.items():
        name, unit = key.removesuffix("_cents"), 100 if key.endswith("_cents") else 1
        if isinstance(figure, Estimate):
            row[name], row[f"{name}_low"], row[f"{name}_high"] = (each / unit for each in figure)
        else:
            row[name] = figure if unit == 1 else figure / unit
    return row


def frame_of(scenario: Scenario, rows: Mapping[Any, Mapping[str, Any]], *more: str) -> pd.DataFrame:
    """Return a frame that ends with a column for each path of the sweep.

    The keys of `rows` are its index: the case, and then a level for each of `more`.
    """
    import pandas as pd

    frame = pd.DataFrame([as_columns(row) for row in rows.values()], pd.Index(list(rows)))
    frame = frame.rename_axis(["case", *more])
    for path, by_case in swept_values(scenario).items():
        frame[path] = [by_case[case] for case in frame.index.get_level_values("case")]
    return frame
