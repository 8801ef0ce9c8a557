"""The expected win has the mean of the win less the meters, and far less of its luck."""

from fractions import Fraction
from math import comb, sqrt
from random import Random

import numpy as np
import pandas as pd
import pytest
from helpers import ERRORS, assert_near, assert_share, layout_table, one_table, played, prizes
from layout_floors import STAKES, layout_floor, some_of
from week_floors import week_floor

from casino.engines.calendar import engine as calendar
from casino.engines.simpy_floor import engine as simpy_floor
from casino.floor import expectation
from casino.games.catalogue import BUILT_IN
from casino.scenario.loading import load_scenario

COUNTER = {"play": "hi_lo", "stake": {"strategy": "hi_lo", "base": 10, "ramp": {1: 4, 3: 12}}}


class Runs(list):
    """A sink that keeps only the table `runs`."""

    def add(self, table, block):
        if table == "runs":
            self.append(pd.DataFrame({k: v for k, v in block.items() if k != "engine"}, copy=True))


def runs_of(scenario, replications, engine=calendar):
    sink = Runs()
    engine.play(load_scenario({"seed": 1} | scenario).cases[0], range(replications), False, sink)
    return pd.concat(sink)


def z_of(gaps):
    return gaps.mean() / gaps.sem() if gaps.std() > 1e-6 else 0


def luck_in(runs):
    return runs.win_cents - runs.meter_cents - runs.expected_cents


def blackjack(rules, **players):
    players = {"bankroll": 10**6, "rounds": 200, **players}
    return one_table({"kind": "blackjack", **rules}, {"seats": 3, "min_bet": 10}, **players)


def built_in_floor(number):
    """Each built-in game in turn, with odd stakes so that payouts are rounded."""
    pick, game = Random(number), sorted(BUILT_IN)[number % len(BUILT_IN)]
    players = {"count": 2, "stake": pick.choice([*STAKES, "0.37"]), "bankroll": 60, "rounds": 40}
    players |= some_of(pick, goal=[90], stop_loss=[25], loss_rebate=["10%"], buy_in=[7])
    return one_table(game, {"min_bet": "0.05", "max_bet": 20}, **players) | {"duration": "1h"}


@pytest.mark.long
@pytest.mark.parametrize(
    ("make", "days"), [(week_floor, 1500), (layout_floor, 1500), (built_in_floor, 30_000)]
)
@pytest.mark.parametrize("part", range(2))
def test_on_generated_floors_the_luck_averages_zero(make, days, part):
    scores = []
    for number in range(part, 32, 2):
        scenario = make(number)
        runs = runs_of(scenario, days // 10 if scenario["duration"] == "26h" else days)
        scores += [z_of(luck_in(runs)), z_of(runs.rebate_cents - runs.expected_rebate_cents)]
        assert max(map(abs, scores)) < ERRORS, f"floor {number}"
    assert abs(sum(scores)) < ERRORS * sqrt(np.count_nonzero(scores))


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("rules", "players", "is_theo_off"),
    [
        ({"decks": 1, "penetration": "80%"}, COUNTER, True),
        ({"decks": 1, "hole_card": "european", "surrender": True}, COUNTER | {"count": 3}, True),
        ({"resplit_aces": True}, {"bankroll": 15, "rounds": 3}, True),
        ({"decks": 1, "penetration": "84%"}, {"count": 3, "mistakes": "5%"}, False),
        ({"decks": 2}, {"layout": {"hand": "1x", "perfect_pairs": 50, "21_plus_3": 50}}, False),
    ],
)
def test_at_blackjack_it_is_true_where_the_theoretical_win_is_not(rules, players, is_theo_off):
    runs = runs_of(blackjack(rules, **players), 100_000 if "bankroll" in players else 6000)
    assert abs(z_of(luck_in(runs))) < ERRORS
    assert runs.expected_cents.std() < runs.win_cents.std() / 3
    if is_theo_off:
        assert abs(z_of(runs.win_cents - runs.theo_cents)) > ERRORS


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    "rules", [{}, {"decks": 1, "soft_17": "hit"}, {"decks": "infinite"}, {"hole_card": "european"}]
)
@pytest.mark.parametrize(
    "layout", [{"hand": 10}, {"hand": 10, "21_plus_3": 10, "perfect_pairs": 5}]
)
def test_from_a_fresh_shoe_it_agrees_closely_with_the_calculated_edge(rules, layout):
    runs = runs_of(blackjack({"penetration": "0%", **rules}, layout=layout), 2000)
    assert abs(z_of(runs.expected_cents - runs.theo_cents)) < ERRORS
    assert runs.expected_cents.std() < runs.win_cents.std() / 10


@pytest.mark.long
def test_a_cut_card_costs_a_single_deck_player_about_an_eighth_of_a_point():
    runs = runs_of(blackjack({"decks": 1, "penetration": "65%"}, rounds=2000), 2000)
    points = 100 * (runs.expected_cents - runs.theo_cents).mean() / (2000 * 1000)
    assert 0.09 < points < 0.17


