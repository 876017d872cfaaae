"""The principal axes of samples from their squared distances alone, and how far they can be trusted."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from fer_bench.numerics.distances import total_variance
from fer_bench.numerics.eigen import eigenpairs
from fer_bench.numerics.lapack import cholesky_factor

_FLOAT32_RESOLUTION = 1e-5
_FLOAT64_RESOLUTION = 1e-12


class ComponentRule(Protocol):
    """What decides how many principal components are kept."""

    @property
    def wanted(self) -> int | float | None:
        """A count, a share of the variance, or None for all."""

    def count(self, values: np.ndarray, most: int, total: float | None = None) -> int:
        """How many of at most `most` components to keep, given their falling eigenvalues."""

    def least_width(self, n_samples: int, n_features: int) -> int:
        """The fewest columns that the scores must have."""


def most_components(rules: Sequence[ComponentRule]) -> int | None:
    """The largest count that any of them keeps, or None if one needs the whole spectrum to tell."""
    counts = [rule.wanted for rule in rules if isinstance(rule.wanted, int)]
    return max(counts) if len(counts) == len(rules) else None


def resolution(dtype: np.dtype | type) -> float:
    """The share of the first eigenvalue below which another, found from products of this type, is mostly rounding."""
    return _FLOAT32_RESOLUTION if dtype == np.float32 else _FLOAT64_RESOLUTION


def count_resolved(values: np.ndarray, dtype: np.dtype | type) -> int:
    """How many of these falling eigenvalues are accurate, if they come from products of this type."""
    return int((values > resolution(dtype) * values[0]).sum())


def orientation(scores: np.ndarray) -> np.ndarray:
    """Signs that make each component's largest training score positive, so that all solvers agree."""
    return np.where(scores.max(axis=0) >= -scores.min(axis=0), 1, -1).astype(scores.dtype)


def padded(matrix: np.ndarray, columns: int) -> np.ndarray:
    """`matrix` with columns of zeros, for components that were asked for and along which nothing varies."""
    missing = columns - matrix.shape[1]
    return np.pad(matrix, [(0, 0), (0, missing)]) if missing > 0 else matrix


def _centred_products(squared: np.ndarray, training_means: np.ndarray) -> np.ndarray:
    """Inner products about the training mean, from squared distances to the training samples."""
    products = squared - training_means
    products -= products.mean(axis=1, keepdims=True)
    products *= -0.5
    return products


def resolves_every_subset(between: np.ndarray) -> bool:
    """Whether these squared distances are sure to give every component of every subset of the samples.

    A subset's eigenvalues lie between the least and the largest of the whole set's. A Cholesky factorisation
    tells whether the least is above a bound, at a small part of the cost of finding it.
    """
    n_samples = len(between)
    trace = n_samples * total_variance(between)
    products = _centred_products(between, between.mean(axis=0))
    # Centring leaves an eigenvalue of zero, for the constant vector, which this raises.
    products += trace / n_samples
    products[np.diag_indices(n_samples)] -= resolution(between.dtype) * trace
    try:
        cholesky_factor(products)
    except np.linalg.LinAlgError:
        return False
    return True


class Spectrum:
    """The principal axes of training samples, from their squared distances `between` each other.

    This is classical multidimensional scaling. `values` are the falling eigenvalues of the samples' centred inner
    products, and `vectors` has their eigenvectors as columns. At least `most` are found, and by default all.
    """

    def __init__(self, between: np.ndarray, most: int | None = None) -> None:
        self._between = between
        self._means = between.mean(axis=0, dtype=np.float64).astype(between.dtype)
        values, self.vectors = eigenpairs(_centred_products(between, self._means), most)
        self.values = values.clip(0)
        self.n_resolved = count_resolved(self.values, between.dtype)

    def resolves(self, count: int) -> bool:
        """Whether each of the first `count` components is either accurate or known to have no variance."""
        if count <= self.n_resolved:
            return True
        # Distinct samples span one dimension fewer than their number, and duplicates add none.
        first_duplicates = (self._between == 0).argmax(axis=1)
        n_distinct = len(np.unique(first_duplicates))
        return 0 < n_distinct - 1 <= self.n_resolved

    def axes(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `count` resolved unit vectors over the samples, and their singular values."""
        count = min(count, self.n_resolved)
        vectors = self.vectors[:, :count]
        return np.ascontiguousarray(vectors * orientation(vectors)), np.sqrt(self.values[:count])

    def scores(self, count: int, to_training: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The scores of the training samples, and of others at these squared distances from them."""
        vectors, lengths = self.axes(count)
        return vectors * lengths, _centred_products(to_training, self._means) @ vectors / lengths
