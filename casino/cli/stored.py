"""The commands that work on a stored run: `report`, `compare` and `export`."""

from __future__ import annotations

from pathlib import Path

from casino.analysis.periods import common_period
from casino.answers.export import export as write_files
from casino.answers.summary import one_case
from casino.answers.summary.facts import UNEQUAL_DURATIONS, Facts
from casino.cli import output
from casino.options import ExportOptions
from casino.store.reading import open_run
from casino.wording.amounts import counted
from casino.wording.text_table import TextTable


def report(folder: Path, overwrite: bool, as_json: bool) -> None:
    from casino.report.page import write_report

    page = write_report(Facts(open_run(folder)), overwrite)
    output.show_json({"report": str(page)}) if as_json else print(f"Report: {page}")


def compare(folder: Path, base: int, as_json: bool) -> None:
    facts = Facts(open_run(folder))
    differences, scenario = facts.differences(base), facts.run.scenario
    others = [case for case in scenario.cases if case.number != base]
    if as_json:
        cases = {
            case.number: {"case": case.number, "settings": dict(case.settings)} for case in others
        }
        for each in differences:
            verdict = {
                "clear": each.is_clear,
                "replications_needed": each.needed,
                "verdict": one_case.verdict(each),
            }
            cases[each.case][each.key] = each.estimate._asdict() | verdict
        output.show_json({"base": base, "paired": scenario.paired, "cases": list(cases.values())})
        return
    kind = "paired" if scenario.paired else "unpaired"
    parts: list[str | TextTable] = [
        f"Each case less case {base} ({scenario.cases[base].label}), over "
        f"{counted(scenario.replications, 'replication')}, with {kind} 95% intervals."
    ]
    for case in others:
        period = common_period([scenario.cases[base], case])
        parts += [case.title, one_case.comparison_table(differences, case.number, period)]
    parts.append(one_case.flaws(*facts.summaries))
    if not facts.has_one_duration:
        parts.append(f"Caution: {UNEQUAL_DURATIONS}")
    output.show(*parts, one_case.EXPECTED_PROFIT)


def export(request: ExportOptions, as_json: bool) -> None:
    files, notes = write_files(open_run(Path(request.run)), request)
    for note in notes:
        output.note(note)
    names = list(map(str, files))
    output.show_json({"files": names, "notes": notes}) if as_json else print("\n".join(names))
