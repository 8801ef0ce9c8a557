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
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

HERE = Path(__file__).parent
BIG_FLOOR, VIDEO_SLOT, PASS_WITH_ODDS, SIX_SEATS, BEHAVIOURS = (
    HERE / "scenarios" / f"{name}.yaml"
    for name in ("big_floor", "video_slot", "pass_with_odds", "six_seats", "classic_behaviours")
)
BONUS_SLOT = HERE / "scenarios" / "bonus_slot.yaml"
SHORT_VISITS = HERE / "scenarios" / "short_visits.yaml"
THREE_CARD_SEATS = HERE / "scenarios" / "three_card_seats.yaml"
LOGGED, UNLOGGED, BARE = ("--log", "all"), ("--log", 0), "--no-report"
FAST, EVENTS = ("--engine", "fast"), ("--engine", "events")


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


class Bench:
    def __init__(self, scratch: Path, repeats: int, released: Path | None = None) -> None:
        self.scratch, self.repeats = scratch, repeats
        self.released = released  # a checkout of the release to compare with, if the user has one
        self.out = scratch / "run"
        self.misses = 0

    def once(self, *command: object, status: int = 0, **environment: str) -> Measured:
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            words, started = list(map(str, command)), time.perf_counter()
            process = subprocess.Popen(
                words, stdout=output, stderr=errors, env=os.environ | environment
            )
            _, ended, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(ended)
            output.seek(0)
            errors.seek(0)
            if process.returncode != status:
                sys.exit(f"{words!r} failed:\n{errors.read()}")
            unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
            return Measured(seconds, usage.ru_maxrss / unit, output.read())

    def interrupted(self, command: tuple[object, ...], after_s: float) -> float:
        """Press Ctrl-C as a terminal does, and return the seconds until the command has ended."""
        shutil.rmtree(self.out, ignore_errors=True)
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
            # A job in a shell's background would pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        time.sleep(after_s)
        pressed = time.perf_counter()
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate()
        if process.returncode != 130:
            sys.exit(f"{process.args!r} was not interrupted:\n{errors}")
        return time.perf_counter() - pressed

    def median(self, *commands: tuple[object, ...]) -> list[Measured]:
        """Each command's median time. They take turns, so that a slow spell hits all alike."""
        rounds = [[self._afresh(command) for command in commands] for _ in range(self.repeats)]
        return [median_high(times) for times in zip(*rounds, strict=True)]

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
