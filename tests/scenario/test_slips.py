"""A newcomer's slip gets one message, which names its cause."""

import pytest

import casino
from casino.scenario.examples import bundled
from casino.scenario.loading import given_settings, load_scenario

CLUB = """\
duration: 4h
tables:
  wheel:
    game: european_roulette
    cost_per_hour: 60
players:
  guests:
    arrivals: 20/h
    bankroll: 500
    stake: 25
    bets: red
    stay: 30min
    patience: 5min
sweep:
  tables.wheel.count: [1, 2, 3]
"""
SWEEP = CLUB[CLUB.index("sweep") :]
MARGIN = "'sweep' belongs at the left margin; check its indentation"


def refusal(source, *settings):
    with pytest.raises(casino.ScenarioError) as error:
        load_scenario(source, given_settings(settings))
    (problem,) = error.value.problems
    return problem


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("    stay", "  stay", 13, "after line 12. Check the indentation"),
        ("    stay", "      stay", 12, "after line 11. Check the indentation"),
        ("    stay", "\n# a remark\n   stay", 14, "after line 11. Check the indentation"),
        ("  wheel:", "  wheel", 4, "after line 3. Check the indentation of both, and that a colon"),
        ("stay: 30min", "stay: a: b", 12, "not valid YAML"),
        ("sweep", "  sweep", 14, MARGIN),
        (SWEEP, "  sweep:\n    tables.wheel.count: [1, 2]", 14, MARGIN),
        (SWEEP, "    sweep:\n      tables.wheel.count: [1, 2]", 14, MARGIN),
        ("    cost", "  cost", 5, "belongs under a name in 'tables'; check its indentation"),
        ("    patience", "patience", 13, "belongs under a name in 'players'"),
        ("  tables.", "tables.", 15, "belongs under 'sweep'"),
        ("[1, 2, 3]", "1, 2, 3", 15, "For a list, write [1, 2, 3]"),
        ("[1, 2, 3]", "1,2,3", 15, "For a list, write [1, 2, 3]"),
        ("count: [1, 2, 3]", "max_bet: 500, 1,000", 15, "For a list, write [500, 1000]"),
        ("red", "red, black", 11, "For a list, write [red, black]"),
        ("tables.wheel.", "wheel.", 15, "did you mean 'tables.wheel.count'?"),
        ("tables.wheel.", "tables.", 15, "did you mean 'tables.wheel.count'?"),
        ("tables.wheel.", "", 15, "'tables.wheel.count' or 'players.guests.count'?"),
        ("tables.wheel.", "table.wheel.", 15, "did you mean 'tables'?"),
    ],
)
def test_a_slip_in_a_file(write, old, new, line, cause):
    problem = refusal(write("club.yaml", CLUB.replace(old, new)))
    assert problem.where.line == line and cause in problem.cause


def test_what_only_looks_like_a_slip_keeps_its_own_message(write):
    house = CLUB.replace("guests", "house")
    assert load_scenario(write("club.yaml", house)).cases[0].groups[0].name == "house"
    assert "not a duration" in refusal(write("club.yaml", house.replace("30min", "30"))).cause
    assert "list" not in refusal(write("club.yaml", CLUB.replace("25", "25, 50"))).cause


def test_a_setting_without_its_section(write):
    assert "did you mean 'house.tax'?" in refusal(write("club.yaml", CLUB), "tax=5%").cause


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("club", "'club.yaml'"),
        ("clb.yaml", "'club.yaml'"),
        ("c2.yaml", "'c2.yaml.txt'"),
        ("floors/bar.yaml", "'bar.yml'"),
        ("floors", "'floors.yaml'"),
        ("clasic", "'classic'"),
    ],
)
def test_a_file_of_nearly_that_name(write, tmp_path, monkeypatch, typed, meant):
    monkeypatch.chdir(tmp_path)
    for name in ("club.yaml", "c2.yaml.txt", "floors/bar.yml", "floors.yaml"):
        write(name, CLUB)
    assert refusal(typed).cause.endswith(f"did you mean {meant}?")


def test_a_bundled_name_beside_an_edited_copy(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "classic.yaml").write_bytes(bundled()["classic"].read_bytes())
    assert not load_scenario("classic").warnings
    write("classic.yaml", CLUB)
    assert load_scenario("classic").warnings == (
        "'classic' is the bundled scenario; for your file, write classic.yaml",
    )
    assert not load_scenario("classic.yaml").warnings


def test_a_run_says_so_too(cli, write):
    write("gamblers_ruin.yaml", CLUB)
    finished = cli("run", "gamblers_ruin", "--replications", 1, "--log", 0, "--no-report")
    assert "for your file, write gamblers_ruin.yaml" in finished.err
