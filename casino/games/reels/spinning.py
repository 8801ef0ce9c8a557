"""One wager on a reel machine, free spins included."""

from casino.core.graphs import Graph, draw_logged, follow_path
from casino.core.logs import Log
from casino.core.pickers import Picker, pick
from casino.core.records import inlined, portable, record
from casino.core.streams import Stream
from casino.games.reels.stated import MOST_WINDOWS
from casino.games.rounds import Rules, Spot, resolve

MASK_BITS = 62  # further lines share these bits, which only makes the masks less strict
MASKED_REELS = 3
# The powers of two up to 2**65 leave different remainders by 67, which finds a bit by look-up.
BIT_PRIME = 67
END_OF_STOPS = 0  # stops are logged from 1


@record
class SpinningReel:
    view_at: list[int]  # by stop: a position in `SpinningReels.views`
    stop: int = 0  # in the top row, in the spin under way
    shown: int = 0  # the position of its view
    # What follows is used only by rules that look at single cells.
    strip: list[int]
    cells: list[int]  # by row: its symbol
    going: int = 0  # a bit for each row whose cell has paid
    marks: list[int]  # by line, row and symbol
    columns: list[int]  # by symbol code


@record
class PrizeWheel:
    picker: Picker
    prizes: list[int]
    results: list[int]  # what each adds to the wager's result


@record
class SpinningBonus:
    starts: list[int]  # by scatter code: the count that starts it, or 0
    most: int  # of those counts
    wheels: list[PrizeWheel]  # by count, from the most down
    started_by: int = 0  # in the wager under way


@record
class SpinningReels:
    """A `ReelSet` in flat tables."""

    graph: Graph | None = None  # from `graphing`. It pays a spin without the views and states
    reels: list[SpinningReel]
    # For each view: its column for each line, then the masks, then its scatter code. A mask has
    # a bit for each line that can still win in some one way.
    views: list[int]
    masks: int  # how many a view has
    # For each state, by column: the position of the next. After the last reel, a state is a win:
    # its value, and then a bit for each reel that it pays on.
    states: list[int]
    starts: list[int]  # by line: a position in `states`
    bit_numbers: list[int]  # by a bit's remainder
    bonuses: list[SpinningBonus]
    # By scatter code
    scatter_pays: list[int]
    triggers: list[int]
    paying_scatters: list[int]  # a bit for each
    # By symbol
    scatter_marks: list[int]
    scatter_bits: list[int]
    screen_multipliers: list[int]
    cascades: bool = False
    reads_cells: bool = False
    # Of the spin under way
    trigger_count: int = 0
    windows_shown: int = 0


@record
class ReelRules(Rules):
    base: SpinningReels
    free: SpinningReels
    # By the count of the scatter that wins them
    free_spins: list[int]
    more_free_spins: list[int]
    max_win: int
    bought_spins: int  # 0 if they are not for sale


def play_reels(rules: ReelRules, spots: Spot | None, stream: Stream, draws: Log | None) -> None:
    outcome = draws.rows() if draws else 0
    if spots:  # a machine takes one bet a spin
        resolve(spots, wager(rules, spots.payoff.is_bought, stream, draws), outcome)


@inlined
def wager(rules: ReelRules, is_bought: bool, stream: Stream, draws: Log | None) -> int:
    """Play a paid spin, or bought free spins, and all that follows. Return the wager's result."""
    reel_set, spins_won, total, left = rules.base, rules.free_spins, 0, 1
    if is_bought:
        reel_set, spins_won, left = rules.free, rules.more_free_spins, rules.bought_spins
    while left > 0:
        if reel_set.graph:
            lines, code = follow_path(reel_set.graph, stream, draws)
            total += lines + _read_scatters(reel_set, code)
        else:
            for reel in reel_set.reels:
                reel.stop = draw_logged(len(reel.view_at), stream, draws)
            total += pay_spin(reel_set)
        left += spins_won[reel_set.trigger_count] - 1
        reel_set, spins_won = rules.free, rules.more_free_spins
    if draws is not None:
        draws.append(END_OF_STOPS)
    for bonus in rules.base.bonuses:
        total += play_bonus(bonus, stream, draws)
    return min(total, rules.max_win)


@inlined
def play_bonus(bonus: SpinningBonus, stream: Stream, draws: Log | None) -> int:
    """Draw a prize if the bonus has started. Log the count that started it, and the prize."""
    prize = result = 0
    if bonus.started_by:
        wheel = bonus.wheels[bonus.most - bonus.started_by]
        picked = pick(wheel.picker, stream.word())
        prize, result = wheel.prizes[picked], wheel.results[picked]
    if draws is not None:
        draws.append(bonus.started_by)
        draws.append(prize)
    bonus.started_by = 0
    return result


