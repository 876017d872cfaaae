"""Writes a run's folder, so that it is either whole or plainly unfinished."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from fer_bench.analysis import metrics
from fer_bench.analysis.run import FINISHED, Run, StoredMetrics, read_config
from fer_bench.analysis.sweep import SUMMARY
from fer_bench.core.cache import Cache
from fer_bench.core.experiment import Experiment
from fer_bench.core.files import as_utf8
from fer_bench.core.hashing import key_of
from fer_bench.core.outputs import FolderTaken, own_outputs, require_replaceable, writing
from fer_bench.core.tables import csv_text
from fer_bench.evaluation.result import Result
from fer_bench.reports.run_page import PAGE_FILES, write_page
from fer_bench.reports.summaries import as_run

RUN_FILES = (
    FINISHED,
    "predictions.csv",
    "confusion.csv",
    "runtimes.csv",
    "config.yaml",
    "provenance.json",
    *PAGE_FILES,
)

_DUMPER = yaml.CSafeDumper if yaml.__with_libyaml__ else yaml.SafeDumper

_UNSET: tuple[Any, ...] = (None, False, "auto", {}, [])
"""The values with which a setting has no effect."""


def _json_text(value: Any) -> str:
    """JSON, with NumPy's numbers as plain ones."""
    return json.dumps(value, indent=2, default=lambda number: number.item()) + "\n"


def _same_settings(earlier: Any, now: Any) -> bool:
    """Whether two configs agree. A key that the earlier release lacked makes no difference while it is unset."""
    if not (isinstance(earlier, dict) and isinstance(now, dict)):
        return key_of(earlier) == key_of(now)
    new_keys = now.keys() - earlier.keys()
    if any(now[key] not in _UNSET for key in new_keys):
        return False
    return all(key in now and _same_settings(value, now[key]) for key, value in earlier.items())


def same_sources(earlier: dict[str, Any], now: dict[str, Any]) -> bool:
    """Whether the user's files in an earlier run's metrics are unchanged, wherever they lie now."""
    return set(earlier["sources"].values()) <= set(now["sources"].values())


def require_no_other_results(
    folder: Path, experiment: Experiment, overwrite: bool, facts: dict[str, Any] | None = None
) -> None:
    """Refuse a folder where a run would replace the user's files or, without `overwrite`, other results.

    The same experiment may run again, on the same data and source files. Those are known only after the run, and are
    checked if its metrics are given as `facts`.
    """
    require_replaceable(folder, RUN_FILES)
    if overwrite or not (folder / FINISHED).exists():
        return
    remedy = "Choose another folder, or add overwrite=true."
    try:
        same_experiment = _same_settings(read_config(folder), experiment.as_dict())
        earlier = StoredMetrics.model_validate_json((folder / FINISHED).read_bytes()).model_dump()
    except (OSError, ValueError, TypeError, yaml.YAMLError):
        same_experiment = False
    if not same_experiment:
        raise FolderTaken(f"{folder} holds the results of another experiment. {remedy}")
    if not facts:
        return
    same_data = earlier["fingerprint"] == facts["fingerprint"]
    if not (same_data and same_sources(earlier, facts)):
        raise FolderTaken(
            f"{folder} holds the results of other data, or an earlier version of your source file. {remedy}"
        )


def require_not_run_folder(folder: Path) -> None:
    """Refuse a folder that holds a run or a sweep, so that a report about runs cannot replace their files."""
    if own_outputs(folder, [FINISHED, SUMMARY]):
        raise FolderTaken(f"{folder} holds a run or a sweep. Choose another folder for --out.")


def _data_files(run: Run) -> dict[str, str]:
    """The text of each file that holds the run's results or settings."""
    counts = metrics.confusion(run.predictions, run.metrics["classes"])
    return {
        "predictions.csv": csv_text(run.predictions),
        "confusion.csv": csv_text(counts.reset_index(allow_duplicates=True)),
        "runtimes.csv": csv_text(run.runtimes),
        "config.yaml": yaml.dump(run.config, Dumper=_DUMPER, sort_keys=False, allow_unicode=True),
        "provenance.json": _json_text(run.provenance),
        FINISHED: _json_text(run.metrics),
    }


def write_run(
    run: Run,
    experiment: Experiment,
    overwrite: bool,
    page_cache: Cache | None,
    other_files: dict[str, str] | None = None,
) -> None:
    """Write the run of an experiment to its folder. `other_files` are the names and texts of any further ones.

    The page is drawn only if there is a `page_cache` for its pictures, even a disabled one.
    The files are written elsewhere first, so a full disk leaves an earlier result in the folder as it was.
    """
    assert run.folder
    texts = _data_files(run) | (other_files or {})
    check = partial(require_no_other_results, run.folder, experiment, overwrite, run.metrics)
    with writing(run.folder, list(dict.fromkeys([*RUN_FILES, *texts])), FINISHED, check) as staging:
        for name, text in texts.items():
            (staging / name).write_bytes(as_utf8(text))
        if page_cache:
            write_page(run, staging, page_cache)


def save_run(result: Result, folder: Path, overwrite: bool, cache: Cache) -> Run:
    """Write a result's files to `folder`, and return it as a run."""
    run = as_run(result, folder)
    write_run(run, result.experiment, overwrite, cache)
    return run
