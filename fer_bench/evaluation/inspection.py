"""Looks at a dataset or at one image as a run would, without extracting features or refusing poor images."""

from dataclasses import dataclass
from pathlib import Path

from fer_bench.core.errors import InputError
from fer_bench.core.experiment import Experiment
from fer_bench.core.workers import Workers
from fer_bench.datasets.registry import dataset_of_one_image
from fer_bench.evaluation.preparation import prepare
from fer_bench.faces.crops import Crop
from fer_bench.features.extractor import Extractor
from fer_bench.features.images import located_images
from fer_bench.features.locating import usable_samples
from fer_bench.features.photo import Photo
from fer_bench.features.samples import Samples
from fer_bench.features.scanning import scan_images


@dataclass(frozen=True)
class InspectedDataset:
    scanned: Samples
    """All samples, the unreadable and blank ones too."""
    usable: Samples
    crop: Crop


def inspect_dataset(experiment: Experiment, workers: Workers) -> InspectedDataset:
    setup = prepare(experiment, workers)
    scanned = scan_images(setup.samples, setup.cutter, workers)
    return InspectedDataset(scanned, usable_samples(scanned, workers), setup.crop)


def inspect_image(experiment: Experiment, path: Path, workers: Workers) -> tuple[Photo, Extractor]:
    """One image with its face, and the experiment's extractor. The experiment's dataset is not read."""
    setup = prepare(experiment, workers, datasets=[dataset_of_one_image(path, experiment.dataset)])
    table = scan_images(setup.samples, setup.cutter, workers).table
    if reason := table.unreadable[0]:
        raise InputError(f"Cannot read the image {path}: {reason}.")
    if table.blank[0]:
        raise InputError(f"The image {path} is blank, so there is nothing to show.")
    (image,) = located_images(table)
    return image.sample.photo(image.face, setup.cutter.needs_colour), setup.candidates[0].features.extractor
