"""Reads a chart from a sheet or a mapping. It lists hands and their plays, in order."""

from dataclasses import replace
from functools import partial

from casino.core.errors import quote, suggest
from casino.core.names import fold, fold_keyword
from casino.games.poker.conditions import BEST, ChartRule, clauses_of, read_clause
from casino.games.poker.variants import FOLD, Street, Variant
from casino.reading import sheets
from casino.reading.columns import ColumnType, find_table, has_titles
from casino.reading.tree import Node, gather

MOST_RULES = 1000
COLUMNS = {
    "street": ColumnType("street|decision", str),
    "hand": ColumnType("hands?|cards", str),
    "play": ColumnType("play|action", str),
}


def with_chart_inline(node: Node) -> Node:
    """Turn a sheet into a mapping of each street's hands to their plays, which a run can store."""
    if not sheets.names_a_sheet(node):
        return node
    with sheets.opened(node, {}) as (sheet, _):
        table = find_table(sheet, is_header := has_titles(COLUMNS["hand"], COLUMNS["play"]))
    if not is_header(table.titles) or not table.rows:
        raise sheet.rows[0][0].error(
            "a chart of poker starts with the titles street,hand,play, and has a row for each rule"
        )
    chart: dict[str, Node] = {}
    for row in table.records(COLUMNS):
        rules, hand, play = chart, row["hand"], row["play"]
        if street := row.get("street"):
            new = Node({}, street.where, street.text)
            rules = chart.setdefault(fold(street.text), new).entries
        if fold(hand.text) in rules:
            raise hand.error(f"{quote(hand.text)} repeats an earlier row; remove one of them")
        rules[fold(hand.text)] = Node(play.text, play.where, hand.text)
    return replace(node, value=chart, given=())


def read_chart(node: Node, variant: Variant) -> dict[ChartRule, Node]:
    """Return the rules that a mapping from `with_chart_inline` states, with their places."""
    names = [street.name for street in variant.streets]
    if len(names) == 1 and not any(entry.is_mapping for entry in node.entries.values()):
        by_street = {0: node}
    elif all(entry.is_mapping for entry in node.entries.values()):
        by_street = node.read_mapping(partial(_street, names), lambda entry: entry)
    else:
        raise node.error(
            f"each rule needs its street ({', '.join(names)}): give a sheet the column 'street', "
            f"or write {{{names[-1]}: {{pair or better: ..., anything: ...}}}}"
        )
    rows = [(at, row) for at, rules in by_street.items() for row in rules.entries.values()]
    if not 0 < len(rows) <= MOST_RULES:
        raise node.error(f"a chart has from 1 to {MOST_RULES:,} rules, such as 'anything: fold'")

    def read(at: int, row: Node) -> tuple[ChartRule, Node]:
        row.read_key(lambda text: [read_clause(each, variant, at) for each in clauses_of(text)])
        return ChartRule(at, row.key.strip(), row.read(partial(_option, variant.streets[at]))), row

    return dict(gather(lambda each: read(*each), rows))


def _street(names: list[str], text: str) -> int:
    for at, name in enumerate(names):
        if fold_keyword(name) == fold_keyword(text):
            return at
    raise ValueError(f"unknown street {quote(text)}; {suggest(text, names)}")


def _option(street: Street, text: str) -> int:
    """Read an option by its name or its size. The only raise of a street has other names too."""
    words = {name: option for option, name in enumerate([*street.options, BEST])}
    raises = [option for option, antes in enumerate(street.amounts) if antes not in (0, FOLD)]
    words |= {f"{street.amounts[option]}x": option for option in raises}
    if len(raises) == 1:
        words |= dict.fromkeys(("raise", "bet", "play", "call"), raises[0])
    if fold(text) not in words:
        plays = ", ".join(street.options)
        raise ValueError(f"{quote(text)} is no play here; write {plays} or {BEST}")
    return words[fold(text)]
