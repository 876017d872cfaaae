"""Finds the images of a dataset that are nearest to one query image."""

from pathlib import Path

import numpy as np
import pandas as pd

from fer_bench.core.errors import InputError
from fer_bench.core.experiment import Experiment
from fer_bench.core.hashing import file_digest
from fer_bench.core.workers import Workers
from fer_bench.datasets.appearance import signature, thumbnail
from fer_bench.evaluation.candidates import check_reducer
from fer_bench.evaluation.embedding import RetrievalSettings, embed, require_room_for_retrieval
from fer_bench.evaluation.preparation import prepare
from fer_bench.features.locating import find_copies, locate_faces
from fer_bench.features.photo import Photo
from fer_bench.features.samples import Samples
from fer_bench.features.store import FeatureStore
from fer_bench.models.fitting import featurizer_for
from fer_bench.models.media import read_frame
from fer_bench.numerics.distances import distances
from fer_bench.protocols.base import people


def nearest_images(experiment: Experiment, path: Path, workers: Workers) -> tuple[np.ndarray, pd.DataFrame]:
    """The query's grey image, and the table of the nearest samples with their `distance`.

    A query that is in the dataset is left out with its copies and its subject, unless the protocol includes it.
    """
    setup = prepare(experiment, workers, for_new_images=True)
    settings = RetrievalSettings.of(setup)
    require_room_for_retrieval(setup, len(setup.samples))
    (candidate,) = setup.candidates
    featurizer = featurizer_for(candidate, setup.samples)
    query = read_frame(path)
    photo = Photo(query.grey, featurizer.largest_face(query.grey, path), query.colour)

    samples = locate_faces(setup.samples, setup.cutter, workers)
    if not settings.includes_query:
        samples = _without_subject_of(path, photo.grey, samples, workers)
    n_rows = len(setup.variants.training) * len(samples)
    check_reducer(candidate.reducer, n_rows, n_rows, candidate.n_features)

    # The query is the last row, so that it is embedded with the samples and never trained on.
    features = FeatureStore(samples, setup.variants, workers).features(candidate.features)
    features = np.vstack([features, featurizer.row(photo)])
    embedded = embed(candidate, features, setup.variants, np.arange(len(samples)), samples.labels)
    to_samples = distances(embedded[-1:], embedded[: len(samples)], settings.metric)[0]
    if settings.metric == "squared_euclidean":
        to_samples = np.sqrt(to_samples)
    ranked = samples.table.assign(distance=to_samples).sort_values("distance", kind="stable")
    return photo.grey, ranked[: max(settings.list_lengths)]


def _without_subject_of(path: Path, image: np.ndarray, samples: Samples, workers: Workers) -> Samples:
    """Leave out the samples that show the query's photo, and all others of the same people."""
    table = samples.table
    query = {
        "path": "",
        "label": "",
        "subject": "",
        "image_file": path,
        "digest": file_digest(path),
        "bits": 0,
        "image_shape": image.shape,
        "signature": signature(thumbnail(image)),
        "copy_group": table.copy_group.max() + 1,
    }
    *groups, group_of_query = find_copies(pd.concat([table, pd.DataFrame([query])], ignore_index=True), workers)
    is_copy = (np.array(groups) == group_of_query) | (table.digest == query["digest"]).to_numpy()
    person = people(table)
    is_same_person = np.isin(person, person[is_copy])
    if is_same_person.all():
        raise InputError("Every image shows the query's subject. Add protocol.include_query=true.")
    return samples.updated(table[~is_same_person])
