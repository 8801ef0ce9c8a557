"""One logged replication by round: balances, house earnings, and thinned curves of both."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import Floats, Ints
from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.scenario.group_model import Group
from casino.store.reading import Run
from casino.store.tables import Block, Labels

MOST_CELLS = 200_000_000
# How many cells, of players who had all stopped, are worth adding to reach a group's cap on rounds
CHART_PADDING, MATRIX_PADDING = 100_000, 20_000_000
ROUNDS_AT_ONCE = 200_000
CURVE_BUCKETS = 1000
RATE_BINS = 25


class Curve(NamedTuple):
    x: Ints
    y: NDArray[np.number]


def thin(x: Ints, y: NDArray[np.number], bucket: int) -> Curve:
    """Keep the ends, and the lowest and highest of each `bucket` points, so that spikes survive."""
    padded = np.pad(y, (0, -len(y) % bucket), "edge").reshape(-1, bucket)
    starts = np.arange(len(padded)) * bucket
    kept = np.concatenate([[0, len(y) - 1], starts + padded.argmin(1), starts + padded.argmax(1)])
    return Curve(x[at := np.unique(kept)], y[at])


def _joined(pieces: list[Curve]) -> Curve:
    return Curve(*map(np.concatenate, zip(*pieces, strict=True)))


class Swing(NamedTuple):
    """One wager. `win_cents` is the house's."""

    win_cents: int
    time_ms: int
    player: int
    group: str
    table: str
    round: int
    bet: str
    outcome: str
    stake_cents: int


@dataclass
class Curves:
    """Curves in cents. The rates are means a round, by group, between the rounds in `edges`."""

    totals: dict[str, Curve]
    house: Curve
    edges: Ints
    win_rates: dict[str, Floats]


