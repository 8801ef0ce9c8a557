"""The report's chapters on one case. Each is a function that gives None where it does not apply.

To add a chapter, write such a function and put it in CHAPTERS.
"""

from __future__ import annotations

from collections.abc import Callable

from casino.answers.summary.facts import CaseFacts
from casino.report.chapters import assumptions, course, guests, money, pits
from casino.report.chapters.chapter import Chapter

CHAPTERS: tuple[Callable[[CaseFacts], Chapter | None], ...] = (
    money.comparison,
    money.statement,
    money.games,
    money.daily_results,
    pits.by_hour,
    pits.seats,
    pits.totals,
    guests.groups,
    guests.endings,
    guests.counters,
    course.house_earnings,
    course.customers,
    course.win_rate,
    course.swings,
    assumptions.assumptions,
)
