"""The runs to compare: read from folders or CSV files, and matched sample by sample."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from fer_bench.analysis.run import FINISHED, Run, load_run
from fer_bench.analysis.run_search import run_folders
from fer_bench.analysis.sweep import Sweep, is_sweep_folder, job_folders
from fer_bench.core.errors import InputError, listing
from fer_bench.core.labels import canonical
from fer_bench.core.tables import posix_paths, read_csv, relative_paths

Source = Path | str | Run | Sweep


@dataclass(frozen=True, eq=False)
class ComparedRun:
    """One set of predictions in a comparison: a run of fer-bench, or a file from another tool."""

    source: str
    """Its folder or its file, by which messages name it."""
    predictions: pd.DataFrame
    run: Run | None = None
    """None for another tool's predictions."""

    @property
    def accuracy(self) -> float:
        return float((self.predictions.label == self.predictions.predicted).mean())


def read_compared_runs(source: Source) -> list[ComparedRun]:
    """Read a run, a sweep, a folder with any number of those, or a CSV file with the columns `path` and `predicted`."""
    if isinstance(source, Run):
        return [ComparedRun(str(source.folder or source.metrics["pipeline"]), source.predictions, source)]
    if isinstance(source, Sweep):
        return [compared for run in source.runs for compared in read_compared_runs(run)]
    path = Path(source)
    if path.is_file():
        return [_read_other_tool(path)]
    folders = []
    if is_sweep_folder(path):
        folders = job_folders(path)
    elif path.is_dir() and not (path / FINISHED).exists():
        folders = run_folders(path)
    return [compared for folder in folders or [path] for compared in read_compared_runs(load_run(folder))]


def _read_other_tool(path: Path) -> ComparedRun:
    table = read_csv(path, ["path", "predicted"])
    identifying_columns = [name for name in ("path", "repeat", "fold") if name in table]
    repeated_lines = table.index[table.duplicated(identifying_columns)]
    if len(repeated_lines):
        line = repeated_lines[0]
        raise InputError(
            f"{path}, line {line}: {table.path[line]} is predicted twice. List test predictions only, "
            "and tell repeats apart with a 'repeat' column."
        )
    labels = {name: table[name].map(canonical) for name in ("label", "predicted") if name in table}
    return ComparedRun(str(path), table.assign(**labels))


def _tested_paths(compared: ComparedRun) -> frozenset[str]:
    return frozenset(posix_paths(compared.predictions.path))


def _share_in_common(outside: ComparedRun, reference: ComparedRun) -> float:
    """The images that both tested, as a share of those that either did."""
    known = _tested_paths(reference)
    own = set(relative_paths(outside.predictions.path, known))
    return len(own & known) / len(own | known)


def by_samples(compared: Sequence[ComparedRun]) -> list[list[ComparedRun]]:
    """The runs in groups that tested the same samples. Another tool's file joins the group that it shares most with."""
    of_runs: dict[object, list[ComparedRun]] = {}
    for each in compared:
        if each.run:
            of_runs.setdefault((each.run.metrics["fingerprint"], _tested_paths(each)), []).append(each)
    groups = list(of_runs.values())

    outside_files = [each for each in compared if not each.run]
    for each in sorted(outside_files, key=lambda each: "label" not in each.predictions):
        shares = [_share_in_common(each, group[0]) for group in groups]
        if any(shares):
            closest = [group for group, share in zip(groups, shares, strict=True) if share == max(shares)]
            if len(closest) > 1:
                raise InputError(
                    f"{each.source} fits the images of both {closest[0][0].source} and {closest[1][0].source}, which "
                    "ran on different data. Compare it with one of them at a time."
                )
            closest[0].append(each)
        elif "label" in each.predictions:
            groups.append([each])
        else:
            raise InputError(
                f"{each.source} has no 'label' column, and names no image that another run tested. "
                "Add the labels, or give paths that end like those in a run's predictions.csv."
            )
    return groups


def aligned(compared: Sequence[ComparedRun]) -> list[ComparedRun]:
    """The runs with the paths, labels and subjects of the first one, which another tool's predictions may have lacked.

    Runs that tested different samples are refused.
    """
    reference = compared[0]
    known = reference.predictions
    samples = known.assign(path=posix_paths(known.path), subject=known.get("subject", ""))
    samples = samples.drop_duplicates("path").set_index("path")
    classes = set(reference.run.metrics["classes"] if reference.run else samples.label)
    shared_columns = samples.columns.intersection(["label", "subject", "copy_group"])

    results = []
    for each in compared:
        table = each.predictions.assign(path=relative_paths(each.predictions.path, samples.index))
        if reason := _why_samples_differ(table, samples) or _why_content_differs(each.run, reference.run):
            raise InputError(
                f"{reference.source} and {each.source} did not test the same samples: {reason}. "
                "Run both on the same data."
            )
        if unknown_classes := sorted(set(table.predicted) - classes):
            raise InputError(
                f"{each.source} predicts {listing(unknown_classes)}. Use the class names {listing(sorted(classes))}."
            )
        table = table.drop(columns="copy_group", errors="ignore")
        shared = {name: samples[name][table.path].to_numpy() for name in shared_columns}
        results.append(replace(each, predictions=table.assign(**shared)))
    return results


def _why_samples_differ(predictions: pd.DataFrame, samples: pd.DataFrame) -> str | None:
    if unshared := sorted(set(predictions.path) ^ set(samples.index)):
        return f"{len(unshared)} images are in only one, such as {listing(unshared, 3)}"
    true_labels = samples.label[predictions.path].to_numpy()
    if "label" in predictions and (predictions.label.to_numpy() != true_labels).any():
        return "their labels differ"
    return None


def _why_content_differs(run: Run | None, reference: Run | None) -> str | None:
    if run and reference and run.metrics["fingerprint"] != reference.metrics["fingerprint"]:
        return "the images' content, subjects or landmark files differ"
    return None
