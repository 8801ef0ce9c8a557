# Written by `python -m casino.scenario.stub` from the readers' own keys. Do not edit it.
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Required, SupportsFloat, TypeAlias, TypedDict

from casino import Game

Scalar: TypeAlias = str | SupportsFloat | None  # text is spelt as in a file, such as "$5,000"
Value: TypeAlias = Scalar | PathLike[str]
OwnCode: TypeAlias = Callable[..., object] | Mapping[str, Any] | None
GameSource: TypeAlias = str | PathLike[str] | Game | PrizesGameKeys | SlotGameKeys | RouletteGameKeys | DrawsGameKeys | ReelsGameKeys | HoldAndSpinGameKeys | VideoPokerGameKeys | PayTableGameKeys | SolvedGameKeys | SampledGameKeys | ClassicRouletteGameKeys | PrimeGameKeys | BridgeGameKeys | BaccaratGameKeys | BlackjackGameKeys | CrapsGameKeys | SicBoGameKeys | BigSixGameKeys | KenoGameKeys | CasinoWarGameKeys | RedDogGameKeys | ThreeCardPokerGameKeys | CaribbeanStudGameKeys | LetItRideGameKeys | MississippiStudGameKeys | UltimateHoldemGameKeys | PythonGameKeys

class ScenarioKeys(TypedDict, total=False):
    name: Value
    seed: Value
    replications: Value
    sweep: dict[str, Sequence[Any]]
    cases: dict[str, Mapping[Any, Any]]
    assumptions: dict[str, Sequence[Any]]
    paired: Value
    opens: Value
    duration: Value
    warm_up: Value
    house: HouseKeys
    games: dict[str, GameSource]
    jackpots: dict[str, JackpotKeys]
    tables: Required[Value | TablesKeys | dict[str, TableKeys]]
    players: Required[dict[str, GroupKeys]]
    processes: OwnCode | Sequence[OwnCode]
    fitted: Mapping[str, Any] | None

class HouseKeys(TypedDict, total=False):
    bankroll: Value
    cashiers: Value
    service: Value | RandomKeys
    tax: Value

class RandomKeys(TypedDict, total=False):
    uniform: Value | Sequence[Value]
    exponential: Value
    lognormal: LognormalKeys
    choice: Mapping[Any, Any]

class LognormalKeys(TypedDict, total=False):
    median: Required[Value]
    sigma: Required[Value]

class JackpotKeys(TypedDict, total=False):
    seed: Value
    meter: Value
    contribution: Value
    chance: Value
    won_by: Value
    must_hit_by: Value

class TablesKeys(TypedDict, total=False):
    file: Required[Value]
    sheet: Value

class TableKeys(TypedDict, total=False):
    game: Required[Value]
    count: Value | Mapping[Any, Scalar] | TableSheetKeys
    seats: Value
    pace: Any
    min_bet: Value | Mapping[Any, Scalar] | TableSheetKeys
    max_bet: Value | Mapping[Any, Scalar] | TableSheetKeys
    max_total: Value
    opens: Value
    closes: Value
    cost_per_hour: Value
    jackpot: Value

class TableSheetKeys(TypedDict, total=False):
    file: Required[Value]
    sheet: Value
    column: Value
    times: Value

class GroupKeys(TypedDict, total=False):
    count: Value
    arrivals: Value | Mapping[Any, Scalar] | ArrivalSheetKeys
    table: Any
    then: Any
    at: dict[str, SittingKeys]
    bankroll: Value | RandomKeys
    stake: Value | RandomKeys | StakeKeys
    bets: Any
    layout: Value | Mapping[Any, Value | LayoutBetKeys]
    behaviour: OwnCode
    play: Any
    mistakes: Value
    buy_in: Value | RandomKeys
    patience: Value | RandomKeys
    rounds: Value
    goal: Value | RandomKeys
    win_goal: Value | RandomKeys
    stop_loss: Value | RandomKeys
    stay: Value | RandomKeys
    priced_out_at: Value | RandomKeys
    comps: Value
    loss_rebate: Value

class ArrivalSheetKeys(TypedDict, total=False):
    file: Required[Value]
    sheet: Value
    column: Value
    times: Value
    per: Value

