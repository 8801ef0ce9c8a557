"""What a script in the language of the `dealer` program asks for."""

from dataclasses import dataclass, field
from typing import NamedTuple

from casino.games.bridge import cards
from casino.games.bridge.cards import Hands
from casino.games.bridge.doubts import Expression
from casino.games.bridge.terms import TermList

MOST_DEALS = 10**12
COUNTS = {
    **{name: name for name in ("hcp", "controls", "losers", "top2", "top3", "top4", "top5")},
    "quality": "quality",
    **{"aces": "A", "kings": "K", "queens": "Q", "jacks": "J", "tens": "T"},
}
USUAL_POINTS = {"hcp": 1}  # as multiples of counts, like the ranks of a `pointcount`


class Axis(NamedTuple):
    term: int
    low: int
    high: int


class Average(NamedTuple):
    title: str
    term: int


class Frequency(NamedTuple):
    title: str
    axes: tuple[Axis, ...]


@dataclass
class Script:
    terms: TermList = field(default_factory=TermList)
    condition: int | None = None  # every deal meets a script without one
    known: Hands = cards.NO_CARDS
    limits: dict[str, int] = field(default_factory=dict)  # `generate` and `produce`
    dealer: int | None = None
    vulnerable: str | None = None  # as PBN has it
    actions: list[Average | Frequency] = field(default_factory=list)
    variables: dict[str, Expression] = field(default_factory=dict)
    compared: dict[int, str] = field(default_factory=dict)  # the text of terms set against numbers
    title: str = ""
    seed: int | None = None
    points: dict[str, int] | None = None  # what `hcp` adds up; set by `pointcount` or its first use
    prints: list[str] = field(default_factory=list)  # the print actions, which are ignored
