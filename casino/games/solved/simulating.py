"""Plays a rule itself with real shuffles. Its graph is asked only for the player's decisions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from fractions import Fraction

from casino.core.errors import ScenarioError
from casino.core.money import BILLION
from casino.core.streams import Stream, StreamKey, below
from casino.core.tallies import block_sizes
from casino.games.counting.branches import ADVICE
from casino.games.counting.chance import Bag, Item, RealChance, Score
from casino.games.counting.graph import CHOICE, DRAW, RAISE, SHARED, STATE, RuleGraph, word_for
from casino.games.counting.pay_table import LOSE, PLAYS_A_TICK, in_parts
from casino.games.family import Bet, Tick
from casino.games.solved.game import SolvedGame
from casino.games.solved.strategy import ChosenPlay
from casino.games.solved.written import WrittenRule, blamed

STRAYED = (
    "real draws went a way that was not counted: either a `state` leaves out something that "
    f"matters, or there is other chance in the game; {ADVICE}"
)


def real_outcomes(
    game: SolvedGame, play: ChosenPlay, plays: int, key: StreamKey, tick: Tick
) -> Counter[Hashable]:
    """Return how often each outcome came up, at one table whose memory starts in the long run."""
    assert game.written
    solver, written, stream = game.solver, game.written, Stream(key)
    shares = solver.long_run(play).shares if written.has_memory else [Fraction(1)]
    memory = RealChance(stream).pick(dict(zip(game.memories, shares, strict=True)))
    chance, play_round = RealChance(stream, memory), written.play_round
    if solver.choices:
        roots = dict(zip(game.memories, game.stated.graph.roots, strict=True))
        options = solver.options(play, solver.budgets[-1])
        chance = _Follower(stream, memory, game.stated.graph, roots, options, play.mistakes)
    counts = Counter[Hashable]()
    with blamed(written.where):
        for block in block_sizes(plays, PLAYS_A_TICK):
            for _ in range(block):
                if isinstance(chance, _Follower):
                    chance.begin_round()
                counts[play_round(chance)] += 1
            tick(block)
    return counts


def by_result(
    written: WrittenRule, outcomes: Counter[Hashable], families: Mapping[str, Sequence[Bet]]
) -> tuple[Counter[int], dict[str, list[Bet]]]:
    """Number the outcomes, and return their counts and bets that the rule itself pays on them."""
    with blamed(written.where):
        returns = written.returns(outcomes, are_all=False)

    def as_paid(bet: Bet) -> Bet:
        row = returns.get(bet.logged_name, [LOSE] * len(outcomes))
        return Bet(bet.name, *in_parts(bet.name, row), bet.rtp)

    paid = {name: list(map(as_paid, members)) for name, members in families.items()}
    return Counter(dict(enumerate(outcomes.values()))), paid


class _Follower(RealChance):
    """Keeps its place in the graph as the cards come, so that it knows the player's situation."""

    def __init__(
        self,
        stream: Stream,
        memory: Hashable,
        graph: RuleGraph,
        roots: Mapping[Hashable, int],
        options: Mapping[int, tuple[int, int]],
        mistakes: Fraction,
    ) -> None:
        super().__init__(stream, memory)
        self._nodes, self._roots, self._options = graph.nodes, roots, options
        self._mistakes = round(mistakes * BILLION)

    def begin_round(self) -> None:
        self._go_to(self._roots[self._memory])

    def _go_to(self, at: int) -> None:
        while self._nodes[at].kind in (STATE, RAISE):
            at = self._nodes[at].targets[0]
        self._at = at

    @property
    def draws_from_pack(self) -> bool:
        """Return whether the next draw is one that the graph makes an item at a time."""
        node = self._nodes[self._at]
        return node.kind in (DRAW, SHARED) and node.about is not None

    def note(self, item: Item) -> Item:
        node, word = self._nodes[self._at], word_for(item)
        if word not in node.items:
            raise ScenarioError(STRAYED)
        self._go_to(node.targets[node.items.index(word)])
        return item

    def pick(self, items: Iterable[Item]) -> Item:
        return self.note(super().pick(items))

    def bag(self, items: Iterable[Item], replace: bool = False) -> Bag[Item]:
        return _FollowedBag(self, super().bag(items, replace))

    def _choose(self, options: tuple[Item, ...]) -> Item:
        node = self._nodes[self._at]
        if node.kind is not CHOICE or len(node.items) != len(options):
            raise ScenarioError(STRAYED)
        taken, mistake = self._options[self._at]
        if self._mistakes and below(next(self._words), BILLION) < self._mistakes:
            taken = mistake
        return self.note(options[taken])


class _FollowedBag(Bag[Item]):
    def __init__(self, follower: _Follower, bag: Bag[Item]) -> None:
        self._follower, self._bag = follower, bag

    def draw(self, *, shared: bool = False) -> Item:
        return self._follower.note(self._bag.draw())

    def take(self, count: int, *, shared: bool = False) -> tuple[Item, ...]:
        if self._follower.draws_from_pack:
            return tuple(map(self._follower.note, self._bag.take(count)))
        return self._follower.note(self._bag.take(count))

    def total(self, count: int, score: Score = int) -> int:
        if self._follower.draws_from_pack:
            return sum(map(score, self.take(count)))
        return self._follower.note(self._bag.total(count, score))
