import json
import shlex
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from helpers import same_rows

import casino
from casino.batch import shards
from casino.store import parts
from casino.store.tables import SCHEMAS

SHORT = {"players.*.rounds": 80}


def test_results_depend_on_neither_workers_nor_shards_nor_parts(run, monkeypatch):
    whole = run("classic", set=SHORT, replications=7, log=3)
    on_two = run("classic", set=SHORT, replications=7, log=3, workers=2, engine="fast")
    monkeypatch.setattr(shards, "SHARD_S", 1e-9)
    monkeypatch.setattr(parts, "PART_ROWS", 1)
    in_pieces = run("classic", set=SHORT, replications=7, log=3)
    assert len(list((in_pieces.path / "runs").iterdir())) == 7
    assert list(on_two.runs().replication) == list(range(7))
    assert list(on_two.runs().engine) == ["fast"] * 7
    same_rows(whole.path, on_two.path)
    same_rows(whole.path, in_pieces.path)


@pytest.mark.long
def test_a_replay_is_the_replication_of_the_batch(run, cli):
    settings = {"sweep.players.*.rounds": [20, 50]}
    batch, logged = (run("round_caps", set=settings, replications=6, log=log) for log in (0, "all"))
    with pytest.raises(casino.ScenarioError, match="not logged.*casino.replay"):
        batch.balances("slot_players", 1, 4)
    assert cli("replay", batch.path, "--replication", 4, "--case", 1, "--out", "day").status == 0
    day = casino.load("day")
    assert day.wagers().equals(logged.wagers(case=1, replication=4))
    assert day.players().equals(batch.players(case=1, replication=4))
    assert day.balances("slot_players").equals(logged.balances("slot_players", 1, 4))
    assert "no replication 6" in cli("replay", batch.path, "--replication", 6).err
    assert (
        cli("replay", batch.path, "--replication", 1, "--out", batch.path, "--overwrite").status
        == 2
    )


@pytest.mark.parametrize("log", [0, 2])
def test_the_folder_is_plain_parquet(run, log):
    folder = run("classic", set=SHORT, replications=3, log=log, seed=2**70).path
    manifest = json.loads((folder / "manifest.json").read_text())
    assert (manifest["format_version"], manifest["status"], manifest["seed"]) == (
        3,
        "complete",
        str(2**70),
    )
    assert {file.name for file in folder.iterdir()} == {*SCHEMAS, "manifest.json"}
    for table, schema in SCHEMAS.items():
        frame = pd.read_parquet(folder / table)
        rows = sum(part["rows"] for part in manifest["parts"] if part["path"].startswith(table))
        assert (
            len(frame)
            == rows
            == duckdb.sql(f"select count(*) from '{folder / table}/*.parquet'").fetchall()[0][0]
        )
        assert list(frame.columns) == schema.names
        assert {
            str(frame[c].dtype)
            for c in frame
            if c.endswith(("_ms", "_cents")) and not c.startswith(("theo_", "expected_"))
        } == {"int64"}


def test_a_fresh_seed_is_printed_and_the_stored_command_reproduces_the_run(cli):
    first = cli(
        "run", "classic", "--set", "players.*.bankroll={uniform: [200, 900]}", "--no-report"
    )
    (folder,) = Path("outputs").iterdir()
    manifest = json.loads((folder / "manifest.json").read_text())
    assert f"seed {manifest['seed']}" in first.out and str(folder) in first.out
    assert cli(*shlex.split(manifest["command"])[1:], "--out", "again", "--no-report").status == 0
    same_rows(folder, "again")
