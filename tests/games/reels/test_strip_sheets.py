"""A sheet of strips is read as it was meant, or refused."""

from fractions import Fraction

import pytest

import casino
from casino.games.catalogue import load_game


@pytest.fixture
def machine(write):
    def machine(content, reels=2):
        strips = write("reels.csv", content.replace("|", "\n"))
        patterns = [{"match": ["bar"] * reels, "pays": [15]}]
        return load_game({"kind": "reels", "strips": strips, "patterns": patterns})

    return machine


@pytest.mark.parametrize(
    "content",
    [
        "Reel 1,Reel 2,Checked by|bar,bar,Ann|blank,blank,Bo",
        "Left,Right|bar,bar|blank,blank",
        "Base reel 1 (2 stops),Base reel 2 (2 stops)|bar,bar|blank,blank",
        "Top symbol,bar,|Made by,Ann,2024|,Reel 0,Reel 1|,bar,bar|,blank,blank",
        ",1,2|0,bar,bar|1,blank,blank",
        "Stop,Reel 1,Reel 2|1.0,bar,bar|2.0,blank,blank|3.0,,",
        "Stop,Reel 1,Reel 2|1E+00,bar,bar|2E+00,blank,blank",
        "Stop;Reel 1;Reel 2|9,00E+00;bar;bar|1,00E+01;blank;blank",
    ],
)
def test_what_is_plain_is_read_without_a_warning(machine, content):
    game = machine(content)
    assert game.base.strips == [["bar", "blank"]] * 2
    assert not any("reels.csv" in warning for warning in game.warnings)


@pytest.mark.parametrize("padding", ["-", "--", "\u2014", "n/a", "#N/A", "0"])
def test_padding_under_a_short_reel_is_refused(machine, padding):
    rows = "Reel 1,Reel 2,Reel 3|bar,bar,bar|blank,blank,blank|blank,{0},{0}|blank,{0},{0}"
    with pytest.raises(casino.ScenarioError, match=f"line 5: reel 2 ends in '{padding}'"):
        machine(rows.format(padding), reels=3)
    assert machine(rows.format(""), reels=3).bets[0].rtp == Fraction(15, 4 * 2 * 2)


def test_a_dash_within_a_reel_is_a_stop(machine):
    assert machine("R1,R2|-,bar|bar,bar").base.strips == [["-", "bar"], ["bar", "bar"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Reel 1,Reel 2,Bonus|bar,bar,bar|blank,blank,y", "line 1: the column 'Bonus' may hold a"),
        ("Reel 1,Reel 2,Odds|bar,bar,1|blank,blank,9", "line 1: the column 'Odds' may hold a"),
        ("Reel 2,Reel 3|bar,bar|blank,blank", "line 1: there is no reel 1"),
        ("Base,Free|bar,bar|blank,blank", "line 1: this row could be a header or symbols"),
        ("Stop,Reel 1,Reel 2|1,bar,bar|5,blank,blank", "line 3: the stops should go on with 2"),
        ("Stop,R1,R2|1E+00,bar,bar|2.5E+00,blank,blank", "line 3: .* is not a stop's number"),
        ("R1,R2,Odds|bar,bar,1E+00|blank,blank,9E+00", "line 1: the column 'Odds' may hold a"),
        ("bar|bar,bar|blank,blank", "line 1: 'bar' could be a title or a stop"),
        ("1,bar,bar|2,blank,blank|3,bar,x", "line 1: .* may not be a reel.*cell A1"),
        ("bar,bar,2|blank,blank,2", "line 1: .* may not be a reel.*cell C1"),
        ("R1,R2|bar,bar|bar.,blank|blank,bar", "line 3: 'bar.' looks like 'bar'"),
        ("R1,R2|bar,\uff22\uff21\uff32|blank,bar", "line 2: '.*' looks like 'bar'"),
        ("R1,R2|bar,bar|blank,blank|Approved", "line 4: this last row looks like totals or a note"),
    ],
)
def test_what_could_mean_two_things_is_refused(machine, content, message):
    with pytest.raises(casino.ScenarioError, match=f"reels.csv, {message}"):
        machine(content)


def test_a_wild_may_look_like_another_symbol(write):
    strips = write("reels.csv", "R1,R2\nbar,bar*\nblank,bar\n")
    game = {"kind": "reels", "rows": 1, "lines": [[1, 1]], "pays": {"bar": {2: 1}}}
    game["wild"] = {"symbol": "bar*"}
    assert load_game(game | {"strips": strips}).bets[0].rtp == Fraction(1, 2)
