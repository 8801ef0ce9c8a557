"""The manual's examples, run in order in an empty folder.

A block whose first line is a comment with a file's name is saved under that name. A `console` block
is run, and each line shown after a command must be in its output, apart from any `...` at its
ends. A `pycon` block is a doctest.
"""

import doctest
import os
import re
import shlex
from pathlib import Path

import pytest
from helpers import ROOT

from casino.games.catalogue import BUILT_IN, KINDS
from casino.reading import limits
from casino.scenario import keys
from casino.store.tables import SCHEMAS

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [page for page in PAGES if re.search("```(console|pycon)", page.read_text("utf-8"))]


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.long_after(1)
@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, terminal):
    names = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if named := re.match(r"# (\S+\.(?:yaml|py|csv|dl))\n", block):
            Path(named[1]).write_text(block, "utf-8")
        elif language == "console":
            for command, *shown in (
                part.splitlines() for part in re.split(r"(?m)^\$ casino ", block)[1:]
            ):
                finished = terminal(*shlex.split(command))
                output = squeezed(finished.out + finished.err).replace(os.sep, "/")
                assert (finished.status == 0) != any(line.startswith("error:") for line in shown), (
                    output
                )
                parts = [line.removeprefix("...").removesuffix("...") for line in shown]
                assert not [part for part in parts if squeezed(part) not in output], output
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            report = []
            runner = doctest.DocTestRunner(
                optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
            )
            assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(
                report
            )
            names = test.globs
        else:
            assert language in ("sh", "text"), "an example must be one that runs"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        assert not anchor or anchor in anchors(linked), f"{target}#{anchor}"
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text("utf-8")


def test_ci_runs_the_test_command_of_the_readme():
    (command,) = re.findall(r"(?m)^make (?!demo$).*$", PAGES[0].read_text("utf-8"))
    assert f"\n{command} test-all " in (ROOT / ".ci" / "run").read_text()


def test_the_reference_names_every_key_column_and_limit():
    def named(*pages):
        return set(
            re.findall(
                r"\w+", " ".join((ROOT / "docs" / page).read_text("utf-8") for page in pages)
            )
        )

    assert not {
        *keys.RUN,
        *keys.CASE,
        *keys.HOUSE,
        *keys.TABLE,
        *keys.GROUP,
        *keys.STAKE,
        *keys.RANDOM,
    } - named("scenarios.md")
    game_keys = {key for kind in KINDS.values() for key in kind.keys}
    assert not {*BUILT_IN, *KINDS, *game_keys} - named(
        "games.md", "slots.md", "blackjack.md", "poker.md", "run-folder.md"
    )
    assert not {name for schema in SCHEMAS.values() for name in schema.names} - named(
        "run-folder.md"
    )
    text = (ROOT / "docs" / "scenarios.md").read_text("utf-8")
    for name in (
        "FILE_BYTES",
        "NESTING",
        "WRITTEN_VALUES",
        "EXPANDED_VALUES",
        "PLAYERS",
        "ARRIVALS",
        "CASES",
        "NUMBER_DIGITS",
    ):
        assert f" {getattr(limits, name):,} " in text
