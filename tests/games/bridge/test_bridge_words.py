"""Doubtful bridge conditions are refused with what was meant, and `dealer`'s words are read."""

import re
import shutil
import subprocess
from fractions import Fraction
from itertools import combinations
from math import comb
from pathlib import Path

import pytest
from helpers import assert_share

import casino
from casino.answers import bridge
from casino.core.errors import ScenarioError, Where
from casino.games.bridge import cards, counting
from casino.games.bridge.reading import parse, spelled_out
from casino.games.family import TooLargeToCount

DEALER = shutil.which("dealer") or shutil.which("dealer", path="/usr/games")
needs_dealer = pytest.mark.skipif(not DEALER, reason="the program dealer is not installed")


def exact(text, **options):
    return Fraction(casino.bridge_odds(text, simulate=0, **options).exact)


def percent(text):
    return f"{float(exact(text)):.4%}"


def dealer_prints(script):
    return subprocess.run([DEALER, "-s", "1"], input=script, text=True, capture_output=True).stdout


@pytest.mark.long_after(4)
@pytest.mark.parametrize(
    ("text", "meant", "chance"),
    [
        ("spades(north) == 0 or 1", "spades(north) == 0 or spades(north) == 1", "9.2853%"),
        ("spades(north) == 1 || 0", "spades(north) == 1 or spades(north) == 0", "9.2853%"),
        ("spades(north) != 0 or 1", "spades(north) != 0 and spades(north) != 1", "90.7147%"),
        ("aces(east) != 0 or aces(east) != 1", "aces(east) != 0 and aces(east) != 1", "25.7335%"),
        ("hcp(west) == 15 and hcp(west) == 16", "hcp(west) == 15 or hcp(west) == 16", "7.7346%"),
        ("hcp(north) == 15 or 16", "hcp(north) == 15 or hcp(north) == 16", "7.7346%"),
        ("15 <= hcp(north) <= 17", "hcp(north) >= 15 and hcp(north) <= 17", "10.0963%"),
        ("18 > hcp(north) > 14", "hcp(north) < 18 and hcp(north) > 14", "10.0963%"),
        ("hcp(north) == 15-17", "hcp(north) >= 15 and hcp(north) <= 17", "10.0963%"),
        ("hcp(north) == (17 - 15)", "hcp(north) >= 15 and hcp(north) <= 17", "10.0963%"),
        ("nt = 15-17 hcp(north) == nt", "hcp(north) >= 15 and hcp(north) <= 17", "10.0963%"),
        ("hcp(north) == 15/16", "hcp(north) >= 15 and hcp(north) <= 16", "7.7346%"),
        ("not hcp(north) > 10", "not (hcp(north) > 10)", "56.2382%"),
        ("shape(north, any 4333 + 4432)", "any 4333 + any 4432", None),
        ("spades(north) == 5-4", "shape(north, 54xx)", None),
        ("losers(north) and losers(south) <= 7", "losers(north) <= 7 and losers(south) <= 7", None),
        ("clubs(east) == 2 or hearts(east)", "clubs(east) == 2 or hearts(east) == 2", None),
        ("hcp(north) > 11 and aces(north)", "as in aces(north) > 0", None),
        ("hcp(east) > hcp(west) and hcp(north)", "and hcp(east) > hcp(north)", None),
        ("hcp(north) == 15 or 16 and aces(north) > 1", "or hcp(north) == 16", None),
        ("hcp(north)", "hcp(north) > 0", None),
    ],
)
def test_a_doubtful_condition_is_refused_with_the_form_that_was_meant(text, meant, chance, cli):
    finished = cli("bridge", "odds", text)
    assert finished.status == 2 and meant in finished.err and not finished.out
    if chance:
        assert percent(meant) == chance


