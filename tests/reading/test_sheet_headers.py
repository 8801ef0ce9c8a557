"""The one way in which every reader of sheets finds its header."""

import pytest

from casino.reading import sheets
from casino.reading.tree import from_python


@pytest.fixture
def table(write):
    def table(text):
        with sheets.opened(from_python(write("sheet.csv", text), "test"), {}) as (sheet, _):
            titles, rows, above = sheets.find_table(
                sheet,
                is_header=lambda row: any(cell.value == "name" for cell in row),
                is_body=lambda row: any(cell.value.isdecimal() for cell in row),
            )
        cells = [[cell.value for cell in row] for row in (titles, *rows)]
        return cells, [line.value for line in above]

    return table


def test_titles_and_remarks_of_any_width_stand_above_the_header(table):
    cells, above = table("Pits\nBy,,,Ann\n\n,name,count\n# checked\n,wheels,2\n")
    assert cells == [["name", "count"], ["wheels", "2"]]
    assert above == ["Pits", "By Ann", "# checked"]


def test_the_header_is_the_last_one_before_the_body(table):
    cells, above = table("name,Ann\nname,count\nwheels,2\nname,count\n")
    assert cells == [["name", "count"], ["wheels", "2"], ["name", "count"]]
    assert above == ["name Ann"]


def test_without_a_header_a_faulty_first_row_stays_in_the_table(table):
    cells, above = table("Pits\nwheels,two\ncards,3\nname,count\n")
    assert cells == [["", ""], ["wheels", "two"], ["cards", "3"], ["name", "count"]]
    assert above == ["Pits"]