class SittingKeys(TypedDict, total=False):
    stake: Value | RandomKeys | StakeKeys
    bets: Any
    layout: Value | Mapping[Any, Value | LayoutBetKeys]
    play: Any
    mistakes: Value
    stay: Value | RandomKeys
    rounds: Value

class StakeKeys(TypedDict, total=False):
    strategy: Required[Value]
    base: Value | RandomKeys
    share: Value | RandomKeys
    ramp: Mapping[Any, Any]

class LayoutBetKeys(TypedDict, total=False):
    stake: Required[Value]
    most: Value

class PrizesGameKeys(TypedDict, total=False):
    kind: Required[Literal["prizes"]]
    name: Value
    stake: Required[Value]
    prizes: Required[Mapping[Any, Any]]

class SlotGameKeys(TypedDict, total=False):
    kind: Required[Literal["slot"]]
    name: Value
    hold: Required[Value]
    sd: Value
    hit_rate: Value

class RouletteGameKeys(TypedDict, total=False):
    kind: Required[Literal["roulette"]]
    name: Value
    wheel: Value
    partage: Value
    prison: Value
    pays: Mapping[Any, Any]

class DrawsGameKeys(TypedDict, total=False):
    kind: Required[Literal["draws"]]
    name: Value
    bag: Any
    replace: Value
    cost: Value
    shared: Value
    draw: Required[DrawKeys]

class DrawKeys(TypedDict, total=False):
    bag: Any
    replace: Value
    take: Value
    score: Value | ScoreKeys
    cases: Required[Sequence[CasesKeys]]

class ScoreKeys(TypedDict, total=False):
    count: Required[Value | Sequence[Value]]

class CasesKeys(TypedDict, total=False):
    when: Required[Value | Sequence[Value]]
    pays: Value
    draw: DrawKeys
    again: Value

class ReelsGameKeys(TypedDict, total=False):
    kind: Required[Literal["reels"]]
    name: Value
    strips: Required[Any]
    pay_best: Value
    patterns: Sequence[PatternsKeys]
    groups: Mapping[Any, Any]
    rows: Value | Mapping[Any, Any]
    lines: Any
    cost: Value
    pays: Value | Mapping[Any, Any]
    direction: Value
    wild: WildKeys | Sequence[WildKeys] | Literal["none"]
    wild_multipliers: Value
    scatter: ScatterKeys | Sequence[ScatterKeys] | Literal["none"]
    free_spins: FreeSpinsKeys
    full_screen: FullScreenKeys
    cascade: Value | CascadeKeys
    max_win: Value
    buy: Value
    bonuses: BonusesKeys | Sequence[BonusesKeys] | Literal["none"]

class PatternsKeys(TypedDict, total=False):
    match: Required[Value | Sequence[Value]]
    pays: Required[Value | Sequence[Value]]

class WildKeys(TypedDict, total=False):
    symbol: Required[Value]
    multiplier: Value | Mapping[Any, Any]
    expands: Value
    sticky: Value

class ScatterKeys(TypedDict, total=False):
    symbol: Required[Value]
    pays: Mapping[Any, Any]

class FreeSpinsKeys(TypedDict, total=False):
    scatters: Value
    spins: Required[Value | Mapping[Any, Any]]
    trigger: Value
    multiplier: Value | Mapping[Any, Any]
    not_multiplied: Mapping[Any, Any]
    retrigger: Value | Mapping[Any, Any]
    strips: Any
    pays: Value | Mapping[Any, Any]
    wild: WildKeys | Sequence[WildKeys] | Literal["none"]
    scatter: ScatterKeys | Sequence[ScatterKeys] | Literal["none"]

class FullScreenKeys(TypedDict, total=False):
    symbols: Required[Value | Sequence[Value]]
    multiplier: Required[Value]

class CascadeKeys(TypedDict, total=False):
    multipliers: Required[Value | Sequence[Value]]

class BonusesKeys(TypedDict, total=False):
    symbol: Required[Value]
    count: Required[Value]
    game: Required[Any]

class HoldAndSpinGameKeys(TypedDict, total=False):
    kind: Required[Literal["hold_and_spin"]]
    name: Value
    cells: Value
    count: Value
    respins: Value
    chance: Required[Value]
    prizes: Required[Mapping[Any, Any]]
    full: Value

