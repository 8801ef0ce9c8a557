"""Jackpots that are won as their meters pass a secret point."""

from fractions import Fraction
from math import e
from random import Random

import numpy as np
import pytest
from helpers import assert_near, assert_share, one_table, played, prizes
from week_floors import week_floor

import casino
from casino.analysis.trust import Measure, Trust
from casino.analysis.trust.must_hit import chances_of_hits
from casino.auditing.run import audit
from casino.floor import jackpots, ledger
from casino.scenario.loading import load_scenario
from casino.wording.amounts import dollars


def floor(rounds, stake=1, players=1, **jackpot):
    """Machines that hand back each stake. By default, a wager of $1 puts 2 cents on the meter."""
    table = {"jackpot": "j", "count": players}
    scenario = one_table(prizes(x1=1), table, count=players, stake=stake, rounds=rounds)
    stated = {"seed": 5, "contribution": "2%", "must_hit_by": 6, **jackpot}
    return scenario | {"seed": 1, "jackpots": {"j": stated}}


def hits_of(scenario, replications=1):
    """Each prize, with its replication and the stakes since the last, in cents."""
    hits, staked, replication = [], 0, 0
    for row in played("simpy_floor", scenario, range(replications)).rows["wagers"]:
        staked = row["stake_cents"] + (staked if row["replication"] == replication else 0)
        replication = row["replication"]
        if row["bet"] == "jackpot:j":
            hits.append((replication, row["payout_cents"], staked))
            staked = 0
    return np.array(hits)


def test_the_mean_prize_and_the_coin_in_between_hits_have_their_closed_forms():
    _, prize, coin_in = hits_of(floor(6000, players=4)).T
    assert set(prize) == set(range(502, 601, 2))
    variance = (50**2 - 1) / 12  # of the wagers to a hit, which are uniform from 1 to 50
    assert_near(prize.mean(), (502 + 600) / 2, 2**2 * variance, len(prize))
    assert_near(coin_in.mean(), (100 + 2) / 2 / 0.02, 100**2 * variance, len(prize))


def test_the_first_point_is_uniform_above_the_meter_and_a_warm_up_leaves_it_alone():
    scenario = floor(12, meter="5.80")
    replication, prize, _ = hits_of(scenario, 300).T
    first = np.unique(replication, return_index=True)[1]
    assert len(first) == 300 and set(prize[first]) == set(range(582, 601, 2))
    assert_near(prize[first].mean(), 591, 2**2 * (10**2 - 1) / 12, 300)
    assert np.delete(prize, first).max() <= 522

    busy = floor(40, players=3, meter="5.80") | {"duration": "1h"}
    busy["players"]["p"] |= {"count": 0, "arrivals": "30/h"}
    warm, cold = (hits_of(busy | {"warm_up": length}) for length in ("2h", "0s"))
    assert (warm[:10] == cold[:10]).all() and len(warm) >= 10


def test_the_meter_stops_at_the_limit_however_large_the_stake():
    prize = hits_of(floor(1500, stake=30))[:, 1]
    assert set(prize) == {560, 600}
    assert_share((prize == 560).sum(), len(prize), 0.6)


@pytest.mark.parametrize(
    ("stake", "returned"), [(1, (551, 2550)), (30, (576, 4200)), (60, (1, 10))]
)
def test_check_gives_the_mean_prize_over_the_mean_coin_in(stake, returned):
    with pytest.warns(UserWarning, match="favours the player|no edge"):
        found = casino.check(floor(10, stake))
    assert Fraction(found["bets"][0]["edge"]) == -Fraction(*returned)
    assert found["jackpots"][0]["must_hit_by_cents"] == 600
    assert "must hit by $6" in str(found) and "approximate" in str(found)


def two_stakes(small, large, **jackpot):
    scenario = floor(10, small, players=2, **jackpot)
    group = scenario["players"]["p"] | {"count": 1}
    return scenario | {"players": {"p": group, "q": group | {"stake": large}}}


def mean_prizes(steps, seed, limit):
    """What a wager of each step wins in the long run, if the steps come in a random order."""
    span, landings = limit - seed, [1.0]
    for cents in range(1, span):
        landings.append(sum(landings[cents - s] for s in steps if s <= cents) / len(steps))
    left = span - np.arange(span)
    showing = landings * left  # the point must lie further on
    won = (np.minimum(step, left) / left * (limit - (left - step).clip(0)) for step in steps)
    return [np.average(each, weights=showing) for each in won]


