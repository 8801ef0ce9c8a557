"""Every built-in game and every bundled game file gets these tests without being named."""

import pickle
from collections import Counter
from fractions import Fraction
from itertools import islice

import pytest
from helpers import GAMES, assert_near, assert_share, one_table, same_rows

from casino.audit.run import audit
from casino.core.streams import Stream, stream_key
from casino.exact.odds import find_odds, listed_bets
from casino.games.catalogue import BUILT_IN, load_game

SOURCES = [*BUILT_IN, *sorted(map(str, GAMES.glob("*.yaml")))]
KEY = stream_key(1, "test", "draws")


@pytest.fixture(scope="module", params=SOURCES, ids=lambda source: source.rpartition("/")[2])
def source(request):
    return request.param


@pytest.fixture(scope="module")
def game(source):
    return load_game(source, allow_python=True)


def test_chances_add_up_and_agree_with_each_bet(game):
    for bet in game.bets:
        returns = game.returns(bet)
        assert sum(returns.before_free_spins.values()) == 1
        assert min(returns.before_free_spins) >= 0
        assert returns.mean == bet.rtp


def test_real_play_agrees_with_the_exact_odds(game):
    plays = 20_000
    odds = find_odds(game, listed_bets(game), plays, seed=1)
    for name, exact in odds.bets.items():
        assert_near(odds.simulated.bets[name].edge, exact.edge, exact.sd**2, plays)
        assert_share(odds.simulated.bets[name].hit_rate * plays, plays, exact.hit_rate)


def test_the_floors_rounds_agree_with_the_exact_odds(game):
    plays = 20_000
    results = Counter(result for result, _ in islice(game.rounds(Stream(KEY)), plays))
    for bet, *_ in game.families.values():
        back = sum(
            Fraction(bet.returns[result] * count, bet.denominator)
            for result, count in results.items()
        )
        assert_near(back / plays, bet.rtp, game.returns(bet).variance, plays)


def test_a_logged_outcome_gives_back_its_result(game):
    sent_to_a_worker = pickle.loads(pickle.dumps(game))
    for result, outcome in islice(sent_to_a_worker.rounds(Stream(KEY)), 500):
        assert game.result_of(outcome) == result
    assert game.result_of("no such outcome") is None


def test_both_engines_agree_and_the_audit_passes(source, game, run):
    stake = {"strategy": "fraction", "share": "1%"}
    scenario = one_table(
        "g",
        {"seats": 3, "min_bet": "0.07"},
        count=3,
        rounds=200,
        stake=stake,
        bets=list(game.families),
    )
    scenario["games"] = {"g": source}
    scenario["players"]["flat"] = {
        "count": 1,
        "table": "u",
        "bankroll": 500,
        "stake": "3.33",
        "rounds": 700,
    }
    scenario["players"]["p"]["table"], scenario["tables"]["u"] = "t", {"game": "g", "min_bet": 0}
    floor, fast = (run(scenario, replications=3, log=log, allow_python=True) for log in ("all", 0))
    assert set(fast.runs().engine) == {"fast"}
    same_rows(floor.path, fast.path, ["players", "hours", "runs"])
    found = audit(floor.path)
    assert (found.fault, found.wagers) == (None, fast.runs().wagers.sum())
