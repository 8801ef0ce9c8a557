import numpy as np
import pytest
from helpers import assert_share, one_table
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from casino.analysis import estimates, rounds
from casino.analysis.comparison import compare
from casino.analysis.quantiles import QuantileSketch, quantiles
from casino.store import reading
from casino.store.manifest import Shard


@given(
    st.lists(
        st.integers(-(2**62), 2**62) | st.integers(-5, 5) | st.integers(10**9, 10**9 + 50),
        min_size=1,
        max_size=60,
    )
)
def test_quantiles_are_exact(values):
    levels = (0, 0.05, 0.25, 0.5, 0.75, 1)
    found = quantiles(lambda: np.array_split(np.array(values), 3), levels)
    for level in levels:
        assert found[level].value == min(
            v for v in values if sum(w <= v for w in values) >= level * len(values) - 1e-9
        )


def test_intervals_against_scipy():
    values = np.random.default_rng(1).integers(0, 10**6, 500)
    moments = estimates.Moments()
    for block in np.array_split(values, 7):
        moments.add(block)
    assert moments.estimate[1:] == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert estimates.proportion(3, 40)[1:] == pytest.approx(stats.binomtest(3, 40).proportion_ci())
    assert (
        quantiles(lambda: [values], [0.9])[0.9][1:]
        == stats.quantile_test(values, p=0.9).confidence_interval()
    )


