"""`casino odds --against`: how one game's figures differ from another's."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from casino.answers.answer import Parts
from casino.core.errors import ScenarioError
from casino.exact.odds import Odds, estimates
from casino.exact.slots.combinations import combinations
from casino.games.family import Bet, Playable
from casino.games.reels.machines import Machine
from casino.games.reels.video import VideoMachine
from casino.wording.amounts import counted, percent
from casino.wording.text_table import TextTable

MOST_STOPS_SHOWN = 20
Figure = Fraction | float
FIGURES = {"rtp": "Return", "hit_rate": "Hit rate", "sd": "SD", "trigger_rate": "Trigger rate"}


class Side(NamedTuple):
    game: Playable
    odds: Odds


class ChangedStop(NamedTuple):
    strips: str
    reel: int  # from 1, as the stop is
    stop: int
    before: str
    after: str


def changed_stops(before: Playable, after: Playable) -> list[ChangedStop]:
    """There are none unless the two have strips of the same lengths."""
    if not (isinstance(before, Machine) and isinstance(after, Machine)):
        return []
    found = []
    for part, strips in after.strip_sets.items():
        old = before.strip_sets.get(part, ())
        is_shared = part != "base game" and strips is after.base.strips
        if not is_shared and list(map(len, old)) == list(map(len, strips)):
            for reel, both in enumerate(zip(old, strips, strict=True), 1):
                found += [
                    ChangedStop(part, reel, stop, before.spelt(was), after.spelt(now))
                    for stop, (was, now) in enumerate(zip(*both, strict=True), 1)
                    if was != now
                ]
    return found


def stops_table(stops: list[ChangedStop]) -> Parts:
    rows = [
        [each.strips, str(each.reel), str(each.stop), each.before, each.after] for each in stops
    ]
    more = len(rows) - MOST_STOPS_SHOWN
    return [
        TextTable(["Strips", "Reel", "Stop", "Was", "Now"], rows[:MOST_STOPS_SHOWN])
        if rows
        else "",
        f"And {counted(more, 'more stop')}; --json lists them all." if more > 0 else "",
    ]


def compare(before: Side, after: Side, title: str) -> tuple[dict[str, Any], Parts]:
    if not (names := [name for name in after.odds.bets if name in before.odds.bets]):
        raise ScenarioError(f"{after.game.name} and {title} have no bet in common to compare")
    bets: dict[str, Any] = {name: {} for name in names}
    rows = []
    for name in names:
        old, new = _figures(before, name), _figures(after, name)
        for key in (key for key in FIGURES if key in old or key in new):
            (was, was_error), (now, now_error) = (each.get(key, (0, 0)) for each in (old, new))
            margin = (was_error**2 + now_error**2) ** 0.5
            bets[name][key] = _change(was, now) | ({"margin": margin} if margin else {})
            note = f"simulated, ±{shown(key, margin)}" if margin else ""
            cells = shown(key, was), shown(key, now), _signed(key, now - was), note
            rows.append([name, FIGURES[key], *cells])
    stops, changed = changed_stops(before.game, after.game), list(_combinations(before, after))
    content: dict[str, object] = {"game": before.game.name, "bets": bets, "stops": stops}
    content["combinations"] = [each for each, _ in changed]
    headers = ["Bet", "Part", "Combination", "Hits before", "after", "Return before", "after"]
    return {"against": content}, [
        f"Against {title}",
        *stops_table(stops),
        TextTable(["Bet", "Figure", "Before", "After", "Change", ""], rows, labels=2),
        TextTable([*headers, "Change"], [row for _, row in changed], labels=3) if changed else "",
    ]


def _figures(side: Side, name: str) -> dict[str, tuple[Figure, float]]:
    """Each with its margin of error, which is 0 where it is exact."""
    found = {
        key: (value, high - value) for key, (value, _, high) in estimates(side.odds, name).items()
    }
    exact = {key: getattr(side.odds.bets[name], key, None) for key in FIGURES}
    game = side.game
    if isinstance(game, VideoMachine) and game.stated.free and game.has_exact_means:
        exact["trigger_rate"] = game.paid_spin.trigger_chance
    return {**found, **{key: (value, 0.0) for key, value in exact.items() if value is not None}}


def _combinations(before: Side, after: Side) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """Those that have changed: for JSON, and as a row."""
    if not (before.game.style.machine and after.game.style.machine):
        return
    old_bets = {bet.name: bet for bet in before.game.bets}
    for bet in (b for b in after.game.bets if b.name in old_bets and b.name in after.odds.bets):
        old, new = _by_name(before.game, old_bets[bet.name]), _by_name(after.game, bet)
        for key in {**new, **old}:
            (had, was), (has, now) = (each.get(key, (0, Fraction())) for each in (old, new))
            if (had, was) != (has, now):
                named = dict(zip(("bet", "part", "name"), (bet.name, *key), strict=True))
                content = {**named, "hits": _change(had, has), "return": _change(was, now)}
                hits = (f"{n:,}" if had or has else "" for n in (had, has))
                returns = shown("rtp", was), shown("rtp", now), _signed("rtp", now - was)
                yield content, [bet.name, *key, *hits, *returns]


def _by_name(game: Playable, bet: Bet) -> dict[tuple[str, str], tuple[int, Fraction]]:
    """Hits and return. A run's wins with wilds and without count together."""
    sums: dict[tuple[str, str], tuple[int, Fraction]] = {}
    for each in combinations(game, bet):
        hits, returned = sums.get((each.part, each.name), (0, Fraction()))
        sums[each.part, each.name] = hits + (each.hits or 0), returned + each.returned
    return sums


def _change(was: Figure, now: Figure) -> dict[str, object]:
    values = {"before": was, "after": now, "change": now - was}
    return {key: str(v) if isinstance(v, Fraction) else v for key, v in values.items()}


def shown(key: str, value: Figure) -> str:
    return f"{value:,.4f}" if key == "sd" else percent(value, 4)


def _signed(key: str, change: Figure) -> str:
    if not change:
        return "none"
    return f"{change:+,.4f}" if key == "sd" else f"{float(change) * 100:+,.4f} points"
