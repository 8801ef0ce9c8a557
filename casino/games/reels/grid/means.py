"""The exact mean of each win in a spin's first window, counted a reel at a time.

Reels are independent, even once wilds have stuck to them. So each has its own chance of each
*view*, which lists the *faces* that it shows: symbols, or wilds with the multiplier that they drew.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import product
from math import prod
from operator import add
from typing import Any, NamedTuple, TypeVar

from casino.core.long_work import Advance, long_work
from casino.core.streams import whole_weights
from casino.games.family import TooLargeToCount
from casino.games.reels.modes import listed_count
from casino.games.reels.pay_rules import Lines, Path, Ways, Win, faces_of, symbol_shown
from casino.games.reels.stated import Direction, GameMode, Reading, VideoRules, mean_of

# Work is counted in steps, each of which takes about 2 microseconds.
FEW_STEPS, MANY_STEPS = 300_000, 20_000_000
Sorting = TypeVar("Sorting", bound=Hashable)
View = tuple[str, ...]
Views = Mapping[View, int]  # with the weight of each
# A win's symbol and its length or count, its weight, and that weight times its credits
Found = Iterator[tuple[str, int, int, int]]


class WinName(NamedTuple):
    part: str  # "lines", "scatters" or "full screens"
    symbol: str
    size: int  # its length, or its count


class MeanWin(NamedTuple):
    hits: Fraction = Fraction()  # in one spin, on average
    paid: Fraction = Fraction()


Means = dict[WinName, MeanWin]


class CellGroup(NamedTuple):
    """Joined cells of one symbol and wilds."""

    rows: int  # a bit for each that it has on the latest reel
    size: int  # up to the largest that is listed
    has_own: bool
    multiplier: int


def window_means(
    rules: VideoRules, mode: GameMode, shares: Sequence[Fraction], most_steps: int
) -> Means | None:
    """Return the sums over some spins in a row, each times its share, or None if that is too long.

    The spins differ only where wilds stick.
    """
    with long_work("steps of the mean counted, at most", most_steps) as tick:
        try:
            return WindowCounter(rules, mode, most_steps, tick).means(shares)
        except TooLargeToCount:
            return None


def symbol_chances(rules: VideoRules, mode: GameMode, symbol: str) -> dict[int, Fraction]:
    """Return the chance of each count of a symbol in a first window where none has stuck."""
    return _counts([_as_weights(_plain_views(rules, strip)) for strip in mode.strips], symbol)


def _plain_views(rules: VideoRules, strip: Sequence[str]) -> dict[View, Fraction]:
    heights, seen = rules.heights or ((rules.rows, 1),), Counter[View]()
    for stop in range(len(strip)):
        tallest = tuple(strip[(stop + row) % len(strip)] for row in range(rules.rows))
        for height, weight in heights:
            seen[tallest[:height]] += weight
    total = seen.total()
    return {view: Fraction(weight, total) for view, weight in seen.items()}


def _as_weights(chances: Mapping[View, Fraction]) -> Views:
    return dict(zip(chances, whole_weights(chances.values()), strict=True))


def _sorted_by(views: Views, key: Callable[[View], Sorting]) -> Counter[Sorting]:
    """Return the weights of the views, added up by their key."""
    weights = Counter[Sorting]()
    for view, weight in views.items():
        weights[key(view)] += weight
    return weights


def _counts(reels: Sequence[Views], symbol: str) -> dict[int, Fraction]:
    ways = Counter({0: 1})
    for views in reels:
        shown = _sorted_by(views, lambda view: [*map(symbol_shown, view)].count(symbol))
        before, ways = ways, Counter()
        for (so_far, times), (more, weight) in product(before.items(), shown.items()):
            ways[so_far + more] += times * weight
    total = ways.total()
    return {count: Fraction(times, total) for count, times in sorted(ways.items())}


class WindowCounter:
    def __init__(self, rules: VideoRules, mode: GameMode, most_steps: int, tick: Advance) -> None:
        self._rules, self._mode, self._steps_left, self._tick = rules, mode, most_steps, tick
        self._rule: Lines | Ways = Lines(rules, mode) if rules.lines else Ways(rules, mode)
        self._step = cache(self._rule.step)
        self._faces = {wild.symbol: faces_of(wild) for wild in mode.wilds}
        self._sticky = {wild.symbol for wild in mode.wilds if wild.sticky}
        self._expanding = {wild.symbol for wild in mode.wilds if wild.expands}

    def means(self, shares: Sequence[Fraction]) -> Means:
        rules, mode, found = self._rules, self._mode, defaultdict[WinName, MeanWin](MeanWin)
        first = rules.cascade_multipliers[0] if rules.cascade_multipliers else 1
        multiplier = mean_of(mode.multipliers) if mode.multipliers else mode.multiplier
        spins = zip(*map(self._spins_of, mode.strips), strict=True)
        for share, reels in zip(shares if self._sticky else [sum(shares)], spins, strict=False):
            for name, (hits, credits) in self._of_spin(reels):
                is_plain = (name.symbol, name.size) in mode.not_multiplied
                paid = credits * first * (1 if is_plain else multiplier)
                found[name] = MeanWin(*map(add, found[name], (share * hits, share * paid)))
        return dict(found)

    def _spend(self, steps: int, times_over: int = 1) -> None:
        """Raise TooLargeToCount unless there is time for these steps, so many times over."""
        if steps * times_over > self._steps_left:
            raise TooLargeToCount("this machine is too large to count")
        self._steps_left -= steps
        self._tick(steps)

    # What a reel shows

    def _spins_of(self, strip: Sequence[str]) -> Iterator[Views]:
        """Yield a reel's views on each spin in turn."""
        plain = _plain_views(self._rules, strip)
        stuck = {("",) * self._rules.rows: Fraction(1)}
        while True:
            views = defaultdict[View, Fraction](Fraction)
            self._spend(2 * len(stuck) * len(plain))
            for (held, chance), (view, own) in product(stuck.items(), plain.items()):
                for faces, drawn in self._landings(held, view).items():
                    views[faces] += chance * own * drawn
            yield _as_weights(views)
            stuck = defaultdict(Fraction)
            for faces, chance in views.items():
                stuck[tuple(f if symbol_shown(f) in self._sticky else "" for f in faces)] += chance

    def _landings(self, held: View, view: View) -> Mapping[View, Fraction]:
        """Return the faces that a view may show, behind the wilds that are held."""
        rules = self._rules
        has_order = rules.lines or rules.reading == Reading.CLUSTERS or self._sticky
        landed = {View(): Fraction(1)}
        for wild, symbol in zip(held, view, strict=False):
            if wild or len(self._faces.get(symbol, ())) < 2:
                landed = {(*faces, wild or symbol): chance for faces, chance in landed.items()}
                continue
            self._spend(4 * len(landed) * len(self._faces[symbol]))
            before, landed = landed, defaultdict(Fraction)
            for (faces, chance), face in product(before.items(), self._faces[symbol]):
                longer = (*faces, face.name) if has_order else sorted([*faces, face.name])
                landed[tuple(longer)] += chance * face.chance
        return landed

    def _expanded(self, view: View) -> View:
        filling = (face for face in view if symbol_shown(face) in self._expanding)
        return next(((face,) * len(view) for face in filling), view)

    # What the reels pay

    def _of_spin(self, reels: Sequence[Views]) -> Iterator[tuple[WinName, MeanWin]]:
        rules, total = self._rules, prod(sum(views.values()) for views in reels)
        for symbol, pays in self._mode.scatters.items():
            for count, chance in _counts(reels, symbol).items():
                if listed := listed_count(pays, count):
                    yield (
                        WinName("scatters", symbol, listed),
                        MeanWin(chance, chance * pays[listed]),
                    )
        parts = [("lines", reels, 1)]
        for symbol in dict.fromkeys(rules.full_screen):
            filled = [
                {view: n for view, n in views.items() if set(map(symbol_shown, view)) == {symbol}}
                for views in reels
            ]
            if all(filled):
                parts.append(("full screens", filled, rules.full_screen_multiplier - 1))
        for part, shown, factor in parts:
            for symbol, count, hits, credits in self._wins(shown):
                if credits:
                    mean = MeanWin(Fraction(hits, total), Fraction(credits * factor, total))
                    yield WinName(part, symbol, count), mean

    def _wins(self, reels: Sequence[Views]) -> Found:
        rules, pays = self._rules, self._mode.pays
        self._spend(sum(map(len, reels)) * (len(rules.lines) or 3 * len(pays)))
        if self._expanding:
            reels = [_sorted_by(views, self._expanded) for views in reels]
        if rules.reading != Reading.RUNS:
            for at, symbol in enumerate(pays):
                yield from self._groups(reels, symbol, len(pays) - at)
        elif rules.lines or rules.direction != Direction.LEFT:
            yield from self._runs(reels)
        else:
            for symbol in pays:
                yield from self._ways_from_the_left(reels, symbol)

    def _runs(self, reels: Sequence[Views]) -> Found:
        """Follow each line's states through the pay rule. Most lines see the same chances."""
        codes_by_reel = []
        for reel, views in enumerate(reels):
            faces = sorted({face for view in views for face in view})
            by_line = (
                [dict(zip(faces, of_row, strict=True)) for of_row in of_line]
                for of_line in self._rule.marks(reel, faces).tolist()
            )
            codes = (_sorted_by(views, partial(_code_of, marks)) for marks in by_line)
            codes_by_reel.append([tuple(sorted(each.items())) for each in codes])
        alike = Counter(zip(self._rule.starts, *codes_by_reel, strict=True))
        for (start, *of_line), lines in alike.items():
            states = Counter[Any]({start: lines})
            for reel, weights in enumerate(of_line):
                self._spend(len(states) * len(weights) * (3 if self._rules.lines else 30))
                before, states = states, Counter()
                for (state, times), (code, weight) in product(before.items(), weights):
                    after = state if isinstance(state, Win) else self._step(state, reel, code)
                    states[after] += times * weight
            for win, times in states.items():
                yield from ((r.symbol, r.length, times, times * r.credits) for r in win.runs)

    def _ways_from_the_left(self, reels: Sequence[Views], symbol: str) -> Found:
        """Yield a symbol's runs, whose mean ways are a product of each reel's mean cells."""
        rule, pays = Ways(self._rules, self._mode), self._mode.pays[symbol]
        fitting = {symbol, *rule.wilds}
        totals = [sum(views.values()) for views in reels]
        carrying = [_weight_with(views, fitting) for views in reels]
        # Wilds alone pay nothing as another symbol.
        only_wild = [
            0 if symbol in rule.wilds else carries - _weight_with(views, {symbol})
            for views, carries in zip(reels, carrying, strict=True)
        ]
        paths = Counter[Any]({Path(): 1})
        for length, views in enumerate(reels, 1):
            cells = {f: sum(view.count(f) * n for view, n in views.items()) for f in fitting}
            self._spend(len(paths) * len(cells) + len(views) * len(cells) // 10)
            before, paths = paths, Counter()
            for (path, ways), face in product(before.items(), filter(cells.get, cells)):
                paths[rule.longer(path, face)] += ways * cells[face]
            if pays.get(length):
                rest = prod(totals[length:])  # less the spins in which a longer run pays
                if longer := min((n for n, pay in pays.items() if pay and n > length), default=0):
                    rest -= prod(carrying[length:longer]) * prod(totals[longer:])
                worth = rule.worths(symbol, frozenset(paths.items()))[symbol]
                hits = prod(carrying[:length]) - prod(only_wild[:length])
                yield symbol, length, hits * rest, pays[length] * worth * rest

    def _groups(self, reels: Sequence[Views], symbol: str, symbols_left: int) -> Found:
        """Follow the groups that reach the latest reel. With `anywhere`, there is only one."""
        pays, ended = self._mode.pays[symbol], Counter[CellGroup]()
        states = Counter[tuple[CellGroup, ...]]({(): 1})
        merge = cache(partial(self._merged, max(pays)))
        for reel, views in enumerate([*reels, None]):
            pieces = Counter[tuple[CellGroup, ...]](
                {(): 1}
            )  # after the last reel, every group ends
            if views is not None:
                pieces = _sorted_by(views, partial(self._pieces, symbol, merge))
            rest = prod(sum(later.values()) for later in reels[reel + 1 :])
            self._spend(len(states) * len(pieces), max(1, (len(reels) - reel) * symbols_left // 2))
            before, states = states, Counter()
            for (groups, times), (reaching, weight) in product(before.items(), pieces.items()):
                for group in groups:
                    touching = [each for each in reaching if each.rows & group.rows]
                    if touching:
                        apart = (each for each in reaching if not each.rows & group.rows)
                        reaching = (*apart, reduce(merge, touching, CellGroup(0, *group[1:])))
                    else:
                        ended[group] += times * weight * rest
                states[tuple(sorted(reaching))] += times * weight
        for group, times in ended.items():
            if group.has_own and (listed := listed_count(pays, group.size)):
                yield symbol, listed, times, times * pays[listed] * group.multiplier

    def _pieces(
        self, symbol: str, merge: Callable[[CellGroup, CellGroup], CellGroup], view: View
    ) -> tuple[CellGroup, ...]:
        """Return the groups that one reel shows by itself."""
        wilds, is_anywhere = self._rule.wilds, self._rules.reading == Reading.ANYWHERE
        pieces = [CellGroup(1, 0, False, 1)] if is_anywhere else []
        for row, face in enumerate(view):
            if face == symbol or face in wilds:
                is_own = face == symbol or symbol in wilds
                cell = CellGroup(
                    1 if is_anywhere else 1 << row, 1, is_own, 1 if is_own else wilds[face]
                )
                if is_anywhere or (pieces and pieces[-1].rows << 1 & cell.rows):
                    cell = merge(pieces.pop(), cell)
                pieces.append(cell)
        return tuple(pieces)

    def _merged(self, largest: int, one: CellGroup, other: CellGroup) -> CellGroup:
        return CellGroup(
            one.rows | other.rows,
            min(one.size + other.size, largest),
            one.has_own or other.has_own,
            self._rule.combined(one.multiplier, other.multiplier),
        )


def _code_of(marks: Sequence[Mapping[str, int]], view: View) -> int:
    return sum(of_row[face] for of_row, face in zip(marks, view, strict=False))


def _weight_with(views: Views, faces: set[str]) -> int:
    return sum(weight for view, weight in views.items() if not faces.isdisjoint(view))
