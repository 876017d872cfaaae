"""Runs the jobs of a sweep in this process, for the Python API. Their values can then be the user's own functions."""

import uuid
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from fer_bench.analysis.run import Run
from fer_bench.analysis.run_names import as_typed
from fer_bench.analysis.sweep import Job, Sweep
from fer_bench.config.batches import evaluate_all
from fer_bench.config.composition import composer, config_folders, job_overrides
from fer_bench.config.job_status import STATUS_FILE, JobRecorder
from fer_bench.config.overrides import keys_and_values
from fer_bench.config.requests import Request, request_from_python
from fer_bench.core.errors import InputError
from fer_bench.core.outputs import require_replaceable
from fer_bench.reports.run_folder import RUN_FILES, require_no_other_results
from fer_bench.reports.summaries import as_run
from fer_bench.reports.sweep_report import SUMMARY_FILES, write_sweep


def _value_text(value: Any) -> str:
    """A swept value in a summary. A function goes by its name."""
    source = value.get("source", value) if isinstance(value, Mapping) else value
    return getattr(source, "__name__", None) or as_typed(value.item() if hasattr(value, "item") else value)


def _requests(
    overrides: Sequence[str], over: Mapping[str, Any], config_dir: Path | str | None, settings: Mapping[str, Any]
) -> list[tuple[dict[str, str], Request]]:
    """Each job's keys and values as text, with its request."""
    for key, values in over.items():
        if isinstance(values, str | Mapping) or not hasattr(values, "__len__") or len(values) == 0:
            raise InputError(f"over['{key}'] must be a list of the values to sweep.")
    requests = []
    with composer(config_folders(config_dir)) as compose:
        for words, values in product(job_overrides(overrides), product(*over.values())):
            chosen = dict(zip(over, values, strict=True))
            typed = keys_and_values(words) | {key: _value_text(value) for key, value in chosen.items()}
            requests.append((typed, request_from_python(compose, words, {**settings, **chosen}, is_sweep=True)))
    return requests


def run_sweep(
    overrides: Sequence[str],
    over: Mapping[str, Any],
    folder: Path | None,
    config_dir: Path | str | None,
    settings: Mapping[str, Any],
) -> Sweep:
    """Run every combination. A job with wrong input is recorded as failed, unless all are."""
    requests = _requests(overrides, over, config_dir, settings)
    if folder:
        require_replaceable(folder, SUMMARY_FILES)
        for number, (_, request) in enumerate(requests):
            require_replaceable(folder / str(number), [STATUS_FILE, *RUN_FILES])
            require_no_other_results(folder / str(number), request.experiment, request.output.overwrite)

    sweep_id = uuid.uuid4().hex
    jobs = [Job(str(number), typed, {}) for number, (typed, _) in enumerate(requests)]
    finished: dict[int, Run] = {}
    for number, outcome in evaluate_all({number: request for number, (_, request) in enumerate(requests)}):
        typed, request = requests[number]
        try:
            if isinstance(outcome, Exception):
                raise outcome
            if folder:
                recorder = JobRecorder(folder / str(number), sweep_id, number, typed)
                finished[number] = recorder.save(outcome, request)
            else:
                finished[number] = as_run(outcome)
            jobs[number].metrics = finished[number].metrics
        except InputError as error:
            jobs[number].error = str(error)
    runs = [finished[number] for number in sorted(finished)]
    if not runs:
        raise InputError(jobs[0].error)
    if folder:
        write_sweep(jobs, folder)
    return Sweep(folder, jobs, runs)
