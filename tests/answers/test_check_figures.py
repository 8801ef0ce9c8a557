"""Each figure of `casino check` is true for the guests as described, or is not given."""

import json
from fractions import Fraction

import numpy as np
import pytest
from helpers import assert_near, one_table
from scipy import stats

RED = {"layout": {"red": "1x"}, "bankroll": 10**6, "rounds": 10}
LINKED = {
    "duration": "2h",
    "games": {"base": {"kind": "prizes", "stake": 3, "prizes": {6: "35%", 15: "5%"}}},
    "jackpots": {"grand": {"seed": 10000, "contribution": "5%", "chance": "1 in 2000000"}},
    "tables": {"linked": {"game": "base", "count": 20, "jackpot": "grand"}},
    "players": {"guests": {"arrivals": "3/h", "bankroll": 1000, "stake": 3, "stay": "1h"}},
}


@pytest.fixture
def check(cli, write):
    def check(scenario, *settings):
        options = [word for setting in settings for word in ("--set", setting)]
        return cli("check", write("floor.yaml", json.dumps(scenario)), "--json", *options).json

    return check


def test_the_loss_is_the_mean_over_mixed_stakes(check):
    stake, table = {"choice": {10: 99, 1000: 1}}, {"min_bet": 10, "pace": "70/h"}
    (line,) = check(one_table("blackjack", table, stake=stake, bankroll=20000))["layouts"]
    assert round(line["loss_per_hour"], 2) == 5.65


@pytest.mark.long
def test_each_pace_says_how_many_seats_are_taken(cli, write):
    table = {"seats": 5, "pace": {1: "200/h", 3: "90/h", 5: "60/h", 7: "50/h"}}
    shown = cli("check", write("floor.yaml", json.dumps(one_table("blackjack", table)))).out
    header, *rows = (line.split() for line in shown.strip().splitlines()[-3:])
    assert header[2] == "Players" and header[-1] == "Note"
    assert [row[2:4] for row in rows] == [["1", "200"], ["5", "60"]]
    assert "exactly" not in shown  # the fraction is too long to show


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("stake", "cents"),
    [
        ({"lognormal": {"median": 20, "sigma": 1.2}}, stats.lognorm(1.2, scale=2000)),
        ({"exponential": 40}, stats.expon(scale=4000)),
        ({"uniform": [0.01, 400.01]}, stats.uniform(0.5, 40_001)),
    ],
)
@pytest.mark.parametrize("most", [100, 10**5])
def test_the_mean_is_over_those_who_sit_down_within_the_limits(check, stake, cents, most):
    limits = {"min_bet": 30, "max_bet": most}
    (line,) = check(one_table("european_roulette", limits, stake=stake, **RED))["layouts"]
    bases = np.arange(1000, 4_000_000)  # a stake below $10 is priced out
    shares = cents.sf(bases - 0.5) - cents.sf(bases + 0.5)
    mean = shares @ bases.clip(3000, 100 * most) / shares.sum()
    assert line["loss_per_round"] == pytest.approx(mean / 100 / 37, rel=3e-4)


def test_each_minimum_has_its_own_row(check):
    floor = one_table("european_roulette", stake=5, **RED) | {"opens": "18:00", "duration": "3h"}
    (name,) = floor["tables"]
    lines = check(floor, f"tables.{name}.min_bet={{18:00: 5, 19:00: 10, 20:00: 50}}")["layouts"]
    assert {line["holds"]: line["loss_per_round"] for line in lines} == {
        "while the minimum is $5": pytest.approx(5 / 37),
        "while the minimum is $10": pytest.approx(10 / 37),
    }


@pytest.mark.parametrize(
    "stake", [{"strategy": "martingale", "base": 5}, {"strategy": "fraction", "share": "1%"}]
)
def test_a_betting_system_has_no_loss_an_hour(check, stake):
    assert check(one_table("european_roulette", stake=stake, **RED))["layouts"] == []


def test_bets_that_last_are_cut_to_the_max_total(check):
    limits, layout = {"min_bet": 10, "max_total": 20}, {"place:6": 12, "hard:4": 100}
    (line,) = check(one_table("craps", limits, layout=layout, bankroll=10**5, rounds=9))["layouts"]
    # There is room for $8 on the hard four. Both bets work only while there is a point.
    a_working_roll = 12 * (6 - 5 * 7 / 6) / 36 + 8 * (8 - 7) / 36
    assert line["loss_per_hour"] == pytest.approx(100 * 392 / 557 * a_working_roll)  # $19.55


def test_a_cut_layout_with_odds_loses_what_play_shows(check, run):
    layout = {"pass": 10, "pass_odds": 20, "come": {"stake": 10, "most": 2}, "any_seven": 30}
    floor = one_table("craps", {"max_total": 50}, layout=layout, bankroll=10**6, rounds=1000)
    (line,) = check(floor)["layouts"]
    theo = run(floor, replications=30, log=0, engine="events").players().theo_cents / 100 / 1000
    assert_near(theo.mean(), line["loss_per_round"], theo.var(), len(theo))


def test_a_counter_has_no_edge(check):
    (bet,) = check(one_table("blackjack", play="hi_lo", stake=5, bankroll=99, rounds=9))["bets"]
    assert bet["edge"] is None


def test_the_edge_with_a_jackpot_counts_its_meter_and_its_seed(check):
    found = check(LINKED)
    assert [bet["edge"] for bet in found["bets"]] == ["-1/600"]  # $214 on $128,561
    (warning,) = found["warnings"]
    assert "favours the player" in warning and "100.17%" in warning


def test_the_seed_weighs_by_the_mean_stake(check):
    settings = "jackpots.grand.contribution=1%", "players.guests.stake={choice: {3: 3, 11: 1}}"
    found = check(LINKED, *settings)
    assert Fraction(found["bets"][0]["edge"]) == Fraction(4, 100) - Fraction(10000, 2000000) / 5
    assert not any("favours" in warning for warning in found["warnings"])


def test_a_seed_on_stakes_that_change_leaves_the_edge_unknown(check):
    system = "players.guests.stake={strategy: martingale, base: 3}"
    found = check(LINKED, system)
    assert found["bets"][0]["edge"] is None
    assert any("favours the player: on stakes of $3" in warning for warning in found["warnings"])
    assert check(LINKED, system, "jackpots.grand.seed=0")["bets"][0]["edge"] == "0"
