"""Runs a backtest, and writes its page, which needs no other file."""

from typing import NamedTuple

import numpy as np

from casino.answers import backtest as words
from casino.answers.backtest import ALL_PITS, MEASURE_WORDS, BacktestAnswer
from casino.batch.watcher import Watcher
from casino.core.version import __version__
from casino.figures import plots
from casino.figures.plots import Plot
from casino.fitting.backtest import run_backtest
from casino.fitting.verdict import CheckedFigure, HourlyMeans, results_of
from casino.options import BacktestOptions
from casino.reading.values import HOUR_MS, HOURS_A_WEEK, WEEK_MS
from casino.report.page import page_templates
from casino.scenario.schedules import Opening
from casino.store.outputs import require_ending, writing_outputs
from casino.wording.text_table import TextTable

MODEL, RECORDS = 0, 5  # their colours


class PitSection(NamedTuple):
    name: str
    table: TextTable
    plots: list[Plot]  # of its play, its handle and whatever missed
    other_plots: list[Plot]


def answer(question: BacktestOptions, watcher: Watcher) -> BacktestAnswer:
    out, sources = question.out, [question.scenario, question.records]
    require_ending(out, "a page", (".html", ".htm"))
    with writing_outputs([out], question.overwrite, sources) as outputs:
        tested = vars(run_backtest(question, watcher))
        found = BacktestAnswer(**tested, page=str(out) if out else None)
        if out:
            outputs.write(out, _page(found).encode())
    return found


def _page(found: BacktestAnswer) -> str:
    sections = [
        _section(pit or ALL_PITS, own)
        for pit in (None, *found.pits())
        if (own := [figure for figure in found.figures if figure["pit"] == pit])
    ]
    template = page_templates(1).get_template("backtest.html")
    return template.render(found=found, sections=sections, words=words, version=__version__)


def _section(name: str, figures: list[CheckedFigure]) -> PitSection:
    table = words.figures_table(figures)
    table = TextTable(table.headers[1:], [row[1:] for row in table.rows]).without_columns_of("")
    section = PitSection(name, table, [], [])
    for figure in figures:
        if figure["by_hour"]:
            is_main = figure["is_play"] or figure["measure"] == "handle_cents"
            is_shown = is_main or "miss" in results_of(figure)
            plot = _week_plot(name, figure["measure"], figure["by_hour"])
            (section.plots if is_shown else section.other_plots).append(plot)
    return section


def _week_plot(pit: str, measure: str, means: HourlyMeans) -> Plot:
    is_money, name = measure.endswith("_cents"), MEASURE_WORDS[measure].capitalize()
    hourly = np.array([means["records"], means["model"], means["low"], means["high"]], float)
    recorded, model, low, high = hourly / 100 if is_money else hourly
    middles = (np.arange(HOURS_A_WEEK) + 0.5) * HOUR_MS
    marks = [
        plots.band(middles, low, high, MODEL, "model's range"),
        plots.line(middles, model, MODEL, "model's mean")._replace(kind="rule"),
        plots.line(middles, recorded, RECORDS, "records")._replace(dash=0),
    ]
    x = plots.clock_scale(Opening(0, 0, WEEK_MS), WEEK_MS)
    y = plots.amounts(f"{name} an hour", [0, recorded, low, high], "$" if is_money else "")
    return Plot(f"{pit}: {name.lower()} through the week", x, y, marks)
