import gc
from math import exp

import pytest
from helpers import Collected, assert_near, assert_share, one_table, prizes
from layout_floors import nearly_always

import casino
from casino.auditing.run import audit
from casino.engines import rows
from casino.engines.simpy_floor import engine
from casino.floor.state import Player
from casino.scenario.loading import load_scenario

HOUR = 3_600_000
PUSH = prizes(x1=1)


def queue(seats, per_hour, **players):
    """Each player holds a seat for an exponential time, in whole seconds, of mean 3 minutes."""
    stay = {"exponential": "179.5s"}
    table = {"count": seats, "pace": "1s"}
    return {
        **one_table(PUSH, table, count=0, arrivals=f"{per_hour}/h", stay=stay, **players),
        "duration": "12h",
    }


def assert_within(frame, column, exact, widest):
    """Queues have no simple exact variance, so use twice the 95% interval, and bound it."""
    margin = frame[f"{column}_high"][0] - frame[column][0]
    assert abs(frame[column][0] - exact) < 2 * margin < widest * exact


def test_turn_aways_match_erlang_b(run, reference):
    results = run(queue(7, 100, patience=0), replications=12, log=0)
    blocked = float(reference["Erlang B 7 seats, 5 erlangs"])
    assert_within(results.queues(warm_up="30min"), "turned_away", blocked, 0.25)
    occupancy = results.tables(warm_up="1h").reset_index()
    assert_within(occupancy, "occupancy", 5 * (1 - blocked) / 7, 0.08)


def test_waits_match_erlang_c(run, reference):
    # With a round every 10 s, a visit lasts a geometric number of rounds: nearly exponential.
    settings = {
        "tables.t.pace": "10s",
        "players.p.stay": {"exponential": "174.95s"},
        "duration": "48h",
    }
    results = run(queue(14, 200), set=settings, replications=16, log=0, workers=2)
    queues, waits = results.queues(warm_up="1h"), results.players(warm_up="1h").waited_ms
    chance = float(reference["Erlang C 14 seats P(wait)"])
    assert_within(queues, "waited", chance, 0.2)
    assert_within(
        queues, "mean_wait_ms", 1000 * float(reference["Erlang C 14 seats mean wait, s"]), 0.35
    )
    assert (waits <= 20_000).mean() == pytest.approx(
        reference["Erlang C 14 seats P(wait <= 20 s)"], abs=0.02
    )
    assert queues.wait_95_ms_low[0] < queues.wait_95_ms[0] < queues.wait_95_ms_high[0]
    assert chance * exp(-queues.wait_95_ms[0] / 45_000) == pytest.approx(0.05, abs=0.012)


def test_arrivals_follow_the_clock_past_midnight(run):
    rates = {"22:00": "30/h", "23:30": "0/h", "00:30": "120/h"}
    scenario = {
        **one_table("prime", count=0, arrivals=rates, rounds=0),
        "opens": "22:00",
        "duration": "25h",
    }
    arrived = run(scenario, replications=5).players().arrived_ms / HOUR
    for start, end, rate in ((0, 1.5, 30), (1.5, 2.5, 0), (2.5, 24, 120), (24, 25, 30)):
        assert_near(
            arrived.between(start, end, "left").sum() / 5,
            rate * (end - start),
            rate * (end - start),
            5,
        )


def test_six_players_on_red_move_the_house_by_six_stakes(run):
    wagers = run(one_table("american_roulette", count=6, bets="red", rounds=50)).wagers()
    assert set(wagers.groupby("time_ms").house_cents.last().diff().dropna()) == {-60_00, 60_00}
    assert list(wagers.player) == list(range(6)) * 50


@pytest.mark.parametrize("tables", [1, 6])
def test_six_players_at_one_table_or_six(run, reference, tables):
    # Handing back 99.5% every time has the example's edge, and no luck.
    game = {"kind": "prizes", "stake": 100, "prizes": {"99.50": 1}}
    pace = {seated: f"350/{seated + 1}h" for seated in range(1, 7)}
    table = {"count": tables, "seats": 6, "pace": pace, "cost_per_hour": 40}
    scenario = {
        **one_table(game, table, count=6, stake=100),
        "duration": "10h",
        "house": {"tax": "20%"},
    }
    hourly = run(scenario, set={"players.p.bankroll": 5000}).runs().profit_cents[0] / 1000
    assert hourly == pytest.approx(
        reference[f"floor: hourly profit, six $100 players on {tables} table(s)"], abs=0.25
    )


def test_adding_a_table_or_group_leaves_the_others_alone(run):
    def tourists(settings):
        visits = run("friday_night", replications=2, set={"sweep": None, **settings}).players(
            group="tourists"
        )
        return visits[["replication", "arrived_ms", "start_cents"]].to_numpy().tolist()

    extra = {"arrivals": "9/h", "table": "keno", "bankroll": {"uniform": [1, 99]}, "stake": 1}
    assert tourists({}) == tourists(
        {"tables.keno": {"game": "keno"}, "players.extra": extra, "tables.wheel.count": 5}
    )


