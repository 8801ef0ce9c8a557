"""`cases` and `assumptions`: which cases they make, and what is refused."""

import json
from math import isnan

import pytest
from helpers import one_table

import casino
from casino.scenario.examples import bundled
from casino.scenario.loading import given_settings, load_scenario, restore, stored_form
from casino.store.derived import swept_values

FLOOR = """\
duration: 2h
tables:
  wheels: {game: american_roulette, min_bet: 10}
  v.i.p: {game: european_roulette, min_bet: 20}
players:
  guests: {arrivals: 20/h, table: wheels, bankroll: 1000, stake: 10, stay: 1h}
"""
MULTIPLE = "players.guests.priced_out_at"


def loaded(*settings):
    return load_scenario("raise_the_minimum", given_settings(settings))


def played(scenario):
    return [
        (case.name, case.pits[0].min_bet // 100, case.groups[0].traits.priced_out_at.typical / 1e6)
        for case in scenario.cases
    ]


def test_each_case_is_played_under_each_assumption_and_is_stored_so():
    scenario = loaded()
    dearer = "A $25 minimum"
    expected = [("Today", 10, 1.2), (dearer, 25, 1.2), ("Today", 10, 3), (dearer, 25, 3)]
    again = restore(json.loads(json.dumps(stored_form(scenario))), "manifest")
    for each in scenario, again:
        assert played(each) == expected
        assert each.cases[1].assumed == ((MULTIPLE, "1.2"),)
        assert each.cases[3].title == "Case 3: A $25 minimum, assuming priced_out_at = 3"
        assert swept_values(each) == {
            "name": ["Today", dearer] * 2,
            "tables.wheels.min_bet": [10, 25, 10, 25],
            MULTIPLE: [1.2, 1.2, 3, 3],
        }


def test_assumptions_go_with_a_sweep_or_alone():
    swept = loaded("cases=null", "sweep.tables.wheels.min_bet=[10, 25]")
    assert played(swept) == [(None, 10, 1.2), (None, 25, 1.2), (None, 10, 3), (None, 25, 3)]
    alone = loaded("cases=null", "tables.wheels.min_bet=25")
    assert played(alone) == [(None, 25, 1.2), (None, 25, 3)]


def test_set_pins_an_assumption_and_reaches_into_a_case():
    for path in MULTIPLE, "players.*.priced_out_at":
        scenario = loaded(f"{path}=2", "cases.a $25 minimum.tables.wheels.min_bet=30")
        assert played(scenario) == [("Today", 10, 2), ("A $25 minimum", 30, 2)]
        assert not scenario.cases[0].assumed
    more = loaded("assumptions=null", "cases.Today=null", "cases.Low={tables.*.min_bet: 5}")
    assert played(more) == [("A $25 minimum", 25, 3), ("Low", 5, 3)]


@pytest.mark.parametrize("path", ["tables.wheels.min_bet", "tables.*.min_bet"])
def test_set_must_say_which_case_it_means(path):
    with pytest.raises(casino.ScenarioError, match="so say which case is meant: set cases.NAME."):
        loaded(f"{path}=5")
    scenario = loaded(f"cases.Today.{path}=5", "assumptions=null")
    assert played(scenario) == [("Today", 5, 3), ("A $25 minimum", 25, 3)]


@pytest.mark.parametrize(
    "text",
    [
        "cases: {A: {tables.v.i.p: null}, B: {tables.dice: {game: sic_bo, min_bet: 5}}}",
        "sweep: {tables.dice: [{game: sic_bo}, {game: big_six}]}",
        "assumptions: {tables.dice: [{game: sic_bo}, {game: big_six}]}",
    ],
)
def test_set_reaches_into_what_a_case_puts_in_place(write, text):
    file, costs = write("s.yaml", FLOOR + text), ["*.cost_per_hour=7", "wheels.cost_per_hour=9"]
    case = load_scenario(file, given_settings([f"tables.{each}" for each in costs])).cases[1]
    assert [pit.cost_per_hour for pit in case.pits] == [900, 700, 700]
    if "cases" in text:
        with pytest.raises(casino.ScenarioError, match="the case 'B' has its own 'tables.dice'"):
            load_scenario(file, given_settings("tables.*.min_bet=5"))


def test_a_swept_value_that_is_never_played_labels_no_case():
    swept = "cases=null", "assumptions=null", "sweep.tables.wheels.min_bet=[10, 25]"
    scenario = loaded(*swept, "tables.*.min_bet=5")
    assert played(scenario) == [(None, 5, 3)] and not swept_values(scenario)


def test_a_case_adds_and_removes_pits_and_groups(write):
    text = """cases:
  Today:
  Smaller: {tables.v.i.p: null, players.guests.comps: 10%, tables.wheels.max_bet: 50}
  Larger:
    tables.dice: {game: sic_bo, min_bet: 5}
    players.rollers: {count: 3, table: dice, bankroll: 100}
"""
    scenario = load_scenario(write("s.yaml", FLOOR + text))
    assert [[each.name for each in (*case.pits, *case.groups)] for case in scenario.cases] == [
        ["wheels", "v.i.p", "guests"],
        ["wheels", "guests"],
        ["wheels", "v.i.p", "dice", "guests", "rollers"],
    ]
    columns = swept_values(scenario)
    assert columns["players.guests.comps"] == [0, 0.1, 0]  # the default
    assert list(map(isnan, columns["tables.wheels.max_bet"])) == [True, False, True]
    assert columns["tables.dice"] == ["null", "null", "{game: sic_bo, min_bet: 5}"]


def both(chosen, assumed):
    return f"cases:\n  A: {{}}\n  B: {{{chosen}}}\nassumptions:\n  {assumed}\n"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (both("tables.wheels.count: 2", "Tables.Wheels.count: [1, 3]"), 11, "case 'B' sets"),
        (both("tables.*.pace: 1min", "tables.v.i.p.pace: [30s, 40s]"), 11, "on line 9"),
        (both("players.guests.stay: 2h", "players.*.stay: [1h, 3h]"), 11, "chosen or assumed"),
        (both("house: {tax: 5%}", "house.cashiers: [1, 2]"), 11, "chosen or assumed"),
        (both("house.tax: 5%", "house: [{cashiers: 1}, {}]"), 11, "chosen or assumed"),
        ("sweep: {duration: [1h]}\nassumptions: {duration: [2h, 3h]}", 8, "the sweep sets"),
        ("cases:\n  Today: {}\n  TODAY: {duration: 1h}", 9, "also on line 8"),
        ("sweep: {duration: [1h, 2h]}\ncases: {A: {}}", 8, "either 'cases' or a 'sweep'"),
        ("cases:\n  A: null", 8, "write {}"),
        ("cases:\n  A: {seed: 4}", 8, "the same for all cases"),
        ("cases:\n  A: {tables.wheel: null}", 8, "did you mean 'wheels'"),
        ("cases:\n  A: {}\n  B: {tables.wheels: null}", 6, "in the case 'B', "),
        ("assumptions:\n  players.guests.stay: [1h, 2h, 1h]", 8, "listed twice"),
        (f"assumptions:\n  {MULTIPLE}: [1.2, 3]", 8, "no minimum prices anybody out"),
        ("assumptions:\n  duration: [1h, 2h]\n  games.spare: [keno, prime]", 9, "does nothing"),
        ("assumptions:\n  players.guests.stay: [1h, 2h]\n  players.*.stay: [3h]", 8, "nothing"),
    ],
)
def test_refusals(write, text, line, cause):
    with pytest.raises(casino.ScenarioError) as refusal:
        load_scenario(write("s.yaml", FLOOR + text))
    (problem,) = refusal.value.problems
    assert problem.where.file.endswith("s.yaml") and problem.where.line == line
    assert cause in problem.cause


def test_the_limit_on_cases_counts_the_assumptions():
    stakes, cases = list(range(1, 502)), {"A": {}, "B": {"house.tax": "1%"}}
    scenario = one_table("prime") | {"cases": cases, "assumptions": {"players.p.stake": stakes}}
    with pytest.raises(casino.ScenarioError, match="too many cases: 1,002"):
        load_scenario(scenario)


def test_staff_says_how_to_get_one_case(cli):
    file = bundled()["raise_the_minimum"]
    assert "--set cases=null" in cli("staff", file).err
    assert "--set assumptions=null" in cli("staff", file, "--set", "cases.Today=null").err
