"""The manual's rules for video slots, by brute force."""

from collections import Counter
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import prod


class Endless(Exception):
    pass


def listed(table, count):
    return max((each for each in table if each <= count), default=0)


def weights_of(value):
    return value if isinstance(value, dict) else {value: 1}


def logged(stops):
    return "-".join(str(stop + 1) for stop in stops)


class Cell(str):
    times = 1  # a wild's multiplier


class Stage:
    """The base game or the free spins, of a definition whose `wild` and `scatter` are lists.

    `draw(sign, weights)` gives one of the weights' keys. A stop's sign is "-" or " ".
    """

    def __init__(self, machine, is_free):
        feature = machine.get("free_spins", {})
        self.rules = rules = {**machine, **feature} if is_free else machine
        self.wilds = {wild["symbol"]: wild for wild in rules.get("wild", [])}
        self.scatters = {each["symbol"]: each.get("pays", {}) for each in rules.get("scatter", [])}
        self.trigger = feature.get("trigger") if self.scatters.keys() - {"s"} else "s"
        self.trigger = next(iter(self.scatters)) if len(self.scatters) == 1 else self.trigger
        self.spins = feature.get("spins", {})
        if is_free and feature.get("retrigger") is not True:
            self.spins = feature.get("retrigger") or {}

    def boost(self, symbol, length):
        is_plain = length in self.rules.get("not_multiplied", {}).get(symbol, ())
        return 1 if is_plain else self.rules.get("multiplier", 1)

    def combined(self, cells):
        ways = {"highest": max, "product": prod, "sum": sum}
        return ways[self.rules["wild_multipliers"]]([c.times for c in cells if c.times > 1] or [1])

    def worth(self, cells, symbol):
        """How many times the pay counts, if these cells are read as a run of the symbol."""
        fits = all(cell == symbol or cell in self.wilds for cell in cells)
        if symbol in self.wilds:
            is_first = symbol == next(iter(self.wilds))
            return int(set(cells) == {symbol} or (is_first and fits))
        return self.combined(cells) if fits and symbol in cells else 0

    def lane(self, window, rows, symbols):
        """The pay and the cells of a line, or of one symbol's ways. `rows` are by reel."""
        reels, runs = len(window), []

        def cells_of(symbol, reel):
            return [(reel, row) for row in rows[reel] if window[reel][row] in (symbol, *self.wilds)]

        for symbol, start in product(symbols, range(reels)):
            for length, pay in self.rules["pays"][symbol].items():
                if (end := start + length) <= reels:
                    paths = product(
                        *([window[at][r] for r in rows[at]] for at in range(start, end))
                    )
                    credits = Fraction(pay) * sum(self.worth(path, symbol) for path in paths)
                    paid = credits * self.boost(symbol, length)
                    is_ways = self.rules["lines"] == "ways"
                    rank = (length, credits) if is_ways else (credits, paid, length)
                    cells = {cell for at in range(start, end) for cell in cells_of(symbol, at)}
                    runs += [((*rank, -start), start, end, paid, cells)] * bool(credits)
        left, right = [r for r in runs if r[1] == 0], [r for r in runs if r[2] == reels]
        is_full = any(all(cells_of(symbol, at) for at in range(reels)) for symbol in symbols)
        groups = {
            "left": [left],
            "any": [runs],
            "both": [left + right] if is_full else [left, right],
        }
        best = [max(g, key=lambda run: run[0]) for g in groups[self.rules["direction"]] if g]
        return sum(run[3] for run in best), {cell for run in best for cell in run[4]}

    def groups(self, window, symbol):
        places = {(x, y): cell for x, reel in enumerate(window) for y, cell in enumerate(reel)}
        groups = [{at} for at, cell in places.items() if cell == symbol or cell in self.wilds]
        for x, y in list(places):
            for near in ((x + 1, y), (x, y + 1)):
                pair = [g for g in groups if (x, y) in g or near in g]
                if len(pair) == 2:
                    groups = [g for g in groups if g not in pair] + [pair[0] | pair[1]]
        for group in [set().union(*groups)] if self.rules["lines"] == "anywhere" else groups:
            cells, pays = [places[at] for at in group], self.rules["pays"][symbol]
            times = 1 if symbol in self.wilds else self.combined(cells) * (symbol in cells)
            if pay := Fraction(pays.get(size := listed(pays, len(group)), 0)) * times:
                yield pay * self.boost(symbol, size), group

    def window(self, shown):
        rules, cells = self.rules, [cell for reel in shown for cell in reel]
        expanding = [symbol for symbol, wild in self.wilds.items() if wild.get("expands")]
        window = [next(([c] * len(r) for c in r if c in expanding), r) for r in shown]
        if rules["lines"] in ("anywhere", "clusters"):
            wins = [win for symbol in rules["pays"] for win in self.groups(window, symbol)]
        elif rules["lines"] == "ways":
            every = [range(len(reel)) for reel in window]
            wins = [self.lane(window, every, [symbol]) for symbol in rules["pays"]]
        else:
            lines = ([[row - 1] for row in line] for line in rules["lines"])
            wins = [self.lane(window, line, rules["pays"]) for line in lines]
        won, going = sum(pay for pay, _ in wins), set().union(*(own for _, own in wins))
        screen = rules.get("full_screen")
        if screen and len(set(cells)) == 1 and cells[0] in screen["symbols"]:
            won *= screen["multiplier"]
        for symbol, pays in self.scatters.items():
            if pay := Fraction(pays.get(count := listed(pays, cells.count(symbol)), 0)):
                won += pay * rules["cost"] * self.boost(symbol, count)
                going |= {
                    (x, y) for x, r in enumerate(shown) for y, c in enumerate(r) if c == symbol
                }
        return won, going, cells.count(self.trigger)

    def landed(self, symbol, draw):
        cell = Cell(symbol)
        if symbol in self.wilds:
            cell.times = draw("x", weights_of(self.wilds[symbol].get("multiplier", 1)))
        return cell

    def played(self, draw, multiplier=1, stuck=()):
        """Total bets won, free spins won, and the wilds that have stuck."""
        self.rules = rules = self.rules | {"multiplier": multiplier}
        strips, held, won, triggers = rules["strips"], {}, 0, 0
        for at, symbol, times in stuck:
            held[at] = Cell(symbol)
            held[at].times = times
        tops = [
            draw("-" if x else " ", dict.fromkeys(range(1, len(strip) + 1), 1)) - 1
            for x, strip in enumerate(strips)
        ]
        heights = [draw("/", weights_of(rules["rows"])) for _ in strips]
        shown = [
            [held.get((x, y)) or self.landed(strip[(top + y) % len(strip)], draw) for y in range(n)]
            for x, (strip, top, n) in enumerate(zip(strips, tops, heights, strict=True))
        ]
        stuck = tuple(
            ((x, y), str(cell), cell.times)
            for x, reel in enumerate(shown)
            for y, cell in enumerate(reel)
            if self.wilds.get(cell, {}).get("sticky")
        )
        cascade = rules.get("cascade")
        steps = cascade["multipliers"] if isinstance(cascade, dict) else [1]
        for number in range(25):
            credits, going, count = self.window(shown)
            won += credits * steps[min(number, len(steps) - 1)]
            triggers = max(triggers, count)
            if not (credits and cascade):
                spins = self.spins.get(listed(self.spins, triggers), 0)
                return won / Fraction(rules["cost"]), spins, stuck
            for x, strip in enumerate(strips):
                staying = [cell for y, cell in enumerate(shown[x]) if (x, y) not in going]
                new = range(tops[x] - heights[x] + len(staying), tops[x])
                tops[x] = new.start
                shown[x] = [self.landed(strip[at % len(strip)], draw) for at in new] + staying
        raise Endless

    def spin(self, stops):
        """Total bets won, and free spins, where nothing is drawn but the stops."""
        tops = iter(stops)

        def draw(sign, weights):
            return next(tops) + 1 if sign in "- " else next(iter(weights))

        return self.played(draw, self.rules.get("multiplier", 1))[:2]

    def cycle(self):
        return {s: self.spin(s) for s in product(*(range(len(x)) for x in self.rules["strips"]))}


