"""One analysis serves every pay of a natural."""

from fractions import Fraction

import numpy as np
import pytest

from casino.games.blackjack import basic_strategy, results
from casino.games.blackjack.hands import NATURAL
from casino.games.catalogue import load_game


def hand(pays):
    game = load_game({"kind": "blackjack", "blackjack_pays": pays}, False, None)
    return game.named["hand"]


@pytest.mark.long
@pytest.mark.parametrize("pays", [Fraction(6, 5), Fraction(1), Fraction(1377, 1000)])
def test_another_pay_moves_only_the_naturals_and_is_not_analysed_again(monkeypatch, pays):
    usual = hand("3 to 2")
    monkeypatch.delattr(basic_strategy, "_Column")
    monkeypatch.delattr(results, "_against")
    other = hand(f"{pays.numerator} to {pays.denominator}")
    # In six decks, the player has a natural and the dealer has none.
    chance = 2 * 24 * 96 / (312 * 311) * (1 - 2 * 23 * 95 / (310 * 309))
    more = float(pays) - 1.5
    assert float(other.rtp - usual.rtp) == pytest.approx(more * chance)
    before, after = (each.distribution.before_free_spins for each in (usual, other))
    assert float(after[1 + pays] - before.get(1 + pays, 0)) == pytest.approx(chance)
    assert Fraction(5, 2) not in after
    # Against the dealer's naturals the result is as it was, so only its gap from the mean moves.
    gained = np.reshape(other.shared - usual.shared, (10, -1))[:, NATURAL]
    dealers = 2 * 24 * 96 / (312 * 311)
    assert np.square(gained).sum() == pytest.approx(dealers * (more * chance) ** 2)
    assert np.sign(gained.sum()) == -np.sign(more)
