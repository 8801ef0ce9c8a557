"""A stored run, for pandas users."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from casino.analysis.labels import LabelMakers, hour_labels, sweep_labels, with_labels
from casino.analysis.rounds import Day
from casino.answers.answer import as_html, as_text
from casino.answers.compare import answer as comparison
from casino.answers.summary.forms import RunSummary
from casino.core.errors import ScenarioError, quote, suggest
from casino.reading import values
from casino.reading.tree import option
from casino.store.frames import Wanted, read_batches

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Columns = Sequence[str] | None
Duration = str | None


def _ms(warm_up: Duration) -> int:
    return option("warm_up", warm_up, values.duration) or 0


class Results:
    """From `casino.run` or `casino.load`.

    The tables come as stored, in cents and milliseconds. Each takes filters such as `case=0`
    or `player=[3, 4]`, which are applied while reading. Everything else is in dollars, with the
    ends of its 95% interval in the columns `_low` and `_high`. A `warm_up` such as "1h" leaves out
    that much of the start of each replication.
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
        self, table: str, columns: Columns, warm_up: Duration, filters: dict[str, Wanted]
    ) -> pd.DataFrame:
        return read_batches(self._run, table, columns, _ms(warm_up), filters).read_pandas()

    def _labelled(
        self,
        table: str,
        labels: LabelMakers,
        columns: Columns,
        warm_up: Duration,
        filters: dict[str, Wanted],
    ) -> pd.DataFrame:
        columns = [columns] if isinstance(columns, str) else columns
        shown = [*self._run.schema(table).names, *labels] if columns is None else list(columns)
        wanted = {name: value for name in labels if (value := filters.pop(name, None)) is not None}
        labels = {name: each for name, each in labels.items() if name in (*shown, *wanted)}
        sources = ["case", *shown, *(name for names, _ in labels.values() for name in names)]
        read = [name for name in dict.fromkeys(sources) if name not in labels]
        frame = with_labels(self._table(table, read, warm_up, filters), self._run.scenario, labels)
        for name, allowed in wanted.items():
            known = set(frame[name])
            for value in (each for each in np.ravel(allowed).tolist() if each not in known):
                hint = suggest(str(value), sorted(map(str, known)))
                raise ScenarioError(f"no row has the {name} {quote(str(value))}; {hint}")
            frame = frame[frame[name].isin(np.ravel(allowed))].reset_index(drop=True)
        return frame[shown]

    def wagers(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Wanted
    ) -> pd.DataFrame:
        """A row for each settled bet of the logged replications."""
        return self._table("wagers", columns, warm_up, filters)

    def events(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Wanted
    ) -> pd.DataFrame:
        """A row for each move on the floor in the logged replications."""
        return self._table("events", columns, warm_up, filters)

    def rounds(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Wanted
    ) -> pd.DataFrame:
        """A row for each logged round of a game whose bets can last, such as each roll at craps."""
        return self._table("rounds", columns, warm_up, filters)

    def layouts(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Wanted
    ) -> pd.DataFrame:
        """A row for each bet put down or taken down in those games."""
        return self._table("layouts", columns, warm_up, filters)

    def players(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Wanted
    ) -> pd.DataFrame:
        """A row for each visit."""
        return self._table("players", columns, warm_up, filters)

    def hours(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Wanted
    ) -> pd.DataFrame:
        """A row for each table and hour of each replication, with its pit, weekday and clock."""
        return self._labelled("hours", hour_labels(self._run.scenario), columns, warm_up, filters)

    def runs(self, *, columns: Columns = None, **filters: Wanted) -> pd.DataFrame:
        """A row for each replication, with a column for each path of the sweep."""
        return self._labelled("runs", sweep_labels(self._run.scenario), columns, None, filters)

    def records(
        self, *, columns: Columns = None, warm_up: Duration = None, **filters: Wanted
    ) -> pd.DataFrame:
        """A row for each value that a process of your own recorded, in any replication."""
        return self._table("records", columns, warm_up, filters)

    def batches(
        self, name: str = "wagers", /, *, columns: Columns = None, **filters: Wanted
    ) -> Iterator[pd.DataFrame]:
        """A table in pieces, in order, for a log that is too large to hold."""
        return (piece.to_pandas() for piece in read_batches(self._run, name, columns, 0, filters))

    def _day(self, case: int | None, replication: int | None) -> Day:
        case = self._run.shards[0].case if case is None else case
        if replication is None:
            self._run.require(case)
            replication = self._run.held(case)[0]
        return Day(self._run, case, replication)

    def balances(
        self, group: str, case: int | None = None, replication: int | None = None
    ) -> pd.DataFrame:
        """Dollars by round and player. The default is case 0, replication 0, or a replay's own."""
        day = self._day(case, replication)
        players, cents = day.balances(day.group(group))
        return pd.DataFrame(cents / 100, columns=pd.Index(players, name="player")).rename_axis(
            "round"
        )

    def house_earnings(self, case: int | None = None, replication: int | None = None) -> pd.Series:
        """The house's cumulative win in dollars, once every player has had each round."""
        cents = self._day(case, replication).house_earnings()
        return pd.Series(cents / 100, name="house_earnings").rename_axis("round")

    def summary(self) -> pd.DataFrame:
        """By case: means a replication, risks, and the reserves for 99% and 99.9% of them.

        A figure or an end that cannot be trusted is NaN, and `cautions` says why.
        """
        return self._facts.to_frame()

    def mean_earnings(self, case: int = 0) -> pd.Series:
        """The house's mean cumulative win in dollars by round, where the mean is calculated."""
        self._run.require(case)
        if (cents := self._facts.of(case).summary.mean_earnings) is None:
            raise ScenarioError(f"the mean of case {case} is not calculated; see summary()")
        return pd.Series(cents / 100, name="mean_earnings").rename_axis("round")

    def tables(self, *, warm_up: Duration = None) -> pd.DataFrame:
        """By case and kind of table: occupancy, hold, win per unit per day, and other means."""
        return self._facts.tables_frame(_ms(warm_up))

    def groups(self) -> pd.DataFrame:
        """By case and group of guests: their visits a replication, and how a visit goes."""
        return self._facts.groups_frame()

    def queues(self, *, warm_up: Duration = None) -> pd.DataFrame:
        """By case: the shares of visits turned away, priced out or kept waiting, and the waits.

        `found_full` and `found_closed` add up to `turned_away`, in a run that tells them apart.
        """
        return self._facts.queues_frame(_ms(warm_up))

    def compare(self, base: int = 0) -> pd.DataFrame:
        """Each case less the base case, as `casino compare` gives it."""
        return comparison(self._facts, base).to_frame()

    def report(self, *, overwrite: bool = False) -> Path:
        """Write report.html and its figures, and give the page's path."""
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
        cases = (self._facts.of(summary.case.number) for summary in self._facts.shown)
        chapters = [(facts, chapter) for facts in cases if (chapter := make(facts))]
        drawn = png.charts_of((facts, each) for facts, own in chapters for each in own.pictures)
        if name not in drawn:
            raise ScenarioError(f"this figure needs {needs}")
        return charts.draw(drawn[name])

    def plot_customers(self) -> Figure:
        """The figure "Customers POV": each group's money by round, a panel for each case."""
        return self._plot("customers_pov", "a logged replication without arrivals")

    def plot_house_earnings(self) -> Figure:
        """The house's cumulative win, a panel for each case."""
        return self._plot("house_earnings", "a logged replication")

    def plot_daily_results(self) -> Figure:
        """The spread of the house's win over the replications, a panel for each case."""
        return self._plot("daily_results", "ten replications or more")

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return as_text(self._facts.notebook_parts())

    def _repr_html_(self) -> str:
        return as_html(self._facts.notebook_parts())
