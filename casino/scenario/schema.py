"""The JSON Schema for editors, made from the readers' own keys. Run this module to print it."""

import json

from casino.games.catalogue import KINDS, common_keys
from casino.reading.shapes import Schema, either, list_of, mapping_of, ref, section
from casino.reading.sheets import FILE_KEYS
from casino.scenario import keys


def json_schema() -> Schema:
    value, common = ref("value"), common_keys()
    kinds = [
        {"if": {"properties": {"kind": {"const": name}}}, "then": section({**common, **kind.keys})}
        for name, kind in KINDS.items()
    ]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A casino-sim scenario",
        **section(keys.RUN | keys.CASE),
        "definitions": {
            "any": {},
            "value": {"type": ["string", "number", "boolean", "null"]},
            "values": either(value, list_of(value)),
            "mapping": {"type": "object"},
            "random": either(value, section(keys.RANDOM)),
            "lognormal": section(keys.LOGNORMAL),
            "stake": either(ref("random"), section(keys.STAKE)),
            "layout": either(value, mapping_of(either(value, section(keys.LAYOUT_BET)))),
            "house": section(keys.HOUSE),
            "schedule": either(value, ref("mapping")),
            "jackpots": mapping_of(section(keys.JACKPOT)),
            "tables": either(value, section(FILE_KEYS), mapping_of(section(keys.TABLE))),
            "code": {"type": "object", "required": ["file", "function"]},
            "codes": either(ref("code"), list_of(ref("code"))),
            "at": mapping_of(section(keys.AT)),
            "groups": mapping_of(section(keys.GROUP)),
            "sweep": mapping_of({"type": "array"}),
            "games": mapping_of(either({"type": "string"}, ref("game"))),
            "game": {**section(common), "additionalProperties": True, "allOf": kinds},
            **{name: shape for kind in KINDS.values() for name, shape in kind.shapes.items()},
        },
    }


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=1))
