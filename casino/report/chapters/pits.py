"""The chapters on how full each pit was, and what it earned."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import isnan

import numpy as np

from casino.analysis import pits
from casino.analysis.estimates import Estimate
from casino.analysis.queues import waits_by_hour
from casino.answers.phrases import NOT_GIVEN, Format, amount, ranged, settled, share
from casino.answers.summary import headline
from casino.answers.summary.facts import CaseFacts
from casino.answers.summary.tables import queue_table
from casino.figures.plots import Picture, moment
from casino.reading.values import HOUR_MS
from casino.report import panels, terms
from casino.report.chapters.chapter import SHADES, Cell, Chapter, Grid
from casino.scenario.model import Case
from casino.wording.amounts import clock, counted, dollars
from casino.wording.text_table import TextTable

# With fewer replications than this, a band shows how few they are, and nothing of the floor.
DAYS_FOR_A_BAND = 5
MOST_STEPS = pits.HOURS_A_WEEK
MOST_CELLS = 5040  # thirty pits for a week
MOST_ROWS = 500


def by_hour(facts: CaseFacts) -> Chapter | None:
    case, held = facts.case, facts.run.held(facts.case.number)
    played = pits.hours_played(facts.run, case)
    if played < 2 or not facts.summary.total.handle:
        return None
    hours = pits.pit_hours(facts.run, case, MOST_CELLS)
    text = "A pit is all the tables of one kind. A blank cell means that none of them was open."
    is_open_ended = any(pit.is_open_ended for pit in case.pits)
    if is_open_ended:
        text += " A table or machine with no closing time closes when its last player leaves."
    text += " Only the seats at open tables count, whether taken or free."
    if len(held) > 1:
        text += f" Cells are means over all {len(held):,} replications."
        text += " Select one for its 95% interval, where one holds."
    if played > pits.HOURS_A_WEEK:
        text += " Each hour of the week is the mean over the weeks that were played."
    if len(hours) < len(case.pits):
        text += f" There is room for the first {len(hours):,} of {len(case.pits):,} pits."
    taken = {
        pit: [cell.occupancy if cell else None for cell in cells] for pit, cells in hours.items()
    }
    profit = {
        pit: [cell.expected_profit if cell else None for cell in cells]
        for pit, cells in hours.items()
        if not any(cell and isnan(cell.expected_profit.value) for cell in cells)
    }
    grids = [_grid(case, "Seats taken (%)", taken, 1, lambda value: f"{value * 100:.0f}", share)]
    if is_open_ended:  # or a pit with one player left would only seem to be full
        grids.insert(0, _open_tables(case, hours))
    if cents := [cell.value for cells in profit.values() for cell in cells if cell]:
        largest = max(map(abs, cents))
        grid = _grid(case, "Expected profit ($)", profit, largest, _few_digits, dollars)
        total = f"{terms.EXPECTED_PROFIT} The cells add up to {dollars(sum(cents))}."
        grids.append(grid._replace(note=f"{total} {grid.note}".strip()))
    if len(profit) < len(hours):
        text += (
            " A pit whose mean is calculated, or rests on rare outcomes, has no expected profit by "
            "the hour."
        )
    return Chapter("Pit by hour", text, grids=grids)


def _open_tables(case: Case, hours: Mapping[str, Sequence[pits.PitHour | None]]) -> Grid:
    def briefly(tables: float) -> str:
        return amount(tables) if tables >= 0.1 else "<0.1"

    def in_full(tables: float) -> str:
        return np.format_float_positional(tables, 4, fractional=False, trim="-")

    rows = {
        pit: [Estimate(cell.open_tables) if cell else None for cell in cells]
        for pit, cells in hours.items()
    }
    most = max((cell.value for cells in rows.values() for cell in cells if cell), default=0)
    grid = _grid(case, "Tables open", rows, most, briefly, in_full)
    return grid._replace(note="Machines count as tables. Each cell is the mean over its hour.")


def _few_digits(cents: float) -> str:
    sizes = (1e9, "B"), (1e6, "M"), (1e3, "k")
    size, suffix = next((each for each in sizes if abs(cents) >= 99.95 * each[0]), (1, ""))
    value = abs(cents) / 100 / size
    digits = f"{value:.1f}".removesuffix(".0") if value < 9.95 else f"{value:.0f}"
    return f"\u2212{digits}{suffix}" if cents <= -5 else digits + suffix


def _grid(
    case: Case,
    title: str,
    rows: Mapping[str, Sequence[Estimate | None]],
    darkest: float,
    briefly: Format,
    show: Format,
) -> Grid:
    def cell(estimate: Estimate) -> Cell:
        shade = round(SHADES * estimate.value / darkest) if darkest else 0
        shade = min(shade, -1) if estimate.value < 0 else shade  # a small loss is still a loss
        return Cell(briefly(estimate.value), ranged(estimate, show), shade)

    hours = max(map(len, rows.values()))
    moments = [moment(case.opening, hour * HOUR_MS, hours * HOUR_MS) for hour in range(hours)]
    days: list[tuple[str, dict[str, Sequence[Cell | None]]]] = [
        (
            f"From {moments[first]}" if hours > 24 else "",
            {pit: [e and cell(e) for e in row[first : first + 24]] for pit, row in rows.items()},
        )
        for first in range(0, hours, 24)
    ]
    clocks = [clock(case.opening.clock_ms + hour * HOUR_MS) for hour in range(min(hours, 24))]
    note = _reach([each for row in rows.values() for each in row if each], briefly)
    return Grid(title, note, clocks, moments if hours > 24 else clocks, days)


def _reach(cells: Sequence[Estimate], briefly: Format) -> str:
    """Say how far a grid's figures may be out, for a reader who cannot select them."""
    known = [cell for cell in cells if not isnan(cell.low + cell.high)]
    reach = max((max(cell.high - cell.value, cell.value - cell.low) for cell in known), default=0)
    if not reach:
        return ""
    note = f"The widest interval reaches {briefly(reach)} from its figure."
    if len(known) < len(cells):
        note += f" None is known for {counted(len(cells) - len(known), 'cell')}."
    return note