def test_choice_by_weight_free_seats_and_pocket(run):
    tables = {
        name: {"game": "prime", "seats": 2000, "min_bet": least}
        for name, least in (("a", 5), ("b", 5), ("dear", 31))
    }
    group = {
        "count": 2000,
        "table": {"a": 3, "b": 1, "dear": 9},
        "bankroll": 500,
        "stake": 10,
        "rounds": 1,
    }
    scenario = {"tables": tables, "players": {"p": group}}
    seats = run(scenario, log=0).players().table.value_counts()
    assert_share(seats["a"], 2000, 0.75)
    assert "dear" not in seats
    assert (
        run(scenario, set={"tables.a.seats": 10}, log=0).players().table.value_counts()["b"] == 1990
    )


@pytest.mark.parametrize(
    ("players", "reason", "rounds"),
    [
        ({"stake": 3}, "priced_out", 0),
        ({"stake": 4}, "rounds", 50),
        ({"bankroll": 9}, "broke", 0),
        ({"bankroll": 35}, "broke", 3),
        ({"stop_loss": 25}, "stop_loss", 3),
        ({"goal": nearly_always(1000)}, "goal", 0),
        ({"stay": "13s"}, "stay", 3),
    ],
)
def test_why_a_visit_ends(run, players, reason, rounds):
    (visit,) = (
        run(one_table(prizes(x0=1), {"min_bet": 10}, rounds=50, **players)).players().itertuples()
    )
    assert (visit.reason, visit.rounds, visit.handle_cents) == (reason, rounds, rounds * 10_00)


