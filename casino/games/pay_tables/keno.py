"""Keno: 20 balls of 80 against a ticket. The outcome is the number caught."""

from casino.games.counting.pay_table import PayTable, read_pays, tabulate
from casino.games.family import Kind, Style
from casino.reading import values
from casino.reading.section import Key, Section

BALLS, DRAWN = 80, 20
# From Kilby, Fox and Lucas, Casino Operations Management, 2nd edition (2005).
FOUR_SPOT_PAYS = {2: "1 for 1", 3: "4 for 1", 4: "112 for 1"}


def build(name: str, section: Section) -> PayTable:
    spots = section.parse("spots", values.whole(1, DRAWN))
    if "pays" in section:
        pays = section["pays"].read_mapping(values.whole(0, spots), lambda n: n.read(read_pays))
    elif spots == 4:
        pays = FOUR_SPOT_PAYS
    else:
        raise section["spots"].error("only the four-spot ticket has usual pays; give `pays` too")
    balls = {1: spots, 0: BALLS - spots}
    style = Style(shared=False, seats=20, pace_ms=300_000, outcome_noun="numbers caught")
    return tabulate(name, lambda chance: chance.bag(balls).total(DRAWN), {"play": pays}, style)


KIND = Kind(
    build,
    {
        "spots": Key("How many numbers the ticket marks, from 1 to 20", default="4"),
        "pays": Key("Numbers caught: pays. Any other catch loses", "mapping"),
    },
)
