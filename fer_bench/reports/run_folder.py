"""A run's folder: writing it so that it is whole or plainly unfinished, and reading it again."""

import json
import os
import platform
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import pandas as pd
import yaml
from filelock import FileLock

from fer_bench import __version__
from fer_bench.core.errors import InputError
from fer_bench.core.files import write_text
from fer_bench.core.hashing import NUMERIC_LIBRARIES, code_version, key_of
from fer_bench.core.tables import read_csv, write_csv
from fer_bench.engine.experiment import Experiment
from fer_bench.engine.result import Result
from fer_bench.reports import figures, metrics
from fer_bench.reports.document import write_html
from fer_bench.reports.run_report import page_sections

FORMAT = 1
FINISHED = "metrics.json"
"""The file that is put in place last."""

_TEXT_COLUMNS = ("path", "subject", "label", "predicted", "hits")


class FolderTaken(InputError):
    """A folder holds results that writing there would replace."""


@dataclass
class Run:
    """A finished run."""

    folder: Path | None
    metrics: dict[str, Any]
    predictions: pd.DataFrame
    runtimes: pd.DataFrame
    config: dict[str, Any]

    @classmethod
    def of(cls, result: Result, folder: Path | None = None) -> "Run":
        summary = {"format": FORMAT} | metrics.summarise(result.predictions, result.facts)
        return cls(folder, summary, result.predictions, result.runtimes, result.experiment.as_dict())


@cache
def environment() -> dict[str, dict[str, Any]]:
    libraries = {name: version(name) for name in (*NUMERIC_LIBRARIES, "pandas")}
    return {
        "machine": {"system": platform.system(), "processor": platform.machine(), "cores": os.cpu_count()},
        "versions": {
            "fer-bench": __version__,
            "python": platform.python_version(),
            "opencv": cv2.__version__,
            **libraries,
        },
    }


def write_json(value: Any, path: Path) -> None:
    write_text(path, json.dumps(value, indent=2, default=lambda number: number.item()) + "\n")


def require_free(folder: Path, experiment: Experiment, facts: dict[str, Any] | None = None) -> None:
    """Refuse a folder that holds other results. The same experiment may run again, on the same data and sources."""
    if not (folder / FINISHED).exists():
        return
    try:
        same = key_of(yaml.safe_load((folder / "config.yaml").read_bytes())) == key_of(experiment.as_dict())
        earlier = json.loads((folder / FINISHED).read_bytes())
    except (OSError, ValueError, yaml.YAMLError):
        same = False
    if not same or (facts and any(earlier.get(key) != facts[key] for key in ("fingerprint", "sources"))):
        other = "other data, or an earlier version of your source file" if same else "another experiment"
        raise FolderTaken(f"{folder} holds the results of {other}. Choose another folder, or add overwrite=true.")


def require_no_results(folder: Path) -> None:
    """For reports on runs, which must not be written over one."""
    if (folder / FINISHED).exists() or (folder / "summary.csv").exists():
        raise FolderTaken(f"{folder} holds a run or a sweep. Choose another folder for --out.")


def _write_files(run: Run, record: dict[str, Any], folder: Path) -> None:
    counts = metrics.confusion(run.predictions, run.metrics["classes"])
    provenance = {
        "format": FORMAT,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "fingerprint": run.metrics["fingerprint"],
        "code": code_version(),
        **environment(),
        **record,
    }
    write_csv(run.predictions, folder / "predictions.csv")
    write_csv(counts.reset_index(allow_duplicates=True), folder / "confusion.csv")
    write_csv(run.runtimes, folder / "runtimes.csv")
    write_text(folder / "config.yaml", yaml.safe_dump(run.config, sort_keys=False, allow_unicode=True))
    write_json(provenance, folder / "provenance.json")
    picture = figures.heat_map(metrics.row_percentages(counts), "predicted (% of the row)", "true", full_scale=True)
    (folder / "confusion.png").write_bytes(figures.render(picture, "png"))
    sections = page_sections(run.predictions, run.runtimes, run.metrics, run.config, provenance)
    write_html(f"fer-bench run on {run.metrics['dataset']}", sections, folder / "report.html")
    write_json(run.metrics, folder / FINISHED)


def save_run(result: Result, folder: Path, overwrite: bool = False) -> Run:
    """Files are written aside first, so a full disk leaves an earlier result in the folder as it was."""
    run, staging, lock = Run.of(result, folder), folder / ".unfinished", folder / ".lock"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):
        try:
            if not overwrite:
                require_free(folder, result.experiment, result.facts)
            shutil.rmtree(staging, ignore_errors=True)
            _write_files(run, result.record, staging)
            (folder / FINISHED).unlink(missing_ok=True)
            for path in sorted(staging.iterdir(), key=lambda path: path.name == FINISHED):
                path.replace(folder / path.name)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    return run


def load_run(folder: Path | str) -> Run:
    folder = Path(folder)
    if not (folder / FINISHED).is_file():
        state = "has no metrics.json, so it is not a finished run" if folder.is_dir() else "is not a run's folder"
        raise InputError(f"{folder} {state}. Give the folder that `fer-bench run` printed, or run it again.")
    try:
        summary = json.loads((folder / FINISHED).read_bytes())
        if summary["format"] > FORMAT:
            raise InputError(f"{folder} has format {summary['format']}, from a newer fer-bench. Upgrade to open it.")
        table = read_csv(folder / "predictions.csv", ["path", "label", "predicted"], "utf-8-sig").reset_index(drop=True)
        for name in table.columns.difference(_TEXT_COLUMNS):
            table[name] = pd.to_numeric(table[name])
        if len(table) != summary["n_predictions"]:
            raise ValueError(f"predictions.csv has {len(table)} of {summary['n_predictions']} rows")
        config = yaml.safe_load((folder / "config.yaml").read_bytes())
        return Run(folder, summary, table, pd.read_csv(folder / "runtimes.csv"), config)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, FileNotFoundError, yaml.YAMLError) as error:
        raise InputError(f"The run in {folder} is damaged ({error}). Run it again.") from None
