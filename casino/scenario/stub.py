"""Turns the JSON Schema into `typed_keys.pyi`, for type checkers. Run this module to print it."""

from casino.reading.shapes import Schema
from casino.scenario.schema import json_schema

PREAMBLE = """\
# Written by `python -m casino.scenario.stub` from the readers' own keys. Do not edit it.
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Required, SupportsFloat, TypeAlias, TypedDict

from casino import Game

Scalar: TypeAlias = str | SupportsFloat | None  # text is spelt as in a file, such as "$5,000"
Value: TypeAlias = Scalar | PathLike[str]
OwnCode: TypeAlias = Callable[..., object] | Mapping[str, Any] | None
GameSource: TypeAlias = str | PathLike[str] | Game | {definition}
"""
# These shapes take Python objects too, which the schema cannot say.
IN_PYTHON = {
    "any": "Any",
    "value": "Value",
    "code": "OwnCode",
    "fitted": "Mapping[str, Any] | None",  # no class can have a field called `from`
    "game_source": "GameSource",
    "timetable": "Mapping[Any, Scalar]",
}


class StubWriter:
    """Writes a `TypedDict` for each shape that lists its keys, and names it after that shape."""

    def __init__(self, schema: Schema) -> None:
        self._schema, self._shapes = schema, schema["definitions"]
        self._classes: dict[str, list[str]] = {}

    def text(self) -> str:
        self._class_of(self._schema, "scenario")
        kinds = [self._type_of(each["then"], "game") for each in self._shapes["game"]["allOf"]]
        classes = ("\n".join(lines) for lines in self._classes.values())
        return PREAMBLE.format(definition=" | ".join(kinds)) + "\n" + "\n\n".join(classes)

    def _type_of(self, shape: Schema, name: str) -> str:
        match shape:
            case {"$ref": path}:
                name = path.rpartition("/")[2]
                return IN_PYTHON.get(name) or self._type_of(self._shapes[name], name)
            case {"allOf": [only]}:
                return self._type_of(only, name)
            case {"anyOf": choices}:
                return " | ".join(self._type_of(choice, name) for choice in choices)
            case {"const": word}:
                return f'Literal["{word}"]'
            case {"properties": _}:
                return self._class_of(shape, name)
            case {"additionalProperties": {"$ref": _} as entry}:  # so that entries can be added
                return f"dict[str, {self._type_of(entry, name)}]"
            case {"type": "object"}:
                return f"Mapping[Any, {self._type_of(shape.get('additionalProperties', {}), name)}]"
            case {"type": "array"}:
                return f"Sequence[{self._type_of(shape.get('items', {}), name)}]"
        return "Any"

    def _class_of(self, shape: Schema, name: str) -> str:
        title = f"{name.title().replace('_', '')}Keys"
        if title not in self._classes:  # a draw may hold a draw
            lines = self._classes[title] = [f"class {title}(TypedDict, total=False):"]
            for key, inner in shape["properties"].items():
                typed = self._type_of(inner, f"{name}_{key}")
                if key in shape.get("required", ()):
                    typed = f"Required[{typed}]"
                lines.append(f"    {key}: {typed}")
        return title


if __name__ == "__main__":
    print(StubWriter(json_schema()).text())
