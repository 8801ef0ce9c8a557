"""What a type checker, an editor and `--help` see of the public API."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_type_hints

import pytest
from helpers import ROOT
from ruamel.yaml import YAML

import casino
from casino.scenario.examples import bundled
from casino.scenario.schema import json_schema
from casino.scenario.stub import StubWriter
from casino.store.filters import ColumnFilters
from casino.store.tables import SCHEMAS

# A line that ends in a comment has that misspelling, which mypy must report. No other may fail.
PROGRAM = """
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any, assert_type

import casino

def chaser(player: casino.Player) -> Generator[dict[str, int], casino.RoundResult, None]:
    result = yield {"red": player.balance_cents // 10}
    print(result.net_cents, player.random.random())
    print(player.balanse_cents)  # balanse_cents
    print(result.net_sents)  # net_sents
    player.record("rounds", player.rounds)
    player.wiat("10min")  # wiat

def hear(visit: casino.Visit) -> None:
    print(visit.net_cents, visit.reeson)  # reeson

def boss(floor: casino.Floor) -> Iterator[object]:
    pit: casino.Pit = floor.pits["wheel"]
    pit.min_bet_cents = 500
    yield floor.wait("5min")
    yield floor.admit("guests", bankroll_cents=500, person_id=3, diary=[]) | floor.wait("1h")
    yield floor.env.all_of(floor.admit("guests", 3))
    floor.pits["wheel"].cuont = 3  # cuont

wheel: casino.ScenarioTable = {"game": "european_roulette", "min_bet": {"18:00": 25, "02:00": 5}}
chasers: casino.ScenarioGroup = {"count": 2, "bankroll": "$1,000", "behaviour": chaser}
scenario: casino.Scenario = {
    "duration": "8h",
    "house": {"tax": "8%"},
    "games": {"six": {"kind": "blackjack", "decks": 6}, "own": Path("own.yaml")},
    "tables": {"wheel": wheel, "cards": {"game": "six"}},
    "players": {
        "chasers": chasers,
        "guests": {
            "arrivals": "40/h",
            "table": ["wheel", "cards"],
            "bankroll": {"lognormal": {"median": 200, "sigma": 0.5}},
            "stake": {"strategy": "martingale", "base": {"uniform": [5, 10]}},
            "at": {"wheel": {"layout": {"red": 5, "odd": {"stake": "2x"}}}},
        },
    },
    "processes": [boss],
    "sweep": {"tables.wheel.count": [1, 2]},
}
scenario["players"]["guests"]["rounds"] = 100
scenario["players"]["guests"]["ruonds"] = 100  # ruonds
scenario["house"] = {"cashers": 2}  # cashers
chasers["bankroll"] = {"lognormal": {"median": 200, "sigma": 1, "sgima": 1}}  # sgima
casino.run({"tables": {"t": wheel}, "players": {"p": {"bankrol": 5}}})  # bankrol
casino.check({"tables": {"t": {"game": "prime", "seets": 1}}, "players": {}})  # seets
scenario["games"]["two"] = {"kind": "blackjack", "dekcs": 2}  # dekcs
scenario["games"]["two"] = {"kind": "blackjak"}  # blackjak
scenario["games"]["two"] = {"kind": "craps", "decks": 2}  # decks
scenario["games"]["tuned"] = casino.tune("orchard", "92%").definition
slot: casino.ScenarioGame = {"kind": "reels", "strips": [], "wild": {"symbol": "w", "expands": 1}}
casino.odds(slot, against={"kind": "python", "file": "coin.py"})
casino.odds({"kind": "reels", "strips": [], "wild": {"symbol": "w", "expnds": 1}})  # expnds
casino.odds({"kind": "draws", "draw": {"cases": [{"when": 1, "pyas": 2}]}})  # pyas
chasers["arrivals"] = {"Fri 18:00": "40/h", "Sat 02:00": 0}
chasers["arrivals"] = {"file": Path("door.csv"), "column": "in", "per": "15min"}
chasers["arrivals"] = {"file": Path("door.csv"), "colum": "in"}  # colum
chasers["arrivals"] = casino.ArrivalSheet(file="door.csv", colum="in")  # colum
wheel["count"] = casino.TableSheet(file="roster.xlsx", sheet="May", times="start")
wheel["count"] = {"file": Path("roster.csv"), "per": "1h"}  # per

results = casino.run(scenario, "out", seed=1, set={"house.tax": 0}, log="all")
assert_type(results, casino.Results)
casino.rnu(scenario)  # rnu
casino.run(scenario, replicatons=5)  # replicatons
casino.odds("prime", target_egde="5%")  # target_egde
results.players(case=0, player=[3, 4], net_cents=0, columns=["net_cents"], warm_up="1h")
results.hours(pit="wheel", hour=range(3))
swept: dict[str, Any] = {"tables.wheel.count": 2}
results.runs(**swept)
results.wagers(playr=3)  # playr
results.sumary()  # sumary

assert_type(casino.export(results, "csv"), list[Path])
assert_type(casino.replay(results, 0, code=chaser), casino.Results)
assert_type(casino.bridge_odds("hcp(north) > 14", given="aces(north) > 0").met, int)
assert_type(casino.bridge_deal(boards=2).boards[0]["deal"], str)
casino.bridge_deal().bords  # bords
casino.ruin(scenario).gruops  # gruops
casino.check(scenario).estimat  # estimat
casino.staff(scenario, "5%", table="wheel").meets_limt  # meets_limt
casino.audit(results).falt  # falt
casino.tune("orchard", "92%", keep=["lemon"]).definiton  # definiton
casino.odds(casino.Game("coin", lambda chance: 1, {})).bets["play"].egde  # egde
"""


def examples():
    """Yield a call for each bundled scenario and game, with its file as a literal."""
    games = [*ROOT.glob("casino/games/built_in/*.yaml"), *ROOT.glob("scenarios/**/*.game.yaml")]
    for function, files in ("check", bundled().values()), ("odds", games):
        for file in files:
            stated = YAML(typ="base", pure=True).load(file)
            if stated.get("kind") != "python":  # a TypedDict cannot take a function's parameters
                yield f"casino.{function}({stated})"


@pytest.mark.long
def test_mypy_passes_a_users_program_and_catches_each_misspelling(tmp_path):
    lines = [*PROGRAM.splitlines(), *examples(), *(f"casino.{name}" for name in casino.__all__)]
    (tmp_path / "program.py").write_text("\n".join(lines))
    # Found on the path, and not as source, the package counts only because of its py.typed.
    options = ["--strict", "--config-file=", f"--cache-dir={ROOT / '.mypy_cache' / 'user'}"]
    report = subprocess.run(
        [sys.executable, "-m", "mypy", *options, "program.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    ).stdout
    errors = re.findall(r"(?m)^program.py:(\d+): error: (.*)", report)
    planted = {at: line.split("  # ")[1] for at, line in enumerate(lines, 1) if "  # " in line}
    assert {int(at) for at, _ in errors} == set(planted), report


def test_the_stub_is_current():
    stub = (ROOT / "casino" / "scenario" / "typed_keys.pyi").read_text("utf-8")
    assert stub == StubWriter(json_schema()).text() + "\n", (
        "run: python -m casino.scenario.stub > casino/scenario/typed_keys.pyi"
    )


def test_the_typed_filters_are_the_columns():
    stored = {name for schema in SCHEMAS.values() for name in schema.names}
    added = {"net_cents", "pit", "weekday", "clock", "opens", "duration"}
    assert set(get_type_hints(ColumnFilters)) == stored | added


def test_every_public_name_loads_and_is_in_the_manual():
    manual = Path(ROOT, "docs", "pandas.md").read_text("utf-8")
    for name in casino.__all__:
        assert getattr(casino, name) and re.search(rf"`(casino\.)?{name}\b", manual), name
    assert not hasattr(casino, "rnu")


@pytest.mark.parametrize(
    "name", "run check odds tune ruin staff fit audit replay export bridge_odds bridge_deal".split()
)
def test_a_function_has_a_keyword_for_each_flag_of_its_command(cli, name):
    shown = cli(*name.split("_"), "--help").out
    flags = set(re.findall(r"(?m)^  --([\w-]+)", shown)) - {"help", "json", "full", "no-report"}
    _, *keywords = inspect.signature(getattr(casino, name)).parameters
    renamed = {"target": "return", "from_": "from"}
    assert {renamed.get(key, key.replace("_", "-")) for key in keywords} == flags


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "casino", "run", "--help"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)", finished.stderr))
    heavy = {"numpy", "pandas", "pyarrow", "numba", "scipy", "matplotlib", "simpy", "ruamel"}
    assert "typer" in imported and not imported & heavy
