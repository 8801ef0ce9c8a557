"""A floor that never closes starts full."""

from math import exp, factorial

import pandas as pd
import pytest
from helpers import assert_near, played
from layout_floors import layout_floor
from week_floors import week_floor

import casino
from casino.scenario.loading import load_scenario

HOUR = 3_600_000


def steady_floor(table=None, **players):
    guests = {"arrivals": "6/h", "bankroll": 10**6, "stake": 10, "bets": "red", "patience": "0s"}
    return {
        "seed": 1,
        "opens": "Sat 00:00",
        "duration": "24h",
        "tables": {
            "t": {"game": "american_roulette", "count": 20, "pace": "5min", **(table or {})}
        },
        "players": {"p": {**guests, "stay": {"exponential": "3h"}, **players}},
    }


def frames(scenario, replications, engine="calendar", logged=False):
    rows = played(engine, scenario, range(replications), logged).rows
    return {table: pd.DataFrame(each) for table, each in rows.items()}


def seated_in_hour(hours, hour):
    return hours[hours.hour == hour].seat_ms.sum() / HOUR / hours.replication.nunique()


@pytest.mark.parametrize(
    ("changes", "hours"),
    [
        ({}, 18),
        ({"duration": "23h"}, 0),
        ({"warm_up": "0s"}, 0),
        ({"duration": "8h", "warm_up": "90min"}, 1.5),
        (steady_floor(arrivals={"00:00": "6/h", "04:00": "0/h", "05:00": "6/h"}), 0),
        (steady_floor(stay="2h"), 6),
        (steady_floor(stay="2h", then={"t": 1, "leave": 1}), 18),
        (steady_floor(stay=None, rounds=12), 3),
        (steady_floor(stay=None), 168),
        (steady_floor(arrivals=None, count=3), 0),
    ],
)
def test_the_default_is_for_a_floor_that_never_closes(changes, hours):
    assert load_scenario(steady_floor() | changes).cases[0].warm_up_ms == hours * HOUR


def test_a_warm_up_without_arrivals_is_refused():
    with pytest.raises(casino.ScenarioError, match="warm_up: only a group with 'arrivals'"):
        load_scenario(steady_floor(arrivals=None, count=3) | {"warm_up": "1h"})


@pytest.mark.long
def test_the_first_hour_is_as_full_as_any_other():
    """With seats for all, the number present is Poisson. A stay runs on to the end of its round."""
    days, present = 400, 6 * (5 / 60) / (1 - exp(-5 / 180))
    scenario = steady_floor({"count": 60, "seats": 1}) | {"duration": "2h", "warm_up": "24h"}
    assert_near(seated_in_hour(frames(scenario, days)["hours"], 0), present, present, days)
    empty = frames(scenario | {"warm_up": "0s"}, days)["hours"]
    assert seated_in_hour(empty, 0) < present / 4


def test_turn_aways_follow_erlangs_formula_from_the_start():
    days, seats, load = 3000, 4, 6 * 0.5
    scenario = steady_floor({"count": seats, "seats": 1, "pace": "30s"}, stay=None, rounds=60)
    scenario |= {"duration": "30min", "warm_up": "6h"}
    terms = [load**n / factorial(n) for n in range(seats + 1)]
    runs = frames(scenario, days)["runs"]
    assert_near(
        runs.turned_away.mean(), load * terms[-1] / sum(terms), runs.turned_away.var(), days
    )


def test_a_queue_is_held_over_with_what_is_left_of_its_patience():
    scenario = steady_floor({"count": 1, "seats": 1}, stay="100h", patience="1h")
    players = frames(scenario | {"duration": "2h", "warm_up": "5h"}, 20)["players"]
    gave_up = players[(players.arrived_ms < 0) & (players.reason == "no_seat")]
    assert len(gave_up) > 60
    assert (gave_up.left_ms == gave_up.arrived_ms + HOUR).all()
    assert (gave_up.waited_ms == gave_up.left_ms).all()


def test_guests_wait_through_the_opening_for_a_pit_that_is_shut():
    scenario = steady_floor({"opens": "01:00", "closes": "22:00"}, stay="10min", patience=None)
    days = 100
    players = frames(scenario | {"warm_up": "7h"}, days)["players"]
    early = players[players.arrived_ms < 0]
    assert early.arrived_ms.min() >= -2 * HOUR
    assert (early.waited_ms == HOUR).all()
    assert_near(len(early) / days, 12, 12, days)


def test_the_warm_up_follows_the_schedules_of_the_day_before():
    rates = {"Fri 00:00": "0/h", "Fri 23:00": "30/h", "Sat 00:00": "1/h"}
    table = {"min_bet": {"Fri 00:00": 100, "Fri 23:30": 10}}
    scenario = steady_floor(table, arrivals=rates, stay="5h")
    early = frames(scenario, 50)["players"].query("arrived_ms < 0")
    assert early.arrived_ms.min() >= -HOUR / 2  # those before were priced out
    assert_near(len(early) / 50, 15, 15, 50)


def test_the_log_places_each_early_guest_and_the_books_begin_at_zero():
    scenario = steady_floor(count=2, buy_in=200) | {"house": {"bankroll": 10**5}}
    found = frames(scenario, 1, logged=True)
    players, events, (run,) = found["players"], found["events"], found["runs"].to_dict("records")
    early = players[players.arrived_ms < 0]
    assert list(early.player) == list(range(len(early))) != []
    assert players.arrived_ms.is_monotonic_increasing
    assert (players.arrived_ms == 0).sum() == 2
    placed = events[events.player.isin(early.player) & (events.time_ms == 0)]
    assert set(placed[placed.event == "sit"].player) == set(early.player)
    assert placed[placed.event == "arrive"].amount_cents.sum() > 0
    assert (early.start_cents != 10**8).any()
    assert min(events.time_ms.min(), found["hours"].hour.min()) == 0
    assert run["win_cents"] == (players.start_cents - players.end_cents).sum()
    assert run["wagers"] == len(found["wagers"]) == players.rounds.sum()
    assert run["visits"] == len(players) - len(early)


def test_the_period_keeps_its_own_guests():
    warm, cold = (frames(steady_floor() | {"warm_up": time}, 2) for time in ("9h", "0s"))
    assert list(warm["players"].query("arrived_ms >= 0").arrived_ms) == list(
        cold["players"].arrived_ms
    )


def test_a_behaviour_goes_on_from_the_warm_up():
    seen = []

    def counting(player):
        times = []
        seen.append(times)
        while True:
            assert player.rounds == len(times)
            times.append(player.time_ms)
            yield 1000

    frames(steady_floor(behaviour=counting), 1, "simpy_floor", logged=True)
    assert any(times[0] < 0 < times[-1] for times in seen)
    assert all(times == sorted(times) for times in seen)


@pytest.mark.long
@pytest.mark.parametrize("make", [week_floor, layout_floor])
@pytest.mark.parametrize("part", range(3))
def test_the_engines_agree_after_a_warm_up(make, part):
    held_over = 0
    for number in range(part, 60, 3):
        scenario = make(number) | {"warm_up": ("2h", "47min", "1ms")[number % 7 % 3]}
        if any("arrivals" in group for group in scenario["players"].values()):
            events, fast = (played(engine, scenario) for engine in ("simpy_floor", "calendar"))
            assert events.results == fast.results, f"floor {number}"
            second = played("calendar", scenario, range(1, 2)).results["players"]
            assert second == [row for row in fast.results["players"] if row["replication"]]
            held_over += sum(row["arrived_ms"] < 0 for row in second)
    assert held_over > 10
