"""Which means are given, as judged from the scenario."""

from importlib import import_module

import numpy as np
import pytest
from floors import numbered_floor
from helpers import ROOT, one_table, prizes
from layout_floors import layout_floor
from week_floors import week_floor

from casino.analysis import means, trust
from casino.analysis.estimates import Estimate, Ratio
from casino.analysis.trust import Judgement, Measure, Trust
from casino.analysis.trust.play import plays_of
from casino.scenario.loading import load_scenario

FLOORS = 15
LOTTERY = prizes(x2="25%", x400000="1e-6")
SNOWBALL = {"strategy": "fraction", "share": "30%"}


@pytest.fixture
def check(monkeypatch):
    """The check of coverage."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module("intervals")


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("flat stakes", 200),
        ("ruin, far goal", 200),
        ("top prize, 1 in 2,500", 20),
        ("top prize, 1 in 2,500", 200),
        ("martingale, $255", 20),
        ("15% of the balance, sampled", 200),
        ("whale among groups", 20),
        ("jackpot", 200),
        ("must hit, seldom", 200),
        ("must hit, once or twice", 20),
        ("rebate", 20),
        ("Erlang B, 7 seats", 20),
    ],
)
def test_intervals_hold_known_truths(check, name, size):
    found = check.coverage(check.KNOWN[name](), size, runs=50)
    assert found.given.total() >= 50 and not found.faults


def test_the_check_of_coverage_reaches_the_differences_between_cases(check):
    known = check.KNOWN["paired difference"]()
    found = check.coverage(known, 20, runs=10)
    assert found.given == dict.fromkeys(known.truths, 10) and not found.faults


def test_the_check_of_coverage_catches_a_mean_that_is_always_trusted(check, monkeypatch):
    monkeypatch.setattr(trust, "judge", lambda *_: Judgement())
    found = check.coverage(check.KNOWN["top prize, 1 in 2,500"](), 20, runs=30)
    assert any(fault.startswith("win held in") for fault in found.faults)


def test_the_check_of_coverage_catches_an_impossible_end(check, monkeypatch):
    monkeypatch.setattr(Estimate, "not_below_zero", lambda estimate: estimate)
    found = check.coverage(check.KNOWN["whale among groups"](), 20, runs=30)
    assert "whales.visits has an impossible end" in found.faults


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("ruin, far goal", 0.03),
        ("30% of the balance", 0.05),
        ("martingale", 0.3),
        ("Fibonacci", 0.4),
        ("d'Alembert", 0.4),
    ],
)
def test_the_rough_sittings_have_about_the_true_handle(check, name, error):
    known = check.KNOWN[name]()
    (play,) = plays_of(load_scenario(known.scenario).cases[0], {})
    assert play.size(Measure.HANDLE) == pytest.approx(100 * known.truths["t.handle"], rel=error)


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    "name", ["friday_night", "saturday", "regional_week", "craps_table", "card_counter"]
)
def test_ordinary_floors_keep_their_expected_win(name):
    for case in load_scenario(name).cases:
        for replications in (3, 20, 2000):
            judged = Trust(case, replications)
            assert (
                judged.of(Measure.EXPECTED_WIN).holds and judged.of(Measure.EXPECTED_PROFIT).holds
            )


def test_a_rare_prize_spoils_only_the_real_win_of_its_own_pit(run):
    scenario = one_table(LOTTERY, stake=1, rounds=50)
    scenario["players"]["p"]["table"] = "t"
    scenario["tables"]["wheel"] = {"game": "american_roulette"}
    scenario["players"]["q"] = scenario["players"]["p"] | {"table": "wheel", "bets": "red"}
    results = run(scenario, replications=100)
    row, tables, groups = results.summary().loc[0], results.tables().loc[0], results.groups().loc[0]
    assert np.isnan(row.win_low) and "the top prizes of own" in row.cautions
    assert (row.expected_win_low, row.expected_win_high) == pytest.approx([5 + 50 / 19] * 2)
    assert tables.win_low.isna().to_dict() == {"t": True, "wheel": False}
    assert groups.mean_net_low.isna().to_dict() == {"p": True, "q": False}


def test_a_mean_that_cannot_be_calculated_is_not_given_and_ranks_no_case(run, cli):
    scenario = one_table("american_roulette", count=2, stake=SNOWBALL, bets="red", rounds=200)
    scenario["house"] = {"bankroll": 10**7}  # which ties the two players' fates together
    results = run(scenario | {"sweep": {"tables.t.max_bet": [20, 10**9]}}, replications=30)
    summary = results.summary()
    assert summary.expected_win.isna().tolist() == summary.win_low.isna().tolist() == [False, True]
    assert summary.median_win_low.notna().all() and "no expected win" in summary.cautions[1]
    assert results._facts.ranked_by == "median_profit"
    (case,) = cli("compare", results.path, "--json").json["cases"]
    assert case["expected_profit_cents"]["value"] is None and not case["win_cents"]["clear"]
    assert case["median_profit_cents"]["low"] is not None


@pytest.mark.long
def test_a_calculated_pit_joins_those_that_are_sampled(run):
    scenario = one_table(
        "american_roulette", {"cost_per_hour": 10}, stake=SNOWBALL, bets="red", rounds=60,
        bankroll=10**6, comps="10%",
    ) | {"duration": "2h", "house": {"tax": "20%"}}  # fmt: skip
    scenario["players"]["p"]["table"] = "t"
    scenario["tables"]["cards"] = {"game": "blackjack"}
    scenario["players"]["q"] = {"count": 1, "bankroll": 1000, "stake": 10, "table": "cards"}
    results = run(scenario, replications=15)
    row, (summary,) = results.summary().loc[0], results._facts.summaries
    wheel = 10**6 * (1 - (1 - 0.3 / 19) ** 60)
    cards = results.hours(pit="cards").expected_cents.sum() / 1500
    assert [game.is_calculated for game in summary.games.values()] == [True, False]
    assert row.expected_win == pytest.approx(
        summary.games["american_roulette"].expected.value / 100 + cards
    )
    assert row.expected_win_low < wheel + cards < row.expected_win_high < 1.02 * wheel
    assert row.expected_profit == pytest.approx(0.7 * (row.expected_win - cards) + 0.8 * cards - 20)
    assert results.tables().expected_profit.sum() == pytest.approx(row.expected_profit)


def steady(player):
    for _ in range(30):
        yield 100


def doubling(player):
    stake = 100
    for _ in range(30):
        before = player.balance_cents
        yield stake
        stake = 100 if player.balance_cents > before else 2 * stake


@pytest.mark.long
@pytest.mark.parametrize(
    ("behaviour", "most", "is_given"),
    [(steady, 10**9, True), (doubling, 10**9, False), (doubling, 8, True)],
)
def test_a_behaviour_loses_its_mean_only_if_nothing_bounds_its_stakes(
    run, behaviour, most, is_given
):
    scenario = one_table("american_roulette", {"max_bet": most}, bankroll=10**6, bets="red")
    scenario["players"]["p"]["behaviour"] = behaviour
    row = run(scenario, replications=60).summary().loc[0]
    assert row[["expected_win", "win_low"]].notna().tolist() == [is_given] * 2


def test_what_happened_not_to_vary_has_no_interval_without_width(run):
    # One visit in a hundred goes broke early, and so stakes less than the rest.
    results = run(
        one_table("american_roulette", stake=1, bankroll=19, bets="red", rounds=40), replications=5
    )
    row = results.summary().loc[0]
    assert results.runs().expected_cents.nunique() == 1
    assert row.expected_win_low < row.expected_win < row.expected_win_high
    quiet = one_table("prime", count=0, arrivals="1/h", rounds=1) | {"duration": "2h"}
    waits = run(quiet, replications=5).queues().loc[0]
    assert waits.mean_wait_ms == 0 and waits[["mean_wait_ms_high", "wait_95_ms_high"]].isna().all()
    half = Ratio()
    half.add(np.ones(3), np.full(3, 2.0))
    assert half.share(3).low < 0.2 and half.share(3).high > 0.8


def test_a_house_that_may_go_broke_unseen_leaves_the_expected_win_in_doubt(run):
    scenario = one_table(prizes(x2="45%"), {"count": 9}, count=9, stake=1, rounds=10)
    row = run(scenario | {"house": {"bankroll": 14}}, replications=8).summary().loc[0]
    assert row.house_broke == 0 and row.expected_win_low < row.expected_win - 0.02
    row = run(scenario, replications=8).summary().loc[0]
    assert row.expected_win_low == pytest.approx(9)


def test_compare_gives_guests_priced_out_and_the_players_side(run):
    scenario = one_table("american_roulette", count=0, arrivals="5/h", bets="red", rounds=2)
    scenario |= {"duration": "2h", "sweep": {"tables.t.min_bet": [10, 100]}}
    results = run(scenario, replications=30)
    compared, visits = results.compare().loc[1], results.players(case=0)
    assert compared.difference.priced_out == pytest.approx(len(visits) / 30)
    assert compared.verdict.priced_out == "clearly more"
    assert compared.difference.expected_result == pytest.approx(visits.expected_cents.mean() / 100)


def test_a_cost_alone_gives_an_exact_difference(run):
    scenario = one_table(LOTTERY, rounds=5) | {"duration": "2h"}
    results = run(scenario | {"sweep": {"tables.t.cost_per_hour": [0, 7]}}, replications=5)
    gap = results.compare().loc[1, "profit"]
    assert (gap.difference_low, gap.difference_high) == (-14, -14)


@pytest.mark.long_after(1)
@pytest.mark.parametrize("make", [numbered_floor, week_floor, layout_floor])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_generated_floors_are_judged_and_get_no_impossible_end(check, make, monkeypatch):
    monkeypatch.setattr(means, "calculated_groups", lambda *_: {})  # which would take seconds
    given = 0
    for number in range(FLOORS):
        (played,) = check.runs_of(load_scenario(make(number)), 10, 1)
        figures = check.figures_of(played, ["every.pit"])
        assert not [name for name, each in figures.items() if check.is_impossible(name, each)]
        given += figures["expected_win"].has_interval
    assert given >= FLOORS / 2


def doublers(**table):
    stake = {"strategy": "martingale", "base": 1}
    guests = {"count": None, "arrivals": "10/h", "bets": "red", "stay": "1h", "patience": "5min"}
    scenario = one_table("american_roulette", table, bankroll=10**6, stake=stake, **guests)
    return scenario | {"duration": "4h"}


@pytest.mark.parametrize("replications", [20, 50, 200, 1000])
def test_a_martingale_has_no_mean_until_its_longest_runs_are_due(replications):
    """Each of its 20 doublings adds as much to the mean, and 50 days see about 15 of them."""
    deep, limited = (load_scenario(doublers(max_bet=most)).cases[0] for most in (None, 100))
    assert not Trust(deep, replications).of(Measure.EXPECTED_WIN).holds
    assert Trust(limited, replications).of(Measure.EXPECTED_WIN).holds


@pytest.mark.parametrize(("bankroll", "most"), [(10**12, 10**8), (10**14, 10**9)])
def test_a_snowball_has_no_mean_at_any_size_that_misses_its_largest_wins(bankroll, most):
    """Each tenfold growth adds as much to the mean, and n visits see a growth of about n at most.

    With the first bankroll the true mean is about $960, and 10,000 replications show about $590.
    """
    scenario = one_table(
        "american_roulette", count=2, stake=SNOWBALL, bets="straight:17", rounds=200
    )
    judged = Trust(load_scenario(scenario | {"house": {"bankroll": bankroll}}).cases[0], 2)
    sizes = np.geomspace(2, most, 100).astype(int).tolist()
    for measure in (Measure.EXPECTED_PROFIT, Measure.HANDLE, Measure.WIN):
        assert not [size for size in sizes if judged.after(size).of(measure).holds]


def test_an_expected_win_is_never_negative_where_every_bet_has_an_edge():
    judgement = Trust(load_scenario(doublers(max_bet=100)).cases[0], 20).of(Measure.EXPECTED_WIN)
    assert judgement.expected(Estimate(5, -10, 20)).low == 0


@pytest.mark.long
def test_one_quiet_night_does_not_hide_a_plain_difference(run):
    guests = {"count": None, "arrivals": "10/h", "bankroll": 200, "stay": "1h", "patience": "5min"}
    scenario = one_table("american_roulette", {"min_bet": 10}, bets="red", **guests)
    scenario |= {"duration": "2h", "sweep": {"tables.t.min_bet": [10, 100]}}
    for seed in range(12):
        gap = run(scenario, seed=seed, replications=30, log=0).compare().loc[1, "expected_profit"]
        assert gap.difference_high < -200
