"""Arithmetic on whole columns."""

from collections.abc import Iterator

import numpy as np

from casino.auditing.rows import Flags, Ints
from casino.auditing.scratch import Scratch
from casino.core.money import UNLIMITED
from casino.store.tables import Labels


def share_of(amounts: Ints, parts: Ints | int, whole: Ints | int) -> Ints:
    """Return `amounts * parts / whole`, rounded down, and exact however large the product."""
    largest = int(np.abs(amounts).max(initial=1)) * int(np.max(parts, initial=1))
    if max(largest, int(np.max(whole, initial=1))) < 2**63:
        return amounts * parts // whole
    return amounts.astype(object) * parts // whole


def running_totals(scratch: Scratch, amounts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Yield each window of a long column, with the column's total up to each of its entries."""
    brought = 0
    for window in scratch.windows(len(amounts)):
        totals = brought + amounts[window].cumsum()
        brought = totals[-1]
        yield window, totals


class RowAbove:
    """Moves columns down a row, across blocks. Above the very first row stands -1."""

    def __init__(self) -> None:
        self._last: dict[str, int] = {}
        self._last_texts: dict[str, str] = {}

    def __call__(self, name: str, column: Ints) -> Ints:
        moved = np.append(self._last.get(name, -1), column[:-1])
        self._last[name] = int(column[-1])
        return moved

    def text(self, name: str) -> str:
        """Return the last text that `differs` saw in this column."""
        return self._last_texts.get(name, "")

    def differs(self, name: str, column: Labels) -> Flags:
        """Return which rows have another text than the row above."""
        is_new = self._last_texts.get(name) != column.at(0)
        self._last_texts[name] = column.at(-1)
        return np.append(is_new, column.codes[1:] != column.codes[:-1])


class Accounts:
    """Rows that each belong to an account, such as a visit, in the order of their posting."""

    def __init__(self, accounts: Ints) -> None:
        keys = accounts - accounts.min(initial=UNLIMITED)
        if keys.max(initial=0) < 2**16:  # NumPy sorts such keys by counting, which is much quicker
            keys = keys.astype(np.uint16)
        self._order = np.argsort(keys, kind="stable")
        # Once the rows are in that order: where each account begins and ends.
        in_order = accounts[self._order]
        self._firsts = np.flatnonzero(np.diff(in_order, prepend=in_order[:1] - 1) != 0)
        self._lasts = np.append(self._firsts, len(accounts))[1:] - 1
        self._accounts = in_order[self._firsts]

    def post(self, totals: Ints, amounts: Ints) -> Ints:
        """Add each row's amount to its account, and return that account's total after each row."""
        in_order = amounts[self._order]
        sums = np.cumsum(in_order)
        brought = totals[self._accounts] - (sums[self._firsts] - in_order[self._firsts])
        sums += brought.repeat(self._lasts - self._firsts + 1)
        totals[self._accounts] = sums[self._lasts]
        return self._by_row(sums)

    def rise(self, latest: Ints, values: Ints) -> Ints:
        """Return how far each row's value is above its account's last, and update `latest`."""
        return values - self.before(latest, values)

    def before(self, latest: Ints, values: Ints) -> Ints:
        """Return the value that each row's account had before it, and update `latest`."""
        in_order = values[self._order]
        before = np.roll(in_order, 1)
        before[self._firsts] = latest[self._accounts]
        latest[self._accounts] = in_order[self._lasts]
        return self._by_row(before)

    def _by_row(self, in_order: Ints) -> Ints:
        by_row = np.empty_like(in_order)
        by_row[self._order] = in_order
        return by_row


class Beginnings:
    """Things that each belong to an account and begin at a time, in order of both."""

    def __init__(self, accounts: Ints, times: Ints) -> None:
        self._accounts, self._times = np.append(accounts, -1), np.unique(times)
        self._keys = self._keyed(accounts, times)

    def _keyed(self, accounts: Ints, times: Ints) -> Ints:
        return accounts * (len(self._times) + 1) + self._times.searchsorted(times, "right")

    def position(self, accounts: Ints, times: Ints) -> Ints:
        """Return how many have begun by then in this account, plus all in earlier accounts."""
        return self._keys.searchsorted(self._keyed(accounts, times), "right")

    def latest(self, accounts: Ints, times: Ints) -> Ints:
        """Return the account's last to have begun by then, or -1."""
        found = self.position(accounts, times) - 1
        return np.where(self._accounts[found] == accounts, found, -1)
