"""`casino backtest`: whether a scenario reproduces a casino's records."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import fmean
from typing import TYPE_CHECKING

from casino.answers.answer import Answer, Parts
from casino.answers.phrases import NOT_GIVEN, amount
from casino.answers.screen import Need, Topic
from casino.fitting.backtest import Backtest
from casino.fitting.paired_weeks import (
    MOST_LUCK,
    SHAPE_TOLERANCE,
    TOTAL_TOLERANCE,
    WEEKS_FOR_A_SWING,
    GapCheck,
)
from casino.fitting.verdict import CheckedFigure, confirmed_pits, results_of
from casino.reading.values import HOUR_MS
from casino.records.flaws import listed
from casino.wording.amounts import clock, counted, dollars, weekday
from casino.wording.keywords import mention
from casino.wording.text_table import TextTable

if TYPE_CHECKING:
    import pandas as pd

ALL_PITS = "All pits"
MEASURE_WORDS = {
    "sittings": "sittings",
    "seat_hours": "seat-hours",
    "table_hours": "table-hours",
    "rounds": "rounds",
    "handle_cents": "handle",
    "drop_cents": "drop",
    "win_cents": "win",
    "expected_cents": "expected win",
}
USUAL_MEASURES = ("sittings", "seat_hours", "handle_cents", "drop_cents", "win_cents")
MOST_MISSES, MOST_NAMES = 3, 4  # in the verdict
RULE = (
    f"A miss is a gap that is both beyond luck and over {TOTAL_TOLERANCE:.0%} in total, or "
    f"{SHAPE_TOLERANCE:.0%} by the hour; one miss fails the model. It passes if there is none, and "
    "play matches in the pits that have over three quarters of it."
)
GLOSS = (
    "Luck is the model's own, or the records' from week to week if that is more. It allows for the "
    "number of checks, and for the luck of the fitted days. "
    "A match is a gap within those limits, where luck alone would stay "
    f"within {MOST_LUCK} times as much. Anything else is unsure. A pit's play is its seat-hours, "
    "or a bank's rounds. The model's range holds 95 in 100 periods like that of the records."
)


class BacktestAnswer(Answer, Backtest):
    """The verdict on a scenario, and the figures behind it. Its keys are those of `Backtest`."""

    page: str | None

    def topics(self) -> list[Topic]:
        misses = list(self.misses())

        def verdict(faults: int) -> Parts:
            lines = [self.headline(), *self.faults[:faults], self.floor_in_words()]
            return ["\n".join(filter(None, [*lines, *misses[:MOST_MISSES]]))]

        def figures(count: int) -> Parts:
            return [figures_table(self.figures).only(self._weightiest(count)) if count else ""]

        about = f"Seed {self.seed}, {counted(self.replications, 'replication')}."
        if self.page:
            about += f" Page: {self.page}"
        return [
            Topic("faults", Need.ANSWER, len(self.faults), verdict),
            Topic.of("more misses", Need.FULL, "\n".join(misses[MOST_MISSES:])),
            Topic.of("", Need.ANSWER, self.days_in_words()),
            Topic("figures", Need.SUPPORT, len(self.figures), figures),
            Topic.of("", Need.ANSWER, self.swing_in_words()),
            Topic.of("a plain average's errors", Need.SUPPORT, self.average_in_words()),
            Topic.of(
                "what was not tested", Need.FULL, "\n".join(["Not tested:", *self.untested()])
            ),
            Topic.of("the records' flaws", Need.FULL, "\n".join(self.flaws)),
            Topic.of("swings and errors", Need.FULL, self.swing_table(), self.errors_table()),
            Topic.of("the rule", Need.DETAIL, RULE),
            Topic.of("terms", Need.FULL, GLOSS),
            Topic.of("", Need.ANSWER, about),
        ]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        """Yield a row for each pit and measure, with money in dollars."""
        errors = {(each["pit"], each["measure"]): each for each in self.errors}
        for figure in self["figures"]:
            unit = _unit(figure)
            row = _labels(figure) | {"days": figure["days"]}
            row |= {key: figure[key] / unit for key in ("records", "model", "low", "high")}
            for check in ("total", "shape"):
                row |= {f"{check}_{key}": value for key, value in (figure[check] or {}).items()}
            if swing := figure["swing"]:
                row |= {f"swing_{key}": swing[key] / unit for key in ("records", "model")}
            yield row | {**errors.get((figure["pit"], figure["measure"]), {}), **_labels(figure)}

    def hours(self) -> pd.DataFrame:
        """Return the means of each pit, measure and hour of the week, with money in dollars."""
        import pandas as pd

        rows = [
            _labels(figure)
            | {"hour": hour, "time": hour_name(hour)}
            | {key: means[hour] / _unit(figure) for key, means in figure["by_hour"].items()}
            for figure in self["figures"]
            if figure["by_hour"]
            for hour, recorded in enumerate(figure["by_hour"]["records"])
            if recorded is not None
        ]
        return pd.DataFrame(rows)

    def _weightiest(self, count: int) -> list[int]:
        """Return the places of so many figures: the whole floor's, then misses, then the rest."""

        def rank(at: int) -> tuple[bool, bool, bool, float]:
            figure = self.figures[at]
            is_sound = "miss" not in results_of(figure)
            return bool(figure["pit"]), is_sound, not figure["is_play"], -self._share(figure)

        return sorted(sorted(range(len(self.figures)), key=rank)[:count])

    def _share(self, figure: CheckedFigure) -> float:
        return self.shares[figure["pit"]] if figure["pit"] else 1

    def floor_in_words(self) -> str:
        """Return how far out the sums of several pits are, and how much of their play misses."""
        sums = [
            f"{figure['total']['gap']:+z.0%} in {MEASURE_WORDS[figure['measure']]}"
            for figure in self.figures
            if not figure["pit"] and figure["measure"] != "win_cents"  # which is mostly luck
            if figure["total"]["gap"] is not None
        ]
        sentences = [f"Over all pits, the model is out by {', '.join(sums)}."] if sums else []
        missed = {each["pit"] for each in self.figures if "miss" in results_of(each)}
        shares = [share for pit, share in self.shares.items() if pit in missed]
        if shares and len(self.shares) > 1:
            sentences.append(
                f"It misses at {len(shares)} of {len(self.shares)} pits, with {sum(shares):.0%} of "
                "the play."
            )
        return " ".join(sentences)

    def headline(self) -> str:
        results = [result for figure in self.figures for result in results_of(figure)]
        counts = (
            f"Of {counted(len(results), 'check')}, {results.count('match')} matched, "
            f"{results.count('miss')} missed, and {results.count('unsure')} had too little data "
            "to tell."
        )
        if self.verdict == "fail":
            words = f"Fail: {self.name} does not reproduce these records."
            return words if self.faults else f"{words} {counts}"
        confirmed = confirmed_pits(self.figures)
        if others := [pit for pit in self.pits() if pit not in confirmed]:
            counts += f" The records cannot confirm the play at {listed(others, MOST_NAMES)}."
        if self.verdict == "inconclusive":
            return f"Inconclusive: there is too little data to confirm {self.name}. {counts}"
        if self.fitted == "all":
            return f"Pass, on fitted days only: {self.name} reproduces these records. {counts}"
        return f"Pass: {self.name} reproduces these records. {counts}"

    def pits(self) -> list[str]:
        return list(dict.fromkeys(figure["pit"] for figure in self.figures if figure["pit"]))

    def misses(self) -> Iterator[str]:
        """Yield a sentence for each miss, with totals before hours and the weightiest first."""

        def weight(figure: CheckedFigure) -> float:
            return self._share(figure) * abs(figure["total"]["gap"] or 1)

        missed = (figure for figure in self.figures if figure["total"]["result"] == "miss")
        for figure in sorted(missed, key=weight, reverse=True):
            show = format_of(figure)
            yield (
                f"{_subject(figure)}: the records have {show(figure['records'])}, and the model "
                f"{show(figure['model'])}.{self._edges_behind(figure)}"
            )
        for figure in sorted(self.figures, key=self._share, reverse=True):
            shape, hours = figure["shape"], figure["by_hour"]
            if shape and hours and shape["result"] == "miss":
                pairs = [
                    (r or 0, m or 0) for r, m in zip(hours["records"], hours["model"], strict=True)
                ]
                hour = max(range(len(pairs)), key=lambda at: abs(pairs[at][0] - pairs[at][1]))
                recorded, model = map(format_of(figure), pairs[hour])
                yield (
                    f"{_subject(figure)} by the hour: at {hour_name(hour)} the records average "
                    f"{recorded}, and the model {model}."
                )

    def _edges_behind(self, win: CheckedFigure) -> str:
        """Return a sentence that tells a wrong edge from a wrong handle, if the figure is a win."""
        if win["measure"] != "win_cents" or not win["pit"]:
            return ""
        for handle in self.figures:
            is_its_handle = (handle["pit"], handle["measure"]) == (win["pit"], "handle_cents")
            if is_its_handle and handle["records"] and handle["model"]:
                recorded, model = win["records"] / handle["records"], win["model"] / handle["model"]
                return f" That is {recorded:.1%} of the handle, against {model:.1%}."
        return ""

    def days_in_words(self) -> str:
        days = "The records have no dates."
        if self.first_day:
            days = f"The records run from {self.first_day} to {self.last_day}."
        fitted = " to ".join(self.fitted_days or [])
        tests = {
            "all": "The scenario was fitted to those days, so a match is no test of a forecast.",
            "some": f"The scenario was fitted to some of them ({fitted}), where a match is no "
            f"test. Choose others with {mention('from_')}.",
            "none": f"The scenario was fitted to other days ({fitted}), so this is a fair test.",
            "unknown": "If the scenario was made from them, a match is no test of a forecast.",
        }
        return f"{days} {tests[self.fitted]}"

    def swing_in_words(self) -> str:
        """Return a warning if real weeks differ more than the model's, or else nothing."""
        wider = [(each, each["swing"]) for each in self.figures if each["swing"]]
        wider = [(figure, swing) for figure, swing in wider if swing and swing["is_wider"]]
        if not wider:
            return ""
        # A reserve rests on the whole floor's money, so that is the best example.
        figure, swing = max(wider, key=lambda each: (_unit(each[0]), not each[0]["pit"]))
        assert swing
        show = format_of(figure)
        return (
            f"Real weeks swing more than the model's, in {counted(len(wider), 'figure')}. "
            f"{_subject(figure)} varies by {show(swing['records'])} a week, against "
            f"{show(swing['model'])}. A reserve sized from the model may be too small."
        )

    def average_in_words(self) -> str:
        """Return how a plain average of past weeks would have forecast each pit's play."""
        if self.fitted == "all" or not self.figures:
            return ""
        plays = {(each["pit"], each["measure"]) for each in self.figures if each["is_play"]}
        errors = [each for each in self["errors"] if (each["pit"], each["measure"]) in plays]
        if not errors or not self.average_days:
            return "The records have no fitted or earlier days from which to make a plain average."
        words = []
        for span, what in (("week", "a pit's weekly play"), ("hour", "its hourly play")):
            if known := [each for each in errors if each[f"model_by_{span}"] is not None]:
                # A tiny pit is always far out, and would hide how the floor was forecast.
                weights = [self.shares[each["pit"]] or 1e-9 for each in known]
                model, average = (
                    round(fmean([each[f"{whose}_by_{span}"] for each in known], weights), 3)
                    for whose in ("model", "average")
                )
                winner = "the model wins" if model < average else "the average wins"
                winner = "a tie" if model == average else winner
                words.append(f"{what} by {average:.1%} (the model by {model:.1%}: {winner})")
        days = " to ".join(self.average_days)
        return f"A plain average of {days} is out in {', and in '.join(words)}."

    def swing_table(self) -> TextTable | None:
        rows = [
            [
                *_names(figure),
                format_of(figure)(swing["records"]),
                format_of(figure)(swing["model"]),
                "wider" if swing["is_wider"] else "not clearly wider",
            ]
            for figure in self.figures
            if (swing := figure["swing"])
        ]
        headers = ["Pit", "Measure", "Real weeks vary by", "The model's by", "Real swing"]
        return TextTable(headers, rows, 2) if rows else None

    def errors_table(self) -> TextTable | None:
        keys = ["model_by_week", "average_by_week", "model_by_hour", "average_by_hour"]
        rows = [
            [
                each["pit"],
                MEASURE_WORDS[each["measure"]],
                *(NOT_GIVEN if each[key] is None else f"{each[key]:.1%}" for key in keys),
            ]
            for each in self["errors"]
        ]
        headers = ["Model, by week", "Average, by week", "Model, by hour", "Average, by hour"]
        return TextTable(["Pit", "Error in", *headers], rows, 2) if rows else None

    def untested(self) -> Iterator[str]:
        """Yield a sentence for each thing on which the verdict says nothing."""
        if self.unrecorded_pits:
            yield f"The records have nothing on {listed(self.unrecorded_pits)}."
        of_pits = [figure for figure in self.figures if figure["pit"]]
        known = {(figure["pit"], figure["measure"]) for figure in of_pits}
        lacking = ((pit, m) for pit in self.pits() for m in USUAL_MEASURES if (pit, m) not in known)
        for measures, pits in _by_measures(lacking):
            yield f"The records do not give the {measures} at {pits}."
        unsure = (each for each in of_pits if each["total"]["result"] == "unsure")
        for measures, pits in _by_measures((str(f["pit"]), f["measure"]) for f in unsure):
            yield f"There is too little data to tell whether the {measures} is right at {pits}."
        plays = [figure for figure in of_pits if figure["is_play"]]
        if flat := [str(figure["pit"]) for figure in plays if not figure["by_hour"]]:
            yield f"The meters of {listed(flat)} are totals, which cannot show the busy hours."
        if steady := [str(figure["pit"]) for figure in plays if not figure["swing"]]:
            yield (
                f"The records cannot show how much real weeks swing at {listed(steady)}. That "
                f"takes {WEEKS_FOR_A_SWING} separate weeks of play, so do not size a reserve from "
                "this test."
            )
        if self.paced_pits:
            fitted = f", or at {listed(self.repaced_pits)} on the scenario's"
            yield (
                f"The ratings of {listed(self.paced_pits)} have no rounds, so their handle rests "
                f"on the pace in the records file{fitted if self.repaced_pits else ''}."
            )
        if self.partial_drops:
            yield (
                f"Guests bring chips to {listed(self.partial_drops)}, which the recorded drop "
                "leaves out, so a higher drop there is no miss."
            )
        yield "No record shows who was turned away, or how guests would answer a change."


