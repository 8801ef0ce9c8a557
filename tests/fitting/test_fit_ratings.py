"""`casino fit` on ratings, against the floors that made them and against plain formulas."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from recording import make_records, measured
from ruamel.yaml import YAML

import casino
from casino.fitting import ratings
from casino.fitting.habits import StakeMix, Stay
from casino.fitting.rated_paces import with_paces_of_the_win
from casino.fitting.rated_results import RatedResults, bet_mixes, usual_bet
from casino.fitting.rounding import percentages, rounded
from casino.fitting.smoothing import smooth_week
from casino.records.loading import load_records
from casino.scenario.loading import load_scenario

HOURS = np.arange(168)
EVENINGS = {"00:00": "3/h", "04:00": "0/h", "12:00": "5/h", "18:00": "12/h"}
NIGHTS = {"04:00": 0, "12:00": 2, "18:00": 3}
WHEEL = {"game": "european_roulette", "min_bet": 5, "pace": "30/h"}
GUESTS = {
    "arrivals": EVENINGS,
    "stake": {"choice": {5: 3, 10: 4, 25: 2}},
    "stay": {"exponential": "40min"},
    "patience": "5min",
}
WEEK = {"seed": 3, "opens": "Mon 00:00", "warm_up": "1d", "duration": "7d"}
TRUTHS = {
    "moves": {
        "tables": {
            "wheel": WHEEL | {"count": NIGHTS},
            "cards": {"game": "blackjack", "min_bet": 5, "count": NIGHTS, "pace": "40/h"},
        },
        "players": {
            "small": GUESTS
            | {"table": {"wheel": 2, "cards": 1}, "bankroll": "30x", "buy_in": "10x"}
            | {"then": {"wheel": 1, "cards": 2, "leave": 5}, "at": {"wheel": {"bets": "red"}}},
            "big": GUESTS
            | {"table": "cards", "arrivals": {"04:00": "0/h", "18:00": "2/h"}, "stake": 100}
            | {"stay": {"exponential": "2h"}, "bankroll": 3000, "buy_in": 1000},
        },
    },
    "most go broke": {
        "tables": {"wheel": WHEEL | {"count": 4}},
        "players": {
            "p": GUESTS
            | {"stay": {"exponential": "4h"}, "bets": "dozen"}
            | {"bankroll": {"lognormal": {"median": "5x", "sigma": 0.5}}}
        },
    },
    "often full": {
        "tables": {"wheel": WHEEL | {"seats": 4}},
        "players": {"p": GUESTS | {"bankroll": 400, "buy_in": 100, "patience": "15min"}},
    },
    "craps and poker": {
        "tables": {
            "dice": {"game": "craps", "min_bet": 5, "count": 2, "pace": "60/h"},
            "poker": {"game": "three_card_poker", "min_bet": 5, "count": 2, "pace": "30/h"},
        },
        "players": {"p": GUESTS | {"table": ["dice", "poker"], "bankroll": "20x"}},
    },
}


def mean_week(scenario, weeks):
    model = measured(scenario, range(weeks))
    return model.hours.groupby("pit").sum() / weeks, model


def endings(model):
    return model.visits.groupby("reason", observed=False).visits.sum() / model.visits.visits.sum()


def recorded(truth, days, folder):
    return make_records(truth | WEEK | {"duration": f"{days}d"}, 1, folder)


@pytest.mark.long
@pytest.mark.parametrize("name", TRUTHS)
def test_a_hidden_truth_is_recovered(name, tmp_path):
    truth = TRUTHS[name] | WEEK
    found = casino.fit(recorded(truth, 280, tmp_path), out=tmp_path / "fit.yaml", workers=1)
    assert found.reproduces, found
    assert not load_scenario(found.scenario).warnings and not found.cautions
    assert "mistakes:" not in Path(found.scenario).read_text()

    # Neither side of this is the records, or any week that the fit played.
    weeks = 160 if name == "moves" else 80  # its guests are shared among two pits and two groups
    due, played = mean_week(truth, weeks)
    fitted, _ = mean_week(found.scenario, weeks)
    for measure in ("sittings", "seat_hours", "first_bets_cents"):
        assert fitted[measure].to_dict() == pytest.approx(due[measure].to_dict(), rel=0.05)
    ends = endings(played)
    assert ends["broke"] > 0.6 or name != "most go broke"
    assert ends["no_seat"] > 0.15 or name != "often full"


@pytest.mark.long
def test_mistakes_and_bets_are_recovered_for_each_pit(tmp_path, monkeypatch):
    monkeypatch.setattr(ratings, "MOST_WEEKS", 16)
    poker = WHEEL | {"game": "three_card_poker", "count": 2}
    guests = GUESTS | {"bankroll": "40x", "buy_in": "10x"}
    truth = {
        "tables": {"wheel": WHEEL | {"count": 3}, "sloppy": poker, "sharp": poker},
        "players": {
            "numbers": guests | {"table": "wheel", "stake": 5, "bets": "straight"},
            "colours": guests | {"table": "wheel", "stake": 50, "bets": "red"},
            "cards": guests
            | {"table": ["sloppy", "sharp"], "then": {"sloppy": 1, "sharp": 1, "leave": 4}}
            | {"at": {"sloppy": {"mistakes": "15%"}}},
        },
    }
    found = casino.fit(recorded(truth, 56, tmp_path), out=tmp_path / "fit.yaml", workers=1)
    assert found.reproduces and not found.cautions, found
    groups = YAML().load(Path(found.scenario))["players"]
    assert groups.pop("wheel_low")["bets"] == "straight"
    assert groups.pop("wheel_middle")["bets"] == "red"
    for keys in groups.values():
        assert "mistakes" not in keys and "mistakes" not in keys["at"].get("sharp", {})
        # The standard error is about 1.5 points.
        assert float(keys["at"]["sloppy"]["mistakes"][:-1]) == pytest.approx(15, abs=5)


def mixes_at(game):
    floor = {"tables": {"t": WHEEL | {"game": game}}, "players": {"p": {"count": 1, "bankroll": 5}}}
    game = load_scenario(floor).cases[0].pits[0].game
    return bet_mixes(game, usual_bet(game))


@pytest.mark.parametrize(("error", "edge"), [(0.015, 2 / 38), (0.002, 3 / 38)])
def test_a_dearer_bet_needs_a_win_beyond_luck(error, edge):
    mixes = mixes_at("american_roulette")
    results = RatedResults(0.08, error, error, 100, variance=5.6, variance_error=0.6)
    assert results.likeliest(mixes, mixes[0]).edge == pytest.approx(edge)


def spun(seed, numbers, sittings=2000):
    """Return the results of 30 spins each, with $10 on so many of 37 numbers."""
    hits = np.random.default_rng(seed).binomial(30, numbers / 37, sittings)
    rows = {"rounds": 30, "average_bet_cents": 1000, "has_bet": True}
    rows["start"] = pd.date_range("2025-01-01", periods=sittings, freq="h")
    return RatedResults.of(pd.DataFrame(rows | {"win_cents": 1000 * (30 - hits * 36 / numbers)}))


@pytest.mark.parametrize(
    ("numbers", "bet"), [(1, "straight"), (2, "split"), (6, "six_line"), (12, "dozen"), (18, "red")]
)
def test_the_spread_of_results_shows_the_bet_and_luck_shows_nothing(numbers, bet):
    mixes = mixes_at("european_roulette")
    for seed in range(5):
        results = spun(seed, numbers)
        mix = results.likeliest(mixes, mixes[0])
        assert mix.spelt() == bet
        error = np.sqrt(mix.variance / 60_000)
        assert abs(results.edge - 1 / 37) < results.luck(mix) < 4.5 * error


@pytest.mark.long
def test_a_mixed_floor_keeps_what_is_stated_and_a_wrong_pace_is_fitted(write, monkeypatch):
    monkeypatch.setattr(ratings, "MOST_WEEKS", 8)
    guests = GUESTS | {"bankroll": "40x", "buy_in": "10x"}
    truth = {
        "tables": {
            "wheel": {"game": "big_six", "min_bet": 5, "pace": "30/h", "count": 3},
            "slots": {"game": "orchard", "count": 4, "pace": "60/h"},
        },
        "players": {"p": guests | {"table": "wheel"}, "q": guests | {"table": "slots"}},
    }
    file = recorded(truth, 28, write("mine.yaml", "kind: big_six").parent)
    stated = YAML(typ="safe").load(file)
    del stated["ratings"]["columns"]["rounds"]
    stated["jackpots"] = {"pot": {"seed": 50, "contribution": "0.1%", "chance": "1 in 9000"}}
    minimums = {f"{hour:02}:00": 4 + hour // 3 % 2 for hour in range(0, 24, 3)}
    stated["pits"]["wheel"] |= {"game": "mine.yaml", "jackpot": "pot", "min_bet": minimums}
    stated["pits"]["wheel"] |= {"pace": "90/h"}
    file.write_text(json.dumps(stated))
    found = casino.fit(file, out=file.parent / "out" / "fit.yaml", workers=1)
    wheel, slots = load_scenario(found.scenario).cases[0].pits
    assert wheel.jackpot.seed == 5000 and set(wheel.min_bets.values) == {400, 500}
    assert slots.all_tables == 4 and found.pits["slots"]["handle_cents"]["is_close"]
    assert 3_600_000 / wheel.paces[1] == pytest.approx(30, abs=12)
    assert "# Caution: at 90 rounds an hour, wheel" in Path(found.scenario).read_text()


SPINNERS = {
    "tables": {"wheel": WHEEL | {"game": "american_roulette", "count": 4, "pace": "20/h"}},
    "players": {"p": GUESTS | {"bets": "red", "bankroll": "6x", "buy_in": "2x"}},
}


def without_rounds(file, pace, results="lost"):
    stated = YAML(typ="safe").load(file)
    columns = stated["ratings"]["columns"]
    del columns["rounds"], stated["counts"]
    columns[results] = columns.pop("lost")
    stated["pits"]["wheel"]["pace"] = pace
    (changed := file.with_name("changed.yaml")).write_text(json.dumps(stated))
    return changed


@pytest.mark.long
def test_a_pace_that_the_win_contradicts_gives_way_to_it(tmp_path, monkeypatch):
    monkeypatch.setattr(ratings, "MOST_WEEKS", 12)
    file = recorded(SPINNERS, 182, tmp_path)
    true = load_records(without_rounds(file, "20/h"))
    assert with_paces_of_the_win(true).pits["wheel"].stated["pace"] == "20/h"
    slow = with_paces_of_the_win(load_records(without_rounds(file, "8/h")))
    # The win of these 200,000 spins has a standard error of about 7%.
    assert 8 * slow.pits["wheel"].speed == pytest.approx(20, rel=0.2)
    with pytest.raises(casino.ScenarioError, match="rightly called 'lost' or 'won'"):
        casino.fit(without_rounds(file, "20/h", "won"), out=tmp_path / "fit.yaml")

    fast = without_rounds(file, "50/h")
    found = casino.fit(fast, out=tmp_path / "fit.yaml", workers=1)
    (caution,) = found.cautions
    low, high = map(int, re.search(r"/h \((\d+) to (\d+)\)", caution).groups())
    assert found.reproduces and low <= 20 <= high < 30
    (due, played), (fitted, model) = mean_week(SPINNERS | WEEK, 20), mean_week(found.scenario, 20)
    assert fitted.expected_cents.wheel == pytest.approx(due.expected_cents.wheel, rel=0.2)
    assert endings(model)["broke"] == pytest.approx(endings(played)["broke"], abs=0.08)
    tested = casino.backtest(found.scenario, fast, replications=12, seed=1, workers=1)
    assert tested.verdict == "pass" and tested.repaced_pits == ["wheel"]


@pytest.mark.long
def test_chips_that_guests_bring_do_not_shrink_their_bankrolls(tmp_path, monkeypatch):
    monkeypatch.setattr(ratings, "MOST_WEEKS", 12)
    file = recorded(SPINNERS, 56, tmp_path)
    rows = pd.read_csv(tmp_path / "ratings.csv")
    rows.assign(buy_in=rows.buy_in * (rows.player % 2)).to_csv(
        tmp_path / "ratings.csv", index=False
    )
    found = casino.fit(file, out=tmp_path / "fit.yaml", workers=1)
    (caution,) = found.cautions
    assert found.reproduces and "drop is not fitted at wheel" in caution
    (due, played), (fitted, model) = mean_week(SPINNERS | WEEK, 20), mean_week(found.scenario, 20)
    # Of 3,200 buyers a fifth end with no chips, which has a standard error of 0.7 points. The
    # fit's own weeks and these two samples raise that to 0.9.
    assert endings(model)["broke"] == pytest.approx(endings(played)["broke"], abs=0.027)
    assert fitted.drop_cents.wheel == pytest.approx(due.drop_cents.wheel, rel=0.15)
    tested = casino.backtest(found.scenario, file, replications=12, seed=1, workers=1)
    assert tested.verdict == "pass" and tested.partial_drops == ["wheel"]


@pytest.mark.long
def test_dear_bets_are_not_taken_for_a_faster_pace(tmp_path):
    truth = {
        "tables": {"wheel": WHEEL | {"game": "craps", "count": 2}},
        "players": {"p": GUESTS | {"bets": "any_seven", "bankroll": "40x"}},
    }
    records = load_records(without_rounds(recorded(truth, 28, tmp_path), "30/h"))
    assert with_paces_of_the_win(records).pits["wheel"].speed == 1


@pytest.mark.long
def test_a_win_that_contradicts_the_game_at_measured_rounds_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(ratings, "MOST_WEEKS", 4)
    file = recorded(SPINNERS, 182, tmp_path)
    file.write_text(file.read_text().replace("american_roulette", "european_roulette"))
    found = casino.fit(file, out=tmp_path / "fit.yaml", workers=1)
    assert not found.reproduces and "expected win at wheel" in str(found)
    # The recorded win has a standard error of about 7%.
    gap = found.pits["wheel"]["expected_cents"]["gap"]
    assert 1 + gap == pytest.approx((1 / 37) / (2 / 38), rel=0.21)


@pytest.fixture
def small(write, monkeypatch):
    """Return a writer of a week's records, whose fit plays few weeks."""
    monkeypatch.setattr(ratings, "MOST_WEEKS", 2)
    random, count = np.random.default_rng(1), 168
    starts = pd.Timestamp("2025-03-03") + pd.to_timedelta(HOURS * 60 + 7, "min")
    rows = {
        "table": "AR-1",
        "start": starts,
        "end": starts + pd.to_timedelta(random.integers(5, 25, count), "min"),
        "player": [f"Zebedee Quux {880_000 + at % 40}" for at in range(count)],
        "average_bet": random.choice([0, 10, 25], count),
        "buy_in": 100,
    }
    frame = pd.DataFrame(rows)
    write("ratings.csv", pd.concat([frame, frame[:2]]).to_csv(index=False))

    def small(name="wheel", columns=tuple(rows), **keys):
        pit = {"tables": "AR-*", "game": "european_roulette", "pace": "20/h", **keys}
        export = {"file": "ratings.csv", "columns": {title: title for title in columns}}
        return write("records.yaml", json.dumps({"ratings": export, "pits": {name: pit}}))

    return small


