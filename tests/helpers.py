import hashlib
import json
import re
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from math import sqrt
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from layout_floors import follows_stake

from casino.core.logs import Log
from casino.core.streams import Stream, stream_key
from casino.core.texts import Texts
from casino.games import rounds
from casino.games.lasting import game as lasting
from casino.games.reels.grid.machine import GridMachine
from casino.games.reels.grid.playing import grid_wager
from casino.games.reels.machines import Machine
from casino.games.reels.refereeing import LoggedStops
from casino.games.reels.spinning import wager
from casino.games.rounds import STAYS, Spot
from casino.scenario.loading import load_scenario
from casino.store.tables import SCHEMAS, to_arrow

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
GAMES = ROOT / "scenarios" / "games"
# A correct result lies outside this many standard errors once in 15,000 seeds.
ERRORS = 4


def assert_near(seen, exact, variance, count):
    """`seen` is the mean of `count` independent values with this exact mean and variance."""
    assert abs(seen - float(exact)) <= ERRORS * sqrt(variance / count) + 1e-12


def assert_share(hits, trials, chance):
    assert_near(hits / trials, chance, chance * (1 - chance), trials)


def one_table(game, table=None, **players):
    """A scenario with one table, `t`, and one group, `p`."""
    scenario = {
        "tables": {"t": {"game": game if isinstance(game, str) else "own", **(table or {})}},
        "players": {"p": {"count": 1, "bankroll": 1000, "stake": 10, **players}},
    }
    if "stake" not in players and not follows_stake(players):
        del scenario["players"]["p"]["stake"]  # it would be idle
    return scenario if isinstance(game, str) else {"games": {"own": game}, **scenario}


def prizes(**chances):
    """A $1 machine: `prizes(x2="1/2")` hands back two stakes half the time."""
    return {"kind": "prizes", "stake": 1, "prizes": {k[1:]: v for k, v in chances.items()}}


def same_rows(first, second, tables=tuple(SCHEMAS)):
    for table in tables:
        a, b = (
            pd.read_parquet(Path(f) / table).drop(columns="engine", errors="ignore")
            for f in (first, second)
        )
        pd.testing.assert_frame_equal(a, b, check_exact=True, obj=table)


class Collected:
    """A sink for an engine's rows."""

    def __init__(self):
        self.rows = {table: [] for table in SCHEMAS}

    def add(self, table, block):
        self.rows[table] += to_arrow(table, block).to_pylist()

    @property
    def results(self):
        """The rows in a form that compares equal between engines."""
        return {
            table: [{k: v for k, v in row.items() if k != "engine" and v == v} for row in rows]
            for table, rows in self.rows.items()
        }


def played(engine, scenario, replications=range(2), logged=True):
    """`engine` is a folder of `casino.engines`."""
    case, sink = load_scenario(scenario).cases[0], Collected()
    if case.codes and len(replications) == 1:  # so that the test sees what its functions note
        case = case.with_codes([replace(code, is_in_place=True) for code in case.codes])
    play = import_module(f"casino.engines.{engine}.engine").play
    play(case, replications, *([] if engine == "windows" else [logged]), sink)
    return sink


def rows_of(scenario):
    """Of one replication on the SimPy floor."""
    return played("simpy_floor", scenario, range(1)).rows


def wagers_on_the_floor(game, bet, plays):
    """Each outcome that resolves the bet, and its return over the denominator, less any raise."""
    rules, stream, draws = game.rules(), Stream(stream_key(1, "test", "draws")), Log()
    player = game.player_state(stream=Stream(stream_key(1, "test", "decisions")))

    def spot_for(bet):
        spot = Spot(stake=bet.denominator)
        spot.payoff, spot.player_state = bet.payoff, player
        return spot

    is_side_bet = game.main_bet not in ("", bet.logged_name)
    spot, wagers = spot_for(bet), []
    for _ in range(plays):
        player.spare = 10**9
        spot.next = spot_for(game.named[game.main_bet]) if is_side_bet else None
        rules.play(rules, spot, stream, draws)
        if spot.payout != STAYS:
            wagers.append((spot.outcome, spot.payout - spot.added))
            spot.stage = 0
    logged = draws.take()[0].tolist()
    return [(game.outcome_text(outcome, logged), payout) for outcome, payout in wagers]


