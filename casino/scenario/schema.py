"""The JSON Schema for editors, made from the readers' own keys. Run this module to print it."""

import json

from casino.games.catalogue import KINDS, common_keys
from casino.reading.section import Key
from casino.reading.shapes import Schema, either, list_of, mapping_of, ref, section
from casino.reading.sheets import FILE_KEYS
from casino.scenario import arrival_sheets, keys, schedule_sheets


def _definitions_by_kind() -> dict[str, Schema]:
    shapes = {name: section(common_keys() | dict(kind.keys)) for name, kind in KINDS.items()}
    # The other keys of a game in Python are the parameters of its function.
    code = section(common_keys() | {"file": Key("The Python file", required=True)})
    shapes["python"] = code | {"additionalProperties": True}
    for name, shape in shapes.items():
        shape["properties"]["kind"] = {"const": name}
    return shapes


def json_schema() -> Schema:
    value, games = ref("value"), _definitions_by_kind()
    kinds = [
        {"if": {"properties": {"kind": {"const": name}}}, "then": ref(f"{name}_game")}
        for name in games
    ]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A casino-sim scenario",
        **section(keys.RUN | keys.CASE),
        "definitions": {
            "any": {},
            "value": {"type": ["string", "number", "boolean", "null"]},
            "values": either(value, list_of(value)),
            "list": {"type": "array"},
            "mapping": {"type": "object"},
            "keyed": either(value, ref("mapping")),
            "random": either(value, section(keys.RANDOM)),
            "lognormal": section(keys.LOGNORMAL),
            "stake": either(ref("random"), section(keys.STAKE)),
            "layout": either(value, mapping_of(either(value, ref("layout_bet")))),
            "layout_bet": section(keys.LAYOUT_BET),
            "fitted": section(keys.FITTED),
            "house": section(keys.HOUSE),
            "timetable": {"type": "object", "not": {"required": ["file"]}},
            "schedule": either(value, ref("timetable"), ref("table_sheet")),
            "table_sheet": section(FILE_KEYS | schedule_sheets.SHEET_KEYS),
            "arrivals": either(value, ref("timetable"), ref("arrival_sheet")),
            "arrival_sheet": section(FILE_KEYS | arrival_sheets.SHEET_KEYS),
            "jackpots": mapping_of(ref("jackpot")),
            "jackpot": section(keys.JACKPOT),
            "tables": either(value, section(FILE_KEYS), mapping_of(ref("table"))),
            "table": section(keys.TABLE),
            "code": {"type": "object", "required": ["file", "function"]},
            "codes": either(ref("code"), list_of(ref("code"))),
            "at": mapping_of(ref("sitting")),
            "sitting": section(keys.AT),
            "groups": mapping_of(ref("group")),
            "group": section(keys.GROUP),
            "sweep": mapping_of(ref("list")),
            "named_cases": mapping_of(ref("mapping")),
            "games": mapping_of(ref("game_source")),
            "game_source": either({"type": "string"}, ref("game")),
            "game": {**section(common_keys()), "additionalProperties": True, "allOf": kinds},
            **{f"{name}_game": shape for name, shape in games.items()},
            **{name: shape for kind in KINDS.values() for name, shape in kind.shapes.items()},
        },
    }


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=1))
