"""The base of every answer, from which come its JSON, text, HTML and DataFrame."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, is_dataclass
from fractions import Fraction
from html import escape
from typing import TYPE_CHECKING, Any, TypedDict, dataclass_transform

from casino.answers.screen import Need, Topic
from casino.answers.screen import Parts as Parts
from casino.wording.text_table import TextTable

if TYPE_CHECKING:
    import pandas as pd


class Interval(TypedDict):
    """An estimate and the ends of its 95% interval. One that cannot be trusted is None."""

    value: float | None
    low: float | None
    high: float | None


def not_in_json() -> Any:
    """Declare a field that the text or the frame needs, and that is no key of the JSON."""
    return field(metadata={"in_json": False})


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(not_in_json,))
class Answer(dict[str, Any]):
    """The dict that a command prints with `--json`, with a typed attribute for each key.

    A subclass is a dataclass, with no decorator, and `ruin.RuinAnswer` is the one to copy. Its
    fields are the keys, in order. A field whose default is None is left out of the dict while it
    is None. Make nested parts TypedDicts and lists, so that an attribute equals its key's value.
    Override `text_parts` or `topics`, or both if the screen is no selection from the full text.
    """

    def __init_subclass__(cls) -> None:
        dataclass(cls, kw_only=True, repr=False, eq=False)

    def __post_init__(self) -> None:
        for name, declared in vars(type(self))["__dataclass_fields__"].items():
            value = getattr(self, name)
            is_absent = value is None and declared.default is None
            if declared.metadata.get("in_json", True) and not is_absent:
                key = name.removesuffix("_")  # as `return_` stands for `return`
                self[key] = plain(value)
                if self[key] == value:  # so that a change through either shows in both
                    setattr(self, name, self[key])

    def text_parts(self) -> Parts:
        """Return the paragraphs and tables of the full text. Empty ones are skipped."""
        parts = Parts()
        for topic in self.topics():
            parts += topic.beside(parts).whole()
        return parts

    def topics(self) -> list[Topic]:
        """Return what may go on one screen, with the answer first."""
        return [Topic.listing("rows", Need.ANSWER, self.text_parts())]

    def frame_rows(self) -> Iterable[Mapping[str, object]]:
        """Return the rows of the main table, each as a mapping from column to plain value."""
        return [self]

    def to_frame(self) -> pd.DataFrame:
        """Return the answer's main table, with numbers as numbers."""
        import pandas as pd  # slow to import, and no command needs it

        return pd.DataFrame(list(self.frame_rows()))

    def __repr__(self) -> str:
        return as_text(self.text_parts())

    def _repr_html_(self) -> str:
        return as_html(self.text_parts())


def plain(value: object) -> Any:
    """Return the value fit for JSON, which has no NaN: an unknown figure becomes None."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Fraction):
        return str(value)
    if isinstance(value, Answer):  # a part of another answer, which is plain already
        return value
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        # A whole number, such as a case, stays one in Python. `json.dumps` makes text of it.
        return {k if isinstance(k, int) else str(k): plain(item) for k, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_text(parts: Parts) -> str:
    return "\n\n".join(map(str, filter(None, parts)))


def as_html(parts: Parts) -> str:
    def row(tag: str, cells: Iterable[str], labels: int) -> str:
        sides = ((cell, "left" if at < labels else "right") for at, cell in enumerate(cells))
        html = (f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>' for cell, side in sides)
        return f"<tr>{''.join(html)}</tr>"

    def html(part: str | TextTable) -> str:
        if isinstance(part, str):  # lines that are spaced out are a grid
            tag = "pre" if "  " in part else "p"
            return f'<{tag} style="white-space: pre-wrap">{escape(part)}</{tag}>'
        rows = "".join(row("td", cells, part.labels) for cells in part.rows)
        head = row("th", part.headers, part.labels)
        return f"<table><thead>{head}</thead><tbody>{rows}</tbody></table>"

    # The classes stop a notebook from reading the text between two $ signs as mathematics.
    body = "".join(map(html, filter(None, parts)))
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'
