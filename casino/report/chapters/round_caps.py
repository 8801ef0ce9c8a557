"""The chapters that set the cases of a sweep of round caps side by side."""

from __future__ import annotations

from collections.abc import Sequence

from casino.answers.summary.facts import MOST_CASES_SHOWN, CaseFacts, Facts
from casino.figures.plots import Picture
from casino.report.chapters.chapter import Chapter

SHOWN = {
    "customers_pov": "Each line is all the money of one group.",
    "house_earnings": "Each line is what the players have lost so far.",
    "mean_earnings": "This is the true mean, which counts outcomes too rare to have been seen.",
}


def side_by_side(facts: Facts, pictures: Sequence[tuple[CaseFacts, Picture]]) -> list[Chapter]:
    """Gather the cases' own pictures by round, if the cases differ only in caps on rounds."""
    varied = {path for summary in facts.summaries for path in summary.case.varied}
    is_only_capped = varied and all(path.endswith(".rounds") for path in varied)
    if not is_only_capped or not 1 < len(facts.summaries) <= MOST_CASES_SHOWN:
        return []
    chapters = []
    for name, text in SHOWN.items():
        own = [(of.case, each) for of, each in pictures if each.name == name and of.is_by_round]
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
