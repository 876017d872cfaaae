"""A dataset, and the base class of the readers that load one."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

import pandas as pd

from fer_bench.core.cache import Cache
from fer_bench.core.errors import InputError, listing
from fer_bench.core.folders import data_folder
from fer_bench.core.hashing import key_of
from fer_bench.core.notes import IgnoredVideos, ImagesWithoutExtension, noted_paths
from fer_bench.core.schema import READ, require_columns
from fer_bench.core.settings import Fraction, Share, component
from fer_bench.datasets.classes import Renaming
from fer_bench.datasets.cleaning import (
    Row,
    clean_names,
    find_landmark_files,
    sorted_table,
    with_points,
    without_repeated_names,
)
from fer_bench.datasets.digests import content_digests
from fer_bench.datasets.filters import Filters
from fer_bench.datasets.scan import ScanReport, list_images
from fer_bench.datasets.subjects import subject_notes

# A template says where a face usually lies: x and y of the point between the eyes, and the distance between the eyes.
# All three are shares of the image's size.
CROPPED_FACE = (0.5, 0.39, 0.37)
PORTRAIT = (0.5, 0.44, 0.2)

_FINGERPRINT_LENGTH = 16


@dataclass
class Dataset:
    """Samples, and what is known about the set as a whole.

    `samples` has the columns of `schema.READ`, and any attributes of the set.
    """

    name: str
    reader: "Reader"
    samples: pd.DataFrame
    scan_report: ScanReport


def fingerprint(samples: pd.DataFrame) -> str:
    """A digest of the images' content, labels, subjects and landmarks. It does not depend on where the files lie."""
    columns = [samples[name].tolist() for name in ("digest", "label", "subject", "points")]
    return key_of(*columns)[:_FINGERPRINT_LENGTH]


@component
class Reader(Filters):
    """The base class of dataset readers.

    A subclass implements `parse` if each file's path says all about it, and `rows` otherwise. `read` then sorts, cleans
    and filters the rows in the same way for every set. The settings of `Filters` apply too.

    Parameters
    ----------
    root : str, optional
        Where the set lies. By default it is the folder of the set's name in `FER_BENCH_DATA`.
    skip_unreadable : bool, default=False
        Whether to leave out images that cannot be decoded, instead of refusing the set.
    cropped : bool or "auto", default="auto"
        Whether the images are already cropped to the face. With "auto" that is told from the images.
    template : (float, float, float), optional
        Where the face is assumed to lie, in the form of `PORTRAIT`.
    rename : dict, optional
        New names for classes. Classes that get the same name become one.
    shown_as : str, optional
        The set's name in results. By default it is the reader's.
    """

    root: str | None = None
    skip_unreadable: bool = False
    cropped: bool | Literal["auto"] = "auto"
    template: tuple[Fraction, Fraction, Share] | None = None
    rename: Renaming | None = None
    shown_as: str | None = None

    title: ClassVar[str] = "your images"
    """What reports call the set."""
    layout: ClassVar[str]
    """The files that the reader expects, in words for error messages."""
    official: ClassVar[dict[str, int]] = {}
    """The number of images of each class in the set as its owners give it out."""
    official_subjects: ClassVar[int | None] = None
    usual_position: ClassVar[tuple[float, float, float]] = PORTRAIT
    """The template of the set's uncropped images."""
    published_split: ClassVar[bool] = False
    """Whether published results use the set's own split as it is, with any copies that cross it."""
    unique_names: ClassVar[bool] = False
    """Whether a file's name identifies a photo, so that a second file of that name is a repeat."""
    shows_faces: ClassVar[bool] = True
    synthetic: ClassVar[bool] = False

    def official_counts(self) -> dict[str, int]:
        """The number of images of each class that a complete copy gives with these settings."""
        return self.official

    def parse(self, path: str) -> Row | None:
        """The label and attributes of the image at a relative path, or None if its name does not fit."""
        raise NotImplementedError

    def rows(self, root: Path, report: ScanReport) -> list[Row]:
        """A row with `path`, `label` and `image_file` for every sample."""
        rows = []
        for path in self.scan(root, report):
            if row := self.parse(path):
                rows.append(row | {"path": path, "image_file": root / path})
            else:
                report.unmatched.append(path)
        return rows

    def scan(self, root: Path, report: ScanReport) -> list[str]:
        """The relative paths of the images in the folder `root`. All other files are added to `report`."""
        if not root.is_dir():
            raise InputError(f"{root} is a file. Set dataset.root to the unpacked folder: {self.layout}.")
        return list_images(root, report)

    def location(self, name: str) -> Path:
        """The absolute root of the set called `name`."""
        root = Path(self.root).expanduser() if self.root else data_folder() / name
        return root.absolute()

    def read(self, name: str, cache: Cache) -> Dataset:
        """Load the set called `name`. No image is decoded yet. `cache` keeps the digests of its files."""
        root = self.location(name)
        if not self.synthetic and not root.exists():
            raise InputError(
                f"dataset={name} was not found at {root}. Put it there ({self.layout}), or set dataset.root "
                "or FER_BENCH_DATA. datasets/README.md says how to get each set."
            )
        report = ScanReport()
        rows = self.rows(root, report)
        if not rows:
            raise self._no_images_error(name, root, report)

        samples = sorted_table(rows)
        clean_names(samples, self.rename, report)
        if self.unique_names:
            samples = without_repeated_names(samples, report)
        samples = samples.drop(columns="stem")
        # Matched before filtering, so that the file of an image that is filtered out does not count as an orphan.
        landmark_files = find_landmark_files(samples, report)

        samples, report.excluded = self.select(samples)
        samples = samples.reset_index(drop=True)
        if "points" not in samples:
            samples = with_points(samples, root, landmark_files)
        samples["digest"] = content_digests(samples.image_file.tolist(), root, cache)
        report.notes += subject_notes(samples)
        require_columns(samples, READ)
        return Dataset(name, self, samples, report)

    def _no_images_error(self, name: str, root: Path, report: ScanReport) -> InputError:
        sentences = [f"No labelled images of dataset={name} in {root}. Expected {self.layout}."]
        if report.unmatched:
            sentences.append(f"These fit no pattern: {listing(report.unmatched, 3)}.")
        if videos := noted_paths(report.notes, IgnoredVideos):
            sentences.append(f"Videos are not read, so save their frames as images: {listing(videos, 3)}.")
        if paths := noted_paths(report.notes, ImagesWithoutExtension):
            sentences.append(f"Images need a file extension such as .jpg, or a manifest: {listing(paths, 3)}.")
        return InputError(" ".join(sentences))
