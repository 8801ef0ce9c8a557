"""`casino odds`: a game's odds, with a further part for each option that was given."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager
from fractions import Fraction
from functools import partial

from casino.answers import odds_tables as tables
from casino.answers.answer import Answer, not_in_json
from casino.answers.differences import Differences, compare
from casino.answers.dollars import InDollars, in_dollars
from casino.answers.flat_bets import HouseAhead, ObservedReturn, house_ahead, observed_return
from casino.answers.play_cost import PlayCost, play_cost
from casino.answers.progress import shown_progress
from casino.answers.screen import COLUMNS, Need, Topic
from casino.answers.target_edge import TargetEdge, target_edge
from casino.batch.watcher import Watcher
from casino.core.errors import ScenarioError
from casino.core.names import fold
from casino.core.streams import fresh_seed
from casino.exact.par_sheet import write_par
from casino.figures.strategy_chart import write_chart
from casino.games.catalogue import BUILT_IN, Catalogue, load_game
from casino.games.counting.intervals import SimulatedFigure
from casino.games.family import Bet, Playable
from casino.games.odds import BetOdds, Odds, Simulation
from casino.options import Changes, OddsOptions
from casino.reading import values
from casino.reading.notes import collecting_warnings
from casino.reading.tree import Node, from_python, option
from casino.reading.yaml_files import parse_value
from casino.scenario.amounts import small_share
from casino.scenario.loading import given_settings
from casino.scenario.overrides import apply
from casino.scenario.warnings import game_warnings
from casino.store.outputs import (
    PICTURE_ENDINGS,
    Outputs,
    another_name,
    require_ending,
    writing_outputs,
)
from casino.wording.keywords import mention, option_name

MOST_PLAYS = 10**12
MOST_PLOTTED = 10**9  # plays, that NumPy can put in order


class OddsAnswer(Answer):
    """A game's odds for each unit staked. An exact figure is a Fraction, and text under its key."""

    replace: bool | None = None
    game: str
    bets: dict[str, BetOdds]
    outcomes: dict[str, Fraction]
    simulated: Simulation | None = None
    caution: str | None = None
    play: str | None = None
    play_cost: PlayCost | None = None
    estimated: dict[str, dict[str, SimulatedFigure]] | None = None  # by bet and figure
    against: Differences | None = None
    stake: InDollars | None = None
    house_ahead: HouseAhead | None = None
    observed: ObservedReturn | None = None
    target_edge: TargetEdge | None = None
    odds: Odds = not_in_json()
    written: list[str] = not_in_json()  # a line for each file

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.simulated:
            # JavaScript would round a long seed.
            self["simulated"]["seed_text"] = str(self.simulated.seed)
        if not self.outcomes:
            del self["outcomes"]
            self.get("simulated", {}).pop("outcomes", None)

    def topics(self) -> list[Topic]:
        odds = self.odds
        title = f"{self.game}: {'exact odds' if odds.is_exact else 'odds'}, per unit staked"
        asked = self.against, self.stake, self.house_ahead, self.observed, self.target_edge
        edges = tables.long_edges(odds)
        edges_fit = all(len(word) <= COLUMNS for word in edges.split())
        # The notes say what the figures hold for, so they stay as long as the figures do.
        return [
            Topic.listing("bets", Need.ANSWER, [title, *odds.main_table(), *odds.notes()]),
            *(topic for each in (self.play_cost, *asked) if each for topic in each.topics()),
            Topic.listing("bets", Need.ANSWER, tables.simulation(odds) + tables.estimates(odds)),
            Topic.listing("rows", Need.ANSWER, odds.closing_notes()),
            Topic.of("the exact edges", Need.SUPPORT if edges_fit else Need.FULL, edges),
            Topic.of("the mean wager", Need.SUPPORT, *tables.raises(odds)),
            Topic.of(
                "the distribution", Need.DETAIL, "" if self.stake else tables.distribution(odds)
            ),
            Topic.of("the outcomes", Need.DETAIL, tables.outcomes(odds)),
            Topic.terms(tables.MEANINGS),
            Topic.of("", Need.ANSWER, *self.written),
        ]

    def frame_rows(self) -> Iterator[dict[str, object]]:
        """Yield a row for each bet, with any simulated figures after the exact ones."""
        for name, bet in self.bets.items():
            figures = dict(vars(bet))
            if self.simulated:
                seen = vars(self.simulated.bets[name])
                figures |= {f"simulated_{key}": value for key, value in seen.items()}
            yield {"bet": name} | {
                key: float("nan" if value is None else value)
                for key, value in figures.items()
                if not key.endswith("distribution")
            }


