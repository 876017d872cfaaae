"""A record of where the time went."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from time import perf_counter
from typing import Any

import pandas as pd


class Stopwatch:
    """Adds up seconds by stage: `with stopwatch.measure("fit"): ...` adds to `stopwatch.seconds["fit"]`.

    With `time.thread_time` as its `clock`, it leaves out the time in which the thread waits for others.
    """

    def __init__(self, clock: Callable[[], float] = perf_counter) -> None:
        self._clock = clock
        self.seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def measure(self, stage: str) -> Iterator[None]:
        start = self._clock()
        yield
        self.seconds[stage] += self._clock() - start


@dataclass
class StageTime:
    """One row of `runtimes.csv`.

    A stage that is `shared` by all folds gives its elapsed time. A fold's row gives the time that the fold took when it
    was computed, even if its result now comes from the cache.
    """

    stage: str
    repeat: int | None = None
    fold: int | None = None
    seconds: float = 0.0
    shared: bool = True
    cached: bool = False


class Runtimes:
    """The times of one experiment's stages, in the order in which they ended."""

    def __init__(self) -> None:
        self._rows: list[StageTime] = []
        self.ms_per_image: dict[str, float] = {}
        """What each stage took for one image on one core when it was computed, even if it now came from the cache."""

    def add_cost(self, stage: str, seconds: float, n_images: int) -> None:
        self.ms_per_image[stage] = round(1000 * float(seconds) / n_images, 4)

    def add(self, time: StageTime) -> None:
        self._rows.append(time)

    @contextmanager
    def measure(self, stage: str) -> Iterator[StageTime]:
        """Time a shared stage. The block may set `cached` on the row that it is given."""
        time = StageTime(stage)
        start = perf_counter()
        yield time
        time.seconds = perf_counter() - start
        self.add(time)

    def followed_by(self, later: "Runtimes") -> "Runtimes":
        both = Runtimes()
        both._rows = self._rows + later._rows
        both.ms_per_image = self.ms_per_image | later.ms_per_image
        return both

    def table(self) -> pd.DataFrame:
        columns: dict[str, Any] = {}
        for field in fields(StageTime):
            values = [getattr(row, field.name) for row in self._rows]
            columns[field.name] = pd.array(values, "Int64") if field.name in ("repeat", "fold") else values
        return pd.DataFrame(columns)
