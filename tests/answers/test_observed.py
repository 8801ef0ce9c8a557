"""`casino odds --plays N --observed R`."""

import re

import numpy as np
import pytest
from scipy.stats import binom, norm

from casino.games.catalogue import load_game


def test_a_high_return_is_judged_by_the_upper_tail(cli):
    question = "odds", "baccarat", "--bet", "banker", "--plays", 2000, "--observed", "110%"
    # Of the coups that are not tied, so many must be won that 0.95 wins - losses is 200 or more.
    wins, losses, decided = 0.458597423, 0.446246609, np.arange(2001)
    needed = -(-(4000 + 20 * decided) // 39)
    due = binom.pmf(decided, 2000, wins + losses) @ binom.sf(
        needed - 1, decided, wins / (wins + losses)
    )
    assert 1 / due == pytest.approx(22e6, rel=0.02)
    assert cli(*question, "--json").json["observed"]["chance_at_least"] == pytest.approx(due, 1e-4)
    assert re.search(r"110.00% or more .* 1 in 2[12],\d{3},\d{3}", cli(*question).out)


def test_where_the_normal_band_would_mislead(cli):
    found = cli("odds", "jacks_or_better", "--plays", 2000, "--observed", "81%", "--json").json
    game = load_game("jacks_or_better")
    returns = game.returns(game.bets[0])
    by_the_band = norm.cdf(0.81, float(returns.mean), returns.sd / 2000**0.5)
    assert (
        found["observed"]["exact"] and by_the_band > 100 * found["observed"]["chance_at_most"] > 0
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--observed", "81%"], "goes with --plays"), (["--plays", 9, "--observed", 81], "% sign")],
)
def test_refusals(cli, options, message):
    assert message in cli("odds", "prime", *options).err
