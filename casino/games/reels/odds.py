"""The odds of reel machines, and the parts of a PAR sheet that only they have."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from fractions import Fraction
from itertools import zip_longest
from math import hypot, inf, prod, sqrt
from typing import Any, NoReturn

from casino.core.errors import ScenarioError
from casino.core.streams import stream_key
from casino.games.counting.intervals import SimulatedFigure, Z, margin_of, mean_interval, sample_of
from casino.games.counting.returns import Approximation
from casino.games.family import Bet, Playable
from casino.games.odds import (
    ChangedStop,
    Combination,
    MachineDesign,
    Odds,
    ParFigure,
    SimulatedBet,
    Simulation,
    Watch,
)
from casino.games.reels import refereeing
from casino.games.reels.bonus_odds import BonusOdds, prize_sheets
from casino.games.reels.machines import Machine, OneLineMachine
from casino.games.reels.rules_in_words import ONE_LINE_RULES, video_rules
from casino.games.reels.stated import BUY, Pattern, Reading, Strips
from casino.games.reels.video import MOST_WAGERS, VideoMachine, round_count
from casino.wording.amounts import percent
from casino.wording.keywords import mention
from casino.wording.text_table import TextTable
from casino.wording.worksheet import Amount, Cell, Count, Percent, Worksheet, count_or_amount

Rows = list[list[Cell]]
# Of the stated rules. Unused, they leave the hash as it was.
LATER_KEYS = ("bonuses", "buy", "reading", "heights", "multipliers", "cascade_multipliers")
SIMULATED = "(simulated)"


class ReelOdds(Odds):
    game: Machine

    @property
    def _bonuses(self) -> list[BonusOdds]:
        pairs = zip(self.game.stated.bonuses, self.game.bonus_hits, strict=True)
        return [BonusOdds(self.game, bonus, hits) for bonus, hits in pairs]

    def notes(self) -> list[str]:
        return [bonus.note() for bonus in self._bonuses if self.game.has_exact_triggers]

    def _stated(self) -> dict[str, Any]:
        def used(fields: list[tuple[str, Any]]) -> dict[str, Any]:
            stated = {key: value for key, value in fields if value or key not in LATER_KEYS}
            if "wilds" in stated:  # whose last two fields came later too
                stated["wilds"] = [
                    w if w.multipliers or w.sticky else w[:3] for w in stated["wilds"]
                ]
            return stated

        return asdict(self.game.stated, dict_factory=used)

    def changed_stops(self, before: Playable) -> list[ChangedStop]:
        """Compare each set of strips that has the same lengths in both machines."""
        if not isinstance(before, Machine):
            return []
        found: list[ChangedStop] = []
        for part, strips in self._own_strips().items():
            old = before.strip_sets.get(part, ())
            if list(map(len, old)) != list(map(len, strips)):
                continue
            for reel, both in enumerate(zip(old, strips, strict=True), 1):
                for stop, (was, now) in enumerate(zip(*both, strict=True), 1):
                    if was != now:
                        was, now = before.spelt(was), self.game.spelt(now)
                        found.append(
                            ChangedStop(strips=part, reel=reel, stop=stop, before=was, after=now)
                        )
        return found

    def _own_strips(self) -> dict[str, Strips]:
        """Return the sets of strips, less any that free spins share with the base game."""
        return {
            part: strips
            for part, strips in self.game.strip_sets.items()
            if part == "base game" or strips is not self.game.stated.strips
        }

    def _cycle_and_cost(self, bet: Bet) -> list[ParFigure]:
        return [
            ("Cycle (combinations of stops)", Count, self.game.cycle),
            ("Cost of a spin, in credits", Count, bet.denominator // self.game.stated.parts),
        ]

    def _symbol_counts(self) -> Worksheet:
        rows: Rows = []
        for part, strips in self._own_strips().items():
            counts = [Counter(strip) for strip in strips]
            for symbol in sorted({symbol for count in counts for symbol in count}):
                rows.append([part, self.game.spelt(symbol), *(Count(n[symbol]) for n in counts)])
            rows.append([part, "All stops", *(Count(len(strip)) for strip in strips)])
        return Worksheet("Symbol counts", ["Strips", "Symbol", *self._by_reel("Reel")], rows)

    def _strips_and_pays(self, pays: Rows) -> list[Worksheet]:
        stops: Rows = [
            [part, stop, *map(self.game.spelt, symbols)]
            for part, strips in self._own_strips().items()
            for stop, symbols in enumerate(zip_longest(*strips, fillvalue=""), 1)
        ]
        return [
            Worksheet("Strips", ["Strips", "Stop", *self._by_reel("Reel")], stops),
            Worksheet("Pays", ["Part", "Combination", "Pay", "In"], pays),
            *prize_sheets(self._bonuses),
        ]

    def _by_reel(self, header: str) -> list[str]:
        return [f"{header} {at + 1}" for at in range(len(self.game.stated.strips))]


class OneLineOdds(ReelOdds):
    game: OneLineMachine

    def payable_outcomes(self, bet: Bet) -> dict[int, tuple[str, Fraction]]:
        game, coins, found = self.game, self.game.bets.index(bet), {}
        for award, hits in game.award_hits.items():
            if hits:
                name = game.awards[award][coins].name if award else "no win"
                found[award] = name, Fraction(hits, game.base.cycle)
        return found

    def _combinations(self, bet: Bet) -> Iterator[Combination]:
        game, coins, counted = self.game, self.game.bets.index(bet), Counter[Pattern | None]()
        for award, hits in game.award_hits.items():
            counted[game.awards[award][coins] if award else None] += hits
        for pattern in dict.fromkeys(game.stated.patterns):
            if hits := counted[pattern]:
                chance, pay = Fraction(hits, game.base.cycle), pattern.pays[coins]
                back, credits = chance * pay / bet.denominator, Fraction(pay, game.stated.parts)
                yield Combination("lines", pattern.name, back, hits, credits, chance)
        for bonus in self._bonuses:
            yield from bonus.combinations(coins + 1)

    def _par_figures(self, bet: Bet) -> Iterator[ParFigure]:
        yield from self._cycle_and_cost(bet)
        for bonus in self._bonuses:
            yield f"Return from {bonus.name}", Percent, bonus.chance * bonus.mean
            yield from bonus.figures()

    def design(self) -> MachineDesign:
        game, patterns = self.game, self.game.stated.patterns
        pays: Rows = [
            [bet.name, name, count_or_amount(Fraction(parts[at], game.stated.parts)), "credits"]
            for at, bet in enumerate(game.bets)
            for name, _, parts in patterns
        ]
        return MachineDesign(
            stated=self._stated() | {"patterns": [(p.match, p.pays) for p in patterns]},
            rules=[*ONE_LINE_RULES, *(bonus.rule() for bonus in self._bonuses)],
            combinations={bet.name: list(self._combinations(bet)) for bet in game.bets},
            figures={bet.name: list(self._par_figures(bet)) for bet in game.bets},
            after_summary=[self._symbol_counts()],
            appendices=self._strips_and_pays(pays),
        )


class VideoOdds(ReelOdds, ABC):
    game: VideoMachine

    def __init__(self, game: VideoMachine, only: list[Bet] | None, played: Bet | None) -> None:
        super().__init__(game, only, played)
        game.take_time()
        if game.stated.free and game.has_exact_triggers:
            self.trigger_rate = game.paid_spin.trigger_chance
        spins = 1 + game.free_spins_a_wager + (game.bought_length if BUY in self.members else 0)
        work = refereeing.work_a_spin(game.stated) * spins
        self.plays_for_estimate = round_count(refereeing.ESTIMATE_WORK / work)

    def play_out(self, plays: int, seed: int, watch: Watch) -> Simulation:
        """Play each bet apart, since a purchase has no paid spin."""
        bets: dict[str, SimulatedBet] = {}
        for name, members in self.members.items():
            key = stream_key(seed, "odds", "purchases" if name == BUY else "draws")
            with watch("plays", plays) as tick:
                results = refereeing.simulate(self.game.stated, plays, key, tick, name == BUY)
            bets |= self.settled(results, {name: members}, seed, watch)
        return Simulation(plays, seed, bets, {})

    def estimates(self, name: str) -> dict[str, SimulatedFigure]:
        """Allow for a heavy tail. The return is the machine's, unless the referee's is closer."""
        found = super().estimates(name)
        if "rtp" in found:
            own, seen = self.game.simulated_returns[name], self._seen_mean(name, 1)
            # A small sample that has missed the large wins would only seem closer.
            is_large = self.simulated and self.simulated.plays >= MOST_WAGERS
            found["rtp"] = min(own, seen, key=margin_of) if is_large else own
        if "sd" in found:
            mean, squares = self._seen_mean(name, 1)["value"], self._seen_mean(name, 2)
            low, high = (sqrt(max(0, end - mean**2)) for end in (squares["low"], squares["high"]))
            sd = found["sd"]["value"]
            found["sd"] = {"value": sd, "low": min(low, sd), "high": max(high, sd)}
        return found

    def _seen_mean(self, name: str, power: int) -> SimulatedFigure:
        """Return the mean of a power of the bet's return, as the referee played it."""
        assert self.simulated
        most = (self.game.stated.max_win or inf) / self.game.named[name].denominator
        seen = self.simulated.bets[name].distribution.items()
        sample = sample_of(((float(won) ** power, n) for won, n in seen), most**power)
        return mean_interval([(1, sample)])

    def closing_notes(self) -> list[str | TextTable]:
        """Set the referee's return beside the machine's own, where no exact one can check both."""
        notes: list[str | TextTable] = []
        for name, own in self.game.simulated_returns.items():
            if self.simulated and name in self.simulated.bets:
                seen = self._seen_mean(name, 1)
                lower, higher = (own, seen) if own["value"] < seen["value"] else (seen, own)
                margin = hypot(lower["high"] - lower["value"], higher["value"] - higher["low"])
                apart = Z * (own["value"] - seen["value"]) / margin if margin else 0
                notes.append(
                    f"{name}: those plays return {percent(seen['value'], 3)}. The code that plays "
                    f"on the floor, simulated apart from them, returns {percent(own['value'], 3)}. "
                    f"The two are {apart:+.2f} errors apart."
                )
        return notes

    def notes(self) -> list[str]:
        notes = super().notes() if "spin" in self.members else []
        if self.game.free_spins_a_wager:
            notes.append(
                "Edge, hit rate and SD include the free spins. The top payout and the distribution "
                "are of one paid spin."
            )
        if BUY in self.members:
            notes.append(
                "The stake of buy is the whole price, and its figures are for each unit of that. "
                "Its top payout and distribution are of its first free spin."
            )
        if any(isinstance(bet.rtp, Approximation) for bet in self.bets.values()):
            notes.append(
                "With max_win and free spins, the return and the SD are worked out in floating "
                "point, to about eight decimals and five."
            )
        return notes

    def payable_outcomes(self, bet: Bet) -> NoReturn:
        raise ScenarioError(
            f"a video slot's wins overlap, so no one pay sets its edge; see {mention('par')}"
        )

    def design(self) -> MachineDesign:
        game, spin = self.game, self.game.bets[0]
        combinations = {bet.name: list(self._combinations(bet)) for bet in game.bets}
        figures = {
            spin.name: [*self._cycle_and_cost(spin), *self._par_figures(combinations[spin.name])]
        }
        if game.stated.buy:
            figures[BUY] = list(self._bought_figures(game.named[BUY]))
        return MachineDesign(
            stated=self._stated(),
            rules=[*video_rules(game), *(bonus.rule() for bonus in self._bonuses)],
            combinations=combinations,
            figures=figures,
            after_summary=[self._symbol_counts()],
            appendices=self._appendices(),
            bought=BUY if game.stated.buy else "",
        )

    @abstractmethod
    def _combinations(self, bet: Bet) -> Iterator[Combination]:
        """Yield what each way to win adds to the bet's return. Together they make all of it."""

    def _bonus_combinations(self) -> list[Combination]:
        return [each for bonus in self._bonuses for each in bonus.combinations()]

    def _cut_off(self, bet: Bet) -> Combination:
        name = f"cut off {SIMULATED}" if bet.name in self.game.simulated_returns else "cut off"
        return Combination("max_win", name, bet.rtp - self.game.uncapped_return(bet.name == BUY))

    def _appendices(self) -> list[Worksheet]:
        appendices = self._strips_and_pays(self._pays())
        if lines := self.game.stated.lines:
            rows = [[number, *(row + 1 for row in line)] for number, line in enumerate(lines, 1)]
            appendices.append(Worksheet("Lines", ["Line", *self._by_reel("Row on reel")], rows))
        return appendices

    @property
    def _free_cycle(self) -> int:
        return prod(map(len, self.game.stated.modes[-1].strips))

    def _bought_figures(self, bet: Bet) -> Iterator[ParFigure]:
        yield "Price, in total bets", Amount, Fraction(bet.denominator, self.game.cost)
        if self.game.has_exact_length:
            yield "Mean feature length, in free spins", Amount, self.game.bought_length
        yield "Cycle of a free spin", Count, self._free_cycle

    def _par_figures(self, combinations: Sequence[Combination]) -> Iterator[ParFigure]:
        game, parts = self.game, dict.fromkeys(("lines", "scatters"), Fraction())
        if game.stated.reading != Reading.RUNS:
            del parts["lines"]
        simulated = {each.part for each in combinations if each.name.endswith(SIMULATED)}
        for each in combinations:
            if not each.part.startswith("feature"):
                parts[each.part] = parts.get(each.part, Fraction()) + each.returned
        for part, returned in parts.items():
            is_rough = isinstance(game.bets[0].rtp, Approximation) and part == "max_win"
            if part in simulated:
                yield f"Return from {part} {SIMULATED}", Percent, float(returned)
            else:
                yield f"Return from {part}", Percent, float(returned) if is_rough else returned
        if game.has_exact_means:
            yield "Return from the feature (free spins)", Percent, game.feature_return
        if game.has_exact_triggers:
            for bonus in self._bonuses:
                yield from bonus.figures()
        if self.trigger_rate:
            yield "Trigger rate", Percent, self.trigger_rate
            yield "Trigger, one in", Amount, 1 / self.trigger_rate
        if self.trigger_rate and game.has_exact_length:
            yield "Mean feature length, in free spins", Amount, game.feature_length
        if game.stated.free:
            yield "Cycle of a free spin", Count, self._free_cycle

    def _pays(self) -> Rows:
        """Return the pays as the file states them, including any that can never be won."""
        game, rules, base = self.game, self.game.stated, self.game.stated.base
        rows: Rows = []
        for part, mode in zip(game.strip_sets, rules.modes, strict=True):
            if mode is not base and (mode.pays, mode.scatters) == (base.pays, base.scatters):
                continue
            kinds = (mode.pays, rules.parts, "credits"), (mode.scatters, rules.cost, "total bets")
            rows += [
                [part, f"{count} {game.spelt(symbol)}", count_or_amount(Fraction(pay, per)), unit]
                for table, per, unit in kinds
                for symbol, by_count in table.items()
                for count, pay in sorted(by_count.items(), reverse=True)
            ]
        return rows
