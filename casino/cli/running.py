"""`casino run` and `casino replay`."""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from casino.analysis.summary import GameSummary, Summary
from casino.answers.summary import one_case
from casino.answers.summary.facts import Facts
from casino.batch import running
from casino.cli import output
from casino.cli.watching import ShownWatcher
from casino.options import File, ReplayOptions, RunOptions
from casino.store.folder import FIGURES, left_over
from casino.store.manifest import is_run
from casino.store.outputs import writing_outputs
from casino.store.reading import StoredRun
from casino.wording.amounts import counted
from casino.wording.commands import quoted


def run(request: RunOptions, with_report: bool, as_json: bool) -> None:
    is_reused = request.resume or request.overwrite
    checked = _report_checked(request.out, request.overwrite, with_report and is_reused)
    with checked, ShownWatcher() as watcher:
        stored = running.run_scenario(request, watcher)
    _conclude(stored, with_report, request.overwrite, as_json)


def replay(request: ReplayOptions, with_report: bool, as_json: bool) -> None:
    checked = _report_checked(request.out, request.overwrite, with_report and request.overwrite)
    with checked, ShownWatcher() as watcher:
        again = running.replay(StoredRun(Path(request.run)), request, watcher)
    _conclude(again, with_report, request.overwrite, as_json)


def _report_checked(
    out: File | None, overwrite: bool, is_needed: bool
) -> AbstractContextManager[object]:
    """Before a run is played into an earlier run's folder, see that its report can be written."""
    if not (is_needed and out and is_run(Path(out))):
        return nullcontext()
    from casino.report.page import report_files

    advice = "Rename it, or add --no-report"
    return writing_outputs(report_files(Path(out)), overwrite, run=Path(out), advice=advice)


def _conclude(run: StoredRun, with_report: bool, overwrite: bool, as_json: bool) -> None:
    facts, scenario, report = Facts(run), run.scenario, None
    if not as_json:
        size = counted(facts.summaries[0].replications, "replication")
        size += f" of {len(facts.summaries)} cases" * (len(facts.summaries) > 1)
        cautions = "\n".join(f"Caution: {caution}" for caution in facts.cautions)
        output.show(
            f"{scenario.name}: {size}, seed {scenario.seed}",
            *one_case.overview(facts),
            cautions,
            one_case.gloss(facts),
        )
        print(f"\nTables (Parquet): {run.path}", flush=True)
    if with_report:
        from casino.report.page import write_report

        try:
            report = write_report(facts, overwrite)
        except (KeyboardInterrupt, OSError):
            output.note(f"the run is stored. To go on: casino report {quoted(str(run.path))}")
            raise
    if overwrite and (kept := left_over(run.path)):
        output.note(f"kept, though not made from this run: {', '.join(map(str, kept))}")
    if as_json:
        cases = [_as_json(s) | {"groups": facts.groups(s.case.number)} for s in facts.summaries]
        output.show_json({
            "name": scenario.name, "seed": scenario.seed,
            "seed_text": str(scenario.seed),  # JavaScript rounds a number of 20 digits
            "out": str(run.path), "report": report and str(report),
            "cases": cases,
        })  # fmt: skip
    elif report:
        print(f"Figures (PNG):    {run.path / FIGURES}\nReport:           {report}")


def _game_json(game: GameSummary) -> dict[str, Any]:
    return {
        "wagers": game.wagers,
        "handle_cents": game.handle,
        "win_cents": game.win,
        "theo_cents": game.theo,
        "expected_win_cents": game.expected,
        "calculated": game.is_calculated,
    }


def _as_json(summary: Summary) -> dict[str, Any]:
    return {
        "case": summary.case.number,
        "settings": dict(summary.case.settings),
        "replications": summary.replications,
        **_game_json(summary.total),
        "games": {name: _game_json(game) for name, game in summary.games.items()},
        "profit_cents": summary.profit,
        "expected_profit_cents": summary.expected_profit,
        "median_win_cents": summary.median_win,
        "median_profit_cents": summary.median_profit,
        "expected_result_cents": summary.expected_result,
        "rare_outcomes": summary.rare_outcomes,
        "meter_cents": summary.meter_growth,
        "liability_cents": summary.liability,
        **summary.given_back,
        "win_quantiles_cents": summary.win_quantiles,
        "reserve_cents": summary.reserve,
        "reserves_cut_off": sorted(summary.reserves_cut_off),
        "losing_day": summary.losing,
        "players_broke": summary.broke,
        "house_broke": summary.house_broke,
        "endings": summary.endings,
        "queues": summary.queues and vars(summary.queues),
        "counters": {
            name: {"win_cents_a_round": win, "sd_cents_a_round": sd, "rounds_to_overcome": rounds}
            for name, (win, sd, rounds) in summary.counters.items()
        },
        "cautions": summary.cautions,
    }
