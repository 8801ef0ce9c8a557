"""Calculated visits, against known values, brute force, closed forms and the simulator."""

import json
from collections import Counter
from fractions import Fraction
from functools import cache
from math import exp

import numpy as np
import pytest
from helpers import ERRORS, one_table, prizes
from scipy.stats import binom

from casino.exact import ruin
from casino.exact.independence import check_play, limits_of, players_of
from casino.exact.refusal import NotExact
from casino.exact.visit_means import mean_visit
from casino.exact.walks import cohorts, refining, walk
from casino.scenario.loading import load_scenario

WHEEL = "american_roulette"
STRATEGIES = ["flat", "fraction", "bold", "martingale", "dalembert", "fibonacci", "paroli"]
ODD_PRIZES = prizes(**{"x0.5": "20%", "x1": "10%", "x2.5": "15%", "x7.2": "5%"})


def why_not(case, group):
    try:
        check_play(case, group)
        limits = limits_of(case, group)
        refining.solve(players_of(case, group), limits)
    except NotExact as refusal:
        assert mean_visit(case, group) is None
        return str(refusal)
    return ""


def case_of(scenario):
    return load_scenario(scenario).cases[0]


def mean_of(scenario):
    case = case_of(scenario)
    return mean_visit(case, case.groups[0])


def ruin_of(scenario):
    case = case_of(scenario)
    return ruin.solve(case, case.groups[0])


def stake_of(strategy, base=2, share="30%"):
    keys = {"bold": {}, "fraction": {"share": share}}.get(strategy, {"base": base})
    return {"strategy": strategy, **keys}


def holds(found, truth):
    return abs(found.value - truth) <= found.error + 1e-9 * abs(truth)


def day_of(case):
    """The house's mean win, and its error, in dollars."""
    means = [mean_visit(case, group) for group in case.groups]
    return sum(each.visits * np.array(each.loss) for each in means) / 100


def test_the_classic_day():
    # The known values come from other programs, which agree within $5 on the day.
    case = case_of("classic")
    slots, roulette = (mean_visit(case, group) for group in case.groups)
    assert (slots.pit, slots.visits, roulette.pit) == ("slots", 10, "roulette")
    assert slots.loss.value / 10 == pytest.approx(30_258, abs=1)
    assert roulette.loss.value / 10 == pytest.approx(56_462, abs=8)
    win, error = day_of(case)
    assert abs(win - 86_720) <= error < 60


@pytest.mark.long
def test_round_caps_share_one_pass():
    cases = load_scenario("round_caps").cases
    for case, truth in zip(cases, (86_720, 131_320, 159_660, 178_390), strict=True):
        win, error = day_of(case)
        assert abs(win - truth) <= error < truth / 1000
    first, last = (mean_visit(case, case.groups[1]) for case in (cases[0], cases[-1]))
    assert players_of(cases[0], cases[0].groups[1]) == players_of(cases[-1], cases[-1].groups[1])
    assert list(last.rounds) == list(range(4001)) and last.loss_by_round[0] == 0
    assert holds(first.loss, last.loss_by_round[1000])
    assert last.loss_by_round[-1] == pytest.approx(last.loss.value)


def test_a_martingale_with_a_deep_pocket_loses():
    doubler = {"bankroll": 10**6, "stake": stake_of("martingale", 1), "rounds": 100}
    found = mean_of(one_table(WHEEL, {"min_bet": 1}, bets="red", **doubler))
    assert found.loss == (pytest.approx(7573, abs=0.5), 0)
    assert found.handle.value == pytest.approx(19 * found.loss.value)


