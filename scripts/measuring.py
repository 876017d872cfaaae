"""Timing functions and whole commands for the benchmark, and printing its tables."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import TypeVar

import pandas as pd
from peers import CORES

from fer_bench.core.limits import GB
from fer_bench.reports.tables import Table

T = TypeVar("T")

JOBS = f"n_jobs={CORES}"

_BYTES_PER_MAXRSS = 1 if sys.platform == "darwin" else 1024
"""macOS counts a process's peak memory in bytes, and Linux in kibibytes."""


def timed(function: Callable[[], T], best_of: int = 1) -> tuple[float, T]:
    """The shortest time in seconds of `best_of` calls, and the last call's result."""
    times = []
    for _ in range(best_of):
        start = perf_counter()
        result = function()
        times.append(perf_counter() - start)
    return min(times), result


def seconds_of(function: Callable[[], object], best_of: int = 1) -> float:
    """The shortest time in seconds of `best_of` calls."""
    seconds, _ = timed(function, best_of)
    return seconds


@dataclass
class Command:
    """A finished command's elapsed time, peak memory and output folder."""

    seconds: float
    gigabytes: float
    folder: Path


class Scratch:
    """Runs whole fer-bench commands in a temporary folder, with a cache of their own."""

    def __init__(self) -> None:
        self._root = tempfile.TemporaryDirectory()
        self._cache = self.new()

    def new(self) -> Path:
        """A new empty folder."""
        return Path(tempfile.mkdtemp(dir=self._root.name))

    def command(self, *words: object, warm: bool = False) -> Command:
        """Run `fer-bench WORDS`, where `{}` stands for a new folder. The cache is emptied first, unless `warm`."""
        folder = self.new()
        environment = os.environ | {"FER_BENCH_CACHE": str(self._cache)}
        if not warm:
            for path in self._cache.rglob("*.npz"):
                path.unlink()
        arguments = [sys.executable, "-m", "fer_bench", *(str(word).replace("{}", str(folder)) for word in words)]
        start = perf_counter()
        process = subprocess.Popen(arguments, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit(f"Failed: {' '.join(arguments)}")
        seconds = perf_counter() - start
        return Command(seconds, usage.ru_maxrss * _BYTES_PER_MAXRSS / GB, folder)

    def run(self, *overrides: str, warm: bool = False) -> Command:
        return self.command("run", *overrides, "hydra.run.dir={}", "hydra.sweep.dir={}", "progress=false", warm=warm)


scratch = Scratch()
disagreements: list[str] = []
"""The work in which fer-bench's results differ from a peer's."""


def show(title: str, rows: list[dict[str, str]]) -> None:
    """Print a Markdown table. Its first column names what was measured, and the others hold the measurements."""
    cells = pd.DataFrame(rows).fillna("")
    table = Table(cells, number_columns=cells.columns[1:])
    print(f"\n## {title}\n\n{table.markdown()}", flush=True)
