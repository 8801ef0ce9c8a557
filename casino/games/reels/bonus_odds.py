"""What `casino odds` and the PAR sheet say of a machine's bonuses."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from casino.games.odds import Combination, ParFigure, RuleInWords
from casino.games.reels.bonuses import mean_prize, paid_in_all
from casino.games.reels.machines import Machine
from casino.games.reels.stated import Bonus, VideoRules
from casino.wording.amounts import number, one_in, percent
from casino.wording.worksheet import Amount, Cell, Count, Percent, Worksheet, count_or_amount


class BonusOdds(NamedTuple):
    game: Machine
    bonus: Bonus
    hits: Counter[int]  # out of `Machine.bonus_whole`, by the count that starts it

    @property
    def name(self) -> str:
        return f"bonus on {self.bonus.fewest} {self.game.spelt(self.bonus.symbol)}"

    @property
    def chance(self) -> Fraction:
        return Fraction(self.hits.total(), self.game.bonus_whole)

    @property
    def mean(self) -> Fraction:
        """Return its mean prize, in total bets."""
        return paid_in_all(self.bonus, self.hits) / self.hits.total() / self.game.stated.cost

    def note(self) -> str:
        rules = self.game.stated
        uncapped = ", before max_win" if isinstance(rules, VideoRules) and rules.max_win else ""
        return (
            f"The {self.name} starts on {one_in(self.chance)} paid spins. Its mean prize is "
            f"{number(self.mean)} total bets, which is {percent(self.chance * self.mean, 3)} of "
            f"their cost{uncapped}."
        )

    def combinations(self, coins: int = 1) -> Iterator[Combination]:
        """Yield a row for each count, whose pay is the mean prize."""
        rules, symbol = self.game.stated, self.game.spelt(self.bonus.symbol)
        part = self.name if self.game.has_exact_triggers else f"{self.name} in the first window"
        is_of_cycle = self.game.bonus_whole == self.game.cycle
        for count, hits in sorted(self.hits.items(), reverse=True):
            mean = mean_prize(self.bonus.prizes[count])
            chance, credits = Fraction(hits, self.game.bonus_whole), mean * coins / rules.parts
            returned = chance * mean / rules.cost
            yield Combination(
                part, f"{count} {symbol}", returned, hits if is_of_cycle else None, credits, chance
            )

    def figures(self) -> Iterator[ParFigure]:
        top = max(max(self.bonus.prizes[count]) for count in self.hits)
        yield f"The {self.name}, one in", Amount, 1 / self.chance
        yield f"Mean prize of the {self.name}, in total bets", Amount, self.mean
        in_total_bets = Fraction(top, self.game.stated.cost)
        yield f"Top prize of the {self.name}, in total bets", Amount, in_total_bets

    def rule(self) -> RuleInWords:
        return "Bonus", (
            f"When a paid spin first shows {self.bonus.fewest} or more "
            f"{self.game.spelt(self.bonus.symbol)}, one prize is won, with the chances under Bonus "
            "prizes."
        )

    def prize_rows(self) -> Iterator[list[Cell]]:
        for count, weights in self.bonus.prizes.items():
            whole = sum(weights.values())
            for prize, weight in weights.items():
                total_bets = count_or_amount(Fraction(prize, self.game.stated.cost))
                yield [self.name, Count(count), total_bets, Percent(weight / whole)]


def prize_sheets(bonuses: list[BonusOdds]) -> list[Worksheet]:
    rows = [row for bonus in bonuses for row in bonus.prize_rows()]
    headers = ["Bonus", "Symbols shown", "Prize (in total bets)", "Probability"]
    return [Worksheet("Bonus prizes", headers, rows)] if rows else []
