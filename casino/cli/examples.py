"""`casino examples`."""

from __future__ import annotations

from casino.cli import output
from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.games.catalogue import BUILT_IN
from casino.scenario.examples import bundled
from casino.wording.text_table import TextTable


def answer(name: str | None, as_json: bool) -> None:
    texts = {stem: file.read_text(encoding="utf-8") for stem, file in bundled().items()}
    about = {stem: text.split("\n")[0].removeprefix("# ") for stem, text in texts.items()}
    stem = fold(name or "").removesuffix(".yaml")
    if name and stem not in texts:
        raise ScenarioError(f"no bundled scenario is called {quote(name)}; {suggest(name, texts)}")
    if as_json:
        output.show_json(
            {"name": stem, "text": texts[stem]} if name else {"scenarios": about, "games": BUILT_IN}
        )
    elif name:
        print(texts[stem], end="")
    else:
        output.show(
            TextTable(["Scenario", "About"], list(about.items()), labels=2),
            f"Built-in games: {', '.join(BUILT_IN)}.",
            "Play one with `casino run NAME`, or print it with `casino examples NAME`.",
        )
