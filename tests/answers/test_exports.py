from codecs import BOM_UTF8
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import one_table
from matplotlib.figure import Figure
from scipy.io import loadmat, savemat

import casino
from casino.answers import export
from casino.store import reading, spreadsheets
from casino.store.tables import from_arrow

ROUNDS = {"players.slot_players.rounds": 50, "players.roulette_players.rounds": 20}


def test_the_classic_day_in_every_format(run, cli):
    folder, day = run("classic", set=ROUNDS).path, casino.classic_day(50, 20, seed=1)
    for to in ("csv", "xlsx", "mat"):
        assert cli("export", folder, "--to", to).status == 0
    mat = loadmat(folder / "export" / "classic.mat")
    assert (mat["SlotPlayers"] == day.slot_players).all() and (
        mat["RoulettePlayers"] == day.roulette_players
    ).all()
    assert (
        mat["HouseEarnings"].shape == (51, 1)
        and (mat["HouseEarnings"][:, 0] == day.house_earnings).all()
    )
    book = pd.read_excel(folder / "export" / "classic.xlsx", sheet_name=None)
    for name, sheet in book.items():
        pd.testing.assert_frame_equal(
            pd.read_csv(folder / "export" / f"{name}.csv"), sheet, check_dtype=False
        )
    assert (book["roulette_players"].set_index("round").to_numpy() == day.roulette_players).all()
    assert book["summary"].win.iloc[-1] == day.house_earnings[-1]


NIGHT = {
    "opens": "Fri 23:30",
    "duration": "2h",
    "house": {"tax": "10%"},
    "tables": {"wheel": {"game": "european_roulette", "count": 2, "cost_per_hour": 15}},
    "players": {
        "p": {"arrivals": "6/h", "bankroll": 900, "stake": 10, "bets": "red", "rounds": 10}
    },
    "cases": {"Today": {}, "=Dearer": {"players.p.stake": 20}},
}


def first_row(sheet):
    return {header.value: cell for header, cell in zip(sheet[1], sheet[2], strict=True)}


def test_a_workbook_opens_on_an_overview_and_its_tables_say_where_and_when(run, cli):
    results = run(NIGHT, replications=8, log=0, engine="events")
    (file,) = cli("export", results.path, "--to", "xlsx", "--summary-only", "--json").json["files"]
    book = openpyxl.load_workbook(file)
    assert book.sheetnames == ["overview", "summary", "by_pit", "by_hour"]
    assert (book.active["B3"].value, book.active["B3"].data_type) == ("=Dearer", "s")
    today = first_row(book.active)
    assert (today["Opens"].value, today["Closes"].value) == ("Fri 23:30", "Sat 01:30")
    assert "$" in today["Expected profit ($)"].number_format
    games = first_row(book["summary"])
    assert list(games)[:2] == ["case", "name"] and "$" in games["win_low"].number_format
    assert not any("$" in games[key].number_format for key in ("wagers", "players.p.stake"))

    assert cli("export", results.path, "--to", "csv", "--out", ".").status == 0
    overview, pits, by_hour, hours, players = (
        pd.read_csv(f"{name}.csv") for name in ("overview", "by_pit", "by_hour", "hours", "players")
    )
    # The wheel keeps 1/37 of the handle, less the tax, and each open hour costs $15.
    hours["profit"] = (0.9 * hours.handle_cents / 37 - hours.cost_cents) / 100 / 8
    by_case = list(hours.groupby("case").profit.sum())
    for sheet in (overview, pits):
        assert list(sheet["Expected profit ($)"]) == pytest.approx(by_case, abs=0.01)
    summary = pd.read_csv("summary.csv").query("game == 'all games'")
    assert list(summary.expected_profit) == pytest.approx(by_case)
    sums = hours.groupby(["name", "pit", "weekday", "clock"]).profit.sum()
    shown = by_hour.set_index(["Name", "Pit", "Weekday", "Hour from"])["Expected profit ($)"]
    assert shown.to_dict() == pytest.approx(sums.to_dict(), abs=0.01)
    assert ("'=Dearer", "wheel", "Sat", "00:30") in sums

    arrived = pd.Timestamp("2024-01-05 23:30") + pd.to_timedelta(players.arrived_ms, unit="ms")
    assert list(players.weekday + players.clock) == list(arrived.dt.strftime("%a%H:%M"))
    assert set(players.pit.dropna()) == {"wheel"}
    for table in (hours, players):
        assert list(table["players.p.stake"]) == list(10 + 10 * table.case)
    assert "has no summary" in cli("export", results.path, "--to", "mat", "--summary-only").err


