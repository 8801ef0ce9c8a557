"""Where the theoretical win is not the mean of the win, and so cannot stand in for it."""

from __future__ import annotations

from casino.games.blackjack.game import Blackjack
from casino.games.lasting import LastingBet
from casino.scenario.model import Case, Group, Pit
from casino.scenario.playing import counts_cards

USES_REAL_WIN = "Expected profit therefore goes by the real win here."


def counting_at(group: Group) -> list[Pit]:
    return [choice.pit for choice in group.choices if counts_cards(group, choice)]


def where_theo_is_near(case: Case) -> list[str]:
    """It is so close that it still serves, though a very large run can tell the difference."""
    games = [case.games[name] for name, _ in case.bets]
    if not any(isinstance(game, Blackjack) and game.carries_over for game in games):
        return []
    return [
        "The expected win at blackjack is for a fresh shoe, and players who can always pay to "
        "double or split. A cut card adds about 0.02 points to the edge with six decks, and over "
        "0.1 with one."
    ]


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
    if counters := [group.name for group in case.groups if counting_at(group)]:
        causes.append(
            f"For the card counters ({', '.join(counters)}), the expected win is that of a flat "
            "bettor who plays basic strategy, so it leaves out all that counting gains."
        )
    return causes
