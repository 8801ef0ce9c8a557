"""Several bets a round: limits, betting systems, leaving, and both engines alike."""

import json
from collections import Counter

import pandas as pd
import pytest
from helpers import assert_near, layout_table, one_table, played, same_rows, scripted, settled
from layout_floors import layout_floor

from casino.auditing.run import audit

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
WHEEL = "european_roulette"
MARTINGALE = {"strategy": "martingale", "base": 5}


def stakes(rows):
    return [(round_, stake) for round_, _, stake, _ in settled(rows)]


def moves(rows, move):
    found = (row for row in rows["layouts"] if row["move"] == move)
    return [(row["table_round"], row["bet"], row["stake_cents"] / 100) for row in found]


def test_red_and_black_together_lose_only_on_zero(run):
    results = run(layout_table(WHEEL, {"red": 5, "black": 5}, rounds=2000, bankroll=5000))
    wagers = results.wagers().assign(net=lambda w: w.payout_cents - w.stake_cents)
    spins = wagers.groupby(["round", "outcome"]).net.sum().reset_index()
    assert len(spins) == 2000 and (spins.outcome == "0").any()
    assert list(spins.net) == [-1000 * (pocket == "0") for pocket in spins.outcome]
    assert list(results.balances("p")[0].diff()[1:]) == list(spins.net / 100)
    assert list(results.players().loc[0, ["rounds", "wagers"]]) == [2000, 4000]


@pytest.mark.parametrize(
    ("table", "bankroll", "expected"),
    [
        ({}, 1000, [4, 2, 1]),
        ({"min_bet": 14}, 1000, [8, 4, 2]),
        ({"min_bet": 10}, 1000, [5.72, 2.86, 1.43]),
        ({"max_bet": 3}, 1000, [3, 2, 1]),
        ({"max_total": "6.50"}, 1000, [4, 2, 0.5]),
        ({}, 5, [4, 1]),
        ({"min_bet": 22}, 1000, []),  # priced out: more than three times $7
        ({"min_bet": 6}, 5, []),
    ],
)
def test_limits_and_the_pocket(monkeypatch, table, bankroll, expected):
    layout = {"red": 4, "dozen:1": "2x", "straight:7": "1x"}
    scenario = layout_table(WHEEL, layout, table, stake=1, rounds=1, bankroll=bankroll)
    assert stakes(scripted(monkeypatch, scenario, "2" * bool(expected))) == [
        (1, s) for s in expected
    ]


def test_a_system_steps_on_the_net_result(monkeypatch):
    layout = {"red": "2x", "dozen:1": "1x", "straight:0": 1}
    scenario = layout_table(WHEEL, layout, stake=MARTINGALE, rounds=5)
    # Black in the first dozen wins one bet, but loses $1 in all. Red 14 wins $19 in all.
    rows = scripted(monkeypatch, scenario, "2 20 14 0 1")
    assert [stake for _, bet, stake, _ in settled(rows) if bet == "red"] == [10, 20, 40, 10, 10]


def test_a_round_that_resolves_nothing_is_no_step(monkeypatch):
    scenario = layout_table("craps", {"pass": "1x"}, stake=MARTINGALE, rounds=6)
    assert stakes(scripted(monkeypatch, scenario, "1-1 2-2 5-5 3-4 5-6 5-6")) == [
        (1, 5),
        (4, 10),
        (5, 20),
        (6, 5),
    ]


@pytest.mark.parametrize(
    "strategy", ["flat", "martingale", "dalembert", "fibonacci", "paroli", "fraction"]
)
def test_a_layout_of_one_bet_is_that_bet(run, strategy):
    stake = {"strategy": strategy, **({"share": "9%"} if strategy == "fraction" else {"base": 3})}
    table, group = (
        {"min_bet": 5, "max_bet": 70},
        {"count": 4, "bankroll": 200, "buy_in": 30, "rounds": 150, "stake": stake},
    )
    plain = run(one_table(WHEEL, table, bets="red", **group), replications=3, log="all")
    same_rows(
        plain.path,
        run(layout_table(WHEEL, {"red": "1x"}, table, **group), replications=3, log="all").path,
    )


