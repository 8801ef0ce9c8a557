"""The runs whose reports are opened in a browser, and a visit to one in Chromium."""

import pytest
from browsers import chromium
from helpers import one_table

import casino

PITS = ["north", "south", "east", "west", "centre"]
WEEK = {
    "opens": "Mon 06:00",
    "duration": "7d",
    "warm_up": "0s",
    "tables": {pit: {"game": "prime", "seats": 2, "pace": "10min"} for pit in PITS},
    "players": {"p": {"arrivals": "4/h", "table": PITS, "bankroll": 500, "stake": 10, "rounds": 6}},
}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Open a report. Any console error or network request fails the test."""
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


def reported(scenario, folder, **options):
    results = casino.run(scenario, folder, seed=1, workers=1, **options)
    results.report()
    return results


@pytest.fixture(scope="session")
def friday(tmp_path_factory):
    return reported("friday_night", tmp_path_factory.mktemp("friday"), replications=10)


@pytest.fixture(scope="session")
def week(tmp_path_factory):
    return reported(WEEK, tmp_path_factory.mktemp("week"), replications=5)


@pytest.fixture(scope="session")
def caps(tmp_path_factory):
    return reported("round_caps", tmp_path_factory.mktemp("caps"))


@pytest.fixture(scope="session")
def decision(tmp_path_factory):
    """Two named cases, with too few replications for a reserve's interval to have a high end."""
    scenario = one_table("prime", {"seats": 1}, count=3, rounds=5, patience=0)
    scenario["cases"] = {"Today": {}, "Dearer": {"tables.t.min_bet": 20}}
    return reported(scenario, tmp_path_factory.mktemp("decision"), replications=100)
