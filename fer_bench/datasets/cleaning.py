"""The steps that turn a reader's rows into a table of samples: their order, their names and their landmarks."""

from pathlib import Path
from posixpath import basename, splitext
from typing import Any

import pandas as pd
from natsort import natsort_keygen

from fer_bench.core.notes import OrphanLandmarkFiles, PlaceholderSubjects
from fer_bench.core.splits import splits_of_paths
from fer_bench.datasets.classes import in_one_spelling, renamed
from fer_bench.datasets.scan import ScanReport
from fer_bench.datasets.sidecars import is_landmark_file, lies_beside, match_landmark_files, read_points
from fer_bench.datasets.subjects import cleaned_subjects

Row = dict[str, Any]
"""One sample, as the values of its columns."""


def sorted_table(rows: list[Row]) -> pd.DataFrame:
    """The rows as a table sorted by file name, so that folds do not depend on how the files are arranged.

    The table has a further column, `stem`: the file's name in lower case and without its extension.
    """
    natural_order = natsort_keygen()
    for row in rows:
        row["stem"] = splitext(basename(row["path"]))[0].casefold()
    rows.sort(key=lambda row: (natural_order(row["stem"]), row["label"], row["path"].casefold()))
    samples = pd.DataFrame(rows, dtype=object)
    if "pose" in samples:
        samples["pose"] = samples.pose.astype(float)
    return samples


def clean_names(samples: pd.DataFrame, renaming: dict[str, str] | None, report: ScanReport) -> None:
    """Give each sample its final split, label and subject, in place. `renaming` is `dataset.rename`."""
    if "split" not in samples:
        splits = splits_of_paths(samples.path.tolist())
        if any(splits):
            samples["split"] = splits
    if renaming:
        samples["label"] = renamed(samples.label, renaming)
    samples["label"] = in_one_spelling(samples)
    samples["subject"], placeholders = cleaned_subjects(samples)
    if placeholders:
        report.notes.append(PlaceholderSubjects(placeholders))


def without_repeated_names(samples: pd.DataFrame, report: ScanReport) -> pd.DataFrame:
    """Keep only the first of the samples that agree in file name, label, pose and split."""
    columns = [column for column in ("stem", "label", "pose", "split") if column in samples]
    repeated = samples.duplicated(columns)
    report.repeated += samples.path[repeated].tolist()
    return samples[~repeated]


def find_landmark_files(samples: pd.DataFrame, report: ScanReport) -> dict[str, str]:
    """The landmark file of each sample that has one, by the sample's path. A `.pts` file without an image is noted."""
    files = [path for path in report.annotations if is_landmark_file(path)]
    matched = match_landmark_files(samples.path.tolist(), files)
    pts_files = {path for path in files if path.lower().endswith(".pts")}
    if orphans := sorted(pts_files - set(matched.values())):
        report.notes.append(OrphanLandmarkFiles(orphans))
    return matched


def with_points(samples: pd.DataFrame, root: Path, landmark_files: dict[str, str]) -> pd.DataFrame:
    """`samples` with `points`, and with `sidecar`, which says whether their file lies beside the image."""
    points = []
    sidecars = []
    for path in samples.path:
        file = landmark_files.get(path)
        points.append(read_points(root / file) if file else None)
        sidecars.append(file is not None and lies_beside(file, path))
    return samples.assign(points=pd.Series(points, dtype=object), sidecar=sidecars)
