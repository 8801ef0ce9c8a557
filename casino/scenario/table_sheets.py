"""Reads the sheets that `tables` can name: an inventory, and schedules of counts and limits."""

import re
from dataclasses import replace

from casino.core.errors import quote, suggest
from casino.core.names import fold
from casino.reading import sheets
from casino.reading.section import Section
from casino.reading.sheets import Row, Sheet, words
from casino.reading.tree import Node, gather
from casino.reading.values import WEEK_MS
from casino.reading.yaml_files import parse_value
from casino.scenario import keys
from casino.scenario.schedule_sheets import SHEET_KEYS, TOTAL, Timetable, span_ms
from casino.scenario.schedules import Opening
from casino.scenario.sheet_remarks import refuse_scale

# The titles by which a key's column is known, in a sheet that has several.
TITLES = {
    "count": r"count|(number of |open )?tables( open)?",
    "min_bet": r"(table )?min(imum)?( bet)?",
    "max_bet": r"(table )?max(imum)?( bet)?",
}
AMOUNTS = ("min_bet", "max_bet", "max_total", "cost_per_hour")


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
    columns = _value_columns(table, form, key, pit)
    # "Fri 18:00" and "Sat 04:00" are a weekly shift, though two dates may be one night's.
    cells = table.cells(columns, joins_weekdays=False)
    if span_ms(cells) >= WEEK_MS:
        raise cells[-1].node.error(
            "a schedule comes round each week, so a sheet holds at most 7 days"
        )
    cells = gather(lambda cell: cell._replace(node=_number(cell.node, sheet)), cells)
    return table.by_time(cells, "0" if key == "count" else None)


def _value_columns(table: Timetable, form: Section, key: str, pit: str) -> list[int]:
    """Return the columns of a pit's key, in a sheet that may serve several keys and pits."""
    titles, others = table.titles, table.others
    # In a CSV file, an apostrophe keeps a name such as `+18 room` from being a formula.
    own = [at for at in others if fold(str(titles[at].value)) in (fold(pit), f"'{fold(pit)}")]
    own = own or [at for at in others if words(titles[at]) == words(replace(titles[at], value=pit))]
    keyed = [at for at in others if re.fullmatch(TITLES[key], _bare(words(titles[at])))]
    plain = [at for at in table.numbers if words(titles[at]) in ("", "value")]
    is_own = key == "count" and len(own) == 1 and "column" not in form
    columns = own if is_own else table.choose(key, keyed, plain)
    # Beside a pit's own column, the other numbers are other pits', whatever they are called.
    table.refuse_unread(table.numbers if columns == own else columns, harmless=table.numbers)
    return columns


def _bare(title: str) -> str:
    """Return a title without its unit of money, as in `Minimum ($)`."""
    return re.sub(r" ?[(\[]?(\$|\busd\b)[)\]]?", "", title)


def _number(cell: Node, sheet: Sheet) -> Node:
    sign = "$" if cell.text.startswith("$") else ""
    digits = replace(cell, value=cell.text.lstrip("$ "))
    return replace(cell, value=sign + sheets.with_decimal_point(digits, sheet.delimiter))


def with_tables_inline(node: Node) -> Node:
    """Return the entries of `tables`, written out if `node` names a sheet with a row for each."""
    if not sheets.names_a_sheet(node):
        return node
    with sheets.opened(node, {}) as (sheet, form):
        header = next((row for row in sheet.rows if _is_header(row)), None)
        if header is None:
            raise sheet.rows[0][0].error("the sheet needs a column 'name' and a column 'game'")
        # A pit's row looks like any remark, so the table starts at the first header.
        titles, rows, remarks = sheets.find_table(sheet, lambda row: row is header, lambda _: False)
        rows = list(filter(_is_pit, rows))
        for remark in remarks:
            refuse_scale(remark)
        columns, entries = _columns(titles, rows), dict[str, Node]()
        if not rows:
            raise titles[0].error("the file has a header, but no rows of tables")
        folder = form["file"].path.parent

        def add(row: Row) -> None:
            name = row[columns["name"]]
            if not name.value:
                raise name.error("this row has no name")
            if fold(name.text) in entries:
                raise name.error(f"duplicate name: {quote(name.text)} is on an earlier row too")
            stated = {
                key: _value(replace(row[at], folder=folder), key, name.text, sheet)
                for key, at in columns.items()
                if key != "name" and row[at].value
            }
            entries[fold(name.text)] = replace(name, value=stated, key=name.text)

        gather(add, rows)
        return replace(node, value=entries)


def _is_header(row: Row) -> bool:
    return {"name", "game"} <= {fold(str(cell.value)) for cell in row}


def _is_pit(row: Row) -> bool:
    """Return False for a second header, a total, or a row of bare marks such as `$`."""
    is_marks = all(cell.value in ("", "-", "$", "```") for cell in row)
    return not (is_marks or _is_header(row) or TOTAL.fullmatch(words(row[0])))


def _columns(titles: Row, rows: list[Row]) -> dict[str, int]:
    columns: dict[str, int] = {}

    def add(at: int) -> None:
        title, key = titles[at], re.sub("[ -]", "_", _bare(words(titles[at])))
        if not key:
            raise next(row[at] for row in rows if row[at].value).error(
                f"column {at + 1} has a value but no title. In a file divided by commas, write "
                "numbers with no comma"
            )
        if key in columns:
            raise title.error(f"two columns are titled {quote(title.text)}")
        if key == "name" or key in keys.TABLE:
            columns[key] = at
        elif not sheets.NOTES_TITLE.fullmatch(key):
            hint = suggest(key, ["name", *keys.TABLE, "notes"])
            raise title.error(f"unknown column {quote(title.text)}; {hint}")

    gather(add, range(len(titles)))
    return columns


def _value(cell: Node, key: str, name: str, sheet: Sheet) -> Node:
    """Return a cell as the value of a pit's key. It may hold a mapping, such as a schedule."""
    cell = replace(cell, key=key, where=cell.where._replace(path=f"{name}.{key}"))
    if cell.text.startswith("{"):
        return _placed(parse_value(cell.text, str(cell.where)), cell, key)
    if key == "pace" and (parts := re.fullmatch(r"(\d+):(\d\d):(\d\d)", cell.text)):
        hours, minutes, seconds = map(int, parts.groups())
        # A spreadsheet takes 0:45 for 45 minutes.
        if hours or (minutes >= 5 and not seconds):
            raise cell.error(f"the pace {quote(cell.text)} is ambiguous; write it as 45s or 5min")
        return replace(cell, value=f"{60 * minutes + seconds}s")
    return _number(cell, sheet) if key in AMOUNTS else cell


def _placed(node: Node, cell: Node, key: str) -> Node:
    if not node.is_mapping:
        return replace(cell, value=node.value, key=key)
    entries = {name: _placed(entry, cell, entry.key) for name, entry in node.entries.items()}
    return replace(cell, value=entries, key=key)
