import json
from math import comb

import pytest
from helpers import assert_near, assert_share, one_table

from casino.exact.ruin import NotExact, solve
from casino.scenario.loading import load_scenario

TIMID = "gambler's ruin: 20 to 40, p = 18/38"


def test_exact_ruin_matches_the_references(cli, reference):
    groups = cli("ruin", "gamblers_ruin", "--json").json["groups"]
    goal = float(reference[f"{TIMID}, P(goal)"])
    assert groups["timid"]["ends"] == pytest.approx({"goal": goal, "broke": 1 - goal}, rel=1e-10)
    assert groups["timid"]["mean_rounds"] == pytest.approx(
        float(reference[f"{TIMID}, mean bets"]), rel=1e-10
    )
    assert groups["bold"]["ends"]["goal"] == pytest.approx(9 / 19)
    assert groups["doubler"]["ends"]["goal"] == pytest.approx(
        float(reference["martingale 63: P(win 1)"]), rel=1e-12
    )
    assert groups["doubler"]["mean_net"] == pytest.approx(
        float(reference["martingale 63: mean result"]), rel=1e-10
    )


@pytest.mark.parametrize(("engine", "days"), [("fast", 20_000), ("events", 600)])
def test_simulated_ruin_matches_the_references(run, reference, engine, days):
    visits = run("gamblers_ruin", engine=engine, replications=days).players()
    goals = visits[visits.reason == "goal"].group.value_counts()
    assert_share(goals["timid"], days, reference[f"{TIMID}, P(goal)"])
    assert_share(goals["bold"], days, 9 / 19)
    assert_share(goals["doubler"], days, reference["martingale 63: P(win 1)"])


def test_a_limit_on_rounds_or_time_against_the_binomial():
    # $10 on red for ten rounds: only ten straight losses break a $100 bankroll.
    for limit, reason in (({"rounds": 10}, "rounds"), ({"stay": "570s"}, "stay")):
        case = load_scenario(
            one_table("american_roulette", bets="red", bankroll=100, **limit)
        ).cases[0]
        found = solve(case, case.groups[0])
        assert found.ends == pytest.approx({"broke": (10 / 19) ** 10, reason: 1 - (10 / 19) ** 10})
        mean = sum(comb(10, k) * 9**k * 10 ** (10 - k) * (2 * k - 10) for k in range(11)) / 19**10
        assert (found.mean_rounds, found.mean_net_cents) == pytest.approx((10, 1000 * mean))


@pytest.mark.parametrize("name", ["martingale", "dalembert", "fibonacci", "paroli", "bold", "flat"])
def test_each_strategy_exactly_and_in_simulation(run, name):
    stake = {"strategy": name} | ({} if name == "bold" else {"base": 5})
    rules = {"bankroll": {"uniform": [95, 105]}, "goal": 160, "stop_loss": 80, "rounds": 25}
    scenario = one_table(
        "european_roulette",
        {"min_bet": 2, "max_bet": 30},
        stake=stake,
        bets=["red", "dozen"],
        **rules,
    )
    case, days = load_scenario(scenario).cases[0], 20_000
    exact, visits = solve(case, case.groups[0]), run(scenario, replications=days, log=0).players()
    assert sum(exact.ends.values()) == pytest.approx(1)
    for reason, chance in exact.ends.items():
        assert_share((visits.reason == reason).sum(), days, chance)
    assert_near(
        visits.rounds.mean(), exact.mean_rounds, 12**2, days
    )  # half the range bounds the SD
    assert_near(
        (visits.end_cents - visits.start_cents).mean(), exact.mean_net_cents, 115_00**2, days
    )


def test_ruin_points_to_simulation(cli, write):
    refused = cli("ruin", "classic")
    assert refused.status == 2
    assert all(words in refused.err for words in ("stake is random", "too many states", "Simulate"))
    mixed = one_table("prime", rounds=3)
    mixed["players"]["q"] = {**mixed["players"]["p"], "stake": {"uniform": [1, 9]}}
    groups = cli("ruin", write("s.yaml", json.dumps(mixed)), "--json").json["groups"]
    assert (groups["p"]["mean_rounds"], list(groups["q"])) == (pytest.approx(3), ["unavailable"])


@pytest.mark.parametrize(
    "players", [{"count": 2, "goal": 1100}, {"count": 0, "goal": 1100}, {"count": 0, "stake": 0}]
)
def test_no_exact_answer_where_closing_time_matters(players):
    scenario = one_table("european_roulette", arrivals="1/h", bets=["red", "dozen"], **players)
    case = load_scenario(scenario | {"duration": "10min"}).cases[0]
    with pytest.raises(NotExact, match="closing|less time"):
        solve(case, case.groups[0])
