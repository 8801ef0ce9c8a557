"""The band of `odds --plot-average` is drawn only where it holds."""

from math import ceil, inf, sqrt

import pytest
from helpers import prizes
from scipy.stats import binom

import casino
from casino.figures.average_chart import plays_for_a_band
from casino.games.odds import BetOdds


@pytest.mark.parametrize(("prize", "chance"), [(2, 0.48), (36, 0.025), (9000, 0.0001)])
def test_the_band_starts_where_it_holds(prize, chance):
    odds = casino.odds(prizes(**{f"x{prize}": str(chance)}), simulate=100, seed=1)
    ((name, bet),) = odds.bets.items()
    first = ceil(plays_for_a_band(bet, odds.simulated.bets[name]))
    for plays in range(first, 5 * first, 1 + first // 20):
        due, margin = plays * chance, 1.96 * sqrt(plays * chance * (1 - chance))
        inside = binom.cdf(due + margin, plays, chance) - binom.cdf(due - margin, plays, chance)
        assert inside >= 0.9 and due - margin >= 0
    assert plays_for_a_band(BetOdds(), odds.simulated.bets[name]) == inf


def test_a_run_too_short_for_the_top_prize_has_no_band(cli, tmp_path):
    for game, has_band in (("classic_slots", False), ("prime", True)):
        cli("odds", game, "--simulate", 2000, "--seed", 1, "--plot-average", f"{game}.svg")
        figure = (tmp_path / f"{game}.svg").read_text()
        assert ("95% band" in figure) == ("The mean settles" in figure) == has_band
