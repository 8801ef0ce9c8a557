"""The referee against rounds worked out from the rules, in plain Python and compiled."""

from fractions import Fraction

import pytest
from helpers import texts_of

from casino.games.blackjack import referee
from casino.games.blackjack.house import ANY_TWO, HouseRules
from casino.games.family import Bet
from casino.games.referee import Settlement

RULES = HouseRules(
    decks=6, hits_soft_17=False, natural_pays=Fraction(6, 5), doubles_from=ANY_TWO,
    double_after_split=True, split_hands=2, resplit_aces=False, surrender=True, peeks=True,
)  # fmt: skip


@pytest.fixture(params=[10**9, pytest.param(0, marks=pytest.mark.long)], ids=["plain", "compiled"])
def settle(request, monkeypatch):
    monkeypatch.setattr(referee, "ROUNDS_IN_PYTHON", request.param)

    def settle(outcomes, name="hand", **rules):
        judge = referee.BlackjackReferee(RULES._replace(**rules), lambda bet: False)
        rows = judge.settle(Bet(name, (0,), 1, Fraction(0)), texts_of(outcomes))
        return dict(zip(outcomes, map(Settlement._make, rows.tolist()), strict=True))

    return settle


def test_what_a_hand_stakes_and_gets_back(settle):
    due = {
        "As Kd v 9c 7h": (Fraction(11, 5), 1, 0, 0),
        "As Kd insured v Ac Th": (1, 1, 1, 3),
        "Ts 9d insured v Ac 6h": (2, 1, 1, 0),
        "Ts 6d surrender v Kc 5h": (Fraction(1, 2), 1, 0, 0),
        "Ts 6d 9c v Kc 5h": (0, 1, 0, 0),
        "8s 3d Kc double / 8h Td v Th 8c": (5, 3, 0, 0),
        "As Kd / Ah 5d v Th 6c 9d": (4, 2, 0, 0),
    }
    found = {text: (Fraction(s.back, s.per), *s[2:]) for text, s in settle(list(due)).items()}
    assert found == due


def test_side_bets(settle):
    due = {
        "Kh Kh v Ks 7c": (26, 10),
        "Kh Kd v Qs 7c": (13, 0),
        "Kh 9h / Ks Td v Th 7c": (7, 0),
        "Qh Ad v Ks 7c": (0, 10),
        "Kh Ad v 2s 7c": (0, 0),
        "9h 2h v Th 7c": (0, 10),
    }
    pairs, threes = (settle(list(due), name) for name in ("perfect_pairs", "21+3"))
    assert {text: (pairs[text].back, threes[text].back) for text in due} == due


def test_what_cannot_happen(settle):
    ill_formed = ["", "Ts 9d", "Ts 9d v", "Ts 9d v Th 8c ", "Ts  9d v Th 8c", "Ts 9x v Th 8c"]
    unlawful = [
        "Ts v Th 8c",
        "Ts 9d v Th 6c",  # the dealer stops short
        "Ts 9d v Th 7c 2d",
        "Ts 9d insured v Th 8c",
        "Ts 5d 6c 2h v Th 8c",  # a hit on 21
        "5s 4d 2c 9h double v Th 8c",
        "8s Td / 9h Td v Th 8c",
        "8s Td / 8h Td / 8d Td v Th 8c",
        "As 5d 2c / Ah 9d v Th 8c",
        "Ts 5d 2c v Ah Kc",  # the dealer would have peeked
        "2s " * 30 + "v Th 8c",
    ]
    found = settle([*ill_formed, *unlawful, "Ts 9d v Ah 6c"])
    assert [text for text, each in found.items() if each.back >= 0] == ["Ts 9d v Ah 6c"]
    assert settle(["Ts 9d v Ah 6c"], hits_soft_17=True)["Ts 9d v Ah 6c"].back < 0
