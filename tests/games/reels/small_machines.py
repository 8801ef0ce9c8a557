"""Machines small enough for brute force, which several files of tests share."""

from collections import Counter
from fractions import Fraction
from functools import cache

from hypothesis import strategies as st

# With bonuses


def wheel(*prizes):
    """A game of equally likely prizes, in stakes."""
    chances = {3 * Fraction(p): Fraction(n, len(prizes)) for p, n in Counter(prizes).items()}
    dollars = {f"{float(prize):.2f}": str(chance) for prize, chance in chances.items()}
    return {"kind": "prizes", "stake": 3, "prizes": dollars}


VIDEO = {
    "kind": "reels", "rows": 2, "strips": [list("aabxcsbc"), list("bacxscxa"), list("xabsccb")],
    "lines": [[1, 1, 1], [2, 2, 2]], "pays": {"a": {2: 1, 3: 6}, "b": {3: 4}},
    "scatter": {"symbol": "s"},
    "free_spins": {"spins": {2: 2, 3: 5}, "retrigger": {3: 1}, "multiplier": 2},
    "bonuses": [{"symbol": "c", "count": 3, "game": {3: wheel(0, 1, "1/3"), 4: wheel(2, 5)}}],
    "buy": 2.5,
}  # fmt: skip
ONE_LINE = {
    "kind": "reels", "strips": [["a", "a+c", "c", "blank"], ["a", "c", "blank"], list("aac")],
    "patterns": [{"match": ["a", "a", "a"], "pays": [2, 5]}],
    "bonuses": [
        {"symbol": "c", "count": 2, "game": wheel(0, "0.5", 1)},
        {"symbol": "c", "count": 3, "game": wheel(1, 2)},
    ],
}  # fmt: skip
PLAIN = {key: VIDEO[key] for key in ("kind", "rows", "strips", "lines", "pays")}


def with_bonus(game, count=3, **keys):
    return {**PLAIN, "bonuses": [{"symbol": "c", "count": count, "game": game}], **keys}


# Played on their cells

STRIPS = [list("aabwsx"), list("baxaws"), list("xbbaas")]
SMALL = {
    "kind": "reels", "rows": 2, "strips": STRIPS, "lines": "ways", "cost": 10,
    "pays": {"a": {3: 4}, "b": {3: 6}}, "wild": [{"symbol": "w", "multiplier": 1}],
    "wild_multipliers": "sum", "scatter": [{"symbol": "s"}],
    "free_spins": {"spins": {3: 3}},
}  # fmt: skip
DRAWN = [{"symbol": "w", "multiplier": {2: 3, 5: 1}}]
FEATURES = {
    "anywhere": {"lines": "anywhere"},
    "clusters": {"lines": "clusters"},
    "heights": {"rows": {1: 1, 2: 2}},
    "wilds": {"wild": DRAWN},
    "feature": {"free_spins": {"spins": {2: 2}, "multiplier": {1: 3, 4: 1}}},
    "sticky": {"free_spins": {"spins": {2: 3}, "wild": [DRAWN[0] | {"sticky": True}]}},
    "cascade": {"cascade": {"multipliers": [1, 4]}},
}
WHEEL = {"kind": "hold_and_spin", "cells": 6, "chance": "1/8", "prizes": {1: 1}, "respins": 1}
MIXED = SMALL | FEATURES["heights"] | FEATURES["wilds"] | FEATURES["feature"] | FEATURES["cascade"]
MIXED |= {"max_win": 30, "buy": 8, "bonuses": [{"symbol": "x", "count": 2, "game": WHEEL}]}


# Random mixes of the mechanics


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
