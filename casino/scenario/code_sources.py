"""Reads the source of a user's function, and of their other functions that it uses."""

import ast
import hashlib
import json
import linecache
import sys
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, partial
from importlib.util import resolve_name
from types import FunctionType, MethodType, ModuleType
from typing import NamedTuple

import numpy as np

from casino.core.errors import ScenarioError
from casino.reading.functions import is_users_class, is_users_module, where_defined
from casino.reading.parcels import Parcel, is_librarys
from casino.reading.tree import function_name


class Sources(NamedTuple):
    """What tells whether some functions have changed, as far as their text can be found."""

    sha256: str  # of the text, and of the constants that they use
    late_imports: set[str]  # the modules that they import as they run


def read_sources(function: object) -> Sources:
    """Read a function and all that it uses. Of a module, it uses only the members that it names."""
    members: list[object] = []
    while True:
        try:
            parcel = Parcel((function, members), lambda v: is_users_module(v) or is_librarys(v))
        except Exception as error:  # a user's class may fail in any way
            name = function_name(function)
            cause = f"each replication needs a copy of all that {name} uses: {error!r}"
            raise ScenarioError(cause, where_defined(function, name)) from None
        trees = {each: _tree(each) for each in parcel.functions}
        nodes = [node for tree in trees.values() for node in ast.walk(tree)]
        imports = {name for each, tree in trees.items() for name in _imports(each, tree)}
        modules = filter(is_users_module, [*parcel.shared, *map(sys.modules.get, imports)])
        names = set(map(_name_in, nodes))
        named = [vars(module)[name] for module in modules for name in names & vars(module).keys()]
        if set(map(id, named)) <= set(map(id, members)):
            break
        members += named
    return Sources(_hash(function, parcel, trees), imports)


def _tree(function: FunctionType) -> ast.Module:
    """Return a module that holds only the function's definition, or nothing if that is lost."""
    file, line, _ = where_defined(function)
    linecache.checkcache(file)
    return ast.Module(_definitions("".join(linecache.getlines(file))).get(line, []), [])


@lru_cache(100)
def _definitions(source: str) -> dict[int, list[ast.stmt]]:
    """Return the functions in a file or a notebook's cell, by the line on which they begin."""
    found: dict[int, list[ast.stmt]] = {}
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.FunctionDef):
                line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
                found.setdefault(line, []).append(node)
            elif isinstance(node, ast.Lambda):
                found.setdefault(node.lineno, []).append(ast.Expr(node))
    return found


def _name_in(node: ast.AST) -> str:
    """Return the attribute that the node looks up, or the name that it imports."""
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.name if isinstance(node, ast.alias) else ""


def _imports(function: FunctionType, tree: ast.Module) -> set[str]:
    """Return the full name of all that is imported. Some after `from` may not be modules."""
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            written = "." * node.level + (node.module or "")
            with suppress(ImportError):  # a relative import outside a package
                module = resolve_name(written, function.__globals__.get("__package__"))
                names |= {module, *(f"{module}.{alias.name}" for alias in node.names)}
    return names | {name.partition(".")[0] for name in names}


def _hash(function: object, parcel: Parcel, trees: dict[FunctionType, ast.Module]) -> str:
    """Hash the text and the constants, without the global lists and dicts that a run may change."""
    texts = [_as_json(function), *map(ast.unparse, trees.values())]
    texts += (_as_json([each.__defaults__, each.__kwdefaults__]) for each in trees)
    for _, name, value in parcel.variables:
        if not isinstance(value, list | dict | set | np.ndarray | ModuleType):
            texts.append(_as_json({name: value}))
    return hashlib.sha256("\n".join(sorted(texts)).encode()).hexdigest()


def _as_json(value: object) -> str:
    with suppress(ValueError):  # it holds itself
        return json.dumps(value, skipkeys=True, default=_plain_parts)
    return ""


def _plain_parts(value: object) -> object:
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, MethodType):
        return value.__self__
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Fraction | bytes):
        return repr(value)
    return getattr(value, "__dict__", None) if is_users_class(type(value)) else None