def test_the_edge_on_a_shared_meter_is_given_if_it_is_within_a_hundredth_of_a_point():
    with pytest.warns(UserWarning, match="favours the player"):
        found = casino.check(two_stakes(1, 20, seed=250, must_hit_by=500))
    small, large = mean_prizes([2, 40], 250_00, 500_00)
    edges = [float(Fraction(bet["edge"])) for bet in found["bets"]]
    assert edges == pytest.approx([-small / 1_00, -large / 20_00], abs=1e-4)


def test_the_edge_is_withheld_if_the_stakes_of_others_move_it():
    alone, beside = (mean_prizes(steps, 500, 600)[0] for steps in ([2], [2, 60]))
    assert alone == pytest.approx(100 * 551 / 2550) and alone - beside > 3  # of 100 cents
    progression = two_stakes(1, 1, seed=250, must_hit_by=500)
    progression["players"]["q"]["stake"] = {"strategy": "martingale", "base": 1}
    for scenario in (two_stakes(1, 30), progression):
        with pytest.warns(UserWarning) as warned:
            assert [bet["edge"] for bet in casino.check(scenario)["bets"]] == [None, None]
        text = " ".join(str(each.message) for each in warned)
        assert "may favour the player" in text and "in the long run" not in text


def mean_cost(wagers, step, meter, seed=500, limit=600):
    """What goes on the meter and into new seeds, by following the chance of each reading."""
    chances, cost = {meter: 1.0}, 0.0
    for _ in range(wagers):
        later = {seed: 0.0}
        for before, chance in chances.items():
            after = min(before + step, limit)
            hit = chance * (after - before) / (limit - before)
            cost += chance * (after - before) + hit * seed
            later[seed] += hit
            if after < limit:
                later[after] = chance - hit
        chances = later
    return cost


@pytest.mark.parametrize(
    ("rounds", "stake", "meter"), [(5, 1, 500), (5, 1, 570), (30, 1, 590), (9, 30, 500)]
)
def test_the_expected_win_is_the_true_mean(run, rounds, stake, meter):
    scenario = floor(rounds, stake, players=2, meter=meter / 100)
    runs = run(scenario, replications=4000, log=0, engine="fast").runs()
    truth = -mean_cost(2 * rounds, 2 * stake, meter)
    for figure in (runs.expected_cents, runs.win_cents - runs.meter_cents):
        assert_near(figure.mean(), truth, figure.var(), len(runs))
    gap = runs.theo_cents - runs.win_cents
    assert_near(gap.mean(), 0, gap.var(), len(runs))


def test_the_noise_of_the_expected_win_does_not_grow_with_the_hits(run):
    runs = run(floor(2000), replications=200, log=0, engine="fast").runs()
    assert runs.expected_cents.std() < 500 / 3 and runs.profit_cents.std() > 4 * 500


def test_the_luck_of_one_run_is_that_of_its_number_of_seeds(run, cli):
    """A count of uniform waits has a variance of a third of its mean, here 6,000 / 25.5."""
    (game,) = cli("audit", run(floor(6000)).path, "--json").json["games"]
    assert game["sd_cents"] == pytest.approx(500 * (6000 / 25.5 / 3) ** 0.5, rel=0.1)


@pytest.mark.parametrize("seed", [0, 5])
def test_one_run_gives_its_luck_beside_the_win_net_of_the_meter(run, cli, seed):
    """With no seed, the house only hands on what it has put aside, and so has no luck at all."""
    results = run(floor(600, seed=seed, meter="5.50"))
    (day,), (game,) = (
        results.runs().itertuples(),
        cli("audit", results.path, "--json").json["games"],
    )
    text = " ".join(repr(results).split())
    assert f"meters, it lost {dollars(day.meter_cents - day.win_cents)}. On the bets" in text
    assert day.meter_cents and ("Luck moves the win" in text) == bool(seed)
    assert results._facts.summaries[0].total.luck_sd == pytest.approx(game["sd_cents"])


