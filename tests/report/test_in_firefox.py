"""The report in Firefox, wherever it rests on the browser: layout, fields, history and print."""

import pytest
from browsers import (
    IS_IN_SIGHT,
    OVERFLOWING,
    WIDTHS,
    assert_legible,
    eventually,
    firefox,
    printed_grids,
)

pytestmark = pytest.mark.outside

RIGHT, DOWN = "\ue014", "\ue015"  # WebDriver's codes for the arrow keys


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture(autouse=True)
def nothing_in_the_console(tab):
    tab.console.clear()
    yield
    assert not tab.console


@pytest.mark.parametrize("width", WIDTHS)
def test_a_sweep_fits_is_legible_in_the_dark_and_goes_back_to_its_case(tab, caps, width):
    tab.open(caps.path / "report.html", width)
    assert not tab.evaluate(OVERFLOWING)
    assert_legible(tab, "dark")
    lefts = "e => [...e.querySelectorAll('figure')].map((f) => f.offsetLeft)"
    columns = tab.evaluate(lefts, "#caps-house-earnings-under-each-cap")
    assert len(columns) == 4 and len(set(columns)) == (2 if width == 1280 else 1)
    tab.click(".cases [data-case='1'] a")
    tab.expect("#case-1 h2", "Case 1")
    tab.click("#case-1 nav [href$=pit-by-hour]")
    assert eventually(lambda: tab.evaluate(IS_IN_SIGHT, "#case-1-pit-by-hour h3"))
    tab.type(".picker select", DOWN)
    tab.expect("#case-2 h2", "Case 2")
    for case, address in ((1, "#case-1-pit-by-hour"), (1, "#case-1"), (0, "")):
        tab.go_back()
        assert eventually(lambda to=address: tab.evaluate("() => location.hash") == to)
        tab.expect(f"#case-{case} h2", f"Case {case}")
        assert tab.evaluate("e => e.value", ".picker select") == str(case)


@pytest.mark.parametrize("width", WIDTHS)
def test_a_time_of_the_week_is_reached_and_a_cell_is_read_without_a_mouse(tab, week, width):
    tab.open(week.path / "report.html", width)
    assert not tab.evaluate(OVERFLOWING)
    tab.type(".date", "F")
    tab.type("[type=time]", "0935A")  # a clock of 24 hours ignores the A
    tab.expect("[data-reads=time]", "Fri 09:35")
    tab.click("[aria-label='Forward 1 h']", "touch")
    tab.expect("[data-reads=time]", "Fri 10:35")
    tab.type("[type=range]", RIGHT)
    tab.expect("[data-reads=time]", "Fri 10:40")
    assert tab.evaluate("e => e.value", "[type=time]") == "10:40"
    tab.click(".play")
    tab.expect("[data-reads=time]", "(?!Fri 10:40)")
    tab.click(".play")
    tab.expect(".play", "Play")

    tab.click(".hours table:nth-child(2) tbody tr:nth-child(2) td:nth-of-type(3)", "touch")
    tab.expect(".grid output", r"south, Tue 08:00: [\d.]+% \(.+ to ")
    assert tab.evaluate(IS_IN_SIGHT, ".grid output")
    if width == 375:
        tab.expect(".sideways", r"Scroll sideways for more hours: 1\d later")
    tab.type(".hours", RIGHT * 21 + DOWN)
    tab.expect(".grid output", "east, Wed 05:00: ")
    assert eventually(lambda: tab.evaluate(IS_IN_SIGHT, ".selected"))


def test_no_line_ends_between_a_minus_sign_and_its_amount(tab, week):
    tab.open(week.path / "report.html", 375)
    lines_of_each = """(section) => {
        for (const each of section.querySelectorAll("small")) each.style.width = "min-content";
        const texts = document.createTreeWalker(section, NodeFilter.SHOW_TEXT), lines = [];
        while (texts.nextNode()) {
            const [text, sign] = [texts.currentNode, new Range()];
            for (const { index } of text.data.matchAll(/-[$]/g)) {
                sign.setStart(text, index);
                sign.setEnd(text, index + 2);
                lines.push(new Set([...sign.getClientRects()].map((box) => box.top)).size);
            }
        }
        return lines;
    }"""
    assert set(tab.evaluate(lines_of_each, "#case-0-from-win-to-profit")) == {1}


def test_on_paper_no_day_of_a_grid_is_parted_from_its_hours(tab, week):
    tab.open(week.path / "report.html", 1280)
    pits = list(week.tables().index.get_level_values("table"))
    pdf = tab.pdf(height_cm=10)  # too short for a whole grid
    assert printed_grids(pdf, pits) == [(24, pits)] * 14
