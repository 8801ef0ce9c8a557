"""Any input gives a scenario or a ScenarioError, and nothing else."""

import copy
from contextlib import suppress

import pytest
from helpers import GAMES, ROOT
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML
from test_csv_files import FLOOR, HEADED, MACHINE, RATES

import casino
from casino.games.catalogue import KINDS, load_game
from casino.reading import values
from casino.scenario import keys
from casino.scenario.examples import bundled
from casino.scenario.loading import load_scenario

PIECES = [
    *"0 1 00 7 1000 -1 1e9 1e-9 1e999 0.5 50% 1/3 1/0 $ , . ; : / - _ e h min 18:00".split(),
    *"40/h 6s .. ² ٣ null other any ways sum deck".split(),
    *"[ ] { } & * ! | > ' \" # ? &a *a << --- % @ \\ \\x00 \\ud800".split(),
    *[
        " ",
        "\n",
        "\t",
        "\r",
        "\n  ",
        ": ",
        "- ",
        " to ",
        " for ",
        " in ",
        "\x00",
        "\ufeff",
        "red",
        "prime",
    ],
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=6).map("".join) | st.text(max_size=8)
KEYS = sorted(
    {
        *keys.RUN,
        *keys.CASE,
        *keys.TABLE,
        *keys.GROUP,
        *keys.STAKE,
        *keys.RANDOM,
        *(k for kind in KINDS.values() for k in kind.keys),
    }
)
TREES = st.recursive(
    TEXT | st.sampled_from(PIECES) | st.integers(-1, 60) | st.none(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS) | TEXT, inner, max_size=3)
    ),
    max_leaves=5,
)
SCENARIOS = [bundled()[name] for name in ("friday_night", "gamblers_ruin", "round_caps")]
GAME_FILES = [
    *(f for f in sorted(GAMES.glob("*.yaml")) if "python" not in f.read_text()),
    *sorted(ROOT.glob("casino/games/built_in/*")),
]
PARSED = {file: YAML(typ="base").load(file) for file in [*SCENARIOS, *GAME_FILES]}


def loads_or_refuses(load, source):
    try:
        assert load(source)
    except casino.ScenarioError as error:
        assert error.problems and all(problem.cause for problem in error.problems)


@st.composite
def spliced(draw, text):
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(TEXT) + text[at + draw(st.integers(0, 12)) :]
    return text.encode(errors="replace")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.long
@settings(max_examples=600)
@given(TEXT)
def test_values(text):
    for parse in (
        values.money,
        values.probability,
        values.pays,
        values.duration,
        values.clock,
        values.rate,
        values.seed,
    ):
        with suppress(ValueError):
            assert parse(text) >= 0


@pytest.mark.long
@settings(max_examples=300)
@given(
    st.sampled_from(SCENARIOS).flatmap(lambda file: spliced(file.read_text()))
    | st.binary(max_size=40)
)
def test_scenario_text(folder, content):
    (folder / "s.yaml").write_bytes(content)
    loads_or_refuses(load_scenario, folder / "s.yaml")


@pytest.mark.long
@settings(max_examples=600)
@given(st.sampled_from(list(PARSED)), st.data())
def test_any_value_in_any_place(file, data):
    holder = tree = copy.deepcopy(PARSED[file])
    while True:
        key = data.draw(
            st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))
        )
        if isinstance(holder[key], str) or data.draw(st.integers(0, 3)) == 0:
            break
        holder = holder[key]
    holder[data.draw(st.just(key) | st.sampled_from(KEYS)) if isinstance(holder, dict) else key] = (
        data.draw(TREES)
    )
    loads_or_refuses(load_scenario if file in SCENARIOS else load_game, tree)


@pytest.mark.long
@settings(max_examples=400)
@given(spliced(HEADED) | st.binary(max_size=20), spliced(RATES) | TEXT.map(str.encode))
def test_csv_files(folder, strips, rates):
    for name, content in {
        "reels.csv": strips,
        "door.csv": rates,
        "m.yaml": MACHINE.encode(),
        "f.yaml": FLOOR.encode(),
    }.items():
        (folder / name).write_bytes(content)
    loads_or_refuses(load_game, folder / "m.yaml")
    loads_or_refuses(load_scenario, folder / "f.yaml")
