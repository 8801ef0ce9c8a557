"""Reads a condition, or a whole script, from text or from a file."""

import re
from os.path import isfile
from pathlib import Path

from casino.core.errors import ScenarioError, Where
from casino.games.bridge.building import ScriptBuilder
from casino.games.bridge.doubts import Doubt
from casino.games.bridge.scripts import USUAL_POINTS, Script
from casino.reading import limits
from casino.reading.text import read_text, tidy


def file_named(text: str, folder: Path = Path()) -> Path | None:
    """Return the file that the text names, if any. A condition always has a bracket."""
    path = folder / text.strip().replace("\\", "/")
    looks_so = re.fullmatch(r"[^()\n=<>]*[./\\][^()\n=<>]*[A-Za-z]", text.strip())
    return path if looks_so or isfile(path) else None


def read_script(source: str, where: Where, beside: Script | None = None) -> Script:
    """Read text, or the file it names. It shares the names and points of a script `beside`."""
    if path := file_named(source):
        return parse(read_text(path, where), Where(str(path)), beside, has_lines=True)
    return parse(source, where, beside, has_lines="\n" in source.strip())


def parse(text: str, where: Where, beside: Script | None = None, has_lines: bool = False) -> Script:
    script = Script()
    if beside:
        script = Script(beside.terms, known=beside.known, points=beside.points or USUAL_POINTS)
        script.variables.update(beside.variables)
    if len(text) > limits.SCRIPT_CHARACTERS:
        cause = f"too long: the limit is {limits.SCRIPT_CHARACTERS:,} characters"
        raise ScenarioError(cause, where)
    builder = ScriptBuilder(script, _tidied(text, where), where, has_lines)
    try:
        builder.read()
    except Doubt as doubt:
        raise ScenarioError(str(doubt), builder.place(doubt.shown_at)) from None
    return script


def spelled_out(text: str, where: Where) -> str:
    """Return the script, with each doubtful part written out as `dealer` would read it."""
    while True:
        tidied = _tidied(text, where)
        try:
            ScriptBuilder(Script(), tidied, where, has_lines=False).read()
        except Doubt as doubt:
            text = f"{tidied[: doubt.start]} {doubt.literal} {tidied[doubt.end :]}"
        else:
            return text


def _tidied(text: str, where: Where) -> str:
    return re.sub("[\u201c\u201d]", '"', tidy(text, where.file))