def brute_force(strategy, bankroll, rounds, goal=1900, lowest=401, least=100, most=700):
    """The mean loss, handle, shortfall and endings at `ODD_PRIZES`, by the manual's rules."""
    pays = {0: 50, 5: 20, 10: 10, 25: 15, 72: 5}  # tenths of the stake, and their chances in 100
    multiples = {
        "martingale": lambda level: 2**level,
        "paroli": lambda level: 2**level,
        "dalembert": lambda level: level + 1,
        "fibonacci": [1, 1, 2, 3, 5, 8, 13].__getitem__,
        "flat": lambda level: 1,
    }

    def level_after(level, net, is_held_back):
        if net == 0:
            return level
        if strategy == "paroli":
            return (level + 1) % 3 if net > 0 else 0
        if net < 0:
            return level if is_held_back else level + 1
        return max(0, level - {"dalembert": 1, "fibonacci": 2}.get(strategy, level))

    @cache
    def visit(balance, level, left):
        if not (lowest <= balance < goal and left):
            reasons = [(balance >= goal, "goal"), (balance < least, "broke")]
            reasons += [(balance < lowest, "stop_loss"), (True, "rounds")]
            reason = next(name for applies, name in reasons if applies)
            return {reason: 1, "loss": bankroll - balance, "short": max(0, bankroll - balance)}
        if strategy == "fraction":
            wanted = balance * 3 // 10
        elif strategy == "bold":  # the smallest win is one and a half stakes
            wanted = next(stake for stake in range(9999) if stake * 3 // 2 >= goal - balance)
        else:
            wanted = 200 * multiples[strategy](level)
        stake = min(max(wanted, least), most, balance)
        totals = Counter({"handle": stake})
        for tenths, chance in pays.items():
            net = stake * tenths // 10 - stake
            after = level_after(level, net, stake in (most, balance))
            for key, value in visit(balance + net, after, left - 1).items():
                totals[key] += Fraction(chance, 100) * value
        return totals

    return visit(bankroll, 0, rounds)


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_against_brute_force(strategy):
    rules = {"bankroll": 11, "goal": 19, "stop_loss": 7, "rounds": 5, "loss_rebate": "10%"}
    table = {"min_bet": 1, "max_bet": 7}
    scenario = one_table(ODD_PRIZES, table, stake=stake_of(strategy), **rules)
    found, truth = mean_of(scenario), brute_force(strategy, 1100, 5)
    assert found.loss == (pytest.approx(float(truth["loss"]), rel=1e-12), 0)
    assert found.handle == (pytest.approx(float(truth["handle"]), rel=1e-12), 0)
    assert holds(found.rebate, truth["short"] / 10) and found.rebate.error <= 0.5
    by_round = [float(brute_force(strategy, 1100, rounds)["loss"]) for rounds in range(6)]
    assert list(found.loss_by_round) == pytest.approx(by_round)
    ends = {key: float(p) for key, p in truth.items() if key not in ("loss", "handle", "short")}
    assert ruin_of(scenario).ends == pytest.approx(ends, rel=1e-12)


def chance_of_the_goal(start, goal):
    return (1 - (10 / 9) ** start) / (1 - (10 / 9) ** goal)


def test_gamblers_ruin_with_a_random_bankroll_and_goal():
    rules = {"bankroll": {"uniform": [5, 25]}, "goal": {"uniform": [30, 40]}, "stake": 1}
    found = mean_of(one_table(WHEEL, {"min_bet": 1}, bets="red", **rules))
    losses = [a - b * chance_of_the_goal(a, b) for a in range(5, 26) for b in range(30, 41)]
    assert found.loss == (pytest.approx(100 * np.mean(losses), rel=1e-10), 0)
    assert found.wagers.value == pytest.approx(19 * np.mean(losses))


@pytest.mark.parametrize("chance", [0.45, 0.52])
def test_a_share_of_a_balance_that_can_grow_beyond_any_grid(chance):
    # The minimum is a cent and the bankroll a billion, so the mean just shrinks or grows.
    rules = {"bankroll": 10**9, "stake": stake_of("fraction", share="25%"), "rounds": 60}
    game = prizes(x20=f"{chance / 10:.3f}")
    found = mean_of(one_table(game, {"min_bet": 0.01}, **rules))
    assert holds(found.loss, 10**11 * (1 - (1 + (2 * chance - 1) / 4) ** 60))
    assert found.loss.error < abs(found.loss.value) / 1000


def test_a_random_stay_and_closing_time():
    scenario = one_table(WHEEL, bets="red", bankroll=10**4, stay={"exponential": "20min"})
    scenario["duration"] = "30min"
    rounds = sum(exp(-played / 20) for played in range(30))
    assert mean_of(scenario).loss.value == pytest.approx(1000 / 19 * rounds, rel=1e-6)
    ends = {"closing": exp(-1.5), "stay": 1 - exp(-1.5)}
    assert ruin_of(scenario).ends == pytest.approx(ends, rel=1e-6)


def test_arrivals_who_always_find_a_machine_are_cut_short_by_closing():
    table = {"count": 40, "pace": "1min"}
    scenario = one_table(prizes(x2="2/5"), table, count=0, arrivals="6/h", rounds=20)
    found = mean_of(scenario | {"duration": "1h"})
    rounds = np.minimum(np.arange(1, 61), 20).mean()
    assert found.visits == pytest.approx(6)
    assert holds(found.wagers, rounds) and holds(found.loss, 200 * rounds)
    assert found.loss.error < 0.01


@pytest.mark.long
def test_a_rare_rich_player_is_not_missed_by_the_samples():
    stake = {"choice": {1: 9999, 100_000: 1}}
    rules = {"stake": stake, "bankroll": 10**7, "goal": {"uniform": [10**8, 10**9]}, "rounds": 5}
    found = mean_of(one_table(WHEEL, {"min_bet": 1}, bets="red", **rules))
    assert holds(found.loss, 5 * 100 * (0.9999 + 10) / 19)
    assert 0 < found.loss.error < found.loss.value / 10


@pytest.mark.long_after(5)
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize(
    ("game", "keys"),
    [
        (WHEEL, {"bets": ["red", "dozen"], "bankroll": 63, "goal": 150, "rounds": 40}),
        (ODD_PRIZES, {"bankroll": {"uniform": [20, 30]}, "goal": 61, "rounds": 12}),
    ],
)
def test_a_grid_is_as_accurate_as_it_says(monkeypatch, strategy, game, keys):
    table, stake = {"min_bet": 1, "max_bet": 25}, stake_of(strategy, share="10%")
    case = case_of(one_table(game, table, stake=stake, **keys))
    problem = players_of(case, case.groups[0]), limits_of(case, case.groups[0])
    exact = refining.solve(*problem, exact_work=ruin.EXACT_WORK)
    monkeypatch.setattr(refining, "MOST_WORK", 1e8)  # so that the grids are coarse
    rough = refining.solve(*problem, exact_work=0)
    assert not exact.errors.any() and rough.errors[walk.Gauge.LOSS] > 0
    assert (abs(rough.figures - exact.figures) <= rough.errors + 1e-12).all()


def test_samples_are_as_accurate_as_they_say(monkeypatch):
    stake = stake_of("martingale", {"uniform": [1, 30]})
    rules = {"bets": "red", "stake": stake, "win_goal": {"uniform": [20, 23]}, "rounds": 12}
    case = case_of(one_table(WHEEL, {"min_bet": 10}, **rules))
    problem = players_of(case, case.groups[0]), limits_of(case, case.groups[0])
    exact = refining.solve(*problem, exact_work=ruin.EXACT_WORK)
    monkeypatch.setattr(cohorts, "MOST_COHORTS", 1)
    monkeypatch.setattr(refining, "MOST_WORK", 4e8)
    sampled = refining.solve(*problem)
    assert not exact.errors.any() and 0 < sampled.roughness < 0.1
    assert (abs(sampled.figures - exact.figures) <= sampled.errors + 1e-12).all()


def test_an_answer_does_not_depend_on_what_was_asked_before():
    def loss(rounds):
        rules = {"stake": stake_of("fraction"), "bankroll": 77, "rounds": rounds}
        case = case_of(one_table(WHEEL, {"min_bet": 1}, bets="red", **rules))
        found = refining.solve(players_of(case, case.groups[0]), limits_of(case, case.groups[0]))
        return found.figures.tolist(), found.errors.tolist()

    first = loss(8), loss(40)
    refining._walks_of.cache_clear()
    assert (loss(40), loss(8)) == first[::-1]


LAYOUT = {"red": "1x", "dozen:1": "2x"}


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("game", "keys", "floor"),
    [
        (WHEEL, {"layout": LAYOUT, "stake": stake_of("dalembert"), "win_goal": "50%"}, {}),
        (
            WHEEL,
            {"bets": "red", "stake": stake_of("fraction", share={"uniform": ["2%", "40%"]})},
            {},
        ),
        (WHEEL, {"bets": "red", "count": 1, "arrivals": "1/h"}, {"duration": "40min"}),
        ("baccarat", {"bets": "banker", "stake": {"uniform": [1, 9]}}, {}),
        ("craps", {"bets": "field", "bankroll": {"lognormal": {"median": 50, "sigma": 1}}}, {}),
        ("jacks_or_better", {"stake": 5, "stay": {"uniform": ["1min", "4min"]}}, {}),
        ("lighthouse", {"stake": 5, "stop_loss": 30}, {}),
    ],
)
def test_against_the_simulator(run, game, keys, floor):
    rules = {"bankroll": 60, "rounds": 30, "comps": "20%", "loss_rebate": "10%", **keys}
    scenario = one_table(game, {"min_bet": 5, "max_bet": 40, "count": 9}, **rules) | floor
    found, visits = mean_of(scenario), run(scenario, replications=20_000, log=0).players()
    assert len(visits) / 20_000 == pytest.approx(found.visits, abs=ERRORS / 20_000**0.5)
    seen = {name: visits[f"{name}_cents"] for name in ("handle", "theo", "comps", "rebate")}
    seen |= {"loss": visits.start_cents - visits.end_cents, "wagers": visits.wagers}
    for name, each in seen.items():
        value, error = getattr(found, name)
        assert abs(each.mean() - value) <= error + ERRORS * each.sem(), name
        assert error <= abs(value) / 20, name


