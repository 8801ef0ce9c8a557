"""A column is used for what its title says, and a title that leaves a doubt is refused."""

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
            at // 60_000: rate * 3_600_000
            for at, rate in scenario.cases[0].groups[0].arrivals.steps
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
        ("# dealers cost 45 an hour|time,arrivals per hour|19:00,10", {0: 10}),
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
        ("time,1/\u03bb (min)|19:00,6|20:00,3", {0: 10, 60: 20}),
        ("Time (PM),rate|19:00,10|8:00 p.m.,20", {0: 10, 60: 20}),
        ("Exported,2025-05-03 08:15|Time (hh:mm),rate|19:00,10|20:00,20", {0: 10, 60: 20}),
        ("Exported,2025-05-03 08:15|Rows,2|hour,rate|19,10|20,20", {0: 10, 60: 20}),
        ("2025-05-03 08:15|time,rate|19:00,10|20:00,20", {0: 10, 60: 20}),
        ("time,arrivals_15m|19:00-19:14,1|19:15-19:29,2", {0: 4, 15: 8, 30: 0}),
        ("end,arrivals|,count|20:00,1|21:00,2", {0: 1, 60: 2, 120: 0}),
        ("hour,arrivals per hour|,-|19.0,1|20.0,2", {0: 1, 60: 2}),
        ("Period ending 31 May|Time window,arrivals_h|19:00,1|19:15,2", {0: 1, 15: 2}),
        ("Times,Arrivals [1/h]|19:00,1|19:15,2", {0: 1, 15: 2}),
        ("time,rate|00:00,1|07:00,2", {0: 2, 300: 1, 720: 2}),
        ("Friday arrivals per minute|time,rate|19:00,1", {0: 60}),
        ("Main entrance, guests per 15 min|time,guests|19:00,1|19:15,2", {0: 4, 15: 8}),
        ("Open 24 hours a day|time,rate|19:00,10|19:15,20", {0: 10, 15: 20}),
        ("# exponential interarrival times|time,rate|19:00,10|19:15,20", {0: 10, 15: 20}),
        ("# about 300 guests per day|time,arrivals per hour|19:00,10", {0: 10}),
        ("time,guests|19:00,10|20:00,20|Total,30|Counted by hand", {0: 10, 60: 20}),
        ("time,guests|19:00,10/h|19:15,0|19:30,1/min", {0: 10, 15: 0, 30: 60}),
        ("time,rate|3 May 2024 19:00,10|4 May 2024 01:00,20", {0: 10, 360: 20}),
        ("time,rate|19:00-19:01,1|19:02-19:03,2", {0: 1, 2: 2, 4: 0}),
        ("end,rate|19:14,1|19:29,2", {0: 1, 15: 2, 30: 0}),
        ("end,rate|19:29:59,1|19:59:59,2", {0: 1, 30: 2, 60: 0}),
        ("time,rate|19:00-19:04,1|19:04-19:10,2", {0: 1, 4: 2, 10: 0}),
        ("from,to,rate|19:00,19:59,1|21:00,21:59:59,2", {0: 1, 60: 0, 120: 2, 180: 0}),
        ("time,rate|19:00:00-20:00,1", {0: 1, 60: 0}),
        ("time,arrivals per hour,notes|19:00,10,quiet|20:00,20,2 coaches", {0: 10, 60: 20}),
    ],
)
def test_what_a_title_says_is_honoured(read, content, expected):
    assert read(content) == (expected, "")


@pytest.mark.parametrize(
    ("content", "expected", "message", "settled"),
    [
        (
            "time,rate,mean stay|19:00,10,0:45|20:00,20,0:50",
            {0: 10, 60: 20},
            "line 1: the column 'mean stay' would not be read",
            "column: rate",
        ),
        ("time,rate,weather|19:00,10,rain", {0: 10}, "'weather' would not be read", "column: Rate"),
        (
            "time,guests,win rate|19:00,10,3",
            {0: 10},
            "'win rate' would not be read",
            "column: guests",
        ),
    ],
)
def test_an_unread_column_is_refused_unless_one_is_chosen(
    read, content, expected, message, settled
):
    with pytest.raises(casino.ScenarioError, match=message):
        read(content)
    assert read(content, f"{{file: door.csv, {settled}}}") == (expected, "")


@pytest.mark.parametrize(
    "title",
    [
        "Visitors (30 day average)",
        "Visitors (7-day avg)",
        "28d avg",
        "Visitors (24h)",
        "Visitors last 30 days",
        "3 hour moving average",
        "Visitors (weekly average)",
        "visitors each day",
        "arrivals per hour (30 day average)",
        "guests per hour (15 min samples)",
        "hourly arrivals (15 min samples)",
        "arrivals per hour (gaps filled)",
        "Min arrivals per hour",
        "Day shift arrivals",
        "Day 1 arrivals",
        "2025",
    ],
)
@pytest.mark.parametrize(("later", "minutes"), [("20:00", 60), ("19:15", 15)])
def test_a_period_in_a_title_is_no_unit(read, title, later, minutes):
    content = f"time,{title}|19:00,10|{later},20"
    with pytest.raises(casino.ScenarioError, match="line 1: the title .* is not known.*per: 1h"):
        read(content)
    assert read(content, "{file: door.csv, per: 1h}") == ({0: 10, minutes: 20}, "")


