"""Video poker as a game: a table of final hands, whose chances depend on how it is played."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple, NoReturn

from casino.core.errors import ScenarioError, quote
from casino.core.names import fold
from casino.core.pickers import picker_for
from casino.games.counting.pay_table import LOSE, PayTable, PayTableOdds
from casino.games.counting.returns import Returns
from casino.games.family import MACHINE, Bet, Deviations, Playable, name_with_mistakes
from casino.games.odds import MachineDesign, ParFigure, Simulation, StrategyChart, Watch
from casino.games.rounds import Payoff
from casino.games.video_poker.dealing import play
from casino.games.video_poker.hold_lists import (
    Lines,
    by_list,
    derived_list,
    known_holds,
    shares_of_deals,
)
from casino.games.video_poker.hold_names import DISCARD
from casino.games.video_poker.list_sheets import HEADERS, read_list, with_list_inline
from casino.games.video_poker.strategy import best_strategy, in_order, second_choices
from casino.reading.tree import Node
from casino.wording.amounts import percent
from casino.wording.keywords import command_name, mention
from casino.wording.worksheet import Count

PLAY = "play"
STYLE = replace(MACHINE, outcome_noun="final hand")
LEGEND = (
    "Keep the first hold that the deal contains. If it fits in two ways, keep the most wild cards, "
    "then the most high cards, then the lowest. A card is high if a pair of its rank is paid."
)


class HoldingStyle(NamedTuple):
    """How a player picks their holds."""

    name: str = "best"
    lines: Lines = ()  # none for the best holds
    mistakes: Fraction = Fraction()


BEST = HoldingStyle()


@dataclass(frozen=True, kw_only=True)
class StyledBet(Bet):
    """The bet of a player who does not always make the best hold."""

    table: VideoPoker = field(compare=False)  # of their final hands

    @property
    def logged_name(self) -> str:
        return PLAY

    @cached_property
    def payoff(self) -> Payoff:
        return replace(self.table.bets[0].payoff, picker=picker_for(self.table.weights))


class VideoPoker(PayTable):
    """The final hands of a player with one style, which is the best unless it is given."""

    has_state = False  # no decision depends on the player's money, or on an earlier hand

    def __init__(
        self, name: str, pays: Mapping[str, Fraction], wild: str, holding: HoldingStyle = BEST
    ) -> None:
        self.listed, self.wild, self.holding = in_order(pays), wild, holding
        _, lines, mistakes = holding
        first = second = by_list(self.listed, wild, lines) if lines else best_strategy(pays, wild)
        if mistakes:
            second = second_choices(self.listed, wild, first.holds.tobytes())
        shares = {
            hand: (1 - mistakes) * first.counts[hand] + mistakes * second.counts[hand]
            for hand in first.counts
        }
        weights = {hand: share for hand, share in shares.items() if share}
        returns = {PLAY: [pays.get(hand, LOSE) for hand in weights]}
        real_play = partial(play, dict(self.listed), wild, first, second, mistakes)
        super().__init__(name, STYLE, list(weights), list(weights.values()), returns, real_play)

    def played_as(self, play: Node | None, owner: str, mistakes: Fraction) -> Bet:
        """Read `play` as `best`, or as a list of holds, which is named after its `owner`."""
        holding = HoldingStyle(mistakes=mistakes)
        if play and not (play.is_text and fold(play.text) in (BEST.name, "basic")):
            lines = self._read_lines(play)
            holding = HoldingStyle(f"chart of {owner}", lines, mistakes)
        if holding == BEST:
            return self.named[PLAY]
        table = self.played_with(holding)
        # The log and the audit know only the game's own outcomes, and each needs a chance.
        if odd := set(table.outcomes) ^ set(self.outcomes):
            cause = (
                f"this way to play {self.name} must be able to end in the same hands as the best "
                f"holds, but only one of the two ever makes {min(odd)}; change the holds or 'pays'"
            )
            raise play.error(cause) if play else ScenarioError(cause)
        name = name_with_mistakes(f"{PLAY}:{holding.name}", mistakes)
        (bet,) = table.bets
        return StyledBet(name, bet.returns, bet.denominator, bet.rtp, table=table)

    def _read_lines(self, play: Node) -> Lines:
        """Return the list's holds, and refuse one that no deal reaches."""
        places = read_list(play, known_holds(self.listed, self.wild))
        shares = shares_of_deals(self.listed, self.wild, tuple(places))
        for (line, place), share in zip(places.items(), shares, strict=True):
            if not share and line != DISCARD:
                raise place.error(
                    f"{quote(line)} can never apply at {self.name}, as the lines above it take "
                    "every deal that contains it. Move it up, or remove it"
                )
        return tuple(places)

    def played_with(self, holding: HoldingStyle) -> VideoPoker:
        return VideoPoker(self.name, dict(self.listed), self.wild, holding)

    def inline_play(self, play: Node) -> Node:
        return with_list_inline(play, known_holds(self.listed, self.wild))

    def table_of(self, bet: Bet | None) -> VideoPoker:
        return bet.table if isinstance(bet, StyledBet) else self

    def returns(self, bet: Bet) -> Returns:
        return PayTable.returns(self.table_of(bet), bet)

    def deviations(self, bets: Sequence[Bet]) -> Deviations | None:
        """Bets with chances of their own share no draw, and a machine takes one at a time."""
        return Playable.deviations(self, bets)

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> VideoPokerOdds:
        return VideoPokerOdds(self, only, played)


class VideoPokerOdds(PayTableOdds):
    game: VideoPoker
    play_in_words = "Five cards are dealt, and the player makes the holds that return the most."
    part, combination_name = "final hands", "{}"

    def __init__(self, game: VideoPoker, only: list[Bet] | None, played: Bet | None) -> None:
        super().__init__(game, only, played)
        self._table = game.table_of(played)
        self.outcomes = self._table.chances
        self.play = self._table.holding.name if played else None

    def play_out(self, plays: int, seed: int, watch: Watch) -> Simulation:
        return PayTableOdds(self._table, None, None).play_out(plays, seed, watch)

    def design(self) -> MachineDesign | None:
        return super().design() if self._table is self.game else self._table.odds().design()

    def payable_outcomes(self, bet: Bet) -> NoReturn:
        raise ScenarioError(
            "in video poker a new pay changes the best holds, and so the chance of every hand, so "
            f"{mention('target_edge')} cannot set it; change 'pays' and run "
            f"`{command_name('odds')}` again"
        )

    def par_figures(self) -> list[ParFigure]:
        return [("Cycle (deals and draws, with the best holds)", Count, self.game.total)]

    def chart(self) -> StrategyChart:
        """Return the player's list, or else a derived one, with its cost when no slip is made."""
        game = self.game
        lines = self._table.holding.lines or derived_list(game.listed, game.wild)
        (bet,), (best,) = game.played_with(HoldingStyle(lines=lines)).bets, game.bets
        points = percent(bet.edge - best.edge, 4).removesuffix("%")
        cost = (
            f"followed without mistakes, this list returns {percent(bet.rtp, 4)}, which is "
            f"{points} points less than the best holds; its edge is exactly {bet.edge}"
        )
        shares = shares_of_deals(game.listed, game.wild, lines)
        return StrategyChart(
            title=f"{game.name}: {cost}",
            headers=HEADERS,
            rows=[[line, percent(share, 4)] for line, share in zip(lines, shares, strict=True)],
            sections={},
            colours={},
            legend=LEGEND,
            caveat=cost,
        )
