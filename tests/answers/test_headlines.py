"""What the terminal and the report lead with is true, and holds up only a case that is sound."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from helpers import one_table

import casino
from casino.analysis import courses, film
from casino.analysis.rounds import Day
from casino.report.chapters import course, pits

# The classic day's true means in dollars, by cap on rounds, from a separate backward recursion.
CLASSIC_DAYS = {1000: 86_720, 2000: 131_320, 3000: 159_660, 4000: 178_390}
AMOUNT = r"-?\$[\d,]+(?:\.\d\d)?"
NIGHT = {
    "opens": "18:00",
    "duration": "4h",
    "tables": {
        "wheel": {
            "game": "american_roulette",
            "count": 2,
            "seats": 6,
            "min_bet": 10,
            "cost_per_hour": 45,
        }
    },
    "players": {
        "tourists": {
            "arrivals": "20/h",
            "table": "wheel",
            "bankroll": 1000,
            "stake": 15,
            "patience": "5min",
            "stay": "40min",
        }
    },
}
JACKPOT = {
    "duration": "24h",
    "games": {"base": {"kind": "prizes", "stake": 3, "prizes": {6: "35%", 15: "5%"}}},
    "jackpots": {"grand": {"seed": 10000, "contribution": "5%", "chance": "1 in 2000000"}},
    "tables": {"linked": {"game": "base", "count": 20, "jackpot": "grand"}},
    "players": {"guests": {"arrivals": "3/h", "bankroll": 1000, "stake": 3, "stay": "1h"}},
}


def in_dollars(text):
    return float(text.replace("$", "").replace(",", ""))


def as_text(markup):
    markup = re.sub(r"(?s)<(svg|style|script).*?</\1>", "", markup)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def first_screen(results):
    """Its text, and whether a case is highlighted."""
    header = re.search("(?s)<header>.*</header>", results.report().read_text())[0]
    return as_text(header), 'class="best"' in header


def views(results):
    """The text of the terminal, of a notebook and of the report's first screen."""
    return " ".join(repr(results).split()), as_text(results._repr_html_()), first_screen(results)[0]


def test_the_classic_day_leads_with_a_typical_day_and_the_true_mean(cli):
    terminal = cli("run", "classic", "--seed", 1, "--replications", 1000, "--out", "run").out
    results = casino.load("run")
    wins = np.sort(results.runs().win_cents) / 100
    for text in (terminal, *views(results)):
        median, low, high, mean, accuracy = map(in_dollars, re.findall(AMOUNT, text)[:5])
        assert (median, low, high) == pytest.approx(wins[[499, 49, 949]], abs=0.5)
        assert "typical" in text and "calculated" in text
        assert abs(mean - CLASSIC_DAYS[1000]) <= accuracy + 5 and accuracy < 1000
        assert f"{wins.mean():,.0f}" not in text and not re.search(r"(?i)\bnan\b", text)
    assert f"{wins.mean():,.0f}" not in as_text(results.report().read_text())
    loss = re.search(f"roulette_players +({AMOUNT})", terminal)[1]
    assert in_dollars(loss) == pytest.approx(-5646, rel=0.005)
    pictures = course.house_earnings(results._facts.cases[0]).pictures
    (curve,) = (picture.plots[0].marks[-1] for picture in pictures if "mean" in picture.name)
    assert curve.x[-1] == 1000 and curve.y[-1] == pytest.approx(CLASSIC_DAYS[1000], rel=0.005)


@pytest.mark.long
def test_a_higher_cap_is_better_for_the_house_and_worse_for_the_players(run, cli):
    results = run("round_caps", replications=50)
    for text in views(results):
        assert re.search(r"Case 3 \([^)]*4,000 rounds\) has the highest expected profit", text)
        assert re.search(r"The players do best in case 0 \([^)]*1,000 rounds", text)
    gains = re.findall(
        f"Expected profit +clearly higher +({AMOUNT})", cli("compare", results.path).out
    )
    true_gains = [CLASSIC_DAYS[cap] - CLASSIC_DAYS[1000] for cap in (2000, 3000, 4000)]
    assert list(map(in_dollars, gains)) == pytest.approx(true_gains, rel=0.01)


