"""The figure of `odds --plot`."""

import pytest

import casino
from casino.figures import odds_chart
from casino.games.counting.returns import Returns


@pytest.mark.parametrize("game", ["bridge", "classic_slots", "lighthouse", "sic_bo"])
def test_the_odds_figure(cli, tmp_path, game):
    found = cli("odds", game, "--simulate", 500, "--plot", "odds.svg", "--json").json
    assert found["simulated"]["plays"] == 500
    assert "simulated (95%)" in (tmp_path / "odds.svg").read_text()


def returns_of_free_spins(monkeypatch, tmp_path):
    """Return what is drawn of a slot on which one spin in eight wins two free ones."""
    panels = []
    monkeypatch.setattr(odds_chart, "chances_panel", lambda *parts: panels.append(parts))
    monkeypatch.setattr(odds_chart, "save", lambda chart, path: path.touch())
    game = {
        "kind": "reels",
        "rows": 1,
        "strips": [["A", "S"], ["A", "S"], ["A", "S"]],
        "lines": [[1, 1, 1]],
        "pays": {"A": {3: 60}},
        "scatter": {"symbol": "S"},
        "free_spins": {"scatters": 3, "spins": 2},
    }
    casino.odds(game, stake=1, plot=tmp_path / "p.png")
    title, _, exact, _, _ = panels[-1]
    return title, exact


def test_totals_past_the_last_band_are_not_drawn_as_one_prize(monkeypatch, tmp_path):
    _, exact = returns_of_free_spins(monkeypatch, tmp_path)
    once, twice = 1 / 8 + 1 / 8 * 2 * 7 / 64, 1 / 8 * 1 / 64
    assert exact == pytest.approx({"0": 1 - once - twice, "50-100": once, "100+": twice})


def test_totals_too_many_to_count_leave_the_free_spins_out_and_say_so(monkeypatch, tmp_path):
    monkeypatch.setattr(Returns, "total_chances", lambda *_: None)
    title, exact = returns_of_free_spins(monkeypatch, tmp_path)
    assert title.endswith("without its free spins") and exact == {"-$1": 7 / 8, "$59": 1 / 8}
