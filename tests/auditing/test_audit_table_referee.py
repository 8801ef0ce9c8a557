"""A game with state of its own is audited by the referee that it brings, and never without one."""

from fractions import Fraction

import pytest
from helpers import one_table

import casino
from casino.analysis.trust.play import Measure, plays_of
from casino.core.pickers import pick, picker_for
from casino.core.records import record
from casino.games import catalogue
from casino.games.counting.pay_table import PayTable
from casino.games.family import Kind, Style
from casino.games.referee import Settlement, TableReferee
from casino.games.rounds import PayTableRules
from casino.store import reading


@record
class PotRules(PayTableRules):
    pot: int = 0


def play_pot(rules, spots, stream, draws):
    """Every stake goes into the pot. On heads the round's wagers share it equally."""
    result, wagers = pick(rules.picker, stream.word()), []
    while spots:
        wagers.append(spots)
        spots = spots.next
    rules.pot += sum(spot.stake for spot in wagers)
    for spot in wagers:
        spot.outcome, spot.payout = result, rules.pot // len(wagers) if result else 0
    if result:
        rules.pot = 0


class PotReferee(TableReferee):
    pot = 0

    def settle_round(self, wagers):
        self.pot += sum(wager.initial_cents for wager in wagers)
        share = 0
        if wagers[0].outcome == "heads":
            share, self.pot = self.pot // len(wagers), 0
        return [Settlement(share, per=wager.initial_cents) for wager in wagers]


class Pot(PayTable):
    has_state, has_exact_edges = True, False

    def __init__(self, name, section):
        returns = {"call": [Fraction(0), Fraction(2)]}
        super().__init__(name, Style(seats=3), ["tails", "heads"], [1, 1], returns)

    def rules(self):
        return PotRules(play=play_pot, picker=picker_for(self.weights))

    def referee(self):
        return PotReferee()


@pytest.fixture
def results(run, monkeypatch):
    monkeypatch.setitem(catalogue.KINDS, "pot", Kind(Pot))
    monkeypatch.setattr(reading, "BLOCK_ROWS", 7)  # so that blocks end within rounds
    scenario = one_table({"kind": "pot"}, {"count": 2}, count=5, rounds=20)
    return run(scenario, replications=4, log=3, engine="events")


def test_the_referee_follows_each_table_and_an_unknown_variance_gives_no_z_score(results):
    found = casino.audit(results)
    assert (found["fault"], found["wagers"]) == (None, 300)
    assert [game["z"] for game in found.games] == [None]
    assert found.to_frame().wagers.tolist() == [300]


def test_an_expected_win_with_no_luck_taken_out_is_judged_as_the_real_win_is(results):
    case = reading.StoredRun(results.path).scenario.cases[0]
    (play,) = plays_of(case, {})
    win, expected = (play.outcomes(m)[2].sum() for m in (Measure.WIN, Measure.EXPECTED_WIN))
    assert expected == pytest.approx(win)


def test_a_pot_that_differs_from_the_referees_is_a_fault(results, monkeypatch):
    monkeypatch.setattr(PotReferee, "pot", 600)
    assert "but the game pays" in casino.audit(results)["fault"]


def test_a_game_with_state_and_no_referee_is_refused(results, monkeypatch):
    monkeypatch.delattr(Pot, "referee")
    assert "has no referee" in casino.audit(results)["fault"]
