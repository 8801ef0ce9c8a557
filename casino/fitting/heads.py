"""Fits the pits that have only head counts: their rosters, and guests who fill them as counted."""

from math import ceil

import numpy as np
import pandas as pd

from casino.analysis.estimates import Floats
from casino.fitting.crowds import (
    Crowd,
    Guests,
    assumed_habits,
    open_seats,
    pit_as_written,
    refuse_overfull,
    smoothed,
    spelt_cents,
    week_sums,
)
from casino.fitting.parts import Entries, FitPart, Marked, WeekOfHours
from casino.fitting.seating import SeatsTaken
from casino.games.family import Playable
from casino.reading import limits
from casino.reading.values import HOURS_A_WEEK
from casino.records.model import RecordedPit, Records

STAY_MINUTES, OCCUPANCY = 45, 0.5
# The stake in cents where there is no minimum, and the edge and deviation that size a bankroll.
AT_TABLES, AT_MACHINES = (1000, 0.03, 3), (100, 0.08, 8)


def head_count_parts(records: Records) -> list[FitPart]:
    """Return a part for each pit that has counts, and neither ratings nor meters."""
    return [
        _crowd(records, recorded, recorded.counts)
        for recorded in records.pits.values()
        if recorded.counts is not None and not recorded.ratings and not recorded.meters
    ]


def _crowd(records: Records, recorded: RecordedPit, counts: pd.DataFrame) -> Crowd:
    assert recorded.pit
    name, game, tables = recorded.name, recorded.pit.game, _mean_open(counts)
    roster = _whole_tables(tables)
    count = WeekOfHours(roster) if len(set(roster)) > 1 else roster[0]
    table = {"game": Marked(game.name, "stated"), "count": Marked(count, "measured")}
    if (most := _most_heads(counts, game)) > game.style.seats:
        table["seats"] = Marked(most, "measured", "the most heads that a table had")
    pit = pit_as_written(records, recorded, table, game)
    seating = SeatsTaken(open_seats(pit), STAY_MINUTES / 60)
    unknowns = [
        "Head counts do not tell stays, stakes, bets, bankrolls or pace, so the sittings, handle, "
        "drop and win of a pit that has only counts rest on assumptions."
    ]
    if counts.heads.notna().any():
        exposures = week_sums(counts.open.where(counts.heads.notna()))
        wanted = tables * smoothed(week_sums(counts.heads), exposures, 2 * seating.stay_hours)
        file = records.exports["counts"].file
        refuse_overfull(pit, wanted, seating.seats, file, "'seats', 'count' or opening hours")
        arrivals = Marked(seating.arrivals_for(wanted), "adjusted", "to the heads counted")
        total = wanted.sum()
    else:
        rates = OCCUPANCY * seating.seats / seating.stay_hours
        arrivals, total = Marked(rates, "assumed", "enough for about half the seats"), 0
        unknowns.append(
            f"No heads were counted at {name}, so only its open tables are measured. How many "
            "guests come is assumed."
        )
    usual_stake, edge, sd = AT_MACHINES if game.style.machine else AT_TABLES
    stake = max(pit.min_bets.values) or min(usual_stake, pit.max_bet)
    keys = {"stake": Marked(spelt_cents(stake), "assumed")}
    keys |= assumed_habits(pit, Marked(STAY_MINUTES, "assumed"), edge, sd)
    settled = Entries(tables={name: table}, unknowns=unknowns)
    groups = {f"{name}_guests": Guests(1.0, keys)}
    return Crowd(pit, settled, groups, seating, arrivals, total, is_by_rounds=False)


def _mean_open(counts: pd.DataFrame) -> Floats:
    """Return the mean tables by hour of the week. An hour with no count is like other days'."""
    tables, weeks = week_sums(counts.open), week_sums(counts.open.notna())
    by_clock = counts.open.groupby(counts.index.hour).mean().reindex(range(24), fill_value=0)
    usual = np.resize(by_clock.to_numpy(float), HOURS_A_WEEK)
    return np.asarray(np.divide(tables, weeks, out=usual, where=weeks > 0))


def _whole_tables(tables: Floats) -> list[int]:
    """Round each hour's tables up or down, so that the week keeps its table-hours."""
    whole = np.floor(tables).astype(int)
    nearest_first = np.argsort(whole - tables, kind="stable")
    whole[nearest_first[: ceil(round((tables - whole).sum(), 1))]] += 1
    return list(whole.tolist())


def _most_heads(counts: pd.DataFrame, game: Playable) -> int:
    """Return the most heads seen for each open table, or as many as the game can seat."""
    each = (counts.heads / np.ceil(counts.open).clip(lower=1)).fillna(0)
    seats = min(ceil(round(each.max(), 3)), limits.SEATS)
    while seats > game.style.seats and game.refusal_of(seats):
        seats -= 1
    return int(seats)
