"""`casino check`: what was read, so that a misread file is seen at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from math import nan
from typing import Any, TypedDict

from casino.answers import check_rows
from casino.answers.answer import Answer, not_in_json
from casino.answers.check_rows import Row, merged
from casino.answers.screen import Need, Topic
from casino.batch.forecast import forecast, size_warnings
from casino.batch.shards import plan_job, why_not_compiled
from casino.batch.watcher import Watcher
from casino.options import ScenarioOptions
from casino.scenario.loading import given_settings, load_scenario
from casino.scenario.model import CaseIdentity
from casino.scenario.workload import workload
from casino.store.derived import swept_values
from casino.wording import roughly
from casino.wording.amounts import counted, dollars, one_in, percent, short_fraction
from casino.wording.text_table import NOTE, TextTable

MOST_PEAKS = MOST_STEPS = 3  # shown in a table


class CaseSize(CaseIdentity):
    estimated_wagers: int  # in one replication


class JobSize(TypedDict):
    wagers: int
    logged_wagers: int
    log_bytes: int
    total_bytes: int
    seconds: float
    workers: int


class CheckAnswer(Answer):
    """What was read from a scenario. A row that several cases share is listed once."""

    name: str
    cases: int
    replications: int
    groups: list[check_rows.GroupRow]
    reels: list[check_rows.ReelsRow]
    schedules: list[check_rows.ScheduleRow]
    jackpots: list[check_rows.JackpotRow]
    bets: list[check_rows.BetRow]
    layouts: list[check_rows.LayoutRow]
    by_case: list[CaseSize]
    estimate: JobSize
    warnings: list[str]
    labels: list[str] = not_in_json()
    swept: dict[str, list[Any]] = not_in_json()  # each path's value in each case

    def topics(self) -> list[Topic]:
        size = f"{counted(self.cases, 'case')}, {counted(self.replications, 'replication')}"
        cases = [
            [str(case["case"]), label, roughly.count(case["estimated_wagers"])]
            for case, label in zip(self.by_case, self.labels, strict=True)
        ]
        sweep = TextTable(["Case", "Settings", "Wagers a replication (estimate)"], cases, labels=2)
        job = self.estimate
        tables = {
            "cases": sweep if self.cases > 1 else "",
            "groups": self._table(self.groups, _group_cells, labels=1),
            "reels": self._table(self.reels, _reel_cells, labels=3),
            "schedules": self._table(self.schedules, _schedule_cells, labels=3),
            "jackpots": self._table(self.jackpots, _jackpot_cells, labels=3),
            "bets": self._table(self.bets, _bet_cells, labels=4),
            "layouts": self._table(self.layouts, _layout_cells, labels=2),
        }
        verdict = (
            f"{self.name} is valid: {size}.\n"
            f"Estimate: {roughly.count(job['wagers'])} wagers in all, a log of "
            f"{roughly.size(job['log_bytes'])} in a run folder of "
            f"{roughly.size(job['total_bytes'])}, and {roughly.time(job['seconds'])} of play on "
            f"{counted(job['workers'], 'core')}."
        )
        return [
            Topic.of("", Need.ANSWER, verdict),
            *(Topic.listing(name, Need.SUPPORT, [table]) for name, table in tables.items()),
        ]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        """Yield a row for each case and bet."""
        for case in range(self.cases):
            swept = {path: values[case] for path, values in self.swept.items()}
            for bet in self.bets:
                if case in bet["cases"]:
                    edge = nan if bet["edge"] is None else float(Fraction(bet["edge"]))
                    row = {key: value for key, value in bet.items() if key != "cases"}
                    yield {"case": case, **row, "edge": edge, **swept}

    def _table(
        self, rows: Sequence[Row], cells_of: Callable[[Row], dict[str, str]], labels: int
    ) -> TextTable | str:
        """Return a table of the rows, with a column of cases only if the cases differ."""
        lines = [cells_of(row) for row in rows]
        if any(len(row["cases"]) < self.cases for row in rows):
            for at, row in enumerate(rows):
                cases = "all" if len(row["cases"]) == self.cases else _listed(row["cases"])
                lines[at] = {"Cases": cases, **lines[at]}
            labels += 1
        return TextTable.of(lines, labels).without_columns_of("") if lines else ""


def answer(question: ScenarioOptions, watcher: Watcher) -> CheckAnswer:
    scenario = load_scenario(question.scenario, given_settings(question.set), question.allow_python)
    job = forecast(scenario, *plan_job(scenario, 1, "auto", None))  # as `casino run` would play it
    warnings = [*scenario.warnings, *size_warnings(scenario, job, "auto")]
    for warning in warnings:
        watcher.warn(warning)
    if reason := why_not_compiled(scenario):
        watcher.note(
            f"{reason}. It was loaded but not tried, and the estimate leaves out what it does"
        )
    return CheckAnswer(
        name=scenario.name,
        cases=len(scenario.cases),
        replications=scenario.replications,
        groups=merged(scenario, check_rows.groups),
        reels=merged(scenario, check_rows.reels),
        schedules=merged(scenario, check_rows.schedules),
        jackpots=merged(scenario, check_rows.jackpots),
        bets=merged(scenario, check_rows.bets),
        layouts=merged(scenario, check_rows.layouts),
        by_case=[
            {**case.identity, "estimated_wagers": round(workload(case).wagers)}
            for case in scenario.cases
        ],
        estimate=JobSize(
            wagers=round(job.wagers),
            logged_wagers=round(job.logged_wagers),
            log_bytes=round(job.log_bytes),
            total_bytes=round(job.total_bytes),
            seconds=round(job.seconds, 2),
            workers=job.workers,
        ),
        warnings=warnings,
        labels=[case.label for case in scenario.cases],
        swept=swept_values(scenario),
    )


def _listed(numbers: list[int]) -> str:
    """Return a text such as `0-3, 8`. A long list is cut short, and is whole in the JSON."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    texts = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(texts if len(texts) <= 8 else [*texts[:6], "...", texts[-1]])


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def _group_cells(row: check_rows.GroupRow) -> dict[str, str]:
    rate, times = row["peak_per_hour"], row["peak_times"]
    return {
        "Group": row["group"],
        "At the start": f"{row['at_start']:,}",
        "Expected arrivals": _figure(row["expected_arrivals"]),
        "Peak rate": f"{_figure(rate)}/h" if rate else "",
        "Peak time": ", ".join(times if len(times) <= MOST_PEAKS else [*times[:MOST_PEAKS], "..."]),
    }


