"""Scenarios that are easily misjudged, and their true figures, which were found by other means."""

import numpy as np
import pytest
from helpers import DATA, one_table

from casino.analysis.pits import pit_hours
from casino.analysis.statement import statement

MARTINGALE = one_table(
    "american_roulette", {"min_bet": 1}, bankroll=1_000_000, bets="red", rounds=100,
    stake={"strategy": "martingale", "base": 1},
)  # fmt: skip
RESERVE = one_table(
    "european_roulette", {"min_bet": 100, "max_bet": 100}, bankroll=100_000, stake=100, rounds=500,
    bets="straight:17",
)  # fmt: skip


def assert_holds(row, name, truth, doubt=0.0, width=np.inf):
    """`doubt` is the truth's own. Twice the interval's margin makes a seed's luck no matter."""
    margin = (row[f"{name}_high"] - row[f"{name}_low"]) / 2
    assert abs(row[name] - truth) <= 2 * margin + doubt and margin <= width


@pytest.mark.long
def test_the_classic_day_leads_with_a_typical_day_and_a_true_mean(cli, run):
    results = run("classic", replications=300)
    row, tables, groups = results.summary().loc[0], results.tables().loc[0], results.groups().loc[0]
    assert row.calculated and row.expected_win_low < 86_720 < row.expected_win_high
    assert (
        row.expected_win == pytest.approx(86_720, abs=10)
        and row.expected_profit == row.expected_win
    )
    assert row.median_win == pytest.approx(210_000, rel=0.15)
    assert row.win > 120_000 and np.isnan([row.win_low, row.profit_high]).all()
    assert "snowball" in row.cautions
    assert tables.expected_win.to_dict() == pytest.approx(
        {"slots": 30_258, "roulette": 56_462}, abs=10
    )
    assert_holds(tables.loc["slots"], "win", 30_258)
    assert tables.loc["roulette", ["win_low", "hold_low", "handle_high"]].isna().all()
    assert groups.expected_net.roulette_players == pytest.approx(-5646, abs=1)
    assert np.isnan(groups.mean_net_low.roulette_players)
    earnings = results.mean_earnings()
    assert (earnings[0], earnings[1000]) == pytest.approx((0, row.expected_win))
    (case,) = cli("run", "classic", "--replications", 5, "--no-report", "--json").json["cases"]
    assert case["expected_win_cents"]["value"] == pytest.approx(100 * row.expected_win)
    assert case["win_cents"]["low"] is None and case["median_win_cents"]["value"]


@pytest.mark.long
def test_higher_round_caps_earn_the_house_more(run):
    results = run("round_caps", replications=10)
    truths = [86_720, 131_320, 159_660, 178_390]
    assert results.summary().expected_win.tolist() == pytest.approx(truths, abs=30)
    assert [summary.case.number for summary in results._facts.ranked] == [3, 2, 1, 0]
    compared = results.compare().loc[1]
    assert_holds(compared.loc["expected_profit"], "difference", 44_600, doubt=10, width=200)
    assert_holds(compared.loc["expected_result"], "difference", -2230, doubt=1, width=10)
    assert np.isnan(compared.difference_low.win)


def test_a_martingale_does_not_beat_the_house(run):
    results = run(MARTINGALE, replications=200)
    row, group = results.summary().loc[0], results.groups().iloc[0]
    assert row.expected_win == pytest.approx(75.73, abs=0.01)
    assert row.median_win < -40 and np.isnan(row.win_low)
    assert group.expected_net == pytest.approx(-75.73, abs=0.01)
    assert 1_000_040 < group.end_50 < 1_000_050


def test_a_jackpots_meter_is_owed(run):
    scenario = {
        "duration": "24h",
        "games": {"base": {"kind": "prizes", "stake": 3, "prizes": {6: "35%", 15: "5%"}}},
        "jackpots": {"grand": {"seed": 10_000, "contribution": "5%", "chance": "1 in 2000000"}},
        "tables": {"linked": {"game": "base", "count": 20, "jackpot": "grand"}},
        "players": {"guests": {"arrivals": "3/h", "bankroll": 1000, "stake": 3, "stay": "1h"}},
    }
    results = run(scenario, replications=100)
    row, (summary,) = results.summary().loc[0], results._facts.summaries
    assert_holds(row, "expected_win", -216, width=8)  # 72 visits of 600 spins, at half a cent each
    assert row.profit < 0 < row.win
    few = run(scenario, replications=20)._facts.summaries[0]
    assert few.rare_outcomes == ["the jackpot grand"] and not few.total.win.has_interval
    assert summary.liability.value == pytest.approx(1_000_000 + results.runs().meter_cents.mean())
    lines = {name: each.value for name, each in statement(results._run, 0).items()}
    assert lines["meters"] < 0 and lines["profit"] == pytest.approx(lines["win"] + lines["meters"])