class Day:
    def __init__(self, run: Run, case: int, replication: int) -> None:
        run.require(case, replication, logged=True)
        self.run, self.case, self.replication = run, run.scenario.cases[case], replication
        self._numbers = {group.name: at for at, group in enumerate(self.case.groups)}
        visits = [
            [b["player"], b["group"].map(self._numbers.get), b["start_cents"], b["rounds"]]
            for b in self.scan("players", "player group start_cents rounds")
        ]
        table = np.hstack([np.zeros((4, 0), np.int64), *visits])
        # Each is indexed by player, and has the guests who were there from the warm-up.
        self._players, self.group_of, self._starts, self._rounds = table[:, table[0].argsort()]
        (totals,) = self.scan("runs", "wagers ended_ms")
        self.wagers, self.ended_ms = int(totals["wagers"][0]), int(totals["ended_ms"][0])

    def scan(self, table: str, columns: str, **within: range) -> Iterator[Block]:
        """Yield this replication's rows of a table."""
        case, replication = self.case.number, self.replication
        return self.run.scan(table, columns, case, replication=replication, **within)

    def group(self, name: str) -> Group:
        for group in self.case.groups:
            if fold(group.name) == fold(name):
                return group
        raise ScenarioError(f"unknown group {quote(name)}; {suggest(name, self._numbers)}")

    def _members(self, group: Group) -> NDArray[np.bool_]:
        return self.group_of == self._numbers[group.name]

    def last_round(self, group: Group | None = None, padding: int = CHART_PADDING) -> int:
        """Return the cap on rounds, or the longest visit if the cap is far beyond it."""
        if group is None:
            return max(self.last_round(each, padding) for each in self.case.groups)
        played = self._rounds[self._members(group)]
        longest = int(played.max(initial=0))
        is_near = (group.rounds - 2 * longest) * max(1, len(played)) <= padding
        return max(group.rounds, longest) if is_near else longest  # bets may be played out past it

    def still_in(self, group: Group, rounds: Ints) -> Ints:
        """Return how many of the group played each of these rounds."""
        played = np.sort(self._rounds[self._members(group)])
        return len(played) - played.searchsorted(rounds)

    def balances(self, group: Group, last_round: int = 0) -> tuple[Ints, Ints]:
        """Return the group's players, and their cents by round and player."""
        members = self._members(group)
        players = self._players[members]
        rows = max(last_round, self.last_round(group, MATRIX_PADDING)) + 1
        if rows * len(players) > MOST_CELLS:
            raise ScenarioError(
                f"{group.name} would need a matrix of {rows:,} by {len(players):,}; "
                "read the wagers in batches instead"
            )
        cents = np.zeros((rows, len(players)), np.int64)
        cents[0] = self._starts[members]
        for block in self.scan("wagers", "player round stake_cents payout_cents"):
            own = members[block["player"]]
            gains = block["payout_cents"] - block["stake_cents"]
            cells = block["round"][own] * len(players) + players.searchsorted(block["player"][own])
            np.add.at(cents.ravel(), cells, gains[own])
        return players, cents.cumsum(axis=0, out=cents)

    def house_earnings(self, last_round: int = 0) -> Ints:
        """Return the house's cumulative win in cents, once every player has had each round."""
        cents = np.zeros(max(last_round, self.last_round(None, MATRIX_PADDING)) + 1, np.int64)
        for block in self.scan("wagers", "round stake_cents payout_cents"):
            np.add.at(cents, block["round"], block["stake_cents"] - block["payout_cents"])
        return cents.cumsum(out=cents)

    def curves(self) -> Curves:
        groups, last = self.case.groups, self.last_round()
        bucket = max(1, last // CURVE_BUCKETS)
        edges = np.unique(np.linspace(0, last, RATE_BINS + 1).astype(np.int64))
        rates = np.zeros((len(groups), max(1, len(edges) - 1)))
        starts = np.array([self._starts[self._members(g)].sum(dtype=float) for g in groups])
        lost = np.zeros(len(groups), np.int64)
        pieces: list[list[Curve]] = [[] for _ in range(len(groups) + 1)]
        step = max(1, ROUNDS_AT_ONCE // len(groups))
        for first in range(0, last + 1, step):
            rounds = np.arange(first, min(first + step, last + 1))
            wins = np.zeros((len(groups), len(rounds)), np.int64)
            columns = "player stake_cents payout_cents"
            for block in self.scan("wagers", columns, round=range(first, first + step)):
                group = self.group_of[block["player"]]
                win = block["stake_cents"] - block["payout_cents"]
                np.add.at(wins.ravel(), group * len(rounds) + block["round"] - first, win)
                cell = group * rates.shape[1] + edges.searchsorted(block["round"]) - 1
                rates += np.bincount(cell, win, rates.size).reshape(rates.shape)
            wins[:, 0] += lost
            lost = wins.cumsum(axis=1, out=wins)[:, -1].copy()
            for piece, y in zip(pieces, [*(starts[:, None] - wins), wins.sum(axis=0)], strict=True):
                piece.append(thin(rounds, y, bucket))
        rates /= np.diff(edges) if last else 1
        names = list(self._numbers)
        *totals, house = map(_joined, pieces)
        win_rates = dict(zip(names, rates, strict=True))
        return Curves(dict(zip(names, totals, strict=True)), house, edges, win_rates)

    @cached_property
    def house_by_time(self) -> Curve:
        """Return the house's cumulative win at the end of each instant."""
        pieces, latest = [Curve(*np.zeros((2, 1), np.int64))], Curve(*np.zeros((2, 0), np.int64))
        bucket = max(1, self.wagers // CURVE_BUCKETS)
        for block in self.scan("wagers", "time_ms house_cents"):
            # A block's last wager waits for the next block, in which its instant may go on.
            times_ms, cents = _joined([latest, Curve(block["time_ms"], block["house_cents"])])
            if len(ends := np.flatnonzero(np.diff(times_ms))):
                pieces.append(thin(times_ms[ends], cents[ends], bucket))
            latest = Curve(times_ms[-1:], cents[-1:])
        return _joined([*pieces, latest])

    def swings(self, most: int) -> list[Swing]:
        found: list[Swing] = []
        for block in self.scan("wagers", " ".join([*Swing._fields[1:], "payout_cents"])):
            wins = block["stake_cents"] - block["payout_cents"]
            for row in np.argsort(-np.abs(wins), kind="stable")[:most].tolist():
                cells = (block[name] for name in Swing._fields[1:])
                values = (c.at(row) if isinstance(c, Labels) else int(c[row]) for c in cells)
                if wins[row]:
                    found.append(Swing(int(wins[row]), *values))  # type: ignore[arg-type]
            found = sorted(found, key=lambda swing: -abs(swing.win_cents))[:most]
        return found
