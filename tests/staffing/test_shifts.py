"""`casino staff` with `--shift`, `--starts` and `--most`."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from helpers import prizes
from test_staff import erlang_b, steady

import casino
from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.scenario.loading import given_settings, load_scenario
from casino.staffing.search import RosterSearch
from casino.staffing.trials import play_roster

SECOND_PIT = "--table t --set players.p.table=t --set tables.NAME={game:_own}"


def staff(scenario, limit="5%", **options):
    return casino.staff(scenario, limit, **{"seed": 1, "workers": 1, "replications": 4} | options)


def floor(table=None, arrivals="6/h", **keys):
    """One table of six seats is ample for the usual arrivals."""
    scenario = steady(count=3, arrivals=arrivals) | keys
    scenario["tables"]["t"] |= {"seats": 6, "pace": "5min"} | (table or {})
    return scenario


def starts(found):
    return {shift["start"]: shift["count"] for shift in found.shifts}


def small_day(**table):
    arrivals = {"00:00": "12/h", "02:00": "60/h", "04:00": "12/h"}
    return floor({"pace": "1min", "count": 4} | table, arrivals, duration="6h")


@pytest.mark.long
@pytest.mark.parametrize(("loses", "limit"), [(False, 0.05), (True, 0.6)])
def test_a_small_day_gets_the_best_of_all_rosters_in_shifts(loses, limit):
    scenario = small_day()
    if loses:
        scenario["games"]["own"] = prizes(x0=1)
    found = staff(scenario, limit, shift="3h", replications=200)
    (case,) = load_scenario(scenario, given_settings({"seed": 2})).cases
    profits = {}
    with Trials("the test", Watcher(), workers=1, engine="fast") as trials:
        for shifts in product(range(1, 5), range(4), range(4), range(1, 5)):
            if (counts := np.convolve(shifts, [1, 1, 1])).max() <= 4:
                trial = play_roster(trials, case, ["t"], counts[None], range(200))
                if (trial.turned_away.sum(axis=0) <= limit * trial.seekers.sum(axis=0)).all():
                    profits[shifts] = trial.total("expected_profit").mean()
    own = tuple(starts(found).get(f"0{hour}:00", 0) for hour in range(4))
    assert len(profits) > 3 and profits[own] == max(profits.values())


@pytest.mark.long
def test_shifts_that_pay_for_themselves_are_worked_beyond_the_limit():
    profits = {seats: 600 * 5 * (1 - erlang_b(5, seats)) - 80 * seats for seats in range(20)}
    scenario = steady(cost=80, game=prizes(x0=1), stake=10) | {"warm_up": "1h"}
    found = staff(scenario, "60%", shift="4h", replications=1000)
    assert starts(found) == {"00:00": max(profits, key=profits.get)}


@pytest.mark.long
def test_a_need_that_proves_too_low_is_mended_in_whole_shifts(monkeypatch):
    monkeypatch.setattr(RosterSearch, "_fewest", lambda search: np.ones((1, 2), np.int64))
    found = staff(floor(arrivals="30/h", duration="2h"), shift="2h", replications=10)
    assert starts(found)["00:00"] > 1 and found.meets_limit


def test_shifts_wrap_round_a_day():
    found = staff(floor(opens="06:00", duration="1d"), shift="8h", starts="04:00,12:00,20:00")
    assert [tuple(shift.values()) for shift in found.shifts] == [
        ("t", "12:00", "20:00", 1),
        ("t", "20:00", "04:00", 1),
        ("t", "04:00", "12:00", 1),
    ]
    assert found.with_roster["table_hours"]["value"] == 24 == 8 * found.to_frame().shifts.sum()
    assert "1 at 12:00, 1 at 20:00, 1 at 04:00" in repr(found)
    assert "can be worked in such shifts too" in repr(found)


@pytest.mark.long
@pytest.mark.parametrize(("duration", "hours"), [("7d", 56), ("14d", 112)])
def test_a_pit_that_is_open_across_the_end_of_the_week(duration, hours):
    arrivals = {"02:00": "6/h", "10:00": "0/h"}
    table = {"opens": "02:00", "closes": "10:00"}
    found = staff(floor(table, arrivals, opens="Mon 06:00", duration=duration), shift="8h")
    assert len(found.shifts) == 7 and found.with_roster["table_hours"]["value"] == hours
    assert found.shifts[-1] == {"table": "t", "start": "Mon 02:00", "end": "Mon 10:00", "count": 1}


@pytest.mark.long
def test_an_overlap_is_paid_for_and_a_better_roster_of_today_is_called_so():
    found = staff(floor({"count": 1}, duration="6h"), shift="4h", most=2)
    assert starts(found) == {"00:00": 1, "02:00": 1}
    assert found.gain["expected_profit_cents"]["value"] == pytest.approx(-2 * 2000)
    assert found.as_given_in_shifts == {
        "t": {"is_whole_shifts": False, "extra_table_hours": 2, "extra_cost_cents": 4000}
    }
    assert "Today's roster is better" in repr(found) and "not made of such shifts" in repr(found)


@pytest.mark.long
def test_the_roster_of_today_is_as_good_only_if_it_keeps_the_limit():
    assert "Today's roster is as good" in repr(staff(floor({"count": 1}), shift="4h"))
    found = staff(floor({"count": 1}, "60/h", duration="2h"), shift="2h", most=4)
    assert "earns more, but it was clearly over" in repr(found)
    assert found.meets_limit and not found.as_given_meets_limit


def test_a_need_that_the_overlap_puts_out_of_reach_is_named():
    found = staff(floor({"count": 2}, "60/h", duration="3h"), shift="2h")
    assert not found.meets_limit and starts(found) == {"00:00": 1, "01:00": 1}
    assert "from 00:00 to 01:00 and from 02:00 to 03:00" in found.cautions[0]


@pytest.mark.long_after(1)
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "yaml", "png"])
def test_shifts_between_the_hours_are_written_and_play_as_reported(cli, write, suffix):
    arrivals = {"18:30": "0/h", "19:00": "6/h"}
    scenario = floor({"opens": "19:00"}, arrivals, opens="Fri 18:30", duration="6h15min")
    write("floor.yaml", json.dumps(scenario))
    options = "--shift", "4h", "--seed", 1, "--replications", 4, "--out", f"roster.{suffix}"
    found = cli("staff", "floor.yaml", *options, "--json").json
    assert [shift["start"] for shift in found["shifts"]] == ["Fri 19:00", "Fri 20:45"]
    if suffix == "png":
        assert Path("roster.png").read_bytes().startswith(b"\x89PNG")
        return
    if suffix == "yaml":
        assert "1 at 19:00, 1 at 20:45" in Path("roster.yaml").read_text()
        played = casino.run("roster.yaml", "day")
    else:
        assert suffix == "xlsx" or "20:45,2,Start 4h: 1 at t" in Path("roster.csv").read_text()
        played = casino.run("floor.yaml", "day", set={"tables.t.count": f"roster.{suffix}"})
    hours = played.hours()
    assert hours.open_ms.sum() / 3_600_000 == 8 == found["with_roster"]["table_hours"]["value"]
    assert -hours.cost_cents.sum() == found["with_roster"]["expected_profit_cents"]["value"]


@pytest.mark.long
def test_a_roster_that_moves_a_patterns_weights_plays_as_reported(tmp_path):
    """Only the machines at `bank_b` win, so the profit shows where the guests went."""
    scenario = floor(arrivals="30/h")
    scenario["games"]["taking"] = prizes(x0=1)
    own = scenario["tables"].pop("t") | {"cost_per_hour": 0}
    scenario["tables"] = {"bank_a": own | {"count": 27}, "bank_b": own | {"game": "taking"}}
    scenario["players"]["p"]["table"] = {"bank_*": 1}
    found = staff(scenario, table="bank_a", most=1, replications=50, out=tmp_path / "new.yaml")
    played = casino.run(tmp_path / "new.yaml", tmp_path / "day", seed=2, replications=100)
    value, low, high = found.with_roster["profit_cents"].values()
    assert abs(played.hours().profit_cents.sum() / 100 - value) < 1.5 * (high - low) < value / 4


@pytest.mark.long
@pytest.mark.parametrize("shift", [None, "2h"])
def test_the_search_allows_for_the_guests_that_its_roster_draws(shift, monkeypatch):
    """Each table at `bank_b`, which wins, draws more guests there, and so makes the next pay."""
    scenario = floor(arrivals="60/h", duration="2h")
    scenario["games"]["taking"] = prizes(x0=1)
    own = scenario["tables"].pop("t")
    scenario["tables"] = {"bank_a": own | {"count": 4}}
    scenario["tables"]["bank_b"] = own | {"count": 1, "seats": 1, "game": "taking"}
    scenario["players"]["p"] |= {"table": {"bank_*": 1}, "stake": 100}
    options = {"table": "bank_b", "most": 12, "shift": shift, "replications": 60}
    found = staff(scenario, "50%", **options)
    monkeypatch.setattr("casino.staffing.roster.MOST_SEARCHES", 1)
    first = staff(scenario, "50%", **options)
    assert "did not settle" in first.cautions[-1]
    assert found.gain["expected_profit_cents"]["low"] > first.gain["expected_profit_cents"]["high"]


@pytest.mark.long
def test_workers_change_no_shift():
    one, two = (staff(small_day(), shift="3h", replications=9, workers=n) for n in (1, 2))
    assert one == two


@pytest.mark.long_after(1)
@pytest.mark.parametrize("most", [4, "T=4", {"t": 4}, [1, "t=4"]])
def test_most_may_be_above_the_count_which_stays_the_comparison(most):
    found = staff(floor({"count": 1}, "60/h", duration="1h"), most=most)
    assert found.most == {"t": 4} and found.roster["t"]["00:00"] > 1 and "shifts" not in found
    assert found.as_given["table_hours"]["value"] == 1


def test_most_may_be_below_the_count():
    found = staff(floor({"count": 5}, "60/h", duration="1h"), most=1)
    assert found.roster == {"t": {"00:00": 1}} and found.out_of_reach
    assert found.as_given["table_hours"]["value"] == 5 and "opens up to 5" in found.cautions[0]


def test_hours_to_which_nobody_comes_need_no_shift():
    scenario = floor(arrivals={"00:00": "6/h", "02:00": "0/h"})
    with pytest.warns(UserWarning, match="no shift can start at 03:00"):
        assert starts(staff(scenario, shift="2h", starts=["00:00", "03:00"])) == {"00:00": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--starts 04:00", "--starts: give the length of the shifts too, as in --shift 8h"),
        ("--shift 90min", "whole hours"),
        ("--shift 0h", "whole hours"),
        ("--shift 8", "a duration with a unit"),
        ("--shift 5h", "longer than the roster's period of 4h"),
        ("--shift 2h --starts 25:00", "not a time of day"),
        ("--shift 2h --starts Fri00:00", "names a weekday"),
        ("--shift 3h --starts 00:00,03:00", "cannot cover t from 03:00 to 04:00."),
        ("--shift 3h --set tables.t.closes=02:00", "cannot cover t from 00:00 to 02:00."),
        ("--shift 3h --most 1", "from 03:00 to 04:00, since they would overlap"),
        ("--shift 8h --starts 12:00,20:00 --set duration=7d", "from 04:00 to 12:00 each day."),
        ("--shift 8h --starts 04:00,12:00 --set duration=1d", "t from 20:00 to 04:00."),
        (
            "--shift 8h --starts 04:00,12:00,20:00 --set duration=2d",
            "from Mon 00:00 to Mon 04:00 and from Tue 20:00 to Wed 00:00.",
        ),
        ("--most u=3", "--most: unknown table 'u'"),
        ("--most -1", "negative"),
        ("--most t=2 --most T=3", "two numbers are given for 't'"),
        (f"--most u=2 {SECOND_PIT.replace('NAME', 'u')}", "'u' is not staffed; add --table u"),
        (f"--most 9 {SECOND_PIT.replace('NAME', 't-9')}", "another pit's name"),
    ],
)
def test_refusals_come_before_any_play(cli, write, monkeypatch, options, message):
    monkeypatch.setattr(Trials, "play", lambda *_: pytest.fail("the search began"))
    words = (word.replace("_", " ") for word in options.split())
    finished = cli("staff", write("floor.yaml", json.dumps(floor())), *words)
    assert finished.status == 2 and message in finished.err
