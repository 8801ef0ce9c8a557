"""The one way in which every reader of sheets finds its header and reads its columns."""

import pytest

from casino import ScenarioError
from casino.reading import columns, sheets
from casino.reading.columns import ColumnType
from casino.reading.tree import from_python


@pytest.fixture
def table(write):
    def table(text):
        with sheets.opened(from_python(write("sheet.csv", text), "test"), {}) as (sheet, _):
            found = columns.find_table(
                sheet,
                is_header=lambda row: any(cell.value == "name" for cell in row),
                is_body=lambda row: any(cell.value.isdecimal() for cell in row),
            )
        cells = [[cell.value for cell in row] for row in (found.titles, *found.rows)]
        return cells, [line.value for line in found.remarks]

    return table


def test_titles_and_remarks_of_any_width_stand_above_the_header(table):
    cells, above = table("Pits\nBy,,,Ann\n\n,name,count\n# checked\n,wheels,2\n")
    assert cells == [["name", "count"], ["wheels", "2"]]
    assert above == ["Pits", "# checked", "By Ann"]


def test_the_header_is_the_last_one_before_the_body(table):
    cells, above = table("name,Ann\nname,count\nwheels,2\nname,count\n")
    assert cells == [["name", "count"], ["wheels", "2"], ["name", "count"]]
    assert above == ["name Ann"]


def test_without_a_header_a_faulty_first_row_stays_in_the_table(table):
    cells, above = table("Pits\nwheels,two\ncards,3\nname,count\n")
    assert cells == [["", ""], ["wheels", "two"], ["cards", "3"], ["name", "count"]]
    assert above == ["Pits"]


@pytest.fixture
def records(write):
    def records(text):
        with sheets.opened(from_python(write("sheet.csv", text), "test"), {}) as (sheet, _):
            wanted = {
                "name": ColumnType("name|pit", str.upper),
                "cost": ColumnType("costs?", sheet.number),
            }
        table = columns.find_table(sheet, columns.has_titles(*wanted.values()))
        return table.without_totals().records(wanted)

    return records


def test_wanted_columns_give_their_values_and_places(records):
    found = records(
        "Pit;May\n\nNotes;Costs;;Pit\nok;$2,50;;a\nnotes;costs;;pit\n;;;b\nTotal;2,50\n"
    )
    assert [{key: cell.value for key, cell in row.items()} for row in found] == [
        {"cost": "$2.50", "name": "A"},
        {"cost": "", "name": "B"},
    ]
    assert [(row["name"].where.line, row["name"].column) for row in found] == [(4, 3), (6, 3)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name;;cost\na;;1.500\nb;;2\nc;;1.500", r"line 2: .*C2\)\n.*line 4: '1.500' .*cell C4"),
        ("name,cost,Pit\na,1,b", "line 1: the column 'Pit' repeats an earlier one.*cell C1"),
        ("name,cost,coast\na,1,2", "line 1: the column 'coast' is unknown; did you mean 'cost'"),
        ("name,cost\na,1\nb,1,000", "line 3: this value has no title.*cell C3"),
    ],
)
def test_a_refusal_names_the_file_the_line_and_the_cell(records, text, message):
    with pytest.raises(ScenarioError, match=f"sheet.csv, {message}"):
        records(text)
