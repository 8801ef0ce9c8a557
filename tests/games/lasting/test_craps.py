"""Craps and en prison, against reference figures and results worked out by hand."""

import json
from fractions import Fraction
from functools import cache
from itertools import product
from math import sqrt

import pytest
from helpers import DATA, ERRORS, assert_near, layout_table, one_table, scripted, settled

import casino
from casino.games.catalogue import load_game
from casino.games.lasting import game as lasting
from casino.games.rounds import STAYS, Spot

FIGURES = json.loads((DATA / "craps.json").read_text())
POINTS = (4, 5, 6, 8, 9, 10)
ROLLS = list(product(range(1, 7), repeat=2))
UP_FRONT = (("commission", "up_front"),)
PRISON = {"kind": "roulette", "prison": True}


@cache
def craps(keys=()):
    return load_game({"kind": "craps", **dict(keys)})


@cache
def odds(keys=()):
    return casino.odds({"kind": "craps", **dict(keys)}).bets


def bets_of(name):
    """The rules and the bets for which a reference figure stands."""
    named = {
        "pass_or_come": "pass come",
        "dont_pass_or_dont_come": "dont_pass dont_come",
        "field_2_2": "field",
        "field_2_3": "field",
        "any_7": "any_seven",
        "any_craps": "any_craps",
        "horn": "horn",
        "2_12_or_hard_hop": "total:2 total:12",
        "3_11_or_easy_hop": "total:3 total:11",
    }
    if name in named:
        return (("field_12", "2 to 1"),) * (name == "field_2_2"), named[name].split()
    kind, *_, low, high = name.split("_")
    kinds = ("pass_odds", "come_odds") if kind == "odds" else (kind,)
    return UP_FRONT * ("upfront" in name), [f"{k}:{n}" for k in kinds for n in (low, high)]


@pytest.mark.parametrize("name", FIGURES["bets"])
def test_the_exact_figures_are_the_references(name):
    (keys, bets), (*fractions, sd) = bets_of(name), FIGURES["bets"][name]
    for found in (odds(keys)[bet] for bet in bets):
        assert [found.edge, found.edge_per_round, found.mean_rounds] == [*map(Fraction, fractions)]
        assert found.sd == pytest.approx(sd, abs=1e-6)


def one_roll(monkeypatch, game, name, point, own_point, dice):
    """What $60 gets back, or the bet's own point if it stays, and the table's next point."""
    rules, bet, points = game.rules(), game.named[name], (0, *POINTS)
    spot = Spot(stake=6000)
    spot.payoff, spot.stage, rules.phase = bet.payoff, points.index(own_point), points.index(point)
    monkeypatch.setattr(lasting, "pick", lambda *_: game.result_of("{}-{}".format(*dice)))
    rules.play(rules, spot, type("NoStream", (), {"word": int}), None)
    result = f"on {points[spot.stage]}" if spot.payout == STAYS else spot.payout / 100
    return result, points[rules.phase]


# What $60 gets back, by total. On any other total the bet stays.
WORKED = {
    **{
        f"place:{n}": {n: back, 7: 0}
        for n, back in zip(POINTS, (168, 144, 130, 130, 144, 168), strict=True)
    },
    **{
        f"buy:{n}": {n: back, 7: 0}
        for n, back in zip(POINTS, (177, 147, 129, 129, 147, 177), strict=True)
    },
    **{
        f"lay:{n}": {7: back, n: 0}
        for n, back in zip(POINTS, (88.5, 98, 107.5, 107.5, 98, 88.5), strict=True)
    },
    **{
        f"{line}_odds:{n}": {n: back, 7: 0}
        for line in ("pass", "come")
        for n, back in zip(POINTS, (180, 150, 132, 132, 150, 180), strict=True)
    },
    **{
        f"{line}_odds:{n}": {7: back, n: 0}
        for line in ("dont_pass", "dont_come")
        for n, back in zip(POINTS, (90, 100, 110, 110, 100, 90), strict=True)
    },
    **{f"hard:{n}": {n: back, 7: 0} for n, back in {4: 480, 6: 600, 8: 600, 10: 480}.items()},
}
ONE_ROLL = {
    "field": {2: 180, 3: 120, 4: 120, 9: 120, 10: 120, 11: 120, 12: 240},
    "any_seven": {7: 300},
    "any_craps": {2: 480, 3: 480, 12: 480},
    "horn": {2: 465, 3: 240, 11: 240, 12: 465},
    **{f"total:{n}": {n: back} for n, back in {2: 1860, 3: 960, 11: 960, 12: 1860}.items()},
}
COMING_OUT = {
    "do": {7: 120, 11: 120, 2: 0, 3: 0, 12: 0},
    "dont": {7: 0, 11: 0, 2: 120, 3: 120, 12: 60},
}


def worked_by_hand(name, point, own_point, dice):
    total, kind = sum(dice), name.partition(":")[0]
    if name in ONE_ROLL:
        return ONE_ROLL[name].get(total, 0)
    if name in WORKED:
        if not point and kind in ("place", "buy", "hard", "come_odds"):
            return 60 if kind == "come_odds" and total in WORKED[name] else "on 0"
        is_easy = kind == "hard" and total in WORKED[name] and dice[0] != dice[1]
        return 0 if is_easy else WORKED[name].get(total, "on 0")
    side = "dont" if name.startswith("dont") else "do"
    if not own_point:
        return COMING_OUT[side].get(total, f"on {total}")
    wins_on, loses_on = (own_point, 7) if side == "do" else (7, own_point)
    return {wins_on: 120, loses_on: 0}.get(total, f"on {own_point}")