DOUBTS = [
    ("shape(north, 5333)", "add up to 14"),
    ("shape(north, any 4432 + any 5322 - 77xx - 4432)", "no hand has the shape 5322"),
    ("shape(north, any 4333 + 4432 + 5332)", "'any' would apply to 4333 alone"),
    ("spades(north) == hearts(north) == 4", "would compare the 0 or 1"),
    ("spades(north) > 4 == hearts(north) > 4", "in brackets"),
    ("(spades(north) == hearts(north)) == 4", "only ever 0 or 1"),
    ("(15 <= hcp(north)) <= 17", "only ever 0 or 1"),
    ("5 > shape(north, 5xxx) and hascard(north, AS)", "only ever 0 or 1"),
    ("spades(north) == (4 or 5)", "4 is a number"),
    ("spades(north) != 4 or spades(north) != 5", "the same for every deal"),
    ("spades(north) == not 5", "write !="),
    ("spades(north) == 5-4", "arithmetic"),
    ("not aces(north) + kings(north) > 1", "'not' would apply to aces(north) alone"),
    ("low = 15 high = 16 hcp(north) == low or high", "high is a number"),
    ("low = 15 high = 17 hcp(north) > low - high", "arithmetic"),
    ("points = hcp(north) points and aces(north) > 1", "points is a number"),
    ("hcp(north) + hascard(north, AS) ? 1 : 0", "is a number"),
    ("spades(north) > 4 ? 1 : 0 >= 1", "last part"),
    ("condition hcp(north) > 9 condition spades(north) > 4", "would replace"),
]


@pytest.mark.long_after(6)
@pytest.mark.parametrize(("text", "cause"), DOUBTS)
def test_each_kind_of_doubt_is_refused_at_its_line(text, cause, cli):
    Path("s.dl").write_text(f"# a remark\n\n{text}\n")
    finished = cli("bridge", "odds", "s.dl")
    assert finished.status == 2 and "s.dl, line 3" in finished.err and cause in finished.err


def test_a_doubt_is_refused_wherever_a_condition_is_read(cli):
    text = "spades(north) == 0 or 1"
    assert "in full" in cli("bridge", "deal", text).err
    assert "in full" in cli("bridge", "odds", "hcp(north) > 9", "--given", text).err
    assert "in full" in cli("bridge", "odds", f"action average {text}").err
    with pytest.raises(ScenarioError, match="in full"):
        casino.odds({"kind": "bridge", "when": text})


@pytest.mark.outside
@needs_dealer
@pytest.mark.parametrize(
    "text", [text for text, _ in DOUBTS[2:] if "==" not in text or "(4" in text]
)
def test_a_doubt_spelled_out_means_what_dealer_makes_of_it(text):
    """`dealer` itself refuses the first two doubts."""
    printed = dealer_prints(f"generate 50000 produce 50000\n{text}\naction average 1\n")
    (met,) = re.findall(r"Produced (\d+)", printed)
    assert_share(int(met), 50_000, exact(spelled_out(text, Where("test"))))


@pytest.mark.long_after(2)
@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("not aces(north)", "aces(north) == 0"),
        ("aces(north, spades) and not hascard(north, KS)", "controls(north, spades) == 2"),
        ("on = 1 on and hcp(north) - hcp(south) > -2", "hcp(north) + 2 > hcp(south)"),
        ("(aces(north) > 1) + (kings(north) > 1) == 2", "aces(north) > 1 and kings(north) > 1"),
        ("most = 13 spades(north) == most - 8", "shape(north, 5xxx)"),
        ("clubs(north) == 4 and shape(north, any 4333)", "shape(north, 3334)"),
        ("seed = 3 title = 1 quality = aces(north) quality == seed - title", "aces(north) == 2"),
    ],
)
def test_plain_conditions_are_not_doubted(text, same):
    assert exact(text) == exact(same)
    assert spelled_out(text, Where("test")) == text


def test_a_shape_that_no_hand_has_is_spelled_out_as_nothing():
    spelled = spelled_out(DOUBTS[1][0], Where("test"))
    assert exact(spelled) == exact("shape(north, any 4432 - 4432)")


