import json
from math import factorial
from pathlib import Path

import numpy as np
import pytest
from helpers import prizes

import casino
from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.scenario.loading import given_settings, load_scenario
from casino.scenario.warm_up import hours_before
from casino.staffing.trials import as_schedule, play_roster


def erlang_b(load, seats):
    return load**seats / factorial(seats) / sum(load**n / factorial(n) for n in range(seats + 1))


def steady(cost=20, count=20, game=None, **players):
    """Five erlangs. A stay is rounded up to whole rounds, which adds half of one."""
    group = {"arrivals": "30/h", "bankroll": 10**6, "stake": 1, "stay": {"exponential": "570s"}}
    return {
        "duration": "4h",
        "games": {"own": game or prizes(x1=1)},
        "tables": {"t": {"game": "own", "count": count, "pace": "1min", "cost_per_hour": cost}},
        "players": {"p": {**group, "patience": 0, **players}},
    }


@pytest.fixture
def staff(cli, write):
    def staff(scenario, *options):
        file = write("floor.yaml", json.dumps(scenario))
        return cli("staff", file, "--seed", 1, "--workers", 1, *options)

    return staff


@pytest.mark.long
@pytest.mark.parametrize("limit", [0.025, 0.1])
def test_steady_arrivals_get_the_count_of_erlang_b(staff, limit):
    due = next(seats for seats in range(20) if erlang_b(5, seats) <= limit)
    found = staff(steady(), "--max-turnaway", limit, "--json").json
    assert list(found["roster"]["t"].values())[1:] == [due] * 3 and found["meets_limit"]
    value, low, high = found["hours"][2]["turned_away"].values()
    assert abs(value - erlang_b(5, due)) < high - low
    saved = 20 * (20 * 4 - sum(found["roster"]["t"].values()))
    assert found["gain"]["expected_profit_cents"]["value"] == pytest.approx(100 * saved)


def two_pits(**groups):
    scenario = steady(count=9) | {"duration": "8h"}
    scenario["tables"] = dict.fromkeys("ab", scenario["tables"]["t"])
    scenario["players"] = {name: scenario["players"]["p"] | keys for name, keys in groups.items()}
    return scenario


@pytest.mark.long
def test_two_small_pits_each_get_their_own_count_of_erlang_b(staff):
    scenario = two_pits(p={"arrivals": "6/h", "table": "a"}, q={"arrivals": "18/h", "table": "b"})
    found = staff(scenario, "--max-turnaway", "3.5%", "--replications", 200, "--json").json
    for pit, load in (("a", 1), ("b", 3)):
        due = next(seats for seats in range(9) if erlang_b(load, seats) <= 0.035)
        assert set(list(found["roster"][pit].values())[1:]) == {due}


@pytest.mark.long
def test_pits_that_share_their_guests_keep_no_table_that_the_other_makes_needless(staff):
    """Who gives up counts at both pits, so the smaller turns away about twice the floor's share."""
    assert 2 * erlang_b(3, 8) < 0.035 < 2 * erlang_b(3, 7) / (1 + erlang_b(3, 7))
    scenario = two_pits(p={"arrivals": "18/h", "table": {"a": 9, "b": 1}})
    found = staff(scenario, "--max-turnaway", "3.5%", "--replications", 200, "--json").json
    a, b = (np.array(list(counts.values())) for counts in found["roster"].values())
    assert set((a + b)[1:]) == {8} and found["meets_limit"]


@pytest.mark.long
def test_tables_that_pay_for_themselves_are_opened_beyond_the_limit(staff):
    """A taken seat earns $600 an hour. At the best count, one more earns under its cost."""
    profits = {seats: 600 * 5 * (1 - erlang_b(5, seats)) - 80 * seats for seats in range(20)}
    scenario = steady(cost=80, game=prizes(x0=1), stake=10)
    roster = staff(scenario, "--max-turnaway", "60%", "--json").json["roster"]["t"]
    assert list(roster.values())[1:3] == [max(profits, key=profits.get)] * 2


