"""`casino examples`: the bundled scenarios and the built-in games."""

from __future__ import annotations

from casino.answers.answer import Answer, Parts
from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.games.catalogue import BUILT_IN, FILES, KINDS, RULES
from casino.scenario.examples import bundled
from casino.wording.text_table import TextTable


class ExampleList(Answer):
    scenarios: dict[str, str]  # what each is about
    games: list[str]

    def text_parts(self) -> Parts:
        return [
            TextTable(["Scenario", "About"], list(self.scenarios.items()), labels=2),
            f"Built-in games: {', '.join(self.games)}.",
            "Play a scenario with `casino run NAME`, and see a game's odds with "
            "`casino odds NAME`.\nPrint the file of either with "
            "`casino examples NAME`. A file that it names is printed in the same way, as in "
            "`casino examples pit_boss.py`.",
        ]

    def frame_rows(self) -> list[dict[str, str]]:
        return [{"scenario": name, "about": about} for name, about in self.scenarios.items()]


def every_example() -> ExampleList:
    first_lines = {name: file.read_text("utf-8").split("\n")[0] for name, file in bundled().items()}
    about = {name: line.removeprefix("# ") for name, line in first_lines.items()}
    return ExampleList(scenarios=about, games=list(BUILT_IN))


def example_file(name: str) -> dict[str, str]:
    """Return the `name` and `text` of a bundled or built-in file, or raise ScenarioError."""
    folder = bundled()["classic"].parent
    texts = {stem: file.read_text("utf-8") for stem, file in bundled().items()} | _game_files()
    for file in (*folder.glob("[!.]*.py"), *folder.glob("[!.]*.csv")):
        texts[file.name] = file.read_text("utf-8")
    if (stem := fold(name).removesuffix(".yaml")) not in texts:
        raise ScenarioError(
            f"no bundled scenario or built-in game is called {quote(name)}; {suggest(name, texts)}"
        )
    return {"name": stem, "text": texts[stem]}


def _game_files() -> dict[str, str]:
    files = {name: _heading(name) + path.read_text("utf-8") for name, path in FILES.items()}
    for name in RULES:
        kind = KINDS[name]
        lines = [f"kind: {name}"]
        for key, meant in kind.keys.items():
            stated = f"{key}: {meant.default}  #" if meant.default else f"# {key}:"
            lines.append(f"{stated} {meant.meaning}")
        # A game whose rule is in Python may also be bundled as draws.
        if (path := bundled()["classic"].parent / "games" / f"{name}.game.yaml").is_file():
            files[f"{name}.game"] = path.read_text("utf-8")
            lines.append(f"# To change its rule, start from `casino examples {name}.game`.")
        files[name] = _heading(name) + "\n".join(lines) + "\n"
    return files


def _heading(name: str) -> str:
    return f"# A game file for the built-in game {name}. `casino odds {name}` shows its bets.\n"