def test_money_on_the_layout_is_not_staked_again(monkeypatch):
    layout = {"pass": 10, "pass_odds": "max", "field": 10}
    rows = scripted(monkeypatch, layout_table("craps", layout, bankroll=25), "3-3 4-4 3-4")
    assert moves(rows, "put_down") == [(1, "pass", 10), (1, "field", 10), (2, "pass_odds:6", 5)]
    assert [(row["end_cents"], row["reason"]) for row in rows["players"]] == [(0, "broke")]


def test_a_newcomer_waits_for_the_come_out(monkeypatch):
    scenario = layout_table("craps", {"come": 10}, rounds=3)
    assert settled(scripted(monkeypatch, scenario, "3-4 2-2 5-6")) == [(3, "come", 10, 20)]


EVERYTHING = {"pass": 10, "pass_odds": 10, "come": 5, "dont_pass": 7, "place:6": 12, "hard:8": 1}


@pytest.mark.parametrize(
    ("group", "floor", "reason"),
    [
        ({"rounds": 2}, {}, "rounds"),
        ({"stay": "2min"}, {}, "stay"),
        ({}, {"duration": "2min"}, "closing"),
        ({"goal": 1002}, {}, "goal"),
        ({}, {"house": {"bankroll": 1}, "duration": "1h"}, "closing"),
    ],
)
def test_leaving_plays_out_contract_bets_and_takes_down_the_rest(monkeypatch, group, floor, reason):
    scenario = layout_table("craps", {**EVERYTHING, "field": 1}, {"pace": "1min"}, **group) | floor
    rows = scripted(monkeypatch, scenario, "2-2 4-5 3-3 5-4 1-1 3-4")
    assert settled(rows) == [
        (1, "field", 1, 2),
        (2, "field", 1, 2),
        (4, "come", 5, 10),
        (6, "pass", 10, 0),
    ]
    assert moves(rows, "take_down") == [
        (3, "pass_odds:4", 10),
        (3, "dont_pass", 7),
        (3, "place:6", 12),
        (3, "hard:8", 1),
    ]
    (visit,), (day,) = rows["players"], rows["runs"]
    assert (visit["reason"], visit["rounds"], visit["end_cents"]) == (reason, 6, 99_700)
    assert (day["win_cents"], day["house_broke"]) == (300, "house" in floor)


def test_nobody_leaves_a_bet_to_see_a_cashier(monkeypatch):
    scenario = layout_table("craps", {"pass": 10, "pass_odds": "max"}, buy_in=25, rounds=3)
    rows = scripted(monkeypatch, scenario | {"house": {"service": "1min"}}, "3-3 3-4 5-6")
    assert stakes(rows) == [(2, 10), (2, 15), (3, 10)]
    assert [row["amount_cents"] for row in rows["events"] if row["event"] == "buy_in"] == [
        2500,
        2500,
    ]


FLOORS = range(24)


@pytest.mark.long_after(1)
@pytest.mark.parametrize("number", FLOORS)
def test_the_calendar_gives_the_rows_of_simpy_and_money_is_conserved(run, number):
    slow, fast = (
        played(engine, layout_floor(number)).results for engine in ("simpy_floor", "calendar")
    )
    assert slow == fast
    lost = sum(row["start_cents"] - row["end_cents"] for row in slow["players"])
    assert lost == sum(row["win_cents"] for row in slow["runs"])
    assert all(row["balance_cents"] >= 0 for row in slow["wagers"])
    # What is put down is resolved or taken down, once.
    left, tables = Counter(), {row["table"] for row in slow["rounds"]}
    for row in slow["layouts"] + [row for row in slow["wagers"] if row["table"] in tables]:
        sign = 1 if row.get("move") == "put_down" else -1
        left[row["replication"], row["player"]] += sign * row["stake_cents"]
    assert not any(left.values())
    assert audit(run(layout_floor(number), replications=4, log=2, engine="fast").path).fault is None


