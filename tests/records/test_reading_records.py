"""Small exports whose right answers can be worked out on paper, and brute force for the rest."""

import gzip
from contextlib import nullcontext
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from casino import ScenarioError
from casino.core.long_work import showing_long_work
from casino.reading import limits
from casino.records import files
from casino.records.banks import bank_list
from casino.records.draft import draft_records_file
from casino.records.loading import load_records

MONDAY = datetime(2025, 5, 12)
RATED = "table,player,start,end,average_bet,buy_in,lost"
ONE = "BJ-1,Zelda,2025-05-12 18:30,2025-05-12 20:00,10,100,30"
METERED = "machine,time,rounds,handle,hold"
PITS = {"cards": {"tables": "BJ-*", "game": "casino_war", "pace": "60/h"}}


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def stated(kind, header, *rows, pits=PITS, **keys):
    Path(f"{kind}.csv").write_text("\n".join([header, *rows]) + "\n", "utf-8")
    columns = {title: title for title in header.replace(";", ",").split(",")}
    return {kind: {"file": f"{kind}.csv", "columns": columns, **keys}, "pits": pits}


def ratings(*rows, **keys):
    return stated("ratings", RATED, *rows, **keys)


def meters(*rows, header=METERED, period="1h", pits=None, **keys):
    return stated("meters", header, *rows, period=period, pits=pits, **keys)


def counts(*rows, **keys):
    return stated("counts", "table,date,hour,open,heads", *rows, **keys)


def at(hours):
    return MONDAY + timedelta(hours=hours)


def flaws(records):
    """Also check that every row is accounted for, and that each flaw has its sentence."""
    for export in records.exports.values():
        left_out = sum(flaw.count for flaw in export.flaws if flaw.is_left_out)
        assert export.rows_read == export.rows_used + left_out
        assert all(str(flaw).startswith(f"{flaw.count:,} ") for flaw in export.flaws)
    return {flaw.kind: flaw.count for each in records.exports.values() for flaw in each.flaws}


def refusal(source, *days, **options):
    with pytest.raises(ScenarioError) as error:
        load_records(source, *days, **options)
    assert "zelda" not in str(error.value).lower()
    return str(error.value)


