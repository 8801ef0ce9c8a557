from itertools import count

import pytest

from casino.cli import output, progress
from casino.games.catalogue import load_game


@pytest.mark.parametrize(
    ("game", "plays"), [("prime", 4500), ("orchard", 4500), ("orchard", 10**6), ("bridge", 30_000)]
)
def test_every_play_is_reported(game, plays):
    ticks = []
    assert load_game(game).tally(plays, (1, 2, 3), ticks.append).total() == sum(ticks) == plays


def test_progress_goes_to_standard_error(cli, monkeypatch):
    arguments = "odds", "european_roulette", "--simulate", 5000, "--seed", 1, "--json"
    quiet = cli(*arguments)
    monkeypatch.setattr(progress, "LINE_EVERY_S", 0)
    shown = cli(*arguments)
    assert (quiet.err, quiet.json) == ("", shown.json)
    assert "2,000 of 5,000 plays" in shown.err
    assert "bets settled (100%)" in shown.err.splitlines()[-1]


def test_a_very_long_job_is_announced_at_its_start(cli, monkeypatch):
    def stop(warning):
        print(warning)
        raise SystemExit(0)

    monkeypatch.setattr("casino.answers.progress.monotonic", count().__next__)  # a second a tick
    monkeypatch.setattr(output.ShownWatcher, "warn", staticmethod(stop))
    assert "36,000,000 plays will take about 10.0 h" in cli("odds", "prime", "--simulate", 36e6).out


def test_a_long_seed_is_also_given_as_text(cli):
    seed = 12345678901234567891
    simulated = cli("odds", "prime", "--simulate", 10, "--seed", seed, "--json").json["simulated"]
    assert (simulated["seed"], simulated["seed_text"]) == (seed, str(seed))
