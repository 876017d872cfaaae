"""The jobs of a sweep as data: their summary table, and the settings in which they differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from math import prod
from pathlib import Path
from typing import Any

import pandas as pd
from natsort import natsorted

from fer_bench.analysis.run import FINISHED, FORMAT, Run, load_run
from fer_bench.core.errors import InputError
from fer_bench.core.tables import read_csv
from fer_bench.core.tuning import TUNABLE

SUMMARY = "summary.csv"
"""The file of the summary table. It is put in place last, so it marks a finished sweep."""

_ACCURACIES = ("accuracy", "accuracy_fold_mean", "accuracy_subject_mean", "balanced_accuracy", "macro_f1")
_FACTS = ("subject_overlap", "n_samples", "n_subjects", "n_no_face", "synthetic", "pipeline")
_METHOD_GROUPS = (*TUNABLE, "experiment", "landmarks", "augment")
_DATA_KEYS = ("dataset", "protocol.test_dataset", "protocol.test_root", "protocol.test_options")


@dataclass
class Job:
    """One run of a sweep."""

    folder: str
    """Its folder, relative to the sweep's."""
    overrides: dict[str, str]
    """Its keys and values, as they were typed."""
    metrics: dict[str, Any]
    """Empty if the job failed."""
    error: str = ""

    def value_of(self, key: str) -> str:
        return next((value for typed, value in self.overrides.items() if _plain_key(typed) == key), "")


@dataclass
class Sweep:
    """A finished sweep."""

    folder: Path | None
    jobs: list[Job]
    runs: list[Run]
    """Those of the jobs that succeeded, in their order."""

    @property
    def keys(self) -> list[str]:
        """The swept keys."""
        return swept_keys(self.jobs)

    @property
    def summary(self) -> pd.DataFrame:
        """The table of `summary.csv`."""
        return summary_table(self.jobs)


@dataclass(frozen=True)
class NestedRun:
    """A single run that chooses among a sweep's values inside each training fold."""

    overrides: dict[str, str]
    tuned_values: dict[str, list[str]]
    n_trials: int | None
    """How many combinations to draw, if the sweep was a search that did not try them all."""


def _plain_key(override_key: str) -> str:
    """The key without the plus signs with which an override adds it."""
    return override_key.lstrip("+")


def _swept_override_keys(jobs: Sequence[Job]) -> list[str]:
    keys = dict.fromkeys(key for job in jobs for key in job.overrides)
    return [key for key in keys if len({job.overrides.get(key) for job in jobs}) > 1]


def swept_keys(jobs: Sequence[Job]) -> list[str]:
    """The keys in whose values the jobs differ. They are the first columns of `summary_table`."""
    return [_plain_key(key) for key in _swept_override_keys(jobs)]


def chooses_a_method(keys: Sequence[str]) -> bool:
    """Whether sweeping these keys varies the method, and not only the data or the conditions of the test."""
    return any(key.partition(".")[0] in _METHOD_GROUPS for key in keys)


def _summary_row(job: Job, override_keys: list[str]) -> dict[str, Any]:
    row: dict[str, Any] = {_plain_key(key): job.overrides.get(key, "") for key in override_keys}
    row |= {name: job.metrics.get(name) for name in _ACCURACIES}
    row["ci95_low"], row["ci95_high"] = job.metrics.get("ci95", (None, None))
    for name in ("precision_at", "recall_at"):
        row |= {f"{name}_{length}": value for length, value in job.metrics.get(name, {}).items()}
    row |= {name: job.metrics.get(name) for name in _FACTS}
    status = "failed" if job.error else "ok"
    return row | {"status": status, "error": job.error, "folder": job.folder, "format": FORMAT}


def summary_table(jobs: Sequence[Job]) -> pd.DataFrame:
    """A row for each job, dataset by dataset, and the most accurate first. The index is the job's place in `jobs`."""
    override_keys = _swept_override_keys(jobs)
    table = pd.DataFrame([_summary_row(job, override_keys) for job in jobs]).astype({"accuracy": float})
    data_keys = [key for key in swept_keys(jobs) if key.startswith(_DATA_KEYS)]
    dataset = table.groupby(data_keys, sort=False).ngroup() if data_keys else 0
    order = table.assign(_dataset=dataset).sort_values(["_dataset", "accuracy"], ascending=[True, False], kind="stable")
    return table.loc[order.index]


