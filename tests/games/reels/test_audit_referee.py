"""The referee against windows worked out by hand, and against the code that spins."""

import pytest
from helpers import result_of, texts_of, wagers_on_the_floor

from casino.games.catalogue import load_game
from casino.games.reels.refereeing import NO_SUCH_SPIN, ReelsReferee

PAYS = {"a": {2: 1, 3: 5}, "b": {3: 7, 4: 20}, "w": {2: 3, 3: 50}}
WILD = {"symbol": "w", "multiplier": 2}


def referee(**definition):
    return ReelsReferee(load_game({"kind": "reels", **definition}).stated)


def read(machine, outcome, bet="spin"):
    (credits,) = machine.credits(texts_of([outcome]), bet)
    return credits


def pay_of(window, **rules):
    """`window` is its rows, from the top. They are the first stops of the strips."""
    rows = window.split()
    strips = [[*reel, *"abwsx"] for reel in zip(*rows, strict=True)]
    machine = referee(strips=strips, rows=len(rows), **{"pays": PAYS, "wild": WILD, **rules})
    return read(machine, "-".join("1" * len(strips)))


@pytest.mark.parametrize(
    ("line", "credits"),
    [
        ("aaax", 5),
        ("aaxa", 1),
        ("xaaa", 0),  # runs start on the left
        ("aaaa", 5),  # read as a shorter run
        ("awax", 10),
        ("awwx", 10),  # the multiplier applies once
        ("aaaw", 5),  # the wild is outside the run that pays
        ("wwbb", 40),
        ("wwwb", 50),  # three wilds beat four b at 2 x 20
        ("wwxx", 3),
        ("wsww", 0),
    ],
)
def test_one_pay_line(line, credits):
    assert pay_of(line, lines=[[1, 1, 1, 1]], scatter={"symbol": "s"}) == credits


def test_wilds_alone_pay_only_as_wilds():
    assert pay_of("wwa", lines=[[1, 1, 1]], pays={"a": {2: 9}}) == 0


def test_lines_add_up_and_scatters_pay_total_bets():
    rules = {
        "lines": [[1, 1, 1, 1], [2, 2, 2, 2], [1, 2, 1, 2]],
        "scatter": {"symbol": "s", "pays": {2: 4, 5: 100}},
    }
    assert pay_of("aaax bwbx", **rules) == 5 + 14 + 10
    assert pay_of("aasx sxsx", **rules) == 1 + 4 * 3  # three scatters pay as two


@pytest.mark.parametrize(
    ("window", "credits"),
    [
        ("aaax axax", 4 * 5),
        ("aaxx axxx", 2 * 1),
        ("aaax xwxx", 5 + 2 * 5),
        # a a, a w and w a make a run of a. w w pays only as wilds.
        ("aaxx wwxx", 1 + 2 + 2 + 3),
        ("bbbx aaxx", 7 + 1),
    ],
)
def test_ways(window, credits):
    assert pay_of(window, lines="ways", cost=10) == credits


def feature(**more):
    return referee(
        rows=2,
        strips=[list("axs")] * 2,
        lines=[[2, 2]],
        pays={"a": {2: 5}, "b": {2: 7}},
        scatter={"symbol": "s", "pays": {2: 1}},
        free_spins={
            "scatters": 2, "spins": 2, "multiplier": 3, "strips": [list("xbxxs")] * 2, **more
        },
    )  # fmt: skip


def test_free_spins_have_their_own_strips_and_multiplier():
    assert read(feature(), "1-1") == 0
    assert read(feature(), "3-3 1-1 2-2") == 5 + 1 + 3 * 7  # the window wraps
    assert read(feature(), "2-2 4-4 2-2") == 1 + 3 * 1
    assert read(feature(retrigger=True), "2-2 4-4 2-2 2-2 1-1") == 1 + 3 * (1 + 7)


@pytest.mark.parametrize(
    "outcome",
    [
        *("", "1", "1-1-1", "1-", "-1-1", "1-1 ", " 1-1", "a-1", "1-0000000001", "3-3 1-1  2-2"),
        *("0-1", "4-1", "1-1 1-1", "2-2 1-1", "2-2 4-4 1-1 1-1 1-1"),
    ],
)
def test_impossible_outcomes(outcome):
    outcomes = texts_of(["3-3 1-1 2-2", outcome, "1-1"])
    assert feature().credits(outcomes, "spin").tolist() == [27, NO_SUCH_SPIN, 0]


def test_only_the_best_pattern_pays_for_each_number_of_coins():
    machine = referee(
        strips=[["bar+7", "plum", "blank"], ["bar", "7", "plum"]],
        groups={"good": ["7", "plum"]},
        patterns=[
            {"match": ["good", "any"], "pays": [2, 30]},
            {"match": ["bar", "bar"], "pays": [10, 20]},
            {"match": ["7", "7"], "pays": [50, 150]},
        ],
    )
    pays = {
        outcome: [read(machine, outcome, bet) for bet in ("coins_1", "coins_2")]
        for outcome in ("1-1", "1-2", "2-3", "3-1")
    }
    assert pays == {"1-1": [10, 30], "1-2": [50, 150], "2-3": [2, 30], "3-1": [0, 0]}
    assert machine.cost("coins_2") == 2
    outcomes = texts_of(["1-1 1-1", "1-2", "", "0-1", "1-4", "1-2-3", "2-3"])
    assert machine.credits(outcomes, "coins_1").tolist() == [
        NO_SUCH_SPIN,
        50,
        *[NO_SUCH_SPIN] * 4,
        2,
    ]


WAYS = {
    "kind": "reels", "strips": [list("abwxsawwb")] * 4, "lines": "ways", "cost": 10,
    "pays": PAYS, "wild": WILD, "scatter": {"symbol": "s", "pays": {2: 1, 4: 9}},
    "free_spins": {"scatters": 3, "spins": 3, "multiplier": 2, "retrigger": True},
}  # fmt: skip


@pytest.mark.long_after(1)
@pytest.mark.parametrize("source", ["orchard", "lighthouse", WAYS], ids=["one", "lines", "ways"])
def test_it_agrees_with_the_spinning_code(source):
    game = load_game(source)
    machine = ReelsReferee(game.stated)
    for outcome, _ in wagers_on_the_floor(game, game.bets[0], 3000):
        result = result_of(game, outcome)
        for bet in game.bets:
            found = read(machine, outcome, bet.name), machine.cost(bet.name)
            assert found == (bet.returns[result], bet.denominator), outcome
