"""Writes report.html, one page that needs no other file, and its figures as PNG."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from casino.analysis.film import film_of
from casino.answers.summary import headline, side_by_side, sweep_headline
from casino.answers.summary.facts import MOST_CASES_SHOWN, CaseFacts, Facts
from casino.core.long_work import long_work
from casino.figures import charts, plots
from casino.figures.plots import Picture
from casino.report import panels, svg, terms
from casino.report.chapters import CHAPTERS, round_caps
from casino.report.chapters.chapter import Chapter
from casino.report.decision_picture import decision_picture
from casino.report.floor_plan import DrawnFloor
from casino.report.png import charts_of
from casino.scenario.warnings import warnings_for
from casino.store.folder import FIGURES, REPORT
from casino.store.outputs import writing_outputs
from casino.wording.amounts import counted, exact_dollars
from casino.wording.keywords import mention, replay_call

# The page stays under 5 MB. The cases' chapters may take this much, and their films the rest.
MOST_BYTES, FOR_CHAPTERS, FOR_ONE_FILM = 4_800_000, 3_600_000, 1_500_000
POINTS_A_LINE, POINTS_IN_A_LARGE_SWEEP = 700, 100
# The name of every `Picture`. They are listed so that their files can be checked before any work.
FIGURE_NAMES = (
    "cases", "customers_pov", "daily_results", "decision", "endings", "group_results",
    "house_earnings", "house_earnings_by_hour", "mean_earnings", "occupancy", "waits",
    "win_by_game", "win_rate",
)  # fmt: skip


class CaseDetail(NamedTuple):
    """One case's chapters and the list of them, between which its floor goes."""

    contents: Markup
    chapters: Markup


def report_files(folder: Path) -> list[Path]:
    """Return every file that a report may write."""
    return [folder / REPORT, *(_figure_file(folder, name) for name in FIGURE_NAMES)]


def _figure_file(folder: Path, name: str) -> Path:
    return folder / FIGURES / f"{name}.png"


def write_report(facts: Facts, overwrite: bool) -> Path:
    folder, advice = facts.run.path, f"Rename it, or add {mention('overwrite', True)} to replace it"
    with writing_outputs(report_files(folder), overwrite, run=folder, advice=advice) as outputs:
        with long_work("stages of the report", 2) as advance:
            page, pictures = _page(facts)
            advance(1)
            named = charts_of(pictures)
            for name, png in zip(named, charts.as_pngs(named.values()), strict=True):
                outputs.write(_figure_file(folder, name), png)
        outputs.write(folder / REPORT, page.encode())
    return folder / REPORT


def _page(facts: Facts) -> tuple[str, list[tuple[CaseFacts | None, Picture]]]:
    """Return the page, and the pictures that the PNG files show."""
    run, summaries = facts.run, facts.summaries
    is_sweep, is_ranked, ranked = facts.is_sweep, facts.is_ranked, facts.ranked
    winners, picked = sweep_headline.winners(facts), facts.best if is_ranked else summaries[0]
    ranked_by = facts.ranked_by.replace("_", " ") if is_ranked else ""
    templates = page_templates(len(summaries))
    in_turn = [picked, *(summary for summary in ranked if summary is not picked)]
    cases = [facts.cases[summary.case.number] for summary in in_turn]
    is_large = len(summaries) > MOST_CASES_SHOWN
    rows = ranked if is_large else summaries
    table = side_by_side.table(rows, side_by_side.columns(summaries))
    picture = panels.cases_picture(facts, winners[0] if winners and is_ranked else None)
    decision = facts.decision and decision_picture(facts.decision, facts.period.each)
    # For one case, the key figures give the rest of the headline.
    lead = sweep_headline.paragraphs(facts) if is_sweep else [" ".join(headline.lead(picked))]
    names = table.headers if is_sweep else [name for name, *_ in headline.key_figures(picked)]
    first_screen = templates.get_template("first_screen.html").render(
        lead=lead,
        terms=terms.explained(names, facts.period),
        table=table if is_sweep else None,
        picture=picture,
        has_dots=is_large,
        decision=decision,
        best=[str(winner.case.number) for winner in winners],
        is_batch=facts.is_batch,
        ranked_by=ranked_by,
        period=facts.period,
        picked=picked,
    )
    room = MOST_BYTES - _size(first_screen)
    details, pictures = _details(templates, cases, room - (MOST_BYTES - FOR_CHAPTERS))
    caps = _chapters(templates, "caps", round_caps.side_by_side(facts, pictures))
    room -= _size(caps) + sum(_size(*detail) for detail in details.values())
    floors = _floors(templates, cases[: len(details)], room)
    page = templates.get_template("page.html").render(
        scenario=run.scenario,
        manifest=run.manifest,
        size=f"{counted(len(summaries), 'case')}, {counted(ranked[0].replications, 'replication')}",
        first_screen=Markup(first_screen),
        cautions=facts.common_cautions,
        gloss=headline.gloss(facts),
        is_sweep=is_sweep,
        caps=caps,
        cases=[(facts.cases[n], floors.get(n), details[n]) for n in sorted(details)],
        picked=picked.case.number,
        left_out=len(summaries) - len(details),
        favoured=f"those with the highest {ranked_by}" if ranked_by else "the first",
        in_figures=MOST_CASES_SHOWN if is_large else 0,
        warnings=warnings_for(run.scenario),
    )
    of_all = [each for each in (decision, picture) if each and is_sweep]
    return page, [*((None, each) for each in of_all), *pictures]