def test_the_scenario_is_marked_and_no_player_is_named(terminal, cli, small):
    small()
    done = terminal("fit", "records.yaml", "--out", "out/floor.yaml", "--workers", 1)
    assert done.status == 0 and "warning" not in done.err
    assert "2 rows listed twice" in done.out and "with no average bet" in done.out
    assert "'patience'" in done.out and len(done.out.splitlines()) <= 40
    assert "\nNext: casino backtest out/floor.yaml records.yaml\n" in done.out
    text = Path("out/floor.yaml").read_text()
    for line in text.splitlines():
        if ": " in line and not line.startswith("#"):
            assert line.split("  # ")[1].startswith(("measured", "assumed", "stated")), line
    assert str(load_scenario("out/floor.yaml").cases[0].fitted.last_day) == "2025-03-09"

    draft = cli("fit", "ratings.csv")
    assert draft.status == 0 and "ratings" in YAML().load(draft.out)
    written = [file.name + file.read_text() for file in Path("out").iterdir()]
    for shown in (done.out, done.err, draft.out, draft.err, *written):
        assert "zebedee" not in shown.lower() and "8800" not in shown


@pytest.mark.long
def test_the_twin_gives_the_same_files_and_json(cli, small):
    shown = cli("fit", small(), "--out", "floor.yaml", "--json", "--workers", 1).json
    text = Path("floor.yaml").read_text()
    found = casino.fit(small(), out="floor.yaml", workers=1)
    assert found == shown and Path("floor.yaml").read_text() == text
    assert "zebedee" not in (json.dumps(shown) + repr(found)).lower()
    assert found.to_frame().set_index("measure").records["sittings"] == 168


