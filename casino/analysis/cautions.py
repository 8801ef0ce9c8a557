"""What a reader must know beside a summary's figures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from casino.analysis.periods import period_of
from casino.scenario.model import Case

FEW_REPLICATIONS = 30


def few_replications(case: Case, count: int) -> Iterator[str]:
    period = period_of(case)
    if count == 1:
        yield (
            f"One {period.noun} is one draw of luck. For means and risks, play more with "
            "--replications."
        )
    elif count < FEW_REPLICATIONS:
        yield f"Only {period.counted(count)} were played, so the intervals are themselves rough."


def means_withheld(
    case: Case, count: int, rare_outcomes: Sequence[str], has_interval: bool, has_expected_win: bool
) -> Iterator[str]:
    withheld = []
    if not has_interval:
        withheld.append("the win that was seen has no interval")
    if not has_expected_win:
        withheld.append("no expected win is given")
    if withheld:
        yield (
            f"The {'expected' if has_interval else 'mean'} win rests on "
            f"{' and '.join(rare_outcomes)}, of which {period_of(case).counted(count)} show too "
            f"few. So {', and '.join(withheld)}."
        )
