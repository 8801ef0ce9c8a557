"""Bridge conditions: exact against references and brute force, and dealt against `dealer`."""

import json
import re
import shutil
import subprocess
from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import comb, prod
from pathlib import Path

import pytest
from helpers import ROOT, assert_near, assert_share, one_table, same_rows
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import casino
from casino.answers import bridge
from casino.core.errors import Where
from casino.figures import odds_chart
from casino.games.bridge.reading import spelled_out

FIGURES = json.loads((ROOT / "tests" / "data" / "bridge.json").read_text())["figures"]
DEALER = shutil.which("dealer") or shutil.which("dealer", path="/usr/games")
SEATS, SUITS = ("north", "east", "south", "west"), ("spades", "hearts", "diamonds", "clubs")
DEALS = 200_000


@pytest.mark.long_after(7)
@pytest.mark.parametrize("figure", FIGURES, ids=lambda figure: figure["name"])
def test_reference_figures(figure):
    script = f"{figure.get('predeal', '')}\ncondition {figure['condition']}"
    found = casino.bridge_odds(script, simulate=DEALS, seed=1)
    assert found.exact == (None if figure["name"].startswith("nobody") else figure["exact"])
    assert_share(found.met, DEALS, Fraction(figure["exact"]))


# An ending with nine cards unknown, three each to north, east and west.
KNOWN = {
    "north": "Q54.K87.92.65", "east": "J9.QJ.KJ8.T98", "south": "AT87.A32.Q43.J74",
    "west": "63.T96.T76.32",
}  # fmt: skip
HELD = {
    seat: {
        (suit, rank) for suit, ranks in zip(SUITS, hand.split("."), strict=True) for rank in ranks
    }
    for seat, hand in KNOWN.items()
}
UNKNOWN = {(s, rank) for s in SUITS for rank in "AKQJT98765432"} - set().union(*HELD.values())
WORTHS = {
    "hcp": "AAAAKKKQQJ", "controls": "AAK", "top2": "AK", "top5": "AKQJT", "aces": "A", "tens": "T",
}  # fmt: skip


def endings():
    for north in map(set, combinations(sorted(UNKNOWN), 3)):
        for east in map(set, combinations(sorted(UNKNOWN - north), 3)):
            extra = {"north": north, "east": east, "south": set(), "west": UNKNOWN - north - east}
            yield {seat: HELD[seat] | extra[seat] for seat in SEATS}


ENDINGS = list(endings())


def ranks_in(hand, suit):
    return [rank for own, rank in hand if own == suit]


def losers(ranks):
    top = min(len(ranks), 3)
    return top - sum(rank in ranks for rank in "AKQ"[:top])


@st.composite
def counts(draw):
    """Text, and a function of the deal."""
    seat, suit = draw(st.sampled_from(SEATS)), draw(st.sampled_from(SUITS))
    word = draw(st.sampled_from([*WORTHS, "losers", "length", "shape", "hascard", "number"]))
    if word == "number":
        number = draw(st.integers(0, 12))
        return str(number), lambda deal: number
    if word == "length":
        return f"{suit}({seat})", lambda deal: len(ranks_in(deal[seat], suit))
    if word == "hascard":
        card = draw(st.sampled_from(sorted(UNKNOWN)))
        return f"hascard({seat}, {card[1]}{card[0][0].upper()})", lambda deal: int(
            card in deal[seat]
        )
    if word == "shape":

        def fits(deal):
            shape = [len(ranks_in(deal[seat], each)) for each in SUITS]
            return int((sorted(shape) == [2, 3, 4, 4] or shape[1] == 3) and shape[3] != 4)

        return f"shape({seat}, any 4432 + x3xx - xxx4)", fits
    suits = draw(st.sampled_from([[suit], SUITS]))
    worth = losers if word == "losers" else lambda ranks: sum(map(WORTHS[word].count, ranks))
    text = f"{word}({seat}, {suit})" if len(suits) == 1 else f"{word}({seat})"
    return text, lambda deal: sum(worth(ranks_in(deal[seat], each)) for each in suits)


