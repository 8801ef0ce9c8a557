"""`casino solve`, as its users meet it."""

import json
from importlib import import_module
from pathlib import Path

import pytest
from helpers import ROOT, one_table, prizes

import casino
from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.reading.tree import from_python
from casino.scenario.loading import load_scenario
from casino.solving.measures import GAIN, MEASURES, read_target
from casino.solving.playing import SubjectResponse
from casino.solving.ranges import read_range
from casino.solving.subjects import subjects_of

# Its expected win is the same in every replication: 19 rounds of $10 make $10.
FLAT = one_table("american_roulette", bets="red", rounds=19, bankroll=100_000)
OPEN = one_table(
    "american_roulette", {"seats": 2}, count=0, arrivals="9/h", rounds=9, patience="4min"
)
OPEN |= {"duration": "2h"}
PAIR = FLAT | {"cases": {"Today": {}, "Longer": {"players.p.rounds": 38}}}
ROOTS = [
    "a rebate on one bet",
    "Erlang B",
    "Erlang B in whole seats",
    "gambler's ruin",
    "guests lost",
]


def solve(scenario, vary, target, **options):
    return casino.solve(
        scenario, vary, target, **{"seed": 1, "workers": 1, "work": "1ms", **options}
    )


def holds(answer, truth):
    return answer["low"] <= truth <= answer["high"]


def subjects(scenario, path, low, high, is_gain=False, chosen=None):
    trees, key_range = [], read_range(path, (from_python(low, ""), from_python(high, "")))
    loaded = load_scenario(scenario, default_seed=1, trees=trees)
    return key_range, subjects_of(loaded, trees, key_range, is_gain, chosen)


@pytest.fixture
def check(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    return import_module("intervals")


@pytest.mark.long
@pytest.mark.parametrize("name", ROOTS)
def test_closed_forms(check, name):
    known = check.ROOTS[f"solve, {name}"]
    found = solve(*known[:3], work="1s").answer
    width = found["high"] - found["low"]
    assert abs(found["value"] - known.truth) <= width <= 0.2 * known.truth


@pytest.mark.long
def test_its_intervals_are_in_the_check_of_coverage(check):
    assert not check.root_coverage(check.ROOTS["solve, a rebate on one bet"], 20).faults


@pytest.mark.long
def test_the_bankroll_at_which_a_house_goes_broke_one_time_in_a_hundred():
    # The house is broke once it has lost more than its bankroll, as in gambler's ruin.
    odds = 20 / 18
    least = next(n for n in range(99) if (odds**3 - 1) / (odds ** (3 + n + 1) - 1) <= 0.01)
    scenario = one_table("american_roulette", bets="red", stake=1, bankroll=3)
    found = solve(scenario, "house.bankroll=5..60", "house_broke=1%", work="2s").answer
    assert holds(found, least) and found["high"] - found["low"] < 8


@pytest.mark.long
def test_the_maximum_that_a_reserve_can_bear(check):
    # In 99 visits of 100, the guest is never ahead by more than so many maximum bets.
    ahead_by = import_module("known_truths")._ever_ahead_by
    bets = next(n for n in range(30) if ahead_by(n + 1, 30) <= 0.01)
    whale = one_table("american_roulette", bankroll=10**8, stake=500_000, bets="red", rounds=30)
    found = solve(whale, "tables.t.max_bet=200000..500000", "reserve_99=$5,000,000", work="300ms")
    assert holds(found.answer, 5_000_000 / bets)


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("scenario", "vary", "profit", "truth", "unit"),
    [
        (FLAT, "house.tax=0..50%", 8, 0.2, "share"),
        (FLAT, "players.*.stake=1..100", 25, 25, "dollars"),
        (FLAT | {"duration": "1h"}, "tables.t.cost_per_hour=$0..20", 0, 10, "dollars"),
        (FLAT, "tables.t.min_bet=0..25", 20, 20, "dollars"),
    ],
)
def test_an_exact_measure_is_solved_exactly(scenario, vary, profit, truth, unit):
    found = solve(scenario, vary, f"expected_profit={profit}")
    assert found.unit == unit and holds(found.answer, truth)
    assert found.answer["value"] == pytest.approx(truth, rel=2e-3)