def test_the_chances_of_each_number_of_hits():
    assert chances_of_hits(1, 1).sum() == pytest.approx(e - 1)  # the renewal function
    assert chances_of_hits(0.3, 0.1)[:2] == pytest.approx([1, 0.25])
    assert chances_of_hits(3, 1).sum() == pytest.approx(2 * 3 - 1 / 3, abs=1e-3)


def test_a_rare_second_hit_is_not_hidden_by_a_first_that_is_sure():
    (case,) = load_scenario(floor(100, seed=100, meter=299, must_hit_by=300)).cases
    few, many = Trust(case, 20), Trust(case, 20_000)
    assert few.of(Measure.JACKPOTS).allowance > 0 == many.of(Measure.JACKPOTS).allowance
    assert few.of(Measure.EXPECTED_WIN).holds
    assert few.rare_outcomes(Measure.WIN) == ["the jackpot j"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"chance": "1%"}, "leave out 'must_hit_by' or 'chance'"),
        ({"won_by": "top_award"}, "leave out 'must_hit_by' or 'won_by'"),
        ({"must_hit_by": 5}, r"above the 'seed' of \$5"),
        ({"must_hit_by": 0, "seed": 0}, r"above the 'seed' of \$0"),
        ({"meter": 6}, r"above the 'meter' of \$6"),
        ({"contribution": 0}, "the meter never grows"),
    ],
)
def test_what_has_no_clear_meaning_is_refused(keys, cause):
    with pytest.raises(casino.ScenarioError, match=cause):
        load_scenario(floor(1, **keys))


def test_the_report_states_the_limit_and_what_is_assumed(cli, write, tmp_path):
    text = (
        "jackpots: {j: {seed: 250, contribution: 1%, must_hit_by: 500}}\n"
        "tables: {t: {game: orchard, jackpot: j}}\n"
        "players: {p: {count: 1, bankroll: 50, stake: 1, rounds: 20}}\n"
    )
    cli("run", write("j.yaml", text), "--out", tmp_path / "run")
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    assert "must hit by $500" in page and "because its meter is high" in page


@pytest.mark.long_after(2)
@pytest.mark.parametrize("number", range(30))
def test_any_floor_has_equal_rows_on_both_engines_and_passes_the_audit(run, number):
    scenario, pick = week_floor(number), Random(number).choice
    for table in scenario["tables"].values():
        table["jackpot"] = "j"
    jackpot = {"seed": pick([0, 20]), "meter": pick([20, 20, "20.40"]), "contribution": "1.5%"}
    scenario["jackpots"] = {"j": jackpot | {"must_hit_by": pick(["20.41", 22, 40])}}
    if scenario["duration"] == "26h":
        scenario["duration"] = "4h"
    assert played("simpy_floor", scenario).results == played("calendar", scenario).results
    assert audit(run(scenario, replications=3, log=2, engine="fast").path).fault is None


def _shifted(cents):
    return lambda jackpot, stake: jackpots.meter(jackpot) >= min(jackpot.point + cents, 600)


def _keeps_the_meter(jackpot, cents):
    """The next wager wins the same jackpot again, if the meter is low."""
    if jackpots.meter(jackpot) > 550:
        jackpots.restart(jackpot, cents)


FAULTS = {
    "early": ("reaches_point", _shifted(-1), 1, "was paid early"),
    "late": ("reaches_point", _shifted(1), 1, "was not paid when due"),
    "twice": ("restart", _keeps_the_meter, 1, "but the meter stood at 502"),
    "above its limit": (
        "meter",
        lambda jackpot: jackpot.began_at + jackpot.staked // 50,
        30,
        "paid 620, but the meter stood at 600",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_audit_catches_a_jackpot_that_is_wrongly_paid(run, monkeypatch, fault):
    name, planted, stake, message = FAULTS[fault]
    monkeypatch.setattr(ledger, name, planted)
    results = run(floor(200, stake, players=2), engine="events", workers=1)
    assert message in audit(results.path).fault


@pytest.mark.parametrize("cents", [-40, 40])
def test_the_audit_catches_hits_far_from_their_points_without_a_log(run, monkeypatch, cents):
    monkeypatch.setattr(ledger, "reaches_point", _shifted(cents))
    results = run(floor(30), replications=10, log=0, engine="events", workers=1)
    assert "the secret points of 'j' cannot give" in audit(results.path).fault
