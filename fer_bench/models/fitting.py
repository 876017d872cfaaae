"""Fits an experiment's pipeline once, on some located samples."""

import numpy as np
from sklearn.base import clone

from fer_bench.core.notes import Note
from fer_bench.core.rows import Features, SelectedRows
from fer_bench.core.training_record import TrainingRecord
from fer_bench.core.workers import Workers
from fer_bench.evaluation.backend_building import BackendBuilder
from fer_bench.evaluation.backend_choice import backend_on_features, choose_backends
from fer_bench.evaluation.candidates import Candidate, check_training_sizes
from fer_bench.evaluation.fold_runner import FoldRunner, pipelines_of
from fer_bench.evaluation.memory import folds_at_once
from fer_bench.evaluation.preparation import Setup
from fer_bench.features.featurizer import ImageFeaturizer
from fer_bench.features.samples import Samples
from fer_bench.features.store import FeatureStore
from fer_bench.features.variants import Variants
from fer_bench.learners.base import Classifier, Reducer
from fer_bench.models.model import Model


def fit_model(setup: Setup, samples: Samples, workers: Workers) -> tuple[Model, Candidate, list[Note]]:
    """The model, and the candidate that it was made of. Tuned values are chosen on folds of these samples."""
    samples.require_two_classes()
    variants = Variants(setup.variants.training, None, setup.variants.seed)
    setup = setup.for_classes(samples.classes)
    n_rows = len(variants.training) * len(samples)
    notes = check_training_sizes(setup.candidates, n_rows, n_rows)
    # The fit needs as much memory as one fold on the features of all samples.
    choices = list(map(backend_on_features, setup.candidates))
    folds_at_once(setup.candidates, choices, variants, len(samples), len(samples))

    store = FeatureStore(samples, variants, workers)
    candidate = _best_candidate(setup, samples, store, workers)
    steps, classifier = _fit(candidate, variants.training_labels(samples.labels), store, workers)
    trained_on = TrainingRecord.of(samples.datasets[0].name, samples.table) if classifier.embeds else None
    model = Model(featurizer_for(candidate, samples), steps, classifier, samples.classes, trained_on=trained_on)
    return model, candidate, notes


def featurizer_for(candidate: Candidate, samples: Samples) -> ImageFeaturizer:
    """The steps that treat a new image as these samples were treated."""
    template = samples.table.template.iloc[0]
    return ImageFeaturizer(samples.landmarks, template, candidate.features.extractor, candidate.n_features)


def _best_candidate(setup: Setup, samples: Samples, store: FeatureStore, workers: Workers) -> Candidate:
    if not setup.is_tuned:
        return setup.candidates[0]
    pipelines = pipelines_of(setup, choose_backends(setup, len(samples)), BackendBuilder(store, workers))
    runner = FoldRunner.of({0: pipelines}, setup, samples)
    return setup.candidates[runner.best_candidate(0, np.arange(len(samples)))]


def _fit(
    candidate: Candidate, labels: np.ndarray, store: FeatureStore, workers: Workers
) -> tuple[list[Reducer], Classifier]:
    """The candidate's transformers and classifier, fitted on all rows."""
    classifier = clone(candidate.classifier)
    if classifier.streams:
        rows = SelectedRows.all_of(store.features_on_disk(candidate.features))
        return [], classifier.fit_streamed(rows, labels, workers.resources)
    steps = candidate.steps()
    features: Features = SelectedRows.all_of(store.features_anywhere(candidate.features))
    for step in steps:
        features = step.fit_rows(features, labels)
    return steps, classifier.fit_rows(features, labels)
