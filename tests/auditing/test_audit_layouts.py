"""Faults planted in the rules of craps, in the floor and in the log, which the audit must find."""

import re
from fractions import Fraction

import pytest
from helpers import layout_table, rewrite

from casino.auditing.run import audit
from casino.floor import layout_rounds, layouts, ledger
from casino.games.lasting import craps, prison
from casino.store import reading

LAYOUT = {
    **{"pass": 10, "pass_odds": "max", "come": {"stake": 5, "most": 2}, "come_odds": "max"},
    **{"dont_pass": 5, "place:6": 12, "buy:4": 20, "hard:8": 1, "field": 5},
}
TABLE = {"min_bet": 10, "max_bet": 20}


@pytest.fixture
def play(run, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_ROWS", 97)

    def play(game="craps", layout=LAYOUT, table=TABLE, **keys):
        keys = {"count": 2, "rounds": 150, "buy_in": 50, "bankroll": 3000, **keys}
        scenario = layout_table(game, layout, table, **keys)
        return run(scenario, replications=3, log="all", engine="events").path

    return play


def test_a_true_run_passes(play):
    assert audit(play()).fault is None


def with_terms(monkeypatch, **changes):
    terms = craps.Terms
    monkeypatch.setattr(craps, "Terms", lambda **given: terms(**given | changes))


def always_working(monkeypatch):
    rules = craps._number_bets
    monkeypatch.setattr(
        craps,
        "_number_bets",
        lambda house: [(name, rule._replace(off_in=())) for name, rule in rules(house)],
    )


def buying_too_few_chips(monkeypatch):
    buy_chips = ledger.buy_chips

    def one_buy_in(floor, player):
        player.sitting.chips_wanted = ledger.chips_of(player) + 1
        buy_chips(floor, player)

    monkeypatch.setattr(ledger, "buy_chips", one_buy_in)


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("plant", "fault"),
    [
        (lambda m: m.setitem(craps.PLACE_PAYS, 6, Fraction(6, 5)), "the game pays"),
        (lambda m: m.setitem(craps.HARD_PAYS, 8, 10), "the game pays"),
        (lambda m: m.setattr(craps, "COMMISSION", Fraction(4, 100)), "the game pays"),
        (lambda m: m.setattr(craps, "PUSH", Fraction(2)), "the game pays"),
        (always_working, "resolves no such bet|the game pays"),
        (lambda m: m.setattr(craps, "WITH_POINT", -1), "needs a point"),
        (lambda m: with_terms(m, is_contract=False), "must be played out"),
        (lambda m: with_terms(m, limit_parts=6), "odds are above"),
        (buying_too_few_chips, "do not cover"),
    ],
)
def test_a_fault_in_the_rules(play, monkeypatch, plant, fault):
    """It stays planted during the audit, which so cannot be leaning on the same code."""
    plant(monkeypatch)
    assert re.search(fault, audit(play(table=TABLE | {"seats": 3}, count=6, buy_in=20)).fault)


def test_a_pass_bet_put_down_during_a_hand(run, monkeypatch):
    monkeypatch.setattr(craps, "ON_COME_OUT", -1)
    scenario = layout_table("craps", {"pass": 5}, count=0, arrivals="20/h", rounds=5)
    folder = run(scenario | {"duration": "2h"}, engine="events").path
    assert "not a come-out" in audit(folder).fault


def test_a_prison_that_pays_winnings(play, monkeypatch):
    game, layout = {"kind": "roulette", "prison": True}, {"red": 10, "black": 10}
    assert audit(play(game, layout)).fault is None
    monkeypatch.setattr(prison, "PUSH", 2 * prison.PUSH)
    assert "the game pays 1000" in audit(play(game, layout)).fault


@pytest.mark.parametrize(
    ("field", "value", "fault"),
    [
        ("max_total", 10**9, "total is above"),
        ("max_bet", 10**9, "stake is above"),
        ("min_total", 0, "below the minimum"),
    ],
)
def test_a_floor_that_ignores_a_limit(play, monkeypatch, field, value, fault):
    set_stake = layouts.set_stake

    def careless(spread, *others):
        setattr(spread.layout, field, value)
        set_stake(spread, *others)

    table, layout = {"min_bet": 6, "max_bet": 10, "max_total": 15}, {"red": "1x", "odd": "1x"}
    keys = {"stake": {"strategy": "martingale", "base": 1}}
    assert audit(play("european_roulette", layout, table, **keys)).fault is None
    monkeypatch.setattr(layout_rounds, "set_stake", careless)
    assert fault in audit(play("european_roulette", layout, table, **keys)).fault


def changed(column, row, change):
    def alter(frame):
        frame.loc[row, column] = change(frame.loc[row, column])
        return frame

    return alter


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("table", "change"),
    [
        ("rounds", changed("outcome", 200, lambda dice: "3-4" if dice != "3-4" else "2-2")),
        ("rounds", changed("outcome", 20, lambda _: "7-0")),
        ("rounds", changed("table_round", 20, lambda n: n + 1)),
        ("rounds", lambda frame: frame.drop(30)),
        ("layouts", changed("stake_cents", 300, lambda cents: cents - 1)),
        ("layouts", changed("bet", 300, lambda _: "horn")),
        ("layouts", changed("player", 300, lambda _: 9)),
        ("layouts", lambda frame: frame.drop(300)),
        ("layouts", lambda frame: frame[frame.move == "put_down"]),
        ("wagers", lambda frame: frame.drop(300)),
        ("wagers", changed("initial_cents", 300, lambda cents: cents + 1)),
        ("wagers", changed("round", 300, lambda n: n + 1)),
        *(
            ("players", changed(name, 1, lambda n: n + 2))
            for name in ("rounds", "wagers", "sittings", "comps_cents")
        ),
        ("players", changed("theo_cents", 1, lambda cents: cents + 1)),
        ("hours", changed("rounds", 1, lambda n: n + 1)),
    ],
)
def test_a_fault_in_the_log(play, table, change):
    folder = play()
    rewrite(folder, f"{table}/000000", change)
    assert audit(folder).fault
