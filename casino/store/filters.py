"""The values that a reader allows in a column, tested against parts, row groups and rows."""

from collections.abc import Iterable, Mapping
from typing import SupportsFloat, TypedDict

import numpy as np
from numpy.typing import NDArray

from casino.store.tables import Block, Labels, select

Allowed = range | frozenset[float] | frozenset[str]
Filters = Mapping[str, Allowed]  # by column
Wanted = str | SupportsFloat | Iterable[object] | None  # one value, several, or any


class ColumnFilters(TypedDict, total=False):
    """The keywords that filter a table of `Results`: its columns, and what a sweep may add."""

    case: Wanted
    replication: Wanted
    time_ms: Wanted
    table: Wanted
    table_round: Wanted
    game: Wanted
    group: Wanted
    player: Wanted
    round: Wanted
    bet: Wanted
    outcome: Wanted
    stake_cents: Wanted
    payout_cents: Wanted
    balance_cents: Wanted
    house_cents: Wanted
    initial_cents: Wanted
    event: Wanted
    amount_cents: Wanted
    began_ms: Wanted
    move: Wanted
    name: Wanted
    value: Wanted
    arrived_ms: Wanted
    waited_ms: Wanted
    cashier_ms: Wanted
    break_ms: Wanted
    person_id: Wanted
    left_ms: Wanted
    start_cents: Wanted
    end_cents: Wanted
    net_cents: Wanted
    rounds: Wanted
    handle_cents: Wanted
    reason: Wanted
    found_closed: Wanted
    sittings: Wanted
    wagers: Wanted
    theo_cents: Wanted
    comps_cents: Wanted
    rebate_cents: Wanted
    expected_cents: Wanted
    expected_rebate_cents: Wanted
    hour: Wanted
    pit: Wanted
    weekday: Wanted
    clock: Wanted
    open_ms: Wanted
    seat_ms: Wanted
    occupancy: Wanted
    drop_cents: Wanted
    win_cents: Wanted
    hold: Wanted
    cost_cents: Wanted
    tax_cents: Wanted
    profit_cents: Wanted
    jackpot_cents: Wanted
    meter_cents: Wanted
    engine: Wanted
    lowest_cents: Wanted
    visits: Wanted
    turned_away: Wanted
    priced_out: Wanted
    ended_ms: Wanted
    house_broke: Wanted
    opens: Wanted
    duration: Wanted


def may_hold(allowed: Allowed | None, least: int, most: int) -> bool:
    """Return whether a whole number between these ends could pass. None allows everything."""
    if isinstance(allowed, range):
        return allowed.start <= most and least < allowed.stop
    return allowed is None or any(least <= int(value) <= most for value in allowed)


def passing(block: Block, filters: Filters) -> Block:
    for name, allowed in filters.items():
        if not (passes := _passes(block[name], allowed)).all():
            block = select(block, passes)
    return block


def _passes(column: NDArray[np.number] | Labels, allowed: Allowed) -> NDArray[np.bool_]:
    if isinstance(column, Labels):
        return column.map(allowed.__contains__, bool)
    if isinstance(allowed, range):
        return (column >= allowed.start) & (column < allowed.stop)
    values = np.array(list(allowed), column.dtype)
    # NaN equals nothing, yet `hold=nan` asks for the hours that have no hold.
    return np.isin(column, values) | (np.isnan(column) & np.isnan(values).any())
