"""A released scenario and seed keep giving the released rows, on every engine."""

import json
from types import SimpleNamespace

import pytest
from floors import COLUMNS, digest, released_floors
from helpers import DATA, played

from casino.engines import building
from casino.engines.simpy_floor import model
from casino.engines.windows.fitness import fits_windows
from casino.floor.order import Priority
from casino.scenario.loading import load_scenario

DIGESTS = json.loads((DATA / "released_digests.json").read_text())
FLOORS = [
    (floor | {"warm_up": "0s"}, digests)
    for floor, digests in zip(released_floors(), DIGESTS, strict=True)
]
PARTS = 4


@pytest.fixture(autouse=True)
def machines_in_order(monkeypatch):
    """The digests name the first free machine. `test_machines` covers the draw among them."""
    monkeypatch.setattr(building, "_has_like_machines", lambda pit: False)


def changed_tables(engine, scenario, digests):
    rows = played(engine, scenario).rows
    return {
        table
        for table, released in zip(COLUMNS, digests.split(), strict=True)
        if digest(table, rows[table]) != released
    }


@pytest.mark.long_after(1)
@pytest.mark.parametrize("part", range(PARTS))
@pytest.mark.parametrize("engine", ["simpy_floor", "calendar"])
def test_all_five_tables_are_as_released(engine, part):
    for number in range(part, len(FLOORS), PARTS):
        assert not changed_tables(engine, *FLOORS[number]), f"floor {number}"


@pytest.mark.long
def test_the_window_kernel_gives_the_released_rows_where_it_fits():
    fitting = [floor for floor in FLOORS if fits_windows(load_scenario(floor[0]).cases[0])]
    assert fitting
    for floor in fitting:
        assert changed_tables("windows", *floor) <= {"wagers", "events"}  # it logs neither


@pytest.mark.parametrize("early", ["PATIENCE", "REVIEW", "BETTING", "BOOKKEEPING"])
def test_the_digests_notice_a_phase_out_of_order(monkeypatch, early):
    phases = SimpleNamespace(**{**Priority.__members__, early: Priority.MOVES})
    monkeypatch.setattr(model, "Priority", phases)
    assert any(changed_tables("simpy_floor", *floor) for floor in FLOORS[1::2])
