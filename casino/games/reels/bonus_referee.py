"""The referee's part in a bonus, once it has read from the reels which ones start.

`starts` has a row for each wager and a column for each bonus: the count that started it, or 0.
"""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate

import numpy as np

from casino.core.streams import StreamKey, Words, word_blocks
from casino.games.reels.stated import Bonus, OneLineRules

NO_SUCH_PRIZE = -1
PRIZE = r"(\d{1,30}(?:\.\d{1,30}|/[1-9]\d{0,30})?)"
TICKETS = 2**62


def starts_on_line(rules: OneLineRules, stops: Words) -> Words:
    """Return the starts of a one-line machine, given a row of stops, from 0, for each reel."""
    starts = np.zeros((stops.shape[1], len(rules.bonuses)), np.int64)
    for shown, bonus in zip(starts.T, rules.bonuses, strict=True):
        for strip, own in zip(rules.strips, stops, strict=True):
            shown += np.array([bonus.symbol in stop.split("+") for stop in strip])[own]
        shown[shown < bonus.fewest] = 0
    return starts


def logged_prizes(bonuses: Sequence[Bonus], cost: int, counts: Sequence[int], text: str) -> int:
    """Return what one wager's bonuses paid, from text such as `; 7 coin pay 37.5`.

    The text must name just those that start, each with its count and with a prize that its game
    can give on that count. Otherwise return `NO_SUCH_PRIZE`.
    """
    started = [(bonus, count) for bonus, count in zip(bonuses, counts, strict=True) if count]
    due = "".join(f"; {count} {re.escape(bonus.symbol)} pay {PRIZE}" for bonus, count in started)
    if not (stated := re.fullmatch(due, text)):
        return NO_SUCH_PRIZE
    prizes = [Fraction(total_bets) * cost for total_bets in stated.groups()]
    for (bonus, count), prize in zip(started, prizes, strict=True):
        if prize.denominator > 1 or int(prize) not in bonus.prizes[count]:
            return NO_SUCH_PRIZE
    return int(sum(prizes))


class Raffle:
    """Draws the bonuses' prizes for `--simulate`. Each prize has its share of the tickets."""

    def __init__(self, bonuses: Sequence[Bonus], key: StreamKey) -> None:
        self._words = [word_blocks(key, 1 + at) for at in range(len(bonuses))]
        self._books = [dict[int, tuple[Words, Words]]() for _ in bonuses]
        for bonus, books in zip(bonuses, self._books, strict=True):
            for count, weights in bonus.prizes.items():
                sums = list(accumulate(weights.values()))
                ends = [so_far * TICKETS // sums[-1] for so_far in sums]
                books[count] = np.array(list(weights)), np.array(ends)

    def prizes(self, starts: Words) -> Words:
        """Return what each wager's bonuses pay in all."""
        won = np.zeros(len(starts), np.int64)
        for counts, words, books in zip(starts.T, self._words, self._books, strict=True):
            wagers = np.flatnonzero(counts)
            tickets = words(len(wagers)) % TICKETS
            for count, (prizes, ends) in books.items():
                own = counts[wagers] == count
                won[wagers[own]] += prizes[ends.searchsorted(tickets[own], "right")]
        return won
