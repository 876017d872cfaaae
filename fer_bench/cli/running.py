"""`run` and `repeat`."""

import sys
import traceback
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from omegaconf import DictConfig

from fer_bench.cli import sweeps
from fer_bench.cli.arguments import Parser
from fer_bench.cli.configs import Output, Request
from fer_bench.cli.hydra_app import finish, is_sweep, job_folder, job_request, launch, output_folder
from fer_bench.cli.main import explain
from fer_bench.core.errors import InputError
from fer_bench.core.settings import configure
from fer_bench.datasets.base import Dataset
from fer_bench.engine.evaluation import evaluate
from fer_bench.engine.experiment import Experiment, Resources
from fer_bench.engine.session import Session
from fer_bench.reports.document import Caution, percent
from fer_bench.reports.run_folder import Run, load_run, require_free, save_run
from fer_bench.reports.run_report import terminal_sections
from fer_bench.reports.sweep_report import Job, write_sweep


def perform(request: Request, folder: Path, datasets: dict[str, Dataset] | None = None) -> Run:
    with output_folder(folder), Session(request.resources, datasets) as session:
        if not request.output.overwrite:
            require_free(folder, request.experiment)
        return save_run(evaluate(request.experiment, session), folder, request.output.overwrite)


@dataclass
class _Task:
    """What Hydra calls for each job. A launcher may send it to another process."""

    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    datasets: dict[str, Dataset] = field(default_factory=dict)

    def __call__(self, config: DictConfig) -> None:
        folder = job_folder()
        if not is_sweep():
            with output_folder(folder):
                run = perform(job_request(config), folder)
            finish(terminal_sections(run.predictions, run.runtimes, run.metrics), folder)
            return
        try:
            metrics = perform(job_request(config), folder, self.datasets).metrics
        except Exception as error:
            if not (explained := explain(error)):
                traceback.print_exc()
            status, message = explained or (1, f"{type(error).__name__}: {error}")
            sweeps.record_job(folder, self.token, status, message, {})
            print(f"job {folder.name}: failed", file=sys.stderr)
        else:
            sweeps.record_job(folder, self.token, 0, "", metrics)
            print(f"job {folder.name}: {percent(metrics['accuracy'])}%  {metrics['pipeline']}", file=sys.stderr)


def run_verb(arguments: list[str]) -> int:
    task = _Task()
    sweeps.SweepWatcher.folder = None
    launch(task, arguments)
    if (folder := sweeps.SweepWatcher.folder) is None:
        return 0
    outcomes = sweeps.recorded_jobs(folder, task.token)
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
        ours, theirs = run.predictions.predicted.tolist(), earlier.predictions.predicted.tolist()
        verdict = (
            f"{sum(a == b for a, b in zip(ours, theirs, strict=False))} of {len(theirs)} predictions are as before."
        )
    sections[0].blocks.append(Caution(verdict))
    finish(sections, given.out)
