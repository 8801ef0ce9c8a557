"""The manual's rules for video slots, by brute force, and small machines that mix them."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod

from hypothesis import strategies as st


class Endless(Exception):
    pass


def listed(table, count):
    return max((each for each in table if each <= count), default=0)


class Stage:
    """Of a definition whose `wild` and `scatter` are lists."""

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

    def worth(self, cells, symbol):
        """How many times the pay counts, if these cells are read as a run of the symbol."""
        wilds = [self.wilds[cell]["multiplier"] for cell in cells if cell in self.wilds]
        if symbol in self.wilds:
            is_first = symbol == next(iter(self.wilds))
            return int(set(cells) == {symbol} or (is_first and len(wilds) == len(cells)))
        if symbol not in cells or cells.count(symbol) + len(wilds) < len(cells):
            return 0
        ways = {"highest": max, "product": prod, "sum": sum}
        return ways[self.rules["wild_multipliers"]]([n for n in wilds if n > 1] or [1])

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

    def window(self, shown):
        rules, cells = self.rules, [cell for reel in shown for cell in reel]
        expanding = [symbol for symbol, wild in self.wilds.items() if wild.get("expands")]
        window = [next(([w] * len(r) for w in expanding if w in r), r) for r in shown]
        if rules["lines"] == "ways":
            every = [range(rules["rows"])] * len(window)
            lanes = [self.lane(window, every, [symbol]) for symbol in rules["pays"]]
        else:
            lines = ([[row - 1] for row in line] for line in rules["lines"])
            lanes = [self.lane(window, line, rules["pays"]) for line in lines]
        won, going = sum(pay for pay, _ in lanes), set().union(*(own for _, own in lanes))
        screen = rules.get("full_screen")
        if screen and len(set(cells)) == 1 and cells[0] in screen["symbols"]:
            won *= screen["multiplier"]
        for symbol, pays in self.scatters.items():
            if pay := Fraction(pays.get(count := listed(pays, cells.count(symbol)), 0)):
                won += pay * rules["cost"] * self.boost(symbol, count)
                going |= {divmod(at, rules["rows"]) for at, c in enumerate(cells) if c == symbol}
        return won, going, cells.count(self.trigger)

    def spin(self, stops):
        """Total bets won, and free spins."""
        rows, won, triggers = self.rules["rows"], 0, 0
        # Each reel from the window's bottom row upward, long enough for any cascade that ends.
        reels = [
            [strip[(stop + rows - 1 - up) % len(strip)] for up in range(30 * rows)]
            for strip, stop in zip(self.rules["strips"], stops, strict=True)
        ]
        for _ in range(25):
            credits, going, count = self.window([reel[:rows][::-1] for reel in reels])
            won, triggers = won + credits, max(triggers, count)
            if not (credits and self.rules.get("cascade")):
                return won / Fraction(self.rules["cost"]), self.spins.get(
                    listed(self.spins, triggers), 0
                )
            for reel, row in sorted(going):
                del reels[reel][rows - 1 - row]
        raise Endless

    def cycle(self):
        return {s: self.spin(s) for s in product(*(range(len(x)) for x in self.rules["strips"]))}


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


@cache
def _tables(most, amounts):
    return st.dictionaries(st.integers(1, most), st.sampled_from(amounts), min_size=1, max_size=3)


@st.composite
def machines(draw):
    reels, rows = draw(st.integers(2, 4)), draw(st.integers(1, 3))
    is_ways, cascade = draw(st.booleans()), draw(st.integers(0, 3)) == 3
    pays = _tables(reels, (0, 1, 2, 4, 6, 12, "0.5", "2.25"))

    def some(strategy):
        return draw(strategy) if draw(st.booleans()) else None

    def strips():
        symbols = st.lists(st.sampled_from("aaabbwwvstx"), min_size=1, max_size=7 - reels)
        found = [draw(symbols) + ["x"] * cascade for _ in range(reels)]
        for symbol in "abwvst":
            if not any(symbol in strip for strip in found):
                found[draw(st.integers(0, reels - 1))].append(symbol)
        return found

    def symbols():
        wilds = [
            {"symbol": symbol, "multiplier": draw(st.integers(1, 3))}
            for symbol in draw(st.sampled_from(["w", "wv", "vw", "ws"]))
        ]
        wilds[-1]["expands"] = not cascade and draw(st.booleans())
        paying = ["a", "b", *(wild["symbol"] for wild in wilds[: 1 if is_ways else 2])]
        scatters = [
            {"symbol": symbol, "pays": draw(_tables(rows * reels, (0, 1, 3, "0.2")))}
            for symbol in draw(st.sampled_from(["s", "st", "ts"]))
        ]
        own = draw(st.dictionaries(st.sampled_from(paying), pays, min_size=1))
        return {"wild": wilds, "scatter": scatters, "pays": own}

    line = st.lists(st.integers(1, rows), min_size=reels, max_size=reels)
    screens = {"symbols": st.sampled_from(["a", "ab", "aw"]).map(list), "multiplier": st.just(3)}
    machine = {
        "kind": "reels",
        "pay_best": True,
        "rows": rows,
        "strips": strips(),
        "lines": "ways" if is_ways else draw(st.lists(line, min_size=1, max_size=3)),
        "cost": draw(st.integers(1, 4)),
        **symbols(),
        "direction": draw(st.sampled_from(["left", "both", "any"])),
        "wild_multipliers": draw(st.sampled_from(["highest", "product", "sum"])),
        "cascade": cascade,
        "full_screen": some(st.fixed_dictionaries(screens)),
        "max_win": some(st.sampled_from([1, 3, "2.5", 8])),
    }
    if draw(st.booleans()):
        feature = {
            "spins": {1: 1, 2: draw(st.integers(1, 3))},
            "trigger": "s",
            "multiplier": draw(st.integers(2, 3)),
            "retrigger": draw(st.sampled_from([False, True, {2: 1, 3: 2}])),
            **({"strips": strips()} if draw(st.booleans()) else {}),
            **(symbols() if draw(st.booleans()) else {}),
        }
        symbol, lengths = draw(st.sampled_from(list(feature.get("pays", machine["pays"]).items())))
        feature["not_multiplied"] = some(st.just({symbol: [max(lengths)]}))
        machine["free_spins"] = {key: value for key, value in feature.items() if value}
    return {key: value for key, value in machine.items() if value}
