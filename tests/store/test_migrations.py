"""Runs of older formats read as today's, with nothing invented."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from helpers import DATA, assert_near, one_table, same_rows

import casino
from casino.games.blackjack import charts
from casino.store.manifest import Part
from casino.store.migrations.columns import in_format, schemas_of
from casino.store.reading import open_run
from casino.store.tables import SCHEMAS

SUMMED = ("players", "hours", "runs")
DERIVED = {"expected_cents", "expected_rebate_cents"}
# The machines keep 5%, and put 5% on a meter. So in the long run they lose the seed.
JACKPOT = {
    "duration": "2h",
    "replications": 3,
    "house": {"tax": "10%"},
    "games": {"base": {"kind": "prizes", "stake": 3, "prizes": {6: "35%", 15: "5%"}}},
    "jackpots": {"grand": {"seed": 100, "contribution": "5%", "chance": "1 in 500"}},
    "tables": {
        "linked": {"game": "base", "count": 2, "jackpot": "grand"},
        "wheel": {"game": "european_roulette"},
    },
    "players": {
        "guests": {"count": 2, "table": "linked", "bankroll": 9000, "stake": 3},
        "others": {"count": 2, "table": "wheel", "bankroll": 9000, "stake": 5},
    },
}
ROUND_THE_CLOCK = """
seed: 5
duration: 1d
replications: 2
tables:
  big: {game: european_roulette, count: 4, pace: 10min}
  small: {game: european_roulette, seats: 2, pace: 10min}
players:
  guests: {arrivals: 1/h, Table: [big, small], bankroll: 300, stake: 5, stay: 3h}
sweep:
  players.guests.table: [[big, small], [small, big, SMALL]]
