"""The estimate of a replication's play is near what play shows."""

import pytest
from helpers import one_table

from casino.scenario.loading import load_scenario
from casino.scenario.workload import workload


@pytest.mark.long_after(2)
@pytest.mark.parametrize("name", ["classic", "friday_night", "saturday", "gamblers_ruin"])
def test_the_expected_work_is_of_the_right_size(run, name):
    expected = workload(load_scenario(name).cases[0])
    runs = run(name, replications=10, log=0, engine="fast").runs().query("case == 0")
    assert 0.8 < expected.visits / runs.visits.mean() < 1.25
    assert 0.7 < expected.wagers / runs.wagers.mean() < 1.4


def red(table=None, **players):
    return one_table("european_roulette", table, bets="red", **players)


@pytest.mark.long_after(8)
@pytest.mark.parametrize(
    "scenario",
    [
        red(stake={"strategy": "martingale", "base": 2}),
        red(stake={"strategy": "martingale", "base": 1}, goal=1200),
        red(stake={"strategy": "dalembert", "base": 2}),
        red({"max_bet": 50}, stake={"strategy": "fibonacci", "base": 2}),
        red(stake={"strategy": "paroli", "base": 10}),
        red({"min_bet": 1}, stake={"strategy": "fraction", "share": "5%"}),
        red(bankroll={"lognormal": {"median": 100, "sigma": 1}}, stop_loss=150, rounds=300),
        one_table("classic_slots", {"min_bet": 1}, bankroll=100, stake=1, rounds=5000),
        red(count=200, patience="1h", stay="20min"),
        {**red(count=0, arrivals="50/h", stay="30min"), "duration": "10h"},
        {
            **red(arrivals={"00:00": "200/h", "01:00": "1/h"}, patience="5min", stay="30min"),
            "opens": "00:00",
            "duration": "24h",
        },
        {
            **red({"opens": "10:00", "closes": "12:00"}, arrivals="3/h", patience="0s", stay="1h"),
            "duration": "3d",
        },
    ],
)
def test_the_expected_wagers_follow_money_time_and_seats(run, scenario):
    wagers = run(scenario, replications=300, log=0, engine="fast").runs().wagers.mean()
    assert 2 / 3 < workload(load_scenario(scenario).cases[0]).wagers / wagers < 3 / 2


def test_the_expected_wagers_match_the_gamblers_ruin():
    fair = {"kind": "prizes", "stake": 1, "prizes": {2: "1/2"}}
    case = load_scenario(one_table(fair, bankroll=30, goal=100, stake=1)).cases[0]
    assert workload(case).wagers == pytest.approx(30 * 70, rel=1e-3)


@pytest.mark.parametrize("table", [{"min_bet": 50}, {"count": 0}])
def test_nobody_is_expected_to_play_where_they_cannot_sit(table):
    assert workload(load_scenario(red(table)).cases[0]) == (1, 0)


def test_a_century_is_estimated_from_one_day_of_its_schedule():
    floor = red({"count": 9}, count=0, arrivals={"00:00": "1/h", "12:00": "3/h"}, rounds=10)
    case = load_scenario(floor | {"opens": "00:00", "duration": "36500d"}).cases[0]
    assert workload(case).wagers == pytest.approx(36_500 * 48 * 10, rel=1e-3)


def test_many_like_pits_are_estimated_as_one_large_one():
    floor = red({"seats": 1, "count": 300}, arrivals="100/h", stay="30min") | {"duration": "10h"}
    apart = floor | {"tables": {f"t{n}": floor["tables"]["t"] | {"count": 1} for n in range(300)}}
    apart["players"] = {"p": floor["players"]["p"] | {"table": list(apart["tables"])}}
    together, each = (workload(load_scenario(one).cases[0]).wagers for one in (floor, apart))
    assert each == pytest.approx(together) and together == pytest.approx(1001 * 30, rel=0.05)
