import re
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

import casino
from casino.games.catalogue import load_game
from casino.reading import limits, sheets
from casino.reading.tree import from_python
from casino.reading.yaml_files import read_yaml
from casino.scenario.loading import load_scenario
from casino.scenario.table_sheets import with_tables_inline

SHEET = "xl/worksheets/sheet1.xml"
HEADER = ["Time", "Arrivals per hour"]
EVENING = [HEADER, [time(19), 10], [time(20), 1.125]]


@pytest.fixture
def book(tmp_path):
    def book(**sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "door.xlsx")
        return tmp_path / "door.xlsx"

    return book


def read(arrivals):
    scenario = load_scenario({
        "opens": "19:00", "duration": "3h", "tables": {"t": {"game": "prime"}},
        "players": {"p": {"bankroll": 9, "stake": 1, "arrivals": arrivals}},
    })  # fmt: skip
    rates = [
        (at / 3_600_000, rate * 3_600_000)
        for at, rate in scenario.cases[0].groups[0].arrivals.steps
    ]
    return rates, "\n".join(scenario.warnings)


@pytest.mark.parametrize(
    "rows",
    [
        EVENING,
        [["Friday at the door"], [], [None, *HEADER], [None, "7 PM", "10"], [None, "20:00", 1.125]],
        [HEADER, [time(18, 59, 59, 999_000), 10.0], [timedelta(hours=20), 0.375 * 3]],
        [HEADER, [datetime(2024, 5, 3, 19), 10], [datetime(2024, 5, 3, 20), 1.125]],
        [["Date", *HEADER], [date(2024, 5, 3), time(19), 10], [date(2024, 5, 3), time(20), 1.125]],
        [["Hour", "Rate"], [19, 10], [20, 1.125]],
    ],
)
def test_real_cells_give_the_rates(book, rows):
    assert read(book(May=rows)) == ([(0, 10), (1, 1.125)], "")


def test_of_several_tables_one_must_be_named(book):
    assert read(book(Notes=[["Counted by hand"]], May=EVENING, Empty=[]))[0][0] == (0, 10)
    file = book(Notes=[["Counted by hand"]], May=EVENING, June=[HEADER, [time(19), 7]], Empty=[])
    with pytest.raises(casino.ScenarioError, match=r"sheets \('May', 'June'\).*sheet: May}"):
        read(file)
    assert read({"file": file, "sheet": "june", "per": "30min"}) == ([(0, 14)], "")
    with pytest.raises(casino.ScenarioError, match="unknown sheet 'Jun'; did you mean 'June'"):
        read({"file": file, "sheet": "Jun"})


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("=B2*2", "the cell B3 has a formula but no saved result"),
        ("#DIV/0!", "the cell B3 shows the error #DIV/0!"),
        (None, "the value is missing"),
        ("1.200", "'1.200' is ambiguous"),
    ],
)
def test_a_faulty_cell_is_named_with_its_sheet_and_row(book, cell, message):
    with pytest.raises(casino.ScenarioError, match=f"door.xlsx, sheet 'May', line 3: {message}"):
        read(book(May=[*EVENING[:2], [time(20), cell]], Notes=[["By hand"]]))


def test_strips_from_two_sheets_of_one_workbook(book):
    header = ["Stop", "Reel 1", "Reel 2"]
    file = book(
        Base=[["My machine"], header, [1, 7, "star"], ["2-3", "star", 7.0]],
        Free=[header, [1, 7, 7], [2, "star", "blank"]],
    )
    game = load_game({
        "kind": "reels", "rows": 1, "lines": [[1, 1]], "pays": {7: {2: 3}},
        "strips": {"file": file, "sheet": "Base"}, "scatter": {"symbol": "star"},
        "free_spins": {"scatters": 2, "spins": 1, "strips": {"file": file, "sheet": "Free"}},
    })  # fmt: skip
    assert game.base.strips == [["7", "star", "star"], ["star", "7", "7"]]
    assert (game.free.strips, game.warnings) == ([["7", "star"], ["7", "blank"]], ())


