"""A strategy as a list of named holds. The player keeps the first that the deal contains."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from casino.core.kept import kept
from casino.games.cards.poker import Numbers
from casino.games.video_poker.deals import all_deals
from casino.games.video_poker.hands import deck_size
from casino.games.video_poker.hold_names import DISCARD, named_shapes, shapes_held
from casino.games.video_poker.names import PAIRS
from casino.games.video_poker.strategy import HoldStrategy, Listed, best_among, hold_worths

Lines = tuple[str, ...]
Floats = NDArray[np.float64]
LINE_STEP = 1 << 16  # more than the shapes of any line
LEAST_GAIN = 5e-6  # the share of the best return that a derived line must add
# A derived list starts from these. Without them, a draw that should break a lesser hand would seem
# to lose by breaking these too, and would never rise to its place.
TOP_LINES = ("royal flush", "4 wild cards", "wild royal", "five of a kind", "straight flush")
WORTH_SPLITTING = 4  # times that gain, in what a line loses
PASSES = 3  # of adding lines and then placing each again


def known_holds(listed: Listed, wild: str) -> dict[str, list[int]]:
    """Return the shapes of each name. A card is high if a pair of its rank is paid."""
    paid = [len(PAIRS[hand]) for hand, pay in listed if pay and hand in PAIRS]
    return named_shapes(wild, max(paid, default=0))


def _priorities(listed: Listed, wild: str, lines: Lines) -> Numbers:
    """Return, for each hold of each deal, a number that is lowest for those that the list picks."""
    known, (shapes, held) = known_holds(listed, wild), shapes_held(wild)
    first: dict[int, int] = {}
    for at, line in enumerate((*lines, DISCARD)):
        places: dict[int, int] = {}  # shapes that differ only by their suits share a place
        for shape in known[line]:
            first.setdefault(shape, at * LINE_STEP + places.setdefault(shape // 2, len(places)))
    unlisted = (len(lines) + 1) * LINE_STEP
    return np.array([first.get(shape, unlisted) for shape in shapes.tolist()], np.int32)[held]


@kept
def by_list(listed: Listed, wild: str, lines: Lines) -> HoldStrategy:
    """Return the list's holds. Of two that differ only by their suits, the better is taken."""
    priorities = _priorities(listed, wild, lines)
    return best_among(listed, wild, priorities == priorities.min(0))


@kept
def shares_of_deals(listed: Listed, wild: str, lines: Lines) -> list[float]:
    """Return the share of deals that each line decides."""
    copies = all_deals(deck_size(wild)).copies
    deciding = _priorities(listed, wild, lines).min(0) // LINE_STEP
    return list(np.bincount(deciding, copies, len(lines))[: len(lines)] / copies.sum())


class LineReach(NamedTuple):
    """The deals that contain a line's hold, and what it is worth in all the copies of each."""

    deals: Numbers
    worths: Floats
    mean: float


def _reaches(listed: Listed, wild: str, worths: Floats) -> dict[str, LineReach]:
    """Return the reach of each name, from the shortest. Of names with one meaning, one is kept."""
    known, (shapes, held) = known_holds(listed, wild), shapes_held(wild)
    copies = all_deals(deck_size(wild)).copies
    ends = np.bincount(held.ravel()).cumsum()
    cells = np.split(held.argsort(axis=None, kind="stable"), ends[:-1])  # by shape
    names: dict[tuple[int, ...], str] = {}
    for name in sorted(known, key=len):
        names.setdefault(tuple(known[name]), name)
    reaches = {}
    for own, name in names.items():
        found = np.concatenate([cells[at] for at in shapes.searchsorted(own)])
        deals, preferred = np.unique(found % len(copies), return_index=True)
        picked = worths.take(found[preferred])
        reaches[name] = LineReach(deals, picked, picked.sum() / copies[deals].sum())
    return reaches


class ListDraft:
    """A list that is being derived, with the line that decides each deal and what that is worth."""

    def __init__(self, reaches: dict[str, LineReach], lines: Sequence[str]) -> None:
        self.reaches, self.lines = reaches, list(dict.fromkeys(lines))
        self.worths = reaches[DISCARD].worths.copy()
        self.deciding = np.full(len(self.worths), len(self.lines))
        for at, line in reversed(list(enumerate(self.lines))):
            deals, worths, _ = reaches[line]
            self.deciding[deals], self.worths[deals] = at, worths

    def gains(self, line: str) -> Floats:
        """Return what the line would add at each place, by taking deals from the lines below."""
        deals, worths, _ = self.reaches[line]
        taken = np.bincount(self.deciding[deals], worths - self.worths[deals], len(self.lines) + 1)
        return taken[::-1].cumsum(dtype=np.float64)[::-1]

    def with_line(self, line: str) -> "ListDraft":
        """Put the line where it adds most. Of equal places, take the one that its worth suits."""
        gains = self.gains(line)
        better = sum(self.reaches[each].mean > self.reaches[line].mean for each in self.lines)
        at = min(np.flatnonzero(gains == gains.max()), key=lambda place: abs(place - better))
        return ListDraft(self.reaches, [*self.lines[:at], line, *self.lines[at:]])

    def grown(self, least: float, banned: str = DISCARD) -> "ListDraft":
        """Add the line that gains most, for as long as one gains more than the `least`."""
        gains = {line: self.gains(line).max() for line in self.reaches if line != banned}
        gains.pop(DISCARD, None)
        best = max(gains, key=gains.__getitem__)
        return self.with_line(best).grown(least, banned) if gains[best] > least else self


@kept
def derived_list(listed: Listed, wild: str) -> Lines:
    """Return a short list that comes close to the best holds. A better one may exist."""
    worths = hold_worths(listed, wild) * all_deals(deck_size(wild)).copies.astype(float)
    reaches, best = _reaches(listed, wild, worths), worths.max(0)
    least = LEAST_GAIN * best.sum()
    draft = ListDraft(reaches, [line for line in TOP_LINES if line in reaches])
    for _ in range(PASSES):
        draft = draft.grown(least)
        for line in draft.lines:
            rest = ListDraft(reaches, [each for each in draft.lines if each != line])
            trials = [rest.with_line(line)]
            if line not in TOP_LINES:
                trials.append(rest)
                # A line that loses much may be too broad, and hide the narrower ones below it.
                lost = (best - draft.worths)[draft.deciding == draft.lines.index(line)].sum()
                if lost > WORTH_SPLITTING * least:
                    trials.append(rest.grown(least, banned=line))
            draft = max(trials, key=lambda trial: trial.worths.sum() - least * len(trial.lines))
    # A top line may have ended below others that take all its deals, and would then be refused.
    shares = shares_of_deals(listed, wild, tuple(draft.lines))
    return (*compress(draft.lines, shares), DISCARD)