@pytest.mark.long
@pytest.mark.parametrize("name", ["007", "no", "=a: [b], #c ../*", "leave", "15 min", "million"])
def test_any_name_stays_text_with_only_the_required_columns(name, small, tmp_path):
    records = small(name, ("table", "start", "end"))
    found = casino.fit(records, out=tmp_path / "out" / "a b.yaml", workers=1)
    assert list(YAML().load(Path(found.scenario))["tables"]) == [name]
    assert {Path(file).parent for file in found.files} == {tmp_path / "out"}
    assert list(found.pits[name]) == ["sittings", "seat_hours"]
    assert any("'stake' is a guess" in text for text in found.unknowns)
    assert not load_scenario(found.scenario).warnings


@pytest.mark.long
def test_a_floor_that_cannot_be_reproduced_is_written_and_fails(cli, small):
    done = cli("fit", small(max_bet=2), "--out", "floor.yaml", "--workers", 1)
    assert done.status == 1 and Path("floor.yaml").exists()
    assert "does NOT reproduce" in done.out and "handle at wheel (-" in " ".join(done.out.split())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "--out floor.yaml"),
        ("--out floor.csv", "use .yaml"),
        ("--out records.yaml --overwrite", "is an input"),
        ("--out mine.yaml", "--overwrite"),
        ("--out floor.yaml --from 2025-03-06", "too few days"),
        ("--out other.yaml", "other_count.csv exists"),
    ],
)
def test_refusals_come_before_any_play(cli, small, write, options, cause):
    write("mine.yaml", "mine")
    write("other_count.csv", "mine")
    done = cli("fit", small().name, *options.split())
    assert done.status == 2 and cause in done.err
    assert not Path("floor.yaml").exists() and not Path("other.yaml").exists()


