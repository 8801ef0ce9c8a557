"""Reads the option `most`: how many tables each staffed pit may open."""

from collections.abc import Mapping, Sequence

from casino.core.errors import ScenarioError, Where, quote
from casino.options import as_list
from casino.reading import limits, values
from casino.reading.tree import Node, option
from casino.scenario.model import Case
from casino.scenario.pit_model import Pit
from casino.scenario.schedules import Schedule
from casino.wording.keywords import mention, option_name


def read_most(given: object, case: Case, staffed: Sequence[Pit]) -> dict[str, int]:
    """Return each pit's own number, or else the one for all pits, or else its highest `count`."""
    if isinstance(given, Mapping):
        given = [f"{name}={tables}" for name, tables in given.items()]
    where, names = Where(option_name("most")), [pit.name for pit in staffed]
    stated: dict[str | None, int] = {}
    for each in as_list(given):
        text, equals, tables = str(each).rpartition("=")
        name = None
        if equals:
            name = Node(text.strip(), where).one_of({p.name: p.name for p in case.pits}, "table")
            if name not in names:
                cause = f"{quote(name)} is not staffed; add {mention('table', name)}"
                raise ScenarioError(cause, where)
        if name in stated:
            whose = quote(name) if name else "all pits"
            raise ScenarioError(f"two numbers are given for {whose}; keep one", where)
        stated[name] = option("most", tables, values.whole(0, limits.TABLES))
    most = {pit.name: stated.get(pit.name, stated.get(None, pit.most_tables)) for pit in staffed}

    widest = case.with_counts({name: Schedule.steady(tables) for name, tables in most.items()})
    if (total := sum(pit.all_tables for pit in widest.pits)) > limits.TABLES:
        raise ScenarioError(f"too many tables in all: the limit is {limits.TABLES:,}", where)
    if len(widest.tables) < total:
        raise ScenarioError("a further table would have another pit's name; rename that", where)
    return most
