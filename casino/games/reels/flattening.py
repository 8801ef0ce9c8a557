"""Lays a machine's tables out flat, as `spinning` reads them."""

import numpy as np

from casino.core.streams import Words
from casino.games.reels.modes import ModeTables
from casino.games.reels.pay_rules import Win
from casino.games.reels.reel_set import ReelSet
from casino.games.reels.spinning import (
    BIT_PRIME,
    MASK_BITS,
    MASKED_REELS,
    SpinningBonus,
    SpinningReel,
    SpinningReels,
)

BIT_NUMBERS = {2**bit % BIT_PRIME: bit for bit in range(MASK_BITS)}


def _add_mode(flat: SpinningReels, mode: ModeTables) -> None:
    """Fill in what a video machine has beyond its lines: scatters, full screens and cascades."""
    rules = mode.rules
    flat.scatter_pays, flat.triggers = mode.scatter_pays.tolist(), mode.triggers.tolist()
    flat.cascades, flat.reads_cells = rules.cascade, mode.reads_cells
    flat.screen_multipliers = [
        rules.full_screen_multiplier if symbol in rules.full_screen else 1
        for symbol in mode.symbols
    ]
    for reel, spinning in zip(mode.reels, flat.reels, strict=True):
        spinning.strip = reel.strip.tolist() if flat.reads_cells else []
        if rules.cascade:
            spinning.marks = reel.marks.ravel().tolist()
            every_code = np.arange(reel.symbol_codes[-1] + 1)
            spinning.columns = reel.symbol_codes.searchsorted(every_code).tolist()
    bits = {each.symbol: 1 << at for at, each in enumerate(mode.scatters)}
    codes, paying = np.arange(len(mode.triggers)), np.zeros_like(mode.triggers)
    for each in mode.scatters:
        paying[np.array(each.pays)[each.count_in(codes)] > 0] += bits[each.symbol]
    flat.scatter_bits = [bits.get(symbol, 0) for symbol in mode.symbols]
    flat.paying_scatters = paying.tolist()


def flatten(reel_set: ReelSet) -> SpinningReels:
    reels, views, scatter_marks = [], list[int](), reel_set.scatter_marks
    for at, reel in enumerate(reel_set.reels):
        masks = _masks(reel_set, at)
        table = np.column_stack([reel.seen, masks, scatter_marks[reel.cells].sum(axis=1)])
        view_at = (len(views) + table.shape[1] * reel.views).tolist()
        cells = [0] * reel.rows
        reels.append(SpinningReel(view_at=view_at, strip=[], cells=cells, marks=[], columns=[]))
        views += table.ravel().tolist()
    states, starts = _states(reel_set)
    flat = SpinningReels(
        reels=reels,
        views=views,
        masks=masks.shape[1],
        states=states,
        starts=starts,
        bit_numbers=[BIT_NUMBERS.get(remainder, 0) for remainder in range(BIT_PRIME)],
        bonuses=[
            SpinningBonus(starts=starts.tolist(), most=bonus.most, wheels=[])
            for bonus, starts in zip(reel_set.bonuses, reel_set.bonus_starts, strict=True)
        ],
        scatter_pays=[0] * reel_set.code_count,
        triggers=[0] * reel_set.code_count,
        paying_scatters=[0],
        scatter_marks=scatter_marks.tolist(),
        scatter_bits=[],
        screen_multipliers=[],
    )
    if isinstance(reel_set, ModeTables):
        _add_mode(flat, reel_set)
    return flat


def _masks(reel_set: ReelSet, at: int) -> Words:
    """Return the lines that can still win, as bits, by view and way to win."""
    reel, families = reel_set.reels[at], reel_set.first_states[1:]
    can_win = np.array(
        [
            [reel_set.rule.can_win(start, at, s) for s in reel.symbol_codes.tolist()]
            for start in families
        ]
    )
    if at >= MASKED_REELS:
        return np.zeros((len(reel.cells), can_win.shape[2]), np.int64)
    bits = 1 << np.arange(reel_set.line_count) % MASK_BITS
    by_way = (way[reel_set.starts - 1, reel.seen] * bits for way in can_win.transpose(2, 0, 1))
    return np.column_stack([np.bitwise_or.reduce(lines, axis=1) for lines in by_way])


def _states(reel_set: ReelSet) -> tuple[list[int], list[int]]:
    """Return the states, laid out from the wins back, and the starts. A lost line stays at 0."""
    widest = max(len(reel.symbol_codes) for reel in reel_set.reels)
    wins = np.array([[win.value, _paying_reels(win)] for win in reel_set.wins])
    parts = [np.zeros(widest, np.int64), wins.ravel()]
    positions = widest + 2 * np.arange(len(wins))
    for reel in reversed(reel_set.reels):
        positions[0], used = 0, sum(map(len, parts))
        parts.append(positions[reel.follow].ravel())
        positions = used + len(reel.symbol_codes) * np.arange(len(reel.follow))
    return np.concatenate(parts).tolist(), positions[reel_set.starts].tolist()


def _paying_reels(win: Win) -> int:
    reels = {reel for run in win.runs for reel in range(run.start, run.start + run.length)}
    return sum(1 << reel for reel in reels)
