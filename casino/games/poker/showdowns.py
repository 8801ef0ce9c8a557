"""From counts of the dealer's hands to the ways of each showdown, and to the last decision.

Three counts say all: the hands that are weaker than the player's, those that are no stronger, and
those that do not qualify.
"""

from typing import Any

import numpy as np

from casino.core.records import inlined
from casino.games.cards.sets import Sets
from casino.games.poker.variants import PostedAnte


@inlined
def showdown_ways(weaker: Any, no_stronger: Any, unqualified: Any, hands: int) -> tuple[Any, ...]:
    """Return the ways to each of `SHOWDOWNS`, from one situation's counts or from arrays."""
    beaten, beaten_or_tied = np.minimum(weaker, unqualified), np.minimum(no_stronger, unqualified)
    return (
        unqualified - beaten_or_tied,
        hands - no_stronger - (unqualified - beaten_or_tied),
        beaten_or_tied - beaten,
        no_stronger - weaker - (beaten_or_tied - beaten),
        beaten,
        weaker - beaten,
    )


def ways_from(counts: Sets, hands: int) -> list[Sets]:
    """Return `showdown_ways` for an array whose last axis begins with the three counts."""
    weaker, no_stronger, unqualified = (counts[..., at].astype(np.int64) for at in range(3))
    return list(showdown_ways(weaker, no_stronger, unqualified, hands))


def beats_folding(ante: PostedAnte, lines: Sets, ways: list[Sets]) -> Sets:
    """Return in which situations of the last street the raise is worth more than a fold."""
    gains = ante.nets[max(ante.variant.streets[-1].amounts)] - ante.folded(0)
    return np.asarray(sum(gain[lines] * each for gain, each in zip(gains.T, ways, strict=True))) > 0
