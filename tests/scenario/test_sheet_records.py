"""Sheets give the guests and tables that they mean: nights, dates, long records and rosters."""

import random
from collections import defaultdict
from datetime import datetime, time, timedelta
from fractions import Fraction

import openpyxl
import pytest
from helpers import one_table

import casino
from casino.scenario.loading import load_scenario

HOUR = 3_600_000
MONDAY = datetime(2025, 3, 3)
NIGHTS = "time,Fri,Sat|22:00,10,20|23:00,10,20|00:00,50,100|01:00,50,100|02:00,0,0"
REMARKS = "time,Sun-Thu,Fri,Sat,Remarks|00:00,2.5,2,6,ok|08:00,4,4.5,6,ok|18:00,8,1200,16,ok"
QUARTERS = "|".join(f"{19 + n // 4}:{n % 4 * 15:02d},10" for n in range(16))


@pytest.fixture
def workbook(tmp_path):
    def workbook(*rows):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(tmp_path / "sheet.xlsx")
        return str(tmp_path / "sheet.xlsx")

    return workbook


def rates(arrivals, opens="Mon 00:00", duration="7d"):
    scenario = one_table("european_roulette", arrivals=arrivals)
    return (
        load_scenario(scenario | {"opens": opens, "duration": duration}).cases[0].groups[0].arrivals
    )


def guests(arrivals, opens):
    """How many are expected in four hours."""
    spans = rates(arrivals, opens, "4h").spans(4 * HOUR)
    return sum((end - start) * rate for start, end, rate in spans)


def record(counts):
    return "timestamp,guests|" + "|".join(f"{at:%Y-%m-%d %H:%M},{n}" for at, n in counts)


@pytest.mark.parametrize(
    ("content", "opens", "expected"),
    [
        (NIGHTS, "Fri 22:00", 120),
        (NIGHTS, "Sat 22:00", 240),
        (REMARKS, "Fri 19:00", 4800),
        ("time,arrivals|22:00,10|23:00,20|24:00,30|25:00,40", "22:00", 100),
        ("hour ending,Fri,Sat|23,1,5|24,2,6|1,3,7|2,4,8", "Fri 22:00", 10),
    ],
)
def test_the_guests_that_a_sheet_means(sheet, content, opens, expected):
    assert guests(sheet(content), opens) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Figures in hundreds|time,arrivals|19:00,1|20:00,2", "line 1: .*a scale"),
        ("Cumulative arrivals since opening|time,arrivals|19:00,10|20:00,30", "running totals"),
        ("All times PM|time,arrivals|6:00,10|8:00,20", "line 3: .*12-hour clock"),
        ("Times are hour ending|time,arrivals|20:00,10|21:00,20", "line 1: .*times: end"),
        ("time,revenue|19:00,1000|20:00,2000", "line 1: the title 'revenue' is not known"),
        (f"time,arrivals|{QUARTERS}", "line 1: .*per: 15min"),
        (QUARTERS, "line 1: .*per: 15min"),
    ],
)
def test_a_sheet_that_would_be_misread_is_refused(sheet, content, message):
    with pytest.raises(casino.ScenarioError, match=message):
        guests(sheet(content), "19:00")


def test_the_keys_that_a_refusal_names_give_the_right_guests(sheet):
    assert guests({"file": sheet(QUARTERS), "per": "15min"}, "19:00") == 160
    file = sheet("Times are hour ending|time,arrivals|20:00,10|21:00,20|22:00,30|23:00,100")
    ending = rates({"file": file, "times": "end"}, "19:00", "4h")
    assert [ending.at(hour * HOUR) * HOUR for hour in range(4)] == [10, 20, 30, 100]


