"""The JSON Schema for editors, made from the readers' own keys. Run this module to print it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from casino.floor.strategies import STRATEGIES
from casino.games.catalogue import BUILT_IN, KIND_KEY, KINDS
from casino.games.pay_tables import roulette
from casino.games.pay_tables.own import draws
from casino.games.reels import definition as reels
from casino.games.reels import mode_definition, video_definition
from casino.reading.section import Key
from casino.reading.sheets import FILE_KEYS
from casino.scenario import keys

Schema = dict[str, Any]
# Offered for completion. Any other text is allowed too, since names ignore letter case.
SUGGESTED = {
    "game": BUILT_IN,
    "kind": [*KINDS, "python"],
    "strategy": list(STRATEGIES),
    "wheel": list(roulette.WHEELS),
}


def _shape(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _either(*shapes: Schema) -> Schema:
    return {"anyOf": list(shapes)}


def _named(shape: Schema) -> Schema:
    return {"type": "object", "additionalProperties": shape}


def _list(shape: Schema) -> Schema:
    return {"type": "array", "items": shape}


def _one_or_more(shape: Schema) -> Schema:
    return _either(shape, _list(shape), {"const": "none"})


def _section(known: Mapping[str, Key]) -> Schema:
    def described(name: str, key: Key) -> Schema:
        examples = {"examples": SUGGESTED[name]} if name in SUGGESTED else {}
        return {"description": key.description, "allOf": [_shape(key.shape)], **examples}

    return {
        "type": "object",
        "properties": {name: described(name, key) for name, key in known.items()},
        "required": [name for name, key in known.items() if key.required],
        "additionalProperties": False,
    }


def json_schema() -> Schema:
    value = _shape("value")
    kinds = [
        {
            "if": {"properties": {"kind": {"const": name}}},
            "then": _section(KIND_KEY | dict(kind.keys)),
        }
        for name, kind in KINDS.items()
    ]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A casino-sim scenario",
        **_section(keys.RUN | keys.CASE),
        "definitions": {
            "any": {},
            "value": {"type": ["string", "number", "boolean", "null"]},
            "values": _either(value, _list(value)),
            "mapping": {"type": "object"},
            "random": _either(value, _section(keys.RANDOM)),
            "lognormal": _section(keys.LOGNORMAL),
            "stake": _either(_shape("random"), _section(keys.STAKE)),
            "layout": _either(value, _named(_either(value, _section(keys.LAYOUT_BET)))),
            "house": _section(keys.HOUSE),
            "schedule": _either(value, _shape("mapping")),
            "jackpots": _named(_section(keys.JACKPOT)),
            "tables": _either(value, _section(FILE_KEYS), _named(_section(keys.TABLE))),
            "code": {"type": "object", "required": ["file", "function"]},
            "codes": _either(_shape("code"), _list(_shape("code"))),
            "at": _named(_section(keys.AT)),
            "groups": _named(_section(keys.GROUP)),
            "sweep": _named({"type": "array"}),
            "games": _named(_either({"type": "string"}, _shape("game"))),
            "game": {**_section(KIND_KEY), "additionalProperties": True, "allOf": kinds},
            "draw": _section(draws.DRAW_KEYS),
            "cases": _list(_section(draws.CASE_KEYS)),
            "score": _either(value, {"type": "object", "properties": {"count": _shape("values")}}),
            "patterns": _list(_section(reels.PATTERN_KEYS)),
            "wild": _one_or_more(_section(mode_definition.WILD_KEYS)),
            "scatter": _one_or_more(_section(mode_definition.SCATTER_KEYS)),
            "free_spins": _section(mode_definition.FREE_SPINS_KEYS),
            "full_screen": _section(video_definition.FULL_SCREEN_KEYS),
        },
    }


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=1))
