"""Plays out bets that last, for `casino odds --simulate`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from casino.core.streams import Words, word_limits
from casino.core.tallies import block_sizes, counts_of
from casino.games.family import Bet, Tick
from casino.games.lasting.game import LastingGame

BETS_AT_ONCE = 250_000


def play_out(
    game: LastingGame, members: list[Bet], plays: int, words: Callable[[int], Words], tick: Tick
) -> Counter[Fraction]:
    """How often each return came, on so many bets of random members, each always working."""
    counts: Counter[Fraction] = Counter()
    among, results = word_limits([1] * len(members)), word_limits(game.table.weights)
    for size in block_sizes(plays, BETS_AT_ONCE):
        picked = np.bincount(among.searchsorted(words(size)), minlength=len(members))
        for member, count in zip(members, picked.tolist(), strict=True):
            bet, stages = game.named[member.name], np.zeros(count, np.int64)
            moves = np.reshape(bet.returns, (-1, game.phases, len(results)))[:, bet.working_phase]
            while len(stages):
                moved = moves[stages, results.searchsorted(words(len(stages)))]
                for amount, each in counts_of(moved[moved >= 0]).items():
                    counts[Fraction(amount, bet.denominator)] += each
                stages = ~moved[moved < 0]
        tick(size)
    return counts
