"""An estimate of what a job will take, and a warning if that is very much."""

from collections.abc import Iterator
from typing import NamedTuple

from casino.batch.shards import Portion, compiling_seconds
from casino.engines.costs import LOADING_S
from casino.reading.values import HOUR_MS
from casino.scenario.model import Case, Scenario
from casino.scenario.pit_model import Pit
from casino.scenario.workload import pit_workloads, workload
from casino.wording import roughly
from casino.wording.amounts import counted, duration
from casino.wording.keywords import mention

LONG_S = 600
LARGE_BYTES = 500_000_000
QUICKEST_REAL_PACE_MS = 1000
LONG_REPLICATION_WAGERS = 1_000_000
# Measured on the bundled scenarios. Varied stakes take more, and one steady game about half.
WAGER_BYTES, STOP_BYTES, EVENTS_BYTES = 14, 2, 40  # a wager; each reel; a visit
FOOTER_BYTES = 30_000  # of all the tables, however few their rows
STATE_FACTOR = 3  # for the cards of a hand, or the rows in `rounds` and `layouts`
VISIT_BYTES, HOUR_BYTES, RUN_BYTES = 25, 20, 40
# What reels add to a wager on any engine, so that the choice of one leaves it out.
SPIN_S, LOGGED_STOPS_S = 5e-8, 3e-6


class Forecast(NamedTuple):
    """The size of a job, with all its cases and replications."""

    wagers: float  # without those of a warm-up, which count only in the seconds
    logged_wagers: float
    log_bytes: float  # `wagers` and `events`
    total_bytes: float
    seconds: float  # of play, without the summary and the report
    workers: int


def forecast(scenario: Scenario, portions: list[Portion], workers: int) -> Forecast:
    wagers = logged_wagers = log_bytes = 0.0
    other_bytes = float(FOOTER_BYTES)
    shards = [portion.shard for portion in portions]
    for shard in shards:
        case = scenario.cases[shard.case]
        wagers += shard.size * workload(case).wagers
        other_bytes += shard.size * _unlogged_bytes(case)
        if shard.logged:
            logged_wagers += shard.size * workload(case).wagers
            log_bytes += shard.size * _log_bytes(case)
    workers = min(workers, sum(shard.size for shard in shards))
    each_s = [_replication_seconds(scenario, portion) for portion in portions]
    in_all_s = sum(one_s * shard.size for one_s, shard in zip(each_s, shards, strict=True))
    seconds = max(*each_s, in_all_s / workers)  # workers cannot share a replication
    if any(shard.engine == "fast" for shard in shards):
        seconds += LOADING_S + compiling_seconds(scenario, shards)
    return Forecast(wagers, logged_wagers, log_bytes, log_bytes + other_bytes, seconds, workers)


def _replication_seconds(scenario: Scenario, portion: Portion) -> float:
    shard, case = portion.shard, scenario.cases[portion.shard.case]
    spins = sum(each.wagers for each in pit_workloads(case) if each.pit.game.strip_sets)
    spin_s = SPIN_S * case.played_ms / case.duration_ms  # a warm-up is played, but never logged
    if shard.logged:
        spin_s += LOGGED_STOPS_S
    return portion.seconds / shard.size + spins * spin_s


def _log_bytes(case: Case) -> float:
    wagers = sum(each.wagers * _wager_bytes(each.pit) for each in pit_workloads(case))
    return wagers + workload(case).visits * EVENTS_BYTES


def _wager_bytes(pit: Pit) -> float:
    reels = len(next(iter(pit.game.strip_sets.values()), ()))
    return WAGER_BYTES * (STATE_FACTOR if pit.game.has_state else 1) + STOP_BYTES * reels


def _unlogged_bytes(case: Case) -> float:
    hours = sum(
        each.pit.most_tables * (1 + each.open_ms // HOUR_MS) for each in pit_workloads(case)
    )
    return RUN_BYTES + workload(case).visits * VISIT_BYTES + hours * HOUR_BYTES


def size_warnings(scenario: Scenario, job: Forecast, engine: str) -> list[str]:
    """Return a warning if the job is very large, which names the likeliest cause first."""
    if any(group.behaviour for case in scenario.cases for group in case.groups):
        return []  # it may end a visit at any time, so the estimate says little
    if job.seconds < LONG_S and job.total_bytes < LARGE_BYTES:
        return []
    return [
        f"this job is very large: an estimated {roughly.count(job.wagers)} wagers, "
        f"{roughly.size(job.total_bytes)} on disk and {roughly.time(job.seconds)} of play. "
        + ". ".join(_advice(scenario, job, engine))
    ]


def _advice(scenario: Scenario, job: Forecast, engine: str) -> Iterator[str]:
    case = max(scenario.cases, key=lambda case: workload(case).wagers)
    pit = max(pit_workloads(case), key=lambda each: each.wagers).pit
    most = f"In case {case.number}, most" if len(scenario.cases) > 1 else "Most"
    where = f"{most} wagers are at the table {pit.name}"
    endless = [
        group.name
        for group in case.groups
        if any(choice.pit is pit and choice.has_no_limit for choice in group.choices)
    ]
    is_long = workload(case).wagers > LONG_REPLICATION_WAGERS
    replications = scenario.replications * len(scenario.cases)
    if (pace_ms := min(pit.paces.values())) < QUICKEST_REAL_PACE_MS:
        yield f"{where}, where a round takes {pace_ms} ms: check its 'pace'"
    elif endless and pit.is_open_ended and is_long:
        yield (
            f"{where}, where only money ends a visit: give the group {endless[0]} "
            "'rounds' or 'stay', or the floor a 'duration'"
        )
    elif replications > 1:
        yield f"It has {counted(replications, 'replication')} in all: ask for fewer"
    else:
        yield f"{where}: shorten 'rounds', 'stay' or 'duration'"
    if case.warm_up_ms > case.duration_ms:
        yield (
            f"Most of the time goes on a warm-up of {duration(case.warm_up_ms)}: set a shorter "
            "'warm_up', or give the guests a 'stay'"
        )
    if job.log_bytes > job.total_bytes / 2:
        yield (
            f"With {mention('log', 0)} it keeps no row for each wager, and writes "
            f"{roughly.size(job.total_bytes - job.log_bytes)}"
        )
    if engine == "events" and not case.codes:
        yield "The fast engine gives the same rows many times sooner"
