from pathlib import Path

import pytest
from helpers import one_table

import casino
from casino import ScenarioError
from casino.scenario.loading import load_scenario

TYPED = """My chart
Hard,2,3,4,5,6,7,8,9,T,A
5-8,H,H,H,H,H,H,H,H,H,H
9,H,D,D,D,D,H,H,H,H,H
10,D,D,D,D,D,D,D,D,H,H
11,D,D,D,D,D,D,D,D,D,H
12,H,H,S,S,S,H,H,H,H,H
13-16,S,S,S,S,S,H,H,H,H,H
17+,S,S,S,S,S,S,S,S,S,S
Soft totals,2,3,4,5,6,7,8,9,T,A
A2-A3,H,H,H,D,D,H,H,H,H,H
"A,4",H,H,Dh,Dh,Dh,H,H,H,H,H
A5,h,h,double,double,double,hit,h,h,h,h
A-6,H,D,D,D,D,H,H,H,H,H
18,S,Ds,Ds,Ds,D/S,S,S,H,H,H
19+,S,S,S,S,S,S,S,S,S,S
Pairs,,,,,,,,,,
22,Ph,Ph,P,P,P,P,-,-,-,-
"3,3",P,P,P,P,P,P,H,H,H,H
44,N,N,N,Y,Y,N,N,N,N,N
5-5,-,-,-,-,-,-,-,-,-,-
pair 6,P,P,P,P,P,H,H,H,H,H
pair of 7s,P,P,P,P,P,P,H,H,H,H
8,P,P,P,P,P,P,P,P,P,P
9,P,P,P,P,P,S,P,P,S,S
TT,S,S,S,S,S,S,S,S,S,S
AA,P,P,P,P,P,P,P,P,P,P
H = hit
"""


def edge(cli, *options):
    return float(cli("odds", "blackjack", "--json", *options).json["bets"]["hand"]["edge"])


@pytest.mark.long
@pytest.mark.parametrize("file", ["basic.csv", "basic.xlsx"])
def test_a_written_chart_reads_back_as_basic_strategy(cli, file):
    assert (
        edge(cli, "--chart", file) == edge(cli, "--play", file) != edge(cli, "--play", "never_bust")
    )


@pytest.mark.long
def test_a_chart_as_people_type_it(cli, write):
    assert edge(cli, "--play", write("mine.csv", TYPED)) == edge(cli)


def test_an_edited_chart_is_not_written_over(cli, write):
    file = write("mine.csv", TYPED)
    assert (
        "use --play" in cli("odds", "blackjack", "--chart", file).err and file.read_text() == TYPED
    )
    assert edge(cli, "--chart", "new.xlsx") == edge(cli, "--chart", "new.xlsx")


@pytest.mark.long
def test_a_picture(cli):
    assert cli("odds", "blackjack", "--chart", "chart.png", "--plot", "odds.png").status == 0
    assert all(Path(name).read_bytes().startswith(b"\x89PNG") for name in ("chart.png", "odds.png"))
    assert "use .csv" in cli("odds", "blackjack", "--chart", "chart.doc").err


@pytest.mark.long
def test_a_run_keeps_its_chart_and_plays_by_it(cli, run, write):
    file = write("mine.csv", TYPED.replace("8,P,P,P,P,P,P,P,P,P,P", "8,S,S,S,S,S,S,S,S,S,S"))
    results = run(
        one_table("blackjack", play=str(file), rounds=3000, bankroll=10**5), engine="events"
    )
    file.unlink()
    eights = casino.load(results.path).wagers().query("outcome.str.match('8. 8.')").outcome
    assert len(eights) > 5 and eights.str.match("8. 8. v").all()
    assert cli("audit", results.path).status == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("12,H,H,S,S,S", "12,H,H,,S,S", "line 7: the cell for hard 12 against 4 is missing"),
        ("12,H,H,S,S,S", "12,H,P,S,S,S", "line 7: 'P' is impossible for hard 12 against 3"),
        ("12,H,H,S,S,S", "12,H,X,S,S,S", "line 7: 'X' is no play"),
        ("17+,S,S", "17+,H,S", "21 always stands"),
        ("12,H,H,S,S,S,H,H,H,H,H\n", "", "the chart is missing hard 12"),
        ("13-16,", "12-16,", "line 8: hard 12 against 2 has two plays, H and S"),
        ("13-16,", "stiffs,", "line 8: 'stiffs' is no hand"),
        ("S,Ds,Ds", "S,d,Ds", "both D and d, which is ambiguous"),
        (
            "Soft totals,2,3",
            "Soft totals,3,3",
            "line 10: the chart has no column for the dealer's 2",
        ),
        ("9,T,A", "9,T,B", "no column for the dealer's A"),
    ],
)
def test_a_faulty_chart(cli, write, old, new, message):
    finished = cli("odds", "blackjack", "--play", write("mine.csv", TYPED.replace(old, new)))
    assert finished.status == 2 and "mine.csv" in finished.err and message in finished.err


def counting(**stake):
    return {"stake": {"strategy": "hi_lo", "base": 5, **stake}, "rounds": 5}


@pytest.mark.parametrize(
    ("game", "table", "players", "message"),
    [
        ("craps", {}, {"play": "basic"}, "'play' is for a game with decisions"),
        ("european_roulette", {}, {"mistakes": "5%"}, "none to set at european_roulette"),
        ("european_roulette", {}, counting(ramp={1: 2}), "hi_lo counts the cards, as at"),
        ("blackjack", {}, counting(), "needs a 'ramp'"),
        ("blackjack", {}, counting(ramp={-1: 0}), "would watch at every count"),
        (
            "blackjack",
            {},
            {"stake": counting(ramp={0: 0, 9: 1})["stake"], "goal": 2000},
            "could never end, as the count at which they bet may never come",
        ),
        ("blackjack", {}, counting(ramp={"1.5": 2}), "whole"),
        ("blackjack", {}, {"play": "hi_lo"}, "could never end, as a counter may have the edge"),
        ("blackjack", {}, {"play": "basik"}, "did you mean 'basic'"),
        ("blackjack", {}, {"bets": "perfect_pairs"}, "is a side bet, so it needs a hand"),
        ("blackjack", {}, {"layout": {"21_plus_3": "1x"}}, "is a side bet"),
        (
            {"kind": "blackjack", "penetration": "97%"},
            {},
            {},
            "leaves 9 cards, too few to deal to a full table of 7",
        ),
        ({"kind": "blackjack", "penetration": "100%"}, {}, {}, "leaves 0 cards"),
        ("blackjack", {"seats": 60}, {}, "too few for 60 seats"),
        ({"kind": "blackjack", "surrender": "early"}, {}, {}, "early surrender is not offered"),
    ],
)
def test_a_faulty_scenario(game, table, players, message):
    with pytest.raises(ScenarioError) as raised:
        load_scenario(one_table(game, table, **players))
    assert message in str(raised.value)


def test_what_the_commands_cannot_do(cli, write):
    assert "--play is for a game with decisions" in cli("odds", "craps", "--play", "basic").err
    assert "--chart is for a game with decisions" in cli("odds", "prime", "--chart", "c.csv").err
    assert "no one pay sets the edge" in cli("odds", "blackjack", "--target-edge", "1%").err
    scenario = "tables: {t: {game: blackjack}}\nplayers: {p: {count: 1, bankroll: 50, stake: 5}}"
    assert "depends on the shoe" in cli("ruin", write("day.yaml", scenario)).err
