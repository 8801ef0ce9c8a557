import hashlib
import json
import re

import pandas as pd
import pytest
from helpers import one_table, prizes

from casino.auditing.run import audit
from casino.store import reading


def alter(folder, table, change, rows=None):
    """Rewrite a table's first part, and make the manifest agree with it."""
    manifest = json.loads((folder / "manifest.json").read_text())
    part = next(part for part in manifest["parts"] if part["path"].startswith(table))
    frame = pd.read_parquet(file := folder / part["path"])
    change(frame)
    frame = frame.iloc[:rows]
    frame.to_parquet(file, index=False)
    part |= {
        "sha256": hashlib.sha256(file.read_bytes()).hexdigest(),
        "bytes": file.stat().st_size,
        "rows": len(frame),
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.fixture
def folder(run, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_ROWS", 97)
    return run("classic", set={"players.*.rounds": 40}, replications=3, log=2, engine="events").path


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("table", "column", "row"),
    [
        *(
            ("wagers", column, 444)
            for column in ("payout_cents", "stake_cents", "balance_cents", "house_cents", "round")
        ),
        ("wagers", "balance_cents", 97),
        ("players", "end_cents", 23),
        ("events", "amount_cents", 0),
        ("wagers", "table_round", 444),
        ("players", "waited_ms", 23),
        ("hours", "profit_cents", 3),
        ("hours", "handle_cents", 3),
        ("hours", "theo_cents", 3),
        ("runs", "theo_cents", 1),
        ("runs", "win_cents", 1),
        ("runs", "lowest_cents", 0),
    ],
)
def test_one_altered_cent_is_found_though_the_hashes_match(cli, folder, table, column, row):
    assert cli("audit", folder).status == 0

    def one_more(frame):
        frame.loc[row, column] += 1

    alter(folder, table, one_more)
    failed = cli("audit", folder)
    assert failed.status == 1 and re.search(rf"{table}/\S+parquet, row {row} \(case 0", failed.err)


def test_a_payout_is_rechecked_even_if_every_balance_follows_it(folder):
    def pay_more(frame):
        frame.loc[5, "payout_cents"] += 1
        frame.loc[5:, "house_cents"] -= 1
        frame.loc[(frame.index >= 5) & (frame.player == frame.player[5]), "balance_cents"] += 1

    alter(folder, "wagers", pay_more)
    assert re.search("row 5 .*the game pays", audit(folder).fault)


def test_a_dropped_row_and_a_second_ball_are_found(folder):
    def second_ball(frame):
        row = frame.query(
            "game == 'classic_roulette' and bet == 'low' and payout_cents == 0 and player > 10"
        ).index[0]
        frame.loc[row, "outcome"] = "35" if frame.outcome[row] == "36" else "36"

    alter(folder, "wagers", lambda frame: None, rows=-1)
    assert "players/" in audit(folder).fault
    alter(folder, "wagers", second_ball)
    assert "two outcomes" in audit(folder).fault


def test_the_z_score_of_six_players_on_red(run, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_ROWS", 100)  # rounds straddle blocks
    results = run(one_table("american_roulette", count=6, bets="red", rounds=200, bankroll=5000))
    luck, win = audit(results.path).luck[0]["american_roulette"], results.runs().win_cents[0]
    assert luck.z == pytest.approx(
        (win - 200 * 60_00 / 19) / (60_00 * (200 * (1 - 1 / 19**2)) ** 0.5)
    )
    assert luck.dominance is None


def test_the_expectation_includes_rounding(run):
    scenario = one_table(
        {"kind": "prizes", "stake": 2, "prizes": {3: "1/2"}},
        {"min_bet": 0},
        stake="0.01",
        rounds=100,
    )
    assert audit(run(scenario).path).luck[0]["own"].expected == pytest.approx(50)
    for engine in ("events", "fast"):
        assert list(run(scenario, replications=2, engine=engine).runs().theo_cents) == [50, 50]


def test_it_says_when_a_few_wagers_dominate(run, cli):
    scenario = one_table(prizes(x2="2/5"), {"count": 2}, rounds=300, bankroll=10**6)
    scenario["players"]["whale"] = {"count": 1, "bankroll": 10**6, "stake": 10**5, "rounds": 1}
    assert "a few wagers dominate" in cli("audit", run(scenario).path).out
