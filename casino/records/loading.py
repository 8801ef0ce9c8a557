"""Reads a records file and its exports into cleaned records by pit."""

import re
from datetime import date
from math import ceil
from pathlib import Path

import pandas as pd

from casino.core.errors import Problem, ScenarioError, Where, quote
from casino.core.long_work import long_work
from casino.reading.notes import collecting_warnings
from casino.reading.tree import option
from casino.records.banks import LIST_TITLES, banks_as_listed, group_into_banks, read_bank_list
from casino.records.counts import counts_by_pit, read_counts
from casino.records.flaws import listed
from casino.records.meters import clean_meters, machines_of, meters_by_pit, read_meters
from casino.records.model import ExportSummary, PitMeters, RecordedPit, Records
from casino.records.ratings import ratings_by_pit, read_ratings
from casino.records.records_file import RecordsFile, RecordsSource, read_records_file
from casino.records.rows import ExportRows
from casino.records.stated import TimeRange
from casino.records.times import parse_day, whole_days
from casino.wording.amounts import counted, number
from casino.wording.keywords import option_name

READERS = {"ratings": read_ratings, "meters": read_meters, "counts": read_counts}


def load_records(
    source: RecordsSource,
    first_day: str | date | None = None,
    last_day: str | date | None = None,
    *,
    least_days: int = 1,
    bank_list: Path | None = None,
    allow_python: bool = False,
) -> Records:
    """Return the records of the days from `first_day` to `last_day`, both included.

    `source` is a records file or its dict. The days are the options `from` and `until`. An export
    or a pit that covers fewer than `least_days` is refused. `bank_list` is a file written from
    `banks.bank_list`, which keeps each machine in the bank that it had in another export.
    Progress is shown through `long_work`, and any bad input raises ScenarioError.
    """
    first = option("from_", str(first_day), parse_day) if first_day else None
    last = option("until", str(last_day), parse_day) if last_day else None
    if first and last and last < first:
        raise ScenarioError(f"{last} is before the first day, {first}", Where(option_name("until")))
    with collecting_warnings() as warnings:
        stated = read_records_file(source, allow_python)
    read = {export.kind: READERS[export.kind](export) for export in stated.exports}
    _check_claims(stated, read)
    if "meters" in read and not read["meters"].has_dates and (first or last or len(read) > 1):
        raise read["meters"].export.node.error(
            "these totals have no dates to set beside others; name a column 'time', or "
            + read["meters"].export.to_write("from: 2025-05-01")
        )

    def chosen(rows: ExportRows) -> TimeRange:
        return whole_days(first, last, rows.export.day_starts_s or 0)

    ratings, meters, counts = {}, dict[str, PitMeters](), {}
    banks = pd.DataFrame(columns=LIST_TITLES).set_index("machine")
    with long_work("exports cleaned", len(read)) as advance:
        for kind, rows in read.items():
            if kind == "ratings":
                ratings = ratings_by_pit(rows, stated, chosen(rows))
            elif kind == "meters":
                meters, banks = _meters_and_banks(rows, stated, chosen(rows), bank_list)
            else:
                counts = counts_by_pit(rows, stated, chosen(rows))
            advance(1)
    own = {pit.name: pit for pit in stated.pits}
    pits = {
        name: RecordedPit(
            name,
            own[name].keys if name in own else {},
            own[name].pit if name in own else None,
            ratings.get(name),
            meters.get(name),
            counts.get(name),
        )
        for name in [*own, *sorted(meters.keys() - own.keys(), key=_in_counting_order)]
    }
    exports = {kind: rows.summary() for kind, rows in read.items()}
    _check_days(exports, pits, stated, least_days)
    return Records(
        pits, exports, banks, stated.games, stated.game_files, stated.jackpots, tuple(warnings)
    )


def _in_counting_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _check_claims(stated: RecordsFile, read: dict[str, ExportRows]) -> None:
    """Refuse a pit that claims nothing, or that claims tables and has no game."""
    names = {kind: rows.names + rows.bank_names for kind, rows in read.items()}
    every = listed(list(dict.fromkeys(name for each in names.values() for name in each)), 20)
    if not stated.pits and "meters" not in read:
        raise ScenarioError(
            "'pits' is missing. Give each its tables and its game, as in 'pits: {blackjack: "
            f"{{tables: BJ-*, game: blackjack}}}}'. The tables are {every}",
            stated.where,
        )
    problems = []
    for pit in stated.pits:
        kinds = {kind for kind in names if any(map(pit.claims, names[kind]))}
        if not kinds:
            cause = f"the pit {quote(pit.name)} claims nothing; the records have {every}"
            problems.append(Problem(pit.where, cause))
        elif not pit.pit and kinds != {"meters"}:
            problems.append(Problem(pit.where, f"the pit {quote(pit.name)} needs a 'game'"))
    if problems:
        raise ScenarioError(problems)


def _meters_and_banks(
    rows: ExportRows, stated: RecordsFile, chosen: TimeRange, bank_list: Path | None
) -> tuple[dict[str, PitMeters], pd.DataFrame]:
    edges = clean_meters(rows)
    machines = machines_of(rows)
    # A pit claims a machine by its own name, or else by its bank's.
    by_bank = dict(zip(rows.bank_names, stated.claimants(rows.bank_names), strict=True))
    claimants = zip(stated.claimants(machines.index), map(by_bank.get, machines.bank), strict=True)
    owners = (own or banks for own, banks in claimants)
    pits = pd.Series([pit.name if pit else None for pit in owners], machines.index, dtype=object)
    loose = machines[pits.isna()]
    known = read_bank_list(bank_list) if bank_list else pd.DataFrame()
    if len(known):
        banks, new = banks_as_listed(loose, known)
        rows.count("new_machine", len(new), new)
    else:
        banks = group_into_banks(loose, [pit.name for pit in stated.pits])
    pits[banks.index] = banks
    meters = meters_by_pit(rows, edges, pits, chosen)
    return meters, loose.assign(bank=banks)[banks.isin(meters.keys())]


def _check_days(
    exports: dict[str, ExportSummary],
    pits: dict[str, RecordedPit],
    stated: RecordsFile,
    least_days: int,
) -> None:
    def refuse_few(days: float, what: str, where: Where) -> None:
        if ceil(days) < max(least_days, 1):
            raise ScenarioError(
                f"too few days: {what} cover {number(round(days, 1))}, and this needs "
                f"{counted(least_days, 'day')}. Export more days, or choose more of them",
                where,
            )

    for export in exports.values():
        dates = f" from {export.first_day} to {export.last_day}" if export.first_day else ""
        if export.rows_used:
            refuse_few(export.days, f"the {export.kind}{dates}", Where(export.file))
    for own in stated.pits:
        pit = pits[own.name]
        hours = len(pit.hourly) if pit.ratings or pit.meters or pit.counts is not None else 0
        refuse_few(hours / 24, f"the records of the pit {quote(own.name)}", own.where)
