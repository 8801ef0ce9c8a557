"""A message names the keyword in Python, and the flag on the command line."""

import ast
import json
import os
import re

import pytest
from helpers import ROOT, one_table

import casino

FLAG = re.compile(r"(?<![-\w])(?<!var\()--[a-z]")  # var(--ink) is CSS


@pytest.mark.parametrize(
    ("command", "first", "keywords", "flags", "in_python", "on_command_line"),
    [
        (
            "odds",
            "prime",
            {"target_edge": "x"},
            "--target-edge x",
            "target_edge: ",
            "--target-edge: ",
        ),
        (
            "odds",
            "prime",
            {"outcome": "x"},
            "--outcome x",
            "with 'target_edge'",
            "with --target-edge",
        ),
        ("tune", "orchard", {"target": "x"}, "--return x --out t.yaml", "target: ", "--return: "),
        ("run", "classic", {"seed": "x"}, "--seed x", "seed: ", "--seed: "),
        ("run", "classic", {"workers": 0}, "--workers 0", "workers: ", "--workers: "),
        ("run", "classic", {"resume": True}, "--resume", "with overwrite=True", "with --overwrite"),
        ("staff", "saturday", {"table": "x"}, "--table x", "table: unknown", "--table: unknown"),
        ("staff", "round_caps", {}, "", "add set={'sweep': None}", "add --set sweep=null"),
        ("bridge_deal", "", {"north": "x"}, "--north x", "north: ", "--north: "),
    ],
)
def test_an_error(cli, command, first, keywords, flags, in_python, on_command_line):
    refused = cli(*command.split("_"), first, *flags.split())
    assert refused.status == 2 and on_command_line in refused.err
    with pytest.raises(casino.ScenarioError) as raised:
        getattr(casino, command)(first, **keywords)
    assert in_python in str(raised.value) and not FLAG.search(str(raised.value))


def test_a_warning(cli):
    assert (
        "With --log 0 it"
        in cli("check", "prime_marathon", "--set", "players.*.rounds=1000000000").err
    )
    with pytest.warns(UserWarning, match="With log=0 it"):
        casino.check("prime_marathon", set={"players.*.rounds": 10**9})


def test_a_path_that_looks_like_an_option_is_shown_as_it_is(cli, write):
    name = "--overwrite overwrite=True.csv"
    write(name, "mine")
    refused = cli("odds", "orchard", f"--par={name}").err
    assert refused.startswith(f"error: {name} exists") and "add --overwrite to" in refused
    with pytest.raises(casino.ScenarioError, match=f"^{name} exists.*add overwrite=True to"):
        casino.odds("orchard", par=name)


@pytest.mark.long
def test_an_error_that_is_made_in_a_worker(cli, write):
    write(
        "advice.py",
        "import os\nfrom casino.wording.keywords import mention\n"
        "def advise(player):\n"
        "    raise ValueError(f\"add {mention('overwrite', True)} in {os.getpid()}.\")\n"
        "    yield\n",
    )
    scenario = one_table("prime", behaviour={"file": "advice.py", "function": "advise"}, rounds=1)
    write("floor.yaml", json.dumps(scenario | {"replications": 4}))
    failed = cli("run", "floor.yaml", "--workers", 2, "--allow-python")
    assert "add --overwrite in" in failed.err and f"in {os.getpid()}." not in failed.err
    with pytest.raises(casino.RunError, match="add overwrite=True in"):
        casino.run("floor.yaml", "other", workers=2, allow_python=True)


def test_no_message_has_a_flag_written_into_it():
    # These hold the commands' help, or write out whole commands.
    spell_flags = {"options.py", "keywords.py", "request.py", "manifest.py", "running.py"}
    spell_flags.add("reactions.py")
    speakers = re.compile(r"\w*Error|Where|error|warn|note|option|from_python")
    found = []
    for file in (ROOT / "casino").rglob("*.py"):
        if file.parent.name == "cli" or not FLAG.search(source := file.read_text("utf-8")):
            continue
        nodes = list(ast.walk(ast.parse(source)))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        if file.name in spell_flags:
            calls = (node for node in nodes if isinstance(node, ast.Call))
            said = (c for c in calls if speakers.fullmatch(ast.unparse(c.func).split(".")[-1]))
            nodes = [part for call in said for part in ast.walk(call)]
        texts = (n for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
        found += [f"{file.name}:{text.lineno}" for text in texts if FLAG.search(str(text.value))]
    assert not found


def test_a_hint_in_an_answer(cli):
    assert "Choose one with --bet" in cli("odds", "sic_bo", "--stake", 5).out
    assert "Choose one with 'bet'" in repr(casino.odds("sic_bo", stake=5))


def test_a_run_that_stopped_says_how_to_go_on(cli, write):
    write("fails.py", "def fail(player):\n    raise ValueError\n    yield\n")
    scenario = one_table("prime", behaviour={"file": "fails.py", "function": "fail"}, rounds=1)
    write("floor.yaml", json.dumps(scenario))
    assert cli("run", "floor.yaml", "--out", "day", "--allow-python").status == 1
    assert "--allow-python --out day --resume" in cli("report", "day").err
    with pytest.raises(casino.ScenarioError, match="with out='day' and resume=True"):
        casino.load("day")
