"""Generated floors, and digests of their rows. `data/released_digests.json` holds release 1's.

A floor depends on its number alone, so nothing here may change what an existing number gives.
To make the digests: PYTHONPATH=CHECKOUT_OF_9445ca5 python tests/floors.py > FILE
"""

import hashlib
import json
import random
import tempfile
import warnings
from math import nan
from pathlib import Path

import pyarrow.parquet as pq
from layout_floors import nearly_always

NUMBERED_FLOORS = 400
REPLICATIONS = 2
# The columns of format 1, but for `engine`.
COLUMNS = {
    "wagers": "time_ms table table_round game group player round bet outcome stake_cents "
    "payout_cents balance_cents house_cents",
    "events": "time_ms player table event amount_cents",
    "players": "player group table arrived_ms waited_ms cashier_ms left_ms start_cents end_cents "
    "rounds handle_cents reason",
    "hours": "hour table game open_ms seat_ms occupancy rounds wagers handle_cents drop_cents "
    "win_cents theo_cents hold cost_cents tax_cents profit_cents",
    "runs": "wagers handle_cents drop_cents win_cents theo_cents lowest_cents cost_cents tax_cents "
    "profit_cents visits turned_away priced_out ended_ms house_broke",
}
GAMES = {
    "french": {"kind": "roulette", "partage": True},
    "coin": {"kind": "prizes", "stake": 1, "prizes": {"1": "1/10", "2": "4/10", "0.5": "1/20"}},
    "video": {
        "kind": "reels", "rows": 2, "strips": [list("absw"), list("abbs"), list("wabas")],
        "lines": [[1, 1, 1], [2, 1, 2], [2, 2, 2]], "pays": {"a": {3: 4}, "b": {2: 1, 3: 15}},
        "wild": {"symbol": "w"}, "scatter": {"symbol": "s"},
        "free_spins": {"scatters": 3, "spins": 2, "retrigger": True},
    },
}  # fmt: skip
BETS = {
    "french": [["red"], ["red", "black"], ["straight", "dozen:2", "low"], ["top_line", "even"]],
    "prime": [["favourite"], ["favourite:3"]],
    "big_six": [["one", "joker"], ["two"]],
    "coin": [["spin"]],
    "orchard": [["coins_1", "coins_3"]],
    "video": [["spin"]],
}


class Maker:
    """Makes a floor from `pick`, which gives one of its arguments.

    On a `tied` floor every time is a small multiple of one tick, so that much happens at once.
    """

    def __init__(self, pick, tied):
        self.pick, self.tied = pick, tied
        # Arrivals fall on whole milliseconds, so only the shortest tick ties them with the rest.
        self.tick_ms = pick(1, 1, 600_000, 900_000) if tied else 0
        self.is_brief = self.tick_ms == 1

    def time(self, *ticks):
        pick = self.pick
        if not self.tied:
            seconds = pick(*ticks) * pick(7, 61, 293)
            return pick(f"{seconds}s", {"exponential": f"{seconds + 1}s"})
        first, second = (f"{pick(*ticks) * self.tick_ms}ms" for _ in range(2))
        return pick(first, first, {"choice": {first: 1, second: 2}})

    def pace(self):
        if self.tied:
            return f"{self.pick(1, 1, 2, 3) * self.tick_ms}ms"
        return self.pick("47s", "60s", "131s", "5min", "25min", "90min")

    def dollars(self, low, high):
        return self.pick(
            low,
            high,
            f"{(low + high) // 2}.37",
            {"uniform": [low, high]},
            {"exponential": high},
            {"lognormal": {"median": high, "sigma": 1}},
            {"choice": {low: 1, high: 2}},
        )

    def stake(self):
        pick = self.pick
        system = pick("martingale", "dalembert", "fibonacci", "paroli")
        share = pick("1/3", "10%", {"uniform": ["1%", "90%"]}, {"exponential": "20%"})
        return pick(
            pick(2, 5, 10),
            self.dollars(1, 30),
            {"strategy": system, "base": self.dollars(1, 9)},
            {"strategy": "fraction", "share": share},
            pick(5, {"strategy": "bold"}),
        )

    def table(self):
        pick = self.pick
        table = {
            "game": pick(*BETS),
            "count": pick(1, 1, 1, 2, 2, 3, 3, 0),
            "seats": pick(1, 1, 2, 3, 4),
            "pace": pick(self.pace(), self.pace(), {1: self.pace(), 3: self.pace()}),
            "min_bet": pick(0, 1, 1, 5, 10),
            "max_bet": pick(10, 40, 10**5),
            "cost_per_hour": pick(0, "45.50"),
        }
        if not self.is_brief:
            table["opens"] = pick(None, None, "00:30", "01:00")
            table["closes"] = pick(None, None, None, "01:30", "03:00", "00:15")
        return table

    def group(self, tables, duration):
        pick, stake = self.pick, self.stake()
        weights = {name: pick(1, 1, 3, "1/3", "0.7") for name in tables if pick(1, 1, 0)}
        weights = weights or {pick(*tables): 1}
        games = dict.fromkeys(tables[name]["game"] for name in weights)
        group = {
            "count": pick(0, 1, 3, 6, 12),
            "table": weights,
            "bankroll": self.dollars(pick(0, 20, 100), 400),
            "stake": stake,
            "bets": [bet for game in games for bet in pick(*BETS[game])],
            "rounds": pick(1, 2, 3, 5, 40, 40, 150, pick(0, 9)),
            "goal": 500 if stake == {"strategy": "bold"} else pick(None, self.dollars(300, 900)),
            "stop_loss": pick(None, None, self.dollars(20, 300)),
            "buy_in": pick(None, self.dollars(5, 60), 10),
            "stay": pick(None, self.time(2, 4, 6, 20), self.time(0, 3, 12)),
            "patience": pick(None, self.time(1, 2, 3, 6), self.time(0, 2, 4)),
        }
        if group["goal"] == 300 and group["bankroll"] == 400:
            group["goal"] = nearly_always(300)
        if duration and pick(1, 1, 0):
            by_clock = {"00:00": "4/h", "01:00": "25/h", "02:00": "0/h", "20:00": "2/h"}
            brief, usual = ("300/s", "1500/s"), ("1/h", "9/h", by_clock)
            group["arrivals"] = pick(*(brief if self.is_brief else usual))
        return group

    def floor(self):
        pick = self.pick
        duration = (
            pick("40ms", "90ms") if self.is_brief else pick(None, "2h", "150min", "6h", "50h")
        )
        tables = {name: self.table() for name in "tuvw"[: pick(1, 2, 3, 4)]}
        house = {
            "tax": pick(0, "6.75%"),
            "bankroll": pick(None, None, 60, 500),
            "cashiers": pick(None, 1, 1, 2),
            "service": pick(None, self.time(1, 1, 2), self.time(0, 1)),
        }
        return {
            "seed": pick(*range(1000)),
            "duration": duration,
            "house": house,
            "games": GAMES,
            "tables": tables,
            "players": {name: self.group(tables, duration) for name in "abc"[: pick(1, 2, 3)]},
        }


