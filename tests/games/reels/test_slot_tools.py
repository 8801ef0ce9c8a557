"""`--set`, `--against`, `tune` and the PAR sheet."""

from collections import Counter
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest
from slot_rules import Stage
from test_reel_mechanics import BASE, CASCADE, WAYS

import casino
from casino.games.catalogue import load_game
from casino.games.reels import counting

TWO_REELS = {
    "kind": "reels", "rows": 1, "lines": [[1, 1]], "strips": [list("aabs"), list("abbs")],
    "pays": {"a": {2: 4}, "b": {2: 2}}, "scatter": {"symbol": "s"},
    "free_spins": {"scatters": 2, "spins": 1},
}  # fmt: skip


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_what_one_changed_pay_does():
    against = casino.odds(TWO_REELS, set={"pays.a.2": 5}).against
    assert against["bets"]["spin"]["rtp"]["change"] == str(Fraction(2, 16) * Fraction(17, 16))
    assert against["bets"]["spin"]["hit_rate"]["change"] == "0"
    changed = [
        (each["part"], each["name"], each["hits"]["change"]) for each in against["combinations"]
    ]
    assert changed == [("lines", "2 a", 0), ("feature lines", "2 a", 0)]
    assert against["combinations"][0]["return"] == {
        "before": "1/2",
        "after": "5/8",
        "change": "1/8",
    }


def test_what_one_changed_stop_does():
    changed = {**TWO_REELS, "strips": [list("asbs"), list("abbs")]}
    by_set = casino.odds(TWO_REELS, set={"strips.0.1": "s"})
    assert by_set.against == casino.odds(changed, against=TWO_REELS).against
    stop = {"strips": "base game", "reel": 1, "stop": 2, "before": "a", "after": "s"}
    assert by_set.against["stops"] == [stop]
    assert by_set.against["bets"]["spin"]["trigger_rate"]["after"] == "1/8"
    assert by_set.bets == casino.odds(changed).bets


def test_set_reaches_a_sheet_of_strips_and_any_kind_of_game(cli):
    Path("r.csv").write_text("Reel 1,Reel 2\na,a\nb,b\n")
    Path("g.yaml").write_text(
        "{kind: reels, rows: 1, strips: r.csv, lines: [[1, 1]], pays: {a: {2: 1}}}"
    )
    assert (
        cli("odds", "g.yaml", "--set", "strips.0.1=a", "--json").json["bets"]["spin"]["rtp"]
        == "1/2"
    )
    wheels = cli("odds", "american_roulette", "--against", "european_roulette", "--json").json
    assert wheels["against"]["bets"]["red"]["rtp"]["change"] == str(
        Fraction(36, 38) - Fraction(36, 37)
    )
    assert "no bet in common" in cli("odds", "lighthouse", "--against", "orchard").err


@pytest.mark.parametrize("target", ["88%", "92%", "96%"])
def test_tuning_lighthouse(target, cli):
    found = cli(
        "tune", "lighthouse", "--return", target, "--keep", "lamp", "--out", "t.yaml", "--json"
    )
    before, after = load_game("lighthouse"), load_game("t.yaml")
    assert abs(after.bets[0].rtp - Fraction(target[:-1]) / 100) <= Fraction(5, 10_000)
    assert after.stated.base.pays == before.stated.base.pays
    assert after.paid_spin.trigger_chance == before.paid_spin.trigger_chance
    assert after.feature_length == before.feature_length
    pairs = zip(before.base.strips, after.base.strips, strict=True)
    moved = [
        both for old, new in pairs for both in zip(old, new, strict=True) if len(set(both)) > 1
    ]
    assert len(moved) == len(found.json["stops"]) <= 8
    assert not {"lamp", "gull"} & {symbol for both in moved for symbol in both}


@pytest.mark.parametrize(
    "machine", [BASE, WAYS, {**CASCADE, "free_spins": None}], ids=["capped", "ways", "cascade"]
)
def test_tuning_the_other_mechanics(machine):
    machine = {**machine, "strips": [strip * 2 for strip in machine["strips"]]}
    target = round(float(casino.odds(machine).bets["spin"].rtp) * 95, 1)
    casino.tune(machine, f"{target}%", out="t.yaml")
    assert float(casino.odds("t.yaml").bets["spin"].rtp) * 100 == pytest.approx(target, abs=0.05)


def test_tuning_keeps_weights_as_weights_and_is_seeded():
    first, again = (casino.tune("orchard", "90%", seed=5) for _ in range(2))
    assert first == again
    assert abs(list(casino.odds(first.definition).bets.values())[-1].rtp - Fraction(9, 10)) <= 5e-4
    weighted = {
        "kind": "reels", "strips": [{"a": 300, "b": 700}] * 2,
        "patterns": [{"match": ["a", "a"], "pays": 10}],
    }  # fmt: skip
    reels = casino.tune(weighted, "80%").definition["strips"]
    assert [sum(map(int, reel.values())) for reel in reels] == [1000, 1000]
    assert int(reels[0]["a"]) * int(reels[1]["a"]) == pytest.approx(80_000, abs=50)
    seeds = {str(casino.tune("lighthouse", "92%", seed=seed).stops) for seed in range(3)}
    assert len(seeds) > 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (
            ["lighthouse", "--return", "5%"],
            1,
            "cannot be reached by this search: the nearest found is",
        ),
        (["lighthouse", "--return", "92"], 2, "write it with a % sign"),
        (["lighthouse", "--return", "92%", "--keep", "lamp,shp"], 2, "did you mean 'ship'"),
        (["keno", "--return", "92%"], 2, "this game has none"),
    ],
)
def test_what_tune_refuses(arguments, status, message, cli):
    finished = cli("tune", *arguments, "--out", "t.yaml")
    assert (finished.status, message in finished.err, Path("t.yaml").exists()) == (
        status,
        True,
        False,
    )


