"""The window kernel plays only what it lists, so each new feature needs a decision here."""

from dataclasses import dataclass, replace

import pytest

from casino.engines.windows import fitness
from casino.engines.windows.fitness import PLAYED_FIELDS, field_names, fits_windows
from casino.floor.state import Policy, Traits
from casino.games.family import Playable, Style
from casino.games.rounds import Rules, Spot
from casino.scenario.group_model import Choice, Group
from casino.scenario.loading import load_scenario
from casino.scenario.model import Case, House
from casino.scenario.pit_model import Pit

ADVICE = "if the window kernel cannot play the new feature, make `fits_windows` refuse it"
LEFT_TO_THE_CALENDAR = {
    Case: "jackpots processes game_codes warm_up_ms notes_searches notes_sittings",
    House: "service",
    Pit: "jackpot spare",
    Group: "arrivals loss_rebate behaviour may_move",
    Choice: "onward layout",
}
# `fits_windows` takes these whole, so it cannot notice a new field of theirs.
CONSIDERED = {
    Traits: "bankroll goal win_goal stop_loss buy_in patience priced_out_at",
    Policy: "strategy base share whole ramp rounds stay",
    Style: "shared seats pace_ms slower_paces_ms machine price_cents states_net outcome_noun",
    Rules: "play picker shortcut phase outcome",
    Spot: "payoff stake added stage payout returned outcome luck rebate_odds next player_state",
}
GAME_HOOKS = """
    name style bets warnings player_state weights title refusal_of strip_sets bets_last logs_draws
    rules outcome_text has_state main_bet keeps_count played_as inline_play return_error
    odds_proviso returns tally odds has_exact_edges why_dependent transitions result_of referee
    deviations table_luck named families breakage find_bets own_rule take_rule streaks
    sampled_returns
"""


@pytest.mark.parametrize("model", PLAYED_FIELDS)
def test_each_field_of_a_scenario_is_played_or_left_to_the_calendar(model):
    listed = f"{PLAYED_FIELDS[model]} {LEFT_TO_THE_CALENDAR[model]}".split()
    assert sorted(field_names(model)) == sorted(listed), ADVICE


@pytest.mark.parametrize("model", CONSIDERED)
def test_each_field_of_the_other_records_has_been_considered(model):
    assert set(field_names(model)) == set(CONSIDERED[model].split()), ADVICE


def test_each_hook_of_a_game_has_been_considered():
    hooks = {name for name in [*vars(Playable), *Playable.__annotations__] if name[0] != "_"}
    assert hooks == set(GAME_HOOKS.split()), ADVICE


def test_a_case_that_uses_an_unlisted_field_is_left_to_the_calendar(monkeypatch):
    @dataclass(frozen=True)
    class LaterHouse(House):
        credit: int = 0

    monkeypatch.setitem(fitness.PLAYED_FIELDS, LaterHouse, PLAYED_FIELDS[House])
    case = load_scenario("classic").cases[0]
    assert fits_windows(replace(case, house=LaterHouse(**vars(case.house))))
    assert not fits_windows(replace(case, house=LaterHouse(**vars(case.house), credit=1)))


def test_a_shared_game_whose_round_is_not_one_pick_is_left_to_the_calendar(monkeypatch):
    case = load_scenario("classic").cases[0]
    (wheel,) = (game for game in case.games.values() if game.style.shared)
    monkeypatch.setattr(wheel, "weights", ())
    assert not fits_windows(case)
