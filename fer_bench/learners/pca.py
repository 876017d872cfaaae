"""Principal components of features."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, ClassVar, Literal, Self, cast

import numpy as np
from sklearn.utils import Tags

from fer_bench.core.blocks import blocks
from fer_bench.core.errors import InputError
from fer_bench.core.notes import CappedComponents, Note, RandomisedComponents, SampledComponents
from fer_bench.core.rows import Features, SelectedRows, as_selected, in_memory
from fer_bench.core.settings import Count, Share, component
from fer_bench.learners.base import FLOAT_BYTES, DistanceSolver, Reducer, StoredState
from fer_bench.learners.pca_from_distances import PCAFromDistances, is_worth_preparing
from fer_bench.learners.validation import new_features, training_features
from fer_bench.numerics.distances import distances
from fer_bench.numerics.eigen import eigenpairs
from fer_bench.numerics.graded import graded_axes, mean_scores
from fer_bench.numerics.precision import (
    FloatType,
    centred,
    checked_features,
    column_means,
    holds_counts,
    projected,
    typical_row,
    working_type,
)
from fer_bench.numerics.randomised import leading_axes, varying_columns
from fer_bench.numerics.spectrum import Spectrum, count_resolved, most_components, orientation, padded

DEFAULT_COMPONENTS = 256

EXACT_UP_TO = 6000
"""With more samples and more features than this, `solver=auto` is randomised."""

_BYTES_FOR_EACH_PRODUCT = 24
"""The matrix of products, its eigenvectors and the solver's workspace are each float64."""

MOST_SAMPLED_ROWS = 16_384
"""A larger training set is sampled. More rows hardly change the leading components."""
_ROWS_FOR_CHOOSING_COLUMNS = 2048

_BLOCK_ROWS = 2048
_LEAST_FEATURES_FOR_FLOAT32_SCATTER = 2048
"""A smaller scatter is decomposed in float64 in a moment."""


