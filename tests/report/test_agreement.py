"""Where the report shows one thing in several views, they agree."""

import html
import re

import numpy as np
import pytest
from helpers import one_table, prizes

import casino
from casino.analysis import film
from casino.analysis.estimates import Estimate
from casino.analysis.pits import pit_hours
from casino.analysis.rounds import Day
from casino.answers.summary import headline, side_by_side
from casino.figures import plots
from casino.floor.stopping import REASONS
from casino.report import panels, png
from casino.report.chapters import course, guests, pits
from casino.report.floor_plan import DrawnFloor
from casino.wording.amounts import dollars

# A small classic day: no closing time, and two games whose rounds differ in length. Every time is
# a multiple of the film's step, so its frames give each hour's means exactly.
DAY = {
    "tables": {
        "slots": {"game": "prime", "count": 5, "seats": 1, "pace": "1min"},
        "wheel": {"game": "european_roulette", "seats": 4, "pace": "3min", "opens": "00:30"},
    },
    "players": {
        "quick": {"count": 4, "table": "slots", "rounds": 150, "bankroll": 90, "stake": 10},
        "slow": {"count": 3, "table": "wheel", "rounds": 80, "bankroll": 300, "stake": 30},
    },
}


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    return casino.run(DAY, tmp_path_factory.mktemp("day"), seed=2, workers=1)


def notes(chapter):
    return {plot.title: plot.note for picture in chapter.pictures for plot in picture.plots}


def assert_the_floor_and_the_grid_agree(results):
    facts = results._facts.cases[0]
    shown, grid = film.film_of(facts.day), pit_hours(facts.run, facts.case, 1000)
    frames = 3_600_000 // shown.step_ms
    for pit in facts.case.pits:
        own = [station.pit is pit for station in shown.stations]
        tables, seated = shown.open_tables[own].sum(axis=0), shown.seated[own].sum(axis=(0, 1))
        for hour, cell in enumerate(grid[pit.name]):
            within = slice(hour * frames, (hour + 1) * frames)
            assert tables[within].sum() / frames == pytest.approx(cell.open_tables if cell else 0)
            if cell:
                taken = seated[within].sum() / tables[within].sum() / pit.seats
                assert taken == pytest.approx(cell.occupancy.value)
    return grid


def test_the_floor_and_the_grid_agree_on_what_is_open_and_taken(day):
    slots = assert_the_floor_and_the_grid_agree(day)["slots"]
    assert slots[-1] is None and 0 < slots[1].open_tables < 4
    tables = pits.by_hour(day._facts.cases[0]).grids[0]
    open_hours = day.hours(pit="slots", hour=1).open_ms.sum() / 3_600_000
    assert float(tables.days[0][1]["slots"][1].in_full) == pytest.approx(open_hours, rel=1e-3)


@pytest.mark.long
def test_they_agree_where_guests_move(run):
    movers = DAY["players"]["quick"] | {"rounds": 40, "then": {"wheel": 1, "leave": 1}}
    assert_the_floor_and_the_grid_agree(run(DAY | {"players": DAY["players"] | {"quick": movers}}))


def test_the_deepest_loss_is_the_low_point_of_every_curve_by_the_clock(day):
    facts = day._facts.cases[0]
    deepest, win = side_by_side.cell(side_by_side.DEEPEST, facts.summary), day.runs().win_cents[0]
    assert dollars(-day.house_earnings().min() * 100) != deepest  # by round it is another amount
    by_clock = f"At the end: {dollars(win)}. At its lowest: -{deepest}."
    assert notes(course.house_earnings(facts)) == {
        "The house's win so far, by round": f"At the end: {dollars(win)}.",
        "The house's win so far, by the clock": by_clock,
    }
    coarse = DrawnFloor(facts.case, 0, film.film_of(facts.day)).within(0)
    assert coarse.curve.note == by_clock


def test_an_instant_that_is_read_in_two_blocks_is_one_point(day, monkeypatch):
    wagers, split = day.wagers(), Day(day._run, 0, 0)
    rows = [wagers[at : at + 5] for at in range(0, len(wagers), 5)]
    blocks = [{name: own[name].to_numpy() for name in ("time_ms", "house_cents")} for own in rows]
    monkeypatch.setattr(split, "scan", lambda *_: blocks)
    at_the_end = wagers.groupby("time_ms").house_cents.last()
    assert list(zip(*split.house_by_time, strict=True)) == [(0, 0), *at_the_end.items()]


def test_each_groups_line_ends_at_its_money(day):
    money = day.players().groupby("group", observed=True).end_cents.sum()
    (note,) = notes(course.customers(day._facts.cases[0])).values()
    assert day.plot_customers().texts[-1].get_text().replace("\\$", "$") == note
    assert note == f"At the end: quick {dollars(money['quick'])}; slow {dollars(money['slow'])}."


