"""Fits an answer to one screen. The answer says what matters most, and this decides what fits."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import IntEnum
from math import ceil
from typing import NamedTuple

from casino.wording.keywords import flag_for
from casino.wording.text_table import TextTable

LINES, COLUMNS = 40, 100
Parts = list[str | TextTable]
# A list holds lines of text, which can be cut short as the rows of a table can.
Item = Sequence[str | TextTable | list[str] | None]


class Need(IntEnum):
    """How much a reader needs a topic. The screen is filled in this order."""

    ANSWER = 0  # always shown
    SUPPORT = 1
    DETAIL = 2
    FULL = 3  # only in the full text


class Topic(NamedTuple):
    """Some figures with their cautions, which are shown together or not at all.

    `first(n)` gives its parts when only n of its `size` rows or items are shown.
    """

    name: str  # for the line that says what is left out
    need: Need
    size: int
    first: Callable[[int], Parts]
    meanings: Mapping[str, str] = {}

    @classmethod
    def of(cls, name: str, need: Need, *parts: str | TextTable | None) -> Topic:
        """Return a topic that is never cut short."""
        return cls(name, need, 1, lambda _: [part for part in parts if part])

    @classmethod
    def listing(cls, name: str, need: Need, *items: Item) -> Topic:
        """Return a topic that may lose its last items, and the last rows or lines of each."""
        parts = [part for item in items for part in item if part and not isinstance(part, str)]
        rows = (len(part.rows if isinstance(part, TextTable) else part) for part in parts)

        def first(count: int) -> Parts:
            return [_cut(part, count) for item in items[:count] for part in item if part]

        return cls(name, need, max([len(items), *rows]), first)

    @classmethod
    def terms(cls, meanings: Mapping[str, str]) -> Topic:
        """Return a topic that defines the words shown. It must be the last of the details.

        `meanings` has a sentence for each word, under a regular expression that finds the word.
        """
        return cls("terms", Need.DETAIL, 1, lambda _: list(meanings.values()), meanings)

    def beside(self, parts: Parts) -> Topic:
        """Return the topic, with only those of its meanings that these parts call for."""
        if not self.meanings:
            return self
        text = "\n".join(map(str, parts))
        used = (said for word, said in self.meanings.items() if re.search(rf"(?i)\b{word}\b", text))
        return Topic.of(self.name, self.need, " ".join(used))

    def whole(self) -> Parts:
        return [part for part in self.first(self.size) if part]


def _cut(part: str | TextTable | list[str], count: int) -> str | TextTable:
    if isinstance(part, str):
        return part
    if isinstance(part, TextTable):
        return part.only(range(len(part.rows))[:count])
    more = [f"... and {len(part) - count:,} more"] if len(part) > count else []
    return "\n".join([*part[:count], *more])


def one_screen(topics: Sequence[Topic], lines: int = LINES) -> str:
    """Return what fits in so many lines, in the topics' order, and then what was left out.

    Topics of one need share the room, by showing equally many rows. Once any is cut short, those
    of less need get none. The answer is always given, even if its shortest form is too long.
    """
    topics = [topic for topic in topics if topic.whole()]
    shown = {at: 1 for at, topic in enumerate(topics) if topic.need == Need.ANSWER}

    def fits(counts: dict[int, int]) -> bool:
        return height(_drawn(topics, counts, longest)) <= lines

    longest = lines  # that a paragraph may be; only very long names make it less
    while longest > 2 and not fits(shown):
        longest -= 1
    for need in (Need.ANSWER, Need.SUPPORT, Need.DETAIL):
        peers = [at for at, topic in enumerate(topics) if topic.need == need]
        for at in peers:
            topics[at] = topics[at].beside(_parts_of(topics, shown))
            if fits(shown | {at: 1}):
                shown[at] = 1
        sizes = {at: topics[at].size for at in peers if at in shown}
        for count in range(min(lines, max(sizes.values(), default=1)), 1, -1):
            if fits(grown := shown | {at: min(count, size) for at, size in sizes.items()}):
                shown = grown
                break
        if any(shown[at] < size for at, size in sizes.items()):
            break
    return _drawn(topics, shown, longest)


def _parts_of(topics: Sequence[Topic], counts: dict[int, int]) -> Parts:
    return [part for at in sorted(counts) for part in topics[at].first(counts[at]) if part]


def _drawn(topics: Sequence[Topic], counts: dict[int, int], longest: int) -> str:
    def texts(part: str | TextTable) -> Iterator[str]:
        if isinstance(part, TextTable):
            yield from map(str, part.narrowed(COLUMNS))
        else:
            yield wrapped("\n".join(abridged(line, longest) for line in part.split("\n")))

    parts = _parts_of(topics, counts)
    left_out = [f"more {topics[at].name}" for at in counts if counts[at] < topics[at].size]
    left_out += [topic.name for at, topic in enumerate(topics) if at not in counts]
    if any(height(line) > longest for line in _lines_of(parts)):
        left_out.insert(0, "the middle of long sentences")
    drawn = [text for part in parts for text in texts(part)]
    return "\n\n".join([*drawn, _left_out_line(left_out)] if left_out else drawn)


def _lines_of(parts: Parts) -> Iterator[str]:
    return (line for part in parts if isinstance(part, str) for line in part.split("\n"))


def _left_out_line(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    for count in range(len(names), 0, -1):
        rest = " and more" if count < len(names) else ""
        line = f"Left out: {', '.join(names[:count])}{rest}. Add {flag_for('full')} to see it all."
        if len(line) <= COLUMNS:
            break
    return line


def wrapped(text: str, width: int = COLUMNS) -> str:
    """Break long lines between words, so that a path or a figure stays whole."""
    return "\n".join(
        textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
        if len(line) > width
        else line
        for line in text.split("\n")
    )


def height(text: str) -> int:
    """Return how many lines the text takes on the screen."""
    return sum(max(1, ceil(len(line) / COLUMNS)) for line in wrapped(text).split("\n"))


def abridged(paragraph: str, lines: int) -> str:
    """Return the paragraph, less as many of its middle words as keep it from fitting the lines."""
    words, text = paragraph.split(" "), paragraph
    kept = min(len(words), lines * COLUMNS // 2) // 2  # at each end
    while kept > 1 and height(text) > lines:
        kept -= 1 + kept // 10
        text = " ".join([*words[:kept], "...", *words[-kept:]])
    return text
