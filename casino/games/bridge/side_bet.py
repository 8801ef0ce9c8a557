"""A bridge table whose side bet wins on a condition of the user's own."""

from collections import Counter
from fractions import Fraction

from casino.core.streams import StreamKey
from casino.core.tallies import block_sizes
from casino.games.bridge.counting import MOST_WORK, count_deals
from casino.games.bridge.reading import parse
from casino.games.counting.pay_table import PayTable, table_of
from casino.games.family import Style, Tick, TooLargeToCount
from casino.reading.tree import Node

MET, NOT_MET = "met", "not met"


def table_for(name: str, when: Node, pays: str, style: Style) -> PayTable:
    script = parse(when.text, when.where)
    if (condition := script.condition) is None:
        raise when.error("there is no condition here, such as hcp(north) >= 20")
    try:
        unmet = script.terms.apply("not", condition)
        counts = count_deals(script.terms, unmet, script.known, MOST_WORK).counts
    except TooLargeToCount as error:
        raise when.error(f"a bet needs an exact chance, and this has none: {error}") from None
    if not counts[0]:
        raise when.error("no deal meets this condition")

    def play(deals: int, key: StreamKey, tick: Tick) -> Counter[str]:
        from casino.games.bridge.dealing import BLOCK, Dealer, Deals

        dealer, met = Dealer(script.terms, script.known, key), 0
        for size in block_sizes(deals, BLOCK):
            met += len(Deals(dealer, size).keep(condition))
            tick(size)
        return +Counter({MET: met, NOT_MET: deals - met})

    chances = {NOT_MET if n else MET: Fraction(counts[n], counts.total()) for n in sorted(counts)}
    return table_of(name, chances, {"slam": {MET: pays}}, style, play)
