"""What a reader must know beside a summary's figures."""

from __future__ import annotations

from collections.abc import Iterator

from casino.analysis.means import Means
from casino.analysis.periods import period_of
from casino.analysis.trust import Measure

FEW_REPLICATIONS = 30


def cautions(means: Means) -> Iterator[str]:
    period, days = period_of(means.case), means.replications
    if days == 1:
        yield (
            f"One {period.noun} is one draw of luck. For means and risks, play more with "
            "--replications."
        )
    elif days < FEW_REPLICATIONS:
        yield f"Only {period.counted(days)} were played, so the intervals are themselves rough."
    has_interval, withheld = means.trust.of(Measure.WIN).holds, []
    if not has_interval:
        withheld.append("the win that was seen has no interval")
    if not means.expected_judgement("expected_win").holds:
        withheld.append("no expected win is given")
    if withheld:
        yield (
            f"The {'expected' if has_interval else 'mean'} win rests on "
            f"{' and '.join(rare_outcomes(means))}, of which {period.counted(days)} show too "
            f"few. So {', and '.join(withheld)}."
        )


def rare_outcomes(means: Means) -> list[str]:
    if not means.expected_judgement("expected_win").holds:
        return means.trust.rare_outcomes(Measure.EXPECTED_WIN)
    return [] if means.trust.of(Measure.WIN).holds else means.trust.rare_outcomes(Measure.WIN)
