"""Parses YAML with every scalar kept as text, so that `35:1`, `18:00` and `00` survive."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ruamel.yaml import YAML, events
from ruamel.yaml.error import StreamMark, YAMLError

from casino.core.errors import Problem, ScenarioError, Where, quote
from casino.core.names import fold
from casino.reading import limits
from casino.reading.text import CONTROL, read_text, tidy
from casino.reading.tree import Node, child_path

ValueEvent = events.AliasEvent | events.ScalarEvent | events.CollectionStartEvent
TWO_MERGES = (
    "this '<<' and an earlier one give a key different values. Write '<<: [*first, *second]'; "
    "where they differ, the first in the list wins"
)


def read_yaml(path: Path, problems: list[Problem], named_at: Where | None = None) -> Node:
    """Return the file's tree. Faults that leave it readable are added to `problems`."""
    return _Parser(read_text(path, named_at), str(path), path.parent, problems).document()


def parse_value(text: str, source: str) -> Node:
    """Parse a value that was typed as an option, and so has no line numbers."""
    problems: list[Problem] = []
    node = _Parser(tidy(text, source), source, Path(), problems, numbered=False).document()
    if problems:
        raise ScenarioError(problems)
    return node


class _Parser:
    def __init__(
        self, text: str, file: str, folder: Path, problems: list[Problem], numbered: bool = True
    ) -> None:
        self.lines = [line.rstrip(" \t") for line in text.split("\n")]
        self.file, self.folder = file, folder
        self.problems, self.numbered = problems, numbered
        self.events = YAML(typ="base", pure=True).parse("\n".join(self.lines))
        self.anchors: dict[str, tuple[Node, int, int]] = {}
        self.size = 0  # of the tree so far with aliases written out, in values
        self.deepest = 0

    def document(self) -> Node:
        written = 0
        for at, line in enumerate(self.lines):  # counted first, since parsing is slow
            code = re.sub(r"(^| )#.*", "", line)
            if code:
                written += 1 + code.count(",") + code.count("- ")
            if written > limits.WRITTEN_VALUES:
                cause = f"too many values: the limit is {limits.WRITTEN_VALUES:,} lines and items"
                raise ScenarioError(cause, self._where(at))
        try:
            roots = [
                self._node(event, "", 0) for event in self.events if isinstance(event, ValueEvent)
            ]
        except ScenarioError as error:
            raise ScenarioError([*self.problems, *error.problems]) from None
        except (YAMLError, AssertionError, ValueError, OverflowError) as error:
            raise ScenarioError([*self.problems, *self._syntax_problems(error)]) from None
        roots = [root for root in roots if root.value != ""]
        if len(roots) > 1:
            raise roots[1].error("a file holds one YAML document; remove the '---' line")
        if not roots:
            raise ScenarioError("it is empty", self._where(0))
        return roots[0]

    def _where(self, line_index: int, path: str = "") -> Where:
        return Where(self.file, line_index + 1 if self.numbered else 0, path)

    def _syntax_problems(self, error: Exception) -> list[Problem]:
        mark, begun = getattr(error, "problem_mark", None), getattr(error, "context_mark", None)
        line = min(mark.line, len(self.lines) - 1) if mark else 0
        if "\t" in self.lines[line].split("#")[0]:
            return [
                Problem(self._where(at), "YAML does not allow a tab here; use spaces")
                for at, text in enumerate(self.lines)
                if at == line or re.match(r" *\t\s*[^#\s]", text)
            ]
        if (fence := mark or begun) and self._text_from(fence).startswith("```"):
            return [Problem(self._where(fence.line), "``` is not part of YAML; remove this line")]
        is_key = "simple key" in str(getattr(error, "context", ""))
        if begun and is_key and re.match(r"\w+:\S", text := self._text_from(begun)):
            cause = f"a colon needs a space after it: write {quote(text.replace(':', ': ', 1))}"
            return [Problem(self._where(begun.line), cause)]
        start = begun if "block scalar" in str(getattr(error, "context", "")) else mark
        if start and re.match(r"[>|@`%]", self._text_from(start)):
            return [Problem(self._where(start.line), self._needs_quotes(start))]
        problem = str(getattr(error, "problem", None) or error)
        above = [at for at in range(line) if self.lines[at].split("#")[0].strip()]
        is_at_key = mark and ":" not in self.lines[line][: mark.column]
        if above and is_at_key and re.match("mapping values|expected <block end>", problem):
            cause = (
                f"this line does not fit after line {above[-1] + 1}. Check the indentation of "
                "both, and that a colon and a space follow each key"
            )
            return [Problem(self._where(line), cause)]
        cause = f"not valid YAML: {problem}"
        if begun and begun.line != line:
            cause += f" ({getattr(error, 'context', '')} that starts on line {begun.line + 1})"
        return [Problem(self._where(line), cause)]

    def _text_from(self, mark: StreamMark) -> str:
        line = self.lines[min(mark.line, len(self.lines) - 1)]
        return re.split(r" #|[,}\]]", line[mark.column :])[0].strip()

    def _needs_quotes(self, start: StreamMark) -> str:
        text = self._text_from(start)
        return f'in YAML, a value that starts with {text[:1]} needs quotes: write "{text[:60]}"'

    def _node(self, event: ValueEvent, path: str, depth: int) -> Node:
        where = self._where(event.start_mark.line, path)
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self.anchors:
                raise ScenarioError(f"the alias *{event.anchor} has no finished anchor", where)
            node, size, height = self.anchors[event.anchor]
            self._grow(size, depth + height, where)
            return node
        # YAML takes `>5` for an empty block of text, and `!= 7` for a tag.
        is_empty_block = getattr(event, "style", None) == ">" and not getattr(event, "value", "")
        if (is_empty_block or event.tag) and re.match(r">\d|!=", self._text_from(event.start_mark)):
            raise ScenarioError(self._needs_quotes(event.start_mark), where)
        if event.tag and not re.fullmatch(r".*:(str|int|float|bool|map|seq)", str(event.tag)):
            raise ScenarioError(f"YAML tags such as {quote(str(event.tag))} are not read", where)
        size_before, deepest_before, self.deepest = self.size, self.deepest, 0
        value: str | list[Node] | dict[str, Node]
        if isinstance(event, events.ScalarEvent):
            value = event.value
            if CONTROL.search(event.value):
                raise ScenarioError(f"{quote(event.value)} holds a control character", where)
            self._grow(1 + len(value) // 100, depth, where)
        else:
            self._grow(1, depth, where)
            value = self._collection(event, where, depth)
        node = Node(value, where, folder=self.folder)
        if event.anchor:
            self.anchors[event.anchor] = node, self.size - size_before, self.deepest - depth
        self.deepest = max(self.deepest, deepest_before)
        return node

    def _grow(self, size: int, depth: int, where: Where) -> None:
        self.size += size
        self.deepest = max(self.deepest, depth)
        if depth > limits.NESTING:
            cause = f"nested too deeply: the limit is {limits.NESTING} levels"
            raise ScenarioError(cause, where._replace(path=""))
        if self.size > limits.EXPANDED_VALUES:
            cause = f"aliases expand past the limit of {limits.EXPANDED_VALUES:,} values"
            raise ScenarioError(cause, where)

    def _collection(
        self, start: events.CollectionStartEvent, where: Where, depth: int
    ) -> list[Node] | dict[str, Node]:
        is_mapping = isinstance(start, events.MappingStartEvent)
        children: list[Node] = []
        written = []
        while not isinstance(event := next(self.events), events.CollectionEndEvent):
            is_value = is_mapping and len(children) % 2
            path = child_path(where.path, children[-1].text) if is_value else where.path
            children.append(self._node(event, path, depth + 1))
            if getattr(event, "value", None) != "":
                written.append(event)
        if start.flow_style:
            self._refuse_thousands_commas(written, is_mapping, where.path)
        return self._mapping(children[::2], children[1::2]) if is_mapping else children

    def _mapping(self, keys: list[Node], values: list[Node]) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key, value in zip(keys, values, strict=True):
            where = key.where._replace(path=child_path(key.where.path, key.text))
            if key.text == "<<":
                own: dict[str, Node] = {}
                for source in [value] if value.is_mapping else value.items:
                    own = source.entries | own
                shared = (own.keys() & merged.keys()) - {fold(each.text) for each in keys}
                if any(own[name].plain() != merged[name].plain() for name in shared):
                    self.problems.append(Problem(key.where, TWO_MERGES))
                merged = own | merged
            elif first := entries.get(fold(key.text)):
                cause = f"duplicate key {quote(key.text)}: it is also on line {first.where.line}"
                self.problems.append(Problem(where, cause))
            else:
                entries[fold(key.text)] = replace(value, key=key.text, where=where)
        return merged | entries

    def _refuse_thousands_commas(
        self, written: list[events.Event], is_mapping: bool, path: str
    ) -> None:
        """Refuse `[1,000, 2,500]`, which YAML splits in four. A compact `[100,200]` is allowed."""
        pairs = list(pairwise(written))
        tight = [(a, b) for a, b in pairs if b.start_mark.index == a.end_mark.index + 1]
        compact = not is_mapping and len(tight) == len(pairs)
        innocent = r"\d{3}" if self.numbered else r"\d+"  # spaces are awkward on a command line
        for a, b in tight:
            left, right = _unquoted(a), _unquoted(b)
            if (
                re.search(r"(?<![\d.])[1-9]\d{0,2}$", left)
                and re.match(r"\d{3}(?!\d)", right)
                and not (compact and right[0] != "0" and re.fullmatch(innocent, left))
            ):
                cause = (
                    f"a comma inside [ ] or {{ }} splits {left},{right} in two. Write "
                    f"{left}{right} without the thousands comma, or put a space after the comma"
                )
                self.problems.append(Problem(self._where(a.start_mark.line, path), cause))


def _unquoted(event: events.Event) -> str:
    return event.value if isinstance(event, events.ScalarEvent) and not event.style else ""
