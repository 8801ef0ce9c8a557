"""The report's "Watch the floor" in Chromium, against the log."""

import re

import pytest
from browsers import WIDTHS
from helpers import one_table

pytestmark = pytest.mark.outside

HOSTILE = "</script><img src=x onerror=alert(1)>\"'<!--"
STEP_MS = 30_000  # between the frames of an eight-hour day


def reading(page, name):
    return page.inner_text(f"article:visible [data-reads={name}]")


def seats_shown(page):
    """The figure under each table, and the marks that are coloured."""
    return page.locator("article:visible .station").evaluate_all(
        "all => all.map(s => [parseInt(s.querySelector('b').textContent),"
        " s.querySelectorAll('i[class^=g]').length])"
    )


def test_the_seats_shown_are_those_in_the_log(visit, friday):
    page = visit(friday, anchor="#case-0")
    events, wagers = friday.events(case=0), friday.wagers(case=0)
    slider = page.locator("article:visible [type=range]")

    def check(frame):
        so_far = events[events.time_ms <= frame * STEP_MS]
        last = (
            so_far[so_far.event.isin(["queue", "sit", "stand", "leave"])].groupby("player").last()
        )
        seated = last[last.event == "sit"].table.value_counts()
        tables = ("wheel-1", "wheel-2", "wheel-3", "primes")
        assert seats_shown(page) == [[seated.get(table, 0)] * 2 for table in tables]
        waiting = (last.event == "queue").sum()
        assert reading(page, "waiting") == str(waiting)
        assert page.locator("article:visible .queue i[class^=g]").count() == waiting
        settled = wagers[wagers.time_ms <= frame * STEP_MS]
        won = float(reading(page, "house").replace("$", "").replace(",", ""))
        assert won == (settled.stake_cents - settled.payout_cents).sum() / 100
        return waiting

    assert check(int(slider.input_value())) > 0  # as the page was written, before any script
    for frame, time, closed in ((60, "18:30:00", 1), (541, "22:30:30", 0), (840, "01:00:00", 0)):
        slider.fill(str(frame))
        check(frame)
        assert reading(page, "time") == time
        assert page.locator("article:visible .station.closed").count() == closed


