"""The Hydra callback that checks a sweep's folders, and takes over plain jobs. `conf/config.yaml` installs it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from fer_bench.config.hydra_errors import as_input_errors
from fer_bench.config.job_status import STATUS_FILE
from fer_bench.config.requests import Request, request_of_job
from fer_bench.config.sweep_plan import PlainJob, SweepPlan
from fer_bench.core.errors import InputError
from fer_bench.core.outputs import FolderTaken, remove_if_only, require_replaceable, writing
from fer_bench.reports.run_folder import RUN_FILES, require_no_other_results
from fer_bench.reports.sweep_report import SUMMARY, SUMMARY_FILES

_HYDRA_RECORD = "multirun.yaml"
_SEARCH_RECORD = "optimization_results.yaml"
"""A searching sweeper writes its best trial to this file."""


def _folders_and_requests(plan: SweepPlan, plain_jobs: list[PlainJob] | None) -> Iterator[tuple[Path, Request | None]]:
    """Each job's folder and request. A job with bad settings has no request, and will report those itself."""
    if plain_jobs:
        for number, job in enumerate(plain_jobs):
            yield plan.folder / str(number), job.request if isinstance(job.request, Request) else None
        return
    for number, overrides in enumerate(plan.jobs()):
        config, folder = plan.job(number, overrides)
        try:
            yield folder, request_of_job(config, config.hydra)
        except InputError:
            yield folder, None


def _require_free_folders(plan: SweepPlan, plain_jobs: list[PlainJob] | None) -> None:
    """Refuse a sweep that would replace the user's files, or other results."""
    require_replaceable(plan.folder, [_HYDRA_RECORD, _SEARCH_RECORD, *SUMMARY_FILES])
    if not any(plan.folder.glob("*")):
        return
    if not plan.jobs() and (plan.folder / SUMMARY).exists() and not plan.overwrites:
        raise FolderTaken(f"{plan.folder} holds the results of a sweep. Choose another folder, or add overwrite=true.")
    for folder, request in _folders_and_requests(plan, plain_jobs):
        require_replaceable(folder, [STATUS_FILE, *RUN_FILES])
        if request:
            require_no_other_results(folder, request.experiment, request.output.overwrite)


def _begin_sweep(plan: SweepPlan, config: DictConfig) -> None:
    # Hydra's sweeper writes the same text again. Writing it first puts it on the list of fer-bench's files.
    with writing(plan.folder, [_HYDRA_RECORD]) as staging:
        OmegaConf.save(config, staging / _HYDRA_RECORD)
    if plan.overwrites:  # The old summary would make a half-replaced sweep look finished.
        (plan.folder / SUMMARY).unlink(missing_ok=True)


def list_search_record(folder: Path) -> None:
    """Put a searching sweeper's file on the list of fer-bench's own, so that a later sweep may replace it."""
    record = folder / _SEARCH_RECORD
    if record.is_file():
        content = record.read_bytes()
        record.unlink()
        with writing(folder, [_SEARCH_RECORD]) as staging:
            (staging / _SEARCH_RECORD).write_bytes(content)


class _LeaveHydra(BaseException):
    """Ends Hydra's sweep from a callback. Hydra would turn any ordinary exception into a warning, and go on."""

    def __init__(self, error: Exception | None = None) -> None:
        self.error = error


class SweepCallback(Callback):
    """Prepares a sweep. Hydra makes the instance itself, so the class holds what the launching code needs to know."""

    plan: ClassVar[SweepPlan | None] = None
    """None unless the last command was a sweep."""
    plain_jobs: ClassVar[list[PlainJob] | None] = None
    """The jobs that Hydra has left unlaunched, so that they can run together."""

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        try:
            with as_input_errors():
                SweepCallback.plan = SweepPlan(config)
                SweepCallback.plain_jobs = SweepCallback.plan.plain_jobs()
                _require_free_folders(SweepCallback.plan, SweepCallback.plain_jobs)
            _begin_sweep(SweepCallback.plan, config)
        except Exception as error:
            raise _LeaveHydra(error) from None
        if SweepCallback.plain_jobs:
            raise _LeaveHydra

    @classmethod
    @contextmanager
    def installed(cls) -> Iterator[None]:
        """Launch inside this block. It raises the callback's errors."""
        cls.plan = None
        cls.plain_jobs = None
        try:
            yield
        except _LeaveHydra as leaving:
            if leaving.error:
                raise leaving.error from None
        except InputError:
            if cls.plan:  # Hydra may have refused the overrides before any job started.
                remove_if_only(cls.plan.folder, _HYDRA_RECORD)
            raise