def test_the_summary_against_pandas(run, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_ROWS", 37)  # replications straddle blocks
    results = run("classic", replications=200, set={"players.*.rounds": 200})
    (summary,), runs, visits = results._facts.summaries, results.runs(), results.players()
    row = results.summary().loc[0]
    assert row.win == pytest.approx(runs.win_cents.mean() / 100)
    assert row.median_win == runs.win_cents.quantile(0.5, interpolation="lower") / 100
    assert row.losing_day == (runs.win_cents < 0).mean()
    assert row.reserve_99 == -runs.lowest_cents.sort_values().iloc[2] / 100
    broke = (visits.reason == "broke").groupby(visits.replication).mean()
    assert summary.broke[1:] == pytest.approx(stats.ttest_1samp(broke, 0).confidence_interval())
    slots = results.hours(game="classic_slots").groupby("replication").win_cents.sum()
    assert summary.games["classic_slots"].win[1:] == pytest.approx(
        stats.ttest_1samp(slots, 0).confidence_interval()
    )


def test_the_luck_of_one_day_counts_players_who_share_a_ball(run):
    def sd(bets):
        scenario = one_table("european_roulette", rounds=100, bankroll=10_000, bets="red")
        scenario["players"]["q"] = {**scenario["players"]["p"], "bets": bets}
        return run(scenario)._facts.summaries[0].total.luck_sd / 10_00 / 100**0.5

    assert sd("red") == pytest.approx(2 * (1 - 1 / 37**2) ** 0.5)
    assert sd("black") == pytest.approx(
        2 * (1 / 37 * 36 / 37) ** 0.5
    )  # only a zero moves the house


class Days(reading.Run):
    """Some of a run's replications, as if they were the whole run."""

    def __init__(self, run, first, size):
        self.run, self.span = run, range(first, first + size)
        self.shards = [Shard(case, first, size, "fast", False) for case in run.replications]

    @property
    def scenario(self):
        return self.run.scenario

    def _blocks(self, table, columns, filters):
        return self.run.read(table, columns, {**filters, "replication": self.span})


@pytest.mark.long
@pytest.mark.parametrize("paired", [True, False])
def test_intervals_of_compare_cover_the_true_difference(run, paired):
    trials, days = 200, 20
    scenario = one_table("american_roulette", bets="red", rounds=30) | {"paired": paired}
    results = run(
        scenario | {"sweep": {"players.p.rounds": [30, 49]}}, replications=trials * days, log=0
    )
    truth = 19 * 10_00 / 19
    covered = 0
    for trial in range(trials):
        win = next(d for d in compare(Days(results._run, trial * days, days)) if d.measure == "win")
        covered += win.estimate.low <= truth <= win.estimate.high
    assert_share(covered, trials, 0.95)
    row = results.compare().loc[1, "win"]
    variance = (19 if paired else 30 + 49) * 100 * (1 - 1 / 19**2)
    assert row.difference_high - row.difference == pytest.approx(
        1.96 * (variance / trials / days) ** 0.5, rel=0.03
    )


def test_compare_in_plain_words(run, cli):
    scenario = one_table("american_roulette", bets="red", rounds=30) | {"paired": False}
    sweep = {"tables.t.cost_per_hour": [0, 1, 1000]}
    results = run(scenario | {"sweep": sweep}, replications=30)
    close, far = (
        case["profit_cents"] for case in cli("compare", results.path, "--json").json["cases"]
    )
    assert far["verdict"] == "clearly lower"
    assert close["verdict"] == (
        f"no clear difference; about {close['replications_needed']:,} replications would settle it"
    )
    assert "unpaired" in cli("compare", results.path, "--base", 2).out
    assert "only one case" in cli("compare", run(scenario).path).err


def test_thinning_keeps_spikes():
    y = np.random.default_rng(1).normal(size=100_003)
    y[[777, 54_321]] = 50, -50
    curve = rounds.thin(np.arange(len(y)), y, 100)
    assert len(curve.x) < 2100 and {0, 777, 54_321, 100_002} <= set(curve.x)
    assert (curve.y == y[curve.x]).all()


def test_curves_in_pieces_are_points_of_the_whole(run, monkeypatch):
    monkeypatch.setattr(rounds, "ROUNDS_AT_ONCE", 700)
    monkeypatch.setattr(rounds, "CURVE_BUCKETS", 20)
    results = run("classic")
    curves, house = (
        results._facts.cases[0].curves,
        results.house_earnings().to_numpy(),
    )
    assert len(curves.house.x) < 60 and curves.house.y.min() / 100 == house.min()
    assert (curves.house.y / 100 == house[curves.house.x]).all()
    played, cents = curves.totals["roulette_players"]
    assert cents / 100 == pytest.approx(
        results.balances("roulette_players").sum(axis=1)[played].to_numpy()
    )
    assert sum(curves.win_rates.values()) * 40 / 100 == pytest.approx(np.diff(house[::40]))


def test_figures_that_would_mislead_are_withheld(run):
    row = (
        run(one_table("prime", {"min_bet": 25}, bankroll=20, rounds=5), replications=3)
        .summary()
        .loc[0]
    )
    assert np.isnan([row.players_broke, row.reserve_99]).all()  # nobody played, and days are few


def test_a_sketch_of_small_values_is_exact_however_they_are_cut_into_blocks():
    values, sketch = np.random.default_rng(1).integers(-300, 300, 1000), QuantileSketch()
    for block in np.split(values, [1, 400, 990]):
        sketch.add(block)
    levels = np.arange(1, 100) / 100
    assert list(map(sketch.at, levels)) == np.sort(values)[9:990:10].tolist()


@pytest.mark.parametrize("run_length", [1, 50])
def test_sums_by_replication_are_those_of_the_rows(run_length):
    random = np.random.default_rng(1)
    replication, kind = np.arange(900) // 300, random.integers(0, 2, 900).repeat(run_length)[:900]
    cents = random.integers(-(10**12), 10**12, 900)
    blocks = [
        {"replication": replication[rows], "kind": kind[rows], "cents": cents[rows]}
        for rows in (slice(420), slice(420, None))
    ]

    def measure(block):
        return block["kind"], [None, block["cents"], block["cents"] > 0]

    found = np.concatenate(list(estimates.by_replication(blocks, 2, measure)), axis=-1)
    for at, day in np.ndindex(2, 3):
        own = cents[(kind == at) & (replication == day)].tolist()
        assert found[:, at, day].tolist() == [len(own), sum(own), sum(each > 0 for each in own)]
