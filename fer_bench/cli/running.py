"""`run` and `repeat`."""

import uuid
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from fer_bench.cli import sweeps
from fer_bench.cli.arguments import Parser
from fer_bench.cli.configs import Output, Request
from fer_bench.cli.hydra_app import finish, job_folder, job_request, launch, output_folder
from fer_bench.core.errors import InputError
from fer_bench.core.settings import configure
from fer_bench.datasets.base import Dataset
from fer_bench.engine.evaluation import evaluate
from fer_bench.engine.experiment import Experiment, Resources
from fer_bench.engine.result import Result
from fer_bench.engine.session import Session
from fer_bench.reports.document import Caution
from fer_bench.reports.run_folder import Run, load_run, require_free, save_run
from fer_bench.reports.run_report import terminal_sections
from fer_bench.reports.sweep_report import Job, write_sweep


def _evaluate(request: Request, folder: Path, datasets: dict[str, Dataset] | None = None) -> Result:
    if not request.output.overwrite:
        require_free(folder, request.experiment)
    with Session(request.resources, datasets) as session:
        return evaluate(request.experiment, session)


def perform(request: Request, folder: Path) -> Run:
    with output_folder(folder):
        return save_run(_evaluate(request, folder), folder, request.output.overwrite)


@dataclass
class _Task:
    """What Hydra calls for each job. A launcher may send it to another process."""

    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    datasets: dict[str, Dataset] = field(default_factory=dict)

    def __call__(self, config: DictConfig) -> None:
        folder, hydra = job_folder(), HydraConfig.get()
        if hydra.mode != RunMode.MULTIRUN:
            with output_folder(folder):
                run = perform(job_request(config), folder)
            finish(terminal_sections(run.predictions, run.runtimes, run.metrics), folder)
            return
        overrides = dict(override.partition("=")[::2] for override in hydra.overrides.task)
        ticket, scribe = sweeps.Ticket(folder, self.token, hydra.job.num, overrides), sweeps.SweepWatcher.scribe
        with ticket.recording_failure():
            request = job_request(config)
            save = partial(ticket.save, _evaluate(request, folder, self.datasets), request.output.overwrite)
            scribe.submit(save) if scribe else save()


def run_verb(arguments: list[str]) -> int:
    task = _Task()
    with sweeps.SweepWatcher.watching():
        launch(task, arguments)
    if (folder := sweeps.SweepWatcher.folder) is None:
        return 0
    outcomes = sweeps.recorded_jobs(folder, task.token)
    if taken := [outcome for outcome in outcomes if outcome["folder_taken"]]:  # The earlier summary stays.
        raise InputError(taken[0]["error"])
    if len({outcome["error"] for outcome in outcomes}) == 1 and outcomes[0]["status"] == 2:
        raise InputError(outcomes[0]["error"])
    jobs = [Job(outcome["folder"], outcome["overrides"], outcome["metrics"], outcome["error"]) for outcome in outcomes]
    finish(write_sweep(jobs, folder), folder)
    return min((outcome["status"] for outcome in outcomes if outcome["status"]), default=0)


def repeat_verb(arguments: list[str]) -> None:
    parser = Parser("repeat")
    parser.add_argument("run", type=Path, metavar="RUN", help="a finished run's folder")
    parser.add_argument("--root", metavar="PATH", help="where the dataset lies now")
    parser.add_out()
    given = parser.parse_args(arguments)
    earlier = load_run(given.run)
    experiment = configure(Experiment, earlier.config, "")
    if given.root:
        experiment.dataset["root"] = given.root
    run = perform(Request(experiment, Resources(cache=False), Output()), given.out)
    sections = terminal_sections(run.predictions, run.runtimes, run.metrics)
    if run.metrics["fingerprint"] != earlier.metrics["fingerprint"]:
        verdict = "The data differs from the earlier run's."
    else:
        same = sum(a == b for a, b in zip(run.predictions.predicted, earlier.predictions.predicted, strict=False))
        verdict = f"{same} of {len(earlier.predictions)} predictions are as before."
    if run.metrics["sources"] != earlier.metrics["sources"]:
        verdict += " Your own source files have changed since."
    sections[0].blocks.append(Caution(verdict))
    finish(sections, given.out)
