"""`casino fit`: from a casino's own records to a scenario that reproduces them."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from casino.answers.answer import Answer, Interval, Parts, not_in_json
from casino.answers.backtest import MEASURE_WORDS
from casino.answers.screen import Need, Topic
from casino.batch.watcher import Watcher
from casino.core.errors import ScenarioError
from casino.fitting.agreement import TOLERANCE, Agreement
from casino.fitting.loop import Fit, Fitting, first_guesses
from casino.fitting.rated_paces import with_paces_of_the_win
from casino.fitting.scenario_files import ScenarioFiles, cautions_of, fitted_days, unknowns_of
from casino.options import FitOptions
from casino.reading import values
from casino.reading.notes import hearing_inputs
from casino.reading.tree import option
from casino.records.draft import draft_records_file
from casino.records.files import is_export
from casino.records.loading import load_records
from casino.records.model import ExportSummary, Records
from casino.store.outputs import require_ending, writing_outputs
from casino.wording.amounts import counted, dollars, percent
from casino.wording.commands import command_line
from casino.wording.keywords import flag_for, mention
from casino.wording.text_table import TextTable

LEAST_DAYS = 7
MOST_MISSES_NAMED = 4
TITLES = {measure: words.capitalize() for measure, words in MEASURE_WORDS.items()}


class FittedMeasure(TypedDict):
    """A measure of one pit in a mean week. `gap` is the model's excess, as a share."""

    records: float
    model: Interval
    gap: float
    is_close: bool


class CountedFlaw(TypedDict):
    kind: str
    count: int
    is_left_out: bool
    text: str


class UsedExport(TypedDict):
    file: str
    rows_read: int
    rows_used: int
    days: float
    flaws: list[CountedFlaw]


class DraftAnswer(Answer):
    """A draft of the records file for an export."""

    draft: str

    def text_parts(self) -> Parts:
        return [self.draft.rstrip("\n")]


class FitAnswer(Answer):
    """The scenario that was written, and how it did beside the records on fresh draws."""

    scenario: str
    files: list[str]
    reproduces: bool
    tolerance: float
    fitted: dict[str, str] | None  # `from` and `until`, if the records have dates
    pits: dict[str, dict[str, FittedMeasure]]
    exports: dict[str, UsedExport]
    cautions: list[str]
    unknowns: list[str]
    next_command: str
    agreements: list[Agreement] = not_in_json()

    def topics(self) -> list[Topic]:
        days = f", {self.fitted['from']} to {self.fitted['until']}" if self.fitted else ""
        sheets = f" and {counted(len(self.files) - 1, 'sheet')}" if len(self.files) > 1 else ""
        wrote = f"Wrote {self.scenario}{sheets}: the mean week of the records{days}."
        unknowns = ["The records cannot tell:", *(f"- {text}" for text in self.unknowns)]
        return [
            Topic.of("", Need.ANSWER, f"{wrote}\n{self._verdict()}"),
            Topic.listing("cautions", Need.ANSWER, [[f"Caution: {c}" for c in self.cautions]]),
            Topic("pits", Need.SUPPORT, len(self.pits), self._gaps),
            Topic.of("the intervals", Need.FULL, *self._every_figure()),
            Topic.listing("flaws", Need.SUPPORT, [list(self._flaws())]),
            Topic.listing("unknowns", Need.SUPPORT, [unknowns]),
            Topic.of("", Need.ANSWER, f"Next: {self.next_command}"),
        ]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        """Yield a row for each pit and measure."""
        for each in self.agreements:
            yield each._asdict() | {"gap": each.gap, "is_close": each.is_close}

    def _worst_first(self) -> list[Agreement]:
        return sorted(self.agreements, key=lambda each: (each.is_close, -abs(each.gap)))

    def _verdict(self) -> str:
        limit, worst = percent(self.tolerance, 0), self._worst_first()
        if misses := [_named(each) for each in worst if not each.is_close]:
            named = "; ".join(misses[:MOST_MISSES_NAMED])
            return (
                f"It does NOT reproduce them. On fresh draws, {counted(len(misses), 'figure')} of "
                f"{len(worst)} missed by over {limit}, marked !: {named}"
                f"{'; ...' if len(misses) > MOST_MISSES_NAMED else '.'}\nCheck what the records "
                "file states of those pits, such as their games, seats, hours, pace and limits."
            )
        if worst and abs(worst[0].gap) > self.tolerance:
            return (
                f"It reproduces them, as far as fresh draws can tell: no figure is clearly over "
                f"{limit} off. The largest gap, {_named(worst[0])}, may be luck."
            )
        return f"It reproduces them: on fresh draws, every figure below is within {limit}."

    def _gaps(self, count: int) -> Parts:
        """Return the table of so many pits, which are those furthest from their records."""
        shown = list(dict.fromkeys(each.pit for each in self._worst_first()))[:count]
        cells = {(each.pit, each.measure): each for each in self.agreements if each.pit in shown}
        measures = [measure for measure in TITLES if any(key[1] == measure for key in cells)]
        rows = [
            [pit, *(_cell(cells.get((pit, measure))) for measure in measures)]
            for pit in self.pits
            if pit in shown
        ]
        headers = ["A week", *(TITLES[measure] for measure in measures)]
        table = TextTable(headers, rows, more=len(self.pits) - len(shown))
        return [table, "Each cell is the records' figure, and the model's gap from it."]

    def _every_figure(self) -> Parts:
        rows = [
            {
                "Pit": each.pit,
                "A week": TITLES[each.measure],
                "Records": _amount(each, each.records),
                "Model": _amount(each, each.model),
                "95% interval": f"{_amount(each, each.low)} to {_amount(each, each.high)}",
                "Gap": _gap(each),
            }
            for each in self.agreements
        ]
        return [TextTable.of(rows, labels=2)] if rows else []

    def _flaws(self) -> Iterator[str]:
        for kind, export in self.exports.items():
            used = f"{export['rows_used']:,} of {counted(export['rows_read'], 'row')} used"
            yield f"The {kind}: {used}{'.' if export['flaws'] else ', with no flaws.'}"
            yield from (f"- {flaw['text']}" for flaw in export["flaws"])


