"""What blackjack keeps for each player and each bet, as the floor's records."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field

from casino.core.records import record
from casino.games.blackjack.house import MOST_HANDS
from casino.games.rounds import Payoff, PlayerState, Spot


@record
class StrategyCard:
    """A playing strategy, in the form in which the dealing looks it up."""

    cells: Sequence[int] = ()  # of a chart or, for a counter, of one for each true count in turn
    counts: int = 0  # how many such charts a counter has
    mistakes: int = 0  # in a billion decisions
    worths: Sequence[int] = ()  # of the bet after each card, by which the card's luck is measured


@record
class BlackjackPayoff(Payoff):
    strategy: StrategyCard
    side_bet: int = 0  # its number in `side_bets`, or 0 for the hand


@record
class BlackjackPlayer(PlayerState):
    """A player's count, and their hands. Their `advantage` is the true count."""

    shuffles: int = -1  # of the shoe that they are counting. No shoe has a newcomer's number
    running_count: int = 0
    seen: int = 0
    # The round under way: the cards first dealt, and for each hand its first card, total and bets
    cards: list[int] = field(default_factory=lambda: [0, 0])
    hands: int = 0
    firsts: list[int] = field(default_factory=lambda: [0] * MOST_HANDS)
    totals: list[int] = field(default_factory=lambda: [0] * MOST_HANDS)
    bets: list[int] = field(default_factory=lambda: [0] * MOST_HANDS)
    insurance: int = 0


@record
class BlackjackSpot(Spot):
    """A spot as blackjack sees it. It adds no field, since the floor makes plain spots."""

    payoff: BlackjackPayoff = field(init=False)
    player_state: BlackjackPlayer = field(init=False)
    next: BlackjackSpot | None = None
