"""`casino odds --against`: how one game's figures differ from another's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NotRequired, TypedDict

from casino.answers.answer import Answer, Parts, not_in_json
from casino.answers.odds_tables import FIGURES, figure_text
from casino.answers.screen import Need, Topic
from casino.core.errors import ScenarioError
from casino.games.counting.intervals import margin_of
from casino.games.odds import ChangedStop, Combination, Odds
from casino.wording.amounts import counted
from casino.wording.keywords import whole_answer
from casino.wording.text_table import TextTable

MOST_STOPS_SHOWN = 20


class FigureChange(TypedDict):
    before: Fraction | float
    after: Fraction | float
    change: Fraction | float
    margin: NotRequired[float]  # half of the change's 95% interval, if it is simulated


CombinationChange = TypedDict(
    "CombinationChange",
    {"bet": str, "part": str, "name": str, "hits": FigureChange, "return": FigureChange},
)


class Differences(Answer):
    """What has changed since `game`, in the bets that the two games have in common."""

    game: str
    bets: dict[str, dict[str, FigureChange]]  # by bet and figure
    stops: list[ChangedStop]
    combinations: list[CombinationChange]
    title: str = not_in_json()

    def topics(self) -> list[Topic]:
        rows = []
        for name, figures in self.bets.items():
            for key, each in figures.items():
                note = f"simulated, ±{figure_text(key, each['margin'])}" if "margin" in each else ""
                rows.append([name, FIGURES[key], *_cells(key, each), note])
        table = TextTable(["Bet", "Figure", "Before", "After", "Change", ""], rows, labels=2)
        return [
            Topic.listing("changes", Need.ANSWER, [f"Against {self.title}", table]),
            Topic.listing("stops", Need.SUPPORT, stops_table(self.stops)),
            Topic.of("the changed combinations", Need.DETAIL, self._combinations()),
        ]

    def _combinations(self) -> TextTable | str:
        rows = []
        for each in self.combinations:
            had, has = each["hits"]["before"], each["hits"]["after"]
            hits = [f"{had:,}", f"{has:,}"] if had or has else ["", ""]
            returns = _cells("rtp", each["return"])
            rows.append([each["bet"], each["part"], each["name"], *hits, *returns])
        headers = ["Bet", "Part", "Combination", "Hits before", "after", "Return before", "after"]
        return TextTable([*headers, "Change"], rows, labels=3) if rows else ""


def compare(before: Odds, after: Odds, title: str) -> Differences:
    """Raise ScenarioError if the games have no bet in common. `title` names the one before."""
    if not (names := [name for name in after.bets if name in before.bets]):
        raise ScenarioError(f"{after.game.name} and {title} have no bet in common to compare")
    return Differences(
        game=before.game.name,
        bets={name: _changed_figures(before, after, name) for name in names},
        stops=after.changed_stops(before.game),
        combinations=list(_changed_combinations(before, after)),
        title=title,
    )


def stops_table(stops: list[ChangedStop]) -> Parts:
    if not stops:
        return []
    rows = [list(map(str, stop.values())) for stop in stops[:MOST_STOPS_SHOWN]]
    parts: Parts = [TextTable(["Strips", "Reel", "Stop", "Was", "Now"], rows)]
    if more := len(stops) - len(rows):
        parts.append(f"And {counted(more, 'more stop')}; {whole_answer()} lists them all.")
    return parts


def _changed_figures(before: Odds, after: Odds, name: str) -> dict[str, FigureChange]:
    old, new, changes = _figures(before, name), _figures(after, name), {}
    for key in FIGURES:
        if key in old or key in new:
            (was, was_margin), (now, now_margin) = old.get(key, (0, 0)), new.get(key, (0, 0))
            changes[key] = _change(was, now)
            if margin := (was_margin**2 + now_margin**2) ** 0.5:
                changes[key]["margin"] = margin
    return changes


def _figures(odds: Odds, name: str) -> dict[str, tuple[Fraction | float, float]]:
    """Return each of a bet's figures with its margin of error, which is 0 if it is exact."""
    bet = odds.bets[name]
    trigger_rate = odds.trigger_rate if name == odds.game.bets[0].name else None
    exact = zip(FIGURES, (bet.rtp, bet.hit_rate, bet.sd, trigger_rate), strict=True)
    found = {key: (value, 0.0) for key, value in exact if value is not None}
    for key, seen in odds.estimates(name).items():
        found[key] = seen["value"], margin_of(seen)
    return found


def _changed_combinations(before: Odds, after: Odds) -> Iterator[CombinationChange]:
    old_design, new_design = before.design(), after.design()
    if not (old_design and new_design):
        return
    never = 0, Fraction()
    for bet in after.bets:
        if bet not in old_design.combinations or bet not in new_design.combinations:
            continue
        old, new = _by_name(old_design.combinations[bet]), _by_name(new_design.combinations[bet])
        for part, name in new | old:
            (had, was), (has, now) = old.get((part, name), never), new.get((part, name), never)
            if (had, was) != (has, now):
                hits, returned = _change(had, has), _change(was, now)
                yield {"bet": bet, "part": part, "name": name, "hits": hits, "return": returned}


def _by_name(combinations: Sequence[Combination]) -> dict[tuple[str, str], tuple[int, Fraction]]:
    """Return the hits and the return by part and name, with all variants added together."""
    sums: dict[tuple[str, str], tuple[int, Fraction]] = {}
    for each in combinations:
        hits, returned = sums.get((each.part, each.name), (0, Fraction()))
        sums[each.part, each.name] = hits + (each.hits or 0), returned + each.returned
    return sums


def _change(was: Fraction | float, now: Fraction | float) -> FigureChange:
    return {"before": was, "after": now, "change": now - was}


def _cells(key: str, figure: FigureChange) -> list[str]:
    cells = [figure_text(key, figure["before"]), figure_text(key, figure["after"])]
    if not (change := float(figure["change"])):
        return [*cells, "none"]
    return [*cells, f"{change:+,.4f}" if key == "sd" else f"{change * 100:+,.4f} points"]
