"""A casino simulator. What `__all__` does not list is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from casino.core.errors import RunError, ScenarioError
from casino.core.version import __version__ as __version__

if TYPE_CHECKING:
    from casino.api import (
        audit,
        bridge_deal,
        bridge_odds,
        check,
        classic_day,
        export,
        load,
        odds,
        replay,
        ruin,
        run,
        staff,
        tune,
    )
    from casino.games.counting.chance import Chance
    from casino.games.pay_tables.own.python_games import Game
    from casino.results import Results

__all__ = [
    "Chance",
    "Game",
    "Results",
    "RunError",
    "ScenarioError",
    "audit",
    "bridge_deal",
    "bridge_odds",
    "check",
    "classic_day",
    "export",
    "load",
    "odds",
    "replay",
    "ruin",
    "run",
    "staff",
    "tune",
]

# These load on first use, so that `casino --help` waits for no heavy library.
_HOMES = {
    "Chance": "games.counting.chance",
    "Game": "games.pay_tables.own.python_games",
    "Results": "results",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'casino' has no attribute {name!r}")
    return getattr(import_module(f"casino.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