def dont_pass_for_one_roll():
    return one_table("craps", bets="dont_pass", rounds=1)


def test_a_bet_that_is_taken_down_gives_up_its_worth():
    """After one roll the bet has won on 2 or 3, lost on 7 or 11, or else comes back."""
    runs = runs_of(dont_pass_for_one_roll(), 20_000)
    assert_near(runs.expected_cents.mean(), 1000 * (8 - 3) / 36, runs.expected_cents.var(), 20_000)


def test_the_check_notices_a_correction_that_is_left_out(monkeypatch):
    monkeypatch.setattr(expectation, "note_taken_down", lambda *_: None)
    assert z_of(luck_in(runs_of(dont_pass_for_one_roll(), 1000, simpy_floor))) > ERRORS


def test_it_allows_for_rounding_whose_mean_is_not_known():
    """A stake of 7 cents gets back 7 or 14, for 7.9997 or 14.9996."""
    game = {"kind": "prizes", "stake": 1000, "prizes": {"1142.81": "1/4", "2142.81": "1/4"}}
    runs = runs_of(one_table(game, {"min_bet": "0.01"}, stake="0.07", rounds=1000), 200)
    assert_near(runs.expected_cents.mean(), 1000 * 7 / 4, runs.expected_cents.var(), 200)
    assert runs.theo_cents.mean() < 1745


@pytest.mark.long
def test_it_holds_for_a_behaviour_at_blackjack():
    def all_in(player):
        while True:
            yield player.balance_cents

    runs = runs_of(blackjack({}, bankroll=20, rounds=2, behaviour=all_in), 3000, simpy_floor)
    assert abs(z_of(luck_in(runs))) < ERRORS
    assert z_of(runs.expected_cents - runs.theo_cents) > ERRORS


def with_jackpot(**jackpot):
    scenario = one_table(prizes(x2="45%"), {"jackpot": "grand"}, stake=1, rounds=200)
    grand = {"seed": 30, "contribution": "5%", "chance": "1/500", **jackpot}
    return scenario | {"jackpots": {"grand": grand}, "house": {"tax": "10%"}}


@pytest.mark.parametrize("meter", [30, 5000])
def test_a_meter_is_owed_wherever_it_starts(meter):
    runs = runs_of(with_jackpot(meter=meter), 2000)
    assert runs.expected_cents.to_numpy() == pytest.approx(200 * (10 - 5 - 3000 / 500))
    assert abs(z_of(luck_in(runs))) < ERRORS
    unhit = runs[runs.jackpot_cents == 0]
    assert (unhit.meter_cents == 200 * 5).all()
    assert runs.jackpot_cents[runs.jackpot_cents > 0].min() > meter * 100
    kept = runs.win_cents - runs.meter_cents
    assert (runs.profit_cents == kept - runs.tax_cents).all()
    assert (runs.tax_cents - kept / 10).abs().max() < 1
    assert (runs.lowest_cents <= kept.clip(upper=0)).all()
    assert runs.lowest_cents.min() > -300_00


def test_a_meter_alone_can_break_the_house():
    scenario = with_jackpot(chance="1 in 1000000000000") | {"house": {"bankroll": 1}}
    scenario["games"]["own"] = prizes(x1="100%")
    scenario["players"]["p"]["rounds"] = 100
    (run,) = played("simpy_floor", scenario, range(1)).rows["runs"]
    assert (run["house_broke"], run["wagers"], run["lowest_cents"]) == (True, 21, -105)


def test_a_rebate_counts_against_the_bankroll():
    """The house wins $10 and gives $5 of it back, or loses $10. It breaks at $12 behind."""
    scenario = one_table("european_roulette", {"seats": 1}, count=3, bets="red", rounds=1)
    scenario["players"]["p"]["loss_rebate"] = "50%"
    runs = runs_of(scenario | {"house": {"bankroll": 12}}, 20_000)
    loses, wins = 18 / 37, 19 / 37
    assert_share(runs.house_broke.sum(), 20_000, loses**2 + 2 * wins * loses**2)


def test_the_expected_rebate_is_its_mean_without_the_lumps():
    rounds, loses = 100, Fraction(19, 37)
    scenario = layout_table("european_roulette", {"red": 10}, rounds=rounds, loss_rebate="10%")
    scenario["players"]["p"]["bankroll"] = 10**4
    mean = sum(
        comb(rounds, n) * loses**n * (1 - loses) ** (rounds - n) * 100 * max(0, 2 * n - rounds)
        for n in range(rounds + 1)
    )
    runs = runs_of(scenario, 2000)
    assert_near(runs.expected_rebate_cents.mean(), mean, runs.expected_rebate_cents.var(), 2000)
    assert runs.expected_rebate_cents.std() < runs.rebate_cents.std() / 8