def numbered_floor(number):
    """Odd numbers give tied floors. Only `random()` is the same in every version of Python."""
    uniform = random.Random(number).random
    return Maker(lambda *items: items[int(uniform() * len(items))], tied=number % 2 == 1).floor()


def many_kinds(seed):
    """Forty kinds of table, busy enough to fill up."""
    tables = {
        f"t{n}": {
            "game": "french", "seats": 1 + n % 3, "pace": "5min", "min_bet": 1 + n * 7 % 37,
            "opens": f"00:{n % 4 * 15:02d}", "closes": f"0{2 + n % 3}:00",
        }
        for n in range(40)
    }  # fmt: skip
    group = {
        "arrivals": {"00:00": "90/h", "01:30": "400/h", "02:15": "30/h"},
        "table": {name: f"1/{n + 1}" for n, name in enumerate(tables)},
        "bankroll": 300, "stake": {"uniform": [1, 15]}, "rounds": 4, "patience": "10min",
    }  # fmt: skip
    return {
        "seed": seed,
        "duration": "4h",
        "games": GAMES,
        "tables": tables,
        "players": {"a": group},
    }


def long_queue():
    """So many visits that their rows are sorted in several batches, and logs fill up."""
    group = {"arrivals": "3000/h", "bankroll": 30, "stake": 1, "stay": {"exponential": "2min"}}
    return {
        "seed": 1, "duration": "4h", "games": GAMES, "players": {"a": group},
        "tables": {"t": {"game": "video", "count": 110, "pace": "40s"}},
    }  # fmt: skip


def released_floors():
    return [*map(numbered_floor, range(NUMBERED_FLOORS)), *map(many_kinds, range(4)), long_queue()]


def digest(table, rows):
    """Of a table's rows, given as dicts."""
    names = ["case", "replication", *COLUMNS[table].split()]
    # Format 1 had NaN where there is no hold.
    text = json.dumps([[nan if row[n] is None else row[n] for n in names] for row in rows])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _digests_of_a_run(scenario):
    import casino

    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "run")
        options = {"replications": REPLICATIONS, "log": "all", "engine": "events", "workers": 1}
        casino.run(scenario, out, **options)
        return " ".join(digest(name, pq.read_table(out / name).to_pylist()) for name in COLUMNS)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps(list(map(_digests_of_a_run, released_floors())), indent=0))