def answer(question: OddsOptions, watcher: Watcher) -> OddsAnswer:
    """Work out all that the options ask, and write the files that they name."""
    with _outputs(question) as outputs:
        simulate = option("simulate", question.simulate, values.whole(0, MOST_PLAYS))
        seed = option("seed", question.seed, values.seed)
        plays = option("plays", question.plays, values.whole(1, MOST_PLAYS))
        edge = option("target_edge", question.target_edge, values.signed(values.probability))
        seen = option("observed", question.observed, values.payback)
        if seen is not None and not plays:
            needed = f"{mention('plays')}, the number of bets that it came from"
            raise ScenarioError(f"{mention('observed')} goes with {needed}")
        if question.outcome is not None and edge is None:
            raise ScenarioError(f"{mention('outcome')} goes with {mention('target_edge')}")
        if question.plot_average and not 0 < simulate < MOST_PLOTTED:
            advice = f"add {mention('simulate')}, such as 1000"
            raise ScenarioError(f"{mention('plot_average')} draws a simulation: {advice}")
        cents = option("stake", question.stake, _stake)
        seed = fresh_seed() if seed is None else seed

        game = game_with(question.game, question.set, question.allow_python)
        if not cents and not game.style.machine:
            cents = game.style.price_cents
        odds = _odds_of(game, question, watcher)
        if odds.has_memory and (plays or question.plot_average):
            raise ScenarioError(
                f"{mention('plays' if plays else 'plot_average')} needs independent rounds, and "
                f"{game.name} has a memory; play it in a scenario instead"
            )
        bets = [bet for each in odds.members.values() for bet in each]
        is_built_in = isinstance(question.game, str) and fold(question.game) in BUILT_IN
        for warning in game_warnings(game, bets, is_built_in and not question.set):
            watcher.warn(warning)
        odds.simulate(simulate, seed, partial(shown_progress, watcher))
        if plays and not odds.is_exact:
            cause = f"{mention('plays')} needs exact odds, which {game.name} is too large for"
            watcher.warn(f"{cause}; it is left out")
            plays = None
        return OddsAnswer(
            replace=odds.replace,
            game=game.name,
            bets=odds.bets,
            outcomes=dict(odds.outcomes),
            simulated=odds.simulated,
            caution=odds.caution,
            play=odds.play,
            play_cost=play_cost(odds),
            estimated={name: own for name in odds.bets if (own := odds.estimates(name))} or None,
            against=_against(question, odds, seed, watcher),
            stake=in_dollars(odds, cents, plays) if cents else None,
            house_ahead=house_ahead(odds, plays) if plays else None,
            observed=observed_return(odds, plays, seen) if plays and seen is not None else None,
            target_edge=None if edge is None else target_edge(odds, edge, question.outcome),
            odds=odds,
            written=list(_write_files(question, outputs, odds, cents)),
        )


