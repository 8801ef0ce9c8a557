"""An export's rows while they are cleaned. A row leaves only with a flaw that counts it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import isfinite
from typing import TypeAlias

import numpy as np
import pandas as pd

from casino.core.errors import ScenarioError, Where
from casino.reading import limits
from casino.records.cells import ExportCells
from casino.records.flaws import Flaw
from casino.records.hours import CoveredHours
from casino.records.model import ExportSummary
from casino.records.records_file import RecordsFile
from casino.records.stated import DAY_S, HOUR_S, StatedExport, TimeRange
from casino.records.times import day_of
from casino.wording.amounts import counted

Which: TypeAlias = pd.Series | np.ndarray  # true for each row that is meant


class ExportRows:
    """`frame` has each row's `line`, `name` and `start`, and the columns that its kind adds.

    `name` is a position in `names`. `rows` is how many of the file's rows it stands for.
    """

    def __init__(
        self, export: StatedExport, cells: ExportCells, columns: dict[str, np.ndarray]
    ) -> None:
        self.export, self.place, self.has_dates = export, cells.place, True
        self.bank_names: list[str] = []
        self._flaws: dict[str, Flaw] = {}
        self._read = len(cells.lines) + len(cells.other_lines)
        self._hours = np.empty(0, np.int64)
        if len(cells.other_lines):
            self._add(Flaw("no_record", len(cells.other_lines), True, int(cells.other_lines[0])))
        (named,) = cells.columns["machine" if export.kind == "meters" else "table"]
        codes, self.names = named.names()
        own = {"line": cells.lines, "rows": np.ones(len(codes), np.int32), "name": codes}
        self.frame = pd.DataFrame(own | columns, copy=False)
        self.leave_out_empty("no_name", self.frame.name < 0, "table or machine")
        self.leave_out_empty("no_time", self.frame.start.isna(), "date and time")

    def _add(self, flaw: Flaw) -> None:
        if earlier := self._flaws.get(flaw.kind):
            names = tuple(dict.fromkeys(earlier.names + flaw.names))
            flaw = replace(earlier, count=earlier.count + flaw.count, names=names)
        if flaw.count:
            self._flaws[flaw.kind] = flaw

    def count(self, kind: str, count: int, names: Iterable[str] = ()) -> None:
        """Note a flaw that is not counted in rows."""
        self._add(Flaw(kind, int(count), False, 0, tuple(names)))

    def note(self, kind: str, which: Which) -> None:
        """Note a flaw of rows that stay."""
        if which.any():
            self._add(Flaw(kind, int(which.sum()), False, int(self.frame.line[which].min())))

    def leave_out(self, kind: str, which: Which, names: Iterable[str] = ()) -> None:
        if which.any():
            count, line = int(self.frame.rows[which].sum()), int(self.frame.line[which].min())
            self._add(Flaw(kind, count, True, line, tuple(names)))
            self.keep(np.flatnonzero(~which))

    def keep(self, positions: np.ndarray) -> None:
        """Keep these rows, in this order. It goes column by column, to need little memory."""
        kept = {key: self.frame.pop(key).to_numpy()[positions] for key in list(self.frame)}
        self.frame = pd.DataFrame(kept, copy=False)

    def leave_out_empty(self, kind: str, which: Which, what: str) -> None:
        """Leave out rows that lack a value. Refuse so many that the rest would mislead."""
        if which.all() or which.sum() > max(5, len(which) / 5):
            self.refuse(which, f"this row has no {what}; fill it in on every row")
        self.leave_out(kind, which)

    def refuse(self, which: Which, cause: str) -> None:
        """Refuse the export if it has any such rows, at the first of them."""
        if count := int(which.sum()):
            others = f" ({counted(count, 'row')} are so)" if count > 1 else ""
            where = Where(self.place, int(self.frame.line[which].min()))
            raise ScenarioError(cause + others, where)

    def keep_stated_days(self) -> None:
        """Leave out rows beyond the export's own `from` and `until`. Refuse a stray date."""
        self.keep_days(self.export.covers)
        starts = self.frame.start
        times = [starts.min(), starts.max(), *filter(isfinite, self.export.covers)]
        if max(times) - min(times) > limits.EXPORT_YEARS * 366 * DAY_S:
            distances = (starts - starts.median()).abs()
            self.refuse(
                distances == distances.max(),
                f"the dates run from {day_of(min(times))} to {day_of(max(times))}, but the limit "
                f"is {limits.EXPORT_YEARS} years. Correct this date, or give the export's first "
                f"and last days as 'from' and 'until' under '{self.export.kind}'",
            )

    def keep_days(self, times: TimeRange, also: Which | bool = False) -> None:
        """Leave out the rows that start at other times, but for those that `also` marks."""
        starts = self.frame.start
        is_kept = starts.between(*times, inclusive="left") | also
        if not is_kept.any():
            raise ScenarioError(
                f"no {self.export.kind} lie wholly within the chosen days: their dates run from "
                f"{day_of(starts.min())} to {day_of(starts.max())}",
                Where(self.place),
            )
        self.leave_out("other_days", ~is_kept)

    def keep_claimed(self, stated: RecordsFile) -> dict[int, str]:
        """Add `pit`, a position in `stated.pits`. Return the names of the pits that claim rows."""
        pits = [stated.pits.index(pit) if pit else -1 for pit in stated.claimants(self.names)]
        self.frame["pit"] = np.array(pits, np.int32)[self.frame.name]
        is_unclaimed = self.frame.pit < 0
        tables = [self.names[at] for at in np.unique(self.frame.name[is_unclaimed])]
        self.leave_out("unclaimed", is_unclaimed, tables)
        return {at: stated.pits[at].name for at in sorted(set(pits) - {-1})}

    def repeats(self, columns: Sequence[str]) -> pd.Series:
        """Return whether each row has the same values as an earlier one, in any such columns."""
        return self.frame.duplicated([column for column in columns if column in self.frame])

    def cover(self, covered: CoveredHours) -> None:
        """Note hours that the export covers, and the holes in them."""
        self._hours = np.union1d(self._hours, covered.hours)
        days = [str(day_of(day * DAY_S)) for day in np.unique(covered.missing // 24)]
        self.count("missing_hours", len(covered.missing), days)
        empty, hours = np.unique(covered.empty // 24, return_counts=True)
        days = [str(day_of(day * DAY_S)) for day in empty[hours == 24]]
        self.count("empty_days", len(days), days)

    def summary(self) -> ExportSummary:
        has_days = self.has_dates and len(self._hours)
        # The days are those that `from` and `until` would choose, so they are gaming days.
        starts = self._hours * HOUR_S - (self.export.day_starts_s or 0) // HOUR_S * HOUR_S
        return ExportSummary(
            kind=self.export.kind,
            file=self.place,
            rows_read=self._read,
            rows_used=int(self.frame.rows.sum()),
            flaws=tuple(self._flaws.values()),
            first_day=day_of(starts[0]) if has_days else None,
            last_day=day_of(starts[-1]) if has_days else None,
            days=len(self._hours) / 24,
        )
