"""Tests a new model's pipeline on images that it did not train on, for its accuracy and for its probabilities."""

from dataclasses import dataclass

import numpy as np

from fer_bench.core.blocks import blocks
from fer_bench.core.errors import InputError
from fer_bench.core.workers import Workers
from fer_bench.evaluation.candidates import Candidate
from fer_bench.evaluation.cross_validation import cross_validate
from fer_bench.evaluation.planning import plan_folds
from fer_bench.evaluation.preparation import Setup
from fer_bench.evaluation.unseen import require_unseen
from fer_bench.features.samples import Samples
from fer_bench.features.store import FeatureStore
from fer_bench.features.variants import Variant, Variants
from fer_bench.models.model import Model
from fer_bench.protocols.base import people, subjects_known
from fer_bench.protocols.by_subject import tuning_folds

N_FOLDS = 5
_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Validation:
    """The scores of held-out images, and how they were held out."""

    scores: np.ndarray
    labels: np.ndarray
    are_unseen_people: bool
    split: str | None = None
    """The part of the set's own split that the model itself was tested on, if it was."""
    n_folds: int = 0
    """Otherwise the pipeline was fitted again in this many folds."""

    @property
    def accuracy(self) -> float:
        return float((self.scores.argmax(axis=1) == self.labels).mean())


def on_own_split(
    model: Model, candidate: Candidate, trained: Samples, held_out: Samples, workers: Workers
) -> Validation:
    """Score a set's own validation or test images, all of which have classes that the model knows."""
    store = FeatureStore(held_out, Variants([Variant()], None, seed=0), workers)
    features = store.features(candidate.features)
    scores = np.concatenate([model.scores_of(features[rows]) for rows in blocks(len(features), _ROWS_AT_ONCE)])
    labels = np.array([model.classes.index(label) for label in held_out.table.label])
    are_unseen = subjects_known(held_out.table) and set(held_out.table.subject).isdisjoint(trained.table.subject)
    return Validation(scores, labels, are_unseen, split=held_out.table["split"].iloc[0])


def by_cross_validation(setup: Setup, samples: Samples, workers: Workers) -> Validation | None:
    """Fit the pipeline again in folds of whole people, tuning included. A network is trained for one fold only.

    The result is None if no honest test can be made: there are too few people, or a pretrained network has seen them.
    """
    setup = setup.for_classes(samples.classes)
    folds = tuning_folds(samples.table, N_FOLDS, setup.experiment.seed)
    if setup.candidates[0].classifier.embeds:
        folds = folds[:1]
    is_too_small_to_tune = setup.is_tuned and people(samples.table).max() < 2
    if not folds or is_too_small_to_tune:
        return None
    try:
        require_unseen(setup, samples, folds)
    except InputError:
        return None

    plan = plan_folds([setup], len(samples), folds)
    store = FeatureStore(samples, setup.variants, workers)
    (result,) = cross_validate([setup], plan, samples, folds, store, workers)
    labels = samples.labels[np.concatenate([fold.test for fold in folds])]
    return Validation(result.scores, labels, subjects_known(samples.table), n_folds=len(folds))
