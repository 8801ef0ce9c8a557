"""Follows the house's win through a window, to find its worst moment."""

from typing import Any

from casino.core.money import UNLIMITED
from casino.core.portable import portable
from casino.engines.fast.layout import NONE


@portable
def round_ends(pit: Any, more_rounds: int) -> int:
    return pit.opens + (pit.played + more_rounds) * pit.pace


@portable
def follow_house(day: Any, pits: Any) -> None:
    before = bound = day.win
    for pit in pits:
        total = losses = 0
        for index in range(pit.due):
            total += pit.swings[index]
            losses += min(pit.swings[index], 0)
        day.win += total
        bound += losses
    if bound < day.worst:  # otherwise no order of the rounds could set a record
        day.worst = _worst_in_time_order(pits, before, day.worst)
    for pit in pits:
        for index in range(pit.due):
            pit.swings[index] = 0
        pit.played += pit.due
        pit.due = pit.merged = 0


@portable
def _worst_in_time_order(pits: Any, win: int, worst: int) -> int:
    while True:
        # The pit whose round ends next goes on alone, until another pit's round ends.
        first, first_ms, second_ms = NONE, UNLIMITED, UNLIMITED
        for number in range(len(pits)):
            pit = pits[number]
            if pit.merged < pit.due:
                ends_ms = round_ends(pit, pit.merged + 1)
                second_ms = min(second_ms, max(first_ms, ends_ms))
                if ends_ms < first_ms:
                    first, first_ms = number, ends_ms
        if first == NONE:
            return worst
        pit = pits[first]
        index = pit.merged
        while index < pit.due and first_ms <= second_ms:
            win += pit.swings[index]
            if first_ms < second_ms:  # otherwise the instant is not over
                worst = min(worst, win)
            index, first_ms = index + 1, first_ms + pit.pace
        pit.merged = index
