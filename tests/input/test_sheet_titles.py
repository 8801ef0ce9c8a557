"""A column is used for what its title says, and whatever is left unread is named."""

import re
from fractions import Fraction

import pytest

import casino
from casino.games.catalogue import load_game
from casino.scenario.loading import load_scenario

FLOOR = """opens: 19:00
duration: {}
tables: {{t: {{game: prime}}}}
players: {{p: {{bankroll: 9, stake: 1, arrivals: {}}}}}
"""
MACHINE = "kind: reels\nstrips: {}\npatterns: [{{match: [bar, bar], pays: [9]}}]"


@pytest.fixture
def read(write):
    def read(content, arrivals="door.csv", duration="3h"):
        """Arrivals an hour by minutes after 19:00, and the warnings about the file."""
        write("door.csv", content.replace("|", "\n"))
        scenario = load_scenario(write("s.yaml", FLOOR.format(duration, arrivals)))
        rates = {
            at // 60_000: rate * 3_600_000 for at, rate in scenario.cases[0].groups[0].arrivals
        }
        return rates, "\n".join(text for text in scenario.warnings if "door.csv" in text)

    return read


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("# arrivals per 30 min|time,arrivals|19:00,10|19:30,20", {0: 20, 30: 40}),
        ("time,arrivals_15m|19:00,10|19:15,14", {0: 40, 15: 56}),
        ("time,15-minute count|19:00,10|19:15,14", {0: 40, 15: 56}),
        ("time,ArrivalsPerMinute|19:00,1|20:00,2", {0: 60, 60: 120}),
        ("time,half-hourly guests|19:00,10|19:30,20", {0: 20, 30: 40}),
        ("time,visitors every 10 minutes|19:00,1|20:00,2", {0: 6, 60: 12}),
        ("time,arrivals per minute|hh:mm,count|19:00,1|20:00,2", {0: 60, 60: 120}),
        ("time,arrivals|,(per minute)|19:00,1|20:00,2", {0: 60, 60: 120}),
        ("Door counts per 30 min|time,arrivals|19:00,10|19:30,20", {0: 20, 30: 40}),
        ("Open 8 hours|time,arrivals|19:00,10|20:00,20", {0: 10, 60: 20}),
        ("# dealers cost 45 an hour|time,rate|19:00,10", {0: 10}),
        ("time,interarrival (s)|19:00,360|20:00,180", {0: 10, 60: 20}),
        ("time,minutes between arrivals|19:00,6|20:00,2.5", {0: 10, 60: 24}),
        ("time,mean gap|19:00,6min|20:00,0:03:00", {0: 10, 60: 20}),
        ("end,start,rate|20:00,19:00,10|21:00,20:00,20", {0: 10, 60: 20, 120: 0}),
        ("hour ending,rate|20:00,10|21:00,20", {0: 10, 60: 20, 120: 0}),
        ("time,rate|19:00-20:00,10|20:00 to 21:00,20", {0: 10, 60: 20, 120: 0}),
        ("period,arrival_rate|7PM-8PM,2.5|8-9PM,4", {0: Fraction(5, 2), 60: 4, 120: 0}),
        ("time,rate|2024-05-03 19:00,10|2024-05-03T20:00:00,20", {0: 10, 60: 20}),
        ("time,rate|5/3/2024 7:00 PM,10|5/4/2024 1:00 AM,20", {0: 10, 360: 20}),
        ("day,time,rate|Fri,19:00,10|,20:00,20|Sat,01:00,5", {0: 10, 60: 20, 360: 5}),
        ("hour,arrivals|19,10|20,20", {0: 10, 60: 20}),
        ("time,arrivals per hour,notes|19:00,10,quiet|20:00,20,2 coaches", {0: 10, 60: 20}),
    ],
)
def test_what_a_title_says_is_honoured(read, content, expected):
    assert read(content) == (expected, "")


@pytest.mark.parametrize(
    ("content", "expected", "warning", "settled"),
    [
        (
            "time,rate,mean stay|19:00,10,0:45|20:00,20,0:50",
            {0: 10, 60: 20},
            "line 1: the column 'mean stay' was not read",
            "column: rate",
        ),
        ("time,rate,weather|19:00,10,rain", {0: 10}, "'weather' was not read", "column: Rate"),
        ("time,guests,win rate|19:00,10,3", {0: 10}, "'win rate' was not read", "column: guests"),
        (
            "Zeit,Besucher|19:00,10",
            {0: 10},
            "'Besucher' is not understood.*per hour",
            "column: besucher",
        ),
        ("time,cumulative arrivals|19:00,10", {0: 10}, "not understood", "per: 1h"),
        ("time,arrivals|19:00,10|19:15,14", {0: 10, 15: 14}, "15.0 min long.*per hour", "per: h"),
        (
            "von,bis,rate|19:00,20:00,10",
            {0: 10, 60: 0},
            "'bis' was read as the time at which",
            "column: 3",
        ),
        (
            "# rent is 500 per day|time,rate|19:00,10",
            {0: 10},
            "line 1: .*not taken as the unit",
            "per: 1h",
        ),
    ],
)
def test_a_warning_says_what_was_done_and_the_long_form_settles_it(
    read, content, expected, warning, settled
):
    rates, warnings = read(content)
    assert rates == expected and re.search(warning, warnings), warnings
    assert read(content, f"{{file: door.csv, {settled}}}") == (expected, "")


