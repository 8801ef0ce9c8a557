"""A stored run whose bridge bet has a condition that is refused today opens, as it was played."""

import json

import pytest
from helpers import one_table, same_rows
from test_migrations import as_format_2

import casino


@pytest.mark.long
@pytest.mark.parametrize(
    ("stored", "played"),
    [
        ("losers(north) and losers(south) <= 7", "losers(north) > 0 and losers(south) <= 7"),
        ("spades(north) == 5-4", "spades(north) == 1"),
        ("hcp(north) > 9\nshape(north, 5333 + any 4333) # flat", "shape(north, any 4333)"),
        ("(15 <= hcp(north) <= 17) and aces(north)", "aces(north) > 0"),
    ],
)
def test_it_is_audited_and_replayed(stored, played, cli, tmp_path):
    game = {"kind": "bridge", "when": played, "pays": "1 to 1"}
    scenario = one_table("g", stake=1, rounds=30) | {"games": {"g": game}}
    for folder in ("old", "played"):
        casino.run(scenario, seed=3, out=tmp_path / folder, workers=1, engine="events")
    file = as_format_2(tmp_path / "old") / "manifest.json"
    text = file.read_text()
    assert json.dumps(played) in text
    file.write_text(text.replace(json.dumps(played), json.dumps(stored)))
    with pytest.raises(casino.ScenarioError):
        casino.odds(game | {"when": stored})

    assert cli("audit", tmp_path / "old").status == 0
    again = cli("replay", tmp_path / "old", "--replication", 0, "--out", tmp_path / "again")
    assert again.status == 0, again.err
    same_rows(tmp_path / "again", tmp_path / "played")
