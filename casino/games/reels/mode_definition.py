"""Reads what may differ between a video machine's base game and its free spins."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from casino.core.errors import quote, suggest
from casino.core.names import fold
from casino.games.reels.stated import GameMode, Pays, Reading, Strips, Weights, Wild
from casino.games.reels.strips import STRIPS, common_step, pay, read_strips, symbols_on
from casino.games.reels.weights import read_drawn
from casino.reading import limits, values
from casino.reading.section import Key, Section
from casino.reading.tree import Node, Value, gather

WILD_KEYS = {
    "symbol": Key("The wild symbol", required=True),
    "multiplier": Key(
        "Applied to a win in which it stands in; or multiplier: weight, drawn for each wild",
        "keyed",
        default="1",
        default_is=("none",),
    ),
    "expands": Key("Whether it fills its reel, for the lines", default="false"),
    "sticky": Key("In free spins: whether it stays in its cell until they end", default="false"),
}
SCATTER_KEYS = {
    "symbol": Key("The scatter symbol", required=True),
    "pays": Key("Count: total bets handed back", "mapping"),
}
FREE_SPINS_KEYS = {
    "scatters": Key("How many scatters trigger them, unless 'spins' goes by the count"),
    "spins": Key("How many are won; or count of scatters: spins", "keyed", True),
    "trigger": Key("Which scatter wins them, where there are several"),
    "multiplier": Key(
        "Applied to every win in them; or multiplier: weight, drawn once for them all",
        "keyed",
        default="1",
        default_is=("none",),
    ),
    "not_multiplied": Key("Symbol: lengths that the multiplier leaves alone", "mapping"),
    "retrigger": Key(
        "Whether a free spin can win more; or count of scatters: spins", "keyed", default="false"
    ),
    "strips": Key(f"Their own strips. {STRIPS}", "any"),
    "pays": Key("In place of the base game's", "keyed", default_is=()),
    "wild": Key("In place of the base game's; none for no wild", "wild"),
    "scatter": Key("In place of the base game's; none for no scatter", "scatter"),
}
positive = values.whole(1, 10_000)
spin_count = values.whole(1, 1000)


class WindowShape(NamedTuple):
    """What the base game and its free spins have in common."""

    rows: int
    heights: Weights
    lines: list[list[int]] | None  # None if they are at fault
    reading: Reading
    cost: int  # in credits
    cascade: bool
    cascade_multipliers: tuple[int, ...]

    @property
    def has_lines(self) -> bool:
        return self.lines != []


class ModeReader:
    """Reads the base game and its free spins, and notes any problems in the section."""

    def __init__(self, section: Section, strips: Strips, shape: WindowShape) -> None:
        self._shape, self._rows, self._reels = shape, shape.rows, len(strips)
        free_strips = section.get("free_spins", lambda node: _free_strips(node, strips), strips)
        self.shown = {stop for strip in (*strips, *free_strips) for stop in strip}
        self.symbol = symbols_on(self.shown)
        self._pays_best = section.parse("pay_best", values.boolean)
        if any("+" in stop for stop in self.shown):
            section.complain("strips", "a stop with two symbols is only for a one-line machine")
        base = self._read_symbols(section, GameMode(strips))
        if any(wild.sticky for wild in base.wilds):
            cause = "a 'sticky' wild stays until the free spins end"
            section.complain("wild", f"{cause}, so give it under 'free_spins', as their own 'wild'")
        if "free_spins" in section and "scatter" not in section:
            section.complain("free_spins", "free spins need a 'scatter' to trigger them")
        self.written = section.get(
            "free_spins", lambda node: self._read_feature(node, base, free_strips), [base]
        )

    @property
    def used(self) -> set[str]:
        named = ([*s.pays, *s.scatters, *(w.symbol for w in s.wilds)] for s in self.written)
        return set().union(*named)

    def modes(self, *amounts: int | Fraction) -> tuple[GameMode, GameMode | None, Fraction]:
        """Return the base game and any free spins, and the step by which their pays are divided.

        That is the largest that divides a credit, each pay and these other amounts.
        """
        tables = (own for m in self.written for own in (*m.pays.values(), *m.scatters.values()))
        step = common_step(*amounts, *(amount for own in tables for amount in own.values()))

        def scaled(pays: Pays) -> Pays:
            return {name: {n: a // step for n, a in own.items()} for name, own in pays.items()}

        base, *free = (
            replace(m, pays=scaled(m.pays), scatters=scaled(m.scatters)) for m in self.written
        )
        return base, next(iter(free), None), step

    def _read_symbols(self, section: Section, given: GameMode) -> GameMode:
        """Return `given`, with the pays, wilds and scatters that the section states instead."""

        def own(key: str, read: Callable[[Node], Value], nothing: Value, usual: Value) -> Value:
            entry = section.node.entries.get(key)
            is_none = entry and entry.is_absent and fold(entry.text) == "none"
            return nothing if is_none else section.get(key, read, usual)

        pays = section.get("pays", self._read_pays, given.pays)
        wilds = own("wild", self._read_wilds, (), given.wilds)
        scatters = own("scatter", self._read_scatters, {}, given.scatters)
        mode = replace(given, pays=pays, wilds=wilds, scatters=scatters)
        inherited = set(self._clashes(given)) if given.pays and not section.problems else set()
        for key, cause in self._clashes(mode):
            if (key, cause) not in inherited:
                section.complain(key, cause)
        return mode

    def _clashes(self, mode: GameMode) -> Iterator[tuple[str, str]]:
        """Yield each combination that has no defined meaning, after the key to blame."""
        wilds = [wild.symbol for wild in mode.wilds]
        for symbol in mode.scatters.keys() & mode.pays.keys() - set(wilds):
            yield "scatter", f"the 'scatter' {symbol} cannot be under 'pays' too, unless it is wild"
        shape = self._shape
        if not shape.has_lines:
            name = "ways" if shape.reading == Reading.RUNS else shape.reading.name.lower()
            for symbol in mode.pays.keys() & wilds[1:]:
                cause = f"with '{name}', only the first 'wild' can be under 'pays'"
                yield "wild", f"{cause}, and {symbol} is not the first"
        expanding = {wild.symbol for wild in mode.wilds if wild.expands}
        if expanding and shape.cascade:
            yield "wild", "'expands' cannot go with 'cascade': it leaves open which cells go"
        sticky = {wild.symbol for wild in mode.wilds if wild.sticky}
        if sticky and shape.cascade:
            yield (
                "wild",
                "'sticky' cannot go with 'cascade', in which paying cells go and others fall; "
                "remove one of the two",
            )
        if sticky and shape.heights:
            yield (
                "wild",
                "'sticky' cannot go with drawn 'rows': its cell may be gone on the next spin; "
                "give 'rows' one number, or remove 'sticky'",
            )
        drawn = {wild.symbol for wild in mode.wilds if wild.expands and wild.multipliers}
        for reel, strip in enumerate(mode.strips, 1):
            wrapped = [*strip, *strip[: self._rows]]
            views = (wrapped[stop : stop + self._rows] for stop in range(len(strip)))
            if self._rows > 1 and expanding & sticky & set(strip):  # any other may then join it
                views = ([*sticky.intersection(strip), symbol] for symbol in set(strip))
            filling = ([symbol for symbol in view if symbol in expanding] for view in views)
            if expanding and any(
                own[1:] and (len(set(own)) > 1 or own[0] in drawn) for own in filling
            ):
                cause = f"reel {reel} can show two wilds with 'expands', and only one can fill it"
                yield "wild", f"{cause} with its multiplier" if drawn else cause

    def _read_pays(self, node: Node) -> Pays:
        return node.read_mapping(self.symbol, self._read_runs)

    def _read_runs(self, node: Node) -> dict[int, int]:
        is_runs = self._shape.reading == Reading.RUNS
        pays = _read_counts(node, self._reels if is_runs else self._rows * self._reels)
        if not self._shape.has_lines or self._pays_best:
            return pays
        for shorter, longer in pairwise(sorted(pays)):
            if pays[longer] < pays[shorter]:
                raise node.error(
                    f"a run of {longer} {node.key} pays less than a run of {shorter}, as which a "
                    "line would pay it. If that is meant, add 'pay_best: true'. If each length has "
                    "its own pay, use 'lines: ways', or 'patterns' that name what ends the run"
                )
        return pays

    def _read_wilds(self, node: Node) -> tuple[Wild, ...]:
        def read(item: Node) -> tuple[str, Wild]:
            with Section(item, WILD_KEYS) as wild:
                symbol = wild.value("symbol", self.symbol, "")
                multiplier, drawn = wild.read("multiplier", _read_multiplier)
                expands, sticky = (wild.parse(key, values.boolean) for key in ("expands", "sticky"))
                return symbol, Wild(symbol, multiplier, expands, drawn, sticky)

        return tuple(_one_or_more(node, read, limits.WILDS).values())

    def _read_scatters(self, node: Node) -> Pays:
        def read(item: Node) -> tuple[str, dict[int, int]]:
            with Section(item, SCATTER_KEYS) as scatter:
                cells = self._rows * self._reels
                in_bets = scatter.get("pays", lambda counts: _read_counts(counts, cells), {})
                pays = {count: bets * self._shape.cost for count, bets in in_bets.items()}
                return scatter.value("symbol", self.symbol, ""), pays

        return _one_or_more(node, read, limits.SCATTERS)

    def _read_feature(self, node: Node, base: GameMode, strips: Strips) -> list[GameMode]:
        with Section(node, FREE_SPINS_KEYS) as feature:
            free = self._read_symbols(feature, replace(base, strips=strips))
            spins, more = _read_spins(feature)
            named = feature.value("trigger", self.symbol, "")
            plain = feature.get("not_multiplied", lambda n: self._read_plain(n, free), frozenset())
            multiplier, drawn = feature.read("multiplier", _read_multiplier)
            if plain and multiplier == 1:
                feature.complain("not_multiplied", "'not_multiplied' needs a 'multiplier' above 1")
            if more and base.scatters and not free.scatters:
                feature.complain("retrigger", "'retrigger' needs a 'scatter' in the free spins")
            trigger = _trigger(feature, named, list(base.scatters))
            again = list(free.scatters) if more or trigger in free.scatters else []
            free_trigger = _trigger(feature, trigger if again[1:] else "", again)
            if more and any(wild.sticky and wild.symbol == free_trigger for wild in free.wilds):
                cause = f"the free spins may never end: {free_trigger} is 'sticky', so once enough"
                feature.complain("retrigger", f"{cause} have stuck, every spin retriggers")
            free = replace(
                free, multiplier=multiplier, multipliers=drawn, not_multiplied=plain, spins=more
            )
            return [
                replace(base, trigger=trigger, spins=spins),
                replace(free, trigger=free_trigger),
            ]

    def _read_plain(self, node: Node, free: GameMode) -> frozenset[tuple[str, int]]:
        def read(entry: Node) -> list[int]:
            symbol = self.symbol(entry.key)
            paying = {*free.pays.get(symbol, ()), *free.scatters.get(symbol, ())}
            lengths = gather(lambda item: item.read(positive), entry.items)
            if unpaid := set(lengths) - paying:
                raise entry.error(f"{min(unpaid)} of {entry.key} has no pay in the free spins")
            return lengths

        by_symbol = node.read_mapping(self.symbol, read)
        return frozenset((name, n) for name, lengths in by_symbol.items() for n in lengths)


def _one_or_more(
    node: Node, read: Callable[[Node], tuple[str, Value]], most: int
) -> dict[str, Value]:
    items = node.items if isinstance(node.value, list) else [node]
    if len(items) > most:
        raise node.error(f"too many kinds: the limit is {most}")
    if bare := next((item for item in items if item.is_text), None):
        raise bare.error(f"{quote(bare.text)} needs its key: write {{symbol: {bare.text}}}")
    if len(found := dict(gather(read, items))) < len(items):
        raise node.error("one symbol is in this list twice")
    return found


def _read_multiplier(node: Node) -> tuple[int, Weights]:
    return read_drawn(node, positive)


def _read_counts(node: Node, most: int) -> dict[int, int]:
    return node.read_mapping(values.whole(1, most), lambda entry: entry.read(pay))


def _free_strips(node: Node, base: Strips) -> Strips:
    if not (own := node.entries.get("strips")) or own.is_absent:
        return base
    if len(strips := read_strips(own)) != len(base):
        raise own.error(f"give {len(base)} reels, as in the base game")
    if any(reel.is_mapping for reel in own.items):
        raise own.error("weights give no order of stops; list each reel's symbols")
    return strips


def _read_spins(feature: Section) -> tuple[dict[int, int], dict[int, int]]:
    """Return the spins won on a paid spin and on a free one, by the count of scatters."""

    def by_count(node: Node) -> dict[int, int]:
        return node.read_mapping(positive, lambda entry: entry.read(spin_count))

    def read_more(node: Node) -> dict[int, int]:
        if node.is_text and node.text.isdecimal():
            raise node.error(f"write true, or a count of scatters: spins, as in {{3: {node.text}}}")
        if node.is_mapping:
            return by_count(node)
        return spins if node.read(values.boolean) else {}

    needed = feature.value("scatters", positive, 0)
    if "spins" in feature and feature["spins"].is_mapping:
        spins = feature.get("spins", by_count, {needed: 1})
        if needed and needed != min(spins):
            cause = f"'scatters' says {needed}, but 'spins' starts at {min(spins)}"
            feature.complain("scatters", f"{cause}; leave 'scatters' out")
    else:
        spins = {needed: feature.value("spins", spin_count, 1)}
        if "scatters" not in feature:
            feature.complain("scatters", "'scatters' is missing")
    return spins, feature.read("retrigger", read_more)


def _trigger(feature: Section, named: str, scatters: list[str]) -> str:
    if named and scatters and named not in scatters:
        cause = f"{quote(named)} is not a scatter here; {suggest(named, scatters)}"
        feature.complain("trigger", cause)
    elif not named and len(scatters) > 1 and not feature.problems:
        cause = "with more than one 'scatter', 'free_spins' must say which wins them"
        feature.complain("trigger", f"{cause}, as in 'trigger: {scatters[0]}'")
    return named or next(iter(scatters), "")
