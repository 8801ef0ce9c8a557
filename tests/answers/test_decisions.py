"""Cases are ranked only under the same assumptions, and a decision says what a wrong one costs."""

import html
import json
import shlex

import pandas as pd
import pytest
from helpers import one_table, same_rows
from scipy import stats

import casino
from casino.answers.summary.reactions import never_react
from casino.answers.summary.sweep_headline import for_the_house, paragraphs, winners
from casino.report.decision_picture import decision_picture

MULTIPLE = "players.low.priced_out_at"
PLAY = {"bankroll": 10_000, "bets": "red", "rounds": 19}
# Nineteen bets on red lose one stake on average. So the house expects $70 today, and with a minimum
# of $25 either $30, if the four are priced out, or $130.
FLOOR = {
    "replications": 10,
    "tables": {"t": {"game": "american_roulette", "min_bet": 10}},
    "players": {
        "low": {"count": 4, "stake": 10, **PLAY},
        "high": {"count": 1, "stake": 30, **PLAY},
    },
}
CASES = {"Today": {}, "Dearer": {"tables.t.min_bet": 25}}
CHOICE = FLOOR | {"cases": CASES, "assumptions": {MULTIPLE: [1.2, 3]}}
DOOR = one_table("american_roulette", count=0, arrivals="6/h", rounds=10, bets="red")
DOOR |= {"duration": "3h", "replications": 30}


@pytest.fixture
def run(run):
    return lambda scenario, **options: run(scenario, **{"engine": "events", "log": 0, **options})


def decision_of(results):
    return results._facts.to_json(None)["decision"]


def costs_of(decision):
    return [case["cost_cents"].value / 100 for r in decision["rankings"] for case in r["cases"]]


def test_the_headline_names_the_assumption_that_decides_and_what_each_mistake_costs(run):
    results = run(CHOICE)
    assert list(results.summary().expected_profit) == pytest.approx([70, 30, 70, 130])
    decision = decision_of(results)
    assert (decision["verdict"], decision["decided_by"]) == ("depends", [MULTIPLE])
    assert [ranking["best"] for ranking in decision["rankings"]] == ["Today", "Dearer"]
    assert costs_of(decision) == pytest.approx([0, 40, 60, 0])
    for text in repr(results), html.unescape(results._repr_html_()):
        assert f"the choice depends on {MULTIPLE}" in text and "players do best" not in text
        assert 'Choosing "Dearer" forgoes $40 a replication if priced_out_at = 1.2.' in text
        assert 'Choosing "Today" forgoes $60 a replication if priced_out_at = 3.' in text
    (plot,) = decision_picture(results._facts.decision, "a day").plots
    assert list(plot.marks[0].x[1::5]) == pytest.approx([-40, 60])
    assert [label for _, label in plot.y.ticks] == ["1.2", "3"]
    assert not never_react(results._facts)


@pytest.mark.parametrize(("cost", "all_lose"), [(100, False), (200, True)])
def test_a_best_case_that_loses_money_says_so(run, cost, all_lose):
    changes = {"duration": "1h", "tables.t.cost_per_hour": cost, MULTIPLE: 3}
    results = run(FLOOR | {"cases": CASES}, set=changes, replications=2)
    assert list(results.summary().expected_profit) == pytest.approx([70 - cost, 130 - cost])
    assert ("lose money in every case" in for_the_house(results._facts)) == all_lose


def test_compare_subtracts_the_base_under_the_same_assumptions(run, cli):
    results = run(CHOICE, replications=3)
    gains = results.compare().xs("expected_profit", level="measure")
    assert gains.difference.to_dict() == pytest.approx({1: -40, 3: 60})
    assert list(gains["name"]) == ["Dearer"] * 2 and list(gains[MULTIPLE]) == [1.2, 3]
    for base in "dearer", 3:
        cases = cli("compare", results.path, "--base", base, "--json").json["cases"]
        assert [(case["case"], case["base"]) for case in cases] == [(0, 1), (2, 3)]
        assert [c["expected_profit_cents"]["value"] for c in cases] == pytest.approx([4000, -6000])
    assert "did you mean 'Dearer'" in cli("compare", results.path, "--base", "Deerer").err


