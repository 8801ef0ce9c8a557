"""The keys of `kind: video_poker`, and the machine that they make."""

import re
from fractions import Fraction
from functools import partial
from itertools import combinations

from casino.core.errors import Problem
from casino.core.names import fold
from casino.core.streams import whole_weights
from casino.games.family import Kind
from casino.games.video_poker.game import PLAY, VideoPoker
from casino.games.video_poker.hands import WILD_RANKS
from casino.games.video_poker.names import hand_named, overlap, ranked_four
from casino.games.video_poker.strategy import LARGEST_PAY
from casino.reading import values
from casino.reading.section import Key, Section
from casino.reading.tree import Node

# The hands that need wild cards, and the values of `wild` that allow each.
WILD_HANDS = {
    "four_deuces": ("deuces",),
    "wild_royal": ("deuces", "joker"),
    "five_of_a_kind": ("deuces", "joker"),
}


def _hand(wild: str | None, text: str) -> str:
    """Return the hand that the text names. `wild` is None where that key is at fault."""
    hand = hand_named(text)
    if wild and hand in WILD_HANDS and wild not in WILD_HANDS[hand]:
        needed = " or ".join(f"'wild: {each}'" for each in WILD_HANDS[hand])
        advice = "; for twos that are not wild, write four_twos" if hand == "four_deuces" else ""
        raise ValueError(f"the hand {hand} needs {needed}{advice}")
    if wild == "deuces" and ranked_four(hand):
        raise ValueError(f"the hand {hand} is not for 'wild: deuces'; write four_of_a_kind")
    return hand


def _pay(text: str) -> Fraction:
    """Return what a pay hands back. A bare number is for 1, as on every machine's glass."""
    if re.search("to|for|:|push|lose", fold(text)):
        return values.pays(text)
    values.decimal(text.partition("/")[0], "an amount for 1, such as 9")
    return values.pays(f"{text} for 1")


def _read_pays(node: Node, wild: str | None) -> dict[str, Fraction]:
    if not node.value:
        raise node.error("no hand pays; list hands and amounts, such as 'full_house: 9'")
    pays = node.read_mapping(partial(_hand, wild), lambda entry: entry.read(_pay))
    entries = dict(zip(pays, node.entries.values(), strict=True))
    for earlier, hand in combinations(pays, 2):
        if overlap(earlier, hand):
            raise entries[hand].error(
                f"{hand} overlaps {earlier}, so some cards would have two pays; give each rank to "
                "only one of them"
            )
    if max(whole_weights(pays.values())) > LARGEST_PAY:
        raise node.error(
            "the pays are too large, or too finely divided, to count exactly: over their common "
            f"denominator, the limit is {LARGEST_PAY:,}"
        )
    return pays


def build(name: str, section: Section) -> VideoPoker:
    wild: str | None = "none"
    if "wild" in section:
        names = {each: each for each in WILD_RANKS}
        wild = section.get("wild", lambda node: node.one_of(names, "wild card"), None)
    pays = _read_pays(section["pays"], wild)
    game = VideoPoker(name, pays, wild or "none")
    if not section.parse("auto_hold", values.boolean):
        game.main_bet = PLAY
    if not section.parse("pay_best", values.boolean) and not section.problems:
        for hand, entry in zip(pays, section["pays"].entries.values(), strict=True):
            if pays[hand] and hand not in game.outcomes:
                cause = (
                    f"{hand} is never paid, as the same cards pay as much or more as another hand; "
                    "mend its pay, or add 'pay_best: true' if that is meant"
                )
                section.problems.append(Problem(entry.where, cause))
    return game


def _with_auto_hold(definition: Node) -> Node:
    """Say outright that everyone makes the best holds, whatever their group's `mistakes`."""
    return definition.with_entry("auto_hold", Node("true", definition.where))


KIND = Kind(
    build,
    {
        "pays": Key("Hand: amount for 1. Any other hand loses", "mapping", required=True),
        "wild": Key("The wild cards: none, deuces or joker", default="none", default_is=("none",)),
        "pay_best": Key("Whether a hand may always be paid as one that pays more", default="false"),
        "auto_hold": Key("Whether the machine makes the best holds for everyone", default="false"),
    },
    spell_out=_with_auto_hold,
)
