"""What a machine tells its designer, for a PAR sheet or a comparison, whatever its family."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypedDict

from casino.wording.worksheet import Amount, Count, Percent, Worksheet

ParFigure = tuple[str, type[Percent | Amount | Count], Fraction | float]  # a name, format and value
RuleInWords = tuple[str, str]  # a topic, and a sentence


class Combination(NamedTuple):
    """A way to win. A rule that adjusts the return as a whole has no hits, pay or chance."""

    part: str
    name: str
    returned: Fraction  # for each unit staked
    hits: int | None = None  # in one cycle, over all lines
    pay: Fraction | None = None  # credits
    chance: Fraction | None = None  # on one line
    variant: str = ""  # such as "with wild"


class MachineDesign(NamedTuple):
    stated: Mapping[str, object]  # the rules as JSON could hold them, without names, for a hash
    rules: Sequence[RuleInWords]
    combinations: Mapping[str, Sequence[Combination]]  # by bet. They add up to its return
    figures: Mapping[str, Sequence[ParFigure]]  # by bet, after those that every machine has
    after_summary: Sequence[Worksheet] = ()
    appendices: Sequence[Worksheet] = ()


class ChangedStop(TypedDict):
    strips: str
    reel: int  # from 1, as the stop is
    stop: int
    before: str
    after: str