def test_tune_replaces_only_its_own_files(cli):
    Path("mine.yaml").write_text("kind: reels")
    assert "left alone" in cli("tune", "lighthouse", "--return", "92%", "--out", "mine.yaml").err
    assert [
        cli("tune", "lighthouse", "--return", "92%", "--out", "t.yaml").status for _ in "12"
    ] == [0, 0]


def test_awkward_symbols_survive_the_written_file():
    symbols = ["00", "no", "7", "1.50", "a: b", "#1", "null", "é"]
    machine = {
        "kind": "reels", "name": "x: [y]", "rows": 1, "strips": [symbols * 9] * 2,
        "lines": [[1, 1]], "pays": {symbol: {2: 3 + at} for at, symbol in enumerate(symbols)},
    }  # fmt: skip
    found = casino.tune(machine, "82%", out="t.yaml")
    assert load_game("t.yaml").definition == found.definition


def par_of(game, **options):
    casino.odds(game, par="par.xlsx", **options)
    book = openpyxl.load_workbook("par.xlsx")
    return book, {name: list(book[name].values)[1:] for name in book.sheetnames}


@pytest.mark.parametrize("machine", [BASE, WAYS, CASCADE], ids=["capped", "ways", "cascade"])
def test_every_split_of_a_par_sheet_adds_up_to_the_return(machine):
    rtp, (_, rows) = float(casino.odds(machine).bets["spin"].rtp), par_of(machine)
    assert sum(row[7] for row in rows["Combinations"]) == pytest.approx(rtp)
    assert sum(
        row[2] for row in rows["Summary"] if row[1].startswith("Return from")
    ) == pytest.approx(rtp)
    assert [sum(row[at] for row in rows["Win sizes"]) for at in (2, 4)] == pytest.approx([1, rtp])


@pytest.mark.long
def test_win_sizes_against_brute_force():
    machine = {**BASE, "direction": "left", "wild_multipliers": "highest", "cost": 3}
    machine = {**machine, "strips": [strip[:11] for strip in machine["strips"]]}
    del machine["free_spins"], machine["max_win"]
    wins = Counter(won for won, _ in Stage(machine, False).cycle().values())
    sizes = {row[1]: row[2] for row in par_of(machine)[1]["Win sizes"]}
    for name, low, high in (("nothing", 0, 0.01), ("under 1", 0.01, 1), ("2 to under 5", 2, 5)):
        hits = sum(times for won, times in wins.items() if low <= won < high)
        assert sizes[name] == pytest.approx(hits / wins.total())


def test_a_par_sheet_states_the_whole_game():
    book, rows = par_of({**CASCADE, "name": "=Storm"})
    about = dict(rows["Game"])
    assert about["Name"] == "=Storm" and book["Game"]["B2"].data_type == "s"
    assert {"Cascade", "Full screen", "Retrigger", "Largest win", "Direction"} <= set(about)
    reels = [[s for s in column if s] for column in list(zip(*rows["Strips"], strict=True))[2:]]
    assert reels == CASCADE["strips"]
    assert [list(row[1:]) for row in rows["Lines"]] == CASCADE["lines"]
    assert ("base game", "3 a", 1.5, "credits") in rows["Pays"]
    formats = {row[1].value: row[2].number_format for row in book["Summary"].rows}
    assert (formats["Return to player"], formats["Cycle of a free spin"]) == ("0.0000%", "#,##0")


def test_the_hash_follows_the_rules_alone():
    def hash_of(machine):
        return dict(par_of(machine)[1]["Game"])["SHA-256 of the rules"]

    restated = {
        **dict(reversed(TWO_REELS.items())),
        "name": "x",
        "pays": {"B": {2: 2}, "A": {2: "4.0"}},
    }
    assert hash_of(TWO_REELS) == hash_of(restated)
    assert hash_of(TWO_REELS) != hash_of({**TWO_REELS, "strips": [list("abas"), list("abbs")]})


def test_check_and_whole_stakes_do_not_wait_for_a_long_count(run, monkeypatch):
    allowed, count_spins = [], counting.count_spins
    monkeypatch.setattr(counting, "QUICK", 10)
    monkeypatch.setattr(
        counting, "count_spins", lambda s, most: allowed.append(most) or count_spins(s, most)
    )
    scenario = {
        "tables": {"t": {"game": "lighthouse", "min_bet": 1}},
        "players": {"p": {"count": 1, "bankroll": 50, "stake": 1, "rounds": 20}},
    }
    casino.check(scenario)
    whole = run(scenario).runs()
    assert set(allowed) == {10}
    edge = float(load_game("lighthouse").bets[0].edge)
    assert whole.theo_cents[0] == pytest.approx(2000 * edge)
    scenario["players"]["p"]["stake"] = "1.01"  # then rounding is part of the theoretical win
    assert run(scenario).runs().theo_cents[0] > 2020 * edge + 1
