"""`casino examples`."""

from __future__ import annotations

from pathlib import Path

from casino.cli import output
from casino.core.errors import ScenarioError, quote, suggest
from casino.core.names import fold
from casino.games.catalogue import BUILT_IN, FILES, RULES
from casino.scenario.examples import bundled
from casino.wording.text_table import TextTable


def answer(name: str | None, as_json: bool) -> None:
    texts = {stem: file.read_text(encoding="utf-8") for stem, file in bundled().items()}
    about = {stem: text.split("\n")[0].removeprefix("# ") for stem, text in texts.items()}
    texts |= _game_files()
    folder = bundled()["classic"].parent
    texts |= {
        f.name: f.read_text("utf-8") for end in ("py", "csv") for f in folder.glob(f"[!.]*.{end}")
    }
    stem = fold(name or "").removesuffix(".yaml")
    if name and stem not in texts:
        raise ScenarioError(
            f"no bundled scenario or built-in game is called {quote(name)}; {suggest(name, texts)}"
        )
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
            "Play a scenario with `casino run NAME`, and see a game's odds with "
            "`casino odds NAME`.\nPrint the file of either with "
            "`casino examples NAME`. A file that it names is printed in the same way, as in "
            "`casino examples pit_boss.py`.",
        )


def _game_files() -> dict[str, str]:
    files = {name: _heading(name) + path.read_text("utf-8") for name, path in FILES.items()}
    for name, kind in RULES.items():
        lines = [f"kind: {name}"]
        for key, meant in kind.keys.items():
            lines.append(
                f"{key}: {meant.default}  # {meant.meaning}"
                if meant.default
                else f"# {key}: {meant.meaning}"
            )
        if (path := _written_out(name)).is_file():
            files[f"{name}.game"] = path.read_text("utf-8")
            lines.append(f"# To change its rule, start from `casino examples {name}.game`.")
        files[name] = _heading(name) + "\n".join(lines) + "\n"
    return files


def _heading(name: str) -> str:
    return f"# A game file for the built-in game {name}. `casino odds {name}` shows its bets.\n"


def _written_out(name: str) -> Path:
    """Where a game whose rule is in Python may also be bundled as draws."""
    return bundled()["classic"].parent / "games" / f"{name}.game.yaml"