def test_thin_hours_are_smoothed_and_busy_ones_are_kept():
    random, exposures = np.random.default_rng(1), np.full(168, 4.0)
    truth = (1.2 + np.cos(HOURS * np.pi / 12)) * np.where(HOURS >= 120, 2, 1)
    counts = random.poisson(truth * exposures)
    rates = smooth_week(counts, exposures)
    assert rates @ exposures == pytest.approx(counts.sum())
    assert ((rates - truth) ** 2).sum() < 0.4 * ((counts / exposures - truth) ** 2).sum()

    rough = 1000 * random.uniform(1, 3, 168)
    counts = random.poisson(rough * exposures)
    assert smooth_week(counts, exposures) == pytest.approx(counts / exposures, rel=0.01)


def test_smoothing_fills_unwatched_hours_and_leaves_dead_ones():
    exposures, is_open = 1.0 * (HOURS // 24 != 2), HOURS % 24 >= 12
    rates = smooth_week(50 * is_open * exposures, exposures)
    assert not rates[~is_open].any()
    assert rates.reshape(7, 24).sum(axis=1) == pytest.approx([600] * 7, rel=0.03)


def test_a_stay_allows_for_sittings_that_were_cut_short():
    meant, money = np.random.default_rng(1).exponential(1, (2, 1500))
    rows = {"hours": np.minimum(meant, money), "is_cut_short": money < meant, "has_length": True}
    # With 750 whole stays, the standard error is about 4%.
    assert Stay.of(pd.DataFrame(rows)) == (pytest.approx(60, rel=0.15), None)


@pytest.mark.parametrize("values", [[1000], [500, 1000, 2500, 12_345]])
@pytest.mark.parametrize("factor", [0.7, 0.95, 1, 1.06, 3.4])
def test_round_stakes_keep_their_mean(values, factor):
    stakes = StakeMix(np.array(values), np.full(len(values), 1 / len(values)), np.mean(values))
    chances = stakes.times(factor).chances()
    assert all(cents % 100 == 0 for cents in chances)
    mean = sum(cents * share for cents, share in chances.items())
    assert mean == pytest.approx(np.mean(values) * factor, rel=0.02)


def test_rounding():
    assert [rounded(each) for each in (7.31, 12.64, 48.4, 1254)] == ["7.3", "12.6", "48", "1250"]
    shares = {"a": 0.333, "b": 0.333, "c": 0.3212, "d": 0.0126, "e": 0.0002}
    assert percentages(shares) == {"a": "33.7%", "b": "33%", "c": "32%", "d": "1.3%"}
