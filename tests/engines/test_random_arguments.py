"""A behaviour's arguments that are drawn for each visit."""

import json
from fractions import Fraction

import numpy as np
import pytest
from helpers import assert_near, rows_of
from own_code_floors import MINUTE, idler

import casino
from casino.reading import values
from casino.store.manifest import Part
from casino.store.migrations.columns import in_format


def drawn(stated, annotation=None, visits=40, **others):
    seen = []

    def behaviour(player, value, **rest):
        seen.append(value)
        yield from ()

    if annotation:
        behaviour.__annotations__["value"] = annotation
    code = {"function": behaviour, "value": stated, **others}
    rows_of(idler(code, {"seats": visits}, count=visits))
    return seen


@pytest.mark.parametrize(
    ("stated", "annotation", "expected"),
    [
        ({"uniform": [-1, 1]}, None, {-1, 0, 1}),
        ({"uniform": ["$5", "$7"]}, None, {"$5", "$6", "$7"}),
        ({"uniform": ["$5", "$5.01"]}, str, {"$5", "$5.01"}),
        ({"uniform": [0, "2ms"]}, None, {"0ms", "1ms", "2ms"}),
        ({"choice": {"red": 1, "5min": 1, "25%": 1, 7: 0}}, None, {"red", "5min", 0.25}),
        ({"choice": {17: 1, "00": 1}}, str, {"17", "00"}),
        ({"choice": {"1/3": 1}}, Fraction, {Fraction(1, 3)}),
    ],
)
def test_a_drawn_argument_arrives_as_a_fixed_one_does(stated, annotation, expected):
    assert {(type(v), v) for v in drawn(stated, annotation)} == {(type(v), v) for v in expected}


@pytest.mark.long_after(1)
@pytest.mark.parametrize(
    ("stated", "annotation", "mean", "variance"),
    [
        ({"exponential": 1}, None, 1, 1 + 1 / 4),  # rounding adds at most a quarter
        ({"uniform": [0, 1]}, float, 1 / 2, 1 / 12),
        ({"exponential": "1min"}, None, MINUTE, MINUTE**2),
        ({"lognormal": {"median": 0.5, "sigma": 0.5}}, None, 0.56657, 0.09117),
    ],
)
def test_drawn_arguments_have_their_means(stated, annotation, mean, variance):
    seen = drawn(stated, annotation, visits=1000)
    amounts = [values.duration(each) if isinstance(each, str) else each for each in seen]
    assert_near(np.mean(amounts), mean, variance, 1000)


def test_each_argument_has_a_stream_of_its_own():
    wide = {"uniform": [0, 10**9]}
    assert drawn(wide) == drawn(wide, another=wide) and len(set(drawn(wide))) == 40


def test_a_mapping_can_still_be_passed():
    stated = {"choice": {"a": 1}}
    assert drawn(stated, dict, 1) == drawn(stated, None, 1, random_arguments=False) == [stated]
    with pytest.raises(casino.ScenarioError, match="random_arguments: false"):
        drawn({"uniform": ["red", "blue"]})


def test_an_older_run_keeps_its_mappings_and_its_records(cli, write, tmp_path):
    write(
        "mine.py",
        "def bet(player, plan):\n    yield plan['uniform'][1]\n"
        "def note(floor):\n    floor.record('one', 1)\n    yield floor.wait('1min')\n",
    )
    write(
        "floor.yaml",
        "seed: 1\nreplications: 2\nprocesses: [{file: mine.py, function: note}]\n"
        "tables: {t: {game: prime}}\nplayers:\n  p:\n    count: 1\n    bankroll: 50\n"
        "    behaviour: {file: mine.py, function: bet, plan: {uniform: [100, 700]}}\n",
    )
    command = "run", "floor.yaml", "--out", "old", "--allow-python", "--no-report"
    assert cli(*command, "--set", "players.p.behaviour.random_arguments=false").status == 0
    manifest = json.loads((file := tmp_path / "old" / "manifest.json").read_text())
    del manifest["scenario"]["players"]["p"]["behaviour"]["random_arguments"]
    del manifest["scenario"]["warm_up"]
    parts = [in_format(2, file.parent, Part(**part))._asdict() for part in manifest["parts"]]
    file.write_text(json.dumps(manifest | {"format_version": 2, "parts": parts}))

    assert list(casino.load("old").records().player) == [-1, -1]
    next(file.parent.glob("wagers/*")).unlink()
    assert (done := cli(*command, "--resume")).status == 0, done.err
    again = casino.replay("old", 1, allow_python=True, out="again")
    assert [*casino.load("old").wagers().stake_cents, *again.wagers().stake_cents] == [700, 700]
