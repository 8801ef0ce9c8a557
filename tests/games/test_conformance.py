"""Every built-in game and every bundled game file gets these tests without being named."""

import pickle
from fractions import Fraction

import pytest
from helpers import (
    GAMES,
    assert_near,
    assert_share,
    one_table,
    result_of,
    same_rows,
    texts_of,
    wagers_on_the_floor,
)

from casino.auditing.run import audit
from casino.core.records import defaults_of
from casino.games.catalogue import BUILT_IN, load_game
from casino.games.referee import OutcomeReferee, Settlement
from casino.games.rounds import Rules

SOURCES = [*BUILT_IN, *sorted(map(str, GAMES.glob("*.yaml")))]


@pytest.fixture(scope="module", params=SOURCES, ids=lambda source: source.rpartition("/")[2])
def source(request):
    return request.param


@pytest.fixture(scope="module")
def game(source):
    return load_game(source, allow_python=True)


def decides_with_state(game):
    """Video poker has decisions too, but is a plain pay table."""
    return game.main_bet and game.has_state


def test_chances_add_up_and_agree_with_each_bet(game):
    for bet in game.bets:
        returns = game.returns(bet)
        chances = returns.before_free_spins
        assert returns.mean == bet.rtp
        if game.has_state and bet.name == game.main_bet:  # only its mean is exact; a raise can lose
            assert sum(chances.values()) == pytest.approx(1, abs=1e-9)
            mean = sum(back * chance for back, chance in chances.items())
            assert mean == pytest.approx(bet.rtp, abs=1e-4)
        else:
            assert sum(chances.values()) == 1
            assert min(chances) >= 0


def test_a_game_whose_table_keeps_state_says_so(game):
    """Or else its tables would share one record, and its edges would be taken as exact."""
    own_state = set(defaults_of(type(game.rules()))) - set(defaults_of(Rules))
    assert game.has_state or not own_state


def test_real_play_agrees_with_the_exact_odds(game):
    plays = 20_000
    odds = game.odds()
    odds.simulate(plays, seed=1)
    for name, exact in odds.bets.items():
        assert_near(odds.simulated.bets[name].edge, exact.edge, exact.sd**2, plays)
        assert_share(odds.simulated.bets[name].hit_rate * plays, plays, exact.hit_rate)


def test_the_floors_rounds_agree_with_the_exact_odds(game):
    plays = 5000 if decides_with_state(game) else 20_000  # such a round is slow in plain Python
    for bet, *_ in game.families.values():
        paid = [paid for _, paid in wagers_on_the_floor(game, bet, plays)]
        mean = Fraction(sum(paid), len(paid) * bet.denominator)
        assert_near(mean, bet.rtp, game.returns(bet).variance, len(paid))


def test_a_logged_outcome_gives_back_its_payout(game):
    sent_to_a_worker = pickle.loads(pickle.dumps(game))
    bet = next(bet for bet in game.bets if not bet.lasts)
    outcomes, paid = zip(*wagers_on_the_floor(sent_to_a_worker, bet, 500), strict=True)
    assert game.result_of("no such outcome") is None
    if not decides_with_state(game):  # or else no one result settles a round
        assert tuple(bet.returns[result_of(game, outcome)] for outcome in outcomes) == paid
    if isinstance(referee := game.referee(), OutcomeReferee):  # the audit below tries the others
        rows = referee.settle(bet, texts_of([*outcomes, "no such outcome"]))
        *settled, impossible = map(Settlement._make, rows.tolist())
        assert impossible.back < 0
        for each, back in zip(settled, paid, strict=True):
            raised = each.staked - 1
            assert Fraction(each.back, each.per) - raised == Fraction(back, bet.denominator)


def test_both_engines_agree_and_the_audit_passes(source, game, run):
    stake = {"strategy": "fraction", "share": "1%"}
    names = [name for name, bets in game.families.items() if not bets[0].backs]
    betting = (
        {"layout": dict.fromkeys(names, "1x")} if decides_with_state(game) else {"bets": names}
    )
    table = {"seats": 3, "min_bet": "0.07"}
    scenario = one_table("g", table, count=3, rounds=200, stake=stake, **betting)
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
