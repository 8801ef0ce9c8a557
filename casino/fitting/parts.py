"""A part of a fitted scenario: some pits, with the guests who fill them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, Self

from casino.fitting.measures import ModelMeasures

# A value is `stated` by the records file, `measured` from the records, `adjusted` until the model
# reproduced them, or `assumed` because they cannot tell it.
Basis = Literal["stated", "measured", "adjusted", "assumed"]


class Marked(NamedTuple):
    """A key's value as a scenario spells it, and how it is known."""

    value: Any
    basis: Basis
    remark: str = ""


class WeekOfHours(NamedTuple):
    """A schedule with a value for each hour from Monday 00:00. A long one goes in a sheet."""

    values: Sequence[float]


@dataclass
class Entries:
    """What a part adds to the scenario's sections, by name and then by key."""

    games: dict[str, dict[str, Marked]] = field(default_factory=dict)
    tables: dict[str, dict[str, Marked]] = field(default_factory=dict)
    players: dict[str, dict[str, Marked]] = field(default_factory=dict)
    unknowns: list[str] = field(default_factory=list)  # what these records cannot tell
    cautions: list[str] = field(default_factory=list)  # where the model cannot be as they are
    without_drop: list[str] = field(default_factory=list)  # the pits whose drop is not fitted
    # By pit: the recorded win on a unit of handle, where it is beyond luck from the model's.
    contradicting_edges: dict[str, float] = field(default_factory=dict)


class FitPart(Protocol):
    """Pits whose guests never go to another part's, so that they can be played on their own."""

    @property
    def is_final(self) -> bool:
        """Return whether play could teach it nothing, so that it needs no trial."""

    @property
    def weeks_a_trial(self) -> int:
        """Return how many weeks to play, for measures that are steady enough to adjust by."""

    def entries(self) -> Entries: ...

    def adjusted(self, model: ModelMeasures) -> Self | None:
        """Return the part moved toward the records, or None if `model` is close enough."""
