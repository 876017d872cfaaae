"""Carries out a request for one experiment."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fer_bench.analysis.run import Run
from fer_bench.config.requests import Request
from fer_bench.core.cache import Cache
from fer_bench.core.workers import SharedValues, Workers
from fer_bench.evaluation.result import Result
from fer_bench.evaluation.run import run_experiments
from fer_bench.reports.run_folder import require_no_other_results, save_run
from fer_bench.reports.summaries import as_run


@contextmanager
def output_folder(folder: Path) -> Iterator[Path]:
    """Check at once that results can be written to the folder, and remove it afterwards if it is still empty."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
        yield folder
    finally:
        with suppress(OSError):
            folder.rmdir()


def _evaluate(request: Request, shared_values: SharedValues | None) -> Result:
    with Workers(request.resources, shared_values) as workers:
        (result,) = run_experiments([request.experiment], workers)
    return result


def evaluate_for_folder(request: Request, folder: Path, shared_values: SharedValues | None = None) -> Result:
    """Run the experiment, after checking that its result may be written to `folder`. The caller saves it."""
    require_no_other_results(folder, request.experiment, request.output.overwrite)
    return _evaluate(request, shared_values)


def run_unsaved(request: Request, shared_values: SharedValues | None = None) -> Run:
    """Run the experiment, and write no folder."""
    return as_run(_evaluate(request, shared_values))


def run_to_folder(request: Request, folder: Path, shared_values: SharedValues | None = None) -> Run:
    """Run the experiment, and write its files to `folder`."""
    with output_folder(folder):
        result = evaluate_for_folder(request, folder, shared_values)
        return save_run(result, folder, request.output.overwrite, Cache(request.resources.cache))
