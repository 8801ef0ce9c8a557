import json
from itertools import combinations

import pytest
from helpers import one_table
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import casino
from casino.figures import charts
from casino.report import panels, png
from casino.report.chapters import CHAPTERS

RUNS = {"classic": 40, "round_caps": 1, "friday_night": 10}
HOSTILE = "<b>_$x^$ [red]</b>"


@pytest.fixture(scope="module", params=RUNS)
def results(request, tmp_path_factory):
    return casino.run(
        request.param,
        tmp_path_factory.mktemp("run"),
        seed=1,
        replications=RUNS[request.param],
        workers=1,
    )


def visible_texts(figure):
    FigureCanvasAgg(figure).draw()
    hidden = [
        tick.label1
        for axes in figure.axes
        for axis in (axes.xaxis, axes.yaxis)
        for tick in [*axis.majorTicks, *axis.minorTicks]
        if tick not in axis._update_ticks()
    ]
    return [t for t in figure.findobj(Text) if t.get_visible() and t.get_text() and t not in hidden]


@pytest.mark.long_after(1)
def test_every_panel_is_labelled_filled_and_free_of_overlap(results):
    facts = results._facts
    cases = [facts.cases[summary.case.number] for summary in facts.summaries]
    chapters = [(case, chapter) for case in cases for make in CHAPTERS if (chapter := make(case))]
    pictures = [(case, picture) for case, chapter in chapters for picture in chapter.pictures]
    pictures.append((None, panels.cases_picture(facts, facts.best)))
    named = png.charts_of(pictures)
    assert list(named["cases"].key) == [case.case.title for case in cases]
    for chart in named.values():
        figure = charts.draw(chart)
        assert all(
            axes.get_xlabel() and axes.get_ylabel() and axes.has_data() for axes in figure.axes
        )
        boxes = [(text.get_text(), text.get_window_extent()) for text in visible_texts(figure)]
        assert all(
            figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1) for _, box in boxes
        )
        assert not [
            (a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)
        ]


def test_the_command_writes_the_report_and_the_two_figures(cli, tmp_path):
    finished = cli("run", "round_caps", "--seed", 1, "--out", "run")
    page = (tmp_path / "run" / "report.html").read_text()
    assert all(
        words in finished.out
        for words in ("Handle", "Expected win", "classic_roulette", "run/report.html")
    )
    assert "casino run round_caps --seed 1" in page
    assert {"customers_pov.png", "house_earnings.png"} <= {
        file.name for file in (tmp_path / "run" / "figures").iterdir()
    }
    (tmp_path / "run" / "report.html").unlink()
    assert (
        cli("report", "run").status == 0 and (tmp_path / "run" / "report.html").read_text() == page
    )


def test_names_stay_text(cli, write, tmp_path):
    scenario = one_table("prime", rounds=5) | {"name": HOSTILE}
    scenario["players"] = {"_$x^$": scenario["players"]["p"]}
    finished = cli("run", write("s.yaml", json.dumps(scenario)))
    (folder,) = (tmp_path / "outputs").iterdir()
    assert HOSTILE in finished.out and folder.name.startswith("b_x_red_b-")
    results = casino.load(folder)
    for html in ((folder / "report.html").read_text(), results._repr_html_()):
        assert "&lt;b&gt;_$x^$" in html and HOSTILE not in html
    assert r"_\$x^\$" in [text.get_text() for text in visible_texts(results.plot_customers())]


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    "settings",
    [["players.*.rounds=0"], ["players.*.count=0"], ["players.*.bankroll=0", "replications=12"]],
)
def test_a_day_on_which_nothing_happens(cli, settings):
    finished = cli(
        "run", "classic", "--out", "run", *(word for each in settings for word in ("--set", each))
    )
    assert finished.status == 0 and "$0" in finished.out and "nan" not in finished.out
    assert cli("audit", "run").status == cli("export", "run", "--to", "mat").status == 0
