"""Games written in Python, and the pay table that stands in for their code in a stored run."""

import inspect
import runpy
import traceback
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from math import inf

from casino.core.errors import ScenarioError, Where, quote
from casino.core.streams import StreamKey
from casino.games.counting.branches import Rule, TooManyBranches
from casino.games.counting.pay_table import Pays, PayTable, play_rule, table_of, tabulate
from casino.games.counting.returns import Returns
from casino.games.counting.watchdog import Watchdog
from casino.games.family import (
    Bet,
    Kind,
    OnlyPlayable,
    Playable,
    Style,
    Tick,
    TooLargeToCount,
    unwatched,
)
from casino.games.pay_tables.own.memory import refuse_memory, refusing_global_randomness
from casino.games.rounds import Rules
from casino.reading import limits, values
from casino.reading.functions import stated_type, where_defined
from casino.reading.section import Key, Section
from casino.reading.text import read_text
from casino.reading.tree import Node, Value, from_python
from casino.wording.keywords import command_name

MOST_WARNINGS = 10


class SampledGame(Playable):
    """A game that cannot be counted, known only from the outcomes `seen`. It goes on no floor."""

    return_error = inf

    def __init__(self, seen: PayTable) -> None:
        self.name, self.style, self.bets, self._seen = seen.name, seen.style, seen.bets, seen

    def tally(self, plays: int, key: StreamKey, tick: Tick = unwatched) -> Counter[int]:
        seen = self._seen
        return Counter({at: n * plays // seen.total for at, n in enumerate(seen.weights)})

    def returns(self, bet: Bet) -> Returns:
        raise TooLargeToCount(f"{self.name} has no exact odds")

    def rules(self) -> Rules:
        raise TooLargeToCount(f"{self.name} has no exact odds, which a table needs")

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        return self._seen.outcome_text(outcome, draws)


class Game:
    """A game of your own: a rule that asks `Chance` for its draws, and named bets.

    The rule returns the round's outcome, any hashable value. Each bet maps outcomes to pays such as
    "3 to 1", as a dict or a function; an outcome without pays loses. With `shared`, one draw serves
    the whole table; without it, each player draws their own.
    """

    def __init__(
        self, name: str, rule: Rule, bets: Mapping[str, Pays], *, shared: bool = True
    ) -> None:
        self._name, self._rule, self._bets, self._shared = name, rule, bets, shared

    @cached_property
    def _table(self) -> PayTable:
        where = where_defined(self._rule, self._name)

        def play(plays: int, key: StreamKey, tick: Tick) -> Mapping[Hashable, int]:
            with _blamed(where):
                return play_rule(self._rule, plays, key, tick)

        try:
            with _blamed(where), Watchdog() as watchdog:
                rule, bets = self._watched(watchdog)
                with refusing_global_randomness():
                    table = tabulate(self._name, rule, bets, Style(shared=self._shared), play)
                refuse_memory(self._rule, rule)
                return table
        except ScenarioError as error:
            if not isinstance(error.__cause__, TooManyBranches):
                raise
            ((where, cause),) = error.problems
            refusal = OnlyPlayable(
                f"{cause}. `{command_name('odds')}` can still simulate it", where
            )
            refusal.sample = partial(self._sample, where)
            raise refusal from None

    def _watched(self, watchdog: Watchdog) -> tuple[Rule, dict[str, Pays]]:
        return watchdog.watch(self._rule, "the rule never ends: one round"), {
            values.name(name): pays
            if isinstance(pays, Mapping)
            else watchdog.watch(pays, f"the bet {quote(name)} never gives its pays: one call")
            for name, pays in self._bets.items()
        }

    def _sample(self, where: Where, plays: int, key: StreamKey, tick: Tick) -> SampledGame:
        with _blamed(where), Watchdog() as watchdog:
            rule, bets = self._watched(watchdog)
            seen = play_rule(rule, plays, key, tick)
            shares = {outcome: Fraction(times, plays) for outcome, times in seen.items()}
            asked = {name: p.get if isinstance(p, Mapping) else p for name, p in bets.items()}
            table = table_of(self._name, shares, asked, Style(), partial(play_rule, rule))
        game = SampledGame(table)
        game.warnings = tuple(
            f"the bet {quote(name)} names {outcome!r}, which never came up"
            for name, pays in bets.items()
            for outcome in (pays if isinstance(pays, Mapping) else ())
            if outcome not in seen
        )[:MOST_WARNINGS]
        return game

    def _definition(self) -> dict[str, object]:
        return stored_definition(self._table)


@contextmanager
def _blamed(where: Where) -> Iterator[None]:
    """Report a fault in a user's code as bad input, at the last line of theirs that ran."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, ScenarioError) and error.problems[0].where.file:
            raise
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == where.file]
        line = error.lineno if isinstance(error, SyntaxError) else next(reversed(lines), None)
        kind = "" if isinstance(error, ScenarioError) else f"{type(error).__name__}: "
        raise ScenarioError(f"{kind}{error}", where._replace(line=line or where.line)) from error


def naming(file: Node) -> Node:
    """Return the definition that the bare path of a Python file stands for."""
    file = replace(file, where=file.where if file.where.file else Where(file.text))
    entries = {"kind": replace(file, value="python", key="kind"), "file": replace(file, key="file")}
    return replace(file, value=entries)


def run_file(node: Node) -> PayTable:
    """Run the file that a `kind: python` definition names, and return its game."""
    if "file" not in node.entries:
        raise node.error("'file' is missing")
    path = node.entries["file"].path
    read_text(path, node.entries["file"].where)  # for its errors
    with _blamed(Where(str(path), 1)):
        game = runpy.run_path(str(path)).get("game")
        takes = inspect.signature(game).parameters if callable(game) else {}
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
    return game._table


def stored_definition(table: PayTable) -> dict[str, object]:
    return {
        "kind": "pay_table",
        "shared": table.style.shared,
        "outcomes": table.outcomes,
        "weights": [str(weight) for weight in table.weights],
        "returns": {bet.name: _returns_text(bet) for bet in table.bets},
    }


def plain_definition(table: PayTable) -> dict[str, object]:
    """Return `stored_definition` as text. Its returns, maybe millions, are text already."""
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
