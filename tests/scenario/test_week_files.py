"""Schedules, their sheets, an inventory of tables, and the keys of movers and jackpots."""

from datetime import time

import openpyxl
import pytest
from helpers import one_table, prizes

import casino
from casino.scenario.loading import given_settings, load_scenario

HOUR = 3_600_000


def load(table=None, top=None, **players):
    scenario = one_table("european_roulette", table, **players)
    return load_scenario(scenario | {"opens": "Mon 00:00", "duration": "7d"} | (top or {}))


def steps(schedule, unit=1):
    return {ms / HOUR: value * unit for ms, value in schedule.steps}


@pytest.mark.parametrize(
    "key",
    [
        "Fri-Sat 18:00",
        "fri - sat 6pm",
        "Friday to Saturday 18:00",
        "Fri, Sat 18:00",
        "FRI\u2013SAT 18:00",
        "Fri & Sat, 6 PM",
    ],
)
def test_spellings_of_days(key):
    (pit,) = load({"count": {"Sat 04:00": 1, "Sun 04:00": 1, key: 2}}).cases[0].pits
    assert steps(pit.counts) == {0: 1, 114: 2, 124: 1, 138: 2, 148: 1}


def test_the_end_of_a_day_and_of_the_week():
    (pit,) = load({"count": {"Fri 24:00": 2, "Sun-Mon 06:00": 1}}).cases[0].pits
    assert steps(pit.counts) == {0: 1, 120: 2, 150: 1}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"table": {"count": {"Fri-Sat 18:00": 2, "Sat 18:00": 3}}},
            "overlaps itself: 'Fri-Sat 18:00' and 'Sat 18:00' both set Sat 18:00",
        ),
        ({"table": {"count": {"18:00": 2, "6pm": 3}}}, "duplicate key"),
        ({"table": {"count": {"Fry 18:00": 2}}}, "unknown weekday 'Fry'; did you mean 'Fri'"),
        ({"table": {"count": {"Sat": 2}}}, "needs a time of day too"),
        ({"top": {"opens": "Freitag 18:00"}}, "unknown weekday 'Freitag'"),
        ({"top": {"opens": "Fri-Sat 18:00"}}, "names several days"),
        ({"table": {"opens": "Fri 18:00"}}, "give its 'count' a schedule"),
        (
            {"table": {"min_bet": {"04:00": 5, "Sat 18:00": 200}, "max_bet": 100}},
            r"above the maximum at Sat 18:00: min_bet \$200",
        ),
        (
            {"table": {"min_bet": 50, "max_bet": {"04:00": 500, "18:00": 25}}},
            "above the maximum at 00:00",
        ),
        (
            {"table": {"count": {"04:00": 1, "18:00": 2}}, "top": {"duration": None}},
            "give the floor a 'duration'",
        ),
        ({"top": {"duration": None}, "stake": 0, "rounds": 5, "then": "t"}, "can never leave"),
        ({"then": {"u": 1}}, "unknown table 'u'"),
        ({"at": {"u": {"stake": 5}}}, "unknown table 'u'"),
        ({"at": {"t": {"bankroll": 5}}}, "unknown key 'bankroll'"),
        ({"at": {"t": {"play": "basic"}}}, "'play' is for a game with decisions"),
        ({"stop_loss": "150%"}, "more than 100%"),
        ({"win_goal": {"uniform": [50, "90%"]}}, "not some of each"),
        ({"priced_out_at": 0}, "must be above zero"),
        ({"comps": 20}, "add the % sign"),
        (
            {"top": {"jackpots": {"j": {"seed": 5, "chance": "1%"}}}},
            "no table feeds the jackpot 'j'",
        ),
        ({"table": {"jackpot": "j"}}, "unknown jackpot 'j'"),
        (
            {"table": {"jackpot": "j"}, "top": {"jackpots": {"j": {"seed": 5}}}},
            "give either 'chance'",
        ),
        (
            {
                "table": {"jackpot": "j"},
                "top": {"jackpots": {"j": {"seed": 5, "won_by": "top_award"}}},
            },
            "its players share each draw",
        ),
    ],
)
def test_refusals(keys, message):
    with pytest.raises(casino.ScenarioError, match=message) as error:
        load(**keys)
    assert len(error.value.problems) == 1


def test_guests_without_leave_may_play_until_they_are_broke():
    scenario = one_table(prizes(x0=1), rounds=5, then="t")
    assert load_scenario(scenario).cases[0].groups[0].moves


