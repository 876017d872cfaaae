"""Each job of a sweep records its outcome in its own folder, wherever it runs. The summary is made from those."""

import json
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fer_bench.analysis.run import Run
from fer_bench.config.failures import FAILED, Failure, expected_failure
from fer_bench.config.requests import Request
from fer_bench.core.cache import Cache
from fer_bench.core.files import write_text
from fer_bench.core.outputs import FolderTaken, writing
from fer_bench.evaluation.result import Result
from fer_bench.reports.document import percent
from fer_bench.reports.run_folder import write_run
from fer_bench.reports.summaries import as_run

STATUS_FILE = "status.json"
_KILLED = (
    "The job's process ended without a result: it was killed, or ran out of memory or time. "
    "Repeat the command to resume."
)


@dataclass(frozen=True)
class JobStatus:
    """The content of a job's `status.json`."""

    sweep: str
    """The sweep's identifier, which tells its jobs from any that an earlier sweep left in the folder."""
    number: int
    overrides: dict[str, str]
    status: int = 0
    """The exit status that the job would have had as a command."""
    error: str = ""
    folder_taken: bool = False
    """Whether the job failed because its folder holds other results."""
    metrics: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class JobRecorder:
    """Writes the results and the status of one job. It can be sent to another process."""

    folder: Path
    sweep_id: str
    number: int
    overrides: dict[str, str]

    @contextmanager
    def recording_failure(self) -> Iterator[None]:
        """Record an error in the `with` block as the job's outcome, so that the sweep goes on."""
        try:
            yield
        except Exception as error:
            self.record_error(error)

    def record_error(self, error: Exception) -> None:
        failure = expected_failure(error)
        if failure is None:
            traceback.print_exception(error)
            failure = Failure(FAILED, f"{type(error).__name__}: {error}")
        self._record(status=failure.status, error=failure.message, folder_taken=isinstance(error, FolderTaken))

    def save(self, result: Result, request: Request) -> Run:
        """Write the job's run, together with the status that says that it succeeded."""
        run = as_run(result, self.folder)
        status_file = {STATUS_FILE: self._status_text(metrics=run.metrics)}
        page_cache = Cache(request.resources.cache) if request.output.job_pages else None
        write_run(run, result.experiment, request.output.overwrite, page_cache, status_file)
        return run

    def record_result(self, result: Result, request: Request) -> None:
        with self.recording_failure():
            metrics = self.save(result, request).metrics
            self._announce(f"{percent(metrics['accuracy'])}%  {metrics['pipeline']}")

    def record_death(self) -> None:
        self._record(status=FAILED, error=_KILLED)

    def _status_text(self, **outcome: Any) -> str:
        return json.dumps(vars(JobStatus(self.sweep_id, self.number, self.overrides, **outcome)), indent=2) + "\n"

    def _record(self, **failure: Any) -> None:
        with writing(self.folder, [STATUS_FILE]) as staging:
            write_text(staging / STATUS_FILE, self._status_text(**failure))
        self._announce("failed")

    def _announce(self, outcome: str) -> None:
        print(f"job {self.number}: {outcome}", file=sys.stderr)


def read_statuses(folder: Path, sweep_id: str) -> dict[str, JobStatus]:
    """The status of each of a sweep's jobs, in order, under its folder's path within the sweep's `folder`."""
    statuses = {}
    for path in folder.rglob(STATUS_FILE):
        # A file of this name may be an earlier sweep's, or the user's and not JSON at all.
        content = path.read_bytes() if path.is_file() else b""
        if sweep_id.encode() in content:
            statuses[path.parent.relative_to(folder).as_posix()] = JobStatus(**json.loads(content))
    return dict(sorted(statuses.items(), key=lambda item: item[1].number))
