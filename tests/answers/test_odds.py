"""`casino.odds` and `casino.tune` as typed answers, and the odds of a family with no hooks."""

import json
import pickle
from collections import Counter
from fractions import Fraction
from random import Random
from statistics import fmean, stdev

import pytest
from helpers import assert_near

import casino
from casino.games import catalogue
from casino.games.counting.returns import Returns
from casino.games.family import Bet, Kind, Playable, Style
from casino.games.odds import Odds, StrategyChart


class Six(Playable):
    """A six pays 4 to 1. The game has only what `Playable` demands."""

    name, style = "six", Style()
    bets = (Bet("six", (0, 0, 0, 0, 0, 5), 1, Fraction(5, 6)),)
    rules = outcome_text = result_of = None

    def returns(self, bet):
        return Returns(1, {0: Fraction(5, 6), 5: Fraction(1, 6)})

    def tally(self, plays, key, tick):
        return Counter(Random(1).choices(range(6), k=plays))


class SixWithAPot(Six):
    has_state = True


class CoinOdds(Odds):
    allows_for_state, rows = True, 1

    def chart(self):
        rows = [[f"toss {n}", "raise"] for n in range(self.rows)]
        return StrategyChart("coin", ["seen", "play"], rows, {}, {}, "", "")


class Coin(Playable):
    """Tails loses. On heads the player wins 1 to 4, or may first double the stake."""

    name, style, main_bet = "coin", Style(), "toss"
    bets = (Bet("toss", (0, 6), 4, Fraction(3, 4), mean_wager=Fraction(3, 2)),)
    rules = outcome_text = None

    def played_as(self, play, owner, mistakes):
        doubles = mistakes if play else 1 - mistakes
        return Bet("toss:own", (0, 5, 6), 4, (5 + doubles) / 8, mean_wager=1 + doubles / 2)

    def returns(self, bet):
        doubled = bet.mean_wager - 1
        return Returns(4, {0: Fraction(1, 2), 5: Fraction(1, 2) - doubled, 6: doubled})

    def odds(self, only=None, played=None):
        return CoinOdds(self, only, played)


