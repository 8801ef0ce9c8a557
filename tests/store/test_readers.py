"""Every Parquet reader gets the rows that the engine gave."""

import duckdb
import fastparquet
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from helpers import played

import casino
from casino.store import reading
from casino.store.migrations.columns import schemas_of
from casino.store.parts import PartWriter
from casino.store.tables import SCHEMAS, TYPES, Labels, row_tuples

READERS = {
    "pyarrow": lambda table: pq.read_table(table).to_pydict(),
    "duckdb": lambda table: duckdb.read_parquet(f"{table}/*.parquet").df().to_dict("list"),
    "polars": lambda table: pl.read_parquet(f"{table}/*.parquet").to_dict(as_series=False),
    "fastparquet": lambda table: (
        fastparquet.ParquetFile(str(table), pandas_nulls=False).to_pandas().to_dict("list")
    ),
}
FLOOR = {
    "seed": 1,
    "duration": "3h",
    "tables": {"roue": {"game": "european_roulette", "count": 2}},
    "players": {
        "habitués": {"arrivals": "20/h", "bankroll": 100, "stake": 5, "rounds": 30},
        "whales": {"count": 3, "bankroll": 10**11, "stake": 10**9, "rounds": 30},
    },
}


def assert_same(found, expected):
    pd.testing.assert_frame_equal(pd.DataFrame(found), pd.DataFrame(expected), check_exact=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return casino.run(FLOOR, tmp_path_factory.mktemp("run"), replications=3, log=2, workers=1).path


@pytest.mark.parametrize("reader", READERS)
def test_a_run(folder, reader):
    logged = played("simpy_floor", FLOOR, range(2)).rows
    unlogged = played("simpy_floor", FLOOR, range(2, 3), logged=False).rows
    for table in schemas_of(1):  # the next test has the other tables
        assert logged[table]
        assert_same(READERS[reader](folder / table), logged[table] + unlogged[table])


@pytest.mark.long
@pytest.mark.parametrize("reader", READERS)
def test_numbers_of_every_width_in_every_column(tmp_path, reader):
    random, rows = np.random.default_rng(1), 300

    def column(kind, bits):
        if kind == TYPES["text"]:
            return Labels(random.integers(0, bits + 1, rows), ["", *map("é{}".format, range(bits))])
        if kind == TYPES["float"]:
            return random.normal(0, 2.0**bits, rows)
        numbers = random.integers(-(2**bits), 2**bits, rows)
        return numbers < 0 if kind == TYPES["bool"] else numbers

    for table, schema in SCHEMAS.items():
        expected = {name: [] for name in schema.names}
        with PartWriter(tmp_path, 0) as writer:
            for bits in range(63):
                writer.add(table, block := {f.name: column(f.type, bits) for f in schema})
                for name, c in block.items():
                    expected[name] += (c.map(str, object) if isinstance(c, Labels) else c).tolist()
        assert_same(READERS[reader](tmp_path / table), expected)


@pytest.mark.parametrize("reader", READERS)
def test_a_table_without_rows_has_its_columns(run, reader):
    found = READERS[reader](run(FLOOR, log=0).path / "wagers")
    assert found == {name: [] for name in SCHEMAS["wagers"].names}


def test_a_hold_that_does_not_exist_is_null_in_the_files_and_nan_in_pandas(run):
    def unknown(floor):
        floor.record("level", float("nan"))
        floor.record("level", 1)
        yield from ()

    results = run(FLOOR | {"processes": [unknown]}, set={"tables.roue.count": 30})
    hours, files = results.hours(), f"{results.path}/hours/*.parquet"
    idle = (hours.drop_cents == 0).sum()
    assert idle and hours.hold.isna().sum() == idle == len(results.hours(hold=float("nan")))
    high = (hours.hold > 0.5).sum()
    assert len(duckdb.read_parquet(files).filter("hold > 0.5")) == high
    assert len(pl.read_parquet(files).filter(pl.col("hold") > 0.5)) == high
    assert pq.read_table(results.path / "records")["value"].to_pylist() == [None, 1]
    assert results.records().value.isna().tolist() == [True, False]
    for reader in READERS.values():
        assert pd.Series(reader(results.path / "hours")["hold"]).isna().sum() == idle


def test_spare_cores_read_the_same_rows_in_the_same_order(folder, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_ROWS", 100)
    stored = pq.read_table(folder / "wagers", columns=["time_ms", "bet", "stake_cents"])
    blocks = reading.StoredRun(folder, spare_cores=True).read("wagers", stored.column_names, {})
    assert len(stored) > 1000
    assert list(row_tuples(blocks, "time_ms bet stake_cents")) == list(
        zip(*stored.to_pydict().values(), strict=True)
    )
