"""A casino simulator. What `__all__` does not list is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from casino.core.errors import RunError, ScenarioError
from casino.core.version import __version__ as __version__
from casino.scenario.typed_keys import ArrivalSheetKeys as ArrivalSheet
from casino.scenario.typed_keys import GameSource as ScenarioGame
from casino.scenario.typed_keys import GroupKeys as ScenarioGroup
from casino.scenario.typed_keys import ScenarioKeys as Scenario
from casino.scenario.typed_keys import TableKeys as ScenarioTable
from casino.scenario.typed_keys import TableSheetKeys as TableSheet

if TYPE_CHECKING:
    from casino.api import (
        audit,
        backtest,
        bridge_deal,
        bridge_odds,
        check,
        classic_day,
        export,
        fit,
        load,
        odds,
        replay,
        ruin,
        run,
        solve,
        staff,
        tune,
    )
    from casino.engines.simpy_floor.hosting.floor_view import FloorView as Floor
    from casino.engines.simpy_floor.hosting.floor_view import PitView as Pit
    from casino.engines.simpy_floor.hosting.invitations import Visit
    from casino.engines.simpy_floor.hosting.views import PlayerView as Player
    from casino.engines.simpy_floor.hosting.views import Result as RoundResult
    from casino.games.counting.chance import Chance
    from casino.games.counting.decider import Decider
    from casino.games.pay_tables.own.python_games import Game
    from casino.results import Results

__all__ = [
    "ArrivalSheet",
    "Chance",
    "Decider",
    "Floor",
    "Game",
    "Pit",
    "Player",
    "Results",
    "RoundResult",
    "RunError",
    "Scenario",
    "ScenarioError",
    "ScenarioGame",
    "ScenarioGroup",
    "ScenarioTable",
    "TableSheet",
    "Visit",
    "audit",
    "backtest",
    "bridge_deal",
    "bridge_odds",
    "check",
    "classic_day",
    "export",
    "fit",
    "load",
    "odds",
    "replay",
    "ruin",
    "run",
    "solve",
    "staff",
    "tune",
]

# All else is in api.py. Each name loads on first use, so that `casino --help` is quick.
_HOMES = {
    "Chance": "games.counting.chance.Chance",
    "Decider": "games.counting.decider.Decider",
    "Floor": "engines.simpy_floor.hosting.floor_view.FloorView",
    "Game": "games.pay_tables.own.python_games.Game",
    "Pit": "engines.simpy_floor.hosting.floor_view.PitView",
    "Player": "engines.simpy_floor.hosting.views.PlayerView",
    "RoundResult": "engines.simpy_floor.hosting.views.Result",
    "Visit": "engines.simpy_floor.hosting.invitations.Visit",
}

if not TYPE_CHECKING:  # a type checker that saw this would accept any name

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'casino' has no attribute {name!r}")
        module, _, own_name = _HOMES.get(name, f"api.{name}").rpartition(".")
        return getattr(import_module(f"casino.{module}"), own_name)


def __dir__() -> list[str]:
    return __all__