def small_house(bankroll, count=1):
    table, rules = {"min_bet": 10, "max_bet": 10}, {"bankroll": 100, "goal": 200, "count": count}
    return one_table(WHEEL, table, bets="red", **rules) | {"house": {"bankroll": bankroll}}


def test_a_lone_player_can_break_the_house(run):
    # The house is broke once it has lost more than $20, which takes three stakes.
    breaks = chance_of_the_goal(10, 13)
    assert ruin_of(small_house(20)).ends == pytest.approx({"closing": breaks, "broke": 1 - breaks})
    assert mean_of(small_house(20)).loss.value == pytest.approx(100_00 - 130_00 * breaks)
    scenario = small_house(20)
    scenario["players"]["p"]["rounds"] = 3  # the floor names the limit, if both come at once
    assert ruin_of(scenario).ends == pytest.approx({"rounds": 1})
    assert set(run(scenario, replications=200, log=0).players().reason) == {"rounds"}


def test_a_house_bankroll_is_left_out_only_where_it_cannot_matter():
    goal = chance_of_the_goal(10, 20)
    assert ruin_of(small_house(220, count=2)).ends["goal"] == pytest.approx(goal)
    with pytest.raises(ruin.NotExact, match="house may go broke"):
        ruin_of(small_house(190, count=2))
    for bankroll, is_safe in ((10**5, True), (500, False)):
        scenario = small_house(bankroll, count=2)
        del scenario["players"]["p"]["goal"]
        assert (mean_of(scenario | {"duration": "10h"}) is not None) == is_safe


