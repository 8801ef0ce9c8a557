"""A run's summary as text, as JSON and as a frame."""

from __future__ import annotations

from collections.abc import Iterator
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any

from casino.analysis.estimates import Estimate
from casino.analysis.summary import GameSummary, Summary
from casino.answers.answer import Parts
from casino.answers.frames import as_columns, frame_of
from casino.answers.screen import Need, Topic
from casino.answers.summary import (
    decision_headline,
    headline,
    side_by_side,
    sweep_headline,
    tables,
    topics,
)
from casino.answers.summary.facts import Facts
from casino.answers.summary.reactions import never_react
from casino.store.derived import swept_values
from casino.wording.amounts import counted, stated_percent
from casino.wording.text_table import TextTable

if TYPE_CHECKING:
    import pandas as pd

# The keys of a case's JSON that are columns of `Results.summary()`.
IN_THE_FRAME = (
    "replications expected_win_cents median_win_cents win_cents profit_cents expected_profit_cents "
    "median_profit_cents losing_day players_broke house_broke"
)
IN_AN_EXPORT = "wagers handle_cents win_cents expected_win_cents"


class RunSummary(Facts):
    """The answer of `casino run`.

    Unlike an `Answer` it is no dict, since each form reads only the stored rows that it needs.
    """

    def text_parts(self) -> Parts:
        pits = None if self.is_sweep else tables.pits_table(self.run, self.summaries[0])
        cautions = "\n".join(f"Caution: {text}" for text in self.cautions_of(self.summaries))
        parts = [self._title(), *self._overview(self.summaries), pits or "", cautions]
        terms = Topic.terms(headline.meanings(self)).beside(parts).whole()
        return [*parts, *terms, headline.meaning_of_brackets(self)]

    def topics(self) -> list[Topic]:
        about = f"{self._title()}. {headline.meaning_of_brackets(self)}".strip()
        own = topics.of_a_sweep(self) if self.is_sweep else topics.of_one_case(self)
        return [*own, Topic.of("", Need.ANSWER, about)]

    def _title(self) -> str:
        size = counted(self.summaries[0].replications, "replication")
        if self.is_sweep:
            size += f" of {len(self.summaries)} cases"
        return f"{self.run.scenario.name}: {size}, seed {self.run.scenario.seed}"

    def notebook_parts(self) -> Parts:
        scenario, cases = self.run.scenario, counted(len(self.summaries), "case")
        title = f"{scenario.name}: {cases}, seed {scenario.seed}, in {self.run.path}"
        return [title, *self._overview(self.shown), *self.cautions]

    def _overview(self, shown: list[Summary]) -> Parts:
        parts: list[str | TextTable | None] = []
        if self.decision:
            parts += [*sweep_headline.paragraphs(self), decision_headline.table(self.decision)]
        for summary in shown:
            groups = self.cases[summary.case.number].groups
            parts += [
                summary.case.title,
                "\n".join(headline.headline(summary)),
                tables.games_table(summary),
                tables.risk_table(summary) if self.is_batch else None,
                tables.queue_table(summary),
                tables.results_table(groups, summary),
                tables.bankrolls_table(groups),
                tables.counters_table(summary),
            ]
        if self.decision:
            parts.append(side_by_side.table_of_side_effects(self.summaries))
        elif self.is_sweep:
            parts.append(side_by_side.brief_table(self.summaries))
            parts += sweep_headline.paragraphs(self)
        return [part for part in parts if part]

    def to_json(self, report: Path | None) -> dict[str, Any]:
        scenario = self.run.scenario
        return {
            "name": scenario.name,
            "seed": scenario.seed,
            "seed_text": str(scenario.seed),  # JavaScript rounds a number of 20 digits
            "out": str(self.run.path),
            "report": report and str(report),
            **(self._conclusion() if self.is_sweep else {}),
            "cases": [
                _of_case(each.summary) | {"groups": each.groups} for each in self.cases.values()
            ],
        }

    def _conclusion(self) -> dict[str, Any]:
        return {
            "headline": sweep_headline.for_the_house(self),
            "decision": self.decision and self.decision.to_json(),
            "never_react": never_react(self) or None,
        }

    def to_frame(self) -> pd.DataFrame:
        rows = {}
        for summary in self.summaries:
            figures = _of_case(summary)
            rows[summary.case.number] = {
                **({"name": summary.case.name} if summary.case.name else {}),
                "settings": summary.case.settings_text,
                **{key: figures[key] for key in IN_THE_FRAME.split()},
                **{_reserve_key(level): cents for level, cents in summary.reserve.items()},
                "calculated": summary.is_calculated,
                "cautions": " ".join(summary.cautions),
            }
        return frame_of(self.run.scenario, rows)

    def game_rows(self) -> Iterator[dict[str, Any]]:
        """Yield the rows of an export's summary: each case's games, and then their total."""
        swept = swept_values(self.run.scenario)
        for summary in self.summaries:
            case = _of_case(summary)
            for name, game in (*case["games"].items(), ("all games", case)):
                row = {
                    "case": case["case"],
                    "settings": summary.case.settings_text,
                    "replications": case["replications"],
                    "game": name,
                    **{key: game[key] for key in IN_AN_EXPORT.split()},
                    "theoretical_win_cents": game["theo_cents"],
                }
                # Profits and reserves are the whole floor's, and no game's.
                for key in ("profit_cents", "expected_profit_cents"):
                    row[key] = game.get(key, Estimate(nan))
                if level := summary.asked_reserve:
                    reserve = summary.reserve[level] if game is case else Estimate(nan)
                    row[_reserve_key(level)] = reserve
                yield as_columns(row) | {path: each[case["case"]] for path, each in swept.items()}


def _reserve_key(level: float) -> str:
    """Return a name such as `reserve_999_cents`, for 99.9%."""
    return f"reserve_{stated_percent(level).replace('.', '').removesuffix('%')}_cents"


def _of_game(game: GameSummary) -> dict[str, Any]:
    return {
        "wagers": game.wagers,
        "handle_cents": game.handle,
        "win_cents": game.win,
        "theo_cents": game.theo,
        "expected_win_cents": game.expected,
        "calculated": game.is_calculated,
    }


def _of_case(summary: Summary) -> dict[str, Any]:
    """Return a case's figures under the names that users see in the JSON, frames and exports."""
    return {
        **summary.case.identity,
        "replications": summary.replications,
        **_of_game(summary.total),
        "games": {name: _of_game(game) for name, game in summary.games.items()},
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
            name: {
                "win_cents_a_round": win,
                "sd_cents_a_round": sd,
                "rounds_to_overcome": rounds,
                "wagers_a_round": wagers,
            }
            for name, (win, sd, rounds, wagers) in summary.counters.items()
        },
        "cautions": summary.cautions,
    }
