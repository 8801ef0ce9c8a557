"""A checked group of players, with the pits where they play and what they bet at each."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from casino.core.money import UNLIMITED
from casino.core.random_values import RandomValue
from casino.floor.state import Policy, Traits
from casino.floor.strategies import FLAT
from casino.games.family import Bet
from casino.scenario.code import Code
from casino.scenario.pit_model import Pit
from casino.scenario.schedules import Schedule

NO_LIMIT = RandomValue.fixed(UNLIMITED)


class Entry(NamedTuple):
    """One bet of a layout. Its amount is in cents, or is a multiple of the round's stake."""

    bets: tuple[Bet, ...]  # just one, except that odds have one for each point
    cents: int = 0  # UNLIMITED for the most odds allowed
    multiple: Fraction = Fraction()
    most: int = 1
    names_stake: bool = False  # whether the multiple is spelt out, as in `2x stake`

    @property
    def name(self) -> str:
        return self.bets[0].logged_name

    @property
    def line(self) -> str:
        """Return the name of the bet that these odds back, or "" if they are not odds."""
        return backs[0] if (backs := self.bets[0].backs) else ""


Entries = tuple[Entry, ...]


def place_names(entries: Entries) -> list[str]:
    """Return the bet on each place of a layout. Odds have as many places as their line bet."""
    counts = {entry.name: entry.most for entry in entries}
    return [entry.name for entry in entries for _ in range(counts[entry.line or entry.name])]


class Choice(NamedTuple):
    """A pit where a group plays, how much they like it, and each bet's share of their wagers."""

    pit: Pit
    weight: Fraction  # under `table`
    onward: Fraction  # under `then`
    policy: Policy
    bets: tuple[tuple[Bet, Fraction], ...]
    layout: Entries = ()

    @property
    def layouts(self) -> tuple[Entries, ...]:
        """Return the layouts that they pick among. At a game with state, each of `bets` is one."""
        if self.layout:
            return (self.layout,)
        if not self.pit.game.has_state:
            return ()
        return tuple((Entry((bet,), multiple=Fraction(1)),) for bet, _ in self.bets)

    @property
    def only_stake(self) -> int | None:
        """Return the one stake that they ever make here, if any. None is cut below the minimum."""
        pit, policy = self.pit, self.policy
        is_least = policy.strategy == FLAT and policy.base.span[1] <= pit.min_bet
        is_fixed = is_least or pit.min_bet == pit.max_bet
        return pit.min_bet if is_fixed and pit.min_bets.is_steady else None

    @property
    def outlay(self) -> int:
        """Return how many times the table's minimum they need to play a round."""
        return max(bet.terms.outlay for bet, _ in self.bets)

    @property
    def why_dependent(self) -> str:
        """Return why their rounds are not independent draws from a pay table, or ""."""
        return self.pit.game.why_dependent([bet for bet, _ in self.bets])

    @property
    def watches(self) -> bool:
        """Return whether they are counters who sit out the rounds at some counts."""
        return 0 in self.policy.ramp

    @property
    def has_no_limit(self) -> bool:
        """Return whether neither rounds nor time limit a sitting."""
        return (self.policy.rounds, self.policy.stay) == (UNLIMITED, NO_LIMIT)

    @property
    def edge(self) -> Fraction:
        return sum((bet.edge * chance for bet, chance in self.bets), Fraction())


@dataclass(frozen=True)
class Group:
    name: str
    count: int
    arrivals: Schedule[Fraction] | None  # a millisecond
    choices: tuple[Choice, ...]
    leaves: Fraction  # the weight of `leave` under `then`
    traits: Traits
    comps: Fraction
    loss_rebate: Fraction
    behaviour: Code | None = None
    may_move: bool = False  # their behaviour may take them even to pits that no key names
    weighs_seats: bool = False  # a newcomer multiplies each pit's weight by its open seats
    usual_choice: Choice | None = None  # whose usual stake a bankroll or buy-in such as 20x goes by

    @property
    def usual_base(self) -> RandomValue:
        return self.usual_choice.policy.base if self.usual_choice else RandomValue.fixed(0)

    def pull(self, choice: Choice) -> Fraction:
        """Return a newcomer's weight for the pit, when all of its tables are open."""
        if self.weighs_seats:
            return choice.weight * choice.pit.most_tables * choice.pit.seats
        return choice.weight

    @property
    def moves(self) -> bool:
        return self.wanders or any(choice.onward for choice in self.choices)

    @property
    def wanders(self) -> bool:
        """Return whether their behaviour may take them to any of their pits."""
        has_more = not all(choice.weight or choice.onward for choice in self.choices)
        return bool(self.behaviour and (self.may_move or has_more))

    def possible_bets(self, choice: Choice) -> list[Bet]:
        """Return the group's bets, after all of the game's if a behaviour may place those too."""
        own = [bet for bet, _ in choice.bets]
        return [*choice.pit.game.bets, *own] if self.behaviour else own

    @property
    def has_goal(self) -> bool:
        return self.traits.goal != NO_LIMIT or self.traits.win_goal.amount != NO_LIMIT

    @property
    def rounds(self) -> int:
        """Return the most rounds of a visit, apart from those that play out its last bets."""
        return UNLIMITED if self.moves else max(each.policy.rounds for each in self.choices)