@pytest.mark.parametrize(
    ("path", "low", "high", "unit", "middle"),
    [
        ("players.p.arrivals", "1/h", "1/min", "per hour", "30.5/h"),
        ("players.p.arrivals", "0.5x", "1x", "times", "0.75x"),
        ("players.p.stay.exponential", "30min", "2h", "min", "75min"),
        ("players.p.bankroll", "10x", "30x", "times", "20x"),
        ("games.own.blackjack_pays", "3 to 2", "6 to 5", "to 1", "1.35 to 1"),
    ],
)
def test_a_value_is_spelt_as_its_ends_were(path, low, high, unit, middle):
    key_range = read_range(path, (from_python(low, ""), from_python(high, "")))
    assert key_range.notation.unit == unit
    assert key_range.node(sum(key_range.positions) // 2).text == middle


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("profit", "least"), [(10, 19), (10.01, 20)])
def test_a_whole_number_is_the_least_that_meets_the_target(profit, least):
    found = solve(FLAT, {"players.p.rounds": (1, 60)}, {"expected_profit": profit})
    assert found.whole and found.answer == {"value": least, "low": least, "high": least}
    assert str(found).startswith("The least players.p.rounds at which expected_profit is $10")


@pytest.mark.long
def test_or_the_greatest():
    scenario = FLAT | {"duration": "1h"}
    costly = {"tables.t.cost_per_hour": 3}
    found = solve(scenario, "tables.t.count=1..8", "expected_profit=0", set=costly)
    assert found.answer == {"value": 3, "low": 3, "high": 3} and "The greatest" in str(found)


def test_a_target_that_is_not_met_gives_both_ends():
    found = solve(FLAT, "players.p.rounds=19..38", "expected_profit=50")
    assert found.answer is None and found.answers[0]["verdict"] == "never"
    assert "not met" in str(found) and "$10 at 19 and $20 at 38" in str(found)
    assert found.to_frame().answer.isna().all()


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("profit", "verdict", "status"), [(50, "never", 1), (5, "always", 0)])
def test_only_a_target_that_is_never_met_fails_the_command(cli, write, profit, verdict, status):
    file = write("scenario.yaml", json.dumps(FLAT))
    question = "--vary", "players.p.rounds=19..38", "--target", f"expected_profit={profit}"
    done = cli("solve", file, *question, "--work", "1ms", "--workers", 1, "--json")
    assert done.status == status and json.loads(done.out)["answers"][0]["verdict"] == verdict


@pytest.mark.long
def test_a_target_that_is_met_twice_gives_both_values():
    # The guest bets the minimum, until it is over three times their stake.
    found = solve(FLAT, "tables.t.min_bet=5..45", "expected_profit=18")
    rising, falling = found.answers[0]["crossings"]
    assert found.answer is None and holds(rising, 18) and holds(falling, 30)
    assert "more than once" in str(found) and str(found).count("jumps") == 1


@pytest.mark.parametrize(
    ("path", "assumed", "chosen", "changed"),
    [
        ("players.p.arrivals", None, None, (1,)),
        ("players.*.rounds", None, None, (1,)),
        ("players.p.priced_out_at", None, None, (0, 1)),
        ("players.p.count", [1, 2], None, (0, 1)),
        ("players.p.count", None, "both", (0, 1)),
        ("house.tax", None, "longer", (1,)),
        ("house.tax", None, "0", (0,)),
    ],
)
def test_which_case_a_key_changes(path, assumed, chosen, changed):
    scenario = PAIR | ({"assumptions": {path: assumed}} if assumed else {})
    _, (subject,) = subjects(scenario, path, 1, 2, True, chosen)
    assert subject.changed == changed


@pytest.mark.long
def test_gain_is_solved_under_each_assumption_and_says_which_case_was_varied():
    scenario = PAIR | {"assumptions": {"house.tax": ["0%", "50%"]}}
    both = solve(scenario, "players.p.stake=1..100", "gain=20")
    assert both.answer is None and "varied in both cases" in str(both)
    assert both.to_frame().answer.tolist() == pytest.approx([20, 40], rel=1e-3)
    second = solve(scenario, "players.p.stake=1..100", "gain=20", case="Longer")
    assert 'varied in "Longer" alone' in str(second)
    assert second.to_frame().answer.tolist() == pytest.approx([15, 25], rel=1e-3)


def test_a_share_of_the_arrivals_scales_a_sheet(write):
    sheet = write("door.csv", "time,arrivals per hour\n00:00,10\n01:00,30\n")
    scenario = OPEN | {"players": {"p": OPEN["players"]["p"] | {"arrivals": str(sheet)}}}
    key_range, (subject,) = subjects(scenario, "players.*.arrivals", "50%", "100%")
    (case,) = subject.at(key_range, key_range.ends[0])
    assert [rate * 3_600_000 for rate in case.groups[0].arrivals.values] == [5, 15]