OPERATORS = {
    "+": lambda a, b: a + b, "-": lambda a, b: a - b, "*": lambda a, b: a * b,
    "==": lambda a, b: a == b, "!=": lambda a, b: a != b, "<": lambda a, b: a < b,
    ">=": lambda a, b: a >= b, "&&": lambda a, b: bool(a and b), "or": lambda a, b: bool(a or b),
}  # fmt: skip


@st.composite
def joined(draw, parts):
    (a, f), (b, g), (c, h) = (draw(parts) for _ in range(3))
    operator = draw(st.sampled_from([*OPERATORS, "?", "not", "/", "%"]))
    if operator == "?":
        return f"({a} ? {b} : {c})", lambda deal: g(deal) if f(deal) else h(deal)
    if operator == "not":
        return f"(not {a})", lambda deal: int(not f(deal))
    if operator in "/%":  # they round toward zero, and are guarded as in C

        def divided(deal):
            x, y = f(deal), g(deal)
            return y and (int(x / y) if operator == "/" else x - y * int(x / y))

        return f"({b} ? {a} {operator} {b} : 0)", divided
    return f"({a} {operator} {b})", lambda deal: int(OPERATORS[operator](f(deal), g(deal)))


@pytest.mark.long
@settings(max_examples=60)
@given(*[st.recursive(counts(), joined, max_leaves=8)] * 2)
def test_random_expressions_against_brute_force(condition, measure):
    """Many of them are doubtful, so this also shows that spelling one out keeps its meaning."""
    script = spelled_out(f"condition {condition[0]} action average {measure[0]}", Where("test"))
    found = casino.bridge_odds(script, **KNOWN, simulate=20_000, seed=1)
    met = [measure[1](deal) for deal in ENDINGS if condition[1](deal)]
    assert Fraction(found.exact) == Fraction(len(met), len(ENDINGS))
    assert_share(found.met, 20_000, Fraction(found.exact))
    if met:
        mean, (average,) = Fraction(sum(met), len(met)), found.actions
        assert Fraction(average["exact"]) == mean
        variance = sum((value - mean) ** 2 for value in met) / len(met)
        assert_near(average["simulated"]["value"], mean, variance, found.met)


def test_given_and_known_hands():
    found = casino.bridge_odds("hascard(east, KH)", given="spades(east) == 12", simulate=0)
    assert (found.exact, found.simulated) == ("1/39", None)
    fit = casino.bridge_odds("spades(north) == 3", south="AQ542.KJ8.T32.K7", given="hcp(south) > 9")
    assert Fraction(fit.exact) == Fraction(comb(8, 3) * comb(31, 10), comb(39, 13))
    half = casino.bridge_odds("x = aces(west) x == 2", given="x >= 1", simulate=DEALS, seed=1)
    two, none = comb(4, 2) * comb(48, 11), comb(48, 13)
    assert Fraction(half.exact) == Fraction(two, comb(52, 13) - none)
    assert_share(half.met, half.given, Fraction(half.exact))


def test_an_average_of_deals_that_all_agree_has_no_interval():
    found = casino.bridge_odds("action average spades(north) > 9", simulate=10, seed=1)
    assert repr(found).rstrip().endswith("as dealt, 0")


def test_every_given_counts(cli):
    given = "--given", "spades(east) == 12", "--given", "hearts(east) == 1"
    assert cli("bridge", "odds", "hascard(east, KH)", *given, "--json").json["exact"] == "1/13"
    assert cli("bridge", "odds", "hascard(east, KS)", *given, "--json").json["exact"] == "12/13"


@pytest.mark.long_after(4)
@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("1 + 2 * 3", 7), ("-7 / 2", -3), ("-7 % 3", -1), ("2 - 1 - 1", 0), ("not 0 + 1", 2)],
        *[("3 == 3 < 2", 0), ("1 or 0 and 0", 1), ("2 and 3", 1), ("1 ? 0 : 1 || 1", 0)],
        *[("1 ? 0 ? 3 : 2 : 1", 2), ("0 ? 3 : 1 ? 2 : 1", 2), ("8 /* two */ / 4 // c\n# d", 2)],
    ],
)
def test_operators_are_as_in_c(text, value):
    script = spelled_out(f"action average {text}", Where("test"))
    (found,) = casino.bridge_odds(script, simulate=10).actions
    assert (found["exact"], found["simulated"]["value"]) == (str(value), value)


