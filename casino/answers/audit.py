"""`casino audit`."""

from __future__ import annotations

from collections.abc import Iterator
from math import isnan
from pathlib import Path
from typing import Any

from casino.analysis.cautions import FEW_REPLICATIONS
from casino.analysis.estimates import Moments
from casino.analysis.luck import Luck
from casino.answers.answer import Answer
from casino.auditing.replications import Coverage
from casino.auditing.run import UNLIKELY_Z, Audit, audit
from casino.wording.amounts import counted, dollars, percent
from casino.wording.text_table import TextTable

# The z-score over replications takes its spread from the sample. A run that is short of large
# payouts has too small a spread as well, so even a slight skew can take it far beyond 4.
UNLIKELY_Z_OVER_DAYS = 8


def answer(folder: Path) -> Answer:
    found = audit(folder)
    if found.fault:
        return Answer(_as_json(found), [f"The audit failed: {found.fault}"])
    return Answer(_as_json(found), [_verdict(found), _table(found), "\n".join(_remarks(found))])


def _games(found: Audit) -> list[tuple[int, str, Luck]]:
    return [(case, *game) for case, games in found.luck.items() for game in games.items()]


def _days(found: Audit) -> dict[int, Moments]:
    gaps = found.gaps.items()
    return {case: gap for case, gap in gaps if gap.count >= FEW_REPLICATIONS and not isnan(gap.z)}


def _verdict(found: Audit) -> str:
    covered = found.coverage
    parts = counted(found.parts, "part")
    days = counted(covered.logged + covered.unlogged, "replication")
    lines = [
        f"The audit passed. {parts} match their hashes and row counts, and the totals of {days} "
        "agree."
    ]
    if covered.logged:
        lines.append(
            f"In {counted(covered.logged, 'logged replication')}, the payouts, balances and chips "
            f"of {counted(covered.wagers, 'wager')} were rebuilt, and so was every figure of "
            "every hour, with its drop, cost and tax."
        )
    if "expected_cents" not in found.skipped:
        lines += (
            f"{why} It was only checked to add up, and to lie near the theoretical win."
            for why in sorted(covered.hidden_luck)
        )
    if covered.unlogged:
        lines.append(_without_a_log(covered))
    for reason in dict.fromkeys(found.skipped.values()):
        columns = [column for column, why in found.skipped.items() if why == reason]
        lines.append(f"Skipped: {', '.join(columns)}. {reason}")
    lines.append(
        "Not rechecked: the random draws, the pace of play, and the players' choices of table, "
        "stake, play and when to leave."
    )
    return "\n".join(lines)


def _without_a_log(covered: Coverage) -> str:
    def bounded(count: int) -> str:
        return f" (only within bounds in {count:,} of them)" if count else ""

    return (
        f"In {counted(covered.unlogged, 'unlogged replication')}, each hour's tax was rechecked, "
        f"as were its open time and cost{bounded(covered.closing_bounded)} and each table's total "
        f"drop{bounded(covered.drop_bounded)}. Their payouts, lowest balance and split of play "
        "into hours were not, and their expected win and meters at most against their other "
        "figures; see `casino replay`."
    )


def _table(found: Audit) -> TextTable | str:
    rows = []
    for case, game, luck in _games(found):
        amounts = map(dollars, (luck.win, luck.expected, luck.sd))
        z = "n/a" if isnan(luck.z) else f"{luck.z:+.2f}"
        rows.append([str(case), game, f"{luck.wagers:,}", *amounts, z])
    # Not "Expected win": a summary's may be calculated, and so take in wagers that never came.
    headers = ["Case", "Game", "Wagers", "Win", "Expected on them", "SD", "z-score"]
    return TextTable(headers, rows, labels=2) if rows else ""


def _remark(luck: Luck) -> str:
    if few := luck.dominance:
        cause = f"{counted(few.few, 'round')}: {percent(few.share, 0)}"
        return f"a few wagers dominate the variance ({cause}), so z can mislead"
    if not abs(luck.z) > UNLIKELY_Z:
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


def _remarks(found: Audit) -> Iterator[str]:
    for case, game, luck in _games(found):
        if remark := _remark(luck):
            yield f"Case {case}, {game}: {remark}."
    if found.untested:
        games = ", ".join(sorted(found.untested))
        yield f"There is no z-score for {games}, as the run has no stored expected win."
    if found.has_jackpots and _games(found):
        yield "The amounts above are net of the growth of the meters."
    for case, gap in _days(found).items():
        remark = _remark_over_days(found, case)
        ending = f"; {remark}." if remark else "."
        days = counted(gap.count, "replication")
        yield f"Case {case}, over all {days}: the z-score is {gap.z:+.2f}{ending}"


def _as_json(found: Audit) -> dict[str, Any]:
    games = [
        {
            "case": case, "game": game, "wagers": luck.wagers, "win_cents": luck.win,
            "expected_cents": luck.expected, "sd_cents": luck.sd, "z": luck.z,
            "remark": _remark(luck),
        }
        for case, game, luck in _games(found)
    ]  # fmt: skip
    return {
        "ok": not found.fault,
        "fault": found.fault,
        "wagers": found.wagers,
        "skipped": dict(found.skipped),
        "games": games,
        "z_over_days": {case: gap.z for case, gap in _days(found).items()},
        "remark_over_days": {case: _remark_over_days(found, case) for case in _days(found)},
    }