@pytest.mark.parametrize(
    ("keys", "warning"),
    [
        ({"table": {"min_bet": {"04:00": 5, "18:00": 50}}}, "priced out of t for part of the time"),
    ],
)
def test_warnings(keys, warning):
    assert warning in "\n".join(load(**keys).warnings)


@pytest.mark.parametrize(
    "content",
    [
        "day,time,count|Mon-Fri,00:00,1|Fri,18:00,4|Sat,00:00,2|Sat,18:00,5|Sun,00:00,1",
        "Weekday;Start;Tables open|Sun-Fri;0:00;1|Friday;6 PM;4|Saturday;0:00;2|;6 PM;5",
        "time,t|00:00,1|Fri 18:00,4|Sat 00:00,2|Sat 18:00,5",
        "Roster|time,Mon,Tue,Wed,Thu,Fri,Sat,Sun|00:00,1,1,1,1,1,2,1|18:00,1,1,1,1,4,5,1",
        "hour,Sun-Thu,Fri,Sat|0,1,1,2|18,1,4,5",
        "date,time,count|2025-05-02,18:00,4|2025-05-03,00:00,2|2025-05-03,18:00,5|"
        "2025-05-04,00:00,1|2025-05-05,00:00,1|2025-05-06,00:00,1|"
        "2025-05-07,00:00,1|2025-05-08,00:00,1",
    ],
)
def test_a_weekly_sheet(sheet, content):
    scenario = load({"count": sheet(content)})
    assert steps(scenario.cases[0].pits[0].counts) == {0: 1, 114: 4, 120: 2, 138: 5, 144: 1}
    assert not scenario.warnings


def test_rows_that_end_leave_the_tables_shut(sheet):
    content = "day,from,to,count|Fri,20:00,02:00,3|Sun,22:00,01:00,1"
    (pit,) = load({"count": sheet(content)}).cases[0].pits
    assert steps(pit.counts) == {0: 1, 1: 0, 116: 3, 122: 0, 166: 1}


def test_a_row_that_ends_at_midnight_began_the_day_before(sheet):
    content = "hour ending,rate|" + "|".join(
        f"{day} {hour}:00,{n}"
        for n, (day, hour) in enumerate([("Fri", 12), ("Sat", 0), ("Sat", 12), ("Sun", 0)], 1)
    )
    (group,) = load(arrivals=sheet(content)).cases[0].groups
    assert steps(group.arrivals, HOUR) == {0: 0, 96: 1, 108: 2, 120: 3, 132: 4, 144: 0}


def test_one_sheet_serves_the_count_and_the_limits(sheet):
    file = sheet("time;tables;Minimum ($);max bet|04:00;1;2,50;100|18:00;3;$10;500")
    (pit,) = load(dict.fromkeys(["count", "min_bet", "max_bet"], file)).cases[0].pits
    assert [each.at(5 * HOUR) for each in (pit.counts, pit.min_bets, pit.max_bets)] == [
        1,
        250,
        10_000,
    ]
    assert [each.at(0) for each in (pit.counts, pit.min_bets, pit.max_bets)] == [3, 1000, 50_000]


def test_a_workbook_with_a_column_for_each_day(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "May"
    for row in (["Time", "Mon-Fri", "Sat-Sun"], [time(0), 1, 2], [time(12), 3, 4.5]):
        book.active.append(row)
    book.save(tmp_path / "door.xlsx")
    arrivals = {"file": str(tmp_path / "door.xlsx"), "sheet": "May", "per": "15min"}
    rates = load(arrivals=arrivals).cases[0].groups[0].arrivals
    assert [rates.at(hour * HOUR) * HOUR for hour in (0, 108, 120, 167)] == [4, 12, 8, 18]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "day,time,count|Fri,18:00,1|Sat,10:00,1|Fri,18:00,2",
            "line 4: duplicate time 'Fri 18:00'",
        ),
        (
            "day,from,to,count|Fri,18:00,04:00,1|Sat,02:00,09:00,2",
            "line 2: this row ends after the next one",
        ),
        ("day,time,count|Fri,18:00,1|Sta,19:00,2", "line 3: unknown weekday 'sta'"),
        ("time,count|Fri 18:00,1|Sta 19:00,2", "line 3: unknown weekday 'sta'"),
        ("time,Mon,Teu,Wed|18:00,1,2,3", "line 1: unknown weekday 'Teu'"),
        ("time,Mon,Tue|18:00,1,|19:00,1,2", "line 2: the value is missing"),
        (
            "date,time,count|03/05/2025,18:00,1|04/05/2025,19:00,2",
            "the weekday of '03/05/2025' is unclear",
        ),
        ("time,Fri,Sat|18:00,1,2", "nothing for Sun, so this value would go on until Fri 18:00"),
        ("pit,time,tables|a,10:00,1|b,12:00,7", "the column 'pit' may change what the rows mean"),
        ("time,blackjack|10:00,1|12:00,7", "expected one column for count"),
        ("day,time,count|Fri,18:00,1|Fri,02:00,2|Sat,18:00,0", "line 3: .*or in the night after"),
        ("time,count|2024-05-03 19:00,1|2024-05-10 19:00,2", "line 3: .*at most 7 days"),
        ("time,count|13/05/2024 19:00,1|05/14/2024 19:00,2", "line 3: '05/14/2024' is no date"),
        ("time,min bet|18:00,5", "expected one column for count"),
        ("time,Minimum ($)|18:00,5", "expected one column for count"),
        ("time,count|18:00,2.5", "line 2: '2.5' is not a whole number"),
    ],
)
def test_a_faulty_sheet(sheet, content, message):
    with pytest.raises(casino.ScenarioError, match=message):
        load({"count": sheet(content)})


