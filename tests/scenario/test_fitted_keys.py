"""Funds such as `20x`, patterns such as `bank_*`, and `fitted`."""

from datetime import date
from fractions import Fraction
from math import log

import numpy as np
import pytest
from helpers import assert_near, one_table, played, rows_of

from casino.core.errors import ScenarioError
from casino.engines.windows.fitness import fits_windows
from casino.exact.ruin import solve
from casino.scenario.loading import load_scenario, restore, stored_form
from casino.scenario.typical_guests import Route, typical_walks

WHEEL = "european_roulette"
TWO_STAKES = {"choice": {5: 1, 10: 1}}
ANY_STAKE = {"lognormal": {"median": 5, "sigma": 0.5}}
LOSS = 19 / 37


def wheel(**players):
    scenario = one_table(WHEEL, {"seats": 1, "count": players.get("count", 1)}, **players)
    return scenario | {"seed": 1}


def banks(names=("bank_1", "Bank_2", "bar"), **players):
    """The pits have 1, 2, 3... tables."""
    tables = {name: {"game": WHEEL, "count": at} for at, name in enumerate(names, 1)}
    group = {"count": 1, "bankroll": 100, "stake": 1, "rounds": 2} | players
    return {"seed": 1, "duration": "1h", "tables": tables, "players": {"p": group}}


def group_of(scenario):
    return load_scenario(scenario).cases[0].groups[0]


