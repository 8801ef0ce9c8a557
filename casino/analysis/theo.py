"""Where the theoretical win is not the mean of the win, and so cannot stand in for it."""

from __future__ import annotations

from casino.core.money import UNLIMITED
from casino.floor.strategies import BOLD, DALEMBERT, FIBONACCI, MARTINGALE
from casino.games.blackjack.game import Blackjack
from casino.games.lasting import LastingBet
from casino.scenario.long_run import typical_stake, usual_stake_of
from casino.scenario.model import Case, Choice, Group, Pit
from casino.scenario.playing import counts_cards

STAKING_ALL = (BOLD, MARTINGALE, DALEMBERT, FIBONACCI)  # sooner or later
FEW_STAKES = 10  # with more, hands that lack the money move the edge less than a cut card does
USES_REAL_WIN = "Expected profit therefore goes by the real win here."


def counting_at(group: Group) -> list[Pit]:
    return [choice.pit for choice in group.choices if counts_cards(choice)]


def unknown_at(group: Group) -> list[Pit]:
    """The blackjack pits at which a behaviour bets. It may count cards, or stake too much."""
    return [c.pit for c in group.choices if group.behaviour and c.pit.game.has_decisions]


def short_at(case: Case, group: Group) -> list[Pit]:
    """The blackjack pits at which the group will often lack the money to double or split."""
    traits = group.traits
    at_hand = min(
        traits.bankroll.typical, traits.buy_in.typical if case.house.service else UNLIMITED
    )

    def is_short(choice: Choice) -> bool:
        stake = max(usual_stake_of(choice, typical_stake(group, choice)), choice.pit.min_bet)
        return choice.manner.strategy in STAKING_ALL or at_hand < FEW_STAKES * stake

    return [each.pit for each in group.choices if each.pit.game.has_decisions and is_short(each)]


def where_theo_is_near(case: Case) -> list[str]:
    """It is so close that it still serves, though a very large run can tell the difference."""
    games = [case.games[name] for name, _ in case.bets]
    if not any(isinstance(game, Blackjack) and game.carries_over for game in games):
        return []
    return [
        "The expected win at blackjack is for a fresh shoe. A cut card adds about 0.02 points to "
        "the edge with six decks, and over 0.1 with one."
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
    if simulated := [name for name, game in case.games.items() if game.return_error]:
        causes.append(
            f"The return of {' and '.join(simulated)} is simulated, not exact, so the expected win "
            "has that simulation's error too."
        )
    if counters := [group.name for group in case.groups if counting_at(group)]:
        causes.append(
            f"For the card counters ({', '.join(counters)}), the expected win is that of a flat "
            "bettor who plays basic strategy, so it leaves out all that counting gains."
        )
    if unknown := [group.name for group in case.groups if unknown_at(group)]:
        causes.append(
            f"A behaviour ({', '.join(unknown)}) may change the edge at blackjack, by counting the "
            "cards or by leaving too little to double or split. The expected win leaves that out."
        )
    if short := [group.name for group in case.groups if short_at(case, group)]:
        causes.append(
            "The expected win at blackjack is for players who can always pay to double or split. "
            f"Some here ({', '.join(short)}) often cannot, which adds about 2 points to the edge "
            "on such a hand."
        )
    return causes
