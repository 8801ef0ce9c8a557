"""What the report's chapters and a notebook ask of a run, each worked out once."""

from __future__ import annotations

from functools import cached_property
from math import isnan

from casino.analysis import courses
from casino.analysis.comparison import Difference, compare
from casino.analysis.groups import GroupFigures, group_figures
from casino.analysis.periods import Period, common_period
from casino.analysis.rounds import Curves, Day
from casino.analysis.summary import Summary, summarise
from casino.answers.summary.decision import Decision, Outlook, outlooks_of
from casino.answers.summary.standing import is_sound
from casino.core.long_work import long_work
from casino.store.reading import StoredRun

MOST_CASES_SHOWN = 12
UNEQUAL_DURATIONS = "The cases differ in duration, so their amounts cover different periods."


class Facts:
    def __init__(self, run: StoredRun) -> None:
        self.run = run
        self._differences: dict[int, list[Difference]] = {}

    @cached_property
    def summaries(self) -> list[Summary]:
        summaries = []
        with long_work("cases summed up", len(self.run.replications)) as advance:
            for case in self.run.replications:
                summaries.append(summarise(self.run, case))
                advance(1)
        return summaries

    @cached_property
    def cases(self) -> dict[int, CaseFacts]:
        return {summary.case.number: CaseFacts(self, summary) for summary in self.summaries}

    @property
    def shown(self) -> list[Summary]:
        """Return the cases that a notebook and the figures show one by one."""
        return self.summaries[:MOST_CASES_SHOWN]

    @property
    def is_batch(self) -> bool:
        return self.summaries[0].replications > 1

    @property
    def is_sweep(self) -> bool:
        return len(self.summaries) > 1

    @cached_property
    def outlooks(self) -> list[Outlook]:
        return outlooks_of(self.summaries)

    @property
    def is_ranked(self) -> bool:
        """Return whether all the cases can be put in one order, which assumptions never are."""
        return self.is_batch and len(self.outlooks) == 1

    @cached_property
    def decision(self) -> Decision | None:
        """Return the choice among named cases, or under assumptions, if the run can weigh one."""
        choices = self.outlooks[0].summaries
        is_plain_sweep = len(self.outlooks) == 1 and not choices[0].case.name
        can_weigh = self.is_batch and len(choices) > 1 and self.ranked_by == "expected_profit"
        return Decision(self.run, self.outlooks) if can_weigh and not is_plain_sweep else None

    @cached_property
    def ranked_by(self) -> str:
        """Return the measure that ranks the cases: the median, if any of them has no mean."""
        lacks_a_mean = any(isnan(summary.expected_profit.value) for summary in self.summaries)
        return "median_profit" if lacks_a_mean else "expected_profit"

    @cached_property
    def ranked(self) -> list[Summary]:
        """Return the cases with the highest first, or in order if they are not ranked."""
        if not self.is_ranked:
            return self.summaries
        return sorted(self.summaries, key=lambda summary: -getattr(summary, self.ranked_by).value)

    @property
    def best(self) -> Summary:
        """Return the highest case that is sound, or the highest of all if none is."""
        return next(filter(is_sound, self.ranked), self.ranked[0])

    @cached_property
    def period(self) -> Period:
        return common_period(summary.case for summary in self.summaries)

    @property
    def has_one_duration(self) -> bool:
        return len({summary.case.duration_ms for summary in self.summaries}) == 1

    @cached_property
    def common_cautions(self) -> list[str]:
        """Return the cautions that apply to every case."""
        first, *others = (summary.cautions for summary in self.summaries)
        common = [text for text in first if all(text in own for own in others)]
        return common if self.has_one_duration else [UNEQUAL_DURATIONS, *common]

    @cached_property
    def general_cautions(self) -> list[str]:
        """Return the common cautions, less those that belong beside a reserve."""
        of_reserves = {text for summary in self.summaries for text in summary.reserve_cautions}
        return [text for text in self.common_cautions if text not in of_reserves]

    @cached_property
    def cautions(self) -> list[str]:
        return self.cautions_of(self.shown)

    def cautions_of(self, shown: list[Summary]) -> list[str]:
        """Return each caution once, with those of the cases shown that it applies to."""
        named = {summary.case.number for summary in (*shown, self.ranked[0], self.best)}
        cautions = list(self.common_cautions)
        for caution in dict.fromkeys(text for each in self.summaries for text in each.cautions):
            numbers = [str(n) for n in sorted(named) if caution in self.cases[n].summary.cautions]
            if numbers and caution not in self.common_cautions:
                cautions.append(f"Case {', '.join(numbers)}: {caution}")
        return cautions

    def differences(self, base: int) -> list[Difference]:
        if base not in self._differences:
            self._differences[base] = compare(self.run, base)
        return self._differences[base]


class CaseFacts:
    def __init__(self, of_run: Facts, summary: Summary) -> None:
        self.of_run, self.run, self.summary, self.case = of_run, of_run.run, summary, summary.case

    @property
    def own_cautions(self) -> list[str]:
        return [each for each in self.summary.cautions if each not in self.of_run.common_cautions]

    @property
    def is_by_round(self) -> bool:
        """Return whether to plot by round, which says little if guests arrive at all times."""
        return not self.case.has_arrivals

    @property
    def logged_days(self) -> range:
        return self.run.logged(self.case.number)[: courses.MOST_LOGGED]

    @cached_property
    def groups(self) -> dict[str, GroupFigures]:
        return group_figures(self.run, self.case.number)

    @cached_property
    def day(self) -> Day | None:
        """Return the first logged replication, or None if there is none or it had no wagers."""
        day = Day(self.run, self.case.number, self.logged_days[0]) if self.logged_days else None
        return day if day and day.wagers else None

    @cached_property
    def curves(self) -> Curves:
        assert self.day
        return self.day.curves()

    @cached_property
    def logged_courses(self) -> courses.Courses | None:
        """Return the courses of the logged replications, or None if they are fewer than two."""
        if len(self.logged_days) < 2:
            return None
        return courses.of_wagers(self.run, self.case, self.logged_days, self.is_by_round)