def _reel_cells(row: check_rows.ReelsRow) -> dict[str, str]:
    stops = ", ".join(map(str, row["stops"]))
    return {"Game": row["game"], "Strips": row["strips"], "Stops on each reel": stops}


def _schedule_cells(row: check_rows.ScheduleRow) -> dict[str, str]:
    def shown(value: float) -> str:
        return f"{value:,}" if row["key"] == "count" else dollars(100 * value)

    steps, values = list(row["schedule"].items()), row["schedule"].values()
    text = ", ".join(f"{time} {shown(value)}" for time, value in steps[:MOST_STEPS])
    if len(steps) > MOST_STEPS:
        text += f", ... ({len(steps)} steps, from {shown(min(values))} to {shown(max(values))})"
    return {"Table": row["table"], "Key": row["key"], "Schedule": text}


def _jackpot_cells(row: check_rows.JackpotRow) -> dict[str, str]:
    if limit := row["must_hit_by_cents"]:
        chance = f"must hit by {dollars(limit)}"
    else:
        chance = one_in(Fraction(row["chance"] or 0))
    return {
        "Jackpot": row["jackpot"],
        "Table": row["table"],
        "Bet": row["bet"],
        "Chance": chance,
        "Seed": dollars(row["seed_cents"]),
        "Contribution": percent(Fraction(row["contribution"])),
    }


def _bet_cells(row: check_rows.BetRow) -> dict[str, str]:
    cells = {"Group": row["group"], "Table": row["table"], "Game": row["game"], "Bet": row["bet"]}
    edge = exactly = ""
    if row["edge"] is not None:
        edge = percent(Fraction(row["edge"]), 3)
        if "simulated" not in row["holds"] and "approximate" not in row["holds"]:
            exactly = short_fraction(Fraction(row["edge"]))
    return cells | {"House edge": edge, "exactly": exactly, NOTE: row["holds"]}


def _layout_cells(row: check_rows.LayoutRow) -> dict[str, str]:
    sign = "-" if row["loss_per_round"] < 0 else ""
    return {
        "Group": row["group"],
        "Table": row["table"],
        "Players": str(row["seats_taken"] or ""),
        "Rounds an hour": _figure(row["rounds_per_hour"]),
        "Expected loss a round": f"{sign}${abs(row['loss_per_round']):,.4f}",
        "an hour": dollars(100 * row["loss_per_hour"]),
        NOTE: row["holds"],
    }
