"""Reads an experiment's datasets into one table of samples."""

import re
from functools import partial

import pandas as pd

from fer_bench.core.errors import InputError, listing
from fer_bench.core.experiment import Experiment
from fer_bench.core.hashing import key_of
from fer_bench.core.notes import ClassesOfOneSetOnly, Note, SyntheticData
from fer_bench.core.splits import TEST, TRAIN
from fer_bench.core.workers import Workers
from fer_bench.datasets.base import Dataset
from fer_bench.datasets.copies import copies_by_name
from fer_bench.datasets.registry import load_dataset, may_share_people
from fer_bench.features.landmark_choice import choose_landmarks
from fer_bench.features.photo import Cutter
from fer_bench.features.samples import Samples
from fer_bench.protocols.registry import make_protocol

_NUMBERED_CLASS = re.compile(r"(class|label|emotion|c)?[ _-]?\d+(\.0)?", re.IGNORECASE)
_HOW_TO_RENAME = "dataset.rename=[OLD:NEW,...] and +protocol.test_options.rename=[OLD:NEW,...]"


def read_datasets(experiment: Experiment, workers: Workers) -> list[Dataset]:
    """The experiment's dataset, and the protocol's test set if it has one. The jobs of a sweep read each once."""
    specs = [experiment.dataset]
    if test_spec := make_protocol(experiment.protocol).test_dataset_spec():
        specs.append(test_spec)
    return [workers.remember(key_of("dataset", spec), partial(load_dataset, spec, workers.cache)) for spec in specs]


def load_samples(
    experiment: Experiment, datasets: list[Dataset], cutters: list[Cutter], workers: Workers, for_new_images: bool
) -> Samples:
    """Put the datasets in one table, and settle how its faces will be located. Only a few images are decoded.

    `cutters` are those of the pipelines that will run. With `for_new_images`, the faces are located in a way that
    also works on images from elsewhere.
    """
    notes: list[Note] = []
    if any(dataset.reader.synthetic for dataset in datasets):
        notes.append(SyntheticData())
    if len(datasets) == 1:
        table = datasets[0].samples.assign(origin=0, published_split=datasets[0].reader.published_split)
    else:
        table, dropped_classes = _training_and_test_set(*datasets)
        if dropped_classes:
            notes.append(ClassesOfOneSetOnly(dropped_classes))
    for dataset in datasets:
        notes += dataset.scan_report.all_notes()

    needs_face = any(cutter.needs_face for cutter in cutters)
    for dataset in datasets:
        if needs_face and not dataset.reader.shows_faces:
            raise InputError(
                f"{dataset.reader.title} shows no faces. Use crop=none, and a descriptor that needs no landmarks."
            )
    same_for_any_set = for_new_images or len(datasets) > 1
    choice = choose_landmarks(experiment.landmarks, table, datasets, needs_face, same_for_any_set, workers)
    needs_landmarks = any("landmarks" in cutter.needs for cutter in cutters)
    if needs_landmarks and choice.landmarks.name == "template" and not choice.uses_files:
        raise InputError("The descriptor needs landmarks, and a template gives all faces the same. Use landmarks=mesh.")

    table["template"] = [choice.templates[origin] for origin in table.origin]
    table["given_points"] = table.points if choice.uses_files else None
    table["copy_group"] = copies_by_name(table)
    return Samples(table, datasets, choice.landmarks, notes + choice.notes, choice.template_suffices)


def _training_and_test_set(training_set: Dataset, test_set: Dataset) -> tuple[pd.DataFrame, list[str]]:
    """Both sets in one table on their common classes, and the classes that only one of them has."""
    train = training_set.samples.assign(origin=0, split=TRAIN, published_split=False)
    test = test_set.samples.assign(origin=1, split=TEST, published_split=False)
    common = set(train.label) & set(test.label)
    if len(common) < 2:
        raise InputError(
            f"The sets have fewer than two classes in common: {listing(sorted(set(train.label)))} against "
            f"{listing(sorted(set(test.label)))}. Change dataset.classes, or match their names with {_HOW_TO_RENAME}."
        )
    numbered = sorted(label for label in common if _NUMBERED_CLASS.fullmatch(label))
    if numbered and not (training_set.reader.rename or test_set.reader.rename):
        raise InputError(
            f"Both sets have the numbered classes {listing(numbered)}, and a number may mean another class in each. "
            f"Name them with {_HOW_TO_RENAME}."
        )
    if train.digest.isin(test.digest).all():
        raise InputError("Every training image is also in the test set. Name two different sets.")

    if not may_share_people(training_set.name, test_set.name):
        train["subject"] = train.subject.mask(train.subject != "", f"{training_set.name}:" + train.subject)
    table = pd.concat([train, test])
    table = table[table.label.isin(common)].reset_index(drop=True)
    return table, sorted(set(train.label) ^ set(test.label))