class TooMany(Exception):
    pass


def every_way(play, most=700):
    """The chance of each result of `play(draw)`."""
    found, waiting = Counter(), [()]
    for _ in range(most):
        if not waiting:
            return found
        given, made, chances = waiting.pop(), [], []

        def draw(sign, weights, given=given, made=made, chances=chances):
            if len(made) >= len(given):
                waiting.extend((*made, other) for other in list(weights)[1:])
            made.append(given[len(made)] if len(made) < len(given) else next(iter(weights)))
            chances.append(Fraction(weights[made[-1]], sum(weights.values())))
            return made[-1]

        result = play(draw)
        found[result] += prod(chances)
    raise TooMany


def random_wager(machine, random):
    """An outcome as the log has it, and the total bets that it wins."""
    text, free = [], Stage(machine, True)

    def draw(sign, weights):
        (value,) = random.choices(list(weights), list(weights.values()))
        if len(weights) > 1 or sign in "- ":
            text.append(f"{sign}{value}")
        return value

    won, left, stuck = Stage(machine, False).played(draw)
    multiplier = left and draw(" *", weights_of(machine["free_spins"].get("multiplier", 1)))
    while left:
        pay, more, stuck = free.played(draw, multiplier, stuck)
        won, left = won + pay, left + more - 1
    return "".join(text).strip(), min(won, Fraction(machine.get("max_win", won)))