def test_elapsed_times_in_a_workbook(workbook):
    rows = [[timedelta(hours=22 + n), 10 * (n + 1)] for n in range(4)]
    assert guests(workbook(["time", "arrivals"], *rows), "22:00") == 100


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_record_gives_each_weekday_and_time_its_mean(sheet, newest_first):
    draw = random.Random(1)
    counts = [(MONDAY + timedelta(minutes=15 * n), draw.randrange(30)) for n in range(96 * 31)]
    by_quarter = defaultdict(list)
    for n, (_, count) in enumerate(counts):
        by_quarter[n % 672].append(count)
    found = rates(sheet(record(sorted(counts, reverse=newest_first))))
    assert {n: found.at(n * HOUR // 4) * HOUR for n in range(672)} == {
        n: Fraction(4 * sum(own), len(own)) for n, own in by_quarter.items()
    }


def evenings(weeks=3):
    """Each evening of week `n`, from 1, has `n` guests in each of its three hours."""
    return [
        (MONDAY + timedelta(days=day, hours=hour), day // 7 + 1)
        for day in range(7 * weeks)
        for hour in (19, 20, 21)
    ]


def test_nobody_arrives_in_the_hours_that_a_record_never_has(sheet):
    found = rates(sheet(record(evenings())))
    assert [found.at(hour * HOUR) * HOUR for hour in range(18, 24)] == [0, 2, 2, 2, 0, 0]


def test_a_record_of_uneven_rows_needs_a_unit_and_holds_each_rate(sheet):
    counts = [(MONDAY + timedelta(days=day, hours=h), h + 1) for day in range(14) for h in (0, 18)]
    with pytest.raises(casino.ScenarioError, match="per: 1h"):
        rates(sheet(record(counts)))
    found = rates({"file": sheet(record(counts)), "per": "1h"})
    assert [found.at(hour * HOUR) * HOUR for hour in (0, 17, 18, 23)] == [1, 1, 19, 19]


def test_a_missing_row_is_refused_where_it_may_be_a_zero(sheet):
    counts = evenings()
    with pytest.raises(casino.ScenarioError, match="line 2: 2025-03-03 has no row for 20:00"):
        rates(sheet(record(counts[:1] + counts[2:])))
    for written, mean in ((0, Fraction(5, 3)), ("", Fraction(5, 2))):
        counts[1] = counts[1][0], written
        assert rates(sheet(record(counts))).at(20 * HOUR) * HOUR == mean


def test_a_record_may_repeat_an_hour_only_as_the_clocks_go_back(sheet):
    counts = [(MONDAY + timedelta(hours=n), 6) for n in range(24 * 14)]
    sunday = 6 * 24 + 1
    counts.insert(sunday, (counts[sunday][0], 9))
    assert rates(sheet(record(counts))).at(sunday * HOUR) * HOUR == 7
    with pytest.raises(casino.ScenarioError, match="duplicate time: 2025-03-03 00:00"):
        rates(sheet(record([counts[0], *counts])))


def test_a_remark_can_put_a_records_unit_in_doubt(sheet):
    counts = [(MONDAY + timedelta(minutes=30 * n), 6) for n in range(48 * 8)]
    with pytest.raises(casino.ScenarioError, match="line 1: .*may give the unit"):
        rates(sheet("North gate in guests per hour|" + record(counts)))


@pytest.mark.parametrize(
    "days",
    [
        ("6/13/2022", "6/14/2022"),
        ("13/6/22", "14/6/22"),
        ("06.06.2022", "07.06.2022"),
        ("Mon 6/6/2022", "Tue 6/7/2022"),
        ("13-Jun-22", "14-Jun-22"),
    ],
)
def test_the_column_settles_the_order_of_day_and_month(sheet, days):
    rows = [f"{day},{8 * n},{3 * at + n}" for at, day in enumerate(days) for n in range(3)]
    scenario = one_table(
        "european_roulette", {"count": sheet("|".join(["Day,Hour,Tables", *rows]))}
    )
    (pit,) = load_scenario(scenario | {"opens": "Mon 00:00", "duration": "2d"}).cases[0].pits
    assert [pit.counts.at(8 * n * HOUR) for n in range(6)] == list(range(6))


def test_an_inventory_under_a_heading_with_paces_as_times(workbook):
    file = workbook(
        ["Floor plan", "May"],
        ["name", "game", "pace"],
        ["wheels", "european_roulette", time(0, 0, 45)],
        ["cards", "baccarat", time(0, 1)],
        ["Total"],
    )
    players = {"p": {"count": 1, "table": "wheels", "bankroll": 99, "stake": 3}}
    (case,) = load_scenario({"duration": "1h", "tables": file, "players": players}).cases
    assert [pit["pace"] for pit in case.definition["tables"].values()] == ["45s", "60s"]


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("names", "suffix"),
    [
        (("+18 room", "-1"), "csv"),
        (("+18 room", "hour"), "xlsx"),
        (("Fri", "Sat"), "csv"),
        (("pit", "day"), "csv"),
    ],
)
def test_a_roster_reads_back_whatever_its_pits_are_called(cli, write, tmp_path, names, suffix):
    pits = ", ".join(f"'{name}': {{game: european_roulette, count: 9}}" for name in names)
    guests = f"arrivals: 20/h, table: {{'{names[0]}': 9, '{names[1]}': 1}}, bankroll: 99, stay: 1h"
    text = f"opens: 18:00\nduration: 2h\ntables: {{{pits}}}\nplayers: {{g: {{{guests}, stake: 1}}}}"
    options = ["--seed", 1, "--replications", 4, "--workers", 1]
    for out in (f"roster.{suffix}", "staffed.yaml"):
        assert cli("staff", write("s.yaml", text), *options, "--out", out).status == 0
    read = load_scenario(write("r.yaml", text.replace("count: 9", f"count: roster.{suffix}")))
    staffed = load_scenario(tmp_path / "staffed.yaml")
    found, expected = ([pit.counts for pit in each.cases[0].pits] for each in (read, staffed))
    assert found == expected and found[0] != found[1]