@pytest.mark.parametrize(
    ("content", "message", "keys", "expected"),
    [
        ("time,Besucher|19:00,10", "'Besucher' is not known", "column: besucher", {0: 10}),
        ("Zeit,rate|19:00,10", "'Zeit' is not known.*times: end", "times: start", {0: 10}),
        ("HE,rate|20:00,1|21:00,2", "'HE' is not known", "times: end", {0: 1, 60: 2, 120: 0}),
        ("Time rounded to hour,rate|19:00,1", "is not known", "times: start", {0: 1}),
        ("time,arrivals|19:00,1|19:15,2", "not an hour long", "per: 15min", {0: 4, 15: 8}),
        ("time,guests|19:00-21:00,4", "not an hour long", "per: 2h", {0: 2, 120: 0}),
        ("time,guests|19:00,4|21:00,4|23:00,4", "an hour", "per: 2h", {0: 2, 120: 2, 240: 2}),
        ("# rent is 500 per day|time,rate|19:00,10", "may give the unit", "per: 1h", {0: 10}),
        ("# rates every 15 min|time,rate|19:00,10", "may give the unit", "per: 1h", {0: 10}),
        ("Visitors per day by hour|time,rate|19:00,10", "may give the unit", "per: 1h", {0: 10}),
        ("# gaps, roughly|19:00,10", "may give the unit", "per: 1h", {0: 10}),
        ("# times are end times|time,rate|19:00,1", "end times", "times: start", {0: 1}),
        ("In the preceding period|time,rate|19:00,1", "end times", "times: start", {0: 1}),
    ],
)
def test_a_doubt_is_refused_until_a_key_settles_it(read, content, message, keys, expected):
    with pytest.raises(casino.ScenarioError, match=f"door.csv, line 1: .*{message}"):
        read(content)
    assert read(content, f"{{file: door.csv, {keys}}}") == (expected, "")


@pytest.mark.parametrize(
    "content",
    [
        ",Cumulative|time,rate|19:00,10",
        "Period,Cumulative|time,rate|19:00,10",
        "# in thousands|time,rate|19:00,10",
        "time,cumulative arrivals|19:00,10",
        "time,arrivals (00s)|19:00,10",
        "time,rate|19:00,10|Figures are in hundreds",
    ],
)
def test_no_key_settles_a_scale_or_a_running_total(read, content):
    with pytest.raises(casino.ScenarioError, match="speaks of a scale or of running totals"):
        read(content, "{file: door.csv, column: 2, per: 1h}")