def formatted(file, **formats):
    workbook = openpyxl.load_workbook(file)
    for cell, number_format in formats.items():
        workbook.active[cell].number_format = number_format
    workbook.save(file)
    return file


@pytest.mark.parametrize(
    ("title", "number_format", "rate"),
    [
        ("rate", '0 "per 15 min"', 40),
        ("rate", '0.0" guests/min"', 600),
        ("rate", r"0\/\m\i\n", 600),
        ("rate", '0 "guests"', 10),
        ("rate", '0.0,"k"', 10),
        ("rate", '_(* #,##0_);_(* \\(#,##0\\);_(* "-"_);_(@_)', 10),
        ("gap", '0 "min"', 6),
    ],
)
def test_a_unit_in_a_number_format_is_honoured(book, title, number_format, rate):
    file = formatted(book(May=[["time", title], [time(19), 10]]), B2=number_format)
    assert read(file) == ([(0, rate)], "")


@pytest.mark.parametrize("number_format", ['0 "min"', '0"k"', '0 "per shift"', '0 "daily"'])
def test_an_unclear_unit_in_a_number_format_is_refused(book, number_format):
    with pytest.raises(casino.ScenarioError, match="line 2: '10 "):
        read(formatted(book(May=EVENING), B2=number_format))


def test_pm_in_a_number_format_is_honoured(book):
    assert read(formatted(book(May=[HEADER, [time(7), 10]]), A2='h:mm "PM"')) == ([(0, 10)], "")


def merged(file, *ranges):
    workbook = openpyxl.load_workbook(file)
    for cells in ranges:
        workbook.active.merge_cells(cells)
    workbook.save(file)
    return file


def cells_of(file):
    with sheets.opened(from_python(file, "test"), {}) as (sheet, _):
        return [[cell.value for cell in row] for row in sheet.rows]


@pytest.mark.parametrize(
    ("cells", "strips"),
    [
        ("B1:C1", ["bar x bar", "bar y z"]),
        ("C4:C5", ["bar x bar", "bar y y"]),
        ("B5:C5", ["bar x bar", "bar y bar"]),
        ("B3:C4", ["bar bar bar", "bar bar z"]),
        ("B5:B7", ["bar x bar bar bar", "bar y z"]),
    ],
)
def test_a_merged_symbol_is_on_each_of_its_stops(book, cells, strips):
    rows = [["Mine"], ["Reel 1", "Reel 2"], ["bar", "bar"], ["x", "y"], ["bar", "z"]]
    file = merged(book(Base=[[None, *row] for row in rows]), cells)
    game = {"kind": "reels", "strips": file, "patterns": [{"match": ["bar", "bar"], "pays": [2]}]}
    assert load_game(game).base.strips == [strip.split() for strip in strips]


def test_pits_share_a_merged_minimum_and_cost(book):
    header = ["name", "game", "count", "min bet", "cost per hour"]
    rows = [header, ["wheels", "european_roulette", 2, 25, 45], ["cards", "baccarat", 3]]
    file = merged(book(Pits=rows), "D2:D3", "E2:E3")
    pits = with_tables_inline(from_python(file, "test")).plain()
    assert (pits["cards"]["min_bet"], pits["cards"]["cost_per_hour"]) == ("25", "45")


def test_a_column_that_only_widens_another_is_dropped(book):
    file = merged(book(May=[["time", None, "rate"], ["19:00", None, 5]]), "A1:B1", "A2:B2")
    assert cells_of(file) == [["time", "rate"], ["19:00", "5"]]


def edited(file, part, old, new):
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part], count = re.subn(old.encode(), new.encode(), parts[part])
    assert count
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file


def test_a_vast_merged_range_is_refused(book):
    merge = '</sheetData><mergeCells><mergeCell ref="B3:XFD1048576"/></mergeCells>'
    with pytest.raises(casino.ScenarioError, match="line 3: too many rows"):
        read(edited(book(May=EVENING), SHEET, "</sheetData>", merge))


