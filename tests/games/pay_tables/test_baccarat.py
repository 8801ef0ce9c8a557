import hashlib
import json
from fractions import Fraction

import pytest
from helpers import DATA, assert_near, one_table

import casino
from casino.auditing.run import audit
from casino.games.catalogue import load_game
from casino.games.counting.branches import outcome_chances
from casino.games.pay_tables import baccarat

EDGES = {
    name: Fraction(edge)
    for name, edge in json.loads((DATA / "baccarat.json").read_text())["edges"].items()
}
EZ = {"kind": "baccarat", "commission": "ez"}


def game_with(**keys):
    return load_game({"kind": "baccarat", **keys})


@pytest.mark.parametrize(
    ("keys", "bet", "known"),
    [
        ({}, "banker", "banker"),
        ({}, "tie", "tie_8"),
        ({"pays": {"tie": "9 to 1"}}, "tie", "tie_9"),
        ({"commission": "half_on_6"}, "banker", "banker_6_pays_half"),
        ({"commission": "ez"}, "banker", "ez_banker"),
        ({"commission": "ez"}, "player", "player"),
        ({"commission": "ez"}, "banker_pair", "pair"),
        ({"commission": "ez"}, "dragon_7", "dragon_7"),
        ({"commission": "ez"}, "panda_8", "panda_8"),
    ],
)
def test_edges_are_the_references(keys, bet, known):
    assert game_with(**keys).find_bets(bet)[0].edge == EDGES[known]


@pytest.mark.parametrize("keys", [{}, {"commission": "half_on_6"}, {"pays": {"tie": "9 to 1"}}])
def test_the_released_outcomes_keep_their_order_and_weights(keys):
    game = game_with(**keys)
    assert (
        hashlib.sha256(repr((game.outcomes, game.weights)).encode()).hexdigest()[:16]
        == "ad5d0c2d13ab4571"
    )


def test_any_commission_comes_off_the_bankers_win():
    usual = casino.odds("baccarat").bets["banker"]
    banker = game_with(commission="2.75%").bets[0]
    assert banker.edge == usual.edge - usual.top_chance * Fraction("0.0225")
    assert game_with(pays={"banker": "389 to 400"}).bets[0] == banker


@pytest.mark.long
def test_one_deck_is_counted_as_its_rule_plays():
    counted = baccarat.coup_chances(1, True)
    assert counted == outcome_chances(lambda chance: baccarat.rule(chance, 1, True))
    bets = casino.odds(EZ | {"decks": 1}).bets
    assert bets["player_pair"].top_chance == Fraction(3, 51)


def test_real_deals_agree_with_the_count():
    plays = 20_000
    odds = casino.odds(EZ | {"decks": 1}, simulate=plays, seed=1)
    for name, exact in odds.bets.items():
        assert_near(odds.simulated.bets[name].edge, exact.edge, exact.sd**2, plays)


def test_a_dragon_pushes_the_banker_and_shows_in_the_log(run):
    layout = {"banker": 10, "dragon_7": 1}
    scenario = one_table(EZ, {"min_bet": 1}, layout=layout, rounds=300)
    results = run(scenario, log="all", engine="events")
    wagers = results.wagers()
    dragons = wagers[wagers.outcome.astype(str).str.endswith("dragon 7")]
    assert set(zip(dragons.bet, dragons.payout_cents, strict=True)) == {
        ("banker", 1000),
        ("dragon_7", 4100),
    }
    assert audit(results.path).fault is None


def test_a_side_bet_says_that_it_needs_ez(cli):
    assert "'commission: ez'" in cli("odds", "baccarat", "--bet", "Dragon 7").err


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"pays": {"panda_8": "25 to 1"}}, "'commission: ez'"),
        ({"pays": {"tei": "9 to 1"}}, "did you mean 'tie'"),
        ({"pays": {"tie": 9}}, "ambiguous"),
        ({"pays": {"banker": "1 to 1"}, "commission": "4%"}, "drop one of them"),
        ({"commission": 1}, "write a percentage"),
        ({"commission": "easy"}, "ez or half_on_6"),
        ({"decks": 0}, "too small"),
    ],
)
def test_errors(keys, cause):
    with pytest.raises(casino.ScenarioError, match=cause):
        game_with(**keys)