@inlined
def _start_bonuses(reel_set: SpinningReels, code: int) -> None:
    """Start those that a window calls for, unless an earlier window of the spin has."""
    for bonus in reel_set.bonuses:
        if not bonus.started_by:
            bonus.started_by = bonus.starts[code]


@inlined
def _read_scatters(reel_set: SpinningReels, code: int) -> int:
    """Return what the scatters pay, and note the counts that may win free spins or a bonus."""
    _start_bonuses(reel_set, code)
    reel_set.trigger_count = reel_set.triggers[code]
    return reel_set.scatter_pays[code]


@inlined
def pay_spin(reel_set: SpinningReels) -> int:
    """Return what the reels pay where they have stopped."""
    code, code_at = 0, len(reel_set.starts) + reel_set.masks
    for reel in reel_set.reels:
        reel.shown = reel.view_at[reel.stop]
        code += reel_set.views[reel.shown + code_at]
    lines, scatters = _line_wins(reel_set), _read_scatters(reel_set, code)
    if reel_set.reads_cells and lines + scatters:
        _show_cells(reel_set)
        if reel_set.cascades:
            return _cascade(reel_set)
        lines *= _screen_multiplier(reel_set)
    return lines + scatters


@inlined
def _line_wins(reel_set: SpinningReels) -> int:
    reels, views, states = reel_set.reels, reel_set.views, reel_set.states
    lines, last = len(reel_set.starts), len(reels) - 1
    # Only the lines that the first three reels leave open are followed.
    first, second, third = reels[0].shown, reels[min(1, last)].shown, reels[min(2, last)].shown
    open_lines = value = 0
    for at in range(lines, lines + reel_set.masks):
        open_lines |= views[first + at] & views[second + at] & views[third + at]
    while open_lines:
        bit = open_lines & -open_lines
        open_lines ^= bit
        line = reel_set.bit_numbers[bit % BIT_PRIME]
        while line < lines:
            state = reel_set.starts[line]
            for reel in reels:
                state = states[state + views[reel.shown + line]]
            value += states[state]
            line += MASK_BITS
    return value


@portable
def _show_cells(reel_set: SpinningReels) -> None:
    for reel in reel_set.reels:
        for row in range(len(reel.cells)):
            reel.cells[row] = reel.strip[(reel.stop + row) % len(reel.strip)]


@portable
def _screen_multiplier(reel_set: SpinningReels) -> int:
    symbol = reel_set.reels[0].cells[0]
    for reel in reel_set.reels:
        for cell in reel.cells:
            if cell != symbol:
                return 1
    return reel_set.screen_multipliers[symbol]


@portable
def _cascade(reel_set: SpinningReels) -> int:
    total = reel_set.windows_shown = 0
    while reel_set.windows_shown < MOST_WINDOWS:
        reel_set.windows_shown += 1
        won = _mark_lines(reel_set) * _screen_multiplier(reel_set) + _mark_scatters(reel_set)
        if not won:
            break
        total += won
        for reel in reel_set.reels:
            _drop(reel)
    return total


@inlined
def _mark_lines(reel_set: SpinningReels) -> int:
    """Return what the lines pay in a cascade's window, and mark their cells to go."""
    states, symbols, won = reel_set.states, len(reel_set.scatter_marks), 0
    rows = len(reel_set.reels[0].cells)
    for line in range(len(reel_set.starts)):
        state, first = reel_set.starts[line], line * rows * symbols
        for reel in reel_set.reels:
            symbol_code = 0
            for row in range(rows):
                symbol_code += reel.marks[first + row * symbols + reel.cells[row]]
            state = states[state + reel.columns[symbol_code]]
            if not state:
                break
        if state:
            won += states[state]
            paying_reels = states[state + 1]
            for reel in reel_set.reels:
                if paying_reels & 1:
                    for row in range(rows):
                        mark = reel.marks[first + row * symbols + reel.cells[row]]
                        reel.going |= (mark > 0) << row
                paying_reels >>= 1
    return won


@inlined
def _mark_scatters(reel_set: SpinningReels) -> int:
    code = 0
    for reel in reel_set.reels:
        for cell in reel.cells:
            code += reel_set.scatter_marks[cell]
    reel_set.trigger_count = max(reel_set.trigger_count, reel_set.triggers[code])
    _start_bonuses(reel_set, code)
    paying = reel_set.paying_scatters[code]
    if paying:
        for reel in reel_set.reels:
            for row in range(len(reel.cells)):
                reel.going |= (reel_set.scatter_bits[reel.cells[row]] & paying > 0) << row
    return reel_set.scatter_pays[code]


@inlined
def _drop(reel: SpinningReel) -> None:
    for row in range(len(reel.cells)):
        if reel.going >> row & 1:
            for above in range(row, 0, -1):
                reel.cells[above] = reel.cells[above - 1]
            reel.stop = reel.stop - 1 if reel.stop else len(reel.strip) - 1
            reel.cells[0] = reel.strip[reel.stop]
    reel.going = 0
