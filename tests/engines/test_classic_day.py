import os
import subprocess
import sys

import numpy as np
import pytest
from helpers import Collected, assert_near, assert_share, one_table, same_rows

import casino
from casino.engines import rows
from casino.engines.simpy_floor import engine as simpy_floor
from casino.scenario.loading import given_settings, load_scenario


@pytest.mark.parametrize(
    ("slot_rounds", "roulette_rounds"), [(1000, 500), (3, 700), (0, 20), (0, 0), (4000, 4000)]
)
def test_shapes_and_money_conserved_after_each_round(
    slot_rounds, roulette_rounds, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    slots, roulette, house = casino.classic_day(slot_rounds, roulette_rounds, seed=1)
    longest = max(slot_rounds, roulette_rounds)
    assert (slots.shape, roulette.shape, house.shape) == (
        (slot_rounds + 1, 10),
        (roulette_rounds + 1, 10),
        (longest + 1,),
    )
    rounds = np.arange(longest + 1)
    held = sum(
        np.rint(100 * m[np.minimum(rounds, len(m) - 1)]).sum(axis=1) for m in (slots, roulette)
    )
    assert (np.rint(100 * house) == held[0] - held).all()
    for matrix in (slots, roulette):
        assert ((matrix[0] % 1 == 0) & (matrix[0] >= 5000) & (matrix[0] <= 25000)).all()
        assert (matrix >= 0).all()
        assert ((np.diff(matrix, axis=0) == 0) == (matrix[:-1] < 100)).all()
    assert not list(tmp_path.iterdir())


def test_the_stored_run_gives_the_same_matrices(run):
    results, day = casino.load(run("classic").path), casino.classic_day(seed=1)
    assert (results.balances("slot_players").to_numpy() == day.slot_players).all()
    assert (results.balances("Roulette_Players").to_numpy() == day.roulette_players).all()
    assert (results.house_earnings().to_numpy() == day.house_earnings).all()


def test_the_log_follows_the_rules(run):
    wagers = run("classic", replications=5, log="all").wagers()
    assert (wagers.query("game == 'classic_slots'").stake_cents == 100_00).all()
    wheel = wagers.query("game == 'classic_roulette'")
    assert (wheel.groupby(["replication", "table_round"]).outcome.nunique() == 1).all()
    assert (wheel.time_ms == 60_000 * wheel.table_round).all()
    before = wheel.balance_cents + wheel.stake_cents - wheel.payout_cents
    assert wheel.stake_cents.between(
        np.maximum(before * 2 // 100, 100_00), np.maximum(before * 12 // 100, 100_00)
    ).all()
    shares = (wheel.stake_cents / before)[before > 5000_00]
    assert_near(shares.mean(), 0.07, 0.1**2 / 12, len(shares))
    for family in ("low", "high", "single", "double"):
        assert_share(wheel.bet.str.startswith(family).sum(), len(wheel), 0.25)


@pytest.mark.parametrize("engine", ["events", "fast"])
def test_a_player_with_99_dollars_never_bets(run, engine):
    def visits(bankroll):
        return run("classic", set={"players.*.bankroll": bankroll}, engine=engine, log=0).players()

    short = visits("99.99")
    assert (
        (short.rounds == 0).all()
        and (short.end_cents == 9999).all()
        and set(short.reason) == {"broke"}
    )
    assert (visits(100).rounds >= 1).all()


def test_the_log_does_not_depend_on_the_flush_size(monkeypatch):
    case = load_scenario("classic", given_settings({"seed": 1, "players.*.rounds": 60})).cases[0]
    sinks = {size: Collected() for size in (1, 77, 10**6)}
    for size, sink in sinks.items():
        for module in (simpy_floor, rows):
            monkeypatch.setattr(module, "ROWS_AT_ONCE", size)
        simpy_floor.play(case, range(2), True, sink)
    assert len(sinks[1].rows["wagers"]) > 2000
    assert sinks[1].results == sinks[77].results == sinks[10**6].results


@pytest.mark.long
def test_the_log_does_not_depend_on_the_hash_seed_and_needs_no_kernel(tmp_path):
    program = (
        "import casino, sys; casino.run('friday_night', sys.argv[1], seed=4, replications=1); "
        "assert 'numba' not in sys.modules"
    )
    for seed in "12":
        subprocess.run(
            [sys.executable, "-c", program, tmp_path / seed],
            env=os.environ | {"PYTHONHASHSEED": seed},
            check=True,
        )
    same_rows(tmp_path / "1", tmp_path / "2")


def test_prime_players_draw_their_own_cards_and_bridge_players_share_a_deal(run):
    results = run("card_room")
    kinds = results.wagers().groupby(["game", "table_round"]).outcome.nunique()
    assert kinds["bridge"].max() == 1 < kinds["prime"].median()
    visits = results.players()
    assert results.runs().win_cents[0] == (visits.start_cents - visits.end_cents).sum()


def test_bridge_for_no_stakes(run):
    visits = run(
        one_table("bridge", {"min_bet": 0}, count=4, stake=0, bankroll=None, rounds=30)
    ).players()
    assert (visits.rounds == 30).all() and (visits.handle_cents == 0).all()


def test_the_prime_marathon(run):
    (row,) = run("prime_marathon", log=0).runs().itertuples()
    assert (row.wagers, row.theo_cents) == (10**6, pytest.approx(10**9 * 3 / 169))
    assert_near(row.win_cents / 10**8, 30 / 169, 11.940353**2, 10**6)


def test_visits_match_a_large_independent_simulation(run):
    # Over 100,000 days of a separate program: 80% of slot players went broke, after 504 wagers on
    # average.
    visits = run("classic", replications=2000, log=0).players()
    slots, wheel = (visits[visits.group == name] for name in ("slot_players", "roulette_players"))
    assert (slots.reason == "broke").mean() == pytest.approx(
        0.80, abs=0.005 + 4 * 0.4 / 20_000**0.5
    )
    assert_near(slots.rounds.mean(), 504, 500**2, 20_000)  # no value from 0 to 1,000 varies more
    assert_near(wheel.rounds.mean(), 184, 500**2 / 10, 2000)
