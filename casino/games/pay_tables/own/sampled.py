"""A Python game that is too large to count. Its rule is played, so only SimPy can seat it."""

from __future__ import annotations

import inspect
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

from casino.core.errors import Problem, ScenarioError, quote
from casino.core.logs import Log
from casino.core.long_work import long_work
from casino.core.money import scale
from casino.core.records import record
from casino.core.streams import Stream, StreamKey, Words, stream_key
from casino.core.tallies import block_sizes
from casino.core.texts import Texts
from casino.games.counting.branches import TWO_OUTCOMES
from casino.games.counting.chance import Bag, Item, RealChance, ShuffledBag
from casino.games.counting.decider import MAIN_BET
from casino.games.counting.graph import label
from casino.games.counting.pay_table import LOSE, PLAYS_A_TICK, in_parts, require_bet_names
from casino.games.counting.returns import Returns, approximate
from casino.games.counting.watchdog import Watchdog
from casino.games.family import (
    Bet,
    Kind,
    OwnRule,
    Playable,
    Style,
    Tick,
    TooLargeToCount,
    unwatched,
)
from casino.games.odds import Odds, Simulation, Watch, summed_up
from casino.games.referee import IMPOSSIBLE, OutcomeReferee, Settlement, as_rows
from casino.games.rounds import Payoff, Rules, Terms
from casino.games.solved.simulating import by_result
from casino.games.solved.written import WrittenRule, blamed
from casino.reading import limits, values
from casino.reading.functions import stated_type
from casino.reading.section import Key, Section
from casino.reading.tree import Node

TRIAL_PLAYS, REPEATED_PLAYS = 20_000, 200
MOST_WARNINGS = 10
PAYS = " -> "  # in the log, between the outcome and the first bets staked, then each bet's return
END_OF_TEXT = -1
SHRINK = "In a loop, or where different draws come to the same thing, call `chance.state`"
NO_BEST_PLAY = (
    "the game is too large to count, so its best play cannot be found. Either shrink it, or write "
    "the player's strategy into the rule in place of `choose`, and it will be simulated"
)


class _Forfeit(BaseException):
    """The player cannot afford a raise. It holds the outcome, and passes through the rule."""


class BagContents(NamedTuple):
    faces: tuple[Hashable, ...]
    pack: tuple[int, ...]
    replace: bool


class _CommonBag(NamedTuple):
    """A bag that all the seats of one round draw from."""

    pack: list[int]  # what is left
    shared: list[int]  # the table's cards so far


class _Dealer(RealChance):
    """Deals a round to one seat after another. All draw from one of each of the `table_bags`."""

    def __init__(self, written: WrittenRule, table_bags: frozenset[BagContents]) -> None:
        super().__init__(Stream(stream_key(0, "rule", "trial")))
        self._written, self._table_bags = written, table_bags
        self.marked: set[BagContents] = set()  # the bags that have had a shared draw
        self.no_best_play = NO_BEST_PLAY
        self._common: dict[Hashable, _CommonBag] = {}

    def begin_round(self, stream: Stream) -> None:
        self._words, self._common = stream.words(), {}

    def play_seat(self, budget: float) -> Any:
        """Return the outcome for a player who can stake so many first bets."""
        self._budget = budget
        self._made: dict[BagContents, list[_SeatBag[Any]]] = {}
        try:
            return self._written.play_round(self)
        except _Forfeit as forfeit:
            return forfeit.args[0]

    def tally(self, plays: int, key: StreamKey, tick: Tick) -> Counter[Hashable]:
        """Play so many rounds with one seat, and return how often each outcome came up."""
        counts, stream = Counter[Hashable](), Stream(key)
        for block in block_sizes(plays, PLAYS_A_TICK):
            for _ in range(block):
                self.begin_round(stream)
                counts[self.play_seat(inf)] += 1
            tick(block)
        return counts

    def bag(self, items: Iterable[Item], replace: bool = False) -> Bag[Item]:
        faces, pack = self._packs(items)
        contents = BagContents(tuple(faces), tuple(pack), replace)
        if contents not in self._table_bags:
            return _SeatBag(contents, _CommonBag(pack.copy(), []), self._words, self.marked)
        made = self._made.setdefault(contents, [])
        if not (replace and made):  # with replacement, one bag is as good as another
            common = self._common.setdefault((contents, len(made)), _CommonBag(pack.copy(), []))
            made.append(_SeatBag(contents, common, self._words, self.marked))
        return made[-1]

    def _choose(self, options: tuple[Item, ...]) -> Item:
        raise ScenarioError(self.no_best_play)

    def _raise(self, forfeit: Hashable) -> None:
        if self._stakes.staked > self._budget:
            raise _Forfeit(forfeit)


