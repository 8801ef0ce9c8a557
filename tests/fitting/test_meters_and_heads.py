"""The fits to meters and to head counts, against hidden floors and against arithmetic by hand."""

import numpy as np
import pandas as pd
import pytest
from recording import make_records, measured
from scipy.integrate import solve_ivp

from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.core.errors import ScenarioError
from casino.fitting.agreement import agreements
from casino.fitting.heads import head_count_parts
from casino.fitting.machines import machine_parts
from casino.fitting.measures import measure_model
from casino.fitting.pairing import pair_weeks, play_weeks
from casino.fitting.parts import WeekOfHours
from casino.fitting.seating import SeatsTaken
from casino.records.loading import load_records
from casino.scenario.loading import load_scenario

TIMES = [
    f"{day} {hour:02}:00" for day in "Mon Tue Wed Thu Fri Sat Sun".split() for hour in range(24)
]
MONEY = ["rounds", "handle_cents", "expected_cents"]


@pytest.fixture(scope="module")
def trials():
    with Trials("the test", Watcher(), workers=1) as trials:
        yield trials


def case_of(parts, records):
    def plain(key, value):
        if not isinstance(value, WeekOfHours):
            return value
        unit = "/h" if key == "arrivals" else ""
        return {time: f"{each}{unit}" for time, each in zip(TIMES, value.values, strict=True)}

    scenario = {"games": dict(records.games), "tables": {}, "players": {}}
    for entries in (part.entries() for part in parts):
        for section, named in scenario.items():
            for name, keys in getattr(entries, section).items():
                named[name] = {key: plain(key, marked.value) for key, marked in keys.items()}
    for name, table in scenario["tables"].items():
        table |= records.pits[name].stated
    scenario |= {"seed": 5, "duration": "7d", "warm_up": "12h", "jackpots": records.jackpots}
    return load_scenario({key: value for key, value in scenario.items() if value}).cases[0]


def fitted(records, trials):
    parts = []
    for part in machine_parts(records) + head_count_parts(records):
        for _ in range(0 if part.is_final else 5):
            model = measure_model(case_of([part], records), range(part.weeks_a_trial), trials)
            if not (moved := part.adjusted(model)):
                break
            part = moved
        parts.append(part)
    return parts


def replayed(parts, records, trials, weeks):
    return measure_model(case_of(parts, records), range(1000, 1000 + weeks), trials).hours


def weekly(hours, measures):
    return hours.groupby("pit")[measures].mean() * 168


def miss_by_hour(model, truth, pit, measure):
    """Return the share of the measure that falls in another hour of the day than the truth's."""
    ours, theirs = (
        each[each.pit == pit].groupby(each.hour % 24)[measure].mean() for each in (model, truth)
    )
    return (ours / ours.sum() - theirs / theirs.sum()).abs().sum() / 2


def hidden(floor, weeks, folder):
    """Write the floor's exports, and return its own measures of those weeks."""
    scenario = {"seed": 3, "duration": f"{7 * weeks}d", **floor}
    make_records(scenario, 1, folder, engine="fast")
    return measured(scenario, range(1), engine="fast").hours


def meters(folder, columns, pits=None, period="1h", **others):
    export = {"file": str(folder / "meters.csv"), "period": period}
    export["columns"] = {title: title for title in columns.split()}
    return load_records({"meters": export, **({"pits": pits} if pits else {}), **others})


def counts(folder, pits, columns="table date hour open heads"):
    titles = {title: title for title in columns.split()}
    export = {"file": str(folder / "counts.csv"), "columns": titles}
    return load_records({"counts": export, "pits": pits})


def values(parts, section):
    return {name: keys for part in parts for name, keys in getattr(part.entries(), section).items()}


