"""The chances of the total of many flat bets."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.stats import binom

from casino.exact import totals
from casino.games.catalogue import load_game


def returns_of(name, bet=None):
    game = load_game(name, False)
    return game.returns(game.find_bets(bet)[0] if bet else game.bets[0])


@pytest.mark.parametrize(
    ("bet", "wins", "back", "plays", "share"),
    [
        ("red", 18, 2, 100, "0.8"),
        ("red", 18, 2, 100, "0.81"),
        ("red", 18, 2, 1, "0"),
        ("red", 18, 2, 1000, "0.6"),
        ("red", 18, 2, 1000, "1.2"),
        ("red", 18, 2, 10**7, "0.972"),
        ("straight", 1, 36, 50, "0"),
        ("straight", 1, 36, 500, "0.81"),
    ],
)
def test_a_bet_that_wins_or_loses_is_binomial(bet, wins, back, plays, share):
    stakes = Fraction(share) * plays
    found = totals.at_most(returns_of("european_roulette", bet), plays, stakes)
    assert found.is_exact
    assert found.chance == pytest.approx(
        binom.cdf(stakes // back, plays, wins / 37), rel=1e-6, abs=0
    )


@pytest.mark.parametrize("game", ["jacks_or_better", "orchard", "blackjack", "craps"])
def test_against_plain_convolution(game):
    returns, plays = returns_of(game), 60
    least = min(returns.plain)
    one = np.bincount([a - least for a in returns.plain], list(map(float, returns.plain.values())))
    total = np.ones(1)
    for _ in range(plays):
        total = np.convolve(total, one)
    for share in (Fraction(1, 2), Fraction(81, 100), Fraction(1), Fraction(3, 2)):
        due = total[: int(share * plays * returns.denominator) - least * plays + 1].sum()
        assert totals.at_most(returns, plays, share * plays).chance == pytest.approx(due, rel=1e-6)


@pytest.mark.parametrize(("plays", "share"), [(100, "1.3"), (1000, "1.3"), (10, "2"), (10, "0")])
def test_the_upper_tail_keeps_its_digits(plays, share):
    stakes = Fraction(share) * plays
    found = totals.at_least(returns_of("european_roulette", "red"), plays, stakes)
    due = binom.sf(-(-stakes // 2) - 1, plays, 18 / 37)
    assert found == (pytest.approx(due, rel=1e-6, abs=0), True)


@pytest.mark.long
def test_the_upper_tail_with_free_spins():
    returns = returns_of("lighthouse")
    step, chances = returns.total_chances(200, 500)
    for stakes in (100, 300, 450):
        due = 1 - chances[: int(stakes / step)].sum()
        found = totals.at_least(returns, 200, Fraction(stakes))
        assert found.chance == pytest.approx(due, abs=1e-7)
    rare, rarer = (totals.at_least(returns, 200, Fraction(n)).chance for n in (3000, 6000))
    assert 1e-6 > rare > rarer > 0


def test_free_spins_are_counted():
    returns = returns_of("lighthouse")
    step, chances = returns.total_chances(200, 200)
    due = chances[: int(162 / step) + 1].sum()
    assert totals.at_most(returns, 200, Fraction(162)).chance == pytest.approx(due, abs=1e-7)


def test_too_many_totals_are_smoothed_over_and_called_so(monkeypatch):
    question = returns_of("jacks_or_better"), 100_000, Fraction(97_000)
    exact = totals.at_most(*question)
    monkeypatch.setattr(totals, "MOST_POINTS", 1)
    assert totals.at_most(*question) == (pytest.approx(exact.chance, rel=1e-4), False)


def test_beyond_what_can_happen():
    returns = returns_of("european_roulette", "red")
    assert totals.at_most(returns, 10, Fraction(20)) == (1, True)
    assert totals.below(returns, 10, Fraction(0)) == (0, True)
