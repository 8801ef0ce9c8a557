"""Reads how a player plays: a named style, or a chart."""

from __future__ import annotations

from fractions import Fraction

from casino.games.blackjack.chart_sheets import read_chart, with_chart_inline
from casino.games.blackjack.game import STYLES, Blackjack, PlayingStrategy
from casino.reading.tree import Node


def read_way(node: Node | None, game: Blackjack, owner: str, mistakes: Fraction) -> PlayingStrategy:
    """A chart is named after its `owner`."""
    if node is None:
        return PlayingStrategy(mistakes=mistakes)
    if (node := with_chart_inline(node)).is_mapping:
        return PlayingStrategy(
            f"chart of {owner}", tuple(read_chart(node, game.stated).items()), mistakes
        )
    return PlayingStrategy(
        node.one_of({style: style for style in STYLES}, "way to play"), mistakes=mistakes
    )
