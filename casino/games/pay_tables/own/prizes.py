"""A machine given as a list of prizes and their probabilities."""

from dataclasses import replace
from fractions import Fraction

from casino.games.counting.pay_table import PayTable, pays_text, tabulate
from casino.games.family import MACHINE, Kind
from casino.reading import values
from casino.reading.section import Key, Section
from casino.reading.tree import Node
from casino.wording.amounts import number


def build(name: str, section: Section) -> PayTable:
    stake = section.value("stake", values.money, 100)
    if not stake:
        section.complain("stake", "the stake must be above zero")
    chances = _read_prizes(section["prizes"])
    wheel = {_label(prize): chance for prize, chance in chances.items()}
    pays = {_label(prize): pays_text(Fraction(prize, stake or 1)) for prize in chances}
    style = replace(MACHINE, price_cents=stake)
    return tabulate(name, lambda chance: chance.pick(wheel), {"spin": pays}, style)


def _read_prizes(node: Node) -> dict[int, Fraction]:
    chances = node.read_mapping(values.money, lambda entry: entry.read(values.probability))
    if (total := sum(chances.values(), Fraction())) > 1:
        raise node.error(f"the probabilities sum to {number(total)} ({total}), which is above 1")
    chances[0] = chances.get(0, Fraction()) + 1 - total
    return {prize: chance for prize, chance in sorted(chances.items()) if chance}


def _label(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02d}".removesuffix(".00")


KIND = Kind(
    build,
    {
        "stake": Key("The price of a spin, for which the prizes are stated", required=True),
        "prizes": Key("Amount handed back: probability. The rest pays nothing", "mapping", True),
    },
)
