"""`casino audit`: whether a run's figures can be rebuilt, and whether its luck is plausible."""

from collections.abc import Iterator
from math import isnan
from pathlib import Path
from typing import Any, TypedDict

from casino.analysis.luck import Luck
from casino.analysis.summary import FEW_REPLICATIONS
from casino.answers.answer import Answer, Parts, not_in_json, plain
from casino.answers.screen import Need, Topic
from casino.auditing.run import UNLIKELY_Z, Audit, audit
from casino.wording.amounts import counted, dollars, percent
from casino.wording.text_table import TextTable

# The z-score over replications takes its spread from the sample. A run that is short of large
# payouts has too small a spread as well, so even a slight skew can take it far beyond 4.
UNLIKELY_Z_OVER_DAYS = 8


class GameLuck(TypedDict):
    """The luck of one game's logged wagers. A figure that is not known is None."""

    case: int
    game: str
    wagers: int
    win_cents: int
    expected_cents: float
    sd_cents: float | None
    z: float | None
    remark: str


class AuditAnswer(Answer):
    """The verdict on a run. If it failed, `ok` is false and `fault` says where."""

    ok: bool
    fault: str | None
    wagers: int
    skipped: dict[str, str]  # the columns of an older run that were not checked, and why
    games: list[GameLuck]
    z_over_days: dict[int, float | None]  # by case
    remark_over_days: dict[int, str]
    verdict: str = not_in_json()
    table: TextTable = not_in_json()  # with a row for each of `games`
    notes: list[str] = not_in_json()  # on the whole table
    over_days: dict[int, str] = not_in_json()  # a sentence on each case
    swept: dict[str, list[Any]] = not_in_json()  # each path's value in each case

    def topics(self) -> list[Topic]:
        """Return the verdict and the luck. Where rows must go, the least likely stay."""
        if not self.ok:
            return [Topic.of("", Need.ANSWER, self.verdict)]

        def games(count: int) -> Parts:
            shown = _furthest(dict(enumerate(game["z"] for game in self.games)), count)
            remarks = [
                f"Case {game['case']}, {game['game']}: {game['remark']}."
                for game in (self.games[at] for at in shown)
                if game["remark"]
            ]
            return [self.table.only(shown) if shown else "", "\n".join([*remarks, *self.notes])]

        def cases(count: int) -> Parts:
            return ["\n".join(self.over_days[at] for at in _furthest(self.z_over_days, count))]

        return [
            Topic.of("", Need.ANSWER, self.verdict),
            Topic("games", Need.SUPPORT, len(self.games), games),
            Topic("cases", Need.SUPPORT, len(self.over_days), cases),
        ]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        for game in self.games:
            yield {**game, **{path: values[game["case"]] for path, values in self.swept.items()}}


def _furthest(z_scores: dict[int, float | None], count: int) -> list[int]:
    """Return the keys of so many z-scores that are furthest from 0, in order."""
    return sorted(sorted(z_scores, key=lambda key: -abs(z_scores[key] or 0))[:count])


def answer(folder: Path) -> AuditAnswer:
    found = audit(folder)
    games = [
        GameLuck(
            case=case,
            game=game,
            wagers=luck.wagers,
            win_cents=luck.win,
            expected_cents=luck.expected,
            sd_cents=luck.sd,
            z=luck.z,
            remark=_remark(luck),
        )
        for case, lucks in found.luck.items()
        for game, luck in lucks.items()
    ]
    gaps = found.gaps.items()
    cases = [case for case, gap in gaps if gap.count >= FEW_REPLICATIONS and not isnan(gap.z)]
    return AuditAnswer(
        ok=not found.fault,
        fault=found.fault,
        wagers=found.wagers,
        skipped=dict(found.skipped),
        games=plain(games),
        z_over_days={case: plain(found.gaps[case].z) for case in cases},
        remark_over_days={case: _remark_over_days(found, case) for case in cases},
        verdict=f"The audit failed: {found.fault}" if found.fault else "\n".join(_verdict(found)),
        table=_table(found),
        notes=list(_notes(found, games)),
        over_days={case: _over_days(found, case) for case in cases},
        swept=found.swept,
    )


