"""A machine known only by its hold, standard deviation and hit rate, as on a maker's sheet.

Its pay table is a stand-in. The prizes are whole numbers of stakes, so that no payout is rounded.
Their chances mix three shapes that all have the right mean win, in the one proportion that gives
the right deviation. All of it is done in fractions, so every platform finds the same table.

A run stores only the three figures. A change to any number here would change its wagers.
"""

from bisect import bisect_right
from fractions import Fraction
from functools import partial
from math import ceil, floor, sqrt
from typing import NamedTuple

from casino.core.errors import ScenarioError, quote
from casino.games.counting.pay_table import PayTable, PayTableOdds, play_rule
from casino.games.family import MACHINE, Bet, Kind
from casino.games.odds import Odds
from casino.reading import values
from casino.reading.section import Key, Section
from casino.wording.amounts import number

PRIZES = (1, 2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)
# The top prize is at least so many variances, at which the tail takes about a fifth of the return.
# It is also at least so many times the spins for each win, which leaves room for the usual wins.
TOP_IN_VARIANCES, TOP_IN_SPINS_A_WIN = 16, 50
# The scale of the usual wins, in spins for each win. Above 2, their mean is never too low.
USUAL_SCALE = Fraction(5, 2)
CHANCE_STEP = Fraction(1, 10**15)
LEAST_HIT_RATE, LEAST_PAYBACK = Fraction(1, 100), Fraction(1, 2)
STAND_IN = (
    "This pay table is a stand-in that matches three figures: the hold, the SD and the hit rate. "
    "Its prizes, and so its top payout and other figures of the tail, are not the real machine's."
)
Chances = dict[int, Fraction]  # by prize


class WinShapes(NamedTuple):
    """Three ways to share the wins among the prizes, with one mean and ever more spread."""

    narrow: Chances
    usual: Chances
    wide: Chances


def _moment(chances: Chances, power: int) -> Fraction:
    return sum((chance * prize**power for prize, chance in chances.items()), Fraction())


def _mixed(first: Chances, second: Chances, power: int, wanted: Fraction) -> Chances:
    """Return the mixture of the two whose moment of this power is `wanted`."""
    share = (wanted - _moment(first, power)) / (_moment(second, power) - _moment(first, power))
    return {
        prize: (1 - share) * first.get(prize, 0) + share * second.get(prize, 0)
        for prize in first | second
    }


def _narrowest(mean: Fraction) -> Chances:
    """Return the chances of the two neighbouring prizes that have this mean."""
    above = min(bisect_right(PRIZES, mean), len(PRIZES) - 1)
    return _mixed({PRIZES[above - 1]: Fraction(1)}, {PRIZES[above]: Fraction(1)}, 1, mean)


def _diluted(weights: Chances, mean: Fraction) -> Chances:
    """Return these prizes, among enough wins of one stake to bring their mean down to `mean`."""
    total = sum(weights.values())
    shares = {prize: weight / total for prize, weight in weights.items()}
    return _mixed({1: Fraction(1)}, shares, 1, mean)


def _shapes(hold: Fraction, hit_rate: Fraction, top: int) -> WinShapes:
    """Return the shapes. The hold only dilutes them, so a sweep of it moves few spins' prizes."""
    mean, prizes = (1 - hold) / hit_rate, [prize for prize in PRIZES if 1 < prize <= top]
    # The usual wins thin out by a power law. In the tail, each prize has as much of the return.
    usual = {prize: prize / (prize + USUAL_SCALE / hit_rate) ** 4 for prize in prizes}
    tail = {prize: Fraction(1, prize) for prize in prizes if prize * hit_rate > 1}
    return WinShapes(_narrowest(mean), _diluted(usual, mean), _diluted(tail, mean))


def variance_span(hold: Fraction, hit_rate: Fraction) -> tuple[Fraction, Fraction]:
    """Return the least and the most variance that a table with these figures can have."""
    narrow, _, wide = _shapes(hold, hit_rate, PRIZES[-1])
    least, most = (hit_rate * _moment(each, 2) - (1 - hold) ** 2 for each in (narrow, wide))
    return least, most


