"""Follows each jackpot's meter through a log of wagers."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.analysis.estimates import Floats, Ints
from casino.scenario.model import Case
from casino.store.tables import Block


def is_jackpot(case: Case, wagers: Block) -> NDArray[np.bool_]:
    """Return whether each row is the payment of a jackpot."""
    names = {jackpot.logged_name for jackpot in case.jackpots}
    return wagers["bet"].among(names)


class Readings(NamedTuple):
    """How the meter that each row feeds stands, once the row's stake is on it."""

    meter: Ints
    point_chance: Floats  # that the row's stake has taken it to a secret point
    # What a hit would cost by luck. The meter is owed already, so that is the new seed or, of a
    # jackpot that must hit, the part of the seed by which it is early.
    seed_at_stake: Floats


class Meters:
    def __init__(self, case: Case) -> None:
        self._case, numbers = case, {each: at for at, each in enumerate(case.jackpots)}
        self._fed = {
            label: numbers[pit.jackpot] for label, pit in case.tables.items() if pit.jackpot
        }
        # By jackpot: the replication, what the meter last began from, and the stakes since then.
        self._latest = [(-1, 0, 0) for _ in case.jackpots]
        # By jackpot and bet: its chance, and by how many stakes a win of it beats the mean payout.
        self._odds = np.zeros((2, len(case.jackpots) + 1, len(case.bets)))
        for jackpot, at in numbers.items():
            games = {pit.game.name for pit in case.pits if pit.jackpot == jackpot}
            for code, ((name, _), bet) in enumerate(case.bets.items()):
                if name in games:
                    game = case.games[name]
                    lead = game.returns(bet).top[0] - bet.rtp if jackpot.by_top_award else 0
                    self._odds[:, at, code] = jackpot.chance_on(game, bet), lead

    def fed_by(self, wagers: Block) -> Ints:
        """Return the number of the jackpot that each row feeds, or -1."""
        return wagers["table"].map(lambda label: self._fed.get(label, -1))

    def follow(self, wagers: Block, resets: NDArray[np.bool_]) -> Readings:
        """Return the readings of the next rows. A reset takes the meter back to the seed."""
        meters, fed = np.zeros(len(resets), np.int64), self.fed_by(wagers)
        point_chances, seeds_at_stake = np.zeros((2, len(resets)))
        for number, jackpot in enumerate(self._case.jackpots):
            if not len(rows := np.flatnonzero(fed == number)):
                continue
            days, stakes = wagers["replication"][rows], wagers["stake_cents"][rows]
            last_day, last_base, carried = self._latest[number]
            is_new_day = days != np.append(last_day, days[:-1])
            starts = is_new_day | np.append(True, resets[rows[:-1]])
            first = np.flatnonzero(starts)[starts.cumsum() - 1]
            staked = stakes.cumsum() - (stakes.cumsum() - stakes)[first]
            bases = np.where(is_new_day[first], jackpot.meter, jackpot.seed)
            if not is_new_day[0]:
                bases[first == 0] = last_base
                staked[first == 0] += carried
            if resets[rows[-1]]:
                self._latest[number] = days[-1], jackpot.seed, 0
            else:
                self._latest[number] = days[-1], bases[-1], staked[-1]
            after = bases + _share(staked, jackpot.contribution)
            seeds_at_stake[rows] = jackpot.seed
            if limit := jackpot.must_hit_by:
                after = after.clip(max=limit)
                before = (bases + _share(staked - stakes, jackpot.contribution)).clip(max=limit)
                point_chances[rows] = (after - before) / (limit - before).clip(1)
                seeds_at_stake[rows] *= (limit - after) / (limit - bases)
            meters[rows] = after
        return Readings(meters, point_chances, seeds_at_stake)

    def luck(
        self, wagers: Block, bets: Ints, prizes: Ints | Floats, point_chances: Floats
    ) -> tuple[Floats, Floats]:
        """Return each wager's mean win of these prizes, and the variance that this adds."""
        cells = self.fed_by(wagers) * len(self._case.bets) + bets  # -1 is the last row
        chance, lead = self._odds.reshape(2, -1).take(cells, axis=1)
        chance = chance + point_chances
        due = chance * prizes
        return due, due * ((1 - chance) * prizes + 2 * lead * wagers["stake_cents"])


def _share(cents: Ints, share: Fraction) -> Ints:
    parts, whole = share.as_integer_ratio()
    return cents // whole * parts + cents % whole * parts // whole
