"""What a user's code may do depends on the scenario, and never on how the code is written."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from helpers import rows_of, same_rows

import casino
from casino.scenario.loading import load_scenario
from casino.store.manifest import read_manifest
from casino.store.migrations.manifest import as_first_played

MOVER = """
def plainly(player):
    yield 500
    yield player.move("slots")
    yield 100

def hidden(player):
    yield 500
    yield getattr(player, "mo" + "ve")("slots")
    yield 100
"""
STAYER = """
def plainly(player):
    yield 500

def hidden(player):
    yield 500
    if player.rounds < 0:
        yield player.move("slots")
"""
OPENER = """
def plainly(floor):
    yield floor.wait("10min")
    floor.pits["shut"].count = 1

def hidden(floor):
    yield floor.wait("10min")
    type(floor.pits["shut"]).count.fset(floor.pits["shut"], 1)
"""
WATCHER = """
def plainly(floor):
    yield floor.wait("10min")

def hidden(floor):
    yield floor.wait("10min")
    if floor.win_cents is None:
        floor.pits["shut"].count = 1
"""


def forms(write, source):
    """Return the source's two functions, both from a file and from a string that leaves no text."""
    found = []
    for file in (str(write("own.py", source)), "<string>"):
        names = {}
        exec(compile(source, file, "exec"), names)
        found += names["plainly"], names["hidden"]
    return found


def guests(function, duration=None, tables=None, group=None, **keys):
    behaviour = {"function": function, **keys}
    own = {"count": 2, "table": "wheel", "bankroll": 100, "behaviour": behaviour}
    return {
        "seed": 1,
        "duration": duration,
        "tables": {"wheel": {"game": "european_roulette"}, "slots": {"game": "orchard"}}
        | (tables or {}),
        "players": {"p": own | (group or {})},
    }


def house(function, **keys):
    return {
        "seed": 1,
        "duration": "1h",
        "processes": [{"function": function, **keys}],
        "tables": {"shut": {"game": "european_roulette", "count": 0}},
        "players": {"p": {"count": 1, "bankroll": 100, "stake": 5, "rounds": 3}},
    }


def common_rows(scenarios):
    first, *rest = map(rows_of, scenarios)
    assert all(repr(rows) == repr(first) for rows in rest)
    return first


@pytest.mark.parametrize(
    ("source", "keys", "sittings", "tables"),
    [
        (MOVER, {"duration": "1h"}, 2, {"wheel", "slots"}),
        (MOVER, {"may_move": True}, 2, {"wheel", "slots"}),
        (STAYER, {"duration": "1h"}, 1, {"wheel", "slots"}),
        (STAYER, {"may_move": True}, 1, {"wheel", "slots"}),
        (STAYER, {}, 1, {"wheel"}),  # the machine closes at once, since nobody can come to it
    ],
    ids=["moves", "moves_by_leave", "stays", "stays_by_choice", "stays_with_no_duration"],
)
def test_a_behaviour_plays_alike_however_it_is_written(write, source, keys, sittings, tables):
    rows = common_rows(guests(function, **keys) for function in forms(write, source))
    assert [visit["sittings"] for visit in rows["players"]] == [sittings] * 2
    assert {hour["table"] for hour in rows["hours"]} == tables


@pytest.mark.parametrize(
    ("source", "keys", "waited_min", "rounds"),
    [(OPENER, {}, 10, 3), (WATCHER, {}, 60, 0), (WATCHER, {"may_open": False}, 0, 0)],
    ids=["opens", "watches", "may_not_open"],
)
def test_a_process_plays_alike_however_it_is_written(write, source, keys, waited_min, rounds):
    (visit,) = common_rows(house(function, **keys) for function in forms(write, source))["players"]
    assert (visit["waited_ms"], visit["rounds"]) == (waited_min * 60_000, rounds)


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.long)])
def test_a_run_starts_again_for_a_behaviour_that_turns_out_to_move(write, run, workers):
    hidden = forms(write, MOVER)[1]
    ready = run(guests(hidden, may_move=True), replications=2).path
    scenario = guests(hidden)
    scenario["players"]["p"]["behaviour"] = hidden
    surprised = run(scenario, replications=2, workers=workers).path
    same_rows(ready, surprised)
    assert (
        casino.run(scenario, surprised, replications=2, resume=True).players().sittings.eq(2).all()
    )


MOODY = """
from pathlib import Path

def moody(player):
    yield 500
    if Path("mood.txt").read_text() == "roam":
        yield player.move("slots")
"""


def test_a_finished_run_is_kept_if_its_behaviour_has_since_begun_to_move(cli, write):
    write("own.py", MOODY), write("mood.txt", "stay")
    scenario = guests("moody", file="own.py")
    command = "run", write("s.yaml", json.dumps(scenario)), "--allow-python", "--out", "r"
    assert cli(*command, "--no-report").status == 0
    before = {file: file.read_bytes() for file in Path("r").rglob("*.parquet")}
    write("mood.txt", "roam")
    assert "a guest of p moves" in cli(*command, "--resume").err
    assert "a guest of p moves" in cli("replay", "r", "--replication", 0, "--allow-python").err
    assert before == {file: file.read_bytes() for file in Path("r").rglob("*.parquet")}


def test_a_permission_for_the_other_kind_of_code_is_refused(write):
    with pytest.raises(casino.ScenarioError, match="'may_open' has no effect"):
        load_scenario(guests(forms(write, STAYER)[0], may_open=False))


def test_what_is_not_allowed_stops_the_run_and_says_what_to_write(write):
    for function in forms(write, OPENER):
        with pytest.raises(casino.RunError, match="remove 'may_open: false'"):
            rows_of(house(function, may_open=False))


def test_pits_that_a_behaviour_never_visits_change_none_of_its_rows(write):
    stays = forms(write, STAYER)[0]
    tables = {
        "wheel": {"game": "european_roulette", "min_bet": {"00:00": 5, "00:01": 9}, "pace": "30s"},
        "free": {"game": "european_roulette", "max_bet": 0},
    }
    both = [{}, {"may_move": False}]
    rows = common_rows(guests(stays, "1h", tables, {"priced_out_at": 2}, **keys) for keys in both)
    assert len(rows["wagers"]) == 2


def test_a_move_to_a_pit_that_does_not_suit_the_group_is_refused(write):
    free = {"slots": {"game": "european_roulette", "max_bet": 0}}
    with pytest.raises(casino.RunError, match="to move to slots, the group needs 'at"):
        rows_of(guests(forms(write, MOVER)[0], "1h", free, {"stake": 5}))


def test_a_clash_with_a_spare_table_says_how_to_avoid_it(write):
    scenario = house(forms(write, WATCHER)[0])
    scenario["tables"]["shut-25"] = {"game": "european_roulette"}
    scenario["players"]["p"]["table"] = "shut"
    with pytest.raises(casino.ScenarioError, match="called 'shut-25'.*'may_open: false'"):
        rows_of(scenario)


def test_an_older_run_resumes_with_the_permissions_that_it_stored(write, run):
    moves = forms(write, MOVER)[0]
    path = run(guests(moves, may_move=True)).path
    stored = read_manifest(path)
    older = replace(stored, format_version=2)
    given = load_scenario(guests(moves) | {"seed": json.loads(stored.stored_scenario["seed"])})
    assert not given.cases[0].groups[0].wanders
    assert as_first_played(given, older, path).cases[0].groups[0].wanders
