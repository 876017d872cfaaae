"""The leading principal axes of rows that are both many and long, by subspace iteration (Halko et al. 2011)."""

import numpy as np

from fer_bench.core.blocks import blocks
from fer_bench.core.threads import map_on_threads
from fer_bench.numerics.precision import FloatType, centred, column_variances

_BLOCK_ROWS = 2048
_EXTRA_DIRECTIONS = 32
_ITERATIONS = 4
_LEAST_ROWS_IN_AN_ITERATION = 4096
_ROWS_FOR_EACH_DIRECTION = 8

_QUIET_SHARE = 0.02
_LEAST_COLUMNS_FOR_EACH_COMPONENT = 8


def varying_columns(X: np.ndarray, n_components: int) -> np.ndarray:
    """The columns worth reading. Most bins of a histogram are nearly empty, and take no part in the leading axes.

    Those that are left out hold 2% of the variance that lies outside the `n_components` largest columns. So a few
    columns of a larger scale do not push out the rest. If that would not halve the columns, all are kept.
    """
    variances = column_variances(X)
    quietest_first = np.argsort(variances, kind="stable")
    summed = variances[quietest_first[:-n_components]].cumsum()
    n_quiet = np.searchsorted(summed, _QUIET_SHARE * summed.max(initial=0), "right")
    n_left_out = min(n_quiet, X.shape[1] - _LEAST_COLUMNS_FOR_EACH_COMPONENT * n_components)
    return np.sort(quietest_first[n_left_out:]) if 2 * n_left_out > X.shape[1] else np.arange(X.shape[1])


def leading_axes(
    X: np.ndarray, mean: np.ndarray, count: int, dtype: FloatType, seed: int, is_shuffled: bool
) -> tuple[np.ndarray, np.ndarray] | None:
    """At least `count` falling eigenvalues with their axes as rows, or None if products of this type overflow.

    If the rows are shuffled, all iterations but the last read only a part of them. `X` is never copied as floats.
    """
    directions = np.random.RandomState(seed).normal(size=(X.shape[1], count + _EXTRA_DIRECTIONS))
    n_rows_in_part = max(_LEAST_ROWS_IN_AN_ITERATION, _ROWS_FOR_EACH_DIRECTION * directions.shape[1])
    n_parts = max(1, len(X) // n_rows_in_part) if is_shuffled else 1
    parts = [X[number % n_parts :: n_parts] for number in range(_ITERATIONS - 1)]
    for rows in (*parts, X):
        directions = _scatter_times(rows, mean, np.linalg.qr(directions)[0].astype(dtype))
        if not np.isfinite(directions).all():
            return None
    vectors, values, _ = np.linalg.svd(directions, full_matrices=False)
    return values, vectors.T


def _scatter_times(X: np.ndarray, mean: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """The rows' scatter about the mean, times `basis`, in float64."""

    def of_block(rows: slice) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            block = centred(X[rows], mean, basis.dtype.type)
            return block.T @ (block @ basis)

    total = np.zeros(basis.shape)
    with np.errstate(invalid="ignore"):
        for product in map_on_threads(of_block, blocks(len(X), _BLOCK_ROWS)):
            total += product
    return total
