"""Headings, further columns, days and openings are read as they were meant, or refused."""

import pytest
from helpers import one_table

import casino
from casino.scenario.loading import load_scenario

HOUR = 3_600_000
WHEEL = "european_roulette"
WEEK = "time,Sun-Thu,Fri,Sat,Remarks|00:00,2.5,2,6,checked|18:00,8,1200,16,checked"


def load(table=None, opens="19:00", duration="4h", **players):
    scenario = one_table(WHEEL, table, **players)
    return load_scenario(scenario | {"opens": opens, "duration": duration})


def guests(arrivals, **floor):
    (case,) = load(arrivals=arrivals, **floor).cases
    spans = case.groups[0].arrivals.spans(case.duration_ms)
    return sum((end - start) * rate for start, end, rate in spans)


def under(heading, title):
    return f"{heading}|time,{title}|19:00,10|20:00,20"


@pytest.mark.parametrize("title", ["arrivals", "rate", "arrivals per hour"])
@pytest.mark.parametrize(
    "heading",
    [
        "Thousand Oaks Casino",
        "Million Dollar Casino - Friday door counts",
        "Visitor counts for Joe's Casino in May 2025",
        "Hourly Entrance Counts",
        "Casino Royale",
        "Security report",
        "Prepared by J. Smith",
        "Exported 2025-05-03 08:15",
        "# door.csv",
    ],
)
def test_a_harmless_heading_is_passed_over(sheet, heading, title):
    assert guests(sheet(under(heading, title))) == 70


@pytest.mark.parametrize("title", ["arrivals", "rate", "arrivals per hour"])
@pytest.mark.parametrize(
    "heading",
    [
        "Totals over 4 Fridays",
        "Total guests",
        "Guests on the floor (occupancy)",
        "Guests in Lucky Casino",
        "Guests Inside Casino",
        "Guests still present",
        "Source: sum of 4 nights",
        "Figures in lakhs",
        "Thousand Guests",
        "Cumulative Casino Arrivals",
        "Angaben in Tausend",
        "En milliers",
        "\u5355\u4f4d:\u5343\u4eba",
    ],
)
def test_a_heading_that_may_change_the_meaning_is_refused(sheet, heading, title):
    with pytest.raises(casino.ScenarioError, match="sheet.csv, line 1"):
        guests(sheet(under(heading, title)))
    with pytest.raises(casino.ScenarioError, match="sheet.csv, line 3"):
        guests(sheet(f"time,{title}|19:00,10|{heading}"))


@pytest.mark.parametrize(
    "title", ["Totals over 4 Fridays", "Guests on the floor (occupancy)", "Besucher in Tausend"]
)
def test_such_words_are_refused_over_a_column_too(sheet, title):
    with pytest.raises(casino.ScenarioError, match="sheet.csv, line 1"):
        guests(sheet(f"time,{title}|19:00,10"))


@pytest.mark.parametrize("heading", ["Summe aus 4 Freitagen", "w setkach", "# par quart d'heure"])
def test_unknown_words_need_a_title_that_gives_the_unit(sheet, heading):
    for title in ("arrivals", "rate"):
        with pytest.raises(casino.ScenarioError, match="line 1: .* is not understood"):
            guests(sheet(under(heading, title)))


def test_what_the_refusal_of_a_heading_advises(sheet):
    assert guests({"file": sheet(under("Totals over 4 Fridays", "guests")), "per": "4h"}) == 17.5
    assert guests(sheet(under("# Guests through turnstile 4", "arrivals per hour"))) == 70
    assert guests(sheet(under("Turnstile 4", "arrivals per hour"))) == 70


def test_the_name_of_a_report_may_say_what_untitled_numbers_are(sheet):
    days = "time,Fri,Sat|19:00,10,30|23:00,0,0"
    assert guests(sheet(f"Thousand Oaks Casino|{days}"), opens="Fri 19:00") == 40
    with pytest.raises(casino.ScenarioError, match="'Revenue Report' is not understood"):
        guests(sheet(f"Revenue Report|{days}"), opens="Fri 19:00")


def test_further_columns(sheet):
    assert guests(sheet("time,arrivals per hour,weather|19:00,10,rain")) == 40
    for content in ("time,arrivals per hour,VIP|19:00,10,3", "time,guests,Einheit|19:00,1,Mio"):
        with pytest.raises(casino.ScenarioError, match="line 1: .* would not be read"):
            guests(sheet(content))
    with pytest.raises(casino.ScenarioError, match="'room' would not be read"):
        load({"count": sheet("room,time,tables|north,19:00,1|south,20:00,7")})
    roster = sheet("shift,time,tables,min bet|day,19:00,1,2.5E+00|swing,20:00,7,1.0E+01")
    (pit,) = load({"count": roster}).cases[0].pits
    assert pit.counts.values == [1, 7]


