"""What a user sees without `--full`: the answer first, in 40 lines of 100 columns."""

import json
import re
import shlex

import pytest
from helpers import one_table, prizes

import casino
from casino.scenario.examples import bundled

LONG = "the_high_limit_room_behind_the_north_cashier_on_floor_"
GUESTS = {"count": 1, "bankroll": 100, "stake": 10, "rounds": 3}
SMALL = one_table("prime", rounds=3) | {"replications": 3}
TEN_AT_LEAST = one_table("prime", {"min_bet": 10}) | {"replications": 3}
COMMANDS = "check odds tune ruin examples run staff solve fit backtest report compare audit replay"
# These would take long to play or to solve.
SMALLER = {
    "poker_pit": ["tables.stud.game=three_card_poker", "tables.holdem.game=three_card_poker"],
    "prime_marathon": ["players.student.rounds=1000"],
    "regulars": ["duration=3d"],
    "round_caps": ["sweep={players.*.rounds: [100, 200, 300, 400]}"],
}


def on_one_screen(finished):
    """Return the words that were printed, having checked that they fit, with any warnings."""
    assert finished.status == 0, finished.err
    said = re.findall(r"(?m)^(?:note|warning): .*", finished.err)
    lines = finished.out.splitlines()
    assert len(lines) + sum(-(-len(line) // 100) for line in said) <= 40, finished.out
    assert max(map(len, lines)) <= 100, finished.out
    assert sum(line.startswith("Left out: ") for line in lines) <= 1
    return " ".join(finished.out.split())


@pytest.fixture
def play(terminal, write):
    def play(scenario, *options):
        write("s.yaml", json.dumps(scenario))
        quick = "--engine", "events", "--workers", 1, "--no-report", "--overwrite"
        return terminal("run", "s.yaml", "--seed", 1, "--out", "run", *quick, *options)

    return play


def test_a_sweep_opens_with_its_answer_and_says_each_caution_once(play, terminal):
    swept = SMALL | {"sweep": {"players.p.stake": [10, 20, 30, 40]}}
    shown = on_one_screen(play(swept))
    results = casino.load("run")
    assert shown.startswith(results._facts.to_json(None)["headline"])
    assert shown.count("Only 3 ") == 1 and "Left out: each case's tables" in shown
    rows = zip((10, 20, 30, 40), results.summary().expected_profit, strict=True)
    assert all(f"${stake} stake ${profit:.2f}" in shown for stake, profit in rows)
    assert "Deepest loss seen is" in shown and "Handle" not in shown
    full = play(swept, "--full").out
    assert full.count("Final bankroll") == 4 and "Left out" not in full
    assert on_one_screen(terminal("compare", "run")).count("clearly higher") == 3


def test_the_best_case_is_set_beside_the_first(play):
    shown = on_one_screen(play(SMALL | {"sweep": {"players.p.rounds": [3, 9, 6]}}))
    assert f"That is ${6 * 10 * 3 / 169:.2f} more than case 0" in shown  # six more bets of $10


def test_the_caution_on_a_reserve_follows_the_reserve(play):
    shown = on_one_screen(play(SMALL, "--replications", 20, "--reserve", "90%"))
    order = "expected win", "Only 20", "Reserve for 90%", "The reserve for 90% needs", "Players'"
    places = [shown.index(words) for words in order]
    assert places == sorted(places) and shown.count("Caution") == 2


@pytest.mark.long
def test_of_many_cases_the_best_are_shown(play, terminal):
    cases = {f"{LONG}{n}": {"players.p.stake": n} for n in range(1, 13)}
    scenario = SMALL | {"cases": cases, "assumptions": {"players.p.rounds": [1, 2]}}
    finished = play(scenario)
    assert "Left out: more cases" in on_one_screen(finished)
    assert re.search(r"(?m)^Case .*\n11 ", finished.out)  # the highest stake earns most
    for question in (("compare", "run"), ("audit", "run"), ("check", "s.yaml"), ("ruin", "s.yaml")):
        on_one_screen(terminal(*question))
    assert play(scenario, "--full").out.count("Final bankroll") == 24


@pytest.mark.long
def test_many_pits_and_groups_with_long_names(play, terminal):
    pits = [f"{LONG}{n}" for n in range(150)]
    scenario = {
        "tables": {pit: {"game": "prime"} for pit in pits},
        "players": {f"{LONG}{n}": GUESTS | {"table": pits[3 * n : 3 * n + 3]} for n in range(50)},
    }
    shown = on_one_screen(play(scenario))
    assert shown.startswith("The house ") and "Left out: more pits" in shown
    assert len(re.findall(rf"(?m)^{LONG}\d+ ", play(scenario, "--full").out)) == 150 + 2 * 50
    on_one_screen(terminal("check", "s.yaml"))


def test_many_warnings_leave_room_for_the_answer(play):
    idle = {f"g{n}": GUESTS | {"stake": 1} for n in range(30)}
    scenario = TEN_AT_LEAST | {"players": SMALL["players"] | idle}
    finished = play(scenario)
    assert on_one_screen(finished).startswith("Over 3 ")
    left_out = int(re.search(r"(\d+) more are left out", finished.err)[1])
    assert finished.err.count("are priced out") == 30 - left_out and "g29 " in finished.err
    assert play(scenario, "--full").err.count("are priced out") == 30


def test_two_shares_who_went_broke_say_of_whom(play):
    players = {"poor": GUESTS | {"bankroll": 10, "rounds": 99}, "idle": GUESTS | {"stake": 1}}
    shown = on_one_screen(play(TEN_AT_LEAST | {"players": players}))
    assert "went broke, of those who bet: " in shown and "Broke, of all visits" in shown


@pytest.mark.long
@pytest.mark.parametrize("name", bundled())
def test_bundled_scenarios(terminal, name):
    small = "--replications", 2, "--log", 0, "--workers", 1, "--no-report", "--allow-python"
    changes = (word for change in SMALLER.get(name, ()) for word in ("--set", change))
    finished = terminal("run", name, "--seed", 1, *small, *changes)
    shown = on_one_screen(finished)
    assert re.match(r"Over 2 |In a typical |Case |No case |In expected |The \w+ profit ", shown)
    assert shown.count("Only 2 ") == 1
    # The week's stake of $1.25 truly loses parts of a cent, as a user's would.
    assert finished.err.count("warning") == (name == "regional_week")
    cautions = re.findall(r"Caution: [^.]*", shown)
    assert len(cautions) == len(set(cautions))
    for term in ("Handle", "Deepest loss seen", "Turned away", "Priced out"):
        if "A replication is " in shown:  # the footer had room
            is_defined = bool(re.search(f"{term} (is|means) ", shown))
            assert is_defined == (shown.count(term) > is_defined)


@pytest.mark.long_after(2)
@pytest.mark.parametrize(
    "command",
    [
        "examples",
        "odds european_roulette --stake 5 --plays 100",
        "odds sic_bo --stake 5 --simulate 100",
        "odds tide_pool",
        "check regional_week",
    ],
)
def test_other_commands(terminal, command):
    on_one_screen(terminal(*command.split()))


def test_the_bets_of_craps_fit_one_table(terminal):
    assert on_one_screen(terminal("odds", "craps")).count("Bet ") == 1


def test_only_a_users_own_generous_game_is_warned_of(terminal, write):
    assert not terminal("check", "classic").err and not terminal("odds", "classic_roulette").err
    own = one_table("classic_roulette", rounds=1) | {
        "games": {"classic_roulette": prizes(x3="1/2")}
    }
    assert "favours the player" in terminal("check", write("own.yaml", json.dumps(own))).err
    changed = terminal("odds", "european_roulette", "--set", "pays={red: 2 to 1}")
    assert "red favours the player" in changed.err


@pytest.mark.long_after(2)
@pytest.mark.parametrize("command", [*COMMANDS.split(), "export", "bridge odds", "bridge deal"])
def test_the_example_in_the_help_runs(terminal, command):
    example = terminal(*command.split(), "--help").out.partition("Example:")[2]
    lines = re.findall(r"(?m)^ +casino (.*)", example)
    assert lines[-1].startswith(command)
    for line in lines:
        on_one_screen(terminal(*shlex.split(line)))
