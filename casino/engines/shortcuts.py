"""Plays a flat bettor's rounds by a game's `Shortcut`, in a loop that calls nothing."""

from casino.core.compiled.streams import position_of, rewind
from casino.core.graphs import follow_path
from casino.core.money import scale
from casino.core.records import portable
from casino.core.streams import Stream
from casino.games.rounds import GOES_ON, Shortcut, Spot


@portable
def take_shortcut(
    shortcut: Shortcut,
    spot: Spot,
    stream: Stream,
    gains: tuple[int, int],
    wins: list[int],
    first: int,
    end: int,
) -> tuple[int, int, int]:
    """Put the house's wins in `wins[first:end]`. Return their number, sum and lowest running sum.

    It stops, with the stream, just before a round that needs the game's `play`, or that would take
    the player's gain below the first of `gains` or as far as the second.
    """
    if spot.payoff.is_bought:
        return 0, 0, 0
    graph, endings, most = shortcut.graph, shortcut.endings, shortcut.most
    stake, returns, (least, too_much) = spot.stake, spot.payoff.returns, gains
    cents, per = stake, spot.payoff.denominator
    if stake % per == 0:  # dividing once spares a division for each round
        cents, per = stake // per, 1
    gain, peak, at = 0, 0, first
    while at < end:
        before = position_of(stream)
        amount, code = follow_path(graph, stream, None)
        if endings[code] == GOES_ON:
            rewind(stream, before)
            break
        result = min(amount + endings[code], most)
        win = stake - scale(cents, returns[result] if len(returns) else result, per)
        if not least <= gain - win < too_much:
            rewind(stream, before)
            break
        wins[at] = win
        gain, peak, at = gain - win, max(peak, gain - win), at + 1
    return at - first, -gain, -peak
