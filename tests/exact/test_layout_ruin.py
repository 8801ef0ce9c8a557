"""`casino ruin` on a layout, against a count of every sequence of spins."""

from collections import Counter

import pytest
from helpers import assert_near, assert_share, layout_table, one_table

from casino.exact.refusal import NotExact
from casino.exact.ruin import solve
from casino.scenario.loading import load_scenario

WHEEL = "european_roulette"


def ruin(scenario):
    case = load_scenario(scenario).cases[0]
    return solve(case, case.groups[0])


def test_against_every_sequence_of_spins():
    """$2 on low and $1 on the first dozen, as far as the money goes."""
    balances, ends = Counter({7: 1.0}), Counter()
    for _ in range(6):
        after = Counter()
        for balance, chance in balances.items():
            low = min(2, balance)
            dozen = min(1, balance - low)
            for pocket in range(37):
                back = 2 * low * (1 <= pocket <= 18) + 3 * dozen * (1 <= pocket <= 12)
                after[balance - low - dozen + back] += chance / 37
        ends["broke"] += after.pop(0, 0)
        ends["goal"] += sum(after.pop(balance) for balance in list(after) if balance >= 14)
        balances = after
    found = ruin(layout_table(WHEEL, {"low": 2, "dozen:1": 1}, bankroll=7, goal=14, rounds=6))
    assert found.ends == pytest.approx({**ends, "rounds": sum(balances.values())})


def test_red_and_black_last_until_the_zeros_add_up():
    found = ruin(layout_table(WHEEL, {"red": 5, "black": 5}, bankroll=40))
    assert (found.ends, found.mean_rounds) == ({"broke": pytest.approx(1)}, pytest.approx(4 * 37))


@pytest.mark.parametrize(
    ("game", "layout", "keys"),
    [
        (
            "craps",
            {"field": "1x", "any_seven": 1},
            {"stake": {"strategy": "martingale", "base": 2}, "goal": 60},
        ),
        (WHEEL, {"red": 4, "dozen:3": 3}, {}),
    ],
)
def test_against_the_floor(run, game, layout, keys):
    scenario = layout_table(game, layout, {"min_bet": 2, "max_bet": 16}, bankroll=30, **keys)
    found, visits = (
        ruin(scenario),
        run(scenario, replications=20_000, log=0, engine="fast").players(),
    )
    assert_share((visits.reason == "broke").sum(), len(visits), min(1, found.ends["broke"]))
    assert_near(visits.rounds.mean(), found.mean_rounds, visits.rounds.var(), len(visits))


@pytest.mark.parametrize(
    "scenario",
    [
        layout_table("craps", {"field": 5, "place:6": 6}, goal=2000),
        one_table("craps", goal=2000),
        one_table({"kind": "roulette", "prison": True}, bets="red", goal=2000),
    ],
)
def test_it_says_that_it_cannot_follow_a_bet_that_lasts(scenario):
    with pytest.raises(NotExact, match=r"(place:6|pass|red) can stay on the layout"):
        ruin(scenario)