def seats(facts: CaseFacts) -> Chapter | None:
    if not facts.summary.queues:
        return None
    run, case, has_bands = facts.run, facts.case, facts.summary.replications >= DAYS_FOR_A_BAND

    def as_drawn(estimates: list[Estimate]) -> list[Estimate]:
        return estimates if has_bands else [Estimate(each.value) for each in estimates]

    hours = pits.hours_played(run, case)
    step = -(-hours // MOST_STEPS)
    by_pit = pits.occupancy_by_hour(run, case.number, hours, step)
    taken = panels.occupancy(case, step, {pit: as_drawn(own) for pit, own in by_pit.items()})
    waited = as_drawn(waits_by_hour(run, case.number, hours, step))
    waits = [panels.waits(case, step, waited)] if any(wait.value > 0 for wait in waited) else []
    text = "Waits are those of players who got a seat, by the hour in which they came."
    if step > 1:
        text += f" Each point covers {counted(step, 'hour')}."
    if has_bands:
        text += " Bands are 95% intervals; an hour that was always full or empty has none."
    text += panels.left_out(len(by_pit), "pits")
    pictures = [
        Picture("occupancy", "Occupancy by hour", taken),
        Picture("waits", "Waits by hour", waits),
    ]
    return Chapter("Occupancy and waits by hour", text, pictures, [queue_table(facts.summary)])


def totals(facts: CaseFacts) -> Chapter | None:
    if not (facts.summary.queues or headline.has_costs(facts.case)):
        return None
    rows = [
        [
            name,
            ranged(of["occupancy"].without_bound(), share),
            dollars(settled(of["drop_cents"], facts.summary).value),
            ranged(settled(of["hold"], facts.summary), share),
            ranged(settled(of["profit_cents"], facts.summary)),
            ranged(of["expected_profit_cents"]),
        ]
        for name, of in pits.pit_figures(facts.run, facts.case.number).items()
    ]
    text = (
        f"Means {facts.summary.period.each}. Occupancy is the share of seats taken while their "
        "tables were open. Drop is the chips bought. Hold is win over drop."
    )
    if any(pit.game.style.machine for pit in facts.case.pits):
        text += " At machines it is win over handle, or coin-in."
    if any(group.moves for group in facts.case.groups):
        text += " Guests who move bring their chips along, so a pit can hold more than its drop."
    if len(rows) > MOST_ROWS:
        text += f" These are the first {MOST_ROWS} of {len(rows):,} pits; `tables()` has them all."
    headers = ["Pit", "Occupancy", "Drop", "Hold", "Profit", "Expected profit"]
    table = TextTable(headers, rows[:MOST_ROWS]).without_columns_of(NOT_GIVEN)
    return Chapter("Each pit in all", text, tables=[table])
