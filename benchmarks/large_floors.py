"""The benchmarks of large floors: against the release, over 10,000 days, and under Ctrl-C."""

import shutil
from typing import NamedTuple

from measuring import (
    FAST,
    LOGGED,
    UNLOGGED,
    VIDEO_SLOT,
    Bench,
    Measured,
    baseline,
    casino,
)
from released import COMMIT, Release


class Race(NamedTuple):
    """A job that the release runs too. Its targets are multiples of the release's speed."""

    scenario: object
    replications: int
    log: tuple[str, object]
    at_least: float
    aim: float
    is_audit: bool = False  # then the run's audit is timed, and not the run


RACES = {
    "100 of saturday": Race("saturday", 100, UNLOGGED, 4, 10),
    "25 of regional_week": Race("regional_week", 25, UNLOGGED, 3, 6),
    "300 million spins of lighthouse": Race(VIDEO_SLOT, 300, UNLOGGED, 2.5, 4),
    "200,000 classic days": Race("classic", 200_000, UNLOGGED, 1, 2),
    "3,000 classic days, all logged": Race("classic", 3000, LOGGED, 1.3, 2),
    "The audit of a logged regional_week": Race("regional_week", 1, LOGGED, 3, 10, is_audit=True),
}


def against_release(bench: Bench) -> None:
    release = Release(bench.scratch, bench.released)
    (textbook,) = bench.median(baseline("textbook_simpy", 150, bench.scratch / "textbook.parquet"))
    textbook_rate = int(textbook.output) / textbook.seconds
    bench.report("Textbook SimPy, 150 classic days", textbook_rate, "wagers/s")
    for name, race in RACES.items():
        ours, theirs, wagers = _raced(bench, release, race)
        times = theirs.seconds / ours.seconds
        bench.report(name, ours.seconds, "s")
        bench.report(f"  {COMMIT}", theirs.seconds, "s")
        bench.report(f"  against it (the aim is {race.aim})", times, "times", f">= {race.at_least}")
        bench.report("  against the textbook", wagers / ours.seconds / textbook_rate, "times")
        bench.report("  peak memory", ours.megabytes, "MB", "<= 600")
        bench.report(f"  peak memory of {COMMIT}", theirs.megabytes, "MB")


def _raced(bench: Bench, release: Release, race: Race) -> tuple[Measured, Measured, float]:
    """Return our measure, the release's, and the job's wagers."""
    their_out = bench.scratch / "released_run"

    def runs(replications: int, *options: object) -> tuple[tuple[object, ...], ...]:
        run = bench.run(race.scenario, replications, *race.log, *options)
        return (*run, "--set", "warm_up=0s"), release.of(run)  # the release has no warm-up

    ours, theirs = runs(1, *FAST)  # these warm both caches, and are the runs to audit
    played = bench.once(*ours)
    bench.once(*theirs, "--out", their_out)
    if race.is_audit:
        audits = casino("audit", bench.out), release.of(casino("audit", their_out))
        bench.once(*audits[0])  # our referees are compiled too
        mine, released = bench.median(*audits)
        return mine, released, played.wagers
    mine, released = bench.median(*runs(race.replications))
    return mine, released, mine.wagers


def saturdays(bench: Bench, days: int = 10_000) -> None:
    """The days that a 99.9% reserve needs, with their warm-up and a log. They take 7 GB of disk."""
    tenth, whole = (
        bench.once(*bench.run("saturday", n, "--workers", 2)) for n in (days // 10, days)
    )
    stored = sum(part.stat().st_size for part in bench.out.rglob("*.parquet"))
    shutil.rmtree(bench.out)
    bench.report(f"{days:,} of saturday, on two cores", whole.seconds, "s", "<= 600")
    bench.report("  on disk", stored / 1e6, "MB")
    bench.report("  peak memory", whole.megabytes, "MB", "<= 600")
    bench.report("  against a tenth as many", whole.megabytes / tenth.megabytes, "times", "<= 1.3")


def ctrl_c(bench: Bench) -> None:
    """Ctrl-C is pressed at several moments of each job's play, and the slowest answer counts."""
    endless = "--set", "players.spinner.rounds=1e10", "--set", "players.spinner.bankroll=1e10"
    jobs = {
        "saturday": bench.run("saturday", 10_000, *UNLOGGED),
        "saturday, on two workers": bench.run("saturday", 10_000, *UNLOGGED, "--workers", 2),
        "one very long sitting at lighthouse": bench.run(VIDEO_SLOT, 1, *UNLOGGED, *endless),
        "logged classic days": bench.run("classic", 100_000, *LOGGED),
    }
    for name, command in jobs.items():
        seconds = max(bench.interrupted(command, 5 + 1.3 * n) for n in range(bench.repeats))
        bench.report(f"Ctrl-C during {name}", seconds, "s", "<= 1")
