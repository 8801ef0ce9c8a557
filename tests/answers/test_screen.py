"""What fits on one screen, apart from any command."""

from hypothesis import given, settings
from hypothesis import strategies as st

from casino.answers.screen import Need, Topic, one_screen
from casino.wording.text_table import TextTable

FIGURE = "$1,000,000 ($900,000 to $1,100,000)"


def table(rows):
    return TextTable(["Pit", "Win"], [[f"pit_{at}", FIGURE] for at in range(rows)])


def test_what_fits_is_shown_whole_and_nothing_is_said_to_be_left_out():
    topics = [Topic.of("", Need.ANSWER, "Yes."), Topic.listing("pits", Need.DETAIL, [table(37)])]
    assert one_screen(topics) == f"Yes.\n\n{table(37)}"


def test_a_long_table_fills_the_screen_and_says_how_many_rows_it_lost():
    topics = [
        Topic.of("", Need.ANSWER, "Yes."),
        Topic.of("terms", Need.DETAIL, "A pit is some tables."),
        Topic.listing("pits", Need.SUPPORT, [table(150), "Caution: luck."]),
    ]
    lines = one_screen(topics).splitlines()
    assert len(lines) == 40 and lines[0] == "Yes." and "Caution: luck." in lines
    assert f"... and {150 - sum(FIGURE in line for line in lines)} more" in lines
    assert lines[-1] == "Left out: more pits, terms. Add --full to see it all."


def test_a_figure_goes_with_its_caution():
    topics = [
        Topic.of("", Need.ANSWER, "\n" * 35 + "Yes."),
        Topic.of("the risk", Need.SUPPORT, FIGURE, "Caution: luck. " * 20),
    ]
    assert FIGURE not in one_screen(topics) and "Left out: the risk." in one_screen(topics)


def test_an_endless_sentence_keeps_both_its_ends():
    shown = one_screen([Topic.of("", Need.ANSWER, f"It rests on {'a name, ' * 900}so beware.")])
    assert shown.startswith("It rests on") and "so beware." in " ".join(shown.split())
    assert len(shown.splitlines()) <= 40 and "the middle of long sentences" in shown


@settings(max_examples=30)
@given(st.lists(st.integers(1, 150), min_size=1, max_size=3), st.integers(1, 6))
def test_a_narrowed_table_loses_no_figure_and_no_letter(label_widths, figures):
    row = [*("x" * width for width in label_widths), *[FIGURE] * figures]
    wide = TextTable(["H"] * len(row), [row], len(label_widths))
    panels = list(map(str, wide.narrowed(100)))
    assert max(len(line) for panel in panels for line in panel.splitlines()) <= 100
    assert sum(panel.count(FIGURE) for panel in panels) == figures
    assert all(panel.count("x") == sum(label_widths) for panel in panels)