"""


def as_format_2(folder):
    """Drop the later columns. These are then the files that format 2 had for the same play."""
    folder = Path(folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    parts = [in_format(2, folder, Part(**part))._asdict() for part in manifest["parts"]]
    manifest["scenario"].pop("warm_up", None)
    (folder / "manifest.json").write_text(
        json.dumps(manifest | {"format_version": 2, "parts": parts})
    )
    return folder


@pytest.mark.parametrize("version", [1, 2])
def test_every_table_has_the_columns_of_today_and_the_folder_is_left_alone(version):
    folder = DATA / f"run_format_{version}"
    before = {file: file.stat().st_mtime_ns for file in folder.rglob("*")}
    results = casino.load(folder)
    for table, schema in SCHEMAS.items():
        lacking = set(schema.names) - set(getattr(results, table)())
        assert lacking == ({"found_closed"} & set(schema.names) if version == 1 else set())
    assert before == {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


def test_what_is_derived_for_format_1_is_what_the_floor_records_today(cli, tmp_path):
    old = casino.load(DATA / "run_format_1")
    for case in (0, 1):
        again = casino.replay(old.path, 0, case=case, out=tmp_path / str(case))
        for table in ("wagers", *SUMMED):
            derived = getattr(old, table)(case=case, replication=0)
            derived = derived[[name for name in SCHEMAS[table].names if name in derived]]
            recorded = getattr(again, table)()[list(derived)]
            if table == "players":
                is_known = derived.theo_cents.notna()
                assert is_known.sum() > len(derived) / 2
                derived, recorded = derived[is_known], recorded[is_known]
            pd.testing.assert_frame_equal(
                derived.drop(columns="engine", errors="ignore"),
                recorded.drop(columns="engine", errors="ignore"),
                rtol=1e-9,
            )


def test_only_a_pit_whose_theoretical_win_is_not_its_mean_goes_by_its_real_win():
    results = casino.load(DATA / "run_format_2")
    hours, players = results.hours().set_index("table"), results.players()
    # Blackjack is counted and has a cut card, and the don't come bets are taken down.
    for table, column in {
        "cards": "win_cents",
        "dice": "win_cents",
        "wheel": "theo_cents",
        "poker": "theo_cents",
    }.items():
        assert hours.win_cents[table] != hours.theo_cents[table]
        assert hours.expected_cents[table] == hours[column][table]
        of_visits = players.expected_cents[players.table == table].sum()
        assert of_visits == pytest.approx(hours[column][table])
    assert results.runs().expected_cents[0] == pytest.approx(hours.expected_cents.sum())
    assert set(open_run(results.path).corrected) == DERIVED | {"insurance"}


def test_a_counter_who_had_the_pit_to_themselves_is_not_marked(run):
    scenario = one_table("blackjack", play="hi_lo", rounds=1)
    scenario["tables"]["u"] = {"game": "prime"}
    alone = scenario["players"]["p"] | {"table": "t"}
    scenario["players"] = {"p": alone, "q": alone | {"table": "u", "play": None, "count": 2}}
    assert set(open_run(as_format_2(run(scenario, engine="events").path)).corrected) == DERIVED


@pytest.mark.long
def test_late_insurance_stops_only_what_it_changed(run, tmp_path, monkeypatch):
    """Insuring against every ace stands in for the old rule. Replications 0 to 2 have a log."""
    scenario = one_table("blackjack", play="hi_lo", count=2, rounds=8) | {"duration": "1h"}
    options = {"replications": 8, "log": 3, "engine": "events", "workers": 1}
    today = run(scenario, **options)
    with monkeypatch.context() as patch:
        patch.setattr(charts, "INSURES_FROM", -99)
        old = casino.load(as_format_2(run(scenario, **options).path))
    is_changed = old.runs().handle_cents != today.runs().handle_cents
    assert 0 < is_changed.sum() < 8
    for at in range(8):
        if is_changed[at]:
            with pytest.raises(casino.ScenarioError, match=f"replication {at} of .*insurance"):
                casino.replay(old.path, at, out=tmp_path / f"again{at}")
            assert not (tmp_path / f"again{at}").exists()
        else:
            casino.replay(old.path, at, out=tmp_path / f"again{at}")
    with pytest.raises(casino.ScenarioError, match=r"cannot make records .*insurance"):
        casino.export(old, to="records", out=tmp_path / "records")
    unchanged = as_format_2(today.path)
    assert casino.export(unchanged, to="records", out=tmp_path / "records")
    with pytest.raises(casino.ScenarioError, match=r"cannot resume .*insurance"):
        casino.run(scenario, out=unchanged, resume=True, **options)


def test_a_derived_column_can_be_read_alone_and_filtered_on():
    results = casino.load(DATA / "run_format_1")
    assert len(results.runs(columns="expected_cents", case=1, replication=2)) == 1
    assert len(results.players(sittings=1)) == (results.players().table != "").sum()


def test_the_meter_of_an_old_jackpot_run_is_owed(run):
    results = casino.load(as_format_2(run(JACKPOT).path))
    hours, runs, players = results.hours(), results.runs(), results.players()
    linked = hours.game == "base"
    assert hours.jackpot_cents.sum() > 0
    # Each wager loses the house one 500th of the $100 seed.
    assert list(hours.expected_cents[linked]) == pytest.approx(list(-20 * hours.wagers[linked]))
    assert runs.expected_cents.sum() == pytest.approx(hours.expected_cents.sum())
    assert players.expected_cents.sum() == pytest.approx(hours.expected_cents.sum())
    assert hours.meter_cents[linked].isna().all() and runs.meter_cents.isna().all()
    assert (hours.meter_cents[~linked] == 0).all()


def test_an_old_jackpot_on_bets_with_different_edges_goes_by_the_real_win(run):
    floor = {
        "replications": 40,
        "jackpots": {"grand": {"seed": 200, "contribution": "10%", "chance": "1 in 100"}},
        "tables": {"cards": {"game": "baccarat", "jackpot": "grand"}},
        "players": {
            "p": {
                "count": 1,
                "bankroll": 9000,
                "stake": 20,
                "bets": ["player", "tie"],
                "rounds": 200,
            }
        },
    }
    results = casino.load(as_format_2(run(floor, log=0).path))
    expected = results.runs().expected_cents
    mean = 200 * (2000 * (0.012351 + 0.143596) / 2 - 200 - 200)
    assert_near(expected.mean(), mean, expected.var(), len(expected))
    assert results.players().expected_cents.isna().all()


@pytest.mark.parametrize(
    ("settings", "columns"),
    [
        ({}, {"meter_cents", "profit_cents", "tax_cents", "lowest_cents", "house_broke"}),
        (
            {"jackpots": None, "tables.linked.jackpot": None, "players.others.loss_rebate": "5%"},
            {"lowest_cents", "house_broke"},
        ),
    ],
)
def test_a_run_whose_rules_were_corrected_is_not_played_again(run, tmp_path, settings, columns):
    folder = as_format_2(run(JACKPOT, set=settings).path)
    assert set(open_run(folder).corrected) == DERIVED | columns
    manifest = (folder / "manifest.json").read_bytes()
    with pytest.raises(casino.ScenarioError, match=r"cannot replay .*corrected.*bankroll"):
        casino.replay(folder, 1, out=tmp_path / "again")
    with pytest.raises(casino.ScenarioError, match=r"cannot resume .*corrected.*bankroll"):
        casino.run(JACKPOT, folder, seed=1, set=settings, resume=True)
    assert (folder / "manifest.json").read_bytes() == manifest


@pytest.fixture
def old_week(cli, write):
    """A run of `floor.yaml` as it was played before today's defaults."""
    write("floor.yaml", ROUND_THE_CLOCK)
    weights = "[{big: 1, small: 1}, {small: 2, big: 1}]"
    then = ["--set", "warm_up=0s", "--set", f"sweep.players.guests.table={weights}"]
    assert cli("run", "floor.yaml", "--out", "then", "--no-report", *then).status == 0
    folder = as_format_2(shutil.copytree("then", "old"))
    manifest = json.loads((folder / "manifest.json").read_text())
    players = [manifest["scenario"]["players"], manifest["cases"][1]["differs"]["players"]]
    lists = ["big", "small"], ["small", "big", "SMALL"]
    for case, groups, names in zip(manifest["cases"], players, lists, strict=True):
        groups["guests"]["Table"] = case["settings"]["players.guests.table"] = names
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def test_changed_defaults_are_written_into_every_case(old_week):
    cases = open_run(old_week).scenario.cases
    weights = [{c.pit.name: c.weight for c in case.groups[0].choices} for case in cases]
    assert weights == [{"big": 1, "small": 1}, {"small": 2, "big": 1}]
    assert not any(case.warm_up_ms or case.groups[0].weighs_seats for case in cases)


