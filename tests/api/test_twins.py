"""Each command's twin in Python gives what its `--json` prints."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
from helpers import ROOT, one_table, rewrite

import casino


def as_json(answer):
    return json.loads(json.dumps(answer))


@pytest.mark.parametrize("command", ["ruin", "check"])
def test_questions_about_a_scenario(cli, command):
    found = getattr(casino, command)("gamblers_ruin", set={"players.*.bankroll": 30})
    printed = cli(command, "gamblers_ruin", "--set", "players.*.bankroll=30", "--json").json
    assert as_json(found) == printed and found.groups is found["groups"]
    assert (
        repr(found) == cli(command, "gamblers_ruin", "--set", "players.*.bankroll=30").out.strip()
    )


def test_staff(cli, write):
    scenario = one_table("prime", {"count": 3}, arrivals="9/h", rounds=9) | {"duration": "2h"}
    found = casino.staff(scenario, 0.05, table="t", seed=1, replications=4)
    options = "--max-turnaway", "5%", "--seed", 1, "--replications", 4, "--json"
    assert (
        as_json(found) == cli("staff", write("scenario.yaml", json.dumps(scenario)), *options).json
    )


def test_audit_replay_and_export(cli, run):
    results = run(one_table("prime", rounds=9), replications=3)
    assert as_json(casino.audit(results)) == cli("audit", results.path, "--json").json
    again = casino.replay(results.path, 2, out="again")
    assert again.runs().win_cents[0] == results.runs().win_cents[2] and len(again.wagers()) == 9
    assert [file.name for file in casino.export(results, "xlsx", "files")] == ["scenario.xlsx"]
    rewrite(results.path, "runs", lambda rows: rows.assign(visits=7))
    assert not casino.audit(results).ok and "visits is 7" in repr(casino.audit(results))


@pytest.mark.long
def test_all_the_options_of_odds(cli):
    found = casino.odds(
        "prime", bet="favourite", plays=100, observed=0.81, target_edge=0.05, plot="p.png"
    )
    printed = cli(
        "odds", "prime", "--plays", 100, "--observed", "81%", "--target-edge", "5%", "--json"
    ).json
    assert all(
        getattr(found, key) == printed[key] for key in ("house_ahead", "observed", "target_edge")
    )
    casino.odds("orchard", par="par.csv")
    assert Path("p.png").exists() and Path("par.csv").exists()
    timid = casino.odds("blackjack", play="never_bust", chart="chart.csv").bets["hand"].edge
    assert timid == casino.odds("blackjack", play="chart.csv").bets["hand"].edge > 0.03


def test_a_notebook_shows_the_simulated_figures_and_keeps_names_as_text():
    found = casino.odds("prime", simulate=1000, seed=1)
    edge = f"{found.simulated.bets['favourite'].edge:.3%}"
    assert edge in repr(found) and edge in found._repr_html_()
    scenario = one_table("prime", rounds=1)
    html = casino.check({**scenario, "name": "<script>"})._repr_html_()
    assert "&lt;script&gt;" in html and "<table>" in html


@pytest.mark.parametrize(
    ("chance", "meant"),
    [
        (1 / 12, "1/12"),
        (1 - 1 / 3, "2/3"),
        (0.1 + 0.2, "3/10"),
        (1 / 2598960, "1/2598960"),
        (0.0833, "0.0833"),
    ],
)
def test_a_float_is_the_fraction_that_it_stands_for(chance, meant):
    game = {"kind": "prizes", "stake": 1, "prizes": {1: chance}}
    assert casino.odds(game).bets["spin"].rtp == Fraction(meant)


@pytest.mark.long
def test_the_example_notebook(cli):
    cells, names = json.loads((ROOT / "docs" / "tour.ipynb").read_text("utf-8"))["cells"], {}
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        exec("".join(cell["source"]), names)
    assert names["by_case"].shape[0] == 2 and casino.audit(names["results"]).ok