@pytest.fixture
def kind(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def kind(game):
        monkeypatch.setitem(catalogue.KINDS, "six", Kind(lambda name, section: game()))
        return {"kind": "six"}

    return kind


def test_a_family_with_no_hooks_has_true_odds(kind):
    odds = casino.odds(kind(Six), simulate=5000, seed=1, plays=2, stake=6)
    assert (odds.bets["six"].edge, odds.bets["six"].hit_rate) == (Fraction(1, 6), Fraction(1, 6))
    assert_near(odds.simulated.bets["six"].edge, Fraction(1, 6), Fraction(125, 36), 5000)
    assert odds.house_ahead.bets["six"]["chance"] == pytest.approx(25 / 36)
    assert odds.stake.bets["six"].mean == -1 and "-$1.000 a play" in repr(odds)


@pytest.mark.parametrize(
    ("option", "refusal"),
    [
        ({"target_edge": "5%"}, "no one pay sets the edge of six"),
        ({"par": "par.csv"}, "no PAR sheet"),
        ({"chart": "chart.csv"}, "none to set at six"),
        ({"mistakes": "5%"}, "'mistakes' is for a game with decisions"),
    ],
)
def test_what_needs_a_hook_is_refused(kind, option, refusal):
    with pytest.raises(casino.ScenarioError, match=refusal):
        casino.odds(kind(Six), **option)


def test_only_a_bet_that_can_be_raised_shows_its_element_of_risk(kind):
    plain, raised = casino.odds(kind(Six)), casino.odds(kind(Coin))
    assert (plain.bets["six"].mean_wager, plain["bets"]["six"]["element_of_risk"]) == (1, "1/6")
    assert "Element of risk" not in repr(plain) and "play_cost" not in raised
    assert raised.bets["toss"].element_of_risk == Fraction(1, 4) / Fraction(3, 2)
    assert "1.5000" in repr(raised) and raised.to_frame().mean_wager[0] == 1.5


@pytest.mark.parametrize(
    ("options", "cost", "words"),
    [
        ({"play": "timid"}, "1/8", "costs 12.500 points against the best strategy"),
        ({"mistakes": "10%"}, "1/80", "26.250% in place of 25.000%"),
        ({"play": "timid", "mistakes": "100%"}, "0", "costs nothing"),
    ],
)
def test_any_game_with_decisions_shows_what_a_way_to_play_costs(kind, options, cost, words):
    odds = casino.odds(kind(Coin), **options)
    assert odds["play_cost"] == {"bet": "toss", "best_edge": "1/4", "cost": cost}
    assert words in repr(odds)


def test_a_chart_with_no_sections_is_drawn_unless_it_is_too_long(kind, monkeypatch, tmp_path):
    casino.odds(kind(Coin), chart="short.svg")
    assert "toss 0" in (tmp_path / "short.svg").read_text("utf-8")
    monkeypatch.setattr(CoinOdds, "rows", 1000)
    with pytest.raises(casino.ScenarioError, match="1,000 rows is too long to draw"):
        casino.odds(kind(Coin), chart="long.svg")


def test_a_family_with_state_and_no_odds_of_its_own_is_refused(kind):
    with pytest.raises(casino.ScenarioError, match="depends on the rounds before it"):
        casino.odds(kind(SixWithAPot))


def test_the_answer_is_the_commands_json_and_text(cli):
    options = {"bet": "pass", "simulate": 50, "seed": 1, "plays": 9, "observed": "50%", "stake": 5}
    flags = [f"--{key}={value}" for key, value in options.items()]
    odds = casino.odds("craps", against="craps", **options)
    command = "odds", "craps", "--against=craps", *flags
    assert odds == json.loads(json.dumps(odds)) == cli(*command, "--json").json
    assert repr(odds) == repr(pickle.loads(pickle.dumps(odds))) == cli(*command).out.rstrip()
    assert (odds.bets["pass"].edge, odds["bets"]["pass"]["edge"]) == (Fraction(7, 495), "7/495")


def test_the_frame_has_a_row_of_numbers_for_each_bet():
    frame = casino.odds("european_roulette", simulate=100, seed=1).to_frame().set_index("bet")
    assert set(frame.dtypes.astype(str)) == {"float64"}
    assert frame.edge.tolist() == pytest.approx([1 / 37] * len(frame))
    assert frame.hit_rate["red"] == pytest.approx(18 / 37) and "simulated_se" in frame


def test_a_tuned_machine_lists_its_stops():
    tuned = casino.tune("orchard", "90%")
    assert (tuned.rtp, tuned.stops) == (tuned["rtp"], tuned["stops"])
    assert Fraction(tuned.rtp) == casino.odds(tuned.definition).bets["coins_3"].rtp
    assert tuned.to_frame().to_dict("records") == tuned.stops != []


@pytest.mark.long
def test_a_side_bet_is_simulated_beside_the_strategy_that_was_asked_for():
    game = {"kind": "blackjack", "decks": "infinite"}
    hand, side = (
        casino.odds(game, bet=bet, play="never_bust", simulate=500, seed=1).simulated
        for bet in ("hand", "perfect_pairs")
    )
    assert side.true_counts == hand.true_counts


@pytest.mark.parametrize(
    ("game", "bet", "cents", "nets"),
    [
        ("prime", None, 1000, {back: 10 * back - 10 for back in range(100)}),
        ("baccarat", "banker", 30, {0: -0.3, 1: 0, Fraction(39, 20): 0.28}),  # not 28.5 cents
    ],
)
def test_a_simulation_is_given_in_dollars(game, bet, cents, nets):
    odds = casino.odds(game, bet=bet, stake=cents / 100, simulate=400, seed=1)
    ((name, exact),) = odds["stake"]["bets"].items()
    counts = odds.simulated.bets[name].distribution
    results = [nets[back] for back, times in counts.items() for _ in range(times)]
    seen = {"mean": fmean(results), "sd": stdev(results), "se": exact["sd"] / 20}
    assert exact["simulated"] == pytest.approx(seen)
    assert f"${abs(seen['mean']):.3f}" in repr(odds).partition("Simulated over 400 plays")[2]
    assert "nan" not in repr(casino.odds(game, bet=bet, stake=1, simulate=1).stake)
