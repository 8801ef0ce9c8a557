"""Games written in Python, and the pay table that stands in for their code in a stored run."""

import inspect
import runpy
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from types import FrameType
from typing import Any, Self

from casino.core.errors import ScenarioError, Where, quote
from casino.core.long_work import long_work
from casino.games.counting.branches import count_rule
from casino.games.counting.chance import NO_MEMORY, TooManyBranches
from casino.games.counting.decider import FaultyResult
from casino.games.counting.graph import STATE
from casino.games.counting.pay_table import Pays, PayTable
from casino.games.counting.states import check_states
from casino.games.counting.watchdog import Watchdog
from casino.games.family import Bet, Kind, OwnRule, Style
from casino.games.pay_tables.own.memory import (
    noting_calls,
    refuse_memory,
    refusing_global_randomness,
)
from casino.games.pay_tables.own.sampled import SampledGame, sample
from casino.games.solved.building import counted_game
from casino.games.solved.game import SolvedGame
from casino.games.solved.written import WrittenRule, blamed, written_rule
from casino.reading import limits, values
from casino.reading.functions import stated_type
from casino.reading.section import Key, Section
from casino.reading.text import read_text
from casino.reading.tree import Node, Value, from_python

PythonGame = PayTable | SolvedGame | SampledGame
TRIAL_ROUNDS, LOOPING_TRIAL_ROUNDS = 2000, 100  # a round with a loop may be very long


class Game:
    """A game of your own: a rule that asks `Chance` for its draws.

    With `bets`, the rule takes `(chance)` and returns the round's outcome, any hashable value. Each
    bet maps outcomes to pays such as "3 to 1", as a dict or a function; an outcome without pays
    loses. One round serves the whole table, unless `shared` is false or the rule marks the draws
    that are shared.

    Without `bets`, the rule takes `(chance, player)` and returns the net result of the bet `play`,
    in first bets. The player may choose and raise, and the odds are those of best play.

    `memory` is the first value of `chance.memory`, which a table keeps from round to round.
    """

    def __init__(
        self,
        name: str,
        rule: Callable[..., Hashable],
        bets: Mapping[str, Pays] | None = None,
        *,
        shared: bool | None = None,
        memory: Hashable = NO_MEMORY,
    ) -> None:
        self.__name__, self._rule, self._bets = name, rule, bets
        self._shared, self._memory = shared, memory

    def __call__(self) -> Self:
        """Return the game, so that it can stand wherever a function that returns one does."""
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_table"}

    @cached_property
    def _table(self) -> PythonGame:
        written = written_rule(self.__name__, self._rule, self._bets, self._shared, self._memory)
        try:
            return self._count_or_sample(written)
        except ScenarioError as error:
            if not isinstance(error.__cause__, FaultyResult):
                raise
            where = written.where._replace(line=self._line_of_last_return(written))
            raise ScenarioError(str(error.__cause__), where) from None

    def _count_or_sample(self, written: WrittenRule) -> PythonGame:
        with Watchdog() as watchdog:
            watched = written.watched(watchdog)
            try:
                with blamed(written.where):
                    return self._count(written, watched)
            except ScenarioError as error:
                if not isinstance(error.__cause__, TooManyBranches):
                    raise
                (reason,) = error.problems
            with blamed(written.where), refusing_global_randomness():
                return sample(written, watched, reason, OwnRule(self.__name__, function=self))

    def _count(self, written: WrittenRule, watched: WrittenRule) -> PayTable | SolvedGame:
        with (
            refusing_global_randomness(),
            long_work("allowed branches followed", limits.BRANCHES) as tick,
        ):
            counted = count_rule(watched.play_round, written.memory, tick)
            check_states(watched.play_round, counted)
            game = counted_game(written, counted, watched)
        rounds = LOOPING_TRIAL_ROUNDS if counted.graph.of_kind(STATE) else TRIAL_ROUNDS
        refuse_memory(self._rule, watched.play_round, written.memory, rounds)
        return game

    def _line_of_last_return(self, written: WrittenRule) -> int:
        """Fail again as before, and watch for the line at which the rule returns."""
        line = written.where.line

        def note(frame: FrameType, event: str, _: object) -> None:
            nonlocal line
            code = frame.f_code
            if event == "return" and (code.co_filename, code.co_firstlineno) == written.where[:2]:
                line = frame.f_lineno

        with noting_calls(note), suppress(ScenarioError):
            self._count_or_sample(written)
        return line

    def _definition(self) -> dict[str, Any]:
        game = self._table
        return stored_definition(game) if isinstance(game, PayTable) else game.definition()


