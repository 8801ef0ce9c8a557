"""Follows the house's win through a window, to find its worst moment."""

from casino.core.money import UNLIMITED
from casino.core.records import portable
from casino.engines.windows.state import PitWindow, Windows, round_ends_ms


@portable
def follow_house(floor: Windows, win_before: int) -> None:
    """Note any new low of the house's in this window, and move each pit on to its next."""
    losses = 0
    for window in floor.windows:
        for at in range(window.length):
            losses += min(window.swings[at], 0)
    ledger = floor.ledger
    if win_before + losses < ledger.lowest:  # otherwise no order of the rounds could set a record
        ledger.lowest = min(ledger.lowest, _lowest_in_time_order(floor.windows, win_before))
    for window in floor.windows:
        for at in range(window.length):
            window.swings[at] = 0
        window.played += window.length
        window.length = window.merged = 0


@portable
def _lowest_in_time_order(windows: list[PitWindow], win: int) -> int:
    lowest = win
    while True:
        # The pit whose round ends next goes on alone, until another pit's round ends.
        first, first_ms, second_ms = windows[0], UNLIMITED, UNLIMITED
        for window in windows:
            if window.merged < window.length:
                ends_ms = round_ends_ms(window, window.merged + 1)
                second_ms = min(second_ms, max(first_ms, ends_ms))
                if ends_ms < first_ms:
                    first, first_ms = window, ends_ms
        if first_ms == UNLIMITED:
            return lowest
        while first.merged < first.length and first_ms <= second_ms:
            win += first.swings[first.merged]
            if first_ms < second_ms:  # otherwise the instant is not over
                lowest = min(lowest, win)
            first.merged += 1
            first_ms += first.pace_ms