def test_title_and_seed(cli):
    Path("s.dl").write_text('title "Strong hands"\nseed 5\ncondition hcp(north) >= 16\n')
    said = cli("bridge", "odds", "s.dl", "--simulate", 1000).out
    assert said.startswith("Strong hands") and "9.7590%" in said and "(seed 5)" in said
    plain = casino.bridge_deal("hcp(north) >= 16", seed=5).boards
    assert casino.bridge_deal("s.dl").boards == plain != casino.bridge_deal("s.dl", seed=6).boards


@pytest.mark.parametrize(
    "word", ["seed 1", "generate 9", "produce 9", "dealer west", "vulnerable ns"]
)
def test_a_setting_in_what_is_given_is_not_ignored(word, cli):
    finished = cli("bridge", "odds", "hcp(north) > 9", "--given", f"{word} hcp(south) > 9")
    assert finished.status == 2 and f"put '{word.split()[0]}' in the main script" in finished.err


def test_pointcount(cli):
    assert exact("pointcount 2 1 hcp(north) == 5") == exact("controls(north) == 5")
    assert exact("pointcount 0 0 0 0 0 0 0 0 0 0 0 0 7 hcp(east, clubs) == 7") == Fraction(1, 4)
    both = Fraction(comb(48, 9), comb(48, 9) + 4 * comb(48, 10))
    assert exact("pointcount 1 hcp(north) == 4", given="hcp(north) >= 3") == both
    assert "before any hcp" in cli("bridge", "odds", "x = hcp(north) pointcount 1 x > 1").err
    assert (
        "in the main script"
        in cli("bridge", "odds", "1", "--given", "pointcount 1 hcp(east) > 1").err
    )
    assert "up to 13 numbers" in cli("bridge", "odds", "pointcount" + " 1" * 14).err


def test_a_hand_that_is_switched_off_is_not_counted():
    script = """check_quality = 0
    weak_east = cccc(east) < 1000
    condition hcp(north) >= 16 and (not check_quality or weak_east)"""
    assert percent(script) == "9.7590%"


@pytest.mark.parametrize(
    ("hand", "value", "spades"),
    [
        ("AKQJT98765432...", 2700, 1300),
        ("5432.432.432.432", -50, 0),
        # The ace, queen, ten and spade suit; the bare king and its suit; and the shortness.
        ("AQT432.K.432.432", 300 + 100 + 25 + 420 + 50 + 30 + 100, 420),
    ],
)
def test_kaplan_rubens_values(hand, value, spades):
    assert exact(f"cccc(north) == {value} and quality(north, spades) == {spades}", north=hand) == 1


