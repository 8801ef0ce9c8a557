"""Scenarios whose true figures are known apart from the simulator. Money is in dollars.

A truth's name is the path to its figure, as `figures_of` in intervals.py gives them.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from math import exp, factorial
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.stats import binom

RED = 18 / 38  # on an American wheel
EDGE = 1 - 2 * RED
WHEEL = {"game": "american_roulette", "min_bet": 0.01}
DEEP = 1_000_000  # a bankroll that flat stakes never use up


class Known(NamedTuple):
    scenario: str | dict[str, Any]
    truths: dict[str, float]
    accuracy: float = 0.0  # of the truths, where they are not exact
    wagers: int = 100  # about, in a replication


def _one_table(table: dict[str, Any], **player: Any) -> dict[str, Any]:
    return {"tables": {"t": table}, "players": {"p": {"count": 1, "bankroll": DEEP, **player}}}


def _machine(prizes: dict[int, str], **player: Any) -> dict[str, Any]:
    games = {"own": {"kind": "prizes", "stake": 1, "prizes": prizes}}
    return {"games": games, **_one_table({"game": "own"}, stake=1, **player)}


def _of_one_visit(win: float, handle: float) -> dict[str, float]:
    return {
        **dict.fromkeys(("win", "expected_win", "profit", "expected_profit"), win),
        **dict.fromkeys(("t.win", "t.expected_win", "p.mean_expected"), win),
        **dict.fromkeys(("p.mean_net", "p.expected_net", "expected_result"), -win),
        "t.handle": handle,
    }


def flat() -> Known:
    rounds, wins = 31, binom(31, RED)
    truths = {
        "median_win": 10 * (rounds - 2 * wins.median()),
        "losing": wins.sf(rounds // 2),
        "reserve_99": 10 * next(n for n in range(rounds) if _ever_ahead_by(n + 1, rounds) <= 0.01),
    }
    scenario = _one_table(WHEEL, stake=10, bets="red", rounds=rounds)
    return Known(scenario, _of_one_visit(10 * rounds * EDGE, 10 * rounds) | truths)


def _ever_ahead_by(lead: int, rounds: int) -> float:
    chances = np.zeros(rounds + lead + 1)  # by the distance that is left
    chances[lead] = 1
    for _ in range(rounds):
        reached, chances[0] = chances[0], 0
        chances = RED * np.roll(chances, -1) + (1 - RED) * np.roll(chances, 1)
        chances[0] += reached
    return float(chances[0])


def gamblers_ruin(bankroll: int, goal: int) -> Known:
    odds = (1 - RED) / RED
    succeeds = (odds**bankroll - 1) / (odds**goal - 1)
    win = bankroll - succeeds * goal
    scenario = _one_table(WHEEL, stake=1, bets="red", bankroll=bankroll, goal=goal)
    return Known(scenario, _of_one_visit(win, win / EDGE) | {"broke": 1 - succeeds})


def top_prize(one_in: int, share: float = 0.4) -> Known:
    """The machine returns 90%, of which the top prize makes up `share` points."""
    prizes = {2: f"{(0.9 - share) / 2:.3f}", round(share * one_in): f"1 in {one_in}"}
    return Known(_machine(prizes, rounds=50), _of_one_visit(5, 50) | {"t.hold": 0.1})


def system(strategy: str, bankroll: int, rounds: int) -> Known:
    """The mean of a progression on red, from the chance of every balance and level."""
    fibonacci = [1, 1]
    while fibonacci[-1] < 10 * (bankroll + rounds):
        fibonacci.append(sum(fibonacci[-2:]))
    stake_at, after_a_win = {
        "martingale": (lambda level: 2**level, lambda level: 0),
        "dalembert": (lambda level: level + 1, lambda level: max(0, level - 1)),
        "fibonacci": (fibonacci.__getitem__, lambda level: max(0, level - 2)),
    }[strategy]
    states, handle = {(bankroll, 0): 1.0}, 0.0
    for _ in range(rounds):
        after: dict[tuple[int, int], float] = defaultdict(float)
        for (balance, level), chance in states.items():
            stake = min(stake_at(level), balance)
            handle += chance * stake
            after[balance + stake, after_a_win(level)] += chance * RED
            if stake < balance:
                after[balance - stake, level + 1] += chance * (1 - RED)
        states = after
    staking = {"strategy": strategy, "base": 1}
    scenario = _one_table(WHEEL, stake=staking, bets="red", bankroll=bankroll, rounds=rounds)
    return Known(scenario, _of_one_visit(handle * EDGE, handle))


def share_of_balance(percent: int, rounds: int) -> Known:
    """Each round keeps the same share of the mean balance, but for the rounding of stakes."""
    win = DEEP * (1 - (1 - percent / 100 * EDGE) ** rounds)
    staking = {"strategy": "fraction", "share": f"{percent}%"}
    scenario = _one_table(WHEEL, stake=staking, bets="red", rounds=rounds)
    return Known(scenario, _of_one_visit(win, win / EDGE), accuracy=0.01 * rounds)


def with_a_house_that_may_break(known: Known) -> Known:
    """Two such players before a house with a bankroll. It is ample, but nothing proves that."""
    assert isinstance(known.scenario, dict)
    players = {"p": known.scenario["players"]["p"] | {"count": 2}}
    scenario = known.scenario | {"players": players, "house": {"bankroll": 10**4 * DEEP}}
    of_the_floor = ("win", "expected_win", "profit", "expected_profit")
    truths = {
        name: 2 * truth if name in of_the_floor or name.startswith("t.") else truth
        for name, truth in known.truths.items()
    }
    return Known(scenario, truths, 2 * known.accuracy, 2 * known.wagers)


def whale_among_stakes() -> Known:
    scenario = _one_table(WHEEL, stake={"choice": {10: 499, 5000: 1}}, bets="red", rounds=20)
    handle = 20 * (10 * 499 + 5000) / 500
    return Known(scenario, _of_one_visit(handle * EDGE, handle))


def whale_among_groups() -> Known:
    guest = {"bankroll": DEEP, "bets": "red", "rounds": 1}
    scenario = {
        "duration": "1h",
        "tables": {"t": WHEEL | {"count": 4, "seats": 1, "pace": "1ms"}},
        "players": {
            "p": guest | {"arrivals": "10/h", "stake": 10},
            "whales": guest | {"arrivals": "0.02/h", "stake": 5000},
        },
    }
    truths = {"win": 200 * EDGE, "expected_win": 200 * EDGE, "t.handle": 200}
    return Known(scenario, truths | {"p.visits": 10, "whales.visits": 0.02})


def jackpot() -> Known:
    spins, chance, seed, contribution = 100, 1 / 2000, 100, 0.05
    ages = np.cumsum((1 - chance) ** np.arange(spins))  # the stakes on the meter, on average
    paid = float(chance * (seed + contribution * ages).sum())
    owed = spins * (contribution + chance * seed)
    scenario = _machine({2: "40%"}, rounds=spins)
    scenario["tables"]["t"]["jackpot"] = "grand"
    scenario["jackpots"] = {"grand": {"seed": seed, "contribution": "5%", "chance": "1 in 2000"}}
    truths = dict.fromkeys(("expected_win", "expected_profit", "profit"), 0.2 * spins - owed)
    truths |= {"win": 0.2 * spins - paid, "jackpot": paid, "liability": seed + owed - paid}
    return Known(scenario, truths)


def must_hit(meter: int, limit: int) -> Known:
    """Each spin puts 5 cents on a meter whose seed is $100. It is followed spin by spin."""
    spins, step, seed = 100, 0.05, 100
    steps = round((limit - seed) / step)
    prizes = seed + step * np.arange(1, steps + 1)  # by how many steps the meter had gone
    showing = np.zeros(steps)
    showing[round((meter - seed) / step)] = 1
    paid = hits = 0.0
    for _ in range(spins):
        won = showing / np.arange(steps, 0, -1)
        paid, hits = paid + won @ prizes, hits + won.sum()
        showing = np.append(won.sum(), (showing - won)[:-1])
    owed = spins * step + hits * seed
    scenario = _machine({2: "40%"}, rounds=spins)
    scenario["tables"]["t"]["jackpot"] = "grand"
    jackpot = {"seed": seed, "meter": meter, "contribution": "5%", "must_hit_by": limit}
    scenario["jackpots"] = {"grand": jackpot}
    truths = dict.fromkeys(("expected_win", "expected_profit", "profit"), 0.2 * spins - owed)
    truths |= {"win": 0.2 * spins - paid, "jackpot": paid, "liability": meter + owed - paid}
    return Known(scenario, truths)


def rebate() -> Known:
    rounds, wins = 20, np.arange(21)
    given_back = 0.2 * float(binom.pmf(wins, rounds, RED) @ (100 * (rounds - 2 * wins)).clip(0))
    scenario = _one_table(WHEEL, stake=100, bets="red", rounds=rounds, loss_rebate="20%")
    profit = 100 * rounds * EDGE - given_back
    return Known(scenario, {"profit": profit, "expected_profit": profit, "rebate": given_back})


def dont_pass() -> Known:
    """The player takes the bet down on leaving, after 50 rolls."""
    ways = {4: 3, 5: 4, 6: 5, 8: 5, 9: 4, 10: 3}
    coming_out, on_point, win = 1.0, dict.fromkeys(ways, 0.0), 0.0
    for _ in range(50):
        win += coming_out * (8 - 3) / 36 + sum(p * (ways[n] - 6) / 36 for n, p in on_point.items())
        ended = sum(p * (ways[n] + 6) / 36 for n, p in on_point.items())
        on_point = {
            n: (p * (30 - ways[n]) + coming_out * ways[n]) / 36 for n, p in on_point.items()
        }
        coming_out = coming_out * 12 / 36 + ended
    scenario = _one_table({"game": "craps", "min_bet": 10}, bets="dont_pass", rounds=50)
    return Known(scenario, dict.fromkeys(("win", "expected_win"), 10 * win))


def blackjack() -> Known:
    """Each hand is off the top of a fresh shoe, whose edge is found by counting."""
    from casino.scenario.loading import load_scenario

    scenario = _one_table({"game": "shoe", "min_bet": 10}, rounds=20)
    scenario["games"] = {"shoe": {"kind": "blackjack", "penetration": "0%"}}
    edge = load_scenario(scenario).cases[0].groups[0].choices[0].edge
    return Known(scenario, dict.fromkeys(("win", "expected_win"), 200 * float(edge)))


def _queue(seats: int, pace: str, **guest: Any) -> dict[str, Any]:
    scenario = _one_table(WHEEL | {"count": seats, "seats": 1, "pace": pace}, count=0, **guest)
    scenario["players"]["p"] |= {"arrivals": "12/h", "stake": 1, "bets": "red"}
    return scenario | {"duration": "2h", "warm_up": "2h"}


def _erlang_b(seats: int, load: float) -> float:
    terms = [load**busy / factorial(busy) for busy in range(seats + 1)]
    return terms[-1] / sum(terms)


def erlang_b(seats: int) -> Known:
    """Visits of ten minutes make a load of two seats. The formula holds for any law of stays."""
    blocked = _erlang_b(seats, 2)
    truths = {"turned_away": blocked, "t.occupancy": 2 * (1 - blocked) / seats, "p.visits": 24}
    return Known(_queue(seats, "30s", rounds=20, patience=0), truths, wagers=1000)


def erlang_c() -> Known:
    """A stay is a geometric number of rounds, which is nearly exponential."""
    seats, pace, stay = 3, 20, 290
    goes_on = exp(-pace / stay)
    service = pace / (1 - goes_on)
    load = service * 12 / 3600
    blocked = _erlang_b(seats, load)
    waits = blocked / (1 - load / seats * (1 - blocked))
    wait_ms = 1000 * waits * service / (seats - load) * (1 + goes_on) / 2
    scenario = _queue(seats, f"{pace}s", stay={"exponential": f"{stay}s"}, patience="2h")
    return Known(scenario, {"first_hour_wait_ms": wait_ms}, 0.015 * wait_ms, wagers=1000)


def difference(paired: bool) -> Known:
    scenario = _one_table(WHEEL, stake=10, bets="red", rounds=30)
    scenario |= {"paired": paired, "sweep": {"players.p.rounds": [30, 49]}}
    truths = {"compare.win": 10, "compare.expected_profit": 10, "compare.expected_result": -10}
    return Known(scenario, truths)


def classic() -> Known:
    """Three separate programs agree on these within $5."""
    truths = dict.fromkeys(("win", "expected_win"), 86_720.0)
    truths |= dict.fromkeys(("slots.win", "slots.expected_win"), 30_258)
    truths |= dict.fromkeys(("roulette.win", "roulette.expected_win"), 56_462)
    return Known("classic", truths, accuracy=5, wagers=7000)


KNOWN: dict[str, Callable[[], Known]] = {
    "flat stakes": flat,
    "ruin, even goal": lambda: gamblers_ruin(10, 20),
    "ruin, far goal": lambda: gamblers_ruin(2, 30),
    "top prize, 1 in 200": lambda: top_prize(200),
    "top prize, 1 in 2,500": lambda: top_prize(2500),
    "top prize, 1 in 25,000": lambda: top_prize(25_000),
    "slight top prize": lambda: top_prize(1_000_000, 0.002),
    "martingale": lambda: system("martingale", DEEP, 100),
    "martingale, $255": lambda: system("martingale", 255, 20),
    "Fibonacci": lambda: system("fibonacci", 1000, 40),
    "d'Alembert": lambda: system("dalembert", 1000, 40),
    "10% of the balance": lambda: share_of_balance(10, 50),
    "30% of the balance": lambda: share_of_balance(30, 60),
    "15% of the balance, sampled": lambda: with_a_house_that_may_break(share_of_balance(15, 60)),
    "whale among stakes": whale_among_stakes,
    "whale among groups": whale_among_groups,
    "jackpot": jackpot,
    "must hit, seldom": lambda: must_hit(300, 500),
    "must hit, once or twice": lambda: must_hit(299, 300),
    "must hit, often": lambda: must_hit(100, 102),
    "rebate": rebate,
    "don't pass": dont_pass,
    "blackjack": blackjack,
    "Erlang B, 3 seats": lambda: erlang_b(3),
    "Erlang B, 7 seats": lambda: erlang_b(7),
    "Erlang C": erlang_c,
    "paired difference": lambda: difference(True),
    "unpaired difference": lambda: difference(False),
    "classic": classic,
}


class KnownRoot(NamedTuple):
    """A question for `casino solve`, and its true answer."""

    scenario: dict[str, Any]
    vary: str
    target: str
    truth: float


def _ruined(bankroll: int, goal: int) -> float:
    odds = (1 - RED) / RED
    return 1 - (odds**bankroll - 1) / (odds**goal - 1)


_GUESTS = {"count": 0, "arrivals": {"00:00": "10/h", "01:00": "30/h"}, "stake": 10, "rounds": 2}
ROOTS = {
    # The house wins the stake 20 times in 38, and gives a share of it back.
    "solve, a rebate on one bet": KnownRoot(
        _one_table(WHEEL, stake=100, bets="red", rounds=1),
        "players.p.loss_rebate=0%..30%",
        "expected_profit=0",
        EDGE / (1 - RED),
    ),
    "solve, Erlang B": KnownRoot(
        _queue(3, "5min", rounds=2, patience=0),
        "players.p.arrivals=2/h..30/h",
        "turned_away=10%",
        6 * brentq(lambda load: _erlang_b(3, load) - 0.1, 0.1, 5),
    ),
    "solve, Erlang B in whole seats": KnownRoot(
        _queue(3, "5min", rounds=2, patience=0),
        "tables.t.count=1..20",
        "turned_away=4%",
        next(seats for seats in range(1, 20) if _erlang_b(seats, 2) <= 0.04),
    ),
    # The chance steps up as the goal passes each whole dollar.
    "solve, gambler's ruin": KnownRoot(
        _one_table(WHEEL, stake=1, bets="red", bankroll=3, goal=6),
        "players.p.goal=4..14",
        "players_broke=70%",
        max(goal for goal in range(4, 14) if _ruined(3, goal) <= 0.7),
    ),
    # A second zero earns as much from fewer guests, in the ratio of the two edges.
    "solve, guests lost": KnownRoot(
        _one_table(WHEEL | {"count": 3}, bets="red", **_GUESTS)
        | {
            "duration": "2h",
            "sweep": {"tables.t.game": ["european_roulette", "american_roulette"]},
        },
        "players.p.arrivals=20%..100%",
        "gain=0",
        1 / 37 / EDGE,
    ),
}
