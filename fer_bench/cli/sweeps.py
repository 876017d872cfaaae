"""Each job of a sweep records its outcome in its folder, wherever it runs; the summary is made from those."""

import gc
import json
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from hydra.experimental.callback import Callback
from joblib.externals.loky import ProcessPoolExecutor, cpu_count
from omegaconf import DictConfig

from fer_bench.cli.main import explain
from fer_bench.core.files import write_text
from fer_bench.engine.result import Result
from fer_bench.reports import figures
from fer_bench.reports.document import percent
from fer_bench.reports.run_folder import FolderTaken, save_run

STATUS = "status.json"


@dataclass
class Ticket:
    """A job's identity. `sweep` tells this sweep's jobs from any that an earlier one left in the folder."""

    folder: Path
    sweep: str
    number: int
    overrides: dict[str, str]

    @contextmanager
    def recording_failure(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not (explained := explain(error)):
                traceback.print_exc()
            self._record(*(explained or (1, f"{type(error).__name__}: {error}")), {}, isinstance(error, FolderTaken))

    def save(self, result: Result, overwrite: bool) -> None:
        with self.recording_failure():
            self._record(0, "", save_run(result, self.folder, overwrite).metrics)

    def _record(self, status: int, error: str, metrics: dict[str, Any], taken: bool = False) -> None:
        outcome: dict[str, Any] = {"sweep": self.sweep, "number": self.number, "overrides": self.overrides}
        outcome |= {"status": status, "error": error, "folder_taken": taken, "metrics": metrics}
        write_text(self.folder / STATUS, json.dumps(outcome, indent=2) + "\n")
        text = "failed" if error else f"{percent(metrics['accuracy'])}%  {metrics['pipeline']}"
        print(f"job {self.number}: {text}", file=sys.stderr)


def recorded_jobs(folder: Path, sweep: str) -> list[dict[str, Any]]:
    outcomes = (
        json.loads(path.read_bytes()) | {"folder": path.parent.relative_to(folder).as_posix()}
        for path in folder.rglob(STATUS)
    )
    return sorted((outcome for outcome in outcomes if outcome.get("sweep") == sweep), key=lambda o: o["number"])


def _prepare_scribe() -> None:
    """Pays what a first figure costs, and spares the collector the libraries' objects."""
    figures.render(figures.line_charts({"": {"": ([0], [0])}}, ""), "svg")
    gc.freeze()


class Scribe:
    """A second process that writes the jobs' folders.

    With the features shared, drawing a job's figures takes as long as composing and running the job, and
    both hold the interpreter's lock. Until the process has started, or while it lags, work is done in place.
    """

    def __init__(self) -> None:
        self._pool = ProcessPoolExecutor(1, timeout=30)
        self._ready = self._pool.submit(_prepare_scribe)
        self._pending: list[Any] = []

    def submit(self, work: Callable[[], None]) -> None:
        if self._ready.done() and sum(not future.done() for future in self._pending) < 4:
            self._pending.append(self._pool.submit(work))
        else:
            work()

    def close(self) -> None:
        try:
            for future in self._pending:
                future.result()
        finally:
            self._pool.shutdown(kill_workers=True)


class SweepWatcher(Callback):
    """Tells the launching process where its sweep lies. Errors raised here would become mere warnings."""

    folder: ClassVar[Path | None] = None
    scribe: ClassVar[Scribe | None] = None

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        SweepWatcher.folder = Path(config.hydra.sweep.dir).absolute()
        if config.overwrite:  # The old summary would make a half-replaced sweep look finished.
            (SweepWatcher.folder / "summary.csv").unlink(missing_ok=True)
        if config.hydra.runtime.choices["hydra/launcher"] == "basic" and config.n_jobs != 1 and cpu_count() > 1:
            SweepWatcher.scribe = Scribe()

    @classmethod
    @contextmanager
    def watching(cls) -> Iterator[None]:
        cls.folder = cls.scribe = None
        try:
            yield
        finally:
            if cls.scribe:
                cls.scribe.close()
