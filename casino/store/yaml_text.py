"""Writes a definition as YAML, laid out as a person would."""

import json
import re
from io import StringIO
from typing import Any

from ruamel.yaml import YAML

BARE = r"true|false|0|[1-9][0-9]*|(0|[1-9][0-9]{0,8})\.[0-9]{0,3}[1-9]"  # these read back the same


def yaml_text(definition: dict[str, Any]) -> str:
    yaml, text = YAML(), StringIO()
    yaml.width = 10**9  # a strip stays on one line
    yaml.default_flow_style = None  # a collection of single values goes on one line
    yaml.indent(sequence=4, offset=2)
    yaml.dump(_unquoted(definition), text)
    return text.getvalue()


def _unquoted(value: Any) -> Any:
    """Return the value with its `BARE` text as numbers and booleans, which need no quotes."""
    if isinstance(value, str):
        return json.loads(value) if re.fullmatch(BARE, value) else value
    if isinstance(value, dict):
        return {_unquoted(key): _unquoted(item) for key, item in value.items()}
    return list(map(_unquoted, value))