def test_the_seats_taken_are_those_of_the_queue_solved_state_by_state():
    hours, seats, stay, sizes = np.arange(168), 3, 0.75, np.arange(40)
    arrivals = np.where(hours % 24 < 5, 9.0, 1.0)
    chances, due = np.eye(41)[0], []

    def flow(_, state, rate):
        up, down = rate * state[:-1], sizes / stay * state[:-1]
        change = np.r_[0, up[:-1]] + np.r_[down[1:], 0] - up - down
        return np.r_[change, np.minimum(sizes, seats) @ state[:-1]]

    for rate in arrivals[:8]:
        chances = solve_ivp(flow, (0, 1), chances, args=(rate,), rtol=1e-6).y[:, -1]
        due.append(chances[-1])
    seating = SeatsTaken(np.where(hours == 167, 0.0, seats), stay)
    taken = seating.seat_hours(arrivals)
    assert taken[:8] == pytest.approx(np.diff([0, *due]), rel=0.003)
    found = seating.seat_hours(seating.arrivals_for(taken))
    assert found.sum() == pytest.approx(taken.sum()) and np.abs(found - taken).max() < 0.25


def month_of_totals(folder):
    rows = [
        "machine,bank,handle,hold,rounds",
        "a,busy,90000,0.1,400000",
        "b,busy,30000,0.06,440000",
    ]
    (folder / "meters.csv").write_text("\n".join([*rows, "c,idle,0,0.08,0"]))


def test_a_months_totals_give_a_bank_that_is_fast_enough_and_an_assumed_shape(tmp_path):
    month_of_totals(tmp_path)
    records = meters(tmp_path, "machine bank handle hold rounds", period="30d")
    parts = machine_parts(records)
    assert values(parts, "games")["bank_busy_slot"]["hold"].value == "9%"
    assert values(parts, "tables")["bank_busy"]["pace"][:2] == ("649/h", "assumed")
    guests = values(parts, "players")["bank_busy_guests"]
    assert "assumed" in guests["arrivals"].remark
    mix = guests["stake"].value["choice"]
    assert np.average(list(mix), weights=list(mix.values())) == pytest.approx(1 / 7, rel=0.003)
    assert [pit.most_tables for pit in case_of(parts, records).pits] == [2, 1]


@pytest.mark.parametrize(
    ("stated", "cause"),
    [({"pace": "300/h"}, "needs 653 seat-hours a week"), ({"min_bet": 1}, "limits make that")],
)
def test_stated_keys_that_the_meters_contradict_are_refused(tmp_path, stated, cause):
    month_of_totals(tmp_path)
    pits = {"own": {"tables": "busy", **stated}}
    with pytest.raises(ScenarioError, match=cause):
        machine_parts(meters(tmp_path, "machine bank handle hold rounds", pits, "30d"))


def test_a_spreadsheets_serial_dates_are_named_as_the_cause(tmp_path):
    (tmp_path / "meters.csv").write_text("machine,time,handle,hold\na,45719.75,10,0.1\n")
    with pytest.raises(ScenarioError, match="serial date"):
        meters(tmp_path, "machine time handle hold")


def test_counts_give_a_roster_and_seats_and_say_when_guests_are_assumed(tmp_path):
    times = pd.date_range("2025-03-03", periods=336, freq="h")
    tables = np.where(times.hour >= 18, 2 + (times.day > 9), 0)
    rows = {"table": "R", "date": times.date, "hour": times.hour, "open": tables}
    pd.DataFrame(rows | {"heads": tables * np.where(times.hour == 20, 11, 4)}).to_csv(
        tmp_path / "counts.csv", index=False
    )
    pits = {"wheel": {"tables": "R", "game": "european_roulette"}}
    table = values(head_count_parts(counts(tmp_path, pits)), "tables")["wheel"]
    assert table["seats"].value == 11 and sum(table["count"].value.values) == tables.sum() / 2
    (part,) = head_count_parts(counts(tmp_path, pits, "table date hour open"))
    assert part.entries().players["wheel_guests"]["arrivals"].basis == "assumed"
    assert "only its open tables are measured" in part.entries().unknowns[-1]
    assert part.is_final


