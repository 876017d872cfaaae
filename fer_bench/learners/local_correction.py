"""Restores what a low-rank kernel loses: the influence of the few training samples that are nearest to a face."""

from typing import ClassVar, Self

import numpy as np

from fer_bench.core.blocks import blocks
from fer_bench.core.rows import SelectedRows
from fer_bench.core.settings import Positive, component
from fer_bench.core.threads import map_on_threads
from fer_bench.learners.base import Learner, StoredState
from fer_bench.learners.pca import PCA
from fer_bench.numerics.cells import divide_into_cells, nearest_rows
from fer_bench.numerics.precision import projected

_NEIGHBOURS = 32
MOST_COMPONENTS = 256
"""Longer rows are compared by this many principal components."""

_QUERIES_SEARCHED_AT_ONCE = 4096
_QUERIES_SOLVED_AT_ONCE = 256
_FARTHEST = 1e6
"""The kernel is zero long before this distance, and squares of it are safe in float32."""


@component
class LocalCorrection(Learner):
    """For each face, an RBF ridge regression of what a model left unexplained in its nearest training samples."""

    gamma: Positive = 1.0
    alpha: Positive = 0.1

    group = "classifier"
    stored_state: ClassVar[StoredState] = {
        "mean_": "mean_",
        "axes_": "axes_",
        "samples_": "samples_",
        "residuals_": "residuals_",
        "centres_": "centres_",
        "starts_": "starts_",
    }

    def fit(self, rows: SelectedRows, residuals: np.ndarray, landmarks: np.ndarray, seed: int) -> Self:
        """`residuals` has the shape (samples, classes). `landmarks` are some of the rows, which show their spread."""
        pca = PCA(n_components=MOST_COMPONENTS, cap=True).fit(landmarks)
        self.mean_ = pca.mean_
        self.axes_ = pca.components_.T
        samples = rows.changed(self._compared).read()
        self.centres_, cell_of_sample = divide_into_cells(samples, np.random.RandomState(seed))
        order = np.argsort(cell_of_sample, kind="stable")
        self.starts_ = np.append(0, np.bincount(cell_of_sample).cumsum())
        self.samples_ = samples[order]
        self.residuals_ = residuals[order].astype(np.float32)
        return self

    def _compared(self, X: np.ndarray) -> np.ndarray:
        """The rows in the form in which they are compared: short, centred, and scaled so that gamma is 1."""
        scaled = projected(X, self.mean_, self.axes_) * np.sqrt(self.gamma)
        return scaled.clip(-_FARTHEST, _FARTHEST).astype(np.float32)

    def scores(self, X: np.ndarray) -> np.ndarray:
        """What to add to the (samples, classes) scores of the model."""
        parts = blocks(len(X), _QUERIES_SEARCHED_AT_ONCE)
        return np.concatenate([self._scores_of(self._compared(X[rows])) for rows in parts])

    def _scores_of(self, queries: np.ndarray) -> np.ndarray:
        nearest = nearest_rows(queries, self.samples_, self.centres_, self.starts_, _NEIGHBOURS)
        parts = blocks(len(queries), _QUERIES_SOLVED_AT_ONCE)
        return np.concatenate(map_on_threads(lambda rows: self._regressed(queries[rows], nearest[rows]), parts))

    def _regressed(self, queries: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        """Solve a small ridge regression for each query, on its `nearest` samples."""
        offsets = np.subtract(self.samples_[nearest], queries[:, None], dtype=np.float64)
        products = offsets @ offsets.transpose(0, 2, 1)
        to_query = np.einsum("qii->qi", products)
        between = (to_query[:, :, None] + to_query[:, None, :] - 2 * products).clip(0)

        is_found = nearest >= 0
        kernel = np.exp(-between) * is_found[:, :, None] * is_found[:, None, :] + self.alpha * np.eye(_NEIGHBOURS)
        weights = np.linalg.solve(kernel, (np.exp(-to_query) * is_found)[:, :, None])
        return (weights * self.residuals_[nearest]).sum(axis=1)
