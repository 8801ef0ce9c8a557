"""`casino odds`: reads the question, and answers each option that was given."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from math import ceil, floor
from typing import Any

from casino.answers import blackjack_odds, differences
from casino.answers.answer import Answer, Parts, as_html, as_text, plain
from casino.answers.dollars import in_dollars
from casino.answers.games import game_with
from casino.answers.odds_tables import Listed, describe, describe_simulation
from casino.answers.progress import shown_progress
from casino.batch.watcher import Watcher
from casino.core.errors import ScenarioError
from casino.core.streams import fresh_seed, stream_key
from casino.exact import odds as exact
from casino.exact import totals
from casino.exact.odds import Odds
from casino.exact.target_edge import TargetPay, target_pay
from casino.games.blackjack.game import HAND, Blackjack, PlayingStrategy, chart_of
from casino.games.counting.pay_table import PayTable
from casino.games.family import Playable
from casino.games.pay_tables.own import sampled
from casino.games.pay_tables.own.sampled import OnlyPlayable
from casino.options import OddsOptions
from casino.reading import values
from casino.reading.notes import collecting_warnings
from casino.reading.tree import from_python, option
from casino.reading.yaml_files import parse_value
from casino.scenario.warnings import game_warnings
from casino.store.outputs import (
    PICTURE_ENDINGS,
    Outputs,
    another_name,
    require_ending,
    writing_outputs,
)
from casino.wording.amounts import counted, exact_dollars, number, one_in, percent
from casino.wording.keywords import mention, option_name
from casino.wording.text_table import TextTable

MOST_PLOTTED = 10**9  # plays, that NumPy can put in order
REPLACEMENT = {
    True: "Draws are with replacement: each item goes back before the next is taken.",
    False: "Draws are without replacement: an item stays out until the round ends.",
}
NOT_EXACT = (
    "{} has no exact figure for these, as it is too large to count. They are simulated, not exact. "
    "A prize too rare to have come up is missing from them and from their intervals."
)
Piece = tuple[Mapping[str, object], Parts]  # for JSON, and for people


@dataclass(frozen=True, repr=False)
class AnsweredOdds(Odds):
    """Those after `_parts` are as `--json` has them, and are None where it has no such key."""

    _parts: Parts = field(default_factory=list)
    house_ahead: dict[str, Any] | None = None
    observed: dict[str, Any] | None = None
    target_edge: dict[str, Any] | None = None
    estimated: dict[str, Any] | None = None
    against: dict[str, Any] | None = None
    stake: dict[str, Any] | None = None

    def __repr__(self) -> str:
        return as_text([super().__repr__(), *self._parts])

    def _repr_html_(self) -> str:
        return as_html([self.game, exact.odds_table(self), *self._parts])


def answer(question: OddsOptions, watcher: Watcher) -> tuple[Answer, AnsweredOdds]:
    """For the command, and for a program."""
    require_ending(question.par, "a PAR sheet", (".xlsx", ".csv"))
    require_ending(question.chart, "a chart", (".csv", ".xlsx", *PICTURE_ENDINGS))
    for figure in (question.plot, question.plot_average):
        require_ending(figure, "a figure", PICTURE_ENDINGS)
    targets = [question.par, question.chart, question.plot, question.plot_average]
    sources = [question.game, question.play, question.against]
    advice = another_name()
    if question.chart:
        advice += f". {mention('chart')} writes a chart; to play by your own, use {mention('play')}"
    with writing_outputs(targets, question.overwrite, sources, advice=advice) as outputs:
        return _answer(question, outputs, watcher)


def _answer(
    question: OddsOptions, outputs: Outputs, watcher: Watcher
) -> tuple[Answer, AnsweredOdds]:
    simulate = option("simulate", question.simulate, values.whole(0, exact.MOST_PLAYS))
    seed = option("seed", question.seed, values.seed)
    plays = option("plays", question.plays, values.whole(1, exact.MOST_PLAYS))
    edge = option("target_edge", question.target_edge, values.signed(values.probability))
    observed = option("observed", question.observed, values.payback)
    if observed is not None and not plays:
        raise ScenarioError(
            f"{mention('observed')} goes with {mention('plays')}, the number of bets that it "
            "came from"
        )
    if question.outcome is not None and edge is None:
        raise ScenarioError(f"{mention('outcome')} goes with {mention('target_edge')}")
    if question.plot_average and not 0 < simulate < MOST_PLOTTED:
        raise ScenarioError(
            f"{mention('plot_average')} draws a simulation: add {mention('simulate')}, such as 1000"
        )
    stake = option("stake", question.stake, _stake)
    seed = fresh_seed() if seed is None else seed
    game = _load(question, simulate, seed, watcher)
    if not game.style.machine:
        stake = stake or game.style.price_cents
    listed, way = _bets(game, question, watcher)
    for warning in game_warnings(game, [bet for name in listed for bet in listed[name]]):
        watcher.warn(warning)
    odds = exact.find_odds(game, listed, simulate, seed, partial(shown_progress, watcher))
    is_exact = all(bet.sd is not None for bet in odds.bets.values())
    if plays and not is_exact:
        watcher.warn(
            f"{mention('plays')} needs exact odds, which {game.name} is too large for; "
            "it is left out"
        )
        plays = None
    pieces: list[Piece] = [({}, [f"{game.name}: {'exact ' * is_exact}odds, per unit staked"])]
    if isinstance(game, PayTable) and game.replaces:
        pieces.append(_replacement(game.replaces))
    pieces.append((exact.as_json(odds), describe(game, listed, odds, stake)))
    if isinstance(game, Blackjack):
        pieces.append(({"play": way.style}, blackjack_odds.notes(game, way, odds)))
    asked = [*_estimated(game, odds), *_against(question, game, odds, seed, watcher)]
    if stake:
        asked.append(in_dollars(game, listed, odds, stake, plays))
    if plays:
        asked.append(_ahead(game, listed, plays))
    if plays and observed is not None:
        asked.append(_observed(game, listed, plays, observed))
    if edge is not None:
        asked.append(_target(game, listed, edge, question.outcome))
    written = _write_files(question, outputs, game, way, listed, odds, stake)
    asked += [({}, [line]) for line in written]
    content, parts = _joined(asked)
    return Answer(*_joined(pieces + asked)), AnsweredOdds(
        **vars(odds), _parts=describe_simulation(game, odds) + parts, **plain(content)
    )


def _joined(pieces: list[Piece]) -> tuple[dict[str, Any], Parts]:
    content = {key: value for own, _ in pieces for key, value in own.items()}
    return content, [part for _, parts in pieces for part in parts]


def _stake(text: str) -> int:
    if not (cents := values.money(text)):
        raise ValueError("the stake must be above zero")
    return cents


def _load(question: OddsOptions, simulate: int, seed: int, watcher: Watcher) -> Playable:
    try:
        return game_with(question.game, question.set, question.allow_python)
    except OnlyPlayable as game:
        plays = simulate or sampled.PLAYS
        with shown_progress(watcher, "plays", plays) as tick:
            return game.sample(plays, stream_key(seed, "odds", "draws"), tick)


def _replacement(bags: Mapping[bool, Sequence[str]]) -> Piece:
    if len(bags) == 1:
        return {"replace": True in bags}, [REPLACEMENT[True in bags]]
    lines = (
        REPLACEMENT[replace].replace("Draws", f"Draws from {' and '.join(names)}")
        for replace, names in bags.items()
    )
    return {}, ["\n".join(lines)]


def _bets(
    game: Playable, question: OddsOptions, watcher: Watcher
) -> tuple[Listed, PlayingStrategy]:
    game.take_time()
    listed = exact.listed_bets(game, option("bet", question.bet, game.find_bets))
    way = _way(game, question, watcher)
    if isinstance(game, Blackjack) and HAND in listed:
        listed[HAND] = [game.hand(way)]
    return listed, way


def _estimated(game: Playable, odds: Odds) -> Iterator[Piece]:
    found = {name: own for name in odds.bets if (own := exact.estimates(odds, name))}
    rows = [
        [name, differences.FIGURES[key], *(differences.shown(key, value) for value in estimate)]
        for name, own in found.items()
        for key, estimate in own.items()
    ]
    if rows:
        headers = ["Bet", "Figure", "Simulated", "95% interval from", "to"]
        yield (
            {"estimated": found},
            [NOT_EXACT.format(game.name), TextTable(headers, rows, labels=2)],
        )


def _against(
    question: OddsOptions, game: Playable, odds: Odds, seed: int, watcher: Watcher
) -> Iterator[Piece]:
    """With `--set` alone, it is against the game as written, if that can be played."""
    if question.against is not None:
        other = game_with(question.against, (), question.allow_python)
    elif question.set:
        try:
            other = game_with(question.game, (), question.allow_python)
        except ScenarioError:
            return
    else:
        return
    listed, _ = _bets(other, question, Watcher())
    theirs = exact.find_odds(other, listed, 0, seed + 1, partial(shown_progress, watcher))
    title = other.name + " as written" * (question.against is None)
    yield differences.compare(differences.Side(other, theirs), differences.Side(game, odds), title)


def _way(game: Playable, question: OddsOptions, watcher: Watcher) -> PlayingStrategy:
    if isinstance(game, Blackjack):
        given = None if question.play is None else from_python(question.play, option_name("play"))
        if given and given.is_text and given.text.startswith("{"):
            given = parse_value(given.text, option_name("play"))
        with collecting_warnings() as warnings:
            owner = question.play if isinstance(question.play, str) else "your own"
            way = game.played_as(given, owner, Fraction()).strategy
        for warning in warnings:
            watcher.warn(warning)
        return way
    if question.play is not None or question.chart:
        name = mention("chart" if question.play is None else "play")
        raise ScenarioError(
            f"{name} is for blackjack: a player has no decisions to set at {game.name}"
        )
    return PlayingStrategy()


def _write_files(
    question: OddsOptions,
    outputs: Outputs,
    game: Playable,
    way: PlayingStrategy,
    listed: Listed,
    odds: Odds,
    stake: int | None,
) -> Iterator[str]:
    if question.par:
        from casino.exact.slots.par import write_par

        with outputs.draft(question.par) as draft:
            write_par(game, odds, draft)
        yield f"PAR sheet: {question.par}"
    if question.plot:
        from casino.figures.odds_chart import plot_odds

        with outputs.draft(question.plot) as draft:
            plot_odds(game, listed, odds, stake, draft)
        yield f"Figure: {question.plot}"
    if question.plot_average and odds.simulated:
        from casino.figures.average_chart import plot_average

        with outputs.draft(question.plot_average) as draft:
            plot_average(odds, odds.simulated, stake, draft)
        yield f"Figure: {question.plot_average}"
    if question.chart and isinstance(game, Blackjack):
        from casino.figures.blackjack_chart import write_chart

        how, rules = blackjack_odds.way_in_words(way), blackjack_odds.rules_in_words(game)
        title = f"{game.name}, {how}: {rules}"
        with outputs.draft(question.chart) as draft:
            write_chart(chart_of(game.stated, way), title, draft)
        yield f"Chart: {question.chart}" + " (basic strategy, without the index plays)" * way.counts


def _ahead(game: Playable, listed: Listed, plays: int) -> Piece:
    found = {
        name: exact.house_ahead(exact.returns_of(game, bets), plays)
        for name, bets in listed.items()
    }
    rows = [
        [name, percent(chance, 1), "" if is_exact else "(approximate)"]
        for name, (chance, is_exact) in found.items()
    ]
    content = {
        name: {"chance": chance, "exact": is_exact} for name, (chance, is_exact) in found.items()
    }
    table = TextTable(["Bet", f"House ahead after {counted(plays, 'flat bet')}", ""], rows)
    return {"house_ahead": {"plays": plays, "bets": content}}, [table]


def _observed(game: Playable, listed: Listed, plays: int, share: Fraction) -> Piece:
    rows, content = [], {}
    for name, bets in listed.items():
        returns = exact.returns_of(game, bets)
        at_most = totals.at_most(returns, plays, share * plays)
        if at_most.chance > 0.5:
            at_least = totals.at_least(returns, plays, share * plays)
        else:  # then this chance is large, and loses no digits by the subtraction
            lower = totals.below(returns, plays, share * plays)
            at_least = lower._replace(chance=round(1 - lower.chance, 9))
        is_exact = at_most.is_exact and at_least.is_exact
        content[name] = {
            "chance_at_most": at_most.chance,
            "chance_at_least": at_least.chance,
            "exact": is_exact,
        }
        # Only the less likely side says how surprising the return is.
        chance, side = min((at_most.chance, "less"), (at_least.chance, "more"))
        shown = [percent(chance, 3), one_in(chance)] if chance > 1e-15 else ["", "under 1 in 10^15"]
        seen, remark = f"{percent(share)} or {side}", "" if is_exact else "(approximate)"
        rows.append([name, percent(returns.mean), seen, *shown, remark])
    first = next(iter(content))
    question = f"Return of {counted(plays, 'flat bet')}"
    return (
        {
            "observed": {
                "return": float(share),
                "plays": plays,
                "bet": first,
                **content[first],
                "bets": content,
            }
        },
        [TextTable(["Bet", "Mean return", question, "Chance", "", ""], rows)],
    )


def _target(game: Playable, listed: Listed, edge: Fraction, outcome: str | None) -> Piece:
    found = target_pay(game, next(iter(listed.values()))[0], edge, outcome)
    net = found.returned - 1
    pays = f"{net} to 1" if net >= 0 else f"{found.returned} for 1"
    outcomes = "; ".join(found.outcomes[:3]) + "; ..." * (len(found.outcomes) > 3)
    lines = [
        f"For an edge of {percent(edge)} on {found.bet}, the outcome {outcomes} must pay {pays}."
    ]
    content = {"bet": found.bet, "edge": str(edge), "outcomes": found.outcomes, "pays": pays}
    if price := game.style.price_cents:
        left_out = price if game.style.states_net else 0  # a gain is stated without the stake
        content["prize"] = str((found.returned * price - left_out) / 100)
        return {"target_edge": content}, [_target_prize(found, edge, outcomes, price, left_out)]
    if net.denominator > 1 and net > 0:
        lines.append(f"That is about {number(net)} to 1.")
        lines += [
            f"At {n} to 1 the edge is {percent(found.edge_at(n + 1), 3)}."
            for n in (floor(net), ceil(net))
            if n
        ]
    return {"target_edge": content}, ["\n".join(lines)]


def _target_prize(
    found: TargetPay, edge: Fraction, outcomes: str, price: int, left_out: int
) -> str:
    prize = found.returned * price - left_out
    lines = [
        f"For an edge of {percent(edge)} at {exact_dollars(price)} a play, the outcome {outcomes} "
        f"must pay {'about ' * (prize.denominator > 1)}{exact_dollars(prize)}."
    ]
    for dollars in (floor(prize / 100), ceil(prize / 100)) if prize % 100 else ():
        near = found.edge_at(Fraction(100 * dollars + left_out, price))
        lines.append(
            f"With a prize of {exact_dollars(100 * dollars)} the edge is {percent(near, 3)}."
        )
    return "\n".join(lines)