@pytest.mark.parametrize(
    ("table", "keys", "floor", "reason"),
    [
        ({}, {"count": 20}, {"duration": "1h"}, "queue"),
        ({}, {"arrivals": "30/h"}, {"duration": "1h"}, "queue"),
        ({"count": 99}, {"arrivals": "1/h"}, {"duration": "1h", "warm_up": "1h"}, "warm-up"),
        ({"pace": {1: "30s", 3: "60s"}}, {"stay": "5min"}, {}, "depends on the other players"),
        ({}, {"stay": "5min"}, {"house": {"service": "1min"}}, "depends on the other players"),
        ({"min_bet": {"00:00": 5, "00:30": 10}}, {}, {"duration": "1h"}, "schedule"),
    ],
)
def test_visits_that_are_not_independent_are_declined(table, keys, floor, reason):
    keys = {"bets": "red", "rounds": 50, **keys}
    case = case_of(one_table(WHEEL, table, **keys) | floor)
    assert mean_visit(case, case.groups[0]) is None
    assert reason in why_not(case, case.groups[0])


def test_one_queueing_group_does_not_stop_another():
    scenario = one_table(WHEEL, bets="red", rounds=20) | {"duration": "1h"}
    scenario["tables"]["other"] = {"game": WHEEL}
    alone = scenario["players"]["p"] | {"table": "t"}
    scenario["players"] = {"p": alone, "crowd": alone | {"table": "other", "count": 50}}
    case = case_of(scenario)
    assert mean_visit(case, case.groups[0]).loss == (pytest.approx(20_000 / 19), 0)
    assert why_not(case, case.groups[0]) == "" and "queue" in why_not(case, case.groups[1])


