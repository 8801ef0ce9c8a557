"""Floors with layouts, craps and en prison, each fixed by its number. Many events coincide."""

import re
from random import Random

GAMES = {
    "dice": {"kind": "craps"},
    "fees": {"kind": "craps", "odds": 2, "commission": "up_front", "field_12": "2 to 1"},
    "prison": {"kind": "roulette", "prison": True, "wheel": "triple_zero"},
    "wheel": {"kind": "roulette", "partage": True},
    "own": {
        "kind": "pay_table",
        "shared": False,
        "outcomes": ["a", "b", "c"],
        "weights": [3, 2, 1],
        "returns": {"first": ["19/10", 0, 0], "second": [0, "17/6", 0], "last": [0, 1, 3]},
    },
}
CRAPS = (
    "pass dont_pass come dont_come place:6 place:9 buy:4 buy:8 lay:5 lay:10 hard:4 hard:8 field "
    "any_seven any_craps horn total:2 total:11"
).split()
ROULETTE = ["red", "black", "odd", "high", "dozen:2", "straight:0", "split:1-2"]
BETS = {
    **dict.fromkeys(["dice", "fees"], CRAPS),
    **dict.fromkeys(["prison", "wheel"], ROULETTE),
    "own": ["first", "second", "last"],
}
AMOUNTS = [1, 5, "7.77", 12, "1x", "2x", "0.5x"]
STAKES = [
    5,
    {"uniform": [2, 9]},
    {"strategy": "fraction", "share": {"uniform": ["2%", "20%"]}},
    *({"strategy": name, "base": 3} for name in ("martingale", "dalembert", "fibonacci", "paroli")),
]


def some_of(pick, **options):
    return {key: pick.choice(values) for key, values in options.items() if pick.random() < 0.4}


def nearly_always(goal):
    """A goal that is below the bankroll is refused, unless some guest might have a higher one."""
    return {"choice": {goal: 999_999, 5000: 1}}


def _layout(pick, game):
    bets = BETS[game][: pick.choice([4, 99])]
    layout = {bet: pick.choice(AMOUNTS) for bet in pick.sample(bets, pick.randint(1, 3))}
    for line in [bet for bet in layout if bet in CRAPS[:4]]:
        if "come" in line:
            layout[line] = {"stake": layout[line], "most": pick.choice([1, 2, 7])}
        if pick.random() < 0.7:
            layout[f"{line}_odds"] = pick.choice(["max", "max", 15, "2x stake"])
    return layout


def _table(pick, game):
    table = {"game": game, "seats": pick.choice([1, 2, 5]), "count": pick.randint(1, 2)}
    table["pace"] = pick.choice(["1min", "2min", "20min", {1: "1min", 2: "3min"}])
    if pick.random() < 0.3:  # it shuts for a moment, and opens again
        table |= {"opens": "01:04", "closes": "01:00"}
    return table | some_of(pick, min_bet=[1, 5, 10], max_bet=[10, 40], max_total=[100, 130])


def _group(pick, game, tables):
    group = {"table": tables, "bankroll": pick.choice([9, 60, 400, {"uniform": [5, 150]}])}
    group["stake"] = pick.choice(STAKES)
    group |= pick.choice([{"count": pick.randint(1, 4)}, {"arrivals": "5/h"}])
    if pick.random() < 0.7:
        group["layout"] = _layout(pick, game)
    else:
        group["bets"] = pick.sample(BETS[game], 2)
    group |= some_of(
        pick,
        buy_in=[5, 20, {"uniform": [3, 30]}],
        patience=["0s", "10min"],
        rounds=[1, 7, 30],
        goal=[90, 500],
        stop_loss=[8, 40],
        stay=["1min", "17min", {"exponential": "30min"}],
    )
    if group.get("goal") == 90 and group["bankroll"] == 400:
        group["goal"] = nearly_always(90)
    return _with_plain_layout(group) if "layout" in group else group


def follows_stake(keys):
    """Whether a group has no layout, or one with a multiple such as 2x."""
    return not keys.get("layout") or bool(re.search(r"(?<![a-z])x\b", str(keys["layout"])))


def _with_plain_layout(group):
    """The same play, without the spellings that are refused as doubtful."""
    if not follows_stake(group):
        del group["stake"]
    return group


def layout_floor(number):
    pick = Random(number)
    games = pick.sample(list(GAMES), 2)
    tables = {f"{game}{at}": _table(pick, game) for game in games for at in range(2)}
    players = {
        f"{game}_players{at}": _group(pick, game, [f"{game}0", f"{game}1"][: pick.randint(1, 2)])
        for game in games
        for at in range(2)
    }
    house = some_of(pick, bankroll=[20, 150], service=["1min", "7s"], cashiers=[1], tax=["7%"])
    return {
        "seed": number,
        "duration": pick.choice(["45min", "3h"]),
        "house": house,
        "games": {game: GAMES[game] for game in games},
        "tables": tables,
        "players": players,
    }
