"""Writes a definition as YAML, laid out as a person would."""

import json
import re
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

BARE = r"true|false|0|[1-9][0-9]*|(0|[1-9][0-9]{0,8})\.[0-9]{0,3}[1-9]"  # these read back the same


def yaml_text(definition: dict[str, Any]) -> str:
    yaml, text = YAML(), StringIO()
    yaml.width = 10**9  # a strip stays on one line
    yaml.indent(sequence=4, offset=2)
    yaml.dump(_styled(definition), text)
    return text.getvalue()


def _styled(value: Any) -> Any:
    """Return the value, marked so that a collection of single values goes on one line."""
    if isinstance(value, str):
        return json.loads(value) if re.fullmatch(BARE, value) else value
    if isinstance(value, dict):
        styled: Any = CommentedMap((_styled(key), _styled(item)) for key, item in value.items())
    else:
        styled = CommentedSeq(map(_styled, value))
    items = value.values() if isinstance(value, dict) else value
    if all(isinstance(item, str) for item in items):
        styled.fa.set_flow_style()
    return styled