def page_templates(cases: int) -> Environment:
    """Return the templates for a page of so many cases, with coarser lines for many."""
    templates = Environment(
        loader=PackageLoader("casino.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # that takes longer than it saves
    )
    points = POINTS_A_LINE if cases <= MOST_CASES_SHOWN else POINTS_IN_A_LARGE_SWEEP
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.filters.update(exact_dollars=exact_dollars, css_colour=svg.css_colour, anchor=_anchor)
    templates.globals |= {"colours": plots.COLOURS, "figures_of": headline.key_figures}
    templates.globals |= {"mention": mention, "replay_call": replay_call}
    templates.globals["drawing"] = partial(svg.drawing, most_points=points)
    return templates


def _anchor(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))


def _size(*html: str) -> int:
    return sum(len(each.encode()) for each in html)


def _chapters(templates: Environment, place: str, chapters: Sequence[Chapter]) -> Markup:
    """Render the chapters. The address of each begins with `place`."""
    return Markup(templates.get_template("chapters.html").render(chapters=chapters, place=place))


def _details(
    templates: Environment, cases: Sequence[CaseFacts], room: int
) -> tuple[dict[int, CaseDetail], list[tuple[CaseFacts, Picture]]]:
    """Render the chapters of as many cases as fit, and collect the pictures for the PNG files."""
    details: dict[int, CaseDetail] = {}
    pictures: dict[int, list[Picture]] = {}
    with long_work("chapters of the report", len(cases) * len(CHAPTERS)) as advance:
        for done, facts in enumerate(cases, 1):
            chapters = []
            for make in CHAPTERS:
                if chapter := make(facts):
                    chapters.append(chapter)
                advance(1)
            place = f"case-{facts.case.number}"
            titles = [*(["Watch the floor"] if facts.day else []), *(c.title for c in chapters)]
            contents = templates.get_template("contents.html").render(titles=titles, place=place)
            detail = CaseDetail(Markup(contents), _chapters(templates, place, chapters))
            if (room := room - _size(*detail)) < 0 and details:
                break
            details[facts.case.number] = detail
            if done <= MOST_CASES_SHOWN:
                pictures[facts.case.number] = [p for each in chapters for p in each.pictures]
    return details, [(cases[0].of_run.cases[n], p) for n in sorted(pictures) for p in pictures[n]]


def _floors(templates: Environment, cases: Sequence[CaseFacts], room: int) -> dict[int, Markup]:
    """Render the floor of each logged case, while there is room."""
    floors: dict[int, Markup] = {}
    logged = [(facts, facts.day) for facts in cases if facts.day]
    with long_work("floors of the report", len(logged)) as advance:
        for done, (facts, day) in enumerate(logged):
            fair_share = min(FOR_ONE_FILM, room / (len(logged) - done) / 3)  # the plan takes more
            plan = DrawnFloor(facts.case, day.replication, film_of(day)).within(fair_share)
            html = templates.get_template("floor.html").render(plan=plan)
            if (room := room - _size(html)) < 0:
                break
            floors[facts.case.number] = Markup(html)
            advance(1)
    return floors
