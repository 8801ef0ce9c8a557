"""What `casino run` puts on one screen: the answer, and the few figures that matter."""

from __future__ import annotations

from casino.analysis.summary import Summary
from casino.answers.screen import COLUMNS, Need, Parts, Topic, abridged
from casino.answers.summary import decision_headline, headline, side_by_side, sweep_headline, tables
from casino.answers.summary.facts import Facts
from casino.answers.summary.reactions import assumption_alone, never_react

WIN_LEVELS = (0, 0.05, 0.5)
CAUTION_LINES = 4  # a longer one lists many groups


def _cautions(texts: list[str]) -> list[str]:
    return [abridged(f"Caution: {text}", CAUTION_LINES) for text in texts]


def of_one_case(facts: Facts) -> list[Topic]:
    (summary,) = facts.summaries
    groups, pits = facts.cases[summary.case.number].groups, tables.pits_table(facts.run, summary)
    answer = [*headline.lead(summary), *headline.profits(summary)]
    others = [sentence for sentence in headline.headline(summary) if sentence not in answer]
    answer += _cautions([text for text in summary.cautions if text not in summary.reserve_cautions])
    risk = tables.risk_table(summary, WIN_LEVELS) if facts.is_batch else None
    of_reserve = "\n".join(_cautions(summary.reserve_cautions))
    games, players = tables.games_table(summary), tables.results_table(groups, summary)
    brief = pits
    if pits and max(map(len, str(pits).splitlines())) > COLUMNS:  # it would be split in two
        brief = pits.without("Seats taken")
    return [
        Topic.of("", Need.ANSWER, "\n".join([*answer, *others])),
        Topic.of("the risk", Need.ANSWER, risk, of_reserve),
        Topic.of("turn-aways", Need.SUPPORT, tables.queue_table(summary, is_brief=True)),
        Topic.listing("counters", Need.SUPPORT, [tables.counters_table(summary)]),
        Topic.listing("pits", Need.SUPPORT, [brief]),
        Topic.of("seats taken", Need.FULL, None if brief == pits else pits),
        Topic.listing("games", Need.FULL if pits else Need.SUPPORT, [games]),
        Topic.of(
            "the players' results", Need.DETAIL, players and players.without("SD", "Median rounds")
        ),
        Topic.of("waits", Need.FULL, tables.queue_table(summary)),
        Topic.of("quantiles", Need.FULL, risk),
        Topic.of("more on players", Need.FULL, tables.bankrolls_table(groups)),
        Topic.terms(headline.meanings(facts)),
    ]


def of_a_sweep(facts: Facts) -> list[Topic]:
    general, reaction = facts.general_cautions, never_react(facts)
    answer = [sweep_headline.for_the_house(facts), assumption_alone(reaction), *_cautions(general)]
    by_merit, decision = _best_first(facts), facts.decision
    columns = side_by_side.key_columns(facts.summaries, with_profit=not decision)

    def cases(count: int) -> Parts:
        shown = by_merit[:count] if count < len(by_merit) else facts.summaries
        parts: Parts = []
        if decision:
            table = decision_headline.table(decision)
            places = {int(row[0]): at for at, row in enumerate(table.rows)}
            parts.append(table.only([places[summary.case.number] for summary in shown]))
        table = side_by_side.table(shown, columns)._replace(more=len(by_merit) - len(shown))
        if not decision:
            parts.append(table)
        elif table.headers[table.labels :]:
            parts.append(table.without("What was varied"))  # which the first table says
        own = [text for text in facts.cautions_of(shown) if text not in general]
        return [*parts, "\n".join(_cautions(own))]

    return [
        Topic.of("", Need.ANSWER, "\n".join(filter(None, answer))),
        Topic("cases", Need.ANSWER, len(by_merit), cases),
        Topic.of("", Need.ANSWER, sweep_headline.for_the_players(facts)),
        Topic.of("each case's tables", Need.FULL, facts.summaries[0].case.title),
        Topic.of("how to test the assumption", Need.FULL, reaction),
        Topic.terms(headline.meanings(facts)),
    ]


def _best_first(facts: Facts) -> list[Summary]:
    """Return the cases in the order in which they earn a row. Each outlook's leader comes first."""
    if not facts.decision:
        best = [facts.best] if facts.is_ranked else []
        return [*best, *(each for each in facts.ranked if not best or each is not best[0])]
    places: list[tuple[int, Summary]] = []
    for ranking in facts.decision.rankings:
        leader = ranking.outlook.summaries[ranking.leader]
        ranked = sorted(ranking.outlook.summaries, key=lambda each: -each.expected_profit.value)
        places += [(-1 if each is leader else at, each) for at, each in enumerate(ranked)]
    return [summary for _, summary in sorted(places, key=lambda pair: pair[0])]
