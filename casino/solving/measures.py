"""The measures that can be solved for. They are those of `summary()` and `queues()`, and `gain`."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import ceil, inf
from typing import Literal, NamedTuple

from casino.analysis.comparison import compare
from casino.analysis.estimates import Estimate, Moments, proportion
from casino.analysis.means import EXPECTED_COLUMNS, EXPECTED_MEASURES, means_of, totals
from casino.analysis.quantiles import quantiles
from casino.analysis.queues import queues
from casino.analysis.summary import endings_of, house_broke, median_profit
from casino.analysis.trust import CONDUCT_COLUMNS, Measure
from casino.core.errors import quote, suggest
from casino.core.names import fold
from casino.reading import values
from casino.reading.tree import Node
from casino.scenario.amounts import small_share
from casino.scenario.model import Case
from casino.store.reading import Run

GAIN = "gain"
Columns = dict[str, str]  # by table
# In the fewest replications that can settle a rare event, it is due this many times.
LEAST_DUE = 6


class Yardstick(NamedTuple):
    """A measure: how it is estimated from case 0 of a run, and which columns that reads.

    An estimate that cannot be trusted has no value.
    """

    unit: Literal["dollars", "share", "ms"]
    is_ceiling: bool  # a target for it is met from below
    estimate: Callable[[Run], Estimate]
    columns: Callable[[Case], Columns]


def _mean(name: str, run: Run) -> Estimate:
    means, sample = means_of(run, 0), Moments()
    for piece in totals(run, 0):
        sample.add(piece[name])
    is_expected = name in EXPECTED_MEASURES
    judgement = means.expected_judgement(name) if is_expected else means.trust.of(Measure.WIN)
    return judgement._replace(may_be_constant=True).expected(sample.estimate)


def _gain(run: Run) -> Estimate:
    (found,) = (each for each in compare(run) if each.measure == "expected_profit")
    return found.estimate if found.rests_on_rare_outcomes else _steady(found.estimate)


def _steady(estimate: Estimate) -> Estimate:
    """Take a figure that was the same in every replication as known."""
    return estimate if estimate.has_interval else Estimate(*[estimate.value] * 3)


def _median_win(run: Run) -> Estimate:
    return quantiles(lambda: run.column("runs", "win_cents", 0), [0.5])[0.5]


def _reserve(level: float, run: Run) -> Estimate:
    """Estimate a reserve. Any figure that the house's bankroll cuts off is infinite."""
    found = quantiles(lambda: (-low for low in run.column("runs", "lowest_cents", 0)), [level])
    bankroll = run.scenario.cases[0].house.bankroll
    return Estimate(*(inf if each > bankroll else each for each in found[level]))


def _losing_day(run: Run) -> Estimate:
    losing = sum(int((wins < 0).sum()) for wins in run.column("runs", "win_cents", 0))
    return proportion(losing, run.replications[0])


def _players_broke(run: Run) -> Estimate:
    return endings_of(run, run.scenario.cases[0])[0].share(run.replications[0])


def _of_queues(name: str, run: Run) -> Estimate:
    return _steady(getattr(queues(run, 0), name))


def _for_means(case: Case) -> Columns:
    expected = " ".join(EXPECTED_COLUMNS)
    columns = {"runs": f"win_cents profit_cents visits turned_away priced_out {expected}"}
    if len(case.pits) > 1:  # some may be calculated, and others not
        columns["hours"] = f"table {expected}"
    if case.codes:  # trust then depends on how the visits staked
        columns["players"] = f"{CONDUCT_COLUMNS} expected_cents"
    return columns


def _only(table: str, columns: str) -> Callable[[Case], Columns]:
    return lambda case: {table: columns}


def _reserve_for(level: float) -> Yardstick:
    return Yardstick("dollars", True, partial(_reserve, level), _only("runs", "lowest_cents"))


_FOR_QUEUES = _only("players", "table waited_ms arrived_ms reason found_closed")
MEASURES = {
    GAIN: Yardstick("dollars", False, _gain, _for_means),
    **{
        name: Yardstick("dollars", False, partial(_mean, name), _for_means)
        for name in ("expected_profit", "expected_win", "profit", "win")
    },
    "median_win": Yardstick("dollars", False, _median_win, _only("runs", "win_cents")),
    "median_profit": Yardstick(
        "dollars", False, partial(median_profit, case=0), _only("runs", "profit_cents")
    ),
    "reserve_99": _reserve_for(0.99),
    "reserve_999": _reserve_for(0.999),
    "losing_day": Yardstick("share", True, _losing_day, _only("runs", "win_cents")),
    "house_broke": Yardstick(
        "share", True, partial(house_broke, case=0), _only("runs", "house_broke")
    ),
    "players_broke": Yardstick(
        "share", True, _players_broke, _only("players", "group reason rounds waited_ms arrived_ms")
    ),
    **{
        name: Yardstick("share", True, partial(_of_queues, name), _FOR_QUEUES)
        for name in ("turned_away", "found_full", "found_closed", "priced_out", "waited")
    },
    **{
        name: Yardstick("ms", True, partial(_of_queues, name), _FOR_QUEUES)
        for name in ("mean_wait_ms", "wait_95_ms")
    },
}


@dataclass(frozen=True)
class Target:
    """A measure and the value that it must meet. Money is in dollars, as in `summary()`."""

    name: str
    yardstick: Yardstick
    value: float
    rarity: float = 1  # the share of replications on which it turns

    @property
    def fewest_replications(self) -> int:
        return ceil(LEAST_DUE / self.rarity)

    @property
    def is_reserve(self) -> bool:
        return self.name.startswith("reserve_")

    def estimate(self, run: Run) -> Estimate:
        found = self.yardstick.estimate(run)
        if self.yardstick.unit == "dollars":
            return Estimate(*(cents / 100 for cents in found))
        return found

    def shortfall(self, estimate: Estimate) -> Estimate:
        """Return by how much the target is missed. A figure that equals it meets it."""
        excess = estimate.plus(-self.value)
        rounding = 1e-9 * (1 + abs(self.value))
        return (excess if self.yardstick.is_ceiling else -excess).plus(-rounding)


def read_target(measure: str, value: Node) -> Target:
    name, rarity = fold(measure), 1.0
    if digits := re.fullmatch(r"reserve_(9\d{1,6})", name):
        level = float(f"0.{digits[1]}")
        yardstick, rarity = _reserve_for(level), round(1 - level, 9)
    elif name in MEASURES:
        yardstick = MEASURES[name]
    else:
        raise value.error(f"unknown measure {quote(measure)}; {suggest(name, MEASURES)}")
    if yardstick.unit == "dollars":
        return Target(name, yardstick, value.read(values.signed(values.money)) / 100, rarity)
    number = float(value.read(small_share) if yardstick.unit == "share" else value.read(_wait_ms))
    if not number or (yardstick.unit == "share" and number == 1):
        raise value.error(
            f"no sample can show that {name} is exactly {value.text}; give a target near it"
        )
    if name in ("losing_day", "house_broke"):
        rarity = min(number, 1 - number)
    return Target(name, yardstick, number, rarity)


def _wait_ms(text: str) -> float:
    return values.duration(text) if text[-1].isalpha() else float(values.decimal(text))