def test_the_median_line_ends_at_the_median_of_the_table(run):
    results = run(one_table("prime", count=2, rounds=30), replications=4, log="all")
    facts, wins = results._facts.cases[0], sorted(results.runs().win_cents)
    assert wins[1] != wins[2] and facts.summary.median_win.value == wins[1]
    assert f"At the end: median {dollars(wins[1])}." in notes(course.house_earnings(facts)).values()
    (note,) = notes(course.customers(facts)).values()
    assert note == f"Medians at the end: p {dollars(2000_00 - wins[1])}."


def test_wagers_are_called_the_largest_swings_only_if_they_differ(day, monkeypatch):
    facts = day._facts.cases[0]
    (largest,) = facts.day.swings(1)
    monkeypatch.setattr(facts.day, "swings", lambda most: [largest] * most)
    assert course.swings(facts) is None


def test_endings_are_in_words_and_are_those_of_the_visits(day):
    chapter, visits = guests.endings(day._facts.cases[0]), day.players()
    (table,), legend = chapter.tables, [mark.name for mark in chapter.pictures[0].plots[0].marks]
    assert legend == ["ran out of money", "played all rounds"]
    assert table.headers[1:] == ["Ran out of money", "Played all rounds"]
    assert table.rows[0][1] == f"{(visits[visits.group == 'quick'].reason == 'broke').mean():.1%}"
    assert set(REASONS) <= set(panels.ENDINGS)


def test_an_interval_with_one_end_is_an_arrow_to_the_edge():
    figures = np.array([[5, 4, 6], [9, 7, np.nan], [-3, np.nan, -1], [2, np.nan, np.nan]]).T
    scale = plots.amounts("", [plots.extent(figures)])
    rules, arrows = plots.intervals(np.arange(4.0), figures, scale)
    assert [each[:, 0].tolist() for each in plots.pieces(rules)] == [[4, 6]]
    assert [each[:, 0].tolist() for each in plots.pieces(arrows)] == [
        [7, scale.high],
        [-1, scale.low],
    ]
    assert arrows.kind == "arrow" and scale.high > 11 and scale.low < -5


@pytest.mark.long
def test_one_case_explains_its_terms_on_the_first_screen(run):
    scenario = one_table("prime", {"cost_per_hour": 1}, rounds=5) | {"duration": "1d"}
    results = run(scenario, replications=100)
    header = html.unescape(results.report().read_text().partition("</header>")[0])
    assert re.findall("<dfn>(.*?)</dfn>", header) == ["Expected profit", "Reserve for 99%"]
    assert "worst moment in 99% of days" in header
    assert "Reserve for 99%" in [name for name, *_ in headline.key_figures(results._facts.best)]


@pytest.mark.long
@pytest.mark.parametrize(("group", "caps"), [("slow", [10, 20]), ("*", [10**6, 10**7])])
def test_panels_are_told_apart_where_the_longest_visit_is_the_same(run, group, caps):
    facts = run(DAY | {"sweep": {f"players.{group}.rounds": caps}})._facts
    pictures = [(case, course.customers(case).pictures[0]) for case in facts.cases.values()]
    first, second = png.charts_of(pictures)["customers_pov"].panels
    assert f"{caps[0]:,} rounds" in first.title and f"{caps[1]:,} rounds" in second.title


@pytest.mark.long
def test_the_grid_names_the_days_as_the_floor_does(run):
    scenario = one_table("prime", {"pace": "10min"}, bankroll=10**5) | {"duration": "30h"}
    facts = run(scenario)._facts.cases[0]
    floor = DrawnFloor(facts.case, 0, film.film_of(facts.day))
    assert list(floor.days.values()) == ["Day 1", "Day 2"]
    days = [name for name, _ in pits.by_hour(facts).grids[0].days]
    assert days == ["From Day 1, 00:00", "From Day 2, 00:00"]


def test_a_grid_does_not_vouch_for_cells_that_have_no_interval():
    cells = [Estimate(10, 7, 12), Estimate(500)]
    assert pits._reach(cells[:1], str) == "The widest interval reaches 3 from its figure."
    assert pits._reach(cells, str).endswith("None is known for 1 cell.")


@pytest.mark.long
def test_a_reserve_of_nothing_keeps_the_arrow_that_its_interval_has_in_the_table(run):
    scenario = one_table(prizes(x2="1e-9"), rounds=2) | {"sweep": {"players.p.stake": [1, 2]}}
    facts = run(scenario, replications=100)._facts
    assert side_by_side.cell(side_by_side.RESERVE, facts.summaries[0]) == "$0 ($0 or more)"
    assert "no end" in panels.cases_picture(facts, None).plots[-1].footnote
