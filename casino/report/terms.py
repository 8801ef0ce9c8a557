"""What the names of the report's figures mean, for the place where each first appears."""

from collections.abc import Iterable

from casino.analysis.periods import Period
from casino.answers.summary.side_by_side import DEEPEST, EXPECTED, PRICED_OUT, TURNED_AWAY

MEANINGS = {
    EXPECTED.name: "is the win with the luck taken out, less costs and tax",
    DEEPEST.name: "is the most that the house was down at any moment",
    TURNED_AWAY.name: "means that no seat came in time",
    PRICED_OUT.name: "means that the minimum bet was too high",
}
EXPECTED_PROFIT = f"{EXPECTED.name} {MEANINGS[EXPECTED.name]}."


def explained(names: Iterable[str], period: Period) -> list[tuple[str, str]]:
    """Return each of the names that needs explaining, with the rest of a sentence that does so."""
    terms = []
    for name in names:
        if name in MEANINGS:
            terms.append((name, MEANINGS[name]))
        elif (level := name.removeprefix("Reserve for ")) != name:
            covers = f"the house's worst moment in {level} of {period.plural}"
            terms.append((name, f"is the cash that covers {covers}"))
    return terms