def test_a_sweep_does_not_crown_what_the_house_cannot_choose(run):
    results = run(FLOOR | {"sweep": {MULTIPLE: [1.2, 3]}}, set={"tables.t.min_bet": 25})
    (text,) = paragraphs(results._facts)
    assert text.startswith("The expected profit runs from $30 a replication if priced_out_at = 1.2")
    assert f"cannot choose {MULTIPLE}" in text and not winners(results._facts)


@pytest.mark.long
def test_a_sweep_of_a_choice_and_a_guess_is_a_decision(run):
    sweep = {"tables.t.min_bet": [10, 25], MULTIPLE: [1.2, 3], "house.tax": ["0%", "50%"]}
    decision = decision_of(run(FLOOR | {"sweep": sweep}))
    assert decision["decided_by"] == [MULTIPLE] and decision["comparisons"] == 4
    assert costs_of(decision) == pytest.approx([0, 40, 0, 20, 60, 0, 30, 0])
    assert decision["rankings"][0]["best"] == "t: $10 minimum"


@pytest.mark.long
@pytest.mark.parametrize("key", ["comps", "loss_rebate", "rounds"])
def test_what_the_house_gives_or_caps_is_still_ranked(run, key):
    values = [19, 5] if key == "rounds" else ["0%", "50%"]
    results = run(FLOOR | {"sweep": {f"players.*.{key}": values}}, replications=40)
    assert [each.case.number for each in winners(results._facts)] == [0]


@pytest.mark.long
@pytest.mark.parametrize(
    ("changes", "verdict", "said"),
    [
        ({"assumptions": None}, "best", "In expected profit"),
        ({"assumptions": {"house.tax": ["0%", "50%"]}}, "best", '"Dearer" is clearly best in'),
        ({"assumptions": {"players.low.stake": [10, 25]}}, "unclear", '"Dearer" is never clearly'),
        ({"players.high.stake": 10, "players.high.priced_out_at": 1}, "depends", "nobody placed"),
        ({"assumptions.players.high.goal": [20_000, 30_000]}, "depends", "made no difference"),
    ],
)
def test_other_verdicts(run, changes, verdict, said):
    results = run(CHOICE, set=changes)
    assert decision_of(results)["verdict"] == verdict and said in for_the_house(results._facts)


@pytest.mark.long
def test_assumptions_alone_are_not_ranked_or_compared(run):
    results = run(FLOOR | {"assumptions": {"tables.t.min_bet": [10, 25]}})
    assert "none is ranked" in repr(results) and "do best" not in repr(results)
    assert 'class="best"' not in results.report().read_text()
    with pytest.raises(casino.ScenarioError, match="only one case under each assumption"):
        results.compare()


@pytest.mark.long
def test_the_intervals_allow_for_the_number_of_comparisons(run):
    """A gap that is clear alone, and not as one of six, crowns no case."""
    cases = {"A": {}, "B": {"players.p.stake": 20}, "C": {"players.p.stake": 5}}
    scenario = DOOR | {"cases": cases, "assumptions": {"players.p.rounds": [10, 12]}}

    def tested(results):
        days = results.runs().assign(profit=lambda d: d.expected_cents - d.cost_cents)
        return stats.ttest_rel(*(days.profit[days.case == case] for case in (1, 0)))

    first = run(scenario)
    alone, together = (tested(first).confidence_interval(1 - 0.05 / n) for n in (1, 6))
    assert decision_of(first)["rankings"][0]["cases"][0]["cost_cents"][1:] == pytest.approx(
        together
    )
    assert decision_of(first)["best"] == "B"
    hourly = round((alone.low + together.low) / 2 / 3) / 100
    close = run(scenario, set={"cases.B.tables.t.cost_per_hour": hourly})
    assert tested(close).pvalue < 0.05 and decision_of(close)["rankings"][0]["best"] is None


