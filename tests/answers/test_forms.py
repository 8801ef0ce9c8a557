"""An answer's JSON, text, HTML and frame say the same."""

import json
import pickle
import re
from fractions import Fraction
from html import unescape

import pandas as pd
import pytest
from helpers import one_table

import casino
from casino.answers import compare, examples

RED = {
    "tables": {"t": {"game": "american_roulette", "min_bet": 1}},
    "players": {"p": {"count": 1, "bankroll": 20, "goal": 40, "stake": 20, "bets": "red"}},
}
SWEPT = RED | {"sweep": {"players.p.stake": [20, 10]}}
OPEN = one_table("prime", {"count": 3}, arrivals="9/h", rounds=9) | {"duration": "2h"}
QUESTIONS = {
    "check": lambda: casino.check(SWEPT),
    "ruin": lambda: casino.ruin(SWEPT),
    "staff": lambda: casino.staff(OPEN, "50%", seed=1, replications=4, workers=1),
    "audit": lambda: casino.audit(casino.run(RED, out="red", seed=1, engine="events")),
    "examples": examples.every_example,
    "bridge odds": lambda: casino.bridge_odds("hcp(north) >= 20"),
    "bridge deal": lambda: casino.bridge_deal(boards=2, seed=1),
}


def assert_html_is_the_text(shown):
    assert unescape(re.sub("<[^>]+>", " ", shown._repr_html_())).split() == repr(shown).split()


@pytest.mark.parametrize("command", QUESTIONS)
def test_an_answer_is_its_json_and_shows_as_its_text(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answer = QUESTIONS[command]()
    assert json.loads(json.dumps(answer, allow_nan=False)) == answer
    assert all(getattr(answer, key) is answer[key] for key in answer)
    assert_html_is_the_text(answer)
    copy = pickle.loads(pickle.dumps(answer))
    assert copy == answer and repr(copy) == repr(answer)
    assert len(answer.to_frame()) and not hasattr(answer, "misspelt")


def test_ruin_gives_the_gamblers_odds_in_every_form():
    answer, due = casino.ruin(SWEPT), [9 / 19, 1 / (1 + (10 / 9) ** 2)]
    assert [case["groups"]["p"]["ends"]["goal"] for case in answer.cases] == pytest.approx(due)
    assert answer.to_frame().ends_goal.tolist() == pytest.approx(due)
    assert answer.to_frame()["players.p.stake"].tolist() == [20, 10]
    assert all(f"{chance:.4%}" in repr(answer) for chance in due)


def test_an_absent_key_is_none_as_an_attribute():
    answer = casino.ruin(RED)
    assert list(answer) == ["groups"] and answer.cases is None


def test_check_gives_the_edge_in_every_form():
    answer = casino.check(SWEPT)
    (bet,) = answer.bets
    assert Fraction(bet["edge"]) == Fraction(1, 19) and bet["cases"] == [0, 1]
    assert answer.to_frame()[["case", "edge"]].values.tolist() == [[0, 1 / 19], [1, 1 / 19]]
    assert answer.to_frame()["players.p.stake"].tolist() == [20, 10]
    assert "5.263%" in repr(answer)


def test_odds_gives_the_edge_in_every_form():
    answer = casino.odds("american_roulette", bet="red")
    assert json.loads(json.dumps(answer))["bets"]["red"]["edge"] == "1/19"
    assert answer.to_frame().set_index("bet").edge["red"] == 1 / 19 and "5.263%" in repr(answer)
    assert_html_is_the_text(answer)


def test_staff_gives_the_roster_in_every_form():
    answer = QUESTIONS["staff"]()
    frame, roster = answer.to_frame(), answer.roster["t"]
    assert dict(zip(frame.time, frame["count"], strict=True)) == roster
    assert frame.turned_away_high.tolist() == [h["turned_away"]["high"] for h in answer.hours]
    assert [str(count) for count in roster.values()] in map(str.split, repr(answer).splitlines())


def test_a_run_and_its_comparison_give_the_stored_wins_in_every_form(cli, write):
    file = write("red.yaml", json.dumps(SWEPT | {"seed": 1, "replications": 40}))
    command = "run", file, "--out", "red", "--engine", "events", "--no-report", "--overwrite"
    text, printed = cli(*command).out, cli(*command, "--json").json
    results = casino.load("red")
    means = results.runs().groupby("case").win_cents.mean()
    assert [case["win_cents"]["value"] for case in printed["cases"]] == pytest.approx(list(means))
    assert results.summary().win.tolist() == pytest.approx(list(means / 100))
    exported = pd.read_csv(casino.export(results, "csv")[0]).query("game == 'all games'")
    assert exported.win.tolist() == pytest.approx(list(means / 100))
    for cents in means:
        figure = f"${abs(cents) / 100:.2f}".removesuffix(".00")
        assert figure in text and figure in repr(results)
    assert_html_is_the_text(results)

    answer, gap = compare.answer(results._facts, 0), means[1] - means[0]
    assert answer == cli("compare", "red", "--json").json
    assert repr(answer) == cli("compare", "red").out.strip()
    assert answer.cases[0]["win_cents"]["value"] == pytest.approx(gap)
    assert results.compare().difference[1, "win"] == pytest.approx(gap / 100)
    assert_html_is_the_text(answer)
