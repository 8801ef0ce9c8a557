from fractions import Fraction

import pytest

import casino
from casino.games.catalogue import load_game
from casino.scenario.loading import load_scenario

STRIPS = [
    ["bar", "7", "café", "blank"],
    ["7", "bar", "bar"],
    ["blank", "7", "café", "bar", "blank"],
]
ROWS = "bar,7,blank\n7,bar,7\ncafé,bar,café\nblank,,bar\n,,blank\n"
HEADED = "Reel 1,Reel 2,Reel 3\n" + ROWS
MACHINE = (
    "kind: reels\nstrips: reels.csv\npatterns: [{match: [bar, bar, bar], pays: [9]}, {match: "
    "[7, 7, 7], pays: [20]}]"
)
FLOOR = """opens: 18:00
duration: 8h
tables: {t: {game: prime}}
players: {p: {arrivals: door.csv, bankroll: 100, stake: 1}}
"""
RATES = "clock,rate\n18:00,15.5\n20:00,40\n00:00,12\n"


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        HEADED,
        HEADED.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        HEADED.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + HEADED.replace(",", ";"),
        "My machine, version 2,\n\n" + HEADED.replace("7\n", "7\n,,\n\n"),
        "Strips\n" + ROWS,
        "Left,Middle,Right\n" + ROWS.upper().replace(",", " , "),
        HEADED.replace("\n", ",,\n"),
        "Stop,R1,R2,R3\n" + "".join(f"{at},{row}\n" for at, row in enumerate(ROWS.split(), 1)),
        "Notes,Reel 3,Reel 1,Reel 2\n"
        + "".join("x,{2},{0},{1}\n".format(*row.split(",")) for row in ROWS.split()),
    ],
    ids=range(11),
)
def test_strips_as_spreadsheets_save_them(write, content):
    write("reels.csv", content)
    assert load_game(write("m.yaml", MACHINE)).base.strips == STRIPS


@pytest.mark.parametrize(
    "content",
    [
        RATES,
        RATES.partition("\n")[2],
        RATES.replace(",", ";").replace("15.5", "15,5").encode("utf-8-sig"),
        "Friday door counts\n\n" + RATES.replace(",", " , ").replace("40\n", "40\n,\n"),
        'Time,Arrivals\n6:00 PM,"15,5"\n8:00:00 PM,40/h\n12:00 AM,1/5min\n',
        "rate per day,from,note\n372,18:00,quiet\n960,20:00\n288,00:00,late\n",
        "period,time,Arrivals per 30 min\n1,18:00,7.75\n2,20:00,20\n3,00:00,6\n",
    ],
    ids=range(7),
)
def test_arrivals_as_spreadsheets_save_them(write, content):
    write("door.csv", content)
    rates = load_scenario(write("s.yaml", FLOOR)).cases[0].groups[0].arrivals.steps
    assert [(at / 3_600_000, rate * 3_600_000) for at, rate in rates] == [
        (0, Fraction(31, 2)),
        (2, 40),
        (6, 12),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("reels.csv", HEADED.replace("7,bar,7", "7,,7"), "line 3: a cell is empty in the middle"),
        (
            "reels.csv",
            "1,2,3\n" + ROWS.replace("bar,7,blank", "bar,1,2"),
            "line 1: .*header or symbols",
        ),
        ("reels.csv", HEADED + "\n" + HEADED, "line 8: a second header"),
        ("reels.csv", "Reel 1,Reel 2,Reel 3\nbar,7,7\n7,bar,bar\n2,2,2\n", "line 4: .*totals"),
        ("door.csv", RATES.replace("18:00", "noon"), "line 2: 'noon' is not a time"),
        ("door.csv", "time,slots,tables\n18:00,10,3\n", "line 1: expected one column"),
        (
            "door.csv",
            "time,rate,note\n18:00,5,quiet\n20:00,1,200,busy\n",
            "line 3: expected one column",
        ),
        ("door.csv", RATES.replace("40", "many"), "line 3: 'many' is not a number"),
        ("door.csv", RATES.replace("20:00", "52:00"), "line 3: '52:00' is not a time"),
        ("door.csv", RATES.replace("18:00", "18.00"), "line 2: '18.00' is not a time"),
        ("door.csv", RATES.replace("20:00", "18:00"), "line 3: duplicate time"),
        ("door.csv", RATES.replace("15.5", "15,5"), "line 2: .*decimals with a point"),
        (
            "door.csv",
            RATES.replace(",", ";").replace("40", "1.500"),
            "line 3: '1.500' is ambiguous",
        ),
    ],
)
def test_what_is_ambiguous_or_wrong(write, name, content, message):
    write(name, content)
    with pytest.raises(casino.ScenarioError, match=f"{name}, {message}"):
        load_game(write("m.yaml", MACHINE)) if name == "reels.csv" else load_scenario(
            write("s.yaml", FLOOR)
        )


def test_a_run_keeps_its_own_copy_of_a_csv_file(write, run, cli):
    door = write("door.csv", RATES)
    results = run(write("s.yaml", FLOOR), log=0)
    door.unlink()
    assert cli("replay", results.path, "--replication", 0, "--no-report").status == 0


def test_a_first_row_of_rare_symbols_is_kept(write):
    write("reels.csv", "Reel 1,Reel 2,Reel 3\nlemon,plum,bar\n7,7,7\nbar,bar,bar\n")
    assert [strip[0] for strip in load_game(write("m.yaml", MACHINE)).base.strips] == [
        "lemon",
        "plum",
        "bar",
    ]


def test_nobody_arrives_between_an_end_and_the_next_start(write):
    write("door.csv", "from,to,rate\n18:00,20:00,10\n22:00,23:00,20\n")
    rates = load_scenario(write("s.yaml", FLOOR)).cases[0].groups[0].arrivals.steps
    assert [(at / 3_600_000, rate * 3_600_000) for at, rate in rates] == [
        (0, 10),
        (2, 0),
        (4, 20),
        (5, 0),
    ]


def test_a_par_sheet_never_replaces_the_strips(write, cli):
    strips = write("reels.csv", HEADED)
    assert cli("odds", write("m.yaml", MACHINE), "--par", strips).status == 2
    assert strips.read_text() == HEADED
    for name in ("par.csv", "par.xlsx") * 2:
        assert cli("odds", "m.yaml", "--par", name).status == 0
