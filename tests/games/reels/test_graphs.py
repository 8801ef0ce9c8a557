"""The graphs that pay spins, and the shortcut through them, against the referee."""

import numpy as np
import pytest
from helpers import texts_of, wagers_on_the_floor
from hypothesis import given, reject, settings
from small_machines import machines

from casino.core.errors import ScenarioError
from casino.core.graphs import follow_path
from casino.core.logs import Log
from casino.core.streams import Stream, stream_key
from casino.games.catalogue import load_game
from casino.games.reels import graphing
from casino.games.rounds import GOES_ON


def assert_pays_as_refereed(game, plays):
    outcomes, payouts = zip(*wagers_on_the_floor(game, game.bets[0], plays), strict=True)
    assert list(game.referee().credits(texts_of(outcomes), game.bets[0].name)) == list(payouts)


def assert_shortcut_is_refereed(game, plays):
    """The referee finds stops impossible if they win free spins and none follows."""
    shortcut, stream = game.rules().shortcut, Stream(stream_key(2, "test", "draws"))
    outcomes, results = [], []
    for _ in range(plays):
        amount, code = follow_path(shortcut.graph, stream, draws := Log())
        outcomes.append("-".join(map(str, draws.take()[0].tolist())))
        ending = shortcut.endings[code]
        results.append(-1 if ending == GOES_ON else min(amount + ending, shortcut.most))
    assert list(game.referee().credits(texts_of(outcomes), "spin")) == results


def check_machine(definition):
    try:
        game = load_game(definition | {"cascade": False, "full_screen": None})
    except ScenarioError:
        reject()
    assert game.rules().base.graph and game.rules().free.graph
    assert_pays_as_refereed(game, 60)
    assert_shortcut_is_refereed(game, 60)


@pytest.mark.long_after(1)
@pytest.mark.parametrize("examples", [10, 300])
def test_the_graph_of_any_machine_pays_as_the_referee_does(examples):
    settings(max_examples=examples, derandomize=True)(given(machines())(check_machine))()


def test_the_shortcut_of_a_full_sized_machine_pays_as_the_referee_does():
    assert_shortcut_is_refereed(load_game("lighthouse"), 500)


SMALL = {
    "kind": "reels", "strips": [list("aabsab")] * 3, "lines": [[1, 1, 1], [1, 2, 3]],
    "pays": {"a": {2: 1, 3: 5}, "b": {3: 7}}, "scatter": {"symbol": "s", "pays": {3: 2}},
}  # fmt: skip


@pytest.mark.parametrize(
    "limit", ["MOST_STEPS", "MOST_CELLS", "AMOUNT_BITS", "CODE_BITS", "VALUE_BITS"]
)
def test_a_machine_beyond_a_limit_is_paid_without_a_graph(monkeypatch, limit):
    assert load_game(SMALL).rules().shortcut
    monkeypatch.setattr(graphing, limit, 1)
    game = load_game(SMALL | {"cost": 3})
    assert not game.rules().shortcut and not game.rules().base.graph
    assert_pays_as_refereed(game, 100)


@pytest.mark.parametrize("pay", [2**32 - 1, 2**32])
def test_the_largest_pay_that_a_step_holds_is_paid_in_full(pay):
    game = load_game(SMALL | {"strips": [list("aaas")] * 3, "pays": {"a": {1: pay}}})
    graph = game.rules().base.graph
    assert bool(graph) == (pay < 2**32)
    assert not graph or np.array(graph.values, np.int64).min() >= 0
    assert_pays_as_refereed(game, 100)
