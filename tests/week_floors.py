"""Floors with schedules, movers, jackpots and comps, each fixed by its number.

Rounds, stays and changes all fall on whole minutes, so that much happens at once.
"""

from random import Random

import floors
import layout_floors

from casino.reading.tree import from_python
from casino.reading.values import HOUR_MS, WEEK_MS
from casino.scenario.schedules import Opening, read_schedule

GAMES = {**floors.GAMES, **layout_floors.GAMES, "cards": {"kind": "blackjack", "decks": "infinite"}}
BETTING = {
    "french": [{"bets": ["red", "straight"]}, {"layout": {"red": "1x", "dozen:2": 3}}],
    "prison": [{"bets": "red"}],
    "dice": [
        {"layout": {"pass": 5, "pass_odds": "max", "place:6": 6}},
        {"bets": ["pass", "field"]},
    ],
    "cards": [{}, {"play": "mimic_dealer"}, {"layout": {"hand": "1x", "perfect_pairs": 1}}],
    "coin": [{}],
    "video": [{}],
    "own": [{"bets": ["first", "last"]}, {"layout": {"first": 4, "last": "1x"}}],
}
TIMES = ["Sun 23:00", "23:10", "Sun 23:11", "23:40", "Sun-Mon 00:00", "Mon 00:20", "00:21", "01:00"]


def _schedule(pick, *values):
    """With the value that holds at the opening written out, as it must be."""
    if pick.random() < 0.4:
        return pick.choice(values)
    steps = {time: pick.choice(values) for time in pick.sample(TIMES, pick.randint(2, 7))}
    if "Sun 23:00" not in steps:
        never_shut = Opening(23 * HOUR_MS, 6, WEEK_MS)
        held = read_schedule(from_python(steps, "floor"), str, never_shut).at(0)
        steps["Sun 23:00" if any(time[0].isalpha() for time in steps) else "23:00"] = held
    return steps


def _table(pick, game, has_duration):
    table = {
        "game": game,
        "count": _schedule(pick, 0, 1, 1, 2, 3, 4) if has_duration else pick.randint(1, 2),
        "seats": pick.choice([1, 1, 2, 3]),
        "pace": pick.choice(["1min", "1min", "2min", "13min", {1: "1min", 2: "3min"}]),
        "min_bet": _schedule(pick, 1, 2, 5, 10, 20),
        "max_bet": _schedule(pick, 20, 30, 500),
    }
    jackpots = ["often", "top"] if game in ("coin", "own") else ["often"]
    hours = pick.choice([{}, {}, {"opens": "23:35", "closes": "23:30"}, {"closes": "00:20"}])
    return table | hours | layout_floors.some_of(pick, jackpot=jackpots, cost_per_hour=["45.50"])


def _drop_idle_keys(group):
    """They would be warned of, or refused."""
    played = [*group["table"], *(name for name, weight in group.get("then", {}).items() if weight)]
    group["at"] = {name: keys for name, keys in group["at"].items() if name in played}
    if not any(
        layout_floors.follows_stake(keys) and "stake" not in keys for keys in group["at"].values()
    ):
        del group["stake"]
    for keys in group["at"].values():
        if not layout_floors.follows_stake(keys):
            keys.pop("stake", None)


def _group(pick, tables, has_duration):
    names = list(tables)
    group = {
        "count": pick.randint(0, 8),
        "table": pick.sample(names, pick.randint(1, len(names))),
        "bankroll": pick.choice([30, 400, {"uniform": [5, 250]}]),
        "stake": pick.choice(layout_floors.STAKES),
        "stay": pick.choice(["3min", "10min", "50min", {"exponential": "20min"}]),
        "at": {
            name: pick.choice(BETTING[table["game"]])
            | layout_floors.some_of(
                pick, stake=layout_floors.STAKES, rounds=[1, 4], stay=["1min", "20min"]
            )
            for name, table in tables.items()
        },
    }
    if has_duration:
        group["arrivals"] = _schedule(pick, "0/h", "4/h", "15/h")
    if pick.random() < 0.7:
        group["then"] = {name: pick.randint(0, 3) for name in names} | {"leave": 1}
    _drop_idle_keys(group)
    return group | layout_floors.some_of(
        pick,
        buy_in=[5, 20, {"uniform": [3, 30]}],
        patience=["0s", "1min", "10min"],
        goal=[500],
        win_goal=["20%", 40, {"uniform": ["10%", "200%"]}],
        stop_loss=["50%", 25, {"choice": {"30%": 1, "90%": 1}}],
        priced_out_at=[1, "never", {"uniform": [1, 4]}],
        comps=["20%", "1/3"],
        loss_rebate=["10%"],
    )


def week_floor(number):
    pick, has_duration = Random(number), number % 6 > 0
    games = pick.choices(list(BETTING), k=pick.randint(1, 4))
    tables = {f"{game}{at}": _table(pick, game, has_duration) for at, game in enumerate(games)}
    jackpots = {
        "often": {"seed": 20, "contribution": "1.5%", "chance": "1/25"},
        "top": {"seed": "0.50", "contribution": "1/30", "won_by": "top_award"},
    }
    fed = {table.get("jackpot") for table in tables.values()}
    return {
        "seed": number,
        "opens": "Sun 23:00",
        "duration": pick.choice(["80min", "150min", "3h", "26h"]) if has_duration else None,
        "house": layout_floors.some_of(
            pick, bankroll=[60, 400], service=["1min", "7s"], cashiers=[1], tax=["7%"]
        ),
        "games": {game: GAMES[game] for game in games},
        "jackpots": {name: keys for name, keys in jackpots.items() if name in fed},
        "tables": tables,
        "players": {name: _group(pick, tables, has_duration) for name in "ab"},
    }