def figures_table(figures: Sequence[CheckedFigure]) -> TextTable:
    def cells(figure: CheckedFigure) -> list[str]:
        show = format_of(figure)
        ends = dict.fromkeys(map(show, (figure["low"], figure["high"])))
        checks = _check_in_words(figure["total"], "+"), _check_in_words(figure["shape"], "")
        return [*_names(figure), show(figure["records"]), " to ".join(ends), *checks]

    headers = ["Pit", "Measure", "Records", "Model's range", "Gap in total", "By the hour"]
    return TextTable(headers, list(map(cells, figures)), 2)


def _check_in_words(check: GapCheck | None, sign: str) -> str:
    if not check:
        return ""
    result = "MISS" if check["result"] == "miss" else check["result"]
    return result if check["gap"] is None else f"{check['gap']:{sign}z,.0%} {result}"


def format_of(figure: CheckedFigure) -> Callable[[float], str]:
    """Return the function that shows this figure's amounts."""
    return amount if _unit(figure) == 1 else lambda cents: dollars(round(cents, -2))


def hour_name(hour: int) -> str:
    return f"{weekday(hour * HOUR_MS)} {clock(hour * HOUR_MS)}"


def _unit(figure: CheckedFigure) -> int:
    return 100 if figure["measure"].endswith("_cents") else 1


def _labels(figure: CheckedFigure) -> dict[str, object]:
    return {"pit": figure["pit"], "measure": figure["measure"].removesuffix("_cents")}


def _names(figure: CheckedFigure) -> tuple[str, str]:
    return figure["pit"] or ALL_PITS, MEASURE_WORDS[figure["measure"]]


def _subject(figure: CheckedFigure) -> str:
    return f"{MEASURE_WORDS[figure['measure']].capitalize()} at {figure['pit'] or 'all pits'}"


def _by_measures(figures: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """Yield lists of measures in words, each with the pits that have just those."""
    measures: dict[str, list[str]] = {}
    for pit, measure in figures:
        measures.setdefault(pit, []).append(MEASURE_WORDS[measure])
    pits: dict[str, list[str]] = {}
    for pit, own in measures.items():
        pits.setdefault(" or ".join(own), []).append(pit)
    return ((words, listed(own)) for words, own in pits.items())
