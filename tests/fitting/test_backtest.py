"""`casino backtest`, on records that a known floor made, and on weeks of known distributions."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsers import OVERFLOWING, assert_legible, chromium
from helpers import prizes
from recording import make_records

import casino
from casino.answers.screen import one_screen
from casino.batch.in_memory import Trials
from casino.batch.watcher import Watcher
from casino.fitting.paired_weeks import PairedWeeks
from casino.fitting.pairing import play_weeks
from casino.fitting.verdict import check_figures, outcome_of
from casino.records.loading import load_records
from casino.scenario.loading import load_scenario

BUSY = np.tile(np.repeat([1.0, 3.0], 12), 7)  # guests in each hour of the week
DAY_AND_NIGHT = {"00:00": "2/h", "12:00": "8/h"}
GUESTS = {"arrivals": DAY_AND_NIGHT, "bankroll": 1000, "stake": 10, "stay": "30min"}
FLOOR = {
    "name": "truth",
    "seed": 1,
    "opens": "Mon 14:00",
    "duration": "7d",
    "games": {"own": prizes(x2="45%")},
    "tables": {
        "cards": {"game": "casino_war", "count": 2, "min_bet": 5, "pace": "3min"},
        "bank": {"game": "own", "count": 12, "pace": "1min"},
    },
    "players": {"c": GUESTS | {"table": "cards"}, "b": GUESTS | {"table": "bank"}},
}
TINY = {
    "seed": 1,
    "opens": "Fri 20:00",
    "duration": "2h",
    "tables": {"<b>t</b>": {"game": "european_roulette", "pace": "5min"}},
    "players": {"p": GUESTS | {"arrivals": "5/h", "bets": "red"}},
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    return make_records(FLOOR, 6, tmp_path_factory.mktemp("records"))


def backtest(records, **options):
    return casino.backtest(FLOOR, records, **{"replications": 30, "workers": 1, **options})


def missed(answer):
    return {
        (figure["pit"], figure["measure"], check)
        for figure in answer.figures
        for check in ("total", "shape")
        if figure[check] and figure[check]["result"] == "miss"
    }


def judged(recorded, model, measure="seat_hours", **others):
    figures = check_figures([PairedWeeks("p", measure, 1.0 * recorded, 1.0 * model, **others)], 1)
    return outcome_of(figures, {"p": 1}), figures[0]


def poisson(rates, weeks, seed):
    return np.random.default_rng(seed).poisson(rates, (weeks, 168)).astype(float)


def test_a_miss_is_both_beyond_luck_and_large():
    model = poisson(1000 * BUSY, 50, 1)
    verdict, figure = judged(poisson(1040 * BUSY, 8, 2), model)
    assert verdict == "pass" and figure["records"] > figure["high"]
    verdict, figure = judged(poisson(1250 * BUSY, 8, 2), model)
    assert verdict == "fail" and figure["total"]["gap"] == pytest.approx(-0.2, abs=0.005)
    assert judged(poisson(0.025 * BUSY, 2, 2), poisson(0.02 * BUSY, 50, 1))[0] == "inconclusive"


def test_the_same_total_at_other_hours_is_a_miss_of_the_known_size():
    verdict, figure = judged(poisson(BUSY, 20, 2), poisson(np.full(168, 2), 100, 1))
    assert verdict == "fail" and figure["total"]["result"] == "match"
    assert figure["shape"]["gap"] == pytest.approx(0.5, abs=0.04)  # every hour is 1 from 2


def test_a_last_few_hours_do_not_blunt_the_check_by_the_hour():
    recorded = poisson(2 * BUSY, 4, 2)
    recorded[3, 14:] = np.nan
    assert judged(recorded, poisson(np.full(168, 4), 30, 1))[0] == "fail"


def test_the_range_is_for_the_hours_that_are_covered():
    recorded = poisson(10 * BUSY, 3, 2)
    recorded[2, 24:] = np.nan
    _, figure = judged(recorded, poisson(10 * BUSY, 400, 1))
    mean = 15 * 480
    assert figure["days"] == 15 and figure["model"] == pytest.approx(mean, rel=0.003)
    assert figure["high"] - figure["low"] == pytest.approx(2 * 1.96 * mean**0.5, rel=0.12)
    recorded[:, 48:] = np.nan
    assert judged(recorded, poisson(10 * BUSY, 50, 1))[0] == "inconclusive"


def test_weeks_that_swing_are_told_of_and_are_no_miss():
    model, levels = poisson(100 * BUSY, 50, 1), np.array([[0.7], [1.3], [0.8], [0.9], [0.6], [1]])
    verdict, figure = judged(poisson(100 * BUSY * levels, 6, 2), model)
    assert verdict == "inconclusive" and figure["swing"]["is_wider"]
    assert figure["swing"]["records"] == pytest.approx(33_600 * levels.std(ddof=1), rel=0.03)
    assert not judged(poisson(100 * BUSY, 6, 2), model)[1]["swing"]["is_wider"]


def test_one_odd_week_is_no_wider_swing():
    recorded = poisson(100 * BUSY, 6, 2)
    recorded[0, 20] -= 1e6
    assert not judged(recorded, poisson(100 * BUSY, 50, 1), "win_cents")[1]["swing"]["is_wider"]


def test_one_week_misses_by_the_hour_only_if_its_gaps_come_daily():
    model, weather = poisson(100 * BUSY, 50, 1), np.repeat([1.4, 0.6, 1, 1.3, 0.7, 1.2, 0.8], 24)
    assert judged(poisson(100 * BUSY * weather, 1, 2), model)[0] == "inconclusive"
    assert judged(poisson(100 * np.roll(BUSY, 4) * weather, 1, 2), model)[0] == "fail"


@pytest.mark.parametrize(("rate", "weather", "fitted", "tested"), [(0.2, 0, 2, 8), (20, 0.2, 8, 1)])
def test_the_mean_of_other_weeks_misses_no_more_often_than_the_level(rate, weather, fitted, tested):
    random, misses = np.random.default_rng(1), 0
    for _ in range(200):
        levels = random.lognormal(0, weather, (fitted + tested, 1))
        past, new = np.split(1.0 * random.poisson(rate * BUSY * levels), [fitted])
        model = 1.0 * random.poisson(BUSY * past.mean() / BUSY.mean(), (30, 168))
        earlier = PairedWeeks("p", "rounds", past, model)
        pair = PairedWeeks("p", "rounds", new, model, earlier=earlier, fit_luck=tested / fitted)
        misses += pair.check_total(0.05)["result"] == "miss"
    assert misses <= 17  # at 5%, there would be more in 1 sample in 100


@pytest.mark.parametrize("weeks", [1, 2, 8])
def test_a_jackpot_that_the_model_never_paid_is_no_miss(weeks):
    recorded = poisson(100 * BUSY, weeks, 2)
    recorded[0, 20] -= 1e6
    assert (
        judged(recorded, poisson(100 * BUSY, 50, 1), "win_cents")[1]["total"]["result"] == "unsure"
    )


def test_the_command_gives_a_verdict_and_a_page_in_which_names_are_text(cli, write, tmp_path):
    records, scenario = make_records(TINY, 2, tmp_path), write("s.yaml", json.dumps(TINY))
    asked = "backtest", scenario, records, "--replications", 8
    answer = casino.backtest(scenario, records, replications=8)
    assert cli(*asked, "--json").json == answer | {"page": str(Path("outputs/s-backtest.html"))}
    assert answer.verdict == "inconclusive" and answer.ok and answer.fitted == "unknown"
    page = Path("outputs/s-backtest.html").read_text("utf-8")
    assert "&lt;b&gt;t" in page and "<b>t" not in page and "Inconclusive" in page
    totals, hours = answer.to_frame().set_index("measure"), answer.hours()
    assert totals.records["drop"] == pd.read_csv("ratings.csv").buy_in.sum()
    assert set(hours[hours.records != 0].time) == {"Fri 20:00", "Fri 21:00"}


@pytest.mark.long
def test_the_command_refuses_and_fails_with_the_cause(cli, write, tmp_path):
    records, scenario = make_records(TINY, 2, tmp_path), write("s.yaml", json.dumps(TINY))
    asked = "backtest", scenario, records, "--replications", 8
    assert "Not tested" in cli(*asked, "--full").out
    write("mine.html", "mine")
    assert cli(*asked, "--out", "mine.html").status == 2
    assert "sweeps" in cli(*asked, "--set", "sweep.players.p.stake=[10,20]").err
    early = cli(*asked, "--set", "duration=1h")
    assert early.status == 1 and "only from Fri 20:00 to Fri 21:00" in early.out
    write("other.yaml", json.dumps(TINY | {"tables": {"u": {"game": "european_roulette"}}}))
    other = cli("backtest", "other.yaml", records)
    assert other.status == 1 and "no such pit" in other.out and "backtest failed" in other.err


@pytest.mark.long
def test_generated_records_load_as_the_run_s_own_totals(run, tmp_path):
    stored = run(FLOOR, replications=2, log=0)
    casino.export(stored, "records", tmp_path)
    loaded = load_records(tmp_path / "records.yaml").measures.groupby("pit").sum()
    books = stored.hours()
    due = books.groupby(books.table.astype(str).str.split("-").str[0]).sum(numeric_only=True)
    for pit in ("cards", "bank"):
        assert loaded.win_cents[pit] == pytest.approx(due.win_cents[pit])
        assert loaded.rounds[pit] == pytest.approx(due.wagers[pit])
        assert loaded.table_hours[pit] == pytest.approx(due.open_ms[pit] / 3.6e6)
        assert loaded.handle_cents[pit] == pytest.approx(1000 * due.wagers[pit])
    assert loaded.expected_cents["bank"] == pytest.approx(due.expected_cents["bank"])
    assert loaded.drop_cents["cards"] == pytest.approx(due.drop_cents["cards"])
    assert loaded.seat_hours["cards"] == pytest.approx(due.seat_ms["cards"] / 3.6e6, rel=1e-4)


@pytest.mark.long
def test_the_true_floor_passes_with_first_bets_for_its_rated_handle(records):
    answer = backtest(records)
    assert answer.verdict == "pass" and not answer.swing_in_words()
    cards = answer.to_frame().query("pit == 'cards'").set_index("measure")
    assert cards.model["handle"] == pytest.approx(10 * cards.model["rounds"])
    assert one_screen(answer.topics()).startswith("Pass")


@pytest.mark.long
@pytest.mark.parametrize(
    ("fault", "due"),
    [
        ({"players.c.stay": "40min"}, ("cards", "seat_hours", "total")),
        ({"players.c.stake": 12}, ("cards", "handle_cents", "total")),
        ({"players.c.buy_in": 200}, ("cards", "drop_cents", "total")),
        ({"players.c.arrivals": "5/h"}, ("cards", "seat_hours", "shape")),
        ({"players.b.arrivals": {"03:00": "2/h", "15:00": "8/h"}}, ("bank", "rounds", "shape")),
        ({"games.own": prizes(x2="47%")}, ("bank", "win_cents", "total")),
        ({"tables.cards.count": 3}, ("cards", "table_hours", "total")),
    ],
)
def test_a_planted_fault_is_found_in_its_own_pit(records, fault, due):
    answer = backtest(records, set=fault)
    assert answer.verdict == "fail" and not answer.ok and due in missed(answer)
    assert {pit for pit, *_ in missed(answer)} <= {due[0], None}
    if due[1] == "win_cents":  # the edges are 10% and 6%
        shares = re.search(r"([\d.]+)% of the handle, against ([\d.]+)%", repr(answer)).groups()
        assert list(map(float, shares)) == pytest.approx([10, 6], abs=0.8)


@pytest.mark.long
def test_fitted_days_are_no_test_and_others_meet_the_plain_average(records):
    fitted = {"fitted": {"from": "2024-01-01", "until": "2024-01-28"}}
    own = backtest(records, set=fitted, until="2024-01-28")
    assert own.fitted == "all" and not own.errors and "no test" in repr(own)
    later = backtest(records, set=fitted, from_="2024-01-29", until="2024-02-11")
    assert later.fitted == "none" and later.average_days == ["2024-01-01", "2024-01-28"]
    assert backtest(records, set=fitted).fitted == "some"

    meters = pd.read_csv(records.with_name("meters.csv"), parse_dates=["time"])
    rounds = meters.groupby("time").rounds.sum()
    past, new = rounds[:"2024-01-28"], rounds["2024-01-29":"2024-02-11"]
    average = past.groupby(past.index.strftime("%a%H")).mean()[new.index.strftime("%a%H")]
    gaps = (average.to_numpy() - new.to_numpy()).reshape(2, 168)
    row = later.to_frame().query("pit == 'bank' and measure == 'rounds'").iloc[0]
    assert row.average_by_hour == pytest.approx(np.abs(gaps).sum() / new.sum())
    assert row.average_by_week == pytest.approx(np.abs(gaps.sum(axis=1)).sum() / new.sum())
    assert row.model_by_hour < row.average_by_hour
    unfitted = backtest(records, from_="2024-01-29", until="2024-02-11")
    assert unfitted.errors == later.errors


@pytest.mark.long
@pytest.mark.parametrize(("period", "has_shape"), [("1d", True), ("7d", False)])
def test_long_meter_periods_meet_a_model_that_is_spread_as_evenly(
    records, tmp_path, period, has_shape
):
    meters = pd.read_csv(records.with_name("meters.csv"), parse_dates=["time"])
    start, step = meters.time.min(), pd.Timedelta(days=int(period[0]))
    meters["time"] = start + (meters.time - start) // step * step
    sums = meters.groupby(["machine", "time"], as_index=False)[["rounds", "handle"]].sum()
    sums.assign(hold=0.1).to_csv(tmp_path / "m.csv", index=False)
    columns = {key: key for key in (*sums, "hold")}
    export = {"file": str(tmp_path / "m.csv"), "period": period, "columns": columns}
    answer = backtest({"meters": export, "pits": {"bank": {"tables": "BANK-*"}}})
    assert answer.verdict == "pass" and answer.unrecorded_pits == ["cards"]
    assert bool(answer.figures[0]["shape"]) == has_shape


@pytest.mark.long
@pytest.mark.parametrize("kind", ["monthly", "undated", "gaming days"])
def test_a_fit_to_long_periods_passes_and_a_busier_floor_fails(records, tmp_path, kind):
    meters = pd.read_csv(records.with_name("meters.csv"), parse_dates=["time"])
    export, fitted, tested = {"period": "month"}, {}, {}
    if kind == "gaming days":
        meters["time"] = (meters.time - pd.Timedelta(hours=14)).dt.date
        export = {"period": "1d", "day_starts": "14:00"}
        fitted, tested = {"until": "2024-01-28"}, {"from_": "2024-01-29"}
    else:
        meters = meters[meters.time < "2024-02-01"].assign(time="2024-01")
    sums = meters.groupby(["machine", "time"], as_index=False)[["rounds", "handle"]].sum()
    if kind == "undated":
        sums, export = sums.drop(columns="time"), {"period": "31d"}
    sums.assign(hold=0.1).to_csv(tmp_path / "m.csv", index=False)
    export |= {"file": str(tmp_path / "m.csv"), "columns": {key: key for key in (*sums, "hold")}}
    pits = {"bank": {"tables": "BANK-*", "pace": "1min"}}
    stated, out = {"meters": export, "pits": pits}, tmp_path / "fit.yaml"
    assert casino.fit(stated, out=out, workers=1, **fitted).reproduces
    answer = casino.backtest(out, stated, replications=24, seed=1, workers=1, **tested)
    assert answer.verdict == "pass"
    assert answer.fitted == {"monthly": "all", "undated": "unknown", "gaming days": "none"}[kind]
    if tested:
        assert answer.fitted_days == answer.average_days == ["2024-01-01", "2024-01-28"]
    assert backtest(stated, set={"players.b.stay": "45min"}, **tested).verdict == "fail"


@pytest.mark.long
def test_many_pits_fit_one_screen_with_the_whole_floor_and_its_largest_miss_first(tmp_path):
    names = [f"north_wing_bank_{at}" for at in range(20)]
    guests = GUESTS | {"arrivals": "1/h"}
    floor = FLOOR | {
        "tables": {name: {"game": "own", "count": 3, "pace": "5min"} for name in names},
        "players": {name: guests | {"table": name} for name in names},
    }
    floor["players"][names[9]] |= {"arrivals": "3/h"}
    records = make_records(floor, 4, tmp_path)
    wrong = {f"players.{name}.stake": 20 for name in names[:15]}
    wrong |= {"fitted": {"from": "2024-01-01", "until": "2024-01-14"}}
    answer = casino.backtest(floor, records, set=wrong, from_="2024-01-15", replications=12)
    lines = one_screen(answer.topics()).splitlines()
    assert answer.verdict == "fail" and len(lines) <= 40
    assert lines[2].startswith("Over all pits") or lines[1].startswith("Over all pits")
    assert sum(line.startswith("All pits") for line in lines) == 4
    assert names[9] in next(miss for miss in answer.misses() if "all pits" not in miss)


@pytest.mark.long
def test_the_true_floor_seldom_fails_and_its_ranges_hold():
    """The floor is thin, with a few huge bettors and a rare prize, so no tolerance hides luck."""
    stakes = {"stake": {"choice": {5: 80, 25: 18, 500: 2}}, "bankroll": "40x", "arrivals": "0.5/h"}
    changes = {"games": {"own": prizes(x2="40%", x1000="1/10000")}}
    changes["tables"] = {n: pit | {"max_bet": 500} for n, pit in FLOOR["tables"].items()}
    changes["players"] = {name: group | stakes for name, group in FLOOR["players"].items()}
    (case,) = load_scenario(FLOOR | changes).cases
    with Trials("the test", Watcher(), 1000, workers=1) as trials:
        played = play_weeks(case, range(1000), trials)
    measures = ["sittings", "seat_hours", "handle_cents", "drop_cents", "win_cents"]
    random, fails, swings, inside = np.random.default_rng(1), 0, [], []
    for weeks in [1, 2, 4, 12] * 15:
        own, others = np.split(random.choice(1000, weeks + 40, replace=False), [weeks])
        pairs = [
            PairedWeeks(pit, measure, model[measure][own], model[measure][others])
            for pit, model in played.items()
            for measure in measures
        ]
        figures = check_figures(pairs, 1)
        fails += outcome_of(figures, dict.fromkeys(played, 1)) == "fail"
        if weeks > 2:
            swings.append(any(each["swing"]["is_wider"] for each in figures))
        inside += [each["low"] <= each["records"] <= each["high"] for each in figures]
    assert fails <= 6  # at 5%, there would be more in 3 samples in 100
    assert sum(swings) <= 3
    assert 0.9 < np.mean(inside) < 0.985


@pytest.mark.outside
@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_fits_a_browser_with_the_verdict_in_sight(records, tmp_path, width):
    backtest(records, set={"players.c.arrivals": "5/h"}, out=tmp_path / "page.html")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme="dark")
        page.goto((tmp_path / "page.html").as_uri())
        assert page.inner_text(".lead").startswith("Fail: truth")
        assert page.locator(".lead").bounding_box()["y"] < 200
        assert page.locator("svg:visible path.band").count() >= 4
        assert not page.evaluate(OVERFLOWING)
        assert_legible(page, "dark")