# Nineteen bets on red lose one stake on average, so the house expects the stakes of those who stay.
FOUR = one_table("american_roulette", count=4, bets="red", rounds=19) | {"replications": 4}


def test_the_overview_gives_the_verdict_and_does_not_flatter_an_empty_floor(run):
    cases = {"Today": {}, "Dearer": {"tables.t.min_bet": 25}}
    floor = FOUR | {"cases": cases, "assumptions": {"players.p.priced_out_at": [1.2, 3]}}
    (file,) = casino.export(run(floor, log=0, engine="events"), "xlsx", summary_only=True)
    sheet = pd.read_excel(file, keep_default_na=False)
    rows, below = sheet[:4], " ".join(sheet.Case[4:])
    assert list(rows.Name) == ["Today", "Dearer"] * 2
    assert rows.Assuming[0] == "p: priced out at 1.2"
    assert list(rows.Verdict) == ["clearly best", "no sound choice", "", "clearly best"]
    assert list(rows['Gain over "Today" ($)']) == [0, -40, 0, 60]
    assert list(rows["Priced out"]) == [0, 1, 0, 0]
    assert "nobody placed a bet" in rows.Cautions[1]
    assert "the choice depends on players.p.priced_out_at" in below


@pytest.mark.long
def test_the_overview_of_a_sweep_and_the_note_on_a_slow_workbook(run, cli, monkeypatch):
    floor = FOUR | {"sweep": {"tables.t.min_bet": [10, 15]}}
    folder = run(floor, log=0, engine="events").path
    monkeypatch.setattr(export, "SLOW_WORKBOOK_ROWS", 40)
    assert "--summary-only leaves them out" in cli("export", folder, "--to", "xlsx").err
    assert "slow" not in cli("export", folder, "--to", "csv").err
    rows = pd.read_csv(folder / "export" / "overview.csv", keep_default_na=False)
    assert list(rows.Verdict) == ["", "clearly best"]
    assert list(rows['Gain over "t: $10 minimum" ($)']) == [0, 20]


def test_a_long_table_goes_on_in_further_sheets(run, cli, monkeypatch):
    monkeypatch.setattr(spreadsheets, "SHEET_ROWS", 21)
    results = run("classic", set=ROUNDS)
    assert "goes on in 'house_earnings (3)'" in cli("export", results.path, "--to", "xlsx").err
    book = pd.read_excel(results.path / "export" / "classic.xlsx", sheet_name=None)
    whole = pd.concat([sheet for name, sheet in book.items() if name.startswith("house_earnings")])
    assert list(whole.house_earnings) == list(results.house_earnings())
    assert "players (2)" not in book  # its 20 rows just fit


def test_names_stay_text_in_spreadsheets_and_file_names(run, cli):
    scenario = one_table("prime", rounds=3) | {"name": "../../up"}
    group = scenario["players"].pop("p")
    scenario["players"] = {"=1+1": group, "../runs": group, "runs": group}
    folder = run(scenario).path
    for to in ("csv", "xlsx", "mat"):
        assert cli("export", folder, "--to", to).status == 0
    names = {file.name for file in (folder / "export").iterdir()}
    assert {"up.xlsx", "up.mat", "1_1.csv", "runs.csv", "runs_2.csv", "runs_3.csv"} <= names
    assert pd.read_csv(folder / "export" / "players.csv").group[0] == "'=1+1"
    cell = openpyxl.load_workbook(folder / "export" / "up.xlsx")["players"]["D2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_names_that_excel_and_windows_would_garble_or_refuse(run, cli):
    scenario = one_table("prime", rounds=3) | {"name": "Con"}
    scenario["players"] = dict.fromkeys(["History", "Gäste", "aux"], scenario["players"]["p"])
    folder = run(scenario).path
    for to in ("csv", "xlsx"):
        assert cli("export", folder, "--to", to, "--out", ".").status == 0
    text = Path("players.csv").read_bytes()
    assert text.startswith(BOM_UTF8 + b"case,") and "Gäste".encode() in text
    assert Path("aux_2.csv").exists()
    assert openpyxl.load_workbook("Con_2.xlsx").sheetnames[-3:] == ["History_", "Gäste", "aux"]


def test_a_par_sheet_has_a_byte_order_mark(cli):
    file = Path("par.csv")
    for _ in range(2):
        assert cli("odds", "orchard", "--par", file).status == 0
        assert file.read_bytes().startswith(BOM_UTF8 + b"Summary,")


def test_matlab_gets_doubles_and_a_note_where_they_are_rounded(run, cli):
    results = run(one_table("prime", rounds=3, count=2, bankroll=10**15, buy_in=100))
    notes = cli("export", results.path, "--to", "mat", "--out", ".", "--json").json["notes"]
    assert [note.split()[0] for note in notes] == ["Players.start_cents", "Players.end_cents"]
    mat = loadmat(next(Path().glob("*.mat")), mat_dtype=True)
    for table in ("Runs", "Players", "Hours"):
        assert {column.dtype.kind for column in mat[table][0, 0]} <= set("fbO")
    assert mat["Runs"]["win_cents"][0, 0] == results.runs().win_cents[0]


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("variable", "named", "players"),
    [
        ("Players", "the table players", {"count": 2000, "rounds": 1}),
        ("P", "the matrix p", {"count": 2, "rounds": 3000, "bankroll": 10**6}),
    ],
)
def test_a_variable_too_large_for_matlab(run, cli, monkeypatch, variable, named, players):
    folder = run(one_table("prime", {"seats": 2000, "pace": "1s"}, **players)).path
    (file,) = cli("export", folder, "--to", "mat", "--json").json["files"]
    savemat("alone.mat", {variable: loadmat(file)[variable]}, long_field_names=True)
    size = Path("alone.mat").stat().st_size - 128  # less the file's header
    monkeypatch.setattr(export, "MAT_VARIABLE_BYTES", size - 8)
    refused = cli("export", folder, "--to", "mat", "--out", "none")
    assert refused.status == 2 and f"{named} would pass the 2 GB" in refused.err
    assert not list(Path("none").iterdir())
    monkeypatch.setattr(export, "MAT_VARIABLE_BYTES", 1.1 * size)
    assert cli("export", folder, "--to", "mat").status == 0