@pytest.mark.parametrize("name", [*WORKED, *ONE_ROLL, "pass", "dont_pass", "come", "dont_come"])
def test_every_bet_in_every_state_on_every_roll(monkeypatch, name):
    own_points = (0,) if name in WORKED or name in ONE_ROLL else (0, *POINTS)
    for point, own_point, dice in product((0, *POINTS), own_points, ROLLS):
        result, next_point = one_roll(monkeypatch, craps(), name, point, own_point, dice)
        assert result == worked_by_hand(name, point, own_point, dice), (point, own_point, dice)
        if point:
            assert next_point == (0 if sum(dice) in (7, point) else point)
        else:
            assert next_point == (sum(dice) if sum(dice) in POINTS else 0)


def test_no_bet_is_left_out_of_that():
    assert len(craps().bets) == len(WORKED) + len(ONE_ROLL) + 4


def test_a_hand_with_come_bets_and_odds(monkeypatch):
    layout = {"pass": 10, "pass_odds": "max", "come": {"stake": 5, "most": 2}, "come_odds": "max"}
    dice = "3-4 2-2 2-3 5-6 4-4 1-2 1-3 1-4 6-1"
    rows = scripted(monkeypatch, layout_table("craps", layout, rounds=9), dice)
    assert settled(rows) == [
        (1, "pass", 10, 20),
        (4, "come", 5, 10),  # eleven, while the first come bet is on the five
        (7, "pass", 10, 20),  # no third come bet went down on the sixth or seventh roll
        (7, "pass_odds", 30, 90),
        (8, "come", 5, 10),
        (8, "come_odds", 20, 20),  # off on the come-out, and handed back
        (9, "pass", 10, 0),
        (9, "pass_odds", 40, 0),
        (9, "come", 5, 10),
        (9, "come", 5, 0),
        (9, "come_odds", 25, 0),
    ]


def test_the_dont_side_lays_six_times_and_works_on_the_come_out(monkeypatch):
    layout = {"dont_pass": 10, "dont_pass_odds": "max", "dont_come": 10, "dont_come_odds": "max"}
    rows = scripted(monkeypatch, layout_table("craps", layout, rounds=5), "6-6 3-3 4-5 2-4 3-4")
    assert settled(rows) == [
        (1, "dont_pass", 10, 10),
        (4, "dont_pass", 10, 0),
        (4, "dont_pass_odds", 60, 0),
        (5, "dont_pass", 10, 0),
        (5, "dont_come", 10, 20),
        (5, "dont_come_odds", 60, 100),
    ]


def test_a_commission_up_front_is_added_to_the_amount(monkeypatch):
    game, layout = {"kind": "craps", "commission": "up_front"}, {"buy:4": 20, "lay:5": 30}
    rows = scripted(
        monkeypatch, layout_table(game, layout, {"max_bet": 30}, rounds=3), "3-3 2-2 3-4"
    )
    assert settled(rows) == [(2, "buy:4", 21, 60), (3, "buy:4", 21, 0), (3, "lay:5", 31, 50)]
    assert [row["initial_cents"] for row in rows["wagers"]] == [2100, 2100, 3100]


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    "name", ["pass_3-4-5x", "dont_lay_to_win_3-4-5x", "pass_2x", "dont_lay_to_win_10x"]
)
def test_the_line_with_full_odds_in_simulation(run, name):
    loss, staked, variance = map(Fraction, FIGURES["line_with_odds"][name])
    line, multiple = "pass" if name.startswith("pass") else "dont_pass", name.split("_")[-1]
    game, layout = {"kind": "craps", "odds": multiple}, {line: 10, f"{line}_odds": "max"}
    wagers = run(layout_table(game, layout, bankroll=10**7, rounds=600_000), engine="fast").wagers()
    decisions = wagers.groupby("round")[["stake_cents", "payout_cents"]].sum() / 1000
    net = decisions.payout_cents - decisions.stake_cents
    assert_near(net.mean(), -loss, variance, len(net))
    assert_near(decisions.stake_cents.mean(), staked, decisions.stake_cents.var(), len(net))
    # The variance of a square is at most its mean times its largest value.
    assert_near((net**2).mean(), variance + loss**2, variance * (net**2).max(), len(net))
    if name == "pass_3-4-5x":
        assert net.std() == pytest.approx(4.9156, abs=ERRORS * 7 / 2 / sqrt(len(net)))


def test_en_prison_has_the_textbook_edge():
    bets = casino.odds(PRISON).bets
    assert {bets[bet].edge for bet in ("red", "even", "low")} == {Fraction(19, 1369)}
    assert bets["straight"].edge == bets["dozen"].edge == Fraction(1, 37)


def test_en_prison_spin_by_spin(monkeypatch):
    scenario = one_table(PRISON, bets="red", rounds=8)
    rows = scripted(monkeypatch, scenario, "1 0 1 0 2 0 0 0 3")  # the last is played out
    assert settled(rows) == [
        (1, "red", 10, 20),
        (3, "red", 10, 10),
        (5, "red", 10, 0),
        (7, "red", 10, 0),
        (9, "red", 10, 10),
    ]


def test_the_command_gives_both_edges(cli):
    assert cli("odds", "craps", "--json").json["bets"]["place:6"]["edge_per_round"] == "1/216"
    shown = cli("odds", "craps", "--bet", "place:6", "--simulate", 1000, "--seed", 1).out
    assert "1/66" in shown and "1/216" in shown and "1,000 bets" in shown
    assert "can last several rounds" in cli("odds", "craps", "--target-edge", "1%").err