def _amount(of: Agreement, value: float) -> str:
    if of.measure.endswith("_cents"):
        return dollars(round(value, -2))
    return f"{value:,.0f}" if of.records >= 100 else f"{value:.1f}"


def _gap(of: Agreement) -> str:
    return f"{of.gap:+.1%}{'' if of.is_close else '!'}"


def _cell(of: Agreement | None) -> str:
    return f"{_amount(of, of.records)} {_gap(of)}" if of else ""


def _named(of: Agreement) -> str:
    return f"{TITLES[of.measure].lower()} at {of.pit} ({of.gap:+.1%})"


def answer(question: FitOptions, watcher: Watcher) -> FitAnswer | DraftAnswer:
    source = question.records
    if isinstance(source, str | os.PathLike) and is_export(Path(source)):
        draft = DraftAnswer(draft=draft_records_file(source))
        watcher.note(
            "that is an export, so nothing is fitted or written yet. Save this draft as "
            "records.yaml, check it, and then fit that"
        )
        return draft
    if question.out is None:
        raise ScenarioError(f"name the scenario to write, as in {mention('out', 'floor.yaml')}")
    require_ending(question.out, "a scenario", (".yaml", ".yml"))
    out, inputs = Path(question.out), list[Path]()
    seed = option("seed", question.seed, values.seed) or 0
    # The sheets' names depend on the records, but a bad `out` is refused before those are read.
    with writing_outputs([out], question.overwrite, [source]), hearing_inputs(inputs.append):
        records = load_records(
            source,
            question.from_,
            question.until,
            least_days=LEAST_DAYS,
            allow_python=question.allow_python,
        )
    records = with_paces_of_the_win(records)
    parts = first_guesses(records)
    names = ScenarioFiles(records, [part.entries() for part in parts], out).names()
    with writing_outputs(map(out.with_name, names), question.overwrite, inputs) as outputs:
        fitting = Fitting(records, out, seed, question.allow_python, question.workers, watcher)
        found = fitting.fit(parts)
        texts = ScenarioFiles(records, found.parts, out).texts()
        for name, text in texts.items():
            outputs.write(out.with_name(name), text.encode())
    for warning in dict.fromkeys([*records.warnings, *found.warnings]):
        watcher.warn(warning)
    return _answer_of(question, records, found, [str(out.with_name(name)) for name in texts])


def _answer_of(question: FitOptions, records: Records, fit: Fit, files: list[str]) -> FitAnswer:
    pits: dict[str, dict[str, FittedMeasure]] = {name: {} for name in records.pits}
    for each in fit.agreements:
        model = Interval(value=each.model, low=each.low, high=each.high)
        pits[each.pit][each.measure] = FittedMeasure(
            records=each.records, model=model, gap=each.gap, is_close=each.is_close
        )
    days, source = fitted_days(records), question.records
    named = str(source) if isinstance(source, str | os.PathLike) else "RECORDS"
    leave = [flag_for("allow_python")] if question.allow_python else []
    return FitAnswer(
        scenario=files[0],
        files=files,
        reproduces=all(each.is_close for each in fit.agreements),
        tolerance=TOLERANCE,
        fitted={"from": str(days.first_day), "until": str(days.last_day)} if days else None,
        pits=pits,
        exports={kind: _used(export) for kind, export in records.exports.items()},
        cautions=cautions_of(fit.parts),
        unknowns=unknowns_of(fit.parts),
        next_command=command_line(["casino", "backtest", files[0], named, *leave]),
        agreements=fit.agreements,
    )


def _used(export: ExportSummary) -> UsedExport:
    flaws = [
        CountedFlaw(kind=flaw.kind, count=flaw.count, is_left_out=flaw.is_left_out, text=str(flaw))
        for flaw in export.flaws
    ]
    return UsedExport(
        file=export.file,
        rows_read=export.rows_read,
        rows_used=export.rows_used,
        days=export.days,
        flaws=flaws,
    )