@pytest.mark.long
@pytest.mark.parametrize(
    ("game", "layout"),
    [
        ("craps", {"pass": 10, "pass_odds": "max", "come": {"stake": 10, "most": 3},
                   "come_odds": 20}),
        ("craps", {"dont_pass": 100, "dont_come": {"stake": 100, "most": 2}}),
        ("craps", {"field": 10, "place:5": 10, "place:6": 10, "hard:8": 2, "lay:4": 20}),
        ({"kind": "roulette", "prison": True}, {"red": 10, "black": 10, "dozen:1": 1}),
        ("sic_bo", {"big": 10, "small": 9}),
        ({"kind": "pay_table", "shared": False, "outcomes": ["a", "b"], "weights": [1, 1],
          "returns": {"heads": ["19/10", 0], "tails": [0, "19/10"]}}, {"heads": 10, "tails": 9}),
    ],
)  # fmt: skip
def test_the_luck_figures_are_the_real_mean_and_spread(run, game, layout):
    """Short visits, so that bets which are played out or taken down count for much."""
    days = 1500
    scenario = layout_table(game, layout, count=2, rounds=8, bankroll=10_000)
    results = run(scenario, replications=days, log="all", engine="fast")
    (luck,), runs = audit(results.path).luck[0].values(), results.runs()
    assert abs(luck.z) < 4
    gaps = runs.win_cents - runs.theo_cents
    squares = (gaps - gaps.mean()) ** 2
    # The part of a don't bet that is given up on leaving is no luck, but it adds a little spread.
    assert squares.mean() == pytest.approx(
        luck.sd**2 / days, abs=4 * squares.sem() + 0.03 * squares.mean()
    )


def test_the_expected_win_counts_the_dont_bets_that_are_given_up(run):
    results = run(
        layout_table("craps", {"dont_pass": 10}, rounds=2), replications=3000, engine="fast"
    )
    summary = results.summary().iloc[0]
    assert results.runs().theo_cents.mean() / 100 < summary.expected_win_low
    assert summary.win_low < summary.expected_win < summary.win_high
    assert abs(audit(results.path).gaps[0].z) < 4


def test_bold_play_allows_for_a_commission_up_front(monkeypatch):
    game, stake = {"kind": "craps", "commission": "up_front"}, {"strategy": "bold"}
    scenario = one_table(game, bets="buy:4", stake=stake, bankroll=100, goal=139)
    assert scripted(monkeypatch, scenario, "3-3 2-2")["players"][0]["end_cents"] in range(
        13_900, 13_904
    )


def test_check_allows_for_the_limit_on_the_total(cli, write):
    scenario = layout_table(WHEEL, {"red": 100, "straight:0": 100}, {"max_total": 120}, rounds=9)
    (line,) = cli("check", write("day.yaml", json.dumps(scenario)), "--json").json["layouts"]
    assert line["loss_per_hour"] == pytest.approx(60 * 120 / 37)


@pytest.mark.long
def test_check_gives_the_expected_loss_that_play_shows(cli, run):
    lines = cli("check", "craps_table", "--json").json["layouts"]
    hourly = {line["group"]: line["loss_per_hour"] for line in lines}
    assert hourly["line_and_odds"] == pytest.approx(100 * 10 * 7 / 1671)
    working = 1 - 165 / 557  # the share of rolls that are not come-outs
    assert hourly["iron_cross"] == pytest.approx(100 * (10 / 36 + working * (10 / 90 + 24 / 216)))
    settings = {"players.*.bankroll": 10**7, "players.*.stay": "2000h"}
    visits = run("craps_table", set=settings, replications=30, log=0, engine="fast").players()
    for group, theo in (visits.theo_cents / 100 / 2000).groupby(visits.group):
        assert_near(theo.mean(), hourly[group], theo.var(), len(theo))


@pytest.mark.long
def test_the_report_and_exports_of_a_craps_run(cli):
    assert cli("run", "craps_table", "--replications", 12, "--seed", 1, "--out", "day").status == 0
    assert cli("export", "day", "--to", "csv").status == 0
    visits = pd.read_parquet("day/players").query("replication == 0").set_index("group")
    for group, visit in visits.iterrows():
        money = pd.read_csv(f"day/export/{group}.csv")
        assert (len(money), money.iloc[-1, 1]) == (visit.rounds + 1, visit.end_cents / 100)