SCRIPTS = [
    """balanced = shape(north, any 4333 + any 4432 + any 5332 - 5xxx)
    condition balanced && hcp(north) >= 15 and (spades(south) == 4 || heart(south) == 4)
    action frequency "c" (control(north) + loser(south), 10, 15)""",
    """predeal south SAQ542, HKJ87, D32, CAK west DQ
    not hascard(east, KS) and top3(north, hearts) + tens(west) > (clubs(east) > 4 ? 0 : 1)
    action frequency (losers(north, diamonds) * 3 + queens(east) - kings(west) % 2, 0, 11)""",
    """shape(west, any 4333 - 4333 + 4xxx - any 0xxx + x55x) and top5(east) > jacks(north) + 2
    action frequency (hcp(south) / 3 + top2(west) + top4(north, clubs) + aces(east), 2, 10)""",
    """shape(east, + any 4333, any 4432 2335 - 4xxx, 4432)
    action frequency "on two
    lines" (hcp(east), 5, 15),""",
]


@pytest.mark.outside
@pytest.mark.skipif(not DEALER, reason="the program dealer is not installed")
@pytest.mark.parametrize("script", SCRIPTS)
def test_frequencies_agree_with_dealer(script):
    script = f"generate 500000 produce 500000\n{script}\n"
    theirs = subprocess.run(
        [DEALER, "-s", "1"], input=script, text=True, capture_output=True
    ).stdout
    counts = [int(n) for n in re.findall(r"(?m)^\s*(?:Low|High|\d+)\s+(\d+)$", theirs)]
    ours = casino.bridge_odds(script, seed=1)
    cells = [c["deals"] for c in ours.actions[0]["cells"] if c["deals"] or c["values"][0].isdigit()]
    assert len(counts) == len(cells) >= 8
    for their, our in zip([*counts, sum(counts)], [*cells, ours.met], strict=True):
        share = (their + our) / 10**6
        assert_near((their - our) / 500_000, 0, 2 * share * (1 - share), 500_000)


@pytest.mark.long_after(8)
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("generate 5\ntricks(north, spades) > 9", "line 2: 'tricks' is a word of dealer's that is"),
        ("altcount 0 4 3 2 1\n1", "line 1: 'altcount' is a word"),
        ("1\nand\nHCP(north) > 1", "line 3: unknown word 'HCP'; did you mean 'hcp'"),
        ("1\n\nhcp(nort) > 1", "line 3: 'nort' cannot stand here, at column 5; expected a seat"),
        ("hcp(north) = 10", "to compare, write =="),
        ("(hcp(north) > 10", "ends too soon"),
        ("hascard(north, SA)", "its rank first"),
        ("shape(north, 443)", "four digits"),
        ("x = 1\nx = 2", "line 2: 'x' is defined twice"),
        ("predeal north SA south SA", "the A of spades is given out twice"),
        ("predeal north SAKxx", "name each small card"),
        ("predeal spades(north) == 5", "put spades(north)==5 in the condition"),
        ("action hcp(north)", "an action is average, frequency"),
        ("1 / aces(north)", "divides by zero"),
        ("99999 * 99999 * hcp(north)", "could pass 2,147,483,647"),
        ("// nothing", "there is no condition"),
        ("hcp(north) => 15", "write >="),
        ("hcp(north) >= 15 and <= 17", "each comparison in full"),
        ("shape(north, 4333 or 4432)", "join shapes with +"),
        ("1 /* open", "never closed"),
    ],
)
def test_faults_are_named_with_their_line(text, message, cli):
    Path("s.dl").write_text(text)
    finished = cli("bridge", "odds", "s.dl")
    assert finished.status == 2 and message in finished.err


