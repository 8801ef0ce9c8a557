"""The manual's rules for clusters, drawn heights and so on by brute force, and small machines."""

from collections import Counter
from fractions import Fraction
from math import prod

from hypothesis import strategies as st
from slot_rules import Endless, Stage, listed, machines


class Cell(str):
    times = 1


def weights_of(value):
    return value if isinstance(value, dict) else {value: 1}


class GridStage(Stage):
    """`draw(sign, weights)` gives one of the weights' keys. A stop's sign is "-" or " "."""

    def combined(self, cells):
        ways = {"highest": max, "product": prod, "sum": sum}
        return ways[self.rules["wild_multipliers"]]([c.times for c in cells if c.times > 1] or [1])

    def worth(self, cells, symbol):
        if symbol in self.wilds:
            return super().worth(cells, symbol)
        fits = symbol in cells and all(cell == symbol or cell in self.wilds for cell in cells)
        return self.combined(cells) if fits else 0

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
            cell.times = draw("x", weights_of(self.wilds[symbol].get("drawn", 1)))
        return cell

    def __init__(self, machine, is_free):
        super().__init__(machine, is_free)
        self.wilds = {
            s: w | {"drawn": w["multiplier"], "multiplier": 1} for s, w in self.wilds.items()
        }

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
    text, free = [], GridStage(machine, True)

    def draw(sign, weights):
        (value,) = random.choices(list(weights), list(weights.values()))
        if len(weights) > 1 or sign in "- ":
            text.append(f"{sign}{value}")
        return value

    won, left, stuck = GridStage(machine, False).played(draw)
    multiplier = left and draw(" *", weights_of(machine["free_spins"].get("multiplier", 1)))
    while left:
        pay, more, stuck = free.played(draw, multiplier, stuck)
        won, left = won + pay, left + more - 1
    return "".join(text).strip(), min(won, Fraction(machine.get("max_win", won)))


@st.composite
def grid_machines(draw):
    machine = draw(machines())
    feature, cascade = machine.get("free_spins", {}), machine.get("cascade")
    modes, cells = [machine, feature], machine["rows"] * len(machine["strips"])
    kind = draw(st.sampled_from(["as it is", "as it is", "anywhere", "clusters", "clusters"]))
    if kind != "as it is":
        machine["lines"] = kind
        del machine["direction"]
        feature.pop("not_multiplied", None)
        for mode in modes:
            first = (mode.get("wild") or machine["wild"])[0]["symbol"]
            if "pays" in mode:
                counts = st.integers(min(2, cells), min(6, cells))
                pays = st.dictionaries(counts, st.sampled_from([0, 1, 3, "0.5"]), min_size=1)
                mode["pays"] = {s: draw(pays) for s in ["a", "b", first][: draw(st.integers(1, 3))]}
    if machine["lines"] in ("ways", "anywhere") and machine["rows"] > 1 and draw(st.booleans()):
        machine["rows"] = {machine["rows"] - 1: 2, machine["rows"]: 1}
    if cascade:
        machine["cascade"] = {"multipliers": draw(st.sampled_from([[1, 2, 5], [3, 1], [2]]))}
    if feature and draw(st.booleans()):
        feature["multiplier"] = {1: 2, 4: 1}
    if feature and not cascade and not isinstance(machine["rows"], dict) and draw(st.booleans()):
        feature["wild"] = [dict(wild) for wild in feature.get("wild", machine["wild"])]
        feature["wild"][0]["sticky"] = True
    for wild in (wild for mode in modes for wild in mode.get("wild", ())):
        if not wild.get("expands") and draw(st.booleans()):
            wild["multiplier"] = draw(st.sampled_from([{1: 1, 3: 2}, {2: 3, 5: 1}]))
    return machine