def naming(file: Node) -> Node:
    """Return the definition that the bare path of a Python file stands for."""
    file = replace(file, where=file.where if file.where.file else Where(file.text))
    entries = {"kind": replace(file, value="python", key="kind"), "file": replace(file, key="file")}
    return replace(file, value=entries)


def _opened(node: Node) -> tuple[Path, Any, Mapping[str, inspect.Parameter]]:
    """Run the file that a definition names. Return its path, its `game` and what that takes."""
    if "file" not in node.entries:
        raise node.error("'file' is missing")
    path = node.entries["file"].path
    read_text(path, node.entries["file"].where)  # for its errors
    with blamed(Where(str(path), 1)):
        game = runpy.run_path(str(path)).get("game")
        return path, game, inspect.signature(game).parameters if callable(game) else {}


def parameters(node: Node) -> list[str]:
    """Return the further keys that a `kind: python` definition can have. This runs its file."""
    _, _, takes = _opened(node)
    return [name.lower() for name in takes]


def run_file(node: Node) -> PythonGame:
    """Run the file that a `kind: python` definition names, and return its game."""
    path, game, takes = _opened(node)
    with blamed(Where(str(path), 1)):
        keys = {"kind": Key(""), "file": Key(""), "name": Key("")}
        keys |= {
            name.lower(): Key("", required=about.default is about.empty)
            for name, about in takes.items()
        }
        if len(node.entries) == 2 and (needed := [k for k in keys if keys[k].required]):
            raise node.error(
                f"the game needs a value for {', '.join(map(quote, needed))}: give it a default, "
                f"or use a game file such as {{kind: python, file: {path.name}, {needed[0]}: ...}}"
            )
        with Section(node, keys) as section:
            given = {
                name: stated_type(section[name.lower()], about)
                for name, about in takes.items()
                if name.lower() in section
            }
        game = game(**given) if callable(game) else game
        if not isinstance(game, Game):
            raise ScenarioError("define `game`: a casino.Game, or a function that returns one")
    if isinstance(table := game._table, SampledGame):
        table.own_rule = OwnRule("game", function=game, path=str(path.resolve()))
        table.arguments = {name.lower(): section[name.lower()] for name in given}
    return table


def stored_definition(table: PayTable) -> dict[str, object]:
    return {
        "kind": "pay_table",
        "shared": table.style.shared,
        "outcomes": table.outcomes,
        "weights": [str(weight) for weight in table.weights],
        "returns": {bet.name: _returns_text(bet) for bet in table.bets},
    }


def plain_definition(table: PythonGame) -> dict[str, object]:
    """Return a game's definition as text. Its returns, maybe millions, are text already."""
    if not isinstance(table, PayTable):
        return table.definition()
    definition = stored_definition(table)
    rest = from_python({**definition, "returns": {}}, table.name, float("inf"))
    plain = {key: entry.plain() for key, entry in rest.entries.items()}
    return {**plain, "returns": definition["returns"]}


def _returns_text(bet: Bet) -> list[str]:
    texts = {amount: str(Fraction(amount, bet.denominator)) for amount in set(bet.returns)}
    return [texts[amount] for amount in bet.returns]


def _weight(text: str) -> int:
    if not text.isdecimal() or len(text) > 50 * limits.NUMBER_DIGITS or not int(text):
        raise ValueError("a weight is a whole number above zero")
    return int(text)


def _build_stored(name: str, section: Section) -> PayTable:
    outcomes = [str(item.value) for item in section["outcomes"].items]

    def column(node: Node, parse: Callable[[str], Value]) -> list[Value]:
        if len(node.items) != len(outcomes):
            raise node.error("give one value for each outcome")
        return [item.read(parse) for item in node.items]

    weights = column(section["weights"], _weight)
    returns = section["returns"].read_mapping(values.name, lambda row: column(row, values.ratio))
    style = Style(shared=section.parse("shared", values.boolean))
    return PayTable(name, style, outcomes, weights, returns)


STORED = Kind(
    _build_stored,
    {
        "shared": Key("Whether one draw serves the whole table", default="true"),
        "outcomes": Key("The text of each outcome", "values", True),
        "weights": Key("The weight of each outcome", "values", True),
        "returns": Key("Bet: what a unit stake gets back on each outcome", "mapping", True),
    },
)
