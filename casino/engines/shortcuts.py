"""Plays a flat bettor's rounds in a loop that calls nothing, for both compiled engines."""

from casino.core.compiled.streams import position_of, rewind
from casino.core.graphs import follow_path
from casino.core.money import scale
from casino.core.records import inlined, portable
from casino.core.streams import Stream
from casino.floor.state import Player
from casino.games.rounds import GOES_ON, Shortcut, Spot


@inlined
def steady_gains(player: Player, most: int) -> tuple[int, int]:
    """Return the least gain with which the same stake follows, and the least that is too much."""
    lowest = max(player.sitting.lowest, player.wallet + player.spot.stake)
    return lowest - player.balance, min(player.plan.goal - player.balance, most)


@inlined
def divided_once(stake: int, denominator: int) -> tuple[int, int]:
    """Return the two, or else their whole quotient and 1, which spares each round a division."""
    if stake % denominator:
        return stake, denominator
    return stake // denominator, 1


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
    cents, per = divided_once(stake, spot.payoff.denominator)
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
