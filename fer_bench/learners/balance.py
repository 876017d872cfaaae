"""The weighting of the parts of a joined descriptor."""

from typing import Any, ClassVar, Self

import numpy as np

from fer_bench.core.regions import Layout
from fer_bench.core.rows import Features, as_selected
from fer_bench.core.settings import component
from fer_bench.learners.base import FLOAT_BYTES, MOST_ROWS_FOR_DISTANCES, Reducer, StoredState
from fer_bench.learners.validation import new_features, training_features
from fer_bench.numerics.distances import balancing_factors
from fer_bench.numerics.precision import centred, column_means, column_variances, type_for_spread

_ROWS_FOR_CENTRE = 256


@component
class Balance(Reducer):
    """Scales each part of a joined descriptor, so that its share of the variance is its share of the weights."""

    layout: Layout | None = None

    stored_state: ClassVar[StoredState] = {"factors_": "factors_"}

    def fit(self, X: Any, y: Any = None) -> Self:
        X = training_features(self, X)
        self._fit_variances(column_variances(X), column_means(X).dtype)
        return self

    def _fit_variances(self, variances: np.ndarray, type_of_mean: np.dtype) -> None:
        assert self.layout
        assert self.layout.weights
        part_of_column = self.layout.part_of_column()
        factors = np.sqrt(balancing_factors(self.layout.weights, np.bincount(part_of_column, variances)))
        # A mean that needs float64 is large beside the spread, and so the products need float64 too.
        self.factors_ = factors.astype(np.promote_types(type_for_spread(factors), type_of_mean))[part_of_column]

    def reads_in_blocks(self, n_rows: int, n_features: int) -> bool:
        return n_rows > MOST_ROWS_FOR_DISTANCES

    def fit_rows(self, rows: Features, y: np.ndarray) -> Features:
        if not self.reads_in_blocks(*rows.shape):
            return super().fit_rows(rows, y)
        selected = as_selected(rows)
        centre = column_means(training_features(self, selected[:_ROWS_FOR_CENTRE]))

        def sums_of(block: np.ndarray) -> np.ndarray:
            offsets = centred(block, centre, np.float64)
            return np.stack([offsets.sum(axis=0), np.einsum("ij,ij->j", offsets, offsets)])

        means, mean_squares = np.sum(selected.map_blocks(sums_of), axis=0) / len(rows)
        self._fit_variances(mean_squares - means**2, centre.dtype)
        return self.transform_rows(rows)

    def transform_rows(self, rows: Features) -> Features:
        return as_selected(rows).changed(self.transform)

    def transform(self, X: Any) -> np.ndarray:
        X = new_features(self, X)
        try:
            with np.errstate(over="raise"):
                return X * self.factors_
        except FloatingPointError:
            return X * self.factors_.astype(np.float64)

    def working_bytes(self, n_rows: int, n_features: int) -> float:
        return 0.0 if self.reads_in_blocks(n_rows, n_features) else float(FLOAT_BYTES) * n_rows * n_features

    def output_length(self, n_rows: int, n_features: int) -> int:
        return n_features
