"""The speed and memory benchmarks. Run them on an idle machine; all together take some hours.

Usage: python benchmarks/run.py [--repeats N] [--released DIR] [NAME ...]
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

from game_odds import poker, python_games, slot_features, slots
from large_floors import against_release, ctrl_c, saturdays
from large_meters import large_meters
from measuring import (
    BARE,
    BEHAVIOURS,
    BIG_FLOOR,
    BONUS_SLOT,
    EVENTS,
    FAST,
    LOGGED,
    PASS_WITH_ODDS,
    SHORT_VISITS,
    SIX_SEATS,
    THREE_CARD_SEATS,
    UNLOGGED,
    VIDEO_SLOT,
    Bench,
    baseline,
    casino,
)
from records import fit_ratings
from released import COMMIT

DEALER_SCRIPT = """generate 10000000
produce 10000000
condition hcp(north) + hcp(south) >= 33 or hcp(east) + hcp(west) >= 33
action average 1
"""
STAYMAN_SCRIPT = """generate 100000000
produce 100000000
condition shape(north, any 4333 + any 4432 + any 5332) and hcp(north) >= 15 and hcp(north) <= 17
  and (spades(south) == 4 or hearts(south) == 4)
action average hcp(south)
"""


class Job(NamedTuple):
    command: tuple[object, ...]
    target: str  # as a multiple of the textbook's wagers a second
    count: float = 0  # of the unit, where that is not the run's wagers
    unit: str = "wagers"


def rates(bench: Bench) -> None:
    run, rounds = bench.run, 200_000_000
    jobs = {
        "SimPy floor, 300 classic days, all logged": Job(
            run("classic", 300, *LOGGED, *EVENTS), ">= 2.5"
        ),
        "SimPy floor, 150 classic days, each player a behaviour": Job(
            run(BEHAVIOURS, 150, *LOGGED, "--allow-python"), ">= 1"
        ),
        "Calendar, friday_night, 5,000 replications": Job(
            run("friday_night", 5000, *UNLOGGED), ">= 75"
        ),
        "Calendar, saturday, 20 replications": Job(run("saturday", 20, *UNLOGGED), ">= 120"),
        "Calendar, regional_week, 20 replications": Job(
            run("regional_week", 20, *UNLOGGED), ">= 100"
        ),
        "Calendar, 3,000 classic days, all logged": Job(run("classic", 3000, *LOGGED), ">= 30"),
        "Calendar, the pass line with full odds": Job(
            run(PASS_WITH_ODDS, 100, *UNLOGGED), ">= 50", 1e8, "rolls"
        ),
        "Calendar, six seats of blackjack": Job(run(SIX_SEATS, 100, *UNLOGGED), ">= 40"),
        "Calendar, six seats of Three Card Poker": Job(
            run(THREE_CARD_SEATS, 100, *UNLOGGED), ">= 60"
        ),
        "casino odds blackjack --simulate": Job(
            casino("odds", "blackjack", "--simulate", rounds), ">= 150", rounds, "rounds"
        ),
        "Windows, 200,000 classic days": Job(run("classic", 200_000, *UNLOGGED), ">= 1000"),
        "Windows, 200 million spins of a slot with a bonus": Job(
            run(BONUS_SLOT, 200, *UNLOGGED), ">= 150"
        ),
        "Windows, 200 million spins of a 20-line slot": Job(
            run(VIDEO_SLOT, 200, *UNLOGGED), ">= 150"
        ),
    }
    textbook, *ours = bench.median(
        baseline("textbook_simpy", 150, bench.scratch / "textbook.parquet"),
        *(job.command for job in jobs.values()),
    )
    their_rate = int(textbook.output) / textbook.seconds
    bench.report("Textbook SimPy, 150 classic days", their_rate, "wagers/s")
    for (name, job), measured in zip(jobs.items(), ours, strict=True):
        rate = (job.count or measured.wagers) / measured.seconds
        bench.report(name, rate, f"{job.unit}/s")
        bench.report("  against the textbook", rate / their_rate, "times", job.target)
        bench.report("  time", measured.seconds, "s")
        bench.report("  peak memory", measured.megabytes, "MB")
    bench.report("  spins", ours[-1].rate, "a second", ">= 1e7")


def staffing(bench: Bench) -> None:
    (found,) = bench.median(casino("staff", "regional_week", "--seed", 1, "--workers", 2))
    bench.report("casino staff regional_week, on two cores", found.seconds, "s", "<= 300")
    (found,) = bench.median(
        casino("staff", "regional_week", "--shift", "8h", "--seed", 1, "--workers", 2)
    )
    bench.report("  with --shift 8h", found.seconds, "s", "<= 180")


def solving(bench: Bench) -> None:
    question = "--vary", "players.tourists.arrivals=20%..150%", "--target", "expected_profit=5500"
    (found,) = bench.median(casino("solve", "friday_night", *question, "--seed", 1, "--workers", 2))
    bench.report("casino solve friday_night, on two cores", found.seconds, "s", "<= 60")


def solving_for_a_pay(bench: Bench) -> None:
    question = "--vary", "games.shoe.blackjack_pays=1 to 1..2 to 1", "--target", "expected_win=0"
    floor = {
        "games": {"shoe": {"kind": "blackjack"}},
        "tables": {"pit": {"game": "shoe"}},
        "players": {"guests": {"count": 3, "bankroll": 10_000, "stake": 10, "rounds": 200}},
    }
    (file := bench.scratch / "pays.yaml").write_text(json.dumps(floor))
    (found,) = bench.median(casino("solve", file, *question, "--work", "2s", "--seed", 1))
    bench.report("casino solve for blackjack_pays, with --work 2s", found.seconds, "s", "<= 20")


def exports(bench: Bench) -> None:
    sweep = "--set", "sweep={house.cashiers: [6, 8], house.tax: [10%, 20%, 30%]}"
    bench.once(*bench.run("regional_week", 30, *UNLOGGED, BARE, *sweep))
    (found,) = bench.median(casino("export", bench.out, "--to", "xlsx", "--summary-only"))
    bench.report("The summary of six cases of 30 regional weeks", found.seconds, "s", "<= 10")


def marathon(bench: Bench) -> None:
    numpy, full, bare = bench.median(
        baseline("numpy_prime", 2_000_000_000),
        bench.run("prime_marathon", 2000, *UNLOGGED),
        bench.run("prime_marathon", 2000, *UNLOGGED, BARE),
    )
    bench.report("Windows, 2,000 prime marathons", full.rate, "wagers/s")
    bench.report("  against NumPy", numpy.seconds / full.seconds, "times", ">= 2")
    bench.report("  with --no-report", numpy.seconds / bare.seconds, "times", ">= 2")


def bridge(bench: Bench) -> None:
    if not (dealer := shutil.which("dealer") or shutil.which("dealer", path="/usr/games")):
        print("Skipped the bridge deals: install Debian's package `dealer`")
        return
    (script := bench.scratch / "slam.dl").write_text(DEALER_SCRIPT)
    theirs, ours = bench.median((dealer, script), casino("odds", "bridge", "--simulate", 10**7))
    bench.report("Ten million bridge deals", ours.seconds, "s")
    bench.report("  against dealer", theirs.seconds / ours.seconds, "times", ">= 5")
    script.write_text(STAYMAN_SCRIPT)
    theirs, ours = bench.median((dealer, script), casino("bridge", "odds", script))
    bench.report("100 million deals for 1NT opposite a major, exact odds too", ours.seconds, "s")
    bench.report("  against dealer", theirs.seconds / ours.seconds, "times", ">= 5")


def workers(bench: Bench) -> None:
    for days in (200_000, 1_000_000):
        one, two = bench.median(
            *(bench.run("classic", days, *UNLOGGED, "--workers", n) for n in (1, 2))
        )
        target = ">= 1.7" if days == 1_000_000 else ""  # start-up and the report are not shared out
        bench.report(
            f"Two workers against one, {days:,} classic days",
            one.seconds / two.seconds,
            "times",
            target,
        )


def growth(bench: Bench) -> None:
    """Ten times the job. The time of a run with one of everything is taken off both."""

    def seats(size: int) -> dict[str, object]:
        players = {"count": size, "bankroll": 100, "stake": 5, "bets": "red", "rounds": 3}
        return {
            "tables": {"w": {"game": "european_roulette", "seats": size}},
            "players": {"g": players},
        }

    def kinds(size: int) -> dict[str, object]:
        tables = {f"t{n}": {"game": "european_roulette", "min_bet": 1 + n % 9} for n in range(size)}
        players = {"arrivals": f"{2 * size}/h", "table": list(tables), "bankroll": 500, "stake": 5}
        return {"duration": "3h", "tables": tables, "players": {"g": {**players, "rounds": 20}}}

    for name, floor, most in (
        ("seats at one table", seats, 20_000),
        ("kinds of table", kinds, 1000),
    ):
        files = [bench.scratch / f"{size}.yaml" for size in (1, most // 10, most)]
        for file in files:
            file.write_text(json.dumps(floor(int(file.stem))))
        for engine, days in ((EVENTS, 1), (FAST, 400)):
            one, tenth, whole = bench.median(
                *(bench.run(file, days, *UNLOGGED, BARE, *engine) for file in files)
            )
            ratio = (whole.seconds - one.seconds) / (tenth.seconds - one.seconds)
            bench.report(f"{most:,} {name}, {engine[1]}, {days} replications", whole.seconds, "s")
            bench.report("  against a tenth as many", ratio, "times", "<= 15")


def memory(bench: Bench) -> None:
    def rounds(count: int) -> tuple[str, ...]:
        return "--set", f"players.student.rounds={count}", "--set", "players.student.bankroll=1e11"

    def door(hours: int) -> tuple[str, ...]:
        return "--set", f"duration={hours}h", "--set", "players.*.rounds=3"

    pairs = {
        "300 logged classic days": [bench.run("classic", n, *LOGGED, *EVENTS) for n in (30, 300)],
        "3,000 logged classic days, fast": [bench.run("classic", n, *LOGGED) for n in (300, 3000)],
        "1,000 saturdays": [bench.run("saturday", n, *FAST) for n in (100, 1000)],
        "100 regional weeks": [bench.run("regional_week", n, *UNLOGGED) for n in (10, 100)],
        "5,000 Friday nights": [bench.run("friday_night", n, *UNLOGGED) for n in (500, 5000)],
        "10 million logged rounds": [
            bench.run("prime_marathon", 1, *rounds(n)) for n in (10**6, 10**7)
        ],
        "2 million fast classic days": [
            bench.run("classic", n, *UNLOGGED) for n in (200_000, 2_000_000)
        ],
        "1,000 million fast rounds": [
            bench.run("prime_marathon", 1, *UNLOGGED, *rounds(n)) for n in (10**8, 10**9)
        ],
        "276,000 short visits": [
            bench.run(BIG_FLOOR, 1, *UNLOGGED, *EVENTS, *door(n)) for n in (24, 240)
        ],
        "2.8 million short visits, fast": [
            bench.run(BIG_FLOOR, 1, *UNLOGGED, *FAST, *door(n)) for n in (240, 2400)
        ],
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
    for name, log in (("logged", LOGGED), ("unlogged", UNLOGGED)):
        peaks = []
        for days in (70, 700):  # even the shorter must fill whole blocks of every table
            bench.once(*bench.run(SHORT_VISITS, 1, *log, *FAST, BARE, "--set", f"duration={days}d"))
            peaks.append(bench.once(*casino("audit", bench.out)).megabytes)
        bench.report(f"Audit of 700 {name} days of short visits", peaks[1], "MB", "<= 600")
        bench.report("  against a tenth as many", peaks[1] / peaks[0], "times", "<= 1.3")


def _report_and_audit(bench: Bench, name: str) -> None:
    for command in ("report", "audit"):
        measured = bench.once(*casino(command, bench.out))
        bench.report(f"{command.title()} of {name}", measured.megabytes, "MB", "<= 1000")
        bench.report("  time", measured.seconds, "s")
    bench.report("  the page", (bench.out / "report.html").stat().st_size / 1e6, "MB", "<= 5")


def start_up(bench: Bench) -> None:
    bench.report("casino --help", bench.median(casino("--help"))[0].seconds, "s", "<= 0.5")
    bench.once(*bench.run("classic", 1, BARE))
    (report,) = bench.median(casino("report", bench.out))
    bench.report("The report of one classic day", report.seconds, "s")
    from casino.games.catalogue import BUILT_IN

    times = bench.median(*(casino("odds", game) for game in BUILT_IN))
    by_game = {game: each.seconds for game, each in zip(BUILT_IN, times, strict=True)}
    for game in ("blackjack", "jacks_or_better", "deuces_wild"):
        bench.report(f"Exact odds of {game}", by_game.pop(game), "s", "<= 10")
    seconds, game = max((seconds, game) for game, seconds in by_game.items())
    bench.report(f"Exact odds of the slowest other built-in game ({game})", seconds, "s", "<= 3")
    for scenario, kernel in (("classic", "window kernel"), ("saturday", "calendar")):
        command = bench.run(scenario, 1, *UNLOGGED, *FAST, BARE)
        cold = median_high(
            bench.once(*command, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=bench.scratch))
            for _ in range(bench.repeats)
        )
        bench.report(f"A first run of the {kernel}, compile included", cold.seconds, "s", "<= 24")
        bench.report("  peak memory", cold.megabytes, "MB", "<= 600")


def refusals(bench: Bench) -> None:
    from casino.reading.limits import FILE_BYTES

    small = "tables: {t: {game: prime}}\nplayers: {p: {count: 1, bankroll: 9, stake: 1}}\n"
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    files = {
        "size": "#" * (FILE_BYTES + 1),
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


BENCHMARKS = (
    start_up,
    refusals,
    rates,
    against_release,
    saturdays,
    ctrl_c,
    staffing,
    solving,
    solving_for_a_pay,
    exports,
    fit_ratings,
    slots,
    slot_features,
    python_games,
    poker,
    marathon,
    bridge,
    workers,
    growth,
    memory,
    large_log,
    large_meters,
)


def main() -> None:
    named = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(named))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--released", type=Path, metavar="DIR", help=f"a checkout of {COMMIT}, in place of git's"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(named):
        parser.error(f"unknown benchmark {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), arguments.repeats, arguments.released)
        for scenario in ("classic", "saturday"):  # warms the compile cache
            bench.once(*bench.run(scenario, 1, *UNLOGGED, *FAST, BARE))
        bench.once(*bench.run("regional_week", 1, *UNLOGGED, *FAST, BARE))
        for seats in (SIX_SEATS, THREE_CARD_SEATS):
            bench.once(*bench.run(seats, 1, *UNLOGGED, *FAST, BARE))
        for game in ("bridge", "blackjack"):
            bench.once(*casino("odds", game, "--simulate", 100_000))
        for name in arguments.names or named:
            named[name](bench)
    sys.exit(bool(bench.misses))


if __name__ == "__main__":
    main()