def guests(table, day, night, **keys):
    arrivals = {"02:00": f"{night}/h", "10:00": f"{day / 2}/h", "18:00": f"{day}/h"}
    usual = {"stay": {"exponential": "30min"}, "bankroll": "1000x", "patience": "3min"}
    return {"table": table, "arrivals": arrivals, **usual, **keys}


SLOTS = {
    "games": {
        "calm": {"kind": "slot", "hold": "5%", "sd": 3},
        "wild": {"kind": "slot", "hold": "11%", "sd": 7},
    },
    "tables": {
        "mixed": {"game": "calm", "count": 20, "pace": "300/h"},
        "broke": {"game": "wild", "count": 12, "pace": "200/h"},
        "full": {"game": "wild", "count": 4, "pace": "150/h"},
        "shifts": {
            "game": "calm",
            "count": 14,
            "pace": "100/h",
            "opens": "10:00",
            "closes": "02:00",
        },
    },
    "players": {
        "a": guests("mixed", 20, 3, stake={"lognormal": {"median": 1, "sigma": 0.7}}),
        "b": guests("broke", 30, 4, stake={"choice": {0.5: 3, 2: 1}}, bankroll="20x"),
        "c": guests("full", 60, 25, stake=1, stay={"uniform": ["10min", "70min"]}),
        "d": guests("shifts", 6, 0, stake=0.25, arrivals={"02:00": 0, "10:00": "12/h"}),
        "e": guests("shifts", 0, 0, stake=2, arrivals={"01:00": 0, "20:00": "10/h"}),
    },
}


@pytest.fixture(scope="module")
def slot_floor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slots")
    truth = hidden(SLOTS, 6, folder)
    return folder, truth.assign(pit="bank_" + truth.pit)


@pytest.mark.long
def test_hidden_banks_are_recovered_from_hourly_meters(slot_floor, trials):
    folder, truth = slot_floor
    records = meters(folder, "machine bank time rounds handle win hold")
    parts = fitted(records, trials)
    # Each bank has over 30,000 visits in these weeks, so no total has an error of over 1%.
    model = replayed(parts, records, trials, 30)
    assert (weekly(model, MONEY) / weekly(truth, MONEY)).to_numpy() == pytest.approx(1, 0.05)
    # Seat-hours rest on the pace, which shows only where some hours are played from end to end.
    seated = weekly(model, "seat_hours") / weekly(truth, "seat_hours")
    assert seated.to_numpy() == pytest.approx(1, 0.05)
    for bank in truth.pit.unique():
        assert miss_by_hour(model, truth, bank, "rounds") < 0.025
    assert miss_by_hour(model, truth, "bank_shifts", "handle_cents") < 0.05
    games, players = values(parts, "games"), values(parts, "players")
    assert games["bank_mixed_slot"]["sd"].value == pytest.approx(3, rel=0.1)
    assert games["bank_broke_slot"]["sd"].value == pytest.approx(7, rel=0.2)
    stay = players["bank_mixed_guests"]["stay"].value["exponential"]
    assert int(stay.removesuffix("min")) == pytest.approx(30, rel=0.15)
    assert players["bank_full_guests"]["stay"].basis == "assumed"


@pytest.mark.long
@pytest.mark.parametrize(("period", "rounds"), [("1d", "rounds"), ("42d", "rounds"), ("1h", "")])
def test_hidden_banks_are_recovered_from_less(slot_floor, trials, tmp_path, period, rounds):
    folder, truth = slot_floor
    rows = pd.read_csv(folder / "meters.csv", parse_dates=["time"])
    times = pd.Grouper(key="time", freq=period.replace("d", "D"))
    sums = {"rounds": "sum", "handle": "sum", "hold": "mean"}
    rows.groupby(["machine", times]).agg(sums).round(4).to_csv(tmp_path / "meters.csv")
    pits = {f"bank_{name}": {"tables": f"{name}-*"} for name in SLOTS["tables"]}
    records = meters(tmp_path, f"machine time handle hold {rounds}", pits, period)
    model = replayed(fitted(records, trials), records, trials, 20)
    measures = MONEY if rounds else MONEY[1:]
    assert (weekly(model, measures) / weekly(truth, measures)).to_numpy() == pytest.approx(1, 0.05)


