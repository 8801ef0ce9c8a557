"""What video poker adds to the odds of a pay table."""

from typing import NoReturn

from casino.core.errors import ScenarioError
from casino.games.counting.table_odds import PayTableOdds
from casino.games.design import ParFigure
from casino.games.family import Bet
from casino.wording.keywords import command_name, mention
from casino.wording.worksheet import Count


class VideoPokerOdds(PayTableOdds):
    play_in_words = "Five cards are dealt, and the player makes the holds that return the most."
    part, combination_name = "final hands", "{}"

    def payable_outcomes(self, bet: Bet) -> NoReturn:
        raise ScenarioError(
            "in video poker a new pay changes the best holds, and so the chance of every hand, so "
            f"{mention('target_edge')} cannot set it; change 'pays' and run "
            f"`{command_name('odds')}` again"
        )

    def par_figures(self) -> list[ParFigure]:
        return [("Cycle (deals and draws, with the best holds)", Count, self.game.total)]