@pytest.mark.outside
@needs_dealer
@pytest.mark.parametrize("length", range(14))
def test_every_holding_is_valued_as_dealer_values_it(length):
    """Each way to hold the top seven cards comes up, since the spades are named or left small."""
    for top in (each for n in range(8) for each in combinations("AKQJT98", n)):
        if not 0 <= length - len(top) <= 6:
            continue
        spades = "".join(top) + "765432"[: length - len(top)]
        others = [("AQ9742", "KJT53", "QT8")[n % 3][n // 3] for n in range(9)] + list("4532")
        suits = ["", "", ""]
        for n, rank in enumerate(others[: 13 - length]):
            suits[n % 3 if n < 9 else n % 2] += rank
        hand = [spades, *suits]
        named = ", ".join(mark + ranks for mark, ranks in zip("SHDC", hand, strict=True) if ranks)
        actions = "action average cccc(north), average quality(north, spades)"
        theirs = dealer_prints(f"produce 1 predeal north {named}\n{actions}\n").split()[:2]
        held = cards.with_hand(cards.NO_CARDS, 0, ".".join(hand))[0]
        value = sum(cards.count_table("cccc")[cards.holding(held, suit)] for suit in range(4))
        value -= 50 if sorted(map(len, hand)) == [3, 3, 3, 4] else 100
        assert list(map(int, theirs)) == [
            value,
            cards.count_table("quality")[cards.holding(held, 0)],
        ]


@pytest.mark.outside
@needs_dealer
@pytest.mark.parametrize(
    "script",
    [
        "cccc(north) >= 1200",
        "quality(north, hearts) > 300 and quality(south, clubs) < 100",
        "pointcount 9 6 3 1 1\ncondition hcp(north) + hcp(south, spades) > 27",
    ],
)
def test_chances_agree_with_dealer(script):
    deals = 200_000
    printed = dealer_prints(f"generate {deals} produce {deals}\n{script}\naction average 1\n")
    ours = casino.bridge_odds(script, simulate=deals, seed=1)
    for met in (ours.met, int(re.findall(r"Produced (\d+)", printed)[0])):
        assert_share(met, deals, Fraction(ours.exact))


@pytest.mark.long
def test_shortness_in_the_suit_that_was_opened_is_counted_exactly():
    script = """ws = spades(west) wh = hearts(west) wd = diamonds(west) wc = clubs(west)
    inS = ws >= 5 and ws >= wh and ws >= wd and ws >= wc
    inH = not inS and wh >= 5 and wh >= wd and wh >= wc
    inD = not inS and not inH and wd >= wc
    inC = not inS and not inH and not inD
    short = (inS and spades(north) <= 2) or (inH and hearts(north) <= 2)
        or (inD and diamonds(north) <= 2) or (inC and clubs(north) <= 2)
    condition hcp(west) >= 12 and hcp(west) <= 15 and short and hcp(north) >= 12
        and hcp(north) <= 18 and shape(north, any 4441 + any 4432 + any 5431)"""
    found = casino.bridge_odds(script, seed=1)
    assert f"{float(Fraction(found.exact)):.3%}" == "0.877%"
    assert_share(found.met, found.deals, Fraction(found.exact))


@pytest.mark.long
def test_a_count_that_is_too_large_is_given_up_before_its_long_step(monkeypatch):
    begun, long_work = [], counting.long_work

    def noted(noun, pairs):
        begun.append(pairs)
        return long_work(noun, pairs)

    monkeypatch.setattr(counting, "long_work", noted)
    script = " and ".join(
        f"hcp({seat}) >= 10 and controls({seat}) >= 3 and losers({seat}) <= 8"
        for seat in ("north", "south")
    )
    found = casino.bridge_odds(f"{script} and spades(north) > 4 and hearts(south) > 3", seed=1)
    assert found.exact is None and found.met
    assert 0 < sum(begun) < 10**7


TWO_HANDS = "hcp(north) * hcp(south) > 150 and controls(north) + controls(south) > 7"


def counted(text, most_work):
    script = parse(text, Where())
    return counting.count_deals(script.terms, script.condition, script.known, most_work)


def test_a_rehearsal_changes_no_count_and_gives_up_what_is_too_large(monkeypatch):
    plain, begun, long_work = counted(TWO_HANDS, counting.QUICK_WORK), [], counting.long_work

    def noted(noun, pairs):
        begun.append(pairs)
        return long_work(noun, pairs)

    def pairs_before_giving_up():
        begun.clear()
        with pytest.raises(TooLargeToCount):
            counted(TWO_HANDS, plain.work // 2)
        return sum(begun)

    monkeypatch.setattr(counting, "long_work", noted)
    unrehearsed = pairs_before_giving_up()
    monkeypatch.setattr(counting, "QUICK_WORK", plain.work // 100)
    monkeypatch.setattr(counting, "REHEARSAL_WORK", plain.work // 50)
    assert counted(TWO_HANDS, plain.work) == plain
    assert pairs_before_giving_up() < unrehearsed / 2


def test_actions_are_not_counted_after_a_condition_that_took_all_their_share(monkeypatch):
    script = f"condition {TWO_HANDS} action average aces(north)"
    begun, count_deals = [], bridge.count_deals
    monkeypatch.setattr(bridge, "count_deals", lambda *a: begun.append(a) or count_deals(*a))
    monkeypatch.setattr(bridge, "QUICK_WORK", 1000)
    assert casino.bridge_odds(script, simulate=1000, seed=1).exact and len(begun) == 1
