"""What the names of the report's figures mean, for the place where each first appears."""

from collections.abc import Iterable

from casino.analysis.periods import Period
from casino.answers.summary.headline import COLUMN_MEANINGS
from casino.answers.summary.side_by_side import EXPECTED

EXPECTED_PROFIT = f"{EXPECTED.name} {COLUMN_MEANINGS[EXPECTED.name]}."


def explained(names: Iterable[str], period: Period) -> list[tuple[str, str]]:
    """Return each of the names that needs explaining, with the rest of a sentence that does so."""
    terms = []
    for name in names:
        if name in COLUMN_MEANINGS:
            terms.append((name, COLUMN_MEANINGS[name]))
        elif (level := name.removeprefix("Reserve for ")) != name:
            covers = f"the house's worst moment in {level} of {period.plural}"
            terms.append((name, f"is the cash that covers {covers}"))
    return terms
