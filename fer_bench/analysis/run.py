"""A finished run, and how it is read from its folder."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from pydantic import BaseModel, ConfigDict

from fer_bench.core.damage import brief_reason
from fer_bench.core.errors import InputError
from fer_bench.core.schema import NUMBERS_IN_PREDICTIONS
from fer_bench.core.settings import Spec
from fer_bench.core.tables import read_csv

FORMAT = 1
FINISHED = "metrics.json"
"""The file that is put in place last, so that it marks a finished run."""

_MAX_NESTING = 32
_REQUIRED_COLUMNS = ["path", "label", "predicted"]


@dataclass
class Run:
    """A finished run. docs/outputs.md describes the files that hold its metrics, tables and config."""

    folder: Path | None
    """None if the run was not written to a folder."""
    metrics: dict[str, Any]
    predictions: pd.DataFrame
    runtimes: pd.DataFrame
    config: dict[str, Any]
    provenance: dict[str, Any]


def written_by(run: Run) -> str:
    """The version of fer-bench that made the run. It is empty if the run's folder has lost its provenance."""
    return str(run.provenance.get("versions", {}).get("fer-bench", ""))


class StoredMetrics(BaseModel):
    """The keys of `metrics.json` that the readers of a run rely on."""

    model_config = ConfigDict(strict=True, defer_build=True)

    accuracy: float
    classes: list[str]
    fingerprint: str
    n_predictions: int
    notes: list[str]
    pipeline: str
    sources: dict[str, str]
    subject_overlap: float | None
    synthetic: bool


class _StoredConfig(BaseModel):
    """The keys of `config.yaml` that the readers of a run rely on."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    dataset: Spec
    landmarks: Spec
    crop: Spec
    descriptor: Spec
    reducer: Spec
    classifier: Spec
    protocol: Spec
    corruption: Spec
    tune: dict[str, Spec]


def read_config(folder: Path) -> Any:
    """Read a run's `config.yaml`.

    YAML aliases and deep nesting are refused. fer-bench writes neither, and they can make a small file slow to read.
    """
    text = (folder / "config.yaml").read_bytes()
    depth = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > _MAX_NESTING or isinstance(event, yaml.AliasEvent):
            raise ValueError("config.yaml has aliases, or is nested too deeply")
    return yaml.safe_load(text)


def _read_predictions(folder: Path, n_expected: int) -> pd.DataFrame:
    table = read_csv(folder / "predictions.csv", _REQUIRED_COLUMNS, "utf-8-sig").reset_index(drop=True)
    for name in table:
        if name in NUMBERS_IN_PREDICTIONS or name.startswith("score_"):
            table[name] = pd.to_numeric(table[name])
    if len(table) != n_expected:
        raise ValueError(f"predictions.csv has {len(table)} of {n_expected} rows")
    if missing := sorted({"subject", "repeat", "fold"} - set(table.columns)):
        raise ValueError(f"predictions.csv has no column {missing[0]}")
    return table


def load_run(folder: Path | str) -> Run:
    """Read the run that fer-bench wrote to `folder`. An unfinished or damaged run raises `InputError`."""
    folder = Path(folder)
    if not (folder / FINISHED).is_file():
        state = "has no metrics.json, so it is not a finished run" if folder.is_dir() else "is not a run's folder"
        raise InputError(f"{folder} {state}. Give the folder that `fer-bench run` printed, or run it again.")
    try:
        metrics = json.loads((folder / FINISHED).read_bytes())
        if metrics["format"] > FORMAT:
            raise InputError(f"{folder} has format {metrics['format']}, from a newer fer-bench. Upgrade to open it.")
        StoredMetrics.model_validate(metrics)
        config = read_config(folder)
        _StoredConfig.model_validate(config)
        predictions = _read_predictions(folder, metrics["n_predictions"])
        runtimes = pd.read_csv(folder / "runtimes.csv")
        provenance_file = folder / "provenance.json"
        provenance = dict(json.loads(provenance_file.read_bytes())) if provenance_file.exists() else {}
        return Run(folder, metrics, predictions, runtimes, config, provenance)
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, RecursionError, FileNotFoundError, yaml.YAMLError) as error:
        raise InputError(f"The run in {folder} is damaged ({brief_reason(error)}). Run it again.") from None
