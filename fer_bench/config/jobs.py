"""Launches the jobs of `fer-bench run`: one run, or the runs of a sweep."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from joblib.externals.loky import BrokenProcessPool
from omegaconf import DictConfig, OmegaConf

from fer_bench.analysis.run import Run
from fer_bench.config.application import job_folder, job_request, launch
from fer_bench.config.batches import evaluate_all
from fer_bench.config.job_status import JobRecorder, JobStatus, read_statuses
from fer_bench.config.overrides import keys_and_values
from fer_bench.config.requests import Request
from fer_bench.config.runs import evaluate_for_folder, output_folder, run_to_folder
from fer_bench.config.sweep_callback import SweepCallback, list_search_record
from fer_bench.config.sweep_plan import PlainJob, SweepPlan, is_lost_submitit_job, wait_for_submitit_jobs
from fer_bench.core.workers import SharedValues


@dataclass(frozen=True)
class FinishedSweep:
    folder: Path
    statuses: dict[str, JobStatus]
    """The status of each job, under the path of its folder within the sweep's."""


@dataclass
class _JobFunction:
    """What Hydra calls for each job. A sweep's launcher may send it to another process."""

    sweep_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    shared_values: SharedValues = field(default_factory=dict)
    single_run: Run | None = None

    def __call__(self, config: DictConfig) -> float | None:
        """A sweep's job returns what a searching sweeper optimises: its error rate, or its accuracy if it maximises."""
        if HydraConfig.get().mode == RunMode.MULTIRUN:
            accuracy = self._run_in_sweep(config)
            return accuracy if _sweeper_maximises() else 1 - accuracy
        with output_folder(job_folder()) as folder:
            self.single_run = run_to_folder(job_request(config), folder)
        return None

    def _run_in_sweep(self, config: DictConfig) -> float:
        """The job's accuracy. It is 0 if the job fails, so that a search goes on and avoids such settings."""
        hydra = HydraConfig.get()
        recorder = JobRecorder(job_folder(), self.sweep_id, hydra.job.num, keys_and_values(hydra.overrides.task))
        with recorder.recording_failure():
            request = job_request(config)
            result = evaluate_for_folder(request, recorder.folder, self.shared_values)
            recorder.record_result(result, request)
            return float((result.predictions.label == result.predictions.predicted).mean())
        return 0.0


def _sweeper_maximises() -> bool:
    """Optuna has a `direction`, and Nevergrad an `optim.maximize`. Both minimise by default."""
    sweeper = HydraConfig.get().sweeper
    return "maximize" in str(sweeper.get("direction")) or bool(OmegaConf.select(sweeper, "optim.maximize"))


def _jobs_without_status(plan: SweepPlan, sweep_id: str) -> dict[int, list[str]]:
    """The overrides of each job that has recorded no outcome, by the job's number."""
    recorded = {job.number for job in read_statuses(plan.folder, sweep_id).values()}
    return {number: overrides for number, overrides in enumerate(plan.jobs()) if number not in recorded}


def _finish_other_jobs(function: _JobFunction, error: Exception) -> None:
    """Carry on with a sweep whose launcher raised `error` because a job died. Any other error is raised again."""
    plan = SweepCallback.plan
    if plan is None:
        raise error
    if is_lost_submitit_job(error):
        wait_for_submitit_jobs(error)
    elif isinstance(error, BrokenProcessPool):  # joblib has stopped all its workers, not only the one that died.
        for number, overrides in _jobs_without_status(plan, function.sweep_id).items():
            plan.launch_alone(function, number, overrides)
    else:
        raise error
    for number, overrides in _jobs_without_status(plan, function.sweep_id).items():
        _, folder = plan.job(number, overrides)
        JobRecorder(folder, function.sweep_id, number, keys_and_values(overrides)).record_death()


def _run_plain_jobs(jobs: list[PlainJob], folder: Path, sweep_id: str) -> None:
    """Run the jobs here and together, which Hydra's launcher cannot do."""
    recorders = [
        JobRecorder(folder / str(number), sweep_id, number, keys_and_values(job.overrides))
        for number, job in enumerate(jobs)
    ]
    requests = {}
    for number, job in enumerate(jobs):
        if isinstance(job.request, Request):
            requests[number] = job.request
        else:
            recorders[number].record_error(job.request)
    for number, outcome in evaluate_all(requests):
        if isinstance(outcome, Exception):
            recorders[number].record_error(outcome)
        else:
            recorders[number].record_result(outcome, requests[number])


def launch_jobs(arguments: Sequence[str]) -> Run | FinishedSweep | None:
    """Run what the command line describes. The result is None if a flag such as `--cfg` only asked for information."""
    function = _JobFunction()
    with SweepCallback.installed():
        try:
            launch(function, arguments)
        except RuntimeError as error:
            _finish_other_jobs(function, error)
    if plan := SweepCallback.plan:
        if SweepCallback.plain_jobs:
            _run_plain_jobs(SweepCallback.plain_jobs, plan.folder, function.sweep_id)
        list_search_record(plan.folder)
        return FinishedSweep(plan.folder, read_statuses(plan.folder, function.sweep_id))
    return function.single_run
