"""Reads how a group plays at blackjack: `play`, `mistakes`, and a counter's `ramp`."""

from __future__ import annotations

from fractions import Fraction

from casino.core.errors import quote
from casino.floor.strategies import HI_LO, RAMP_COUNTS, RAMP_WHOLE
from casino.games.blackjack.game import HAND, Blackjack, HandBet
from casino.games.blackjack.ways import read_way
from casino.games.playable import Bet
from casino.reading import values
from casino.reading.section import Section
from casino.reading.tree import Node
from casino.scenario.model import Choice, Group

MOST_MULTIPLE = 10_000


def with_way_of_playing(section: Section, choices: tuple[Choice, ...]) -> tuple[Choice, ...]:
    """The group's own hand, with its own odds, takes the place of the game's."""
    if not any(choice.pit.game.has_decisions for choice in choices):
        for key in (key for key in ("play", "mistakes") if key in section and choices):
            games = " or ".join(dict.fromkeys(choice.pit.game.name for choice in choices))
            section.complain(
                key, f"'{key}' is for blackjack: a player has no decisions to set at {games}"
            )
        return choices
    mistakes = section.parse("mistakes", _mistakes)
    return tuple(_as_played(section, choice, mistakes) for choice in choices)


def _mistakes(text: str) -> Fraction:
    if text.strip() == "1":
        raise ValueError("1 is ambiguous as a share: write 1% or 100%")
    return values.probability(text)


def _as_played(section: Section, choice: Choice, mistakes: Fraction) -> Choice:
    game = choice.pit.game
    if not isinstance(game, Blackjack):
        return choice
    names = [bet.name for bet, _ in choice.bets]
    if HAND not in names or (len(names) > 1 and not choice.layout):
        side = next(name for name in names if name != HAND)
        raise section["layout" if choice.layout else "bets"].error(
            f"{side} is a side bet, so it needs a hand beside it: 'layout: {{hand: 25, {side}: 5}}'"
        )
    play = section.get("play", lambda node: node, None)
    hand = game.hand(read_way(play, game, section.node.key, mistakes))

    def own(bet: Bet) -> Bet:
        return hand if bet.name == HAND else bet

    hand_first = sorted(choice.layout, key=lambda entry: entry.name != HAND)
    return choice._replace(
        bets=tuple((own(bet), share) for bet, share in choice.bets),
        layout=tuple(entry._replace(bets=tuple(map(own, entry.bets))) for entry in hand_first),
    )


def counts_cards(group: Group, choice: Choice) -> bool:
    """For their stakes, for their plays, or for both."""
    plays_by_count = any(isinstance(bet, HandBet) and bet.way.counts for bet, _ in choice.bets)
    return plays_by_count or group.strategy == HI_LO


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
    if parts.denominator > 1 or parts > MOST_MULTIPLE * RAMP_WHOLE:
        raise ValueError(f"{quote(text)} is above {MOST_MULTIPLE:,}, or has over three decimals")
    return int(parts)
