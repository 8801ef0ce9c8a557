"""Plans shards, and plays one. Their size changes how work is shared out, never a result."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import ceil
from pathlib import Path

from casino.core.errors import ScenarioError
from casino.engines.fast.fitness import why_unfit
from casino.scenario.arrivals import expected_arrivals
from casino.scenario.model import Case, Scenario
from casino.store.manifest import Part, Shard
from casino.store.parts import PartWriter

ENGINES = ("auto", "events", "fast")
# Rough costs in seconds, which only guide the size of shards and the number of workers.
WAGER_S = {"events": 2e-6, "fast": 3e-9}
VISIT_S = {"events": 2e-4, "fast": 2e-6}
TYPICAL_ROUNDS = 1000  # of a visit with no limit on rounds or time
SHARD_S = 1.0
MOST_SHARDS = 5_000
Tick = Callable[[int], None]


def replication_seconds(case: Case, engine: str) -> float:
    seconds = VISIT_S[engine] * len(case.tables)
    for group in case.groups:
        pit = group.choices[0].pit
        time_ms = min(group.traits.stay.typical, pit.shifts[-1].closes_ms)
        rounds = min(group.rounds, time_ms // pit.pace_ms(1))
        visits = group.count + expected_arrivals(group.arrivals, case.duration_ms)
        rounds = rounds if rounds <= 10**12 else TYPICAL_ROUNDS
        seconds += visits * (VISIT_S[engine] + rounds * WAGER_S[engine])
    return max(seconds, VISIT_S[engine])


def shard_seconds(scenario: Scenario, shard: Shard) -> float:
    return shard.size * replication_seconds(scenario.cases[shard.case], shard.engine)


def plan_shards(
    scenario: Scenario, log: int, engine: str, workers: int
) -> tuple[list[Shard], list[str]]:
    """The shards, and notes on why the fast engine is not used."""
    if engine not in ENGINES:
        raise ScenarioError(f"unknown engine {engine!r}; choose from {', '.join(ENGINES)}")
    stretches, notes = [], []
    for case in scenario.cases:
        unfit = why_unfit(case)
        if unfit and engine == "fast":
            raise ScenarioError(
                f"the fast engine cannot play this scenario: {unfit}. Use --engine auto"
            )
        if unfit and engine == "auto" and log < scenario.replications:
            notes.append(f"using the events engine, not the fast one, because {unfit}")
        rest = "events" if unfit or engine == "events" else "fast"
        stretches += [
            Shard(case.number, 0, log, "events", True),
            Shard(case.number, log, scenario.replications - log, rest, False),
        ]
    seconds = sum(shard_seconds(scenario, stretch) for stretch in stretches)
    shard_s = max(min(SHARD_S, seconds / workers), seconds / MOST_SHARDS)
    cuts = (_cut(stretch, shard_seconds(scenario, stretch) / shard_s) for stretch in stretches)
    return [shard for cut in cuts for shard in cut], list(dict.fromkeys(notes))


def _cut(stretch: Shard, wanted: float) -> Iterator[Shard]:
    pieces = min(stretch.size, ceil(wanted))
    for piece in range(pieces):
        start, stop = (stretch.size * at // pieces for at in (piece, piece + 1))
        yield stretch._replace(first=stretch.first + start, size=stop - start)


def play_shard(
    case: Case, number: int, shard: Shard, staging: Path, tick: Tick = lambda done: None
) -> list[Part]:
    with PartWriter(staging, number) as writer:
        if shard.engine == "fast":
            from casino.engines.fast import engine

            engine.play(case, shard.replications, writer, tick)
        else:
            from casino.engines.floor import floor

            floor.play(case, shard.replications, shard.logged, writer, tick)
    return writer.parts