@component
class PCA(Reducer):
    """Principal component analysis, without whitening."""

    n_components: Count | Share | Literal["auto"] | None = "auto"
    """A count, a share of the variance, or None for all. `auto` is 256, or as many as the training set can give."""
    cap: bool = False
    """Whether a given count that the training set cannot supply is lowered, instead of refused."""
    solver: Literal["auto", "float64", "full"] = "auto"
    """`auto` works in float32 where that is accurate, and `float64` never does. `full` is scikit-learn's exact SVD."""
    use_all: bool = False
    """Whether a large training set is read whole. By default it is sampled, and its quietest features are left out."""
    random_state: int = 0

    stored_state: ClassVar[StoredState] = {
        "mean_": "mean_",
        "components_": "components_",
        "offset_": "offset_",
        "columns_": "columns_",
    }

    # The only features that the components use, or None if they may use all.
    columns_ = cast("np.ndarray | None", None)
    # What is subtracted from the scores to centre them, where `mean_` is only a typical row.
    offset_ = np.zeros(1, np.float32)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64"] if self.solver != "auto" else ["float32"]
        return tags

    @property
    def wanted(self) -> int | float | None:
        """`n_components` as an int for a count, a float for a share of the variance, or None for all."""
        if self.n_components is None:
            return None
        if self.n_components == "auto":
            return DEFAULT_COMPONENTS
        return int(self.n_components) if isinstance(self.n_components, Integral) else float(self.n_components)

    def allowed(self, n_samples: int, n_features: int) -> int | float | None:
        """`wanted` for a training set of this size. A count that it cannot supply is lowered or refused."""
        wanted = self.wanted
        most = min(n_samples - 1, n_features)
        if not isinstance(wanted, int) or wanted <= most:
            return wanted
        if self.cap or self.n_components == "auto":
            return most
        raise InputError(
            f"reducer.n_components={wanted} is more than {n_samples} training samples of {n_features} "
            f"features can give. Use at most {most}, or a share of the variance such as 0.95."
        )

    def count(self, values: np.ndarray, most: int, total: float | None = None) -> int:
        """How many components to keep, of the `most` that there can be.

        `values` are their falling eigenvalues. If only the leading ones are given, `total` is the sum of all.
        """
        wanted = self.wanted
        if isinstance(wanted, float):
            explained = np.cumsum(values, dtype=np.float64)
            to_explain = wanted * (total or explained[-1])
            return min(most, int(np.searchsorted(explained, to_explain, "right")) + 1)
        return min(most, wanted or most)

    def least_width(self, n_samples: int, n_features: int) -> int:
        """The fewest columns that the scores have. A count is met even where the samples vary along fewer axes."""
        allowed = self.allowed(n_samples, n_features)
        return max(1, allowed) if isinstance(allowed, int) else 1

    def check_size(self, n_rows: int, n_features: int) -> list[Note]:
        notes: list[Note] = []
        allowed = self.allowed(n_rows, n_features)
        if isinstance(self.wanted, int) and isinstance(allowed, int) and allowed < self.wanted:
            notes.append(CappedComponents(self.wanted, allowed, n_rows, n_features))
        return notes

    def _is_randomised(self, n_rows: int, n_features: int) -> bool:
        return min(n_rows, n_features) > EXACT_UP_TO and self.solver != "full"

    def _is_sampled(self, n_rows: int) -> bool:
        return n_rows > MOST_SAMPLED_ROWS and self.solver != "full" and not self.use_all

    def approximations(self, n_rows: int, n_features: int) -> list[Note]:
        notes: list[Note] = []
        if self._is_randomised(n_rows, n_features):
            notes.append(RandomisedComponents(EXACT_UP_TO))
        if self._is_sampled(n_rows):
            notes.append(SampledComponents(MOST_SAMPLED_ROWS))
        return notes

    def reads_in_blocks(self, n_rows: int, n_features: int) -> bool:
        return not self.use_all and bool(self.approximations(n_rows, n_features))

    def for_any_size(self) -> Self:
        return replace(self, cap=True)

    def reference(self) -> Self:
        return replace(self, solver="full")

    def in_float64(self) -> Self:
        return replace(self, solver="float64")

    def prefers_distances(self, n_rows: int, n_features: int) -> bool:
        # With few features, their covariance is the smaller matrix to decompose.
        return n_rows <= EXACT_UP_TO and n_features > n_rows

    def gains_from_leaving_few_out(self, n_rows: int, n_features: int, n_left_out: Sequence[int]) -> bool:
        return n_rows <= EXACT_UP_TO and is_worth_preparing(self, n_rows, n_features, n_left_out)

    def distance_solver(self, n_features: int) -> DistanceSolver:
        return PCAFromDistances(n_features)

    def working_bytes(self, n_rows: int, n_features: int) -> float:
        sample = FLOAT_BYTES * min(n_rows, MOST_SAMPLED_ROWS) * n_features * self.reads_in_blocks(n_rows, n_features)
        if self._is_randomised(n_rows, n_features):
            return float(sample + _BYTES_FOR_EACH_PRODUCT * _BLOCK_ROWS * n_features / 4)
        return float(sample + _BYTES_FOR_EACH_PRODUCT * min(n_rows, n_features) ** 2)

    def output_length(self, n_rows: int, n_features: int) -> int:
        wanted = self.wanted
        return min(wanted if isinstance(wanted, int) else n_rows, n_features)

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None, **_: Any) -> np.ndarray:
        """Fit to `X` and give its scores."""
        return self.fit_rows(training_features(self, X), y)

    def fit_rows(self, rows: Features, y: np.ndarray | None) -> np.ndarray:
        self.check_settings()
        self.columns_ = None
        is_randomised = self._is_randomised(*rows.shape)
        if is_randomised and not isinstance(self.wanted, int):
            raise InputError(
                f"PCA of {len(rows)} samples of {rows.shape[1]} features needs a count: with over {EXACT_UP_TO} of "
                "both it finds the leading components only. Use reducer=pca reducer.n_components=256."
            )
        self.n_features_in_ = rows.shape[1]
        if not self.reads_in_blocks(*rows.shape):
            return self._fit_whole(in_memory(rows), is_randomised)
        sample = as_selected(rows).random_sample(MOST_SAMPLED_ROWS, np.random.RandomState(self.random_state))
        if is_randomised:
            self._fit_varying_columns(sample)
        else:
            self._fit_whole(sample.read(), is_randomised=False)
        return self.transform_rows(rows)

    def _fit_varying_columns(self, sample: SelectedRows) -> None:
        assert isinstance(self.wanted, int)
        first_rows = checked_features(sample[:_ROWS_FOR_CHOOSING_COLUMNS])
        columns = varying_columns(first_rows, self.wanted)
        self._fit_whole(sample.changed(lambda block: block.take(columns, axis=1)).read(), is_randomised=True)
        self._widen(columns, column_means(first_rows))

    def _fit_whole(self, X: np.ndarray, is_randomised: bool) -> np.ndarray:
        """Fit to all of `X`, and give its scores."""
        X = checked_features(X)
        width = self.least_width(*X.shape)
        self.mean_ = column_means(X)
        axes = self._axes_from_scikit_learn(X) if self.solver == "full" else self._axes_from_products(X, is_randomised)
        if axes is None:
            # The features differ so much in size that even float64 products lose some of the components.
            values, axes = graded_axes(X)
            if len(values):
                axes = axes[: self.count(values, len(values))]
            # The mean of rows that include a huge one would round the others away.
            self.mean_ = typical_row(X)
            offset = mean_scores(X, self.mean_, axes)
        else:
            offset = np.zeros(len(axes), axes.dtype)
        self.components_ = np.ascontiguousarray(padded(axes.T, width).T)
        self.offset_ = padded(offset[None], width)

        scores = self._scores(X)
        signs = orientation(scores)
        self.components_ *= signs[:, None]
        self.offset_ *= signs
        return scores * signs

    def _widen(self, columns: np.ndarray, other_means: np.ndarray) -> None:
        """Turn the fit to these columns into one to all columns, in which the others have no weight."""
        mean = other_means.astype(self.mean_.dtype)
        mean[columns] = self.mean_
        components = np.zeros((len(self.components_), len(mean)), self.components_.dtype)
        components[:, columns] = self.components_
        self.mean_ = mean
        self.components_ = components
        self.columns_ = columns

    def transform(self, X: Any) -> np.ndarray:
        return self._scores(checked_features(new_features(self, X)))

    def transform_rows(self, rows: Features) -> np.ndarray:
        return self.transform(rows) if isinstance(rows, np.ndarray) else rows.changed(self.transform).read()

    def _scores(self, X: np.ndarray) -> np.ndarray:
        if self.columns_ is None:
            return projected(X, self.mean_, self.components_.T) - self.offset_
        axes = self.components_.take(self.columns_, axis=1).T
        return projected(X.take(self.columns_, axis=1), self.mean_[self.columns_], axes) - self.offset_

    def _axes_from_products(self, X: np.ndarray, is_randomised: bool) -> np.ndarray | None:
        """The axes as rows, in float32 if that resolves them all, or else in float64. None if neither does."""
        n_samples, n_features = X.shape
        if is_randomised:
            method = self._randomised_axes
        elif n_features <= n_samples:
            method = self._axes_from_scatter
        else:
            method = self._axes_from_distances
        fits_float32 = self.solver == "auto" and working_type(X, self.mean_) is np.float32
        axes = method(X, np.float32) if fits_float32 else None
        return method(X, np.float64) if axes is None else axes

    def _resolved_axes(
        self, X: np.ndarray, values: np.ndarray, axes: np.ndarray, dtype: FloatType
    ) -> np.ndarray | None:
        """Those of the `axes` to keep, or None if products of this type do not resolve them all."""
        n_varying = int((X.max(axis=0) > X.min(axis=0)).sum())
        count = self.count(values, min(len(X) - 1, n_varying))
        n_resolved = count_resolved(values, dtype)
        # Counts span few orders of magnitude, so what float64 does not resolve in them has no variance.
        if count <= n_resolved or (dtype is np.float64 and holds_counts(X)):
            return axes[: min(count, n_resolved)].astype(dtype)
        return None

    def _axes_from_scatter(self, X: np.ndarray, dtype: FloatType) -> np.ndarray | None:
        """The eigenvectors of the (features, features) scatter, which suits few features."""
        scatter = np.zeros((X.shape[1], X.shape[1]))
        with np.errstate(over="ignore", invalid="ignore"):
            for rows in blocks(len(X), _BLOCK_ROWS):
                block = centred(X[rows], self.mean_, dtype)
                scatter += block.T @ block
        if not np.isfinite(scatter).all():
            return None
        if dtype is np.float32 and len(scatter) > _LEAST_FEATURES_FOR_FLOAT32_SCATTER:
            scatter = (scatter / (scatter.max() or 1)).astype(np.float32)
        values, vectors = eigenpairs(scatter, most_components([self]))
        return self._resolved_axes(X, values, vectors.T, dtype)

    def _axes_from_distances(self, X: np.ndarray, dtype: FloatType) -> np.ndarray | None:
        """The axes by way of the (samples, samples) distances, which suits few samples."""
        spectrum = Spectrum(distances(X, precise=dtype is np.float64), most_components([self]))
        count = self.count(spectrum.values, len(X) - 1)
        if not spectrum.resolves(count):
            return None
        vectors, lengths = spectrum.axes(count)
        axes = (vectors / lengths).T @ centred(X, self.mean_, vectors.dtype.type)
        # Rounding leaves a trace of the largest components in the smallest axes, where it would outweigh them.
        return axes - np.tril(axes @ axes.T, -1) @ axes

    def _randomised_axes(self, X: np.ndarray, dtype: FloatType) -> np.ndarray | None:
        count = self.allowed(*X.shape)
        assert isinstance(count, int)
        found = leading_axes(X, self.mean_, count, dtype, self.random_state, is_shuffled=not self.use_all)
        return self._resolved_axes(X, *found, dtype) if found else None

    def _axes_from_scikit_learn(self, X: np.ndarray) -> np.ndarray | None:
        from sklearn import decomposition

        fitted = decomposition.PCA(svd_solver="full", copy=False).fit(centred(X, typical_row(X), np.float64))
        return self._resolved_axes(X, fitted.explained_variance_, fitted.components_, np.float64)