def test_a_reserve_that_the_bankroll_cut_off_is_no_figure(run):
    whole = run(RESERVE, replications=2000)
    assert_holds(whole.summary().loc[0], "reserve_99", 35_600)
    cut = run(RESERVE | {"house": {"bankroll": 5000}}, replications=2000)
    assert cut.summary().filter(like="reserve").isna().all(axis=None)
    assert cut._facts.summaries[0].reserves_cut_off == {0.99, 0.999}
    # A bankroll within the interval leaves the reserve, and cuts off its high end.
    reserve, low, high = whole.summary().loc[0, ["reserve_99", "reserve_99_low", "reserve_99_high"]]
    house = {"bankroll": (reserve + high) / 2}
    row = run(RESERVE | {"house": house}, replications=2000).summary().loc[0]
    assert (row.reserve_99, row.reserve_99_low) == (reserve, low) and np.isnan(row.reserve_99_high)


@pytest.mark.long
def test_a_cut_card_shows_in_the_expected_profit(run):
    game = {"kind": "blackjack", "decks": 1, "soft_17": "hit"}
    scenario = one_table(game, {"min_bet": 25}, bankroll=50_000, stake=25, rounds=2000)
    results = run(scenario | {"sweep": {"games.own.penetration": ["0%", "65%"]}}, replications=600)
    gain = results.compare().loc[1, "expected_profit"]
    assert gain.difference_low > 45 and gain.difference_high < 117
    assert results._facts.ranked[0].case.number == 1


@pytest.mark.long
def test_players_without_the_money_to_double_lose_more(run):
    scenario = one_table("blackjack", {"min_bet": 25}, bankroll=50, stake=25, rounds=50)
    row = run(scenario, replications=20_000).summary().loc[0]
    assert row.expected_win_low > 2.07 and row.expected_win_high < 3.47


def test_a_dont_bet_that_is_taken_down_counts(run):
    scenario = one_table("craps", {"min_bet": 10}, bankroll=2000, stay="30min", bets="dont_pass")
    row = run(scenario, replications=10_000).summary().loc[0]
    assert_holds(row, "expected_win", 3.49, doubt=0.04, width=0.05)


@pytest.mark.long
def test_one_short_pit_leaves_the_floors_expected_profit_tight(run):
    guests = {"stay": "1h"}
    scenario = {
        "duration": "1d",
        "tables": {
            "slots": {"game": "lighthouse", "count": 30, "min_bet": 5},
            "bj": {"game": "blackjack", "min_bet": 15},
        },
        "players": {
            "slot_guests": guests
            | {"arrivals": "5/h", "table": "slots", "bankroll": 500, "stake": 5},
            "bj_guests": guests
            | {"arrivals": "0.2/h", "table": "bj", "bankroll": 100, "stake": 15},
        },
    }
    row = run(scenario, replications=30).summary().loc[0]
    # The warm-up adds the half hour of play that an empty floor lacks.
    assert_holds(row, "expected_profit", 20_550 * 24 / 23.5, width=900)


@pytest.mark.long
def test_rounding_counts_in_the_expected_win(run):
    scenario = one_table("wide", {"count": 10}, count=10, bankroll=5000, stake=0.05, rounds=1000)
    scenario["games"] = {"wide": str(DATA / "wide.game.yaml")}
    row = run(scenario, replications=30).summary().loc[0]
    assert_holds(row, "expected_win", 199.42, doubt=0.4, width=0.5)
    assert not row.cautions


@pytest.mark.long
def test_a_week_has_one_expected_profit_and_no_impossible_end(run):
    results = run("regional_week", replications=3, log=0)
    stored, (summary,) = results._run, results._facts.summaries
    row, tables, groups = results.summary().loc[0], results.tables(), results.groups()
    assert row.expected_profit_low < row.expected_profit < row.expected_profit_high
    cells = pit_hours(stored, summary.case, 10_000).values()
    in_cells = sum(cell.expected_profit.value for cells in cells for cell in cells if cell) / 100
    assert [in_cells, tables.expected_profit.sum()] == pytest.approx([row.expected_profit] * 2)
    assert sum(game.expected.value for game in summary.games.values()) / 100 == pytest.approx(
        row.expected_win
    )
    signed = "net|expected|theo|win|profit|hold|meter|tax"
    for frame in (tables, groups, results.queues()):
        ends = frame.filter(regex=f"^(?!.*({signed})).*_low$")
        assert ends.notna().any(axis=None) and not (ends < 0).any(axis=None)
    lines = {name: each.value for name, each in statement(stored, 0).items()}
    assert lines["win"] == pytest.approx(lines["handle"] + lines["payouts"] + lines["jackpots"])
    costs = sum(lines[name] for name in ("meters", "tables", "comps", "rebates", "tax"))
    assert lines["profit"] == pytest.approx(lines["win"] + costs)
