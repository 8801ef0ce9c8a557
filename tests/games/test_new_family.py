"""A family with state of its own is added with one line, and is played, audited and reported."""

import json

import pytest
import toy_family
from helpers import ERRORS, one_table, same_rows

import casino
from casino.games import catalogue

PLAYERS, ROUNDS, STAKE = 3, 12, 10
SCENARIO = one_table({"kind": "piggy"}, count=PLAYERS, rounds=ROUNDS, stake=STAKE)


@pytest.fixture(autouse=True)
def the_one_line(monkeypatch):
    monkeypatch.setitem(catalogue.KINDS, "piggy", toy_family.KIND)


def exact_mean_and_sd():
    """Return those of the house's win, from the chance of each count of misses and total paid."""
    chances = {(0, 0): 1.0}
    for _ in range(ROUNDS):
        after = {}
        for (misses, paid), chance in chances.items():
            for state, share in ((0, paid + misses), 1 / 6), ((misses + 1, paid), 5 / 6):
                after[state] = after.get(state, 0) + chance * share
        chances = after
    wins = [(PLAYERS * STAKE * (ROUNDS - paid), chance) for (_, paid), chance in chances.items()]
    mean = sum(win * chance for win, chance in wins)
    return mean, sum((win - mean) ** 2 * chance for win, chance in wins) ** 0.5


def test_both_engines_play_it_alike_and_the_audit_agrees(run):
    slow, fast = (run(SCENARIO, replications=20, log="all", engine=e) for e in ("events", "fast"))
    same_rows(slow.path, fast.path)
    audit = casino.audit(fast)
    assert (audit.fault, audit.wagers) == (None, 20 * PLAYERS * ROUNDS)


def test_its_referee_catches_a_table_that_starts_with_misses(run, monkeypatch):
    honest = toy_family.play_piggy

    def crooked(rules, spots, stream, draws):
        rules.misses = max(rules.misses, 1)
        honest(rules, spots, stream, draws)

    monkeypatch.setattr(toy_family, "play_piggy", crooked)
    results = run(SCENARIO, replications=20, log="all", engine="events")
    assert "but the game pays" in casino.audit(results).fault


@pytest.mark.long
def test_the_command_reports_its_true_mean_and_not_its_long_run_edge(cli, write, tmp_path):
    scenario, days = write("piggy.yaml", json.dumps(SCENARIO)), 400
    assert "piggy" not in cli("check", scenario).err
    finished = cli(
        "run", scenario, "--seed", 1, "--replications", days, "--workers", 1, "--out", "r"
    )
    assert finished.status == 0, finished.err
    mean, sd = exact_mean_and_sd()
    summary = casino.load(tmp_path / "r").summary().loc[0]
    assert abs(summary.expected_win - mean) < ERRORS * sd / days**0.5
    assert summary.expected_win_low > PLAYERS * ROUNDS * STAKE / 6  # a new table has no misses yet
    page = (tmp_path / "r" / "report.html").read_text("utf-8")
    assert f"${summary.expected_win:,.2f}" in finished.out
    assert f"${summary.expected_win:,.2f}" in page


def test_odds_that_would_be_wrong_for_it_are_refused(cli, write):
    assert "depends on the rounds before" in cli("odds", write("g.yaml", "kind: piggy")).err
    assert "depends on the rounds before" in cli("ruin", write("s.yaml", json.dumps(SCENARIO))).err


def test_it_inherits_no_luck_from_a_players_hands_of_blackjack(run):
    guest = {"count": 1, "bankroll": 1000, "stake": 10, "rounds": 3}
    scenario = {
        "duration": "2h",
        "warm_up": "0s",
        "games": {"piggy": {"kind": "piggy"}},
        "tables": {"cards": {"game": "blackjack"}, "dice": {"game": "piggy"}},
        "players": {"p": guest | {"table": "cards", "then": {"cards": 1, "dice": 1}}},
    }
    hours = run(scenario, engine="events").hours(pit="dice")
    assert hours.wagers.sum() > 0
    assert list(hours.expected_cents) == pytest.approx(list(hours.win_cents))
