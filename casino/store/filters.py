"""The values that a reader allows in a column, tested against parts, row groups and rows."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from casino.store.tables import Block, Labels, select

Allowed = range | frozenset[float] | frozenset[str]
Filters = Mapping[str, Allowed]  # by column


def may_hold(allowed: Allowed | None, least: int, most: int) -> bool:
    """Whether whole numbers between these ends could pass. None allows everything."""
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