def test_an_old_run_resumes_and_replays_with_the_defaults_of_its_day(cli, old_week):
    whole = shutil.copytree(old_week, "whole")
    for part in old_week.glob("players/*"):
        part.unlink()
    refused = cli("run", "floor.yaml", "--out", old_week, "--resume", "--set", "warm_up=1min")
    assert refused.status == 2 and "a different scenario" in refused.err
    assert cli("run", "floor.yaml", "--out", old_week, "--resume", "--no-report").status == 0
    same_rows(old_week, whole)
    hold = pq.read_table(old_week / "hours")["hold"]
    assert not hold.null_count and np.isnan(hold).any()  # as in the rest of a run of format 2
    assert cli("replay", old_week, "--case", 1, "--replication", 1, "--no-report").status == 0


def test_an_old_run_resumes_with_its_code(cli, write):
    write("mine.py", "def twice(player):\n    yield 5\n    yield 7\n")
    write(
        "floor.yaml",
        "seed: 1\ntables: {wheel: {game: european_roulette}}\nplayers:\n"
        "  p: {count: 2, bankroll: 50, behaviour: {file: mine.py, function: twice}}\n",
    )
    command = "run", "floor.yaml", "--out", "old", "--allow-python", "--no-report"
    assert cli(*command).status == 0
    next(as_format_2("old").glob("wagers/*")).unlink()
    assert cli(*command, "--resume").status == 0
    assert list(casino.load("old").wagers().stake_cents) == [5, 5, 7, 7]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_the_columns_of_each_format_are_those_of_its_stored_run(version):
    files = (DATA / f"run_format_{version}").glob("*/*.parquet")
    assert {file.parent.name: pq.read_schema(file) for file in files} == schemas_of(version)
