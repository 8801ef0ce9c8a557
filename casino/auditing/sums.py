"""Arithmetic on whole columns."""

import numpy as np

from casino.auditing.rows import Ints


def share_of(amounts: Ints, parts: Ints | int, whole: Ints | int) -> Ints:
    """Return `amounts * parts / whole`, rounded down, and exact however large the product."""
    largest = int(np.abs(amounts).max(initial=1)) * int(np.max(parts, initial=1))
    if max(largest, int(np.max(whole, initial=1))) < 2**63:
        return amounts * parts // whole
    return amounts.astype(object) * parts // whole


class RowAbove:
    """Moves columns down a row, across blocks. Above the very first row stands -1."""

    def __init__(self) -> None:
        self._last: dict[str, int] = {}

    def __call__(self, name: str, column: Ints) -> Ints:
        moved = np.append(self._last.get(name, -1), column[:-1])
        self._last[name] = int(column[-1])
        return moved


class Accounts:
    """Rows that each belong to an account, such as a visit, in the order of their posting."""

    def __init__(self, accounts: Ints) -> None:
        self._accounts, self._order = accounts, np.argsort(accounts, kind="stable")
        self._is_first = np.diff(accounts[self._order], prepend=-1) != 0
        self._firsts = np.flatnonzero(self._is_first)[np.cumsum(self._is_first) - 1]

    def post(self, totals: Ints, amounts: Ints) -> Ints:
        """Add each row's amount to its account, and return that account's total after each row."""
        in_order = amounts[self._order]
        sums = np.cumsum(in_order)
        after = totals[self._accounts]
        after[self._order] += sums - (sums - in_order)[self._firsts]
        np.add.at(totals, self._accounts, amounts)
        return after

    def rise(self, latest: Ints, values: Ints) -> Ints:
        """Return how far each row's value is above its account's last, and update `latest`."""
        before = latest[self._accounts]
        later = np.flatnonzero(~self._is_first)
        before[self._order[later]] = values[self._order[later - 1]]
        np.add.at(latest, self._accounts, values - before)
        return values - before

    def before(self, latest: Ints, values: Ints) -> Ints:
        """Return the value that each row's account had before it, and update `latest`."""
        return values - self.rise(latest, values)


class Timeline:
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