def test_funds_go_by_the_stake_that_each_guest_drew():
    rows = rows_of(wheel(count=40, stake=ANY_STAKE, bankroll="20x", buy_in="2.5x", rounds=1))
    stakes = {row["player"]: row["stake_cents"] for row in rows["wagers"]}
    assert len(set(stakes.values())) > 30
    assert all(row["start_cents"] == 20 * stakes[row["player"]] for row in rows["players"])
    bought = {e["player"]: e["amount_cents"] for e in rows["events"] if e["event"] == "buy_in"}
    assert bought == {player: -(-5 * stake // 2) for player, stake in stakes.items()}


def test_a_multiple_holds_for_guests_whom_a_process_admits_and_a_behaviour_leads():
    def host(floor):
        yield floor.wait("1min")
        floor.admit("p", 20)

    def once(player):
        yield {"red": 100}

    scenario = banks(["bar"], count=0, stake=TWO_STAKES, bankroll="20x", behaviour=once)
    rows = rows_of(scenario | {"processes": [host]})["players"]
    assert len(rows) == 20 and {row["start_cents"] for row in rows} == {10_000, 20_000}


def test_a_random_multiple_has_its_distribution():
    multiple = {"lognormal": {"median": "20x", "sigma": 0.8}}
    rows = rows_of(wheel(count=300, stake=ANY_STAKE, bankroll=multiple, rounds=1))["players"]
    logs = np.log([row["start_cents"] / row["handle_cents"] for row in rows])
    assert_near(logs.mean(), log(20), 0.64, 300)
    assert_near(((logs - log(20)) ** 2).mean(), 0.64, 2 * 0.64**2, 300)


@pytest.mark.parametrize(
    ("players", "dollars"),
    [
        ({"table": "bar", "then": "bank_*", "at": {"bar": {"stake": 7}}}, 70),
        ({"table": "bar", "then": "bank_*", "at": {"bank_*": {"stake": 7}}}, 10),
        ({"table": "ba*", "at": {"bank_1": {"stake": 7}}}, 10),
        ({"table": "bar", "layout": {"red": "2x", "odd": 3}}, 50),
    ],
)
def test_which_stake_is_meant(players, dollars):
    (row,) = rows_of(banks(bankroll="10x", **players))["players"]
    assert row["start_cents"] == 100 * dollars


@pytest.mark.parametrize(
    ("players", "words"),
    [
        ({"stake": {"strategy": "fraction", "share": "1%"}}, "fraction has none"),
        ({"stake": {"strategy": "bold"}, "goal": 500}, "bold has none"),
        ({"stake": 0, "bankroll": 5, "buy_in": "2x"}, "buy_in: .* can be 0"),
        ({"bankroll": {"choice": {"10x": 1, 50: 1}}}, "not some of each"),
        ({"bankroll": "0x"}, "above zero"),
        ({"goal": 20}, "goal reached"),
        ({"table": "slot_*"}, "no table matches 'slot_\\*'"),
        ({"table": ["ba*", "bank_*"]}, "'bank_\\*' has no effect"),
        ({"then": {"bank_*": 0.2, "bar": 0.2}}, "add up to 40%"),
        (
            {"table": "ba*", "stake": None, "at": {"bar": {"stake": 1}, "bank_*": {"stake": 2}}},
            "stake differently",
        ),
    ],
)
def test_refusals(players, words):
    with pytest.raises(ScenarioError, match=words):
        load_scenario(banks(**{"table": "bar", "bankroll": "20x"} | players))


def test_a_goal_that_the_higher_stakes_start_at_is_warned_of():
    (warning,) = load_scenario(wheel(stake=TWO_STAKES, bankroll="20x", goal=150)).warnings
    assert int(warning.partition("about ")[2].partition("%")[0]) == pytest.approx(50, abs=5)


@pytest.mark.parametrize("stake", [5, TWO_STAKES, pytest.param(ANY_STAKE, marks=pytest.mark.long)])
def test_ruin_is_the_gamblers_ruin_whatever_the_stake(stake):
    case = load_scenario(wheel(stake=stake, bankroll="4x", win_goal="50%", bets="red")).cases[0]
    found, ratio = solve(case, case.groups[0]), 19 / 18
    slack = 0.005 if stake is ANY_STAKE else 1e-6
    assert found.ends["goal"] == pytest.approx((1 - ratio**4) / (1 - ratio**6), abs=slack)


def test_ruin_with_random_multiples_and_stakes():
    bankroll = {"uniform": ["1x", "2x"]}
    case = load_scenario(wheel(stake=TWO_STAKES, bankroll=bankroll, rounds=2, bets="red")).cases[0]
    assert solve(case, case.groups[0]).ends["broke"] == pytest.approx((LOSS + LOSS**2) / 2)


def test_typical_guests_keep_stake_and_bankroll_together_at_a_later_pit():
    dearer = {"bank_1": {"stake": {"choice": {15: 1, 30: 1}}}}
    scenario = banks(table="bar", then="bank_1", stake=TWO_STAKES, at=dearer, bankroll="20x")
    case = load_scenario(scenario).cases[0]
    route = Route(case.groups[0], case.groups[0].choices[1], 1, 1)
    walks = [(w.unit, w.bankroll, share) for w, share in typical_walks(case, route, 1000, 10)]
    assert walks == [(1500, 10_000, 0.5), (3000, 20_000, 0.5)]


@pytest.mark.long
def test_the_window_kernel_plays_multiples():
    scenario = wheel(count=5, stake=ANY_STAKE, bankroll="6x", buy_in="2x", win_goal="50%")
    scenario["fitted"] = {"from": "2025-03-03", "until": "2025-03-03"}
    assert fits_windows(load_scenario(scenario).cases[0])
    expected = played("simpy_floor", scenario, logged=False).results
    assert played("windows", scenario).results == expected


@pytest.mark.parametrize(
    ("table", "pulls"),
    [
        ("BANK_*", {"bank_1": 6, "Bank_2": 12}),
        (["bank_?", "bar", "bank_1"], {"bank_1": 6, "Bank_2": 12, "bar": 18}),
        ({"bank_*": 6, "bar": 1}, {"bank_1": 2, "Bank_2": 4, "bar": 1}),
        ({"*": 4, "bank_2": 0}, {"bank_1": 1, "bar": 3}),
    ],
)
def test_a_patterns_weight_goes_by_seats(table, pulls):
    group = group_of(banks(table=table))
    assert {choice.pit.name: group.pull(choice) for choice in group.choices} == pulls


def test_a_pattern_under_then_never_matches_leave():
    group = group_of(banks(table="bar", then={"*": 1}))
    onward = {choice.pit.name: choice.onward * 6 for choice in group.choices}
    assert (onward, group.leaves) == ({"bank_1": 1, "Bank_2": 2, "bar": 3}, Fraction())


def test_under_at_a_name_comes_before_a_pattern_key_by_key():
    at = {"bank_*": {"stake": 2, "rounds": 9}, "bank_2": {"stake": 3}, "*": {"stake": 4}}
    policies = [choice.policy for choice in group_of(banks(table="*", at=at)).choices]
    assert [(p.base.amount, p.rounds) for p in policies] == [(200, 9), (300, 9), (400, 2)]


def test_a_name_with_a_patterns_signs_is_a_name():
    scenario = banks(["a*", "ab"], table=["A*", "ab"], at={"a*": {"stake": 2}})
    bases = {c.pit.name: c.policy.base.amount for c in group_of(scenario).choices}
    assert bases == {"a*": 200, "ab": 100}


@pytest.mark.long
def test_a_chart_under_a_pattern_is_stored_with_the_run(cli, tmp_path):
    chart = tmp_path / "chart.csv"
    assert cli("odds", "blackjack", "--chart", str(chart)).status == 0
    scenario = one_table("blackjack", rounds=1, at={"t*": {"play": str(chart)}})
    stored = stored_form(load_scenario(scenario))
    chart.unlink()
    assert restore(stored, "manifest").cases[0].groups[0].choices[0].pit.name == "t"


def test_fitted_is_stored_and_changes_no_play():
    plain = wheel(rounds=5)
    fitted = plain | {"fitted": {"from": date(2025, 3, 3), "until": "2025-04-27"}}
    case = restore(stored_form(load_scenario(fitted)), "manifest").cases[0]
    assert case.fitted == (date(2025, 3, 3), date(2025, 4, 27))
    assert rows_of(fitted)["wagers"] == rows_of(plain)["wagers"]


@pytest.mark.parametrize(
    ("until", "words"),
    [("2025-03-02", "is before 'from'"), ("03/04/2025", "not a date"), (None, "is missing")],
)
def test_faulty_days(until, words):
    with pytest.raises(ScenarioError, match=words):
        load_scenario(wheel() | {"fitted": {"from": "2025-03-03", "until": until}})