class _SeatBag(ShuffledBag[Item]):
    def __init__(
        self,
        contents: BagContents,
        common: _CommonBag,
        words: Iterator[int],
        marked: set[BagContents],
    ) -> None:
        faces: Any = contents.faces
        super().__init__(faces, common.pack, contents.replace, words)
        self._contents, self._shared, self._marked, self._seen = contents, common.shared, marked, 0

    def _deal(self, shared: bool) -> int:
        if not shared:
            return super()._deal(shared)
        self._marked.add(self._contents)
        if self._seen == len(self._shared):
            self._shared.append(super()._deal(shared))
        self._seen += 1
        return self._shared[self._seen - 1]


class Trial(NamedTuple):
    """All that is known of the game, from a trial that is the same every time."""

    returns: Mapping[str, Fraction]  # the mean of each bet
    error: float  # the largest of their standard errors
    has_player: bool
    most_staked: int  # first bets in one round, which a player must have to be dealt in
    shared: str  # which draws serve the whole table: all, some or no


@record
class SampledPayoff(Payoff):
    number: int  # among the game's bets


@dataclass(frozen=True, kw_only=True)
class SampledBet(Bet):
    number: int

    @cached_property
    def payoff(self) -> SampledPayoff:
        return SampledPayoff(returns=(), denominator=1, least_win=1, number=self.number)


@record
class SampledRules(Rules):
    game: SampledGame
    dealer: _Dealer | None = field(default_factory=lambda: None)


def play_sampled(rules: SampledRules, spots: Any, stream: Stream, draws: Log | None) -> None:
    """Play a round in plain Python. The log of draws gets the code of each letter of its text."""
    game, seats = rules.game, defaultdict[object, list[Any]](list)
    while spots:
        seats[None if game.trial.shared == "all" else spots.player_state].append(spots)
        spots = spots.next
    dealer = rules.dealer = rules.dealer or game.dealer()
    dealer.begin_round(stream)
    for own in seats.values():
        main: Any = next((spot for spot in own if game.main_bet and spot.payoff.number == 0), None)
        budget = inf if main is None else 1 + main.player_state.spare // main.stake
        with blamed(game.rule.where):
            outcome = dealer.play_seat(budget)
            staked, backs = game.settlement(outcome)
        for spot in own:
            spot.payout = scale(spot.stake, *backs[spot.payoff.number].as_integer_ratio())
            spot.added = spot.stake * (staked - 1) if spot is main else 0
            spot.outcome = draws.rows() if draws else 0
        if draws:
            text = label(outcome) + PAYS + " ".join(map(str, [staked, *backs]))
            for code in (*map(ord, text), END_OF_TEXT):
                draws.append(code)


