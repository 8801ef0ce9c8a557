"""A summary names its period, says what it counted, and cautions only where that is true."""

import re

import numpy as np
import pytest
from helpers import one_table, prizes

from casino.analysis.estimates import Moments, heavy_tail
from casino.auditing.run import audit
from casino.figures import charts
from casino.report import png
from casino.report.chapters import pits

JACKPOT_SLOT = prizes(x2="35%", x1000="1e-4")  # returns 80%


def page_text(results):
    return re.sub(r"(?s)<(svg|style|script).*?</\1>", "", results.report().read_text())


def cautions(results):
    return " ".join(results._facts.cautions)


@pytest.mark.parametrize(
    ("duration", "players", "over", "each"),
    [
        ("7d", 1, "12 weeks", "a week"),
        ("24h", 1, "12 days", "a day"),
        ("60min", 1, "12 hours", "an hour"),
        ("8h", 1, "12 periods of 8 hours", "per 8 hours"),
        ("90min", 1, "12 periods of 90 minutes", "per 90 minutes"),
        (None, 1, "12 visits", "a visit"),
        (None, 3, "12 replications", "a replication"),
    ],
)
def test_the_period_is_named(run, duration, players, over, each):
    scenario = one_table("prime", count=players, rounds=5) | {"duration": duration}
    assert re.search(f"Over {over} .* {each}, against", repr(run(scenario, replications=12)))


@pytest.mark.long
def test_a_week_is_nowhere_a_day(run, cli):
    scenario = one_table("prime", {"cost_per_hour": 1}, arrivals="0.1/h", rounds=20)
    scenario |= {"duration": "7d", "house": {"bankroll": 100}, "sweep": {"players.p.stake": [5, 9]}}
    results = run(scenario, replications=30)
    texts = [repr(results), results._repr_html_(), page_text(results)]
    texts += [cli(command, results.path).out for command in ("compare", "audit")]
    texts.append(cli("replay", results.path, "--replication", 3, "--no-report").out)
    for text in texts:
        assert not re.findall(r"(?i)\b(?:days?|daily)\b", text)


def test_cases_of_different_lengths_each_name_their_own(run, cli):
    scenario = one_table("prime", rounds=5) | {"sweep": {"duration": ["1d", "7d"]}}
    results = run(scenario, replications=3)
    assert "Mean a day" in repr(results) and "Mean a week" in repr(results)
    compared = cli("compare", results.path).out
    assert "Difference a replication" in compared
    assert "differ in duration" in compared and "differ in duration" in cautions(results)


def test_none_and_all_come_with_their_count(run):
    results = run(one_table("prime", count=4, rounds=2) | {"duration": "1d"}, replications=8)
    assert "Players who went broke: none of 32." in repr(results)
    sure_loss = one_table(prizes(x2="1e-9"), count=2, bankroll=20) | {"duration": "1d"}
    text = repr(run(sure_loss, replications=8))
    assert "Chance of a losing day: none in 8 days." in text
    assert "Players who went broke: all 16 players." in text
    assert re.search("Priced out +none in 16 visits", text) and " 0.0%" not in text


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("replications", "count"), [(8, 7), (2, 0)])
def test_full_tables_get_no_band_that_reaches_far_down(run, replications, count):
    scenario = one_table("prime", {"seats": 6}, count=count, arrivals="90/h", bankroll=10**6)
    results = run(scenario | {"duration": "3h"}, replications=replications)
    facts = results._facts.cases[0]
    (axes,) = charts.draw(png.charts_of([(facts, pits.seats(facts).pictures[0])])["occupancy"]).axes
    lowest = min(path.vertices[:, 1].min() for path in axes.collections[0].get_paths())
    assert lowest == pytest.approx(axes.lines[0].get_ydata().min()) and lowest > 0.9
    assert "63.1%" not in page_text(results)


def test_flat_stakes_until_broke_leave_the_mean_win_alone(run):
    scenario = one_table(JACKPOT_SLOT, {"seats": 1}, count=2, bankroll=20, stake=1)
    results = run(scenario, replications=100)
    assert set(results.runs().win_cents) == {40_00}
    row = results.summary().loc[0]
    assert (row.win_low, row.win_high) == pytest.approx((40, 40))
    assert "win that was seen has no interval" not in cautions(results)


def test_stakes_that_compound_are_named(run):
    stake = {"strategy": "fraction", "share": "20%"}
    scenario = one_table("european_roulette", stake=stake, bets="straight", rounds=100)
    text = cautions(run(scenario, replications=100))
    assert "whose stakes snowball" in text and "has no interval" in text


def test_a_progression_that_never_failed_is_not_blamed_on_payouts(run):
    stake = {"strategy": "martingale", "base": 1}
    scenario = one_table("european_roulette", stake=stake, bets="red", bankroll=65535, goal=65536)
    text = cautions(run(scenario, replications=100))
    assert "the longest losing runs of p" in text and "prize" not in text


def moments(values):
    found = Moments()
    found.add(np.asarray(values))
    return found


def test_a_heavy_tail_is_seldom_seen_where_there_is_none():
    rng = np.random.default_rng(1)
    for size in (10, 15, 25):
        assert sum(bool(moments(v).dominance) for v in rng.normal(size=(1000, size))) < 10
    assert moments([*rng.normal(size=9), 50]).dominance
    assert not moments([100_00] * 999 + [99_00]).dominance  # it moves the mean by nothing
    spiked, wide = moments([0] * 99 + [10]), moments(rng.normal(0, 100, 100))
    assert heavy_tail([spiked], 0) and not heavy_tail([spiked, wide], 0)


def test_the_top_prize_is_that_of_the_bets_that_were_placed(run):
    def warns(long_shots):
        scenario = one_table("european_roulette", bets="red", rounds=2, bankroll=10**5)
        scenario["players"]["q"] = {**scenario["players"]["p"], "bets": "straight", **long_shots}
        return "top prize" in cautions(run(scenario, replications=30))

    assert warns({"rounds": 1}) and not warns({"rounds": 20})  # 0.8 are due, and 16
    assert not warns({"count": 0})


def test_the_audit_does_not_call_one_jackpot_very_unlikely(run, cli):
    scenario = one_table(prizes(x2="25%", x5000="1e-4"), rounds=400, stake=1)
    for seed in range(200):
        if (results := run(scenario, seed=seed)).runs().win_cents[0] < 0:
            break
    assert audit(results.path).luck[0]["own"].z < -4
    assert "can be luck" in cli("audit", results.path).out


def test_the_audit_calls_a_crooked_coin_very_unlikely(run, cli, monkeypatch):
    found = audit(run(one_table(prizes(x2="49%"), rounds=900, stake=1)).path)
    luck = found.luck[0]["own"]
    luck.win = round(luck.expected + 5 * luck.sd)
    monkeypatch.setattr("casino.answers.audit.audit", lambda folder: found)
    assert "very unlikely" in cli("audit", ".").out
