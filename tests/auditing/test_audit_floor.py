"""Faults that an engine could make, planted so that the tables still agree with each other."""

import re

import pandas as pd
import pytest
from floors import numbered_floor
from helpers import one_table, rewrite

from casino.auditing import replications
from casino.auditing.run import audit
from casino.games.reels import pay_rules
from casino.store import reading

MINUTE = 60_000
MONEY = ["drop_cents", "cost_cents", "tax_cents", "profit_cents"]
logged_or_not = pytest.mark.parametrize("log", ["all", 0])


def fault_after(folder, change):
    """Change the hours of an honest run, and let profit, hold and `runs` follow."""
    assert audit(folder).fault is None

    def consistently(hours):
        hours = change(hours)
        hold = hours.win_cents / hours.drop_cents.where(hours.drop_cents > 0)
        profit = hours.win_cents - hours.cost_cents - hours.tax_cents
        return hours.assign(hold=hold, profit_cents=profit)

    rewrite(folder, "hours", consistently)
    totals = pd.read_parquet(folder / "hours").groupby("replication")[MONEY].sum()
    rewrite(
        folder,
        "runs",
        lambda runs: runs.assign(**{name: runs.replication.map(totals[name]) for name in MONEY}),
    )
    return audit(folder).fault or ""


def wheel(table=None, house=None, duration=None, **players):
    table = {"count": 2, "min_bet": 5, "cost_per_hour": 45, **(table or {})}
    scenario = one_table("european_roulette", table, **{"count": 5, "rounds": 90, **players})
    return scenario | {"house": {"tax": "6.75%", **(house or {})}, "duration": duration}


def evening(**players):
    house = {"cashiers": 1, "service": "20s"}
    players = {"arrivals": "9/h", "bankroll": 300, "buy_in": 100, "patience": "5min", **players}
    return wheel({"seats": 3}, house, "4h", **players)


def reopening(closes):
    """The table opens again at 00:45 on the second day, while a long round may be under way."""
    table = {"count": 1, "opens": "00:45", "closes": closes, "pace": "50min", "seats": 9}
    # Without a log, a guest from a warm-up would leave the drop only loosely bounded.
    return wheel(table, duration="27h", arrivals="4/h", rounds=3, buy_in=20) | {"warm_up": "0s"}


@pytest.mark.long_after(2)
@logged_or_not
@pytest.mark.parametrize("scenario", [wheel(), evening(), reopening("00:15")])
@pytest.mark.parametrize(
    ("column", "factor"), [("tax_cents", 3), ("cost_cents", 7), ("drop_cents", 2)]
)
def test_tax_cost_and_drop(run, scenario, log, column, factor):
    folder = run(scenario, replications=3, log=log).path
    fault = fault_after(folder, lambda hours: hours.assign(**{column: hours[column] * factor}))
    assert f"): {column} " in fault


def test_one_cent_of_drop_without_a_log_where_players_buy_their_bankroll(run):
    def one_less(hours):
        hours.loc[0, "drop_cents"] -= 1
        return hours

    fault = fault_after(run(wheel(), log=0).path, one_less)
    assert "adds up to 299999, but the visits give 300000" in fault


def test_drop_counts_with_the_wager_and_not_with_the_purchase(run):
    def at_the_purchase(hours):
        assert list(hours.drop_cents) == [0, 1000_00]
        return hours.assign(drop_cents=[1000_00, 0])

    folder = run(wheel({"count": 1, "pace": "90min"}, count=1, rounds=1)).path
    assert "drop_cents is 100000, but the log gives 0" in fault_after(folder, at_the_purchase)


@logged_or_not
def test_chips_that_reach_no_wager_are_no_drop(run, log):
    scenario = wheel({"count": 1}, {"service": "10min"}, "5min", count=1)
    folder = run(scenario, log=log).path
    assert "drop_cents" in fault_after(folder, lambda hours: hours.assign(drop_cents=1000_00))


@logged_or_not
@pytest.mark.parametrize(
    "scenario",
    [
        wheel(),
        wheel(house={"service": "20s"}),
        wheel(duration="150min"),
        wheel(house={"bankroll": 50}, duration="9h", bets="straight"),
    ],
    ids=["last player", "cashier", "closing time", "broke house"],
)
def test_a_table_kept_open_too_long(run, scenario, log):
    def ten_minutes_more(hours):
        last = hours.open_ms < 50 * MINUTE
        assert last.any()
        hours.loc[last, "open_ms"] += 10 * MINUTE
        hours.loc[last, "cost_cents"] += 7_50
        return hours.assign(occupancy=hours.seat_ms / (hours.open_ms * 6))

    scenario["tables"]["t"]["seats"] = 6
    results = run(scenario, log=log)
    assert results.runs().house_broke[0] == ("bankroll" in scenario["house"])
    assert "open_ms is" in fault_after(results.path, ten_minutes_more)


