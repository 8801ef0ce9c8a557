"""Reads the sheets that `tables` can name: an inventory, and schedules of counts and limits."""

import re
from dataclasses import replace

from casino.core.errors import quote
from casino.core.names import fold
from casino.reading import sheets
from casino.reading.columns import ColumnType, SheetColumn, find_table, has_titles
from casino.reading.section import Section
from casino.reading.sheets import Sheet, SheetCell, words
from casino.reading.tree import Node, gather
from casino.reading.values import WEEK_MS
from casino.reading.yaml_files import parse_value
from casino.scenario import keys
from casino.scenario.schedule_sheets import SHEET_KEYS, Timetable, converted, span_ms
from casino.scenario.schedules import Opening
from casino.scenario.sheet_remarks import refuse_scale

# The titles by which a key's column is known, in a sheet that has several.
TITLES = {
    "count": r"count|(number of |open )?tables( open)?",
    "min_bet": r"(table )?min(imum)?( bet)?",
    "max_bet": r"(table )?max(imum)?( bet)?",
}
AMOUNTS = ("min_bet", "max_bet", "max_total", "cost_per_hour")
IN_DOLLARS = r"( ?[(\[]?(\$|\busd\b)[)\]]?)?"  # what may follow a title, as in "Minimum ($)"
MARKS = {"", "-", "$", "```"}  # a row of these alone gives units, or ends a quoted block


def with_schedules_inline(table: Node, opening: Opening) -> Node:
    """Return an entry under `tables` with each sheet that it names written out."""
    for key in TITLES:
        if (node := table.entries.get(key)) and sheets.names_a_sheet(node):
            with sheets.opened(node, SHEET_KEYS) as (sheet, form):
                schedule = _schedule(sheet, form, key, table.key, opening)
            table = table.with_entry(node.key, replace(node, value=schedule))
    return table


def _schedule(sheet: Sheet, form: Section, key: str, pit: str, opening: Opening) -> dict[str, Node]:
    table = Timetable(sheet, form, opening)
    wanted = ColumnType(f"({TITLES[key]}){IN_DOLLARS}", sheet.number)
    columns = _value_columns(table, form, key, wanted, pit)
    # "Fri 18:00" and "Sat 04:00" are a weekly shift, though two dates may be one night's.
    cells = table.cells(columns, joins_weekdays=False)
    if span_ms(cells) >= WEEK_MS:
        raise cells[-1].node.error(
            "a schedule comes round each week, so a sheet holds at most 7 days"
        )
    return table.by_time(converted(cells, wanted.parse), "0" if key == "count" else None)


def _value_columns(
    table: Timetable, form: Section, key: str, wanted: ColumnType, pit: str
) -> list[SheetColumn]:
    """Return the columns of a pit's key, in a sheet that may serve several keys and pits."""
    # In a CSV file, an apostrophe keeps a name such as `+18 room` from being a formula.
    own = [each for each in table.others if fold(each.title.value) in (fold(pit), f"'{fold(pit)}")]
    own = own or [column for column in table.others if column.title.words == words(pit)]
    keyed = [column for column in table.others if wanted.fits(column.title)]
    plain = [column for column in table.numbers if column.is_titled("(value)?")]
    is_own = key == "count" and len(own) == 1 and "column" not in form
    columns = own if is_own else table.choose(key, keyed, plain)
    # Beside a pit's own column, the other numbers are other pits', whatever they are called.
    table.refuse_unread(table.numbers if columns == own else columns, harmless=table.numbers)
    return columns


def with_tables_inline(node: Node) -> Node:
    """Return the entries of `tables`, written out if `node` names a sheet with a row for each."""
    if not sheets.names_a_sheet(node):
        return node
    with sheets.opened(node, {}) as (sheet, form):
        folder = form["file"].path.parent
    parsers = dict.fromkeys(AMOUNTS, sheet.number) | {"pace": _pace}
    wanted = {
        key: ColumnType(key.replace("_", "[ -]") + IN_DOLLARS, parsers.get(key, str))
        for key in ("name", *keys.TABLE)
    }
    is_header = has_titles(wanted["name"], wanted["game"])
    table = find_table(sheet, is_header).without_totals()
    if not is_header(table.titles):
        raise table.titles[0].error("the sheet needs a column 'name' and a column 'game'")
    gather(refuse_scale, table.remarks)
    table = replace(table, rows=[row for row in table.rows if {c.value for c in row} - MARKS])
    if not table.rows:
        raise table.titles[0].error("the file has a header, but no rows of tables")
    entries: dict[str, Node] = {}

    def add(cells: dict[str, SheetCell]) -> None:
        name = cells.pop("name")
        if fold(name.text) in entries:
            raise name.error(f"duplicate name: {quote(name.text)} is on an earlier row too")
        stated = {
            key: _value(replace(cell, folder=folder), key, name.text)
            for key, cell in cells.items()
            if cell.value
        }
        entries[fold(name.text)] = Node(stated, name.where, name.text)

    gather(add, table.records(wanted))
    return replace(node, value=entries)


def _pace(text: str) -> str:
    """Return a pace, which may be a spreadsheet's time, as a duration."""
    if not (parts := re.fullmatch(r"(\d+):(\d\d):(\d\d)", text)):
        return text
    hours, minutes, seconds = map(int, parts.groups())
    # A spreadsheet takes 0:45 for 45 minutes.
    if hours or (minutes >= 5 and not seconds):
        raise ValueError(f"the pace {quote(text)} is ambiguous; write it as 45s or 5min")
    return f"{60 * minutes + seconds}s"


def _value(cell: Node, key: str, name: str) -> Node:
    """Return a cell as the value of a pit's key. It may hold a mapping, such as a schedule."""
    cell = replace(cell, key=key, where=cell.where._replace(path=f"{name}.{key}"))
    if cell.text.startswith("{"):
        return _placed(parse_value(cell.text, str(cell.where)), cell, key)
    return cell


def _placed(node: Node, cell: Node, key: str) -> Node:
    if not node.is_mapping:
        return replace(cell, value=node.value, key=key)
    entries = {name: _placed(entry, cell, entry.key) for name, entry in node.entries.items()}
    return replace(cell, value=entries, key=key)
