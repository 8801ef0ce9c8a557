"""Estimates as columns: money is in dollars, and `_low` and `_high` end the 95% interval."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from casino.analysis.estimates import Estimate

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


def frame_of(rows: Mapping[Any, Mapping[str, Any]], *index: str) -> pd.DataFrame:
    """Return a frame whose index holds the keys of `rows`, with a level for each name given."""
    import pandas as pd

    frame = pd.DataFrame([as_columns(row) for row in rows.values()], pd.Index(list(rows)))
    return frame.rename_axis(list(index))
