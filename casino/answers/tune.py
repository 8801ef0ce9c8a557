"""`casino tune`: a slot machine with a few stops changed, to reach a return."""

from __future__ import annotations

import re
from collections import Counter
from fractions import Fraction
from pathlib import Path
from typing import Any

from casino.answers.answer import Answer, not_in_json
from casino.answers.differences import stops_table
from casino.answers.odds import game_with
from casino.answers.screen import Need, Topic
from casino.batch.watcher import Watcher
from casino.core.errors import RunError, ScenarioError
from casino.core.names import fold
from casino.games.counting.intervals import SimulatedFigure, margin_of
from casino.games.family import Bet
from casino.games.odds import ChangedStop
from casino.games.reels.grid.tuning import tune_by_trial
from casino.games.reels.machines import Machine, TabledMachine
from casino.games.reels.strips import symbols_on
from casino.games.reels.tuning import tolerance_of, tune
from casino.games.reels.video import VideoMachine
from casino.options import TuneOptions, as_list
from casino.reading import limits, values
from casino.reading.tree import option
from casino.scenario.warnings import game_warnings
from casino.store.outputs import require_ending, writing_outputs
from casino.store.yaml_text import yaml_text
from casino.wording.amounts import counted, number, one_in, percent
from casino.wording.keywords import ON_COMMAND_LINE, command_name, mention
from casino.wording.text_table import TextTable


class TuneAnswer(Answer):
    """A machine with some `stops` changed. Each return is an exact fraction, such as "23/25".

    If the return is simulated, it is a decimal instead, and `estimated` has its 95% interval.
    """

    game: str
    target: str
    seed: int
    bet: str
    rtp_before: str
    rtp: str
    estimated: SimulatedFigure | None = None
    stops: list[ChangedStop]
    definition: Any  # the new game as a dict, as its file would have it, and fit for `games`
    file: str | None
    before: Machine = not_in_json()
    after: Machine = not_in_json()

    def topics(self) -> list[Topic]:
        done = f"{self.game} tuned to {percent(Fraction(self.target))}: {self.extent()}"
        return [
            Topic.of("", Need.ANSWER, done, _figures(self.before, self.after)),
            Topic.listing("stops", Need.SUPPORT, stops_table(self.stops)),
            Topic.of("", Need.ANSWER, f"Game file: {self.file}" if self.file else ""),
        ]

    def frame_rows(self) -> list[ChangedStop]:
        return self.stops

    def extent(self) -> str:
        all_stops = sum(map(len, self.before.stated.strips))
        return f"{counted(len(self.stops), 'stop')} of {all_stops:,} changed, seed {self.seed}"


def answer(question: TuneOptions, watcher: Watcher) -> TuneAnswer:
    """Tune the machine, and write it to `out`. Raise RunError if the target is out of reach."""
    require_ending(question.out, "a game file", (".yaml", ".yml"))
    with writing_outputs([question.out], question.overwrite, [question.game]) as outputs:
        found = _tuned(question, watcher)
        if question.out:
            summary = (
                f"a return of {_return_text(found.after, found.after.tuned_bet)}; {found.extent()}"
            )
            text = f"# Written by casino tune: {summary}.\n{yaml_text(found.definition)}"
            outputs.write(question.out, text.encode())
        return found


