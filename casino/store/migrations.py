"""Brings a run of an older format up to date, in memory, as it is opened.

`migrated` is the step for the manifest, and `with_new_columns` the step for the rows. Stored
figures stay as they are. A new column is derived truly, or else holds NaN. Nothing else knows what
an older format lacked, or by which rules and defaults it was played.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from casino.core.errors import ScenarioError
from casino.core.names import fold
from casino.games.family import BY_EDGE
from casino.games.lasting.game import LastingBet
from casino.scenario.loading import restore, stored_form
from casino.scenario.model import Case, Pit, Scenario
from casino.store.manifest import FILE_NAME, Manifest, Part, file_hash
from casino.store.old_spellings import respelt
from casino.store.parts import parquet_writer
from casino.store.tables import FORMAT_VERSION, SCHEMAS, Block, block_rows, schemas_of

Cents = NDArray[np.float64]
# Why a stored column no longer follows the rule.
METERS_WERE_PROFIT = (
    "This run's format counted the money on a jackpot's meter as the house's own, so its stored "
    "profit and tax are not those of today's rules."
)
BANKROLL_WENT_BY_WIN = (
    "This run's format did not count meters or rebates against the house's bankroll, so it "
    "understates the reserve and how often the house goes broke."
)
CORRECTED_RULES = METERS_WERE_PROFIT, BANKROLL_WENT_BY_WIN
# Why a column cannot be checked, though no rule has changed.
DERIVED = "This run's format did not store it, so it is derived from the stored figures."
NOT_STORED = "This run's format did not store it, and it cannot always be derived."


def migrated(stored: Manifest, folder: Path) -> tuple[Manifest, Scenario]:
    """The manifest of an older run as this release would write it, and the run's scenario."""
    written = stored.stored_scenario
    with_defaults = {
        **written,
        "scenario": _with_equal_weights(written["scenario"]) | {"warm_up": "0s"},
        "cases": [
            case | {"differs": _with_equal_weights(case["differs"])} for case in written["cases"]
        ],
    }
    scenario = _restored(with_defaults, folder)
    corrected = _corrected(scenario, stored.format_version)
    return replace(stored, stored_scenario=stored_form(scenario), corrected=corrected), scenario


def _restored(written: Mapping[str, Any], folder: Path) -> Scenario:
    """It is respelt only if it must be, so that its file still matches it for `--resume`."""
    try:
        return restore(written, str(folder / FILE_NAME))
    except ScenarioError:
        return restore(respelt(written), str(folder / FILE_NAME))


def _with_equal_weights(case: Mapping[str, Any]) -> dict[str, Any]:
    """Each pit of a list under `table` used to be as likely as the others, whatever its seats."""

    def weighted(key: str, value: Any) -> Any:
        if fold(key) != "table" or not isinstance(value, list):
            return value
        names = list(map(fold, value))
        return {name: str(names.count(name)) for name in names}

    if not case.get("players"):
        return dict(case)
    groups = {
        name: {key: weighted(key, value) for key, value in group.items()}
        for name, group in case["players"].items()
    }
    return {**case, "players": groups}


def _corrected(scenario: Scenario, version: int) -> dict[str, str]:
    corrected = dict.fromkeys(["expected_cents", "expected_rebate_cents"], DERIVED)
    if version == 1:
        corrected |= dict.fromkeys(["found_closed", "players.theo_cents"], NOT_STORED)
    has_jackpots = any(case.jackpots for case in scenario.cases)
    if has_jackpots:
        corrected["meter_cents"] = NOT_STORED
        corrected |= dict.fromkeys(["profit_cents", "tax_cents"], METERS_WERE_PROFIT)
    if has_jackpots or any(group.loss_rebate for case in scenario.cases for group in case.groups):
        corrected |= dict.fromkeys(["lowest_cents", "house_broke"], BANKROLL_WENT_BY_WIN)
    return corrected