def test_the_roster_follows_the_demand_and_count_takes_it_as_it_stands(staff, run):
    scenario = steady(
        arrivals={"Fri 22:00": "0/h", "Fri 23:00": "60/h", "Sat 00:00": "6/h"}, count=25
    )
    scenario["opens"] = "Fri 22:00"
    found = staff(scenario, "--replications", 200, "--json").json
    roster = found["roster"]["t"]
    assert list(roster) == ["Fri 22:00", "Fri 23:00", "Sat 00:00", "Sat 01:00"]
    assert roster["Fri 22:00"] == 0 and roster["Fri 23:00"] > 12 > 6 > roster["Sat 01:00"] > 2
    hours = run(scenario, set={"tables.t.count": roster}).hours()
    assert hours.groupby("hour").size().tolist() == list(roster.values())[1:]


def test_it_says_when_no_roster_can_meet_the_limit(staff):
    finished = staff(steady(count=5), "--replications", 50)
    assert "No roster can meet the limit of 2%. In 4 hours" in finished.out
    assert " 5! 5! 5! 5!" in finished.out
    assert finished.status == 1 and "does not meet the limit" in finished.err
    as_json = staff(steady(count=5), "--replications", 50, "--json")
    assert as_json.status == 1 and not json.loads(as_json.out)["meets_limit"]


def test_a_guest_who_finds_the_game_closed_is_turned_away(staff):
    scenario = steady()
    scenario["tables"]["t"]["closes"] = "03:00"
    found = json.loads(staff(scenario, "--replications", 50, "--json").out)
    assert [(hour["time"], hour["turned_away"]["value"]) for hour in found["out_of_reach"]] == [
        ("03:00", 1)
    ]


@pytest.mark.long
def test_workers_change_nothing(staff):
    one, two = (staff(steady(), "--replications", 9, "--json", "--workers", n).json for n in (1, 2))
    assert one == two


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "yaml", "json", "png"])
def test_the_roster_as_a_file(staff, cli, suffix):
    scenario = steady() | {"opens": "Sun 22:00"}
    found = staff(scenario, "--replications", 9, "--json", "--out", f"roster.{suffix}").json
    if suffix in ("png", "json"):
        content = Path(f"roster.{suffix}").read_bytes()
        assert content.startswith(b"\x89PNG") if suffix == "png" else json.loads(content) == found
        return
    source = (
        ["roster.yaml"]
        if suffix == "yaml"
        else ["floor.yaml", "--set", f"tables.t.count=roster.{suffix}"]
    )
    assert cli("run", *source, "--out", "day", "--no-report").status == 0
    open_ = casino.load("day").hours().groupby("hour").size()
    assert open_.tolist() == list(found["roster"]["t"].values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--max-turnaway", "2"], "write it as 2%"),
        (["--table", "u"], "unknown table 'u'"),
        (["--out", "roster.doc"], "cannot write a roster"),
        (["--out", "floor.yaml"], "floor.yaml is an input of this command"),
        (
            ["--set", "duration=none", "--set", "players.p={count: 1, stake: 0, rounds: 1}"],
            "needs a 'duration'",
        ),
    ],
)
def test_refusals(staff, options, message):
    finished = staff(steady(), *options)
    assert finished.status == 2 and message in finished.err


def test_a_pit_that_only_costs_is_closed_once_nobody_comes(staff):
    scenario = steady(arrivals={"00:00": "6/h", "02:00": "0/h"}, stay="90min")
    roster = staff(scenario, "--replications", 40, "--json").json["roster"]["t"]
    assert roster["01:00"] > 9 and roster["02:00"] == roster["03:00"] == 0


