"""`Results.compare(measure=f)`."""

import numpy as np
import pytest
from helpers import one_table, prizes
from scipy import stats

import casino
from casino.analysis.own_measure import CONSTANT, ONE_IS_CONSTANT, Sample
from casino.store import reading

COIN = prizes(x2="2/5")


def guests(game=COIN, **top):
    scenario = one_table(game, {"count": 9}, count=0, arrivals="2/h", stake=1, rounds=40)
    return scenario | {"duration": "1h", "sweep": {"players.p.rounds": [40, 20]}, **top}


def loss(players):
    return -players.net_cents.sum()


def test_it_gives_students_interval_of_each_replications_value(run, monkeypatch):
    results = run(guests(), replications=50, engine="events")
    monkeypatch.setattr(reading, "BLOCK_ROWS", 7)  # so replications lie across blocks
    frame, runs = results.compare(measure=loss), results.runs()
    wins = [runs.win_cents[runs.case == case].to_numpy() for case in (0, 1)]
    assert (runs.visits == 0).any()
    for case, name, sample in (0, "mean", wins[0]), (1, "difference", wins[1] - wins[0]):
        low, high = stats.ttest_1samp(sample, 0).confidence_interval()
        row, stretch = frame.loc[case], 0.3 * (high - low)
        assert row[name] == pytest.approx(sample.mean())
        assert low - stretch < row[f"{name}_low"] <= low + 1e-9
        assert high - 1e-9 <= row[f"{name}_high"] < high + stretch
    assert list(frame.verdict) == ["the base", "clearly lower"]
    assert results.compare(1, measure=len).verdict[0] == "no difference seen"


def test_unpaired_cases_add_their_margins(run):
    frame = run(guests(paired=False), replications=30, engine="events").compare(measure=len)
    above = np.hypot(frame.mean_high[1] - frame["mean"][1], frame["mean"][0] - frame.mean_low[0])
    assert frame.difference_high[1] - frame.difference[1] == pytest.approx(above)


def test_each_case_has_the_base_of_its_own_assumptions(run):
    cases = {"Long": {}, "Short": {"players.p.rounds": 1}}
    scenario = guests(sweep=None, cases=cases, assumptions={"players.p.arrivals": ["1/h", "9/h"]})
    frame = run(scenario, replications=2, engine="events").compare(measure=len)
    assert frame["mean"].nunique() == 2 and list(frame.difference[frame.name == "Short"]) == [0, 0]
    assert frame.mean_low.isna().all() and "20 replications" in frame.cautions[0]


def test_a_prize_that_was_never_seen_leaves_money_without_an_interval(run):
    lottery = prizes(x2="1/4", x400000="1/1000000")
    results = run(guests(lottery, sweep=None), replications=40, engine="events")
    capped = results.compare(measure=lambda v: v.net_cents.abs().clip(0, 10**6).sum()).loc[0]
    assert np.isnan(capped.mean_low) and "grows_with=[]" in capped.cautions
    money = results.compare(measure=loss, grows_with="net_cents").loc[0]
    assert np.isnan(money.mean_low) and money.cautions.endswith("it rests on rare outcomes")
    heads = results.compare(measure=len, grows_with=[]).loc[0]
    assert heads.mean_low < 2 < heads.mean_high
    expected = results.compare(
        measure=lambda v: v.expected_cents.sum(), grows_with=["expected_cents"]
    )
    assert expected.mean_low[0] < 2 * 40 * 10 < expected.mean_high[0]
    with pytest.raises(casino.ScenarioError, match="did you mean 'net_cents'"):
        results.compare(measure=loss, grows_with="net_cent")


def test_the_measure_sees_each_replication_once_and_nothing_else(run):
    lottery, seen = prizes(x2="1/4", x400000="1/1000000"), []
    scenario = guests(lottery, sweep={"players.p.rounds": [4, 2, 1]})
    results = run(scenario, replications=3, engine="events")
    results.compare(measure=lambda players: seen.append(loss(players)) or 0)
    assert seen == list(results.runs().win_cents)


def test_an_unpaired_difference_is_not_called_constant_for_one_constant_side():
    never, varied = Sample(np.zeros(20)), Sample(np.arange(20.0))
    assert never.less(varied, paired=False).doubt == ONE_IS_CONSTANT
    assert never.less(never, paired=False).doubt == CONSTANT


def test_what_is_not_a_number_is_refused(run):
    results = run(guests(), replications=2, engine="events")
    for measure, shown in [
        (lambda players: players.net_cents, "a Series"),
        (lambda players: players.net_cents[:0].mean(), "nan"),
        (lambda players: "3", "a str"),
        (lambda players: None, "None"),
    ]:
        with pytest.raises(casino.ScenarioError, match=f"gave {shown} for case 0, replication 0"):
            results.compare(measure=measure)
    with pytest.raises(casino.ScenarioError, match="must be a function"):
        results.compare(measure="win")


@pytest.mark.long
@pytest.mark.parametrize("count", [20, 100])
@pytest.mark.parametrize(
    "shape",
    [stats.norm(), stats.expon(), stats.lognorm(0.8), stats.poisson(0.5), stats.bernoulli(0.1)],
)
def test_the_intervals_that_are_given_hold(shape, count):
    samples = shape.rvs((2000, count), random_state=1).astype(float)
    found = [Sample(each).mean().estimate for each in samples]
    truth = shape.mean()
    held = [each.low <= truth <= each.high for each in found if each.has_interval]
    assert len(held) > 1000 and np.mean(held) > 0.925
    assert np.mean(held) < 0.975 or shape.stats("s") > 0  # only a skewed one is widened much