def prize_chances(hold: Fraction, sd: Fraction, hit_rate: Fraction) -> Chances:
    """Return the chance of each prize, from 0 up. The variance must be within `variance_span`."""
    square = (sd**2 + (1 - hold) ** 2) / hit_rate  # the mean square of a win
    wanted_top = max(TOP_IN_VARIANCES * sd**2, TOP_IN_SPINS_A_WIN / hit_rate)
    least_top = min(ceil(wanted_top), PRIZES[-1])
    options = (_shapes(hold, hit_rate, top) for top in PRIZES if top >= least_top)
    narrow, usual, wide = next(each for each in options if square <= _moment(each.wide, 2))
    wins = _mixed(usual, narrow if square < _moment(usual, 2) else wide, 2, square)
    # Exact chances would have hundreds of digits. What rounding takes from the hit rate and the
    # return is put back, so it moves only the deviation, by under 0.0001 of a stake.
    chances = {prize: hit_rate * wins[prize] // CHANCE_STEP * CHANCE_STEP for prize in wins}
    if missing := hit_rate - _moment(chances, 0):
        for prize, share in _narrowest((1 - hold - _moment(chances, 1)) / missing).items():
            chances[prize] = chances.get(prize, 0) + missing * share
    chances[0] = 1 - hit_rate
    return {prize: chance for prize, chance in sorted(chances.items()) if chance}


class StandInSlot(PayTable):
    preface = STAND_IN

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        return StandInOdds(self, only, played)


class StandInOdds(PayTableOdds):
    caution = STAND_IN
    play_in_words = f"{PayTableOdds.play_in_words} {STAND_IN}"

    def payable_outcomes(self, bet: Bet) -> dict[int, tuple[str, Fraction]]:
        raise ScenarioError(f"{self.game.name} has no pays of its own; its edge is its 'hold'")


def _percentage(share: Fraction) -> str:
    return f"{number(100 * share)}%"


def _hold(text: str) -> Fraction:
    hold = values.ratio(text, "a share of the stakes, such as 8%")
    if hold >= 1 and not text.endswith("%"):
        raise ValueError(f"{quote(text)} is ambiguous as a hold; write it with a % sign")
    if hold >= LEAST_PAYBACK:
        advice = f"; for that payback, write {_percentage(1 - hold)}" if hold <= 1 else ""
        raise ValueError(
            f"{quote(text)} looks like a payback. The hold is the share of the stakes that the "
            f"house keeps, from 0% to under {_percentage(LEAST_PAYBACK)}{advice}"
        )
    return hold


def _sd(text: str) -> Fraction:
    return values.decimal(text.rstrip("xX\u00d7 "), "a number of stakes, such as 8")


def _check_possible(section: Section, hold: Fraction, sd: Fraction, hit_rate: Fraction) -> None:
    if not LEAST_HIT_RATE <= hit_rate < 1 - hold:
        raise section["hit_rate"].error(
            f"with a hold of {_percentage(hold)}, the hit rate can be from "
            f"{_percentage(LEAST_HIT_RATE)} to under {_percentage(1 - hold)}, since each win of "
            "this kind of game pays the stake or more"
        )
    least, most = variance_span(hold, hit_rate)
    if not least <= sd**2 <= most:
        raise section.node.entries.get("sd", section.node).error(
            f"with a hold of {_percentage(hold)} and a hit rate of {_percentage(hit_rate)}, 'sd' "
            f"can be from {ceil(100 * sqrt(least)) / 100:g} to {floor(100 * sqrt(most)) / 100:g} "
            f"stakes, and not {number(sd)}; change it, or 'hit_rate'"
        )


def build(name: str, section: Section) -> PayTable:
    hold = section.value("hold", _hold, None)
    sd, hit_rate = section.parse("sd", _sd), section.parse("hit_rate", values.probability)
    if hold is None or section.problems:
        raise ScenarioError([])  # the cause is already noted
    _check_possible(section, hold, sd, hit_rate)
    chances = prize_chances(hold, sd, hit_rate)
    wheel = {f"{prize}x": chance for prize, chance in chances.items()}
    play = partial(play_rule, lambda chance: chance.pick(wheel))
    returns = {"spin": list(map(Fraction, chances))}
    game = StandInSlot(name, MACHINE, list(wheel), list(wheel.values()), returns, play)
    if "sd" not in section:
        game.warnings = (f"it has no 'sd', so its swings rest on an assumed one of {sd} stakes",)
    return game


KIND = Kind(
    build,
    {
        "hold": Key("The share of the stakes that the house keeps, such as 8%", required=True),
        "sd": Key("The standard deviation of a spin, in stakes", default="8"),
        "hit_rate": Key("The share of spins that pay anything", default="25%"),
    },
)
