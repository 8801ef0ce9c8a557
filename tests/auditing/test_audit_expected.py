"""The audit of the expected win, the meters, the expected rebate and the house's balance.

A fault that is planted in a step of the floor shows alike in `hours`, `players` and `runs`.
"""

import re

import pytest
from helpers import layout_table, one_table, prizes, rewrite

from casino.auditing.run import audit
from casino.floor import expectation, ledger
from casino.games.reels import scanning, video
from casino.store import reading

logged_or_not = pytest.mark.parametrize("log", ["all", 0])
TIME = {"duration": "3h", "house": {"tax": "10%"}}
GUESTS = {"count": 3, "rounds": 130}


def at_tables(game, table=None, **players):
    return one_table(game, {"count": 3, "pace": "1min", **(table or {})}, **GUESTS | players) | TIME


def with_jackpot(**jackpot):
    grand = {"seed": 30, "meter": 75, "contribution": "1/30", "chance": "1/100", **jackpot}
    return at_tables(prizes(x2="45%"), {"jackpot": "grand"}) | {"jackpots": {"grand": grand}}


PLAIN = at_tables("european_roulette", bets="red")
REBATED = at_tables("european_roulette", bets="red", loss_rebate="20%")
# Its prizes are too finely divided for the mean gain from rounding to be worked out.
FINE_PRIZES = {"kind": "prizes", "stake": 1000, "prizes": {"1000.01": "1/4", "2142.81": "1/4"}}
ROUNDED = at_tables(FINE_PRIZES, {"min_bet": "0.01"}, stake="0.07")
DONT = layout_table("craps", {"dont_pass": 10, "dont_come": 7, "pass": 5}, **GUESTS) | TIME
BLACKJACK = at_tables("blackjack")
CASCADE = {
    "kind": "reels", "rows": 2, "strips": [list("abcab"), list("bacca"), list("cabba")],
    "lines": [[1, 1, 1], [2, 2, 2]], "pays": {"a": {3: 4}, "b": {3: 9}}, "cascade": True,
}  # fmt: skip


@pytest.fixture
def fault_in(run):
    def fault_in(scenario, log="all"):
        return audit(run(scenario, replications=4, log=log, engine="events").path).fault or ""

    return fault_in


def after(monkeypatch, module, name, spoil):
    """Follow a step of the floor with another."""
    honest = getattr(module, name)

    def faulty(*arguments):
        honest(*arguments)
        spoil(*arguments)

    monkeypatch.setattr(module, name, faulty)


def expect_more(monkeypatch, cents):
    after(monkeypatch, ledger, "settle", lambda _, player, *__: expectation.correct(player, cents))


@pytest.mark.long_after(6)
@logged_or_not
@pytest.mark.parametrize(
    "scenario",
    [
        *(PLAIN, REBATED, ROUNDED, DONT, BLACKJACK),
        with_jackpot(),
        with_jackpot(seed=0, meter=0, chance="1/2", contribution="0.03%"),
        with_jackpot(chance=None, won_by="top_award"),
        at_tables({"kind": "blackjack", "decks": 1}, mistakes="80%", rounds=2, count=20),
    ],
)
def test_honest_runs_pass_wherever_a_block_ends(fault_in, monkeypatch, scenario, log):
    monkeypatch.setattr(reading, "BLOCK_ROWS", 41)
    assert not fault_in(scenario, log)


@pytest.mark.parametrize("scenario", [PLAIN, ROUNDED, DONT, with_jackpot()])
def test_a_log_shows_a_hundredth_of_a_cent_a_wager(fault_in, monkeypatch, scenario):
    expect_more(monkeypatch, 0.01)
    assert re.search("expected_cents is .* but the log gives", fault_in(scenario))


@pytest.mark.parametrize(
    ("scenario", "cents"),
    [(PLAIN, 0.01), (ROUNDED, 2), (DONT, -100), (with_jackpot(), -2), (BLACKJACK, 7000)],
)
def test_without_a_log_it_is_held_to_its_bounds(fault_in, monkeypatch, scenario, cents):
    expect_more(monkeypatch, cents)
    assert re.search("expected_cents is .* but the play (gives|allows)", fault_in(scenario, 0))


def test_at_blackjack_a_log_bounds_it_more_closely(fault_in, monkeypatch):
    expect_more(monkeypatch, 1000)
    assert re.search("expected_cents is .* but the log allows", fault_in(BLACKJACK))


@pytest.mark.parametrize(
    ("scenario", "step"), [(ROUNDED, "note_settled"), (DONT, "note_taken_down")]
)
def test_a_correction_that_is_left_out(fault_in, monkeypatch, scenario, step):
    monkeypatch.setattr(expectation, step, lambda *_: None)
    assert "expected_cents is" in fault_in(scenario)


@logged_or_not
@pytest.mark.filterwarnings("ignore:.*too large for an exact return")
def test_a_simulated_game_must_give_its_real_win(fault_in, monkeypatch, log):
    for name, value in (("SAMPLE", 20), ("MOST_WORK", 0)):
        monkeypatch.setattr(scanning, name, value)
    monkeypatch.setattr(video, "MOST_WAGERS", 20_000)
    assert not fault_in(scenario := at_tables(CASCADE), log)
    monkeypatch.setattr(expectation, "note_settled", lambda *_: None)
    assert "expected_cents is" in fault_in(scenario, log)


