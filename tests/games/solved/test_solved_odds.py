"""Games with decisions, loops and memory, against published figures, formulas and brute force."""

import json
from collections import Counter, defaultdict
from fractions import Fraction
from functools import partial
from itertools import permutations
from math import comb, sqrt

import numpy as np
import pytest
from helpers import DATA, assert_near
from small_games import CARDS, high_card, hold_and_spin, pass_line, piggy_bank, saver

import casino
from casino.games.catalogue import load_game
from casino.games.counting import states
from casino.games.counting.pay_table import PayTable
from casino.games.solved.built_in import RANKS, red_dog
from casino.games.solved.long_run import LongRun
from casino.games.solved.strategy import BEST, main_return

PUBLISHED = json.loads((DATA / "war_and_red_dog.json").read_text())
WAR = PUBLISHED["casino_war"]["figures"]


def assert_figures(bet, figures):
    assert bet.edge == Fraction(figures["edge"])
    found = bet.sd, float(bet.mean_wager), float(100 * bet.element_of_risk)
    stated = figures["sd"], figures["mean_wager"], figures["element_of_risk_percent"]
    assert found == pytest.approx(stated, abs=1e-6)


def test_casino_war():
    odds = casino.odds("casino_war")
    assert_figures(odds.bets["play"], WAR["war"])
    assert odds.bets["tie"].edge == Fraction(WAR["tie_edge"])
    assert "Best play: always war." in repr(odds)
    assert_figures(casino.odds("casino_war", play="surrender").bets["play"], WAR["surrender"])


def test_war_with_a_bonus_as_a_user_writes_it():
    def rule(chance, player):
        shoe = chance.deck(decks=6)

        def lead():
            return RANKS.index(shoe.draw()) - RANKS.index(shoe.draw(shared=True))

        if first := lead():
            return 1 if first > 0 else -1
        if player.choose("war", "surrender") == "surrender":
            return -1 / 2
        player.raise_by(1)
        return -2 if (second := lead()) < 0 else 1 if second else 2

    assert_figures(casino.odds(casino.Game("war", rule)).bets["play"], WAR["war_with_bonus"])


@pytest.mark.long_after(2)
@pytest.mark.parametrize("decks", PUBLISHED["red_dog"]["figures"])
def test_red_dog(decks):
    odds = casino.odds({"kind": "red_dog", "decks": decks})
    assert_figures(odds.bets["play"], PUBLISHED["red_dog"]["figures"][decks])


@pytest.mark.long
def test_red_dogs_state_leaves_nothing_out():
    """A built-in game is not checked each time that it is loaded, as a user's is."""
    game = casino.Game("g", partial(red_dog, decks=1))
    assert_figures(casino.odds(game).bets["play"], PUBLISHED["red_dog"]["figures"]["1"])


def split(deals, seen):
    """Sort whole deals by what the player has seen of them."""
    groups = defaultdict(list)
    for deal in deals:
        groups[seen(deal)].append(deal)
    return groups.values()


def high_card_by_brute_force(budget, mistakes=0):
    """The mean net result over every order of the cards, with each choice made on what is seen."""

    def decide(totals):
        """Each option has the total of a faultless player, and that of this one."""
        best, *others = sorted(totals, key=lambda pair: -pair[0])
        return best[0], (1 - mistakes) * best[1] + mistakes * (others or [best])[0][1]

    def second_choice(deals, staked):
        margin = sum(1 if own + more > up + down else -1 for own, up, more, down in deals)
        return decide([(margin * bets,) * 2 for bets in (staked, staked + 1) if bets <= budget])

    def first_choice(deals):
        totals = [(-len(deals) if deals[0][0] < 3 else 0,) * 2]
        for staked in range(2, min(budget, 3) + 1):
            later = [second_choice(each, staked) for each in split(deals, lambda d: d[2])]
            totals.append(tuple(map(sum, zip(*later, strict=True))))
        return decide(totals)

    deals = list(permutations(CARDS, 4))
    return Fraction(
        sum(first_choice(each)[1] for each in split(deals, lambda d: d[:2])), len(deals)
    )