def test_times_past_midnight_are_the_night_after_their_day(sheet):
    (pit,) = load({"count": sheet("time,Mon-Fri,Sat-Sun|18:00,1,2|02:00,0,3")}).cases[0].pits
    assert [pit.counts.at((24 * day + 3) * HOUR) for day in range(7)] == [3, 0, 0, 0, 0, 0, 3]


INVENTORY = (
    "Name;Game;Count;Min bet;Cost per hour ($);Notes|"
    "wheels;european_roulette;{04:00: 1, 18:00: 3};2,50;45;by the bar|slots;orchard;20;;;"
)


def test_an_inventory_gives_the_tables_that_it_lists(sheet):
    written = {
        "wheels": {
            "game": "european_roulette",
            "count": {"04:00": "1", "18:00": "3"},
            "min_bet": "2.50",
            "cost_per_hour": "45",
        },
        "slots": {"game": "orchard", "count": "20"},
    }
    (case,) = load_scenario(_inventory(sheet)).cases
    assert case.definition["tables"] == written
    changed = load_scenario(_inventory(sheet), given_settings({"tables.slots.count": 7}))
    assert [pit.most_tables for pit in changed.cases[0].pits] == [3, 7]


def _inventory(sheet, content=INVENTORY):
    return {
        "duration": "1d",
        "tables": sheet(content),
        "players": {"p": {"count": 1, "table": ["wheels", "slots"], "bankroll": 99, "stake": 3}},
    }


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "name,game,cout|wheels,prime,2",
            "line 1: the column 'cout' is unknown; did you mean 'count'",
        ),
        ("name,game,pace|wheels,prime,00:45:00", "line 2: .*'00:45:00' is ambiguous"),
        ("Costs in thousands|name,game|wheels,prime", "line 1: .*speaks of a scale"),
        ("game,count|prime,2", "needs a column 'name'"),
        ("name,game|wheels,prime|Wheels,prime", "line 3: duplicate name"),
        ("name,game,count|wheels,prime,two|slots,prime,1", "line 2: wheels.count: 'two' is not"),
        (
            "name,game,max_bet|wheels,prime,1,000|slots,prime,5",
            "line 2: this value has no title.*cell D2",
        ),
    ],
)
def test_a_faulty_inventory(sheet, content, message):
    with pytest.raises(casino.ScenarioError, match=message):
        load_scenario(_inventory(sheet, content))


def test_a_stored_run_needs_none_of_its_sheets(sheet, run, tmp_path):
    folder = run(_inventory(sheet)).path
    (tmp_path / "sheet.csv").unlink()
    assert set(casino.load(folder).hours().pit) == {"wheels", "slots"}


def test_a_lone_range_of_days_is_not_every_day(sheet):
    (pit,) = load({"count": sheet("day,from,to,tables|Mon-Fri,10:00,18:00,2")}).cases[0].pits
    assert [pit.counts.at((24 * day + 12) * HOUR) for day in range(7)] == [2] * 5 + [0] * 2


def test_a_pits_own_column_comes_before_the_total(sheet):
    (pit,) = load({"count": sheet("time,t,other,tables|00:00,1,4,5|18:00,2,7,9")}).cases[0].pits
    assert steps(pit.counts) == {0: 1, 18: 2}


def test_a_header_of_dates_from_a_workbook(sheet):
    days = ",".join(f"2025-05-{day:02d} 00:00:00" for day in range(5, 12))
    (pit,) = load({"count": sheet(f"Time,{days}|00:00,1,1,1,1,1,2,1")}).cases[0].pits
    assert steps(pit.counts) == {0: 1, 120: 2, 144: 1}