def test_the_long_form_says_outright_what_to_read(read):
    content = "time,Fri,Sat|19:00,1,10|20:00,2,20"
    assert read(content, "{file: door.csv, column: Sat, per: 15min}") == ({0: 40, 60: 80}, "")
    with pytest.raises(casino.ScenarioError, match="unknown column 'Sta'; did you mean 'Sat'"):
        read(content, "{file: door.csv, column: Sta}")


def test_one_days_rates_on_a_longer_run_are_remarked_on(read):
    assert "'fri' are used on every day" in read("time,rate|Fri 19:00,10", duration="7d")[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Day,Hour,arrivals|Fri,18:00,200|Fri,20:00,260|Sat,19:00,300", "line 4: .*'sat'.*weekly"),
        ("time,rate|2024-05-03 19:00,10|2024-05-10 09:00,20", "line 3: .*repeat daily"),
        ("time,Fri,Sat|19:00,1,2", "line 1: there is a column for each day"),
        ("time,interarrival|19:00,360", "line 2: this gap has no unit"),
        ("time,gap (s)|19:00,0", "line 2: a gap .* above zero"),
        ("time,arrivals per shift|19:00,3", "line 1: the unit in 'arrivals per shift' is unclear"),
        ("time,arrivals (min)|19:00,3", "line 1: the unit .* is unclear"),
        ("# arrivals per minute|time,arrivals per hour|19:00,3", "line 1: .*does not agree"),
        ("time,arrivals,unit|19:00,3,per minute", "line 2: the column 'unit' gives units"),
        ("start,end,rate|19:00,21:00,10|20:00,22:00,20", "line 2: this row ends after the next"),
        ("until,rate|20:00,1|21:00,2|23:00,3", "line 1: .*not evenly spaced"),
        ("time,rate|19,10|20,20|21,30", "line 2: '19' is not a time.*the title 'hour'"),
        ("time,rate|11-1pm,10|19:00,20", "line 2: '11-1pm' is not a time"),
    ],
)
def test_what_cannot_be_honoured_is_refused_at_its_first_line(read, content, message):
    with pytest.raises(casino.ScenarioError, match=f"^[^\n]*door.csv, {message}"):
        read(content)


@pytest.fixture
def machine(write):
    def machine(content, strips="reels.csv"):
        write("reels.csv", content.replace("|", "\n"))
        return load_game(write("m.yaml", MACHINE.format(strips)))

    return machine


@pytest.mark.parametrize(
    "content",
    [
        "Stop,Reel 1,Reel 2|1,bar,bar|2,blank,bar|3-6,blank,blank",
        "Stops,Reel 1,Reel 2|0,bar,bar|1 to 1,blank,bar|2..5,blank,blank",
        "Stop,Reel 1,Stop,Reel 2|1,bar,1-2,bar|2-6,blank,3-6,blank",
        "Stop,Left,Right|1,bar,bar|2,blank,bar|3-6,blank,blank",
    ],
)
def test_a_range_of_stops_counts_as_so_many(machine, content):
    assert machine(content).bets[0].rtp == 9 * Fraction(1, 6) * Fraction(2, 6)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("Reel 1,Reel 2,Bonus|bar,bar,x|blank,blank,y", "line 1: the column 'Bonus' was not read"),
        ("Left,Right|bar,bar|blank,blank", "'Left', 'Right' were read as the titles"),
        ("Stop,Reel 1,Reel 2|1,bar,bar|5,blank,blank", "line 3: .*do not count up by one"),
        ("bar|bar,bar|blank,blank", "line 1: 'bar' stands above the table"),
    ],
)
def test_what_a_sheet_of_strips_leaves_unread_is_named(machine, content, warning):
    game = machine(content)
    assert game.base.strips == [["bar", "blank"]] * 2
    assert any(re.search(warning, text) for text in game.warnings), game.warnings


def test_the_long_form_names_the_reels(machine):
    game = machine("A,B,C|x,blank,bar|y,bar,blank", "{file: reels.csv, column: [C, B]}")
    assert (game.base.strips, game.warnings) == ([["bar", "blank"], ["blank", "bar"]], ())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "Reel 1,Reel 2,Weight|bar,bar,1|blank,blank,11",
            "line 1: the column 'Weight' gives a row",
        ),
        ("Symbol,Reel 1,Reel 2|bar,1,2|blank,5,4", "line 1: the column 'Symbol' gives a row"),
        ("Stops,Reel 1,Reel 2|1,bar,bar|12,blank,blank", "line 1: the column 'Stops' gives a row"),
        ("Stop,Reel 1,Reel 2|1,bar,bar|3-6,blank,blank", "line 3: the stops should go on with 2"),
        ("Stop,Reel 1,Reel 2|1,bar,bar|6-2,blank,blank", "line 3: '6-2' is not a stop's number"),
        ("Stop,Reel 1,Reel 2|1,bar,bar|2-Jun,blank,blank", "line 3: '2-Jun' is not a stop's"),
        ("Stop,Reel 1,Reel 2|1,bar,bar|2-999999999,blank,blank", "line 3: too many stops"),
    ],
)
def test_stops_that_would_be_miscounted_are_refused(machine, content, message):
    with pytest.raises(casino.ScenarioError, match=f"reels.csv, {message}"):
        machine(content)