@pytest.mark.parametrize("mistakes", [Fraction(0), Fraction(1, 10)])
def test_best_play_for_every_budget_against_brute_force(mistakes):
    game = load_game(casino.Game("high", high_card))
    assert game.solver.budgets == [1, 2, 3, 4]
    for budget in game.solver.budgets:
        decisions = game.solver.decisions(BEST._replace(mistakes=mistakes), budget)
        mean = LongRun(game.stated, decisions).mean(main_return) - 1
        assert mean == high_card_by_brute_force(budget, mistakes)
    assert game.played_as(None, "", mistakes).rtp - 1 == high_card_by_brute_force(4, mistakes)


def test_a_choice_knows_the_draws_before_it_and_none_after():
    def blind(chance, player):
        return 1 if player.choose(1, 2, 3) == chance.roll(3) else -1

    def sighted(chance, player):
        return 1 if chance.roll(3) == player.choose(1, 2, 3) else -1

    edges = [load_game(casino.Game("g", rule)).bets[0].edge for rule in (blind, sighted)]
    assert edges == [Fraction(1, 3), -1]


@pytest.mark.parametrize(("options", "wager"), [((0, 1), 1), ((1, 0), 2)])
def test_of_equal_options_the_first_is_taken(options, wager):
    def rule(chance, player):
        player.raise_by(more := player.choose(*options))
        return chance.pick([1, -1]) * (1 + more)

    assert load_game(casino.Game("g", rule)).bets[0].mean_wager == wager


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("cells", "count"), [(5, 2), (15, 6)])
def test_hold_and_spin_against_a_recursion(cells, count):
    known = {}

    def worth(coins, respins):
        if coins == cells or not respins:
            return coins * Fraction(95, 20) + (1000 if coins == cells else 0)
        if (coins, respins) not in known:
            free = cells - coins
            known[coins, respins] = sum(
                Fraction(comb(free, new) * 19 ** (free - new), 20**free)
                * worth(coins + new, 3 if new else respins - 1)
                for new in range(free + 1)
            )
        return known[coins, respins]

    game = load_game(hold_and_spin(cells, count))
    assert type(game) is PayTable and game.bets[0].rtp == worth(count, 3)


def test_a_loop_is_solved_as_in_the_gamblers_ruin():
    def walk(chance):
        at = 3
        while 0 < at < 20:
            chance.state(at)
            at += chance.pick({1: 2, -1: 3})
        return at

    ratio = Fraction(3, 2)
    odds = casino.odds(casino.Game("walk", walk, {"top": {20: "1 to 1"}}))
    assert odds.outcomes["20"] == (ratio**3 - 1) / (ratio**20 - 1)


def test_the_pass_line_with_odds():
    bet = casino.odds(casino.Game("pass", pass_line)).bets["play"]
    assert (bet.edge, bet.element_of_risk) == (Fraction(7, 495), Fraction(7, 825))


def test_a_state_includes_what_is_left_in_the_bags():
    def draws_to_an_ace(chance):
        bag = chance.bag({"ace": 2, "low": 3, "high": 3})
        while (card := bag.draw()) == "low":
            chance.state()
        return card, bag.draw()

    orders = Counter()
    for order in permutations("aalllhhh"):
        first = next(at for at, card in enumerate(order) if card != "l")
        orders[order[first] + order[first + 1]] += 1
    odds = casino.odds(casino.Game("g", draws_to_an_ace, {"bet": {}}))
    assert odds.outcomes["ace-low"] == Fraction(orders["al"], orders.total())


