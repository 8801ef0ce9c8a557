"""The benchmarks of single games: their exact odds, their simulation and their tuning."""

from __future__ import annotations

import json
import shutil
from itertools import product
from pathlib import Path
from statistics import median_high

from measuring import (
    BARE,
    FAST,
    UNLOGGED,
    VIDEO_SLOT,
    Bench,
    Measured,
    casino,
)


def slots(bench: Bench) -> None:
    """`lighthouse`, grown to 100 lines on four rows, and given a cascade."""
    lines = json.dumps(list(product((1, 2, 3, 4), repeat=5))[::10][:100])
    wide = "--set", "rows=4", "--set", f"lines={lines}"
    tuned = "--out", bench.scratch / "tuned.yaml"
    jobs = {
        "Exact odds of a 100-line slot": (casino("odds", "lighthouse", *wide), 10),
        "Exact odds of a cascade": (casino("odds", "lighthouse", "--set", "cascade=true"), 60),
        "Exact odds of a slot with a bonus": (casino("odds", "tide_pool"), 10),
        "Exact odds of a cluster game": (casino("odds", "gem_falls"), 60),
        "casino tune lighthouse": (casino("tune", "lighthouse", "--return", "88%", *tuned), 60),
    }
    for name, (command, target) in jobs.items():
        bench.report(name, _anew(bench, command).seconds, "s", f"<= {target}")


def _anew(bench: Bench, command: tuple[object, ...]) -> Measured:
    """Return the median of a command with its kernels compiled, but none of its results kept."""
    cache, runs = bench.scratch / "cache", []
    for _ in range(1 + bench.repeats):
        for results in cache.glob("casino-sim/*/results"):
            shutil.rmtree(results)
        runs.append(bench.once(*command, NUMBA_CACHE_DIR=str(cache)))
    return median_high(runs[1:])


def slot_features(bench: Bench) -> None:
    """Paid spins a second: as the referee reads them, and on the floor."""
    for name, spins, target in (("many_ways", 6 * 10**7, 3e6), ("big_clusters", 15 * 10**6, 1e6)):
        game = Path(__file__).parent / "scenarios" / f"{name}.game.yaml"
        seated = *UNLOGGED, *FAST, BARE, "--set", f"games.g={game}", "--set", "tables.slot.game=g"
        bench.once(*casino("odds", game, "--simulate", 10**5))  # to compile, and keep the return
        bench.once(*bench.run(VIDEO_SLOT, 1, *seated))
        tenth, whole, floor = bench.median(
            *(casino("odds", game, "--simulate", plays) for plays in (spins // 10, spins)),
            bench.run(VIDEO_SLOT, spins // 10**6, *seated),
        )
        rate = spins / whole.seconds
        bench.report(f"casino odds {name} --simulate", rate, "spins/s", f">= {target}")
        growth = whole.megabytes / tenth.megabytes
        bench.report("  memory, against a tenth as many", growth, "times", "<= 1.3")
        bench.report("  on the floor", floor.rate, "spins/s", f">= {target}")


def python_games(bench: Bench) -> None:
    """Python games: one with a loop, one too large to count, and Casino War on the floor."""
    for name, file, more, target in (
        ("Exact odds of a hold-and-spin", "hold_and_spin.py", (), 2),
        ("Finding that a game is too large to count", "ten_dice.py", ("--simulate", 1), 10),
    ):
        path = Path(__file__).parent / "scenarios" / file
        (found,) = bench.median(casino("odds", path, "--allow-python", *more))
        bench.report(name, found.seconds, "s", f"<= {target}")
    war = Path(__file__).parent / "scenarios" / "casino_war.yaml"
    bench.once(*bench.run(war, 1, *UNLOGGED, *FAST, BARE))
    (found,) = bench.median(bench.run(war, 100, *UNLOGGED))
    bench.report("Calendar, seven seats of Casino War", found.rate, "wagers/s")


def poker(bench: Bench) -> None:
    """Each game's exact odds, with its kernels compiled: first solved anew, and then as kept."""
    targets = dict.fromkeys(("three_card_poker", "let_it_ride", "mississippi_stud"), 5)
    for game, target in (targets | {"caribbean_stud": 20, "ultimate_holdem": 60}).items():
        solved = _anew(bench, casino("odds", game))
        kept = bench.once(*casino("odds", game), NUMBA_CACHE_DIR=str(bench.scratch / "cache"))
        bench.report(f"Exact odds of {game}", solved.seconds, "s", f"<= {target}")
        bench.report("  peak memory", solved.megabytes, "MB", "<= 1000")
        bench.report("  a second time", kept.seconds, "s", "<= 3")
