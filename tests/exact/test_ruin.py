import json
from math import comb

import numpy as np
import pytest
from helpers import ERRORS, assert_near, assert_share, one_table, prizes
from scipy.stats import binom

import casino
from casino.exact.chains import factoring, inversion, stepping
from casino.exact.chains.chain import Chain
from casino.exact.refusal import NotExact
from casino.exact.ruin import solve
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


@pytest.mark.long_after(1)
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
    refused = cli("ruin", write("craps.yaml", json.dumps(one_table("craps", rounds=3))))
    assert refused.status == 2
    assert all(words in refused.err for words in ("can stay on the layout", "Simulate"))
    mixed = one_table("prime", rounds=3)
    mixed["tables"]["dice"] = {"game": "craps"}
    mixed["players"] = {n: {**mixed["players"]["p"], "table": t} for n, t in ("pt", ("q", "dice"))}
    groups = cli("ruin", write("s.yaml", json.dumps(mixed)), "--json").json["groups"]
    assert (groups["p"]["mean_rounds"], list(groups["q"])) == (pytest.approx(3), ["unavailable"])


@pytest.mark.parametrize(
    "players", [{"count": 2, "goal": 1100}, {"count": 0, "goal": 1100}, {"count": 0, "stake": 0}]
)
def test_no_exact_answer_where_closing_time_and_seats_matter(players):
    scenario = one_table("european_roulette", arrivals="60/h", bets=["red", "dozen"], **players)
    case = load_scenario(scenario | {"duration": "10min"}).cases[0]
    with pytest.raises(NotExact, match="closing|queue"):
        solve(case, case.groups[0])


def solved(game, table=None, **players):
    case = load_scenario(one_table(game, table, **{"stake": 1, **players})).cases[0]
    return solve(case, case.groups[0])


def halfway(chances):
    """The median, from the chance of leaving in each round from 0."""
    return int(np.searchsorted(np.cumsum(chances), 0.5 - 1e-12))


def test_the_textbook_slot_machine():
    # Russell and Norvig's three wheels of four symbols. By Wald's identity 10 coins last 10 / edge.
    machine = prizes(x20="1/64", x15="1/64", x5="1/64", x3="1/64", x2="3/64", x1="12/64")
    found = solved(machine, bankroll=10)
    assert found.ends == pytest.approx({"broke": 1})
    assert (found.mean_rounds, found.mean_net_cents) == pytest.approx((10 * 64 / 3, -1000))
    # The hitting-time theorem: P(broke in round n) = 10 / n * P(n rounds return n - 10 coins).
    spin, total, chances = np.zeros(21), np.ones(1), [0]
    spin[[0, 1, 2, 3, 5, 15, 20]] = np.array([45, 12, 3, 1, 1, 1, 1]) / 64
    for n in range(1, 100):
        total = np.convolve(total, spin)
        chances.append(10 / n * total[n - 10] * (n >= 10))
    assert (found.median_rounds, found.median_is_exact) == (halfway(chances), True)


@pytest.mark.parametrize(
    ("prize", "chance", "coins"),
    [(2, 0.45, 1), (2, 0.45, 300), (10, 0.099, 50), (1000, 0.0009, 2000), (2, 0.49, 100_000)],
)
def test_one_prize_against_the_hitting_time_theorem(prize, chance, coins):
    found = solved(prizes(**{f"x{prize}": chance}), bankroll=coins)
    assert found.mean_rounds == pytest.approx(coins / (1 - prize * chance), rel=1e-9)
    wins = np.arange(int(2 * found.mean_rounds / prize) + 1)
    rounds = coins + prize * wins
    median = rounds[halfway(coins / rounds * binom.pmf(wins, rounds, chance))]
    assert found.median_is_exact == (coins < 100_000)
    assert found.median_rounds == pytest.approx(median, rel=0 if found.median_is_exact else 1e-4)


def test_a_one_line_machine_by_walds_identity():
    edge = casino.odds("orchard").bets["coins_1"].edge
    found = solved("orchard", bankroll=100, bets="coins_1")
    assert found.mean_rounds == pytest.approx(float(100 / edge), rel=1e-9)


AWKWARD = [
    ({}, {"bankroll": 10}),
    ({"min_bet": 0}, {"bankroll": 10}),
    ({"min_bet": 0.25}, {"bankroll": 7.33}),
    ({"min_bet": 0}, {"bankroll": 0.4}),
    ({"min_bet": 1}, {"bankroll": {"uniform": [1, 12]}, "stake": 3}),
    ({}, {"bankroll": {"uniform": [3, 7]}, "stop_loss": 4.2}),
]
ODD_PRIZES = prizes(**{"x0.5": "20%", "x2.5": "15%", "x7.2": "2%"})


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("table", "players"), AWKWARD)
def test_odd_prizes_and_cut_stakes_against_a_goal_that_is_out_of_reach(table, players):
    endless, bounded = (solved(ODD_PRIZES, table, **players, goal=goal) for goal in (None, 300))
    assert bounded.ends.pop("goal") < 1e-9
    assert endless.ends == pytest.approx(bounded.ends, abs=1e-8)
    assert endless.mean_rounds == pytest.approx(bounded.mean_rounds, rel=1e-7)
    assert endless.mean_net_cents == pytest.approx(bounded.mean_net_cents, rel=1e-7)
    assert (endless.median_rounds, endless.median_is_exact) == (bounded.median_rounds, True)