@pytest.mark.parametrize("day", ["Fri", "2025-05-02"])
def test_one_days_rows_serve_only_that_day(sheet, day):
    file = sheet(f"day,time,rate|{day},19:00,10|{day},22:00,20")
    assert guests(file) == guests(file, opens="Fri 19:00") == 50
    assert guests(file, opens="Fri 19:00", duration="8h") == 130
    for floor in ({"opens": "Sat 19:00"}, {"opens": "Thu 19:00"}, {"duration": "2d"}):
        with pytest.raises(casino.ScenarioError, match="line 2: the sheet has only"):
            guests(file, **floor)


def test_a_days_early_hours_are_not_those_of_the_night_after(sheet):
    file = sheet("time,rate|Fri 00:00,1|Fri 19:00,10")
    assert guests(file, opens="Fri 19:00", duration="5h") == 50
    with pytest.raises(casino.ScenarioError, match="the sheet has only 'fri'"):
        guests(file, opens="Fri 19:00", duration="6h")


@pytest.mark.parametrize("key", ["count", "min_bet", "max_bet"])
@pytest.mark.parametrize(
    ("times", "opens", "duration"),
    [
        (["20:00", "22:00"], "19:00", "4h"),
        (["12:00", "23:00"], "10:00", "14h"),
        (["20:00", "22:00", "Sat 20:00"], "Fri 19:00", "4h"),
        (["Fri 20:00", "Fri 22:00", "Sat 20:00", "Sat 22:00"], "Sat 19:00", "4h"),
        (["Sat 20:00", "Fri 20:00"], "Fri 19:00", "4h"),
    ],
)
def test_a_value_left_over_from_the_last_night_is_refused(key, times, opens, duration):
    schedule = {time: 10 + at for at, time in enumerate(times)}
    with pytest.raises(casino.ScenarioError, match=f"no value is given for the opening at {opens}"):
        load({key: schedule}, opens, duration)
    (pit,) = load({key: schedule | {opens: 17}}, opens, duration).cases[0].pits
    assert getattr(pit, f"{key}s").at(0) == (17 if key == "count" else 1700)


@pytest.mark.parametrize(
    "table",
    [{"opens": "20:00", "count": {"20:00": 1, "22:00": 2}}, {"count": {"20:00": 1, "23:00": 0}}],
)
def test_a_pit_that_opens_later_needs_no_values_before_then(table):
    (pit,) = load(table | {"min_bet": {"20:00": 5, "22:00": 10}}).cases[0].pits
    assert (pit.counts.at(HOUR), pit.min_bets.at(HOUR)) == (1, 500)


def test_a_value_for_the_whole_week_holds_at_the_opening():
    (pit,) = load({"count": {"Mon 00:00": 2, "Fri 20:00": 4}}, "Fri 19:00", "8h").cases[0].pits
    assert pit.counts.values == [2, 4]


def test_a_week_needs_the_floors_day_unless_monday_is_like_the_others(sheet):
    alike = "Day,Hour,Tables|6/13/2022,0,2|6/13/2022,16,4|6/14/2022,0,2|6/14/2022,16,4"
    scenario = load({"count": sheet(alike)})
    assert (scenario.cases[0].pits[0].counts.values, scenario.warnings) == ([4], ())
    with pytest.raises(casino.ScenarioError, match="give it the day on which play begins"):
        load({"count": sheet(alike[:-1] + "5")})
    assert guests(sheet(WEEK)) == 32
    assert "opens on a Monday" in "".join(load(arrivals=sheet(WEEK)).warnings)
    with pytest.raises(casino.ScenarioError, match="give it the day on which play begins"):
        guests(sheet("time,Mon,Tue-Thu,Fri-Sun|00:00,1,2,3"))


def test_an_inventory_with_a_row_of_units(sheet):
    tables = sheet(f"Thousand Oaks Casino|name,game,count,min bet|,,-,$|t,{WHEEL},2,5|```")
    (pit,) = load_scenario(one_table(WHEEL) | {"tables": tables}).cases[0].pits
    assert (pit.most_tables, pit.min_bets.values) == (2, [500])
