"""`casino run` and `casino replay`."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from casino.answers.screen import height
from casino.answers.summary.forms import RunSummary
from casino.batch import running
from casino.cli import output
from casino.options import File, ReplayOptions, RunOptions
from casino.store.folder import FIGURES, REPORT, left_over
from casino.store.manifest import is_run
from casino.store.outputs import writing_outputs
from casino.store.reading import StoredRun
from casino.wording.commands import quoted


def run(request: RunOptions, with_report: bool, as_json: bool, is_full: bool) -> None:
    is_reused = request.resume or request.overwrite
    checked = _report_checked(request.out, request.overwrite, with_report and is_reused)
    with checked, output.ShownWatcher(is_full or as_json) as watcher:
        stored = running.run_scenario(request, watcher)
    _conclude(stored, with_report, request.overwrite, as_json, is_full, watcher.lines)


def replay(request: ReplayOptions, with_report: bool, as_json: bool, is_full: bool) -> None:
    checked = _report_checked(request.out, request.overwrite, with_report and request.overwrite)
    with checked, output.ShownWatcher(is_full or as_json) as watcher:
        again = running.replay(StoredRun(Path(request.run).expanduser()), request, watcher)
    _conclude(again, with_report, request.overwrite, as_json, is_full, watcher.lines)


def _report_checked(
    out: File | None, overwrite: bool, is_needed: bool
) -> AbstractContextManager[object]:
    """Check that the report can be written, before playing into an earlier run's folder."""
    if not (is_needed and out and is_run(Path(out))):
        return nullcontext()
    from casino.report.page import report_files

    advice = "Rename it, or add --no-report"
    return writing_outputs(report_files(Path(out)), overwrite, run=Path(out), advice=advice)


def _conclude(
    run: StoredRun, with_report: bool, overwrite: bool, as_json: bool, is_full: bool, taken: int
) -> None:
    summary, report = RunSummary(run), None
    places = f"Run folder:       {run.path} (for Excel, see casino export)"
    if with_report:
        places += f"\nFigures (PNG):    {run.path / FIGURES}\nReport:           {run.path / REPORT}"
    if not as_json:
        output.show_text(summary, is_full, taken + height(places))
        print(end="\n" if is_full else "", flush=True)  # before the report's progress
    if with_report:
        from casino.report.page import write_report

        try:
            report = write_report(summary, overwrite)
        except (KeyboardInterrupt, OSError):
            output.note(f"the run is stored. To go on: casino report {quoted(str(run.path))}")
            raise
    if overwrite and (kept := left_over(run.path)):
        output.note(f"kept, though not made from this run: {', '.join(map(str, kept))}")
    if as_json:
        output.show_json(summary.to_json(report))
    else:
        print(places)