@pytest.mark.long
def test_each_measure_is_that_of_summary_or_queues(run):
    scenario = OPEN | {"house": {"bankroll": 400, "tax": "10%"}}
    results = run(scenario, replications=1000, log=0)
    theirs = {**results.summary().iloc[0], **results.queues().iloc[0]}
    key_range, (subject,) = subjects(scenario, "players.p.stake", 10, 20)
    given = {name.removesuffix("_low") for name in theirs if name.endswith("_low")}
    assert given == MEASURES.keys() - {GAIN}
    with Trials("test", Watcher(), 20_000, 1) as trials:
        for name in given:
            target = read_target(name, from_python("0.5", ""))
            response = SubjectResponse(subject, key_range, target, trials, Watcher())
            response.shortfall(key_range.positions[0], range(1000))
            (ours,) = response.measured.values()
            for end, own in zip(("", "_low", "_high"), ours, strict=True):
                if theirs[name + end] == theirs[name + end]:
                    assert own == pytest.approx(theirs[name + end]), name


@pytest.mark.long
def test_a_figure_that_cannot_be_trusted_is_not_solved_for_but_a_calculated_one_is():
    lottery = one_table(prizes(x2="25%", x400000="1e-6"), stake=1, rounds=5)
    with pytest.raises(casino.ScenarioError, match="cannot be trusted.*top prizes"):
        solve(lottery, "players.p.rounds=5..9", "win=1")
    doubler = one_table("american_roulette", bets="red", rounds=100, bankroll=1_000_000)
    doubler["players"]["p"]["stake"] = {"strategy": "martingale", "base": 1}
    mean = -casino.ruin(doubler).to_frame().mean_net[0]
    found = solve(doubler, "house.tax=0..90%", f"expected_profit={mean / 2:.2f}")
    assert found.answer["value"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.long
def test_the_answer_is_the_same_on_any_number_of_workers_and_on_the_command_line(cli, write):
    question = "players.p.arrivals=1/h..30/h", "turned_away=20%"
    file = write("scenario.yaml", json.dumps(OPEN))
    options = "--seed", 1, "--workers", 2, "--work", "1s", "--json", "--plot", "plot.png"
    found = cli("solve", file, "--vary", question[0], "--target", question[1], *options).json
    assert found["answer"] and found == solve(OPEN, *question, work="1s")
    assert Path("plot.png").stat().st_size


@pytest.mark.parametrize(
    ("scenario", "vary", "target", "message"),
    [
        (FLAT, "house.tax", "win=0", "write PATH=LOW..HIGH"),
        (FLAT, "house.tax=1%...2%", "win=0", "write PATH=LOW..HIGH"),
        (FLAT, "house.tax=1%..1%", "win=0", "ends are the same"),
        (FLAT, "house.tax=1..20%", "win=0", "both ends in the same way"),
        (FLAT, "house.tax=low..high", "win=0", "not a value that can be varied"),
        (FLAT, "house.taxes=1%..2%", "win=0", "unknown key 'taxes'"),
        (FLAT, "seed=1..2", "win=0", "cannot be varied"),
        (FLAT, "opens=18:00..20:00", "win=0", "time of day"),
        (FLAT, "players.p.goal=1..5", "win=0", "goal reached"),
        (FLAT, "players.p.arrivals=50%..90%", "win=0", "no arrivals"),
        (OPEN, "players.q.arrivals=50%..90%", "win=0", "'q' is not under 'players'"),
        (OPEN, "players.p.arrivals=5..9", "win=0", "50%..100%"),
        (FLAT, "house.tax=1%..2%", "proft=0", "unknown measure.*profit"),
        (FLAT, "house.tax=1%..2%", "house_broke=0", "no sample can show"),
        (FLAT, "house.tax=1%..2%", "gain=0", "has 1 case"),
        (FLAT, "house.bankroll=10..90", "reserve_99=50", "no reserve above"),
    ],
)
def test_refusals(scenario, vary, target, message):
    with pytest.raises(casino.ScenarioError, match=message):
        solve(scenario, vary, target)


@pytest.mark.long
@pytest.mark.filterwarnings("error:even the fewest")
def test_a_floor_with_code_of_the_users_own():
    def steady(player):
        for _ in range(19):
            yield {"red": 1000}

    scenario = {"tables": FLAT["tables"]}
    scenario["players"] = {"p": {"count": 1, "bankroll": 1000, "behaviour": steady}}
    assert holds(solve(scenario, "house.tax=0..50%", "expected_profit=8").answer, 0.2)
