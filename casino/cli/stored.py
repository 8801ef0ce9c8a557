"""The commands that work on a stored run: `report`, `compare`, `audit` and `export`."""

from __future__ import annotations

from math import isnan
from pathlib import Path

from casino.analysis import comparison
from casino.analysis.audit import audit as run_audit
from casino.analysis.export import export as write_files
from casino.analysis.luck import Luck
from casino.analysis.summary import FEW_REPLICATIONS
from casino.cli import output
from casino.core.errors import RunError
from casino.core.text_table import TextTable
from casino.core.wording import counted, dollars, percent
from casino.report import answers
from casino.report.facts import Facts
from casino.store.folder import EXPORT
from casino.store.reading import open_run

UNLIKELY_Z = 4


def report(folder: Path, as_json: bool) -> None:
    from casino.report.page import write_report

    page = write_report(Facts(open_run(folder)))
    output.show_json({"report": str(page)}) if as_json else print(f"Report: {page}")


def compare(folder: Path, base: int, as_json: bool) -> None:
    run = open_run(folder)
    differences, scenario = comparison.compare(run, base), run.scenario
    others = [case for case in scenario.cases if case.number != base]
    if as_json:
        cases = {
            case.number: {"case": case.number, "settings": dict(case.settings)} for case in others
        }
        for each in differences:
            key = each.measure + "_cents" * (each.measure != "turned_away")
            verdict = {
                "clear": each.is_clear,
                "replications_needed": each.needed,
                "verdict": answers.verdict(each),
            }
            cases[each.case][key] = each.estimate._asdict() | verdict
        output.show_json({"base": base, "paired": scenario.paired, "cases": list(cases.values())})
        return
    kind = "paired" if scenario.paired else "unpaired"
    parts: list[str | TextTable] = [
        f"Each case less case {base} ({scenario.cases[base].label}), over "
        f"{counted(scenario.replications, 'replication')}, with {kind} 95% intervals."
    ]
    for case in others:
        parts += [case.title, answers.comparison_table(differences, case.number)]
    output.show(*parts, answers.EXPECTED_PROFIT)


def _remark(luck: Luck) -> str:
    if few := luck.dominance:
        return (
            f"a few wagers dominate the variance ({counted(few.few, 'round')}: "
            f"{percent(few.share, 0)}), so z can mislead"
        )
    return "this far from expectation is very unlikely" if abs(luck.z) > UNLIKELY_Z else ""


def audit(folder: Path, as_json: bool) -> None:
    found = run_audit(folder)
    lucks = [
        (case, game, luck) for case, games in found.luck.items() for game, luck in games.items()
    ]
    days = {
        case: gaps
        for case, gaps in found.gaps.items()
        if gaps.count >= FEW_REPLICATIONS and not isnan(gaps.z)
    }
    if as_json:
        games = [
            {
                "case": case,
                "game": game,
                "wagers": luck.wagers,
                "win_cents": luck.win,
                "expected_cents": luck.expected,
                "sd_cents": luck.sd,
                "z": luck.z,
                "remark": _remark(luck),
            }
            for case, game, luck in lucks
        ]
        output.show_json(
            {
                "ok": not found.fault,
                "fault": found.fault,
                "wagers": found.wagers,
                "games": games,
                "z_over_days": {case: gaps.z for case, gaps in days.items()},
            }
        )
    if found.fault:
        raise RunError(f"the audit failed: {found.fault}")
    if as_json:
        return
    rows = [
        [
            str(case),
            game,
            f"{k.wagers:,}",
            dollars(k.win),
            dollars(k.expected),
            dollars(k.sd),
            "n/a" if isnan(k.z) else f"{k.z:+.2f}",
        ]
        for case, game, k in lucks
    ]
    table = TextTable(
        ["Case", "Game", "Wagers", "Win", "Expected win", "SD", "z-score"], rows, labels=2
    )
    output.show(
        f"The audit passed. {counted(found.parts, 'part')} match their hashes and row "
        "counts, and the "
        f"totals of {counted(found.replications, 'replication')} agree.\n"
        + (
            f"The payout and balances of {counted(found.wagers, 'logged wager')} were "
            "rebuilt, and agree."
            if found.wagers
            else "No wagers were logged, so no payout was rechecked; see `casino replay`."
        ),
        table if rows else "",
        "\n".join(
            f"Case {case}, over all {gaps.count:,} days: the z-score of the win is {gaps.z:+.2f}"
            + ", but a few days dominate the variance" * bool(gaps.dominance)
            + "."
            for case, gaps in days.items()
        ),
        "\n".join(
            f"Case {case}, {game}: {_remark(luck)}." for case, game, luck in lucks if _remark(luck)
        ),
    )


def export(folder: Path, to: str, out: Path | None, as_json: bool) -> None:
    files, notes = write_files(open_run(folder), to, out or folder / EXPORT)
    for note in notes:
        output.note(note)
    names = list(map(str, files))
    output.show_json({"files": names, "notes": notes}) if as_json else print("\n".join(names))
