"""The chapters that set the cases of a sweep of round caps side by side."""

from __future__ import annotations

from collections.abc import Sequence

from casino.answers.summary.facts import MOST_CASES_SHOWN, CaseFacts, Facts
from casino.figures.plots import Picture
from casino.report.chapters.chapter import Chapter
from casino.report.chapters.course import BY_ROUND
from casino.report.panels import ROUND
from casino.scenario.model import Case

SHOWN = {
    "customers_pov": "Each line is all the money of one group.",
    "house_earnings": f"Each line is what the players have lost so far. {BY_ROUND}",
    "mean_earnings": "This is the true mean, which counts outcomes too rare to have been seen.",
}


def varies_only_caps(case: Case) -> bool:
    return all(path.endswith(".rounds") for path in case.varied)


def _by_round(picture: Picture) -> bool:
    """Return whether it is drawn by round. With no log, the house's earnings go by the clock."""
    return all(plot.x.label == ROUND for plot in picture.plots)


def side_by_side(facts: Facts, pictures: Sequence[tuple[CaseFacts, Picture]]) -> list[Chapter]:
    """Gather the cases' own pictures by round, if the cases differ only in caps on rounds."""
    cases = [summary.case for summary in facts.summaries]
    is_only_capped = any(case.varied for case in cases) and all(map(varies_only_caps, cases))
    if not is_only_capped or not 1 < len(cases) <= MOST_CASES_SHOWN:
        return []
    chapters = []
    for name, text in SHOWN.items():
        own = [(of.case, each) for of, each in pictures if each.name == name and _by_round(each)]
        if not own:
            continue
        text += " Each panel has its own scales."
        if facts.is_batch and name != "mean_earnings":
            text += " A line with a band is a median, and one without is a single replication."
        plots = [
            plot._replace(title=", ".join(filter(None, [case.title, plot.part])))
            for case, picture in own
            for plot in picture.plots
        ]
        gathered = own[0][1]._replace(plots=plots)
        chapters.append(Chapter(f"{gathered.title}, under each cap", text, [gathered]))
    return chapters
