"""Reads the sheets that `tables` can name: an inventory, and schedules of counts and limits."""

from __future__ import annotations

import re
from dataclasses import replace

from casino.core.errors import quote, suggest
from casino.core.names import fold
from casino.reading import sheets
from casino.reading.notes import warn
from casino.reading.section import Key, Section
from casino.reading.sheets import Row, Sheet, words
from casino.reading.tree import Node, gather
from casino.reading.yaml_files import parse_value
from casino.scenario import keys
from casino.scenario.schedule_sheets import NUMBER, Timetable
from casino.scenario.schedules import Opening

SHEET_KEYS = {"column": Key("The title of the column of values (the one whose title says so)")}
# The titles by which a key's column is known, in a sheet that has several.
TITLES = {
    "count": r"count|(number of |open )?tables( open)?",
    "min_bet": r"(table )?min(imum)?( bet)?",
    "max_bet": r"(table )?max(imum)?( bet)?",
}
AMOUNTS = ("min_bet", "max_bet", "max_total", "cost_per_hour")


def with_schedules_inline(table: Node, opening: Opening) -> Node:
    """An entry under `tables`, with each sheet that it names written out."""
    for key in TITLES:
        if (node := table.entries.get(key)) and sheets.names_a_sheet(node):
            with sheets.opened(node, SHEET_KEYS) as (sheet, form):
                schedule = _schedule(sheet, form, key, table.key, opening)
            table = table.with_entry(node.key, replace(node, value=schedule))
    return table


def _schedule(sheet: Sheet, form: Section, key: str, pit: str, opening: Opening) -> dict[str, Node]:
    table = Timetable(sheet, form)
    columns = table.day_columns or [
        table.named_column() if "column" in form else _column(table, key, pit)
    ]
    labels = {period.day for period in table.times.periods}
    # "Fri 18:00" and "Sat 04:00" are a weekly shift, but two dates may be one night's.
    is_one_day = table.times.is_one_day and (len(labels) == 1 or any(map(_has_digit, labels)))
    cells = table.cells(columns, opening, is_one_day)
    # Other columns of numbers are usual, as one sheet can serve several keys and pits.
    numeric = {at for at in table.others if NUMBER.match(str(table.rows[0][at].value).lstrip("$ "))}
    read = table.times.columns | set(columns) | (set() if table.day_columns else numeric)
    sheets.warn_of_unread(table.titles, table.rows, read, "all of its rows count alike")
    cells = gather(lambda cell: cell._replace(node=_number(cell.node, sheet)), cells)
    return table.by_time(cells, "0" if key == "count" else None)


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _column(table: Timetable, key: str, pit: str) -> int:
    titles = {at: words(table.titles[at]) for at in table.others}
    titles = {at: title for at, title in titles.items() if not sheets.NOTES_TITLE.fullmatch(title)}
    own = [at for at, title in titles.items() if title == words(Node(pit, table.titles[0].where))]
    keyed = [at for at, title in titles.items() if re.fullmatch(TITLES[key], _bare(title))]
    for candidates in (own, keyed) if key == "count" else (keyed,):
        if len(candidates) == 1:
            return candidates[0]
    others = [
        at for at in own or titles if not re.fullmatch("|".join(TITLES.values()), _bare(titles[at]))
    ]
    if len(others) == len(own or titles) == 1:
        if (title := titles[others[0]]) not in ("", "value"):
            cause = f"the column {quote(title)} was read as the {key} of {pit}"
            warn(table.titles[others[0]].where, f"{cause}; title it '{key}' if so")
        return others[0]
    raise table.titles[0].error(
        f"expected one column for {key} beside the times. Title it '{key}', or name it, as in "
        "{file: ..., column: ...}. Columns for days have titles such as Mon-Fri and Sat"
    )


def _bare(title: str) -> str:
    """Without a unit of money, as in `Minimum ($)`."""
    return re.sub(r" ?[(\[]?(\$|\busd\b)[)\]]?", "", title)


def _number(cell: Node, sheet: Sheet) -> Node:
    sign, digits = cell.text[: cell.text.startswith("$")], cell.text.lstrip("$ ")
    return replace(
        cell, value=sign + sheets.with_decimal_point(replace(cell, value=digits), sheet.delimiter)
    )


def with_tables_inline(node: Node) -> Node:
    """The entries of `tables`, where `node` names a sheet with a row for each."""
    if not sheets.names_a_sheet(node):
        return node
    with sheets.opened(node, {}) as (sheet, form):
        titles, *rows = sheet.rows
        columns, entries = _columns(titles, rows), dict[str, Node]()
        if not rows:
            raise titles[0].error("the file has a header, but no rows of tables")

        def add(row: Row) -> None:
            name = row[columns["name"]]
            if not name.value:
                raise name.error("this row has no name")
            if fold(name.text) in entries:
                raise name.error(f"duplicate name: {quote(name.text)} is on an earlier row too")
            stated = {
                key: _value(
                    replace(row[at], folder=form["file"].path.parent), key, name.text, sheet
                )
                for key, at in columns.items()
                if key != "name" and row[at].value
            }
            entries[fold(name.text)] = replace(name, value=stated, key=name.text)

        gather(add, rows)
        return replace(node, value=entries)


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
    if "name" not in columns:
        raise titles[0].error("the sheet needs a column 'name', with a name for each kind of table")
    return columns


def _value(cell: Node, key: str, name: str, sheet: Sheet) -> Node:
    """A cell may hold a mapping too, such as a schedule."""
    cell = replace(cell, key=key, where=cell.where._replace(path=f"{name}.{key}"))
    if cell.text.startswith("{"):
        return _placed(parse_value(cell.text, str(cell.where)), cell, key)
    return _number(cell, sheet) if key in AMOUNTS else cell


def _placed(node: Node, cell: Node, key: str) -> Node:
    if not node.is_mapping:
        return replace(cell, value=node.value, key=key)
    entries = {name: _placed(entry, cell, entry.key) for name, entry in node.entries.items()}
    return replace(cell, value=entries, key=key)