def test_a_formula_counts_only_once_it_has_been_calculated(book):
    def saved_as(result):
        file = book(May=[*EVENING[:2], [time(20), "=B2*2"]])
        return edited(file, SHEET, "</f><v ?/?>(</v>)?", f"</f><v>{result}</v>")

    with pytest.raises(casino.ScenarioError, match="line 3: the cell B3 has a formula but no"):
        read(saved_as(0))
    assert read(saved_as(20))[0] == [(0, 10), (1, 20)]
    calculated = edited(saved_as(0), "xl/workbook.xml", ' fullCalcOnLoad="1"', "")
    assert read(calculated)[0] == [(0, 10), (1, 0)]


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
@pytest.mark.parametrize(
    ("number_format", "hours"), [("h:mm", [23, 0, 1]), ("[h]:mm", [23, 24, 25])]
)
def test_times_past_midnight_are_not_dates(book, epoch, number_format, hours):
    workbook = openpyxl.load_workbook(file := book(May=[[hour / 24, 1] for hour in (23, 24, 25)]))
    workbook.epoch = epoch
    for cell in workbook.active["A"]:
        cell.number_format = number_format
    workbook.save(file)
    assert [row[0] for row in cells_of(file)] == [f"{hour:02d}:00:00" for hour in hours]


def test_a_large_picture_does_not_count_against_a_small_sheet(book):
    with zipfile.ZipFile(file := book(May=EVENING), "a") as archive:
        archive.writestr("xl/media/image1.png", bytes(50_000_000))
    assert read(file) == ([(0, 10), (1, 1.125)], "")


@pytest.mark.long
def test_a_year_of_quarter_hours_is_within_the_limits(write):
    times = [datetime(2024, 1, 1) + timedelta(minutes=15 * n) for n in range(366 * 96)]
    cells = cells_of(write("year.csv", "".join(f"{at},12\n" for at in times)))
    assert len(cells) == 35_136 and cells[-1] == ["2024-12-31 23:45:00", "12"]


@pytest.mark.long
def test_five_thousand_machines_are_within_the_limits(write):
    machine = "  machine_{}:\n    game: orchard\n    min_bet: 1\n    max_bet: 5  # {}\n"
    text = "tables:\n" + "".join(machine.format(n, "by the door " * 5) for n in range(5000))
    assert len(read_yaml(write("floor.yaml", text), []).entries["tables"].entries) == 5000


@pytest.mark.parametrize(("limit", "noun"), [("SHEET_ROWS", "rows"), ("SHEET_CELLS", "cells")])
def test_a_sheet_past_a_limit(book, write, monkeypatch, limit, noun):
    monkeypatch.setattr(limits, limit, 2)
    for file in (book(May=EVENING), write("door.csv", "time,rate\n19:00,1\n20:00,2")):
        with pytest.raises(casino.ScenarioError, match=f"too many {noun}: the limit is 2") as error:
            read(file)
        assert str(error.value).count(file.name) == 1


def test_what_is_no_workbook_or_is_too_large(book, write, monkeypatch):
    with pytest.raises(casino.ScenarioError, match="text.xlsx: this is no .xlsx workbook"):
        read(write("text.xlsx", "time,rate\n19:00,1"))
    with pytest.raises(casino.ScenarioError, match="save it as .xlsx or .csv"):
        read(write("old.xls", b"\xd0\xcf"))
    monkeypatch.setattr(limits, "PART_BYTES", 20_000)
    with pytest.raises(casino.ScenarioError, match="'May' is too large: the limit is .* unpacked"):
        read(book(May=EVENING * 200))
    with zipfile.ZipFile(file := book(May=EVENING), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(20_001))
    with pytest.raises(casino.ScenarioError, match="too large: the limit is .* unpacked"):
        read(file)