@logged_or_not
@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda hours: hours.iloc[:-1], "was open in hour 3, but that row is missing"),
        (lambda hours: pd.concat([hours, hours.tail(1)]), "a row too many"),
        (lambda hours: pd.concat([hours, hours.tail(1).assign(hour=4)]), "not open in this hour"),
    ],
)
def test_which_rows_exist(run, log, change, fault):
    assert fault in fault_after(run(wheel(duration="4h"), log=log).path, change)


@pytest.mark.parametrize("closes", ["00:15", "00:40"])
def test_two_shifts_in_one_hour_keep_their_own_books(run, closes):
    def into_the_other_book(hours):
        rows = hours.index[hours.hour == 24]
        assert len(rows) == 2
        hours.loc[rows, "handle_cents"] += [1, -1]
        return hours

    fault = fault_after(run(reopening(closes)).path, into_the_other_book)
    assert "hour 24): handle_cents is" in fault


@logged_or_not
@pytest.mark.parametrize(
    ("table", "column"),
    [
        *(("hours", column) for column in ("occupancy", "hold")),
        *(("runs", column) for column in ("turned_away", "priced_out", "ended_ms", "house_broke")),
    ],
)
def test_the_other_figures(run, log, table, column):
    def change(rows):
        return rows.assign(**{column: True if column == "house_broke" else rows[column] + 1})

    rewrite(folder := run(evening(), log=log).path, table, change)
    assert f"): {column} is" in audit(folder).fault


@logged_or_not
def test_seat_time(run, log):
    def halved(hours):
        seat_ms = hours.seat_ms // 2
        return hours.assign(seat_ms=seat_ms, occupancy=seat_ms / (hours.open_ms * 3))

    assert "): seat_ms " in fault_after(run(evening(), log=log).path, halved)


def test_rounds(run):
    fault = fault_after(run(evening()).path, lambda hours: hours.assign(rounds=hours.wagers))
    assert "): rounds is" in fault


@pytest.mark.parametrize(
    ("cents", "fault"), [(9_99, "chips do not cover"), (200_00, "the stake called for 10000")]
)
def test_buy_ins(run, cents, fault):
    def change(events):
        events.loc[(events.event == "buy_in").idxmax(), "amount_cents"] = cents
        return events

    rewrite(folder := run(evening()).path, "events", change)
    assert fault in audit(folder).fault


def test_a_house_that_stays_open_though_broke(run):
    folder = run(wheel(house={"bankroll": 50}, duration="9h", bets="straight")).path
    rewrite(folder, "events", lambda events: events[events.event != "house_broke"])
    assert "house_broke comes at no time" in audit(folder).fault


def test_a_wrong_wild_rule(run, monkeypatch):
    """The audit runs while the fault is still there, as it would with a faulty release."""
    honest = pay_rules.Lines.worths

    def forgets_the_wild(self, symbol, track):
        return dict.fromkeys(honest(self, symbol, track), 1)

    monkeypatch.setattr(pay_rules.Lines, "worths", forgets_the_wild)
    game = {
        "kind": "reels", "rows": 1, "strips": [list("awx")] * 3, "lines": [[1, 1, 1]],
        "pays": {"a": {3: 2}}, "wild": {"symbol": "w", "multiplier": 3},
    }  # fmt: skip
    fault = audit(run(one_table(game, rounds=100), engine="events").path).fault
    assert re.search(
        r"payout_cents is 2000, but the game pays 6000 on the outcome .\d-\d-\d", fault
    )


@pytest.mark.long_after(3)
@logged_or_not
@pytest.mark.parametrize("number", range(0, 400, 13))
def test_no_false_alarms(run, monkeypatch, number, log):
    monkeypatch.setattr(reading, "BLOCK_ROWS", 53)
    monkeypatch.setattr(replications, "BATCH_SHIFTS", 9)
    assert audit(run(numbered_floor(number), seed=None, replications=3, log=log).path).fault is None


@pytest.mark.parametrize("log", [0, 1])
@pytest.mark.parametrize("number", [316, 495, 636])
def test_a_table_that_empties_in_the_hour_in_which_the_house_goes_broke(run, number, log):
    assert audit(run(numbered_floor(number), seed=None, log=log).path).fault is None


def test_the_verdict_says_what_was_only_bounded(run, cli):
    def verdict(scenario, log):
        return " ".join(cli("audit", run(scenario, replications=3, log=log).path).out.split())

    assert "unlogged" not in verdict(evening(), "all")
    assert "bounds" not in verdict(wheel(), 0)
    assert "cost and each table's total drop (only within bounds in 2 of" in verdict(evening(), 1)
    assert "cost (only within bounds in 3 of" in verdict(wheel(house={"service": "20s"}), 0)