def _tuned(question: TuneOptions, watcher: Watcher) -> TuneAnswer:
    keyword = "return" if ON_COMMAND_LINE.get() else "target"  # Python keeps `return` for itself
    target = option(keyword, question.target, values.payback)
    seed = option("seed", question.seed, values.seed)
    game = _tunable(game_with(question.game, question.set, question.allow_python))
    for warning in game.warnings:
        watcher.warn(f"{game.name}: {warning}")
    if question.out and yaml_text(dict(game.definition)).count(",") > limits.WRITTEN_VALUES * 0.9:
        raise ScenarioError(
            f"the new file would be too long to read: the limit is {limits.WRITTEN_VALUES:,} items"
        )
    symbol = symbols_on({face for each in game.symbols for face in each.split("+")})
    names = (name for text in as_list(question.keep) for name in _names(str(text), game))
    kept = {option("keep", name, symbol) for name in names}
    tuned = _search(game, target, kept, seed)
    rtp, tolerance = tuned.tuned_bet.rtp, tolerance_of(tuned)
    if abs(rtp - target) > tolerance:
        advice = "keeping fewer symbols, other pays" if kept else "other pays"
        raise RunError(
            f"a return of {percent(target)} cannot be reached by this search: the nearest found is "
            f"{percent(rtp, 3)}, and it must be within {float(tolerance) * 100:.2g} points. Each "
            "reel keeps its length, its scatters and bonus symbols, and at least one of each of "
            f"its symbols; try {advice}, or longer reels. Nothing was written"
        )
    bought = [bet for bet in tuned.bets if bet.payoff.is_bought]
    for warning in game_warnings(tuned, bought) if bought else ():
        watcher.warn(warning)
    return TuneAnswer(
        game=game.name,
        target=str(target),
        seed=seed,
        bet=game.tuned_bet.name,
        rtp_before=str(game.tuned_bet.rtp),
        rtp=str(rtp),
        estimated=_simulated(tuned, tuned.tuned_bet),
        stops=tuned.odds().changed_stops(game),
        definition=_definition(game, tuned),
        file=str(Path(question.out)) if question.out else None,
        before=game,
        after=tuned,
    )


def _search(game: Machine, target: Fraction, kept: set[str], seed: int) -> Machine:
    if isinstance(game, TabledMachine) and not game.return_error:
        return tune(game, target, kept, seed)
    assert isinstance(game, VideoMachine)
    return tune_by_trial(game, target, kept, seed)


def _simulated(game: Machine, bet: Bet) -> SimulatedFigure | None:
    return game.simulated_returns.get(bet.name) if isinstance(game, VideoMachine) else None


def _return_text(game: Machine, bet: Bet) -> str:
    if simulated := _simulated(game, bet):
        return f"{percent(bet.rtp)} \u00b1 {percent(margin_of(simulated))} (simulated)"
    return percent(bet.rtp, 4)


def _names(text: str, game: Machine) -> list[str]:
    return [text] if fold(text) in game.symbols else re.split(r"[,\s]+", text.strip(", "))


def _tunable(game: object) -> Machine:
    if not isinstance(game, Machine):
        raise ScenarioError(
            "tune changes the strips of a 'kind: reels' game, and this game has none; "
            f"try `{command_name('odds')}` with {mention('target_edge')}"
        )
    return game


def _definition(game: Machine, tuned: Machine) -> dict[str, Any]:
    """Return the game's definition with the tuned strips. A reel given as weights stays so."""
    definition = dict(game.definition)
    key = next(key for key in definition if fold(key) == "strips")
    spelt = ([game.spelt(symbol) for symbol in strip] for strip in tuned.stated.strips)
    definition[key] = [
        {symbol: str(n) for symbol, n in Counter(strip).items()} if isinstance(was, dict) else strip
        for was, strip in zip(definition[key], spelt, strict=True)
    ]
    return definition


def _matching_price(game: Machine) -> Fraction:
    """Return the price in total bets. What the free spins win does not depend on it."""
    spin, buy = game.bets
    return buy.rtp * buy.denominator / (spin.rtp * spin.denominator) if spin.rtp else Fraction()


def _figures(game: Machine, tuned: Machine) -> TextTable:
    rows = [
        [f"Return of {before.name}", _return_text(game, before), _return_text(tuned, after)]
        for before, after in zip(game.bets, tuned.bets, strict=True)
    ]
    if isinstance(game, VideoMachine) and isinstance(tuned, VideoMachine) and game.stated.free:
        rates: list[Fraction] = [each.paid_spin.trigger_chance for each in (game, tuned)]
        if tuned.has_exact_triggers:
            rows.append(["Free spins", *map(one_in, rates)])
    if game.bets[-1].payoff.is_bought:
        prices = map(_matching_price, (game, tuned))
        rows.append(["Price at which buy returns as spin does", *map(number, prices)])
    for at, bonus in enumerate(game.stated.bonuses):
        rates = [Fraction(each.bonus_hits[at].total(), each.bonus_whole) for each in (game, tuned)]
        if tuned.has_exact_triggers:
            name = f"Bonus on {bonus.fewest} {game.spelt(bonus.symbol)}"
            rows.append([name, *map(one_in, rates)])
    return TextTable(["", "Before", "After"], rows)
