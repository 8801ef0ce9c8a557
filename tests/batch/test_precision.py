"""`--precision` and `--reserve`, which choose the number of replications."""

import json
import re
import shlex
from importlib import import_module
from math import isnan

import pandas as pd
import pytest
from helpers import ROOT, one_table, prizes, same_rows
from scipy.io import loadmat

import casino
from casino.analysis.quantiles import _ranks, size_for_both_ends
from casino.batch import precision, running
from casino.batch.precision import NextPlay
from casino.core.errors import ScenarioError
from casino.store.folder import RunFolder

# One bet on red, of $10 or $30. A visit's expected win is its stake over 19.
MIXED = one_table("american_roulette", stake={"choice": {10: 1, 30: 1}}, bets="red", rounds=1)
MEAN, SD = 20 / 19, 10 / 19
COIN = one_table(prizes(x2="2/5"), stake=1, rounds=3)


def size(results):
    return int(results.summary().replications[0])


def margins(results):
    found = results.summary()
    return (found.expected_profit_high - found.expected_profit_low) / 2, found.expected_profit


def stop_at(monkeypatch, is_due):
    """Press Ctrl-C once, when a folder for which `is_due` holds has got its first shard."""
    publish = RunFolder.publish

    def interrupted(folder, *arguments):
        publish(folder, *arguments)
        if is_due(folder):
            monkeypatch.setattr(RunFolder, "publish", publish)
            raise KeyboardInterrupt

    monkeypatch.setattr(RunFolder, "publish", interrupted)


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("asked", "dollars"), [("$0.15", 0.15), ("10%", MEAN / 10)])
def test_it_plays_about_the_textbook_number_into_an_ordinary_run(run, asked, dollars):
    results = run(MIXED, precision=asked)
    margin, value = margins(results)
    assert margin[0] <= (value[0] / 10 if asked == "10%" else dollars)
    assert 1 < size(results) / (1.96 * SD / dollars) ** 2 < 5
    plain = run(MIXED, replications=size(results))
    same_rows(results, plain)
    assert results._run.manifest.fingerprint == plain._run.manifest.fingerprint


@pytest.mark.long
def test_every_case_is_known_so_closely_on_any_workers(run):
    swept = MIXED | {"sweep": {"players.p.stake": [10, {"choice": {10: 1, 90: 1}}]}}
    results = run(swept, precision="20%")
    margin, value = margins(results)
    assert (margin <= value / 5).all() and size(results) > 60
    same_rows(results, run(swept, precision="20%", workers=2))


def test_the_pilot_has_draws_of_its_own(run, monkeypatch):
    seen = []

    def after_pilot(pilot, *_):
        seen.extend(next(pilot.column("runs", "handle_cents", 0)))
        return NextPlay(200)

    monkeypatch.setattr(running, "after_pilot", after_pilot)
    handles = run(MIXED, precision="20%").runs().handle_cents.tolist()
    assert len(seen) == 30 and seen != handles[:30]


@pytest.mark.long
def test_a_run_that_falls_short_starts_again_with_more(cli, write, monkeypatch):
    monkeypatch.setattr(running, "after_pilot", lambda *_: NextPlay(30))
    file = write("a.yaml", json.dumps(MIXED))
    done = cli("run", file, "--precision", "10%", "--seed", 1, "--no-report", "--json")
    assert "30 replications fell short of 10%" in done.err
    (case,) = done.json["cases"]
    value, _, high = case["expected_profit_cents"].values()
    assert high - value <= value / 10
    assert re.search(rf"playing {case['replications']} replications, which will take ab", done.err)


@pytest.mark.long
@pytest.mark.parametrize("in_the_pilot", [True, False])
def test_the_command_that_is_offered_after_ctrl_c_finishes_the_run(
    cli, write, run, monkeypatch, in_the_pilot
):
    file = write("a.yaml", json.dumps(MIXED))
    stop_at(monkeypatch, lambda folder: ("pilot" in folder.path.name) == in_the_pilot)
    stopped = cli("run", file, "--precision", "$0.10", "--seed", 1, "--out", "day", "--no-report")
    assert stopped.status == 130
    _, *words = shlex.split(re.search("To go on: (.*)", stopped.err)[1])
    with monkeypatch.context() as patch:
        if not in_the_pilot:
            patch.setattr(running, "after_pilot", None)  # the folder has the number
        assert cli(*words, "--no-report").status == 0
    same_rows("day", run(file, precision="$0.10"))
    refused = cli("run", file, "--precision", "1%", "--out", "day", "--resume", "--no-report")
    assert "it was started with a different --precision or --reserve" in refused.err


def test_a_folder_that_is_taken_is_refused_before_the_pilot(run, monkeypatch):
    taken = run(COIN)
    monkeypatch.setattr(running, "after_pilot", None)
    with pytest.raises(ScenarioError, match="already holds a run"):
        casino.run(COIN, taken.path, precision="2%")


