"""The audit of a whole run: its files, and then its replications."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from casino.analysis.estimates import Moments
from casino.analysis.luck import Luck
from casino.analysis.means import means_of
from casino.analysis.trust import Measure
from casino.auditing.replications import CaseAudit, Coverage
from casino.auditing.rows import ShardFiles
from casino.core.errors import RunError
from casino.core.long_work import Advance, long_work
from casino.scenario.model import Case
from casino.store.derived import swept_values
from casino.store.manifest import Part
from casino.store.reading import IncompleteRun, StoredRun
from casino.store.tables import SCHEMAS

UNLIKELY_Z = 4


@dataclass
class Audit:
    fault: str | None = None
    parts: int = 0
    has_jackpots: bool = False
    swept: dict[str, list[Any]] = field(default_factory=dict)  # each path's value in each case
    skipped: Mapping[str, str] = field(default_factory=dict)  # of an older run: why, by column
    untested: set[str] = field(default_factory=set)  # its games that can have no z-score
    coverage: Coverage = field(default_factory=Coverage)
    luck: dict[int, dict[str, Luck]] = field(default_factory=dict)  # by case and game
    # By case: each replication's win, less its meters' growth and its expected win.
    gaps: dict[int, Moments] = field(default_factory=dict)
    # The cases whose gaps have a large z-score, which the scenario's rare outcomes can explain.
    heavy_tailed: set[int] = field(default_factory=set)

    @property
    def wagers(self) -> int:
        return self.coverage.wagers


def audit(path: Path) -> Audit:
    """Check a run, and return what was found. A fault is reported, and not raised."""
    found = Audit()
    try:
        run = StoredRun(path)
        run.check_files(sizes=False)
        with long_work("files checked", len(run.manifest.parts)) as advance:
            for part in run.manifest.parts:
                _check_part(run, part)
                advance(1)
        found.has_jackpots = any(case.jackpots for case in run.scenario.cases)
        found.swept = swept_values(run.scenario)
        found.parts, found.skipped = len(run.manifest.parts), run.corrected
        rows = sum(part.rows for part in run.manifest.parts if part.table != "records")
        with long_work("rows audited", rows) as advance:
            for case, shards in _shards_by_case(run, advance).items():
                auditor = CaseAudit(run.scenario.cases[case], found.coverage)
                while shards:  # let go of each, since it holds the last rows that it read
                    auditor.check(shards.pop(0))
                _add_luck(found, run, run.scenario.cases[case], auditor)
    except (RunError, IncompleteRun) as error:
        found.fault = str(error)
    except pa.ArrowException as error:
        found.fault = f"a part of {path} cannot be read: {error}"
    return found


def _add_luck(found: Audit, run: StoredRun, case: Case, auditor: CaseAudit) -> None:
    """Keep a case's luck. A skipped expected win can test it only if it is the theoretical."""
    tested = set(case.games)
    if "expected_cents" in found.skipped:
        tested = auditor.bounds.theo_is_expected()
    games = auditor.luck.finish().items()
    found.luck[case.number] = {name: luck for name, luck in games if luck.wagers and name in tested}
    found.untested |= set(case.games) - tested
    if tested != set(case.games):
        return
    found.gaps[case.number] = auditor.gaps
    if abs(auditor.gaps.z) > UNLIKELY_Z:  # only then is it worth the time of judging
        judgement = means_of(run, case.number).trust.of(Measure.WIN)
        if not judgement.holds or judgement.allowance or judgement.stretch > 1:
            found.heavy_tailed.add(case.number)


def _check_part(run: StoredRun, part: Part) -> None:
    about = pq.read_metadata(file := run.verified(part))
    if about.num_rows != part.rows:
        raise RunError(f"{file} has {about.num_rows:,} rows, but the manifest says {part.rows:,}")
    found, due = set(pq.read_schema(file).names), set(run.stored_schema(part.table).names)
    if missing := due - found:
        raise RunError(f"{file} lacks the column {min(missing)}")
    if later := found.intersection(SCHEMAS[part.table].names) - due:
        raise RunError(f"{file} has the column {min(later)}, which this run's format lacks")


def _shards_by_case(run: StoredRun, advance: Advance) -> dict[int, list[ShardFiles]]:
    parts: dict[int, list[Part]] = defaultdict(list)
    for part in run.manifest.parts:
        parts[part.shard].append(part)
    cases: dict[int, list[ShardFiles]] = defaultdict(list)
    for number, shard in enumerate(run.shards):
        cases[shard.case].append(ShardFiles(run, shard, parts[number], advance))
    return cases
