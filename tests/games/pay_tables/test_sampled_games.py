"""A Python game that is too large to count is seated on SimPy, with simulated figures."""

import json

import pytest
from helpers import assert_near, one_table, same_rows

import casino
from casino.games.pay_tables.own import sampled
from casino.reading import limits

CODE = """import casino

def game(cards: int = 3):
    def rule(chance, player):
        deck = chance.bag(range(52))
        own = sum(deck.draw() for _ in range(cards))
        bets = 2 if own > 30 * cards else 1
        player.raise_by(bets - 1)
        return bets if own > sum(deck.draw(shared=True) for _ in range(cards)) else -bets

    return casino.Game("sums", rule)
"""


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "BRANCHES", 500)
    monkeypatch.setattr(sampled, "TRIAL_PLAYS", 500)


def rolls_to_a_six(chance):
    rolls = 1
    while chance.roll() != 6:
        rolls += 1
    return rolls


def waiting():
    return casino.Game("wait", rolls_to_a_six, {"rolls": lambda rolls: f"{rolls} for 7"})


def test_it_is_seated_and_its_figures_are_marked(run, tmp_path):
    game = waiting()
    with pytest.warns(UserWarning, match="line \\d+: too large to count, so its figures are sim"):
        results = run(one_table(game, count=2, stake=7, rounds=1000, bankroll=10**5))
    wagers, (day,) = results.wagers(), results.runs().itertuples()
    assert (wagers.groupby("table_round").outcome.nunique() == 1).all()
    assert_near(wagers.payout_cents.mean() / 100, 6, 30, 1000)
    assert day.engine == "events" and day.expected_cents == pytest.approx(day.win_cents)
    assert "is simulated" in repr(casino.load(results.path))
    assert casino.audit(results.path).fault is None
    with pytest.raises(casino.ScenarioError, match="the replay needs the function wait"):
        casino.replay(results.path, 0, out=tmp_path / "no")
    assert casino.replay(results.path, 0, code=game, out=tmp_path / "yes").wagers().equals(wagers)


def test_it_cannot_be_compiled(run):
    with pytest.raises(casino.ScenarioError, match="cannot be compiled"):
        run(one_table(waiting(), rounds=1), engine="fast")


def test_seats_share_its_dealer_and_raise_within_their_means(run, write):
    game = {"kind": "python", "file": write("sums.py", CODE), "cards": 4}
    results = run(one_table(game, count=5, bankroll=30, rounds=60), allow_python=True)
    wagers = results.wagers()
    assert set(wagers.stake_cents / wagers.initial_cents) == {1, 2}
    before = wagers.balance_cents + wagers.stake_cents - wagers.payout_cents
    assert (before // wagers.initial_cents).min() == 2  # since they keep the raise back
    assert casino.audit(results.path).fault is None
    rich = run(one_table(game, count=2, bankroll=10**5, rounds=600), allow_python=True).wagers()
    wins = rich.assign(won=rich.payout_cents > 0).pivot(index="round", columns="player").won
    assert wins.corr().iloc[0, 1] > 0.15  # about a third with one dealer, and 0 with two


@pytest.mark.long
def test_workers_and_a_replay_find_its_code(cli, write):
    code = write("sums.py", CODE)
    game = {"kind": "python", "file": "sums.py", "cards": 4}
    write("s.yaml", json.dumps(one_table(game, count=3, rounds=20)))
    for workers in (1, 2):
        options = "--seed", 1, "--replications", 4, "--workers", workers, "--out", f"by{workers}"
        assert (ran := cli("run", "s.yaml", "--allow-python", *options)).status == 0, ran.err
    same_rows("by1", "by2", ["players", "runs"])
    assert "simulated" in cli("check", "s.yaml", "--allow-python").out
    replay = "replay", "by2", "--replication", 3, "--no-report"
    assert "--allow-python" in cli(*replay).err
    assert cli(*replay, "--allow-python").status == 0
    code.write_text(CODE.replace("30", "31"))
    assert "has changed" in cli(*replay, "--allow-python").err
    code.unlink()
    assert cli("audit", "by2").status == 0


@pytest.mark.long
def test_a_run_of_it_is_resumed_unless_its_code_has_changed(cli, write):
    code = write("sums.py", CODE)
    game = {"kind": "python", "file": "sums.py", "cards": 4}
    write("s.yaml", json.dumps(one_table(game, count=3, rounds=20)))
    command = "run", "s.yaml", "--allow-python", "--no-report", "--seed", 1, "--replications", 4
    for out in ("whole", "mended"):
        assert cli(*command, "--out", out).status == 0
    next((code.parent / "mended").glob("players/**/*.parquet")).unlink()
    assert (resumed := cli(*command, "--out", "mended", "--resume")).status == 0, resumed.err
    same_rows("whole", "mended", ["players", "runs", "wagers"])
    code.write_text(CODE + "# A change that no trial round shows.\n")
    assert cli(*command, "--out", "mended", "--resume").status != 0