def test_sittings_are_spread_over_their_hours_as_minute_by_minute():
    random, rows, seats, handle = np.random.default_rng(1), [], np.zeros(400), np.zeros(400)
    for player in range(200):
        start, length, bet = (int(random.integers(1, most)) for most in (14 * 1440, 300, 50))
        rows.append(f"BJ-1,{player},{at(start / 60)},{at((start + length) / 60)},{bet},5,1")
        for minute in range(start, start + length):
            seats[minute // 60] += 1 / 60
            handle[minute // 60] += 100 * bet
    records = load_records(ratings(*rows, **{"from": "2025-05-12", "until": "2025-05-25"}))
    frame = records.measures
    assert list(168 * frame.week + frame.hour) == list(range(336))
    assert np.allclose(frame.seat_hours, seats[:336])
    assert np.allclose(frame.handle_cents, handle[:336])
    assert (frame.sittings.sum(), frame.drop_cents.sum()) == (200, 100_000)
    assert frame.table_hours.isna().all() and records.pits["cards"].handle_is_from_pace


def test_flawed_ratings_are_counted_and_mended():
    records = load_records(
        ratings(
            ONE,
            ONE,
            "BJ-1,Zelda,2025-05-12 19:30,2025-05-12 21:00,,0,0",
            "BJ-2,Zelda,2025-05-12 20:00,2025-05-12 20:30,20,0,(12.00)",
            'BJ-1,Bo,2025-05-12 10:00,2025-05-12 10:00,90,"$1,234.50",0',
            "BJ-1,Cy,2025-05-12 11:00,,0,0,0",
            "AR-1,Cy,2025-05-12 15:00,2025-05-12 16:00,5,0,0",
            ",Cy,2025-05-12 15:00,2025-05-12 16:00,5,0,0",
            "Total,,,,130,1434.50,48",
        )
    )
    once = "no_record no_name unclaimed listed_twice no_length no_end overlapping two_tables"
    assert flaws(records) == dict.fromkeys(once.split(), 1) | {"no_average_bet": 2}
    sittings = records.pits["cards"].ratings.sittings
    assert list(sittings.average_bet_cents) == [9000, 4000, 1000, 1500, 2000]
    assert records.measures.seat_hours.sum() == pytest.approx(3 + 3 / 4)
    assert records.measures.win_cents.sum() == pytest.approx(1800)
    assert records.measures.drop_cents.sum() == 133_450
    assert "zelda" not in (repr(records) + sittings.to_string()).lower()


def test_missing_days_are_not_quiet_days_and_chosen_days_are_included():
    hours = [hour for hour in range(21 * 24) if hour // 24 != 9]
    source = ratings(*(f"BJ-1,{hour},{at(hour + 0.5)},{at(hour + 1.5)},5,0,0" for hour in hours))
    records = load_records(source)
    assert flaws(records) == {"missing_hours": 24} and records.exports["ratings"].days == 20
    week = load_records(source, "2025-05-26", date(2025, 6, 1), least_days=7)
    assert flaws(week) == {"other_days": 13 * 24 - 1, "begun_before": 1}
    assert (week.measures.sittings.sum(), week.measures.seat_hours.sum()) == (168, 168)
    assert "too few days" in refusal(source, "2025-05-27", least_days=7)


@pytest.mark.parametrize("form", ["gz", "utf-16", "european", "parquet", "xlsx", "uneven"])
def test_every_form_of_file_reads_alike(form, monkeypatch):
    rows = [f"BJ-1,Zoë {n},{at(n)},{at(n + 1)},1.125,1234.5,{n - 2}" for n in range(40)]
    source = ratings(*rows)
    expected, text = load_records(source).measures, Path("ratings.csv").read_text("utf-8")
    frame = pd.read_csv("ratings.csv", parse_dates=["start", "end"])
    file = source["ratings"]["file"] = f"other.{form}"
    if form == "parquet":
        frame.to_parquet(file)
    elif form == "xlsx":
        frame.to_excel(file, index=False, startrow=2)
    elif form == "european":
        frame.to_csv(file, sep=";", decimal=",", date_format="%d.%m.%Y %H:%M", encoding="cp1252")
    elif form == "uneven":
        monkeypatch.setattr(files, "BLOCK_SIZE", 300)
        text = text.replace("Zoë 7,", '"Zoë\n7",')
        Path(file).write_text(f"Ratings for May\n\n{text}\n{RATED}\nPage 1\n", "utf-8")
    else:
        Path(file).write_bytes(gzip.compress(text.encode()) if form == "gz" else text.encode(form))
    pd.testing.assert_frame_equal(load_records(source).measures, expected)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("BJ-1,Zelda,2025-05-12 18:30,2025-05-12 12:00,1,1,1", "end is before its start"),
        ("BJ-1,Zelda,Zelda,2025-05-12 20:00,1,1,1", "no date or time"),
        ("BJ-1,Zelda,2025-05-12 18:30,2025-05-12 20:00,Zelda,1,1", "no number"),
        ("BJ-1,Zelda,2025-05-12 18:30,2025-05-12 20:00,1,1,000,1", "has 8 cells"),
        ('BJ-1,"Zelda,2025-05-12 18:30,2025-05-12 20:00,1,1,1', "quote is not closed"),
        ("BJ-1,Zelda,2025-05-12T18:30Z,2025-05-12T20:00Z,1,1,1", "time_zone"),
        ("BJ-1,Zelda,1900-01-01 18:30,1900-01-01 20:00,1,1,1", "limit is 10 years"),
    ],
)
def test_a_bad_row_is_refused_at_its_line_without_its_player(row, cause):
    message = refusal(ratings(ONE, "", row, ONE))
    assert message.startswith("ratings.csv, line 4") and cause in message


def test_a_missing_column_shows_titles_but_never_a_row():
    source = ratings(ONE)
    source["ratings"]["columns"]["lost"] = "Result"
    assert "no column 'Result'. Its titles are 'table', 'player'" in refusal(source)
    Path("ratings.csv").write_text(f"Player:,Zelda\n{ONE}\n{ONE}\n")
    assert "no header" in refusal(source)
    assert "this is an export" in refusal("ratings.csv")


def test_doubts_are_refused_until_a_key_settles_them():
    row = "BJ-1;Zelda;3/5/2025 6:30 PM;3/5/2025 8:00 PM;1.250;1;1"
    source = stated("ratings", RATED.replace(",", ";"), row)
    assert "'decimal: comma'" in refusal(source)
    source["ratings"]["decimal"] = "comma"
    assert "may be 2025-05-03 or 2025-03-05" in refusal(source)
    source["ratings"]["dates"] = "month_first"
    (sitting,) = load_records(source).pits["cards"].ratings.sittings.itertuples()
    assert (sitting.start, sitting.average_bet_cents) == (datetime(2025, 3, 5, 18, 30), 125_000)


def test_claims():
    assert "claimed by both" in refusal(ratings(ONE, pits=PITS | {"b": PITS["cards"]}))
    dice = {"dice": {"tables": ["CR*"], "game": "casino_war"}}
    assert "claims nothing; the records have BJ-1" in refusal(ratings(ONE, pits=dice))
    assert "needs a 'game'" in refusal(ratings(ONE, pits={"cards": {"tables": "bj-1"}}))


@pytest.mark.parametrize(
    ("start", "end", "clock", "minutes"),
    [
        ("2025-11-02 01:50", "2025-11-02 01:10", "01:50", 20),
        ("2025-03-09 01:30", "2025-03-09 03:30", "01:30", 60),
        ("2025-07-01T03:00:00Z", "2025-07-01T05:30:00+01:00", "22:00", 90),
    ],
)
def test_time_zones_and_clock_changes(start, end, clock, minutes):
    records = load_records(ratings(f"BJ-1,a,{start},{end},1,1,1", time_zone="America/Chicago"))
    (sitting,) = records.pits["cards"].ratings.sittings.itertuples()
    assert (f"{sitting.start:%H:%M}", sitting.rounds) == (clock, minutes)


def test_a_gaming_date_with_separate_times():
    rows = ("BJ-1,2025-05-12,23:30,00:30", "BJ-1,2025-05-12,05:30,06:15")
    source = stated("ratings", "table,Gaming Date,In,Out", *rows)
    columns = {"table": "table", "start": ["Gaming Date", "In"], "end": ["Gaming Date", "Out"]}
    source["ratings"]["columns"] = columns
    assert "day_starts" in refusal(source)
    source["ratings"]["day_starts"] = "06:00"
    sittings = load_records(source).pits["cards"].ratings.sittings
    assert [*sittings.start, *sittings.end] == [at(23.5), at(29.5), at(24.5), at(30.25)]


def test_a_file_with_two_kinds_and_a_game_and_a_sheet_beside_it():
    rows = [f"BJ-1,2025-05-12,{hour},2,5" for hour in range(1, 24) if hour != 5]
    counts(*rows, rows[0], "BJ-1,2025-05-12,0,0,3")
    ratings(ONE)
    Path("sub").mkdir()
    Path("sub/coin.yaml").write_text("kind: casino_war\n")
    Path("sub/limits.csv").write_text("time,min bet\n00:00,5\n18:00,10\n")
    Path("sub/records.yaml").write_text(
        "ratings: {file: ../ratings.csv, columns: {table: table, start: start, end: end}}\n"
        "counts:\n  file: ../counts.csv\n"
        "  columns: {table: table, date: date, hour: hour, open: open, heads: heads}\n"
        "pits:\n  cards: {tables: BJ-*, game: coin.yaml, min_bet: limits.csv}\n"
    )
    records = load_records("sub/records.yaml")
    assert flaws(records) == {"listed_twice": 1, "heads_at_closed": 1, "unlisted_tables": 1}
    assert records.games == {"coin": {"kind": "casino_war"}}
    assert records.pits["cards"].stated == {
        "game": "coin",
        "min_bet": {"00:00": "5", "18:00": "10"},
    }
    assert (records.measures.table_hours.sum(), records.measures.seat_hours.sum()) == (45, 1.5)


@pytest.mark.parametrize("hold", ["0.08", "8%", "8"])
def test_flawed_meters_are_counted_and_mended(hold):
    rows = [f"{name},{at(hour)},10,20,{hold}" for name in "ab" for hour in range(48) if hour != 30]
    more = (rows[0], f"a,{at(1)},5,10,{hold}", f"b,{at(2)},5,-10,{hold}")
    records = load_records(meters(*rows[:-1], *more))
    once = "listed_twice split_period impossible missing_hours missing_readings"
    assert flaws(records) == dict.fromkeys(once.split(), 1)
    totals = records.measures.sum(numeric_only=True)
    assert (len(records.measures), totals.table_hours, totals.rounds) == (47, 93, 935)
    assert totals.expected_cents == pytest.approx(0.08 * 187_000)
    assert records.pits["bank_1"].meters.stake_cents == 200


@pytest.mark.parametrize("hold", ["0.92", "92%", "92"])
def test_a_payback_is_refused_as_a_hold(hold):
    row = f"a,{at(0)},10,20,{hold}"
    assert "looks like a payback" in refusal(meters(row))
    records = load_records(meters(row, header=METERED.replace("hold", "payback")))
    assert records.pits["bank_1"].meters.hold == pytest.approx(0.08)


@pytest.mark.parametrize(
    ("times", "keys", "first", "hours"),
    [
        ([at(n / 4) for n in range(96)], {"period": "15min"}, at(0), 24),
        ([at(n + 1) for n in range(24)], {"time_is": "end"}, at(0), 24),
        (["2025-05-12", "2025-05-13"], {"period": "day", "day_starts": "06:00"}, at(6), 48),
        (["2025-05-18", "2025-05-25"], {"period": "week", "time_is": "end"}, at(0), 336),
        (["Feb 2025", "Mar 2025"], {"period": "month", "time_is": "end"}, "2025-02-01", 59 * 24),
        (
            ["2025-03-01", "2025-04-01"],
            {"period": "month", "time_is": "end"},
            "2025-02-01",
            59 * 24,
        ),
    ],
)
def test_periods(times, keys, first, hours):
    pit = load_records(meters(*(f"a,{time},1,20,8" for time in times), **keys)).pits["bank_1"]
    assert (pit.hourly.index[0], len(pit.hourly)) == (pd.Timestamp(first), hours)
    assert pit.hourly.handle_cents.sum() == pytest.approx(2000 * len(times))
    assert pit.has_hourly_shape == (hours == 24)


def test_totals_with_no_time_and_wrong_periods():
    source = meters("a,720,8", "b,1440,5", header="machine,handle,hold", period="30d")
    records = load_records(source)
    assert records.exports["meters"].first_day is None
    assert np.allclose(records.measures.groupby(["week", "hour"]).expected_cents.sum(), 18)
    assert "no dates" in refusal(source, "2025-05-01")
    assert "24.0 h apart" in refusal(meters(*(f"a,{at(24 * n)},1,20,8" for n in range(3))))
    assert "'period'" in refusal(meters(*(f"a,{at(n)},1,20,8" for n in range(24)), period="1d"))


def test_running_totals():
    rows = [f"a,{at(n)},{500 + 3 * n},{9000 + 6 * n},8" for n in range(25) if n != 7]
    assert "running_totals: true" in refusal(meters(*rows))
    records = load_records(meters(*rows, running_totals=True))
    assert flaws(records) == {"first_reading": 1, "long_reading": 1}
    assert list(records.measures.hour) == list(range(24))
    assert list(records.measures.handle_cents) == [600] * 24


def test_banks_keep_their_machines_on_other_days_and_in_later_exports():
    kinds = {"penny": (1, 10), "dollar": (100, 5), "quarter": (25, 8)}
    rows = [
        f"{name} {n},{at(24 * day)},100,{stake * (1 + day * n)},{hold}"
        for name, (stake, hold) in kinds.items()
        for n in range(2)
        for day in range(2)
    ]
    source = meters(*rows, period="1d")
    banks = load_records(source, None, "2025-05-12").banks
    pd.testing.assert_frame_equal(banks, load_records(source, "2025-05-13").banks)
    assert list(banks.bank) == ["bank_3"] * 2 + ["bank_1"] * 2 + ["bank_2"] * 2
    Path("banks.csv").write_text(bank_list(banks))
    later = meters(f"dollar 0,{at(0)},100,1,10", f"new,{at(0)},100,30,8", period="1d")
    records = load_records(later, bank_list=Path("banks.csv"))
    assert records.banks.bank.to_dict() == {"dollar 0": "bank_3", "new": "bank_2"}
    assert flaws(records) == {"new_machine": 1}


def test_banks_by_column_and_claimed_machines():
    rows = ("a,100,4,Bank 7", "b,300,8,Bank 7", "c,1,8,HL", "d,1,8,")
    pits = {"high": {"tables": "HL"}}
    records = load_records(meters(*rows, header="machine,handle,hold,bank", period="7d", pits=pits))
    assert list(records.pits) == ["high", "bank_1", "bank_7"]
    assert records.pits["bank_7"].meters.hold == pytest.approx(0.07)


def test_too_many_rows_are_refused_early_and_progress_is_shown(monkeypatch):
    source, steps = ratings(*[ONE] * 1000), []
    monkeypatch.setattr(files, "BLOCK_SIZE", 10_000)
    with showing_long_work(lambda *_: nullcontext(steps.append)):
        load_records(source)
        assert len(steps) > 5
        steps.clear()
        monkeypatch.setattr(limits, "EXPORT_ROWS", 300)
        assert "too many rows" in refusal(source) and not steps


@pytest.mark.parametrize(
    ("text", "pit", "handle"),
    [
        (
            "Table,Patron,Date,Start Time,End Time,Avg Bet,Hands\n"
            "WAR1,Zelda,2025-05-12,18:00,19:00,10,50\nWAR2,Zelda,2025-05-12,20:00,21:00,10,30\n",
            "casino_war",
            80_000,
        ),
        ("Asset,Date,Coin In,Par\n7,2025-05-12,5,92\n7,2025-05-13,6,92\n", "bank_1", 1100),
        ("Game,Date,Hour,Tables Open,Heads\nCR,2025-05-12,18,2,9\n", "craps", 0),
    ],
)
def test_a_draft_can_be_read_as_it_stands(text, pit, handle):
    Path("export.csv").write_text(text)
    draft = draft_records_file("export.csv")
    Path("records.yaml").write_text(draft)
    records = load_records("records.yaml")
    assert list(records.pits) == [pit] and "Zelda" not in draft
    assert records.measures.handle_cents.sum() == pytest.approx(handle)


def test_a_draft_marks_its_gaps():
    Path("export.csv").write_text("Table,Start,Player\nBJ-1,2025-05-12 18:00,Zelda\n")
    assert "end:  # FILL IN" in draft_records_file("export.csv")
