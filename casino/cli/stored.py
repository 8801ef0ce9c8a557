"""The commands that work on a stored run: `report`, `compare` and `export`."""

from __future__ import annotations

from pathlib import Path

from casino.answers.compare import answer as comparison
from casino.answers.export import export as write_files
from casino.answers.summary.facts import Facts
from casino.cli import output
from casino.options import ExportOptions
from casino.store.reading import open_run


def report(folder: Path, overwrite: bool, as_json: bool) -> None:
    from casino.report.page import write_report

    page = write_report(Facts(open_run(folder)), overwrite)
    if as_json:
        output.show_json({"report": str(page)})
    else:
        print(f"Report: {page}")


def compare(folder: Path, base: int, as_json: bool) -> None:
    output.give(comparison(Facts(open_run(folder)), base), as_json)


def export(request: ExportOptions, as_json: bool) -> None:
    files, notes = write_files(open_run(Path(request.run)), request)
    for note in notes:
        output.note(note)
    names = list(map(str, files))
    if as_json:
        output.show_json({"files": names, "notes": notes})
    else:
        print("\n".join(names))
