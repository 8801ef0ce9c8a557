"""The model's measures and its generated records, against the logs of an ordinary run."""

import json
from pathlib import Path

import pandas as pd
import pytest
from helpers import prizes, rewrite
from recording import make_records, measured
from ruamel.yaml import YAML

import casino
from casino.scenario.loading import load_scenario

HOUR_MS = 3_600_000


def floor(**changes):
    """It has moves, raises, a table that closes on its players, and guests who go broke."""
    guests = {"arrivals": "14/h", "bankroll": 100, "buy_in": 20, "stake": 10, "stay": "40min"}
    guests["table"] = {"cards": 1, "cards-2x": 1}
    return {
        "seed": 1,
        "opens": "Sun 22:00",
        "duration": "4h",
        "warm_up": "1h",
        "games": {"own": prizes(x2="45%")},
        "tables": {
            "cards": {"game": "casino_war", "count": {"12:00": 2, "00:30": 1}, "min_bet": 5},
            "cards-2x": {"game": "own", "count": 3, "pace": "1min"},
        },
        "players": {"p": guests | {"patience": "5min", "then": {"cards": "30%", "leave": "70%"}}},
        **changes,
    }


def pit_of(tables):
    return tables.astype(str).str.replace(r"-\d+$", "", regex=True)


def by_cell(rows, ms, opens_ms):
    hour = (opens_ms + ms) // HOUR_MS % 168
    return rows.groupby([rows.replication, pit_of(rows.table), hour])


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("opens", "hours"), [("Sun 22:00", 4), ("Sun 22:20", 5)])
def test_the_measures_are_those_of_the_logs(run, opens, hours):
    scenario = floor(opens=opens)
    model, stored = measured(scenario), run(scenario, replications=2, log="all")
    events, wagers, players = stored.events(), stored.wagers(), stored.players()
    cells = model.hours.set_index(["week", "pit", "hour"])
    assert list(cells.loc[0].loc["cards"].index) == [166, 167, 0, 1, 2][:hours]

    sits = events[events.event == "sit"]
    assert (sits.time_ms == 0).any() and model.sittings.is_displaced.any()
    sits = sits[sits.time_ms > 0]  # the others only sit on from the warm-up
    opens_ms = load_scenario(scenario).cases[0].opening.week_ms
    begun = by_cell(sits, sits.time_ms, opens_ms).size()
    assert cells.sittings[cells.sittings > 0].to_dict() == begun.to_dict()

    books = stored.hours().assign(
        seat_hours=lambda rows: rows.seat_ms / HOUR_MS,
        table_hours=lambda rows: rows.open_ms / HOUR_MS,
    )
    due = books.groupby(pit_of(books.table)).sum(numeric_only=True)
    due["rounds"] = wagers.groupby(pit_of(wagers.table)).size()
    due["first_bets_cents"] = wagers.groupby(pit_of(wagers.table)).initial_cents.sum()
    assert due.first_bets_cents["cards"] < due.handle_cents["cards"]
    for name in cells.columns.drop("sittings"):
        assert cells[name].groupby("pit").sum().to_dict() == pytest.approx(due[name].to_dict())
    sums = model.sittings.groupby("pit", observed=True).sum(numeric_only=True)
    for name in ("seat_ms", "rounds", "first_bets_cents", "drop_cents", "win_cents"):
        assert sums[name].to_dict() == due[name].to_dict()

    moves = model.sittings[model.sittings.from_pit != ""].sittings.sum()
    assert moves == (players.sittings - 1).clip(0).sum() > 0
    guests = players[players.arrived_ms >= 0]
    ends = model.visits.groupby(["pit", "reason"], observed=True).visits.sum()
    last = guests.groupby([pit_of(guests.table), guests.reason.astype(str)]).size()
    assert ends.to_dict() == last.to_dict()


def test_a_sitting_is_spread_over_its_hours_and_its_drop_counts_as_it_begins():
    player = {"count": 1, "bankroll": 5000, "stake": 10, "bets": "red", "stay": "2h"}
    tables = {"t": {"game": "european_roulette", "pace": "1min"}}
    scenario = {"opens": "Tue 10:30", "duration": "3h", "tables": tables, "players": {"p": player}}
    hours = measured(scenario, range(1)).hours
    assert list(hours.hour) == [34, 35, 36, 37] and list(hours.sittings) == [1, 0, 0, 0]
    assert list(hours.rounds) == list(hours.seat_hours * 60) == [30, 60, 30, 0]
    assert list(hours.drop_cents) == [500_000, 0, 0, 0]


def test_a_long_replication_has_several_weeks_each_with_whole_hours():
    tables = {"t": {"game": "european_roulette"}}
    nobody = {"p": {"arrivals": "0/h", "bankroll": 1, "stake": 1, "bets": "red", "stay": "1h"}}
    scenario = {"opens": "Wed 06:30", "duration": "14d", "tables": tables, "players": nobody}
    hours = measured(scenario, range(1, 3)).hours
    assert hours.groupby("week").hour.nunique().to_dict() == dict.fromkeys(range(2, 6), 168)
    assert set(hours.table_hours) == {1} and not hours.sittings.any()


@pytest.mark.long
def test_neither_workers_nor_the_engine_change_the_measures():
    usual = measured(floor(), range(5), engine="events")
    for options in ({"engine": "fast"}, {"engine": "events", "workers": 2}):
        for frame, other in zip(usual, measured(floor(), range(5), **options), strict=True):
            pd.testing.assert_frame_equal(frame, other, check_exact=True)