def test_a_queue_with_patience(run):
    visits = run(one_table(PUSH, {"pace": "1min"}, count=4, rounds=5, patience="10min")).players()
    assert list(visits.waited_ms // 60_000) == [0, 5, 10, 10]  # a seat in the last instant is taken
    assert list(visits.reason) == ["rounds"] * 3 + ["no_seat"]


@pytest.mark.parametrize("seats", [1, 2])
def test_at_closing_open_bets_settle_and_no_new_one_is_taken(run, seats):
    table = {
        "pace": "25min",
        "seats": seats,
        "opens": "19:00",
        "closes": "20:00",
        "cost_per_hour": 60,
    }
    results = run({**one_table(PUSH, table, count=seats + 1), "opens": "18:00", "duration": "4h"})
    assert sorted(set(results.wagers().time_ms // 60_000)) == [85, 110, 135]
    assert list(results.players().reason) == ["closing"] * seats + ["no_seat"]
    (hour,) = results.hours().itertuples()
    assert (hour.hour, hour.rounds, hour.occupancy, hour.cost_cents) == (1, 3, 1, 60_00)


def test_opening_hours_come_round_each_day(run):
    table = {"pace": "10min", "opens": "23:00", "closes": "01:00"}
    results = run(
        {**one_table(PUSH, table, count=0, arrivals="10/h", patience=0, rounds=1), "duration": "2d"}
    )
    assert list(results.hours().hour) == [0, 23, 24, 47]
    assert set(results.events(event="sit").time_ms // HOUR) == {0, 23, 24, 47}


def test_buy_ins_and_cash_outs_queue_for_the_cashier(run):
    scenario = one_table(
        prizes(x0=1), {"count": 2, "pace": "1s"}, count=2, bankroll=100, buy_in=25, rounds=4
    )
    results = run({**scenario, "house": {"cashiers": 1, "service": "1min"}})
    cage = results.events(event=["buy_in", "cash_out"])
    assert list(cage.time_ms // 60_000) == [1, 2, 3, 4, 5, 6]
    assert list(cage.amount_cents) == [25_00] * 4 + [10_00] * 2
    assert list(results.hours().hold) == [1, 1]  # a machine's hold is of coin-in
    assert results.runs().drop_cents[0] == 100_00


@pytest.mark.parametrize("table", [{"count": 3}, {"seats": 3}])
def test_a_house_that_goes_broke_pays_and_closes(run, table):
    results = run(
        {**one_table(prizes(x2=1), table, count=4, rounds=100), "house": {"bankroll": 60}}
    )
    (row,), visits = results.runs().itertuples(), results.players()
    assert (row.house_broke, row.win_cents, row.lowest_cents, row.ended_ms) == (
        True,
        -90_00,
        -90_00,
        18_000,
    )
    assert list(visits.reason) == ["closing"] * 3 + ["no_seat"]
    assert set(results.hours().open_ms) == {18_000}


def test_the_house_is_judged_at_the_end_of_an_instant(run):
    scenario = {"games": {"wins": prizes(x2=1), "loses": prizes(x0=1)}, "house": {"bankroll": 0}}
    scenario["tables"] = {name: {"game": name} for name in scenario["games"]}
    scenario["players"] = {
        n: {"count": 1, "table": n, "bankroll": 99, "rounds": 9} for n in scenario["games"]
    }
    (row,) = run(scenario).runs().itertuples()
    assert (row.house_broke, row.lowest_cents, row.wagers) == (False, 0, 18)


def test_the_hours_agree_with_the_log(run):
    results = run("friday_night", replications=1)
    assert audit(results.path).fault is None
    wagers, hours = (
        results.wagers(),
        results.hours().set_index(["case", "table", "hour"]).sort_index(),
    )
    wagers["hour"] = ((wagers.time_ms - 1) // HOUR).clip(upper=7)
    by_hour, busy = wagers.groupby(["case", "table", "hour"]), hours[hours.wagers > 0]
    assert list(by_hour.stake_cents.sum()) == list(busy.handle_cents)
    assert list(by_hour.table_round.nunique()) == list(busy.rounds)
    moves = results.events(event=["sit", "stand"])
    held = moves.time_ms.clip(upper=8 * HOUR) * moves.event.map({"sit": -1, "stand": 1})
    assert held.sum() == hours.seat_ms.sum()
    edges = hours.game.map({"prime": 3 / 169, "american_roulette": 1 / 19})
    assert list(hours.theo_cents) == pytest.approx(list(hours.handle_cents * edges))
    assert (abs(hours.tax_cents - 0.0675 * hours.win_cents) < 1).all()
    assert list(busy.hold[busy.drop_cents > 0]) == list(
        (busy.win_cents / busy.drop_cents)[busy.drop_cents > 0]
    )


@pytest.mark.parametrize("seats", [1, 3])
def test_visits_across_hours_are_booked_in_the_hour_of_each_wager(run, seats):
    edges = {"red": 2 / 38, "top_line": 3 / 38}
    table = {"count": 2, "seats": seats, "pace": "45s"}
    players = {"count": 0, "arrivals": "4/h", "stay": "80min", "bets": list(edges), "buy_in": 30}
    scenario = one_table("american_roulette", table, **players)
    results = run({**scenario, "duration": "6h", "house": {"service": "20s"}})
    wagers, hours = results.wagers(), results.hours().set_index(["table", "hour"]).sort_index()
    wagers["hour"] = ((wagers.time_ms - 1) // HOUR).clip(upper=5)
    wagers["win"] = wagers.stake_cents - wagers.payout_cents
    wagers["theo"] = wagers.stake_cents * wagers.bet.map(edges).astype(float)
    assert wagers.groupby("player").hour.nunique().max() > 1
    by_hour, busy = wagers.groupby(["table", "hour"]), hours[hours.wagers > 0]
    assert list(by_hour.size()) == list(busy.wagers)
    assert list(by_hour.table_round.nunique()) == list(busy.rounds)
    assert list(by_hour.stake_cents.sum()) == list(busy.handle_cents)
    assert list(by_hour.win.sum()) == list(busy.win_cents)
    assert list(by_hour.theo.sum()) == pytest.approx(list(busy.theo_cents))


def test_a_wheel_spins_the_same_numbers_whoever_takes_its_one_seat(run):
    def spins(players, rounds):
        group = {"count": players, "rounds": rounds, "patience": "9h", "bets": ["red"], "stake": 1}
        wagers = run(one_table("american_roulette", {"seats": 1}, **group)).wagers()
        assert list(wagers.table_round) == list(range(1, 101))
        return list(wagers.outcome)

    assert spins(players=10, rounds=10) == spins(players=1, rounds=100)


def test_a_newcomer_sits_at_the_first_of_the_emptiest_tables(run):
    players = {"count": 0, "arrivals": "40/h", "stay": {"exponential": "10min"}, "bets": ["red"]}
    scenario = one_table("american_roulette", {"count": 4, "seats": 3}, **players)
    moves = run({**scenario, "duration": "4h"}).events(event=["sit", "stand"])
    taken = dict.fromkeys(sorted(set(moves.table)), 0)
    for move in moves.itertuples():
        assert move.event == "stand" or move.table == min(taken, key=taken.get)
        taken[move.table] += 1 if move.event == "sit" else -1
    assert len(taken) == 4 and len(moves) > 200


@pytest.mark.long
def test_players_who_have_left_hold_no_memory(monkeypatch):
    alive = []

    class Counting(Collected):
        def add(self, table, block):
            if table == "wagers" and len(alive) < 6:
                gc.collect()
                alive.append(sum(type(thing) is Player for thing in gc.get_objects()))

    scenario = {**queue(7, 100, patience="1min", rounds=5), "seed": 1}
    for module in (engine, rows):
        monkeypatch.setattr(module, "ROWS_AT_ONCE", 600)
    engine.play(load_scenario(scenario).cases[0], range(1), True, Counting())
    assert len(alive) == 6 and max(alive) < 20  # of over a thousand who came


def test_a_scenario_that_could_never_end_is_refused():
    for scenario in (
        one_table("prime", arrivals="1/h"),
        one_table("prime", stake=0),
        one_table(PUSH, goal=2000),
        one_table(prizes(x3="1/2")),
    ):
        with pytest.raises(casino.ScenarioError, match="never end"):
            load_scenario(scenario)
