"""Distances between feature rows.

They are float32 for ordinary features, and float64 for an extreme scale or a huge cell. Each distance is
accurate relative to its own size, whatever the other rows hold.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np

from fer_bench.core.blocks import blocks
from fer_bench.core.compiled import compiled
from fer_bench.core.limits import require_memory
from fer_bench.core.threads import map_on_threads
from fer_bench.numerics.precision import (
    FloatType,
    centred,
    checked_features,
    exact_type,
    holds_counts,
    type_for_spread,
    typical_row,
    typical_spread,
)

Metric = Literal["squared_euclidean", "l1", "chi2", "d1"]
BlockMeasure = Callable[[np.ndarray, np.ndarray | None], np.ndarray]
"""Gives the distances between two blocks of rows, or within the first if the second is None."""

_BLOCK_ROWS = 1024
_BLOCK_COLUMNS = 4096
_ELEMENTWISE_ROWS = 32
_ROWS_FOR_CENTRE = 64
"""The centre of rows of counts is the mean of about this many of them."""

# The compiled loop takes its metric as a number.
_L1, _CHI2, _D1 = range(3)
_METRIC_NUMBERS = {"l1": _L1, "chi2": _CHI2, "d1": _D1}

_CANCELLATION: dict[FloatType, float] = {np.float32: 1e-3, np.float64: 1e-9}
"""A squared distance below this share of its row's squared length has lost too many digits to be kept."""
_PAIRS_WORTH_FLOAT64 = 0.1
"""Where this share of a block's pairs have lost their digits, a float64 product is quicker than measuring each."""
_FARTHEST_FLOAT32 = 1e8
"""With a squared distance of this many typical ones, float32 cannot tell which rows are nearest to that row."""
_CELLS_AT_ONCE = 2**20


def ranking_metric(name: Literal["euclidean", "l1", "chi2", "d1"]) -> Metric:
    """The metric that orders neighbours as the named distance does. The Euclidean distance needs no root for that."""
    return "squared_euclidean" if name == "euclidean" else name


def distances(
    X: np.ndarray,
    Y: np.ndarray | None = None,
    metric: Metric = "squared_euclidean",
    precise: bool = False,
) -> np.ndarray:
    """The (len(X), len(Y)) distances between rows. `Y` is `X` by default. With `precise`, they are always float64.

    Only blocks are converted to floats, so `X` may be a large array of counts.
    """
    X = checked_features(X)
    other = X if Y is None else Y
    if X.shape[1] != other.shape[1]:
        raise ValueError(f"Rows of {X.shape[1]} features cannot be compared with rows of {other.shape[1]}.")
    if metric == "squared_euclidean":
        return _squared_distances(X, other, precise)
    fits_float32 = not precise and _has_moderate_values(X) and _has_moderate_values(other)
    if not fits_float32 and Y is not None:
        checked_features(Y)
    dtype = np.float32 if fits_float32 else np.float64
    return _by_blocks(X, other, partial(_elementwise_block, metric, dtype), dtype, _ELEMENTWISE_ROWS)


def _by_blocks(X: np.ndarray, other: np.ndarray, measure: BlockMeasure, dtype: FloatType, step: int) -> np.ndarray:
    """The whole matrix, from blocks of `step` rows. If `other` is `X`, only one triangle is measured."""
    if dtype is np.float64 and len(X) > _BLOCK_ROWS:
        require_memory(
            float(np.dtype(dtype).itemsize) * len(X) * len(other),
            f"A float64 table of distances between {len(X):,} rows",
        )
    result = np.empty((len(X), len(other)), dtype)
    symmetric = other is X

    def fill(pair: tuple[slice, slice]) -> None:
        rows, columns = pair
        on_diagonal = symmetric and rows == columns
        result[rows, columns] = measure(X[rows], None if on_diagonal else other[columns])
        if symmetric and not on_diagonal:
            result[columns, rows] = result[rows, columns].T

    pairs = [(rows, columns) for rows in blocks(len(X), step) for columns in blocks(len(other), step)]
    if symmetric:
        pairs = [(rows, columns) for rows, columns in pairs if rows.start <= columns.start]
    # Blocks on the diagonal take half as long, so they come last.
    map_on_threads(fill, sorted(pairs, key=lambda pair: pair[0] == pair[1]))
    return result