def _verdict(found: Audit) -> Iterator[str]:
    covered = found.coverage
    yield (
        f"The audit passed. {counted(found.parts, 'part')} match their hashes and row counts, and "
        f"the totals of {counted(covered.logged + covered.unlogged, 'replication')} agree."
    )
    if covered.logged:
        yield (
            f"In {counted(covered.logged, 'logged replication')}, the payouts, balances and chips "
            f"of {counted(covered.wagers, 'wager')} were rebuilt, and so was every figure of "
            "every hour, with its drop, cost and tax."
        )
    if "expected_cents" not in found.skipped:
        for why in sorted(covered.hidden_luck):
            yield f"{why} It was only checked to add up, and to lie near the theoretical win."
    if covered.unlogged:
        yield (
            f"In {counted(covered.unlogged, 'unlogged replication')}, each hour's tax was "
            f"rechecked, as were its open time and cost{_bounded(covered.closing_bounded)} and "
            f"each table's total drop{_bounded(covered.drop_bounded)}. Their payouts, lowest "
            "balance and split of play into hours were not, and their expected win and meters at "
            "most against their other figures; see `casino replay`."
        )
    for reason in dict.fromkeys(found.skipped.values()):
        columns = [column for column, why in found.skipped.items() if why == reason]
        yield f"Skipped: {', '.join(columns)}. {reason}"
    yield (
        "Not rechecked: the random draws, the pace of play, and the players' choices of table, "
        "stake, play and when to leave."
    )


def _bounded(replications: int) -> str:
    return f" (only within bounds in {replications:,} of them)" if replications else ""


def _table(found: Audit) -> TextTable:
    rows = []
    for case, lucks in found.luck.items():
        for game, luck in lucks.items():
            amounts = map(dollars, (luck.win, luck.expected, luck.sd))
            z = "n/a" if isnan(luck.z) else f"{luck.z:+.2f}"
            rows.append([str(case), game, f"{luck.wagers:,}", *amounts, z])
    # Not "Expected win": a summary's may be calculated, and so take in wagers that never came.
    headers = ["Case", "Game", "Wagers", "Win", "Expected on them", "SD", "z-score"]
    return TextTable(headers, rows, labels=2)


def _remark(luck: Luck) -> str:
    if few := luck.dominance:
        cause = f"{counted(few.few, 'round')}: {percent(few.share, 0)}"
        return f"a few wagers dominate the variance ({cause}), so z can mislead"
    if isnan(luck.z) or abs(luck.z) <= UNLIKELY_Z:
        return ""
    if luck.z_for_large_payouts > UNLIKELY_Z:
        return "this far from expectation is very unlikely"
    return "single payouts are so large here that such a z can be luck"


def _remark_over_days(found: Audit, case: int) -> str:
    gap = found.gaps[case]
    if case in found.heavy_tailed:
        return "the mean win here rests on rare outcomes, so an honest run can give such a z"
    if abs(gap.z) > UNLIKELY_Z_OVER_DAYS:
        return "this far from expectation is very unlikely"
    return "a few of them dominate the variance" if gap.dominance else ""


def _notes(found: Audit, games: list[GameLuck]) -> Iterator[str]:
    if found.untested:
        names = ", ".join(sorted(found.untested))
        yield f"There is no z-score for {names}, as the run has no stored expected win."
    if found.has_jackpots and games:
        yield "The amounts above are net of the growth of the meters."


def _over_days(found: Audit, case: int) -> str:
    gap, remark = found.gaps[case], _remark_over_days(found, case)
    ending = f"; {remark}." if remark else "."
    days = counted(gap.count, "replication")
    return f"Case {case}, over all {days}: the z-score is {gap.z:+.2f}{ending}"
