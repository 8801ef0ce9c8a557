"""The five kinds of poker game, and their keys."""

from fractions import Fraction
from functools import partial
from math import lcm

from casino.core.errors import quote, suggest
from casino.core.names import fold_keyword
from casino.games.family import Kind
from casino.games.poker.game import HousePoker
from casino.games.poker.variants import VARIANTS, PayList, Variant, pays_in_words
from casino.reading import values
from casino.reading.section import Key, Section
from casino.reading.tree import Node

# Within these, sums over all of Hold'em's deals fit in 64 bits.
LARGEST_PAY, FINEST_DIVISION = 10**7, 1000


def _hand(listed: PayList, text: str) -> str:
    if (hand := fold_keyword(text)) not in listed.lines:
        raise ValueError(f"unknown hand {quote(text)}; {suggest(hand, listed.lines)}")
    return hand


def _pay(listed: PayList, text: str) -> Fraction:
    pay = values.pays(text) - 1
    if listed.is_bonus and pay < 0:
        raise ValueError(f"no hand loses under '{listed.key}'; for no prize, write 'push'")
    return pay


def _read_pays(listed: PayList, node: Node) -> tuple[Fraction, ...]:
    stated = node.read_mapping(partial(_hand, listed), lambda one: one.read(partial(_pay, listed)))
    pays = listed.filled_in(stated)
    parts = lcm(*(pay.denominator for pay in pays))
    if parts > FINEST_DIVISION or max(pays) * parts > LARGEST_PAY:
        raise node.error(
            "the pays are too large, or too finely divided, to count exactly: their common "
            f"denominator may be up to {FINEST_DIVISION:,}, and a pay times that {LARGEST_PAY:,}"
        )
    return pays


def _build(variant: Variant, name: str, section: Section) -> HousePoker:
    pays = {
        listed.key: section.get(listed.key, partial(_read_pays, listed), listed.filled_in({}))
        for listed in variant.pay_lists
    }
    return HousePoker(name, variant.kind, pays)


def _key(listed: PayList) -> Key:
    pays = ", ".join(f"{hand}: {pays_in_words(pay)}" for hand, pay in listed.defaults.items())
    return Key(f"Hand: {listed.meaning}", "mapping", default=f"{{{pays}}}")


KINDS = {
    kind: Kind(partial(_build, variant), {each.key: _key(each) for each in variant.pay_lists})
    for kind, variant in VARIANTS.items()
}
