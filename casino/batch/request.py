"""What a user asks to have run, checked the same way for the command and for `casino.run`."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from casino.core.errors import ScenarioError
from casino.reading import limits, values
from casino.reading.tree import option
from casino.scenario.loading import Source, given_settings, load_scenario
from casino.scenario.model import Scenario
from casino.scenario.overrides import Setting
from casino.store.manifest import is_run, read_manifest
from casino.store.migrations import as_first_played
from casino.wording.commands import command_line

MOST_WORKERS = 1024


@dataclass(frozen=True)
class Request:
    source: Source
    out: Path | None = None
    seed: int | str | None = None
    replications: int | str | None = None
    settings: Sequence[Setting] = ()
    log: int | str = 1
    engine: str = "auto"
    workers: int | None = None
    scheduler: str | None = None
    resume: bool = False
    overwrite: bool = False
    allow_python: bool = False

    def scenario(self) -> Scenario:
        option("workers", self.workers, values.whole(1, MOST_WORKERS))
        if self.resume and (self.overwrite or not self.out):
            raise ScenarioError(
                "--resume needs the run's folder as --out, and does not go with --overwrite"
            )
        given = {"seed": self.seed, "replications": self.replications}
        settings = given_settings({key: value for key, value in given.items() if value is not None})
        settings = [*self.settings, *settings]
        if not (self.resume and self.out and is_run(self.out)):
            return load_scenario(self.source, settings, self.allow_python)
        stored = read_manifest(self.out)
        seed = int(stored.stored_scenario["seed"])
        scenario = load_scenario(self.source, settings, self.allow_python, seed)
        return as_first_played(scenario, stored, self.out)

    def logged(self, scenario: Scenario) -> int:
        if str(self.log).lower() == "all":
            return scenario.replications
        return min(
            scenario.replications,
            option("log (a number, or all)", self.log, values.whole(0, limits.REPLICATIONS)),
        )

    def command(self, scenario: Scenario) -> str:
        """What gives the same rows again."""
        if not isinstance(self.source, str | os.PathLike):
            settings = {path: node.plain() for path, node in self.settings}
            given: dict[str, object] = {
                "seed": scenario.seed,
                "replications": scenario.replications,
                "log": self.log,
            }
            given |= {"set": settings} if settings else {}
            arguments = ", ".join(f"{name}={value!r}" for name, value in given.items())
            return f"casino.run(scenario, {arguments})"
        words = ["casino", "run", os.fspath(self.source), "--seed", str(scenario.seed)]
        words += ["--replications", str(scenario.replications)] * (self.replications is not None)
        for path, node in self.settings:
            is_plain = node.is_text and node.text.replace(".", "").isalnum()
            words += [
                "--set",
                f"{path}={node.text if is_plain else json.dumps(node.plain(), ensure_ascii=False)}",
            ]
        words += ["--log", str(self.log)] * (str(self.log) != "1")
        words += ["--engine", self.engine] * (self.engine != "auto")
        return command_line(words + ["--allow-python"] * self.allow_python)