def test_the_long_form_says_outright_what_to_read(read):
    content = "time,Fri,Sat|19:00,1,10|20:00,2,20"
    assert read(content, "{file: door.csv, column: Sat, per: 15min}") == ({0: 40, 60: 80}, "")
    with pytest.raises(casino.ScenarioError, match="unknown column 'Sta'; did you mean 'Sat'"):
        read(content, "{file: door.csv, column: Sta}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("time,rate|12:00,1|1:00,2", "line 3: '1:00' may be on the 12-hour clock"),
        ("time,rate|7:00,1|8:00,2", "line 2: '7:00' may be on the 12-hour clock"),
        ("time,half,rate|6:00,PM,1|8:00,PM,2", "line 2: '6:00' may be on the 12-hour clock"),
        ("date,time,rate|45780,19:00,1|45781,20:00,2", "line 1: the column 'date' may change"),
        ("time,rate|19:00,1|20:00 about ten", "line 3: '20:00 about ten' is not a time"),
        ("von,bis,rate|19:00,20:00,10", "line 1: the column 'von' is not known"),
        ("time,interarrival|19:00,360", "line 2: this gap has no unit"),
        ("time,gap (s)|19:00,0", "line 2: a gap .* above zero"),
        ("time,arrivals per shift|19:00,3", "line 1: the title 'arrivals per shift' is not known"),
        ("time,arrivals (min)|19:00,3", "line 1: the title .* is not known"),
        ("# arrivals per minute|time,arrivals per hour|19:00,3", "line 1: .*does not agree"),
        (
            "time,arrivals,unit|19:00,3,per minute",
            "line 1: the column 'unit' may change what the rows",
        ),
        ("start,end,rate|19:00,21:00,10|20:00,22:00,20", "line 2: this row ends after the next"),
        ("until,rate|20:00,1|21:00,2|23:00,3", "line 1: .*not evenly spaced"),
        ("time,rate|19,10|20,20|21,30", "line 2: '19' is not a time.*the title 'hour'"),
        ("time,rate|11-1pm,10|19:00,20", "line 2: '11-1pm' crosses noon or midnight"),
        ("time,rate|10-11 AM,1|11-12 PM,2", "line 3: '11-12 PM' .*both ends need AM or PM"),
        ("Time (PM),rate|11:00,1|12:00,2|1:00,3", "line 2: .*12-hour clock"),
        ("Hour (p.m.),rate|12,1|1,2", "line 3: .*12-hour clock"),
        ("Time (AM),rate|12:00,1|1:00,2", "line 3: .*12-hour clock"),
        ("time,rate|2025-05-03T19:00:00+02:00,1", "line 2: .*UTC offset"),
        ("time,rate|2025-05-03 19:00:00-05:00,1", "line 2: .*UTC offset"),
        ("time,rate|2025-05-03 19:00-05:00,1|2025-05-03 20:00-05:00,1", "line 2: .*UTC offset"),
        ("time,rate|2025-05-03T19:00:00.000Z,1", "line 2: .*UTC offset"),
        ("time,1/\u03bb|19:00,6", "line 2: this gap has no unit"),
        ("time,mean gap per hour|19:00,6", "line 1: the title .* is not known"),
        ("time,gap (7-day avg)|19:00,6", "line 1: the title .* is not known"),
        ("time,arrivals_15m|19:00,1|20:00,2", "line 1: the title .* is not known"),
        ("hour,minute,rate|19,0,1|19,15,2", "line 1: the column 'minute' may change what the rows"),
        ("time,19:00,20:00|rate,1,2", "line 2: .*expected a row for each time"),
        ("time,rate", "line 1: the file has a header, but no rows"),
        ("Zeit,2025|19:00,1", "line 1: 'Zeit' is not a time of day"),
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


def test_a_symbol_may_look_like_a_reels_title(machine):
    assert machine("Reel 1,Reel 2|r1,bar|bar,x").base.strips == [["r1", "bar"], ["bar", "x"]]


def test_the_long_form_names_the_reels(machine):
    game = machine("A,B,C|x,blank,bar|y,bar,blank", "{file: reels.csv, column: [C, B]}")
    assert (game.base.strips, game.warnings) == ([["bar", "blank"], ["blank", "bar"]], ())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "Reel 1,Reel 2,Weight|bar,bar,1|blank,blank,11",
            "line 1: the column 'Weight' may hold a reel or weights",
        ),
        ("Symbol,Reel 1,Reel 2|bar,1,2|blank,5,4", "line 1: the column 'Symbol' may hold a"),
        ("Stops,Reel 1,Reel 2|1,bar,bar|12,blank,blank", "line 3: the stops should go on with 2"),
        ("Stop,Reel 1,Reel 2|1,bar,bar|3-6,blank,blank", "line 3: the stops should go on with 2"),
        ("Stop,Reel 1,Reel 2|1,bar,bar|6-2,blank,blank", "line 3: '6-2' is not a stop's number"),
        ("Stop,Reel 1,Reel 2|1,bar,bar|2-Jun,blank,blank", "line 3: '2-Jun' is not a stop's"),
        ("Stop,Reel 1,Reel 2|1,bar,bar|2-999999999,blank,blank", "line 3: too many stops"),
        ("Reel,Stop,Symbol|1,1,bar|1,2,x|2,1,bar|2,2,x", "line 1: .*give each reel a column"),
        ("reel,symbol|A,bar|A,x|B,bar|B,x", "line 1: .*give each reel a column"),
        ("Reel 1,bar,x,x|Reel 2,x,bar,x", "line 1: .*give each reel a column"),
        ("Stop,1,2,3|Reel 1,bar,x,x|Reel 2,x,bar,x", "line 2: 'Reel 1' is not a stop's"),
        (",1,2,3|Left,bar,x,x|Right,x,bar,x", "line 2: 'Left' is not a stop's"),
        (",R1,R2|Reel 1,bar,x|Reel 2,x,bar", "line 1: .*give each reel a column"),
        ("Reel,1,2,3|1,bar,x,x|2,x,bar,x", "line 1: .*give each reel a column"),
        ("|".join(["bar,x" + ",x" * 18] * 2), "line 1: too many reels.*a column, not a row"),
        ("|".join(["bar,x" + ",x" * 58] * 2), "line 1: too many columns.*not along a row"),
    ],
)
def test_stops_that_would_be_miscounted_are_refused(machine, content, message):
    with pytest.raises(casino.ScenarioError, match=f"reels.csv, {message}"):
        machine(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("time,arrivals\n19:00,10\n20:00,20\nClosed from 23:00", "line 4: .* names a time"),
        ("time,arrivals\n19:00,10\n20:00,20\nMidnight: 0", "line 4: .* names a time"),
        ("19:00 400\n20:00,20\n21:00,30", "line 1: this time has no value"),
        ("time,arrivals,remarks\n19:00,10,running total\n20:00,30,", "line 2: .* running totals"),
        ("time,arrivals,\n19:00,1,hundred\n20:00,3,hundred", "speaks of a scale"),
        ("time,arrivals,notes\n19:00,10,hour ending\n20:00,30,", "line 2: .* speaks of end times"),
        ("Arrivals per day\ntime,arrivals\n19:00,10\n20:00,30", "line 1: .* may give the unit"),
        ("Revenue in dollars\n19:00,10\n20:00,30", "line 1: .* is not understood"),
    ],
)
def test_words_around_the_rows_that_change_their_meaning_are_refused(read, content, cause):
    with pytest.raises(casino.ScenarioError, match=cause):
        read(content)