def test_a_large_win_flashes_at_its_table(visit, friday):
    page, wagers = visit(friday, anchor="#case-0"), friday.wagers(case=0)
    gains = wagers.payout_cents - wagers.stake_cents
    largest = wagers.loc[gains.idxmax()]
    page.locator("article:visible [type=range]").fill(str(-(-largest.time_ms // STEP_MS)))
    station = page.locator("article:visible .station").nth(int(largest.table[-1]) - 1)
    assert station.get_attribute("data-won") == f"+${gains.max() // 100:,}"
    assert largest.table in page.inner_text("article:visible .wins")


def test_the_player_by_keyboard(visit, friday):
    page = visit(friday, anchor="#case-0")
    button = page.locator("article:visible .play")
    slider = page.locator("article:visible [type=range]")
    cover, last = page.locator("article:visible .future"), slider.get_attribute("max")
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000") + 60)
    button.press("Enter")
    assert button.inner_text() == "Pause" and reading(page, "time") == "18:00:00"
    page.clock.run_for(6000)
    slow, x = int(slider.input_value()), float(cover.get_attribute("x"))
    assert slow == pytest.approx(int(last) / 10, abs=2)  # the whole day takes a minute
    slider.press(" ")
    page.clock.run_for(1000)
    assert button.inner_text() == "Play" and int(slider.input_value()) == slow
    slider.press("ArrowRight")
    assert int(slider.input_value()) == slow + 1 and float(cover.get_attribute("x")) > x
    page.locator("article:visible .speed").press("ArrowDown")
    button.press(" ")
    page.clock.run_for(15_000)
    assert slider.input_value() == last and button.inner_text() == "Play"
    assert reading(page, "seated") == "0"


def test_the_player_by_touch_stops_when_another_case_is_picked(visit, friday):
    page = visit(friday, 375, "#case-0", has_touch=True, is_mobile=True)
    page.tap("#case-0 .play")
    page.wait_for_selector("#case-0 [data-reads=time]:not(:text('18:00:00'))")
    assert page.inner_text("#case-0 .play") == "Pause"
    page.select_option(".picker select", "1")
    assert page.text_content("#case-0 .play") == "Play"


def test_names_stay_text_in_the_scripts_and_their_data(visit, run):
    scenario = one_table("prime", count=3, rounds=40) | {"name": HOSTILE, "replications": 2}
    scenario["tables"] = {HOSTILE: scenario["tables"]["t"]}
    scenario["players"] = {HOSTILE: scenario["players"]["p"]}
    page = visit(run(scenario | {"sweep": {f"players.{HOSTILE}.count": [2, 3]}}))
    page.locator("article:visible [type=range]").press("End")
    assert f"to {HOSTILE} at {HOSTILE}" in page.inner_text("article:visible .wins")
    assert f"{HOSTILE}: 2 players" in page.inner_text(".cases")
    assert not page.locator("img").count() and page.locator("script").count() == 3


def test_machines_are_shown_by_bank_on_a_large_floor(visit, run):
    table = {"count": 1300}
    results = run(one_table("classic_slots", table, count=250, rounds=3, stake=100))
    seats = seats_shown(visit(results))
    assert len(seats) == 7 and sum(taken for taken, _ in seats) == 250
    machines = results.players().table.str.removeprefix("t-").astype(int)
    taken = [machines.between(first, first + 199).sum() for first in (1, 201)]
    assert seats[:2] == [[count, -(-count // 4)] for count in taken]  # a mark for four machines


@pytest.mark.parametrize("width", WIDTHS)
def test_any_time_of_the_week_can_be_reached(visit, week, width):
    page, wagers = visit(week, width), week.wagers(replication=0)
    day, clock = page.get_by_label("Date", exact=True), page.get_by_label("Clock time")
    day.select_option(label="Fri")
    clock.fill("21:35")
    settled = wagers[wagers.time_ms <= ((4 * 24 + 15) * 60 + 35) * 60_000]
    won = (settled.stake_cents - settled.payout_cents).sum() // 100
    assert reading(page, "time") == "Fri 21:35"
    assert int(re.sub("[$,]", "", reading(page, "house"))) == won
    for step in ("Forward 1 h", "Forward 1 h", "Forward 1 h", "Back 5 min"):
        page.get_by_label(step).click()
    assert reading(page, "time") == "Sat 00:30" and clock.input_value() == "00:30"
    assert day.locator(":checked").inner_text() == "Sat"
    day.select_option(label="Mon")  # at 00:30, which is before the opening
    assert reading(page, "time") == "Mon 06:00" and clock.input_value() == "06:00"
    marks = page.locator(".marks span")
    assert marks.all_inner_texts() == ["Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Mon"]
    mark, slider = marks.nth(3).bounding_box(), page.locator("[type=range]").bounding_box()
    page.mouse.click(mark["x"] + mark["width"] / 2, slider["y"] + slider["height"] / 2)
    assert re.match("Thu 23|Fri 00", reading(page, "time"))
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_time_typed_for_one_night_may_be_after_midnight(visit, friday):
    page = visit(friday, anchor="#case-0")
    for typed, shown in (("01:15", "01:15:00"), ("17:00", "18:00:00"), ("23:59:45", "23:59:30")):
        page.fill("#case-0 [type=time]", typed)
        assert reading(page, "time") == shown


@pytest.mark.parametrize("width", WIDTHS)
def test_the_floor_shows_the_open_tables_that_the_grid_counts(visit, caps, width):
    page, hours = visit(caps, width, "#case-0"), caps.hours(case=0, pit="slots")
    closings = hours.groupby("table", observed=True).open_ms.sum()
    for minutes in (20, 50, 80, 130):
        page.fill("#case-0 [type=time]", f"{minutes // 60:02}:{minutes % 60:02}")
        pit, still_open = page.locator("#case-0 .pit").first, (closings > minutes * 60_000).sum()
        assert pit.locator(".open").inner_text() == f"{still_open} of 10 open"
        assert pit.locator(".station:not(.closed)").count() == still_open
        assert pit.locator("i[class^=g]").count() == still_open  # so the grid's 100% is true
