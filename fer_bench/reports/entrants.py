"""The runs to compare: read from folders or CSV files, and matched sample by sample."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fer_bench.core.errors import InputError, listing
from fer_bench.core.labels import canonical
from fer_bench.core.tables import posix_paths, read_csv
from fer_bench.reports.run_folder import FINISHED, Run, load_run


@dataclass
class Entrant:
    name: str
    predictions: pd.DataFrame
    run: Run | None = None
    """None for another tool's predictions."""


def read_entrants(path: Path) -> list[Entrant]:
    """A run's folder, a sweep's folder, or a CSV of `path` and `predicted`."""
    if path.is_file():
        table = read_csv(path, ["path", "predicted"])
        labels = {name: table[name].map(canonical) for name in ("label", "predicted") if name in table}
        return [Entrant(str(path), table.assign(path=posix_paths(table.path), **labels))]
    if (path / "summary.csv").is_file() and not (path / FINISHED).exists():
        summary = read_csv(path / "summary.csv", ["status", "folder"])
        keys = list(summary.columns[: summary.columns.get_loc("accuracy")])
        jobs = summary[summary.status == "ok"].to_dict("records")
        runs = [load_run(path / job["folder"]) for job in jobs]
        names = [
            " ".join(job[key] if "." not in key else f"{key.split('.')[-1]}={job[key]}" for key in keys) for job in jobs
        ]
        return [Entrant(name or str(run.folder), run.predictions, run) for name, run in zip(names, runs, strict=True)]
    run = load_run(path)
    return [Entrant(str(path), run.predictions, run)]


def align(entrants: list[Entrant]) -> None:
    """Refuse different samples, and give other tools' predictions the labels and subjects that they lack."""
    first = next((e for e in entrants if e.run), None) or next((e for e in entrants if "label" in e.predictions), None)
    if first is None:
        raise InputError("None of these files has a 'label' column. Add one, or compare them with a run's folder.")
    truth = (
        first.predictions.assign(subject=first.predictions.get("subject", "")).drop_duplicates("path").set_index("path")
    )
    for entrant in entrants:
        table, reason = entrant.predictions, ""
        if odd := sorted(set(table.path) ^ set(truth.index)):
            reason = f"{len(odd)} images are in only one, such as {listing(odd, 3)}"
        elif "label" in table and (table.label.to_numpy() != truth.label[table.path].to_numpy()).any():
            reason = "their labels differ"
        elif entrant.run and first.run and entrant.run.metrics["fingerprint"] != first.run.metrics["fingerprint"]:
            reason = "the images' content, subjects or landmark files differ"
        if reason:
            raise InputError(
                f"{first.name} and {entrant.name} did not test the same samples: {reason}. Run both on the same data."
            )
        classes = set(first.run.metrics["classes"] if first.run else truth.label)
        if strange := sorted(set(table.predicted) - classes):
            raise InputError(
                f"{entrant.name} predicts {listing(strange)}. Use the class names {listing(sorted(classes))}."
            )
        entrant.predictions = table.assign(
            **{name: truth[name][table.path].to_numpy() for name in ("label", "subject")}
        )


def short_names(entrants: list[Entrant]) -> list[str]:
    """Lone runs are called by the stages in which they differ, if that tells them apart."""
    lone = [e for e in entrants if e.run and e.name == str(e.run.folder)]
    stages = [re.findall(r"\w+=(\w+(?:\(.*?\))?)(?= |$)", e.run.metrics["pipeline"]) for e in lone if e.run]
    common = set.intersection(*map(set, stages)) if stages else set()
    short = {e.name: " ".join(s for s in own if s not in common) for e, own in zip(lone, stages, strict=True)}
    distinct = len(set(short.values()) - {""}) == len(short)
    return [short.get(e.name, e.name) if distinct else e.name for e in entrants]
