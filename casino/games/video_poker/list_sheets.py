"""Reads a list of holds from a sheet, or from a list in a scenario."""

import re
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

from casino.core.errors import quote
from casino.reading import sheets
from casino.reading.tree import Node, gather
from casino.wording.keywords import mention

HEADERS = ["hold", "share of deals"]


def lines_in(play: Node) -> list[Node]:
    """Return the lines of the list, or of the sheet that `play` names."""
    if not sheets.names_a_sheet(play):
        if not isinstance(play.value, list):
            raise play.error(
                "video poker is played by a list of holds, such as [high pair, 4 to a flush], or "
                f"by a file of them as {mention('chart')} writes it; write best for the best holds"
            )
        return play.items
    with sheets.opened(play, {}) as (sheet, _):
        # A first line that has no share looks like a title, but it is a hold like any other.
        lines: list[Node] = [each for each in sheet.remarks if not each.value.startswith("#")]
    for hold, *others in sheet.rows:
        if hold.words == HEADERS[0]:
            continue
        for cell in others:
            if not re.fullmatch(r"[\d.,% eE-]*", cell.value):
                raise cell.error(
                    f"{quote(cell.value)} would be passed over; give each hold a line of its own, "
                    "in the first column, and start a remark with '# '"
                )
        lines.append(hold)
    if not lines:
        raise sheet.rows[0][0].error("the list has no holds; write one on each line")
    return lines


def with_list_inline(play: Node, known: Iterable[str]) -> Node:
    """Turn a sheet into a list, which a run can store."""
    if not sheets.names_a_sheet(play):
        return play
    return replace(play, value=[Node(line, play.where) for line in read_list(play, known)])


def _spelling(text: str) -> str:
    """Return the form in which names are compared: `Suited 10/J` is `suited JT`."""
    text = re.sub(r"^one\b", "1", sheets.words(text))
    return re.sub(
        r"(?<=suited )(10|[2-9tjqka/-])+(?!\w)",
        lambda ranks: "".join(sorted(re.sub("[/-]", "", ranks[0]).replace("10", "t"))),
        text,
    )


def read_list(play: Node, known: Iterable[str]) -> dict[str, Node]:
    """Return the holds in order, each by its name among those `known`, with its place."""
    names, found = {_spelling(name): name for name in known}, dict[str, Node]()

    def add(line: Node) -> None:
        if not (name := names.get(_spelling(line.text))):
            near = get_close_matches(_spelling(line.text)[:100], names, n=1)
            advice = f"did you mean {quote(names[near[0]])}?" if near else "write such as low pair"
            raise line.error(f"{quote(line.text)} is no hold in this game; {advice}")
        if name in found:
            raise line.error(f"{quote(name)} is higher in the list too; remove one of them")
        found[name] = line

    gather(add, lines_in(play))
    return found
