"""Where the theoretical win is not the mean of the win, and so cannot stand in for it."""

from __future__ import annotations

from casino.games.lasting import LastingBet
from casino.scenario.model import Case

USES_REAL_WIN = "Expected profit therefore goes by the real win here."


def why_theo_is_off(case: Case) -> list[str]:
    """A sentence for each cause. In most cases there is none."""
    # These can come down at a stage at which they are worth more than when they were put down.
    given_up = dict.fromkeys(
        bet.name
        for bet in case.bets.values()
        if isinstance(bet, LastingBet) and len(bet.stages) > 1 and not bet.terms.is_contract
    )
    causes = []
    if given_up:
        causes.append(
            "The expected win counts resolved bets only. Players who leave take down "
            f"{' and '.join(given_up)} bets that have a point, and so give up about a fifth of "
            "each; the house's true mean win is higher by that much."
        )
    return causes
