"""The report in a real browser. Any console error or network request fails the test."""

import re
import shutil

import pytest
from helpers import one_table

import casino
from casino.report import page as report_page

pytestmark = pytest.mark.outside

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
HOSTILE = "</script><img src=x onerror=alert(1)>\"'<!--"
STEP_MS = 30_000  # between the frames of an eight-hour day
WIDTHS = [1280, 375]
PITS = ["north", "south", "east", "west", "centre"]
WEEK = {
    "opens": "Mon 06:00",
    "duration": "7d",
    "warm_up": "0s",
    "tables": {pit: {"game": "prime", "seats": 2, "pace": "10min"} for pit in PITS},
    "players": {"p": {"arrivals": "4/h", "table": PITS, "bankroll": 500, "stake": 10, "rounds": 6}},
}
# The contrast of each text, line and key to a line with what lies behind it, by WCAG's formula.
CONTRASTS = """() => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
    const light = (colour) => {
        const [r, g, b] = channels(colour).map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const behind = (e) => {
        const colour = getComputedStyle(e).backgroundColor;
        return channels(colour)[3] === 0 ? behind(e.parentElement) : colour;
    };
    const contrast = (e, property) => {
        const [a, b] = [getComputedStyle(e)[property], behind(e)].map(light);
        return [Math.max(a / b, b / a), e.outerHTML.slice(0, 80)];
    };
    const shown = (selector) => [...document.querySelectorAll(selector)].filter(
        (e) => e.checkVisibility());
    const texts = shown("body :not(.table > span)").filter(
        (e) => [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim()));
    return {
        page: light(behind(document.body)),
        texts: texts.map((e) => contrast(e, e.matches("text") ? "fill" : "color")),
        rules: shown("path.rule, path.arrow").map((e) => contrast(e, "stroke")),
        areas: shown("path.area").map((e) => contrast(e, "fill")),
    };
}"""


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    faults, pages = [], []

    def visit(results, width=1280, anchor="", **options):
        report = results.path / "report.html"
        address = (report if report.exists() else results.report()).as_uri()
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.on("request", lambda r: r.url.startswith((address, "data:")) or faults.append(r.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(address + anchor)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture(scope="module")
def friday(tmp_path_factory):
    folder = tmp_path_factory.mktemp("friday")
    return casino.run("friday_night", folder, seed=1, replications=10, workers=1)


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    return casino.run(WEEK, tmp_path_factory.mktemp("week"), seed=1, replications=5, workers=1)


@pytest.fixture(scope="module")
def caps(tmp_path_factory):
    return casino.run("round_caps", tmp_path_factory.mktemp("caps"), seed=1, workers=1)


@pytest.fixture(scope="module")
def decision(tmp_path_factory):
    """Two named cases, with too few replications for a reserve's interval to have a high end."""
    scenario = one_table("prime", {"seats": 1}, count=3, rounds=5, patience=0)
    scenario["cases"] = {"Today": {}, "Dearer": {"tables.t.min_bet": 20}}
    folder = tmp_path_factory.mktemp("decision")
    return casino.run(scenario, folder, seed=1, replications=100, workers=1)


def shown_cases(page):
    return [each.get_attribute("id") for each in page.locator("article:visible").all()]


def reading(page, name):
    return page.inner_text(f"article:visible [data-reads={name}]")


def seats_shown(page):
    """The figure under each table, and the marks that are coloured."""
    return page.locator("article:visible .station").evaluate_all(
        "all => all.map(s => [parseInt(s.querySelector('b').textContent),"
        " s.querySelectorAll('i[class^=g]').length])"
    )


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize(
    ("name", "days"), [("classic", 40), ("round_caps", 1), ("friday_night", 10)]
)
def test_the_page_fits_the_screen(visit, run, name, days, width):
    page = visit(run(name, replications=days), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".scroll:visible").evaluate_all(
        "all => all.every(e => e.scrollWidth <= e.clientWidth)"
    )
    figures = page.locator("article:visible svg").evaluate_all(
        """all => all.map(svg => {
            const box = svg.getBoundingClientRect();
            const texts = [...svg.querySelectorAll('text')].map(t => t.getBoundingClientRect());
            return box.width >= 320 && svg.ariaLabel
                && texts.every(t => t.left >= box.left - 1 && t.right <= box.right + 1);
        })"""
    )
    assert len(figures) >= 6 and all(figures)
    text = page.inner_text("body")
    assert "House earnings" in text and "nan" not in text.lower().split()


def test_the_first_screen_has_every_case_in_a_table_and_a_picture(visit, friday):
    page = visit(friday)
    assert page.locator(".cases tr[data-case] td:nth-child(2)").all_inner_texts() == [
        f"wheel: {count} tables, ${least} minimum" for count in (3, 4) for least in (10, 25)
    ]
    turned_away = page.locator(".cases [data-name='Turned away'] span").all_inner_texts()
    no_seat = friday.players().groupby("case").reason.agg(lambda r: (r == "no_seat").mean())
    assert turned_away == [f"{share:.1%}" for share in no_seat]
    picture = page.locator(".small-plots").bounding_box()
    assert picture["y"] + picture["height"] <= 800


def test_the_picker_shows_one_case(visit, friday):
    page = visit(friday)
    assert shown_cases(page) == [f"case-{friday.summary().expected_profit.idxmax()}"]
    page.select_option(".picker select", "0")
    assert shown_cases(page) == ["case-0"] and page.url.endswith("#case-0")
    page.focus(".picker select")
    page.keyboard.press("ArrowDown")
    assert shown_cases(page) == ["case-1"]
    page.click(".cases tr[data-case='2'] a")
    assert shown_cases(page) == ["case-2"] and page.input_value(".picker select") == "2"
    assert shown_cases(visit(friday, anchor="#case-1")) == ["case-1"]
    assert len(shown_cases(visit(friday, anchor="#case-77"))) == 1


def test_in_print_and_without_scripts_all_cases_are_there(visit, friday):
    printed, plain = visit(friday), visit(friday, java_script_enabled=False)
    printed.emulate_media(media="print")
    for page in (printed, plain):
        assert shown_cases(page) == [f"case-{n}" for n in range(4)]
        assert page.locator(".station:visible").count() == 4 + 4 + 5 + 5
        assert not page.locator(".picker:visible, .controls:visible").count()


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


def test_a_sweep_too_large_for_the_page_says_what_is_left_out(visit, run, monkeypatch):
    monkeypatch.setattr(report_page, "MOST_BYTES", 150_000)
    monkeypatch.setattr(report_page, "FOR_CHAPTERS", 150_000)
    scenario = one_table("prime", rounds=5, stake=1, priced_out_at="never")
    scenario["sweep"] = {"tables.t.min_bet": list(range(1, 31))}
    page = visit(run(scenario, replications=3))
    numbers = page.locator(".cases tr[data-case] td:first-child").all_inner_texts()
    assert numbers == [str(n) for n in range(29, -1, -1)]  # the highest minimum earns most
    detailed = page.locator(".picker option").count()
    assert 1 < detailed < 30 and shown_cases(page) == ["case-29"]
    assert f"The other {30 - detailed} are only in the table" in page.inner_text("main")
    assert "no room in this page" in page.text_content("main")


@pytest.mark.parametrize("width", WIDTHS)
def test_long_names_hide_nothing(visit, run, width):
    names = [f"{'the_high_limit_room_' * 4}{side}" for side in ("north", "south")]
    scenario = one_table("prime", count=9, rounds=5) | {"duration": "2h"}
    scenario["tables"] = {name: {"game": "prime", "pace": "30min"} for name in names}
    scenario["players"]["p"]["table"] = names
    page = visit(run(scenario), width)
    assert page.locator(".scroll, .hours th").evaluate_all(
        "all => all.every(e => e.scrollWidth <= e.clientWidth)"
    )


def test_a_table_of_cases_that_scrolls_says_so(visit, run):
    scenario = one_table("prime", rounds=5) | {"sweep": {"players.p.stake": list(range(1, 13))}}
    page = visit(run(scenario))
    assert page.locator(".cases").evaluate("e => e.scrollHeight > e.clientHeight")
    assert "The table has all 12 cases" in page.inner_text("header")


def is_in_sight(locator):
    """Whether it is on the screen, with nothing lying over its middle."""
    return locator.evaluate(
        """e => {
            const { x, y, width, height } = e.getBoundingClientRect();
            return e.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


@pytest.mark.parametrize("width", WIDTHS)
def test_the_list_of_chapters_leads_to_each_and_back_restores_the_case(visit, friday, width):
    page = visit(friday, width)
    (first,) = shown_cases(page)
    page.select_option(".picker select", "0")
    links, titles = page.locator("#case-0 nav a"), page.locator("#case-0 h3")
    assert links.all_inner_texts() == titles.all_inner_texts()
    links.get_by_text("Pit by hour").click()
    assert is_in_sight(titles.get_by_text("Pit by hour")) and shown_cases(page) == ["case-0"]
    page.select_option(".picker select", "2")
    for case in ("case-0", "case-0", first):
        page.go_back()
        page.wait_for_selector(f"#{case}")
        assert shown_cases(page) == [case] == [f"case-{page.input_value('.picker select')}"]
    page.go_forward()
    page.wait_for_selector("#case-0")
    page.evaluate("location.hash = '#case-2-how-visits-ended'")
    page.wait_for_selector("#case-2")
    assert is_in_sight(page.locator("#case-2-how-visits-ended h3"))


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
def test_the_grid_tells_of_hidden_hours_and_gives_intervals_without_a_mouse(visit, week, width):
    page = visit(week, width, has_touch=True)
    grid = page.locator(".grid").first
    sign, output = grid.locator(".sideways"), grid.locator("output")
    hours = week.hours(pit="south").groupby("hour")[["seat_ms", "open_ms"]].sum()
    taken = hours.seat_ms / hours.open_ms / 2
    grid.locator("table").nth(1).locator("tbody tr").nth(1).locator("td").nth(2).tap()
    assert output.inner_text().startswith(f"south, Tue 08:00: {taken[26]:.1%} (")
    assert is_in_sight(output) and sign.is_visible() == (width == 375)
    if width == 375:
        assert is_in_sight(sign) and re.search(r": 1\d later", sign.inner_text())
    grid.locator(".hours").focus()
    for key in [*["ArrowRight"] * 25, *["ArrowDown"] * len(PITS)]:
        page.keyboard.press(key)
    assert output.inner_text().startswith(f"south, Thu 05:00: {taken[71]:.1%} (")
    assert is_in_sight(grid.locator(".selected"))
    if width == 375:
        sign.filter(has_text=re.compile(r"1\d earlier$")).wait_for()


def test_in_print_no_day_of_a_grid_is_parted_from_its_hours(visit, week):
    page = visit(week, 700)
    page.emulate_media(media="print")
    # Columns break by the rules that sheets of paper do, and can be measured.
    page.add_style_tag(content="main { columns: 660px; column-fill: auto; height: 330px }")
    days = page.locator(".hours table").evaluate_all(
        "all => all.map(t => [t.getClientRects().length, t.tHead.rows[0].cells.length,"
        " t.offsetWidth <= t.parentElement.clientWidth])"
    )
    assert days == [[1, 25, True]] * 14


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


@pytest.mark.parametrize("width", WIDTHS)
def test_the_round_caps_stand_side_by_side(visit, caps, width):
    page = visit(caps, width)
    for chapter in ("customers-pov", "house-earnings"):
        figures = page.locator(f"#caps-{chapter}-under-each-cap figure:visible")
        titles = figures.locator("figcaption").all_inner_texts()
        assert [title[-12:] for title in titles] == [f"{n},000 rounds" for n in (1, 2, 3, 4)]
        columns = {figure.bounding_box()["x"] for figure in figures.all()}
        assert len(columns) == (2 if width == 1280 else 1)
    wins = [f"At the end: ${(cents + 50) // 100:,}." for cents in caps.runs().win_cents.abs()]
    assert [text.replace("-", "") for text in figures.locator("p").all_inner_texts()] == wins


@pytest.mark.parametrize("width", WIDTHS)
def test_the_first_screen_explains_its_terms_and_its_arrows(visit, decision, width):
    page = visit(decision, width)
    terms = page.locator("header dfn")
    assert terms.all_inner_texts() == ["Expected profit", "Turned away", "Reserve for 99%"]
    assert terms.last.bounding_box()["y"] < page.locator(".cases").bounding_box()["y"]
    reserve = page.locator(".small-plots figure", has_text="Reserve")
    arrows, bars = (reserve.locator(f"path.{kind}").first for kind in ("arrow", "area"))
    assert arrows.bounding_box()["y"] < bars.bounding_box()["y"] - 5
    assert "no end" in reserve.inner_text()


def assert_legible(page, scheme):
    found = page.evaluate(CONTRASTS)
    assert (found["page"] < 0.1) == (scheme == "dark")
    assert min(found["texts"])[0] >= 4.5, min(found["texts"])
    assert min(found["rules"])[0] >= 3, min(found["rules"])
    if scheme == "dark":
        assert not [area for area in found["areas"] if area[0] < 3]


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (1280, "dark"), (375, "dark")])
def test_everything_is_legible_in_each_scheme(visit, friday, decision, width, scheme):
    for results in (friday, decision):
        page = visit(results, width, color_scheme=scheme)
        assert_legible(page, scheme)
    page.emulate_media(media="print")
    assert_legible(page, "light")