@pytest.mark.long
def test_a_stated_game_and_a_jackpot_keep_the_meters_figures(slot_floor, trials):
    folder, truth = slot_floor
    pits = {
        "bank_mixed": {"tables": "mixed", "jackpot": "grand"},
        "bank_broke": {"tables": "broke", "game": "wild", "max_bet": 2},
        "bank_full": {"tables": "full", "game": "calm"},
    }
    jackpots = {"grand": {"seed": 100, "contribution": "1%", "chance": "1 in 10000"}}
    columns = "machine bank time rounds handle hold"
    records = meters(folder, columns, pits, games=SLOTS["games"], jackpots=jackpots)
    parts = fitted(records, trials)
    ratios = weekly(replayed(parts, records, trials, 20), MONEY) / weekly(truth, MONEY)
    assert ratios.drop("bank_full").to_numpy() == pytest.approx(1, 0.05)
    assert "holds 5.00%, but its meters call for 11.00%" in parts[2].entries().unknowns[-1]


@pytest.mark.long
def test_terminals_whose_bets_last_keep_their_handle(trials, tmp_path):
    rows = [f"{name},15000,0.0141,3000" for name in "abcdefgh"]
    (tmp_path / "meters.csv").write_text("\n".join(["machine,handle,hold,rounds", *rows]))
    pits = {"dice": {"tables": "*", "game": "craps"}}
    records = meters(tmp_path, "machine handle hold rounds", pits, "14d")
    parts = fitted(records, trials)
    model, case = replayed(parts, records, trials, 40), case_of(parts, records)
    assert next(agreements(records, model)).model == pytest.approx(8 * 3000 / 2, rel=0.05)
    rounds, *_ = pair_weeks(records, play_weeks(case, range(40), trials), case)
    assert rounds.model_total == pytest.approx(8 * 3000, rel=0.05)
    assert weekly(model, "handle_cents").dice == pytest.approx(8 * 1_500_000 / 2, rel=0.05)


@pytest.mark.long
def test_terminals_with_raises_keep_their_handle(trials, tmp_path):
    rows = [f"{name},15000,0.0201,1000" for name in "abcdefgh"]
    (tmp_path / "meters.csv").write_text("\n".join(["machine,handle,hold,rounds", *rows]))
    pits = {"poker": {"tables": "*", "game": "three_card_poker", "seats": 1}}
    records = meters(tmp_path, "machine handle hold rounds", pits, "14d")
    model = replayed(fitted(records, trials), records, trials, 40)
    assert weekly(model, "handle_cents").poker == pytest.approx(8 * 1_500_000 / 2, rel=0.05)
    gaps = [each.model / each.records for each in agreements(records, model)]
    assert gaps == pytest.approx([1, 1, 1], abs=0.05)


@pytest.mark.long
def test_hidden_pits_are_recovered_from_head_counts(trials, tmp_path):
    roster = {"02:00": 0, "10:00": 1, "18:00": 3}
    games = {"dice": "craps", "wheel": "european_roulette"}
    floor = {
        "tables": {name: {"game": game, "count": roster} for name, game in games.items()},
        "players": {
            "a": guests("dice", 30, 0, stake=10, bankroll=100),
            "b": guests("wheel", 90, 0, stake=5, bets="red", patience="10min"),
        },
    }
    truth = hidden(floor, 4, tmp_path)
    pits = {name: {"tables": f"{name}-*", "game": game} for name, game in games.items()}
    records = counts(tmp_path, pits)
    parts = fitted(records, trials)
    model, measures = replayed(parts, records, trials, 20), ["seat_hours", "table_hours"]
    due = weekly(truth, measures)
    assert due.seat_hours.wheel > 0.9 * parts[1].pit.seats * due.table_hours.wheel
    assert (weekly(model, measures) / due).to_numpy() == pytest.approx(1, 0.03)
    for pit in games:
        assert miss_by_hour(model, truth, pit, "seat_hours") < 0.03