@pytest.mark.long
def test_without_a_mean_the_median_leads_and_no_case_is_crowned(run):
    stake = {"strategy": "fraction", "share": "20%"}
    scenario = one_table("european_roulette", {"seats": 1}, count=3, stake=stake, bets="straight")
    scenario |= {"duration": "3h", "cases": {"Poor": {}, "Rich": {"players.p.bankroll": 5000}}}
    results = run(scenario, replications=60)
    assert results.summary().expected_win.isna().all()
    terminal = repr(results)
    assert terminal.count("In a typical") == 2 and terminal.count("The mean win rests on") == 1
    for mean in results.runs().groupby("case").win_cents.mean() / 100:
        assert f"${abs(mean):,.0f}" not in terminal
    for text in views(results):
        assert "compared by the median profit" in text and "players do best" not in text
    assert not first_screen(results)[1]


@pytest.mark.long
def test_a_case_is_not_recommended_without_saying_that_its_house_goes_broke(run, cli):
    scenario = NIGHT | {"house": {"bankroll": 3000}, "sweep": {"tables.wheel.min_bet": [10, 45]}}
    results = run(scenario, replications=20)
    times = results.runs().groupby("case").house_broke.sum()[1]
    assert times > 5
    for text in (*views(results), cli("compare", results.path).out):
        assert f"its house went broke in {times} of 20 " in text and "clearly ahead" not in text
    text, has_highlight = first_screen(results)
    assert "more than the bankroll" in text and not has_highlight


@pytest.mark.long
def test_a_broken_case_gives_way_to_a_sound_one(run):
    scenario = NIGHT | {"house": {"bankroll": 9000}}
    scenario |= {"sweep": {"tables.wheel.min_bet": [10, 150]}}
    guests = {"players.tourists.stake": 10, "players.tourists.priced_out_at": "never"}
    results = run(scenario, set=guests, replications=30)
    assert list(results.runs().groupby("case").house_broke.any()) == [False, True]
    text, has_highlight = first_screen(results)
    assert "Only case 0 (wheel: $10 minimum) serves its guests and never went broke" in text
    assert not has_highlight and "players do best" not in text


@pytest.mark.long
def test_a_reserve_that_the_bankroll_cut_off_has_no_figure(run):
    scenario = one_table(
        "european_roulette", bankroll=10**5, stake=100, rounds=500, bets="straight"
    )
    results = run(scenario | {"house": {"bankroll": 5000}}, replications=200)
    for text in views(results):
        assert re.search(r"Reserve for 99%( of visits)? more than the bankroll", text)
        assert "The house went broke in" in text


@pytest.mark.long
def test_an_empty_floor_is_not_the_better_one_for_anybody(run):
    """The tables lose money, so the case in which the comps stop has the highest profit."""
    scenario = one_table("prime", count=3, rounds=20, comps="100%", loss_rebate="50%")
    scenario["sweep"] = {"tables.t.min_bet": [10, 20, 500]}
    results = run(scenario, replications=100)
    assert results.summary().expected_profit.idxmax() == 2
    for text in views(results):
        assert re.search(r"Case 2 \([^)]*\) has the highest .* but nobody placed a bet there", text)
        assert "The players do best in case 0" in text and "That leaves out case 2" in text
        assert "in case 2" not in text
    assert not first_screen(results)[1]


@pytest.mark.long_after(1)
@pytest.mark.parametrize(("costs", "is_clear"), [([45, 45.01], False), ([45, 145], True)])
def test_only_a_case_that_is_clearly_ahead_is_crowned(run, costs, is_clear):
    scenario = NIGHT | {"paired": False, "sweep": {"tables.wheel.cost_per_hour": costs}}
    text, has_highlight = first_screen(run(scenario, replications=20))
    assert has_highlight == ("has the highest expected profit" in text) == is_clear
    assert ("No case is clearly ahead" in text) != is_clear
    assert "For the players no case is clearly best" in text


