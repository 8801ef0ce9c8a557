"""The speed and memory benchmarks. Run them on an idle machine; all together take half an hour.

Usage: python benchmarks/run.py [--repeats N] [NAME ...]
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import HERE, Bench, baseline, casino

BIG_FLOOR, VIDEO_SLOT = (HERE / "scenarios" / f"{n}.yaml" for n in ("big_floor", "video_slot"))
LOGGED, UNLOGGED, BARE = ("--log", "all"), ("--log", 0), "--no-report"
DEALER_SCRIPT = """generate 10000000
produce 10000000
condition hcp(north) + hcp(south) >= 33 or hcp(east) + hcp(west) >= 33
action average 1
"""


def engines(bench: Bench) -> None:
    textbook, *ours = bench.best(
        baseline("textbook_simpy", 300, bench.scratch / "textbook.parquet"),
        bench.run("classic", 300, *LOGGED),
        bench.run("classic", 300, *LOGGED, BARE),
        bench.run("classic", 200_000, *UNLOGGED),
        bench.run("classic", 200_000, *UNLOGGED, BARE),
        bench.run(VIDEO_SLOT, 200, *UNLOGGED),
    )
    rate = int(textbook.output) / textbook.seconds
    bench.report("Textbook SimPy, 300 classic days", rate, "wagers/s")
    names = ("Events, 300 classic days, all logged", "Fast, 200,000 classic days")
    for name, target, (full, bare) in zip(
        names, (">= 3", ">= 1000"), (ours[:2], ours[2:4]), strict=True
    ):
        bench.report(name, full.rate, "wagers/s")
        bench.report("  against the textbook", full.rate / rate, "times", target)
        bench.report("  with --no-report", bare.rate / rate, "times", target)
    bench.report("Fast, 200 million spins of a 20-line slot", ours[4].rate, "spins/s", ">= 1e7")
    bench.report("  against the textbook", ours[4].rate / rate, "times", ">= 150")


def marathon(bench: Bench) -> None:
    numpy, full, bare = bench.best(
        baseline("numpy_prime", 2_000_000_000),
        bench.run("prime_marathon", 2000, *UNLOGGED),
        bench.run("prime_marathon", 2000, *UNLOGGED, BARE),
    )
    bench.report("Fast, 2,000 prime marathons", full.rate, "wagers/s")
    bench.report("  against NumPy", numpy.seconds / full.seconds, "times", ">= 2")
    bench.report("  with --no-report", numpy.seconds / bare.seconds, "times", ">= 2")


def bridge(bench: Bench) -> None:
    if not (dealer := shutil.which("dealer") or shutil.which("dealer", path="/usr/games")):
        print("Skipped the bridge deals: install Debian's package `dealer`")
        return
    (script := bench.scratch / "slam.dl").write_text(DEALER_SCRIPT)
    theirs, ours = bench.best((dealer, script), casino("odds", "bridge", "--simulate", 10**7))
    bench.report("Ten million bridge deals", ours.seconds, "s")
    bench.report("  against dealer", theirs.seconds / ours.seconds, "times", ">= 5")


def workers(bench: Bench) -> None:
    for days in (200_000, 1_000_000):
        one, two = bench.best(
            *(bench.run("classic", days, *UNLOGGED, "--workers", n) for n in (1, 2))
        )
        target = ">= 1.7" if days == 1_000_000 else ""  # start-up and the report are not shared out
        bench.report(
            f"Two workers against one, {days:,} classic days",
            one.seconds / two.seconds,
            "times",
            target,
        )


def big_floor(bench: Bench) -> None:
    sizes = (
        "tables.slots.count=100 tables.wheels.count=5 players.slot_players.arrivals=90/h "
        "players.table_players.arrivals=25/h"
    )
    tenth = [word for setting in sizes.split() for word in ("--set", setting)]
    classic, whole, small = bench.side_by_side(
        bench.run("classic", 1200, *LOGGED, BARE),  # all three settle about as many wagers
        bench.run(BIG_FLOOR, 1, *LOGGED, BARE),
        bench.run(BIG_FLOOR, 10, *LOGGED, BARE, *tenth),
    )
    bench.report("Events, 1,000 slots and 50 tables for 24 hours", whole.rate, "wagers/s")
    bench.report("  against the classic day", whole.rate / classic.rate, "times", ">= 0.7")
    bench.report(
        "  cost a wager, against a tenth of the size", small.rate / whole.rate, "times", "<= 1.3"
    )


def memory(bench: Bench) -> None:
    def rounds(count: int) -> tuple[str, ...]:
        return "--set", f"players.student.rounds={count}", "--set", "players.student.bankroll=1e11"

    def door(hours: int) -> tuple[str, ...]:
        return "--set", f"duration={hours}h", "--set", "players.*.rounds=3"

    pairs = {
        "300 logged classic days": [bench.run("classic", n, *LOGGED) for n in (30, 300)],
        "10 million logged rounds": [
            bench.run("prime_marathon", 1, *rounds(n)) for n in (10**6, 10**7)
        ],
        "2 million fast classic days": [
            bench.run("classic", n, *UNLOGGED) for n in (200_000, 2_000_000)
        ],
        "1,000 million fast rounds": [
            bench.run("prime_marathon", 1, *UNLOGGED, *rounds(n)) for n in (10**8, 10**9)
        ],
        "276,000 short visits": [bench.run(BIG_FLOOR, 1, *UNLOGGED, *door(n)) for n in (24, 240)],
    }
    for name, commands in pairs.items():
        tenth, whole = (bench.once(*command).megabytes for command in commands)
        bench.report(f"Peak memory, {name}", whole, "MB", "<= 600")
        bench.report("  against a tenth as many", whole / tenth, "times", "<= 1.3")


def large_log(bench: Bench) -> None:
    made = bench.once(*bench.run("classic", 3000, *LOGGED, BARE, "--workers", 2))
    many = f"{made.wagers / 1e6:.0f} million wagers over 3,000 days"
    _report_and_audit(bench, many)
    long = "--set", "players.student.rounds=2e7", "--set", "players.student.bankroll=1e9"
    bench.once(*bench.run("prime_marathon", 1, BARE, *long))
    _report_and_audit(bench, "20 million wagers of one player")


def _report_and_audit(bench: Bench, name: str) -> None:
    for command in ("report", "audit"):
        measured = bench.once(*casino(command, bench.out))
        bench.report(f"{command.title()} of {name}", measured.megabytes, "MB", "<= 1000")
        bench.report("  time", measured.seconds, "s")
    bench.report("  the page", (bench.out / "report.html").stat().st_size / 1e6, "MB", "<= 5")


def start_up(bench: Bench) -> None:
    bench.report("casino --help", bench.best(casino("--help"))[0].seconds, "s", "<= 0.5")
    from casino.games.catalogue import BUILT_IN

    times = bench.best(*(casino("odds", game) for game in BUILT_IN))
    seconds, game = max(zip((each.seconds for each in times), BUILT_IN, strict=True))
    bench.report(f"Exact odds of the slowest built-in game ({game})", seconds, "s", "<= 3")
    command = bench.run("classic", 1, *UNLOGGED, BARE)
    cold = min(
        bench.once(*command, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=bench.scratch)).seconds
        for _ in range(bench.repeats)
    )
    bench.report("A first run of the fast engine, compile included", cold, "s", "<= 15")


def refusals(bench: Bench) -> None:
    small = "tables: {t: {game: prime}}\nplayers: {p: {count: 1, bankroll: 9, stake: 1}}\n"
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    files = {
        "size": "#" * 10**7,
        "nesting": "a: " + "[" * 100_000,
        "aliases": "a0: &a0 x\n" + aliases,
        "values": "a: [" + "1, " * 150_000 + "]",
        "players": small.replace("count: 1", "count: 1e9"),
        "cases": f"{small}sweep: {{players.p.stake: {list(range(999))}, players.p.rounds: [1, 2]}}",
        "numbers": small.replace("9", "1e999999999"),
    }
    found = []
    for name, text in files.items():
        (file := bench.scratch / f"{name}.yaml").write_text(text)
        found.append(bench.once(*casino("check", file), status=2))
    bench.report("The slowest refusal of a file past a limit", max(found).seconds, "s", "<= 2")
    bench.report("  peak memory", max(each.megabytes for each in found), "MB", "<= 300")


BENCHMARKS = (start_up, refusals, engines, marathon, bridge, workers, big_floor, memory, large_log)


def main() -> None:
    named = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(named))
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(named):
        parser.error(f"unknown benchmark {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.repeats)
        bench.once(*bench.run("classic", 1, *UNLOGGED))  # warms the compile cache
        bench.once(*casino("odds", "bridge", "--simulate", 100_000))
        for name in arguments.names or named:
            named[name](bench)
    sys.exit(bool(bench.misses))


if __name__ == "__main__":
    main()