@pytest.mark.long
def test_a_profit_near_zero_is_refused_with_an_amount_that_works(run, monkeypatch):
    monkeypatch.setattr(precision, "MOST_NEAR_ZERO", 50_000)
    monkeypatch.setattr(precision, "SUGGESTED_REPLICATIONS", 500)
    # A dealer's minute costs just what the mean visit is expected to win: 38 / 19 dollars.
    table = {"pace": "30s", "cost_per_hour": 120}
    even = one_table(
        "american_roulette", table, stake={"choice": {19: 1, 57: 1}}, bets="red", rounds=1
    )
    even["duration"] = "1min"
    with pytest.raises(ScenarioError, match="within 2%: it is too near zero") as refusal:
        run(even, precision="2%")
    amount = re.search("precision='(.*)'", str(refusal.value))[1]
    margin, value = margins(run(even, precision=amount))
    assert margin[0] <= float(amount[1:]) and abs(value[0]) < 2 * margin[0]


def test_a_profit_that_cannot_vary_takes_the_fewest(run):
    results = run(one_table(prizes(x2="1/2"), stake=1, rounds=3), precision="1%")
    assert size(results) == 30 and results.summary().expected_profit[0] == 0


SNOWBALL = one_table(
    "american_roulette",
    stake={"strategy": "fraction", "share": "30%"},
    bets="straight:17",
    rounds=200,
)


@pytest.mark.long
def test_a_calculated_mean_takes_the_fewest(run):
    results = run(SNOWBALL, precision="5%")
    assert size(results) == 30 and results.summary().calculated[0]


@pytest.mark.long
def test_a_mean_that_can_never_be_trusted_is_refused_with_the_reason(run):
    tied = SNOWBALL | {"house": {"bankroll": 10**14}}  # so that it cannot be calculated
    tied["players"] = {"p": SNOWBALL["players"]["p"] | {"count": 2}}
    with pytest.raises(ScenarioError, match="rests on the huge wins of the few p whose stakes"):
        run(tied, precision="5%")


@pytest.mark.long
def test_the_intervals_hold_a_known_truth_on_a_skewed_floor(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    found = import_module("chosen_sizes").tally("snowball", runs=60)
    assert not found.falls_short and found.started_again <= 6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--precision 5", "'5' has no unit.*'\\$50'; in a shell"),
        ("--precision 0%", "never exact"),
        ("--precision 95%", "too large"),
        ("--precision -2%", "negative"),
        ("--precision 2% --replications 9", "does not go with --replications"),
        ("--precision 2% --set replications=9", "does not go with --replications"),
        ("--reserve 99.99", "add the % sign"),
        ("--reserve 100%", "cannot be sized"),
        ("--reserve 0.01%", "did you mean 99.99%"),
        ("--reserve 99.9999999%", "needs over 1,000,000,000 replications"),
    ],
)
def test_bad_options_are_refused(cli, options, cause):
    done = cli("run", "classic", *options.split())
    assert done.status == 2 and re.search(cause, done.err), done.err


@pytest.mark.parametrize("level", [0.5, 0.95, 0.99, 0.9999])
def test_the_size_for_a_reserve_is_the_least_that_gives_both_ends(level):
    least = size_for_both_ends(level)
    _, low, high = _ranks(level, least)
    assert low >= 1 and high == least and _ranks(level, least - 1)[2] > least - 1


def test_a_reserve_is_played_for_and_stored(run):
    results = casino.load(run(COIN, reserve="95%"))
    found, depths = results.summary().iloc[0], sorted(-results.runs().lowest_cents / 100)
    assert found.replications == 72  # the least n for which 0.95 ** n is under 0.025
    assert (found.reserve_95, found.reserve_95_high) == (depths[68], depths[71])
    assert "Reserve for 95% of" in repr(results)
    assert size(run(COIN | {"replications": 80}, reserve=0.95)) == 80


@pytest.mark.long
def test_a_reserve_is_in_every_form(cli, write, tmp_path):
    file = write("a.yaml", json.dumps(COIN | {"sweep": {"players.p.stake": [1, 2]}}))
    options = "--reserve 99.5% --precision 5% --seed 1 --out day --json"
    done = cli("run", file, *options.split())
    # Three wins in a row have a chance of 6.4%, and nothing is worse.
    for case, cents in zip(done.json["cases"], (300, 600), strict=True):
        assert case["replications"] == 740
        assert case["reserve_cents"]["0.995"] == {"value": cents, "low": cents, "high": cents}
    assert "Reserve for 99.5%" in (tmp_path / "day/report.html").read_text("utf-8")
    rows = pd.read_csv(casino.export("day", "csv")[0]).set_index("game").reserve_995
    assert rows["all games"].tolist() == [3, 6] and rows.drop("all games").isna().all()
    saved = loadmat(casino.export("day", "mat")[0], simplify_cells=True)
    assert saved["Reserve"]["dollars"].tolist() == [3, 6]


def test_a_reserve_that_is_not_given_says_why(run):
    few = run(COIN, reserve="95%", replications=40).summary().iloc[0]
    assert isnan(few.reserve_95_high) and "needs 72 replications" in few.cautions
    poor = COIN | {"house": {"bankroll": 0.5}}
    hidden = run(poor, reserve="95%").summary().iloc[0]
    assert isnan(hidden.reserve_95) and "$0.50 is gone, which hides the reserve" in hidden.cautions
    assert run(poor, reserve="95%", set={"house.bankroll": None}).summary().reserve_95[0] >= 2
