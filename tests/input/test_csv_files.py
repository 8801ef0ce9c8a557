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
    ],
    ids=range(10),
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
    ],
    ids=range(6),
)
def test_arrivals_as_spreadsheets_save_them(write, content):
    write("door.csv", content)
    rates = load_scenario(write("s.yaml", FLOOR)).cases[0].groups[0].arrivals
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
            "line 1: .*reel numbers or symbols",
        ),
        ("door.csv", RATES.replace("40", "many"), "line 3: .*'many' is not a number"),
        ("door.csv", RATES.replace("20:00", "25:00"), "line 3: '25:00' is not a time"),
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
