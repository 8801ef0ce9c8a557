"""One chart in the layouts that people use, as CSV and as a workbook."""

import csv
from pathlib import Path

import openpyxl
import pytest

from casino import ScenarioError
from casino.games.blackjack.chart_sheets import with_chart_inline
from casino.reading.tree import from_python

UPCARDS = [*"23456789", "10", "A"]
# The usual chart for six decks, with late surrender. A small d doubles, or else stands.
HARD = {
    **dict.fromkeys(range(4, 9), "HHHHHHHHHH"),
    **{9: "HDDDDHHHHH", 10: "DDDDDDDDHH", 11: "DDDDDDDDDH", 12: "HHSSSHHHHH"},
    **{13: "SSSSSHHHHH", 14: "SSSSSHHHHH", 15: "SSSSSHHHRH", 16: "SSSSSHHRRR"},
    **dict.fromkeys(range(17, 21), "SSSSSSSSSS"),
}
SOFT = {
    **{13: "HHHDDHHHHH", 14: "HHHDDHHHHH", 15: "HHDDDHHHHH", 16: "HHDDDHHHHH", 17: "HDDDDHHHHH"},
    **{18: "SddddSSHHH", 19: "SSSSSSSSSS", 20: "SSSSSSSSSS"},
}
PAIRS = {
    **{2: "PPPPPPHHHH", 3: "PPPPPPHHHH", 4: "HHHPPHHHHH", 5: "DDDDDDDDHH", 6: "PPPPPHHHHH"},
    **{7: "PPPPPPHHHH", 8: "PPPPPPPPPP", 9: "PPPPPSPPSS", 10: "SSSSSSSSSS", "A": "PPPPPPPPPP"},
}
KINDS = {"hard": HARD, "soft": SOFT, "pair": PAIRS}


def part(rows, label=str, **spellings):
    spellings = {"d": "Ds"} | spellings
    return [[label(n), *(spellings.get(code, code) for code in row)] for n, row in rows.items()]


def named(label="{} {}".format, **spellings):
    parts = [part(rows, lambda n, k=k: label(k, n), **spellings) for k, rows in KINDS.items()]
    return [row for rows in parts for row in rows]


HEADER = ["hand", *UPCARDS]
PLAIN = [HEADER, *named()]
CHART = {hand: codes for hand, *codes in named()}
CARDS = [*part(SOFT, lambda n: f"A{n - 11}"), *part(PAIRS, "{0}{0}".format)]
WORDS = {"H": "Hit", "S": "stand", "P": "Split", "D": "double down/hit", "d": "Double or stand"}
NAMES = ["Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten", "Ace"]
SIDES = [[["", *UPCARDS], *part(rows), *[[""] * 11] * 9] for rows in KINDS.values()]
LAYOUTS = {
    "plain": PLAIN,
    "remarks": [["My chart", "", "six decks"], ["Late surrender"], *PLAIN, ["Dealer stands on 17"]],
    "legend": [*PLAIN, ["H", "Hit"], ["D = double, otherwise hit; Ds = double, otherwise stand"]],
    "legend beside": [HEADER, [*PLAIN[1], "", "S", "Stand"], *PLAIN[2:]],
    "legend above": [["H", "Hit", "S", "Stand", "P", "Split"], *PLAIN],
    "ace as 11": [
        [*HEADER[:10], "11"],
        *part(HARD),
        *part({**SOFT, 21: SOFT[20]}, lambda n: f"A, {n - 11}"),
        *part(PAIRS, lambda n: f"{n}{n}".replace("A", "11")),
    ],
    "Sr": [HEADER, *named(R="Sr")],
    "only Double": [HEADER, *named(D="Double", d="Double")],
    "words": [["Player", *NAMES], *named(**WORDS, R="Surrender")],
    "8 to 17": [HEADER, *part({n: HARD[n] for n in range(17, 7, -1)}), *CARDS[:7], *CARDS[8:]],
    "2 to 21": [HEADER, *part({2: HARD[4], 3: HARD[4], **HARD, 21: HARD[20]}), *CARDS],
    "open ends": [
        HEADER,
        *part({"\u22648": HARD[8], **{n: HARD[n] for n in range(9, 17)}, "17 and up": HARD[17]}),
        *CARDS,
    ],
    "court cards": [
        [*HEADER[:10], *"JQKA"],
        *([*row[:10], *[row[9]] * 3, row[10]] for row in named()),
    ],
    "ace first": [["", "1", *UPCARDS[:9]], *([row[0], row[10], *row[1:10]] for row in named())],
    "kind column": [["kind", *HEADER], *([*row[0].split(), *row[1:]] for row in named())],
    "kind once": [
        ["", *HEADER],
        *(
            [kind if at == 0 else "", *row]
            for kind, rows in KINDS.items()
            for at, row in enumerate(part(rows))
        ),
    ],
    "initials": [HEADER, *named(lambda kind, n: f"{kind[0].upper()}{n}")],
    "turned": list(zip(*PLAIN, strict=True)),
    "side by side": [
        [cell for kind in KINDS for cell in (f"{kind} hands", *[""] * 10)],
        *([*hard, *soft, *pair] for hard, soft, pair in zip(*SIDES, strict=False)),
    ],
    "surrender apart": [
        *(["Pair splitting"], HEADER, *part(PAIRS)),
        *(["Soft totals (A,2-A,9)"], HEADER, *part(SOFT)),
        *(["Hard totals", "Dealer's upcard"], HEADER, *part(HARD, R="H")),
        ["Surrender", *UPCARDS],
        *part({15: HARD[15], 16: HARD[16]}, R="SUR", H="", S=""),
    ],
}


