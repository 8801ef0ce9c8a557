import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

import casino
from casino.games.catalogue import load_game
from casino.reading import limits
from casino.scenario.loading import load_scenario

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


def test_of_several_sheets_the_first_table_is_read_unless_one_is_named(book):
    file = book(Notes=[["Counted by hand"]], May=EVENING, June=[HEADER, [time(19), 7]], Empty=[])
    rates, warnings = read(file)
    assert rates[0] == (0, 10) and "'May' was read, and not 'Notes', 'June';" in warnings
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
        read(book(May=[*EVENING[:2], [time(20), cell]], June=EVENING))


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


@pytest.mark.parametrize(("cells", "line"), [("C4:C5", 4), ("B5:C5", 5), ("B3:B4", 3)])
def test_merged_stops_are_refused(book, cells, line):
    rows = [["Mine"], ["Reel 1", "Reel 2"], ["bar", "bar"], ["x", "x"], ["bar", "x"]]
    workbook = openpyxl.load_workbook(file := book(Base=[[None, *row] for row in rows]))
    game = {"kind": "reels", "strips": file, "patterns": [{"match": ["bar", "bar"], "pays": [2]}]}
    workbook.active.merge_cells("B1:C1")
    workbook.save(file)
    assert [len(strip) for strip in load_game(game).base.strips] == [3, 3]
    workbook.active.merge_cells(cells)
    workbook.save(file)
    with pytest.raises(casino.ScenarioError, match=f"line {line}: the cells {cells} are merged"):
        load_game(game)


def test_what_is_no_workbook_or_is_too_large(book, write, monkeypatch):
    with pytest.raises(casino.ScenarioError, match="text.xlsx: this is no .xlsx workbook"):
        read(write("text.xlsx", "time,rate\n19:00,1"))
    with pytest.raises(casino.ScenarioError, match="save it as .xlsx or .csv"):
        read(write("old.xls", b"\xd0\xcf"))
    monkeypatch.setattr(limits, "WORKBOOK_CELLS", 5)
    with pytest.raises(casino.ScenarioError, match="line 2: too many cells"):
        read(file := book(May=EVENING))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(limits.UNPACKED_BYTES))
    with pytest.raises(casino.ScenarioError, match="too large: the limit is .* unpacked"):
        read(file)
