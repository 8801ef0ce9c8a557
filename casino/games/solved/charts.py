"""A solved game's strategy as a list of situations, and the reading of a group's `play`."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.games.counting.graph import RuleGraph
from casino.games.solved.strategy import BEST, ChosenPlay, Solver
from casino.reading import sheets
from casino.reading.columns import ColumnType, find_table, has_titles
from casino.reading.tree import Node, gather

HEADERS = ["situation", "play", "options"]
BEST_NAMES = ("best", "basic")


class ChartLine(NamedTuple):
    situation: str
    options: tuple[str, ...]
    choices: list[int]  # the nodes that it covers


def chart_lines(graph: RuleGraph, solver: Solver) -> list[ChartLine]:
    """Return the lines. Choices of one name share a line if they have the same best option."""
    best, alike = solver.options(BEST, solver.budgets[-1]), defaultdict[str, list[int]](list)
    for at in solver.choices:
        alike[fold(graph.nodes[at].about.name)].append(at)
    lines = []
    for choices in alike.values():
        nodes = [graph.nodes[at] for at in choices]
        if len({(graph.nodes[at].items, best[at][0]) for at in choices}) == 1:
            lines.append(ChartLine(nodes[0].about.name, tuple(nodes[0].items), choices))
        else:
            lines += (
                ChartLine(f"{node.about.name} (as {node.about.history})", tuple(node.items), [at])
                for at, node in zip(choices, nodes, strict=True)
            )
    return lines


def _unescaped(text: str) -> str:
    """Take off the apostrophe that keeps a spreadsheet from reading `-1` as a formula."""
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


COLUMNS = {title: ColumnType(title, _unescaped) for title in HEADERS}


def with_chart_inline(node: Node) -> Node:
    """Turn a sheet into a mapping of each situation to its play, which a run can store."""
    if not sheets.names_a_sheet(node):
        return node
    with sheets.opened(node, {}) as (sheet, _):
        table = find_table(sheet, has_titles(COLUMNS["situation"], COLUMNS["play"]))
    if not table.rows or not any(title.value for title in table.titles):
        raise sheet.rows[0][0].error("a chart has the titles situation and play, and rows below")
    entries: dict[str, Node] = {}
    for record in table.records(COLUMNS):
        situation, play = record["situation"], record["play"]
        if (key := fold(situation.text)) in entries:
            raise situation.error(f"{quote(situation.text)} has two rows; give it one")
        entries[key] = replace(play, key=situation.text)
    return Node(entries, node.where, node.key)


def read_play(node: Node, lines: list[ChartLine], owner: str, mistakes: Fraction) -> ChosenPlay:
    """Read `play` as a chart, named after its `owner`, or as options to take where offered."""
    if (node := with_chart_inline(node)).is_mapping:
        return ChosenPlay(f"chart of {owner}", _read_chart(node, lines), mistakes)
    options = {option: option for line in lines for option in line.options}
    if node.is_text and fold(node.text) in set(BEST_NAMES) - set(map(fold, options)):
        return BEST._replace(mistakes=mistakes)
    if not options:
        raise node.error("the player has no choice to make in this game")
    liked = gather(lambda item: _spelt(item).one_of(options, "option"), node.items)
    return preferring(liked, lines)._replace(mistakes=mistakes)


def preferring(liked: list[str], lines: list[ChartLine]) -> ChosenPlay:
    """Return the play of taking the first of these options that is on offer."""
    wanted: dict[int, int] = {}
    for line in lines:
        if offered := [option for option in liked if option in line.options]:
            wanted |= dict.fromkeys(line.choices, line.options.index(offered[0]))
    return ChosenPlay(f"always {', else '.join(liked)}", wanted)


def _read_chart(node: Node, lines: list[ChartLine]) -> dict[int, int]:
    named, wanted = {fold(line.situation): line for line in lines}, dict[int, int]()

    def read(entry: Node) -> None:
        if not (line := named.get(" ".join(fold(entry.key).split()))):
            hint = suggest(entry.key, (each.situation for each in lines))
            raise ScenarioError(
                f"the game has no situation {quote(entry.key)}; {hint}", entry.where
            )
        numbers = {option: number for number, option in enumerate(line.options)}
        wanted.update(dict.fromkeys(line.choices, _spelt(entry).one_of(numbers, "option")))

    gather(read, node.entries.values())
    return wanted


def _spelt(option: Node) -> Node:
    """Return an option as the game spells it, in one word."""
    return replace(option, value="_".join(option.text.split()))
