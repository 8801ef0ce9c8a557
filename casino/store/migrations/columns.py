"""Gives an older run's tables the columns of today.

Stored figures stay as they are. A new column is derived truly, or else holds NaN.
"""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from casino.floor.rows import NO_PLAYER
from casino.games.family import BY_EDGE
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit
from casino.store.manifest import Manifest, Part, file_hash, sync
from casino.store.migrations.manifest import NOT_STORED
from casino.store.parts import parquet_writer
from casino.store.tables import FORMAT_VERSION, SCHEMAS, Block, block_rows

Cents = NDArray[np.float64]
# By format: the tables that it added, and the columns that it added to the others.
ADDED = {
    2: "rounds/ layouts/ records/ initial_cents found_closed jackpot_cents comps_cents "
    "rebate_cents players.sittings players.wagers players.theo_cents",
    3: "expected_cents expected_rebate_cents meter_cents break_ms person_id records.player",
}


@cache
def schemas_of(version: int) -> dict[str, pa.Schema]:
    """Return the columns of each table that a run of this format has on disk."""
    lacking = {name for later in ADDED if later > version for name in ADDED[later].split()}
    return {
        table: pa.schema(
            field.with_nullable(field.nullable and version >= 3)  # before that, NaN stood for null
            for field in schema
            if not {field.name, f"{table}.{field.name}"} & lacking
        )
        for table, schema in SCHEMAS.items()
        if f"{table}/" not in lacking
    }


def migrated_schema(table: str, manifest: Manifest) -> pa.Schema:
    """Return today's columns, except any whose type cannot say that a value is not known."""
    fields = []
    for field in SCHEMAS[table]:
        if manifest.corrected.get(field.name) != NOT_STORED:
            fields.append(field)
        elif field.name == "meter_cents":
            fields.append(field.with_type(pa.float64()))
    return pa.schema(fields)


def source_columns(table: str, version: int) -> list[str]:
    """Return the stored columns from which a table's new ones are derived."""
    return ["stake_cents"] if table == "wagers" else schemas_of(version)[table].names


def with_new_columns(
    table: str, block: Block, manifest: Manifest, case: Case, hours: Iterable[Block]
) -> Block:
    """Return a block of the table's `source_columns` with the columns that its format lacked.

    `hours` are the migrated hours of the block's shard, which only `runs` reads.
    """
    if manifest.format_version == 1:
        block = block | _format_2_columns(table, block, case)
    if table == "wagers":
        return block
    if table == "records":  # which only processes could write
        return block | {"player": np.full(block_rows(block), NO_PLAYER)}
    if table == "players":
        block = block | {
            "break_ms": np.zeros(block_rows(block), np.int64),
            "person_id": -1 - block["player"],
        }
        expected = _expected_of_visits(block, case)
    elif table == "hours":
        expected = _expected_of_rows(block, case, block["win_cents"], block["jackpot_cents"])
    else:
        expected = _expected_of_replications(block["replication"], hours)
    meters: NDArray[Any] = np.zeros(block_rows(block), np.int64)
    if "meter_cents" in manifest.corrected:
        # An hour's row does not say how often a jackpot was hit, so only the other pits are known.
        if table == "hours":
            meters = _by_pit(block, case, _unknown_with_jackpot)
        else:
            meters = np.full(block_rows(block), np.nan if case.jackpots else 0.0)
    return block | {
        "expected_cents": expected,
        "expected_rebate_cents": block["rebate_cents"].astype(np.float64),
        "meter_cents": meters,
    }


def _format_2_columns(table: str, block: Block, case: Case) -> Block:
    """Return the columns that format 1 lacked.

    In that format a visit was one sitting, a round was one plain bet, and nothing was given back.
    """
    if table == "wagers":
        return {"initial_cents": block["stake_cents"]}
    nothing = np.zeros(block_rows(block), np.int64)
    columns = {"jackpot_cents": nothing, "comps_cents": nothing, "rebate_cents": nothing}
    if table == "players":
        edges = _by_pit(block, case, lambda pit: _means_at(case, pit).edge)
        columns["sittings"] = block["table"].map(bool)
        columns["wagers"] = block["rounds"]
        columns["theo_cents"] = block["handle_cents"] * edges
    return columns


class _PitMeans(NamedTuple):
    """What the stored figures of a pit can say of its mean win."""

    theo_is_mean: bool
    edge: float  # on the handle. NaN unless it is the same for each wager, and nothing is rounded
    contribution: float  # to a jackpot's meter
    seed_a_wager: float  # the jackpot's seed times its chance. NaN if that depends on the bet


