"""The audit of schedules, movers, jackpots and comps: honest floors, and faults in the steps."""

import pytest
from helpers import one_table, prizes, rewrite
from week_floors import week_floor

from casino.auditing.run import audit
from casino.floor import jackpots, ledger, pits, visits
from casino.store import reading

WEEK = {
    "duration": "3h",
    "games": {"coin": prizes(x2="2/5", x9="1/100")},
    "jackpots": {"j": {"seed": 20, "contribution": "2%", "chance": "1/50"}},
    "tables": {
        "coins": {"game": "coin", "count": 4, "pace": "30s", "jackpot": "j"},
        "wheels": {
            "game": "european_roulette", "seats": 2, "cost_per_hour": 40,
            "count": {"00:00": 3, "00:50": 1, "02:00": 2}, "min_bet": {"00:00": 5, "01:30": 20},
        },
    },
    "players": {
        "p": {
            "arrivals": "12/h", "table": ["coins", "wheels"], "bankroll": 500, "buy_in": 50,
            "stake": 10, "stay": "20min", "then": {"coins": 1, "wheels": 1, "leave": 1},
            "comps": "20%", "loss_rebate": "10%",
        }
    },
}  # fmt: skip


@pytest.mark.long_after(1)
@pytest.mark.parametrize("first", range(0, 90, 15))
def test_honest_floors_pass(run, first):
    for number in range(first, first + 15):
        results = run(week_floor(number), seed=number, replications=3, log=2, engine="events")
        assert audit(results.path).fault is None, number


def test_a_block_may_end_anywhere(run, monkeypatch):
    results = run(WEEK, set={"jackpots.j.chance": "1/3", "duration": "1h"})
    monkeypatch.setattr(reading, "BLOCK_ROWS", 7)
    assert audit(results.path).fault is None


def fault_with(run, monkeypatch, module, name, faulty, scenario=WEEK, log=1):
    assert audit(run(scenario, engine="events", log=log).path).fault is None
    honest = getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: faulty(honest, *arguments))
    return audit(run(scenario, engine="events", log=log).path).fault or ""


def test_a_meter_that_is_a_cent_too_high(run, monkeypatch):
    assert ledger.meter is jackpots.meter
    fault = fault_with(run, monkeypatch, ledger, "meter", lambda honest, j: honest(j) + 1)
    assert "but the meter stood at" in fault


def test_a_top_award_that_wins_no_jackpot(run, monkeypatch):
    def forgetful(honest, floor, player, bet, spot, jackpot):
        spot.returned = 0
        honest(floor, player, bet, spot, jackpot)

    scenario = WEEK | {"jackpots": {"j": {"seed": 20, "won_by": "top_award"}}}
    fault = fault_with(run, monkeypatch, ledger, "_play_for_jackpot", forgetful, scenario)
    assert "the top award won no jackpot" in fault


def test_a_theoretical_win_that_leaves_out_the_jackpot(run, monkeypatch):
    def blind(honest, floor, player, bet, *rest):
        bet.jackpot_chance = 0
        honest(floor, player, bet, *rest)

    assert "theo_cents" in fault_with(run, monkeypatch, ledger, "_play_for_jackpot", blind)


@pytest.mark.parametrize("log", [0, 1])
@pytest.mark.parametrize("column", ["comps_cents", "rebate_cents"])
def test_too_much_given_back(run, monkeypatch, column, log):
    def generous(honest, floor, player):
        honest(floor, player)
        setattr(player.sitting.book, column, getattr(player.sitting.book, column) + 1)

    assert column in fault_with(run, monkeypatch, ledger, "give_back", generous, log=log)


@pytest.mark.parametrize("log", [0, 1])
def test_a_table_too_many(run, monkeypatch, log):
    def keen(honest, floor, pit, count):
        honest(floor, pit, count + 1)

    assert "but its count gives" in fault_with(run, monkeypatch, pits, "set_count", keen, log=log)


def test_seated_players_who_keep_the_old_minimum(run, monkeypatch):
    fault = fault_with(run, monkeypatch, pits, "_meet_limits", lambda *_: None)
    assert "outside the table's limits" in fault


def test_players_who_stay_at_a_closed_table(run, monkeypatch):
    def lax(honest, floor, table):
        player = table.first_seated
        deadline_ms = player and player.sitting.deadline_ms
        honest(floor, table)
        if player:
            player.sitting.deadline_ms = deadline_ms

    assert "after the table had closed" in fault_with(run, monkeypatch, pits, "_close_table", lax)


def test_a_mover_who_gains_money_on_the_way(run, monkeypatch):
    def lucky(honest, floor, player):
        player.balance += (moves := honest(floor, player))
        return moves

    assert "balance_cents" in fault_with(run, monkeypatch, visits, "moves_on", lucky)


def test_a_wrong_count_of_sittings(run):
    folder = run(WEEK).path
    rewrite(folder, "players", lambda rows: rows.assign(sittings=rows.sittings.clip(upper=2)))
    assert "sit down and stand up" in audit(folder).fault


def test_a_jackpot_at_a_table_that_has_none(run):
    folder = run(one_table("prime", rounds=3), log=0).path
    rewrite(folder, "hours", lambda rows: rows.assign(jackpot_cents=5))
    assert "no jackpot here" in audit(folder).fault
