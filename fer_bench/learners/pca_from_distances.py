"""The PCA of any split, from the squared distances between all rows.

A split's PCA is the eigendecomposition of its training block, centred on that block alone, so nothing leaks.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from fer_bench.learners.base import DistanceSolver, SplitDistances, TrainAndTest
from fer_bench.numerics.downdate import DowndatedPCA, can_leave_out
from fer_bench.numerics.lanczos import LANCZOS_FROM
from fer_bench.numerics.spectrum import ComponentRule, Spectrum, most_components, padded, resolves_every_subset

_FOLDS_THAT_PAY_FOR_PREPARING = 20
"""Decomposing all rows in float64 takes about as long as this many folds of their distances save."""


def is_worth_preparing(pca: ComponentRule, n_rows: int, n_features: int, n_left_out: Sequence[int]) -> bool:
    """Whether folds that leave out these numbers of rows save more than `prepare_to_leave_few_out` takes.

    A fold has less to save if it can decompose the smaller scatter of few features, or can use Lanczos's method.
    """
    n_served = sum(count == 1 or can_leave_out(pca, n_rows, count) for count in n_left_out)
    saving = min(1, n_features / n_rows) ** 2 * min(1, LANCZOS_FROM / n_rows)
    return n_served * saving >= _FOLDS_THAT_PAY_FOR_PREPARING


class PCAFromDistances(DistanceSolver):
    """Fits PCAs on the splits of rows that have `n_features` features."""

    def __init__(self, n_features: int) -> None:
        self._n_features = n_features
        self._of_all_rows: DowndatedPCA | None = None
        self._n_rows = 0

    def _count(self, pca: ComponentRule, spectrum: Spectrum) -> int:
        """How many components `pca` keeps of the samples whose spectrum this is."""
        most = min(len(spectrum.vectors) - 1, self._n_features)
        return pca.count(spectrum.values, most)

    def is_always_accurate(self, distances: np.ndarray) -> bool:
        return resolves_every_subset(distances)

    def is_accurate(self, reducers: Sequence[ComponentRule], distances: np.ndarray) -> bool:
        spectrum = Spectrum(distances, most_components(reducers))
        return all(spectrum.resolves(self._count(pca, spectrum)) for pca in reducers)

    def prepare_to_leave_few_out(self, distances: np.ndarray) -> None:
        self._of_all_rows = DowndatedPCA(distances)
        self._n_rows = len(distances)

    def for_split(
        self, reducers: Sequence[ComponentRule], split: SplitDistances, verify: bool
    ) -> Callable[[ComponentRule], TrainAndTest | None]:
        @cache
        def spectrum() -> Spectrum:
            between, _ = split.distances()
            return Spectrum(between, most_components(reducers))

        def project(pca: ComponentRule) -> TrainAndTest | None:
            if self._of_all_rows:
                scores = self._of_all_rows.scores(pca, np.delete(np.arange(self._n_rows), split.train))
                if scores is not None:
                    return scores[split.train], scores[split.test]
            if verify and self._n_features < len(split.train):
                return None
            count = self._count(pca, spectrum())
            if verify and not spectrum().resolves(count):
                return None
            _, to_training = split.distances()
            train, test = spectrum().scores(count, to_training)
            width = pca.least_width(len(train), self._n_features)
            return padded(train, width), padded(test, width)

        return project
