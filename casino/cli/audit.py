"""`casino audit`."""

from __future__ import annotations

from collections.abc import Iterator
from math import isnan
from pathlib import Path
from typing import Any

from casino.analysis.audit import Audit, audit
from casino.analysis.estimates import Moments
from casino.analysis.luck import Luck
from casino.analysis.summary import FEW_REPLICATIONS
from casino.cli import output
from casino.core.errors import RunError
from casino.wording.amounts import counted, dollars, percent
from casino.wording.text_table import TextTable

UNLIKELY_Z = 4


def answer(folder: Path, as_json: bool) -> None:
    found = audit(folder)
    if as_json:
        output.show_json(_as_json(found))
    if found.fault:
        raise RunError(f"the audit failed: {found.fault}")
    if not as_json:
        output.show(_verdict(found), _table(found), "\n".join(_remarks(found)))


def _games(found: Audit) -> list[tuple[int, str, Luck]]:
    return [(case, *game) for case, games in found.luck.items() for game in games.items()]


def _days(found: Audit) -> dict[int, Moments]:
    gaps = found.gaps.items()
    return {case: gap for case, gap in gaps if gap.count >= FEW_REPLICATIONS and not isnan(gap.z)}


def _verdict(found: Audit) -> str:
    parts, days = counted(found.parts, "part"), counted(found.replications, "replication")
    wagers = counted(found.wagers, "logged wager")
    log = f"The payouts and balances of {wagers} were rebuilt, and agree."
    no_log = "No wagers were logged, so no payout was rechecked; see `casino replay`."
    return (
        f"The audit passed. {parts} match their hashes and row counts, and the totals of {days} "
        f"agree.\n{log if found.wagers else no_log}"
    )


def _table(found: Audit) -> TextTable | str:
    rows = []
    for case, game, luck in _games(found):
        amounts = map(dollars, (luck.win, luck.expected, luck.sd))
        z = "n/a" if isnan(luck.z) else f"{luck.z:+.2f}"
        rows.append([str(case), game, f"{luck.wagers:,}", *amounts, z])
    headers = ["Case", "Game", "Wagers", "Win", "Expected win", "SD", "z-score"]
    return TextTable(headers, rows, labels=2) if rows else ""


def _remark(luck: Luck) -> str:
    if few := luck.dominance:
        cause = f"{counted(few.few, 'round')}: {percent(few.share, 0)}"
        return f"a few wagers dominate the variance ({cause}), so z can mislead"
    return "this far from expectation is very unlikely" if abs(luck.z) > UNLIKELY_Z else ""


def _remarks(found: Audit) -> Iterator[str]:
    for case, game, luck in _games(found):
        if remark := _remark(luck):
            yield f"Case {case}, {game}: {remark}."
    for case, gap in _days(found).items():
        doubt = ", but a few days dominate the variance" if gap.dominance else ""
        yield f"Case {case}, over all {gap.count:,} days: the z-score is {gap.z:+.2f}{doubt}."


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
        "games": games,
        "z_over_days": {case: gap.z for case, gap in _days(found).items()},
    }
