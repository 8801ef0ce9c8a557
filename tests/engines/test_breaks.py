"""A behaviour's breaks, for which its player gives up their seat."""

import pytest
from helpers import assert_near, rewrite, rows_of
from own_code_floors import COIN, HOUR, MINUTE, idler, smoker

import casino


def steps(rows, player=0):
    return [(r["event"], r["time_ms"] / MINUTE) for r in rows["events"] if r["player"] == player]


@pytest.mark.parametrize("limit", [{"stay": "3min"}, {"rounds": 3}])
def test_a_break_frees_the_seat_and_stops_the_clock_of_the_stay(limit):
    rows = rows_of(idler(smoker, **limit))
    assert steps(rows) == [
        *[("arrive", 0), ("sit", 0), ("buy_in", 0), ("stand", 2), ("break", 2), ("return", 12)],
        *[("sit", 12), ("stand", 13), ("cash_out", 13), ("leave", 13)],
    ]
    (visit,) = rows["players"]
    assert (visit["reason"], visit["break_ms"], visit["waited_ms"]) == (*limit, 10 * MINUTE, 0)
    assert sum(hour["seat_ms"] for hour in rows["hours"]) == 3 * MINUTE


@pytest.mark.parametrize(("patience", "reason"), [("5min", "no_seat"), ("25min", "rounds")])
def test_who_comes_back_queues_with_fresh_patience(patience, reason):
    scenario = idler(smoker, {"seats": 1}, rounds=3, patience=patience)
    scenario["players"]["other"] = {"count": 1, "bankroll": 900, "stake": 1, "rounds": 30}
    visit = rows_of(scenario)["players"][0]
    assert (visit["reason"], visit["waited_ms"]) == (reason, min(int(patience[:-3]), 20) * MINUTE)


def test_closing_ends_a_break_and_is_no_turn_away():
    rows = rows_of(idler({"function": smoker, "away": "5h"}))
    assert steps(rows)[-3:] == [("return", 120), ("cash_out", 120), ("leave", 120)]
    assert rows["players"][0]["reason"] == "closing" and not rows["runs"][0]["turned_away"]


def test_a_break_goes_on_from_the_warm_up():
    scenario = idler({"function": smoker, "away": "3h"}, top={"warm_up": "1h", "duration": "4h"})
    scenario["players"]["p"] |= {"count": 0, "arrivals": "5/h", "rounds": 3}
    rows = rows_of(scenario)
    early = [row for row in rows["players"] if row["arrived_ms"] < -4 * MINUTE]
    assert early
    for visit in early:  # each waited under a round for their first, and then played two
        assert 2 * MINUTE <= visit["break_ms"] - visit["arrived_ms"] - 3 * HOUR <= 3 * MINUTE
        assert (visit["reason"], visit["rounds"]) == ("rounds", 1)


def test_a_table_with_no_closing_time_waits_for_a_break(run):
    scenario = idler({"function": smoker, "away": "3h"}, top={"duration": None}, rounds=3)
    results = run(scenario)
    assert results.hours().open_ms.sum() == 3 * HOUR + 3 * MINUTE and casino.audit(results).ok
    rewrite(results.path, "players", lambda rows: rows.assign(break_ms=rows.break_ms - 1))
    assert "break_ms" in casino.audit(results).fault


def test_mistakes_with_breaks():
    def forgets(player):
        player.wait("5min")
        yield 500

    with pytest.raises(casino.RunError, match="this wait was never yielded"):
        rows_of(idler(forgets))
    endless = {"function": smoker, "rounds": 0, "may_move": True}
    with pytest.raises(casino.RunError, match="break after break"):
        rows_of(idler(endless, top={"duration": None}))


def restless(player):
    while True:
        if player.random.random() < 0.2:
            yield player.wait(f"{player.random.integers(40)}min")
        yield 1000


BUSY = {"arrivals": "12/h", "stay": {"exponential": "20min"}, "patience": "10min", "buy_in": 20}
FLOORS = [
    ("craps", {"seats": 3}, {"warm_up": "1h", "house": {"service": "1min", "cashiers": 1}}),
    ("european_roulette", {"seats": 3}, {"house": {"bankroll": 30}}),
    ("blackjack", {"seats": 2, "count": {"00:00": 2, "01:00": 0, "01:20": 1}}, {}),
    (COIN, {"count": 3, "min_bet": {"00:00": 1, "01:00": 50}}, {"warm_up": "30min"}),
    ("craps", {"seats": 3, "closes": "01:00"}, {"duration": "26h"}),
]


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("game", "table", "top"), FLOORS)
def test_floors_with_breaks_pass_the_audit(run, game, table, top):
    scenario = idler(restless, table, top, game, **BUSY, loss_rebate="10%")
    results = run(scenario, replications=6, log=3)
    assert casino.audit(results).fault is None
    assert results.players().break_ms.any()
    assert results.runs().house_broke.any() == ("bankroll" in top.get("house", {}))


@pytest.mark.long
def test_littles_law_with_breaks(run):
    """Six rounds of a minute, with two breaks of ten, at 30 arrivals an hour."""
    scenario = idler(smoker, {"count": 25}, {"duration": "10h", "warm_up": "1h"}, COIN, rounds=6)
    scenario["players"]["p"] |= {"count": 0, "arrivals": "30/h"}
    results, arrivals = run(scenario, replications=8, log=0), 8 * 300
    players, hours = results.players(), 8 * 10 * HOUR
    present = (players.left_ms.clip(upper=10 * HOUR) - players.arrived_ms.clip(0)).sum()
    for total, minutes in (results.hours().seat_ms.sum(), 6), (players.break_ms.sum(), 20):
        assert_near(total / hours, minutes / 2, (minutes / 2) ** 2, arrivals)
    assert_near(present / hours, 13, 13**2, arrivals)
