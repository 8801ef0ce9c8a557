"""An answer as data, and as people read it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from casino.wording.text_table import TextTable

Parts = list[str | TextTable]


class Answer(dict[str, Any]):
    """What a command prints with `--json`, as a dict. It shows itself as the command would."""

    def __init__(
        self, content: Mapping[str, object], parts: Iterable[str | TextTable] = ()
    ) -> None:
        super().__init__(plain(dict(content)))
        self._parts = [part for part in parts if part]

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(key)
        return self[key]

    def __repr__(self) -> str:
        return as_text(self._parts) or super().__repr__()

    def _repr_html_(self) -> str | None:
        return as_html(self._parts) if self._parts else None


def parts_of(answer: Answer) -> Parts:
    return answer._parts


def plain(value: object) -> Any:
    """As JSON holds it. That has no NaN, so a figure that is not known is None."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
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
