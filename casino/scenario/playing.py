"""Reads how a group plays at blackjack: `play`, `mistakes`, and a counter's `ramp`."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction

from casino.core.errors import quote
from casino.floor.strategies import HI_LO, RAMP_COUNTS, RAMP_WHOLE
from casino.games.blackjack.game import HAND, Blackjack, HandBet
from casino.games.blackjack.ways import read_way
from casino.games.family import Bet
from casino.reading import values
from casino.reading.section import Section
from casino.reading.tree import Node
from casino.scenario.amounts import refuse_bare_one
from casino.scenario.model import Choice, Pit

MOST_RAMP_MULTIPLE = 10_000


def refuse_unused_play(
    group: Section, pits: list[Pit], shared: Mapping[Section, list[Pit]]
) -> None:
    """`shared` gives the pits at which each section's `play` holds."""
    for key, section, own in (("mistakes", group, pits), *(("play", *e) for e in shared.items())):
        if key in section and not any(pit.game.has_decisions for pit in own):
            games = " or ".join(dict.fromkeys(pit.game.name for pit in own))
            section.complain(
                key, f"'{key}' is for blackjack: a player has no decisions to set at {games}"
            )


def _mistakes(text: str) -> Fraction:
    refuse_bare_one(text)
    return values.probability(text)


def as_played(choice: Choice, group: Section, playing: Section, betting: Section) -> Choice:
    """The group's own hand, with its own odds, takes the place of the game's."""
    game = choice.pit.game
    if not isinstance(game, Blackjack):
        return choice
    names = [bet.name for bet, _ in choice.bets]
    if HAND not in names or (len(names) > 1 and not choice.layout):
        side = next(name for name in names if name != HAND)
        raise betting["layout" if choice.layout else "bets"].error(
            f"{side} is a side bet, so it needs a hand beside it: 'layout: {{hand: 25, {side}: 5}}'"
        )
    play = playing.get("play", lambda node: node, None)
    whose = group.node.key + f" at {choice.pit.name}" * (playing is not group)
    hand = game.hand(read_way(play, game, whose, group.parse("mistakes", _mistakes)))

    def own(bet: Bet) -> Bet:
        return hand if bet.name == HAND else bet

    hand_first = sorted(choice.layout, key=lambda entry: entry.name != HAND)
    return choice._replace(
        bets=tuple((own(bet), share) for bet, share in choice.bets),
        layout=tuple(entry._replace(bets=tuple(map(own, entry.bets))) for entry in hand_first),
    )


def counts_cards(choice: Choice) -> bool:
    """For their stakes, for their plays, or for both."""
    plays_by_count = any(isinstance(bet, HandBet) and bet.strategy.counts for bet, _ in choice.bets)
    return plays_by_count or choice.manner.strategy == HI_LO


def read_ramp(node: Node) -> tuple[int, ...]:
    """For each of `RAMP_COUNTS`, the multiple of the base in parts of `RAMP_WHOLE`."""
    if not node.is_mapping:
        raise node.error("a ramp maps true counts to multiples of the base, such as {1: 2, 2: 4}")
    steps = node.read_mapping(_true_count, lambda entry: entry.read(_multiple))
    return tuple(
        steps.get(max((at for at in steps if at <= count), default=count), RAMP_WHOLE)
        for count in RAMP_COUNTS
    )


def _true_count(text: str) -> int:
    plain = text.strip().replace("\u2212", "-")
    size = values.whole(0, RAMP_COUNTS[-1])(plain[1:] if plain[0] in "+-" else plain)
    return -size if plain[0] == "-" else size


def _multiple(text: str) -> int:
    parts = values.ratio(text.rstrip("xX\u00d7 "), "a multiple of the base, such as 4") * RAMP_WHOLE
    if not parts:
        raise ValueError("a counter bets on every round, so a multiple must be above zero")
    if parts.denominator > 1 or parts > MOST_RAMP_MULTIPLE * RAMP_WHOLE:
        raise ValueError(
            f"{quote(text)} is above {MOST_RAMP_MULTIPLE:,}, or has over three decimals"
        )
    return int(parts)
