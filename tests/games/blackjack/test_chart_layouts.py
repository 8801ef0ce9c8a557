"""One chart in the layouts that people use, as CSV and as a workbook."""

import csv
from pathlib import Path

import openpyxl
import pytest

from casino import ScenarioError
from casino.games.blackjack.chart_sheets import with_chart_inline
from casino.reading.tree import from_python
from casino.store.migrations.spellings import respelt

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
KEY = ["H", "Hit", "S", "Stand", "P", "Split", "D", "Double", "R", "Surrender"]
NUMBERS = {code: str(number) for number, code in enumerate("SHDdPR")}
LIST = [[hand, *cell] for hand, codes in CHART.items() for cell in zip(UPCARDS, codes, strict=True)]
LAYOUTS = {
    "plain": PLAIN,
    "remarks": [["My chart", "", "six decks"], ["Late surrender"], *PLAIN, ["Dealer stands on 17"]],
    "legend": [*PLAIN, ["H", "Hit"], ["D = double, otherwise hit; Ds = double, otherwise stand"]],
    "legend beside": [HEADER, [*PLAIN[1], "", "S", "Stand"], *PLAIN[2:]],
    "legend above": [KEY, *PLAIN],
    "legend below": [*PLAIN, KEY],
    "list": [["hand", "upcard", "play"], *LIST],
    "list by upcard": [
        ["My chart"],
        ["Dealer's card", "Action", "Player"],
        *sorted([up, play, hand] for hand, up, play in LIST),
        ["", "", "Dealer stands on soft 17"],
    ],
    "list with kinds": [
        ["", "HandType", "PlayerTotal", "DealerCard", "EV_Hit", "BestMove", "Notes"],
        *([str(n), *row[0].split(), row[1], "-0.25", row[2], "ok"] for n, row in enumerate(LIST)),
    ],
    "list with flags": [
        ["total", "is_soft", "pair", "dealer_up", "action"],
        *(
            [hand.split()[1], str("soft" in hand), str(int("pair" in hand)), up, play]
            for hand, up, play in LIST
        ),
    ],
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


@pytest.mark.long_after(9)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_chart(layout):
    assert read(as_csv(LAYOUTS[layout])) == CHART
    assert read(as_workbook(Chart=LAYOUTS[layout])) == CHART


@pytest.mark.long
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


def test_each_kind_of_hand_may_have_a_worksheet():
    parts = {
        "Key": [["R", "Surrender"], ["H", "Hit"]],
        "Splits": [HEADER, *part(PAIRS)],
        "SoftTotals": list(zip(HEADER, *part(SOFT), strict=True)),
        "Hard": [HEADER, *part(HARD, R="H")],
        "Surrender": [HEADER, *part({15: HARD[15], 16: HARD[16]}, H="", S="")],
        "Empty": [],
    }
    assert read(as_workbook(**parts)) == CHART
    assert list(read({"file": "chart.xlsx", "sheet": "Hard"})) == [f"hard {n}" for n in HARD]
    with pytest.raises(ScenarioError, match="'Counting', line 2: hard 12 against 2 has two plays"):
        read(as_workbook(**parts, Counting=[HEADER, ["12", *"SSSSSHHHHH"]]))
    with pytest.raises(ScenarioError, match="'Surrender', line 1: no row names the dealer's"):
        read(as_workbook(**parts | {"Surrender": [["16", "against 9, 10 and A"]]}))


def test_a_scenario_may_say_what_the_codes_mean():
    codes = {number: code.replace("d", "Ds") for code, number in NUMBERS.items()}
    assert read({"file": as_csv([HEADER, *named(**NUMBERS)]), "codes": codes}) == CHART
    file = as_csv([["S = split, T = stand"], HEADER, *named(P="S", S="T")])
    assert read({"file": file, "codes": {"S": "split", "T": "S"}}) == CHART
    with pytest.raises(ScenarioError, match="line 11: 'T' is no play.*codes: {X: Rs"):
        read({"file": file, "codes": {"S": "split"}})


def test_hard_totals_alone_are_not_a_chart(cli):
    finished = cli("odds", "blackjack", "--play", as_csv([HEADER, *part(HARD)]))
    assert finished.status == 2 and "is missing soft 13" in finished.err
    assert "missing: by_total" in finished.err


def test_missing_hands_may_go_by_their_totals():
    unsplit = {f"pair {card}": ["-"] * 10 for card in PAIRS}
    soft = {f"soft {total}": CHART[f"hard {total}"] for total in range(12, 21)}
    form = {"file": as_csv([HEADER, *part(HARD)]), "missing": "by_total"}
    assert read(form) == CHART | soft | unsplit
    as_csv([row for row in PLAIN if "pair" not in row[0] or row[0] == "pair 8"])
    assert read(form) == CHART | unsplit | {"pair 8": ["P"] * 10}


def test_a_typed_chart_may_not_have_two_cases_of_a_code(cli):
    finished = cli("odds", "blackjack", "--play", "{soft 18: S d d d D S S H H H}")
    assert finished.status == 2 and "both D and d" in finished.err


def test_an_older_run_with_two_cases_of_a_code_keeps_its_plays():
    def case(row):
        return {"players": {"p": {"play": {"soft 18": row}, "at": {"t": {"play": {"9": row}}}}}}

    stored = {"scenario": case("d D Ds h"), "cases": [{"differs": {}}]}
    assert respelt(stored)["scenario"] == case(["D", "D", "DS", "H"])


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
        ([[*HEADER, "K"], ["9", *"H" * 10, "S"]], "line 2: hard 9 against 10 has two plays"),
        ([HEADER, ["9", *"H" * 11]], "line 2: the play 'H' stands under no upcard"),
        ([HEADER, ["9", *"0" * 10]], "line 2: '0' is no play"),
        ([HEADER, ["", *"H" * 10]], "line 2: this row has plays, but names no hand"),
        ([HEADER, ["Soft"], ["7", *"H" * 10]], "line 3: 'soft 7' is no hand"),
        ([HEADER, *part(HARD), *part(SOFT)], "line 19: hard 13 against 2 has two plays"),
        ([["S = split"], *PLAIN], "line 1: this legend gives S another meaning"),
        ([*PLAIN, ["D", "Double if you may, else stand"]], "line 37: this legend gives D another"),
        ([*zip(*PLAIN, strict=True), ["S = split", *[""] * 35]], "line 12: this legend gives S"),
        ([["X = split if you may double"], HEADER, *named(P="X")], "line 28: 'X' is no play"),
        ([HEADER, ["15", *"SSSSSHHHXH"]], "line 2: 'X' is no play.*codes: {X: Rs"),
        ([HEADER, ["A", "7", *"H" * 10]], "line 2: .* a hand with a comma needs quotes"),
        ([["hand", "upcard", "play"], *LIST[1:]], "line 10: hard 4 has no play against .* 2"),
        ([["hand", "upcard", "play"], *LIST, ["9", "2", "D"]], "line 352: hard 9 against 2 has"),
        ([["hand", "upcard", "play"], ["9", "12", "D"]], "line 2: '12' is no upcard"),
        ([["hand", "up", "play", "count"], ["9", "2", "D", "1"]], "line 1: the column 'count'"),
        ([["kind", "hand", "up", "play"], ["odd", "9", "2", "D"]], "line 2: unknown kind of hand"),
        ([["kind", "hand", "up", "play"], ["", "9", "2", "D"]], "line 2: the value is missing"),
        ([["soft", "hand", "up", "play"], ["?", "9", "2", "D"]], "line 2: .* not true or false"),
        ([*PLAIN, ["Surrender"], ["16", *"H" * 10]], "line 38: under Surrender, write R or"),
    ],
)
def test_an_unclear_chart_is_refused(rows, message):
    with pytest.raises(ScenarioError, match=f"chart.csv, {message}"):
        read(as_csv(rows))
