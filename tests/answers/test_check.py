"""`casino check` shows what was read and what the job will take; `casino examples` prints files."""

import json
import warnings

import pytest
from helpers import one_table

import casino
from casino.batch import forecast
from casino.games.catalogue import BUILT_IN, load_game
from casino.wording import roughly

LONG_JOB = one_table("baccarat", count=7, bankroll="1e6", stake=5, bets="banker")


@pytest.fixture
def check(cli, write):
    return lambda scenario, *more: cli("check", write("s.yaml", json.dumps(scenario)), *more)


def lines(finished):
    return [" ".join(line.split()) for line in finished.out.splitlines()]


@pytest.mark.parametrize(
    ("duration", "arrivals", "expected", "peak", "times"),
    [
        ("8h", {"18:00": "15/h", "20:00": "40/h", "00:00": "12/h"}, 214, 40, ["20:00-00:00"]),
        ("3h", {"18:00": "15/h", "20:00": "40/h", "22:00": "99/h"}, 70, 40, ["20:00-21:00"]),
        ("3h", {"18:00": "6/h", "19:00": "1/h", "20:00": "6/h"}, 13, 6,
         ["18:00-19:00", "20:00-21:00"]),
        ("2d", {"17:00": "1/min", "19:00": "0/h"}, 240, 60, ["17:00-19:00"]),
        ("7d", "1/h", 168, 1, ["all day"]),
        ("7d", "0/h", 0, 0, []),
    ],
)  # fmt: skip
def test_each_groups_arrivals_and_peak(check, duration, arrivals, expected, peak, times):
    scenario = {**one_table("prime", arrivals=arrivals), "opens": "18:00", "duration": duration}
    assert check(scenario, "--json").json["groups"] == [{
        "group": "p", "at_start": 1, "expected_arrivals": expected, "peak_per_hour": peak,
        "peak_times": times, "cases": [0],
    }]  # fmt: skip
    shown = f" {peak}/h {', '.join(times)}" if peak else ""
    assert f"p 1 {expected}{shown}" in lines(check(scenario))


def test_each_reels_length(check):
    video = {
        "kind": "reels", "rows": 1, "lines": [[1, 1]], "pays": {"a": {2: 1}},
        "strips": [["a", "s", "a"], ["a", "s", "s", "a"]], "scatter": {"symbol": "s"},
        "free_spins": {"scatters": 2, "spins": 1, "strips": [["a", "s"], ["a"] * 5]},
    }  # fmt: skip
    assert {"own base game 3, 4", "own free spins 2, 5"} <= set(lines(check(one_table(video))))
    assert check(one_table("orchard"), "--json").json["reels"] == [
        {"game": "orchard", "strips": "base game", "stops": [40, 40, 40], "cases": [0]}
    ]


def test_rows_name_their_cases_only_where_cases_differ(check):
    sweep = {"players.p.bets": ["red", "top_line"], "players.p.rounds": [5, 7]}
    scenario = {**one_table("american_roulette", bets="red", rounds=1), "sweep": sweep}
    assert {
        "1 p: bets red, 7 rounds 7",
        "p 1 0",
        "0-1 p t american_roulette red 5.263% 1/19",
        "2-3 p t american_roulette top_line 7.895% 3/38",
    } <= set(lines(check(scenario)))
    answer = check(scenario, "--json").json
    assert answer["bets"][0] == {
        "group": "p", "table": "t", "game": "american_roulette", "bet": "red", "edge": "1/19",
        "holds": "", "cases": [0, 1],
    }  # fmt: skip
    assert [case["estimated_wagers"] for case in answer["by_case"]] == [5, 7, 5, 7]
    assert (answer["cases"], answer["estimate"]["wagers"]) == (4, 24)


@pytest.mark.parametrize("name", ["classic", "friday_night"])
def test_the_estimated_size_is_near_the_real_one(cli, run, name):
    estimate = cli("check", name, "--set", "replications=1", "--json").json["estimate"]
    parts = run(name, replications=1).path.glob("*/*.parquet")
    assert 1 / 2 < estimate["total_bytes"] / sum(part.stat().st_size for part in parts) < 2


def test_a_visit_that_only_money_ends_is_warned_of(check):
    # Seven players each lose $1,000,000 at 1.0579% of $5 a coup.
    answer = check(LONG_JOB, "--json").json
    assert answer["estimate"]["wagers"] == pytest.approx(7 * 1e6 / (5 * 0.010579), rel=0.01)
    [warning] = answer["warnings"]
    assert all(words in warning for words in ("130 million wagers", "group p 'rounds'", "--log 0"))
    assert not check(LONG_JOB, "--set", "players.p.rounds=1000").err


def test_a_pace_of_a_millisecond_is_named(check):
    scenario = one_table("prime", {"pace": "1ms"}, count=5, bankroll="1e9")
    errors = check({**scenario, "duration": "8h"}).err
    assert "140 million wagers" in errors and "check its 'pace'" in errors


def test_many_replications_are_warned_of_though_they_keep_no_log(cli):
    errors = cli("check", "classic", "--set", "replications=1e9").err
    assert "1,000,000,000 replications" in errors and "--log 0" not in errors


def test_a_program_is_warned_before_anything_is_written(tmp_path):
    with warnings.catch_warnings(), pytest.raises(UserWarning, match="130 million wagers"):
        warnings.simplefilter("error")
        casino.run(LONG_JOB, tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_the_command_warns_of_the_log_that_it_was_asked_for(cli, monkeypatch):
    monkeypatch.setattr(forecast, "LARGE_BYTES", 50_000)
    assert "--log 0" in cli("run", "classic", "--no-report").err
    assert "very large" not in cli("run", "classic", "--no-report", "--log", "0").err


def test_estimates_have_two_digits():
    assert [*map(roughly.count, (0, 7.2, 8412, 999_999, 1.32e8))] == [
        "0", "7", "8,400", "1 million", "130 million",
    ]  # fmt: skip
    assert [*map(roughly.time, (0.01, 95, 610, 1e5, 1e9))] == [
        "1 s", "95 s", "10 min", "28 h", "32 years",
    ]  # fmt: skip
    assert roughly.size(1_260_000_000) == "1.3 GB"


def test_a_long_seed_is_given_as_text_too(cli):
    answer = cli("run", "classic", "--seed", 2**64 - 1, "--no-report", "--json").json
    assert (answer["seed"], answer["seed_text"]) == (2**64 - 1, "18446744073709551615")


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_file_printed_for_a_built_in_game_is_that_game(cli, write, name):
    printed = load_game(write("mine.yaml", cli("examples", name).out))
    assert printed.bets == load_game(name).bets


def test_a_rule_in_python_points_to_a_file_that_can_be_changed(cli, write):
    assert "casino examples prime.game" in cli("examples", "prime").out
    assert "3/169" in cli("odds", write("mine.yaml", cli("examples", "prime.game").out)).out
    assert "prime" in cli("examples", "prme").err