def test_filters_batches_and_warm_up(run):
    results = run("classic", replications=3, log="all")
    whole = results.wagers()
    picked = whole[(whole.replication == 1) & whole.player.isin([2, 12])].reset_index(drop=True)
    assert results.wagers(replication=1, player=[2, 12]).equals(picked)
    assert results.wagers(
        outcome=0, game="classic_roulette", columns=["outcome"]
    ).outcome.unique().tolist() == ["0"]
    assert pd.concat(results.batches(), ignore_index=True).equals(whole)
    late = results.wagers(warm_up="1h").stake_cents.sum()
    assert 0 < late == results.hours(warm_up="1h").handle_cents.sum()
    assert results.tables(warm_up="1h").handle.sum() == pytest.approx(late / 100 / 3)
    assert results.wagers(table="SLOTS").equals(results.wagers(group="slot_players"))
    for empty in ({"replication": 3}, {"case": 1}, {"group": "nobody"}):
        with pytest.raises(casino.ScenarioError, match="has no|unknown group"):
            results.wagers(**empty)
    with pytest.raises(casino.ScenarioError, match="did you mean 'player'"):
        results.wagers(playr=1)


@pytest.mark.long
def test_filters_skip_parts_and_row_groups(run, monkeypatch):
    results, decoded = run("round_caps", replications=4, log=3), []

    def watched(batch):
        decoded.append(batch.num_rows)
        return from_arrow(batch)

    monkeypatch.setattr(reading, "from_arrow", watched)
    other = results.path / next(results._run.parts("wagers", {"case": range(1, 2)})).path
    other.write_bytes(other.read_bytes()[::-1])
    assert len(results.wagers(case=[0, 2], replication=[0, 2])) > 0
    decoded.clear()
    assert results.wagers(case=0, round=10**6).empty and not decoded
    with pytest.raises(casino.RunError, match="damaged"):
        results.batches()  # at the call, before any piece is taken


def test_odd_filters_and_columns(run):
    results = run("classic")
    whole, hours = results.wagers(), results.hours()
    assert results.wagers(player=[]).dtypes.equals(whole.dtypes)
    assert results.wagers(columns=[]).shape == (len(whole), 0)
    assert list(results.wagers(columns=["bet", "case"], player=2)) == ["bet", "case"]
    assert results.hours(hour=[0, 1], warm_up="1h").hour.unique().tolist() == [1]
    assert 0 < len(results.hours(hold=np.nan)) == hours.hold.isna().sum()


def test_plots_are_figures_of_the_data(run):
    results = run("round_caps")
    customers, house = results.plot_customers(), results.plot_house_earnings()
    assert isinstance(customers, Figure) and customers.get_suptitle() == "Customers POV"
    for figure in (customers, house):
        assert [axes.get_title() for axes in figure.axes] == [
            f"{n},000 rounds" for n in (1, 2, 3, 4)
        ]
    assert np.array_equal(house.axes[0].lines[-1].get_ydata(), results.house_earnings())
    assert house._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(casino.ScenarioError, match="ten replications"):
        results.plot_daily_results()