@pytest.mark.long
def test_a_pit_that_card_counters_beat_is_closed(staff):
    counting = {"strategy": "hi_lo", "base": 100, "ramp": {1: 2, 2: 4, 3: 8, 4: 12}}
    scenario = {
        "opens": "Fri 18:00",
        "duration": "4h",
        "tables": {
            "bj": {"game": "blackjack", "count": 4, "min_bet": 100, "cost_per_hour": 40},
            "slots": {"game": "jacks_or_better", "count": 40, "min_bet": 1},
        },
        "players": {
            "counters": {
                "arrivals": "6/h",
                "table": {"bj": 99, "slots": 1},
                "bankroll": 200000,
                "stake": 1,
                "at": {"bj": {"play": "hi_lo", "stake": counting}},
                "stay": "2h",
                "patience": "5min",
            }
        },
    }
    found = staff(scenario, "--replications", 200, "--json").json
    assert set(found["roster"]["bj"].values()) == {0}
    # Closed, it sends guests to the machines for 36 hours in all, at 600 hands of $1 an hour.
    for figures, cents in (("with_roster", 36 * 600 * 0.4561), ("as_given", -650_000)):
        value, low, high = found[figures]["expected_profit_cents"].values()
        assert abs(value - cents) < high - low < abs(cents) / 2


@pytest.mark.parametrize("suffix", ["csv", "yaml"])
@pytest.mark.parametrize(
    "times",
    [
        {"opens": "06:00", "duration": "1d"},
        {"opens": "Sat 06:00", "duration": "1d"},
        {"opens": "22:00", "duration": "5h", "warm_up": "22h"},
    ],
)
def test_a_warm_up_plays_the_roster_as_it_is_read_back(staff, times, suffix):
    arrivals = {"06:00": "2/h", "22:00": "20/h", "01:00": "8/h"}
    scenario = steady(arrivals=arrivals, stay="40min") | times
    finished = staff(scenario, "--replications", 4, "--json", "--out", f"roster.{suffix}")
    counts = np.array(list(json.loads(finished.out)["roster"]["t"].values()))
    (case,) = load_scenario("floor.yaml").cases
    tried = case.with_counts({"t": as_schedule(counts, case)})
    if suffix == "csv":
        (read,) = load_scenario("floor.yaml", given_settings(["tables.t.count=roster.csv"])).cases
    else:
        (read,) = load_scenario("roster.yaml").cases
    assert case.warm_up_ms and len(set(counts)) > 1
    assert hours_before(tried).pits[0].counts == hours_before(read).pits[0].counts
    assert tried.pits[0].counts == read.pits[0].counts


def test_guests_from_the_warm_up_are_left_out_of_the_figures_about_visits(run):
    scenario = steady(count=3, patience="30min") | {"duration": "1h", "warm_up": "2h"}
    (case,) = load_scenario(scenario, given_settings({"seed": 1})).cases
    with Trials("the test", Watcher()) as trials:
        trial = play_roster(trials, case, ["t"], None, range(3))
    everyone = run(scenario, replications=3).players()
    guests = everyone[everyone.arrived_ms >= 0]
    seated = guests[guests.sittings > 0]
    assert everyone[everyone.arrived_ms < 0].waited_ms.sum() > 0
    assert trial.total("visits").sum() == trial.seekers.sum() == len(guests)
    assert trial.total("sat").sum() == len(seated)
    assert trial.total("waited_ms").sum() == seated.waited_ms.sum()


def test_a_profit_that_rests_on_rare_outcomes_is_neither_given_nor_followed(staff):
    snowballing = {"strategy": "fraction", "share": "50%"}
    scenario = steady(game=prizes(x4="24%"), stake=snowballing, bankroll=1000, stay="1h")
    scenario["players"]["p"]["arrivals"] = "5/h"
    found = staff(scenario, "--replications", 20, "--json").json
    for figures in ("as_given", "with_roster", "gain"):
        assert found[figures]["expected_profit_cents"]["value"] is None
        assert found[figures]["profit_cents"]["low"] is None
    assert "snowball" in found["cautions"][0] and "fewest tables" in found["cautions"][0]
    assert "cannot tell what the roster does" in staff(scenario, "--replications", 20).out
