"""Plays a game's `Shortcut` within a kernel, which is much quicker than a call of its `play`."""

from casino.core.compiled.streams import position_of, rewind
from casino.core.graphs import follow_path
from casino.core.records import inlined
from casino.core.streams import Stream
from casino.games.rounds import GOES_ON, Rules, Spot, resolve


@inlined
def play_unlogged(rules: Rules, spot: Spot, stream: Stream) -> None:
    """Do as `rules.play` does with no log."""
    shortcut = rules.shortcut
    if shortcut:
        before = position_of(stream)
        amount, code = follow_path(shortcut.graph, stream, None)
        if shortcut.endings[code] != GOES_ON:
            resolve(spot, min(amount + shortcut.endings[code], shortcut.most), 0)
            return
        rewind(stream, before)
    rules.play(rules, spot, stream, None)
