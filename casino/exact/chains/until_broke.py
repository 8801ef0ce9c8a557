"""A flat stake with no goal and no limit on rounds, where the balance has no ceiling.

While the pocket covers the stake, the balance is a random walk, and one *leap* takes it to where it
first falls short. Wald's identity gives a leap's mean length. Only the stakes that are cut to the
pocket are followed one by one.
"""

from collections.abc import Iterator
from math import gcd

import numpy as np
from scipy import sparse

from casino.exact.chains.chain import ENDINGS, MOST_MOVES, Chain, Ruin
from casino.exact.chains.inversion import median_of
from casino.exact.chains.leaps import Complexes, Leaps
from casino.exact.refusal import NotExact, no_edge

MOST_WORK = 1.5e9  # roughly nanoseconds
WORK_A_MOVE, WORK_A_PASS = 12, 20_000
WORK_AT_ONCE = 10**8  # which bounds the memory
LEFT_OVER = 1e-15  # the chance of still playing, at which the chain is followed no further


class UntilBroke:
    def __init__(self, chain: Chain, stake: int) -> None:
        results = chain.net_results(stake)
        self.drift = float(sum(net * chance for net, chance in results.items()))
        if self.drift >= 0:
            raise no_edge()
        self.chain, self.cell = chain, gcd(*results)
        steps = {net // self.cell: float(chance) for net, chance in results.items()}
        if (depth := -min(steps)) > MOST_MOVES:
            raise chain.too_large()
        leapers, heights, first_moves = [], [], []
        for source, (lowest, balance, _) in enumerate(chain.positions):  # which grows as it goes
            if source < ENDINGS:
                continue
            if balance < stake:
                chain.expand(source)
                continue
            height = (balance - max(stake, lowest)) // self.cell
            leapers.append(source)
            heights.append(height)
            first_moves.append(len(chain.targets))
            falls = range(height + 1, height + depth + 1)
            landings = ((lowest, balance - fall * self.cell, 0) for fall in falls)
            chain.link(source, landings, [0.0] * depth)  # their chances depend on `z`
        self.leaps, self.leapers = Leaps(steps, heights), np.array(leapers, int)
        self.falls = np.array(heights)[:, None] + np.arange(1.0, depth + 1)
        self.leap_moves = np.array(first_moves, int)[:, None] + np.arange(depth)
        self.sources = np.repeat(chain.sources, np.diff(chain.firsts))
        count = len(chain.targets)
        self.arrivals = sparse.csr_array(
            (np.ones(count), (chain.targets, np.arange(count))), (len(chain), count)
        )
        self.passes = 0

    def solve(self) -> Ruin:
        chain, one = self.chain, np.ones(1, complex)
        if self.leaps.work(1) > MOST_WORK:
            raise NotExact("the prizes or the bankroll are too large for so finely divided a stake")
        landings = self.leaps.landings(one).real
        totals = landings.sum(axis=1, keepdims=True)
        if not np.allclose(totals, 1, rtol=0, atol=1e-6):
            raise NotExact("the house's edge is too small to calculate with")
        landings /= totals
        chain.gains[self.leapers] = -self.cell * (landings[:, :, 0] * self.falls).sum(axis=1)
        visits = np.zeros(len(chain))
        for now in self._spreads(one, landings.astype(complex)):
            visits += now[:, 0].real
            self.passes += 1
            if self.passes * (WORK_A_MOVE * len(self.sources) + WORK_A_PASS) > MOST_WORK:
                raise NotExact("there are too many states and rounds")
        rounds = np.ones(len(chain))
        rounds[self.leapers] = chain.gains[self.leapers] / self.drift  # Wald's identity
        mean = float(visits[ENDINGS:] @ rounds[ENDINGS:])
        return chain.outcome(visits, mean, *median_of(self._generating, self._work, mean))

    def _spreads(self, zs: Complexes, landings: Complexes) -> Iterator[Complexes]:
        """Yield the chance of each state, by `z`, after each further leap or cut stake."""
        chances = np.outer(self.chain.chances, zs)
        chances[self.leap_moves] = landings
        now = np.outer(self.chain.start(), np.ones_like(zs))
        yield now
        while abs(now[ENDINGS:]).sum(axis=0).max() > LEFT_OVER:
            now = self.arrivals @ (now[self.sources] * chances)
            yield now

    def _work(self, radius: float) -> float:
        return self.leaps.work(radius) + self.passes * WORK_A_MOVE * (len(self.sources) + ENDINGS)

    def _generating(self, zs: Complexes) -> Complexes:
        """Return the mean of `z ** rounds` over whole visits."""
        parts = min(len(zs), 1 + int(len(zs) * self._work(abs(zs[0])) / WORK_AT_ONCE))
        return np.concatenate([self._ended(some) for some in np.array_split(zs, parts)])

    def _ended(self, zs: Complexes) -> Complexes:
        spreads = self._spreads(zs, self.leaps.landings(zs))
        return sum((now[:ENDINGS].sum(axis=0) for now in spreads), np.zeros_like(zs))
