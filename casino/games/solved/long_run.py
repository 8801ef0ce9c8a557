"""What comes of playing a game in one way for ever, with its memory carried from round to round."""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction

from casino.core.errors import ScenarioError
from casino.games.counting.equations import checked, solve
from casino.games.counting.graph import Decisions, closed_components
from casino.games.solved.stated import Payment, StatedGame

Measure = Callable[[Payment], Fraction | int]


class LongRun:
    """The share of rounds that begin with each memory, and that come to each end."""

    def __init__(self, stated: StatedGame, decisions: Decisions) -> None:
        """Raise ScenarioError if a round may not end, or if the game has no single long run."""
        graph = stated.graph
        graph.refuse_endless_loops(decisions)
        # By the memory at the start of a round
        self._rounds: list[list[tuple[Payment, Fraction]]] = []
        self._moves: list[dict[int, Fraction]] = []
        for root in graph.roots:
            chances = graph.ending_chances(root, decisions).items()
            self._rounds.append([(graph.nodes[at].about, chance) for at, chance in chances])
            self._moves.append(defaultdict(Fraction))
            for payment, chance in self._rounds[-1]:
                self._moves[-1][payment.memory] += chance
        self._anchor = self._lasting_memory(stated)
        self.shares = self._shares()

    def _lasting_memory(self, stated: StatedGame) -> int:
        """Return a value of the memory to which a table always comes back."""
        groups = closed_components(range(len(self._moves)), self._moves.__getitem__)
        first, *others = sorted(map(min, groups))
        if others:
            one, other = stated.memories[first], stated.memories[others[0]]
            raise ScenarioError(
                f"the memory has no single long run: a table at {one} never gets to {other}, nor "
                "the other way round, so its odds would depend on its first rounds. Give the rule "
                "a way back, such as a reset"
            )
        return first

    def _shares(self) -> list[Fraction]:
        """Count the visits to each memory between two to the anchor, and scale them."""
        rows: dict[int, dict[int, Fraction]] = {memory: {} for memory in range(len(self._moves))}
        for memory, moves in enumerate(self._moves):
            for after, chance in moves.items():
                if after != self._anchor:
                    rows[after][memory] = chance
        visits = solve(rows, {self._anchor: Fraction(1)})
        total = sum(visits.values())
        return [checked(visits[memory] / total) for memory in rows]

    def chances(self, measure: Measure) -> dict[Fraction | int, Fraction]:
        """Return the chance of each value that a measure of the round can have."""
        found = defaultdict[Fraction | int, Fraction](Fraction)
        for share, ends in zip(self.shares, self._rounds, strict=True):
            if share:
                for payment, chance in ends:
                    found[measure(payment)] += share * chance
        return dict(found)

    def mean(self, measure: Measure) -> Fraction:
        return sum((value * chance for value, chance in self.chances(measure).items()), Fraction())

    def variance(self, measure: Measure) -> Fraction:
        return self.mean(lambda end: measure(end) ** 2) - self.mean(measure) ** 2

    def advantages(self, measure: Measure) -> list[Fraction]:
        """Return how much more the measure comes to over all time, by the memory that it starts at.

        They are measured from one of the memories, which has 0.
        """
        mean, rows, gains = self.mean(measure), {}, {}
        for memory, ends in enumerate(self._rounds):
            rows[memory] = {} if memory == self._anchor else self._moves[memory]
            if memory != self._anchor:
                gains[memory] = sum((measure(end) * chance for end, chance in ends), -mean)
        found = solve(rows, gains)
        return [found[memory] for memory in rows]

    def lasting_chances(self, measure: Measure) -> dict[Fraction, Fraction]:
        """Return the chance of each value of the measure plus the round's gain in `advantages`.

        These values have the measure's mean and are uncorrelated, so their variance is what each
        round adds to that of a long total.
        """
        advantages, found = self.advantages(measure), defaultdict[Fraction, Fraction](Fraction)
        for share, before, ends in zip(self.shares, advantages, self._rounds, strict=True):
            if share:
                for end, chance in ends:
                    found[measure(end) + advantages[end.memory] - before] += share * chance
        return dict(found)

    def lasting_variance(self, measure: Measure) -> Fraction:
        mean, chances = self.mean(measure), self.lasting_chances(measure).items()
        return sum(((value - mean) ** 2 * chance for value, chance in chances), Fraction())
