"""Plans shards, and plays one. Their size and engine change how work is done, never a result."""

import os
from collections import defaultdict
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import NamedTuple

from casino.batch.watcher import Watcher
from casino.core.errors import ScenarioError
from casino.engines import costs
from casino.engines.rows import Sink, Tick, no_tick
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


class Portion(NamedTuple):
    """The logged or the unlogged replications of one case, as one shard."""

    shard: Shard
    seconds: float
    least_shard_s: float  # below which laying out the floor would be much of the work


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def plan_job(
    scenario: Scenario, log: int, engine: str, workers: int | None
) -> tuple[list[Portion], int]:
    """Return the portions, each with its engine, and how many workers to use.

    `auto` takes the engine that finishes first. Unless told, a large job takes every core.
    """
    if engine not in ENGINES:
        raise ScenarioError(f"unknown engine {engine!r}; choose from {', '.join(ENGINES)}")
    if engine == "fast" and (reason := why_not_compiled(scenario)):
        raise ScenarioError(f"{reason}; leave out {mention('engine', 'fast')}")
    portions: list[Portion] = []
    options = defaultdict[costs.Costs, list[tuple[Portion, Portion]]](list)
    for case in scenario.cases:
        logged = Shard(case.number, 0, log, "events", logged=True)
        unlogged = Shard(case.number, log, scenario.replications - log, "events", logged=False)
        for shard in (each for each in (logged, unlogged) if each.size):
            slow = _portion(case, shard, costs.SIMPY_FLOOR)
            if case.codes or engine == "events":
                portions.append(slow)
            else:
                kernel = costs.compiled_for(case, shard.logged)
                fast = _portion(case, shard._replace(engine="fast"), kernel)
                options[kernel].append((slow, fast))
    for kernel, pairs in options.items():
        saved_s = sum(slow.seconds - fast.seconds for slow, fast in pairs)
        saved_s /= min(workers or core_count(), sum(slow.shard.size for slow, _ in pairs))
        is_fast = engine == "fast" or costs.is_worth_compiling(kernel, scenario.cases, saved_s)
        portions += (fast if is_fast else slow for slow, fast in pairs)
    portions.sort()
    is_small = sum(portion.seconds for portion in portions) < WORTH_WORKERS_S
    return portions, workers or (1 if is_small else core_count())


def why_not_compiled(scenario: Scenario) -> str:
    """Return why some case cannot be compiled, or an empty string if all can."""
    if not (names := names_of([code for case in scenario.cases for code in case.codes])):
        return ""
    return f"your own code ({names}) cannot be compiled, so it plays on the SimPy floor"


def _portion(case: Case, shard: Shard, prices: costs.Costs) -> Portion:
    seconds = shard.size * costs.replication_seconds(case, prices, shard.logged)
    return Portion(shard, seconds, 50 * costs.building_seconds(case) * SHARD_S)


def cut_shards(portions: list[Portion], workers: int) -> list[Shard]:
    """Cut the portions into shards of about a second, or less if a worker would have none."""
    seconds = sum(portion.seconds for portion in portions)
    shards = []
    for whole, whole_s, least_shard_s in portions:
        shard_s = max(min(max(SHARD_S, least_shard_s), seconds / workers), seconds / MOST_SHARDS)
        pieces = min(whole.size, ceil(whole_s / shard_s))
        for start, stop in pairwise(whole.size * piece // pieces for piece in range(pieces + 1)):
            shards.append(whole._replace(first=whole.first + start, size=stop - start))
    return shards


def compiling_seconds(scenario: Scenario, shards: list[Shard]) -> float:
    """Return how long these shards will first wait for the compiler."""
    fast = {(shard.case, shard.logged) for shard in shards if shard.engine == "fast"}
    kernels = {costs.compiled_for(scenario.cases[case], logged) for case, logged in fast}
    return costs.compiling_seconds(kernels, (scenario.cases[case] for case, _ in fast))


def note_compiling(scenario: Scenario, shards: list[Shard], watcher: Watcher) -> None:
    if seconds := compiling_seconds(scenario, shards):
        watcher.note(
            f"compiling the fast engine, which takes about {seconds:.0f} s, only this once"
        )


def play_shard(
    case: Case, number: int, shard: Shard, staging: Path, tick: Tick = no_tick
) -> list[Part]:
    """Play a shard into its staging folder, and return the parts that were written."""
    with PartWriter(staging, number) as writer:
        play_rows(case, shard, writer, tick)
    return writer.parts


def play_rows(case: Case, shard: Shard, sink: Sink, tick: Tick) -> None:
    """Play a shard on its engine, which is imported only now, and hand its rows to the sink."""
    if shard.engine == "events":
        from casino.engines.simpy_floor import engine as simpy_floor

        simpy_floor.play(case, shard.replications, shard.logged, sink, tick)
    elif costs.compiled_for(case, shard.logged) is costs.WINDOWS:
        from casino.engines.windows import engine as windows

        windows.play(case, shard.replications, sink, tick)
    else:
        from casino.engines.calendar import engine as calendar

        calendar.play(case, shard.replications, shard.logged, sink, tick)
