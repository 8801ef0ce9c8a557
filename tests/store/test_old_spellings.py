"""An older run still opens, with its old meaning, though its scenario would be refused today."""

import json

import pytest
from helpers import one_table, same_rows
from test_migrations import as_format_2

import casino
from casino.scenario.loading import load_scenario

WHEEL = "european_roulette"
EVENING = {"opens": "18:00", "duration": "3h"}
REELS = {"kind": "reels", "rows": 1, "strips": [["a", "blank"]] * 3, "lines": [[1, 1, 1]]}


def floor(game=WHEEL, table=None, top=None, **players):
    players = {"count": 3, "rounds": 12, **players}
    return one_table(game, table, **players) | (top or {})


def draws(when, **keys):
    cases = [{"when": when, "pays": "1 to 1"}, {"when": "other", "pays": "lose"}]
    draw = {"cases": cases, **keys.pop("draw", {})}
    return floor({"kind": "draws", "bag": "cards", "draw": draw, **keys})


def emptied(**keys):
    return draws(1, bag=["a", "b"], draw={"take": 2, "score": {"count": "a"}}, **keys)


FRIDAYS = {"Tue 10:00": "3/h", "Fri 18:00": "40/h"}
MONDAYS = {"Mon 18:00": "3/h", "Tue 18:00": "40/h"}
# What was stored, and what it meant.
SPELLINGS = {
    "none": (
        floor(table={"seats": "unlimited"}, patience="none", top={"house": {"cashiers": "none"}}),
        floor(),
    ),
    "then": (floor(then={"t": "20%", "leave": "20%"}), floor(then={"t": 1, "leave": 1})),
    "bets": (floor(bets={"red": "10%", "odd": "30%"}), floor(bets={"red": 1, "odd": 3})),
    "choice": (
        floor(stake={"choice": {5: "10%", 9: "30%"}}),
        floor(stake={"choice": {5: 1, 9: 3}}),
    ),
    "weekday": (
        floor(arrivals=FRIDAYS, top=EVENING),
        floor(arrivals=FRIDAYS, top=EVENING | {"opens": "Mon 18:00"}),
    ),
    "next day": (
        floor(table={"opens": "17:00"}, top={"opens": "18:00"}),
        floor(table={"opens": "next day 17:00"}, top={"opens": "18:00"}),
    ),
    "left over": (
        floor(arrivals={"19:00": "2/h", "20:00": "6/h"}, top=EVENING),
        floor(arrivals={"18:00": "6/h", "19:00": "2/h", "20:00": "6/h"}, top=EVENING),
    ),
    "left-over tables": (
        floor(
            table={"count": {"19:00": 1, "20:00": 2}, "min_bet": {"19:00": 5, "20:00": 20}},
            top=EVENING,
        ),
        floor(
            table={
                "count": {"18:00": 2, "19:00": 1, "20:00": 2},
                "min_bet": {"18:00": 20, "19:00": 5, "20:00": 20},
            },
            top=EVENING,
        ),
    ),
    "part of a week": (
        floor(arrivals=MONDAYS, top=EVENING),
        floor(arrivals=MONDAYS, top=EVENING | {"opens": "Mon 18:00"}),
    ),
    "signs": (floor(goal="+1020", bets="split:-1--2"), floor(goal=1020, bets="split:1-2")),
    "idle": (floor(layout={"red": 5}, stake=10), floor(layout={"red": 5})),
    "idle system": (
        floor(layout={"red": 5}, stake={"strategy": "martingale", "base": 5}),
        floor(layout={"red": 5}),
    ),
    "odds": (
        floor("craps", layout={"pass": "2x", "pass_odds": "3x"}),
        floor("craps", layout={"pass": 20, "pass_odds": 30}),
    ),
    "cards": (draws(">= 7"), draws("7..10")),
    "empties": (emptied(), emptied(replace=False)),
    "runs": (
        floor(REELS | {"pays": {"a": {2: 3, 3: 1}}}),
        floor(REELS | {"pays": {"a": {2: 3}}}),
    ),
}


def as_stored(value):
    if isinstance(value, dict):
        return {str(key): as_stored(item) for key, item in value.items()}
    return list(map(as_stored, value)) if isinstance(value, list) else str(value)


@pytest.mark.long_after(1)
@pytest.mark.parametrize("name", SPELLINGS)
def test_it_is_audited_and_replayed_as_it_was_meant(cli, tmp_path, name):
    old, meant = SPELLINGS[name]
    with pytest.raises(casino.ScenarioError):
        load_scenario(old)
    for folder in ("old", "meant"):
        casino.run(meant, seed=3, out=tmp_path / folder, workers=1, engine="events")
    file = as_format_2(tmp_path / "old") / "manifest.json"
    manifest = json.loads(file.read_text())
    manifest["scenario"] |= as_stored(old)
    file.write_text(json.dumps(manifest))

    assert cli("audit", tmp_path / "old").status == 0
    again = cli("replay", tmp_path / "old", "--replication", 0, "--out", tmp_path / "again")
    assert again.status == 0, again.err
    same_rows(tmp_path / "again", tmp_path / "meant")
    assert cli("audit", tmp_path / "again").status == 0
