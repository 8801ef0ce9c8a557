"""The audit's z-scores: they hold however people play, and tell a crooked game from a wild one."""

import shutil

import pytest
from helpers import DATA, ERRORS, layout_table, one_table, prizes, rewrite

import casino
from casino.auditing.run import audit
from casino.games import rounds

COUNTER = {"play": "hi_lo", "stake": {"strategy": "hi_lo", "base": 10, "ramp": {1: 4, 3: 12}}}
JACKPOT = one_table(prizes(x2="45%"), {"jackpot": "grand"}, stake=1, rounds=30) | {
    "jackpots": {"grand": {"seed": 10, "meter": 500, "contribution": "5%", "chance": "1/40"}}
}


@pytest.mark.long
@pytest.mark.parametrize(
    "scenario",
    [
        one_table({"kind": "blackjack", "decks": 1}, bankroll=10**5, rounds=12, **COUNTER),
        layout_table("craps", {"dont_pass": 10}, rounds=3),
        JACKPOT,
    ],
    ids=["counter", "bets taken down", "jackpot"],
)
def test_the_table_has_the_stored_expected_win_and_the_real_spread(run, scenario):
    days = 1200
    results = run(scenario, replications=days, log="all", engine="events")
    found, runs = audit(results.path), results.runs()
    (luck,), kept = found.luck[0].values(), runs.win_cents - runs.meter_cents
    assert (luck.win, luck.expected) == (kept.sum(), pytest.approx(runs.expected_cents.sum()))
    gaps = kept - runs.expected_cents
    assert found.gaps[0].z == pytest.approx(gaps.mean() / gaps.sem())
    assert max(abs(luck.z), abs(found.gaps[0].z)) < ERRORS
    squares = gaps**2
    assert luck.sd**2 / days == pytest.approx(squares.mean(), abs=ERRORS * squares.sem())


@pytest.mark.parametrize(
    "scenario",
    [
        one_table(prizes(x1="40%", x500000="1e-6"), rounds=50, stake=1),
        one_table(
            "european_roulette", bets="red", bankroll=10**6, win_goal=10,
            stake={"strategy": "martingale", "base": 1},
        ),
        one_table(
            "european_roulette", bets="red", rounds=200,
            stake={"strategy": "fraction", "share": "90%"},
        ),
    ],
    ids=["top prize", "martingale", "share of the balance"],
)  # fmt: skip
def test_a_run_that_missed_its_rare_outcomes_is_not_called_unlikely(run, scenario):
    answer = casino.audit(run(scenario, replications=60, log="all", engine="events"))
    assert abs(answer["z_over_days"][0]) > 8
    assert "rests on rare outcomes" in str(answer) and "very unlikely" not in str(answer)


def test_a_crooked_wheel_is_called_unlikely_without_a_log(run, monkeypatch):
    def verdict():
        scenario = one_table("european_roulette", bets="red", rounds=200, bankroll=10**4)
        return str(casino.audit(run(scenario, replications=60, log=0, engine="events")))

    assert "over all 60 replications" in verdict() and "unlikely" not in verdict()
    honest = rounds.pick
    monkeypatch.setattr(rounds, "pick", lambda picker, word: honest(picker, word) * (word % 5 > 0))
    assert "very unlikely" in verdict()


@pytest.mark.long
def test_an_older_run_is_checked_but_for_what_it_names(tmp_path):
    folder = shutil.copytree(DATA / "run_format_2", tmp_path / "old")
    answer = casino.audit(folder)
    assert answer["ok"] and "Skipped: expected_cents, expected_rebate_cents." in str(answer)
    assert "no z-score for craps, shoe" in str(answer)
    assert {game["game"] for game in answer["games"]} == {"prison", "jacks_or_better"}
    rewrite(folder, "hours", lambda hours: hours.assign(tax_cents=hours.tax_cents + 1))
    assert "tax_cents is" in audit(folder).fault
