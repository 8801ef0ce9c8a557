"""A stored run, for pandas users."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import pandas as pd

from casino.analysis.groups import group_figures
from casino.analysis.own_measure import OwnMeasure
from casino.analysis.pits import pit_figures
from casino.analysis.queues import queues
from casino.analysis.rounds import Day
from casino.answers.answer import as_html, as_text
from casino.answers.compare import answer as comparison
from casino.answers.compare import case_number
from casino.answers.frames import frame_of
from casino.answers.own_measure import measure_frame
from casino.answers.summary.forms import RunSummary
from casino.core.errors import ScenarioError
from casino.options import as_list
from casino.reading import values
from casino.reading.tree import option
from casino.store.filters import ColumnFilters
from casino.store.frames import read_batches

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Columns = Sequence[str] | None
Duration = str | None


def _ms(warm_up: Duration) -> int:
    return option("warm_up", warm_up, values.duration) or 0


class Results:
    """A stored run, as `casino.run` and `casino.load` return it.

    The tables come as stored, in cents and milliseconds. Each takes filters such as `case=0`
    or `player=[3, 4]`, which are applied while reading. Everything else is in dollars, with the
    ends of its 95% interval in the columns `_low` and `_high`. A `warm_up` such as "1h" leaves out
    that much of the start of each replication. A frame that has cases ends with a column for each
    path that they vary, and with their `name` if they have one.
    """

    def __init__(self, _facts: RunSummary) -> None:
        self._facts, self._run = _facts, _facts.run

    @property
    def path(self) -> Path:
        return self._run.path

    @property
    def seed(self) -> int:
        return int(self._run.manifest.stored_scenario["seed"])

    def _table(
        self, table: str, columns: Columns, warm_up: Duration, filters: ColumnFilters
    ) -> pd.DataFrame:
        return read_batches(self._run, table, columns, _ms(warm_up), filters).read_pandas()

    def wagers(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Unpack[ColumnFilters]
    ) -> pd.DataFrame:
        """Return a row for each settled bet of the logged replications."""
        return self._table("wagers", columns, warm_up, filters)

    def events(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Unpack[ColumnFilters]
    ) -> pd.DataFrame:
        """Return a row for each move on the floor in the logged replications."""
        return self._table("events", columns, warm_up, filters)

    def rounds(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Unpack[ColumnFilters]
    ) -> pd.DataFrame:
        """Return a row for each logged round of a game whose bets can last, such as craps."""
        return self._table("rounds", columns, warm_up, filters)

    def layouts(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Unpack[ColumnFilters]
    ) -> pd.DataFrame:
        """Return a row for each logged bet put down or taken down in such a game."""
        return self._table("layouts", columns, warm_up, filters)

    def players(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Unpack[ColumnFilters]
    ) -> pd.DataFrame:
        """Return a row for each visit. `net_cents` is what the player won."""
        return self._table("players", columns, warm_up, filters)

    def hours(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Unpack[ColumnFilters]
    ) -> pd.DataFrame:
        """Return a row for each table and hour, with its pit, weekday and clock."""
        return self._table("hours", columns, warm_up, filters)

    def records(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Unpack[ColumnFilters]
    ) -> pd.DataFrame:
        """Return a row for each value that your own code recorded."""
        return self._table("records", columns, warm_up, filters)

    def runs(self, *, columns: Columns = None, **filters: Unpack[ColumnFilters]) -> pd.DataFrame:
        """Return a row for each replication."""
        return self._table("runs", columns, None, filters)

    def batches(
        self, name: str = "wagers", /, *, columns: Columns = None, **filters: Unpack[ColumnFilters]
    ) -> Iterator[pd.DataFrame]:
        """Yield a table in pieces, in order, for a log that is too large to hold."""
        return (piece.to_pandas() for piece in read_batches(self._run, name, columns, 0, filters))

    def _by_case(self, figures: Callable[[int], Mapping[str, Any]], level: str) -> pd.DataFrame:
        cases = self._run.replications
        rows = {(case, name): row for case in cases for name, row in figures(case).items()}
        return frame_of(self._run.scenario, rows, level)

    def _day(self, case: int | None, replication: int | None) -> Day:
        case = self._run.shards[0].case if case is None else case
        if replication is None:
            self._run.require(case)
            replication = self._run.held(case)[0]
        return Day(self._run, case, replication)

    def balances(
        self, group: str, case: int | None = None, replication: int | None = None
    ) -> pd.DataFrame:
        """Return dollars by round and player, by default for the first logged replication."""
        day = self._day(case, replication)
        players, cents = day.balances(day.group(group))
        return pd.DataFrame(cents / 100, columns=players).rename_axis(
            index="round", columns="player"
        )

    def house_earnings(self, case: int | None = None, replication: int | None = None) -> pd.Series:
        """Return the house's cumulative win in dollars, once every player has had each round."""
        cents = self._day(case, replication).house_earnings()
        return pd.Series(cents / 100, name="house_earnings").rename_axis("round")

    def summary(self) -> pd.DataFrame:
        """Return each case's means a replication, its risks, and its reserves.

        A figure or an end that cannot be trusted is NaN, and `cautions` says why.
        """
        return self._facts.to_frame()

    def mean_earnings(self, case: int = 0) -> pd.Series:
        """Return the house's mean cumulative win in dollars by round, if it is calculated."""
        self._run.require(case)
        if (cents := self._facts.cases[case].summary.mean_earnings) is None:
            raise ScenarioError(f"the mean of case {case} is not calculated; see summary()")
        return pd.Series(cents / 100, name="mean_earnings").rename_axis("round")

    def tables(self, *, warm_up: Duration = None) -> pd.DataFrame:
        """Return occupancy, hold, win per unit per day and other means, by case and pit."""
        return self._by_case(lambda case: pit_figures(self._run, case, _ms(warm_up)), "table")

    def groups(self) -> pd.DataFrame:
        """Return the visits a replication and how a visit goes, by case and group of guests."""
        return self._by_case(lambda case: group_figures(self._run, case), "group")

    def queues(self, *, warm_up: Duration = None) -> pd.DataFrame:
        """Return each case's waits, and its shares of visits turned away, priced out or queued.

        `found_full` and `found_closed` add up to `turned_away`, in a run that tells them apart.
        """
        rows = {}
        for case in self._run.replications:
            figures = vars(queues(self._run, case, _ms(warm_up)))
            rows[case] = {name: each for name, each in figures.items() if each is not None}
        return frame_of(self._run.scenario, rows)

    def compare(
        self,
        base: int | str = 0,
        *,
        measure: OwnMeasure | None = None,
        grows_with: str | Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """Return each case less the base, given by number or name, as `casino compare` does.

        A `measure` takes one replication's `players()` and returns a number. Each case then has
        one row, with the mean of that number and its difference from the base. They have no
        interval if a column that the measure `grows_with`, by default any, rests on rare outcomes.
        """
        if measure is not None:
            columns = None if grows_with is None else as_list(grows_with)
            return measure_frame(self._run, measure, case_number(self._run.scenario, base), columns)
        if grows_with is not None:
            raise ScenarioError("grows_with describes a measure, so give measure= too")
        return comparison(self._facts, base).to_frame()

    def report(self, *, overwrite: bool = False) -> Path:
        """Write report.html and its figures, and return the page's path."""
        from casino.report.page import write_report

        return write_report(self._facts, overwrite)

    def _plot(self, name: str, needs: str) -> Figure:
        from casino.figures import charts
        from casino.report import png
        from casino.report.chapters import course, money

        make = {
            "customers_pov": course.customers,
            "house_earnings": course.house_earnings,
            "daily_results": money.daily_results,
        }[name]
        cases = (self._facts.cases[summary.case.number] for summary in self._facts.shown)
        chapters = [(facts, chapter) for facts in cases if (chapter := make(facts))]
        drawn = png.charts_of((facts, each) for facts, own in chapters for each in own.pictures)
        if name not in drawn:
            raise ScenarioError(f"this figure needs {needs}")
        return charts.draw(drawn[name])

    def plot_customers(self) -> Figure:
        """Draw "Customers POV": each group's money by round, a panel for each case."""
        return self._plot("customers_pov", "a logged replication without arrivals")

    def plot_house_earnings(self) -> Figure:
        """Draw the house's cumulative win, a panel for each case."""
        return self._plot("house_earnings", "a logged replication")

    def plot_daily_results(self) -> Figure:
        """Draw the spread of the house's win over the replications, a panel for each case."""
        return self._plot("daily_results", "ten replications or more")

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return as_text(self._facts.notebook_parts())

    def _repr_html_(self) -> str:
        return as_html(self._facts.notebook_parts())