class SampledGame(Playable):
    has_state = logs_draws = True
    own_rule: OwnRule

    def __init__(self, name: str, trial: Trial, own_rule: OwnRule) -> None:
        self.name, self.trial, self.own_rule = name, trial, own_rule
        self.style, self.return_error = Style(shared=trial.shared != "no"), trial.error
        self.main_bet = MAIN_BET if trial.has_player else ""
        self.bets = tuple(
            SampledBet(
                bet,
                range(1),
                1,
                approximate(rtp),
                Terms(outlay=1 if number else trial.most_staked),
                number=number,
            )
            for number, (bet, rtp) in enumerate(trial.returns.items())
        )
        self.arguments: Mapping[str, Node] = {}  # for the function that makes the game
        # A stored game lacks these two until it is given its code.
        self.written: WrittenRule | None = None
        self.table_bags = frozenset[BagContents]()

    def definition(self) -> dict[str, Any]:
        trial, arguments = self.trial, {key: node.plain() for key, node in self.arguments.items()}
        return {
            "kind": "sampled",
            "function": self.own_rule.name,
            "returns": {bet.name: str(bet.rtp) for bet in self.bets},
            "error": f"{trial.error:.12f}",
            "player": str(trial.has_player).lower(),
            "most_staked": str(trial.most_staked),
            "shared_draws": trial.shared,
        } | ({"arguments": arguments} if arguments else {})

    def take_rule(self, function: Callable[..., Any]) -> None:
        given = {
            name: stated_type(self.arguments[name.lower()], about)
            for name, about in inspect.signature(function).parameters.items()
            if name.lower() in self.arguments
        }
        if not isinstance(game := function(**given)._table, SampledGame):
            raise ScenarioError(f"this is not the code with which {self.name} was played")
        self.written, self.table_bags, self.warnings = game.written, game.table_bags, game.warnings

    @property
    def rule(self) -> WrittenRule:
        if not self.written:
            raise ScenarioError(f"{self.name} is too large to count, so it needs its Python code")
        return self.written

    def dealer(self) -> _Dealer:
        return _Dealer(self.rule, self.table_bags)

    def settlement(self, outcome: Any) -> tuple[int, list[Fraction]]:
        """Return the first bets that were staked, and what each bet hands back with any raise."""
        returns = self.rule.returns([outcome], are_all=False)
        backs = [returns.get(bet.name, [LOSE])[0] for bet in self.bets]
        staked = outcome.staked if self.main_bet else 1
        backs[0] += staked - 1
        for bet, back in zip(self.bets, backs, strict=True):
            in_parts(bet.name, [back])  # for its errors
        return staked, backs

    def rules(self) -> Rules:
        return SampledRules(play=play_sampled, game=self)

    def outcome_text(self, outcome: int, draws: list[int]) -> str:
        return "".join(map(chr, draws[outcome : draws.index(END_OF_TEXT, outcome)]))

    def returns(self, bet: Bet) -> Returns:
        raise TooLargeToCount(f"{self.name} has no exact odds")

    def why_dependent(self, bets: Sequence[Bet]) -> str:
        return f"{self.name} is too large to count"

    def odds(self, only: list[Bet] | None = None, played: Bet | None = None) -> Odds:
        return SampledOdds(self, only, played)

    def referee(self) -> SampledReferee:
        return SampledReferee(self.trial)


class SampledOdds(Odds):
    game: SampledGame
    allows_for_state = True

    def play_out(self, plays: int, seed: int, watch: Watch) -> Simulation:
        rule = self.game.rule
        with watch("plays", plays) as tick, blamed(rule.where), Watchdog() as watchdog:
            dealer = _Dealer(rule.watched(watchdog), frozenset())
            outcomes = dealer.tally(plays, stream_key(seed, "odds", "draws"), tick)
        bets = self.settled(*by_result(rule, outcomes, self.members), seed, watch)
        return Simulation(plays, seed, bets, {})