def _outputs(question: OddsOptions) -> AbstractContextManager[Outputs]:
    require_ending(question.par, "a PAR sheet", (".xlsx", ".csv"))
    require_ending(question.chart, "a chart", (".csv", ".xlsx", *PICTURE_ENDINGS))
    for figure in (question.plot, question.plot_average):
        require_ending(figure, "a figure", PICTURE_ENDINGS)
    targets = [question.par, question.chart, question.plot, question.plot_average]
    sources = [question.game, question.play, question.against]
    advice = another_name()
    if question.chart:
        advice += f". {mention('chart')} writes a chart; to play by your own, use {mention('play')}"
    return writing_outputs(targets, question.overwrite, sources, advice=advice)


def _stake(text: str) -> int:
    if not (cents := values.money(text)):
        raise ValueError("the stake must be above zero")
    return cents


def game_with(source: object, changes: Changes, allow_python: bool) -> Playable:
    """Open the game that a command names, with any `set` applied."""
    settings = given_settings(changes)

    def edit(node: Node, catalogue: Catalogue) -> Node:
        for setting in settings:
            node = apply(node, setting, catalogue)
        return node

    return load_game(source, allow_python, edit if settings else None)


def _odds_of(game: Playable, question: OddsOptions, watcher: Watcher) -> Odds:
    only = option("bet", question.bet, game.find_bets)
    for key in ("play", "mistakes", "chart"):
        if getattr(question, key) is not None and not game.main_bet:
            cause = f"a player has none to set at {game.name}"
            raise ScenarioError(f"{mention(key)} is for a game with decisions: {cause}")
    if question.par and (question.play is not None or question.mistakes is not None):
        raise ScenarioError(
            f"a PAR sheet is for the best play; ask for {mention('par')} without "
            f"{mention('play')} and {mention('mistakes')}"
        )
    return game.odds(only, _played(game, question, watcher))


def _played(game: Playable, question: OddsOptions, watcher: Watcher) -> Bet | None:
    """Return the game's main bet under `play` and `mistakes`, if either is given."""
    play, mistakes = question.play, option("mistakes", question.mistakes, small_share)
    if play is None and mistakes is None:
        return None
    node = None if play is None else from_python(play, option_name("play"))
    if node and node.is_text and node.text.startswith("{"):
        node = parse_value(node.text, option_name("play"))
    owner = play if isinstance(play, str) else "your own"
    with collecting_warnings() as warnings:
        bet = game.played_as(node, owner, mistakes or Fraction())
    for warning in warnings:
        watcher.warn(warning)
    return bet


def _against(question: OddsOptions, odds: Odds, seed: int, watcher: Watcher) -> Differences | None:
    """Compare with `against`, or else with the game before `set`, if that can be played."""
    if question.against is not None:
        other = game_with(question.against, (), question.allow_python)
        title = other.name
    elif question.set:
        try:
            other = game_with(question.game, (), question.allow_python)
        except ScenarioError:
            return None
        title = f"{other.name} as written"
    else:
        return None
    before = _odds_of(other, question, Watcher())
    before.simulate(0, seed + 1, partial(shown_progress, watcher))
    return compare(before, odds, title)


def _write_files(
    question: OddsOptions, outputs: Outputs, odds: Odds, cents: int | None
) -> Iterator[str]:
    """Draft each file that was asked for, and yield the line that announces it."""
    if question.par:
        with outputs.draft(question.par) as draft:
            write_par(odds, draft)
        yield f"PAR sheet: {question.par}"
    if question.plot:
        from casino.figures.odds_chart import plot_odds

        with outputs.draft(question.plot) as draft:
            plot_odds(odds, cents, draft)
        yield f"Figure: {question.plot}"
    if question.plot_average and odds.simulated:
        from casino.figures.average_chart import plot_average

        with outputs.draft(question.plot_average) as draft:
            plot_average(odds, odds.simulated, cents, draft)
        yield f"Figure: {question.plot_average}"
    if question.chart:
        chart = odds.chart()
        with outputs.draft(question.chart) as draft:
            write_chart(chart, draft)
        yield f"Chart: {question.chart}" + (f" ({chart.caveat})" if chart.caveat else "")
