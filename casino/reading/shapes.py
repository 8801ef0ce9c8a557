"""The parts from which a JSON Schema is built. A `Key` names its shape, which is such a part."""

from collections.abc import Mapping
from typing import Any

from casino.reading.section import Key

Schema = dict[str, Any]


def ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def either(*shapes: Schema) -> Schema:
    return {"anyOf": list(shapes)}


def mapping_of(shape: Schema) -> Schema:
    return {"type": "object", "additionalProperties": shape}


def list_of(shape: Schema) -> Schema:
    return {"type": "array", "items": shape}


def one_or_more(shape: Schema) -> Schema:
    return either(shape, list_of(shape), {"const": "none"})


def section(keys: Mapping[str, Key]) -> Schema:
    return {
        "type": "object",
        "properties": {name: _described(key) for name, key in keys.items()},
        "required": [name for name, key in keys.items() if key.required],
        "additionalProperties": False,
    }


def _described(key: Key) -> Schema:
    examples = {"examples": list(key.examples)} if key.examples else {}
    return {"description": key.description, "allOf": [ref(key.shape)], **examples}
