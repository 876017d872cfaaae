"""The ways to fit pipelines on a split of the rows. They give the same predictions at different speeds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby

import numpy as np

from fer_bench.core.experiment import Resources
from fer_bench.core.rows import Matrix, SelectedRows
from fer_bench.evaluation.candidates import Candidate
from fer_bench.evaluation.split import Split
from fer_bench.learners.base import DistanceSolver, SplitDistances, TrainAndTest
from fer_bench.numerics.distances import balancing_factors, total_variance


class FoldBackend(ABC):
    @abstractmethod
    def scores(self, candidates: list[Candidate], split: Split) -> Iterator[np.ndarray]:
        """Fit each candidate on the split's training rows, and give its (test rows, classes) scores."""


def _with_same_reducer(candidates: list[Candidate]) -> Iterator[list[Candidate]]:
    """Runs of neighbouring candidates that differ only in their classifiers."""
    for _, group in groupby(candidates, key=lambda candidate: candidate.reducer_key):
        yield list(group)


@dataclass(eq=False)
class PlainBackend(FoldBackend):
    """Fits each candidate on its own, with scikit-learn's solvers. It is the reference for the others."""

    features: np.ndarray

    def scores(self, candidates: list[Candidate], split: Split) -> Iterator[np.ndarray]:
        for candidate in candidates:
            steps = [step.reference() for step in candidate.steps()]
            train, test = split.reduce(steps, self.features[split.train], self.features[split.test])
            yield split.score_features(candidate.new_classifier().reference(), train, test)


@dataclass(eq=False)
class FeatureBackend(FoldBackend):
    """Holds the features. It serves learners that need them, and sets too large for a matrix of distances."""

    features: Matrix
    in_float64: bool = False
    """Whether a classifier's settings need the reducer to work in float64."""

    def scores(self, candidates: list[Candidate], split: Split) -> Iterator[np.ndarray]:
        for group in _with_same_reducer(candidates):
            steps = group[0].steps()
            if self.in_float64:
                steps = [step.in_float64() for step in steps]
            rows = SelectedRows(self.features, split.train), SelectedRows(self.features, split.test)
            yield from split.score_candidates(group, *split.reduce(steps, *rows))


@dataclass(eq=False)
class StreamingBackend(FoldBackend):
    """Holds features that are mapped from a file, for classifiers that read them a batch at a time."""

    features: Matrix
    resources: Resources

    def scores(self, candidates: list[Candidate], split: Split) -> Iterator[np.ndarray]:
        for candidate in candidates:
            yield split.score_streamed(candidate.new_classifier(), self.features, self.resources)


@dataclass(eq=False)
class DistanceBackend(FoldBackend):
    """Holds the distances between all rows, which are computed once. A split reads only its own blocks of them."""

    parts: list[np.ndarray]
    """One matrix, or one for each weighted part of a joined descriptor."""
    weights: tuple[float, ...] | None
    solver: DistanceSolver | None = None
    """Fits the first step of the reducer from distances. Without a reducer, the classifier takes them directly."""
    fallback: FeatureBackend | None = None
    """Fits the splits for which the distances are not precise enough, or are too slow, if there may be any."""

    def split_distances(self, train: np.ndarray, test: np.ndarray) -> TrainAndTest:
        """The distances to the training rows, from the training rows and from the test rows."""
        if not self.weights:
            (matrix,) = self.parts
            return matrix[train].take(train, axis=1), matrix[test].take(train, axis=1)

        # Each part is scaled to its share of the variance, as measured on the training rows alone.
        dtype = np.result_type(*self.parts)
        between = np.zeros((len(train), len(train)), dtype)
        to_training = np.zeros((len(test), len(train)), dtype)
        for index, matrix in enumerate(self.parts):
            part_between = matrix[train].take(train, axis=1)
            factor = dtype.type(balancing_factors(self.weights, total_variance(part_between))[index])
            between += factor * part_between
            to_training += factor * matrix[test].take(train, axis=1)
        return between, to_training

    def scores(self, candidates: list[Candidate], split: Split) -> Iterator[np.ndarray]:
        if self.solver:
            return self._scores_with_reducer(self.solver, candidates, split)
        return self._scores_without_reducer(candidates, split)

    def _scores_without_reducer(self, candidates: list[Candidate], split: Split) -> Iterator[np.ndarray]:
        with split.shared_time.measure("fit"):
            between, to_training = self.split_distances(split.train, split.test)
        for candidate in candidates:
            yield split.score_distances(candidate.new_classifier(), between, to_training)

    def _scores_with_reducer(
        self, solver: DistanceSolver, candidates: list[Candidate], split: Split
    ) -> Iterator[np.ndarray]:
        groups = list(_with_same_reducer(candidates))
        steps_of_groups = [group[0].reducing_steps() for group in groups]
        distances_when_needed = cache(partial(self.split_distances, split.train, split.test))
        reduce = solver.for_split(
            [steps[0] for steps in steps_of_groups],
            SplitDistances(split.train, split.test, distances_when_needed),
            verify=self.fallback is not None,
        )
        for group, (first_step, *later_steps) in zip(groups, steps_of_groups, strict=True):
            with split.shared_time.measure("fit"):
                reduced = reduce(first_step)
            if reduced is not None:
                yield from split.score_candidates(group, *split.reduce(later_steps, *reduced))
            elif self.fallback:
                yield from self.fallback.scores(group, split)