def test_the_looser_forms_that_dealer_reads():
    def exact(text):
        return casino.bridge_odds(text, simulate=0).exact

    plain = exact("shape(east, any 4333 + any 4432 + 2335 - 4xxx)")
    assert exact("shape(east, any 4333, any 4432 2335 - 4xxx) action") == plain
    assert exact('hascard(east, AS) action printes("a\n"), average hcp(east),') == "1/4"


def test_notes_and_refusals(cli):
    script = 'spades(north) > 4\naction printes "a", 1, \\n, print(east, west)'
    said = cli("bridge", "odds", script, "--simulate", 10).err
    assert "print actions are ignored (printes, print)" in said
    assert "cannot read" in cli("bridge", "odds", "missing.dl").err
    assert (
        "no deal meets" in cli("bridge", "odds", "aces(east) > 0", "--given", "hcp(east) > 37").err
    )
    four = cli("bridge", "odds", " and ".join(f"aces({s}) == 1" for s in SEATS), "--plot", "p.png")
    assert "no exact figure, as it concerns more than two" in four.out


def test_endplay_reads_the_boards(cli):
    from endplay.evaluate import hcp
    from endplay.parsers import pbn

    arguments = "bridge", "deal", "hcp(east) >= 20", "--south", "AQ542.KJ8.T32.K7", "--seed", 1
    found = cli(*arguments, "--boards", 20, "--pbn", "b.pbn", "--json").json
    with open("b.pbn") as file:
        boards = pbn.load(file)
    assert [board.deal.to_pbn() for board in boards] == [each["deal"] for each in found["boards"]]
    assert all(hcp(b.deal.east) >= 20 and str(b.deal.south) == "AQ542.KJ8.T32.K7" for b in boards)
    for board in boards:
        assert (board.dealer, board.vul) == (
            type(board.dealer).from_board(board.board_num),
            type(board.vul).from_board(board.board_num),
        )
    assert cli(*arguments, "--pbn", "b.pbn").status == 0
    Path("club.pbn").write_text("% PBN 2.1\n")
    assert "left alone" in cli(*arguments, "--pbn", "club.pbn").err
    (fixed,) = casino.bridge_deal("produce 1 dealer west vulnerable ew").boards
    assert (fixed["dealer"], fixed["vulnerable"]) == ("W", "EW")


def test_every_card_is_as_likely_in_every_hand():
    boards = casino.bridge_deal(boards=4000, seed=1).boards
    seen = Counter(
        (seat, suit, rank)
        for board in boards
        for seat, hand in enumerate(board["deal"][2:].split())
        for suit, ranks in enumerate(hand.split("."))
        for rank in ranks
    )
    assert len(seen) == 4 * 52
    for times in seen.values():
        assert_share(times, 4000, Fraction(1, 4))


def test_a_condition_too_rare_stops_with_a_message(cli, monkeypatch):
    assert "its chance is 1 in 635,013,559,600" in cli("bridge", "deal", "spades(north) == 13").err
    assert "no deal meets" in cli("bridge", "deal", "hcp(north) + hcp(south) > 40").err
    assert "none of the 100 deals" in cli("bridge", "deal", "generate 100 hcp(north) > 30").err
    monkeypatch.setattr(bridge, "SECOND_LOOK", 2 * 10**6)
    rare = " and ".join(f"{suit}({seat}) > 11" for seat, suit in zip(SEATS, SUITS, strict=True))
    assert "0 of 2,000,000 deals" in cli("bridge", "deal", rare, "--boards", 10**5).err


@pytest.mark.parametrize(
    ("contract", "made"), [("7S", 1), ("1NT", 0), ("7H by west", 1), ("7DN", 0)]
)
def test_double_dummy_on_a_deal_whose_result_is_plain(contract, made):
    south, west = "AKQJT98765432...", ".AKQJT98765432.."
    found = casino.bridge_odds("1", south=south, west=west, makes=contract, boards=3, simulate=0)
    assert (found.makes["value"], found.makes["boards"]) == (made, 3)