@pytest.mark.parametrize("risk", [2, 0])
def test_when_to_stop_in_a_loop(risk):
    """A die pays a sixth of its face. It may be rolled again, at a risk in 20 of losing all."""

    def rule(chance, player):
        while True:
            chance.state()
            face = chance.roll()
            if player.choose("again", "keep") == "keep":
                return Fraction(face, 6) - 1
            if chance.roll(20) <= risk:
                return -1

    goes_on = 1 - Fraction(risk, 20)
    by_least_kept = [
        Fraction(sum(range(least, 7)), 36) / (1 - goes_on * (least - 1) / 6)
        for least in range(1, 7)
    ]
    assert load_game(casino.Game("g", rule)).bets[0].rtp == max(by_least_kept)


def test_a_memory_gives_long_run_odds_and_a_true_standard_error():
    odds = casino.odds(piggy_bank(), simulate=5000, seed=1)
    assert odds.bets["spin"].distribution == {
        0: Fraction(22, 25),
        5: Fraction(1, 10),
        20: Fraction(1, 50),
    }
    # In the long run each 1 is worth 4, so a total varies as if it paid that at once.
    variance = (16 + 25) / 10 - 0.9**2
    assert odds.simulated.bets["spin"].se == pytest.approx(sqrt(variance / 5000))
    assert_near(odds.simulated.bets["spin"].edge, 0.1, variance, 5000)
    with pytest.raises(casino.ScenarioError, match="needs independent rounds"):
        casino.odds(piggy_bank(), plays=100)


def test_best_play_allows_for_what_it_does_to_the_memory():
    def rule(chance, player):
        if chance.roll(10) == 1:
            chance.memory = 0
        return saver(chance, player)

    def mean_return(saves):
        moves, backs = np.zeros((2, 2)), np.zeros(2)
        for before in (0, 1):
            for tokens, chance in (0, 0.1), (before, 0.9):
                if not saves[tokens]:
                    moves[before, tokens] += chance
                    backs[before] += chance / 2
                    continue
                moves[before] += chance / 2
                backs[before] += chance / 2 * 3 * tokens
        return (np.linalg.matrix_power(moves, 1000) @ backs)[0]

    best = max(mean_return((a, b)) for a in (0, 1) for b in (0, 1))
    assert float(load_game(casino.Game("g", rule, memory=0)).bets[0].rtp) == pytest.approx(best)
    assert best > 0.5  # which is all that a player who looks at one round would get


def collector(needed, prize):
    """A round hands half back, or buys a token. The side bet wins if the table has no token."""

    def rule(chance, player):
        if not chance.memory:
            player.side_bet("empty", "2 for 1")
        if player.choose("cash", "save") == "cash":
            return -1 / 2
        chance.memory = (chance.memory + 1) % needed
        return -1 if chance.memory else prize - 1

    return casino.Game("g", rule, memory=0)


@pytest.mark.parametrize(("needed", "prize"), [(3, 2), (5, 4), (7, 4)])
def test_best_play_is_found_where_a_short_sighted_one_has_several_long_runs(needed, prize):
    rtp = load_game(collector(needed, prize)).bets[0].rtp
    assert rtp == Fraction(prize, needed)


def test_a_side_bet_on_the_memory_follows_the_play():
    game = collector(3, 2)
    assert casino.odds(game).bets["empty"].rtp == Fraction(2, 3)
    assert casino.odds(game, play={"after memory=0": "cash"}).bets["empty"].rtp == 2


def test_a_situation_is_named_by_the_memory_at_its_state():
    def rule(chance, player):
        chance.memory = chance.roll(2)
        chance.state(step=1)
        return -int(player.choose(1, 2) != chance.memory)

    lines = load_game(casino.Game("g", rule, memory=1)).chart_lines
    assert [line.situation for line in lines] == ["at memory=1 step=1", "at memory=2 step=1"]


