"""One division of the rows into training and test rows, and the timed steps of fitting a pipeline on it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TypeVar

import numpy as np

from fer_bench.core.blocks import blocks
from fer_bench.core.experiment import Resources
from fer_bench.core.rows import Features, Matrix, SelectedRows, in_memory
from fer_bench.core.timing import Stopwatch
from fer_bench.evaluation.candidates import Candidate
from fer_bench.learners.base import Classifier, Reducer, TrainAndTest, checked_scores
from fer_bench.numerics.distances import Metric, distances
from fer_bench.numerics.precision import checked_features, rough_variance

_TEST_ROWS_AT_ONCE = 8192

T = TypeVar("T")


@dataclass(frozen=True)
class Split:
    """Rows of a matrix of features. A sample has several training rows if it is augmented."""

    train: np.ndarray
    labels: np.ndarray
    """The class of each training row, numbered from 0."""
    test: np.ndarray
    n_classes: int
    shared_time: Stopwatch = field(default_factory=Stopwatch)
    """The time of the steps that all the classifiers on this split have in common."""
    own_time: Stopwatch = field(default_factory=Stopwatch)
    """The time of the present classifier."""

    def take_seconds(self) -> dict[str, float]:
        """The seconds that the last pipeline would have taken alone, to `fit` and to `predict`."""
        own = self.own_time.seconds
        return {stage: self.shared_time.seconds[stage] + own.pop(stage, 0.0) for stage in ("fit", "predict")}

    def reduce(self, steps: Sequence[Reducer], train: Features, test: Features) -> tuple[Features, Features]:
        """Fit the transformers on the training features, and apply them to both."""
        for step in steps:
            with self.shared_time.measure("fit"):
                train = step.fit_rows(train, self.labels)
            with self.shared_time.measure("predict"):
                test = step.transform_rows(test)
        return train, test

    def score_features(self, classifier: Classifier, train: Features, test: Features) -> np.ndarray:
        """Fit a classifier on the training features, and score the test features."""
        with self.own_time.measure("fit"):
            classifier.fit_rows(train, self.labels)

        def score(rows: Features) -> np.ndarray:
            parts = blocks(len(rows), _TEST_ROWS_AT_ONCE)
            return np.concatenate([classifier.class_scores(rows[part]) for part in parts])

        return self._scores_of_all_classes(classifier, score, test)

    def score_streamed(self, classifier: Classifier, features: Matrix, resources: Resources) -> np.ndarray:
        """Fit a classifier that streams on the training rows of `features`, and score the test rows."""
        with self.own_time.measure("fit"):
            classifier.fit_streamed(SelectedRows(features, self.train), self.labels, resources)
        score = partial(classifier.score_streamed, resources=resources)
        return self._scores_of_all_classes(classifier, score, SelectedRows(features, self.test))

    def score_distances(self, classifier: Classifier, between: np.ndarray, to_training: np.ndarray) -> np.ndarray:
        """Fit a classifier on the distances between the training rows, and score the test rows by theirs to those."""
        with self.own_time.measure("fit"):
            classifier.fit_distances(between, self.labels)
        return self._scores_of_all_classes(classifier, classifier.score_distances, to_training)

    def _scores_of_all_classes(self, classifier: Classifier, score: Callable[[T], np.ndarray], test: T) -> np.ndarray:
        """The (test rows, classes) scores. A class that the training rows lack can never win."""
        # At extreme settings, classes differ in digits that float32 would round away.
        scores = np.full((len(self.test), self.n_classes), -np.inf, np.float64)
        with self.own_time.measure("predict"):
            scores[:, classifier.classes_] = checked_scores(score(test))
        return scores

    def score_candidates(self, candidates: list[Candidate], train: Features, test: Features) -> Iterator[np.ndarray]:
        """Score the same reduced features with each candidate's classifier. Several share their distances."""

        @cache
        def shared_distances(metric: Metric, in_float64: bool) -> TrainAndTest:
            with self.shared_time.measure("fit"):
                training_rows = in_memory(train)
                between = distances(training_rows, None, metric, in_float64)
            with self.shared_time.measure("predict"):
                return between, distances(in_memory(test), training_rows, metric, in_float64)

        @cache
        def variance() -> float:
            return rough_variance(checked_features(in_memory(train)))

        for candidate in candidates:
            classifier = candidate.new_classifier()
            if len(candidates) > 1 and classifier.distance and classifier.takes_distances(len(train)):
                between, to_training = shared_distances(classifier.distance, classifier.needs_float64(variance()))
                yield self.score_distances(classifier, between, to_training)
            else:
                yield self.score_features(classifier, train, test)
