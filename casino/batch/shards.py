"""Plans shards, and plays one. Their size and engine change how work is done, never a result."""

from __future__ import annotations

import os
from collections.abc import Iterator
from math import ceil
from pathlib import Path
from typing import NamedTuple

from casino.core.errors import ScenarioError
from casino.engines import costs
from casino.engines.rows import Tick as Tick
from casino.engines.rows import no_tick
from casino.scenario.code_copies import names_of
from casino.scenario.model import Case, Scenario
from casino.store.manifest import Part, Shard
from casino.store.parts import PartWriter
from casino.wording.keywords import mention

ENGINES = ("auto", "events", "fast")
SHARD_S = 1.0
MOST_SHARDS = 5_000
# Starting workers takes about a second, so they pay only on a job of some seconds.
WORTH_WORKERS_S = 5


class Stretch(NamedTuple):
    """The logged or the unlogged replications of one case, as one shard."""

    shard: Shard
    seconds: float
    least_shard_s: float  # below which laying out the floor would be much of the work


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def plan_job(
    scenario: Scenario, log: int, engine: str, workers: int | None
) -> tuple[list[Stretch], int]:
    """The stretches and the workers. Unless told, a large job takes all cores."""
    stretches = plan_stretches(scenario, log, engine, workers or core_count())
    is_small = sum(stretch.seconds for stretch in stretches) < WORTH_WORKERS_S
    return stretches, workers or (1 if is_small else core_count())


def plan_stretches(scenario: Scenario, log: int, engine: str, workers: int) -> list[Stretch]:
    """`auto` uses a kernel if the time that it saves these workers is more than it takes to get."""
    if engine not in ENGINES:
        raise ScenarioError(f"unknown engine {engine!r}; choose from {', '.join(ENGINES)}")
    if engine == "fast" and (reason := why_not_compiled(scenario)):
        raise ScenarioError(f"{reason}; leave out {mention('engine', 'fast')}")
    stretches: list[Stretch] = []
    options: dict[costs.Costs, list[tuple[Stretch, Stretch]]] = {}
    for case in scenario.cases:
        for first, size, logged in ((0, log, True), (log, scenario.replications - log, False)):
            if size:
                kernel = costs.compiled_for(case, logged)
                slow = _stretch(
                    case, Shard(case.number, first, size, "events", logged), costs.SIMPY_FLOOR
                )
                fast = _stretch(case, slow.shard._replace(engine="fast"), kernel)
                if case.codes:
                    stretches.append(slow)
                else:
                    options.setdefault(kernel, []).append((slow, fast))
    for kernel, pairs in options.items():
        slow_ones, fast_ones = zip(*pairs, strict=True)
        saved_s = sum(slow.seconds - fast.seconds for slow, fast in pairs)
        saved_s /= min(workers, sum(slow.shard.size for slow in slow_ones))
        is_fast = engine == "fast" or (engine == "auto" and _is_worth(kernel, scenario, saved_s))
        stretches += fast_ones if is_fast else slow_ones
    return sorted(stretches)


def why_not_compiled(scenario: Scenario) -> str:
    """Return why some case cannot be compiled, or an empty string if all can."""
    if not (names := names_of([code for case in scenario.cases for code in case.codes])):
        return ""
    return f"your own code ({names}) cannot be compiled, so it plays on the SimPy floor"


def _is_worth(kernel: costs.Costs, scenario: Scenario, saved_s: float) -> bool:
    if costs.compiling_is_off():
        return False
    spare_s = saved_s - costs.LOADING_S
    return spare_s > 0 and spare_s > costs.compiling_seconds([kernel], scenario.cases)


def _stretch(case: Case, shard: Shard, way: costs.Costs) -> Stretch:
    seconds = shard.size * costs.replication_seconds(case, way, shard.logged)
    return Stretch(shard, seconds, 20 * costs.building_seconds(case) * SHARD_S)


def cut_shards(stretches: list[Stretch], workers: int) -> list[Shard]:
    seconds = sum(stretch.seconds for stretch in stretches)
    shards: list[Shard] = []
    for stretch in stretches:
        wanted_s = min(max(SHARD_S, stretch.least_shard_s), seconds / workers)
        shards += _cut(stretch.shard, stretch.seconds / max(wanted_s, seconds / MOST_SHARDS))
    return shards


def _cut(whole: Shard, wanted: float) -> Iterator[Shard]:
    pieces = min(whole.size, ceil(wanted))
    for piece in range(pieces):
        start, stop = (whole.size * at // pieces for at in (piece, piece + 1))
        yield whole._replace(first=whole.first + start, size=stop - start)


def compiling_seconds(scenario: Scenario, shards: list[Shard]) -> float:
    """How long these shards will first wait for the compiler."""
    fast = {(shard.case, shard.logged) for shard in shards if shard.engine == "fast"}
    kernels = {costs.compiled_for(scenario.cases[case], logged) for case, logged in fast}
    return costs.compiling_seconds(kernels, (scenario.cases[case] for case, _ in fast))


def play_shard(
    case: Case, number: int, shard: Shard, staging: Path, tick: Tick = no_tick
) -> list[Part]:
    """Play a shard into its staging folder, and return the parts that were written."""
    with PartWriter(staging, number) as writer:
        if shard.engine == "events":
            from casino.engines.simpy_floor import engine as simpy_floor

            simpy_floor.play(case, shard.replications, shard.logged, writer, tick)
        elif costs.compiled_for(case, shard.logged) is costs.WINDOWS:
            from casino.engines.windows import engine as windows

            windows.play(case, shard.replications, writer, tick)
        else:
            from casino.engines.calendar import engine as calendar

            calendar.play(case, shard.replications, shard.logged, writer, tick)
    return writer.parts