def result_of(game, outcome, is_bought=False):
    """A logged outcome's result. A machine's stops go through the code that spins it."""
    if not isinstance(game, Machine):
        return game.result_of(outcome)
    if isinstance(game, GridMachine):  # which is given no bonus here
        rules = _rules_of(game)
        rules.source = LoggedValues(outcome)
        result = grid_wager(rules, rules.bought_spins if is_bought else 0)
        assert not rules.source.draws
        return result
    stops, *bonuses = outcome.split("; ")
    rules, logged = _rules_of(game), LoggedDraws(stops=list(map(int, re.split("[- ]", stops))))
    logged.words = []
    for stated, bonus in zip(game.stated.bonuses, rules.base.bonuses, strict=True):
        count, symbol, _, prize = (bonuses[0] if bonuses else "0 - - 0").split()
        if symbol == stated.symbol and int(count) >= stated.fewest:
            wheel = bonus.wheels[bonus.most - int(count)]
            at = wheel.prizes.index(Fraction(prize) * game.stated.cost)
            logged.words.append(wheel.picker.limits[at])
            del bonuses[0]
    result = wager(rules, is_bought, logged, None)
    assert not logged.is_impossible and logged.given == len(logged.stops) and not logged.words
    return result


class LoggedDraws(LoggedStops):
    """Also gives a word that picks the logged prize of each bonus."""

    def word(self):
        return self.words.pop(0)


class LoggedValues:
    """Gives a machine that is played on its cells the draws of a logged outcome."""

    log = None

    def __init__(self, outcome):
        self.draws = re.findall(r"([/x*]?)(\d+)", outcome)

    def next_stop(self, stops):
        sign, stop = self.draws.pop(0)
        assert not sign
        return int(stop) - 1

    def next_value(self, weighted):
        sign, value = self.draws.pop(0)
        assert sign == "/x*"[weighted.mark]
        return int(value)


_rules_of = lru_cache(1)(lambda game: game.rules())


def scripted(monkeypatch, scenario, outcomes):
    """One replication on the SimPy floor, whose table draws exactly these outcomes."""
    game = load_scenario(scenario).cases[0].pits[0].game
    results = [game.result_of(outcome) for outcome in outcomes.split()]
    with monkeypatch.context() as patch:
        for module in (lasting, rounds):
            patch.setattr(module, "pick", lambda picker, word: results.pop(0))
        rows = played("simpy_floor", scenario, range(1)).rows
    assert not results, "play ended before the script did"
    return rows


def layout_table(game, layout, table=None, **players):
    scenario = one_table(game, table, layout=layout, **players)
    if "stake" not in players:
        scenario["players"]["p"].pop("stake", None)
    return scenario


def settled(rows):
    """Each wager's round, bet, and stake and payout in dollars."""
    return [
        (row["round"], row["bet"], row["stake_cents"] / 100, row["payout_cents"] / 100)
        for row in rows["wagers"]
    ]


def rewrite(folder, table, change):
    """`change` gives a part's new rows. The manifest is made to agree."""
    manifest = json.loads((folder / "manifest.json").read_text())
    for part in manifest["parts"]:
        if part["path"].startswith(table):
            frame = change(pd.read_parquet(file := folder / part["path"]))
            # `to_parquet` would turn a hold of NaN into a null.
            pq.write_table(pa.table({name: frame[name].to_numpy() for name in frame}), file)
            content = file.read_bytes()
            sha256 = hashlib.sha256(content).hexdigest()
            part |= {"sha256": sha256, "bytes": len(content), "rows": len(frame)}
    (folder / "manifest.json").write_text(json.dumps(manifest))


def texts_of(strings):
    """These strings in one buffer, as the audit gives outcomes to a referee."""
    encoded = [text.encode() for text in strings]
    bounds = np.cumsum([0, *map(len, encoded)])
    return Texts(b"".join(encoded), bounds[:-1], bounds[1:])
