"""The benchmark of `casino fit` on five million rows of slot meters."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from measuring import Bench, casino
from pyarrow import csv

MACHINES, BANKS, HOURS = 3_750, 150, 8 * 168
COLUMNS = ("machine", "time", "rounds", "handle", "win", "hold")


def write_meters(file: Path) -> None:
    """Write banks that differ in stake, hold and popularity, and are busiest in the evening."""
    random, size = np.random.default_rng(1), MACHINES // BANKS
    times = pd.date_range("2025-03-03", periods=HOURS, freq="h")
    busy = np.tile(0.6 + 0.4 * np.cos((times.hour - 20) * np.pi / 12), size)
    with file.open("wb") as output:
        for bank in range(BANKS):
            hold, stake = random.uniform(0.04, 0.12), random.choice([0.25, 1, 3])
            is_played = random.random(len(busy)) < busy * random.uniform(0.2, 1)
            rounds = is_played * random.integers(1, 900, len(busy)).clip(max=650)
            stakes = stake * random.choice([1, 2, 4], len(busy))
            luck = 7 * np.sqrt(rounds) * random.normal(size=len(busy))
            rows = {
                "machine": np.repeat([f"{bank}-{at}" for at in range(size)], HOURS),
                "bank": np.full(len(busy), f"Bank {bank}"),
                "time": np.tile(times.strftime("%Y-%m-%d %H:%M"), size),
                "rounds": rounds,
                "handle": rounds * stakes,
                "win": (np.minimum(rounds, hold * rounds + luck) * stakes).round(2),
                "hold": np.full(len(busy), round(hold, 4)),
            }
            csv.write_csv(pa.table(rows), output, csv.WriteOptions(include_header=not bank))


def large_meters(bench: Bench) -> None:
    write_meters(bench.scratch / "meters.csv")
    for banks, titles in (("grouped", COLUMNS), (f"in {BANKS} banks", (*COLUMNS, "bank"))):
        columns = ", ".join(f"{title}: {title}" for title in titles)
        records = bench.scratch / "meters.yaml"
        records.write_text(f"meters: {{file: meters.csv, period: 1h, columns: {{{columns}}}}}")
        fit = bench.once(*casino("fit", records, "--out", bench.scratch / f"{len(titles)}.yaml"))
        bench.report(
            f"Fitting {MACHINES * HOURS:,} meter rows, {banks}", fit.seconds, "s", "<= 120"
        )
        bench.report("  peak memory", fit.megabytes, "MB", "<= 2000")
