"""Listing the images below a dataset's root, with a report of all the other files there."""

from dataclasses import dataclass, field
from pathlib import Path

from fer_bench.core.files import is_image, is_stray, walk
from fer_bench.core.notes import ExcludedImages, Note, RepeatedImages, UnmatchedImages
from fer_bench.core.outputs import own_outputs
from fer_bench.datasets.digests import content_digest
from fer_bench.datasets.ignored_files import unread_media
from fer_bench.datasets.repeats import repeated_files
from fer_bench.datasets.sidecars import is_landmark_file


@dataclass
class ScanReport:
    """The files of a dataset that did not become samples, as paths relative to its root. Readers add to it."""

    annotations: list[str] = field(default_factory=list)
    """Label files and landmark files."""
    ignored: list[str] = field(default_factory=list)
    """Files that are not images, and those that fer-bench wrote."""
    unmatched: list[str] = field(default_factory=list)
    """Images whose name and folder give no label."""
    repeated: list[str] = field(default_factory=list)
    """Images that lie in the set a second time, under the same name."""
    excluded: list[str] = field(default_factory=list)
    """Images that `dataset.exclude` names."""
    notes: list[Note] = field(default_factory=list)
    """Anything else that the user should know about the set."""

    def all_notes(self) -> list[Note]:
        """The notes, followed by one for each kind of image that was left out."""
        left_out = [UnmatchedImages(self.unmatched), RepeatedImages(self.repeated), ExcludedImages(self.excluded)]
        return [*self.notes, *(note for note in left_out if note.paths)]


def is_emotion_file(path: str) -> bool:
    """Whether a path is that of one of CK+'s label files."""
    return path.lower().endswith("_emotion.txt")


def list_images(root: Path, report: ScanReport) -> list[str]:
    """The relative paths of the images below `root`, each once. All other files are added to `report`."""
    paths = list(walk(root))
    outputs = own_outputs(root, paths)
    images = []
    for path in paths:
        if is_image(path) and path not in outputs:
            images.append(path)
        elif (is_landmark_file(path) or is_emotion_file(path)) and not is_stray(path):
            report.annotations.append(path)
        else:
            report.ignored.append(path)
    report.notes += unread_media(root, report.ignored)

    repeated = repeated_files(images, lambda path: content_digest(root / path))
    report.repeated += sorted(repeated)
    return [path for path in images if path not in repeated]