def old_rules(corrected: Mapping[str, str]) -> list[str]:
    """A sentence for each rule that a run's stored figures follow, and today's do not."""
    return [reason for reason in CORRECTED_RULES if reason in corrected.values()]


def refuse_old_rules(manifest: Manifest, folder: Path, verb: str) -> None:
    """No old rule is kept, so a run that followed one cannot be played again."""
    if reasons := old_rules(manifest.corrected):
        raise ScenarioError(
            f"cannot {verb} {folder}: casino-sim {manifest.version} played it by rules that have "
            f"since been corrected. {' '.join(reasons)} Run it afresh, into another folder: "
            f"{manifest.command}"
        )


def as_first_played(scenario: Scenario, stored: Manifest, folder: Path) -> Scenario:
    """The scenario with which to resume a run: the one given, with the defaults of the run's day.

    A scenario that is not the run's own comes back as it is, and the folder then refuses it.
    """
    if stored.format_version == FORMAT_VERSION:
        return scenario
    manifest, then = migrated(stored, folder)
    refuse_old_rules(manifest, folder, "resume")
    as_read_today = _restored(stored.stored_scenario, folder)
    if stored_form(scenario) != stored_form(as_read_today):
        return scenario
    cases = tuple(map(_with_code_of, scenario.cases, then.cases))
    return replace(scenario, cases=cases)


def _with_code_of(loaded: Case, stored: Case) -> Case:
    """A stored case knows its user's functions only by name."""
    pairs = zip(stored.groups, loaded.groups, strict=True)
    groups = tuple(replace(group, behaviour=same.behaviour) for group, same in pairs)
    return replace(stored, groups=groups, processes=loaded.processes)


def migrated_schema(table: str, manifest: Manifest) -> pa.Schema:
    """Today's columns, as far as their types can say that a value is not known."""
    fields = []
    for field in SCHEMAS[table]:
        if manifest.corrected.get(field.name) != NOT_STORED:
            fields.append(field)
        elif field.name == "meter_cents":
            fields.append(field.with_type(pa.float64()))
    return pa.schema(fields)


def source_columns(table: str, version: int) -> list[str]:
    """The stored columns from which a table's new ones are derived."""
    return ["stake_cents"] if table == "wagers" else schemas_of(version)[table].names


def with_new_columns(
    table: str, block: Block, manifest: Manifest, case: Case, hours: Iterable[Block]
) -> Block:
    """The block has the table's `source_columns`. Only `runs` reads its shard's migrated hours."""
    if manifest.format_version == 1:
        block = block | _format_2_columns(table, block, case)
    if table == "wagers":
        return block
    if table == "players":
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
    """In format 1 a visit was one sitting, a round one plain bet, and nothing was given back."""
    if table == "wagers":
        return {"initial_cents": block["stake_cents"]}
    nothing = np.zeros(block_rows(block), np.int64)
    columns = {"jackpot_cents": nothing, "comps_cents": nothing, "rebate_cents": nothing}
    if table == "players":
        edges = _by_pit(block, case, lambda pit: _terms(case, pit).edge)
        columns["sittings"] = block["table"].map(bool)
        columns["wagers"] = block["rounds"]
        columns["theo_cents"] = block["handle_cents"] * edges
    return columns


class _Terms(NamedTuple):
    """What the stored figures of a pit can say of its mean win."""

    theo_is_mean: bool
    edge: float  # on the handle. NaN unless it is the same for each wager, and nothing is rounded
    contribution: float  # to a jackpot's meter
    seed_a_wager: float  # the jackpot's seed times its chance. NaN if that depends on the bet