def test_a_variable_that_no_longer_matters_may_be_left_out_of_a_state(monkeypatch):
    monkeypatch.setattr(states, "MOST_RECOUNTED", 1000)

    def rule(chance):
        rolls = [object()]
        while rolls[-1] not in (1, 2):
            chance.state()
            rolls.append(chance.roll())
        return rolls[-1]

    assert casino.odds(casino.Game("g", rule, {"one": {1: "1 to 1"}})).bets["one"].edge == 0


def test_equal_options_do_not_stall_the_search_for_a_memorys_best_play():
    assert load_game(casino.Game("g", saver, memory=0)).bets[0].rtp == Fraction(3, 4)


@pytest.mark.parametrize("mistakes", [None, "20%"])
@pytest.mark.parametrize("rule", [high_card, pass_line])
def test_real_deals_agree(rule, mistakes):
    odds = casino.odds(casino.Game("g", rule), simulate=4000, seed=1, mistakes=mistakes)
    exact = odds.bets["play"]
    assert_near(odds.simulated.bets["play"].edge, exact.edge, exact.sd**2, 4000)


def test_a_simulation_runs_the_rule_itself():
    loses = []
    game = casino.Game("g", lambda c, p: (p.choose(1, 2) - c.roll(2), -1)[len(loses)])
    assert casino.odds(game).bets["play"].edge == Fraction(-1, 2)
    loses.append(True)
    assert casino.odds(game, simulate=50).simulated.bets["play"].edge == 1


def test_a_player_who_never_decides_has_a_plain_pay_table():
    game = load_game(casino.Game("g", lambda chance, player: 0.95 if chance.roll(2) == 1 else -1))
    assert type(game) is PayTable and not game.style.shared
    assert game.bets[0].edge == Fraction(1, 40)


def test_a_total_of_raised_bets_against_a_convolution():
    odds = casino.odds("casino_war", bet="play", plays=2)
    chances = odds.bets["play"].distribution.items()
    ahead = sum(p * q for a, p in chances for b, q in chances if a + b < 2)
    assert odds.house_ahead.bets["play"]["chance"] == pytest.approx(float(ahead))


@pytest.mark.long_after(1)
@pytest.mark.parametrize("name", ["dog.csv", "dog.xlsx"])
def test_a_chart_is_written_and_read_back(cli, name):
    assert cli("odds", "red_dog", "--chart", name).status == 0
    assert (
        cli("odds", "red_dog", "--play", name, "--json").json["bets"]["play"]["edge"] == "523/16575"
    )


def test_an_edited_chart_costs_what_it_should(write):
    chart = write("dog.csv", "situation,play\nAt spread=7,Call\n")
    # Five pairs of ranks have seven between them, and the raise gains 28 - 22 in 50.
    cost = Fraction(5 * 16, comb(52, 2)) * Fraction(6, 50)
    assert casino.odds("red_dog", play=chart).bets["play"].edge == Fraction(523, 16575) + cost


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("situation,play\nat spread=12,call", "line 2: the game has no situation 'at spread=12'"),
        ("situation,play\nat spread=7,fold", "line 2: unknown option 'fold'"),
        ("situation,play\nat spread=7,call\nat spread=7,raise", "line 3: .* has two rows"),
        ("at spread=7,call", "line 1: a chart has the titles"),
    ],
)
def test_a_faulty_chart_is_refused(write, rows, message):
    with pytest.raises(casino.ScenarioError, match=message):
        casino.odds("red_dog", play=write("dog.csv", rows))


def test_a_chart_tells_like_states_apart_where_their_best_play_differs(tmp_path):
    def rule(chance, player):
        bag = chance.bag([-1, 1])
        bag.draw()
        chance.state(cards=1)
        return player.choose(-1, 1) * bag.draw()

    game, chart = casino.Game("g", rule), tmp_path / "chart.csv"
    casino.odds(game, chart=chart)
    assert "at cards=1 (as after 1),'-1" in chart.read_text("utf-8")
    assert casino.odds(game, play=chart).bets["play"].edge == -1
