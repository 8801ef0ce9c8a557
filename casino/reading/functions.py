"""Tells users' Python from libraries, places its faults, and reads its functions' arguments."""

import inspect
import re
import sys
import sysconfig
import traceback
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from types import ModuleType

from casino.core.errors import Where
from casino.reading import values
from casino.reading.tree import Node

LIBRARIES = (
    *{sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")},
    str(Path(__file__).parents[1]),
    "<frozen",
)
BUNDLED = str(Path(__file__).parents[1] / "scenario" / "bundled")
IMMUTABLE_TYPE = 1 << 8  # the flag of a class that is written in C


def is_users(file: str) -> bool:
    """Return whether code in this file is neither Python's, nor a library's, nor this package's."""
    is_library = file.startswith(tuple(f"{each}{sep}" for each in LIBRARIES for sep in "/\\ "))
    return file.startswith(BUNDLED) or not (is_library or re.search("(site|dist)-packages", file))


def is_users_module(module: object) -> bool:
    if not isinstance(module, ModuleType):
        return False
    names = vars(module)
    # A package without an __init__.py has only folders.
    file = names.get("__file__") or next(iter(names.get("__path__") or ()), None)
    return bool(file and is_users(file))


def is_users_class(kind: type) -> bool:
    """Return whether the class is from a user's module, a notebook, or a file that was run."""
    is_written_in_python = not kind.__flags__ & IMMUTABLE_TYPE
    module = sys.modules.get(kind.__module__)
    is_at_home = module is None or kind.__module__ == "__main__" or is_users_module(module)
    return is_written_in_python and is_at_home


def where_defined(function: object, name: str = "") -> Where:
    """Return the file and line at which a function begins, or just the name for an object."""
    function = getattr(function, "func", function)  # of a `functools.partial`
    code = getattr(function, "__code__", None)
    return Where(code.co_filename, code.co_firstlineno) if code else Where(name)


def last_line_of_users(error: BaseException) -> Where | None:
    """Return the last line of the user's that ran before the error, if there is one."""
    if isinstance(error, SyntaxError) and error.filename:
        return Where(error.filename, error.lineno or 0)
    frames = traceback.extract_tb(error.__traceback__)
    for frame in reversed(frames):
        if is_users(frame.filename):
            return Where(frame.filename, frame.lineno or 0)
    # SimPy raises a copy of a process's error, so the causes are searched too.
    return last_line_of_users(error.__cause__) if error.__cause__ else None


PARSERS: dict[type, Callable[[str], object]] = {
    bool: values.boolean,
    int: values.signed(values.whole(0, 10**18)),
    float: lambda text: float(values.signed(values.ratio)(text)),
    Fraction: values.signed(values.ratio),
}


def stated_type(node: Node, about: inspect.Parameter) -> object:
    """Read text as the type of the parameter's annotation or default, or else leave it as text."""
    for kind, parse in PARSERS.items():
        if about.annotation in (kind, kind.__name__) or type(about.default) is kind:
            return node.read(parse)
    return node.plain()


def argument(node: Node, about: inspect.Parameter | None) -> object:
    """Return what a program gave, or else the text, read as annotated or as it looks."""
    if node.given:
        return node.given[0]
    annotation, default = (about.annotation, about.default) if about else (None, None)
    if re.search(r"\bstr\b", str(annotation)) and not re.search("int|float", str(annotation)):
        may_be_none = annotation not in (str, "str")
        return None if may_be_none and node.value == "null" else node.plain()
    for kind, parse in (PARSERS | {str: str}).items():
        if annotation in (kind, kind.__name__):
            return node.read(parse)
        if annotation is inspect.Parameter.empty and type(default) is kind:
            with suppress(ValueError):
                return node.read(parse)
    if isinstance(node.value, dict):
        entries = node.value.values()
        return {_as_it_looks(entry.key): argument(entry, None) for entry in entries}
    if isinstance(node.value, list):
        return [argument(item, None) for item in node.value]
    return _as_it_looks(node.value)


def _as_it_looks(text: str) -> object:
    words = {"true": True, "false": False, "null": None}
    if text.casefold() in words:
        return words[text.casefold()]
    with suppress(ValueError):
        if not re.fullmatch(r"0\d+", text):  # such as the pocket 00
            return PARSERS[int if re.fullmatch(r"-?[\d_,]+", text) else float](text)
    return text
