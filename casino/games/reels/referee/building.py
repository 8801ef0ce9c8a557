"""Makes the referee's records from the stated rules."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

from casino.core.money import UNLIMITED
from casino.games.reels.referee.records import (
    EVERY_BIT,
    BonusSymbol,
    Column,
    PayingRun,
    Screen,
    Symbol,
    ValueDrawing,
    VideoReferee,
    WindowBoard,
)
from casino.games.reels.stated import DrawMark, GameMode, Reading, VideoRules, Weights


def referee_for(rules: VideoRules, is_bought: bool) -> VideoReferee:
    return VideoReferee(
        base=_screen(rules, rules.base),
        free=_screen(rules, rules.free or rules.base),
        lines=[row for line in rules.lines for row in line],
        direction=rules.direction,
        combining=rules.combining,
        reading=rules.reading,
        cascade=rules.cascade,
        window_multipliers=list(rules.cascade_multipliers or [1]),
        max_win=UNLIMITED if rules.max_win is None else rules.max_win,
        bought_spins=min(rules.base.spins.items())[1] if is_bought else 0,
        left=PayingRun(),
        right=PayingRun(),
    )


def _drawing(mark: DrawMark, fixed: int, weights: Weights) -> ValueDrawing:
    drawn = dict(weights) or {fixed: 1}
    return ValueDrawing(
        mark=int(mark), values=list(drawn), weights=list(drawn.values()), total=sum(drawn.values())
    )


def _board(rules: VideoRules, nothing: Symbol) -> WindowBoard:
    places = (rules.reels + 2) * (rules.rows + 1)
    return WindowBoard(
        cells=[nothing] * places,
        stands_for=[0] * places,
        joins=[0] * places,
        within_two=[0] * places,
        looked_at=[0] * places,
        steps=[-1, 1, -rules.rows - 1, rules.rows + 1],
        group=[0] * places,
    )


def _screen(rules: VideoRules, mode: GameMode) -> Screen:
    counts, wilds = range(rules.rows * rules.reels + 1), {w.symbol: w for w in mode.wilds}
    is_runs, has_expanding = rules.reading == Reading.RUNS, any(w.expands for w in mode.wilds)

    def symbol(name: str, stands_for: int) -> Symbol:
        wild, scatter_pays = wilds.get(name), {0: 0, **mode.scatters.get(name, {})}
        pays, times = {0: 0, **mode.pays.get(name, {})}, wild.multiplier if wild else 1
        made = Symbol(
            multipliers=_drawing(DrawMark.WILD, times, wild.multipliers if wild else ()),
            pays=[pays.get(n, 0 if is_runs else -1) for n in counts],
            scatter_pays=[scatter_pays.get(n, -1) for n in counts],
            is_multiplied=[(name, n) not in mode.not_multiplied for n in counts],
            is_wild=bool(wild),
            is_first_wild=bool(wild) and wild == mode.wilds[0],
            stands_for=EVERY_BIT if wild else stands_for,
            multiplier=times,
            expands=wild.expands if wild else False,
            is_sticky=wild.sticky if wild else False,
            screen_multiplier=rules.full_screen_multiplier if name in rules.full_screen else 1,
        )
        made.kind = made
        for multiplier in made.multipliers.values if wild else ():
            made.faces.append(copy(made))
            made.faces[-1].multiplier = multiplier
        return made

    def column(strip: Sequence[str]) -> Column:
        shown = [nothing] * rules.rows
        return Column(
            strip=[named[name] for name in strip],
            shown=shown,
            for_lines=shown.copy() if has_expanding else shown,
            stuck=shown.copy(),
            has_paid=[0] * rules.rows,
            fitting=shown.copy(),
            alike=[0] * rules.rows,
        )

    names, nothing = sorted(set(mode.pays).union(mode.scatters, wilds, *mode.strips)), symbol("", 0)
    # Symbols that share a bit only let fewer lines and cells be passed over.
    named = {name: symbol(name, 1 << number % 63) for number, name in enumerate(names)}
    for name in mode.pays:
        for each in wilds if name in wilds else [name]:  # any mix of wilds pays as the first kind
            named[each].pays_as = named[name]
    shortest = min(n for pays in mode.pays.values() for n in pays)
    columns, symbols = [column(strip) for strip in mode.strips], [*named.values(), nothing]
    for number, each_symbol in enumerate(symbols):
        each_symbol.number = number
    has_sticky = any(wild.sticky for wild in mode.wilds)
    needs_cells = rules.lines or rules.cascade or rules.full_screen or has_expanding or has_sticky
    counted = {mode.trigger, *mode.scatters, *(bonus.symbol for bonus in mode.bonuses)}
    screen = Screen(
        columns=columns,
        symbols=symbols,
        has_plain_ways=is_runs and not needs_cells,
        counted=[named[name] for name in names if name in counted],
        wild_columns=columns.copy(),
        wilds=[named[name] for name in wilds],
        nothing=nothing,
        has_expanding=has_expanding,
        has_faces=any(wild.sticky or wild.multipliers for wild in mode.wilds),
        has_sticky=has_sticky,
        heights=_drawing(DrawMark.HEIGHT, rules.rows, rules.heights),
        multipliers=_drawing(DrawMark.FEATURE, mode.multiplier, mode.multipliers),
        board=_board(rules, nothing),
        paying=[named[name] for name in mode.pays],
        scatters=[named[name] for name in mode.scatters],
        trigger=named.get(mode.trigger),
        bonuses=[BonusSymbol(symbol=named[b.symbol], fewest=b.fewest) for b in mode.bonuses],
        shortest_run=shortest,
        spins=[{0: 0, **mode.spins}.get(n, -1) for n in counts],
    )
    if screen.has_plain_ways:
        for each_column in columns:
            _count_views(screen, each_column)
    return screen


def _count_views(screen: Screen, column: Column) -> None:
    for top in range(len(column.strip)):
        for height in screen.heights.values:
            bits, counts = 0, [0] * len(screen.symbols)
            for stop in range(top, top + height):
                cell = column.strip[stop % len(column.strip)]
                bits |= cell.stands_for
                counts[cell.number] += 1
            column.view_bits.append(bits)
            column.view_counts += counts