def cents(dollars):
    return (dollars * 100).round().sum()


def test_the_records_add_up_to_the_run(run, cli):
    stored = run(floor(), replications=2, log=0)
    files = cli("export", stored.path, "--to", "records", "--out", "out", "--json").json["files"]
    names = ["counts.csv", "meters.csv", "ratings.csv", "records.yaml"]
    assert sorted(Path(file).name for file in files) == names
    counts, meters, ratings = (pd.read_csv(f"out/{name}") for name in names[:3])
    books = stored.hours()
    tables, machines = (books[pit_of(books.table) == pit] for pit in ("cards", "cards-2x"))

    assert cents(ratings.lost) == tables.win_cents.sum()
    assert cents(ratings.buy_in) == tables.drop_cents.sum()
    assert ratings.rounds.sum() == tables.wagers.sum()
    first_bets = measured(floor()).ratings.first_bets_cents.sum()
    assert abs(cents(ratings.average_bet * ratings.rounds) - first_bets) <= ratings.rounds.sum() / 2
    seat_s = (pd.to_datetime(ratings.end) - pd.to_datetime(ratings.start)).dt.total_seconds()
    assert abs(seat_s.sum() - tables.seat_ms.sum() / 1000) < len(ratings)
    assert (ratings.start.min(), ratings.end.max()) == (
        "2024-01-07T22:00:00",
        "2024-01-15T02:00:00",
    )
    first, second = (set(rows.player) for _, rows in ratings.groupby(ratings.start > "2024-01-10"))
    assert not first & second and ratings.player.duplicated().any()

    assert cents(meters.handle) == machines.handle_cents.sum()
    assert cents(meters.win) == machines.win_cents.sum()
    assert len(meters) == 2 * 4 * 3 and set(meters.hold) == {0.1}
    assert list(counts.open) == [2, 2, 1.5, 1] * 2 and list(counts.hour) == [22, 23, 0, 1] * 2
    assert list(counts.date.unique()) == ["2024-01-07", "2024-01-08", "2024-01-14", "2024-01-15"]
    assert counts.heads.sum() == pytest.approx(tables.seat_ms.sum() / HOUR_MS, rel=1e-5)

    described = YAML(typ="safe").load(Path("out/records.yaml"))
    assert described["pits"]["cards"] == {"tables": "CARDS-*", "game": "casino_war", "min_bet": 5}
    assert list(described["games"]) == ["own"] and set(meters.bank) == {"CARDS_2X"}

    make_records(floor(), 2, Path())
    assert all(Path(name).read_text() == Path("out", name).read_text() for name in names)


def machines(**changes):
    return {
        "games": {"own": prizes(x2="45%")},
        "tables": {"t": {"game": "own"}},
        "players": {"p": {"count": 1, "bankroll": 100, "stake": 1, "rounds": 10}},
        **changes,
    }


def test_each_case_of_a_sweep_has_its_own_records(run):
    stored = run(machines(duration="1h", sweep={"players.p.stake": [1, 2]}))
    with pytest.warns(UserWarning, match="records_case1.yaml is of case 1"):
        files = {file.name: file for file in casino.export(stored, "records")}
    assert list(files) == ["records.yaml", "meters.csv", "records_case1.yaml", "meters_case1.csv"]
    assert list(pd.read_csv(files["meters_case1.csv"]).handle) == [20]
    assert "meters_case1.csv" in files["records_case1.yaml"].read_text()


def test_a_run_without_a_duration_is_refused(run):
    with pytest.raises(casino.ScenarioError, match="needs a 'duration'"):
        casino.export(run(machines()), "records")


def test_a_run_that_no_longer_plays_as_stored_leaves_no_records(run):
    path = run(machines(duration="1h")).path
    rewrite(path, "runs", lambda rows: rows.assign(win_cents=rows.win_cents + 1))
    with pytest.raises(casino.RunError, match=r"replication 0 of case 0 has .* for win_cents"):
        casino.export(path, "records")
    assert not list(path.glob("export/*"))


def test_a_guest_who_comes_back_keeps_their_number(tmp_path):
    def regular(floor):
        for person in (7, None, 7, 8, None):
            yield floor.admit("p", person_id=person)

    stated = machines(duration="5h", processes=[regular])
    stated["tables"]["t"] = {"game": "casino_war", "min_bet": 1}
    stated["players"]["p"] |= {"count": 0, "rounds": 1}
    players = pd.read_csv(make_records(stated, 2, tmp_path).with_name("ratings.csv")).player
    assert list(players - players[0]) == [0, 1, 0, 2, 3, 4, 5, 4, 6, 7]


def test_a_run_s_own_code_needs_leave_to_play_again(cli, write):
    write("own.py", "def idle(floor):\n    yield floor.env.timeout(1)\n")
    process = {"file": "own.py", "function": "idle"}
    write("floor.yaml", json.dumps(machines(duration="1h", processes=[process])))
    played = cli("run", "floor.yaml", "--out", "day", "--allow-python", "--no-report")
    assert played.status == 0, played.err
    assert "--allow-python" in cli("export", "day", "--to", "records").err
    assert cli("export", "day", "--to", "records", "--allow-python").status == 0