def _squared_distances(X: np.ndarray, other: np.ndarray, precise: bool) -> np.ndarray:
    """Squared Euclidean distances, in float32 unless they are wanted or needed in float64, or `X` is one row."""
    if len(X) == 1 and X.dtype == other.dtype == np.float32:
        # A model that classifies one image would spend most of its time on centring its samples for a product.
        result = _squared_from_row(np.ascontiguousarray(X[0]), np.ascontiguousarray(other))
        if not np.isfinite(result).all():
            checked_features(other)
        return result[None]

    # Smaller blocks let a few long rows still be shared among threads.
    few_long_rows = X.shape[1] > _BLOCK_COLUMNS and len(X) <= 2 * _BLOCK_ROWS
    step = _BLOCK_ROWS // 2 if few_long_rows else _BLOCK_ROWS

    def measured(centre: np.ndarray, dtype: FloatType) -> np.ndarray:
        return _by_blocks(X, other, partial(_squared_block, centre, dtype), dtype, step)

    if holds_counts(X) and holds_counts(other):
        # Centring keeps the products accurate, and a whole-number centre keeps them exact.
        mean = other[:: max(1, len(other) // _ROWS_FOR_CENTRE)].mean(axis=0, dtype=np.float64)
        return measured(mean.round().astype(np.float32), np.float64 if precise else np.float32)
    centre = typical_row(other)
    with np.errstate(invalid="ignore"):
        spread = typical_spread(other, centre)
    if not precise and type_for_spread(spread) is np.float32:
        result = measured(centre, np.float32)
        # An overflow leaves infinity or NaN, and both fail this comparison.
        if result.max(initial=0) < _FARTHEST_FLOAT32 * spread**2:
            return result
        del result
    # Unusable values in `other` always lead here, so a model need not scan its samples for every new image.
    checked_features(other)
    return measured(centre, np.float64)


@compiled(fastmath={"reassoc", "contract"})
def _squared_from_row(row: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The float64 sums of the squared differences between one row and each of the others."""
    result = np.empty(len(others))
    for index in range(len(others)):
        total = 0.0
        for column in range(len(row)):
            difference = np.float64(row[column]) - np.float64(others[index, column])
            total += difference * difference
        result[index] = total
    return result


def _squared_block(centre: np.ndarray, dtype: FloatType, first: np.ndarray, second: np.ndarray | None) -> np.ndarray:
    """The squared distances between two blocks of rows, or within the first if the second is None.

    For rows a and b, measured from `centre`, that is |a|² + |b|² - 2ab, which takes one matrix product. The
    subtraction loses the digits of pairs that are close together, so those are measured again.
    """
    total: np.ndarray | None = None
    squared_lengths = np.zeros(len(first), dtype)
    with np.errstate(over="ignore", invalid="ignore"):
        for columns in blocks(first.shape[1], _BLOCK_COLUMNS):
            left = centred(first[:, columns], centre[columns], dtype)
            if second is None:
                part = left @ left.T
                left_squares = right_squares = part.diagonal().copy()
            else:
                right = centred(second[:, columns], centre[columns], dtype)
                part = left @ right.T
                left_squares = np.einsum("ij,ij->i", left, left)
                right_squares = np.einsum("ij,ij->i", right, right)
            part *= -2
            part += left_squares[:, None] + right_squares
            total = part if total is None else np.add(total, part, out=total)
            squared_lengths += left_squares
        assert total is not None

        too_close = total < _CANCELLATION[dtype] * squared_lengths[:, None]
        if second is None:
            np.fill_diagonal(too_close, False)
        n_too_close = np.count_nonzero(too_close)
        if dtype is np.float32 and n_too_close > _PAIRS_WORTH_FLOAT64 * total.size:
            return _squared_block(centre, np.float64, first, second).astype(dtype)
        if n_too_close:
            _remeasure(total, too_close, first, first if second is None else second)
    return total


def _remeasure(squared: np.ndarray, chosen: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    """Replace each chosen distance by the sum of the pair's squared differences."""
    rows, columns = np.nonzero(chosen)
    pairs_at_once = max(1, _CELLS_AT_ONCE // first.shape[1])
    dtype = exact_type(first, second, squared)
    for pairs in blocks(len(rows), pairs_at_once):
        differences = np.subtract(first[rows[pairs]], second[columns[pairs]], dtype=dtype)
        squared[rows[pairs], columns[pairs]] = np.einsum("ij,ij->i", differences, differences)


def _has_moderate_values(X: np.ndarray) -> bool:
    """Whether float32 holds the values of `X`, and the squares of each row's largest."""
    if holds_counts(X):
        return True
    if exact_type(X) is np.float64:
        return False
    largest = np.maximum(X.max(axis=1), -X.min(axis=1))
    return type_for_spread(largest[largest != 0]) is np.float32


def _elementwise_block(metric: Metric, dtype: FloatType, first: np.ndarray, second: np.ndarray | None) -> np.ndarray:
    """The distances of two blocks by a metric that sums a term for each feature, and so is no matrix product."""
    left = first.astype(dtype, "C")
    right = left if second is None else second.astype(dtype, "C")
    # What is added to the denominator: 1 by the definition of d1, and just enough to avoid 0/0 in chi2.
    addend = dtype(1) if metric == "d1" else np.sqrt(np.finfo(dtype).tiny)
    return _elementwise(left, right, _METRIC_NUMBERS[metric], dtype(0), addend)


@compiled(fastmath=True, error_model="numpy")
def _elementwise(left: np.ndarray, right: np.ndarray, metric: int, zero: Any, addend: Any) -> np.ndarray:
    """The distance of each row p of `left` from each row q of `right`.

    It sums |p - q| for l1, (p - q)² / (|p| + |q|) for chi2, and |p - q| / (|p| + |q| + 1) for d1. `zero` and `addend`
    have the rows' type, which keeps the sums in that type. Each metric has its own loop, so that it is vectorised.
    """
    result = np.empty((len(left), len(right)), left.dtype)
    for i in range(len(left)):
        for j in range(len(right)):
            row = left[i]
            other = right[j]
            total = zero
            if metric == _L1:
                for k in range(len(row)):
                    total += abs(row[k] - other[k])
            elif metric == _CHI2:
                for k in range(len(row)):
                    difference = row[k] - other[k]
                    total += difference * difference / (abs(row[k]) + abs(other[k]) + addend)
            else:
                for k in range(len(row)):
                    total += abs(row[k] - other[k]) / (abs(row[k]) + abs(other[k]) + addend)
            result[i, j] = total
    return result


def total_variance(squared: np.ndarray) -> float:
    """The summed per-feature variance of the rows whose squared distances these are, or 1 if it is zero."""
    variance = float(squared.mean(axis=1).mean(dtype=np.float64)) / 2
    return variance or 1.0


def balancing_factors(weights: tuple[float, ...], variances: Any) -> np.ndarray:
    """What multiplies each part's squared distances, to give it its weight's share of the variance."""
    shares = np.array(weights) / sum(weights)
    nonzero_variances = np.where(np.array(variances) > 0, variances, 1)
    return shares / nonzero_variances
