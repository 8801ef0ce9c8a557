"""Runs whole commands, and measures their time and peak memory. It needs Linux or macOS."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
TURN_SECONDS = 0.25  # long beside refilling the caches, short beside a slow spell


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # of the largest single process
    output: str

    @property
    def wagers(self) -> float:
        """Of a `casino run --json`."""
        cases = json.loads(self.output)["cases"]
        return sum(case["wagers"] * case["replications"] for case in cases)

    @property
    def rate(self) -> float:
        return self.wagers / self.seconds


class Running:
    """A command, from its start. `stack` ends it and removes its files."""

    def __init__(self, stack: ExitStack, command: tuple[object, ...], **environment: str) -> None:
        self._output = stack.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115
        self._errors = stack.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115
        self._seconds, self._since = 0.0, time.perf_counter()
        self._process = subprocess.Popen(
            list(map(str, command)),
            stdout=self._output,
            stderr=self._errors,
            env=os.environ | environment,
        )
        stack.callback(self._process.kill)

    @property
    def has_ended(self) -> bool:
        return self._process.returncode is not None

    def wait(self, options: int = 0) -> None:
        _, status, self._usage = os.wait4(self._process.pid, options)
        self._seconds += time.perf_counter() - self._since
        if not os.WIFSTOPPED(status):
            self._process.returncode = os.waitstatus_to_exitcode(status)

    def pause(self) -> None:
        os.kill(self._process.pid, signal.SIGSTOP)
        self.wait(os.WUNTRACED)

    def take_turn(self) -> None:
        self._since = time.perf_counter()
        os.kill(self._process.pid, signal.SIGCONT)
        time.sleep(TURN_SECONDS)
        self.pause()

    def measured(self, status: int = 0) -> Measured:
        self._output.seek(0)
        self._errors.seek(0)
        if self._process.returncode != status:
            sys.exit(f"{self._process.args!r} failed:\n{self._errors.read()}")
        unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
        return Measured(self._seconds, self._usage.ru_maxrss / unit, self._output.read())


class Bench:
    def __init__(self, scratch: Path, repeats: int) -> None:
        self.scratch, self.repeats = scratch, repeats
        self.out = scratch / "run"
        self.misses = 0

    def once(self, *command: object, status: int = 0, **environment: str) -> Measured:
        with ExitStack() as stack:
            running = Running(stack, command, **environment)
            running.wait()
            return running.measured(status)

    def best(self, *commands: tuple[object, ...]) -> list[Measured]:
        """Each command's best time. They take turns, so that a slow spell hits all alike."""
        rounds = [[self._afresh(command) for command in commands] for _ in range(self.repeats)]
        return [min(times) for times in zip(*rounds, strict=True)]

    def side_by_side(self, *commands: tuple[object, ...]) -> list[Measured]:
        """Each one-process command's mean time, when they run one at a time in short turns.

        All then meet the same slow spells, which a ratio near 1 could not otherwise survive.
        """
        rounds = [self._in_turns(commands) for _ in range(self.repeats)]
        return [
            times[0]._replace(seconds=sum(each.seconds for each in times) / len(times))
            for times in zip(*rounds, strict=True)
        ]

    def _in_turns(self, commands: tuple[tuple[object, ...], ...]) -> list[Measured]:
        with ExitStack() as stack:
            started = []
            for command in commands:
                out = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=self.scratch)))
                own = tuple(out / "run" if word == self.out else word for word in command)
                started.append(Running(stack, own))
                started[-1].pause()
            while waiting := [running for running in started if not running.has_ended]:
                for running in waiting:
                    running.take_turn()
            return [running.measured() for running in started]

    def _afresh(self, command: tuple[object, ...]) -> Measured:
        if "--out" in command:
            shutil.rmtree(self.out, ignore_errors=True)
        return self.once(*command)

    def run(self, scenario: object, replications: int, *options: object) -> tuple[object, ...]:
        fixed = "--seed", 1, "--out", self.out, "--overwrite", "--json", "--workers", 1
        return casino("run", scenario, "--replications", replications, *fixed, *options)

    def report(self, name: str, value: float, unit: str, target: str = "") -> None:
        """`target` is such as ">= 3"."""
        verdict = ""
        if target:
            sign, bound = target.split()
            is_met = value >= float(bound) if sign == ">=" else value <= float(bound)
            verdict = f"target {target}: {'met' if is_met else 'MISSED'}"
            self.misses += not is_met
        shown = f"{value:,.0f}" if value >= 100 else f"{value:.2f}"
        print(f"{name:<58}{shown:>13} {unit:<10}{verdict}", flush=True)


def casino(*arguments: object) -> tuple[object, ...]:
    return sys.executable, "-m", "casino", *arguments


def baseline(name: str, *arguments: object) -> tuple[object, ...]:
    return sys.executable, HERE / "baselines" / f"{name}.py", *arguments
