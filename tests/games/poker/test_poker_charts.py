"""Charts of poker: what their words mean, and that one which is written reads back alike."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import one_table

import casino
from casino.games.cards.sets import BIT_NAMES
from casino.games.cards.strength import hand_strength
from casino.games.poker.conditions import SeenCards
from casino.games.poker.situations import Situations
from casino.games.poker.variants import VARIANTS
from casino.scenario.loading import load_scenario, restore, stored_form

RICH = {"flush": "25 to 1", "straight": "21 to 2", "low_pair": "push"}


@pytest.mark.long_after(2)
@pytest.mark.parametrize(
    "game",
    [
        *("three_card_poker", "let_it_ride", "mississippi_stud"),
        *("caribbean_stud", "ultimate_holdem"),
        {"kind": "mississippi_stud", "pays": RICH},
        {"kind": "mississippi_stud", "pays": dict.fromkeys(("pair", "two_pair", "flush"), "lose")},
    ],
)
def test_a_written_chart_reads_back_with_the_same_figures(game, tmp_path):
    written = casino.odds(game, chart=tmp_path / "best.csv")
    assert casino.odds(game, play=tmp_path / "best.csv").bets == written.bets


def test_three_card_poker_plays_queen_six_four(cli):
    for name in ("c.csv", "c.xlsx", "c.png"):
        assert cli("odds", "three_card_poker", "--chart", name).status == 0
    rows = Path("c.csv").read_text("utf-8-sig").splitlines()
    assert rows[1:] == ["hand,Q-6-4 or better,raise,", "hand,anything,fold,"]
    assert "costs nothing" in cli("odds", "three_card_poker", "--play", "c.xlsx").out


@pytest.mark.parametrize("game", ["caribbean_stud"])
def test_the_simple_chart_has_a_play_in_every_row_and_costs_little(game, tmp_path):
    simple = casino.odds(game, play="simple", chart=tmp_path / "simple.csv")
    assert "best" not in (tmp_path / "simple.csv").read_text("utf-8")
    assert 0 < simple.play_cost.cost < 1e-4
    assert casino.odds(game, play=tmp_path / "simple.csv").bets == simple.bets


@pytest.mark.parametrize(
    ("street", "cards", "true", "false"),
    [
        ("three 0", "Qs 6h 4d /", "Q-6-4; q64 or better; queen high; Q-6", "Q-6-5 or better; pair"),
        ("three 0", "2s 7s 9s /", "flush; pair or better; suited", "straight or better; 9 high"),
        ("let 0", "Ts Th 2d /", "tens or better; pair of 10s; 2 high cards", "jacks or better"),
        ("let 0", "2s 3s 4s /", "2 possible straights; 3 to a straight flush", "3 to a royal"),
        ("let 1", "Js Qh Kd As /", "4 to a straight; offsuit", "4 to an outside straight"),
        ("miss 0", "6s Jh /", "1 high card, 1 middle card; no possible straights", "not offsuit"),
        (
            "carib 0",
            "As Kh 9d 5c 3s / 5h",
            "A-K; upcard matched; upcard 2 to Q; 3 cards above the upcard",
            "pair; upcard 6 or higher; A-K-10 or better",
        ),
        (
            "ult 1",
            "Ts 2h / 9s 5s 2s",
            "hidden pair; 4 to a flush and flush card 10; hole 10-2; board 9 high",
            "suited; flush card J or higher; hole pair",
        ),
        (
            "ult 1",
            "Ts 2h / 9d 9s 3s",
            "pair",
            "hidden pair; improves the board; flush card 9 or lower",
        ),
        # Any of 15 cards pairs the board, and four aces beat the king.
        ("ult 2", "Ks 2h / Qd 9s 7c 4h 3d", "19 outs; 20 or fewer outs", "18 or fewer outs"),
    ],
)
def test_what_the_words_mean(street, cards, true, false):
    start, at = street.split()
    (variant,) = (each for kind, each in VARIANTS.items() if kind.startswith(start))
    own, shown = (
        np.array([[sum(1 << BIT_NAMES.index(name) for name in part.split())]])
        for part in cards.split("/")
    )
    seen = SeenCards(variant, int(at), Situations(slice(1), own, shown, np.ones((1, 1))))
    seen._strengths = np.vectorize(plain_strength(variant))  # so that nothing is compiled
    assert [each for each in true.split("; ") if not seen.fitting(each).all()] == []
    assert [each for each in false.split("; ") if seen.fitting(each).any()] == []


def plain_strength(variant):
    return lambda cards: hand_strength(int(cards), variant.pays.is_three_card)


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        ("four cards,suited,ride\nfour cards,nice cards,ride", 3, "names no hands"),
        ("four cards,hidden pair,ride", 2, "names no hands"),
        ("four cards,suited,fold", 2, "write pull, ride or best"),
        ("turn,suited,ride", 2, "unknown street"),
        ("four cards,suited,ride\nfour cards,Suited,pull", 3, "repeats an earlier row"),
        ("four cards,pair or better,ride\nfour cards,two pair,pull", 3, "can never apply"),
        ("three cards,flush,ride", 2, "can never apply"),
        ("four cards,suited,", 2, "missing"),
    ],
)
def test_a_faulty_chart_is_refused_at_its_line(cli, write, rows, line, cause):
    error = cli("odds", "let_it_ride", "--play", write("c.csv", f"street,hand,play\n{rows}\n")).err
    assert f"c.csv, line {line}" in error and cause in error


def test_a_chart_needs_its_titles_and_its_streets(cli, write):
    def error(text):
        return cli("odds", "let_it_ride", "--play", write("c.csv", text)).err

    assert "starts with the titles" in error("suited,ride\npair,ride\n")
    assert "needs its street" in error("hand,play\nsuited,ride\n")


@pytest.mark.long
def test_charts_of_two_games_share_a_floor_and_are_stored_with_the_run(cli, write):
    cli("odds", "blackjack", "--chart", "shoe.csv")
    write("poker.csv", "hand,play\npair,fold\nanything,raise\n")
    guest = {"count": 1, "bankroll": 500, "stake": 5, "rounds": 20}
    scenario = {
        "tables": {"shoe": {"game": "blackjack"}, "poker": {"game": "three_card_poker"}},
        "players": {
            "a": guest | {"table": "shoe", "play": "shoe.csv"},
            "b": guest | {"table": "poker", "at": {"poker": {"play": "poker.csv"}}},
        },
    }
    file = write("s.yaml", json.dumps(scenario))
    assert cli("run", file, "--seed", 1, "--out", "r", "--no-report", "--workers", 1).status == 0
    for chart in ("shoe.csv", "poker.csv"):
        Path(chart).unlink()
    assert casino.audit("r").fault is None
    outcomes = casino.load("r").wagers(group="b").outcome
    assert {" fold " in each for each in outcomes if len(set(each[0:7:3])) == 2} == {True}


def test_a_stored_sweep_keeps_the_order_of_each_charts_rules():
    rules = [("2 or more high cards", "fold"), ("K high or better", "raise")]
    scenario = one_table("three_card_poker", rounds=1)
    scenario["sweep"] = {"players.p.play": [dict(rules), dict(reversed(rules))]}
    loaded = load_scenario(scenario)
    edges, stored = (
        [case.groups[0].choices[0].edge for case in each.cases]
        for each in (loaded, restore(stored_form(loaded), "stored"))
    )
    assert stored == edges and edges[0] > edges[1]
