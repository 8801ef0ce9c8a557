"""`casino staff`: how many tables to open in each hour."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import isnan, nan

from casino.analysis.estimates import Estimate
from casino.analysis.periods import Period, period_of
from casino.answers.answer import Answer, Interval, Parts, not_in_json, plain
from casino.answers.frames import as_columns
from casino.answers.phrases import amount, ranged, share
from casino.answers.roster_files import ENDINGS, RosterGrid, write_roster
from casino.batch.watcher import Watcher
from casino.options import StaffOptions
from casino.staffing.roster import RosterFigures, RosterHour, Staffing, find_roster
from casino.store.outputs import require_ending, writing_outputs
from casino.wording.amounts import counted, dollars, duration, percent
from casino.wording.text_table import TextTable

MOST_HOURS_NAMED = 5


class StaffAnswer(Answer, Staffing[Interval]):
    """A roster, and how it did on fresh draws. Its keys are the fields of `Staffing`."""

    period: Period = not_in_json()
    grid: RosterGrid = not_in_json()

    def text_parts(self) -> Parts:
        pits = [
            [name, _pit_share(pit["as_given"]), _pit_share(pit["with_roster"])]
            for name, pit in self.turned_away.items()
        ]
        cautions = [f"Caution: {caution}" for caution in self.cautions]
        return [
            f"{self.name}: a roster for {', '.join(self.roster)}, seed {self.seed}",
            *(self._grid_text(pit) for pit in self.roster),
            self._figures_table(),
            TextTable(["Turned away at", "As given", "With the roster"], pits),
            "\n".join([self._gain_in_words(), *self._verdict(), *cautions]),
            f"Each trial of the search played {self.period.counted(self.search_replications)}. The "
            f"figures are from {self.replications:,} others, the same for both columns. Expected "
            "profit is the profit with its luck taken out. Ranges in brackets are 95% intervals.",
        ]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        """Yield a row for each pit and hour."""
        for hour in self.hours:
            count, turned_away = self.roster[hour["table"]][hour["time"]], hour["turned_away"]
            row = {"table": hour["table"], "time": hour["time"], "count": count}
            yield as_columns(row | {"turned_away": _estimate(turned_away)})

    def _grid_text(self, pit: str) -> str:
        grid, counts = self.grid, self.roster[pit]
        width = max(2, len(str(max(counts.values()))))
        lines = [f"{pit}: tables open in each hour from {grid.clocks[0]}"]
        lines.append("    " + " ".join(clock[:2].rjust(width) for clock in grid.clocks))
        for day, times in zip(grid.days, grid.times, strict=True):
            cells = (f"{counts[time]:>{width}}{grid.mark(pit, time):1}" for time in times)
            lines.append(f"{day:<4}{''.join(cells)}".rstrip())
        return "\n".join(lines)

    def _figures_table(self) -> TextTable:
        def column(figures: RosterFigures[Interval]) -> dict[str, str]:
            away = figures["turned_away"]
            is_gain = figures is self.gain
            return {
                "Expected profit": _ranged(figures["expected_profit_cents"], dollars),
                "Profit": _ranged(figures["profit_cents"], dollars),
                "Table-hours": _ranged(figures["table_hours"], amount),
                "Visits turned away": _ranged(away, percent) if is_gain else _pit_share(away),
                "Mean wait": _ranged(figures["mean_wait_ms"], _signed_duration),
            }

        columns = [column(figures) for figures in (self.as_given, self.with_roster, self.gain)]
        rows = [[name, *(each[name] for each in columns)] for name in columns[0]]
        headers = [f"Mean {self.period.each}", "As given", "With the roster", "Difference"]
        return TextTable(headers, rows)

    def _gain_in_words(self) -> str:
        gain = _estimate(self.gain["expected_profit_cents"])
        figure = f"{ranged(gain)} {self.period.each}"
        if isnan(gain.value):
            return "These draws cannot tell what the roster does to the expected profit."
        if not gain.has_interval:
            return f"On these draws, the roster changed the expected profit by {figure}."
        if gain.low > 0:
            return f"The roster raises the expected profit: {figure}."
        verb = "lowers" if gain.high < 0 else "does not clearly change"
        return f"The roster {verb} the expected profit: {figure}."

    def _verdict(self) -> Iterator[str]:
        limit = f"{100 * self.max_turnaway:g}%"
        if hours := self.out_of_reach:
            yield (
                f"No roster can meet the limit of {limit}. In {counted(len(hours), 'hour')}, "
                f"marked !, too many are turned away with every table open: {_named(hours)}. "
                "Raise that pit's count, seats or opening hours, or the limit."
            )
        if hours := self.over_limit:
            yield (
                f"On the fresh draws, the roster was clearly over the limit of {limit} in "
                f"{counted(len(hours), 'hour')}, marked !: {_named(hours)}. Add a table there, or "
                "search with more --replications."
            )
        if self.meets_limit:
            line = f"On the fresh draws, no hour was clearly over the limit of {limit}."
            shares = [hour["turned_away"]["value"] or 0 for hour in self.hours]
            if above := sum(each > self.max_turnaway for each in shares):
                line += f" In {above:,} of {len(shares):,} it was over"
                line += " by a margin that luck could give."
            yield line


def answer(question: StaffOptions, watcher: Watcher) -> StaffAnswer:
    out = question.out
    require_ending(out, "a roster", ENDINGS)
    with writing_outputs([out], question.overwrite, [question.scenario]) as outputs:
        scenario, staffing = find_roster(question, watcher)
        (case,) = scenario.cases
        grid = RosterGrid(staffing, case.opening)
        found = StaffAnswer(**plain(staffing), period=period_of(case), grid=grid)
        if out:
            with outputs.draft(out) as draft:
                write_roster(found, scenario, draft)
    if out:
        watcher.note(f"wrote the roster to {out}")
    return found


def _estimate(interval: Interval) -> Estimate:
    figures = interval["value"], interval["low"], interval["high"]
    return Estimate(*(nan if each is None else each for each in figures))


def _ranged(interval: Interval, show: Callable[[float], str]) -> str:
    return ranged(_estimate(interval), show)


def _signed_duration(ms: float) -> str:
    return f"-{duration(-ms)}" if ms < 0 else duration(abs(ms))


def _pit_share(interval: Interval) -> str:
    if interval["value"] is None:
        return "nobody came"
    seen = _estimate(interval).without_bound()
    return ranged(seen, percent) if seen.value else "none seen"


def _named(hours: list[RosterHour[Interval]]) -> str:
    worst = sorted(hours, key=lambda hour: -(hour["turned_away"]["value"] or 0))[:MOST_HOURS_NAMED]
    texts = [f"{h['table']} at {h['time']}, {_ranged(h['turned_away'], share)}" for h in worst]
    return "; ".join(texts if len(worst) == len(hours) else [*texts, "..."])
