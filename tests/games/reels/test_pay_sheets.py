"""A machine's pays, read from a sheet."""

import pytest
from small_machines import SMALL

import casino
from casino.games.catalogue import load_game


@pytest.mark.parametrize(
    "sheet",
    [
        "Symbol,3-4,5+\na,1,2.5\nb,-,7\n",
        "Pays\n\nCluster size;a;b\n5 or more;2,5;7\n3 to 4;1;\n",
        "Symbol,Count,Pay,Notes\na,3,1,x\na,5,2.5,\nb,5,7,\n",
        ",Symbol,,3-4,,5+,\n,a,,1,,2.5,\n,b,,-,,7,\n",
        "Pays,,,,\n,Symbol,,3-4,5+\n,a,,1,2.5\n,b,,,7\n",
        "Symbol,2,3-4,5+\na,,1,2.5\nb,,,7\n",
        "Symbol,,Count,Pay\na,,3,1\na,,5,2.5\nb,,5,7\n",
        "Count,a,,b,x\n3,1,,,\n5,2.5,,7,\n",
    ],
)
def test_pays_from_a_sheet(sheet, write):
    clusters = SMALL | {"lines": "clusters"}
    game = load_game(clusters | {"pays": str(write("pays.csv", sheet))})
    assert game.stated == load_game(clusters | {"pays": {"a": {3: 1, 5: 2.5}, "b": {5: 7}}}).stated
    assert load_game(game.definition).stated == game.stated


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("Symbol,3,4\na,1,\n", "4 of a has no pay"),
        ("Symbol,2-3,5\na,1,2\n", "4 of a is in no range"),
        ("Symbol,3+,5\na,1,2\n", "two pays for 5"),
        ("Symbol,3,4-May\na,1,2\n", "is not a count"),
        ("a,1,2\nb,3,4\n", "has no header"),
    ],
)
def test_a_doubtful_sheet_of_pays_is_refused(sheet, message, write):
    with pytest.raises(casino.ScenarioError, match=message):
        load_game(SMALL | {"lines": "clusters", "pays": str(write("pays.csv", sheet))})
