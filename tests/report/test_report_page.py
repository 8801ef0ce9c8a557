"""The report in Chromium: its first screen, its ways round, its grids, and how it looks."""

import re

import pytest
from browsers import IS_IN_SIGHT, OVERFLOWING, WIDTHS, assert_legible, printed_grids
from helpers import one_table

import casino
from casino.report import page as report_page

pytestmark = pytest.mark.outside

SIDES = ["top", "right", "bottom", "left"]


def shown_cases(page):
    return [each.get_attribute("id") for each in page.locator("article:visible").all()]


@pytest.fixture(scope="module")
def classic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classic")
    return casino.run("classic", folder, seed=1, replications=40, workers=1)


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", ["classic", "caps", "friday"])
def test_the_page_fits_the_screen(visit, request, name, width):
    page = visit(request.getfixturevalue(name), width)
    assert not page.evaluate(OVERFLOWING)
    figures = page.locator("article:visible svg").evaluate_all(
        "all => all.map(svg => svg.getBoundingClientRect().width >= 320 && svg.ariaLabel)"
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
    assert not visit(run(scenario), width).evaluate(OVERFLOWING)


def test_a_table_of_cases_that_scrolls_says_so(visit, run):
    scenario = one_table("prime", rounds=5) | {"sweep": {"players.p.stake": list(range(1, 13))}}
    page = visit(run(scenario))
    assert page.locator(".cases").evaluate("e => e.scrollHeight > e.clientHeight")
    assert "The table has all 12 cases" in page.inner_text("header")


@pytest.mark.parametrize("width", WIDTHS)
def test_the_list_of_chapters_leads_to_each_and_back_restores_the_case(visit, friday, width):
    page = visit(friday, width)
    (first,) = shown_cases(page)
    page.select_option(".picker select", "0")
    links, titles = page.locator("#case-0 nav a"), page.locator("#case-0 h3")
    assert links.all_inner_texts() == titles.all_inner_texts()
    links.get_by_text("Pit by hour").click()
    assert titles.get_by_text("Pit by hour").evaluate(IS_IN_SIGHT) and shown_cases(page) == [
        "case-0"
    ]
    page.select_option(".picker select", "2")
    for case in ("case-0", "case-0", first):
        page.go_back()
        page.wait_for_selector(f"#{case}")
        assert shown_cases(page) == [case] == [f"case-{page.input_value('.picker select')}"]
    page.go_forward()
    page.wait_for_selector("#case-0")
    page.evaluate("location.hash = '#case-2-how-visits-ended'")
    page.wait_for_selector("#case-2")
    assert page.locator("#case-2-how-visits-ended h3").evaluate(IS_IN_SIGHT)


@pytest.mark.parametrize("width", WIDTHS)
def test_the_grid_tells_of_hidden_hours_and_gives_intervals_without_a_mouse(visit, week, width):
    page = visit(week, width, has_touch=True)
    grid = page.locator(".grid").first
    sign, output = grid.locator(".sideways"), grid.locator("output")
    hours = week.hours(pit="south").groupby("hour")[["seat_ms", "open_ms"]].sum()
    taken = hours.seat_ms / hours.open_ms / 2
    grid.locator("table").nth(1).locator("tbody tr").nth(1).locator("td").nth(2).tap()
    assert output.inner_text().startswith(f"south, Tue 08:00: {taken[26]:.1%} (")
    assert output.evaluate(IS_IN_SIGHT) and sign.is_visible() == (width == 375)
    if width == 375:
        assert sign.evaluate(IS_IN_SIGHT) and re.search(r": 1\d later", sign.inner_text())
    grid.locator(".hours").focus()
    for key in [*["ArrowRight"] * 25, *["ArrowDown"] * 5]:
        page.keyboard.press(key)
    assert output.inner_text().startswith(f"south, Thu 05:00: {taken[71]:.1%} (")
    assert grid.locator(".selected").evaluate(IS_IN_SIGHT)
    if width == 375:
        sign.filter(has_text=re.compile(r"1\d earlier$")).wait_for()


@pytest.mark.parametrize("height", ["29.7cm", "10cm"])  # A4, and a sheet too short for a grid
def test_on_paper_no_day_of_a_grid_is_parted_from_its_hours(visit, week, height):
    pdf = visit(week).pdf(width="21cm", height=height, margin=dict.fromkeys(SIDES, "1cm"))
    pits = list(week.tables().index.get_level_values("table"))
    assert printed_grids(pdf, pits) == [(24, pits)] * 14


@pytest.mark.parametrize("width", WIDTHS)
def test_the_round_caps_stand_side_by_side(visit, caps, width):
    page = visit(caps, width)
    for chapter in ("customers-pov", "house-earnings"):
        figures = page.locator(f"#caps-{chapter}-under-each-cap figure:visible")
        titles = figures.locator("figcaption").all_inner_texts()
        assert [title[-12:] for title in titles] == [f"{n},000 rounds" for n in (1, 2, 3, 4)]
        columns = {figure.bounding_box()["x"] for figure in figures.all()}
        assert len(columns) == (2 if width == 1280 else 1)
    assert "the deepest loss and the reserve go by the clock" in page.inner_text(
        "main > section + *"
    )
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


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (1280, "dark"), (375, "dark")])
def test_everything_is_legible_in_each_scheme(visit, friday, decision, width, scheme):
    for results in (friday, decision):
        page = visit(results, width, color_scheme=scheme)
        assert_legible(page, scheme)
    page.emulate_media(media="print")
    assert_legible(page, "light")