def _terms(case: Case, pit: Pit) -> _Terms:
    game, jackpot = pit.game, pit.jackpot
    bets = case.bets_at(pit)
    # These can be taken down at a stage at which they are worth more than when they were put down.
    may_be_given_up = any(
        isinstance(bet, LastingBet) and len(bet.stages) > 1 and not bet.terms.is_contract
        for bet in bets
    )
    has_known_edges = all(case.luck_removal(game.name, bet.name) == BY_EDGE for bet in bets)
    theo_is_mean = has_known_edges and not may_be_given_up
    is_rounded = any(any(case.breakage[game.name, bet.name]) for bet in bets)
    edge = _only(float(bet.edge) for bet in bets) if theo_is_mean and not is_rounded else np.nan
    if not jackpot:
        return _Terms(theo_is_mean, edge, 0.0, 0.0)
    seed_a_wager = _only(float(jackpot.seed * jackpot.chance_on(game, bet)) for bet in bets)
    # The stored theoretical win took off each wager's chance of the meter as it then stood.
    return _Terms(False, edge, float(jackpot.contribution), seed_a_wager)


def _only(values: Iterable[float]) -> float:
    """The value that all of them have, or NaN. A pit at which nobody bets has 0."""
    distinct = set(values) or {0.0}
    return distinct.pop() if len(distinct) == 1 else np.nan


def _by_pit(block: Block, case: Case, value: Callable[[Pit], float]) -> Cents:
    """A value for the pit of each row's table, and 0 for a guest who never sat down."""
    values = {pit.name: value(pit) for pit in case.pits}
    return np.asarray(
        block["table"].map(lambda table: values[case.tables[table].name] if table else 0, float)
    )


def _unknown_with_jackpot(pit: Pit) -> float:
    return np.nan if pit.jackpot else 0.0


def _expected_of_rows(block: Block, case: Case, win: Cents, jackpots_paid: Cents) -> Cents:
    """The theoretical win where that is the true mean, and otherwise the best that is unbiased."""
    terms = {pit.name: _terms(case, pit) for pit in case.pits}
    theo_is_mean = _by_pit(block, case, lambda pit: terms[pit.name].theo_is_mean) > 0
    edge = _by_pit(block, case, lambda pit: terms[pit.name].edge)
    contribution = _by_pit(block, case, lambda pit: terms[pit.name].contribution)
    seed_a_wager = _by_pit(block, case, lambda pit: terms[pit.name].seed_a_wager)
    handle, theo = block["handle_cents"], block["theo_cents"]
    before_jackpots = np.where(np.isnan(edge), win + jackpots_paid, handle * edge)
    owed = handle * contribution + block["wagers"] * seed_a_wager
    return np.where(theo_is_mean & ~np.isnan(theo), theo, before_jackpots - owed)


def _expected_of_visits(block: Block, case: Case) -> Cents:
    """A visit's row names only its last table, so guests who move are judged by all their pits."""
    loss = (block["start_cents"] - block["end_cents"]).astype(np.float64)
    # Nor does the row say what a jackpot paid.
    jackpots_paid = _by_pit(block, case, _unknown_with_jackpot)
    expected = _expected_of_rows(block, case, loss, jackpots_paid)
    for group in (group for group in case.groups if group.moves):
        rows, pits = block["group"].map(group.name.__eq__, bool), [c.pit for c in group.choices]
        if any(pit.jackpot for pit in pits):
            expected[rows] = np.nan
        elif all(_terms(case, pit).theo_is_mean for pit in pits):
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
    """Rewrite a part that is yet to be published, to match those of the older run that it joins."""
    file, draft = staging / part.path, staging / "draft"
    schema = schemas_of(version)[part.table]
    with pq.ParquetFile(file) as whole, draft.open("wb") as out:
        with parquet_writer(out, schema, schema) as writer:
            for batch in whole.iter_batches(columns=schema.names):
                columns = [c.fill_null(np.nan) if c.null_count else c for c in batch.columns]
                writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=schema))
        out.flush()
        os.fsync(out.fileno())
    draft.replace(file)
    return part._replace(bytes=file.stat().st_size, sha256=file_hash(file))