@pytest.mark.long
def test_every_command_knows_the_cases(cli, write):
    file, names = write("s.yaml", json.dumps(CHOICE | {"seed": 1})), ["Today", "Dearer"] * 2
    printed = cli("run", file, "--out", "r", "--engine", "events", "--workers", 1, "--json").json
    assert [case["name"] for case in printed["cases"]] == names
    assert printed["cases"][3]["assumed"] == {MULTIPLE: "3"}
    results = casino.load("r")
    page = html.unescape((results.path / "report.html").read_text())
    assert printed["headline"] in page and 'Gain over "Today"' in page
    assert page.count('class="best"') == 2 and "This case less case 2 (Today, assuming" in page
    assert (results.path / "figures" / "decision.png").stat().st_size
    exported = {each.stem: pd.read_csv(each) for each in casino.export(results, "csv")}
    frames = [results.summary(), results.groups(), results.players(), results.tables()]
    frames += [ask(file).to_frame() for ask in (casino.check, casino.ruin)]
    frames += [casino.audit(results).to_frame(), exported["summary"], exported["runs"]]
    for frame in frames:
        by_case = frame.reset_index().groupby("case").first()
        assert list(by_case["name"]) == names and list(by_case[MULTIPLE]) == [1.2, 1.2, 3, 3]
        assert list(by_case["tables.t.min_bet"]) == [10, 25, 10, 25]
    assert set(results.runs(name="Dearer").case) == {1, 3} and results.records().empty
    again = cli("replay", "r", "--case", 3, "--replication", 2, "--no-report").out
    assert "Case 3: Dearer, assuming priced_out_at = 3" in again
    assert (
        cli("run", file, "--out", "r", "--resume", "--no-report", "--engine", "events").status == 0
    )
    assert cli("run", file, "--out", "r", "--resume", "--set", "cases.Today=null").status == 2
    same_rows(results, casino.run(file, "two", engine="events", workers=2))


REACTIONS = {
    "comps": {"cases": {"None": {}, "Half": {"players.p.comps": "50%"}}},
    "rules": {"sweep": {"tables.t.game": ["european_roulette", "american_roulette"]}},
    "three": {
        "cases": {"A": {}, "B": {"tables.t.max_bet": 50}, "C": {"players.p.comps": "50%"}},
        "assumptions": {"house.tax": ["0%", "10%"]},
    },
    "swept": {"sweep": {"players.p.comps": ["50%", "0%"], "players.p.stake": [10, 20]}},
}


@pytest.mark.long_after(1)
@pytest.mark.parametrize("cases", REACTIONS.values(), ids=REACTIONS)
def test_guests_who_never_react_are_pointed_out(run, cli, cases):
    results = run(DOOR | cases, replications=3)
    said = never_react(results._facts)
    assert "This assumes that guests come as often" in said and "casino.solve(" in said
    assert said in repr(results) and said in cli("compare", results.path).out


def test_guests_who_do_react_are_not(run):
    cases = {"None": {}, "Half": {"players.p.comps": "50%", "players.p.arrivals": "9/h"}}
    assert not never_react(run(DOOR | {"cases": cases}, replications=1)._facts)


@pytest.mark.long
@pytest.mark.parametrize("cases", ["three", "swept"])
def test_the_suggested_command_finds_the_break_even(cli, write, cases):
    """Comps of half the win are made up for by twice the guests, and their end by half of them."""
    file = write("s.yaml", json.dumps(DOOR | REACTIONS[cases] | {"replications": 3, "seed": 1}))
    chosen = "--set", "tables.t.seats=20", "--set", "assumptions=null"
    said = cli("run", file, *chosen, "--engine", "events", "--no-report", "--json").json
    command = shlex.split(said["never_react"].partition("run: casino ")[2])
    answer = cli(*command, "--work", "0.3s", "--workers", 1, "--json").json["answer"]
    assert answer["value"] == pytest.approx(2 if cases == "three" else 0.5, rel=0.15)