class SampledReferee(OutcomeReferee):
    """It has no rules, so it can only hold each payout to the returns that the log states."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial

    def shared_part(self, outcome: str) -> str:
        return outcome if self._trial.shared == "all" else ""

    def settle(self, bet: Bet, outcomes: Texts) -> Words:
        number = list(self._trial.returns).index(bet.name)
        return as_rows(self._settlement(number, outcome) for outcome in outcomes)

    def _settlement(self, number: int, outcome: str) -> Settlement:
        staked, *backs = outcome.rpartition(PAYS)[2].split(" ")
        try:
            back, per = Fraction(backs[number]).as_integer_ratio()
            return Settlement(back, per, 1 if number else int(staked))
        except (ValueError, IndexError, ZeroDivisionError):
            return IMPOSSIBLE


def sample(
    written: WrittenRule, watched: WrittenRule, reason: Problem, own_rule: OwnRule
) -> SampledGame:
    """Return the game of a rule that could not be counted for this reason, after a trial of it."""
    cause = f"{reason.cause}. {SHRINK}"
    if written.has_memory:
        advice = "A game with a memory cannot be simulated instead, as its long run is not known"
        raise ScenarioError(f"{reason.cause}. {advice}", reason.where)
    dealer, key = _Dealer(watched, frozenset()), stream_key(0, "rule", "trial")
    dealer.no_best_play += f". It is too large because {cause}"
    with long_work("trial rounds of a game too large to count", TRIAL_PLAYS) as tick:
        seen = dealer.tally(TRIAL_PLAYS, key, tick)
    if dealer.tally(REPEATED_PLAYS, key, unwatched) != dealer.tally(REPEATED_PLAYS, key, unwatched):
        raise ScenarioError(TWO_OUTCOMES)
    game = SampledGame(written.name, _trial(watched, seen, bool(dealer.marked)), own_rule)
    game.written = written
    game.table_bags = frozenset() if game.trial.shared == "all" else frozenset(dealer.marked)
    never_seen = [
        f"the bet {quote(name)} names {outcome!r}, which never came up"
        for name, pays in (written.bets or {}).items()
        for outcome in (pays if isinstance(pays, Mapping) else ())
        if outcome not in seen
    ]
    simulated = f"{reason.where}: too large to count, so its figures are simulated: {cause}"
    game.warnings = simulated, *never_seen[:MOST_WARNINGS]
    return game


def _trial(rule: WrittenRule, seen: Counter[Any], marks_draws: bool) -> Trial:
    require_bet_names(returns := rule.returns(seen, are_all=False))
    means, error = {}, 1 / TRIAL_PLAYS  # a bet that never varied may yet do so
    for name, row in returns.items():
        counts = Counter[Fraction]()
        for back, times in zip(row, seen.values(), strict=True):
            counts[back] += times
        figures = summed_up(counts, None)
        means[name], error = Fraction(1 - figures.edge), max(error, round(figures.se, 12))
    shared = "all" if rule.serves_all_seats(marks_draws) else "some" if marks_draws else "no"
    most_staked = max(outcome.staked for outcome in seen) if rule.has_player else 1
    return Trial(means, error, rule.has_player, most_staked, shared)


def _build_stored(name: str, section: Section) -> SampledGame:
    trial = Trial(
        section["returns"].read_mapping(values.name, lambda n: n.read(values.signed(values.ratio))),
        float(section["error"].read(values.ratio)),
        section["player"].read(values.boolean),
        section["most_staked"].read(values.whole(1, limits.MULTIPLE)),
        section["shared_draws"].one_of({word: word for word in ("all", "some", "no")}, "choice"),
    )
    given = section.node.code  # the `Game` itself, in a program
    rule = OwnRule(section["function"].text, section.value("sha256", str, ""), given)
    game = SampledGame(name, trial, rule)
    game.arguments = section.get("arguments", lambda node: node.entries, {})
    if given:
        game.take_rule(given)
    return game


STORED = Kind(
    _build_stored,
    {
        "function": Key("The name of the code that plays the game", required=True),
        "sha256": Key("The hash of that code"),
        "arguments": Key("What that code is given", "mapping"),
        "returns": Key("Bet: its mean return in a trial", "mapping", True),
        "error": Key("The largest standard error of those returns", required=True),
        "player": Key("Whether the rule has a player, who may raise", required=True),
        "most_staked": Key("The most first bets that a trial round took", required=True),
        "shared_draws": Key("Whether all, some or no draws serve the whole table", required=True),
    },
)
