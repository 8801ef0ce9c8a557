"""A scenario as a tree of typed dicts, for type checkers and editors.

A test holds these in step with `keys.py`, which says what each key means. A game's definition is
left open, since its keys belong to its family.
"""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Required, SupportsFloat, TypedDict

Value = str | SupportsFloat | PathLike[str] | None  # text is spelt as in a file, such as "$5,000"
Keyed = Value | Mapping[Any, Any]  # a schedule, a sheet or weights may take a value's place
OwnCode = Callable[..., object] | Mapping[str, Any] | None


class LognormalKeys(TypedDict):
    median: Value
    sigma: Value


class RandomKeys(TypedDict, total=False):
    uniform: Sequence[Value]
    exponential: Value
    lognormal: LognormalKeys
    choice: Mapping[Any, Value]


class StakeKeys(TypedDict, total=False):
    strategy: Required[str]
    base: Value | RandomKeys
    share: Value | RandomKeys
    ramp: Mapping[Any, Value]


class LayoutBetKeys(TypedDict, total=False):
    stake: Required[Value]
    most: Value


class SittingKeys(TypedDict, total=False):
    """The keys of a group that may differ from one table to another."""

    stake: Value | RandomKeys | StakeKeys
    bets: Keyed | Sequence[str]
    layout: Value | Mapping[str, Value | LayoutBetKeys]
    play: Keyed
    stay: Value | RandomKeys
    rounds: Value


class ScenarioGroup(SittingKeys, total=False):
    count: Value
    arrivals: Keyed
    table: Keyed | Sequence[str]
    then: Keyed | Sequence[str]
    at: dict[str, SittingKeys]
    bankroll: Value | RandomKeys
    behaviour: OwnCode
    mistakes: Value
    buy_in: Value | RandomKeys
    patience: Value | RandomKeys
    goal: Value | RandomKeys
    win_goal: Value | RandomKeys
    stop_loss: Value | RandomKeys
    priced_out_at: Value | RandomKeys
    comps: Value
    loss_rebate: Value


class ScenarioTable(TypedDict, total=False):
    game: Required[str]
    count: Keyed
    seats: Value
    pace: Keyed
    min_bet: Keyed
    max_bet: Keyed
    max_total: Value
    opens: Value
    closes: Value
    cost_per_hour: Value
    jackpot: str | None


class SheetKeys(TypedDict, total=False):
    file: Required[str | PathLike[str]]
    sheet: str


class HouseKeys(TypedDict, total=False):
    bankroll: Value
    cashiers: Value
    service: Value | RandomKeys
    tax: Value


class JackpotKeys(TypedDict, total=False):
    seed: Value
    meter: Value
    contribution: Value
    chance: Value
    won_by: str


class ScenarioKeys(TypedDict, total=False):
    name: str
    seed: Value
    replications: Value
    sweep: dict[str, Sequence[Any]]
    paired: bool | str
    opens: Value
    duration: Value
    warm_up: Value
    house: HouseKeys
    games: dict[str, Any]
    jackpots: dict[str, JackpotKeys]
    tables: Required[dict[str, ScenarioTable] | SheetKeys | str | PathLike[str]]
    players: Required[dict[str, ScenarioGroup]]
    processes: OwnCode | Sequence[OwnCode]