def as_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append([int(cell) if cell.isdecimal() else cell or None for cell in row])
    workbook.save("chart.xlsx")
    return "chart.xlsx"


def as_csv(rows):
    with Path("chart.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return "chart.csv"


def read(file):
    return with_chart_inline(from_python(file, "play")).plain()


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_chart(layout):
    assert read(as_csv(LAYOUTS[layout])) == CHART
    assert read(as_workbook(Chart=LAYOUTS[layout])) == CHART


@pytest.mark.parametrize(
    ("surrender", "against_ten", "edge"), [("none", "Sr", 0.00406), ("late", "Rs", 0.00332)]
)
def test_play_names_a_worksheet(cli, surrender, against_ten, edge):
    usual = {hand: codes for hand, *codes in LAYOUTS["Sr"]}
    usual["hard 16"][UPCARDS.index("10")] = against_ten
    file = as_workbook(Other=PLAIN, Usual=[[hand, *codes] for hand, codes in usual.items()])
    assert f"{{file: {file}, sheet: Other}}" in cli("odds", "blackjack", "--play", file).err
    options = ["--set", f"surrender={surrender}", "--play", f"{{file: {file}, sheet: Usual}}"]
    found = cli("odds", "blackjack", "--json", *options).json["bets"]["hand"]["edge"]
    assert float(found) == pytest.approx(edge, abs=5e-6)


def test_merged_plays_fill_their_cells():
    workbook = openpyxl.load_workbook(file := as_workbook(Chart=PLAIN))
    workbook.active.merge_cells("B2:K6")
    workbook.save(file)
    assert read(file) == CHART


def test_the_code_for_a_double_falls_back_on_a_hit():
    assert read(as_csv([HEADER, *named(d="D")]))["soft 18"][1] == "D"
    assert read(as_csv([*LAYOUTS["only Double"], ["D = double, or else hit"]]))["soft 18"][1] == "D"
    assert read(as_csv([HEADER, *named(D="Dh", d="D")]))["soft 18"][1] == "D"


def test_a_plain_surrender_falls_back_on_the_usual_play():
    rows = [HEADER, ["17", *"S" * 9, "Sr"], ["8,8", *"P" * 9, "Sr"], ["16", *"S" * 9, "Sr"]]
    chart = read(as_csv(rows))
    assert [chart[hand][-1] for hand in ("hard 16", "hard 17", "pair 8")] == ["R", "Rs", "Rp"]


def test_rows_are_not_made_up_beyond_one_that_is_unusual():
    chart = read(as_csv([HEADER, ["8", *"HHHDDHHHHH"], ["17", *"H" * 10]]))
    assert list(chart) == ["hard 8", "hard 17"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (PLAIN[1:], "line 1: no row names the dealer's upcards"),
        ([[*HEADER, "K"], ["9", *"H" * 10, "S"]], "line 2: two columns for the dealer's 10 differ"),
        ([HEADER, ["9", *"H" * 11]], "line 2: the play 'H' stands under no upcard"),
        ([HEADER, ["9", *"0" * 10]], "line 2: '0' is no play"),
        ([HEADER, ["", *"H" * 10]], "line 2: this row has plays, but names no hand"),
        ([HEADER, ["Soft"], ["7", *"H" * 10]], "line 3: 'soft 7' is no hand"),
        ([HEADER, *part(HARD), *part(SOFT)], "line 19: the chart has two rows for hard 13"),
        ([["S = split"], *PLAIN], "line 1: this legend gives S another meaning"),
        ([*PLAIN, ["D", "Double if you may, else stand"]], "line 37: this legend gives D another"),
        ([*PLAIN, ["Surrender"], ["16", *"H" * 10]], "line 38: under Surrender, write R or"),
    ],
)
def test_an_unclear_chart_is_refused(rows, message):
    with pytest.raises(ScenarioError, match=f"chart.csv, {message}"):
        read(as_csv(rows))
