"""A game that only says that it has state gets no figure that its state could make wrong."""

import json
from fractions import Fraction

import pytest
from helpers import one_table

from casino.exact.independence import house_is_safe
from casino.exact.refusal import NotExact
from casino.exact.ruin import solve
from casino.exact.visit_means import mean_visit
from casino.games.catalogue import KINDS
from casino.games.counting.pay_table import PayTable
from casino.games.family import BY_EDGE, BY_RESULT, Kind, Style
from casino.reading import shapes
from casino.reading.section import Key
from casino.scenario.loading import load_scenario
from casino.scenario.schema import json_schema
from casino.scenario.stub import StubWriter


class Coin(PayTable):
    def __init__(self, name, _section):
        pays = {"heads": [Fraction(2), Fraction(0)]}
        super().__init__(name, Style(), ["heads", "tails"], [2, 3], pays)


class CoinWithState(Coin):
    has_state = True


def case_of(monkeypatch, build):
    monkeypatch.setitem(KINDS, "coin", Kind(build))
    scenario = one_table("g", bankroll=10, stake=1, rounds=1)
    scenario |= {"games": {"g": {"kind": "coin"}}, "house": {"bankroll": 1000}}
    return load_scenario(scenario).cases[0]


def test_a_plain_pay_table_is_calculated(monkeypatch):
    case = case_of(monkeypatch, Coin)
    assert solve(case, case.groups[0]).mean_net_cents == pytest.approx(-20)
    assert house_is_safe(case) and case.luck_removal("g", "heads") == BY_EDGE


def test_a_game_with_state_is_not(monkeypatch):
    case = case_of(monkeypatch, CoinWithState)
    with pytest.raises(NotExact, match="a round of g depends on the rounds before it"):
        solve(case, case.groups[0])
    assert mean_visit(case, case.groups[0]) is None
    assert not house_is_safe(case) and case.luck_removal("g", "heads") == BY_RESULT


def test_a_kind_brings_its_own_schema(monkeypatch):
    sides = shapes.list_of(shapes.ref("value"))
    kind = Kind(Coin, {"sides": Key("What the coin shows", "sides")}, shapes={"sides": sides})
    monkeypatch.setitem(KINDS, "coin", kind)
    definitions = json_schema()["definitions"]
    assert definitions["sides"] == sides
    assert "What the coin shows" in json.dumps(definitions["coin_game"])
    stub = StubWriter(json_schema()).text()
    assert "| CoinGameKeys" in stub and "    sides: Sequence[Value]" in stub