@pytest.mark.parametrize(("table", "players"), AWKWARD[1::2])
def test_until_broke_in_simulation(run, table, players):
    exact, days = solved(ODD_PRIZES, table, **players), 20_000
    visits = run(one_table(ODD_PRIZES, table, stake=1, **players), replications=days, log=0)
    rounds = visits.players().rounds
    assert_near(rounds.mean(), exact.mean_rounds, rounds.var(), days)
    error = ERRORS * 0.5 / days**0.5
    assert (rounds < exact.median_rounds).mean() - error < 0.5
    assert (rounds <= exact.median_rounds).mean() + error > 0.5


def still_playing(rounds, start, goal, p):
    """Classic gambler's ruin, by its eigenvectors (Feller, volume 1, XIV.5)."""
    angles, ends = np.pi * np.arange(1, goal) / goal, np.arange(1, goal)
    sums = np.sin(np.outer(angles, ends)) @ (p / (1 - p)) ** ((ends - start) / 2)
    decays = (2 * (p * (1 - p)) ** 0.5 * np.cos(angles)) ** rounds
    return 2 / goal * (decays * np.sin(angles * start)) @ sums


@pytest.mark.parametrize(
    ("start", "goal", "p"), [(20, 40, 0.47), (1, 2, 0.5), (1, 900, 0.5), (700, 2000, 0.5)]
)
def test_the_median_of_classic_gamblers_ruin(start, goal, p):
    found = solved(prizes(x2=p), bankroll=start, goal=goal)
    assert found.median_is_exact == (goal < 2000)
    slack = 0 if found.median_is_exact else found.median_rounds // 10_000
    assert still_playing(found.median_rounds + slack, start, goal, p) <= 0.5 + 1e-9
    assert still_playing(found.median_rounds - slack - 1, start, goal, p) > 0.5 + 1e-9


def test_the_median_with_a_limit_on_rounds_or_no_play():
    geometric = prizes(x1="90%")  # 0.9 ** 7 is the first power below a half
    medians = [solved(geometric, bankroll=1, rounds=most).median_rounds for most in (5, 50, None)]
    assert medians == [5, 7, 7]
    assert solved(geometric, bankroll=0.5).median_rounds == 0


def test_a_far_goal_on_a_machine_with_a_jackpot():
    found = solved("orchard", bankroll=100, goal=10_000, bets="coins_1")
    edge = float(casino.odds("orchard").bets["coins_1"].edge)
    assert -found.mean_net_cents / 100 == pytest.approx(edge * found.mean_rounds)  # Wald
    assert 10_000 <= (100 + found.mean_net_cents / 100) / found.ends["goal"] < 11_000
    assert found.median_rounds == solved("orchard", bankroll=100, bets="coins_1").median_rounds


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("game", "players", "edge"),
    [
        (prizes(x2="40%"), {"stake": {"strategy": "martingale", "base": 1}}, None),
        (prizes(x3="30%"), {"goal": 10**6}, 0.1),
    ],
)
def test_a_chain_that_is_plainly_too_large_goes_straight_to_a_grid(
    monkeypatch, game, players, edge
):
    monkeypatch.delattr(Chain, "expand")
    found = solved(game, bankroll=50, **players)
    assert found.accuracy and found.ends["broke"] == pytest.approx(1)
    assert abs(found.mean_net_cents + 5000) <= found.accuracy.mean_net_cents < 50
    if edge:
        assert abs(found.mean_rounds - 50 / edge) <= found.accuracy.mean_rounds


def test_a_median_says_how_good_it_is(cli, write, monkeypatch):
    file = write("s.yaml", json.dumps(one_table(prizes(x2="49%"), stake=1, bankroll=100_000)))
    assert "about 4,998," in cli("ruin", file).out
    monkeypatch.setattr(inversion, "MOST_WORK", 0)
    monkeypatch.setattr(stepping, "MOST_WORK", 0)
    unknown = cli("ruin", file, "--json")
    assert unknown.json["groups"]["p"]["median_rounds"] is None and "median" in unknown.err


@pytest.mark.parametrize("name", ["martingale", "dalembert", "flat"])
def test_chains_too_wide_for_a_band_get_the_same_answer(monkeypatch, name):
    stake = {"strategy": name, "base": 1}
    problem = {"bankroll": 30, "goal": 60, "stake": stake, "bets": "red"}
    direct = solved("european_roulette", **problem)
    monkeypatch.setattr(factoring, "MOST_PRODUCTS", 20)
    other = solved("european_roulette", **problem)
    assert other.ends == pytest.approx(direct.ends, rel=1e-9)
    assert other.mean_rounds == pytest.approx(direct.mean_rounds, rel=1e-9)
    assert other.median_rounds == direct.median_rounds


def test_arrivals_may_play_a_fair_game_for_ever():
    scenario = one_table(prizes(x2="1/2"), count=0, arrivals="1/h") | {"duration": "1d"}
    case = load_scenario(scenario).cases[0]
    with pytest.raises(NotExact, match="no edge"):
        solve(case, case.groups[0])
