"""The exact odds of the poker games, against reference figures, formulas and real deals."""

import json
from fractions import Fraction
from math import comb

import pytest
from helpers import DATA, assert_near

import casino
from casino.games.cards.sets import all_patterns, copies_of
from casino.games.catalogue import load_game
from casino.games.poker import bets, solving
from casino.games.poker.orders import first_choices
from casino.games.poker.side_bets import ways_by_line
from casino.games.poker.variants import VARIANTS

FIGURES = {
    name: entry["figures"]
    for name, entry in json.loads((DATA / "poker.json").read_text()).items()
    if name != "_about"
}
ANTES = {
    "three_card_poker": FIGURES["three_card_poker_ante_play"],
    "let_it_ride": FIGURES["let_it_ride"]["take_back_when_indifferent"],
    "mississippi_stud": FIGURES["mississippi_stud"],
    "caribbean_stud": FIGURES["caribbean_stud"],
    "ultimate_holdem": FIGURES["ultimate_texas_holdem"],
}


def assert_matches(ante, figures):
    assert ante.edge == Fraction(figures["edge"])
    assert float(ante.mean_wager) == pytest.approx(figures["mean_wager"], abs=1e-6)
    risk = figures["element_of_risk_percent"]
    assert float(100 * ante.element_of_risk) == pytest.approx(risk, abs=1e-6)
    if "sd" in figures:
        assert ante.sd == pytest.approx(figures["sd"], abs=1e-6)
        ways = {str(back - 1): p * figures["cycle"] for back, p in ante.distribution.items()}
        assert ways == figures["combinations_by_net_result"]


@pytest.mark.parametrize("game", ANTES)
def test_the_ante_has_its_reference_figures(game):
    assert_matches(casino.odds(game).bets["ante"], ANTES[game])


@pytest.mark.parametrize("game", ["ultimate_holdem"])
def test_holdem_raises_500_starting_hands_four_times_and_counts_every_deal(game):
    best = solving.solved(load_game(game).posted, ())
    options = first_choices(best.plans[0].unpacked()[-1, 0])
    hands = [copies_of(all_patterns(2))[options == option].sum() for option in range(3)]
    assert hands == [826, 0, 500]
    deals = sum(ways for (decisions, _), ways in best.results[-1].items() if not decisions.wrong)
    assert deals == ANTES[game]["cycle"]


def test_a_chart_lets_the_even_hands_ride():
    even = {"4 to an outside straight": "ride", "4 to a straight and 4 high cards": "ride"}
    odds = casino.odds("let_it_ride", play={"four cards": even})
    assert_matches(odds.bets["ante"], FIGURES["let_it_ride"]["ride_when_indifferent"])


def test_the_side_bets():
    six, found = FIGURES["three_card_poker_6_card_bonus"], casino.odds("three_card_poker").bets
    assert found["pair_plus"].edge == Fraction(FIGURES["three_card_poker_pair_plus"]["edge"])
    assert found["six_card_bonus"].edge == Fraction(six["edge_A"])
    table_b = {"four_of_a_kind": 100, "full_house": 20, "flush": 15, "three_of_a_kind": 7}
    pays = {hand: f"{pay} to 1" for hand, pay in table_b.items()}
    changed = casino.odds({"kind": "three_card_poker", "six_card_bonus": pays})
    assert changed.bets["six_card_bonus"].edge == Fraction(six["edge_B"])
    assert ways_by_line(VARIANTS["three_card_poker"].side_bets[1]) == [
        *six["combinations"].values()
    ]


def test_trips_has_the_well_known_counts_of_seven_cards():
    ways = ways_by_line(VARIANTS["ultimate_holdem"].side_bets[0])
    assert ways[3:] == [6_461_620, 6_180_020, 4_047_644, 3_473_184, 224_848, 37_260, 4324]
    assert sum(ways) == comb(52, 7)


def test_a_royal_of_three_cards_pays_as_a_straight_flush_unless_it_is_listed():
    def edge(**pays):
        return load_game({"kind": "three_card_poker", "pair_plus": pays}).named["pair_plus"].edge

    usual = Fraction(402, 5525)
    assert edge(straight_flush="41 to 1") == usual - Fraction(48, 22_100)
    assert edge(royal_flush="41 to 1") == usual - Fraction(4, 22_100)


def test_other_pays_get_a_strategy_of_their_own(cli):
    cli("odds", "let_it_ride", "--chart", "usual.csv")
    game = {"kind": "let_it_ride", "pays": {"flush": "40 to 1", "straight": "19 to 2"}}
    assert casino.odds(game, play="usual.csv").play_cost.cost > Fraction(1, 100)


def test_with_one_decision_mistakes_mix_the_best_play_and_its_opposite():
    def edge(**options):
        return casino.odds("three_card_poker", **options).bets["ante"].edge

    opposite = edge(play={"Q-6-4 or better": "fold", "anything": "raise"})
    assert edge(mistakes="100%") == opposite
    assert edge(mistakes="7%") == (93 * edge() + 7 * opposite) / 100


@pytest.mark.parametrize(("play", "percent"), [("mimic_dealer", 3.45), ("never_fold", 7.65)])
def test_the_named_ways_to_play(play, percent):
    edge = casino.odds("three_card_poker", play=play).bets["ante"].edge
    assert round(float(100 * edge), 2) == percent


@pytest.mark.long
@pytest.mark.parametrize("game", ANTES)
@pytest.mark.parametrize("mistakes", ["0", "20%"])
def test_real_deals_give_each_result_as_often_as_it_is_counted(game, mistakes):
    plays = 2_000_000
    odds = casino.odds(game, mistakes=mistakes, simulate=plays, seed=1)
    for name, exact in odds.bets.items():
        seen = odds.simulated.bets[name].distribution
        assert set(seen) <= set(exact.distribution)
        for back, chance in exact.distribution.items():
            if chance * plays > 50:
                assert_near(seen[back] / plays, chance, chance * (1 - chance), plays)


@pytest.mark.parametrize("kind", VARIANTS.values(), ids=VARIANTS)
def test_listing_and_loading_a_game_do_not_solve_it(kind, cli, monkeypatch):
    monkeypatch.setattr(bets, "solved", None)
    assert kind.kind in cli("examples").out and kind.pays.key in cli("examples", kind.kind).out
    assert load_game(kind.kind).rules()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("pair_plus: {flush: 4}", "ambiguous as pays"),
        ("pair_plus: {full_house: 4 to 1}", "unknown hand 'full_house'"),
        ("ante_bonus: {straight: lose}", "write 'push'"),
        ("ante_bonus: {straight: 1e9 to 1}", "too large"),
        ("pays: {flush: 4 to 1}", "unknown key"),
    ],
)
def test_faulty_pays_are_refused(cli, write, keys, cause):
    error = cli("odds", write("g.yaml", f"kind: three_card_poker\n{keys}\n")).err
    assert "g.yaml, line 2" in error and cause in error