def is_grid(summary: pd.DataFrame, keys: Sequence[str]) -> bool:
    """Whether the jobs cover most combinations of their values, unlike the trials of a search."""
    return prod(summary[key].nunique() for key in keys) <= 2 * len(summary)


def is_sweep_folder(folder: Path) -> bool:
    """Whether the folder holds a finished sweep, and no single run."""
    return (folder / SUMMARY).is_file() and not (folder / FINISHED).exists()


def _stored_jobs(folder: Path) -> list[dict[str, str]]:
    """The rows of a sweep's summary in the order of the jobs."""
    if not (folder / SUMMARY).is_file():
        raise InputError(f"{folder} has no {SUMMARY}, so it is not a finished sweep.")
    summary = read_csv(folder / SUMMARY, ["status", "folder"], keep_case=True)
    if "accuracy" not in summary:
        raise InputError(f"{folder / SUMMARY} has no 'accuracy' column, so it is not a sweep's summary.")
    return natsorted(summary.to_dict("records"), key=lambda row: row["folder"])


def job_folders(folder: Path) -> list[Path]:
    """The folders of a sweep's successful jobs, in their order."""
    return [folder / row["folder"] for row in _stored_jobs(folder) if row["status"] == "ok"]


def load_sweep(folder: Path | str) -> Sweep:
    """Read a sweep's folder. In its summary, the swept keys are the columns before `accuracy`."""
    folder = Path(folder)
    jobs = []
    runs = []
    for row in _stored_jobs(folder):
        overrides = {key: row[key] for key in takewhile(lambda key: key != "accuracy", row)}
        if row["status"] == "ok":
            runs.append(load_run(folder / row["folder"]))
            jobs.append(Job(row["folder"], overrides, runs[-1].metrics))
        else:
            jobs.append(Job(row["folder"], overrides, {}, row.get("error") or "failed"))
    if not runs:
        raise InputError(f"No job of the sweep in {folder} succeeded. Its {SUMMARY} gives their errors.")
    return Sweep(folder, jobs, runs)


def accuracy_grid(summary: pd.DataFrame, row_key: str, column_key: str) -> pd.DataFrame:
    """Accuracy in percent by two swept keys. If more keys were swept, each cell holds the best of its jobs."""
    return 100 * summary.sort_index().pivot_table("accuracy", row_key, column_key, "max", sort=False)


def shared_notes(jobs: Sequence[Job]) -> list[str]:
    """The notes that every one of these finished jobs has."""
    return [note for note in jobs[0].metrics["notes"] if all(note in job.metrics["notes"] for job in jobs)]


def _is_tunable(override_key: str) -> bool:
    group, _, setting = _plain_key(override_key).partition(".")
    return group in TUNABLE and setting not in ("", "name", "source")


def nested_run(jobs: Sequence[Job], winner: Job) -> NestedRun | None:
    """The run that tunes the swept settings and is otherwise like the winning job, or None if none can be tuned.

    Values that failed in the sweep are left out.
    """
    tunable = [key for key in _swept_override_keys(jobs) if _is_tunable(key)]
    if not tunable or "retrieved" in winner.metrics:
        return None
    fixed = {key: value for key, value in winner.overrides.items() if key not in tunable}
    alternatives = [job for job in jobs if fixed.items() <= job.overrides.items()]
    succeeded = [job.overrides for job in alternatives if not job.error]
    failed = [job.overrides for job in alternatives if job.error]
    values = {key: list(dict.fromkeys(overrides[key] for overrides in succeeded)) for key in tunable}

    # Tuning tries every combination, so each failed one must lose a value. The winner's values are kept.
    for overrides in failed:
        would_be_tried = all(overrides[key] in values[key] for key in tunable)
        differing = [key for key in tunable if overrides[key] != winner.overrides[key]]
        if would_be_tried and differing:
            values[differing[0]].remove(overrides[differing[0]])
    n_trials = len(succeeded) if prod(map(len, values.values())) > 2 * len(succeeded) else None
    return NestedRun(fixed, {_plain_key(key): values[key] for key in tunable}, n_trials)