def chances_of(cycle):
    return {result: Fraction(n, len(cycle)) for result, n in Counter(cycle.values()).items()}


def wager_figures(paid, free, cap):
    """The return, the hit rate and the mean square. It follows a feature spin by spin."""
    figures = [0.0, 0.0, 0.0]
    # With a cap, by the total and the spins left. Without, by whether anything was won.
    going = {}

    def add(into, total, left, chance, first, second):
        key = (min(total, cap), left) if cap else (total > 0, left)
        into[key] = [
            a + b for a, b in zip(into.get(key, [0] * 3), (chance, first, second), strict=True)
        ]

    for (won, left), chance in chances_of(paid).items():
        add(going, won, left, *(float(chance * won**power) for power in range(3)))
    outcomes = [(won, float(won), more, float(p)) for (won, more), p in chances_of(free).items()]
    while going:
        now, going = going, {}
        for (total, left), (chance, first, second) in now.items():
            if not left or (cap and total == cap):
                sums = (chance * total, chance * total**2) if cap else (first, second)
                for at, value in enumerate((sums[0], chance * bool(total), sums[1])):
                    figures[at] += value
            elif chance > 1e-16:
                for won, size, more, p in outcomes:
                    sums = first + chance * size, second + 2 * first * size + chance * size**2
                    add(going, total + won, left - 1 + more, chance * p, *(p * s for s in sums))
    return figures


def brute_force(definition, most_left=4):
    """The chance of each total, for a machine whose free spins do not retrigger."""
    free, totals = Stage(definition, True), Counter()

    @cache
    def feature(multiplier, stuck, left):
        found = Counter({0: Fraction(1)} if not left else {})
        spins = spin(multiplier, stuck).items() if left else ()
        for (won, _, after), chance in spins:
            for later, p in feature(multiplier, after, left - 1).items():
                found[won + later] += chance * p
        return found

    @cache
    def spin(multiplier, stuck):
        if spin.cache_info().misses > most_left:
            raise TooMany
        return every_way(partial(free.played, multiplier=multiplier, stuck=stuck))

    weights = weights_of(definition.get("free_spins", {}).get("multiplier", 1))
    for (won, left, _), chance in every_way(Stage(definition, False).played).items():
        for multiplier, weight in weights.items():
            for later, p in feature(multiplier, (), left).items():
                total = min(won + later, Fraction(definition.get("max_win", won + later)))
                totals[total] += chance * p * weight / sum(weights.values())
    return totals
