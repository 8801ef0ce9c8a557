"""Names an option in a message as its user would type it: as a keyword, or as a flag.

The name is chosen when the message is made, so no finished text is ever rewritten. A message that
names an option must therefore not be a module's constant.
"""

import json
from contextlib import AbstractContextManager
from contextvars import ContextVar

from casino.core.contexts import holding

ON_COMMAND_LINE = ContextVar("on_command_line", default=False)


def naming_flags(is_on_command_line: bool) -> AbstractContextManager[object]:
    """Name flags in the messages that are made within the block, or else keywords."""
    return holding(ON_COMMAND_LINE, is_on_command_line)


def flag_for(keyword: str) -> str:
    return "--" + keyword.removesuffix("_").replace("_", "-")  # Python keeps `from` for itself


def option_name(keyword: str) -> str:
    """Return `target_edge` or `--target-edge`, as the place of a fault."""
    return flag_for(keyword) if ON_COMMAND_LINE.get() else keyword


def mention(keyword: str, value: object = None) -> str:
    """Return an option for use in a sentence, with the value to give it, if any.

    In Python that is `'out'`, `overwrite=True` or `engine='fast'`, and on the command line
    `--out`, `--overwrite` or `--engine fast`.
    """
    if not ON_COMMAND_LINE.get():
        return f"'{keyword}'" if value is None else f"{keyword}={value!r}"
    if value is None or value is True:
        return flag_for(keyword)
    if isinstance(value, dict):
        value = " ".join(f"{path}={json.dumps(each)}" for path, each in value.items())
    return f"{flag_for(keyword)} {value}"


def command_name(name: str) -> str:
    """Return `casino.bridge_deal` or `casino bridge deal`."""
    return f"casino {name.replace('_', ' ')}" if ON_COMMAND_LINE.get() else f"casino.{name}"


def whole_answer() -> str:
    """Return where to find the figures that an answer's text leaves out."""
    return "the output of --json" if ON_COMMAND_LINE.get() else "the answer's dict"


def replay_call(case: int, replication: int) -> str:
    """Return the command, or the call, that plays a replication again."""
    if ON_COMMAND_LINE.get():
        return f"casino replay DIR --case {case} --replication {replication} --out NEW"
    return f"casino.replay(results, replication={replication}, case={case})"