def _means_at(case: Case, pit: Pit) -> _PitMeans:
    game, jackpot = pit.game, pit.jackpot
    bets = case.bets_at(pit)
    # These can be taken down at a stage at which they are worth more than when they were put down.
    may_be_given_up = any(len(bet.gains) > 1 and not bet.terms.is_contract for bet in bets)
    has_known_edges = all(case.luck_removal(game.name, bet.name) == BY_EDGE for bet in bets)
    theo_is_mean = has_known_edges and not may_be_given_up
    is_rounded = any(any(case.breakage[game.name, bet.name]) for bet in bets)
    edge = _only(float(bet.edge) for bet in bets) if theo_is_mean and not is_rounded else np.nan
    if not jackpot:
        return _PitMeans(theo_is_mean, edge, 0.0, 0.0)
    seed_a_wager = _only(float(jackpot.seed * jackpot.chance_on(game, bet)) for bet in bets)
    # The stored theoretical win took off each wager's chance of the meter as it then stood.
    return _PitMeans(False, edge, float(jackpot.contribution), seed_a_wager)


def _only(values: Iterable[float]) -> float:
    """Return the value that all of them have, NaN if they differ, or 0 if there are none."""
    distinct = set(values) or {0.0}
    return distinct.pop() if len(distinct) == 1 else np.nan


def _by_pit(block: Block, case: Case, value: Callable[[Pit], float]) -> Cents:
    """Return the value for the pit of each row's table, and 0 for a guest who never sat down."""
    values = {pit.name: value(pit) for pit in case.pits}
    return np.asarray(
        block["table"].map(lambda table: values[case.tables[table].name] if table else 0, float)
    )


def _unknown_with_jackpot(pit: Pit) -> float:
    return np.nan if pit.jackpot else 0.0


def _expected_of_rows(block: Block, case: Case, win: Cents, jackpots_paid: Cents) -> Cents:
    """Return the theoretical win where it is the true mean, and elsewhere an unbiased estimate."""
    means = {pit.name: _means_at(case, pit) for pit in case.pits}
    theo_is_mean = _by_pit(block, case, lambda pit: means[pit.name].theo_is_mean) > 0
    edge = _by_pit(block, case, lambda pit: means[pit.name].edge)
    contribution = _by_pit(block, case, lambda pit: means[pit.name].contribution)
    seed_a_wager = _by_pit(block, case, lambda pit: means[pit.name].seed_a_wager)
    handle, theo = block["handle_cents"], block["theo_cents"]
    before_jackpots = np.where(np.isnan(edge), win + jackpots_paid, handle * edge)
    owed = handle * contribution + block["wagers"] * seed_a_wager
    return np.where(theo_is_mean & ~np.isnan(theo), theo, before_jackpots - owed)


def _expected_of_visits(block: Block, case: Case) -> Cents:
    """Return the expected win from each visit.

    A visit's row names only its last table, so guests who move are judged by all their pits.
    """
    loss = (block["start_cents"] - block["end_cents"]).astype(np.float64)
    # Nor does the row say what a jackpot paid.
    jackpots_paid = _by_pit(block, case, _unknown_with_jackpot)
    expected = _expected_of_rows(block, case, loss, jackpots_paid)
    for group in case.groups:
        if not group.moves:
            continue
        rows = block["group"].map(group.name.__eq__, bool)
        pits = [choice.pit for choice in group.choices]
        if any(pit.jackpot for pit in pits):
            expected[rows] = np.nan
        elif all(_means_at(case, pit).theo_is_mean for pit in pits):
            expected[rows] = block["theo_cents"][rows]
        else:
            expected[rows] = loss[rows]
    return expected


def _expected_of_replications(replications: NDArray[np.int64], hours: Iterable[Block]) -> Cents:
    first = replications.min()
    totals = np.zeros(replications.max() + 1 - first)
    for block in hours:
        at = block["replication"] - first
        is_wanted = (at >= 0) & (at < len(totals))
        np.add.at(totals, at[is_wanted], block["expected_cents"][is_wanted])
    return np.asarray(totals[replications - first])


def in_format(version: int, staging: Path, part: Part) -> Part:
    """Rewrite a part that is yet to be published, to match those of the run that it joins."""
    if version == FORMAT_VERSION:
        return part
    file, draft = staging / part.path, staging / "draft"
    schema = schemas_of(version)[part.table]
    with pq.ParquetFile(file) as whole, parquet_writer(draft, schema, schema) as writer:
        for batch in whole.iter_batches(columns=schema.names):
            columns = [c.fill_null(np.nan) if c.null_count else c for c in batch.columns]
            writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))
    sync(draft, staging)
    draft.replace(file)
    return part._replace(bytes=file.stat().st_size, sha256=file_hash(file))