def shifted(column, *amounts):
    """Add to a table's first rows."""

    def change(rows):
        rows.loc[: len(amounts) - 1, column] += amounts
        return rows

    return change


@pytest.mark.long_after(3)
@logged_or_not
@pytest.mark.parametrize("table", ["hours", "players", "runs"])
@pytest.mark.parametrize("column", ["expected_cents", "expected_rebate_cents"])
@pytest.mark.parametrize("cents", [1, float("nan")])
def test_what_cannot_be_rebuilt_must_still_add_up(run, table, column, cents, log):
    folder = run(at_tables("blackjack", loss_rebate="20%"), log=log, engine="events").path
    assert audit(folder).fault is None
    rewrite(folder, table, shifted(column, cents))
    assert f"): {column} " in audit(folder).fault


@logged_or_not
def test_it_adds_up_table_by_table(run, log):
    folder = run(BLACKJACK, log=log, engine="events").path
    rewrite(folder, "hours", shifted("expected_cents", 1, -1))
    assert "expected_cents at 't-1' adds up to" in audit(folder).fault


@logged_or_not
def test_an_hour_with_no_wager_expects_nothing(run, log):
    def moved_to_a_later_hour(hours):
        own = hours.index[hours.table == "t-1"]
        assert hours.wagers[own[-1]] == 0
        hours.loc[own[[0, -1]], "expected_cents"] += [-1, 1]
        return hours

    folder = run(at_tables("blackjack", rounds=20), log=log, engine="events").path
    rewrite(folder, "hours", moved_to_a_later_hour)
    assert "hour 2): expected_cents is 1.0" in audit(folder).fault


@logged_or_not
@pytest.mark.parametrize("scenario", [PLAIN, at_tables(prizes(x2="45%"), loss_rebate="20%")])
def test_an_expected_rebate_where_it_must_be_the_real_one(fault_in, monkeypatch, scenario, log):
    def one_more(floor, player):
        player.visit.expected_rebate_cents += 1
        player.sitting.book.expected_rebate_cents += 1

    after(monkeypatch, ledger, "give_back", one_more)
    assert "expected_rebate_cents is" in fault_in(scenario, log)


@pytest.mark.parametrize(
    ("scenario", "log", "cents", "fault"),
    [
        (with_jackpot(), "all", -1, "meter_cents is .* but the log gives"),
        (with_jackpot(), 0, -100, "meter_cents is .* but the play allows"),
        (with_jackpot(chance="1 in 1000000000"), 0, -1, "meter_cents of 'grand' adds up to"),
        (PLAIN, 0, -1, "meter_cents is -1, but the play gives 0"),
    ],
)
def test_a_meter_that_grows_too_little(fault_in, monkeypatch, scenario, log, cents, fault):
    def spoil(floor, player):
        player.sitting.book.meter_cents += cents

    after(monkeypatch, ledger, "give_back", spoil)
    assert re.search(fault, fault_in(scenario, log))


def test_a_meter_that_opens_at_its_seed(fault_in, monkeypatch):
    monkeypatch.setattr(ledger, "meter", lambda jackpot: jackpot.seed + jackpot.staked // 30)
    assert "but the meter stood at" in fault_in(with_jackpot())


@logged_or_not
@pytest.mark.parametrize("column", ["tax_cents", "profit_cents"])
def test_tax_and_profit_on_the_whole_win(run, column, log):
    def as_if_nothing_were_owed(hours):
        tax = (hours.win_cents / 10).astype(int)
        profit = hours.win_cents - hours.cost_cents - hours.tax_cents
        return hours.assign(**{column: tax if column == "tax_cents" else profit})

    folder = run(with_jackpot(), log=log, engine="events").path
    rewrite(folder, "hours", as_if_nothing_were_owed)
    assert f"): {column} is" in audit(folder).fault


# The house wins nothing here, and so falls as far as it owes.
EVEN = one_table(prizes(x1="100%"), {"jackpot": "grand"}, rounds=50) | {
    "jackpots": {"grand": {"seed": 1, "contribution": "5%", "chance": "1 in 1000000000"}}
}
SHORT_TRIPS = at_tables(
    "european_roulette", {"seats": 1}, count=40, rounds=1, patience="1h", loss_rebate="90%"
)


@logged_or_not
@pytest.mark.parametrize("bankroll", [None, 10])
@pytest.mark.parametrize(
    ("scenario", "step"), [(EVEN, "_play_for_jackpot"), (SHORT_TRIPS, "give_back")]
)
def test_a_bankroll_that_forgets_what_is_owed(fault_in, monkeypatch, scenario, step, bankroll, log):
    scenario = scenario | {"house": {"bankroll": bankroll}}
    assert not fault_in(scenario, log)
    after(monkeypatch, ledger, step, lambda floor, *_: setattr(floor.ledger, "owed", 0))
    assert re.search("lowest_cents is|house_broke comes", fault_in(scenario, log))


@logged_or_not
def test_a_hold_exists_exactly_where_it_has_a_base(run, log):
    for change in (lambda hold: hold.fillna(0), lambda hold: hold.where(hold.isna())):
        folder = run(at_tables("european_roulette", rounds=20), log=log, engine="events").path
        rewrite(folder, "hours", lambda hours, change=change: hours.assign(hold=change(hours.hold)))
        assert "): hold is" in audit(folder).fault
