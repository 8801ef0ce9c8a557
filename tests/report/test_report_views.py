"""What the report's views show, against the same worked out in pandas."""

import re

import numpy as np
import pytest
from helpers import one_table

import casino
from casino.analysis import courses, film
from casino.analysis.pits import pit_hours
from casino.analysis.rounds import Day
from casino.analysis.statement import statement
from casino.answers.summary.facts import Facts
from casino.figures import plots
from casino.report import panels
from casino.report.chapters import course, pits
from casino.report.floor_plan import DrawnFloor
from casino.scenario.schedules import Opening

HOUR, DAY = 3_600_000, 86_400_000
FLOOR = {
    "opens": "Fri 22:00",
    "duration": "6h",
    "house": {"tax": "10%"},
    "jackpots": {"pot": {"seed": 100, "contribution": "1%", "chance": "1/500"}},
    "tables": {
        "wheel": {
            "game": "european_roulette",
            "seats": 2,
            "count": {"22:00": 1, "00:00": 3, "02:00": 0, "03:00": 1},
            "min_bet": {"22:00": 5, "01:00": 10},
            "cost_per_hour": 30,
        },
        "primes": {"game": "prime", "seats": 2, "opens": "23:00", "jackpot": "pot"},
    },
    "players": {
        "movers": {
            "arrivals": "12/h",
            "table": ["wheel", "primes"],
            "then": {"wheel": 1, "primes": 1, "leave": 2},
            "bankroll": 300,
            "stake": 10,
            "stay": "20min",
            "patience": {"exponential": "10min"},
            "comps": "20%",
        },
        "stayers": {
            "arrivals": "3/h",
            "table": "wheel",
            "bankroll": 500,
            "stake": 20,
            "stay": "1h",
            "loss_rebate": "10%",
        },
    },
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return casino.run(FLOOR, folder, seed=3, replications=6, log="all", workers=1)


@pytest.fixture(scope="module")
def case(results):
    return results._run.scenario.cases[0]


def test_the_statement_adds_up_line_by_line(results):
    lines = {name: each.value for name, each in statement(results._run, 0).items()}
    wagers, visits = results.wagers(), results.players()
    is_jackpot = wagers.bet == "jackpot:pot"
    assert lines == pytest.approx({
        "handle": wagers.stake_cents.sum() / 6,
        "payouts": -wagers.payout_cents[~is_jackpot].sum() / 6,
        "jackpots": -wagers.payout_cents[is_jackpot].sum() / 6,
        "win": (visits.start_cents - visits.end_cents).sum() / 6,
        "meters": -results.runs().meter_cents.mean(),
        "tables": -30_00 * (2 + 3 * 2 + 1),
        "comps": -visits.comps_cents.sum() / 6,
        "rebates": -visits.rebate_cents.sum() / 6,
        "tax": -results.runs().tax_cents.mean(),
        "profit": sum(lines[name] for name in "win meters tables comps rebates tax".split()),
    })  # fmt: skip
    assert all(lines.values())


def test_the_grid_of_pit_by_hour(results, case):
    hours, grid = results.hours(), pit_hours(results._run, case, 100)
    sums = hours.groupby(["pit", "hour"], observed=True).sum(numeric_only=True)
    open_hours = sums[sums.open_ms > 0]
    cells = {(pit, at): c for pit, row in grid.items() for at, c in enumerate(row) if c}
    assert set(cells) == set(open_hours.index) and grid["wheel"][4] is grid["primes"][0] is None
    for key, of in open_hours.iterrows():
        assert cells[key].occupancy.value == pytest.approx(of.seat_ms / of.open_ms / 2)
        costs = of.cost_cents - of.rebate_cents + of.expected_rebate_cents
        profit = (0.9 * of.expected_cents - costs) / 6
        assert cells[key].expected_profit.value == pytest.approx(profit)
    shown = pits.by_hour(results._facts.cases[0]).grids[0]
    assert list(shown.clocks) == ["22:00", "23:00", "00:00", "01:00", "02:00", "03:00"]


def test_the_grid_folds_weeks_together(run):
    scenario = one_table("prime", {"pace": "10min"}, count=1, bankroll=10**6) | {"duration": "10d"}
    results = run(scenario)
    (row,) = pit_hours(results._run, results._run.scenario.cases[0], 1000).values()
    by_hour = results.hours().assign(hour=lambda h: h.hour % 168).groupby("hour").theo_cents.mean()
    assert [cell.expected_profit.value for cell in row] == pytest.approx(list(by_hour))


@pytest.mark.parametrize("by_round", [False, True])
def test_courses_over_the_logged_days(results, case, by_round):
    drawn, wagers = courses.of_wagers(results._run, case, range(6), by_round), results.wagers()
    wagers["win"] = wagers.stake_cents - wagers.payout_cents
    for at in (0, 17, 60, -1):
        so_far = wagers[wagers["round" if by_round else "time_ms"] <= drawn.steps[at]]
        wins = so_far.groupby(["replication", "group"], observed=True).win.sum()
        expected = [[wins.get((day, g), 0) for g in FLOOR["players"]] for day in range(6)]
        assert drawn.wins[..., at].tolist() == expected


def test_courses_without_a_log_end_at_the_win(results, case):
    wins = list(results.runs().win_cents)
    assert list(courses.of_visits(results._run, case, range(6)).house[:, -1]) == wins
    hourly = courses.of_hours(results._run, case, range(6))
    by_hour = results.hours().pivot_table("win_cents", "replication", "hour", "sum")
    assert hourly.house[:, 1:].tolist() == by_hour.cumsum(axis=1).to_numpy().tolist()


def test_a_batch_is_drawn_as_a_median_with_bands(run):
    results = run(one_table("prime", count=2, rounds=30), replications=9, log="all")
    days = np.array([results.house_earnings(replication=day) for day in range(9)])
    house = results.plot_house_earnings().axes[0]
    assert house.lines[-1].get_ydata() == pytest.approx(np.median(days, axis=0))
    widest = house.collections[0].get_paths()[0].vertices[:, 1]
    assert widest.max() == pytest.approx(days.max())  # the 95% point of nine is the highest
    (money,) = results.plot_customers().axes[0].lines
    assert money.get_ydata() == pytest.approx(2000 - np.median(days, axis=0))
    assert "all 9 logged replications" in course.customers(results._facts.cases[0]).text


@pytest.mark.long_after(1)
@pytest.mark.parametrize("day", range(3))
def test_the_film_follows_the_log(results, case, day):
    whole = film.film_of(Day(results._run, case.number, day))
    events, visits = results.events(replication=day), results.players(replication=day)
    events = events.assign(group=events.player.map(visits.set_index("player").group))
    moves = events[events.event.isin(["queue", "sit", "stand", "leave"])]
    hours = results.hours(replication=day).set_index(["table", "hour"]).open_ms
    for shown in (whole, whole.coarser().coarser()):
        for frame in [*range(0, len(shown), len(shown) // 25), len(shown) - 1]:
            time_ms = frame * shown.step_ms
            last = moves[moves.time_ms <= time_ms].groupby("player").last()
            seated, waiting = last[last.event == "sit"], last[last.event == "queue"]
            for at, station in enumerate(shown.stations):
                here = seated[seated.table == station.labels[0]].group
                assert list(shown.seated[at, :, frame]) == [
                    sum(here == g) for g in FLOOR["players"]
                ]
                was_open = hours.get((station.labels[0], time_ms // HOUR), 0) > 0
                assert shown.open_tables[at, frame] == was_open
            assert list(shown.waiting[:, frame]) == [
                sum(waiting.group == g) for g in FLOOR["players"]
            ]
            gone = visits[visits.left_ms <= time_ms]
            assert shown.turned_away[frame] == sum(gone.reason == "no_seat")
            assert shown.min_bets[0, frame] == (500 if time_ms < 3 * HOUR else 1000)
        assert shown.house[-1] == results.runs().win_cents[day]
    assert whole.waiting.any() and whole.turned_away[-1]
    wagers = results.wagers(replication=day)
    gains = (wagers.payout_cents - wagers.stake_cents).nlargest(len(whole.wins))
    assert sorted(win.cents for win in whole.wins) == sorted(gains)


def test_a_film_drops_frames_to_fit(results, case):
    plan = DrawnFloor(case, 0, film.film_of(Day(results._run, case.number, 0)))
    assert plan.within(10**6) is plan
    assert 12 <= len(plan.within(3000).film) < len(plan.film) / 2


def test_no_pit_is_dropped_in_silence(run):
    def floor(count):
        names = [f"pit{n}" for n in range(count)]
        scenario = one_table("prime", count=0, arrivals="60/h", rounds=3)
        scenario["players"]["p"]["table"] = names
        tables = {name: {"game": "prime"} for name in names}
        return pits.seats(run(scenario | {"duration": "2h", "tables": tables})._facts.cases[0])

    drawn = floor(11).pictures[0].plots
    assert [m.name for plot in drawn for m in plot.marks if m.name] == [
        f"pit{n}" for n in range(11)
    ]
    assert drawn[1].title == "Occupancy, 9 to 11 of 11"
    assert "the first 24 of 30 pits" in floor(30).text


@pytest.mark.long
def test_the_headline_names_what_the_best_case_costs(run):
    table = {"seats": 2, "cost_per_hour": 200}
    scenario = one_table("prime", table, count=0, arrivals="12/h", stay="20min", patience=0)
    sweep = {"duration": "4h", "sweep": {"tables.t.count": [1, 4]}}
    results = run(scenario | sweep, replications=30)
    few, many = results.players().groupby("case").reason.agg(lambda r: (r == "no_seat").mean())
    assert few > 0.4 and 0 < many < 0.1
    headline = re.search('class="lead">(.*?)</p>', results.report().read_text())[1]
    assert headline.startswith("Case 0 (t: 1 table) has the highest expected profit")
    assert (
        f"The trade-off: it turns away {few:.1%} of its guests, against {many:.1%} in case 1 "
        "(t: 4 tables), which is expected to earn $"
    ) in headline
    assert headline in repr(results)


def test_the_assumptions_include_the_defaults(results):
    page = results.report().read_text()
    assert "min bet {22:00: 5, 01:00: 10}" in page and "patience: until closing" in page
    assert page.count("patience: until closing") == 1  # the movers state theirs
    assert "min bet: none;" in page and "prizes game" not in page and "coin-in" not in page


@pytest.mark.parametrize(
    ("opening", "labels"),
    [
        (Opening(22 * HOUR + 1_800_000, None, 4 * HOUR), "23:00,00:00,01:00,02:00"),
        (Opening(6 * HOUR, 4, 2 * DAY), "Fri 12:00,Sat 00:00,Sat 12:00,Sun 00:00"),
        (Opening(6 * HOUR, 4, 7 * DAY + 60_000), "Sat,Sun,Mon,Tue,Wed,Thu,Fri"),
        (Opening(6 * HOUR, None, DAY + 60_000), "Day 1, 12:00,Day 2, 00:00"),
        (Opening(0, None, 30 * DAY), "Day 1,Day 11,Day 21,Day 31"),
    ],
)
def test_an_axis_of_time_is_on_the_clock(opening, labels):
    ticks = plots.clock_scale(opening, opening.duration_ms).ticks
    assert ",".join(label for _, label in ticks) == labels


@pytest.mark.long_after(1)
@pytest.mark.parametrize("days", [1, 2])
@pytest.mark.parametrize("length", ["30h", "3d"])
def test_a_floor_of_several_days_has_a_report(run, length, days):
    scenario = one_table("prime", {"pace": "10min"}, count=0, arrivals="2/h", rounds=3)
    assert run(scenario | {"duration": length}, replications=days).report().exists()


def test_tables_that_stay_open_after_the_last_guest_have_hours_of_their_own(run):
    table = {"seats": 1, "pace": "1min", "cost_per_hour": 50}
    results = run(one_table("prime", table, rounds=120) | {"duration": "5h"})
    facts = results._facts.cases[0]
    taken, profit = ([cell.text for cell in g.days[0][1]["t"]] for g in pits.by_hour(facts).grids)
    assert taken == ["100", "100", "0", "0", "0"] and profit[2:] == ["\u221250"] * 3


@pytest.mark.long
def test_a_case_that_empties_its_queue_by_its_prices_is_not_held_up_as_better(run):
    scenario = one_table("prime", {"seats": 2}, count=0, arrivals="12/h", stay="20min", patience=0)
    sweep = {"duration": "4h", "sweep": {"tables.t.min_bet": [10, 50]}}
    page = run(scenario | sweep, replications=10).report().read_text()
    headline = re.search('class="lead">(.*?)</p>', page)[1]
    assert "It turns away" in headline and "against none in case 1" not in headline


def test_the_key_figures_tell_of_guests_who_never_bet(run):
    scenario = one_table("prime", {"min_bet": 50}, count=3, rounds=5)
    scenario["players"]["rich"] = {"count": 1, "bankroll": 50, "stake": 50}
    page = run(scenario).report().read_text()
    figures = dict(re.findall("<dt>([^<]*)</dt><dd><b>(.*?)</b>", page))
    assert figures["Priced out"] == "75.0%"
    assert figures["Players broke, of those who bet"] == "the only one"


def test_a_case_without_queues_still_counts_those_priced_out(run):
    scenario = one_table("prime", count=3, rounds=5) | {"sweep": {"tables.t.min_bet": [10, 50]}}
    page = run(scenario).report().read_text()
    assert re.findall('"Priced out"><span>(.*?)<', page)[:2] == ["none", "all 3 visits"]


def test_the_page_says_why_a_day_without_a_wager_has_no_floor(run):
    page = run(one_table("prime", {"min_bet": 50}, rounds=5)).report().read_text()
    assert "Nobody placed a bet in replication 0, so there is no floor to watch." in page


def test_a_case_is_not_best_for_players_if_they_cannot_bet(run):
    scenario = one_table("prime", count=3, rounds=5) | {"sweep": {"tables.t.min_bet": [10, 50]}}
    text = repr(run(scenario, replications=5))
    assert "Case 0 (t: $10 minimum) has the highest" in text and "do best" not in text


def test_the_assumptions_name_a_function_without_its_hash(run):
    page = run("pit_boss", allow_python=True, replications=1).report().read_text()
    assert "pit_boss.py" in page and "sha256" not in page and "may_move" not in page


def test_many_cases_are_dots_of_profit_against_risk(run):
    scenario = one_table("prime", rounds=5) | {"sweep": {"players.p.stake": list(range(1, 14))}}
    results = run(scenario, replications=4)
    facts = Facts(results._run)
    (plot,) = panels.cases_picture(facts, facts.summaries[-1]).plots
    *lines, dots = plot.marks
    days = results.runs().groupby("case")
    assert dots.x == pytest.approx(-days.lowest_cents.min() / 100)
    assert dots.y == pytest.approx(days.theo_cents.mean() / 100)
    assert (lines[0].x[0], lines[1].y[0]) == (dots.x[-1], dots.y[-1])
