"""The benchmarks of `casino fit`, on exports as large as it is meant for."""

import json

import numpy as np
import pandas as pd
from measuring import Bench, casino

TABLES = {"BJ": (40, "blackjack"), "AR": (12, "american_roulette"), "MB": (8, "baccarat")}


def fit_ratings(bench: Bench, rows: int = 1_000_000) -> None:
    """A year of ratings at three pits, with busy evenings, moves, and guests who go broke."""
    random = np.random.default_rng(1)
    names = np.array([f"{code}-{n}" for code, (count, _) in TABLES.items() for n in range(count)])
    hours = np.arange(52 * 168)
    busy = 1.3 + np.cos((hours - 21) * np.pi / 12)
    starts = 60 * random.choice(hours, rows, p=busy / busy.sum()) + random.integers(60, size=rows)
    bets = random.choice([10, 15, 25, 50, 100], rows, p=[0.3, 0.25, 0.25, 0.15, 0.05])
    minutes = np.ceil(random.exponential(25 * (bets / 10) ** 0.25)).astype(int)
    players = random.integers(200_000, size=rows)
    movers = np.arange(1, rows, 4)
    players[movers], starts[movers] = players[movers - 1], (starts + minutes)[movers - 1]
    bought = bets * random.choice([5, 10, 20], rows)
    lost = np.minimum(bought, bets * random.normal(0.03 * minutes, np.sqrt(minutes)).round())
    monday = np.datetime64("2025-01-06T00:00")
    columns = {
        "table": random.choice(names, rows),
        "player": players,
        "start": monday + starts.astype("timedelta64[m]"),
        "end": monday + (starts + minutes).astype("timedelta64[m]"),
        "average_bet": bets,
        "buy_in": bought,
        "lost": lost.astype(int),
    }
    pd.DataFrame(columns).to_csv(bench.scratch / "ratings.csv", index=False)
    pits = {
        game: {"tables": f"{code}-*", "game": game, "pace": "60/h"}
        for code, (_, game) in TABLES.items()
    }
    export = {"file": "ratings.csv", "columns": {title: title for title in columns}}
    (file := bench.scratch / "ratings.yaml").write_text(
        json.dumps({"ratings": export, "pits": pits})
    )
    fitted = bench.once(*casino("fit", file, "--out", bench.scratch / "tables.yaml", "--json"))
    gaps = [
        abs(measure["gap"])
        for pit in json.loads(fitted.output)["pits"].values()
        for measure in pit.values()
    ]
    bench.report(f"Fitting {rows:,} ratings", fitted.seconds, "s", "<= 120")
    bench.report("  peak memory", fitted.megabytes, "MB", "<= 2000")
    bench.report("  the largest gap from the records", 100 * max(gaps), "%", "<= 5")
