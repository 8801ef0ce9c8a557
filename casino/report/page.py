"""Writes report.html, one page that needs no other file, and its figures as PNG."""

from __future__ import annotations

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from casino.report import answers, players_side
from casino.report.chapters import CHAPTERS
from casino.report.charts import Chart, render
from casino.report.facts import MOST_CASES_SHOWN, Facts
from casino.report.panels import MOST_SERIES
from casino.scenario.warnings import warnings_for
from casino.store.folder import FIGURES, REPORT
from casino.store.manifest import write_atomically
from casino.wording.amounts import counted


def write_report(facts: Facts) -> Path:
    run, summaries = facts.run, facts.summaries
    (run.path / FIGURES).mkdir(exist_ok=True)

    def pictures(chart: Chart) -> list[dict[str, str]]:
        whole, parts = render(chart)
        write_atomically(run.path / FIGURES / f"{chart.name}.png", whole)
        return [
            {"data": b64encode(png).decode(), "alt": f"{p.title}: {p.y_label} against {p.x_label}"}
            for p, png in zip(chart.panels, parts, strict=True)
        ]

    chapters = [
        (chapter, [pictures(chart) for chart in chapter.charts if chart.panels])
        for chapter in (make(facts) for make in CHAPTERS)
        if chapter
    ]
    best = facts.best if summaries[0].replications > 1 else summaries[0]
    cautions = list(facts.cautions)
    if len(summaries) > MOST_CASES_SHOWN:
        cautions.append(
            f"Of {len(summaries)} cases, only the first {MOST_CASES_SHOWN} are shown in detail."
        )
    charts = (chart for chapter, _ in chapters for chart in chapter.charts)
    if any(panel.is_cut for chart in charts for panel in chart.panels):
        cautions.append(f"A figure shows only the first {MOST_SERIES} groups, games or tables.")
    lead = answers.headline(best)[:2]  # the key figures give the rest
    if len(summaries) > 1:
        lead = [
            answers.best_case(facts),
            players_side.best_for_players(summaries),
            f"The figures here are those of case {best.case.number}.",
            *lead,
        ]
    templates = Environment(
        loader=PackageLoader("casino.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        scenario=run.scenario,
        manifest=run.manifest,
        size=f"{counted(len(summaries), 'case')}, {counted(best.replications, 'replication')}",
        lead=lead,
        key_figures=answers.key_figures(best),
        gloss=answers.gloss(facts),
        cautions=cautions,
        warnings=warnings_for(run.scenario),
        chapters=chapters,
    )
    write_atomically(run.path / REPORT, page.encode())
    return run.path / REPORT