def test_the_plot_of_tricks_leaves_no_number_out(monkeypatch):
    charts, axes = [], Figure().subplots()
    monkeypatch.setattr(odds_chart, "save", lambda chart, path: charts.append(chart))
    makes = {"contract": "6NT by South", "boards": 5, "tricks": {"9": 1, "12": 4}}
    odds_chart.plot_bridge({"actions": [], "deals": 0, "makes": makes}, Path("p.png"))
    charts[0].panels[0].draw(axes)
    assert [label.get_text() for label in axes.get_xticklabels()] == ["9", "10", "11", "12"]


def test_a_table_with_a_condition_of_its_own(run):
    Path("void.dl").write_text("# any void\nshape(north, any 0xxx)\n")
    game = {"kind": "bridge", "when": "void.dl", "pays": "18 to 1"}
    odds, chance = casino.odds(game, simulate=DEALS, seed=1), Fraction(1621364909, 31750677980)
    assert odds.bets["slam"].rtp == 19 * chance
    assert_share(odds.simulated.outcomes["met"], DEALS, chance)
    scenario = {**one_table("g", stake=1, rounds=200), "games": {"g": game}}
    floor, fast = (run(scenario, engine=engine) for engine in ("events", "fast"))
    same_rows(floor.path, fast.path)
    Path("void.dl").unlink()
    assert casino.audit(floor.path).ok


def points_of_a_side():
    """Return the chance of each total, by going through how many of each honour the side has."""
    chances = Counter()
    for held in product(range(5), repeat=4):
        ways = prod(comb(4, n) for n in held) * comb(36, 26 - sum(held))
        points = sum(n * worth for n, worth in zip(held, (4, 3, 2, 1), strict=True))
        chances[points] += Fraction(ways, comb(52, 26))
    return chances


EITHER_SIDE = "hcp(north)+hcp(south)>=33 or hcp(east)+hcp(west)>=33"
SIDES = "ns = hcp(south) + hcp(north) ew = hcp(west) + hcp(east) "


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    "text",
    [
        EITHER_SIDE,
        SIDES + "32 < ew || ns > 32",
        SIDES + "(ns > ew ? ns : ew) >= 33",
        SIDES + "ns - ew >= 26 or ew - ns >= 26",
        "pointcount 8 6 4 2 " + EITHER_SIDE.replace("33", "66"),
    ],
)
def test_either_side_holds_33_points(text):
    chance = sum(p for points, p in points_of_a_side().items() if not 7 < points < 33)
    assert Fraction(casino.bridge_odds(text, simulate=0).exact) == chance


@pytest.mark.long
def test_like_conditions_on_more_than_two_hands():
    def exact(text, **known):
        return casino.bridge_odds(text, simulate=0, **known).exact

    aces = "aces(north) + aces(south) == 4 or aces(east) + aces(west) == 4"
    assert Fraction(exact(aces)) == 2 * Fraction(comb(26, 4), comb(52, 4))
    assert Fraction(exact(aces, east="A...")) == Fraction(comb(25, 3), comb(51, 3))
    spades = "spades(north) + spades(east) + spades(south) == 13"
    assert Fraction(exact(spades)) == Fraction(comb(39, 13), comb(52, 13))
    assert exact("losers(north) + losers(south) < 12 or losers(east) + losers(west) < 12") is None


def test_the_plot_of_a_condition_has_the_points_that_meet_it(cli, monkeypatch):
    panels = []
    monkeypatch.setattr(odds_chart, "chances_panel", lambda *parts: panels.append(parts))
    monkeypatch.setattr(odds_chart, "save", lambda chart, path: path.write_text(""))
    command = "bridge", "odds", EITHER_SIDE, "--simulate", 60_000, "--seed", 1, "--json"
    found = cli(*command, "--plot", "p.png").json
    assert found == cli(*command).json
    (_, label, every, dealt, _), (title, _, met, dealt_met, _) = panels
    assert label == "hcp(north)+hcp(south)" and "0.6959%" in title
    assert every == {str(points): p for points, p in points_of_a_side().items()}
    assert met == {n: 0 if 7 < int(n) < 33 else p for n, p in every.items()}
    assert dealt_met == {n: 0 if 7 < int(n) < 33 else times for n, times in dealt.items()}
    assert (sum(dealt.values()), sum(dealt_met.values())) == (60_000, found["met"])