def test_too_long_a_visit_is_declined(monkeypatch):
    monkeypatch.setattr(refining, "MOST_WORK", 1e8)
    case = case_of(one_table(WHEEL, bets="red", bankroll=10**9, rounds=10**9))
    assert "too many" in why_not(case, case.groups[0])


def test_ruin_answers_for_the_classic_day(cli):
    groups = cli("ruin", "classic", "--json").json["groups"]
    slots, roulette = groups["slot_players"], groups["roulette_players"]
    assert slots["mean_net"] == pytest.approx(-3025.8, abs=0.05) and "accuracy" not in slots
    assert abs(roulette["mean_net"] + 5646) <= roulette["accuracy"]["mean_net"] < 5
    assert sum(roulette["ends"].values()) == pytest.approx(1)
    assert not roulette["median_is_exact"]


def test_ruin_on_a_machine_that_pays_half_credits(cli, write, monkeypatch):
    monkeypatch.setattr(ruin, "EXACT_WORK", 1e8)  # it would fail anyway, but slowly
    strips = [
        "star plum lime plum bell lime plum plum lime bell plum lime",
        "plum star lime lime bell plum lime bell lime lime plum lime",
        "lime plum bell plum star plum lime plum plum lime plum plum",
    ]
    machine = {
        "kind": "reels",
        "rows": 3,
        "cost": 1,
        "strips": [strip.split() for strip in strips],
        "lines": [[1, 1, 1], [2, 2, 2], [3, 3, 3]],
        "pays": {"star": {3: 400}, "bell": {3: 10}, "plum": {3: 0.5}, "lime": {3: 0.5}},
    }
    scenario = one_table(machine, bankroll=100, stake=1, rounds=500)
    assert 0.795 < ruin_of(scenario).ends["broke"] < 0.805
    assert "% ± 0.0" in cli("ruin", write("s.yaml", json.dumps(scenario))).out


def test_a_rare_prize_against_the_binomial():
    # Whoever has not won in 30 spins is broke, and a winner has enough for all 50.
    found = mean_of(one_table(prizes(x500="1/1000"), bankroll=30, stake=1, rounds=50))
    spins = 50 - 20 * binom.pmf(0, 30, 0.001)
    assert found.loss == (pytest.approx(50 * spins), 0)