def test_compare_shows_guests_priced_out_and_the_players_side(run, cli):
    results = run(NIGHT | {"sweep": {"tables.wheel.min_bet": [10, 100]}}, replications=10)
    text, visits = cli("compare", results.path).out, results.runs(case=1).visits.mean()
    assert re.search(f"Guests priced out +clearly more +{visits:.2f} guests", text)
    assert "Players' expected result a visit" in text
    assert "Case 1 is no sound choice: nobody placed a bet there" in text


@pytest.mark.long
def test_a_jackpots_meter_is_owed(run):
    results = run(JACKPOT, replications=100)
    growth, win = results.runs()[["meter_cents", "win_cents"]].mean() / 100
    for text in views(results):
        assert in_dollars(re.search(AMOUNT, text)[0]) < 0 < win
        assert f"${10_000 + growth:,.0f}" in text
    assert f"{win:,.0f}" not in first_screen(results)[0]
    page = as_text(results.report().read_text())
    assert f"Growth of the jackpots' meters -${growth:,.0f}" in page


@pytest.fixture(scope="module")
def warmed(tmp_path_factory):
    """A crowded floor, so that some guests of the warm-up start in the queue and give up."""
    guests = {"arrivals": "30/h", "stay": "40min", "patience": "20min", "loss_rebate": "10%"}
    scenario = one_table("prime", {"seats": 4, "cost_per_hour": 20}, count=0, **guests)
    scenario |= {"duration": "3h", "warm_up": "2h", "house": {"tax": "10%"}}
    folder = tmp_path_factory.mktemp("run")
    return casino.run(scenario, folder, seed=1, replications=30, workers=1)


def test_the_film_and_the_courses_have_the_guests_of_the_warm_up(warmed):
    run, case, days = warmed._run, warmed._run.scenario.cases[0], warmed.runs()
    visits = warmed.players(replication=0)
    early = visits[visits.arrived_ms < 0]
    assert (early.reason == "no_seat").any()
    shown = film.film_of(Day(run, case.number, 0))
    assert shown.seated[..., 0].sum() == 4 and shown.waiting[:, 0].sum() == len(early) - 4
    assert not shown.seated[..., -1].any() and not shown.waiting[:, -1].any()
    assert (shown.house[-1], shown.turned_away[-1]) == (days.win_cents[0], days.turned_away[0])
    assert list(courses.of_visits(run, case, range(30)).house[:, -1]) == list(days.win_cents)
    assert list(warmed.balances("p").iloc[-1]) == list(visits.sort_values("player").end_cents / 100)
    assert "a warm-up of 2.0 h" in warmed.report().read_text()


def test_the_grid_adds_up_to_the_expected_profit(warmed):
    grid = pits.by_hour(warmed._facts.cases[0]).grids[1]
    cells = [in_dollars(re.search(AMOUNT, c.in_full)[0]) for c in grid.days[0][1]["t"] if c]
    total = warmed.summary().expected_profit[0]
    assert sum(cells) == pytest.approx(total, abs=0.03)
    assert in_dollars(re.search(AMOUNT, grid.note)[0]) == pytest.approx(total, abs=0.01)


def test_the_export_has_the_expected_win_and_no_hold_where_nobody_played(run, cli):
    results = run(one_table("prime", {"count": 2}, rounds=9) | {"duration": "1h"}, replications=40)
    assert cli("export", results.path, "--to", "csv", "--out", ".").status == 0
    hours, summary = (
        pd.read_csv(f"{name}.csv", keep_default_na=False) for name in ("hours", "summary")
    )
    assert set(hours.hold[hours.handle_cents == 0]) == {""}
    assert list(summary.expected_win) == pytest.approx([9 * 10 * 3 / 169] * 2)
