"""Every built-in game and every bundled game file gets these tests without being named."""

import pickle
from fractions import Fraction

import pytest
from helpers import GAMES, assert_near, assert_share, one_table, same_rows, wagers_on_the_floor

from casino.auditing.run import audit
from casino.games.catalogue import BUILT_IN, load_game

# Blackjack has no one result that settles a round, and so has tests of its own.
SOURCES = [
    *(name for name in BUILT_IN if name != "blackjack"),
    *sorted(map(str, GAMES.glob("*.yaml"))),
]


@pytest.fixture(scope="module", params=SOURCES, ids=lambda source: source.rpartition("/")[2])
def source(request):
    return request.param


@pytest.fixture(scope="module")
def game(source):
    return load_game(source, allow_python=True)


def one_round_families(game):
    """Bets that last have tests of their own."""
    return {name: bets for name, bets in game.families.items() if not bets[0].lasts}


def test_chances_add_up_and_agree_with_each_bet(game):
    for bet in game.bets:
        returns = game.returns(bet)
        assert sum(returns.before_free_spins.values()) == 1
        assert min(returns.before_free_spins) >= 0
        assert returns.mean == bet.rtp


def test_real_play_agrees_with_the_exact_odds(game):
    plays = 20_000
    odds = game.odds()
    odds.simulate(plays, seed=1)
    for name, exact in odds.bets.items():
        assert_near(odds.simulated.bets[name].edge, exact.edge, exact.sd**2, plays)
        assert_share(odds.simulated.bets[name].hit_rate * plays, plays, exact.hit_rate)


def test_the_floors_rounds_agree_with_the_exact_odds(game):
    plays = 20_000
    for bet, *_ in one_round_families(game).values():
        back = Fraction(
            sum(paid for _, paid in wagers_on_the_floor(game, bet, plays)), bet.denominator
        )
        assert_near(back / plays, bet.rtp, game.returns(bet).variance, plays)


def test_a_logged_outcome_gives_back_its_result(game):
    sent_to_a_worker, bet = (
        pickle.loads(pickle.dumps(game)),
        next(iter(one_round_families(game).values()))[0],
    )
    for outcome, paid in wagers_on_the_floor(sent_to_a_worker, bet, 500):
        assert bet.returns[game.result_of(outcome)] == paid
    assert game.result_of("no such outcome") is None


def test_both_engines_agree_and_the_audit_passes(source, game, run):
    stake = {"strategy": "fraction", "share": "1%"}
    scenario = one_table(
        "g",
        {"seats": 3, "min_bet": "0.07"},
        count=3,
        rounds=200,
        stake=stake,
        bets=[name for name, bets in game.families.items() if not bets[0].backs],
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
    floor, calendar, fast = (
        run(scenario, replications=3, log=log, engine=engine, allow_python=True)
        for engine, log in (("events", "all"), ("fast", "all"), ("fast", 0))
    )
    same_rows(floor.path, calendar.path)
    assert set(fast.runs().engine) == {"fast"}
    same_rows(floor.path, fast.path, ["players", "hours", "runs"])
    found = audit(floor.path)
    assert (found.fault, found.wagers) == (None, fast.runs().wagers.sum())
