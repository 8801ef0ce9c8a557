import pytest
from helpers import assert_near, one_table, played, prizes, rows_of
from week_floors import week_floor

MINUTE, HOUR = 60_000, 3_600_000
PUSH = prizes(x1=1)


def floor(table, duration="3h", game=PUSH, **players):
    table = {"pace": "1min", **table}
    return {**one_table(game, table, **players), "seed": 1, "duration": duration}


def events(rows, *kinds):
    return [
        (row["time_ms"] / MINUTE, row["event"], row["player"], row["table"])
        for row in rows["events"]
        if row["event"] in kinds
    ]


@pytest.mark.long
@pytest.mark.parametrize("first", range(0, 120, 30))
def test_a_week_gives_the_rows_of_the_floor_on_the_calendar(first):
    for number in range(first, first + 30):
        slow, fast = (
            played(name, week_floor(number)).results for name in ("simpy_floor", "calendar")
        )
        assert len(slow["runs"]) == 2 and slow == fast, number


@pytest.mark.long
def test_a_schedule_that_never_changes_gives_the_rows_of_the_plain_value():
    plain = {"count": 2, "min_bet": 5, "max_bet": 8, "arrivals": "30/h"}
    steady = {
        key: {"Mon 01:00": value, "Fri-Sat 18:00": value, "02:30": value}
        for key, value in plain.items()
    }
    first, second = (
        played(
            "simpy_floor", floor(keys, "2d", "european_roulette", arrivals=arrivals, stay="20min")
        ).results
        for arrivals, keys in ((each.pop("arrivals"), each) for each in (plain, steady))
    )
    assert len(first["wagers"]) > 1000 and first == second


def test_a_named_day_beats_every_day_and_holds_round_the_end_of_the_week(run):
    counts = {"04:00": 1, "18:00": 2, "Fri-Sat 18:00": 4, "Sun 22:00": 3}
    results = run({**floor({"count": counts}, "8d", count=0), "opens": "Fri 17:00"})
    hours = results.hours(columns=["hour", "weekday", "clock"])
    open_ = hours.groupby(["hour", "weekday", "clock"]).size().droplevel("hour")
    assert list(open_[:2].items()) == [(("Fri", "17:00"), 1), (("Fri", "18:00"), 4)]
    expected = {
        ("Sat", "03:00"): 4, ("Sat", "04:00"): 1, ("Sat", "18:00"): 4, ("Sun", "18:00"): 2,
        ("Sun", "22:00"): 3, ("Mon", "03:00"): 3, ("Mon", "04:00"): 1, ("Thu", "23:00"): 2,
    }  # fmt: skip
    assert all(open_[open_.index == when].eq(count).all() for when, count in expected.items())
    assert list(open_[168:]) == list(open_[:24])


def test_arrivals_follow_the_week(run):
    rates = {"00:00": "0/h", "Sat 00:00": "10/h", "Sat 12:00": "30/h"}
    scenario = floor({"count": 9}, "14d", count=0, arrivals=rates, rounds=1) | {
        "opens": "Wed 00:00"
    }
    arrived = run(scenario, replications=4, log=0).players().arrived_ms
    assert set(arrived // (24 * HOUR)) == {3, 10}
    late = (arrived // HOUR % 24 >= 12).sum()
    assert_near(late / 8, 360, 360, 8)
    assert_near((len(arrived) - late) / 8, 120, 120, 8)


@pytest.mark.parametrize(
    ("counts", "names"),
    [
        ({"00:00": 1, "01:00": 3}, ["t", "t-2", "t-3"]),
        ({"00:00": 0, "01:00": 2}, ["t", "t-2"]),
        ({"00:00": 2, "01:00": 3}, ["t-1", "t-2", "t-3"]),
    ],
)
def test_tables_are_named_by_the_count_at_opening(counts, names):
    assert sorted({row["table"] for row in rows_of(floor({"count": counts}))["hours"]}) == names


def test_the_emptiest_table_finishes_its_round_and_its_players_take_free_seats():
    table = {"count": {"00:00": 2, "01:00": 1}, "seats": 5, "pace": "7min"}
    rows = rows_of(floor(table, count=3, stay="140min"))
    assert events(rows, "close", "stand", "sit")[3:6] == [
        (60, "close", -1, "t-2"),
        (63, "stand", 1, "t-2"),
        (63, "sit", 1, "t-1"),
    ]
    # The move does not lengthen their stay, and the others keep their seats.
    assert [(row["left_ms"] / MINUTE, row["sittings"]) for row in rows["players"]] == [
        (140, 1),
        (140, 2),
        (140, 1),
    ]
    assert [(row["hour"], row["wagers"]) for row in rows["hours"] if row["table"] == "t-2"] == [
        (0, 9)
    ]


def test_those_whose_table_closes_go_to_the_front_of_the_queue():
    table = {"count": {"00:00": 2, "00:10": 1}, "seats": 2}
    rows = rows_of(floor(table, count=6, rounds=20))
    sits = [(time, player) for time, _, player, _ in events(rows, "sit")][4:]
    assert sits == [(20, 1), (20, 3), (30, 4), (30, 5)]
    assert [row["rounds"] for row in rows["players"]] == [20] * 6
    assert [row["waited_ms"] / MINUTE for row in rows["players"]] == [0, 10, 0, 10, 30, 30]


def test_a_table_that_opens_serves_the_queue():
    rows = rows_of(
        floor({"count": {"00:00": 0, "00:30": 1, "00:45": 2}}, count=2, patience="45min")
    )
    assert events(rows, "sit") == [(30, "sit", 0, "t"), (45, "sit", 1, "t-2")]


def test_a_count_of_nothing_is_a_closing():
    rows = rows_of(floor({"count": {"00:00": 1, "01:00": 0, "02:00": 1}}))
    assert [(row["left_ms"], row["reason"]) for row in rows["players"]] == [(HOUR, "closing")]


@pytest.mark.parametrize("duration", ["3h", None])
@pytest.mark.parametrize("seats", [1, 3])
def test_seated_players_raise_their_stake_or_are_priced_out(seats, duration):
    limits = {
        "min_bet": {"00:00": 5, "00:10": 25, "00:20": 5, "00:30": 31},
        "max_bet": {"00:00": 99, "00:25": 7, "00:30": 99},
    }
    rows = rows_of(floor({**limits, "seats": seats}, duration, rounds=100))
    stakes = [row["stake_cents"] / 100 for row in rows["wagers"]]
    assert stakes == [10] * 10 + [25] * 10 + [10] * 5 + [7] * 5
    assert [(row["left_ms"], row["reason"]) for row in rows["players"]] == [
        (30 * MINUTE, "priced_out")
    ]


def test_a_layout_is_raised_in_proportion_when_the_minimum_rises():
    scenario = floor(
        {"min_bet": {"00:00": 5, "00:01": 24}},
        game="european_roulette",
        layout={"red": 10, "odd": 2},
        rounds=2,
    )
    assert [row["stake_cents"] for row in rows_of(scenario)["wagers"]] == [1000, 200, 2000, 400]


def test_whoever_queues_is_priced_out_too():
    rows = rows_of(floor({"min_bet": {"00:00": 5, "00:10": 50}}, count=2))
    assert [(row["left_ms"], row["reason"]) for row in rows["players"]] == [
        (10 * MINUTE, "priced_out")
    ] * 2