class VideoPokerGameKeys(TypedDict, total=False):
    kind: Required[Literal["video_poker"]]
    name: Value
    pays: Required[Mapping[Any, Any]]
    wild: Value
    pay_best: Value
    auto_hold: Value

class PayTableGameKeys(TypedDict, total=False):
    kind: Required[Literal["pay_table"]]
    name: Value
    shared: Value
    outcomes: Required[Value | Sequence[Value]]
    weights: Required[Value | Sequence[Value]]
    returns: Required[Mapping[Any, Any]]

class SolvedGameKeys(TypedDict, total=False):
    kind: Required[Literal["solved"]]
    name: Value
    graph: Required[Value | Sequence[Value]]
    sha256: Required[Value]

class SampledGameKeys(TypedDict, total=False):
    kind: Required[Literal["sampled"]]
    name: Value
    function: Required[Value]
    sha256: Value
    arguments: Mapping[Any, Any]
    returns: Required[Mapping[Any, Any]]
    error: Required[Value]
    player: Required[Value]
    most_staked: Required[Value]
    shared_draws: Required[Value]

class ClassicRouletteGameKeys(TypedDict, total=False):
    kind: Required[Literal["classic_roulette"]]
    name: Value

class PrimeGameKeys(TypedDict, total=False):
    kind: Required[Literal["prime"]]
    name: Value

class BridgeGameKeys(TypedDict, total=False):
    kind: Required[Literal["bridge"]]
    name: Value
    points: Value
    side: Value
    when: Value
    pays: Value

class BaccaratGameKeys(TypedDict, total=False):
    kind: Required[Literal["baccarat"]]
    name: Value
    decks: Value
    pays: Mapping[Any, Any]
    commission: Value

class BlackjackGameKeys(TypedDict, total=False):
    kind: Required[Literal["blackjack"]]
    name: Value
    decks: Value
    soft_17: Value
    blackjack_pays: Value
    double: Value
    double_after_split: Value
    split_hands: Value
    resplit_aces: Value
    surrender: Value
    hole_card: Value
    penetration: Value

class CrapsGameKeys(TypedDict, total=False):
    kind: Required[Literal["craps"]]
    name: Value
    odds: Value
    field_12: Value
    commission: Value

class SicBoGameKeys(TypedDict, total=False):
    kind: Required[Literal["sic_bo"]]
    name: Value

class BigSixGameKeys(TypedDict, total=False):
    kind: Required[Literal["big_six"]]
    name: Value

class KenoGameKeys(TypedDict, total=False):
    kind: Required[Literal["keno"]]
    name: Value
    spots: Value
    pays: Mapping[Any, Any]

class CasinoWarGameKeys(TypedDict, total=False):
    kind: Required[Literal["casino_war"]]
    name: Value
    decks: Value

class RedDogGameKeys(TypedDict, total=False):
    kind: Required[Literal["red_dog"]]
    name: Value
    decks: Value

class ThreeCardPokerGameKeys(TypedDict, total=False):
    kind: Required[Literal["three_card_poker"]]
    name: Value
    ante_bonus: Mapping[Any, Any]
    pair_plus: Mapping[Any, Any]
    six_card_bonus: Mapping[Any, Any]

class CaribbeanStudGameKeys(TypedDict, total=False):
    kind: Required[Literal["caribbean_stud"]]
    name: Value
    pays: Mapping[Any, Any]

class LetItRideGameKeys(TypedDict, total=False):
    kind: Required[Literal["let_it_ride"]]
    name: Value
    pays: Mapping[Any, Any]

class MississippiStudGameKeys(TypedDict, total=False):
    kind: Required[Literal["mississippi_stud"]]
    name: Value
    pays: Mapping[Any, Any]

class UltimateHoldemGameKeys(TypedDict, total=False):
    kind: Required[Literal["ultimate_holdem"]]
    name: Value
    blind: Mapping[Any, Any]
    trips: Mapping[Any, Any]

class PythonGameKeys(TypedDict, total=False):
    kind: Required[Literal["python"]]
    name: Value
    file: Required[Value]
