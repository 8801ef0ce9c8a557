"""`casino solve`: the value of a key at which a measure meets a target."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING

from casino.analysis.periods import common_period
from casino.answers.answer import Answer, Interval, Parts, not_in_json
from casino.answers.screen import Need, Topic
from casino.answers.solve_findings import Finding, SolvedCase
from casino.batch.watcher import Watcher
from casino.options import SolveOptions
from casino.solving.request import Solving, solve
from casino.store.outputs import PICTURE_ENDINGS, require_ending, writing_outputs
from casino.wording.keywords import mention

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PANELS = 24


class SolveAnswer(Answer):
    """Values of the key are in `unit`. The measure is in its units of `summary()` or `queues()`."""

    name: str
    seed: int
    seed_text: str  # JavaScript rounds a number of 20 digits
    path: str
    unit: str
    whole: bool
    measure: str
    target: float
    answer: Interval | None  # unless there are several, or none
    answers: list[SolvedCase]
    replications: int  # that were played in all
    solving: Solving = not_in_json()
    work: str = not_in_json()

    def topics(self) -> list[Topic]:
        solving, answers, scans = self.solving, [], Parts()
        findings = [Finding(solving, each) for each in solving.searched]
        for finding in findings:
            lines = list(finding.lines(with_ends=len(findings) == 1))
            if len(findings) > 1:
                lines = [f"{finding.title}:", *(f"  {line}" for line in lines)]
                scans.append(f"{finding.title}:")
            answers.append(["\n".join(lines)])
            scans.append(finding.scan_table())
        notes = list(findings[0].reading())
        if any(c.is_limited and not f.reached_aim(c) for f in findings for c in f.crossings):
            notes.append(
                "Caution: the limit on work was reached before the interval was within 1% of the "
                f"range.\nFor a narrower one, raise {mention('work')} from {self.work}."
            )
        period = common_period(solving.scenario.cases)
        amounts = (
            f" Amounts are {period.each}." if solving.target.yardstick.unit == "dollars" else ""
        )
        about = (
            f"{self.name}: {self.replications:,} replications in all, seed {self.seed}.\n"
            f"Ranges in brackets are 95% intervals.{amounts}"
        )
        return [
            Topic.listing("cases", Need.ANSWER, *answers),
            Topic.of("", Need.ANSWER, "\n".join(notes)),
            Topic.of("the measure across the range", Need.FULL, *scans),
            Topic.of("", Need.ANSWER, about),
        ]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        """Yield a row for each value found, and one of NaN for each case that has none."""
        for solved in self.answers:
            about = {"case": solved["cases"][-1], **solved["assumed"], "verdict": solved["verdict"]}
            found = [(each["value"], each["low"], each["high"]) for each in solved["crossings"]]
            for figures in found or [(None, None, None)]:
                value, low, high = (nan if each is None else each for each in figures)
                yield about | {"answer": value, "answer_low": low, "answer_high": high}


def answer(question: SolveOptions, watcher: Watcher) -> SolveAnswer:
    require_ending(question.plot, "a plot", PICTURE_ENDINGS)
    with writing_outputs([question.plot], question.overwrite, [question.scenario]) as outputs:
        solving = solve(question, watcher)
        solved = [Finding(solving, each).solved() for each in solving.searched]
        found = SolveAnswer(
            name=solving.scenario.name,
            seed=solving.scenario.seed,
            seed_text=str(solving.scenario.seed),
            path=solving.key_range.path,
            unit=solving.key_range.notation.unit,
            whole=solving.key_range.is_whole,
            measure=solving.target.name,
            target=solving.target.value,
            answer=solved[0]["answer"] if len(solved) == 1 else None,
            answers=solved,
            replications=sum(each.response.played for each in solving.searched),
            solving=solving,
            work=question.work,
        )
        if question.plot:
            with outputs.draft(question.plot) as draft:
                _draw(found, draft)
    if question.plot:
        watcher.note(f"wrote the plot to {question.plot}")
    return found


def _draw(found: SolveAnswer, path: Path) -> None:
    """Draw each scan with its intervals, the target, and the interval of each answer."""
    from matplotlib.ticker import PercentFormatter

    from casino.figures import charts
    from casino.figures.plots import INK, colour

    unit = found.solving.target.yardstick.unit

    def draw(solved: SolvedCase, axes: Axes) -> None:
        x = [each["value"] for each in solved["scan"]]
        figures = (
            [each["measure"][k] for each in solved["scan"]] for k in ("value", "low", "high")
        )
        value, low, high = ([nan if y is None else y for y in each] for each in figures)
        axes.fill_between(x, low, high, color=colour(0), alpha=0.2, linewidth=0)
        axes.plot(x, value, "o-", color=colour(0), markersize=3, label="0")
        axes.axhline(found.target, color=INK, linewidth=0.8, linestyle="--", label="1")
        answers = [each["value"] or 0 for each in solved["crossings"]]
        axes.plot(answers, [found.target] * len(answers), "D", color=colour(5), label="2")
        for each in solved["crossings"]:
            start = x[0] if each["low"] is None else each["low"]
            end = x[-1] if each["high"] is None else each["high"]
            axes.axvspan(start, end, color=colour(5), alpha=0.3, linewidth=0)
        for axis, own in ((axes.xaxis, found.unit), (axes.yaxis, unit)):
            if own == "share":
                axis.set_major_formatter(PercentFormatter(1))

    def labelled(name: str, unit: str) -> str:
        return name if unit in ("share", "number", "ms") else f"{name} ({unit})"

    panels = [
        charts.Panel(
            Finding(found.solving, searched).title,
            labelled(found.path, found.unit),
            labelled(found.measure, unit),
            partial(draw, solved),
            ["Scan", "Target", "Answer"],
        )
        for solved, searched in zip(found.answers, found.solving.searched, strict=True)
    ]
    charts.save(charts.Chart(found.name, panels[:MOST_PANELS]), path)
